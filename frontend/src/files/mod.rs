//! Finds and reads a definition's files, following `requires`.

mod markdown;
mod selector;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use kcore::{Diagnostic, FileId, SourceFile, Sources, Span};
use rustc_hash::FxHashSet;

use crate::outer::{self, Entry, ast};
use crate::{Input, Options};
use selector::Selector;

static STANDARD: Dir = include_dir!("$CARGO_MANIFEST_DIR/../semantics/builtin");

/// The most bytes that a program, or one file of a definition, may have.
pub const SIZE_LIMIT: usize = 64 << 20;

/// The file that declares K's own notation.
const NOTATION_FILE: &str = "kast.md";

#[derive(Default)]
pub struct Files {
    pub sources: Sources,
    pub inputs: Vec<Input>,
    pub modules: Vec<ast::Module>,
    pub prose: Vec<Span>,
    /// The file that the definition was loaded from.
    pub root: Option<FileId>,
    /// The file of the specification.
    pub spec: Option<FileId>,
    pub notation: Option<FileId>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Location {
    Standard(PathBuf),
    Disk(PathBuf),
}

struct Reader<'o> {
    files: Files,
    include: &'o [PathBuf],
    selector: Selector,
    seen: FxHashSet<Location>,
}

/// Reads the prelude, `path`, `spec` and all that they require.
pub fn read(path: &Path, spec: Option<&Path>, options: &Options) -> Files {
    let selector = match Selector::parse(options.markdown_selector.as_deref().unwrap_or("k")) {
        Ok(selector) => selector,
        Err(error) => return Files { diagnostics: vec![error], ..Files::default() },
    };
    let files = Files::default();
    let mut reader = Reader { files, include: &options.include, selector, seen: FxHashSet::default() };
    reader.visit(Location::Standard("prelude.md".into()), None);
    reader.files.root = reader.visit(Location::Disk(path.to_owned()), None);
    reader.files.spec = spec.and_then(|spec| reader.visit(Location::Disk(spec.to_owned()), None));
    reader.files
}

impl Reader<'_> {
    /// Reads a file unless it has been read.
    fn visit(&mut self, location: Location, required_at: Option<Span>) -> Option<FileId> {
        let identity = match &location {
            Location::Disk(path) => Location::Disk(path.canonicalize().unwrap_or_else(|_| path.clone())),
            standard => standard.clone(),
        };
        if !self.seen.insert(identity) {
            return None;
        }
        let file = match self.open(&location) {
            Ok(file) => file,
            Err(error) => {
                self.files.diagnostics.push(required_at.into_iter().fold(error, Diagnostic::at));
                return None;
            }
        };
        let code = self.code(file, &location);
        for entry in outer::parse(file, &code, &mut self.files.diagnostics) {
            match entry {
                Entry::Module(module) => self.files.modules.push(module),
                Entry::Requires(name) => self.require(&name, &location),
            }
        }
        Some(file)
    }

    fn open(&mut self, location: &Location) -> Result<FileId, Diagnostic> {
        match location {
            Location::Standard(path) => {
                let text = STANDARD.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_default();
                let name = format!("builtin/{}", path.display());
                let file = self.files.sources.push(SourceFile { name, text: text.into() });
                self.files.notation = self.files.notation.or((path == NOTATION_FILE).then_some(file));
                Ok(file)
            }
            Location::Disk(path) => {
                let name = path.display().to_string();
                let text = read_text(&name, File::open(path))?;
                let file = self.files.sources.push(SourceFile { name, text: text.into() });
                self.files.inputs.push(Input { path: path.clone(), file: Some(file) });
                Ok(file)
            }
        }
    }

    /// The text of `file` with all but its K code blanked, so that offsets are those of the original.
    fn code(&mut self, file: FileId, location: &Location) -> Arc<str> {
        let text = self.files.sources[file].text.clone();
        let (path, selector) = match location {
            Location::Standard(path) => (path, &Selector::Tag("k".to_owned())),
            Location::Disk(path) => (path, &self.selector),
        };
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
            let literate = markdown::extract(&text, selector);
            self.files.prose.extend(literate.prose.into_iter().map(|range| Span::new(file, range)));
            return literate.code.into();
        }
        text.strip_prefix('\u{feff}').map_or(text.clone(), |rest| format!("   {rest}").into())
    }

    fn require(&mut self, name: &ast::Name, from: &Location) {
        let (folders, standard) = match from {
            Location::Standard(path) => (Vec::new(), path.with_file_name(&name.text)),
            Location::Disk(path) => {
                let beside = path.parent().unwrap_or(Path::new(""));
                let folders = [beside].into_iter().chain(self.include.iter().map(PathBuf::as_path));
                // The standard files once ended in `.k`, and K still answers to those names.
                let literate = name.text.strip_suffix(".k").map(|stem| format!("{stem}.md"));
                (folders.collect(), literate.as_ref().unwrap_or(&name.text).into())
            }
        };
        let candidates: Vec<PathBuf> = folders.iter().map(|folder| folder.join(&name.text)).collect();
        for path in &candidates {
            let is_requirer = matches!(from, Location::Disk(requirer) if requirer == path);
            if !path.exists() {
                self.files.inputs.push(Input { path: path.clone(), file: None });
            } else if !(is_requirer && STANDARD.get_file(&standard).is_some()) {
                self.visit(Location::Disk(path.clone()), Some(name.span));
                return;
            }
        }
        if STANDARD.get_file(&standard).is_some() {
            self.visit(Location::Standard(standard), Some(name.span));
            return;
        }
        let tried: String = candidates.iter().map(|path| format!("`{}`, ", path.display())).collect();
        let error = Diagnostic::error(format!("cannot find the file `{}`", name.text)).at(name.span);
        self.files
            .diagnostics
            .push(error.note(format!("tried {tried}and the standard files; `-I` adds a folder")));
    }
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
