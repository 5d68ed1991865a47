//! Turns a failed branch into a counterexample: a model of its path condition, from which a run misses the
//! target. The run is found by rewriting ground terms, with no lemma and no claim, and the interpreter must
//! then agree with each stretch of it in which there is no choice of rule.

use std::mem;
use std::rc::Rc;

use kcore::replay::Replayed;
use kcore::{ClaimKind, Id, Value};
use rustc_hash::FxHashSet;

use super::Judge;
use super::goal::{Demand, Goal};
use super::search::Prover;
use crate::rewrite::{Event, Halt, Halting, Instances, Limit, Rewriter, State, Step};
use crate::term::Term;

/// How many models are tried.
const MODELS: usize = 4;
/// How many steps the runs from one model may take, beyond twice those of the branch.
const SPARE_STEPS: u64 = 200_000;

/// A run that contradicts the claim.
pub struct Witness {
    /// Of the claim's variables.
    pub values: Vec<Term>,
    pub end: Term,
    pub steps: u64,
    pub error: Option<String>,
}

/// Steps without a choice.
#[derive(Clone)]
struct Stretch {
    from: Term,
    to: Term,
    steps: u64,
}

/// A run that ends outside the target, and whether it ends by failing.
type Miss = (im::Vector<Stretch>, bool);

