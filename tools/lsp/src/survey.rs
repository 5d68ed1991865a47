//! Knows the K and Markdown files near those that are open, and what each requires and declares.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use kcore::FileId;
use kite_frontend::definition::SentenceKind;
use kite_frontend::written::ast::{BubbleKind, Module};
use kite_frontend::written::{Entry, Outline};
use kite_frontend::{Backend, canonical, read_text};
use rustc_hash::FxHashMap;
use walkdir::{DirEntry, WalkDir};

/// The most files and folders that are looked at in one workspace folder.
pub const ENTRY_LIMIT: usize = 100_000;
/// How many folders, from an open file's own upwards, are looked in even outside the workspace.
const ANCESTORS: usize = 3;

/// The text of each open file, by its canonical path.
pub type Buffers = BTreeMap<PathBuf, Arc<str>>;

#[derive(Default)]
pub struct Survey {
    /// The workspace's.
    pub folders: Vec<PathBuf>,
    pub buffers: Buffers,
    pub files: BTreeSet<PathBuf>,
    /// Whether a folder was too large to be seen whole.
    pub is_partial: bool,
    summaries: RefCell<Summaries>,
}

/// By path and Markdown selector.
type Summaries = FxHashMap<(PathBuf, Option<String>), Rc<Summary>>;

#[derive(Default)]
pub struct Summary {
    pub has_code: bool,
    pub requires: Vec<String>,
    /// With the only backend that has it, if it is so marked.
    pub modules: Vec<(String, Option<Backend>)>,
    pub imports: Vec<String>,
    pub has_claims: bool,
    pub has_lemmas: bool,
    pub has_configuration: bool,
    modified: Option<SystemTime>,
}

impl Survey {
    /// `None` closes the file.
    pub fn set_buffer(&mut self, path: &Path, text: Option<Arc<str>>) {
        self.summaries.get_mut().retain(|(other, _), _| other != path);
        match text {
            Some(text) => self.buffers.insert(path.to_owned(), text),
            None => self.buffers.remove(path),
        };
    }

    /// Looks at the disk again.
    pub fn refresh(&mut self) {
        self.summaries.get_mut().retain(|(path, _), summary| summary.modified == modified(path));
        let near: BTreeSet<_> =
            self.buffers.keys().flat_map(|path| path.ancestors().skip(1).take(ANCESTORS)).collect();
        let walks = self
            .folders
            .iter()
            .map(WalkDir::new)
            .chain(near.iter().map(|folder| WalkDir::new(folder).max_depth(1)));
        (self.files, self.is_partial) = (self.buffers.keys().cloned().collect(), false);
        for walk in walks {
            let mut entries = walk.into_iter().filter_entry(|entry| !is_ignored(entry)).flatten();
            let found = entries.by_ref().take(ENTRY_LIMIT).filter(|entry| is_source(entry.path()));
            self.files.extend(found.map(|entry| canonical(entry.path())));
            self.is_partial |= entries.next().is_some();
        }
    }

    pub fn summary(&self, path: &Path, selector: Option<&str>) -> Rc<Summary> {
        let mut summaries = self.summaries.borrow_mut();
        let summary = summaries.entry((path.to_owned(), selector.map(str::to_owned))).or_insert_with(|| {
            let (modified, text) = (modified(path), read(path, &self.buffers).unwrap_or_default());
            Rc::new(Summary { modified, ..Summary::new(&Outline::new(FileId(0), path, &text, selector)) })
        });
        summary.clone()
    }
}

impl Summary {
    fn new(outline: &Outline) -> Summary {
        let mut summary = Summary { has_code: !outline.code.trim_start().is_empty(), ..Summary::default() };
        for entry in &outline.entries {
            match entry {
                Entry::Requires(name) => summary.requires.push(name.text.clone()),
                Entry::Module(module) => summary.add(module),
            }
        }
        summary
    }

    fn add(&mut self, module: &Module) {
        let marks = [("symbolic", Backend::Symbolic), ("concrete", Backend::Concrete)];
        let backend = marks.into_iter().find(|(mark, _)| module.has(mark)).map(|(_, backend)| backend);
        self.modules.push((module.name.text.clone(), backend));
        self.imports.extend(module.imports.iter().map(|import| import.name.text.clone()));
        for bubble in module.bubbles() {
            self.has_claims |= bubble.kind == BubbleKind::Sentence(SentenceKind::Claim);
            self.has_configuration |= bubble.kind == BubbleKind::Configuration;
            self.has_lemmas |= bubble.attributes.iter().any(|attribute| attribute.key == "simplification");
        }
    }

    pub fn declares(&self, module: &str) -> bool {
        self.modules.iter().any(|(name, _)| name == module)
    }
}

/// The text that the frontend would get.
pub fn read(path: &Path, buffers: &Buffers) -> Option<Arc<str>> {
    let text = match buffers.get(path) {
        Some(buffer) => read_text("", Ok(buffer.as_bytes())),
        None => read_text("", File::open(path.is_file().then_some(path)?)),
    };
    text.ok().map(Arc::from)
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_source(path: &Path) -> bool {
    has_extension(path, "k") || has_extension(path, "md")
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

/// Hidden folders, and those that tools fill.
fn is_ignored(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (name.starts_with('.') || name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists())
}
