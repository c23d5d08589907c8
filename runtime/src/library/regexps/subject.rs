//! The text that a regular expression searches: part of a string, in the UTF-8 that the engine takes.
//!
//! The encoding of the last long string is kept, so that a scan that makes one call for each token
//! takes linear time.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use crate::heap::prepare_thread;
use crate::value::{Gc, Str, encoded};

/// A part of up to this many characters is encoded afresh.
const SHORT: usize = 200;

/// What is searched.
pub(super) struct Subject {
    encoding: Rc<Encoding>,
    bytes: Range<usize>,
}

struct Encoding {
    text: String,
    /// The last byte offset that was asked about, and its index in the string. Questions come
    /// nearly in order, so counting from here is cheap.
    cursor: Cell<(usize, usize)>,
}

/// The encoding of all of a string, as it was in one edition.
struct Kept {
    string: Gc<Str>,
    edition: u32,
    encoding: Rc<Encoding>,
}

thread_local! {
    static KEPT: RefCell<Option<Kept>> = const { RefCell::new(None) };
}

impl Subject {
    /// `chars` are those of a string from index `start` on.
    pub fn new(chars: &[char], start: usize) -> Self {
        let text = encoded(chars);
        Self { bytes: 0..text.len(), encoding: Rc::new(Encoding { text, cursor: Cell::new((0, start)) }) }
    }

    /// The characters of `string` at `indices`.
    pub fn within(string: &Gc<Str>, indices: Range<usize>) -> Self {
        let chars = string.chars();
        if indices.len() <= SHORT {
            return Self::new(&chars[indices.clone()], indices.start);
        }
        prepare_thread();
        let encoding = KEPT.with_borrow_mut(|kept| {
            kept.take_if(|kept| {
                !kept.string.as_value().is(string.as_value()) || kept.edition != string.edition()
            });
            let fresh = || Kept {
                string: string.clone(),
                edition: string.edition(),
                encoding: Self::new(&chars, 0).encoding,
            };
            kept.get_or_insert_with(fresh).encoding.clone()
        });
        let end = if indices.end == chars.len() {
            encoding.text.len()
        } else {
            encoding.offset(&chars, indices.end)
        };
        Self { bytes: encoding.offset(&chars, indices.start)..end, encoding }
    }

    pub fn text(&self) -> &str {
        &self.encoding.text[self.bytes.clone()]
    }

    /// The indices in the whole string of a range of the bytes of [`text`](Self::text).
    pub fn indices(&self, bytes: Range<usize>) -> Range<usize> {
        self.encoding.index(self.bytes.start + bytes.start)..self.encoding.index(self.bytes.start + bytes.end)
    }
}

impl Encoding {
    fn index(&self, offset: usize) -> usize {
        let (known_offset, known_index) = self.cursor.get();
        let index = match self.text.get(known_offset..offset) {
            Some(ahead) => known_index + ahead.chars().count(),
            None => known_index - self.text[offset..known_offset].chars().count(),
        };
        self.cursor.set((offset, index));
        index
    }

    /// Where the character at `index` starts. The text is all of `chars`.
    fn offset(&self, chars: &[char], index: usize) -> usize {
        let size = |chars: &[char]| chars.iter().map(|c| c.len_utf8()).sum::<usize>();
        let (known_offset, known_index) = self.cursor.get();
        let offset = match chars.get(known_index..index) {
            _ if self.text.len() == chars.len() => index,
            Some(ahead) => known_offset + size(ahead),
            None => known_offset - size(&chars[index..known_index]),
        };
        self.cursor.set((offset, index));
        offset
    }
}
