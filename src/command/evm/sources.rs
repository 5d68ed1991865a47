//! `--root` and `--standard-json`: where the sources of the contracts that run are found.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use kite::Diagnostic;
use kite_solidity::Project;

use crate::output;

#[derive(Args, Clone)]
pub struct SourceArguments {
    /// The Foundry, Hardhat or Truffle project that the contracts come from
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,

    /// The compiler's standard JSON output, or a build-info file that holds it, in place of a project
    #[arg(long, value_name = "FILE", conflicts_with = "root")]
    standard_json: Option<PathBuf>,
}

impl SourceArguments {
    /// `None` if neither is given.
    pub fn project(&self) -> Result<Option<Project>, Diagnostic> {
        match &self.standard_json {
            Some(file) => Project::standard_json(file).map(Some),
            None => self.root.as_deref().map(|root| Project::open(root, announce_build)).transpose(),
        }
    }

    /// Refuses a folder that is not there, whether or not anything has been compiled into it.
    pub fn check_place(&self) -> Result<(), Diagnostic> {
        let folder = self.standard_json.as_deref().and_then(Path::parent).or(self.root.as_deref());
        match folder.filter(|folder| !Path::new(".").join(folder).is_dir()) {
            Some(folder) => Err(Diagnostic::error(format!("there is no folder {}", folder.display()))),
            None => Ok(()),
        }
    }

    /// That of the working folder, if neither is given.
    pub fn project_or_here(&self) -> Result<Project, Diagnostic> {
        self.project()?.map_or_else(|| Project::open(Path::new("."), announce_build), Ok)
    }
}

pub fn foundry(folder: &Path) -> Result<Project, Diagnostic> {
    Project::foundry_announcing(folder, announce_build)
}

fn announce_build() {
    output::tell(|out| writeln!(out, "running `forge build`"));
}
