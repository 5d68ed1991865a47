//! Writes a language, or one of its programs, as an executable that needs nothing of Kite.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, io};

use kcore::SortId;
use kite_run::{Executable, STAMP};

use crate::{Definition, Diagnostic, MODE, Replacement, Report, Source, Specialising, World, background};

const RUNNER: &str = "kite-runner";

/// What a rehearsal takes for an integer that it is not given. It is large enough to make a loop hot.
const TYPICAL_INTEGER: &str = "1000000";

impl Definition {
    /// Writes an executable that runs as `kite run` does, with these configuration variables `fixed`. It is a copy of
    /// `kite-runner`, which must be beside the running executable, with the definition and its native code attached.
    ///
    /// If `examples` for the others let a run start, the code is specialised in one that is sealed. A long run is
    /// not waited for, and keeps a thread busy.
    pub fn write_executable(
        self: &Arc<Self>,
        fixed: &[(&str, Source)],
        examples: &[(&str, Source)],
        path: &Path,
    ) -> Result<(), Report> {
        let (file, runner) = (Replacement::of_executable(path)?, runner()?);
        let (language, given) = (self.language(), [fixed, examples].concat());
        language.check(&given)?;
        let bundle = self.compiler().bundle(language.compiled.programs.symbols());
        let mut bundle = bundle.map_err(|error| self.report(error))?;
        if background::specialising()? != Specialising::Never {
            let (definition, variables) = (Arc::clone(self), self.completed(&given));
            bundle = self.compiler().rehearse(bundle, move |interpreter| {
                let variables = variables.iter().map(|(name, text)| (name.as_str(), text.clone()));
                // However it ends, the code that it has used is right.
                if let Ok(start) = definition.language().origin(variables) {
                    _ = interpreter.start_once(start, World::sealed()).map(|mut machine| machine.run(None));
                }
            });
        }
        Ok(file.finish(|out| {
            io::copy(&mut File::open(&runner)?, out)?;
            Executable::attach(language, fixed, &bundle, out)
        })?)
    }

    /// The variables of a rehearsal. Of two with one name, the later counts.
    fn completed(&self, given: &[(&str, Source)]) -> Vec<(String, Source)> {
        let variables = self.theory().configuration.variables.iter();
        let is_whole = self.language().whole_configuration(given).is_ok_and(|whole| whole.is_some());
        let integers = variables.filter(|variable| variable.sort == SortId::INT && !is_whole);
        let defaults =
            integers.map(|variable| (variable.name.as_str(), TYPICAL_INTEGER)).chain([(MODE, "off")]);
        let defaults = defaults.map(|(name, text)| (name, Source::new(name, text)));
        defaults.chain(given.iter().cloned()).map(|(name, text)| (name.to_owned(), text)).collect()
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
