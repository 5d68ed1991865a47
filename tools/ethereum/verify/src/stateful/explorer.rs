//! Follows every path of one request, up to its ending or to the start of a stranger's code.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use alloy_primitives::Address;
use kcore::{CellId, Diagnostic, Hook, SortId, SymbolId, Value};
use kite_symbolic::algebra::Algebra;
use kite_symbolic::proof::{self, Judge, Loops, Observer, Used, Verdict};
use kite_symbolic::rewrite::{Halting, Limit, Limits, Rewriter, State};
use kite_symbolic::term::Term;

use super::watch::Lens;
use super::words::Words;
use crate::Finding;
use crate::annotations::Formula;
use crate::arguments::two_to;
use crate::judge::{describe, unfinished};
use crate::loops::CodeLoops;
use crate::names::{Ending, Names};
use crate::verifier::Verifier;

/// How many strangers one path of a call may call in turn.
pub const MOST_CALLS_OUT: usize = 12;
/// How often a path may split between two stops. A search cuts loops shorter, since it goes on from every path.
const PROOF_SPLITS: u32 = 64;
const SEARCH_SPLITS: u32 = 40;

pub struct Explorer<'a, 'o> {
    pub verifier: &'o Verifier<'a>,
    pub names: &'o Names,
    pub words: &'o Words,
    /// For the questions between requests. Its limit on time is for them all.
    pub rewriter: Rewriter<'a>,
    pub observer: &'o mut dyn Observer,
    pub lens: Option<Arc<Lens>>,
    /// What a monitor offers to loops.
    hints: Vec<Formula>,
    /// The notes of the assertions for whose sake no better invariant of a loop is looked for.
    tolerated: BTreeSet<usize>,
    purpose: Purpose,
    effort: Effort,
}

#[derive(Clone, Default)]
pub struct Effort {
    pub paths: u64,
    pub steps: u64,
    pub solver_queries: u64,
    pub used: Used,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The ending has been taken out of `<k>`.
    Ended(Ending),
    /// A stranger's code is about to run.
    Foreign { is_static: bool },
}

#[derive(Clone)]
pub struct Path {
    pub stop: Stop,
    /// The item that said how it stopped.
    pub item: Term,
    pub state: State,
}

#[derive(Default)]
pub struct Paths {
    pub found: Vec<Path>,
    /// Why those may not be all.
    pub gap: Option<Gap>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Gap {
    #[error("a loop was cut off")]
    Loop,
    #[error("{0}")]
    Obstacle(String),
}

/// How closely the world is modelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It covers all that can happen.
    Proof,
    /// It has only what a replay can bring about.
    Search,
}

impl Effort {
    pub fn shown_in(&self, finding: Finding) -> Finding {
        Finding { paths: self.paths, steps: self.steps, solver_queries: self.solver_queries, ..finding }
    }

    pub fn add(&mut self, other: Effort) {
        self.paths += other.paths;
        self.steps += other.steps;
        self.solver_queries += other.solver_queries;
        self.used.lemmas.extend(other.used.lemmas);
        self.used.assumed_defined.extend(other.used.assumed_defined);
        self.used.ideal_hashes.extend(other.used.ideal_hashes);
    }
}

impl Paths {
    pub fn all(self) -> Result<Vec<Path>, Diagnostic> {
        self.gap.map_or(Ok(self.found), |gap| Err(Diagnostic::error(gap.to_string())))
    }
}

impl<'a, 'o> Explorer<'a, 'o> {
    pub fn new(
        verifier: &'o Verifier<'a>,
        earlier: Option<&Algebra>,
        (purpose, time): (Purpose, Option<Duration>),
        observer: &'o mut dyn Observer,
    ) -> Explorer<'a, 'o> {
        let limits = verifier.settings.limits;
        let limits = Limits {
            time,
            depth: limits.depth.min(if purpose == Purpose::Proof { PROOF_SPLITS } else { SEARCH_SPLITS }),
            ..limits
        };
        let mut rewriter = Rewriter::for_proof(verifier.rules, earlier, &limits);
        rewriter.solver.stop_on(observer.interrupt());
        let (names, words) = (&verifier.names, &verifier.words);
        let (lens, hints, tolerated, effort) = Default::default();
        Explorer { verifier, names, words, rewriter, observer, lens, hints, tolerated, purpose, effort }
    }

