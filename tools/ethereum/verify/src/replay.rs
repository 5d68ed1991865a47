//! Runs a test on compiled code, with real gas and real hashes, to see what it does for some values.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use kcore::builtin::World;
use kcore::value::List;
use kcore::{Diagnostic, SortId, SymbolId, Value};
use kite_ethereum::{HISTORY_MODULE, Historian, History};
use kite_llvm::{Interpreter, Machine, Stop};
use kite_monitor::{Listener, Property, Trace};
use kite_solidity::Project;

use crate::Test;
use crate::deployment::Deployment;
use crate::emit::Case;
use crate::names::{Ending, Names};
use crate::report::{Dictionary, Violation};
use crate::witness::Witness;

/// A model may have a loop go round more often than anybody would wait for.
const LONGEST_RUN: Duration = Duration::from_secs(20);
const STEPS_PER_CHECK: u64 = 1 << 20;

pub struct Replayer {
    pub(crate) interpreter: Interpreter,
    pub(crate) names: Names,
    property: Option<Property>,
}

/// All that a test did for one witness.
pub(crate) struct Run {
    pub witness: Witness,
    /// The constructor, and `setUp`.
    pub preparation: Vec<History>,
    /// The last is the test itself.
    pub transactions: Vec<History>,
    pub ending: Value,
    pub kind: Ending,
    /// The events of the test itself, if there is a formula.
    pub events: Trace,
}

impl Run {
    pub fn histories(&self) -> impl Iterator<Item = &History> {
        self.preparation.iter().chain(&self.transactions)
    }

    /// The same for two runs just if they take the same instructions.
    pub fn route(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.histories().flat_map(|history| &history.calls).for_each(|call| call.path.hash(&mut hasher));
        hasher.finish()
    }

    pub fn case(&self, project: &Project, test: &Test) -> Case {
        Case::new(&Dictionary::new(project, self.histories()), test, self)
    }
}

impl Replayer {
    /// The file that defines tests, to lay over the definition.
    pub const MODULE: &str = "evm/foundry/foundry.md";
    /// What a replay needs laid over it, in order.
    pub const MODULES: [&str; 2] = [Replayer::MODULE, HISTORY_MODULE];

    pub fn new(interpreter: Interpreter) -> Result<Replayer, Diagnostic> {
        Ok(Replayer { names: Names::of(interpreter.theory())?, interpreter, property: None })
    }

    /// Has a run fail if it violates this formula. The definition must have the monitors that it needs.
    pub fn checking(self, formula: Option<&str>) -> Result<Replayer, Diagnostic> {
        let property = formula.map(|text| Property::new(text, self.interpreter.theory())).transpose()?;
        Ok(Replayer { property, ..self })
    }

    /// `None` if the test does not fail.
    pub(crate) fn replay(
        &self,
        project: &Project,
        test: &Test,
        deployment: &Deployment,
        witness: Witness,
    ) -> Result<Option<Violation>, Diagnostic> {
        let run = self.run(deployment, witness)?.filter(|run| match &deployment.watch {
            Some(watch) => watch.is_failed_by(self.interpreter.theory(), &run.ending),
            None => run.fails(test) || (run.kind.is_complete() && !run.events.breaches.is_empty()),
        });
        Ok(run.map(|run| Violation::new(project, &self.interpreter.theory().signature, test, run)))
    }

