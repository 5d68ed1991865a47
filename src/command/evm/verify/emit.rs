//! Writes violations, and the paths of tests, as Foundry tests.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use kite::verify::{Kind, Project, Test, TestFile};
use kite::{Diagnostic, Replacement, Report};

use crate::output;

const HEADING: &str = "Writing tests";

#[derive(Args)]
pub struct EmitArguments {
    /// Write each violation as a Foundry test that fails [default: the folder `kite` among the tests]
    #[arg(long, value_name = "FOLDER", num_args = 0..=1, help_heading = HEADING)]
    emit_tests: Option<Option<PathBuf>>,

    /// Write a test for each feasible path, and not only for a violation
    #[arg(long, requires = "emit_tests", help_heading = HEADING)]
    pub all_paths: bool,
}

impl EmitArguments {
    /// A warning, if paths are asked of tests that are about sequences of calls.
    pub fn unsampled(&self, tests: &[Test]) -> Option<Diagnostic> {
        let what = tests.iter().filter(|_| self.all_paths).find_map(|test| match test.kind {
            Kind::Check | Kind::Fuzz => None,
            Kind::Invariant => Some("an invariant"),
            Kind::Assertions => Some("a contract that is no test"),
        })?;
        let warning = Diagnostic::warning(format!("no tests are written for the paths of {what}"));
        Some(
            warning.note(
                "`--all-paths` is for `check_*`, `prove_*` and `test*` functions, which are one call each",
            ),
        )
    }

    /// A file that is in the way does not keep the others from being written. An error among them is a warning.
    pub fn write(
        &self,
        project: &Project,
        files: impl Iterator<Item = Result<TestFile, Diagnostic>>,
    ) -> Result<(), Report> {
        let Some(folder) = &self.emit_tests else { return Ok(()) };
        let (folder, mut failure) = (folder.clone().unwrap_or_else(|| project.tests.join("kite")), Ok(()));
        let here = std::env::current_dir().unwrap_or_default();
        for file in files {
            match file {
                Err(warning) => output::diagnose(&warning.into()),
                Ok(file) => {
                    let path = folder.join(&file.name);
                    match save(&file, &path) {
                        Ok(()) => {
                            let shown = path.strip_prefix(&here).unwrap_or(&path).display();
                            let tests = match &file.tests[..] {
                                [test] => test.clone(),
                                tests => format!("{} tests", tests.len()),
                            };
                            output::tell(|out| writeln!(out, "wrote {tests} to {shown}"));
                        }
                        Err(error) => failure = failure.and(Err(error.into())),
                    }
                }
            }
        }
        failure
    }
}

pub fn save(file: &TestFile, path: &Path) -> Result<(), Diagnostic> {
    if path.symlink_metadata().is_ok()
        && !fs::read(path).is_ok_and(|old| old.starts_with(TestFile::OPENING.as_bytes()))
    {
        return Err(Diagnostic::error(format!(
            "`{}` was not written by Kite, so it is left alone",
            path.display()
        ))
        .note("move it, or choose another folder"));
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)
        .map_err(|error| Diagnostic::error(format!("cannot make `{}`: {error}", folder.display())))?;
    Replacement::begin(path)?.finish(|out| out.write_all(file.text.as_bytes()))
}
