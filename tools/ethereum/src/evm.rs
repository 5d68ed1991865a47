//! Runs transactions on the definition.

use std::io::Write;
use std::sync::Arc;

use alloy_primitives::Bytes;
use kcore::builtin::World;
use kcore::{CellId, Diagnostic, SortId, Theory, Value, print};
use kite_llvm::{Interpreter, Machine, Snapshot};

use crate::terms::{self, Vocabulary};
use crate::trace::Tracer;
use crate::{Accounts, Block, Fork, Log, Quantity, Transaction};

/// A definition that has all that the tools need. Threads share one, and each starts its own [`Evm`].
pub struct Engine {
    interpreter: Interpreter,
    vocabulary: Arc<Vocabulary>,
    forks: Vec<Fork>,
}

/// A machine that runs one request after another. It belongs to the thread that started it.
pub struct Evm<'e> {
    engine: &'e Engine,
    machine: Machine,
    initial: Snapshot,
    tracer: Option<Tracer>,
}

/// A block and its accounts, loaded once for any number of requests.
pub struct Scene(Snapshot);

/// What to do with a transaction. The definition's `trials.md` gives the last two their meaning.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    Transact,
    StateTest,
    Trial,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// Or else the definition's name for why the transaction was rejected.
    pub receipt: Result<Receipt, String>,
    pub accounts: Accounts,
}

#[derive(Clone, Debug)]
pub struct Receipt {
    /// The definition's name for how the code halted.
    pub status: String,
    pub is_success: bool,
    pub output: Bytes,
    pub gas_used: Quantity,
    /// What the code earned, before any limit.
    pub refund: Quantity,
    pub logs: Vec<Log>,
}

impl Engine {
    pub fn new(interpreter: Interpreter) -> Result<Engine, Diagnostic> {
        let vocabulary = Arc::new(Vocabulary::of(interpreter.theory())?);
        Ok(Engine { forks: Fork::all(&interpreter.theory().signature), interpreter, vocabulary })
    }

    /// The fork of this name. The error lists them all.
    pub fn fork(&self, name: &str) -> Result<&Fork, Diagnostic> {
        Fork::find(&self.forks, name)
    }

    /// To write a `trace`, the definition must have been loaded with [`TRACE_MODULE`](crate::TRACE_MODULE).
    pub fn start(&self, trace: Option<Box<dyn Write>>) -> Result<Evm<'_>, Diagnostic> {
        let tracer =
            trace.map(|out| Tracer::new(self.theory().clone(), self.vocabulary.clone(), out)).transpose()?;
        let world = match tracer.clone() {
            Some(tracer) => World::sealed().observed_by(move |event| tracer.observe(event)),
            None => World::sealed(),
        };
        // Every request replaces this first one before a rule sees it.
        let placeholder = self.vocabulary.transaction(&Transaction::default());
        let mut machine = self.explain(self.interpreter.start(vec![placeholder], world))?;
        Ok(Evm { engine: self, initial: self.explain(machine.snapshot())?, machine, tracer })
    }

    fn theory(&self) -> &Arc<Theory> {
        self.interpreter.theory()
    }

    fn explain<T>(&self, result: Result<T, kite_llvm::Error>) -> Result<T, Diagnostic> {
        result.map_err(|error| error.diagnostic(self.theory()))
    }
}

