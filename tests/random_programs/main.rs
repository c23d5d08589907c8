//! Differential tests: random programs must print what an independent reading of them prints.
//!
//! A difference is shrunk, and reported as a whole program. `docs/testing.md` shows longer runs.

mod batch;
#[path = "../common/mod.rs"]
mod common;
mod formulas;
mod generator;
mod grammar;
mod questions;
mod scheme;
mod trial;

use std::iter::repeat_with;

use generator::{Generator, Term};
use grammar::Grammar;
use trial::{Case, Trial};

const CORE: &str = include_str!("grammars/core.txt");
const PLAIN: &str = include_str!("grammars/plain.txt");
const MIXED: &str = include_str!("grammars/mixed.txt");
const LARGE: &str = include_str!("grammars/large.txt");

/// The longest case, in bytes. Longer ones cost more to compile than they find.
const LONGEST: usize = 800;
/// The longest case that has a form of `large.txt`, and the fewest holes that such a form has.
const LONGEST_LARGE: usize = 12_000;
const LEAST_WIDTH: usize = 25;
/// A case with fewer rows than this in its brute-force reading gives the search nothing to merge.
const LEAST_WORK: usize = 300;

/// How the text of a case shows that it has a cycle, or makes a `mem` inside a ranking.
const CYCLE: &[&str] = &["cycle"];
const LOCAL_MEM: &[&str] = &["() (define-random", "() (define mem"];

#[test]
fn the_search_agrees_with_the_formulas() {
    compare_with_formulas("core", &[CORE], 16, is_small);
}

#[test]
fn large_rankings_agree_with_the_formulas() {
    compare_with_formulas("large ranked", &[CORE, LARGE], 3, is_large);
}

#[test]
fn plain_programs_agree_with_racket() {
    compare_with_racket("plain", &[PLAIN], 40, is_small);
}

#[test]
fn large_expressions_agree_with_racket() {
    compare_with_racket("large plain", &[PLAIN, LARGE], 1, is_large);
}

#[test]
fn ranked_programs_agree_with_the_package() {
    compare_with_racket("mixed", &[PLAIN, MIXED], 16, |term| is_small(term) && has(term, &["(show-rows"]));
}

fn compare_with_formulas(name: &str, grammars: &[&'static str], count: usize, is_wanted: fn(&Term) -> bool) {
    let grammar = Grammar::parse(grammars);
    let mut generator = Generator::new(&grammar, setting("RANDOM_SEED", 1) as u64);
    let reference =
        |terms: Vec<Term>| terms.into_iter().filter_map(|term| Some(by_formulas(term)?.0)).collect();
    let helpers = "(define (show answer) (printf \"= ~s\\n\" answer))\n";
    in_batches(name, count, 8, |number, count| {
        // A cycle ends only if it is tabled. A function that makes a `mem` is not, and nor is one that
        // might call such a function. So the two take turns.
        let barred = if number.is_multiple_of(2) { LOCAL_MEM } else { CYCLE };
        let drawn = repeat_with(|| generator.case()).filter(|term| is_wanted(term) && !has(term, barred));
        let worthwhile =
            drawn.filter_map(by_formulas).filter(|((_, lines), work)| lines.len() > 3 && *work >= LEAST_WORK);
        let mut cases: Vec<_> = worthwhile.map(|(case, _)| case).take(count).collect();
        let optimised = Trial { helpers, options: &[], reference: &reference };
        let differences = optimised.differences(&cases, &mut generator);
        // Unoptimised, nothing is tabled, so a cycle does not end.
        cases.retain(|(term, _)| !has(term, CYCLE));
        differences + Trial { options: &["--no-optimise"], ..optimised }.differences(&cases, &mut generator)
    });
}

/// Without Racket, the reference is the same program, veiled from the compiler and not optimised.
fn compare_with_racket(name: &str, grammars: &[&'static str], count: usize, is_wanted: fn(&Term) -> bool) {
    let grammar = Grammar::parse(grammars);
    let mut generator = Generator::new(&grammar, setting("RANDOM_SEED", 1) as u64);
    let helpers = include_str!("grammars/helpers.rkt");
    let reference = |terms: Vec<Term>| {
        let printed = if batch::has_racket() {
            batch::by_racket(&batch::program(helpers, &terms))
        } else {
            let veiled: Vec<_> = terms.iter().map(|term| term.veiled(&grammar.values)).collect();
            batch::by_rksc(&batch::program(helpers, &veiled), &["--no-optimise"])
        };
        assert!(
            printed.len() >= terms.len(),
            "the reference stopped at {}: {:?}",
            terms[printed.len() - 1],
            printed.last()
        );
        terms.into_iter().zip(printed).collect()
    };
    in_batches(name, count, count, |_, count| {
        let terms = repeat_with(|| generator.case()).filter(is_wanted);
        let cases: Vec<_> = reference(terms.take(count).collect());
        Trial { helpers, options: &[], reference: &reference }.differences(&cases, &mut generator)
    });
}

/// Calls `compare` with the number and the size of each batch, and expects it to find no differences.
/// The environment may ask for other counts.
fn in_batches(name: &str, count: usize, size: usize, mut compare: impl FnMut(usize, usize) -> usize) {
    let (count, size) = (setting("RANDOM_COUNT", count), setting("RANDOM_BATCH", size));
    let mut differences = 0;
    for (number, done) in (0..count).step_by(size).enumerate() {
        differences += compare(number, size.min(count - done));
        println!("{} {name} programs, {differences} differences", count.min(done + size));
    }
    assert_eq!(differences, 0, "some {name} programs print the wrong thing");
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

fn is_small(term: &Term) -> bool {
    (LONGEST / 8..=LONGEST).contains(&term.size())
}

fn is_large(term: &Term) -> bool {
    term.width() >= LEAST_WIDTH && term.size() <= LONGEST_LARGE
}

fn has(term: &Term, marks: &[&str]) -> bool {
    let text = term.to_string();
    marks.iter().any(|mark| text.contains(mark))
}

/// The case, and how many rows brute force went through.
fn by_formulas(term: Term) -> Option<(Case, usize)> {
    let (lines, work) = questions::output(&term.to_string())?;
    Some(((term, batch::with_ties_sorted(lines)), work))
}
