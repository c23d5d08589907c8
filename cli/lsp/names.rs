//! Hover, definition and completion: all three start from the names in scope at the cursor.

use std::collections::HashSet;

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionTextEdit, Documentation, Hover, HoverContents, Location,
    MarkupContent, MarkupKind, Range, TextDocumentPositionParams as Cursor, TextEdit,
};
use ranked_compiler::editor::{self, Binder};
use ranked_compiler::files;
use ranked_compiler::source::{Sources, Span};

use super::documents::Documents;
use super::text;
use crate::manual::Entry;

/// The name under the cursor: the first line of its definition and the comment above that, or its
/// entry in the reference.
pub fn hover(cursor: &Cursor, documents: &Documents, built_in: &[Entry]) -> Option<Hover> {
    let scope = Scope::at(cursor, documents)?;
    let text = scope.spellings().find_map(|name| {
        let own = scope.binder(name).map(|binder| describe(binder, &scope.sources));
        own.or_else(|| built_in.iter().find(|entry| entry.names.contains(&name)).map(cite))
    })?;
    Some(Hover {
        contents: HoverContents::Markup(text),
        range: Some(text::range(scope.word, &scope.sources)),
    })
}

/// Where the name under the cursor is bound, or the file that the string under it names.
pub fn definition(cursor: &Cursor, documents: &Documents) -> Option<Location> {
    let document = documents.get(&cursor.text_document.uri)?;
    if let Some(request) = text::string(text::offset(cursor.position, &document.text), &document.text)
        && let path = files::beside(&document.path, request)
        && path.is_file()
    {
        return Some(Location::new(documents.address(path.to_str()?)?, Range::default()));
    }
    let scope = Scope::at(cursor, documents)?;
    documents.location(scope.spellings().find_map(|name| scope.binder(name))?.span, &scope.sources)
}

/// The names that could go on from what has been typed: the user's own, then the built-in ones.
pub fn completions(
    cursor: &Cursor,
    documents: &Documents,
    built_in: &[Entry],
) -> Option<Vec<CompletionItem>> {
    let scope = Scope::at(cursor, documents)?;
    let mut typed = Span { end: scope.cursor.max(scope.word.start), ..scope.word };
    if scope.sources.text(typed).starts_with('!') {
        typed.start += 1;
    }
    // Editors differ on which characters belong to a word, so each item says what it replaces.
    let (range, typed) = (text::range(typed, &scope.sources), scope.sources.text(typed));
    let mut offered = HashSet::new();
    let mut items = Vec::new();
    let mut offer = |name: &str, kind, documentation: &dyn Fn() -> MarkupContent| {
        if is_abbreviation(typed, name) && offered.insert(name.to_owned()) {
            items.push(CompletionItem {
                label: name.to_owned(),
                kind: Some(kind),
                documentation: Some(Documentation::MarkupContent(documentation())),
                sort_text: Some(format!("{}{:06}", u8::from(!name.starts_with(typed)), items.len())),
                text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, name.to_owned()))),
                ..Default::default()
            });
        }
    };
    for binder in scope.binders.iter().filter(|binder| binder.span != scope.word) {
        let kind = if binder.is_syntax { CompletionItemKind::KEYWORD } else { CompletionItemKind::VARIABLE };
        offer(&binder.name, kind, &|| describe(binder, &scope.sources));
    }
    for entry in built_in {
        entry.names.iter().for_each(|name| offer(name, CompletionItemKind::FUNCTION, &|| cite(entry)));
    }
    Some(items)
}

/// Whether `name` has the characters of `typed`, in order.
fn is_abbreviation(typed: &str, name: &str) -> bool {
    let mut rest = name.chars();
    typed.chars().all(|wanted| rest.any(|c| c == wanted))
}

/// The name at a cursor, and the user's names that are in scope there.
struct Scope {
    cursor: u32,
    word: Span,
    binders: Vec<Binder>,
    sources: Sources,
}

impl Scope {
    fn at(cursor: &Cursor, documents: &Documents) -> Option<Self> {
        let document = documents.get(&cursor.text_document.uri)?;
        let mut text = document.text.clone();
        let cursor = text::offset(cursor.position, &text);
        let mut word = text::word(cursor, &text);
        if word.is_empty() {
            // A form is only expanded as far as the cursor if something stands there.
            text.insert_str(word.start, STAND_IN);
            word.end += STAND_IN.len();
        }
        let (file, mut sources) = document.sources_with(text);
        let word = Span { file, start: word.start as u32, end: word.end as u32 };
        let binders = editor::names_at(word.start, file, &mut sources, &mut documents.loader());
        Some(Self { cursor: cursor as u32, word, binders, sources })
    }

    /// The names that the word may stand for: `!x` is `(! x)`, unless it is bound itself.
    fn spellings(&self) -> impl Iterator<Item = &str> {
        let word = self.sources.text(self.word);
        [word].into_iter().chain(word.strip_prefix('!')).filter(|&name| name != STAND_IN)
    }

    fn binder(&self, name: &str) -> Option<&Binder> {
        self.binders.iter().find(|binder| binder.name == name)
    }
}

const STAND_IN: &str = "#%cursor";
/// A line of a definition is cut off after so many characters.
const WIDEST: usize = 200;

fn describe(binder: &Binder, sources: &Sources) -> MarkupContent {
    let (before, after) = sources[binder.span.file].text.split_at(binder.span.start as usize);
    let head = before.rsplit('\n').next().unwrap_or_default().trim_start();
    let line: String =
        head.chars().chain(after.chars()).take_while(|c| !"\r\n".contains(*c)).take(WIDEST).collect();
    // The comment above a procedure is not about its parameters.
    let is_defined = !binder.is_local || head.trim_end_matches([' ', '(']) == "(define";
    let comment = if is_defined { sources.comment_above(binder.span) } else { Vec::new() };
    markdown(&line, &comment.join("\n"))
}

fn cite(entry: &Entry) -> MarkupContent {
    markdown(&entry.usage, &entry.description())
}

fn markdown(code: &str, text: &str) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value: format!("```scheme\n{code}\n```\n{text}") }
}
