//! Characters.

use unicode_general_category::{GeneralCategory, get_general_category};

use crate::primitive::{Argument, Rest, primitives};
use crate::raise::{Raise, Result};
use crate::value::Value;

/// Whether `related` holds of each argument and the next. All are checked, whatever the answer.
#[inline]
pub(crate) fn in_order<'a, T: Argument<'a> + Copy>(
    mut previous: T,
    others: Rest<'a>,
    related: impl Fn(T, T) -> bool,
) -> Result<bool> {
    let mut holds = true;
    for other in others {
        let next = T::expect(other)?;
        holds = holds && related(previous, next);
        previous = next;
    }
    Ok(holds)
}

/// Whether `c` leaves a mark on the page.
pub(crate) fn is_graphic(c: char) -> bool {
    c.is_ascii_graphic() || !matches!(major_category(c), b'C' | b'Z')
}

/// The first letter of Unicode's general category: `L` for letters, `P` for punctuation and so on.
fn major_category(c: char) -> u8 {
    get_general_category(c).abbreviation().as_bytes()[0]
}

/// The capital of `c`, where that is one character.
pub(crate) fn upcase(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_uppercase();
    }
    let mut capitals = c.to_uppercase();
    capitals.next().filter(|_| capitals.len() == 0).unwrap_or(c)
}

pub(crate) fn downcase(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) }
}

pub(crate) fn foldcase(c: char) -> char {
    downcase(upcase(c))
}

primitives!(
    /// Whether `value` is a character.
    #[scheme("char?", Pure)]
    #[inline]
    fn is_char(value: &Value) -> bool {
        value.as_char().is_some()
    }

    /// The code point of `char`.
    #[scheme("char->integer", Pure)]
    #[inline]
    fn char_to_integer(char: char) -> Value {
        Value::small(u32::from(char).into())
    }

    /// The character with the code point `code`.
    #[scheme("integer->char", Pure)]
    #[inline]
    fn integer_to_char(code: &Value) -> Result<char> {
        let found = code.as_small().and_then(|code| char::from_u32(code.try_into().ok()?));
        found.ok_or_else(|| Raise::contract("valid-unicode-scalar-value?", code))
    }

    /// The upper-case form of `char`.
    #[scheme("char-upcase" | "char-titlecase", Pure)]
    fn char_upcase(char: char) -> char {
        upcase(char)
    }

    /// The lower-case form of `char`.
    #[scheme("char-downcase", Pure)]
    fn char_downcase(char: char) -> char {
        downcase(char)
    }

    /// The form of `char` that is compared when case is ignored.
    #[scheme("char-foldcase", Pure)]
    fn char_foldcase(char: char) -> char {
        foldcase(char)
    }

    /// Unicode's general category of `char`, as a symbol such as `'lu`.
    #[scheme("char-general-category", Pure)]
    fn char_general_category(char: char) -> Value {
        Value::symbol(&get_general_category(char).abbreviation().to_ascii_lowercase())
    }

    /// How many bytes `char` takes in UTF-8.
    #[scheme("char-utf-8-length", Pure)]
    fn char_utf8_length(char: char) -> usize {
        char.len_utf8()
    }

    /// Whether `char` is a letter.
    #[scheme("char-alphabetic?", Pure)]
    #[inline]
    fn is_char_alphabetic(char: char) -> bool {
        char.is_alphabetic()
    }

    /// Whether `char` is a digit or another numeral.
    #[scheme("char-numeric?", Pure)]
    #[inline]
    fn is_char_numeric(char: char) -> bool {
        char.is_numeric()
    }

    /// Whether `char` is white space.
    #[scheme("char-whitespace?", Pure)]
    #[inline]
    fn is_char_whitespace(char: char) -> bool {
        char.is_whitespace()
    }

    /// Whether `char` is in upper case.
    #[scheme("char-upper-case?", Pure)]
    fn is_char_upper_case(char: char) -> bool {
        char.is_uppercase()
    }

    /// Whether `char` is in lower case.
    #[scheme("char-lower-case?", Pure)]
    fn is_char_lower_case(char: char) -> bool {
        char.is_lowercase()
    }

    /// Whether `char` is in title case.
    #[scheme("char-title-case?", Pure)]
    fn is_char_title_case(char: char) -> bool {
        get_general_category(char) == GeneralCategory::TitlecaseLetter
    }

    /// Whether `char` is punctuation.
    #[scheme("char-punctuation?", Pure)]
    fn is_char_punctuation(char: char) -> bool {
        major_category(char) == b'P'
    }

    /// Whether `char` is a sign, such as `+` or `$`.
    #[scheme("char-symbolic?", Pure)]
    fn is_char_symbolic(char: char) -> bool {
        major_category(char) == b'S'
    }

    /// Whether `char` is visible.
    #[scheme("char-graphic?", Pure)]
    fn is_char_graphic(char: char) -> bool {
        is_graphic(char)
    }

    /// Whether `char` is a tab or a space of some width.
    #[scheme("char-blank?", Pure)]
    fn is_char_blank(char: char) -> bool {
        char == '\t' || get_general_category(char) == GeneralCategory::SpaceSeparator
    }

    /// Whether `char` is a control character.
    #[scheme("char-iso-control?", Pure)]
    fn is_char_iso_control(char: char) -> bool {
        char.is_control()
    }

    /// Whether the characters are all the same.
    #[scheme("char=?", Pure)]
    #[inline]
    fn char_equal(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.cmp(&b).is_eq())
    }

    /// Whether the characters increase.
    #[scheme("char<?", Pure)]
    #[inline]
    fn char_less(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.cmp(&b).is_lt())
    }

    /// Whether the characters decrease.
    #[scheme("char>?", Pure)]
    #[inline]
    fn char_greater(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.cmp(&b).is_gt())
    }

    /// Whether the characters never decrease.
    #[scheme("char<=?", Pure)]
    #[inline]
    fn char_at_most(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.cmp(&b).is_le())
    }

    /// Whether the characters never increase.
    #[scheme("char>=?", Pure)]
    #[inline]
    fn char_at_least(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.cmp(&b).is_ge())
    }

    /// Whether the characters are all the same, ignoring case.
    #[scheme("char-ci=?", Pure)]
    fn char_ci_equal(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| foldcase(a).cmp(&foldcase(b)).is_eq())
    }

    /// Whether the characters increase, ignoring case.
    #[scheme("char-ci<?", Pure)]
    fn char_ci_less(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| foldcase(a).cmp(&foldcase(b)).is_lt())
    }

    /// Whether the characters decrease, ignoring case.
    #[scheme("char-ci>?", Pure)]
    fn char_ci_greater(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| foldcase(a).cmp(&foldcase(b)).is_gt())
    }

    /// Whether the characters never decrease, ignoring case.
    #[scheme("char-ci<=?", Pure)]
    fn char_ci_at_most(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| foldcase(a).cmp(&foldcase(b)).is_le())
    }

    /// Whether the characters never increase, ignoring case.
    #[scheme("char-ci>=?", Pure)]
    fn char_ci_at_least(first: char, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| foldcase(a).cmp(&foldcase(b)).is_ge())
    }
);
