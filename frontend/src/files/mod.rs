//! Finds and reads a definition's files, following `requires`.

mod embedded;
mod markdown;
mod selector;

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kcore::{Diagnostic, FileId, SourceFile, Sources, Span, Table};
use rustc_hash::FxHashSet;

use crate::outer::{self, Entry, Salvage, ast};
use crate::{Input, Options, Tolerance};
pub use embedded::{EVM, STANDARD, built_in_with, standard_file_with};
use selector::Selector;

/// The most bytes that a program, or one file of a definition, may have.
pub const SIZE_LIMIT: usize = 64 << 20;

#[derive(Default)]
pub struct Files {
    pub sources: Sources,
    pub code: Table<FileId, Arc<str>>,
    pub inputs: Vec<Input>,
    pub modules: Vec<ast::Module>,
    pub prose: Vec<Span>,
    /// The file that the definition was loaded from.
    pub root: Option<FileId>,
    /// The file of the specification.
    pub spec: Option<FileId>,
    /// The files of [`Options::monitors`].
    pub monitors: Vec<FileId>,
    pub notation: Option<FileId>,
    pub diagnostics: Vec<Diagnostic>,
    /// The faults in outer syntax that have been cut out of their files, and so do not stop the loading.
    pub cut_faults: Vec<Diagnostic>,
    /// The terminals of what was cut out.
    pub cut_words: Vec<String>,
    pub tolerance: Tolerance,
}

impl Files {
    pub fn must_stop(&self) -> bool {
        self.tolerance == Tolerance::Strict && self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Location {
    Standard(PathBuf),
    Disk(PathBuf),
}

struct Reader<'o> {
    files: Files,
    options: &'o Options,
    selector: Selector,
    seen: FxHashSet<Location>,
}

/// Reads the prelude, `path`, `spec` and all that they require.
pub fn read(path: &Path, spec: Option<&Path>, options: &Options, tolerance: Tolerance) -> Files {
    let selector = match options.markdown_selector.as_deref().map(Selector::parse).transpose() {
        Ok(selector) => selector.unwrap_or_default(),
        Err(error) => return Files { diagnostics: vec![error], ..Files::default() },
    };
    let files = Files { tolerance, ..Files::default() };
    let mut reader = Reader { files, options, selector, seen: FxHashSet::default() };
    reader.visit(Location::Standard(embedded::PRELUDE.into()), None);
    let root = embedded::root(path).map_or_else(|| Location::Disk(path.into()), Location::Standard);
    reader.files.root = reader.visit(root.clone(), None);
    reader.files.monitors =
        options.monitors.iter().filter_map(|name| reader.require(name, None, &root)).collect();
    reader.files.spec = spec.and_then(|spec| reader.visit(Location::Disk(spec.to_owned()), None));
    reader.files
}

impl Reader<'_> {
    /// Reads a file unless it has been read.
    fn visit(&mut self, location: Location, required_at: Option<Span>) -> Option<FileId> {
        let identity = match &location {
            Location::Disk(path) => Location::Disk(canonical(path)),
            standard => standard.clone(),
        };
        if !self.seen.insert(identity) {
            return None;
        }
        let file = match self.open(&location) {
            Ok(file) => file,
            Err(error) => {
                self.report(error, required_at);
                return None;
            }
        };
        let code = self.code(file, &location);
        self.files.code.push(code.clone());
        let entries = match self.files.tolerance {
            Tolerance::Strict => self.parse(file, &code),
            Tolerance::Lenient => outer::parse_leniently(file, &code),
        };
        for entry in entries {
            match entry {
                Entry::Module(module) => self.files.modules.push(module),
                Entry::Requires(name) => _ = self.require(&name.text, Some(name.span), &location),
            }
        }
        Some(file)
    }

    fn parse(&mut self, file: FileId, code: &str) -> Vec<Entry> {
        let mut faults = Vec::new();
        let entries = outer::parse(file, code, &mut faults);
        match (!faults.is_empty()).then(|| outer::salvage(file, code, &mut faults)).flatten() {
            Some(Salvage { entries, words }) => {
                self.files.cut_faults.extend(faults);
                self.files.cut_words.extend(words);
                entries
            }
            None => {
                self.files.diagnostics.extend(faults);
                entries
            }
        }
    }

    fn open(&mut self, location: &Location) -> Result<FileId, Diagnostic> {
        match location {
            Location::Standard(path) => {
                let text = embedded::text(path).unwrap_or_default();
                let name = path.display().to_string();
                let file = self.files.sources.push(SourceFile { name, text: text.into() });
                self.files.notation = self.files.notation.or((path == embedded::NOTATION).then_some(file));
                Ok(file)
            }
            Location::Disk(path) => {
                let name = path.display().to_string();
                let text = match self.options.buffers.get(&canonical(path)) {
                    Some(buffer) => read_text(&name, Ok(buffer.as_bytes()))?,
                    None => read_text(&name, File::open(path))?,
                };
                let file = self.files.sources.push(SourceFile { name, text: text.into() });
                self.files.inputs.push(Input { path: path.clone(), file: Some(file) });
                Ok(file)
            }
        }
    }

