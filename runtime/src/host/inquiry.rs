//! Finding out what a Rust type wants, where serde does not say.
//!
//! For `flatten`, `tag` and `untagged`, serde copies a value before it knows the type, and lists no
//! names. So a reader cannot tell how `max-volts` is spelt, nor whether `#f` is `false` or `None`.
//! In place of each such doubt it hands over a *probe*: bytes that no type accepts. Serde quotes
//! them in its complaint, which shows that this spelling was read. The value is then read again,
//! with one doubt fewer.
//!
//! ```text
//! (hash 'max-volts #f)   1. max-volts, max_volts, maxVolts, … each a probe   complaint about max_volts
//!                        2. max_volts: a probe for #f                        complaint about it
//!                        3. max_volts: None                                  accepted, or else it is false
//! ```

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use serde::de::Unexpected;

use super::Error;

/// After this many readings, whatever is still in doubt goes as it is written.
const MOST_READINGS: usize = 512;
/// What a probe starts with. It is no UTF-8, so no string accepts it.
const MARK: u8 = 0xff;

/// What is known of the type that a value is being read as.
#[derive(Default)]
pub(super) struct Inquiry {
    fields: FxHashMap<String, String>,
    variants: FxHashMap<String, String>,
    /// For each place where `#f` has been read, whether `None` fits there.
    options: FxHashMap<u32, bool>,
    /// The place that is being tried with `None`.
    trial: Option<u32>,
    is_closed: bool,
    has_probed: Cell<bool>,
}

/// What stands for a `#f`.
pub(super) enum Falsehood {
    False,
    None,
    Probe(Vec<u8>),
}

/// What a complaint has shown.
enum Clue {
    Field { name: String, spelling: String },
    Variant { name: String, spelling: String },
    FalseIsRead(u32),
    NoneIsRefused,
}

thread_local! {
    /// An untagged enum drops the errors of its variants, so clues are kept as errors are made.
    static CLUES: RefCell<Vec<Clue>> = const { RefCell::new(Vec::new()) };
}

impl Inquiry {
    /// Calls `read` until it has no doubts. Once is enough for a type that names its parts.
    pub fn settle<T>(read: impl Fn(&Self) -> Result<T, Error>) -> Result<T, Error> {
        let (mut inquiry, mut readings) = (Self::default(), 0);
        loop {
            CLUES.take();
            let outcome = read(&inquiry);
            readings += 1;
            let trial = inquiry.trial.take();
            let has_learnt =
                readings < MOST_READINGS && CLUES.take().into_iter().any(|clue| inquiry.learn(clue, trial));
            if !inquiry.has_probed.take() && !has_learnt {
                return outcome;
            }
            inquiry.is_closed = !has_learnt;
        }
    }

    /// Whether the clue was news.
    fn learn(&mut self, clue: Clue, trial: Option<u32>) -> bool {
        let (known, name, spelling) = match clue {
            Clue::Field { name, spelling } => (&mut self.fields, name, spelling),
            Clue::Variant { name, spelling } => (&mut self.variants, name, spelling),
            Clue::FalseIsRead(place) => {
                self.trial = Some(place);
                return self.options.insert(place, true).is_none();
            }
            Clue::NoneIsRefused => return trial.map(|place| self.options.insert(place, false)).is_some(),
        };
        !known.contains_key(&name) && known.insert(name, spelling).is_none()
    }

    /// How a name that may be a variant's is to be spelt.
    pub fn variant<'a>(&'a self, name: &'a str) -> &'a str {
        self.variants.get(name).map_or(name, |spelling| spelling)
    }

    /// How a key is to be spelt, unless that is in doubt.
    pub fn field<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        let known = self.fields.get(name).or_else(|| self.variants.get(name));
        known.map(|spelling| &**spelling).or(self.is_closed.then_some(name))
    }

    /// Each way that serde can spell `name`, with its probe. The first is `name` itself.
    pub fn field_probes(&self, name: &str) -> Vec<(String, Vec<u8>)> {
        let (snake, kebab) = (name.replace('-', "_"), name.replace('_', "-"));
        let capital = |word: &str| {
            let mut letters = word.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
        };
        let (first, rest) = snake.split_once('_').unwrap_or((&snake, ""));
        let camel = first.to_owned() + &String::from_iter(rest.split('_').map(capital));
        let others = [snake.to_lowercase(), snake.to_uppercase(), kebab.to_uppercase(), capital(&camel)];
        let mut probes: Vec<(String, Vec<u8>)> = Vec::new();
        for spelling in [name.to_owned(), snake, kebab, camel].into_iter().chain(others) {
            if probes.iter().all(|(earlier, _)| *earlier != spelling) {
                let probe = self.probe(&format!("{spelling}\0{name}"));
                probes.push((spelling, probe));
            }
        }
        probes
    }

    /// What stands for a `#f` at `place`.
    pub fn falsehood(&self, place: u32) -> Falsehood {
        match self.options.get(&place) {
            Some(true) => Falsehood::None,
            None if !self.is_closed => Falsehood::Probe(self.probe(&place.to_string())),
            _ => Falsehood::False,
        }
    }

    fn probe(&self, text: &str) -> Vec<u8> {
        self.has_probed.set(true);
        [&[MARK], text.as_bytes()].concat()
    }
}

/// Notes that a type has refused what it was given.
pub(super) fn note_refusal(given: Unexpected) {
    match given {
        Unexpected::Option => note(Some(Clue::NoneIsRefused)),
        Unexpected::Bytes(bytes) => note(probed(&String::from_utf8_lossy(bytes))),
        _ => {}
    }
}

/// Notes that a type has no field or variant called `name`, but only the `known` ones.
pub(super) fn note_unknown(name: &str, known: &[&str]) {
    let spelling = Some(resolve(name, known)).filter(|&spelling| spelling != name);
    let respelt = spelling.map(|spelling| Clue::Variant { name: name.into(), spelling: spelling.into() });
    note(probed(name).or(respelt));
}

fn note(clue: Option<Clue>) {
    CLUES.with_borrow_mut(|clues| clues.extend(clue));
}

/// What it shows that this text was read, if it is a probe whose mark has been replaced.
fn probed(text: &str) -> Option<Clue> {
    let text = text.strip_prefix(char::REPLACEMENT_CHARACTER)?;
    Some(match text.split_once('\0') {
        Some((spelling, name)) => Clue::Field { name: name.into(), spelling: spelling.into() },
        None => Clue::FalseIsRead(text.parse().ok()?),
    })
}

/// The Rust name that a Scheme name stands for: itself, or else the one that differs from it only in
/// case, `-` and `_`.
pub(super) fn resolve<'a>(name: &'a str, known: &[&'a str]) -> &'a str {
    let letters = |name: &'a str| name.chars().filter(|c| !"-_".contains(*c)).flat_map(char::to_lowercase);
    let alike = known.iter().find(|&&rust| !known.contains(&name) && letters(rust).eq(letters(name)));
    alike.map_or(name, |rust| rust)
}

/// Whether `T` is serde's own copy of a value whose type is not yet known.
pub(super) fn is_copy<T>() -> bool {
    let name = std::any::type_name::<T>();
    name.starts_with("serde") && name.contains("Content")
}

/// Whether `T` is what serde reads the name of a field or a variant as.
pub(super) fn is_name<T>() -> bool {
    is_copy::<T>() || std::any::type_name::<T>().contains("::__Field")
}
