//! Judges the ways in which a test ends, and turns a bad one into an input that really fails.

use alloy_primitives::Bytes;
use alloy_sol_types::{Revert, SolError};
use kcore::{Diagnostic, RuleId, Value};
use kite_monitor::Property;
use kite_symbolic::condition::PathCondition;
use kite_symbolic::proof::{Failure, Judge, Outcome, Reason};
use kite_symbolic::rewrite::{Halt, Halting, Instances, Limit, Rewriter, State};
use kite_symbolic::term::Term;

use crate::arguments::Array;
use crate::cheatcodes;
use crate::deployment::Deployment;
use crate::loops::Summaries;
use crate::names::{Ending, Names};
use crate::verifier::Verifier;
use crate::witness::Witness;
use crate::{Case, Kind, Replayer, Test, Violation};

/// How many models of one path are replayed.
const MODELS: usize = 4;
/// How many paths of one test get a sample.
const MOST_SAMPLES: usize = 256;
/// How much of a term a message shows.
const LONGEST_TERM: usize = 200;
const LONGEST_CONJUNCT: usize = 4000;

/// The first of a state's values is the input of the test.
pub struct TestJudge<'a, 'v> {
    pub verifier: &'a Verifier<'v>,
    pub test: &'a Test<'a>,
    pub deployment: &'a Deployment,
    pub arrays: Vec<Array>,
    pub summaries: Summaries<'a, 'v>,
    /// Whether some path may reach the end of the test.
    pub has_returned: bool,
    pub paths: u64,
    pub violation: Option<Violation>,
    /// Each with a hash of the instructions that it runs.
    pub samples: Vec<(u64, Case)>,
    /// Why the first path that is neither accepted nor refuted is so.
    pub obstacle: Option<String>,
}

impl Kind {
    pub(crate) fn is_failed_by(self, ending: Ending) -> bool {
        ending == Ending::Violated
            || (ending == Ending::Reverted && matches!(self, Kind::Fuzz | Kind::Invariant))
    }
}

impl Judge for TestJudge<'_, '_> {
    fn accepts(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let Some((ending, _)) = ending(rewriter, &self.verifier.names, state) else { return Ok(false) };
        // A path that waits for a later round of the solver is judged again.
        self.paths += u64::from(rewriter.solver.round == 0);
        if ending == Ending::Returned && !self.has_returned {
            let state = self.well_formed(rewriter, state);
            self.has_returned = rewriter.may_hold(&state.path);
        }
        let fails = self.fails(rewriter, state, ending);
        if self.verifier.settings.samples_paths && self.sample(rewriter, state, ending, fails)? {
            return Ok(true);
        }
        if ending != Ending::Unsupported && !fails {
            return Ok(true);
        }
        let state = self.well_formed(rewriter, state);
        Ok(!self.arrays.is_empty() && !rewriter.may_hold(&state.path))
    }

    fn refutes(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let names = &self.verifier.names;
        let mut obstacle = format!("it {}", describe(rewriter, names, state));
        if let Some((ending, _)) = ending(rewriter, names, state)
            && self.fails(rewriter, state, ending)
        {
            if !self.test.kind.is_failed_by(ending) {
                obstacle = "its events may violate the formula".to_owned();
            }
            let lack =
                match self.find_run(rewriter, state, |replayer, witness| self.replay(replayer, witness))? {
                    Ok(violation) => {
                        self.violation = Some(violation);
                        return Ok(true);
                    }
                    Err(lack) => lack,
                };
            obstacle = format!("on some path {obstacle}, but {lack}");
        }
        self.obstacle.get_or_insert(obstacle);
        Ok(false)
    }

    fn summarised_rule(&self) -> Option<RuleId> {
        self.summaries.start
    }

    fn summarise(&mut self, rewriter: &mut Rewriter, state: &State) -> Option<Vec<State>> {
        self.summaries.apply(rewriter, state)
    }

    fn refutes_near(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let obstacle = self.obstacle.clone();
        let is_refuted = self.refutes(rewriter, state);
        self.obstacle = obstacle;
        is_refuted
    }
}

impl TestJudge<'_, '_> {
    /// Whether a path fails the test, or may violate the formula. Events that are not all known may.
    fn fails(&self, rewriter: &Rewriter, state: &State, ending: Ending) -> bool {
        let holds = |property: &Property| {
            let events = rewriter.cell(&state.term, self.verifier.names.events?)?;
            let heads: Option<Vec<_>> = match events.as_literal() {
                Some(known) => Some(known.as_list().iter().map(Value::head).collect()),
                None => events.as_items()?.iter().map(Term::head).collect(),
            };
            let heads = heads.filter(|heads| {
                heads.iter().all(|&head| rewriter.rules.theory.signature.symbols[head].is_head())
            });
            property.holds_on(heads?).ok()
        };
        self.test.kind.is_failed_by(ending)
            || (ending.is_complete()
                && self.verifier.property.as_ref().is_some_and(|it| holds(it) != Some(true)))
    }

    fn well_formed(&self, rewriter: &mut Rewriter, state: &State) -> State {
        let mut state = state.clone();
        for array in &self.arrays {
            let facts = array.facts(&rewriter.algebra, &state.path.conjuncts());
            rewriter.restrict(&mut state, &facts);
        }
        state
    }

