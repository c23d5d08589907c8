//! Probabilities on a page: a posterior as bars, and marginals as a heat map.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashMap;

use super::report::{Escaped, MOST_ROWS};
use super::traces::{Traces, plots};
use crate::graph::Rank;
use crate::value::Value;

/// A heat map shows at most this many values, at this many positions.
const MOST_VALUES: usize = 64;
const MOST_POSITIONS: usize = 500;

/// A probability as a table shows it: to six places or, if it is small, to four figures.
pub(crate) struct Rounded(pub(crate) f64);

impl Display for Rounded {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let &Self(p) = self;
        out.pad(&if p >= 1e-3 || p == 0.0 { format!("{p:.6}") } else { format!("{p:.3e}") })
    }
}

/// The answer of one question. It holds no values, since any thread may write the page.
pub(crate) struct Figure {
    title: &'static str,
    /// What the numbers are.
    measure: &'static str,
    /// In HTML.
    body: String,
}

impl Figure {
    pub(crate) fn posterior(rows: &[(Value, f64)]) -> Self {
        let bar = |(value, p): &(Value, f64)| {
            let bar = format!("<span class=bar style=\"width:{:.1}%\"></span>", 100.0 * p);
            format!(
                "<p class=share><code>{}</code><b>{}</b>{bar}</p>\n",
                Escaped(&value.to_string()),
                Rounded(*p)
            )
        };
        let body =
            rows.iter().take(MOST_ROWS).map(bar).collect::<String>() + &rest(rows.len(), MOST_ROWS, "values");
        Self { title: "Posterior", measure: "probability", body }
    }

    pub(crate) fn marginals(columns: &[Vec<(Value, f64)>]) -> Self {
        Self { title: "Marginals", measure: "probability", body: heat_map(columns, |p| p, Rounded) }
    }

    /// The shade fades with the rank, as a share of the greatest.
    pub(crate) fn marginal_ranks(columns: &[Vec<(Value, Rank)>]) -> Self {
        let greatest = columns.iter().flatten().map(|(_, rank)| rank.get()).max().unwrap_or_default();
        let shade = |rank: Rank| 0.1f64.powf(rank.get() as f64 / greatest.max(1) as f64);
        Self { title: "Marginal ranks", measure: "rank", body: heat_map(columns, shade, |rank| rank) }
    }

    /// Markov chains, under the line that says how far to `trust` them.
    pub(crate) fn chains(trust: &str, traces: &[Traces]) -> Self {
        let body = format!("<p>{}</p>\n", Escaped(trust)) + &traces.iter().map(plots).collect::<String>();
        Self { title: "Chains", measure: "traces", body }
    }

    pub(super) fn write(&self, out: &mut Formatter<'_>, number: usize) -> fmt::Result {
        let Self { title, measure, body } = self;
        let body = if body.is_empty() { "<p>There are no values.</p>\n" } else { body };
        writeln!(
            out,
            "<section><header><h2>{title} {number}</h2><span>{measure}</span></header>\n{body}</section>"
        )
    }
}

/// A row for each value, the darkest first, and a column for each position.
fn heat_map<T: Copy, Text: Display>(
    columns: &[Vec<(Value, T)>],
    shade: impl Fn(T) -> f64,
    text: impl Fn(T) -> Text,
) -> String {
    let shown = &columns[..columns.len().min(MOST_POSITIONS)];
    let (mut rows, mut places) = (Vec::new(), FxHashMap::default());
    for (position, column) in shown.iter().enumerate() {
        for (value, weight) in column {
            let place = *places.entry(value).or_insert(rows.len());
            if place == rows.len() {
                rows.push((value, 0.0, FxHashMap::default()));
            }
            rows[place].1 += shade(*weight);
            rows[place].2.insert(position, *weight);
        }
    }
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by(|a, b| f64::total_cmp(&b.1, &a.1));
    let heads: String = (0..shown.len()).map(|position| format!("<th>{position}")).collect();
    let lines = rows.iter().take(MOST_VALUES).map(|(value, _, weights)| {
        let cell = |position| match weights.get(&position) {
            Some(&weight) => {
                format!("<td style=\"--shade:{:.3}\" title=\"{}\">", shade(weight), text(weight))
            }
            None => "<td>".to_owned(),
        };
        format!("<tr><th>{}{}\n", Escaped(&value.to_string()), (0..shown.len()).map(cell).collect::<String>())
    });
    format!("<div class=map><table><tr><th>position{heads}\n{}</table></div>\n", lines.collect::<String>())
        + &rest(rows.len(), MOST_VALUES, "values")
        + &rest(columns.len(), MOST_POSITIONS, "positions")
}

fn rest(count: usize, shown: usize, things: &str) -> String {
    if count > shown { format!("<p>And {} more {things}.</p>\n", count - shown) } else { String::new() }
}
