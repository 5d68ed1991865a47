//! `kite evm verify --spec FILE.act`: finds the contracts that a specification in act is about.

use std::path::{Path, PathBuf};

use clap::Args;
use kite::verify::{Project, Scope, Solc, Specification};
use kite::{Diagnostic, Report};

use super::specification::HEADING;
use super::{Arguments, GasArgument};

#[derive(Args)]
pub struct BehaviourArguments {
    /// Compile the contracts of an .act file from this source (repeatable) [default: outside a project, the .sol file of the same name]
    #[arg(long, value_name = "FILE", requires = "spec", conflicts_with = "standard_json", help_heading = HEADING)]
    source: Vec<PathBuf>,

    /// Prove only what an .act file says of itself: its cases, types, postconditions and invariants
    #[arg(long, requires = "spec", conflicts_with_all = ["source", "solc", "standard_json", "gas"], help_heading = HEADING)]
    without_code: bool,
}

impl BehaviourArguments {
    pub(super) fn are_given(&self) -> bool {
        self.without_code || !self.source.is_empty()
    }
}

impl Arguments {
    pub(super) fn behaviours(&self, file: &Path) -> Result<(Project, Specification), Report> {
        let scope = match self.gas {
            _ if self.behaviours.without_code => Scope::Consistency,
            GasArgument::Abstract => Scope::Bytecode,
            GasArgument::Exact => Scope::Gas,
        };
        Specification::of_behaviours(file, scope, || match scope {
            Scope::Consistency => Ok(Project::default()),
            _ => self.compiled(file),
        })
    }

    fn compiled(&self, file: &Path) -> Result<Project, Diagnostic> {
        let (solc, beside) = (&self.specification.solc, [file.with_extension("sol")]);
        let is_built =
            self.standard_json.is_some() || (solc.is_none() && self.root.join("foundry.toml").is_file());
        let sources = match &self.behaviours.source[..] {
            [] if is_built => return self.project(),
            [] if beside[0].is_file() => &beside,
            [] => {
                let message =
                    format!("there is no {}, and no project to take the contracts from", beside[0].display());
                return Err(Diagnostic::error(message)
                    .note("give `--source`, `--root` or `--standard-json`, or else `--without-code`"));
            }
            sources => sources,
        };
        self.specification.compiler(Solc::default()).compile(&self.root, sources)
    }
}
