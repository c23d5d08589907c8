//! Draws programs from `grammar.txt`, and lists the smaller programs that a failing one may shrink to.

use std::fmt;

const GRAMMAR: &str = include_str!("grammar.txt");
const PRINTABLE: [&str; 6] = ["int", "int", "list", "list", "pair", "rec"];
/// A sort, the sort of one of its parts, and the procedure that takes that part.
const PARTS: [(&str, &str, &str); 5] = [
    ("list", "int", "car"),
    ("pair", "list", "car"),
    ("pair", "list", "cdr"),
    ("rec", "int", "rec-at"),
    ("rec", "list", "rec-log"),
];
/// How much likelier a name in scope is than a rule of weight 1. Programs should use what they define.
const SCOPE_WEIGHT: usize = 24;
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

#[derive(Clone)]
struct Rule {
    weight: usize,
    sort: String,
    text: String,
    /// The named rules that its holes may put in scope.
    offers: Vec<(String, Rule)>,
}

/// A seeded source of programs. No two of its programs share a name.
pub struct Generator {
    rules: Vec<Rule>,
    state: u64,
    terms: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rules: Vec<Rule> = Vec::new();
        for line in GRAMMAR.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (head, text) = line.split_once(" = ").expect("a rule has an equals sign");
            let (first, sort) = head.trim().split_once(' ').expect("a rule has a sort");
            match first.parse() {
                Ok(weight) => rules.push(Rule::new(weight, sort, text)),
                Err(_) => {
                    let owner = rules.last_mut().expect("a named rule follows its owner");
                    owner.offers.push((first.to_owned(), Rule::new(SCOPE_WEIGHT, sort, text)));
                }
            }
        }
        Self { rules, state: seed, terms: 0 }
    }

    /// The next program.
    pub fn case(&mut self) -> Term {
        self.term("case", &[], DEPTH)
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

    fn term(&mut self, sort: &str, scope: &[Rule], depth: i32) -> Term {
        let weighed = |rule: &Rule| match rule.text.matches('<').count() {
            _ if !rule.makes(sort) => 0,
            0 => rule.weight,
            // Arithmetic on constants tests nothing.
            _ if scope.is_empty() && matches!(sort, "int" | "list") => 0,
            _ if rule.weight == SCOPE_WEIGHT && depth > -2 => rule.weight * 3,
            _ if depth > 0 => rule.weight,
            // Past the depth, only rules that soon end: no rankings inside, and then only the simplest.
            _ if depth > -2 && !rule.text.contains('*') && rule.sort != "T" && rule.sort != "S" => {
                rule.weight
            }
            _ => 0,
        };
        let weights: Vec<_> = self.rules.iter().chain(scope).map(weighed).collect();
        let rule = match weights.iter().sum() {
            0 => self.first_rule(sort),
            total => {
                let ticket = self.below(total);
                let rules = self.rules.iter().chain(scope).zip(weights);
                let mut tickets = rules.flat_map(|(rule, weight)| std::iter::repeat_n(rule, weight));
                tickets.nth(ticket).expect("the ticket is below the total").clone()
            }
        };
        self.fill(&rule, sort, scope, |generator, inner, scope| {
            // Plain values stay small, and a definition leaves its depth to what uses it.
            let depth = match inner {
                "case" => depth,
                _ if inner.ends_with('*') && rule.sort == "S" && inner != sort => depth.min(3) - 1,
                _ if inner.ends_with('*') => depth - 1,
                _ => depth.min(2) - 1,
            };
            generator.term(inner, scope, depth)
        })
    }

    fn simplest(&mut self, sort: &str) -> Term {
        self.fill(&self.first_rule(sort), sort, &[], |generator, inner, _| generator.simplest(inner))
    }

    fn first_rule(&self, sort: &str) -> Rule {
        let general = if sort.ends_with('*') { "T*" } else { sort };
        self.rules.iter().find(|rule| rule.sort == general).expect("each sort has a rule").clone()
    }

    /// A sort of values, most often one that something in scope has.
    fn some_sort(&mut self, scope: &[Rule]) -> String {
        match scope.last().map(|rule| rule.sort.trim_end_matches('*')) {
            Some(sort) if sort != "fun" && self.below(3) > 0 => sort.to_owned(),
            _ => PRINTABLE[self.below(PRINTABLE.len())].to_owned(),
        }
    }

    /// Chooses the rule's sorts and names, and fills its holes by `draw`.
    fn fill(
        &mut self,
        rule: &Rule,
        sort: &str,
        scope: &[Rule],
        draw: impl Fn(&mut Self, &str, &[Rule]) -> Term,
    ) -> Term {
        self.terms += 1;
        let suffix = format!("_{}.", self.terms);
        let value = sort.trim_end_matches('*');
        let a = if self.below(12) == 0 { "fun".to_owned() } else { self.some_sort(scope) };
        let b = if rule.sort == "S" && sort != "case" { value.to_owned() } else { self.some_sort(scope) };
        let sorts = [('S', sort), ('T', value), ('A', &a), ('B', &b), ('D', &self.some_sort(scope))];
        let instance = |text: &str| instantiate(text, &sorts, &suffix);

        let is_body = rule.sort == "S" && sort != "case";
        let source = instance(&if is_body { format!("(let () {})", rule.text) } else { rule.text.clone() });
        let (mut text, mut holes, mut rest) = (Vec::new(), Vec::new(), source.as_str());
        while let Some((before, hole, after)) = next_hole(rest) {
            let mut words = hole.split(' ');
            let inner = words.next().expect("a hole has a sort");
            let mut scope = scope.to_vec();
            scope.extend(words.flat_map(|word| match word.split_once(':') {
                Some((name, sort)) => Rule::for_variable(&format!("{name}{suffix}"), sort),
                None => {
                    let (_, offer) = rule.offers.iter().find(|(name, _)| name == word).expect("it is named");
                    vec![Rule::new(offer.weight, &instance(&offer.sort), &instance(&offer.text))]
                }
            }));
            text.push(before.to_owned());
            holes.push(draw(self, inner, &scope));
            rest = after;
        }
        text.push(rest.to_owned());
        Term { sort: sort.to_owned(), suffix, text, holes }
    }
}

