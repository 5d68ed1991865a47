//! Writes a language, or one of its programs, as an executable that needs nothing of Kite.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use kite_run::{Executable, STAMP};

use crate::{Definition, Diagnostic, Replacement, Report, Source};

const RUNNER: &str = "kite-runner";

impl Definition {
    /// Writes an executable that runs as `kite run` does, with these configuration variables fixed. It is a copy of
    /// `kite-runner`, which must be beside the running executable, with the definition and its native code attached.
    pub fn write_executable(&self, fixed: &[(&str, Source)], path: &Path) -> Result<(), Report> {
        let (file, runner) = (Replacement::of_executable(path)?, runner()?);
        let language = self.language();
        language.partial_origin(fixed)?;
        let bundle = self.compiler().bundle(language.compiled.programs.symbols());
        let bundle = bundle.map_err(|error| self.report(error))?;
        Ok(file.finish(|out| {
            io::copy(&mut File::open(&runner)?, out)?;
            Executable::attach(language, fixed, &bundle, out)
        })?)
    }
}

fn runner() -> Result<PathBuf, Diagnostic> {
    let refuse = |message: String| {
        Diagnostic::error(message)
            .note(format!("`cargo build` and `cargo install` put `{RUNNER}` beside `kite`"))
    };
    let own = env::current_exe().map_err(|error| refuse(format!("cannot find `{RUNNER}`: {error}")))?;
    let path = own.with_file_name(RUNNER);
    match Command::new(&path).arg("--version").output() {
        Ok(output) if output.stdout.trim_ascii_end().ends_with(STAMP.as_bytes()) => Ok(path),
        Ok(_) => Err(refuse(format!("`{}` is from another build of Kite", path.display()))),
        Err(error) => Err(refuse(format!("cannot run `{}`: {error}", path.display()))),
    }
}
