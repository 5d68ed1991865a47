//! Proves invariants for any number of calls.
//!
//! A *closure* of a state is an envelope around it, with some invariants, that no call leads out of. Invariants that
//! a call breaks are dropped until the others hold together, which is Houdini's algorithm.
//!
//! While a stranger is called, it can take the state anywhere in that state's closure. If the state lies in a closure
//! that is being worked out, that one serves: this is an induction on how deeply calls back are nested.

use std::collections::{BTreeMap, BTreeSet};

use kcore::Diagnostic;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::Term;

use super::calls::{Caller, Inputs};
use super::closure::Closure;
use super::envelope::{Envelope, ReadSlots};
use super::explorer::{Explorer, Purpose};
use super::invariant::Invariant;
use super::paths::Stop;
use super::targets::Targets;
use crate::names::Ending;

/// How many closures may be worked out within one another.
const MOST_LEVELS: usize = 3;
/// How often the proof starts again, having learnt of more slots that may be kept.
const MOST_ATTEMPTS: usize = 3;

/// The entries in which an assertion may fail, each with its note if it is a monitor's.
type Failing = BTreeSet<(usize, Option<usize>)>;

/// What one state's closure shows. Entries and invariants are given by their positions.
#[derive(Clone, Default)]
pub struct Conclusion {
    /// The invariants that were not shown to hold, each with the reason.
    pub dropped: BTreeMap<usize, String>,
    pub failing: Failing,
    /// The guesses that hold, less those that follow from the others.
    pub guessed: Vec<usize>,
    /// The entries that may break an invariant.
    pub breaking: BTreeSet<usize>,
    /// The invariants whose every path is discarded at the start.
    pub vacuous: BTreeSet<usize>,
    pub has_counter: bool,
    pub has_strangers: bool,
}

struct Induction<'t, 'p> {
    targets: &'t Targets<'p>,
    invariants: &'t [Invariant<'t>],
    /// How many of them are no guesses.
    stated: usize,
    /// The closures that are being worked out. A state's values are the configurations from which the calls that it is
    /// within began, one for each.
    levels: Vec<Closure>,
    read: ReadSlots,
    conclusion: Conclusion,
}

/// What the calls of one entry do from every state of a closure.
#[derive(Default)]
struct Round {
    ends: Vec<State>,
    failing: Failing,
    calls_out: bool,
}

/// Whether strangers call back. An envelope is first loosened without that, or no state would lie in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reentry {
    Ignored,
    Followed,
}

/// So many of the invariants are stated, and the rest are guesses. An assertion that fails in a call back counts too,
/// but as in forge not under a test's invariants.
pub fn induce(
    explorer: &mut Explorer,
    state: &State,
    targets: &Targets,
    (invariants, stated): (&[Invariant], usize),
) -> Result<Conclusion, Diagnostic> {
    let state = explorer.between_transactions(state);
    let state = State { values: [].into(), ..explorer.admit(&state, Purpose::Proof, false) };
    let mut induction = Induction {
        targets,
        invariants,
        stated,
        levels: Vec::new(),
        read: ReadSlots::default(),
        conclusion: Conclusion::default(),
    };
    for _ in 0..MOST_ATTEMPTS {
        let read = induction.read.clone();
        induction.attempt(explorer, &state)?;
        let Conclusion { dropped, failing, .. } = &induction.conclusion;
        if induction.read == read || (dropped.is_empty() && failing.is_empty()) {
            break;
        }
    }
    Ok(induction.conclusion)
}

impl Induction<'_, '_> {
    fn attempt(&mut self, explorer: &mut Explorer, state: &State) -> Result<(), Diagnostic> {
        self.conclusion = Conclusion::default();
        let mut holding = Vec::new();
        for (index, &invariant) in self.invariants.iter().enumerate() {
            let Invariant::Function(function) = invariant else {
                match explorer.holds(state, invariant)? {
                    true => holding.push(index),
                    false => _ = self.conclusion.dropped.insert(index, "it may fail at the start".to_owned()),
                }
                continue;
            };
            let paths = explorer.run_invariant(state, function)?;
            if !explorer.all_pass(&paths) {
                let reason = paths.gap.map_or("it may fail at the start".to_owned(), |gap| gap.to_string());
                self.conclusion.dropped.insert(index, reason);
            } else if paths.found.iter().any(|path| path.stop == Stop::Ended(Ending::Returned)) {
                holding.push(index);
            } else {
                // A later state may meet its assumptions, and break it.
                self.conclusion.vacuous.insert(index);
                holding.push(index);
            }
        }
        let state = explorer.later(state, Purpose::Proof)?;
        let (closure, failing) = self.close(explorer, &state, holding)?;
        (self.conclusion.has_counter, self.conclusion.failing) = (closure.envelope.has_counter(), failing);
        self.conclusion.guessed = self.telling(explorer, &closure, &state)?;
        Ok(())
    }

