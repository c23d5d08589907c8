//! Keeping a spreadsheet from running text as a formula, in a way that reading undoes.
//!
//! ```text
//! =1+1   =>   '=1+1          '=1+1   =>   ''=1+1          -2.5   =>   -2.5
//! ```

/// Whether `text`, after any apostrophes, starts as a formula does. A plain number is no formula.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'').trim_start();
    let is_number =
        || text.ends_with(|c: char| c.is_ascii_digit()) && text.replacen(',', ".", 1).parse::<f64>().is_ok();
    text.starts_with(['=', '@', '+']) || text.starts_with('-') && !is_number()
}

pub(super) fn disarm(text: &mut String) {
    if is_formula(text) {
        text.insert(0, '\'');
    }
}

/// The text that [`disarm`] was given.
pub(super) fn restore(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
}
