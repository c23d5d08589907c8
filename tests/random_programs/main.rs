//! Differential tests: random programs must print what an independent reading of them prints.
//!
//! A difference is shrunk, and reported as a whole program. `docs/testing.md` shows longer runs.

#![cfg(unix)]
#![allow(clippy::mutable_key_type, reason = "what is mutable in a value is ordered by its address")]

mod answers;
#[path = "../common/mod.rs"]
mod common;
mod formulas;
mod generator;
mod grammar;
mod primitives;
mod questions;
mod racket;
mod routes;
mod rows;
mod scheme;
mod trial;
mod value;

use std::iter::repeat_with;

use answers::Answer;
use generator::{Generator, Term};
use grammar::Grammar;
use routes::{Lines, Route, Setting};
use trial::{Case, Trial};

macro_rules! grammars {
    ($($name:literal),*) => { &[$(include_str!(concat!("grammars/", $name, ".txt"))),*] };
}

const RANKS: &[&str] = grammars!["core", "ranks", "rank-questions"];
const MODEL_HELPERS: &str = include_str!("grammars/models.rks");
const PLAIN_HELPERS: &str = include_str!("grammars/helpers.rkt");

const DEFAULT: Setting = &[];
const TINY: (&str, &str) = ("RKSC_TINY_THRESHOLDS", "1");
const STATES: (&str, &str) = ("RKSC_EVALUATOR", "states");
const FACTORS: (&str, &str) = ("RKSC_EVALUATOR", "factors");

/// Small programs reach most of the runtime only when they are made to.
const SETTINGS: &[Setting] = &[
    DEFAULT,
    &[TINY],
    &[STATES],
    &[STATES, TINY],
    &[FACTORS, TINY],
    &[FACTORS, ("RKSC_SOLVER", "elimination")],
    &[FACTORS, ("RKSC_SOLVER", "search")],
    &[FACTORS, ("RKSC_SOLVER", "clauses")],
];

/// The longest program, in bytes. Longer ones cost more to compile than they find.
const LONGEST: usize = 1000;
const LONGEST_NETWORK: usize = 2000;
/// The longest program that has a form of `large.txt`, and the fewest holes that such a form has.
const LONGEST_LARGE: usize = 12_000;
const LEAST_WIDTH: usize = 25;
/// A model with fewer rows than this in its brute-force reading gives the search nothing to merge.
const LEAST_WORK: usize = 100;
/// How the text of a model shows that it has a cycle, or makes something with an identity inside a ranking.
/// A cycle through that need not end.
const CYCLE: &[&str] = &["cycle"];
const IMPURE: &[&str] = &["() (define-random", "() (define mem", "() (define (m^"];
/// How many programs are built together.
const BATCH: usize = 80;

#[test]
fn ranks_agree_with_the_formulas() {
    compare_with_formulas(RANKS, Route::Optimised, 80, is_small);
}

#[test]
fn unoptimised_ranks_agree_with_the_formulas() {
    // Nothing is tabled, so a cycle does not end.
    compare_with_formulas(RANKS, Route::Unoptimised, 10, |term| is_small(term) && !has(term, CYCLE));
}

#[test]
fn ranks_in_a_host_agree_with_the_formulas() {
    compare_with_formulas(RANKS, Route::Host, 10, is_small);
}

#[test]
fn ranks_in_the_repl_agree_with_the_formulas() {
    compare_with_formulas(RANKS, Route::Repl, 2, |term| is_small(term) && term.forms().len() > 2);
}

#[test]
fn large_rankings_agree_with_the_formulas() {
    compare_with_formulas(
        grammars!["core", "ranks", "large", "rank-questions"],
        Route::Optimised,
        3,
        is_large,
    );
}

#[test]
fn fractional_ranks_agree_with_the_formulas() {
    compare_with_formulas(
        grammars!["core", "ranks", "chances", "rank-questions"],
        Route::Optimised,
        20,
        is_small,
    );
}

#[test]
fn escapes_from_ranks_agree_with_the_formulas() {
    compare_with_formulas(
        grammars!["core", "ranks", "escapes", "rank-questions"],
        Route::Optimised,
        30,
        escapes,
    );
}

#[test]
fn ranks_of_networks_agree_with_the_formulas() {
    compare_with_formulas(
        grammars!["core", "ranks", "networks", "rank-queries"],
        Route::Optimised,
        20,
        is_network,
    );
}

