//! Source files, read when they are first needed, and places in them.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub path: String,
    /// As the compiler saw it.
    pub text: String,
    line_starts: Vec<usize>,
}

impl SourceFile {
    fn new(path: &str, text: String) -> SourceFile {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        SourceFile { path: path.to_owned(), text, line_starts }
    }

    /// Lines count from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// Without its end. A line that the file does not have is empty.
    pub fn line(&self, number: usize) -> &str {
        let start = number.checked_sub(1).and_then(|index| self.line_starts.get(index));
        start.and_then(|&start| self.text[start..].lines().next()).unwrap_or_default()
    }
}

/// It prints as `path:line:column`.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub bytes: Range<usize>,
    /// Of the first character. Both count from 1.
    pub line: usize,
    pub column: usize,
}

impl Location {
    pub(crate) fn new(file: Arc<SourceFile>, bytes: Range<usize>) -> Option<Location> {
        file.text.get(bytes.clone())?;
        let line = file.line_at(bytes.start);
        let column = file.text[file.line_starts[line - 1]..bytes.start].chars().count() + 1;
        Some(Location { file, bytes, line, column })
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.bytes.clone()]
    }

    /// Whether it is a whole contract or function. The compiler gives such a place to code that no statement asks for.
    pub fn is_definition(&self) -> bool {
        const OPENINGS: [&str; 8] =
            ["contract", "abstract", "library", "function", "modifier", "constructor", "fallback", "receive"];
        let word = self.text().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
        self.text().ends_with('}') && word.is_some_and(|word| OPENINGS.contains(&word))
    }

    /// The whole of its first line, without the indentation.
    pub fn line_text(&self) -> &str {
        self.file.line(self.line).trim()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file.path, self.line, self.column)
    }
}

/// What a build tool does to a file before the compiler sees it.
#[derive(Clone, Copy, Default)]
pub(crate) enum LineEnds {
    #[default]
    Kept,
    Normalised,
}

impl LineEnds {
    pub fn read(self, path: &Path) -> Option<String> {
        let text = std::fs::read_to_string(path).ok()?;
        Some(match self {
            LineEnds::Normalised if text.contains('\r') => text.replace("\r\n", "\n"),
            _ => text,
        })
    }
}

#[derive(Default)]
pub(crate) struct Sources {
    root: PathBuf,
    line_ends: LineEnds,
    files: Mutex<HashMap<String, Option<Arc<SourceFile>>>>,
}

impl Sources {
    pub fn new(root: &Path, line_ends: LineEnds) -> Sources {
        Sources { root: root.to_owned(), line_ends, files: Mutex::default() }
    }

    /// Takes the text of a file from a record of the compiler's input, unless one has been given.
    pub fn give(&mut self, path: &str, text: String) {
        let files = self.files.get_mut().unwrap_or_else(PoisonError::into_inner);
        files.entry(path.to_owned()).or_insert_with(|| Some(Arc::new(SourceFile::new(path, text))));
    }

    pub fn file(&self, path: &str) -> Option<Arc<SourceFile>> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(file) = files.get(path) {
            return file.clone();
        }
        let file =
            self.line_ends.read(&self.root.join(path)).map(|text| Arc::new(SourceFile::new(path, text)));
        files.insert(path.to_owned(), file.clone());
        file
    }
}