    /// `None` if the test is not reached, or has no ending.
    pub(crate) fn run(&self, deployment: &Deployment, witness: Witness) -> Result<Option<Run>, Diagnostic> {
        let (historian, mut preparation) = (Historian::new(self.interpreter.theory())?, Vec::new());
        let listen =
            |_| Listener::new(self.interpreter.theory(), self.property.as_slice(), Some(historian.clone()));
        let listener = self.property.as_ref().map(listen).transpose()?;
        let world = match (listener.clone(), historian.clone()) {
            (Some(listener), _) => World::sealed().observed_by(move |event| listener.observe(event)),
            (None, historian) => World::sealed().observed_by(move |event| historian.observe(event)),
        };
        let events = || listener.as_ref().map_or(Ok(Trace::default()), Listener::conclude);
        let made = || {
            preparation.push(historian.take());
            drop(events());
        };
        let Some(mut machine) = self.prepare(deployment, &witness, world, made)? else {
            return Ok(None);
        };
        let ending = self.finish(&mut machine)?;
        // Whatever follows the contract's own preparation is part of the test.
        let mut transactions = preparation.split_off(deployment.requests(&self.names).len());
        transactions.retain(|history| !history.calls.is_empty());
        transactions.push(historian.take());
        let events = events()?;
        Ok(self.names.ending(ending.head()).map(|kind| Run {
            witness,
            preparation,
            transactions,
            ending,
            kind,
            events,
        }))
    }

    /// A machine that is about to call the test, as it did in `violation`.
    pub fn machine(
        &self,
        project: &Project,
        (test, fork): (&Test, Option<&str>),
        violation: &Violation,
        world: World,
    ) -> Result<Machine, Diagnostic> {
        let machine =
            self.prepare(&Deployment::of(project, test, fork)?, &violation.witness, world, || {})?;
        machine.ok_or_else(|| Diagnostic::error("the test is no longer reached"))
    }

    /// Makes each request but the last, and calls `made` after each. `None` if one does not return.
    fn prepare(
        &self,
        deployment: &Deployment,
        witness: &Witness,
        world: World,
        mut made: impl FnMut(),
    ) -> Result<Option<Machine>, Diagnostic> {
        let (names, theory) = (&self.names, self.interpreter.theory());
        // Every request replaces this first one before a rule sees it.
        let mut machine = self.explain(self.interpreter.start(vec![names.call(&[])], world))?;
        let answers =
            List::from_items(SymbolId::LIST, witness.choices.iter().map(|choice| choice.value.term(names)));
        let cells =
            deployment.cells(names, theory, |term| self.explain(machine.evaluate(term, SortId::KITEM)))?;
        for (cell, content) in cells.into_iter().chain([(names.answers, answers.into())]) {
            self.explain(machine.set_cell(cell, content))?;
        }
        let mut requests: Vec<Value> =
            deployment.requests(names).into_iter().map(|(_, request)| request).collect();
        requests.extend(witness.steps.iter().map(|step| step.request(&names.evm, &names.requests)));
        requests.extend((!witness.input.is_empty()).then(|| names.call(&witness.input)));
        if let Some(watch) = &deployment.watch {
            requests.extend(watch.last_request(theory)?);
        }
        let Some(last) = requests.pop() else { return Ok(None) };
        for request in requests {
            self.request(&mut machine, request)?;
            if names.ending(self.finish(&mut machine)?.head()) != Some(Ending::Returned) {
                return Ok(None);
            }
            made();
        }
        self.request(&mut machine, last)?;
        Ok(Some(machine))
    }

    pub(crate) fn request(&self, machine: &mut Machine, request: Value) -> Result<(), Diagnostic> {
        self.explain(machine.set_cell(self.names.evm.k, Value::sequence([request])))
    }

    /// The first item of `<k>` once no rule applies.
    pub(crate) fn finish(&self, machine: &mut Machine) -> Result<Value, Diagnostic> {
        let start = Instant::now();
        while self.explain(machine.run(Some(STEPS_PER_CHECK)))? == Stop::OutOfFuel {
            if start.elapsed() > LONGEST_RUN {
                return Err(Diagnostic::error(format!(
                    "the run takes more than {} seconds",
                    LONGEST_RUN.as_secs()
                )));
            }
        }
        let k = self.explain(machine.cell(self.names.evm.k))?;
        Ok(k.items().next().unwrap_or(&k).clone())
    }

    pub(crate) fn explain<T>(&self, result: Result<T, kite_llvm::Error>) -> Result<T, Diagnostic> {
        result.map_err(|error| error.diagnostic(self.interpreter.theory()))
    }
}
