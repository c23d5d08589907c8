//! One self-contained page: each printed ranking as a bar chart, beside the source, and then the
//! figures of probabilities.
//!
//! Each site has a number. An answer lists the numbers of its exceptions, and each stretch of the
//! source those of the sites that it lies in; the page's script only matches the two.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter, Write as _};
use std::ops::Range;

use super::figures::Figure;
use super::text::{Line, verdict_lines};
use super::{Explanation, Site};
use crate::graph::Rank;
use crate::raise::{Place, Source};
use crate::search::Verdict;
use crate::value::Value;

/// A chart shows at most this many rows.
pub(super) const MOST_ROWS: usize = 500;
/// A page shows at most this many figures. A model may ask questions of its own, without number.
const MOST_FIGURES: usize = 100;
/// A full bar stands for at least this rank, so that charts of small ranks can be compared.
const LEAST_SCALE: Rank = Rank::new(5);

/// The rankings that have been printed.
pub(super) struct Report {
    charts: Vec<Chart>,
    figures: Vec<Figure>,
    figures_left_out: usize,
    /// The sites that the rows name, each once.
    sites: Vec<&'static Site>,
}

struct Chart {
    /// Each with the numbers of its sites.
    rows: Vec<(Row, BTreeSet<usize>)>,
    left_out: usize,
}

/// One row of a chart.
pub(super) struct Row {
    label: String,
    /// None for the row that stands for an empty ranking.
    rank: Option<Rank>,
    sites: Vec<&'static Site>,
    /// In HTML.
    reasons: String,
}

impl Row {
    pub(super) fn answer(value: &Value, rank: Rank, explanation: &Explanation) -> Self {
        let cells = |Line { amount, origin, text, variable }: &Line| {
            let cells = [amount, origin, text, variable].map(|cell| format!("<td>{}", Escaped(cell)));
            format!("<tr>{}", cells.concat())
        };
        let reasons = match explanation.lines().iter().map(cells).collect::<String>() {
            none if none.is_empty() => "<p>Everything went as it normally does.</p>".to_owned(),
            lines => format!("<table>{lines}</table>"),
        };
        let sites = explanation.exceptions.iter().map(|exception| exception.arm).collect();
        Self { label: value.to_string(), rank: Some(rank), sites, reasons }
    }

    pub(super) fn failure(culprits: &[Verdict]) -> Self {
        let reasons = verdict_lines(culprits).into_iter().map(|line| format!("<p>{}</p>", Escaped(&line)));
        let sites = culprits.iter().map(|culprit| culprit.test).collect();
        Self { label: "Failure (empty ranking)".to_owned(), rank: None, sites, reasons: reasons.collect() }
    }
}

impl Report {
    pub(super) const fn new() -> Self {
        Self { charts: Vec::new(), figures: Vec::new(), figures_left_out: 0, sites: Vec::new() }
    }

    /// Adds the row at `index` of a ranking. The first starts a new chart.
    pub(super) fn add(&mut self, index: usize, mut row: Row) {
        let numbers = std::mem::take(&mut row.sites).into_iter().map(|site| self.number(site)).collect();
        match (self.charts.last_mut(), index) {
            (Some(chart), MOST_ROWS..) => chart.left_out += 1,
            (Some(chart), 1..) => chart.rows.push((row, numbers)),
            _ => self.charts.push(Chart { rows: vec![(row, numbers)], left_out: 0 }),
        }
    }

    /// Whether another figure may be added. If not, it is counted.
    pub(super) fn make_room(&mut self) -> bool {
        let has_room = self.figures.len() < MOST_FIGURES;
        self.figures_left_out += usize::from(!has_room);
        has_room
    }

    pub(super) fn add_figure(&mut self, figure: Figure) {
        self.figures.push(figure);
    }

    fn number(&mut self, site: &'static Site) -> usize {
        self.sites.iter().position(|&known| std::ptr::eq(known, site)).unwrap_or_else(|| {
            self.sites.push(site);
            self.sites.len() - 1
        })
    }

