//! The storage of an immutable table: a persistent B-tree in the order of the keys' codes.
//!
//! An update copies one path, as far as that is shared. A small table is a single leaf. Entries with
//! one code share a leaf, and a removal drops empty nodes but does not rebalance.

use std::rc::Rc;

use super::{Entry, Equivalence};

/// A node with more items than this is split.
const WIDTH: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Tree {
    root: Option<Node>,
    len: u32,
    /// How many keys have ever been added.
    added: u32,
    /// Whether some code came from an address, so that entries have to be listed by age.
    by_age: bool,
}

#[derive(Clone)]
enum Node {
    Leaf(Rc<[Entry]>),
    Branch(Rc<[Child]>),
}

#[derive(Clone)]
struct Child {
    /// No code in the node is less, unless it is the first child.
    least: u32,
    /// How many entries the node holds.
    count: u32,
    node: Node,
}

/// Entries that are listed together, and the position of the first.
pub(super) struct Stretch {
    pub start: usize,
    pub entries: Rc<[Entry]>,
}

type IsKey<'a> = &'a dyn Fn(&Entry) -> bool;

impl Tree {
    /// The tree of `entries`, which come oldest first. Of two with one key, the later counts.
    pub fn of(mut entries: Vec<Entry>, keys: Equivalence) -> Self {
        let added = entries.len() as u32;
        let by_age = entries.iter().any(|entry| keys.uses_address(&entry.key));
        entries.sort_unstable_by_key(|entry| u64::from(entry.code) << 32 | u64::from(entry.age));
        if entries.windows(2).any(|two| two[0].code == two[1].code) {
            entries = without_repeats(entries, keys);
        }
        let len = entries.len() as u32;
        if entries.len() <= WIDTH {
            return Self { root: (len > 0).then(|| Node::Leaf(entries.into())), len, added, by_age };
        }
        let mut level = leaves(entries);
        while level.len() > 1 {
            let branch = |children: &[Child]| Child::of(children[0].least, Node::Branch(children.into()));
            level = level.chunks(WIDTH).map(branch).collect();
        }
        Self { root: level.pop().map(|root| root.node), len, added, by_age }
    }

    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn with_code(&self, code: u32) -> impl Iterator<Item = &Entry> {
        let mut node = self.root.as_ref();
        let entries = loop {
            match node {
                None => break &[][..],
                Some(Node::Leaf(entries)) => break &entries[start_of(entries, code)..],
                Some(Node::Branch(children)) => node = Some(&children[child_for(children, code)].node),
            }
        };
        entries.iter().take_while(move |entry| entry.code == code)
    }

    /// The stretch that holds the entry at `position`, which is below the length.
    pub fn stretch_at(&self, position: usize) -> Stretch {
        let Some(mut node) = self.root.as_ref().filter(|_| !self.by_age) else {
            return Stretch { start: 0, entries: self.oldest_first().into() };
        };
        let mut start = 0;
        loop {
            match node {
                Node::Leaf(entries) => return Stretch { start, entries: entries.clone() },
                Node::Branch(children) => {
                    let mut at = 0;
                    while start + children[at].count as usize <= position {
                        (start, at) = (start + children[at].count as usize, at + 1);
                    }
                    node = &children[at].node;
                }
            }
        }
    }

    pub fn each(&self, visit: &mut dyn FnMut(&Entry)) {
        match &self.root {
            Some(root) if !self.by_age => root.each(visit),
            _ => self.oldest_first().iter().for_each(visit),
        }
    }

    fn oldest_first(&self) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.len());
        self.root.iter().for_each(|root| root.each(&mut |entry| entries.push(entry.clone())));
        entries.sort_unstable_by_key(|entry| entry.age);
        entries
    }

    pub fn insert(&mut self, entry: Entry, is_key: IsKey, by_age: bool) {
        let entry = Entry { age: self.added, ..entry };
        let is_new = match &mut self.root {
            Some(root) => root.insert(entry, is_key),
            None => {
                self.root = Some(Node::Leaf(Rc::new([entry])));
                true
            }
        };
        if let Some(halves) = self.root.as_ref().and_then(Node::halves) {
            self.root = Some(Node::Branch(Rc::new(halves)));
        }
        self.len += u32::from(is_new);
        self.added = self.added.wrapping_add(is_new.into());
        self.by_age |= by_age;
    }

    /// The tree without the key, if it has the key.
    pub fn without(&self, code: u32, is_key: IsKey) -> Option<Self> {
        let root = match self.root.as_ref()?.without(code, is_key)? {
            Node::Branch(children) if children.len() == 1 => children[0].node.clone(),
            root => root,
        };
        Some(Self { root: (self.len > 1).then_some(root), len: self.len - 1, ..*self })
    }
}

impl Node {
    fn count(&self) -> u32 {
        match self {
            Self::Leaf(entries) => entries.len() as u32,
            Self::Branch(children) => children.iter().map(|child| child.count).sum(),
        }
    }

