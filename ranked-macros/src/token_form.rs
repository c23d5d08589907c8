//! Reads `ranked! { … }`: puts Rust's tokens back together as the Scheme that the user wrote.
//!
//! Rust lexes `string->list` as four tokens. Each is written at the line and column that it came
//! from, so those that touched touch again. Whatever would not come back as written is refused.

use proc_macro::{Delimiter, Group, Span, TokenTree};

use crate::model::{Mistake, Model, Splice};
use crate::position::{Position, end, start};

/// The model that the tokens of the macro's `call` spell.
pub fn read(tokens: Vec<TokenTree>, call: Span) -> Result<Model, Mistake> {
    let mut reader = Reader {
        model: Model::default(),
        invocation: call
            .source_text()
            .unwrap_or_default()
            .lines()
            .map(|line| line.chars().collect())
            .collect(),
        origin: start(call),
        written: (1, 1),
        previous: None,
        comment_line: None,
    };
    reader.sequence(tokens)?;
    Ok(reader.model)
}

/// Whether all tokens claim one place, as they may in an editor or when another macro made them.
pub fn lacks_positions(tokens: &[TokenTree]) -> bool {
    match tokens {
        [TokenTree::Group(group), ..] if group.delimiter() != Delimiter::None => {
            start(group.span_open()) == start(group.span_close())
        }
        [first, .., last] => {
            start(first.span()) == start(last.span()) && first.span().source_text().is_none()
        }
        _ => false,
    }
}

struct Reader {
    model: Model,
    /// The lines of the macro's call as written, comments included, and where they start.
    invocation: Vec<Vec<char>>,
    origin: Position,
    /// The end of the text so far.
    written: Position,
    previous: Option<Span>,
    /// The line of the last `;` comment.
    comment_line: Option<usize>,
}

impl Reader {
    fn sequence(&mut self, tokens: impl IntoIterator<Item = TokenTree>) -> Result<(), Mistake> {
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.group(group)?,
                _ if self.is_in_comment(token.span()) => self.write(&token.to_string(), token.span())?,
                _ => self.atom(&token)?,
            }
        }
        Ok(())
    }

    fn group(&mut self, group: &Group) -> Result<(), Mistake> {
        let (open, close) = match group.delimiter() {
            Delimiter::Parenthesis => ("(", ")"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::Brace if self.is_in_comment(group.span()) => ("{", "}"),
            Delimiter::Brace | Delimiter::None => return self.splice(group),
        };
        self.write(open, group.span_open())?;
        self.refuse_comment_after(group.span_open())?;
        self.sequence(group.stream())?;
        self.write(close, group.span_close())
    }

    fn splice(&mut self, group: &Group) -> Result<(), Mistake> {
        let span = group.span();
        if group.stream().is_empty() {
            return Err(Mistake::at(span, "expected a Rust expression between the braces"));
        }
        let before = if self.touches_previous(span) { self.model.text.as_str() } else { "" };
        // `!{x}` is short for `(! {x})`.
        let lifts = before.ends_with('!');
        let before = before.strip_suffix('!').unwrap_or(before).chars().next_back();
        let is_in_name = |c: char| !c.is_whitespace() && !"()[]{};,\"".contains(c);
        if before.is_some_and(|c| is_in_name(c) && c != '@')
            || self.following(span).first().is_some_and(|&c| is_in_name(c) && c != '/')
        {
            return Err(Mistake::at(span, "a splice cannot be part of a name: put a space beside it"));
        }
        let name = format!("#%{}", self.model.splices.len());
        if lifts {
            self.model.text.insert(self.model.text.len() - 1, '(');
        }
        self.write(&if lifts { format!(" {name})") } else { format!("{name} ") }, span)?;
        let is_block = group
            .stream()
            .into_iter()
            .any(|token| matches!(token, TokenTree::Punct(it) if it.as_char() == ';'));
        let expression = if is_block { TokenTree::from(group.clone()).into() } else { group.stream() };
        self.model.splices.push(Splice { name, expression, span });
        Ok(())
    }

    fn atom(&mut self, token: &TokenTree) -> Result<(), Mistake> {
        let (span, text) = (token.span(), token.to_string());
        let source = span.source_text();
        if text == "#" && source.as_ref().is_some_and(|source| source.starts_with('/')) {
            return Err(unfaithful(span, "Rust reads this as a doc comment"));
        }
        if let TokenTree::Literal(_) = token {
            if text.starts_with(['r', 'b', 'c', '\'']) {
                return Err(unfaithful(span, "Scheme would not read this literal as Rust does"));
            }
            if text.starts_with('"') && text.contains("\\\n") {
                return Err(unfaithful(span, "Rust and Scheme differ on a backslash at the end of a line"));
            }
        }
        if text == ";" && !(self.touches_previous(span) && self.model.text.ends_with('#')) {
            self.comment_line = Some(start(span).0);
        }
        // Rust normalises the accents in a name. A lifetime's two tokens share one span.
        let spelling = source.filter(|_| matches!(token, TokenTree::Ident(_)) && !text.is_ascii());
        self.write(spelling.as_deref().map_or(&text, |name| name.trim_start_matches('\'')), span)?;
        self.refuse_comment_after(span)
    }

    /// Appends a token at its own place, or as near to it as a splice's variable has left room for.
    fn write(&mut self, text: &str, span: Span) -> Result<(), Mistake> {
        let (line, column) = start(span);
        if self
            .previous
            .is_some_and(|previous| (line, column) < start(previous) || span.file() != previous.file())
        {
            return Err(unfaithful(span, "another macro has moved the tokens here from their places"));
        }
        if !self.touches_previous(span) {
            if line > self.written.0 {
                self.push(&"\n".repeat(line - self.written.0));
            }
            self.push(&" ".repeat(column.saturating_sub(self.written.1).max((self.written.1 > 1).into())));
        }
        self.model.tokens.push((self.model.text.len(), span));
        self.push(text);
        self.previous = Some(span);
        Ok(())
    }

    fn push(&mut self, text: &str) {
        self.model.text.push_str(text);
        self.written = text.chars().fold(self.written, |(line, column), c| match c {
            '\n' => (line + 1, 1),
            _ => (line, column + 1),
        });
    }

    fn touches_previous(&self, span: Span) -> bool {
        self.previous.is_some_and(|previous| start(span) <= end(previous))
    }

    fn is_in_comment(&self, span: Span) -> bool {
        self.comment_line == Some(start(span).0)
    }

    /// In `a//b` and `(// a b)`, Rust has dropped what was most likely meant as a name.
    fn refuse_comment_after(&self, span: Span) -> Result<(), Mistake> {
        match self.following(span) {
            ['/', '/' | '*', ..] if !self.is_in_comment(span) => {
                Err(unfaithful(span, "Rust reads what follows this as a comment"))
            }
            _ => Ok(()),
        }
    }

    /// The rest of the source line after a token.
    fn following(&self, span: Span) -> &[char] {
        let (line, column) = end(span);
        let first_column = if line == self.origin.0 { self.origin.1 } else { 1 };
        let rest = || {
            self.invocation.get(line.checked_sub(self.origin.0)?)?.get(column.checked_sub(first_column)?..)
        };
        rest().unwrap_or_default()
    }
}

fn unfaithful(span: Span, problem: &str) -> Mistake {
    Mistake::at(
        span,
        format!("{problem}\nhelp: the string form, `ranked!(r#\"…\"#)`, takes the whole language"),
    )
}
