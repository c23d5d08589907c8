//! The notation of the files in `grammars/`, which list the programs that the generator draws from.
//!
//! ```text
//! values = int int list              the sorts that can be printed, each as often as it is wanted
//! nesting = 2                        how deeply plain forms nest
//! part list int = car                a variable of the first sort offers this part too
//! 3 T = (let ([%x <A>]) <T x:A f>)   a rule: its weight, its sort and its text
//!   f int = (g %x <int>)             a rule that the one above may put in scope
//! ```
//!
//! `list*` is the sort of rankings of lists, and a `case` is a whole program. T, A, B and D stand for
//! sorts of values, of which T and D can be printed. A rule of sort S or P is some definitions and
//! what uses them: at the top level of a case, or else inside a ranking (S) or a value (P).
//!
//! `<SORT …>` is a hole. Inside it, `x:A` puts the variable `%x` in scope, and a bare word the
//! indented rule of that name. Each use of a rule has its own `%names`. An indented rule's own
//! are `%%names`. A hole that says `shallow` gets a small term, and one that says `deep` may get one
//! as large as its rule could be. The first rule of a sort is the simplest, and is what shrinking aims for.
//!
//! `{30 text}` is 30 copies of the text. In each, `@` is its number, from 1, and `~` the one before.
//!
//! The search may reorder or skip the code of a ranking, so effects are kept out of its way. A rule
//! whose sort ends in `!` mutates or jumps, and leaves the scope at a hole that is ranked or says
//! `pure`. One whose sort ends in `?` may raise, and needs a nearer hole that says `guarded`.

use std::rc::Rc;

/// How much likelier a name in scope is than a rule of weight 1. Programs should use what they define.
pub const SCOPE_WEIGHT: usize = 24;

#[derive(Default)]
pub struct Grammar {
    pub rules: Vec<Rule>,
    pub values: Vec<&'static str>,
    pub nesting: i32,
    /// A sort, the sort of one of its parts, and the procedure that takes that part.
    parts: Vec<[&'static str; 3]>,
}

#[derive(Clone)]
pub struct Rule {
    pub weight: usize,
    pub sort: String,
    pub has_effect: bool,
    pub may_raise: bool,
    /// The text before, between and after the holes.
    pub text: Vec<String>,
    /// The words of each hole: its sort, and then what changes in its scope.
    pub holes: Vec<Vec<String>>,
    /// The named rules that its holes may put in scope.
    pub offers: Vec<(&'static str, Rule)>,
}

impl Grammar {
    /// The grammar that these texts make together.
    pub fn parse(texts: &[&'static str]) -> Self {
        let mut grammar = Self::default();
        let lines = texts.iter().flat_map(|text| text.lines());
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (head, text) = line.split_once(" = ").expect("a line has an equals sign");
            match head.split_whitespace().collect::<Vec<_>>()[..] {
                ["values"] => grammar.values = text.split(' ').collect(),
                ["nesting"] => grammar.nesting = text.parse().expect("the nesting is a number"),
                ["part", whole, part] => grammar.parts.push([whole, part, text]),
                [name, sort] if line.starts_with(' ') => {
                    let owner = grammar.rules.last_mut().expect("a named rule follows its owner");
                    owner.offers.push((name, Rule::new(SCOPE_WEIGHT, sort, text)));
                }
                [weight, sort] => {
                    grammar.rules.push(Rule::new(weight.parse().expect("a weight is a number"), sort, text));
                }
                _ => panic!("the grammar has the line {line}"),
            }
        }
        grammar
    }

    /// Whether `rule` can fill a hole of this sort.
    pub fn fits(&self, rule: &Rule, sort: &str) -> bool {
        match rule.sort.as_str() {
            "S" => sort == "case" || sort.ends_with('*'),
            "P" => sort == "case" || self.values.contains(&sort),
            "T*" => sort.ends_with('*'),
            "T" => self.values.contains(&sort),
            own => own == sort,
        }
    }

    pub fn simplest(&self, sort: &str) -> &Rule {
        let general = if sort.ends_with('*') { "T*" } else { sort };
        self.rules.iter().find(|rule| rule.sort == general).unwrap_or_else(|| panic!("no rule makes {sort}"))
    }

    /// The uses of a variable: its parts, and itself.
    pub fn uses(&self, name: &str, sort: &str) -> Vec<Rc<Rule>> {
        let parts = self.parts.iter().filter(|[whole, ..]| *whole == sort);
        let parts =
            parts.map(|[_, part, field]| Rule::new(SCOPE_WEIGHT / 2, part, &format!("({field} {name})")));
        parts.chain([Rule::new(SCOPE_WEIGHT, sort, name)]).map(Rc::new).collect()
    }
}

impl Rule {
    fn new(weight: usize, sort: &str, source: &str) -> Self {
        let mut source = &*unrolled(source);
        let (mut text, mut holes) = (Vec::new(), Vec::new());
        while let Some((before, hole, after)) = next_hole(source) {
            text.push(before.to_owned());
            holes.push(hole.split(' ').map(str::to_owned).collect());
            source = after;
        }
        text.push(source.to_owned());
        let (has_effect, may_raise) = (sort.contains('!'), sort.contains('?'));
        let sort = sort.trim_end_matches(['!', '?']).to_owned();
        Self { weight, sort, has_effect, may_raise, text, holes, offers: Vec::new() }
    }

    /// Whether it is some definitions, and what uses them.
    pub fn defines(&self) -> bool {
        matches!(self.sort.as_str(), "S" | "P")
    }

    /// The rule with sorts for the variables that stand for them, and with the suffix on each `%name`.
    pub fn instance(&self, sorts: &[(char, &str)], suffix: &str) -> Self {
        let sorted = |word: &String| {
            sorts.iter().fold(word.clone(), |word, (variable, sort)| word.replace(*variable, sort))
        };
        let named =
            |text: &String| text.split("%%").map(|text| suffixed(text, suffix)).collect::<Vec<_>>().join("%");
        Self {
            sort: sorted(&self.sort),
            text: self.text.iter().map(named).collect(),
            holes: self.holes.iter().map(|words| words.iter().map(sorted).collect()).collect(),
            offers: self.offers.iter().map(|(name, offer)| (*name, offer.instance(sorts, suffix))).collect(),
            ..*self
        }
    }
}

/// The text with the suffix on each `%name`.
fn suffixed(text: &str, suffix: &str) -> String {
    let mut pieces = text.split('%');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| text + &piece[..1] + suffix + &piece[1..])
}

/// The text with each `{count text}` written out.
fn unrolled(text: &str) -> String {
    let repetition = text.split_once('{').and_then(|(before, rest)| {
        let (inside, after) = rest.split_once('}')?;
        let (count, item) = inside.split_once(' ')?;
        Some((before, count.parse::<usize>().ok()?, item, after))
    });
    let Some((before, count, item, after)) = repetition else { return text.to_owned() };
    let copy = |round: usize| item.replace('@', &round.to_string()).replace('~', &(round - 1).to_string());
    format!("{before}{}{}", (1..=count).map(copy).collect::<Vec<_>>().join(" "), unrolled(after))
}

/// The text before the first hole, in it, and after it.
fn next_hole(text: &str) -> Option<(&str, &str, &str)> {
    let (start, _) =
        text.match_indices('<').find(|&(at, _)| text[at + 1..].starts_with(char::is_alphabetic))?;
    let (hole, after) = text[start + 1..].split_once('>')?;
    Some((&text[..start], hole, after))
}
