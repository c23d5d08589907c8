//! Rewriting Racket's two syntaxes for regular expressions in the engine's, which is ECMAScript's.
//!
//! ```text
//! #px"(?m:^[[:upper:]].)"   =>   (?:(?<![^\n])[A-Z][^\n])
//! ```

use std::str::Chars;

use super::Syntax;

/// Groups may be nested this deep. The engine's own parser recurses.
const DEEPEST: usize = 200;
const SPACE: &str = r" \t\n\f\r";
const NOT_SPACE: &str = r"\x00-\x08\x0b\x0e-\x1f!-\u{10ffff}";
const POSIX_CLASSES: &[(&str, &str)] = &[
    ("[:alpha:]", "a-zA-Z"),
    ("[:upper:]", "A-Z"),
    ("[:lower:]", "a-z"),
    ("[:digit:]", "0-9"),
    ("[:xdigit:]", "0-9a-fA-F"),
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:word:]", "a-zA-Z0-9_"),
    ("[:blank:]", r" \t"),
    ("[:space:]", SPACE),
    ("[:graph:]", "!-~"),
    ("[:print:]", r"\t -~"),
    ("[:cntrl:]", r"\x00-\x1f"),
    ("[:ascii:]", r"\x00-\x7f"),
];

type Result<T = ()> = std::result::Result<T, &'static str>;

/// A pattern in the engine's syntax.
pub(super) struct Translation {
    pub pattern: String,
    /// The engine's number for each group of the original, the whole match first.
    pub groups: Vec<usize>,
}

pub(super) fn translate(source: &str, syntax: Syntax) -> Result<Translation> {
    let mut translator = Translator {
        source: source.chars(),
        perl: syntax == Syntax::Perl,
        out: String::new(),
        groups: vec![0],
        captures: 0,
        multiline: false,
        open: Vec::new(),
    };
    while let Some(c) = translator.source.next() {
        translator.piece(c)?;
    }
    if !translator.open.is_empty() {
        return Err("missing closing parenthesis in pattern");
    }
    Ok(Translation { pattern: translator.out, groups: translator.groups })
}

struct Translator<'a> {
    source: Chars<'a>,
    perl: bool,
    out: String,
    groups: Vec<usize>,
    /// How many capturing groups have been written.
    captures: usize,
    multiline: bool,
    open: Vec<Group>,
}

/// A group whose `)` is still to come.
struct Group {
    /// Where it starts in the translation.
    start: usize,
    close: String,
    multiline_outside: bool,
}