    /// For states that have a monitor.
    pub fn through(self, lens: Lens) -> Explorer<'a, 'o> {
        let lens = Arc::new(lens);
        let hints = lens.monitor.hints.iter().map(|hint| Formula::of_hint(hint, &lens)).collect();
        let tolerated = lens.monitor.claims.iter().filter_map(|claim| claim.tested).collect();
        Explorer { lens: Some(lens), hints, tolerated, ..self }
    }

    /// The note of the monitor's assertion that a path has failed.
    pub fn broken(&self, path: &Path) -> Option<usize> {
        self.lens.as_ref()?.broken(&path.item)
    }

    /// Under a monitor, the code's own assertions are only reverts.
    pub fn fails(&self, path: &Path) -> bool {
        path.stop == Stop::Ended(Ending::Violated) && (self.lens.is_none() || self.broken(path).is_some())
    }

    pub fn effort(&self) -> Effort {
        let solver_queries = self.effort.solver_queries + self.rewriter.solver.queries();
        Effort { solver_queries, ..self.effort.clone() }
    }

    /// Puts `request` before what is left in `<k>`. An error is a limit on the whole test.
    pub fn follow(&mut self, state: &State, request: &Term) -> Result<Paths, Diagnostic> {
        let k = self.construct(SymbolId::THEN, &[request.clone(), self.cell(&state.term, self.names.evm.k)]);
        let start = self.with_cell(state, self.names.evm.k, k);
        if self.purpose == Purpose::Search || self.hints.is_empty() {
            let (unrolled, _) = self.explore(start.clone(), false)?;
            if self.purpose == Purpose::Search || !matches!(unrolled.gap, Some(Gap::Loop)) {
                return Ok(unrolled);
            }
        }
        loop {
            match self.explore(start.clone(), true)? {
                (Paths { gap: Some(_), .. }, Some(culprit)) => _ = self.tolerated.insert(culprit),
                (paths, _) => return Ok(paths),
            }
        }
    }

    /// If it `cuts_loops`, the paths stand for more than runs reach. It then has their invariants strengthened until
    /// only tolerated assertions of a monitor fail, and gives the note of one for which that was in vain.
    fn explore(&mut self, mut start: State, cuts_loops: bool) -> Result<(Paths, Option<usize>), Diagnostic> {
        let mut rewriter = self.rewriter.sibling();
        rewriter.restrict(&mut start, &Term::TRUE);
        let loops = cuts_loops.then(|| CodeLoops::new(self.verifier, &self.hints)).transpose()?;
        let mut collector = Collector {
            names: self.names,
            words: self.words,
            lens: self.lens.as_deref(),
            tolerated: cuts_loops.then_some(&self.tolerated),
            culprit: None,
            paths: Paths::default(),
        };
        let loops = loops.as_ref().map(|loops| loops as &dyn Loops);
        let outcome = proof::prove_from(rewriter, vec![start], &mut collector, loops, self.observer);
        self.rewriter.check_limits()?;
        let Collector { mut paths, culprit, .. } = collector;
        match outcome.verdict {
            Verdict::Proved | Verdict::Vacuous => {}
            Verdict::Bounded(Limit::Depth) => _ = paths.gap.get_or_insert(Gap::Loop),
            _ => _ = paths.gap.get_or_insert_with(|| Gap::Obstacle(unfinished(&outcome))),
        }
        let (steps, solver_queries) = (outcome.counts.steps, outcome.counts.solver_queries);
        self.effort.add(Effort {
            paths: paths.found.len() as u64,
            steps,
            solver_queries,
            used: outcome.used,
        });
        Ok((paths, culprit))
    }

