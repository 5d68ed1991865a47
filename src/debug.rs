//! Stepping through a run or a proof, either way. A [`Debugger`] takes the commands of `kite debug`.
//!
//! ```
//! use kite::debug::Reply;
//! use kite::{Cache, Definition, Options, Source};
//!
//! let (path, options) = ("examples/imp/imp.md", Options::default());
//! let imp = Definition::load(path, &options, Cache::none())?;
//! let mut debugger = imp.debug([("PGM", Source::new("two.imp", "x = 1; y = 2;"))], Vec::new())?;
//! let read_pattern = |text: &str| Definition::load_with_pattern(path, &options, Some(text), Cache::none())?.pattern();
//! debugger.execute("break <vars>", read_pattern)?;
//! let Reply::Text(text) = debugger.execute("continue", read_pattern)? else { unreachable!() };
//! assert!(text.lines().iter().any(|line| line.to_string() == "  <vars> + x |-> 1"));
//! # Ok::<(), kite::Report>(())
//! ```

pub use kite_debug::{Debugger, Pattern, Reply, Text, Vocabulary};
use kite_debug::{Recording, Tape};

use crate::{Definition, Diagnostic, Report, RuleId, Source};

impl Definition {
    /// A debugger at the start of a run, which has the `variables` of [`Definition::start`]. The run can read
    /// `input`, and files, processes and the environment are out of its reach.
    pub fn debug<'n>(
        &self,
        variables: impl IntoIterator<Item = (&'n str, Source)>,
        input: Vec<u8>,
    ) -> Result<Debugger<'_>, Report> {
        let tape = Tape::new(input);
        let machine = self.start(variables, tape.world())?.into_machine();
        let recording = Recording::new(self.compiled().theory.clone(), machine, tape);
        Ok(Debugger::of_run(self.theory(), self.sources(), recording.map_err(|error| self.report(error))?))
    }

    /// The pattern of [`Definition::load_with_pattern`], as a breakpoint takes it.
    pub fn pattern(&self) -> Result<Pattern, Report> {
        let fault = self.compiled().stream_faults.when_real();
        let fault_in_run = fault.map(|fault| {
            Diagnostic::error(&fault.message).note("`output` shows what the program has written")
        });
        Ok(Pattern { query: self.query()?.clone(), fault_in_run, theory: self.compiled().theory.clone() })
    }

    /// The steps and equations with a label, or those at a place written `FILE:LINE` or `LINE`.
    pub fn rules_named(&self, name: &str) -> Result<Vec<RuleId>, Report> {
        Ok(kite_debug::find_executable(self.theory(), self.sources(), name)?)
    }
}
