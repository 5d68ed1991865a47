//! Checks the open documents one at a time, the last edited first, and says what the editor should be told.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::mpsc::Sender;

use kcore::Diagnostic;
use lsp_types::PublishDiagnosticsParams;

use crate::analysis::Analysis;
use crate::diagnostics::{Findings, Shown, locate, locate_by_name};
use crate::examiner::Job;
use crate::workspace::Workspace;

pub struct Checker {
    /// The next is the last.
    unchecked: Vec<PathBuf>,
    /// Those that were checked since the last change. Ordinary Markdown is not among them.
    checked: BTreeMap<PathBuf, Rc<Analysis>>,
    /// The errors in each of their projects' files.
    projects: Vec<Findings>,
    /// By ticket, with the answer once it has come.
    examinations: BTreeMap<u64, (Weak<Analysis>, Option<Vec<Diagnostic>>)>,
    tickets: u64,
    examiner: Sender<Job>,
    shown: Shown,
    /// Whether the editor has yet to hear of something.
    has_news: bool,
}

impl Checker {
    pub fn new(examiner: Sender<Job>) -> Checker {
        let (unchecked, checked, projects, examinations, shown) = Default::default();
        Checker { unchecked, checked, projects, examinations, tickets: 0, examiner, shown, has_news: false }
    }

    /// Any document may depend on what changed.
    pub fn restart(&mut self, workspace: &Workspace, edited: Option<PathBuf>) {
        self.unchecked = workspace.documents.keys().cloned().collect();
        self.unchecked.sort_by_key(|path| Some(path) == edited.as_ref());
        (self.checked, self.projects, self.has_news) = (BTreeMap::new(), Vec::new(), true);
    }

    pub fn is_idle(&self) -> bool {
        self.unchecked.is_empty() && !self.has_news
    }

    /// Whether no document has been checked since the last change.
    pub fn is_behind(&self) -> bool {
        self.checked.is_empty() && !self.is_idle()
    }

    pub fn examined(&mut self, ticket: u64, diagnostics: Vec<Diagnostic>) {
        if let Some((_, answer)) = self.examinations.get_mut(&ticket) {
            (*answer, self.has_news) = (Some(diagnostics), true);
        }
    }

    /// Checks the next document, if there is one.
    pub fn step(&mut self, workspace: &mut Workspace) -> Vec<PublishDiagnosticsParams> {
        self.has_news = false;
        if let Some(document) = self.unchecked.pop() {
            self.check(workspace, &document);
        }
        let located = self.checked.iter().map(|(document, analysis)| {
            locate(workspace, &analysis.files, self.diagnostics(analysis), document)
        });
        let findings: Vec<_> = located.chain(self.projects.iter().cloned()).collect();
        let mut news = self.shown.update(workspace, findings.iter());
        if self.unchecked.is_empty() {
            news.extend(self.shown.clear_all_but(findings.iter()));
            workspace.prune();
        }
        self.examinations.retain(|_, (analysis, _)| analysis.strong_count() > 0);
        news
    }

    fn check(&mut self, workspace: &mut Workspace, document: &Path) {
        let Some(analysis) = workspace.analysis_for(document) else { return };
        if let Err((sources, errors)) = workspace.host.project(document) {
            self.projects.push(locate_by_name(&sources, &errors, document));
        }
        if workspace.library.as_ref().is_some_and(|library| document.starts_with(library)) {
            return;
        }
        if let Some(compilation) = analysis.compilation.take() {
            self.tickets += 1;
            self.examinations.insert(self.tickets, (Rc::downgrade(&analysis), None));
            _ = self.examiner.send(Job {
                subject: analysis.subject.clone(),
                ticket: self.tickets,
                compilation,
            });
        }
        self.checked.insert(document.to_owned(), analysis);
    }

    fn diagnostics<'d>(&'d self, analysis: &'d Rc<Analysis>) -> &'d [Diagnostic] {
        let examined = self.examinations.values().find(|(other, _)| other.as_ptr() == Rc::as_ptr(analysis));
        examined.and_then(|(_, answer)| answer.as_deref()).unwrap_or(&analysis.diagnostics)
    }
}
