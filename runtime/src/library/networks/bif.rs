//! Reading the Bayesian Interchange Format, as bnlearn, JavaBayes, aGrUM and pgmpy write it.
//!
//! ```text
//! network NAME { }
//! variable NAME { type discrete [ 2 ] { STATE, STATE }; }
//! probability ( NAME | PARENT, … ) { (STATE, …) 0.1, 0.9;  default 0.5, 0.5; }
//! probability ( NAME | PARENT, … ) { table 0.1, 0.5, …, 0.9, 0.5, …; }
//! ```
//!
//! Commas and the bar may be left out, names may be quoted, and any block may have `property …;`.
//! A `table` gives the first state of the variable under each combination of parents, then the next.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::node::{self, Node};
use super::scanner::Scanner;
use crate::raise::{Raise, Result};
use crate::value::Value;

pub(super) fn read(scanner: Scanner) -> Result<Vec<Node>> {
    let mut reader = Reader {
        scanner,
        nodes: Vec::new(),
        positions: FxHashMap::default(),
        names: Vec::new(),
        numbers: Vec::new(),
    };
    if reader.scanner.rest().starts_with('<') {
        return Err(reader.error(0, "this is XML; save the network as BIF or UAI"));
    }
    while !reader.scanner.rest().is_empty() || reader.nodes.is_empty() {
        if reader.scanner.keyword("probability") {
            reader.probability()?;
        } else if reader.scanner.keyword("variable") {
            reader.variable()?;
        } else if reader.scanner.keyword("network") {
            reader.network()?;
        } else if !reader.scanner.accept(b';') {
            return Err(reader.scanner.expected("`variable` or `probability`"));
        }
    }
    match reader.nodes.iter().find(|node| node.rows.is_empty()) {
        Some(node) => {
            Err(reader.error(node.offset, format!("the file has no probabilities for `{}`", node.name)))
        }
        None => Ok(reader.nodes),
    }
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    nodes: Vec<Node>,
    positions: FxHashMap<Cow<'a, str>, usize>,
    /// The last list of names, and the last of numbers, that was read.
    names: Vec<Cow<'a, str>>,
    numbers: Vec<f64>,
}

