//! How characters, strings and symbols are spelt. The compiler's reader, the run-time reader and
//! the printer all go by these rules.

/// The characters that have names. One with two names is written with the first.
const NAMES: &[(&str, char)] = &[
    ("nul", '\0'),
    ("null", '\0'),
    ("backspace", '\x08'),
    ("tab", '\t'),
    ("newline", '\n'),
    ("linefeed", '\n'),
    ("vtab", '\x0b'),
    ("page", '\x0c'),
    ("return", '\r'),
    ("space", ' '),
    ("rubout", '\x7f'),
    ("delete", '\x7f'),
];

/// The escapes of one letter, each with the character that it stands for.
pub(crate) const ESCAPES: &[(char, char)] = &[
    ('a', '\x07'),
    ('b', '\x08'),
    ('t', '\t'),
    ('n', '\n'),
    ('v', '\x0b'),
    ('f', '\x0c'),
    ('r', '\r'),
    ('e', '\x1b'),
    ('"', '"'),
    ('\\', '\\'),
];

/// Whether `c` is white space. A byte order mark counts, wherever it is.
pub(super) const fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// Whether `c` ends a symbol or a number.
pub const fn is_delimiter(c: char) -> bool {
    is_blank(c) || matches!(c, '(' | ')' | '[' | ']' | '{' | '}' | '"' | ',' | '\'' | '`' | ';')
}

/// The character meant by what follows `#\`: `a`, `space`, `u3BB` or `101`.
pub fn character(spelling: &str) -> Option<char> {
    let mut chars = spelling.chars();
    let (first, rest) = (chars.next()?, chars.as_str());
    let whole = |text: &str, radix, most| {
        let (code, length) = digits(text, radix, most)?;
        char::from_u32(code).filter(|_| length == text.len())
    };
    match first {
        _ if rest.is_empty() => Some(first),
        'u' => whole(rest, 16, 4),
        'U' => whole(rest, 16, 8),
        '0'..='3' if rest.len() == 2 => whole(spelling, 8, 3),
        _ => NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(spelling)).map(|&(_, c)| c),
    }
}

/// The name that `c` is written with, if it has one.
pub fn character_name(c: char) -> Option<&'static str> {
    NAMES.iter().find(|&&(_, named)| named == c).map(|&(name, _)| name)
}

/// The text meant by `body`, which is what stands between the quotes of a string, or what is wrong with it.
pub(super) fn unescape(body: &str) -> Result<String, String> {
    let mut text = String::with_capacity(body.len());
    let mut rest = body;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        text.push_str(plain);
        let (meant, length) = escape(escaped).ok_or_else(|| match escaped.chars().next().unwrap_or(' ') {
            letter @ ('x' | 'u' | 'U') => format!("`\\{letter}` needs the hexadecimal code of a character"),
            letter => format!("unknown escape sequence `\\{letter}` in string"),
        })?;
        text.extend(meant);
        rest = &escaped[length..];
    }
    Ok(text + rest)
}

/// What the escape at the start of `text` stands for, and its length. The backslash has been read.
fn escape(text: &str) -> Option<(Option<char>, usize)> {
    let (code, length) = match text.chars().next()? {
        '\r' if text.starts_with("\r\n") => return Some((None, 2)),
        '\n' | '\r' => return Some((None, 1)),
        '\'' => return Some((Some('\''), 1)),
        '0'..='3' => digits(text, 8, 3)?,
        '4'..='7' => digits(text, 8, 2)?,
        'x' => hexadecimal(text, 2)?,
        'U' => hexadecimal(text, 8)?,
        'u' => match hexadecimal(text, 4)? {
            (high @ 0xd800..0xdc00, length) => {
                let second = text[length..].strip_prefix('\\').filter(|second| second.starts_with('u'))?;
                let (low, more) = hexadecimal(second, 4).filter(|(low, _)| (0xdc00..0xe000).contains(low))?;
                (0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), length + 1 + more)
            }
            single => single,
        },
        letter => (ESCAPES.iter().find(|&&(known, _)| known == letter)?.1.into(), 1),
    };
    Some((Some(char::from_u32(code)?), length))
}

/// The code after the letter that starts `text`, and the length of both.
fn hexadecimal(text: &str, most: usize) -> Option<(u32, usize)> {
    digits(&text[1..], 16, most).map(|(code, length)| (code, length + 1))
}

/// The number made by the first digits of `text`, at most `most` of them, and how many they are.
fn digits(text: &str, radix: u32, most: usize) -> Option<(u32, usize)> {
    let length = text.chars().take(most).take_while(|c| c.is_digit(radix)).count();
    Some((u32::from_str_radix(&text[..length], radix).ok()?, length))
}

/// The name meant by a symbol's token: bars quote a stretch, and a backslash one character.
pub fn symbol_name(token: &str) -> String {
    let mut name = String::with_capacity(token.len());
    let mut chars = token.chars();
    while let Some(c) = chars.next() {
        match c {
            '|' => name.extend(chars.by_ref().take_while(|&c| c != '|')),
            '\\' => name.extend(chars.next()),
            _ => name.push(c),
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_go_by_name_or_code() {
        let read = ["u", "space", "u3BB", "U1F600", "101", "uD800", "spice"].map(character);
        assert_eq!(read, [Some('u'), Some(' '), Some('λ'), Some('😀'), Some('A'), None, None]);
    }

    #[test]
    fn escapes_are_replaced() {
        assert_eq!(unescape("\\x41\\101\\u41\\\n\\uD83D\\uDE00\\e").as_deref(), Ok("AAA😀\x1b"));
        assert_eq!(unescape(r"é\d"), Err(r"unknown escape sequence `\d` in string".to_owned()));
    }
}