    /// The same, up to the endings, where no stranger calls back. `on_call` may first change each state in which one is
    /// called, and is told whether that call is static.
    pub fn finish(
        &mut self,
        state: &State,
        request: &Term,
        mut on_call: impl FnMut(&mut Self, State, bool) -> Result<State, Diagnostic>,
    ) -> Result<Paths, Diagnostic> {
        let (mut ended, mut pending) = (Paths::default(), vec![(state.clone(), request.clone(), 0)]);
        while let Some((state, request, calls)) = pending.pop() {
            let Paths { found, gap } = self.follow(&state, &request)?;
            ended.gap = ended.gap.or(gap);
            for path in found {
                match path.stop {
                    Stop::Ended(_) => ended.found.push(path),
                    Stop::Foreign { .. } if calls == MOST_CALLS_OUT => {
                        return Ok(Paths { gap: ended.gap.or(Some(Gap::Loop)), ..ended });
                    }
                    Stop::Foreign { is_static } => {
                        pending.push((on_call(self, path.state, is_static)?, self.hand_back(), calls + 1));
                    }
                }
            }
        }
        Ok(ended)
    }

    /// Where a state is that a call back has just returned to.
    pub fn stop(&self, state: &State) -> Option<Stop> {
        Some(read_stop(&self.rewriter, self.names, self.words, state)?.stop)
    }

    /// Lets strangers into a state.
    pub fn admit(&self, state: &State, purpose: Purpose, may_create: bool) -> State {
        let most = match purpose {
            Purpose::Proof => two_to(256),
            Purpose::Search => Term::int(0),
        };
        let admitted = self.construct(
            self.words.admitted,
            &[most, may_create.into(), self.may_store_transiently(state).into()],
        );
        self.with_cell(state, self.words.strangers, self.construct(SymbolId::THEN, &[admitted, Term::EMPTY]))
    }

    /// The state in a later block, and for a search also in its script.
    pub fn later(&mut self, state: &State, purpose: Purpose) -> Result<State, Diagnostic> {
        let (state, request) = match purpose {
            Purpose::Proof => (state.clone(), self.construct(self.words.any_later_block, &[])),
            Purpose::Search => {
                let waits = ["seconds", "blocks"].map(|name| self.fresh_word(name));
                let algebra = self.algebra();
                let bounds =
                    algebra.all(waits.iter().map(|wait| algebra.less(&self.number(wait), &two_to(60))));
                (self.restricted(state, &bounds), self.performing(self.names.requests.pass_time, &waits))
            }
        };
        let only = self.follow(&state, &request)?.all()?.pop();
        only.map(|path| path.state).ok_or_else(|| Diagnostic::error("its assumptions cannot hold"))
    }

    /// A state that has no work left, not even that of the calls that it was within.
    pub fn idle(&self, state: &State) -> State {
        self.with_cell(state, self.names.evm.k, Term::EMPTY)
    }

    pub fn restricted(&mut self, state: &State, formula: &Term) -> State {
        let mut state = state.clone();
        self.rewriter.restrict(&mut state, formula);
        state
    }

    pub fn entails(&mut self, state: &State, formula: &Term) -> bool {
        self.rewriter.enter(&state.path);
        self.settle(|rewriter| rewriter.entails(formula))
    }

    /// False only if no run takes a state's path.
    pub fn is_possible(&mut self, state: &State) -> bool {
        !self.settle(|rewriter| !rewriter.may_hold(&state.path))
    }

    /// Asks again with more effort, for as long as that may turn the answer to true.
    fn settle(&mut self, question: impl Fn(&mut Rewriter) -> bool) -> bool {
        let mut answer = false;
        for round in 0..=self.rewriter.limits.solver_rounds {
            let unsettled = self.rewriter.solver.unsettled();
            self.rewriter.solver.round = round;
            answer = question(&mut self.rewriter);
            if answer || self.rewriter.solver.unsettled() == unsettled {
                break;
            }
        }
        self.rewriter.solver.round = 0;
        answer
    }

    pub fn cell(&self, configuration: &Term, cell: CellId) -> Term {
        self.rewriter
            .cell(configuration, cell)
            .expect("no rule makes a cell with others in it unknown")
            .clone()
    }

    pub fn with_cell(&self, state: &State, cell: CellId, content: Term) -> State {
        let term = self.rewriter.with_cell(&state.term, cell, content);
        State { term: term.expect("no rule makes a cell with others in it unknown"), ..state.clone() }
    }

