//! Tells which tool has built a project, and finds what it wrote.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use kcore::Diagnostic;

use crate::Project;

/// The newest first.
fn json_files(folder: &Path) -> Vec<PathBuf> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "json")).collect();
    files.sort_by_cached_key(|file| {
        (Reverse(file.metadata().and_then(|it| it.modified()).ok()), file.clone())
    });
    files
}

impl Project {
    /// The folder of a Hardhat, Truffle or Foundry project. Only the last is ever built, after a call of `building`.
    pub fn open(path: &Path, building: impl FnOnce()) -> Result<Project, Diagnostic> {
        let mut hardhat = json_files(&path.join("artifacts/build-info"));
        hardhat.retain(|file| !file.to_string_lossy().ends_with(".output.json"));
        let truffle = json_files(&path.join("build/contracts"));
        if !hardhat.is_empty() {
            Project::records(Some(path), &hardhat)
        } else if !truffle.is_empty() {
            Project::truffle(path, truffle)
        } else if path
            .canonicalize()
            .is_ok_and(|path| path.ancestors().any(|it| it.join("foundry.toml").is_file()))
        {
            Project::foundry_announcing(path, building)
        } else {
            Err(Diagnostic::error(format!("there are no compiled contracts in {}", path.display())).note(
                "run `hardhat compile` or `truffle compile` there, or name another project with `--root`",
            ))
        }
    }
}
