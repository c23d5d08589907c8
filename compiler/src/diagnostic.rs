//! A mistake in a program, in the user's own terms.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::source::{Sources, Span};

/// One mistake.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// Where.
    pub span: Span,
    /// Other places that matter, and why.
    pub labels: Vec<(Span, String)>,
    /// What to do about it.
    pub hint: Option<String>,
}

impl Diagnostic {
    /// A mistake at `span`.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span, labels: Vec::new(), hint: None }
    }

    /// Points at another place too.
    #[must_use]
    pub fn with_label(mut self, span: Span, label: impl Into<String>) -> Self {
        self.labels.push((span, label.into()));
        self
    }

    /// Says what to do.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// The message, with `FILE:LINE:COLUMN`, the lines of source and the hint.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let snippet = |span: Span| Snippet::source(&sources[span.file].text).path(&sources[span.file].path);
        // Marking every line of a long form would bury the message.
        let first_line = |span: Span| {
            let start = span.start as usize;
            start..start + sources.text(span).lines().next().map_or(0, str::len)
        };
        let mut main = snippet(self.span).annotation(AnnotationKind::Primary.span(first_line(self.span)));
        let mut elsewhere = Vec::new();
        for (span, label) in self.labels.iter().filter(|(span, _)| !sources[span.file].built_in) {
            let annotation = AnnotationKind::Context.span(first_line(*span)).label(label);
            if span.file == self.span.file {
                main = main.annotation(annotation);
            } else {
                elsewhere.push(snippet(*span).annotation(annotation));
            }
        }
        let hint = self.hint.iter().map(|hint| Level::HELP.with_name("hint").message(hint));
        let report =
            Level::ERROR.primary_title(&self.message).element(main).elements(elsewhere).elements(hint);
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }
}