#[test]
fn ranks_of_stored_choices_agree_with_the_formulas() {
    compare_with_formulas(
        grammars!["core", "ranks", "stores", "rank-queries"],
        Route::Optimised,
        20,
        is_stored,
    );
}

#[test]
fn sums_agree_with_the_formulas() {
    compare_with_formulas(grammars!["core", "chances", "sum-questions"], Route::Optimised, 50, is_small);
}

#[test]
fn escapes_from_sums_agree_with_the_formulas() {
    compare_with_formulas(
        grammars!["core", "chances", "escapes", "sum-questions"],
        Route::Optimised,
        10,
        escapes,
    );
}

#[test]
fn sums_of_networks_agree_with_the_formulas() {
    compare_with_formulas(
        grammars!["core", "chances", "networks", "sum-queries"],
        Route::Optimised,
        20,
        is_network,
    );
}

#[test]
fn sums_of_stored_choices_agree_with_the_formulas() {
    compare_with_formulas(
        grammars!["core", "chances", "stores", "sum-queries"],
        Route::Optimised,
        20,
        is_stored,
    );
}

/// After a change to what it has read, a ranking gives what the unoptimised search gives, or refuses.
#[test]
fn changed_data_agrees_with_the_unoptimised_search() {
    let expected = |lines: Lines| {
        let rows = |line: &String| {
            Some(Answer::AnyOf(vec![Answer::rows_of(line)?, Answer::exactly(&scheme::failed())]))
        };
        lines.iter().map(rows).collect::<Option<_>>()
    };
    let reference = |terms: Vec<Term>| {
        let printed = unoptimised(terms.iter().map(model).collect());
        terms.into_iter().zip(printed).filter_map(|(term, lines)| Some((term, expected(lines)?))).collect()
    };
    // These cut through ties, or do not end unoptimised.
    let is_wanted =
        |term: &Term| is_small(term) && !has(term, &["limit", "observe-", "cycle"]) && is_worthwhile(term);
    let trial = Trial { route: Route::Optimised, settings: SETTINGS, text: model, reference: &reference };
    compare(&Grammar::parse(grammars!["core", "ranks", "changes"]), trial, 8, is_wanted);
}

#[test]
fn plain_programs_agree_with_racket() {
    compare_with_racket(grammars!["plain"], "racket", 30, is_small);
}

#[test]
fn large_expressions_agree_with_racket() {
    compare_with_racket(grammars!["plain", "large"], "racket", 1, is_large);
}

#[test]
fn ranked_programs_agree_with_the_racket_package() {
    compare_with_racket(grammars!["plain", "mixed"], "ranked-programming", 10, is_mixed);
}

/// The reference is the same program, veiled from the compiler and not optimised.
#[test]
fn programs_agree_with_their_veiled_selves() {
    let grammar = Grammar::parse(grammars!["plain", "mixed"]);
    let reference = |terms: Vec<Term>| {
        let veiled = terms.iter().map(|term| plain(&term.veiled(&grammar.values))).collect();
        as_printed(terms, unoptimised(veiled))
    };
    compare(
        &grammar,
        Trial { route: Route::Optimised, settings: SETTINGS, text: plain, reference: &reference },
        10,
        is_small,
    );
}

