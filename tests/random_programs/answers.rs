//! What a program may print. The language leaves ties open, and floats are only near their true figures.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::rows::SLACK;
use crate::value::{Value, read};

/// How far a float may be from its true figure. Above 1, this is relative.
const TOLERANCE: f64 = 1.5e-9;

/// What one line may be.
#[derive(Clone)]
pub enum Answer {
    /// Just this text.
    Text(String),
    /// A number that is this one, rounded.
    Rank(f64),
    Real(f64),
    /// The first so many of these values, with their ranks.
    Rows(BTreeMap<Value, f64>, usize),
    /// These values with their probabilities, likeliest first.
    Posterior(BTreeMap<Value, f64>),
    List(Vec<Answer>),
    AnyOf(Vec<Answer>),
}

impl Answer {
    pub fn exactly(value: &Value) -> Self {
        Self::Text(value.to_string())
    }

    /// The rows that a line lists, in any right order.
    pub fn rows_of(line: &str) -> Option<Self> {
        let rows = pairs(read(line).first().filter(|_| line.starts_with('('))?)?;
        Some(Self::Rows(rows.into_iter().collect(), usize::MAX))
    }

    pub fn accepts(&self, line: &str) -> bool {
        match self {
            Self::Text(text) => text == line,
            _ => matches!(&read(line)[..], [value] if self.fits(value)),
        }
    }

    fn fits(&self, value: &Value) -> bool {
        match self {
            Self::Text(text) => *text == value.to_string(),
            Self::Rank(rank) => value.real().is_some_and(|shown| rounds_to(*rank, shown)),
            Self::Real(number) => value.real().is_some_and(|shown| is_near(*number, shown)),
            Self::Rows(ranks, count) => pairs(value).is_some_and(|shown| {
                let last = shown.last().map_or(0.0, |row| row.1);
                shown.len() == ranks.len().min(*count)
                    && shown.is_sorted_by(|a, b| a.1 <= b.1)
                    && lists(&shown, ranks, rounds_to, |rank| rank > last - 0.5 - SLACK)
            }),
            Self::Posterior(shares) => pairs(value).is_some_and(|shown| {
                shown.is_sorted_by(|a, b| a.1 >= b.1)
                    && lists(&shown, shares, is_near, |share| share < TOLERANCE)
            }),
            Self::List(answers) => {
                let items = value.items();
                Value::list(items.clone()) == *value
                    && items.len() == answers.len()
                    && answers.iter().zip(&items).all(|(answer, item)| answer.fits(item))
            }
            Self::AnyOf(answers) => answers.iter().any(|answer| answer.fits(value)),
        }
    }

    /// How many values it is about.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(_) | Self::Rank(_) | Self::Real(_) => 1,
            Self::Rows(rows, _) | Self::Posterior(rows) => rows.len(),
            Self::List(answers) | Self::AnyOf(answers) => answers.iter().map(Self::size).sum(),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |answers: &[Self], by| answers.iter().map(Self::to_string).collect::<Vec<_>>().join(by);
        let listed = |rows: &BTreeMap<Value, f64>, sign: f64| {
            let mut rows: Vec<_> = rows.iter().collect();
            rows.sort_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
            rows.iter().map(|(value, figure)| format!("({value} . {figure})")).collect::<Vec<_>>().join(" ")
        };
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Rank(number) | Self::Real(number) => write!(f, "{number}"),
            Self::Rows(ranks, count) if *count < ranks.len() => {
                write!(f, "{count} of ({})", listed(ranks, 1.0))
            }
            Self::Rows(ranks, _) => write!(f, "({})", listed(ranks, 1.0)),
            Self::Posterior(shares) => write!(f, "({})", listed(shares, -1.0)),
            Self::List(answers) => write!(f, "({})", joined(answers, " ")),
            Self::AnyOf(answers) => f.write_str(&joined(answers, " or ")),
        }
    }
}

/// The `(value . number)` pairs of a list.
fn pairs(list: &Value) -> Option<Vec<(Value, f64)>> {
    let pair = |item: &Value| item.halves().and_then(|(value, number)| Some((value.clone(), number.real()?)));
    (Value::list(list.items()) == *list).then(|| list.items().iter().map(pair).collect())?
}

/// Whether `shown` has values of `all`, each once and with a figure that `fits`, and all that may not be missing.
fn lists(
    shown: &[(Value, f64)],
    all: &BTreeMap<Value, f64>,
    fits: fn(f64, f64) -> bool,
    may_be_missing: impl Fn(f64) -> bool,
) -> bool {
    let values: BTreeSet<_> = shown.iter().map(|(value, _)| value).collect();
    values.len() == shown.len()
        && shown.iter().all(|(value, figure)| all.get(value).is_some_and(|&right| fits(right, *figure)))
        && all.iter().all(|(value, &figure)| values.contains(value) || may_be_missing(figure))
}

fn rounds_to(rank: f64, shown: f64) -> bool {
    rank == shown || shown.fract() == 0.0 && (rank - shown).abs() < 0.5 + SLACK
}

fn is_near(number: f64, shown: f64) -> bool {
    number == shown || number.is_finite() && (number - shown).abs() < TOLERANCE * number.abs().max(1.0)
}

#[test]
fn only_the_order_of_a_tie_is_open() {
    let ranks = [(0, 0.0), (1, 0.8), (2, 1.0), (3, 2.0)].map(|(value, rank)| (Value::Int(value), rank));
    let first = |count| Answer::Rows(ranks.clone().into(), count);
    assert!(first(2).accepts("((0 . 0) (1 . 1))") && first(2).accepts("((0 . 0) (2 . 1))"));
    for wrong in
        ["((0 . 0))", "((0 . 0) (3 . 2))", "((1 . 1) (0 . 0))", "((0 . 0) (0 . 0))", "((0 . 0) (1 . 0))"]
    {
        assert!(!first(2).accepts(wrong), "{wrong}");
    }
    assert!(!Answer::Rows(BTreeMap::new(), 2).accepts("failed"));
}
