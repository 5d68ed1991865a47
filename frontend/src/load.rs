//! The way in: from a file on disk to a parsed [`Definition`].

use std::path::{Path, PathBuf};

use kcore::{Diagnostic, FileId, Sources};
use serde::{Deserialize, Serialize};

use crate::definition::{Definition, Sentence};

/// Which of K's `[concrete]` and `[symbolic]` modules take part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Backend {
    #[default]
    Concrete,
    Symbolic,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Options {
    /// By default the file's name in capitals: `FOO` for `foo.k`.
    pub main_module: Option<String>,
    /// By default `FOO-SYNTAX` if there is one, and else the main module.
    pub syntax_module: Option<String>,
    /// Where `requires` looks, after the folder of the file that has it and before the standard modules.
    pub include: Vec<PathBuf>,
    /// Which Markdown code blocks count, as in `k & !draft`. By default `k`.
    pub markdown_selector: Option<String>,
    pub backend: Backend,
}

/// A path that loading depended on. The result stands while each is as it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub path: PathBuf,
    /// Its exact text is in the sources. `None` if there was no such file.
    pub file: Option<FileId>,
}

#[derive(Debug)]
pub struct Parsed {
    /// Every file that was read. Those of the standard modules are named `builtin/domains.md` and so on.
    pub sources: Sources,
    pub inputs: Vec<Input>,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the modules, their syntax or their cells are wrong. A sentence that does not parse is
    /// reported and left out, so there can be both a definition and errors.
    pub definition: Option<Definition>,
}

/// Reads the definition in a `.k` or `.md` file, with the standard modules and all that it requires.
pub fn parse_definition(_path: &Path, _options: &Options) -> Parsed {
    let diagnostics = vec![Diagnostic::error("this build cannot parse definitions")];
    Parsed { sources: Sources::default(), inputs: Vec::new(), diagnostics, definition: None }
}

/// Parses `text`, the whole of `file`, as a rule of the main module: a pattern with an optional `requires`.
pub fn parse_pattern(_definition: &Definition, _file: FileId, _text: &str) -> Result<Sentence, Diagnostic> {
    Err(Diagnostic::error("this build cannot parse patterns"))
}
