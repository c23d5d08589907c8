//! The outline of an open file.

use lsp_types::{DocumentSymbol, SymbolKind, Uri};
use ranked_compiler::editor::{self, Heading, Sort};
use ranked_compiler::source::Sources;

use super::documents::Documents;
use super::text;

/// The definitions of the file at `uri`, each with those in its body.
pub fn of(uri: &Uri, documents: &Documents) -> Option<Vec<DocumentSymbol>> {
    let (file, sources) = documents.get(uri)?.sources();
    Some(symbols(editor::outline(file, &sources), &sources))
}

fn symbols(headings: Vec<Heading>, sources: &Sources) -> Vec<DocumentSymbol> {
    #[expect(deprecated, reason = "the field must be given all the same")]
    let symbol = |heading: Heading| DocumentSymbol {
        name: heading.name,
        kind: match heading.sort {
            Sort::Procedure => SymbolKind::FUNCTION,
            Sort::Variable => SymbolKind::VARIABLE,
            Sort::Syntax => SymbolKind::OPERATOR,
            Sort::Struct => SymbolKind::STRUCT,
            Sort::Module => SymbolKind::MODULE,
        },
        range: text::range(heading.form, sources),
        selection_range: text::range(heading.span, sources),
        children: Some(symbols(heading.inner, sources)),
        detail: None,
        tags: None,
        deprecated: None,
    };
    headings.into_iter().filter(|heading| !heading.name.trim().is_empty()).map(symbol).collect()
}
