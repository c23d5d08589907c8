//! Draws programs from a grammar, and lists the smaller programs that a failing one may shrink to.

use std::fmt;
use std::rc::Rc;

use crate::grammar::{Grammar, Rule, SCOPE_WEIGHT};

/// What starts the suffix of each name that a program binds.
const SUFFIX: char = '^';
const DEPTH: i32 = 4;

/// A piece of a program: the text of a rule, with a term in each hole.
#[derive(Clone)]
pub struct Term {
    sort: String,
    /// The suffix of the names that it binds.
    suffix: String,
    /// The text before, between and after the holes.
    text: Vec<String>,
    holes: Vec<Term>,
}

/// What a hole may be filled with, besides the rules of the grammar.
#[derive(Clone, Default)]
struct Scope {
    rules: Vec<Rc<Rule>>,
    guarded: bool,
}

/// A seeded source of programs. No two of its programs share a name.
pub struct Generator<'a> {
    grammar: &'a Grammar,
    state: u64,
    terms: usize,
}

impl<'a> Generator<'a> {
    pub fn new(grammar: &'a Grammar, seed: u64) -> Self {
        Self { grammar, state: seed, terms: 0 }
    }

    /// The next program.
    pub fn case(&mut self) -> Term {
        self.term("case", &Scope::default(), DEPTH)
    }

    /// Each program that is `term` with one part replaced by a part of that part, or by the simplest of its sort.
    pub fn shrinkings(&mut self, term: &Term) -> Vec<Term> {
        let mut smaller: Vec<_> = term.parts().into_iter().filter(|part| part.sort == term.sort).collect();
        smaller.push(self.simplest(&term.sort));
        for (index, hole) in term.holes.iter().enumerate() {
            for replacement in self.shrinkings(hole) {
                let mut copy = term.clone();
                copy.holes[index] = replacement;
                smaller.push(copy);
            }
        }
        smaller
    }

