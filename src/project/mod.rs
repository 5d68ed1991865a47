//! A folder with a `kite.toml`, which names a definition, its options and its tests.

mod manifest;
mod tables;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use kcore::{Diagnostic, FileId, Id, Sources, Span};
use kite_frontend::{EVM, STANDARD};

pub(crate) use tables::EXPECTED;
pub use tables::{Claims, Output, Program};

use crate::{Options, Report, Source};
use tables::{ClaimsTable, ProgramsTable};

/// The name of the file that makes a folder a project.
pub const MANIFEST: &str = "kite.toml";

/// What a `kite.toml` says. Its paths have been joined to [`Project::folder`]. The default is the working
/// folder with no such file, where tests are found by their names alone.
///
/// ```
/// use kite::project::Project;
/// use std::path::Path;
///
/// let project = Project::find(Path::new("examples/imp/proofs"))?.expect("IMP is a project");
/// assert_eq!(project.subject.definition, Path::new("examples/imp/imp.md"));
///
/// let claims = project.claims(Path::new("examples/imp/proofs/reverse-spec.k")).expect("a specification");
/// assert_eq!(claims.subject.definition, Path::new("examples/imp/arrays.k"));
/// # Ok::<(), kite::Report>(())
/// ```
#[derive(Clone, Default)]
pub struct Project {
    /// As seen from the working folder, for which it is empty.
    pub folder: PathBuf,
    /// The definition that commands use unless they name one.
    pub subject: Subject,
    /// The text of configuration variables, by their names without the `$`.
    pub variables: BTreeMap<String, String>,
    /// The options of each command, by its name. Only the command knows which are right.
    pub commands: BTreeMap<&'static str, Vec<Setting>>,
    programs: Vec<ProgramsTable>,
    claims: Vec<ClaimsTable>,
    sources: Sources,
}

/// A definition, and how to load it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subject {
    /// A `.k` or `.md` file, or `evm`.
    pub definition: PathBuf,
    /// Its modules, include folders and Markdown selector.
    pub options: Options,
}

/// One entry in the table of a command.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The name of an option, without its dashes.
    pub key: String,
    /// Paths in it are as they are written.
    pub value: Entry,
    /// For [`Project::report`].
    pub key_span: Span,
    /// Likewise.
    pub value_span: Span,
}

/// What an option is set to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// `true` or `false`.
    Switch(bool),
    /// A string or a number, or an array of them.
    Texts(Vec<String>),
}

impl Project {
    /// The project of the nearest `kite.toml` in `folder` or above it.
    pub fn find(folder: &Path) -> Result<Option<Project>, Report> {
        let mut folder: PathBuf = folder.components().filter(|part| *part != Component::CurDir).collect();
        while !folder.join(MANIFEST).is_file() {
            if folder.file_name().is_some() {
                folder.pop();
            } else if folder.join(".").canonicalize().is_ok_and(|real| real.parent().is_some()) {
                folder.push(Component::ParentDir);
            } else {
                return Ok(None);
            }
        }
        let path = folder.join(MANIFEST);
        Project::parse(&path, Source::open(&path)?.text()).map(Some)
    }

    /// The project that there would be if the `kite.toml` at `path` held `text`.
    pub fn parse(path: &Path, text: &str) -> Result<Project, Report> {
        let source = Source::new(path.display().to_string(), text);
        let sources = Sources::from_iter([source.clone().into()]);
        match manifest::read(path.parent().unwrap_or(path), source.text()) {
            Ok(project) => Ok(Project { sources, ..project }),
            Err(diagnostics) => Err(Report { diagnostics, sources }),
        }
    }

    /// A diagnostic about the `kite.toml`, with its text.
    pub fn report(&self, diagnostic: Diagnostic) -> Report {
        Report { diagnostics: vec![diagnostic], sources: self.sources.clone() }
    }
}

impl Subject {
    /// How the same project loads `definition`. Another one shares the include folders and the selector.
    pub fn with_definition(&self, definition: &Path) -> Subject {
        let options = if self.is(definition) {
            self.options.clone()
        } else {
            Options { main_module: None, syntax_module: None, top_cell: None, ..self.options.clone() }
        };
        Subject { definition: definition.to_owned(), options }
    }

    /// Whether `definition` is this one, under any name.
    pub fn is(&self, definition: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().ok().filter(|_| !is_built_in(path));
        self.definition == definition || real(definition).is_some_and(|it| Some(it) == real(&self.definition))
    }
}

/// Whether `path` is named as a definition is, and so is not a program.
pub fn is_definition(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    is_built_in(path) || extension.eq_ignore_ascii_case("k") || extension.eq_ignore_ascii_case("md")
}

fn is_built_in(path: &Path) -> bool {
    path.as_os_str() == EVM || path.as_os_str() == STANDARD
}

/// A project has one source, its `kite.toml`.
fn span(range: Range<usize>) -> Span {
    Span::new(FileId::new(0), range)
}
