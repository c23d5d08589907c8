//! Markov chains on a page: the trace of each quantity in every chain, beside its histogram.

use std::fmt::Write as _;

use super::report::Escaped;

/// A trace shows about this many points of each chain.
const POINTS: usize = 400;
const BINS: usize = 30;
/// The widths of a trace and of a histogram, and the height of both.
const SIZE: (f64, f64, f64) = (400.0, 100.0, 90.0);
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/// A quantity's name, and its amounts in each chain.
pub(crate) type Traces = (String, Vec<Vec<f64>>);

/// The plots of one quantity, in HTML. They share the upright axis.
pub(super) fn plots((name, chains): &Traces) -> String {
    let amounts = || chains.iter().flatten().copied().filter(|amount| amount.is_finite());
    let (low, high) = (amounts().fold(f64::INFINITY, f64::min), amounts().fold(f64::NEG_INFINITY, f64::max));
    let level = |amount: f64| if high > low { ((high - amount) / (high - low)).clamp(0.0, 1.0) } else { 0.5 };
    let (width, bars, height) = SIZE;
    let mut html = format!("<p><code>{}</code> from {low:.3} to {high:.3}</p>", Escaped(name));
    let _ = write!(
        html,
        "<svg viewBox=\"0 -1 {} {}\" style=\"max-width:60rem\">",
        width + bars + 10.0,
        height + 2.0
    );
    for (chain, colour) in chains.iter().zip(COLOURS.iter().cycle()) {
        let point = |(at, &amount): (usize, &f64)| {
            format!("{:.1},{:.1} ", width * at as f64 / chain.len() as f64, height * level(amount))
        };
        let shown = chain.iter().enumerate().step_by(chain.len().div_ceil(POINTS).max(1));
        let points: String = shown.filter(|(_, amount)| amount.is_finite()).map(point).collect();
        let _ =
            write!(html, "<polyline points=\"{points}\" fill=none stroke=\"{colour}\" stroke-width=0.4 />");
    }
    let mut counts = [0usize; BINS];
    amounts().for_each(|amount| counts[((level(amount) * BINS as f64) as usize).min(BINS - 1)] += 1);
    let (most, thickness) = (counts.into_iter().max().unwrap_or_default(), height / BINS as f64);
    for (bin, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0) {
        let (x, y, length) = (width + 10.0, thickness * bin as f64, bars * count as f64 / most as f64);
        let _ = write!(html, "<rect x={x} y={y} width={length:.1} height={thickness} fill=gray />");
    }
    html + "</svg>\n"
}
