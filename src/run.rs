//! One execution of a program, and the cells of its configuration.

use kcore::{Diagnostic, RuleId, RuleKind, Table};
use kite_explore::ltl::{self, Formula, Monitored};
use kite_llvm::{Error, Machine};
use kite_run::cells::{contents, exit_status};

use crate::{Definition, Explanation, Profile, Question, Report, Stop, Value};

/// A configuration that rules can be applied to.
///
/// ```
/// # use kite::{Cache, Definition, Options, Source, Stop, World};
/// # let imp = Definition::load("examples/imp/imp.md", &Options::default(), Cache::none())?;
/// let mut run = imp.start([("PGM", Source::new("two.imp", "x = 1; y = 2;"))], World::sealed())?;
/// assert_eq!(run.step(2)?, Stop::OutOfFuel);
/// assert_eq!(imp.pretty(&run.cell("k")?), "y = 2 ; ~> .K");
/// assert_eq!(run.step(100)?, Stop::Finished);
/// assert_eq!(imp.pretty(&run.cell("vars")?), "x |-> 1\ny |-> 2");
/// # Ok::<(), kite::Report>(())
/// ```
pub struct Run<'d> {
    definition: &'d Definition,
    machine: Machine,
    /// The call without a value that has ended the run.
    failed_call: Option<Value>,
}

impl<'d> Run<'d> {
    pub(crate) fn new(definition: &'d Definition, machine: Machine) -> Run<'d> {
        Run { definition, machine, failed_call: None }
    }

    /// Applies rules until none applies. An error, such as a division by zero, ends the run for good.
    pub fn finish(&mut self) -> Result<(), Report> {
        self.advance(None).map(drop)
    }

    /// Applies at most this many rules.
    pub fn step(&mut self, rules: u64) -> Result<Stop, Report> {
        self.advance(Some(rules))
    }

    /// Runs to the end, for `depth` rules, or to the first state that violates the formula, whose
    /// [propositions](crate::Options::propositions) the definition must have been loaded with.
    pub fn monitor(&mut self, formula: &Formula, depth: Option<u64>) -> Result<Monitored, Report> {
        let (interpreter, queries) = (self.definition.interpreter(), self.definition.propositions(formula)?);
        self.flushing(|machine| ltl::monitor(interpreter, machine, formula, queries, depth))
    }

    /// The whole configuration. It shares its parts with the run, so it is cheap however large.
    pub fn configuration(&mut self) -> Result<Value, Report> {
        self.attempt(Machine::configuration)
    }

    /// What [`Run::cells`] gives for a cell that is there exactly once.
    pub fn cell(&mut self, name: &str) -> Result<Value, Report> {
        let [only] = <[Value; 1]>::try_from(self.cells(name)?).map_err(|cells| {
            Diagnostic::error(format!("the configuration has {} `<{name}>` cells, not one", cells.len()))
        })?;
        Ok(only)
    }

    /// The content of every cell of this name. A cell that holds other cells is given whole.
    pub fn cells(&mut self, name: &str) -> Result<Vec<Value>, Report> {
        Ok(contents(self.definition.theory(), &self.configuration()?, name)?)
    }

    /// The integer in the cell that is marked `exit`, as the low byte that a process's status keeps.
    pub fn exit_status(&mut self) -> Result<Option<u8>, Report> {
        Ok(exit_status(self.definition.theory(), &self.configuration()?))
    }

    /// Each way in which the configuration matches the pattern of [`Definition::load_with_pattern`], as
    /// the values of the pattern's named variables.
    pub fn matches(&mut self) -> Result<Vec<Vec<Value>>, Report> {
        let query = self.definition.query()?;
        self.attempt(|machine| machine.matches(query))
    }

    /// Why no rule applies to the configuration, or why some rule does not. After an error, only the equations
    /// for the call that failed can be asked about.
    ///
    /// ```
    /// # use kite::{Cache, Definition, Options, Source, World};
    /// # let imp = Definition::load("examples/imp/imp.md", &Options::default(), Cache::none())?;
    /// let mut run = imp.start([("PGM", Source::new("unset.imp", "x = y;"))], World::sealed())?;
    /// run.finish()?;
    /// assert_eq!(run.why(kite::Question::Stuck)?.0[0].misses[0].causes, ["<vars> has no key `y`"]);
    /// # Ok::<(), kite::Report>(())
    /// ```
    pub fn why(&mut self, question: Question) -> Result<Explanation, Report> {
        let (definition, theory) = (self.definition, self.definition.theory());
        let explain = |subject: &Value, question: Question| {
            kite_debug::explain_run(theory, definition.sources(), subject, question)
                .map_err(|error| definition.report(error))
        };
        match (&self.failed_call, question) {
            (Some(call), Question::Rules(asked)) => {
                let is_its_own = |&rule: &RuleId| theory.rules[rule].kind == RuleKind::Equation(call.head());
                explain(call, Question::Rules(&asked.iter().copied().filter(is_its_own).collect::<Vec<_>>()))
            }
            _ => explain(&self.configuration()?, question),
        }
    }

    /// What each rule has cost so far, even after an error, if the run is [measured](Definition::start_measured).
    ///
    /// ```
    /// # use kite::{Cache, Definition, Measure, Options, Source, World};
    /// # let imp = Definition::load("examples/imp/imp.md", &Options::default(), Cache::none())?;
    /// let program = Source::new("two.imp", "x = 1; y = 2;");
    /// let mut run = imp.start_measured([("PGM", program)], World::sealed(), Measure::Times)?;
    /// run.finish()?;
    /// let profile = run.profile().expect("the run is measured");
    /// assert!(profile.to_string().lines().any(|row| row.contains(" 2  ") && row.contains("[assign]")));
    /// # Ok::<(), kite::Report>(())
    /// ```
    pub fn profile(&mut self) -> Option<Profile> {
        Some(Profile::new(self.definition, self.machine.observation()?))
    }

    pub(crate) fn counts(&mut self) -> Option<Table<RuleId, u64>> {
        Some(self.machine.observation()?.counts.clone())
    }

    /// Ends the run, closing its files, without the time that freeing its memory takes. It suits a
    /// process that is about to exit.
    pub fn abandon(self) {
        self.machine.abandon();
    }

    pub(crate) fn into_machine(self) -> Machine {
        self.machine
    }

    fn advance(&mut self, rules: Option<u64>) -> Result<Stop, Report> {
        self.flushing(|machine| machine.run(rules))
    }

    fn flushing<T>(&mut self, action: impl FnOnce(&mut Machine) -> Result<T, Error>) -> Result<T, Report> {
        let stop = self.attempt(action);
        kite_run::flush(&mut self.machine, stop)
    }

    fn attempt<T>(&mut self, action: impl FnOnce(&mut Machine) -> Result<T, Error>) -> Result<T, Report> {
        action(&mut self.machine).map_err(|error| {
            if let Error::Failed(failure) = &error {
                self.failed_call = Some(failure.call.clone());
            }
            self.definition.failure(error)
        })
    }
}
