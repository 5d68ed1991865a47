//! A configuration that can be run, read and written, through a safe interface.

mod evaluation;
mod successors;

use std::sync::Arc;

use kcore::builtin::World;
use kcore::{Cell, CellId, Diagnostic, Query, SortId, SymbolId, Theory, Value};

pub use successors::{Configurations, Expander, Matcher, Obstacle};

use crate::specialised::Watcher;
use crate::{
    Code, Effort, Error, Goal, Interpreter, LoadError, Observation, Schedule, Specialising, Start, State,
    Stepping, Stop, Upgrade,
};

/// How often a run of several threads looks whether just one is left, and fused code can take over.
const CROWDED_STEPS: u64 = 1 << 16;

/// It belongs to the thread that started it.
pub struct Machine {
    interpreter: Interpreter,
    code: Arc<Code>,
    state: State,
}

/// A point of a run to come back to, and to take the same steps from. Taking and restoring one costs little however large it is.
#[derive(Clone)]
pub struct Snapshot {
    theory: Arc<Theory>,
    configuration: Value,
    schedule: Schedule,
}

/// The content of one cell, which can be put back without being checked again.
#[derive(Clone)]
pub struct CellSnapshot {
    theory: Arc<Theory>,
    cell: CellId,
    content: Value,
}

impl CellSnapshot {
    pub fn content(&self) -> &Value {
        &self.content
    }
}

impl Machine {
    /// Gives a new machine its first configuration. Each argument passes through `finish`, once it is evaluated.
    pub(crate) fn begin(mut self, start: Start, finish: fn(Value) -> Value) -> Result<Machine, Error> {
        let arguments = match start {
            Start::Arguments(arguments) => arguments,
            Start::Configuration(whole) => return self.set_configuration(whole).map(|()| self),
        };
        let theory = Arc::clone(self.interpreter.theory());
        let (initializer, variables) = (theory.configuration.initializer, &theory.configuration.variables);
        if arguments.len() != variables.len() {
            let message = format!(
                "the configuration has {} variables, but {} values were given",
                variables.len(),
                arguments.len()
            );
            return Err(Diagnostic::error(message).into());
        }
        let arguments = arguments.into_iter().zip(&theory.signature.symbols[initializer].arguments);
        let arguments = arguments
            .map(|(argument, &sort)| self.evaluate(argument, sort).map(finish))
            .collect::<Result<_, _>>()?;
        // SAFETY: evaluation has checked the arguments' sorts, and the initializer returns a configuration.
        unsafe {
            let configuration = self.state.call(&self.code, initializer, arguments)?;
            self.state.set_configuration(configuration);
        }
        Ok(self)
    }

    /// A machine without a configuration, which adds every rule that it ever applies to `observation`.
    pub(crate) fn observed(
        interpreter: Interpreter,
        world: World,
        observation: Observation,
    ) -> Result<Machine, Error> {
        let mut machine = Machine::for_goal(interpreter, Goal::Steps(Stepping::Observed), world)?;
        *machine.state.observation() = Some(observation);
        Ok(machine)
    }

    /// What a machine from [`Interpreter::start_observed`] has applied so far.
    pub fn observation(&mut self) -> Option<&Observation> {
        self.state.observation().as_ref()
    }

    /// It must be given a configuration before it runs.
    pub(crate) fn without_configuration(interpreter: Interpreter, world: World) -> Result<Machine, Error> {
        Machine::for_goal(interpreter, Goal::Steps(Stepping::Fused), world)
    }

    fn for_goal(interpreter: Interpreter, goal: Goal<'static>, world: World) -> Result<Machine, Error> {
        let (code, patience) = interpreter.best_code(goal)?;
        let mut state = State::new(Arc::clone(interpreter.theory()), Arc::clone(&code), world)
            .map_err(LoadError::from)?;
        let optimiser = interpreter.clone();
        let optimise = move || optimiser.code(goal, Effort::Optimised).ok();
        // SAFETY: the interpreter's code is of its theory.
        *state.upgrade() = Some(unsafe { Upgrade::new(patience.unwrap_or(0), Box::new(optimise)) });
        Ok(Machine { interpreter, code, state })
    }

    /// Steps until no rule applies, or `depth` times. A failure leaves the machine without a configuration.
    pub fn run(&mut self, depth: Option<u64>) -> Result<Stop, Error> {
        let mut left = depth.unwrap_or(u64::MAX);
        while left > 0 {
            let is_crowded = self.state.is_crowded();
            let stepping = match self.state.observation() {
                Some(Observation { hit: Some(_), .. }) => break,
                Some(_) => Stepping::Observed,
                None if depth.is_some() || is_crowded => Stepping::Counted,
                None => Stepping::Fused,
            };
            let (code, patience) = self.interpreter.best_code(Goal::Steps(stepping))?;
            let slice = patience.into_iter().chain(is_crowded.then_some(CROWDED_STEPS)).fold(left, u64::min);
            if stepping == Stepping::Fused
                && patience.is_none()
                && self.interpreter.specialising() != Specialising::Never
            {
                self.state.watch(|| Watcher::new(self.interpreter.clone(), Arc::clone(&code)));
            }
            let mut fuel = slice;
            // SAFETY: the code is of this theory, and a machine starts with a configuration.
            let stop = unsafe { self.state.run(&code, &mut fuel) }?;
            left -= slice - fuel;
            self.interpreter.spend(slice - fuel);
            if stop == Stop::Finished {
                self.state.end_watch();
                return Ok(stop);
            }
        }
        Ok(Stop::OutOfFuel)
    }