    /// Looks for a run that ends as this path does, and says whether that settles the path.
    fn sample(
        &mut self,
        rewriter: &mut Rewriter,
        state: &State,
        ending: Ending,
        fails: bool,
    ) -> Halting<bool> {
        if self.violation.is_none() && fails {
            self.violation =
                self.find_run(rewriter, state, |replayer, witness| self.replay(replayer, witness))?.ok();
            return Ok(self.violation.is_some());
        }
        if !matches!(ending, Ending::Discarded | Ending::Unsupported) && self.samples.len() < MOST_SAMPLES {
            let alike = |replayer: &Replayer, witness| {
                Ok(replayer.run(self.deployment, witness)?.filter(|run| run.kind == ending))
            };
            if let Ok(run) = self.find_run(rewriter, state, alike)?
                && self.samples.iter().all(|(route, _)| *route != run.route())
            {
                self.samples.push((run.route(), run.case(self.verifier.project, self.test)));
            }
        }
        Ok(self.violation.is_some())
    }

    /// Tries the models of a path in turn. The inner error says why none will do.
    fn find_run<T>(
        &self,
        rewriter: &mut Rewriter,
        state: &State,
        replay: impl Fn(&Replayer, Witness) -> Result<Option<T>, Diagnostic>,
    ) -> Halting<Result<T, String>> {
        let (names, state) = (&self.verifier.names, self.well_formed(rewriter, state));
        let choices = rewriter.cell(&state.term, names.choices).cloned();
        replay_models(
            rewriter,
            state.path,
            state.values.iter().take(1).cloned().chain(choices).collect(),
            |values| {
                let witness = witness(names, values)?;
                Some((self.verifier.replayer)().and_then(|replayer| replay(replayer, witness)))
            },
        )
    }

    fn replay(&self, replayer: &Replayer, witness: Witness) -> Result<Option<Violation>, Diagnostic> {
        replayer.replay(self.verifier.project, self.test, self.deployment, witness)
    }
}

/// Gives `replay` the values of `terms` in one model of the path after another, until it finds something. It returns
/// `None` for values that it cannot use. The inner error says why nothing was found.
pub fn replay_models<T>(
    rewriter: &mut Rewriter,
    path: PathCondition,
    terms: Vec<Term>,
    replay: impl Fn(&[Term]) -> Option<Result<Option<T>, Diagnostic>>,
) -> Halting<Result<T, String>> {
    let mut instances = Instances::new(path, terms);
    let mut lack = "the solver can neither rule that path out nor find an input that takes it".to_owned();
    for _ in 0..MODELS {
        let replayed = match instances.next(rewriter) {
            None => break,
            Some(Err(halt @ Halt::Limit(Limit::Time | Limit::Memory | Limit::Interrupted))) => {
                return Err(halt);
            }
            Some(values) => values.ok().and_then(|values| replay(&values)),
        };
        match replayed {
            None => {}
            Some(Ok(Some(found))) => return Ok(Ok(found)),
            Some(Ok(None)) => {
                lack = "no input that was found for it fails with real gas and real hashes".to_owned()
            }
            Some(Err(error)) => lack = format!("it could not be replayed: {}", error.message),
        }
    }
    Ok(Err(lack))
}

fn witness(names: &Names, values: &[Term]) -> Option<Witness> {
    let [input, choices] = values else { return None };
    Witness::read(names, &input.to_value()?, &choices.to_value()?)
}

/// How a request has ended, if it has, with the item that says so.
pub fn ending<'s>(rewriter: &Rewriter, names: &Names, state: &'s State) -> Option<(Ending, &'s Term)> {
    let [item, rest] = rewriter.cell(&state.term, names.evm.k)?.arguments() else { return None };
    Some((names.ending(item.head()?)?, item)).filter(|_| *rest == Term::EMPTY)
}

/// What a path does in the end, as the predicate of a sentence.
pub fn describe(rewriter: &Rewriter, names: &Names, state: &State) -> String {
    let show = |term: &Term| format!("{:.LONGEST_TERM$}", rewriter.algebra.show(term));
    let Some((ending, item)) = ending(rewriter, names, state) else {
        let next = rewriter.cell(&state.term, names.evm.k).and_then(|k| k.arguments().first());
        return format!(
            "comes to `{}`, which is too little known to go on from",
            next.map(show).unwrap_or_default()
        );
    };
    let detail = item.arguments().first();
    match (ending, detail.and_then(Term::as_literal).and_then(|value| value.as_bytes())) {
        (Ending::Returned, _) => "returns".to_owned(),
        (Ending::Discarded, _) => "makes a false assumption".to_owned(),
        (Ending::Reverted, None | Some([])) => "reverts".to_owned(),
        (Ending::Reverted, Some(output)) => {
            let text = Revert::abi_decode(output).map(|revert| format!("{:?}", revert.reason));
            format!(
                "reverts with {:.LONGEST_TERM$}",
                text.unwrap_or_else(|_| Bytes::copy_from_slice(output).to_string())
            )
        }
        (Ending::Violated, _) => "fails an assertion".to_owned(),
        (Ending::Unsupported, _) => cheatcodes::unsupported(detail.and_then(Term::to_value).as_ref()),
    }
}

pub fn path_condition(failure: &Failure) -> impl Iterator<Item = String> {
    let show = |conjunct| kcore::print::term(&failure.signature, conjunct, &failure.variables);
    failure.path_condition.iter().map(move |conjunct| format!("{:.LONGEST_CONJUNCT$}", show(conjunct)))
}

/// Why the prover stopped short.
pub fn unfinished(outcome: &Outcome) -> String {
    match outcome.failure.as_ref().map(|failure| (failure, &failure.reason)) {
        Some((_, Reason::Limit(limit))) => limit.to_string(),
        Some((_, Reason::Unsupported(message))) => message.clone(),
        Some((failure, Reason::Undefined { call, .. })) => {
            let call = kcore::print::term(&failure.signature, call, &failure.variables);
            format!("the definition's `{call:.LONGEST_TERM$}` may have no value")
        }
        _ => "no rule applies".to_owned(),
    }
}
