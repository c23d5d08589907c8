//! The mistakes of an open file, as the editor is to show them.

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Uri};
use ranked_compiler::diagnostic::Diagnostic;
use ranked_compiler::editor;
use ranked_compiler::source::{FileId, Sources, Span};

use super::documents::Documents;
use super::text;

/// No more than so many are shown.
const MOST: usize = 100;

/// Checks the file at `uri`, and notes which others it depends on.
pub fn of(uri: &Uri, documents: &mut Documents) -> Option<PublishDiagnosticsParams> {
    let (main, mut sources) = documents.get(uri)?.sources();
    let mut loader = documents.loader();
    let mistakes = editor::mistakes(main, &mut sources, &mut loader);
    let shown = mistakes.iter().take(MOST).map(|mistake| show(mistake, main, &sources, documents)).collect();
    let required = loader.requested;
    let document = documents.get_mut(uri)?;
    document.required = required;
    Some(PublishDiagnosticsParams::new(uri.clone(), shown, Some(document.version)))
}

/// A mistake in a required file is shown where that file is named, or else at the start.
fn show(
    mistake: &Diagnostic,
    main: FileId,
    sources: &Sources,
    documents: &Documents,
) -> lsp_types::Diagnostic {
    let (mut span, mut message, mut labels) = (mistake.span, mistake.message.clone(), mistake.labels.clone());
    if span.file != main {
        labels.insert(0, (span, message.clone()));
        message = format!("{}: {message}", sources.place(span));
        span = mention(&sources[span.file].path, main, sources);
    }
    message.extend(mistake.hint.iter().map(|hint| format!("\nhint: {hint}")));
    let related = labels.into_iter().filter(|(span, _)| !sources[span.file].built_in);
    let related = related.filter_map(|(span, message)| {
        Some(DiagnosticRelatedInformation { location: documents.location(span, sources)?, message })
    });
    // Marking every line of a long form would bury the others.
    span.end = span.start + sources.text(span).lines().next().map_or(0, str::len) as u32;
    lsp_types::Diagnostic {
        range: text::range(span, sources),
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some("rksc".to_owned()),
        message,
        related_information: Some(related.collect()),
        ..Default::default()
    }
}

/// The end of the first string in `main` that ends in the name of the file at `path`.
fn mention(path: &str, main: FileId, sources: &Sources) -> Span {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let text = &sources[main].text;
    let found = text.match_indices(&format!("{name}\"")).find(|&(at, _)| text[..at].ends_with(['"', '/']));
    let (start, end) = found.map_or((0, 0), |(at, _)| (at as u32, (at + name.len()) as u32));
    Span { file: main, start, end }
}
