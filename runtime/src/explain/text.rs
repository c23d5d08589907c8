//! Explanations as lines of text.
//!
//! ```text
//! 2     (wet cold)
//!         +1  day.rks:3:32  'wet   grass = 'wet
//!         +2  day.rks:4:34  'cold  air = 'cold
//!         -1  normalising
//! ```

use std::fmt::{self, Display, Formatter};

use super::{Exception, Explanation, Site};
use crate::search::Verdict;
use crate::value::Value;

/// The exceptions after this many share one line.
const MOST_LINES: usize = 50;
/// Source text is cut short after this many characters.
const WIDEST_TEXT: usize = 48;

/// One term of the sum that gives a rank.
pub(super) struct Line {
    pub(super) amount: String,
    /// A place in the source, or else what the amount is.
    pub(super) origin: String,
    pub(super) text: String,
    pub(super) variable: String,
}

impl Line {
    fn remark(amount: String, origin: impl Into<String>) -> Self {
        Self { amount, origin: origin.into(), text: String::new(), variable: String::new() }
    }

    fn of(Exception { arm, cost, variable, world_variable }: &Exception) -> Self {
        let called = world_variable.as_ref().map(|(call, value)| (as_source(call), value));
        let named = variable.as_ref().map(|(name, value)| (name.to_string(), value));
        let variable = called.or(named).map(|(name, value)| format!("{name} = {}", value.brief()));
        Self {
            amount: format!("+{cost}"),
            origin: arm.origin(),
            text: arm.excerpt(),
            variable: variable.unwrap_or_default(),
        }
    }
}

/// A list of a name and of arguments, as the call would be written.
fn as_source(call: &Value) -> String {
    let mut parts = call.elements();
    let name = parts.next().map(Value::to_string);
    format!(
        "({})",
        name.into_iter()
            .chain(parts.map(|argument| argument.brief().to_string()))
            .collect::<Vec<_>>()
            .join(" ")
    )
}

impl Site {
    fn origin(&self) -> String {
        self.place.map_or_else(|| "built in".to_owned(), |place| place.to_string())
    }

    /// The start of the text, on one line.
    fn excerpt(&self) -> String {
        let text = self.text.split_whitespace().collect::<Vec<_>>().join(" ");
        match text.char_indices().nth(WIDEST_TEXT) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }
}

impl Explanation {
    pub(super) fn lines(&self) -> Vec<Line> {
        let (shown, others) = self.exceptions.split_at(self.exceptions.len().min(MOST_LINES));
        let mut lines: Vec<_> = shown.iter().map(Line::of).collect();
        if !others.is_empty() {
            let cost: u128 = others.iter().map(|exception| u128::from(exception.cost)).sum();
            lines.push(Line::remark(format!("+{cost}"), format!("{} more", others.len())));
        }
        if self.unrecorded > 0 {
            lines.push(Line::remark(format!("+{}", self.unrecorded), "not recorded"));
        }
        if self.subtracted > 0 {
            lines.push(Line::remark(format!("-{}", self.subtracted), "normalising"));
        }
        lines
    }
}

impl Display for Explanation {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let lines = self.lines();
        let widest = |cell: fn(&Line) -> &str| lines.iter().map(|line| cell(line).chars().count()).max();
        let [amounts, origins, texts] =
            [widest(|line| &line.amount), widest(|line| &line.origin), widest(|line| &line.text)]
                .map(Option::unwrap_or_default);
        lines.iter().try_for_each(|Line { amount, origin, text, variable }| {
            let line = format!("{amount:>amounts$}  {origin:origins$}  {text:texts$}  {variable}");
            writeln!(out, "        {}", line.trim_end())
        })
    }
}

/// Why a ranking is empty, if `culprits` are the tests to blame.
pub(super) fn verdict_lines(culprits: &[Verdict]) -> Vec<String> {
    let line = |Verdict { test, .. }: &Verdict| {
        format!("the last candidates were ruled out at {} by {}", test.origin(), test.excerpt())
    };
    match culprits {
        [] => vec![
            "no test was seen to fail: look for a (failure), an empty list or a rank of +inf.0".to_owned(),
        ],
        _ => culprits.iter().map(line).collect(),
    }
}