    /// The guesses of a closure that say more than its envelope and its other invariants.
    fn telling(
        &self,
        explorer: &mut Explorer,
        closure: &Closure,
        state: &State,
    ) -> Result<Vec<usize>, Diagnostic> {
        if closure.invariants.iter().all(|&index| index < self.stated) {
            return Ok(Vec::new());
        }
        let (state, mut kept) = (closure.envelope.generalise(explorer, state)?, BTreeMap::new());
        for &index in &closure.invariants {
            kept.insert(index, explorer.condition(&state, self.invariants[index])?.0);
        }
        for index in closure.invariants.iter().rev().filter(|&&index| index >= self.stated) {
            let (algebra, Some(formula)) = (explorer.algebra(), kept.remove(index)) else { continue };
            let others = explorer.restricted(&state, &algebra.all(kept.values().cloned()));
            if !explorer.entails(&others, &formula) {
                kept.insert(*index, formula);
            }
        }
        Ok(kept.into_keys().filter(|&index| index >= self.stated).collect())
    }

    /// The closure of a state in which these invariants hold, and the entries in which an assertion may fail.
    fn close(
        &mut self,
        explorer: &mut Explorer,
        state: &State,
        invariants: Vec<usize>,
    ) -> Result<(Closure, Failing), Diagnostic> {
        let envelope = Envelope::point(explorer, state, self.levels.is_empty())?;
        self.levels.push(Closure { envelope, invariants, is_tidy: true });
        let (mut rounds, mut reentry) = (BTreeMap::new(), Reentry::Ignored);
        loop {
            let start = self.stabilise(explorer, state, &mut rounds, reentry)?;
            if reentry == Reentry::Ignored && rounds.values().any(|round| round.calls_out) {
                (reentry, self.conclusion.has_strangers) = (Reentry::Followed, true);
                rounds.retain(|_, round| !round.calls_out);
            } else if self.weed(explorer, &start, &rounds)? {
                rounds.clear();
            } else {
                let closure = self.levels.pop().expect("it was pushed above");
                return Ok((closure, rounds.into_values().flat_map(|round| round.failing).collect()));
            }
        }
    }

    /// Loosens the last closure until each entry has a round that stays within its envelope. Gives their first state.
    fn stabilise(
        &mut self,
        explorer: &mut Explorer,
        state: &State,
        rounds: &mut BTreeMap<usize, Round>,
        reentry: Reentry,
    ) -> Result<State, Diagnostic> {
        let (level, entries) = (self.levels.len() - 1, &self.targets.entries);
        let mut start = self.start(explorer, state)?;
        for (index, entry) in entries.iter().enumerate().cycle() {
            if rounds.len() == entries.len() {
                break;
            } else if rounds.contains_key(&index) {
                continue;
            }
            let within = |error: Diagnostic| match level {
                0 => Diagnostic::error(format!("in {entry}, {}", error.message)),
                _ => error,
            };
            let round = self.round(explorer, &start, index, reentry).map_err(within)?;
            let mut closure = self.levels[level].clone();
            for end in &round.ends {
                closure.loosen(explorer, &end.values[level], end, &self.read).map_err(within)?;
            }
            if level > 0 && !closure.is_tidy {
                return Err(Diagnostic::error("a call back changes transient storage or the time"));
            } else if closure == self.levels[level] {
                rounds.insert(index, round);
            } else {
                self.levels[level] = closure;
                rounds.clear();
                start = self.start(explorer, state)?;
            }
        }
        Ok(start)
    }

    /// Any state of the last closure, which is that of `state`.
    fn start(&mut self, explorer: &mut Explorer, state: &State) -> Result<State, Diagnostic> {
        let closure = self.levels[self.levels.len() - 1].clone();
        let start = self.generalise(explorer, &closure, state)?;
        Ok(State { values: start.values.iter().chain([&start.term]).cloned().collect(), ..start })
    }

    fn round(
        &mut self,
        explorer: &mut Explorer,
        start: &State,
        index: usize,
        reentry: Reentry,
    ) -> Result<Round, Diagnostic> {
        let (targets, mut round) = (self.targets, Round::default());
        let caller = if self.levels.len() == 1 { Caller::Sender } else { Caller::Stranger(None) };
        for (state, request) in
            explorer.calls(start, (targets, &targets.entries[index]), &caller, Inputs::Any)?
        {
            let paths = explorer.finish(&state, &request, |explorer, state, is_static| {
                round.calls_out = true;
                match reentry {
                    Reentry::Ignored => Ok(state),
                    Reentry::Followed => {
                        self.after_calls_back(explorer, state, is_static, &mut round.failing)
                    }
                }
            })?;
            self.read.note(explorer, &paths.found);
            for path in paths.all()? {
                let failure = (index, explorer.broken(&path));
                if path.stop == Stop::Ended(Ending::Returned) {
                    round.ends.push(path.state);
                } else if explorer.fails(&path)
                    && !round.failing.contains(&failure)
                    && explorer.is_possible(&path.state)
                {
                    round.failing.insert(failure);
                }
            }
        }
        Ok(round)
    }

