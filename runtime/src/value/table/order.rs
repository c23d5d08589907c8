//! The order in which Racket lists simple keys when it is asked to try, and when it prints.

use std::cmp::Ordering;

use crate::number;
use crate::value::{Value, View};

/// Sorts the pairs by key, unless some key has no place in the order.
pub(super) fn sort(pairs: &mut [(Value, Value)]) {
    if pairs.iter().all(|(key, _)| class(key).is_some()) {
        pairs.sort_by(|(a, _), (b, _)| class(a).cmp(&class(b)).then_with(|| within_class(a, b)));
    }
}

fn class(key: &Value) -> Option<u8> {
    Some(match key.view() {
        View::Bool(truth) => truth.into(),
        View::Char(_) => 2,
        View::Float(x) if x.is_nan() => 4,
        View::Small(_) | View::Big(_) | View::Ratio(_) | View::Float(_) => 3,
        View::Symbol(_) => 5,
        View::Keyword(_) => 6,
        View::Str(_) => 7,
        View::Null => 9,
        View::Void => 10,
        View::Eof => 11,
        _ => return None,
    })
}

fn within_class(a: &Value, b: &Value) -> Ordering {
    match (a.view(), b.view()) {
        (View::Char(c), View::Char(d)) => c.cmp(&d),
        (View::Symbol(s), View::Symbol(t)) => s.0.cmp(&t.0),
        (View::Keyword(s), View::Keyword(t)) => s.0.cmp(&t.0),
        (View::Str(s), View::Str(t)) => s.chars().cmp(&t.chars()),
        (View::Null | View::Void | View::Eof | View::Bool(_), _) => Ordering::Equal,
        _ => number::compare(a, b).ok().flatten().unwrap_or(Ordering::Equal),
    }
}