    /// The K code of `file`. Its prose is recorded.
    fn code(&mut self, file: FileId, location: &Location) -> Arc<str> {
        let (path, selector) = match location {
            Location::Standard(path) => (path, &Selector::default()),
            Location::Disk(path) => (path, &self.selector),
        };
        let (code, prose) = code_and_prose(path, &self.files.sources[file].text, selector);
        self.files.prose.extend(prose.into_iter().map(|range| Span::new(file, range)));
        code
    }

    fn require(&mut self, name: &str, at: Option<Span>, from: &Location) -> Option<FileId> {
        let (folders, standard) = match from {
            Location::Standard(_) if Path::new(name).is_absolute() => (vec![Path::new("")], None),
            Location::Standard(path) => (Vec::new(), embedded::find(name, Some(path))),
            Location::Disk(path) => {
                let beside = path.parent().unwrap_or(Path::new(""));
                let folders = [beside].into_iter().chain(self.options.include.iter().map(PathBuf::as_path));
                (folders.collect(), embedded::find(name, None))
            }
        };
        let candidates: Vec<PathBuf> = folders.iter().map(|folder| folder.join(name)).collect();
        for path in &candidates {
            let is_requirer = matches!(from, Location::Disk(requirer) if requirer == path);
            if !path.is_file() && !self.options.buffers.contains_key(&canonical(path)) {
                self.files.inputs.push(Input { path: path.clone(), file: None });
            } else if !(is_requirer && standard.is_some()) {
                return self.visit(Location::Disk(path.clone()), at);
            }
        }
        if let Some(standard) = standard {
            return self.visit(Location::Standard(standard), at);
        }
        let error = if name == "ffi.md" {
            Diagnostic::error(format!("Kite does not have K's standard file `{name}`"))
        } else {
            let tried: String = candidates.iter().map(|path| format!("`{}`, ", path.display())).collect();
            Diagnostic::error(format!("cannot find the file `{name}`"))
                .note(format!("tried {tried}and the standard files; `-I` adds a folder"))
        };
        self.report(error, at);
        None
    }

    fn report(&mut self, error: Diagnostic, at: Option<Span>) {
        self.files.diagnostics.push(at.into_iter().fold(error, Diagnostic::at));
    }
}

/// The one name of a file, whether or not it has been saved yet.
pub fn canonical(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.to_owned())
}

/// What can be read of one file alone.
pub struct Outline {
    /// As long as the file, with all but its K code blanked.
    pub code: Arc<str>,
    pub prose: Vec<Range<usize>>,
    pub entries: Vec<Entry>,
}

impl Outline {
    /// `text` is the whole of `file`. What is faulty in it is left out.
    pub fn new(file: FileId, name: &Path, text: &Arc<str>, markdown_selector: Option<&str>) -> Outline {
        let selector = markdown_selector.and_then(|text| Selector::parse(text).ok());
        let (code, prose) = code_and_prose(name, text, &selector.unwrap_or_default());
        Outline { entries: outer::parse_leniently(file, &code), code, prose }
    }
}

/// What is wrong with the outer syntax of `text`, the whole of `file`. It reads no other file.
pub fn outline_faults(file: FileId, name: &Path, text: &str) -> Vec<Diagnostic> {
    let (code, _) = code_and_prose(name, &text.into(), &Selector::default());
    let mut faults = Vec::new();
    outer::parse(file, &code, &mut faults);
    faults
}

/// `text` with all but its K code blanked, so that offsets are those of the original, and where its prose is.
fn code_and_prose(name: &Path, text: &Arc<str>, selector: &Selector) -> (Arc<str>, Vec<Range<usize>>) {
    if name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
        let literate = markdown::extract(text, selector);
        return (literate.code.into(), literate.prose);
    }
    (text.strip_prefix('\u{feff}').map_or(text.clone(), |rest| format!("   {rest}").into()), Vec::new())
}

/// All the text that `reader` has, which must be UTF-8 and within the size limit. Errors call it `name`.
pub fn read_text(name: &str, reader: io::Result<impl Read>) -> Result<String, Diagnostic> {
    let refuse = |reason: String| Diagnostic::error(format!("cannot read `{name}`: {reason}"));
    let mut bytes = Vec::new();
    reader
        .and_then(|reader| reader.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| refuse(error.to_string()))?;
    if bytes.len() > SIZE_LIMIT {
        return Err(refuse(format!("it is larger than the limit of {} MiB", SIZE_LIMIT >> 20)));
    }
    if !bytes.contains(&b'\n') {
        // Lines end in a carriage return alone.
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        refuse(format!("line {} is not UTF-8", valid.split(|&byte| byte == b'\n').count()))
    })
}
