//! Turns the frontend's diagnostics into the protocol's, and keeps the editor's view of them up to date.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use kcore::{Diagnostic, Label, Severity, Sources};
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Range, Uri};

use crate::files::Files;
use crate::positions::{Lines, Provenance};
use crate::workspace::Workspace;

/// Each file that was checked, with what was found in it.
pub type Findings = BTreeMap<PathBuf, Vec<lsp_types::Diagnostic>>;

/// What has no place in a user's file goes at the top of `document`.
pub fn locate(workspace: &Workspace, files: &Files, diagnostics: &[Diagnostic], document: &Path) -> Findings {
    let mut findings: Findings = files.own().map(|(_, path)| (path.to_owned(), Vec::new())).collect();
    for diagnostic in diagnostics {
        let main = diagnostic.labels.iter().find(|label| !files.is_built_in(label.span.file));
        let related = diagnostic.labels.iter().filter(|&label| Some(label) != main).filter_map(|label| {
            let message = if label.message.is_empty() { &diagnostic.message } else { &label.message }.clone();
            Some(DiagnosticRelatedInformation { location: workspace.location(files, label.span)?, message })
        });
        let range = main.map(|label| files.range(label.span)).unwrap_or_default();
        let related_information = Some(related.collect_vec()).filter(|related| !related.is_empty());
        let path = main.and_then(|label| files.path(label.span.file)).unwrap_or(document);
        let found = lsp_types::Diagnostic { related_information, ..convert(diagnostic, main, range) };
        findings.entry(path.to_owned()).or_default().push(found);
    }
    findings
}

/// For errors in files that the frontend did not read, whose names are their paths.
pub fn locate_by_name(sources: &Sources, diagnostics: &[Diagnostic], document: &Path) -> Findings {
    let mut findings = Findings::new();
    for diagnostic in diagnostics {
        let main = diagnostic.labels.first();
        let (path, range) = main.map_or((document, Range::default()), |label| {
            let source = &sources[label.span.file];
            (
                Path::new(&source.name),
                Lines::new(source.text.clone(), Provenance::Disk).range(label.span.range()),
            )
        });
        findings.entry(path.to_owned()).or_default().push(convert(diagnostic, main, range));
    }
    findings
}

fn convert(diagnostic: &Diagnostic, main: Option<&Label>, range: Range) -> lsp_types::Diagnostic {
    let lines =
        [&diagnostic.message].into_iter().chain(main.map(|label| &label.message)).chain(&diagnostic.notes);
    let severity = match diagnostic.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
    };
    let message = lines.filter(|line| !line.is_empty()).join("\n");
    lsp_types::Diagnostic {
        range,
        severity: Some(severity),
        source: Some("kite".into()),
        message,
        ..Default::default()
    }
}

/// What the editor was last told of each file.
#[derive(Default)]
pub struct Shown(BTreeMap<PathBuf, PublishDiagnosticsParams>);

impl Shown {
    /// The notifications that bring the files of `all` up to date. An open one is told of each version.
    pub fn update<'f>(
        &mut self,
        workspace: &Workspace,
        all: impl Iterator<Item = &'f Findings>,
    ) -> Vec<PublishDiagnosticsParams> {
        let mut merged = Findings::new();
        for (path, diagnostics) in all.flatten() {
            let known = merged.entry(path.clone()).or_default();
            let earlier = known.len();
            for diagnostic in diagnostics {
                known.extend((!known[..earlier].contains(diagnostic)).then(|| diagnostic.clone()));
            }
        }
        let mut news = Vec::new();
        for (path, diagnostics) in merged {
            let Some(uri) = workspace.uri(&path) else { continue };
            let version = workspace.documents.get(&path).map(|document| document.version);
            let now = PublishDiagnosticsParams { uri, diagnostics, version };
            let before = self.0.insert(path, now.clone()).unwrap_or_else(|| nothing(now.uri.clone()));
            if before != now {
                news.extend((before.uri != now.uri).then(|| nothing(before.uri)));
                news.push(now);
            }
        }
        news
    }

    /// The notifications that clear the files which are no longer checked.
    pub fn clear_all_but<'f>(
        &mut self,
        all: impl Iterator<Item = &'f Findings>,
    ) -> Vec<PublishDiagnosticsParams> {
        let checked: BTreeSet<_> = all.flat_map(Findings::keys).collect();
        let dropped = self.0.extract_if(.., |path, _| !checked.contains(path));
        dropped.filter(|(_, last)| !last.diagnostics.is_empty()).map(|(_, last)| nothing(last.uri)).collect()
    }
}

fn nothing(uri: Uri) -> PublishDiagnosticsParams {
    PublishDiagnosticsParams { uri, diagnostics: Vec::new(), version: None }
}