    /// SplitMix64.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    fn term(&mut self, sort: &str, scope: &Scope, depth: i32) -> Term {
        let grammar = self.grammar;
        let soon_ends = |rule: &Rule| {
            rule.sort != "T" && !rule.defines() && !rule.holes.iter().any(|words| words[0].ends_with('*'))
        };
        let weight = |rule: &Rule| match () {
            () if rule.may_raise && !scope.guarded => 0,
            () if rule.holes.is_empty() => rule.weight,
            // Arithmetic on constants tests nothing.
            () if scope.rules.is_empty() && !scope.guarded && matches!(sort, "int" | "list") => 0,
            () if depth <= -2 => 0,
            () if rule.weight == SCOPE_WEIGHT => rule.weight * 3,
            () if depth > 0 || soon_ends(rule) => rule.weight,
            () => 0,
        };
        let rules = grammar.rules.iter().chain(scope.rules.iter().map(Rc::as_ref));
        let fitting = rules.filter(|rule| grammar.fits(rule, sort));
        let tickets: Vec<_> = fitting.flat_map(|rule| std::iter::repeat_n(rule, weight(rule))).collect();
        let rule =
            if tickets.is_empty() { grammar.simplest(sort) } else { tickets[self.below(tickets.len())] };
        self.fill(rule, sort, scope, |generator, words, scope| {
            let inner = words[0].as_str();
            // Plain values stay small, and a definition leaves its depth to what uses it.
            let depth = match () {
                () if inner == "case" || words.iter().any(|word| word == "deep") => depth,
                () if words.iter().any(|word| word == "shallow") => depth.min(1) - 1,
                () if inner.ends_with('*') && rule.defines() && inner != sort => depth.min(3) - 1,
                () if inner.ends_with('*') => depth - 1,
                () => depth.min(grammar.nesting) - 1,
            };
            generator.term(inner, scope, depth)
        })
    }

    fn simplest(&mut self, sort: &str) -> Term {
        let rule = self.grammar.simplest(sort);
        self.fill(rule, sort, &Scope::default(), |generator, words, _| generator.simplest(&words[0]))
    }

    /// A sort of values, most often one that something in scope has.
    fn some_sort(&mut self, scope: &Scope) -> String {
        let values = &self.grammar.values;
        match scope.rules.last().map(|rule| rule.sort.trim_end_matches('*')) {
            Some(sort) if values.contains(&sort) && self.below(3) > 0 => sort.to_owned(),
            _ => values[self.below(values.len())].to_owned(),
        }
    }

    /// Chooses the rule's sorts and names, and fills its holes by `draw`.
    fn fill(
        &mut self,
        rule: &Rule,
        sort: &str,
        scope: &Scope,
        draw: impl Fn(&mut Self, &[String], &Scope) -> Term,
    ) -> Term {
        self.terms += 1;
        let suffix = format!("{SUFFIX}{}.", self.terms);
        let (value, is_body) = (sort.trim_end_matches('*'), rule.defines() && sort != "case");
        let a = if self.below(12) == 0 { "fun".to_owned() } else { self.some_sort(scope) };
        let b = if is_body { value.to_owned() } else { self.some_sort(scope) };
        let d = self.some_sort(scope);
        let sorts = [('S', sort), ('P', sort), ('T', value), ('A', &a), ('B', &b), ('D', &d)];
        let mut rule = rule.instance(&sorts, &suffix);
        if is_body {
            rule.text[0].insert_str(0, "(let () ");
            rule.text[rule.holes.len()].push(')');
        }
        let holes = rule.holes.iter().map(|words| {
            let scope = self.scope_of(words, scope, &rule, &suffix);
            draw(self, words, &scope)
        });
        Term { holes: holes.collect(), sort: sort.to_owned(), suffix, text: rule.text }
    }

    /// The scope inside the hole of `rule` that has these words.
    fn scope_of(&self, words: &[String], outer: &Scope, rule: &Rule, suffix: &str) -> Scope {
        let mut scope = outer.clone();
        if words[0].ends_with('*') || words.iter().any(|word| word == "pure") {
            scope.rules.retain(|rule| !rule.has_effect);
            scope.guarded = false;
        }
        for word in words[1..].iter().filter(|word| *word != "pure") {
            match word.split_once(':') {
                Some((name, sort)) => scope.rules.extend(self.grammar.uses(&format!("{name}{suffix}"), sort)),
                None if word == "guarded" => scope.guarded = true,
                None => {
                    let offers = rule.offers.iter().filter(|(name, _)| name == word);
                    scope.rules.extend(offers.map(|(_, offer)| Rc::new(offer.clone())));
                }
            }
        }
        scope
    }
}

impl Term {
    /// The length of its text.
    pub fn size(&self) -> usize {
        self.text.iter().map(String::len).chain(self.holes.iter().map(Self::size)).sum()
    }

    /// The text of each of its top-level forms, which have no bracket inside a string.
    pub fn forms(&self) -> Vec<String> {
        let mut depth = 0;
        let ends_form = |letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ')' && depth == 0
        };
        self.to_string().split_inclusive(ends_form).map(|form| form.trim().to_owned()).collect()
    }

    /// The most holes that it or a term inside it has.
    pub fn width(&self) -> usize {
        self.holes.iter().map(Self::width).fold(self.holes.len(), usize::max)
    }

    /// The same program, with each term of one of these sorts computed by a procedure that is passed
    /// to `veil`. The compiler can then fold, inline and infer next to nothing.
    pub fn veiled(&self, sorts: &[&str]) -> Self {
        let mut term =
            Self { holes: self.holes.iter().map(|hole| hole.veiled(sorts)).collect(), ..self.clone() };
        if sorts.contains(&self.sort.as_str()) {
            term.text[0].insert_str(0, "(veil (lambda () ");
            term.text[self.holes.len()].push_str("))");
        }
        term
    }

    /// The terms inside it that use none of the names bound on the way to them.
    fn parts(&self) -> Vec<Term> {
        let inside = self.holes.iter().flat_map(|hole| [hole.clone()].into_iter().chain(hole.parts()));
        inside.filter(|part| !part.to_string().contains(&self.suffix)).collect()
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, text) in self.text.iter().enumerate() {
            f.write_str(text)?;
            self.holes.get(index).map_or(Ok(()), |hole| hole.fmt(f))?;
        }
        Ok(())
    }
}
