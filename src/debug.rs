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

use kcore::builtin::World;
pub use kite_debug::{Debugger, Pattern, Reply, Text, Vocabulary};
use kite_debug::{Recording, Tape};
use kite_ethereum::Engine;
use kite_llvm::Machine;
use kite_verify::BytecodeGuide;

use crate::verify::Project;
use crate::{Definition, Diagnostic, Report, RuleId, Source};

/// With the commands that move by opcodes, if its definition is an EVM.
pub fn knowing_opcodes(debugger: Debugger) -> Debugger {
    match BytecodeGuide::new(debugger.theory(), None) {
        Ok(guide) => debugger.guided_by(guide),
        Err(_) => debugger,
    }
}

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

    /// A debugger that knows opcodes, and the lines of `project`, on an EVM that `start` has given a request.
    pub fn debug_bytecode<'a>(
        &'a self,
        project: Option<&'a Project>,
        start: impl FnOnce(&Engine, World) -> Result<Machine, Report>,
    ) -> Result<Debugger<'a>, Report> {
        let (tape, report) = (Tape::new(Vec::new()), |error: Diagnostic| self.report(error));
        let machine = start(&Engine::new(self.interpreter().clone()).map_err(report)?, tape.world())?;
        let recording = Recording::new(self.compiled().theory.clone(), machine, tape).map_err(report)?;
        let guide = BytecodeGuide::new(self.theory(), project).map_err(report)?;
        Ok(Debugger::of_run(self.theory(), self.sources(), recording).guided_by(guide))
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