impl Reader<'_> {
    #[cold]
    fn error(&self, offset: usize, problem: impl AsRef<str>) -> Raise {
        self.scanner.document.error(offset, problem.as_ref())
    }

    /// Reads names up to `close`. A name may have spaces in it, if the list then `fits` better.
    fn list(&mut self, close: u8, fits: impl Fn(&Self) -> bool) -> Result<()> {
        let start = self.scanner.offset;
        for joins_words in [false, true] {
            self.scanner.offset = start;
            self.names.clear();
            let mut is_open = false;
            while !self.scanner.accept(close) {
                let word = self.scanner.word(Some);
                match (word, self.names.last_mut()) {
                    (Some(word), Some(name)) if joins_words && is_open => name.to_mut().extend([" ", word]),
                    (Some(word), _) => self.names.push(word.into()),
                    _ if self.scanner.accept(b',') || self.scanner.accept(b'|') => {}
                    _ => {
                        return Err(self.scanner.expected(format_args!("a name or `{}`", char::from(close))));
                    }
                }
                is_open = word.is_some();
            }
            if fits(self) {
                break;
            }
        }
        Ok(())
    }

    /// Passes over each `property …;`, in which only quotes can hide a `;`.
    fn properties(&mut self) -> Result<()> {
        while self.scanner.keyword("property") {
            let mut rest = self.scanner.rest();
            while let Some(quoted) = rest.trim_start_matches(|c| c != ';' && c != '"').strip_prefix('"') {
                rest =
                    quoted.split_once('"').filter(|(text, _)| !text.contains('\n')).map_or(quoted, |it| it.1);
            }
            let Some((_, after)) = rest.split_once(';') else {
                return Err(self.error(self.scanner.offset, "this property has no `;` to end it"));
            };
            self.scanner.advance(self.scanner.rest().len() - after.len());
        }
        Ok(())
    }

    fn network(&mut self) -> Result<()> {
        self.list(b'{', |_| true)?;
        self.properties()?;
        self.scanner.expect(b'}')
    }

    fn variable(&mut self) -> Result<()> {
        let offset = self.scanner.offset;
        self.list(b'{', |this| this.names.len() == 1)?;
        let name = self.names.pop().filter(|_| self.names.is_empty());
        let name = name.ok_or_else(|| self.error(offset, "expected one name after `variable`"))?;
        if self.positions.insert(name.clone(), self.nodes.len()).is_some() {
            return Err(self.error(offset, format!("`{name}` is declared twice")));
        }
        self.properties()?;
        let states = self.states()?;
        self.nodes.push(Node::new(Value::symbol(&name), states, offset));
        self.properties()?;
        self.scanner.expect(b'}')
    }

    fn states(&mut self) -> Result<Vec<Value>> {
        if !self.scanner.keyword("type") || !self.scanner.keyword("discrete") {
            return Err(self.scanner.expected("`type discrete`"));
        }
        self.scanner.expect(b'[')?;
        let size = self.scanner.word(|word| word.parse::<usize>().ok().filter(|&size| size > 0));
        let size = size.ok_or_else(|| self.scanner.expected("the number of states"))?;
        self.scanner.expect(b']')?;
        let offset = self.scanner.offset;
        self.scanner.expect(b'{')?;
        self.list(b'}', |this| this.names.len() == size)?;
        self.scanner.accept(b';');
        let mut seen = FxHashSet::default();
        match self.names.iter().find(|&state| !seen.insert(state)) {
            Some(state) => Err(self.error(offset, format!("the state `{state}` is listed twice"))),
            None if seen.len() != size => {
                Err(self.error(offset, format!("expected {size} states, found {}", seen.len())))
            }
            None => Ok(self.names.iter().map(|state| Value::symbol(state)).collect()),
        }
    }

    /// Reads `( NAME | PARENT, … )`, and returns the position of the first.
    fn family(&mut self) -> Result<usize> {
        let offset = self.scanner.offset;
        self.scanner.expect(b'(')?;
        self.list(b')', |this| this.names.iter().all(|name| this.positions.contains_key(name)))?;
        let position = |name: &Cow<str>| {
            let undeclared = || self.error(offset, format!("`{name}` is not a declared variable"));
            self.positions.get(&**name).copied().ok_or_else(undeclared)
        };
        let family = self.names.iter().map(position).collect::<Result<Vec<_>>>()?;
        let (&child, parents) =
            family.split_first().ok_or_else(|| self.error(offset, "expected a variable"))?;
        if !self.nodes[child].rows.is_empty() {
            return Err(
                self.error(offset, format!("`{}` has its probabilities already", self.nodes[child].name))
            );
        }
        (self.nodes[child].parents, self.nodes[child].offset) = (parents.to_vec(), offset);
        Ok(child)
    }

    fn probability(&mut self) -> Result<()> {
        let child = self.family()?;
        let (start, size) = (self.nodes[child].offset, self.nodes[child].states.len());
        let count = node::row_count(&self.nodes, child).map_err(|problem| self.error(start, problem))?;
        let (mut rows, mut default) = (vec![None; count], None);
        self.scanner.expect(b'{')?;
        while !self.scanner.accept(b'}') {
            let offset = self.scanner.offset;
            let mut put = |this: &Self, number: usize, probabilities: &[f64]| {
                let slot = rows.get_mut(number).unwrap_or(&mut default);
                let row = node::row(probabilities, false).map_err(|problem| this.error(offset, problem))?;
                slot.replace(row).map_or(Ok(()), |_| Err(this.error(offset, "this row is given twice")))
            };
            if self.scanner.accept(b'(') {
                let number = self.row_number(child)?;
                self.numbers(size)?;
                put(self, number, &self.numbers)?;
            } else if self.scanner.keyword("default") {
                self.numbers(size)?;
                put(self, count, &self.numbers)?;
            } else if self.scanner.keyword("table") {
                self.numbers(count * size)?;
                for number in 0..count {
                    put(
                        self,
                        number,
                        &Vec::from_iter(self.numbers[number..].iter().step_by(count).copied()),
                    )?;
                }
            } else {
                self.properties()?;
                if self.scanner.offset == offset {
                    return Err(self.scanner.expected("`(`, `table`, `default` or `}`"));
                }
            }
        }
        let rows = rows.into_iter().map(|row| row.or_else(|| default.clone())).collect::<Option<_>>();
        let lacking = || self.error(start, format!("the table of `{}` lacks a row", self.nodes[child].name));
        self.nodes[child].rows = rows.ok_or_else(lacking)?;
        Ok(())
    }

    /// Reads the states of the parents, as the digits of one number.
    fn row_number(&mut self, child: usize) -> Result<usize> {
        let (offset, count) = (self.scanner.offset, self.nodes[child].parents.len());
        self.list(b')', |this| this.names.len() == count)?;
        if self.names.len() != count {
            let problem = format!("expected a state for each of {count} parents, found {}", self.names.len());
            return Err(self.error(offset, problem));
        }
        self.nodes[child].parents.iter().zip(&self.names).try_fold(0, |number, (&parent, state)| {
            let Node { name, states, .. } = &self.nodes[parent];
            let digit = states.iter().position(|known| known.as_symbol() == Some(state));
            let digit =
                digit.ok_or_else(|| self.error(offset, format!("`{name}` has no state `{state}`")))?;
            Ok(number * states.len() + digit)
        })
    }

    /// Reads `count` probabilities, and the `;` after them.
    fn numbers(&mut self, count: usize) -> Result<()> {
        let offset = self.scanner.offset;
        self.numbers.clear();
        while !self.scanner.accept(b';') && !self.scanner.rest().starts_with('}') {
            let number =
                self.scanner.weight().ok_or_else(|| self.scanner.expected("a probability or `;`"))?;
            self.numbers.push(number);
            self.scanner.accept(b',');
        }
        match self.numbers.len() {
            found if found == count => Ok(()),
            found if found == 2 * count => {
                let problem =
                    format!("expected {count} probabilities, found {found}; is the decimal mark a point?");
                Err(self.error(offset, problem))
            }
            found => Err(self.error(offset, format!("expected {count} probabilities, found {found}"))),
        }
    }
}