    fn each(&self, visit: &mut dyn FnMut(&Entry)) {
        match self {
            Self::Leaf(entries) => entries.iter().for_each(visit),
            Self::Branch(children) => children.iter().for_each(|child| child.node.each(visit)),
        }
    }

    /// Puts the entry in, which may leave the node too wide. True if its key is new.
    fn insert(&mut self, entry: Entry, is_key: IsKey) -> bool {
        match self {
            Self::Leaf(entries) => {
                let found = position(entries, entry.code, is_key);
                *entries = match found {
                    Ok(at) => splice(entries, at, 1, [Entry { age: entries[at].age, ..entry }]),
                    Err(at) => splice(entries, at, 0, [entry]),
                };
                found.is_err()
            }
            Self::Branch(children) => {
                let at = child_for(children, entry.code);
                let child = &mut Rc::make_mut(children)[at];
                let (least, is_new) = (child.least, child.node.insert(entry, is_key));
                child.count += u32::from(is_new);
                if let Some([low, high]) = child.node.halves() {
                    *children = splice(children, at, 1, [Child { least, ..low }, high]);
                }
                is_new
            }
        }
    }

    /// The node without the key, perhaps empty, if it has the key.
    fn without(&self, code: u32, is_key: IsKey) -> Option<Self> {
        Some(match self {
            Self::Leaf(entries) => Self::Leaf(splice(entries, position(entries, code, is_key).ok()?, 1, [])),
            Self::Branch(children) => {
                let at = child_for(children, code);
                let node = children[at].node.without(code, is_key)?;
                Self::Branch(match children[at] {
                    Child { count: 1, .. } => splice(children, at, 1, []),
                    Child { least, count, .. } => {
                        splice(children, at, 1, [Child { least, count: count - 1, node }])
                    }
                })
            }
        })
    }

    /// Two nodes to replace this one, if it is too wide and has two different codes.
    fn halves(&self) -> Option<[Child; 2]> {
        let (low, least, high) = match self {
            Self::Leaf(entries) if entries.len() > WIDTH => {
                let mut cuts = (WIDTH / 2..entries.len()).chain((1..WIDTH / 2).rev());
                let (low, high) =
                    entries.split_at(cuts.find(|&at| entries[at - 1].code != entries[at].code)?);
                (Self::Leaf(low.into()), high[0].code, Self::Leaf(high.into()))
            }
            Self::Branch(children) if children.len() > WIDTH => {
                let (low, high) = children.split_at(WIDTH / 2);
                (Self::Branch(low.into()), high[0].least, Self::Branch(high.into()))
            }
            _ => return None,
        };
        Some([Child::of(0, low), Child::of(least, high)])
    }
}

impl Child {
    fn of(least: u32, node: Node) -> Self {
        Self { least, count: node.count(), node }
    }
}

/// The sorted `entries`, with one for each key.
fn without_repeats(entries: Vec<Entry>, keys: Equivalence) -> Vec<Entry> {
    let mut kept = Vec::with_capacity(entries.len());
    for entry in entries {
        let found = position(&kept, entry.code, &keys.is_key(&entry.key));
        match found {
            Ok(at) => kept[at] = Entry { age: kept[at].age, ..entry },
            Err(_) => kept.push(entry),
        }
    }
    kept
}

/// The sorted `entries`, cut into full leaves.
fn leaves(entries: Vec<Entry>) -> Vec<Child> {
    let (mut leaves, mut rest) = (Vec::new(), entries.into_iter());
    while let left @ [first, ..] = rest.as_slice() {
        let cut = (WIDTH..left.len()).find(|&at| left[at - 1].code != left[at].code).unwrap_or(left.len());
        leaves.push(Child::of(first.code, Node::Leaf(rest.by_ref().take(cut).collect())));
    }
    leaves
}

#[inline]
fn start_of(entries: &[Entry], code: u32) -> usize {
    entries.partition_point(|entry| entry.code < code)
}

#[inline]
fn child_for(children: &[Child], code: u32) -> usize {
    children[1..].partition_point(|child| child.least <= code)
}

/// Where the key is, or else where it belongs.
fn position(entries: &[Entry], code: u32, is_key: IsKey) -> Result<usize, usize> {
    let mut at = start_of(entries, code);
    while let Some(entry) = entries.get(at).filter(|entry| entry.code == code) {
        if is_key(entry) {
            return Ok(at);
        }
        at += 1;
    }
    Err(at)
}

/// A copy of `items` in which `new` replaces the `count` items at `at`.
fn splice<T: Clone, const N: usize>(items: &[T], at: usize, count: usize, new: [T; N]) -> Rc<[T]> {
    items[..at].iter().cloned().chain(new).chain(items[at + count..].iter().cloned()).collect()
}
