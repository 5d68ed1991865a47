//! Looks for a shortest sequence of calls that fails, breadth first. A call back counts as a call.

use std::collections::{BTreeSet, HashSet};

use alloy_json_abi::Function;
use itertools::Itertools;
use kcore::Diagnostic;
use kite_symbolic::algebra::Substitution;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::Term;

use super::accounts::Account;
use super::calls::{Caller, Inputs};
use super::explorer::{Explorer, MOST_CALLS_OUT, Purpose};
use super::invariant::Invariant;
use super::paths::{Gap, Path, Paths, Stop};
use super::scene::Beginning;
use super::targets::{Entry, Key, Targets};
use crate::deployment::Deployment;
use crate::names::Ending;
use crate::{Test, Violation};

#[derive(Clone, Copy)]
pub enum Goal<'p> {
    /// It fails, or an assertion does in any transaction.
    Invariant(Invariant<'p>),
    /// That of a monitor fails anywhere, or only in the suspects.
    Assertion { are_suspects_all: bool },
    /// An assertion fails in this entry.
    Entry(Key),
    /// One fails in the constructor.
    Constructor,
}

pub struct Search<'s, 'p> {
    pub test: &'s Test<'p>,
    pub deployment: &'s Deployment,
    pub goal: Goal<'s>,
    /// The entries at which a proof failed. They go first, and are also given inputs that the ABI does not allow.
    pub suspects: BTreeSet<Key>,
    pub found: Found,
}

#[derive(Default)]
pub struct Found {
    pub violation: Option<Violation>,
    /// Every sequence of so many calls has been tried.
    pub depth: Option<usize>,
    /// Why some paths were not followed, or why one that seems to fail is no violation.
    pub gap: Option<Gap>,
}

/// A state between two transactions, or one that waits for a stranger.
#[derive(Clone)]
struct Node<'s, 'p> {
    /// Its values are the configurations from which the calls that are under way began.
    state: State,
    targets: &'s Targets<'p>,
    /// Those calls, from the outermost.
    within: Vec<Key>,
    calls_out: usize,
}

/// The nodes that one more call leads to, and the states that have been met before.
#[derive(Default)]
struct Frontier<'s, 'p> {
    nodes: Vec<Node<'s, 'p>>,
    seen: HashSet<Vec<Term>>,
}

impl<'s, 'p> Search<'s, 'p> {
    /// An error ends it early, with what has been found so far.
    pub fn run(
        &mut self,
        explorer: &mut Explorer,
        beginning: &'s Beginning<'p>,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        let mut frontier = Frontier::default();
        self.found.gap.clone_from(&beginning.gap);
        if let Goal::Constructor | Goal::Assertion { .. } = self.goal {
            beginning.failures.iter().try_for_each(|path| self.try_failure(explorer, &path.state, None))?;
        }
        if let Goal::Constructor = self.goal {
            self.found.depth = Some(0);
            return Ok(());
        }
        for scene in &beginning.scenes {
            let node = Node {
                state: scene.state.clone(),
                targets: &scene.targets,
                within: Vec::new(),
                calls_out: 0,
            };
            self.rest(explorer, node, &mut frontier)?;
        }
        for calls in 1..=depth {
            self.found.depth = Some(calls - 1);
            let nodes = std::mem::take(&mut frontier.nodes);
            let mut moves: Vec<_> = nodes.iter().flat_map(|node| self.moves(node, calls == depth)).collect();
            moves.sort_by_key(|(_, entry, inputs)| {
                (!self.suspects.contains(&entry.key()), *inputs == Inputs::Any)
            });
            for (node, entry, inputs) in moves {
                if self.found.violation.is_some() {
                    return Ok(());
                }
                let known = frontier.nodes.len();
                self.call(explorer, node, entry, inputs, &mut frontier)?;
                if inputs == Inputs::Any {
                    frontier.nodes.truncate(known);
                }
            }
            if frontier.nodes.is_empty() {
                break;
            }
        }
        self.found.depth = Some(depth);
        Ok(())
    }