impl<'e> Evm<'e> {
    pub fn engine(&self) -> &'e Engine {
        self.engine
    }

    /// The fork that the definition's configuration starts with.
    pub fn default_fork(&mut self) -> Result<&'e Fork, Diagnostic> {
        let engine = self.engine;
        engine.explain(self.machine.restore(&self.initial))?;
        self.read(engine.vocabulary.fork, |fork| {
            engine.forks.iter().find(|known| known.symbol == fork.head())
        })
    }

    pub fn load(&mut self, block: &Block, accounts: &Accounts) -> Result<Scene, Diagnostic> {
        let (vocabulary, machine) = (&self.engine.vocabulary, &mut self.machine);
        let mut load = || {
            machine.restore(&self.initial)?;
            let entries = accounts.0.iter().map(|(address, account)| {
                Ok((
                    vocabulary.address(address),
                    machine.evaluate(vocabulary.account(account), SortId::KITEM)?,
                ))
            });
            let accounts = terms::map(entries.collect::<Result<Vec<_>, kite_llvm::Error>>()?);
            for (cell, content) in
                vocabulary.block(block).into_iter().chain([(vocabulary.accounts, accounts)])
            {
                machine.set_cell(cell, content)?;
            }
            machine.snapshot()
        };
        self.engine.explain(load()).map(Scene)
    }

    /// An error is a fault of the definition, or a limit of Kite's, and the machine can go on after it.
    pub fn run(
        &mut self,
        scene: &Scene,
        fork: &Fork,
        request: Request,
        transaction: &Transaction,
    ) -> Result<Outcome, Diagnostic> {
        let (vocabulary, machine) = (&*self.engine.vocabulary, &mut self.machine);
        let transaction = vocabulary.transaction(transaction);
        let request = match request {
            Request::Transact => transaction,
            Request::StateTest => Value::node(vocabulary.state_test, [transaction]),
            Request::Trial => Value::node(vocabulary.trial, [transaction]),
        };
        let run = || {
            machine.restore(&scene.0)?;
            machine.set_cell(vocabulary.fork, Value::constant(fork.symbol))?;
            machine.set_cell(vocabulary.k, Value::sequence([request]))?;
            machine.run(None)
        };
        self.engine.explain(run())?;
        let receipt = self.receipt()?;
        Ok(Outcome {
            receipt,
            accounts: self.read(vocabulary.accounts, |term| vocabulary.read_accounts(term))?,
        })
    }

    /// Ends the trace of a request, if there is one, with the line that sums it up.
    pub fn conclude_trace(&self, fork: &Fork, outcome: &Outcome, passed: bool) -> Result<(), Diagnostic> {
        self.tracer.iter().try_for_each(|tracer| tracer.conclude(fork, outcome, passed))
    }

    fn receipt(&mut self) -> Result<Result<Receipt, String>, Diagnostic> {
        let (vocabulary, signature) = (&*self.engine.vocabulary, &self.engine.theory().signature);
        let k = self.engine.explain(self.machine.cell(vocabulary.k))?;
        let stuck = || Diagnostic::error(format!("no rule applies to `{}`", print::brief(signature, &k)));
        let [verdict] = k.items().collect::<Vec<_>>()[..] else { return Err(stuck()) };
        match verdict.fields() {
            [reason] if verdict.head() == vocabulary.rejected => Ok(Err(print::brief(signature, reason))),
            [status, output, gas_used] if verdict.head() == vocabulary.receipt => Ok(Ok(Receipt {
                status: print::brief(signature, status),
                is_success: status.head() == vocabulary.success,
                output: terms::read_bytes(output).ok_or_else(stuck)?,
                gas_used: terms::read_quantity(gas_used).ok_or_else(stuck)?,
                refund: self.read(vocabulary.refund, terms::read_quantity)?,
                logs: self.read(vocabulary.logs, |term| vocabulary.read_logs(term))?,
            })),
            _ => Err(stuck()),
        }
    }

    fn read<T>(&mut self, cell: CellId, read: impl FnOnce(&Value) -> Option<T>) -> Result<T, Diagnostic> {
        let (content, theory) = (self.engine.explain(self.machine.cell(cell))?, self.engine.theory());
        read(&content).ok_or_else(|| {
            let (name, content) =
                (&theory.configuration.cells[cell].name, print::brief(&theory.signature, &content));
            Diagnostic::error(format!("`<{name}>` holds what Ethereum has no form for: `{content}`"))
        })
    }
}
