//! The open documents, and the analyses that are still true of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use kcore::{FileId, Span};
use kite_frontend::{EVM, Options, STANDARD};
use lsp_types::{Location, Uri};
use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::files::Files;
use crate::survey::{Survey, is_source, read};
use crate::{Host, Subject, context, positions};

pub struct Workspace {
    pub host: Arc<dyn Host>,
    pub survey: Survey,
    /// By canonical path. Their texts are the survey's buffers.
    pub documents: BTreeMap<PathBuf, Document>,
    pub library: Option<PathBuf>,
    analyses: FxHashMap<Subject, Rc<Analysis>>,
}

pub struct Document {
    /// As the editor spells it, which may be through a link.
    pub uri: Uri,
    pub version: i32,
    /// The last that it had. Markdown keeps that while an edit makes it look like a mere page.
    subject: Option<Subject>,
}

impl Workspace {
    pub fn new(host: Arc<dyn Host>) -> Workspace {
        let library = host.library().map(|folder| kite_frontend::canonical(&folder));
        let (survey, documents, analyses) = Default::default();
        Workspace { host, survey, documents, library, analyses }
    }

    /// Opens or changes a document, if it is a source, and gives its path.
    pub fn write(&mut self, uri: Uri, version: i32, text: &str) -> Option<PathBuf> {
        let path = positions::path(&uri).filter(|path| is_source(path))?;
        self.survey.set_buffer(&path, Some(text.into()));
        let subject = self.documents.remove(&path).and_then(|document| document.subject);
        self.documents.insert(path.clone(), Document { uri, version, subject });
        Some(path)
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(path) = positions::path(uri) else { return };
        self.survey.set_buffer(&path, None);
        self.documents.remove(&path);
    }

    pub fn subject(&self, file: &Path) -> Option<Subject> {
        if let Some(copy) = self.library.as_ref().and_then(|library| file.strip_prefix(library).ok()) {
            let definition = if copy.starts_with(EVM) { EVM } else { STANDARD }.into();
            return Some(Subject { definition, options: Options::default(), specification: None });
        }
        context::subject(&self.survey, self.host.project(file).ok().flatten().as_ref(), file)
    }

    /// That of an open document's subject.
    pub fn analysis_for(&mut self, file: &Path) -> Option<Rc<Analysis>> {
        let found = self.subject(file);
        let document = self.documents.get_mut(file)?;
        let kept = document
            .subject
            .take()
            .filter(|last| self.survey.summary(file, last.options.markdown_selector.as_deref()).has_code);
        document.subject = found.or(kept);
        let subject = document.subject.clone()?;
        Some(self.analysis(subject))
    }

    pub fn analysis(&mut self, subject: Subject) -> Rc<Analysis> {
        if let Some(known) =
            self.analyses.get(&subject).filter(|known| known.is_current(&self.survey.buffers))
        {
            return known.clone();
        }
        let analysis =
            Rc::new(Analysis::new(subject.clone(), self.survey.buffers.clone(), self.library.as_deref()));
        self.analyses.insert(subject, analysis.clone());
        analysis
    }

    /// Drops the analyses that no open document needs.
    pub fn prune(&mut self) {
        self.analyses
            .retain(|subject, _| self.documents.values().any(|open| open.subject.as_ref() == Some(subject)));
    }

    /// Adds the analyses of any other files that have one of `words` and are loaded along with one of `shared`.
    pub fn add_related(
        &mut self,
        related: &mut Vec<Rc<Analysis>>,
        shared: &BTreeSet<PathBuf>,
        words: &[&str],
    ) {
        for file in self.survey.files.clone() {
            let has_word = |text: Arc<str>| words.iter().any(|word| text.contains(word));
            if related.iter().any(|analysis| analysis.files.find(&file).is_some())
                || !read(&file, &self.survey.buffers).is_some_and(has_word)
            {
                continue;
            }
            let subject = self.subject(&file).filter(|subject| {
                context::loaded(&self.survey, subject).iter().any(|part| shared.contains(part))
            });
            related.extend(subject.map(|subject| self.analysis(subject)));
        }
    }

    pub fn uri(&self, path: &Path) -> Option<Uri> {
        self.documents.get(path).map(|document| document.uri.clone()).or_else(|| positions::uri(path))
    }

    pub fn location(&self, files: &Files, span: Span) -> Option<Location> {
        Some(Location::new(self.uri(files.reveal(span.file)?)?, files.range(span)))
    }

    /// The analysis of a document, and which file of its reading that is.
    pub fn document(&mut self, uri: &Uri) -> Option<(Rc<Analysis>, FileId)> {
        let path = positions::path(uri)?;
        let analysis = self.analysis_for(&path)?;
        let file = analysis.reading().files.find(&path)?;
        Some((analysis, file))
    }
}