    /// The files that have a site, in the order in which they were met.
    fn sources(&self) -> Vec<&'static Source> {
        let mut sources: Vec<&Source> = Vec::new();
        for Place { source, .. } in self.sites.iter().filter_map(|site| site.place) {
            if !sources.iter().any(|&known| std::ptr::eq(known, source)) {
                sources.push(source);
            }
        }
        sources
    }

    fn write_source(&self, out: &mut Formatter<'_>, source: &Source) -> fmt::Result {
        let numbered = self.sites.iter().enumerate();
        let ranges: Vec<_> =
            numbered.filter_map(|(number, site)| Some((number, site.range_in(source)?))).collect();
        let line_ends = source.text.match_indices('\n').map(|(at, _)| at + 1).chain([source.text.len()]);
        let cuts: BTreeSet<_> =
            ranges.iter().flat_map(|(_, it)| [it.start, it.end]).chain(line_ends).collect();
        write!(out, "<h2>{}</h2>\n<ol>", Escaped(source.path))?;
        let mut start = 0;
        for end in cuts.into_iter().filter(|&end| end > 0) {
            if start == 0 || source.text[..start].ends_with('\n') {
                out.write_str("<li>")?;
            }
            let within = ranges.iter().filter(|(_, range)| range.contains(&start));
            let sites = joined(within.map(|&(number, _)| number));
            write!(out, "<span data-sites=\"{sites}\">{}</span>", Escaped(&source.text[start..end]))?;
            start = end;
        }
        out.write_str("</ol>\n")
    }
}

impl Site {
    /// Its bytes, if it lies in `source`.
    fn range_in(&self, source: &Source) -> Option<Range<usize>> {
        let Place { line, column, .. } = self.place.filter(|place| std::ptr::eq(place.source, source))?;
        let before: usize = source.text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
        let start = before + source.text[before..].char_indices().nth(column as usize - 1)?.0;
        Some(start..start + self.text.len())
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let title = format!("Rankings of {}", std::env::args_os().next().unwrap_or_default().display());
        out.write_str(include_str!("report.html"))?;
        writeln!(out, "<title>{0}</title>\n<main><h1>{0}</h1>", Escaped(&title))?;
        if !self.charts.is_empty() {
            out.write_str("<p>A longer bar is more surprising. Choose a value to see why.</p>\n")?;
        } else if self.figures.is_empty() {
            out.write_str("<p>The program printed no ranking.</p>\n")?;
        }
        for (number, chart) in (1..).zip(&self.charts) {
            writeln!(
                out,
                "<section><header><h2>Ranking {number}</h2><span>rank</span></header>\n{chart}</section>"
            )?;
        }
        for (number, figure) in (1..).zip(&self.figures) {
            figure.write(out, number)?;
        }
        if self.figures_left_out > 0 {
            writeln!(out, "<p>And {} more questions about probabilities.</p>", self.figures_left_out)?;
        }
        out.write_str("</main><aside>")?;
        self.sources().into_iter().try_for_each(|source| self.write_source(out, source))?;
        out.write_str("</aside>\n")
    }
}

impl Display for Chart {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let greatest = self.rows.iter().filter_map(|(row, _)| row.rank).fold(LEAST_SCALE, Rank::max);
        for (Row { label, rank, reasons, .. }, sites) in &self.rows {
            let (sites, label) = (joined(sites.iter().copied()), Escaped(label));
            write!(out, "<details name=answer data-sites=\"{sites}\"><summary><code>{label}</code>")?;
            if let Some(rank) = rank {
                let width = 100.0 * rank.get() as f64 / greatest.get() as f64;
                write!(out, "<b>{rank}</b><span class=bar style=\"width:{width:.1}%\"></span>")?;
            }
            writeln!(out, "</summary>{reasons}</details>")?;
        }
        if self.left_out > 0 { writeln!(out, "<p>And {} more.</p>", self.left_out) } else { Ok(()) }
    }
}

fn joined(numbers: impl Iterator<Item = usize>) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}

/// Text that stays text between two tags.
pub(super) struct Escaped<'a>(pub(super) &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            _ => out.write_char(c),
        })
    }
}
