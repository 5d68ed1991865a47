//! Watches what clients run for a failed `assert`, and for violations of `--ltl`, and reports them.
//!
//! A worker only listens. To find a source line takes the transaction's history, so another thread runs it again.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle, ThreadId};

use kite::{Diagnostic, Report, Theory, Value};
use kite_ethereum::{Accounts, Bytes, Changes, Engine, Evm, Header, Historian, Ledger, Transaction};
use kite_monitor::{Breach, Listener, Property, Sighting, Trace};
use kite_node::{Execution, Observer, Purpose};
use kite_solidity::Project;

use crate::evm::monitors::MonitorArguments;
use crate::evm::sources::SourceArguments;
use crate::output;

/// The event that is always watched for.
pub const ASSERTION: &str = "assertion";
/// How many reports may wait to be written, before workers wait too.
const BACKLOG: usize = 1024;

/// What every transaction should satisfy: that it fails no `assert`, and then the user's formula.
pub fn properties(arguments: &MonitorArguments, theory: &Theory) -> Result<Vec<Property>, Report> {
    let no_assertion = Property::new(&format!("always not {ASSERTION}"), theory)?;
    Ok([no_assertion].into_iter().chain(arguments.property(theory)?).collect())
}

/// A run that broke a property.
pub struct Incident {
    purpose: Purpose,
    transaction: Transaction,
    trace: Result<Trace, Diagnostic>,
    /// What it takes to run it again.
    scene: (ThreadId, Header, State),
}

/// The accounts before an incident.
enum State {
    Whole(Accounts),
    /// Since the last incident on the same worker.
    Changed(Changes),
}

/// `None` says that no more will come.
pub fn channel() -> (SyncSender<Option<Incident>>, Receiver<Option<Incident>>) {
    mpsc::sync_channel(BACKLOG)
}

/// It listens on one worker.
pub struct Sentinel {
    listener: Listener,
    incidents: SyncSender<Option<Incident>>,
    last_sent: Option<Ledger>,
}

impl Sentinel {
    pub fn new(listener: Listener, incidents: SyncSender<Option<Incident>>) -> Sentinel {
        Sentinel { listener, incidents, last_sent: None }
    }
}

impl Observer for Sentinel {
    fn event(&mut self, event: &Value) {
        self.listener.observe(event);
    }

    fn conclude(&mut self, execution: &Execution) {
        let &Execution { purpose, transaction, before, .. } = execution;
        let trace = self.listener.conclude();
        if !super::is_counted(execution) || trace.as_ref().is_ok_and(|trace| trace.breaches.is_empty()) {
            return;
        }
        let state = match self.last_sent.replace(before.ledger.clone()) {
            Some(last) => State::Changed(last.changes(&before.ledger)),
            None => State::Whole(before.ledger.accounts()),
        };
        let scene = (thread::current().id(), before.header.clone(), state);
        // Nobody listens any more once the node is stopping.
        _ = self.incidents.send(Some(Incident { purpose, transaction: transaction.clone(), trace, scene }));
    }
}

/// Loads the node's definition with a history laid over it, and gives the properties in its terms.
pub type Loader = Box<dyn FnOnce() -> Result<(Engine, Vec<Property>), Report> + Send>;

pub struct Reporter {
    pub properties: Vec<Property>,
    pub sources: SourceArguments,
    pub fork: String,
    pub chain_id: u64,
}

/// A machine that runs incidents again.
struct Rehearsal<'e> {
    evm: Evm<'e>,
    listener: Listener,
    ledgers: HashMap<ThreadId, Ledger>,
}