/// Replaces the variables for sorts, and gives each `%name` the suffix.
fn instantiate(text: &str, sorts: &[(char, &str)], suffix: &str) -> String {
    let mut result = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match sorts.iter().find(|(variable, _)| *variable == letter) {
            Some((_, sort)) => result += sort,
            None if letter == '%' => result.extend(letters.next().into_iter().chain(suffix.chars())),
            None => result.push(letter),
        }
    }
    result
}

/// The text before the first hole, in it, and after it.
fn next_hole(text: &str) -> Option<(&str, &str, &str)> {
    let (start, _) = text.match_indices('<').find(|&(at, _)| !text[at..].starts_with("< "))?;
    let (hole, after) = text[start + 1..].split_once('>')?;
    Some((&text[..start], hole, after))
}

impl Rule {
    fn new(weight: usize, sort: &str, text: &str) -> Self {
        Self { weight, sort: sort.to_owned(), text: text.to_owned(), offers: Vec::new() }
    }

    /// The uses of a variable: its parts, and itself.
    fn for_variable(name: &str, sort: &str) -> Vec<Self> {
        let parts = PARTS.iter().filter(|(whole, ..)| *whole == sort);
        let parts =
            parts.map(|(_, part, field)| Self::new(SCOPE_WEIGHT / 2, part, &format!("({field} {name})")));
        parts.chain([Self::new(SCOPE_WEIGHT, sort, name)]).collect()
    }

    fn makes(&self, sort: &str) -> bool {
        match self.sort.as_str() {
            "S" => sort == "case" || sort.ends_with('*'),
            "T*" => sort.ends_with('*'),
            "T" => PRINTABLE.contains(&sort),
            own => own == sort,
        }
    }
}

impl Term {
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
