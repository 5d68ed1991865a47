//! Follows every path of one request, up to its ending or to the start of a stranger's code.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use kcore::{Diagnostic, SymbolId};
use kite_symbolic::algebra::Algebra;
use kite_symbolic::proof::{self, Loops, Observer, Used, Verdict};
use kite_symbolic::rewrite::{Limit, Limits, Rewriter, State};
use kite_symbolic::term::Term;

use super::paths::{Collector, Gap, Path, Paths, Stop, read_stop};
use super::symbols::Symbols;
use super::watch::Lens;
use crate::Finding;
use crate::annotations::Formula;
use crate::judge::unfinished;
use crate::loops::CodeLoops;
use crate::names::{Ending, Names};
use crate::verifier::Verifier;
use crate::words::two_to;

/// How many strangers one path of a call may call in turn.
pub const MOST_CALLS_OUT: usize = 12;
/// How often a path may split between two stops. A search cuts loops shorter, since it goes on from every path.
const PROOF_SPLITS: u32 = 64;
const SEARCH_SPLITS: u32 = 40;

pub struct Explorer<'a, 'o> {
    pub verifier: &'o Verifier<'a>,
    pub names: &'o Names,
    pub symbols: &'o Symbols,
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
        let (names, symbols) = (&verifier.names, &verifier.symbols);
        let (lens, hints, tolerated, effort) = Default::default();
        Explorer { verifier, names, symbols, rewriter, observer, lens, hints, tolerated, purpose, effort }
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
            symbols: self.symbols,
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

    /// Like [`Explorer::follow`], but up to the endings: a stranger replies without calling back. `on_call` may first
    /// change each state in which one is called, and is told whether that call is static.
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
        Some(read_stop(&self.rewriter, self.names, self.symbols, state)?.stop)
    }

    /// Lets any address that has no account in this state be a stranger's.
    pub fn admit(&self, state: &State, purpose: Purpose, may_create: bool) -> State {
        let most = match purpose {
            Purpose::Proof => two_to(256),
            Purpose::Search => Term::int(0),
        };
        let admitted = self.construct(
            self.symbols.admitted,
            &[most, may_create.into(), self.may_store_transiently(state).into()],
        );
        self.with_cell(
            state,
            self.symbols.strangers,
            self.construct(SymbolId::THEN, &[admitted, Term::EMPTY]),
        )
    }

    /// The state in a later block, and for a search also in its script.
    pub fn later(&mut self, state: &State, purpose: Purpose) -> Result<State, Diagnostic> {
        let (state, request) = match purpose {
            Purpose::Proof => (state.clone(), self.construct(self.symbols.any_later_block, &[])),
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
}
