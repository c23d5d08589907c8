//! `rksc lsp`: the Language Server Protocol, on standard input and output.
//!
//! The compiler's front end is fast enough to run afresh for each answer, so all that is kept is the
//! text of the open files. Mistakes are looked for whenever no message is waiting.

mod diagnostics;
mod documents;
mod names;
mod symbols;
mod text;

use std::process::ExitCode;

use anyhow::Result;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{
    CompletionOptions, HoverProviderCapability, InitializeResult, OneOf, PublishDiagnosticsParams,
    ServerCapabilities, ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions,
};

use crate::manual::{self, Entry};
use documents::Documents;

/// Serves one editor, until it says `exit` or goes away.
pub fn serve() -> Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    connection.initialize_finish(id, serde_json::to_value(introduction())?)?;
    let server = Server { connection, documents: Documents::default(), built_in: manual::entries() };
    let is_orderly = server.converse()?;
    threads.join()?;
    Ok(if is_orderly { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn introduction() -> InitializeResult {
    let synchronisation = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    InitializeResult {
        capabilities: ServerCapabilities {
            text_document_sync: Some(synchronisation.into()),
            hover_provider: Some(HoverProviderCapability::Simple(true)),
            definition_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions::default()),
            document_symbol_provider: Some(OneOf::Left(true)),
            ..Default::default()
        },
        server_info: Some(ServerInfo {
            name: "rksc".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        }),
    }
}

struct Server {
    connection: Connection,
    documents: Documents,
    built_in: Vec<Entry>,
}

impl Server {
    /// Returns whether the editor asked for a shutdown before it left.
    fn converse(mut self) -> Result<bool> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => return Ok(true),
                Message::Request(request) => self.connection.sender.send(self.answer(request).into())?,
                Message::Notification(notification) => self.note(notification)?,
                Message::Response(_) => {}
            }
            while self.connection.receiver.is_empty()
                && let Some(uri) = self.documents.take_stale()
            {
                diagnostics::of(&uri, &mut self.documents).map(|report| self.publish(report)).transpose()?;
            }
        }
        Ok(false)
    }

    fn answer(&self, request: Request) -> Response {
        let Self { documents, built_in, .. } = self;
        match &*request.method {
            asked::HoverRequest::METHOD => respond::<asked::HoverRequest>(request, |at| {
                names::hover(&at.text_document_position_params, documents, built_in)
            }),
            asked::GotoDefinition::METHOD => respond::<asked::GotoDefinition>(request, |at| {
                names::definition(&at.text_document_position_params, documents).map(Into::into)
            }),
            asked::Completion::METHOD => respond::<asked::Completion>(request, |at| {
                names::completions(&at.text_document_position, documents, built_in).map(Into::into)
            }),
            asked::DocumentSymbolRequest::METHOD => respond::<asked::DocumentSymbolRequest>(request, |of| {
                symbols::of(&of.text_document.uri, documents).map(Into::into)
            }),
            method => {
                let message = format!("rksc does not answer {method}");
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, message)
            }
        }
    }

    /// The protocol has no answer to a notification, so one that is malformed is passed over.
    fn note(&mut self, Notification { method, params }: Notification) -> Result<()> {
        fn read<N: told::Notification>(params: serde_json::Value) -> Option<N::Params> {
            serde_json::from_value(params).ok()
        }
        match &*method {
            told::DidOpenTextDocument::METHOD => {
                if let Some(opened) = read::<told::DidOpenTextDocument>(params).map(|it| it.text_document) {
                    self.documents.set(opened.uri, opened.version, opened.text);
                }
            }
            told::DidChangeTextDocument::METHOD => {
                if let Some(mut change) = read::<told::DidChangeTextDocument>(params)
                    && let Some(last) = change.content_changes.pop()
                {
                    self.documents.set(change.text_document.uri, change.text_document.version, last.text);
                }
            }
            told::DidCloseTextDocument::METHOD => {
                if let Some(closed) = read::<told::DidCloseTextDocument>(params).map(|it| it.text_document) {
                    self.documents.close(&closed.uri);
                    self.publish(PublishDiagnosticsParams::new(closed.uri, Vec::new(), None))?;
                }
            }
            told::DidSaveTextDocument::METHOD => self.documents.mark_all_stale(),
            _ => {}
        }
        Ok(())
    }

    fn publish(&self, report: PublishDiagnosticsParams) -> Result<()> {
        let notification = Notification::new(told::PublishDiagnostics::METHOD.to_owned(), report);
        Ok(self.connection.sender.send(notification.into())?)
    }
}

fn respond<R: asked::Request>(request: Request, answer: impl FnOnce(R::Params) -> R::Result) -> Response {
    match serde_json::from_value(request.params) {
        Ok(params) => Response::new_ok(request.id, answer(params)),
        Err(problem) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, problem.to_string()),
    }
}
