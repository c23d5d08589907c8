//! Reads `ranked! { … }`: puts Rust's tokens back together as the Scheme that the user wrote.
//!
//! Rust lexes `string->list` as four tokens. Each is written at the line and column that it came
//! from, so those that touched touch again. Whatever would not come back as written is refused.
//! The tokens that `macro_rules!` has moved in keep their spacing among themselves.

use proc_macro::{Delimiter, Group, Spacing, Span, TokenTree};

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
        call,
        written: (1, 1),
        previous: None,
        is_joint: false,
        is_in_place: false,
        comment: None,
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
    /// The lines of the macro's call as written, comments included.
    invocation: Vec<Vec<char>>,
    call: Span,
    /// The end of the text so far.
    written: Position,
    previous: Option<Span>,
    /// Whether the previous token is half of one that Rust has split, such as a lifetime.
    is_joint: bool,
    /// Whether any token so far was written in the call itself.
    is_in_place: bool,
    /// The `;` of the comment that the text ends in.
    comment: Option<Span>,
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
        let is_comment = text == ";" && !(self.touches_previous(span) && self.model.text.ends_with('#'));
        // Rust normalises the accents in a name. A lifetime's two tokens share one span.
        let spelling = source.filter(|_| matches!(token, TokenTree::Ident(_)) && !text.is_ascii());
        self.write(spelling.as_deref().map_or(&text, |name| name.trim_start_matches('\'')), span)?;
        self.is_joint = matches!(token, TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
        self.comment = is_comment.then_some(span);
        self.refuse_comment_after(span)
    }

    /// Appends a token at its own place, or as near to it as a splice's variable has left room for.
    /// One that has been moved goes after the last, unless all so far have been.
    fn write(&mut self, text: &str, span: Span) -> Result<(), Mistake> {
        let (line, column) = start(span);
        self.is_in_place |= !self.is_moved(span);
        if !self.touches_previous(span) {
            self.refuse_broken_name(text, span)?;
            let has_place = !(self.is_in_place && self.is_moved(span));
            if let Some(comment) = self.comment.filter(|_| !self.is_in_comment(span)) {
                if self.is_moved(span) && self.following(comment).contains(&'$') {
                    return Err(unfaithful(comment, "another macro may have put tokens in this comment"));
                }
                self.comment = None;
                self.push("\n");
            }
            if has_place && line > self.written.0 {
                self.push(&"\n".repeat(line - self.written.0));
            }
            let gap = if has_place { column.saturating_sub(self.written.1) } else { 0 };
            self.push(&" ".repeat(gap.max((self.written.1 > 1).into())));
        }
        self.model.tokens.push((self.model.text.len(), span));
        self.push(text);
        (self.previous, self.is_joint) = (Some(span), false);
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
        self.previous.filter(|previous| previous.file() == span.file()).is_some_and(|previous| {
            start(span) == end(previous) || self.is_joint && start(span) == start(previous)
        })
    }

    /// Whether another macro has brought the token here, in place of a `$variable`.
    fn is_moved(&self, span: Span) -> bool {
        span.file() != self.call.file() || !(start(self.call)..end(self.call)).contains(&start(span))
    }

    fn is_in_comment(&self, span: Span) -> bool {
        self.comment.is_some_and(|comment| {
            start(comment).0 == start(span).0 && self.is_moved(comment) == self.is_moved(span)
        })
    }

    /// In `-$n` and `$n?`, the halves would come apart. `text` is not about to touch what is before it.
    fn refuse_broken_name(&self, text: &str, span: Span) -> Result<(), Mistake> {
        let Some(previous) = self.previous.filter(|&it| self.is_moved(it) != self.is_moved(span)) else {
            return Ok(());
        };
        let is_broken = if self.is_moved(span) {
            self.model.text.ends_with(is_in_name) && self.following(previous).first() == Some(&'$')
        } else {
            let (line, column) = start(span);
            let before = self.rest_of_line((line, column - 1)).first();
            text.starts_with(is_in_name) && before.is_some_and(|&c| is_in_name(c) && c != '/')
        };
        if is_broken && !self.is_in_comment(previous) {
            return Err(Mistake::at(
                span,
                "a macro's variable cannot be part of a name: put a space beside it",
            ));
        }
        Ok(())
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
        if self.is_moved(span) { &[] } else { self.rest_of_line(end(span)) }
    }

    fn rest_of_line(&self, (line, column): Position) -> &[char] {
        let origin = start(self.call);
        let first_column = if line == origin.0 { origin.1 } else { 1 };
        let rest =
            || self.invocation.get(line.checked_sub(origin.0)?)?.get(column.checked_sub(first_column)?..);
        rest().unwrap_or_default()
    }
}

fn is_in_name(c: char) -> bool {
    !c.is_whitespace() && !"()[]{};,\"".contains(c)
}

fn unfaithful(span: Span, problem: &str) -> Mistake {
    Mistake::at(
        span,
        format!("{problem}\nhelp: the string form, `ranked!(r#\"…\"#)`, takes the whole language"),
    )
}