    /// Any state that a stranger can leave, who is called in this one.
    fn after_calls_back(
        &mut self,
        explorer: &mut Explorer,
        state: State,
        is_static: bool,
        failing: &mut Failing,
    ) -> Result<State, Diagnostic> {
        let counts_failures = self.invariants.is_empty() || explorer.lens.is_some();
        if is_static && !counts_failures {
            return Ok(state);
        }
        let mut holding = Vec::new();
        for index in self.levels[0].invariants.clone() {
            holding.extend(self.holds(explorer, &state, index)?.then_some(index));
        }
        let mut enclosing = (0..self.levels.len()).rev();
        let closure = match enclosing.find(|&level| self.contains(explorer, level, &state, &holding)) {
            Some(level) => self.levels[level].clone(),
            None if self.levels.len() == MOST_LEVELS => {
                return Err(Diagnostic::error("calls back keep leading to states of another kind"));
            }
            None => {
                let base = explorer.with_cell(
                    &explorer.idle(&state),
                    explorer.symbols.origin,
                    explorer.fresh_address("origin"),
                );
                let (closure, nested) = self.close(explorer, &base, holding)?;
                failing.extend(nested.into_iter().filter(|_| counts_failures));
                closure
            }
        };
        if is_static { Ok(state) } else { self.generalise(explorer, &closure, &state) }
    }

    fn contains(&self, explorer: &mut Explorer, level: usize, state: &State, holding: &[usize]) -> bool {
        let (closure, start) = (&self.levels[level], &state.values[level]);
        let (mut loosened, state) = (closure.clone(), unpranked(explorer, state, start));
        closure.is_tidy
            && closure.invariants.iter().all(|index| holding.contains(index))
            && loosened.loosen(explorer, start, &state, &self.read).is_ok()
            && loosened == *closure
    }

    /// Takes a state of a closure to one that stands for them all.
    fn generalise(
        &mut self,
        explorer: &mut Explorer,
        closure: &Closure,
        state: &State,
    ) -> Result<State, Diagnostic> {
        let mut state = closure.envelope.generalise(explorer, state)?;
        for &index in &closure.invariants {
            let subject = unpranked(explorer, &state, state.values.first().unwrap_or(&state.term));
            let (condition, paths) = explorer.condition(&subject, self.invariants[index])?;
            self.read.note(explorer, &paths.found);
            explorer.rewriter.enter(&state.path);
            explorer.rewriter.assume(&mut state, &condition)?;
        }
        Ok(state)
    }

    fn holds(&self, explorer: &mut Explorer, state: &State, index: usize) -> Result<bool, Diagnostic> {
        explorer.holds(&unpranked(explorer, state, &state.values[0]), self.invariants[index])
    }

    /// Drops the invariants of the last closure that a call, or the passing of time, may break. Says whether it did.
    fn weed(
        &mut self,
        explorer: &mut Explorer,
        start: &State,
        rounds: &BTreeMap<usize, Round>,
    ) -> Result<bool, Diagnostic> {
        let level = self.levels.len() - 1;
        let mut ends = Vec::new();
        for (&index, round) in rounds {
            for end in &round.ends {
                let has_changed = explorer.accounts(&end.term)? != explorer.accounts(&end.values[level])?;
                ends.extend(has_changed.then(|| (Some(index), end.clone())));
            }
        }
        if level == 0 && !self.levels[0].invariants.is_empty() {
            ends.push((None, explorer.later(start, Purpose::Proof)?));
        }
        let before = self.levels[level].invariants.clone();
        for &index in &before {
            for (entry, end) in &ends {
                if self.holds(explorer, end, index)? {
                    continue;
                }
                self.levels[level].invariants.retain(|&other| other != index);
                if level == 0 {
                    let cause = entry
                        .map_or("a later block".to_owned(), |entry| self.targets.entries[entry].to_string());
                    self.conclusion.dropped.insert(
                        index,
                        format!("{cause} may break it from a state that the invariants allow"),
                    );
                    self.conclusion.breaking.extend(entry);
                }
                break;
            }
        }
        Ok(self.levels[level].invariants != before)
    }
}

/// A state without the pranks of the calls that it is within, which no other call is subject to.
fn unpranked(explorer: &Explorer, state: &State, start: &Term) -> State {
    explorer.with_cell(state, explorer.symbols.pranks, explorer.cell(start, explorer.symbols.pranks))
}
