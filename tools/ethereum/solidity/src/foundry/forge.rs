//! Finds forge, and runs `forge build`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kcore::Diagnostic;

/// On the `PATH`, or where npm installs it for the project.
pub fn find(root: &Path) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([root.join("node_modules/.bin")]);
    let found = folders.map(|folder| folder.join("forge")).find(|forge| forge.is_file())?;
    std::path::absolute(found).ok()
}

pub fn missing(root: &Path) -> Diagnostic {
    Diagnostic::error(format!(
        "the project in {} has to be built, and `forge` is not on the PATH",
        root.display()
    ))
    .note("install Foundry (https://getfoundry.sh), or run `npm install @foundry-rs/forge` in the project")
}

pub fn build(forge: &Path, root: &Path) -> Result<(), Diagnostic> {
    let output = Command::new(forge)
        .args(["build", "--ast", "--extra-output", "storageLayout", "--color", "never"])
        .envs([("FOUNDRY_LINT_LINT_ON_BUILD", "false"), ("FOUNDRY_CACHE", "true")])
        .current_dir(root)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| Diagnostic::error(format!("cannot run {}: {error}", forge.display())))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    // npm's launcher exits with 0 whatever forge does.
    if output.status.success() && !errors.lines().any(|line| line.starts_with("Error")) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`forge build` failed in {}", root.display()))
        .note(errors.trim())
        .note("fix what it reports, until `forge build` succeeds there"))
}
