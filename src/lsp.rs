//! The language server, with the projects and the checks of the rest of Kite.

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use kcore::{Diagnostic, Sources};
use kite_frontend::Compilation;
use kite_lsp::{Host, Specification, Subject};

pub use kite_lsp::Ending;

use crate::load::Loaded;
use crate::project::Project;
use crate::{Backend, Cache, Definition};

/// Speaks the Language Server Protocol until the editor says `exit` or closes `input`.
pub fn serve(input: impl BufRead + Send + 'static, output: impl Write + Send) -> io::Result<Ending> {
    kite_lsp::serve(input, output, Kite)
}

struct Kite;

impl Host for Kite {
    fn project(&self, file: &Path) -> Result<Option<Subject>, (Sources, Vec<Diagnostic>)> {
        let project = Project::find(file.parent().unwrap_or(file))
            .map_err(|report| (report.sources, report.diagnostics))?;
        Ok(project.map(|project| {
            let (subject, specification) = match project.claims(file) {
                Some(claims) => {
                    (claims.subject, Some(Specification { file: file.to_owned(), module: claims.module }))
                }
                None => (project.subject, None),
            };
            Subject { definition: subject.definition, options: subject.options, specification }
        }))
    }

    fn examine(&self, compilation: Compilation, backend: Backend) -> Vec<Diagnostic> {
        let report = Loaded::new(compilation).and_then(|loaded| {
            let definition = Definition::new(loaded, Cache::user());
            (backend == Backend::Concrete).then(|| definition.check_runnable()).transpose()?;
            Ok(definition.lint())
        });
        report.unwrap_or_else(|errors| errors).diagnostics
    }

    fn library(&self) -> Option<PathBuf> {
        Some(Cache::user().folder()?.join("built-in"))
    }
}
