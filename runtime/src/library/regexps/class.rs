//! Sets of characters, as `[a-z]`, `\d` and `\p{Lu}` spell them.

use std::ops::RangeInclusive;

use unicode_general_category::get_general_category;

use crate::library::chars::{downcase, foldcase, upcase};

/// The ASCII members of each class that is written `[:name:]`, as pairs of bounds.
pub(super) const POSIX_CLASSES: &[(&str, &[u8])] = &[
    ("[:alpha:]", b"azAZ"),
    ("[:upper:]", b"AZ"),
    ("[:lower:]", b"az"),
    ("[:digit:]", DIGITS),
    ("[:xdigit:]", b"09afAF"),
    ("[:alnum:]", b"azAZ09"),
    ("[:word:]", WORD),
    ("[:blank:]", b"  \t\t"),
    ("[:space:]", SPACE),
    ("[:graph:]", b"!~"),
    ("[:print:]", b" ~\t\t"),
    ("[:cntrl:]", b"\0\x1f"),
    ("[:ascii:]", b"\0\x7f"),
];
pub(super) const DIGITS: &[u8] = b"09";
pub(super) const WORD: &[u8] = b"azAZ09__";
pub(super) const SPACE: &[u8] = b"  \t\n\x0c\r";

/// The abbreviations of Unicode's general categories.
const CATEGORIES: &str = "LlLuLtLmLoMnMcMeNdNlNoPsPePiPfPcPdPoScSkSmSoZlZpZsCcCfCsCnCo";

/// A set of characters.
#[derive(Clone, Default)]
pub(super) struct Class {
    /// A bit for each ASCII member.
    pub ascii: u128,
    /// What says whether any other character is a member. One part is enough.
    parts: Vec<Part>,
    /// Whether the other members are those that no part has.
    inverted: bool,
}

#[derive(Clone)]
enum Part {
    Range(RangeInclusive<char>),
    /// The characters that have a form in the range, in one case or another.
    CaseBlind(RangeInclusive<char>),
    /// The characters whose category does, or does not, start with one of these.
    Categories(Vec<&'static str>, bool),
}

impl Class {
    /// The ASCII characters between each two of `bounds`.
    pub fn of_ascii(bounds: &[u8]) -> Self {
        let range = |&[low, high]: &[u8; 2]| (u128::MAX << low) & (u128::MAX >> (127 - high));
        Self {
            ascii: bounds.as_chunks().0.iter().map(range).fold(0, |all, bits| all | bits),
            ..Self::default()
        }
    }

    /// The characters of `range`, and with `case_blind` their forms in other cases.
    pub fn of_range(range: RangeInclusive<char>, case_blind: bool) -> Self {
        match u8::try_from(*range.end()) {
            Ok(end) if end.is_ascii() => {
                let mut class = Self::of_ascii(&[*range.start() as u8, end]);
                if case_blind {
                    let letters = Self::of_ascii(b"AZ").ascii & (class.ascii | class.ascii >> 32);
                    class.ascii |= letters | letters << 32;
                }
                class
            }
            _ => Self::of_part(if case_blind { Part::CaseBlind(range) } else { Part::Range(range) }),
        }
    }

    /// The characters that have, or lack, the property `\p{name}`.
    pub fn of_property(name: &str, has: bool) -> Option<Self> {
        let starts = match name {
            "." => vec![""],
            "L&" => vec!["Ll", "Lu", "Lt", "Lm"],
            _ => {
                let mut known =
                    (0..CATEGORIES.len()).step_by(2).filter_map(|at| CATEGORIES.get(at..at + name.len()));
                vec![known.find(|&known| known == name).filter(|_| matches!(name.len(), 1 | 2))?]
            }
        };
        Some(Self::of_part(Part::Categories(starts, has)))
    }

    fn of_part(part: Part) -> Self {
        let members = (0..128_u8).filter(|&code| part.contains(code.into()));
        Self { ascii: members.fold(0, |all, code| all | 1 << code), parts: vec![part], inverted: false }
    }

    pub fn complement(self) -> Self {
        Self { ascii: !self.ascii, inverted: !self.inverted, ..self }
    }

    /// Adds the members of `other`, which may be the complement only of a class of ASCII characters.
    pub fn add(&mut self, other: Self) {
        self.ascii |= other.ascii;
        self.parts.extend(other.parts);
        self.parts.extend(other.inverted.then_some(Part::Range('\0'..=char::MAX)));
    }

    #[inline]
    pub fn contains(&self, c: char) -> bool {
        if c.is_ascii() { has_bit(self.ascii, c) } else { self.contains_other(c) }
    }

    fn contains_other(&self, c: char) -> bool {
        self.parts.iter().any(|part| part.contains(c)) != self.inverted
    }
}

/// Whether the bit of an ASCII character is set.
#[inline]
pub(super) fn has_bit(bits: u128, c: char) -> bool {
    let half = if c < '\x40' { bits as u64 } else { (bits >> 64) as u64 };
    half >> (c as u32 % 64) & 1 != 0
}

impl Part {
    fn contains(&self, c: char) -> bool {
        match self {
            Self::Range(range) => range.contains(&c),
            Self::CaseBlind(range) => {
                [c, upcase(c), downcase(c), foldcase(c)].iter().any(|c| range.contains(c))
            }
            Self::Categories(starts, has) => {
                let category = get_general_category(c).abbreviation();
                starts.iter().any(|start| category.starts_with(start)) == *has
            }
        }
    }
}