    fn moves<'n>(
        &self,
        node: &'n Node<'s, 'p>,
        is_last: bool,
    ) -> Vec<(&'n Node<'s, 'p>, &'s Entry<'p>, Inputs)> {
        let is_useful = |entry: &&Entry| match self.goal {
            Goal::Entry(key) => {
                entry.key() == key || (!entry.only_reads() && (!is_last || node.within.contains(&key)))
            }
            Goal::Assertion { are_suspects_all } => {
                let may_fail = !are_suspects_all || self.suspects.contains(&entry.key());
                let nothing_follows = is_last && node.within.is_empty();
                may_fail || !(entry.only_reads() || nothing_follows)
            }
            _ => !entry.only_reads(),
        };
        let moves = node.targets.entries.iter().filter(is_useful).flat_map(|entry| {
            let is_suspect = node.within.is_empty() && self.suspects.contains(&entry.key());
            [Inputs::WellFormed]
                .into_iter()
                .chain(is_suspect.then_some(Inputs::Any))
                .map(move |inputs| (node, entry, inputs))
        });
        moves.collect()
    }

    fn call(
        &mut self,
        explorer: &mut Explorer,
        node: &Node<'s, 'p>,
        entry: &Entry,
        inputs: Inputs,
        frontier: &mut Frontier<'s, 'p>,
    ) -> Result<(), Diagnostic> {
        let (algebra, mut node) = (explorer.algebra(), node.clone());
        let caller = if node.within.is_empty() {
            node.state = explorer.later(&node.state, Purpose::Search)?;
            Caller::Sender
        } else {
            // A transaction's origin has no code.
            let [stranger, origin] = [explorer.symbols.address, explorer.symbols.origin]
                .map(|it| explorer.cell(&node.state.term, it));
            node.state = explorer.restricted(&node.state, &algebra.not(&algebra.equal(&stranger, &origin)));
            Caller::Stranger(Some(stranger))
        };
        let starts = node.state.values.iter().take(node.within.len()).chain([&node.state.term]);
        node.state.values = starts.cloned().collect();
        node.within.push(entry.key());
        for (state, request) in explorer.calls(&node.state, (node.targets, entry), &caller, inputs)? {
            let paths = explorer.follow(&state, &request)?;
            self.take(explorer, &node, paths, frontier)?;
        }
        Ok(())
    }

    /// Takes the paths that go on from a node. Those with the least to say of strangers come first.
    fn take(
        &mut self,
        explorer: &mut Explorer,
        node: &Node<'s, 'p>,
        mut paths: Paths,
        frontier: &mut Frontier<'s, 'p>,
    ) -> Result<(), Diagnostic> {
        paths.gap.into_iter().for_each(|gap| self.note(gap));
        paths.found.sort_by_key(|path| explorer.cell(&path.state.term, explorer.symbols.script).size());
        for path in paths.found {
            let (fails, Path { stop, state, .. }) = (explorer.fails(&path), path);
            let mut node = Node { state, ..node.clone() };
            match stop {
                _ if self.found.violation.is_some() => break,
                Stop::Foreign { is_static } => self.wait(explorer, node, is_static, frontier)?,
                _ if fails && self.counts_failure(&node) => self.try_failure(explorer, &node.state, None)?,
                Stop::Ended(Ending::Returned) => {
                    node.within.pop();
                    if is_unchanged(explorer, &node) {
                        continue;
                    }
                    match explorer.stop(&node.state) {
                        Some(Stop::Foreign { is_static }) => {
                            self.wait(explorer, node, is_static, frontier)?
                        }
                        _ => self.rest(explorer, node, frontier)?,
                    }
                }
                Stop::Ended(_) => {}
            }
        }
        Ok(())
    }

    fn counts_failure(&self, node: &Node) -> bool {
        match self.goal {
            Goal::Entry(key) => node.within.last() == Some(&key),
            Goal::Assertion { .. } => true,
            _ => node.within.len() == 1,
        }
    }

    /// A stranger may call back, which is left for the next round, or reply at once.
    fn wait(
        &mut self,
        explorer: &mut Explorer,
        mut node: Node<'s, 'p>,
        is_static: bool,
        frontier: &mut Frontier<'s, 'p>,
    ) -> Result<(), Diagnostic> {
        if !is_static || matches!(self.goal, Goal::Entry(_) | Goal::Assertion { .. }) {
            frontier.nodes.push(node.clone());
        }
        if node.calls_out == MOST_CALLS_OUT {
            self.note(Gap::Loop);
            return Ok(());
        }
        node.calls_out += 1;
        let paths = explorer.follow(&node.state, &explorer.hand_back())?;
        self.take(explorer, &node, paths, frontier)
    }

    /// A transaction has ended. Unless the state is an old one, the invariant is checked, then and at any later time.
    fn rest(
        &mut self,
        explorer: &mut Explorer,
        node: Node<'s, 'p>,
        frontier: &mut Frontier<'s, 'p>,
    ) -> Result<(), Diagnostic> {
        let state = without_idle_waits(explorer, node.state)?;
        if !frontier.seen.insert(identity(explorer, &state)) {
            return Ok(());
        }
        if let Goal::Invariant(invariant) = self.goal {
            let later = explorer.later(&state, Purpose::Search)?;
            self.examine(explorer, &later, invariant)?;
        }
        frontier.nodes.push(Node { state, calls_out: 0, ..node });
        Ok(())
    }

    fn examine(
        &mut self,
        explorer: &mut Explorer,
        state: &State,
        invariant: Invariant,
    ) -> Result<(), Diagnostic> {
        match invariant {
            Invariant::Function(function) => {
                let paths = explorer.run_invariant(state, function)?;
                paths.gap.into_iter().for_each(|gap| self.note(gap));
                let mut failures = paths.found.iter().filter(|path| path.fails_invariant());
                failures.try_for_each(|path| self.try_failure(explorer, &path.state, Some(function)))
            }
            Invariant::Formula(formula) => {
                let formula = explorer.formula(state, formula)?;
                let failure = explorer.restricted(state, &explorer.algebra().not(&formula));
                self.try_failure(explorer, &failure, None)
            }
        }
    }

    /// `invariant` is the function that has failed, if one has.
    fn try_failure(
        &mut self,
        explorer: &mut Explorer,
        state: &State,
        invariant: Option<&Function>,
    ) -> Result<(), Diagnostic> {
        if self.found.violation.is_none() && explorer.is_possible(state) {
            match explorer.violation(state, invariant, self.test, self.deployment)? {
                Ok(violation) => self.found.violation = Some(violation),
                Err(lack) => {
                    self.note(Gap::Obstacle(format!("some sequence of calls seems to fail, but {lack}")))
                }
            }
        }
        Ok(())
    }

    /// The first obstacle counts for more than any loop.
    fn note(&mut self, gap: Gap) {
        if !matches!(self.found.gap, Some(Gap::Obstacle(_))) {
            self.found.gap = Some(gap);
        }
    }
}

