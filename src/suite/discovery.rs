//! Finds the tests among some files and folders.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::{Kind, Suite, program};
use crate::project::{Claims, EXPECTED, MANIFEST, Program, is_definition};
use crate::{Diagnostic, Report};

pub enum Test {
    Program(PathBuf, Program),
    Claims(PathBuf, Claims),
    /// An expected output whose program has been renamed or removed.
    Orphan(PathBuf),
}

impl Test {
    pub fn program(&self) -> Option<&Program> {
        match self {
            Test::Program(_, program) => Some(program),
            Test::Claims(..) | Test::Orphan(_) => None,
        }
    }
}

/// The programs come first. Which claims of a file are wanted is known only once it is loaded.
pub fn find(suite: &Suite) -> Result<Vec<Test>, Report> {
    let project = &suite.project;
    let files: Vec<PathBuf> = if suite.paths.is_empty() {
        let files = files_in(&project.folder.join("."))?;
        project.check_patterns(&files)?;
        files
    } else {
        suite.paths.iter().map(|path| files_in(path)).flatten_ok().try_collect()?
    };
    let named: Vec<PathBuf> = suite.paths.iter().map(|path| plain(path)).collect();
    let (mut programs, mut claims) = (Vec::new(), Vec::new());
    for file in files.into_iter().unique() {
        if let Some(own) = project.claims(&file) {
            if suite.only != Some(Kind::Programs) && !suite.is_skipped(&file.display().to_string()) {
                claims.push(Test::Claims(file, own));
            }
            continue;
        }
        if is_orphan(&file) {
            let is_wanted = suite.only != Some(Kind::Claims) && suite.selects(&file.display().to_string());
            programs.extend(is_wanted.then_some(Test::Orphan(file)));
            continue;
        }
        let is_named = named.contains(&file);
        let own = project.programs(&file, is_named && !is_definition(&file));
        if is_named && own.is_empty() {
            let error = Diagnostic::error(format!("`{}` is not a test", file.display()));
            let note = "name a program, a file of claims such as `sum-spec.k`, or a folder";
            return Err(error.note(note).note("a definition goes after `--definition`").into());
        }
        let is_wanted =
            |it: &Program| suite.only != Some(Kind::Claims) && suite.selects(&program::name(&file, it));
        programs
            .extend(own.into_iter().filter(is_wanted).map(|program| Test::Program(file.clone(), program)));
    }
    programs.extend(claims);
    Ok(programs)
}

/// Whether it is named like `sum.imp.out` or `sum.imp.NAME.out`, with no `sum.imp` beside it.
fn is_orphan(file: &Path) -> bool {
    let program = file.with_extension("");
    file.extension().is_some_and(|extension| extension == EXPECTED)
        && program.extension().is_some()
        && !program.exists()
        && !program.with_extension("").is_file()
}

/// The files at or below `path`, but for those that are hidden or belong to another project.
fn files_in(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let is_own = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0
            || !(is_hidden || entry.file_type().is_dir() && entry.path().join(MANIFEST).exists())
    };
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_own);
    let files = entries.filter_ok(|entry| entry.path().is_file()).map_ok(|entry| plain(entry.path()));
    files.try_collect().map_err(|error: walkdir::Error| {
        let reason = error.io_error().map(ToString::to_string).unwrap_or_default();
        Diagnostic::error(format!("cannot read `{}`: {reason}", error.path().unwrap_or(path).display()))
    })
}

fn plain(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).components().collect()
}
