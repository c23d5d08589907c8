//! The storage of an immutable table: a persistent B-tree in the order of the keys' codes.
//!
//! An update copies one path. A small table is a single leaf. Entries with one code share a leaf,
//! and a removal drops empty nodes but does not rebalance.

use std::rc::Rc;

use super::Entry;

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
    node: Node,
}

type IsKey<'a> = &'a dyn Fn(&Entry) -> bool;

impl Tree {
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

    pub fn first(&self) -> Option<&Entry> {
        self.root.as_ref()?.first(self.by_age)
    }

    pub fn each(&self, visit: &mut dyn FnMut(&Entry)) {
        let Some(root) = &self.root else { return };
        if !self.by_age {
            return root.each(visit);
        }
        let mut entries = Vec::with_capacity(self.len());
        root.each(&mut |entry| entries.push(entry.clone()));
        entries.sort_unstable_by_key(|entry| entry.age);
        entries.iter().for_each(visit);
    }

    pub fn with(&self, entry: Entry, is_key: IsKey, by_age: bool) -> Self {
        let entry = Entry { age: self.added, ..entry };
        let (root, is_new) = match &self.root {
            Some(root) => root.with(entry, is_key),
            None => (Node::Leaf(Rc::new([entry])), true),
        };
        Self {
            root: Some(root.halves().map_or(root, |halves| Node::Branch(Rc::new(halves)))),
            len: self.len + u32::from(is_new),
            added: self.added.wrapping_add(is_new.into()),
            by_age: self.by_age || by_age,
        }
    }

    /// The tree without the key, if it has the key.
    pub fn without(&self, code: u32, is_key: IsKey) -> Option<Self> {
        let root = match self.root.as_ref()?.without(code, is_key)? {
            Node::Branch(children) if children.len() == 1 => children[0].node.clone(),
            root => root,
        };
        Some(Self { root: (!root.is_empty()).then_some(root), len: self.len - 1, ..*self })
    }
}

impl Node {
    fn is_empty(&self) -> bool {
        match self {
            Self::Leaf(entries) => entries.is_empty(),
            Self::Branch(children) => children.is_empty(),
        }
    }

    fn first(&self, by_age: bool) -> Option<&Entry> {
        let contenders = if by_age { usize::MAX } else { 1 };
        match self {
            Self::Leaf(entries) => entries.iter().take(contenders).min_by_key(|entry| entry.age),
            Self::Branch(children) => {
                let firsts = children.iter().take(contenders).filter_map(|child| child.node.first(by_age));
                firsts.min_by_key(|entry| entry.age)
            }
        }
    }

    fn each(&self, visit: &mut dyn FnMut(&Entry)) {
        match self {
            Self::Leaf(entries) => entries.iter().for_each(visit),
            Self::Branch(children) => children.iter().for_each(|child| child.node.each(visit)),
        }
    }

    /// The node with the entry, perhaps too wide, and whether its key is new.
    fn with(&self, entry: Entry, is_key: IsKey) -> (Self, bool) {
        match self {
            Self::Leaf(entries) => match position(entries, entry.code, is_key) {
                Ok(at) => {
                    let entry = Entry { age: entries[at].age, ..entry };
                    (Self::Leaf(splice(entries, at, 1, [entry])), false)
                }
                Err(at) => (Self::Leaf(splice(entries, at, 0, [entry])), true),
            },
            Self::Branch(children) => {
                let at = child_for(children, entry.code);
                let least = children[at].least;
                let (node, is_new) = children[at].node.with(entry, is_key);
                let children = match node.halves() {
                    Some([low, high]) => splice(children, at, 1, [Child { least, ..low }, high]),
                    None => splice(children, at, 1, [Child { least, node }]),
                };
                (Self::Branch(children), is_new)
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
                Self::Branch(if node.is_empty() {
                    splice(children, at, 1, [])
                } else {
                    splice(children, at, 1, [Child { least: children[at].least, node }])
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
        Some([Child { least: 0, node: low }, Child { least, node: high }])
    }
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
