//! Comparing strings, in the order of their code points, and changing their case.

use std::cmp::Ordering;

use unicode_general_category::{GeneralCategory, get_general_category};

use crate::library::chars::{in_order, upcase};
use crate::primitive::{Rest, primitives};
use crate::raise::Result;
use crate::value::Str;

fn folded(chars: &[char]) -> impl Iterator<Item = char> {
    chars.iter().flat_map(|c| c.to_uppercase()).flat_map(char::to_lowercase)
}

/// The order of two strings when case is ignored. It is quick for as long as both are ASCII.
fn caseless_order(a: &Str, b: &Str) -> Ordering {
    let (a, b) = (a.chars(), b.chars());
    let alike = a.iter().zip(&*b).take_while(|(c, d)| c.eq_ignore_ascii_case(d)).count();
    match (a.get(alike), b.get(alike)) {
        (Some(c), Some(d)) if c.is_ascii() && d.is_ascii() => {
            c.to_ascii_lowercase().cmp(&d.to_ascii_lowercase())
        }
        _ => folded(&a[alike..]).cmp(folded(&b[alike..])),
    }
}

/// Whether a word goes on across `c`, as it does across an apostrophe or an accent.
fn is_case_ignorable(c: char) -> bool {
    use GeneralCategory::{EnclosingMark, Format, ModifierLetter, ModifierSymbol, NonspacingMark};
    matches!(c, '\'' | '.' | ':' | '’')
        || matches!(
            get_general_category(c),
            NonspacingMark | EnclosingMark | Format | ModifierLetter | ModifierSymbol
        )
}

primitives!(
    /// `string` in upper case.
    #[scheme("string-upcase", Makes(Strings))]
    fn string_upcase(string: String) -> String {
        string.to_uppercase()
    }

    /// `string` in lower case.
    #[scheme("string-downcase", Makes(Strings))]
    fn string_downcase(string: String) -> String {
        string.to_lowercase()
    }

    /// The form of `string` that is compared when case is ignored.
    #[scheme("string-foldcase", Makes(Strings))]
    fn string_foldcase(string: &Str) -> String {
        folded(&string.chars()).collect()
    }

    /// `string` with the first letter of each word in upper case, and the others in lower case.
    #[scheme("string-titlecase", Makes(Strings))]
    fn string_titlecase(string: String) -> String {
        let mut in_word = false;
        let recase = |c: char| {
            let recased = if in_word { c } else { upcase(c) };
            in_word = c.is_lowercase() || in_word && is_case_ignorable(c);
            recased
        };
        string.to_lowercase().chars().map(recase).collect()
    }

    /// Whether the strings are all the same.
    #[scheme("string=?", Pure)]
    fn string_equal(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.chars().cmp(&b.chars()).is_eq())
    }

    /// Whether the strings increase.
    #[scheme("string<?", Pure)]
    fn string_less(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.chars().cmp(&b.chars()).is_lt())
    }

    /// Whether the strings decrease.
    #[scheme("string>?", Pure)]
    fn string_greater(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.chars().cmp(&b.chars()).is_gt())
    }

    /// Whether the strings never decrease.
    #[scheme("string<=?", Pure)]
    fn string_at_most(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.chars().cmp(&b.chars()).is_le())
    }

    /// Whether the strings never increase.
    #[scheme("string>=?", Pure)]
    fn string_at_least(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| a.chars().cmp(&b.chars()).is_ge())
    }

    /// Whether the strings are all the same, ignoring case.
    #[scheme("string-ci=?", Pure)]
    fn string_ci_equal(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| caseless_order(a, b).is_eq())
    }

    /// Whether the strings increase, ignoring case.
    #[scheme("string-ci<?", Pure)]
    fn string_ci_less(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| caseless_order(a, b).is_lt())
    }

    /// Whether the strings decrease, ignoring case.
    #[scheme("string-ci>?", Pure)]
    fn string_ci_greater(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| caseless_order(a, b).is_gt())
    }

    /// Whether the strings never decrease, ignoring case.
    #[scheme("string-ci<=?", Pure)]
    fn string_ci_at_most(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| caseless_order(a, b).is_le())
    }

    /// Whether the strings never increase, ignoring case.
    #[scheme("string-ci>=?", Pure)]
    fn string_ci_at_least(first: &Str, others: Rest) -> Result<bool> {
        in_order(first, others, |a, b| caseless_order(a, b).is_ge())
    }
);
