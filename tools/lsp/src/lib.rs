//! A language server for K. It loads a definition afresh after each edit, with the editor's buffers in place of
//! their files, and answers from the frontend's [index](kite_frontend::index) of that.

mod analysis;
mod capabilities;
mod checker;
mod context;
mod diagnostics;
mod examiner;
mod files;
mod positions;
mod rename;
mod requests;
mod server;
mod survey;
mod workspace;

use std::path::{Path, PathBuf};

use kcore::{Diagnostic, Sources};
use kite_frontend::{Backend, Compilation, Options};

pub use server::{Ending, serve};

/// What is loaded in order to check a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    pub definition: PathBuf,
    pub options: Options,
    pub specification: Option<Specification>,
}

/// A file of claims.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Specification {
    pub file: PathBuf,
    /// By default the file's name in capitals.
    pub module: Option<String>,
}

/// What the server needs from the rest of Kite.
pub trait Host: Send + Sync + 'static {
    /// What the project that `file` is in says: its definition, or else `file` as a specification. The errors
    /// are about sources that are named by their paths.
    fn project(&self, file: &Path) -> Result<Option<Subject>, (Sources, Vec<Diagnostic>)>;

    /// All that `kite check` says of a definition that compiled. It may be slow.
    fn examine(&self, compilation: Compilation, backend: Backend) -> Vec<Diagnostic>;

    /// A folder for copies of the built-in files, so that an editor can open them.
    fn library(&self) -> Option<PathBuf>;
}