impl Reporter {
    /// The thread gives the number of runs that broke each property.
    pub fn start(self, incidents: Receiver<Option<Incident>>, load: Loader) -> JoinHandle<Vec<usize>> {
        thread::spawn(move || {
            let mut counts = vec![0; self.properties.len()];
            let mut incidents = incidents.into_iter().map_while(|incident| incident).peekable();
            // By the first incident, a suite has compiled its contracts. The working folder need not be a project.
            let project = incidents.peek().and_then(|_| self.sources.project_or_here().ok());
            let loaded =
                project.is_some().then(load).and_then(|loaded| loaded.inspect_err(output::diagnose).ok());
            let mut rehearsal =
                loaded.as_ref().and_then(|(engine, properties)| Rehearsal::new(engine, properties).ok());
            for Incident { purpose, transaction, trace, scene } in incidents {
                let again = rehearsal.as_mut().and_then(|it| it.run(&self, &transaction, scene).ok());
                match trace {
                    Ok(trace) => {
                        // A run that reads the hashes of earlier blocks may go another way the second time.
                        let trace = again.filter(|again| again.is_like(&trace)).unwrap_or(trace);
                        for breach in &trace.breaches {
                            counts[breach.property] += 1;
                            output::tell(|out| {
                                self.write(purpose, &transaction, &trace, breach, project.as_ref(), out)
                            });
                        }
                    }
                    Err(error) => output::diagnose(&error.into()),
                }
            }
            counts
        })
    }

    fn write(
        &self,
        purpose: Purpose,
        transaction: &Transaction,
        trace: &Trace,
        breach: &Breach,
        project: Option<&Project>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        match breach.property {
            0 => writeln!(out, "an `assert` failed")?,
            other => writeln!(out, "violated: {}", self.properties[other].text)?,
        }
        let to = transaction.to.map_or("that creates a contract".to_owned(), |to| format!("to {to:#x}"));
        let selector = transaction.to.and(transaction.data.get(..4)).map(Bytes::copy_from_slice);
        match purpose {
            Purpose::Mining(hash) => write!(out, "  in transaction {hash} {to}")?,
            Purpose::Call => write!(out, "  in a call {to}")?,
            Purpose::Estimate => write!(out, "  in an estimate of gas for a transaction {to}")?,
        }
        writeln!(out, "{}", selector.map(|selector| format!(", function {selector}")).unwrap_or_default())?;
        if let Some(culprit) = &breach.culprit {
            writeln!(out, "  by {}", Sighting::new(culprit, project))?;
        }
        let events = kite_monitor::Report::new(trace, project).to_string();
        events.lines().try_for_each(|line| writeln!(out, "  {line}"))
    }
}

impl<'e> Rehearsal<'e> {
    fn new(engine: &'e Engine, properties: &[Property]) -> Result<Rehearsal<'e>, Diagnostic> {
        let listener = Listener::new(engine.theory(), properties, Some(Historian::new(engine.theory())?))?;
        let observer = listener.clone();
        Ok(Rehearsal {
            evm: engine.start_observed(move |term| observer.observe(term))?,
            listener,
            ledgers: HashMap::new(),
        })
    }

    fn run(
        &mut self,
        chain: &Reporter,
        transaction: &Transaction,
        (worker, header, state): (ThreadId, Header, State),
    ) -> Result<Trace, Diagnostic> {
        let evm = &mut self.evm;
        let ledger = match (state, self.ledgers.remove(&worker)) {
            (State::Whole(accounts), _) => evm.ledger(&accounts)?,
            (State::Changed(changes), Some(mut ledger)) => {
                evm.patch(&mut ledger, &changes).map(|()| ledger)?
            }
            (State::Changed(_), None) => return Err(Diagnostic::error("the earlier accounts were lost")),
        };
        self.ledgers.insert(worker, ledger.clone());
        let tip = evm.genesis(evm.engine().fork(&chain.fork)?, chain.chain_id, header, ledger)?;
        let applied = evm.apply(&mut tip.reopen(), transaction, Bytes::new());
        applied.and(self.listener.conclude())
    }
}

/// Says how many runs broke each property, and gives whether the user's formula always held.
pub fn sum_up(counts: &[usize]) -> bool {
    let runs = |count| format!("{count} {}", if count == 1 { "run" } else { "runs" });
    let (asserts, violations) = (counts[0], counts.get(1).copied());
    if asserts > 0 {
        output::tell(|out| writeln!(out, "{} failed an `assert`", runs(asserts)));
    }
    match violations {
        None => {}
        Some(0) => output::tell(|out| writeln!(out, "the formula held on every run")),
        Some(count) => output::tell(|out| writeln!(out, "{} violated the formula", runs(count))),
    }
    violations.is_none_or(|count| count == 0)
}