fn compare_with_formulas(
    grammars: &[&'static str],
    route: Route,
    count: usize,
    is_wanted: fn(&Term) -> bool,
) {
    let answered = |term: Term| questions::answers(&term.to_string()).map(|(answers, _)| (term, answers));
    let reference = |terms: Vec<Term>| terms.into_iter().filter_map(answered).collect();
    // A session is built anew for each setting.
    let settings = if route == Route::Repl { &[DEFAULT] } else { SETTINGS };
    let trial = Trial { route, settings, text: model, reference: &reference };
    compare(&Grammar::parse(grammars), trial, count, |term| is_wanted(term) && is_worthwhile(term));
}

fn compare_with_racket(grammars: &[&'static str], library: &str, count: usize, is_wanted: fn(&Term) -> bool) {
    let reference = |terms: Vec<Term>| {
        let printed =
            racket::run(library, PLAIN_HELPERS, &terms.iter().map(Term::to_string).collect::<Vec<_>>());
        as_printed(terms, printed)
    };
    if racket::has(library) {
        let trial = Trial { route: Route::Optimised, settings: SETTINGS, text: plain, reference: &reference };
        compare(&Grammar::parse(grammars), trial, count, is_wanted);
    }
}

/// Draws `count` programs, or as many as the environment asks for, and expects no differences.
fn compare(grammar: &Grammar, trial: Trial, count: usize, is_wanted: impl Fn(&Term) -> bool) {
    let mut generator = Generator::new(grammar, setting("RANDOM_SEED", 1) as u64);
    let (count, mut done, mut differences) = (setting("RANDOM_COUNT", count), 0, 0);
    let [needed, barred] =
        ["RANDOM_WITH", "RANDOM_WITHOUT"].map(|name| std::env::var(name).unwrap_or_default());
    let barred: Vec<_> = barred.split_whitespace().collect();
    let is_wanted = |term: &Term| has(term, &[&needed]) && !has(term, &barred) && is_wanted(term);
    while done < count {
        let terms = repeat_with(|| generator.case()).filter(is_wanted).take(BATCH.min(count - done));
        let cases = (trial.reference)(terms.collect());
        assert!(!cases.is_empty(), "the reference could read none of a batch");
        differences += trial.differences(&cases, &mut generator);
        done += cases.len();
        println!("{done} programs, {differences} differences");
    }
    assert_eq!(differences, 0, "some programs print the wrong thing");
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

/// The text of a model, one form to a line, after the helpers that it names.
fn model(term: &Term) -> String {
    let forms = term.forms().join("\n");
    let is_named = |helper: &&str| {
        let name = helper.lines().find(|line| line.starts_with('(')).and_then(|line| line.split(' ').nth(1));
        name.is_some_and(|name| {
            forms.split(['(', ' ']).any(|word| word.starts_with(name.trim_start_matches('(')))
        })
    };
    let helpers = MODEL_HELPERS.split("\n\n").filter(is_named).map(str::trim_end);
    helpers.chain([&*forms]).map(|text| format!("{text}\n")).collect()
}

fn plain(term: &Term) -> String {
    format!("{PLAIN_HELPERS}{term}\n")
}

fn unoptimised(programs: Vec<String>) -> Vec<Lines> {
    Route::Unoptimised.build(&programs).iter().map(|built| built.run(DEFAULT)).collect()
}

/// Cases that must print just what the reference has.
fn as_printed(terms: Vec<Term>, printed: Vec<Lines>) -> Vec<Case> {
    let answers = |lines| trial::with_ties_sorted(lines).into_iter().map(Answer::Text).collect();
    terms.into_iter().zip(printed.into_iter().map(answers)).collect()
}

/// Whether a model must end, brute force can read it, and it gives several values or an error.
fn is_worthwhile(term: &Term) -> bool {
    let has_substance = |answers: &[Answer]| {
        answers.iter().map(Answer::size).sum::<usize>() > 2
            || answers.iter().any(|answer| answer.accepts("failed"))
    };
    !(has(term, CYCLE) && has(term, IMPURE))
        && questions::answers(&term.to_string())
            .is_some_and(|(answers, work)| work >= LEAST_WORK && (has_substance(&answers) || escapes(term)))
}

fn is_small(term: &Term) -> bool {
    // Code that makes what `eq?` tells apart is impure, and a cycle through impure code need not end.
    (LONGEST / 8..=LONGEST).contains(&term.size()) && !(has(term, &["cycle"]) && has(term, &["(eq? p^"]))
}

fn is_large(term: &Term) -> bool {
    term.width() >= LEAST_WIDTH && term.size() <= LONGEST_LARGE
}

fn is_mixed(term: &Term) -> bool {
    is_small(term) && has(term, &["(show-rows"])
}

fn escapes(term: &Term) -> bool {
    // A ranking that has raised does not run again, but the formulas would count a second run.
    is_small(term) && has(term, &["thrown", "passed", "(error"]) && !has(term, &["(writeln n^"])
}

fn is_network(term: &Term) -> bool {
    term.size() <= LONGEST_NETWORK && term.to_string().matches("(define-random").count() >= 3
}

fn is_stored(term: &Term) -> bool {
    term.size() <= LONGEST_NETWORK
}

fn has(term: &Term, marks: &[&str]) -> bool {
    let text = term.to_string();
    marks.iter().any(|mark| text.contains(mark))
}
