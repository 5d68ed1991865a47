//! What the editor can do, and what the server tells it that it can.

use lsp_types::notification::{DidChangeWatchedFiles, Notification};
use lsp_types::{
    ClientCapabilities, CompletionOptions, DidChangeWatchedFilesRegistrationOptions, FileSystemWatcher,
    GlobPattern, HoverProviderCapability, InitializeResult, MarkupKind, OneOf, Registration,
    RegistrationParams, RenameOptions, SemanticTokensFullOptions, SemanticTokensOptions, ServerCapabilities,
    ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions, WorkspaceFoldersServerCapabilities,
    WorkspaceServerCapabilities,
};

use crate::requests::highlight;

#[derive(Default)]
pub struct Client(pub ClientCapabilities);

impl Client {
    pub fn reads_markdown(&self) -> bool {
        let formats = || self.0.text_document.as_ref()?.hover.as_ref()?.content_format.as_ref();
        formats().is_some_and(|formats| formats.contains(&MarkupKind::Markdown))
    }

    pub fn nests_symbols(&self) -> bool {
        let nests =
            || self.0.text_document.as_ref()?.document_symbol.as_ref()?.hierarchical_document_symbol_support;
        nests() == Some(true)
    }

    /// Whether an edit can name the version that it is for.
    pub fn checks_versions(&self) -> bool {
        let checks = || self.0.workspace.as_ref()?.workspace_edit.as_ref()?.document_changes;
        checks() == Some(true)
    }

    /// The request to be told when sources change on disk, if the editor takes one.
    pub fn watchers(&self) -> Option<RegistrationParams> {
        self.0.workspace.as_ref()?.did_change_watched_files?.dynamic_registration?.then_some(())?;
        let watcher = |pattern: &str| FileSystemWatcher {
            glob_pattern: GlobPattern::String(pattern.into()),
            kind: None,
        };
        let watchers = ["**/*.k", "**/*.md", "**/kite.toml"].map(watcher).into();
        let register_options =
            serde_json::to_value(DidChangeWatchedFilesRegistrationOptions { watchers }).ok();
        let method = DidChangeWatchedFiles::METHOD.into();
        Some(RegistrationParams {
            registrations: vec![Registration { id: "sources".into(), method, register_options }],
        })
    }

    pub fn answer(&self) -> InitializeResult {
        let prepares = || self.0.text_document.as_ref()?.rename.as_ref()?.prepare_support;
        let prepared =
            RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
        let synchronisation = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::FULL),
            save: Some(lsp_types::TextDocumentSyncSaveOptions::Supported(true)),
            ..Default::default()
        };
        let full = Some(SemanticTokensFullOptions::Bool(true));
        let folders = WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        };
        let capabilities = ServerCapabilities {
            text_document_sync: Some(synchronisation.into()),
            hover_provider: Some(HoverProviderCapability::Simple(true)),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(["<", ":", "#"].map(String::from).into()),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            document_symbol_provider: Some(OneOf::Left(true)),
            rename_provider: Some(if prepares() == Some(true) {
                OneOf::Right(prepared)
            } else {
                OneOf::Left(true)
            }),
            semantic_tokens_provider: Some(
                SemanticTokensOptions { legend: highlight::legend(), full, ..Default::default() }.into(),
            ),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                file_operations: None,
            }),
            ..Default::default()
        };
        let server_info =
            Some(ServerInfo { name: "kite".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        InitializeResult { capabilities, server_info }
    }
}