impl Translator<'_> {
    fn accept(&mut self, prefix: &str) -> bool {
        self.source.as_str().strip_prefix(prefix).map(|rest| self.source = rest.chars()).is_some()
    }

    /// Reads past the next `end`, and returns what came before it.
    fn until(&mut self, end: char) -> Option<String> {
        let (before, after) = self.source.as_str().split_once(end)?;
        self.source = after.chars();
        Some(before.into())
    }

    fn piece(&mut self, c: char) -> Result {
        match c {
            '(' => self.open_group()?,
            ')' => {
                let group = self.open.pop().ok_or("unmatched `)` in pattern")?;
                self.out.push_str(&group.close);
                self.multiline = group.multiline_outside;
                // The engine's `?` would skip a group that matches nothing, and so not capture it.
                if !self.source.as_str().starts_with("??") && self.accept("?") {
                    self.out.insert_str(group.start, "(?:");
                    self.out.push_str("|)");
                }
            }
            '[' => self.class()?,
            '\\' => self.escape()?,
            '.' => self.out.push_str(if self.multiline { r"[^\n]" } else { "[^]" }),
            '^' if self.multiline => self.out.push_str(r"(?<![^\n])"),
            '$' if self.multiline => self.out.push_str(r"(?![^\n])"),
            '^' | '$' | '|' | '*' | '+' | '?' => self.out.push(c),
            '{' if self.perl => {
                let bounds = self.until('}').ok_or("missing closing `}` in pattern")?;
                let least = if bounds.starts_with(',') { "0" } else { "" };
                self.out.extend(["{", least, if bounds.is_empty() { "0," } else { &bounds }, "}"]);
            }
            _ => self.literal(c),
        }
        Ok(())
    }

    fn literal(&mut self, c: char) {
        if c.is_alphanumeric() { self.out.push(c) } else { self.out.extend(c.escape_unicode()) }
    }

    fn open_group(&mut self) -> Result {
        if self.open.len() == DEEPEST {
            return Err("groups are nested more than 200 deep in pattern");
        }
        let mut group = Group { start: self.out.len(), close: ")".into(), multiline_outside: self.multiline };
        if let Some(look) = ["?=", "?!", "?<=", "?<!"].into_iter().find(|look| self.accept(look)) {
            self.out.extend(["(", look]);
        } else if self.accept("?>") {
            // A lookahead is never backtracked into, and the reference consumes what it matched.
            self.captures += 1;
            self.out.push_str("(?:(?=(");
            group.close = format!("))\\{})", self.captures);
        } else if self.accept("?(") {
            return Err("conditional patterns are not supported");
        } else if self.accept("?") {
            self.modes()?;
        } else {
            self.captures += 1;
            self.groups.push(self.captures);
            self.out.push('(');
        }
        self.open.push(group);
        Ok(())
    }

    fn modes(&mut self) -> Result {
        let mut case = "";
        while !self.accept(":") {
            let on = !self.accept("-");
            match self.source.next() {
                Some('i') => case = if on { "i" } else { "-i" },
                Some('m') => self.multiline = on,
                Some('s') => self.multiline = !on,
                _ => return Err("expected `:`, `=`, `!`, `<=`, `<!`, `>` or a mode after `(?` in pattern"),
            }
        }
        self.out.extend(["(?", case, ":"]);
        Ok(())
    }

    fn escape(&mut self) -> Result {
        match self.source.next().ok_or("`\\` at the end of pattern")? {
            c if !self.perl => self.literal(c),
            c @ ('b' | 'B') => self.out.extend(['\\', c]),
            c @ '0'..='9' => self.backreference(c)?,
            c @ ('p' | 'P') => self.property(c == 'P')?,
            c if c.is_ascii_alphabetic() => self.out.extend(["[", shorthand(c)?, "]"]),
            c => self.literal(c),
        }
        Ok(())
    }

    fn backreference(&mut self, first: char) -> Result {
        let more = String::from_iter(self.source.clone().take_while(char::is_ascii_digit));
        self.accept(&more);
        let group = format!("{first}{more}").parse().ok().and_then(|number: usize| self.groups.get(number));
        let group = group.ok_or("backreference to a group that does not come before it in pattern")?;
        self.out.push_str(&format!("(?:\\{group})"));
        Ok(())
    }

    fn property(&mut self, negated: bool) -> Result {
        const MALFORMED: &str = "expected `{`, a property and `}` after `\\p` in pattern";
        self.accept("{").then_some(()).ok_or(MALFORMED)?;
        let letter = if negated == self.accept("^") { r"\p{" } else { r"\P{" };
        let name = self.until('}').ok_or(MALFORMED)?.replace("L&", "LC").replace('.', "Any");
        self.out.extend([letter, &name, "}"]);
        Ok(())
    }

    fn class(&mut self) -> Result {
        let open = if self.accept("^") { "[^" } else { "[" };
        self.out.push_str(open);
        loop {
            self.class_member()?;
            if self.accept("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn class_member(&mut self) -> Result {
        if self.perl
            && let Some((_, members)) = POSIX_CLASSES.iter().find(|(name, _)| self.accept(name))
        {
            self.out.push_str(members);
        } else if self.class_atom()? && !self.source.as_str().starts_with("-]") && self.accept("-") {
            self.out.push('-');
            self.class_atom()?;
        }
        Ok(())
    }

    /// Translates a character or a shorthand such as `\d`. True if it was a character.
    fn class_atom(&mut self) -> Result<bool> {
        let escaped = self.perl && self.accept("\\");
        let c = self.source.next().ok_or("missing closing square bracket in pattern")?;
        let is_shorthand = escaped && c.is_ascii_alphabetic();
        match c {
            'p' | 'P' if is_shorthand => self.property(c == 'P')?,
            _ if is_shorthand => self.out.push_str(shorthand(c)?),
            _ => self.literal(c),
        }
        Ok(!is_shorthand)
    }
}

/// The members of the class that a backslash and `letter` stand for.
fn shorthand(letter: char) -> Result<&'static str> {
    Ok(match letter {
        'd' => r"\d",
        'D' => r"\D",
        'w' => r"\w",
        'W' => r"\W",
        's' => SPACE,
        'S' => NOT_SPACE,
        _ => return Err("illegal alphabetic escape in pattern"),
    })
}
