//! Runs transactions on the definition.

use std::io::Write;
use std::sync::Arc;

use alloy_primitives::Bytes;
use kcore::builtin::World;
use kcore::{CellId, Diagnostic, SortId, Theory, Value, print};
use kite_llvm::{CellSnapshot, Interpreter, Machine, Snapshot};

use crate::chain::terms::ChainTerms;
use crate::ledger::StateTrie;
use crate::terms::{self, Vocabulary};
use crate::trace::Tracer;
use crate::{Accounts, Block, Fork, Log, Quantity, Transaction};

/// A definition that has all that the tools need. Threads share one, and each starts its own [`Evm`].
pub struct Engine {
    interpreter: Interpreter,
    vocabulary: Arc<Vocabulary>,
    /// A definition need not have blocks, unless they are asked for.
    chain_terms: Result<ChainTerms, Diagnostic>,
    forks: Vec<Fork>,
}

/// A machine that runs one request after another. It belongs to the thread that started it.
pub struct Evm<'e> {
    engine: &'e Engine,
    machine: Machine,
    initial: Snapshot,
    tracer: Option<Tracer>,
    pub(crate) trie: StateTrie,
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
        let chain_terms = ChainTerms::of(interpreter.theory(), vocabulary.clone());
        Ok(Engine { forks: Fork::all(&interpreter.theory().signature), interpreter, vocabulary, chain_terms })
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
        Ok(Evm { tracer, ..self.start_in(world)? })
    }

    /// `observer` is given each term that a rule passes to `#trace`.
    pub fn start_observed(&self, observer: impl FnMut(&Value) + 'static) -> Result<Evm<'_>, Diagnostic> {
        self.start_in(World::sealed().observed_by(observer))
    }

    pub fn start_in(&self, world: World) -> Result<Evm<'_>, Diagnostic> {
        // Every request replaces this first one before a rule sees it.
        let placeholder = self.vocabulary.transaction(&Transaction::default());
        let mut machine = self.explain(self.interpreter.start(vec![placeholder], world))?;
        let initial = self.explain(machine.snapshot())?;
        Ok(Evm { engine: self, initial, machine, tracer: None, trie: StateTrie::default() })
    }

    pub fn theory(&self) -> &Arc<Theory> {
        self.interpreter.theory()
    }

    pub fn vocabulary(&self) -> &Arc<Vocabulary> {
        &self.vocabulary
    }

    pub(crate) fn chain_terms(&self) -> Result<&ChainTerms, Diagnostic> {
        self.chain_terms.as_ref().map_err(Diagnostic::clone)
    }

    /// The definition's name for the reason, if this answer is a rejection.
    pub(crate) fn rejection(&self, answer: &Value) -> Option<String> {
        let reason = answer.fields().first().filter(|_| answer.head() == self.vocabulary.rejected)?;
        Some(print::brief(&self.theory().signature, reason))
    }

    pub(crate) fn stuck(&self, k: &Value) -> Diagnostic {
        Diagnostic::error(format!("no rule applies to `{}`", print::brief(&self.theory().signature, k)))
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
        self.reset()?;
        self.read(engine.vocabulary.fork, |fork| {
            engine.forks.iter().find(|known| known.symbol == fork.head())
        })
    }

    pub fn load(&mut self, block: &Block, accounts: &Accounts) -> Result<Scene, Diagnostic> {
        self.reset()?;
        self.set_accounts(accounts)?;
        for (cell, content) in self.engine.vocabulary.block(block) {
            self.set_cell(cell, content)?;
        }
        self.engine.explain(self.machine.snapshot()).map(Scene)
    }

    /// An error is a fault of the definition, or a limit of Kite's, and the machine can go on after it.
    pub fn run(
        &mut self,
        scene: &Scene,
        fork: &Fork,
        request: Request,
        transaction: &Transaction,
    ) -> Result<Outcome, Diagnostic> {
        let (engine, vocabulary) = (self.engine, &*self.engine.vocabulary);
        let request = self.stage(scene, fork, request, transaction)?;
        let k = self.ask([request])?;
        let receipt = match k.items().collect::<Vec<_>>()[..] {
            [verdict] => engine.rejection(verdict).map(Err).or_else(|| self.read_verdict(verdict).map(Ok)),
            _ => None,
        };
        let receipt = receipt.ok_or_else(|| engine.stuck(&k))?;
        Ok(Outcome {
            receipt,
            accounts: self.read(vocabulary.accounts, |term| vocabulary.read_accounts(term))?,
        })
    }

    /// The machine as it is before the first step of [`Evm::run`], for a debugger to take on.
    pub fn into_machine(
        mut self,
        scene: &Scene,
        fork: &Fork,
        request: Request,
        transaction: &Transaction,
    ) -> Result<Machine, Diagnostic> {
        let request = self.stage(scene, fork, request, transaction)?;
        self.set_cell(self.engine.vocabulary.k, Value::sequence([request]))?;
        Ok(self.machine)
    }

    /// Sets the scene, and gives the term of the request.
    fn stage(
        &mut self,
        scene: &Scene,
        fork: &Fork,
        request: Request,
        transaction: &Transaction,
    ) -> Result<Value, Diagnostic> {
        let (engine, vocabulary) = (self.engine, &*self.engine.vocabulary);
        engine.explain(self.machine.restore(&scene.0))?;
        self.set_cell(vocabulary.fork, Value::constant(fork.symbol))?;
        let transaction = vocabulary.transaction(transaction);
        Ok(match request {
            Request::Transact => transaction,
            Request::StateTest => Value::node(vocabulary.state_test, [transaction]),
            Request::Trial => Value::node(vocabulary.trial, [transaction]),
        })
    }

    /// Ends the trace of a request, if there is one, with the line that sums it up.
    pub fn conclude_trace(&self, fork: &Fork, outcome: &Outcome, passed: bool) -> Result<(), Diagnostic> {
        self.tracer.iter().try_for_each(|tracer| tracer.conclude(fork, outcome, passed))
    }

    /// Goes back to the initial configuration.
    pub(crate) fn reset(&mut self) -> Result<(), Diagnostic> {
        self.engine.explain(self.machine.restore(&self.initial))
    }

    pub(crate) fn set_cell(&mut self, cell: CellId, content: Value) -> Result<(), Diagnostic> {
        self.engine.explain(self.machine.set_cell(cell, content))
    }

    pub(crate) fn save_cell(&mut self, cell: CellId) -> Result<CellSnapshot, Diagnostic> {
        self.engine.explain(self.machine.save_cell(cell))
    }

    pub(crate) fn restore_cell(&mut self, saved: &CellSnapshot) -> Result<(), Diagnostic> {
        self.engine.explain(self.machine.restore_cell(saved))
    }

    pub(crate) fn set_accounts(&mut self, accounts: &Accounts) -> Result<(), Diagnostic> {
        let (engine, vocabulary) = (self.engine, &self.engine.vocabulary);
        let entries = accounts.0.iter().map(|(address, account)| {
            Ok((
                vocabulary.address(address),
                self.machine.evaluate(vocabulary.account(account), SortId::KITEM)?,
            ))
        });
        let entries: Vec<_> = engine.explain(entries.collect())?;
        self.set_cell(vocabulary.accounts, terms::map(entries))
    }

    /// Puts these in `<k>`, lets the rules run, and gives what they leave there.
    pub(crate) fn ask(
        &mut self,
        items: impl IntoIterator<Item = Value, IntoIter: DoubleEndedIterator>,
    ) -> Result<Value, Diagnostic> {
        let (engine, k) = (self.engine, self.engine.vocabulary.k);
        self.set_cell(k, Value::sequence(items))?;
        engine.explain(self.machine.run(None).and_then(|_| self.machine.cell(k)))
    }

    /// Like [`Evm::ask`], for items that must leave nothing.
    pub(crate) fn perform(
        &mut self,
        items: impl IntoIterator<Item = Value, IntoIter: DoubleEndedIterator>,
    ) -> Result<(), Diagnostic> {
        let left = self.ask(items)?;
        if left.items().next().is_some() {
            return Err(self.engine.stuck(&left));
        }
        Ok(())
    }

    /// The receipt of the transaction that has just run, with this verdict.
    pub(crate) fn read_verdict(&mut self, verdict: &Value) -> Option<Receipt> {
        let (vocabulary, signature) = (&*self.engine.vocabulary, &self.engine.theory().signature);
        match verdict.fields() {
            [status, output, gas_used] if verdict.head() == vocabulary.receipt => Some(Receipt {
                status: print::brief(signature, status),
                is_success: status.head() == vocabulary.success,
                output: terms::read_bytes(output)?,
                gas_used: terms::read_quantity(gas_used)?,
                refund: self.read(vocabulary.refund, terms::read_quantity).ok()?,
                logs: self.read(vocabulary.logs, |term| vocabulary.read_logs(term)).ok()?,
            }),
            _ => None,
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