    pub fn algebra(&self) -> Algebra {
        self.rewriter.algebra.clone()
    }

    pub fn construct(&self, symbol: SymbolId, arguments: &[Term]) -> Term {
        self.rewriter.algebra.construct(symbol, arguments)
    }

    pub fn builtin(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Term {
        self.rewriter.algebra.plain().builtin(hook, sort, arguments).term
    }

    /// A request that is noted in the script.
    pub fn performing(&self, request: SymbolId, arguments: &[Term]) -> Term {
        self.construct(self.words.perform, &[self.construct(request, arguments)])
    }

    pub fn hand_back(&self) -> Term {
        self.construct(self.words.hand_back, &[])
    }

    pub fn fresh_word(&self, name: &str) -> Term {
        self.rewriter.algebra.fresh(name, self.names.word)
    }

    pub fn fresh_address(&self, name: &str) -> Term {
        self.rewriter.algebra.fresh(name, self.rewriter.signature().symbols[self.names.evm.address].sort)
    }

    pub fn address(&self, address: &Address) -> Term {
        self.rewriter.algebra.value(&self.names.evm.address(address))
    }

    pub fn bytes(&self, bytes: &[u8]) -> Term {
        self.rewriter.algebra.value(&Value::bytes(bytes))
    }

    /// The unsigned value of a word or an address.
    pub fn number(&self, word: &Term) -> Term {
        self.builtin(Hook::MintUvalue, SortId::INT, std::slice::from_ref(word))
    }

    pub fn word(&self, number: Term) -> Term {
        self.builtin(Hook::MintInteger, self.names.word, &[number])
    }
}

fn read_stop(rewriter: &Rewriter, names: &Names, words: &Words, state: &State) -> Option<Path> {
    let [item, rest] = rewriter.cell(&state.term, names.evm.k)?.arguments() else { return None };
    if item.head()? == words.foreign {
        let stop = Stop::Foreign { is_static: item.arguments().first()?.as_bool()? };
        return Some(Path { stop, item: item.clone(), state: state.clone() });
    }
    let ending = names.ending(item.head()?).filter(|&ending| ending != Ending::Unsupported)?;
    let term = rewriter.with_cell(&state.term, names.evm.k, rest.clone())?;
    Some(Path { stop: Stop::Ended(ending), item: item.clone(), state: State { term, ..state.clone() } })
}

struct Collector<'n> {
    names: &'n Names,
    words: &'n Words,
    lens: Option<&'n Lens>,
    /// With none, all are.
    tolerated: Option<&'n BTreeSet<usize>>,
    /// The last assertion to fail that is not.
    culprit: Option<usize>,
    paths: Paths,
}

impl Judge for Collector<'_> {
    fn accepts(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let Some(path) = read_stop(rewriter, self.names, self.words, state) else { return Ok(false) };
        let broken = self.lens.and_then(|lens| lens.broken(&path.item));
        if broken.zip(self.tolerated).is_some_and(|(note, tolerated)| !tolerated.contains(&note)) {
            self.culprit = broken;
            return Ok(false);
        }
        self.paths.found.push(path);
        Ok(true)
    }

    fn refutes(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let item = rewriter.cell(&state.term, self.names.evm.k).and_then(|k| k.arguments().first());
        let next = item.and_then(Term::head);
        if let Some((lens, item)) = self.lens.zip(item) {
            if lens.broken(item).is_some() {
                return Ok(false);
            } else if next.and_then(|head| self.names.ending(head)) == Some(Ending::Unsupported)
                && let Some(refusal) = lens.refusal(item)
            {
                self.paths.gap = Some(Gap::Obstacle(refusal.clone()));
                return Ok(false);
            }
        }
        let deed = if next == Some(self.words.borrows_unknown_code) {
            "runs unknown code as its own".to_owned()
        } else if next == Some(self.words.creates_contract) {
            "creates a contract".to_owned()
        } else {
            describe(rewriter, self.names, state)
        };
        self.paths.gap = Some(Gap::Obstacle(format!("a call {deed}")));
        Ok(false)
    }
}