/// All of a configuration that a later call can tell, but the time.
fn lasting(explorer: &Explorer, configuration: &Term) -> Vec<Term> {
    let accounts = match explorer.accounts(configuration) {
        Ok(accounts) => (accounts.into_iter())
            .flat_map(|(address, Account { nonce, balance, program, storage })| {
                [explorer.address(&address), nonce, balance, program, storage]
            })
            .collect(),
        Err(_) => vec![explorer.cell(configuration, explorer.names.evm.accounts)],
    };
    explorer.symbols.lasting.iter().map(|&cell| explorer.cell(configuration, cell)).chain(accounts).collect()
}

/// Whether the call that has just returned has made no difference.
fn is_unchanged(explorer: &Explorer, node: &Node) -> bool {
    let (start, end) = (&node.state.values[node.within.len()], &node.state.term);
    let transient = |configuration| explorer.cell(configuration, explorer.symbols.transient);
    let clocks = [explorer.names.evm.timestamp, explorer.names.evm.number];
    lasting(explorer, start) == lasting(explorer, end)
        && clocks.into_iter().all(|clock| explorer.cell(start, clock) == explorer.cell(end, clock))
        && (node.within.is_empty() || transient(start) == transient(end))
}

fn time(explorer: &Explorer, state: &State) -> [Term; 2] {
    [explorer.names.evm.timestamp, explorer.names.evm.number].map(|cell| explorer.cell(&state.term, cell))
}

/// A wait that nothing depends on is taken to be none, since any later call may wait as long.
fn without_idle_waits(explorer: &mut Explorer, mut state: State) -> Result<State, Diagnostic> {
    let (algebra, zero) = (explorer.algebra(), explorer.word(Term::int(0)));
    let (held, conjuncts) = (lasting(explorer, &state.term), state.path.conjuncts());
    let is_idle = |wait: &Term| {
        let none = Substitution::from_iter([(wait.clone(), zero.clone())]);
        let allows_none = |conjunct: &Term| {
            !conjunct.contains(wait) || algebra.plain().substitute(conjunct, &none).is_true()
        };
        wait.sort() == zero.sort()
            && !held.iter().any(|term| term.contains(wait))
            && conjuncts.iter().all(allows_none)
    };
    let idle = time(explorer, &state).iter().flat_map(Term::variables).filter(is_idle).collect_vec();
    explorer.rewriter.enter(&state.path);
    explorer.rewriter.assume(&mut state, &algebra.all(idle.iter().map(|wait| algebra.equal(wait, &zero))))?;
    Ok(state)
}

/// What lasts of a state, with the conditions that bear on it. The variables are named by their order, so that it is
/// the same however the state was reached.
fn identity(explorer: &Explorer, state: &State) -> Vec<Term> {
    let mut terms = [lasting(explorer, &state.term), time(explorer, state).into()].concat();
    let mut variables = terms.iter().flat_map(Term::variables).unique().collect_vec();
    let (mut others, mut relevant) = (state.path.conjuncts(), Vec::new());
    while let Some(at) = others.iter().position(|it| it.variables().iter().any(|own| variables.contains(own)))
    {
        variables = variables.into_iter().chain(others[at].variables()).unique().collect();
        relevant.push(others.remove(at));
    }
    let algebra = explorer.algebra();
    terms.push(algebra.all(relevant));
    let renamed = |(index, variable): (usize, Term)| {
        (variable.clone(), Term::variable(&index.to_string(), variable.sort()))
    };
    let names: Substitution = variables.into_iter().enumerate().map(renamed).collect();
    terms.iter().map(|term| algebra.plain().substitute(term, &names)).collect()
}