impl Prover<'_> {
    pub(super) fn counterexample(&mut self, goal: &Goal) -> Halting<Option<Witness>> {
        if self.induction.is_under_way() {
            return Ok(None);
        }
        self.witness(goal, |judge, rewriter, state| judge.refutes(rewriter, state))
    }

    /// One from a model of a state that only a hypothesis about a loop has led to.
    pub(super) fn counterexample_near(&mut self, goal: &Goal) -> Halting<Option<Witness>> {
        self.witness(goal, |judge, rewriter, state| judge.refutes_near(rewriter, state))
    }

    fn witness(
        &mut self,
        goal: &Goal,
        refutes: fn(&mut dyn Judge, &mut Rewriter, &State) -> Halting<bool>,
    ) -> Halting<Option<Witness>> {
        if let Some(judge) = &mut self.judge {
            let (end, steps) = (goal.state.term.clone(), goal.history.steps);
            let is_refuted = matches!(goal.demand, Demand::Arrive)
                && refutes(&mut **judge, &mut self.rewriter, &goal.state)?;
            return Ok(is_refuted.then_some(Witness { values: Vec::new(), end, steps, error: None }));
        }
        let lemmas = mem::take(&mut self.rewriter.lemmas);
        let assumed_defined = self.rewriter.assumed_defined.clone();
        let witness = self.try_models(goal);
        (self.rewriter.lemmas, self.rewriter.assumed_defined) = (lemmas, assumed_defined);
        witness
    }

    fn try_models(&mut self, goal: &Goal) -> Halting<Option<Witness>> {
        let mut instances = Instances::new(self.without_frames(&goal.state), goal.state.values.to_vec());
        for _ in 0..MODELS {
            let Some(values) = instances.next(&mut self.rewriter) else { break };
            match values.and_then(|values| self.try_instance(values, goal)) {
                Ok(Some(witness)) => return Ok(Some(witness)),
                Err(halt @ Halt::Limit(Limit::Time | Limit::Memory | Limit::Interrupted)) => {
                    return Err(halt);
                }
                Ok(None) | Err(_) => {}
            }
        }
        Ok(None)
    }

    fn try_instance(&mut self, values: Vec<Term>, goal: &Goal) -> Halting<Option<Witness>> {
        let claim = self.claim;
        let (left, domain) = self.rewriter.with_domain(|this| this.build(&claim.left, &values[..]))?;
        if !values.iter().all(Term::is_ground)
            || !self.rewriter.condition(claim.requires.as_ref(), &values)?.is_true()
            || !self.rewriter.implied_by_claim(claim, &values)?.is_true()
        {
            return Ok(None);
        }
        if claim.kind == ClaimKind::Functional || !domain.is_true() {
            return self.try_evaluation(values, left, &domain);
        }
        let start = State::new(left, Rc::from(&values[..]));
        let Some((run, fails)) = self.miss(start, 2 * goal.history.steps + SPARE_STEPS)? else {
            return Ok(None);
        };
        let steps = run.iter().map(|stretch| stretch.steps + 1).sum::<u64>() - 1;
        let confirmed = self.confirm(&run, fails).zip(run.last());
        Ok(confirmed.map(|(error, last)| Witness { values, end: last.to.clone(), steps, error }))
    }

    /// Checks a left side that has no value, or that of a functional claim.
    fn try_evaluation(&mut self, values: Vec<Term>, left: Term, domain: &Term) -> Halting<Option<Witness>> {
        let fails = domain.is_false() && !self.rewriter.assume_defined;
        let state = State::new(left, Rc::from(&values[..]));
        let misses = domain.is_true() && self.is_outside(&state)?;
        if !fails && !misses {
            return Ok(None);
        }
        if let Some(replay) = &mut self.replay {
            let known: Option<Vec<Value>> = values.iter().map(Term::to_value).collect();
            let Some(call) = known.map(|known| unevaluated(&self.claim.left, &known)) else {
                return Ok(None);
            };
            let sort = self.rewriter.signature().symbols[call.head()].sort;
            if replay.evaluate(&call, sort).ok() != Some(state.term.to_value().filter(|_| !fails)) {
                return Ok(None);
            }
        }
        let error = fails.then(|| "the left side has no value".to_owned());
        Ok(Some(Witness { values, end: state.term, steps: 0, error }))
    }

    /// Whether a state is ground, and certainly not in the target.
    fn is_outside(&mut self, state: &State) -> Halting<bool> {
        if !state.term.is_ground() {
            return Ok(false);
        }
        if !self.is_near_target(&state.term, &self.bindings(state)) {
            return Ok(true);
        }
        let (matches, is_complete) = self.target_matches(state)?;
        let rewriter = &mut self.rewriter;
        Ok(is_complete
            && matches.iter().all(|(_, found)| rewriter.entails(&rewriter.algebra.not(&found.condition))))
    }

    /// A run from `start` that ends without meeting the target. For a one-path claim all runs must.
    fn miss(&mut self, start: State, mut fuel: u64) -> Halting<Option<Miss>> {
        let needs_all = self.claim.kind == ClaimKind::OnePath;
        let (mut open, mut seen, mut first) = (vec![(start, im::Vector::new())], FxHashSet::default(), None);
        while let Some((mut state, mut run)) = open.pop() {
            let (from, mut steps) = (state.term.clone(), 0_u64);
            let mut landmark = from.clone();
            let successors = loop {
                if fuel == 0 {
                    return Ok(None);
                }
                fuel -= 1;
                if !self.is_outside(&state)? {
                    break Vec::new();
                }
                match self.rewriter.step(&mut state, false)? {
                    Step::Moved(_) if state.term == landmark => break Vec::new(),
                    Step::Moved(_) => steps += 1,
                    Step::Branched(successors) => break successors,
                }
                if steps.is_power_of_two() {
                    landmark = state.term.clone();
                }
            };
            if successors.is_empty() && needs_all {
                return Ok(None);
            }
            run.push_back(Stretch { from, to: state.term, steps });
            for successor in successors.into_iter().rev() {
                match successor.event {
                    Event::Applied { .. } if successor.state.path.conjuncts().is_empty() => {
                        let is_new = needs_all || seen.insert(successor.state.term.clone());
                        open.extend(is_new.then(|| (successor.state, run.clone())));
                    }
                    Event::Stuck | Event::Undefined(_) => {
                        first.get_or_insert((run.clone(), matches!(successor.event, Event::Undefined(_))));
                    }
                    _ if needs_all => return Ok(None),
                    _ => {}
                }
            }
            if first.is_some() && !needs_all {
                break;
            }
        }
        Ok(first)
    }

    /// `Some` if the interpreter agrees with a run, holding its error if the run fails.
    fn confirm(&mut self, run: &im::Vector<Stretch>, fails: bool) -> Option<Option<String>> {
        let replay = self.replay.as_mut()?;
        for Stretch { from, to, steps } in run.iter().filter(|stretch| stretch.steps > 0) {
            match replay.run(&from.to_value()?, *steps).ok()? {
                Replayed::Paused(end) | Replayed::Finished(end) if Some(&end) == to.to_value().as_ref() => {}
                _ => return None,
            }
        }
        match replay.run(&run.last()?.to.to_value()?, 1).ok()? {
            Replayed::Finished(_) if !fails => Some(None),
            Replayed::Failed(error) if fails => Some(Some(error.message)),
            _ => None,
        }
    }
}

/// An instance of a term, with its calls as they stand.
fn unevaluated(term: &kcore::Term, values: &[Value]) -> Value {
    match term {
        kcore::Term::Variable(variable) | kcore::Term::As(_, variable) => values[variable.index()].clone(),
        kcore::Term::Literal(literal) => Value::from_literal(literal),
        kcore::Term::Apply(symbol, arguments) => {
            Value::node(*symbol, arguments.iter().map(|argument| unevaluated(argument, values)))
        }
    }
}
