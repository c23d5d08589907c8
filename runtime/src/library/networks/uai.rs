//! Reading the UAI format.
//!
//! ```text
//! BAYES                  or MARKOV
//! 2    2 3               the number of variables, and of the states of each
//! 2    1 0    2 0 1      the number of tables, and for each the number of its variables and their list
//! 2 0.4 0.6   6 …        for each, the number of its entries and their list; the last variable varies fastest
//! ```
//!
//! In a Bayesian network, the last variable of a table is the one that it is for. A factor of a
//! Markov network becomes a new variable, which is `#t` in proportion to the factor.

use super::node::{self, MOST_ENTRIES, Node};
use super::scanner::Scanner;
use crate::raise::Result;
use crate::value::Value;

/// How many variables the file has, and their nodes followed by any others; or nothing if it is in another format.
pub(super) fn read(scanner: Scanner) -> Result<Option<(usize, Vec<Node>)>> {
    let mut reader = Reader { scanner };
    reader.comments();
    let is_markov = reader.scanner.keyword("MARKOV");
    if !is_markov && !reader.scanner.keyword("BAYES") {
        return Ok(None);
    }
    if is_markov && reader.scanner.rest().lines().next().is_some_and(|line| line.ends_with("# nbr Nodes")) {
        let problem =
            "aGrUM wrote this Markov network, and its scopes do not say in which order the entries are";
        return Err(reader.scanner.document.error(reader.scanner.offset, problem));
    }
    let mut nodes = reader.variables()?;
    let variables = nodes.len();
    let (tables, is_agrum) = reader.scopes(&mut nodes, is_markov)?;
    for child in tables {
        nodes[child].rows = reader.table(&nodes, child, is_markov)?;
        if is_agrum {
            nodes[child].parents.reverse();
        }
    }
    reader.comments();
    if !reader.scanner.rest().is_empty() {
        return Err(reader.scanner.expected("the end of the file"));
    }
    for node in nodes.iter_mut().filter(|node| node.rows.is_empty()) {
        if !is_markov {
            return Err(reader
                .scanner
                .document
                .error(node.offset, format_args!("variable {} has no table", node.name)));
        }
        node.rows.push(Value::list(vec![(1.0 / node.states.len() as f64).into(); node.states.len()]));
    }
    Ok(Some((variables, nodes)))
}

struct Reader<'a> {
    scanner: Scanner<'a>,
}

impl Reader<'_> {
    /// Passes over comments that start with `#`. Returns whether the first is laid out as aGrUM's.
    fn comments(&mut self) -> bool {
        let before = &self.scanner.document.text[..self.scanner.offset];
        let is_agrum = self.scanner.rest().starts_with("# ")
            && before.strip_suffix("   ").is_some_and(|line| line.ends_with(|c: char| c.is_ascii_digit()));
        while self.scanner.rest().starts_with('#') {
            self.scanner.advance(self.scanner.rest().lines().next().map_or(0, str::len));
        }
        is_agrum
    }

    fn count(&mut self, what: &str, fits: impl Fn(usize) -> bool) -> Result<usize> {
        self.comments();
        let count = self.scanner.word(|word| word.parse().ok().filter(|&count| fits(count)));
        count.ok_or_else(|| self.scanner.expected(what))
    }

    fn variables(&mut self) -> Result<Vec<Node>> {
        let (count, mut room) = (self.count("the number of variables", |count| count > 0)?, MOST_ENTRIES);
        let variable = |number: usize| {
            let (offset, what) = (self.scanner.offset, "a number of states, with at most 16777216 in all");
            let size = self.count(what, |size| (1..=room).contains(&size))?;
            room -= size;
            Ok(Node::new(number.into(), (0..size).map(Value::from).collect(), offset))
        };
        (0..count).map(variable).collect()
    }

    /// Gives the nodes their parents. Returns the node of each table, and whether aGrUM wrote the
    /// file: it names each table in a comment, and varies the first parent fastest.
    fn scopes(&mut self, nodes: &mut Vec<Node>, is_markov: bool) -> Result<(Vec<usize>, bool)> {
        let variables = nodes.len();
        let (mut tables, mut has_table, mut is_agrum) = (Vec::new(), vec![false; variables], !is_markov);
        for number in 0..self.count("the number of tables", |_| true)? {
            let size = self.count("the number of variables in a table", |size| is_markov || size > 0)?;
            let offset = self.scanner.offset;
            let scope = (0..size).map(|_| self.count("the number of a variable", |it| it < variables));
            let mut scope = scope.collect::<Result<Vec<_>>>()?;
            is_agrum &= self.comments();
            let child = scope.pop_if(|_| !is_markov).unwrap_or(nodes.len());
            if is_markov {
                let name = Value::symbol(&format!("factor-{number}"));
                nodes.push(Node::new(name, vec![Value::TRUE, Value::FALSE], offset));
            } else if std::mem::replace(&mut has_table[child], true) {
                return Err(self
                    .scanner
                    .document
                    .error(offset, format_args!("variable {child} has two tables")));
            }
            (nodes[child].parents, nodes[child].offset) = (scope, offset);
            tables.push(child);
        }
        Ok((tables, is_agrum))
    }

    fn table(&mut self, nodes: &[Node], child: usize, is_markov: bool) -> Result<Vec<Value>> {
        let document = self.scanner.document;
        let rows =
            node::row_count(nodes, child).map_err(|problem| document.error(nodes[child].offset, problem))?;
        let size = if is_markov { 1 } else { nodes[child].states.len() };
        let offset = self.scanner.offset;
        self.count(&format!("{}, the number of entries in the next table", rows * size), |it| {
            it == rows * size
        })?;
        let entry = |_| {
            self.comments();
            self.scanner.weight().ok_or_else(|| self.scanner.expected("a number that is not negative"))
        };
        let entries = (0..rows * size).map(entry).collect::<Result<Vec<_>>>()?;
        if is_markov {
            let greatest = entries.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            let row = |entry: &f64| Value::list([entry / greatest, 1.0 - entry / greatest].map(Value::from));
            return Ok(entries.iter().map(row).collect());
        }
        entries
            .chunks(size)
            .map(|row| node::row(row, true).map_err(|problem| document.error(offset, problem)))
            .collect()
    }
}
