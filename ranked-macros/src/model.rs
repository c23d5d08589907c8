//! The macro's input as Scheme text, with the way back from the text to the tokens.

use proc_macro::{Span, TokenStream};
use ranked_compiler::diagnostic::Diagnostic;
use ranked_compiler::files::Refusal;

/// A program, laid out at the lines and columns that it has in the Rust file, so that errors at run
/// time point there too.
#[derive(Default)]
pub struct Model {
    /// The Scheme.
    pub text: String,
    /// The Rust values that it uses.
    pub splices: Vec<Splice>,
    /// Where in the text each token starts, in order.
    pub tokens: Vec<(usize, Span)>,
}

/// A Rust expression, and the variable that stands for it in the text.
pub struct Splice {
    /// The variable.
    pub name: String,
    /// The Rust.
    pub expression: TokenStream,
    /// Where the Rust is.
    pub span: Span,
}

/// An error over a range of the user's tokens.
pub struct Mistake {
    /// The token that it starts with.
    pub first: Span,
    /// The token that it ends with.
    pub last: Span,
    /// What is wrong.
    pub message: String,
}

impl Mistake {
    /// An error at one token.
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { first: span, last: span, message: message.into() }
    }
}

impl Model {
    /// Finds the tokens that the compiler's diagnostics are about.
    pub fn locate(&self, refusal: &Refusal) -> Vec<Mistake> {
        let locate = |diagnostic: &Diagnostic| {
            let span = diagnostic.span;
            if span.file != refusal.main || self.tokens.len() < 2 {
                // No token is precise enough, so the message quotes the source itself.
                let token = self.tokens.first().filter(|_| span.file == refusal.main);
                let rendered = diagnostic.render(&refusal.sources, false);
                let message = rendered.trim_start_matches("error: ").trim_end();
                return Mistake::at(token.map_or_else(Span::call_site, |&(_, span)| span), message);
            }
            let mut message = diagnostic.message.clone();
            for (place, label) in
                diagnostic.labels.iter().filter(|(place, _)| !refusal.sources[place.file].built_in)
            {
                message += &format!("\nnote: {}: {label}", refusal.sources.place(*place));
            }
            message.extend(diagnostic.hint.iter().map(|hint| format!("\nhelp: {hint}")));
            let last = span.end.saturating_sub(1).max(span.start);
            Mistake { first: self.token_at(span.start), last: self.token_at(last), message }
        };
        refusal.diagnostics.iter().map(locate).collect()
    }

    fn token_at(&self, offset: u32) -> Span {
        let after = self.tokens.partition_point(|&(start, _)| start <= offset as usize);
        self.tokens[after.saturating_sub(1)].1
    }
}
