//! Makes a project of one contract, of which only the code and the ABI are at hand.

use std::collections::BTreeMap;
use std::path::Path;

use kcore::Diagnostic;

use crate::artifact::{Artifact, Bytecode, Output, Section};
use crate::json;
use crate::project::{Build, Compilation, Project};
use crate::source::{LineEnds, Sources};

impl Project {
    /// `code` holds that section in hexadecimal, and gives the contract its name. `abi` holds JSON.
    pub fn bytecode(code: &Path, section: Section, abi: &Path) -> Result<Project, Diagnostic> {
        let text = std::fs::read_to_string(code).map_err(|error| json::unreadable(code, error))?;
        let object =
            text.trim_start_matches('\u{feff}').split_whitespace().collect::<String>().to_lowercase();
        let bytecode = Some(Bytecode { object, ..Bytecode::default() });
        let output = match section {
            Section::Init => Output { bytecode, ..Output::default() },
            Section::Runtime => Output { deployed_bytecode: bytecode, ..Output::default() },
        };
        let (name, root) =
            (code.file_stem().unwrap_or_default().to_string_lossy(), code.parent().unwrap_or(code));
        let artifact =
            Artifact::new(name.into(), code.display().to_string(), 0, code.to_owned()).with(output);
        if artifact.details()?.program(section).code.is_empty() {
            return Err(Diagnostic::error(format!("{} has no code", code.display())));
        }
        let build = Build {
            artifacts: vec![artifact],
            compilations: vec![Compilation::Known(BTreeMap::new())],
            sources: Sources::new(root, LineEnds::Kept),
            ..Build::default()
        };
        Ok(Project::new(root, None, build, vec![json::read(abi)?]))
    }
}