    /// Like [`Machine::run`], but adds the rules that apply to `observation`, and stops at its breakpoints.
    pub fn observe(&mut self, depth: Option<u64>, observation: &mut Observation) -> Result<Stop, Error> {
        let rules = self.interpreter.theory().rules.len();
        if (observation.counts.len(), observation.breakpoints.len()) != (rules, rules) {
            return Err(Diagnostic::error("this observation is of another definition").into());
        }
        *self.state.observation() = Some(Observation { hit: None, ..std::mem::take(observation) });
        let stop = self.run(depth);
        *observation = self.state.observation().take().unwrap_or_default();
        stop
    }

    /// It shares its parts with the machine, so it costs little however large they are.
    pub fn configuration(&mut self) -> Result<Value, Error> {
        Ok(self.state.configuration()?)
    }

    /// The content of a leaf cell that is neither optional nor repeated.
    pub fn cell(&mut self, cell: CellId) -> Result<Value, Error> {
        let (symbol, _) = self.leaf(cell)?;
        self.state.cell(symbol)?.ok_or_else(|| self.not_addressable(cell))
    }

    /// Replaces the content of such a cell. Only the new content is checked, and calls in it are evaluated.
    pub fn set_cell(&mut self, cell: CellId, content: Value) -> Result<(), Error> {
        let (symbol, sort) = self.leaf(cell)?;
        let content = self.evaluate(content, sort)?;
        // SAFETY: evaluation has checked its sorts.
        unsafe { self.state.set_cell(symbol, content) }?
            .then_some(())
            .ok_or_else(|| self.not_addressable(cell))
    }

    pub fn save_cell(&mut self, cell: CellId) -> Result<CellSnapshot, Error> {
        Ok(CellSnapshot { theory: Arc::clone(self.interpreter.theory()), cell, content: self.cell(cell)? })
    }

    /// Puts back what any machine of this theory held in a cell. It costs little however large that is.
    pub fn restore_cell(&mut self, saved: &CellSnapshot) -> Result<(), Error> {
        self.check_origin(&saved.theory)?;
        let (symbol, _) = self.leaf(saved.cell)?;
        // SAFETY: a machine of this theory held it in this cell.
        unsafe { self.state.set_cell(symbol, saved.content.clone()) }?;
        Ok(())
    }

    fn check_origin(&self, theory: &Arc<Theory>) -> Result<(), Diagnostic> {
        let is_own = Arc::ptr_eq(theory, self.interpreter.theory());
        is_own.then_some(()).ok_or_else(|| Diagnostic::error("this snapshot is of another definition"))
    }

    /// The constructor of a leaf cell, and the sort of its content.
    fn leaf(&self, cell: CellId) -> Result<(SymbolId, SortId), Error> {
        let theory = self.interpreter.theory();
        let Cell { symbol, children, .. } = &theory.configuration.cells[cell];
        let content = theory.signature.symbols[*symbol].arguments.first().filter(|_| children.is_empty());
        content.map(|&sort| (*symbol, sort)).ok_or_else(|| self.not_addressable(cell))
    }

    fn not_addressable(&self, cell: CellId) -> Error {
        let name = &self.interpreter.theory().configuration.cells[cell].name;
        Diagnostic::error(format!("`<{name}>` is not a leaf cell that occurs exactly once")).into()
    }

    pub fn snapshot(&mut self) -> Result<Snapshot, Error> {
        let (theory, configuration) = (Arc::clone(self.interpreter.theory()), self.configuration()?);
        Ok(Snapshot { theory, configuration, schedule: self.state.schedule() })
    }

    /// Goes on from a snapshot of any machine of this theory, even after a failure.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.check_origin(&snapshot.theory)?;
        // SAFETY: a machine of this theory held the configuration, with that schedule.
        unsafe { self.state.resume(snapshot.configuration.clone(), snapshot.schedule.clone()) };
        Ok(())
    }

    /// Goes on from any configuration. All of it is checked, and calls in it are evaluated.
    pub fn set_configuration(&mut self, configuration: Value) -> Result<(), Error> {
        let theory = self.interpreter.theory();
        let sort = theory.signature.symbols[theory.configuration.initializer].sort;
        let configuration = self.evaluate(configuration, sort)?;
        // SAFETY: evaluation has checked its sorts.
        unsafe { self.state.set_configuration(configuration) };
        Ok(())
    }

    /// The distinct ways in which the configuration matches, each as the values of the reported variables.
    pub fn matches(&mut self, query: &Query) -> Result<Vec<Vec<Value>>, Error> {
        let (matcher, configuration) = (self.interpreter.matcher(query)?, self.configuration()?);
        let answers = self.answers(&matcher, configuration)?;
        let mut seen = kcore::value::Set::new(SymbolId::SET);
        let distinct = answers.into_iter().filter(|answer| seen.insert(answer.clone()));
        Ok(distinct.map(|answer| answer.items().cloned().collect()).collect())
    }

    /// Closes its files, without the time that freeing its memory takes.
    pub fn abandon(mut self) {
        *self.world() = World::sealed();
        std::mem::forget(self);
    }

    pub fn world(&mut self) -> &mut World {
        self.state.world()
    }
}
