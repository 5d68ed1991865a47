//! The questions that a path condition cannot answer by itself.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use kcore::{RuleId, Value};
use rustc_hash::FxHashMap;

use super::PathCondition;
use super::slice::{Slice, Slicer};
use crate::algebra::Algebra;
use crate::smt::{Answer, Assertion, Assignment, Session, Tally, is_scalar};
use crate::term::Term;

/// How many answers a solver keeps before it starts afresh.
const REMEMBERED: usize = 1 << 15;

#[derive(Clone, Debug)]
pub struct Limits {
    /// After this, whatever needs Z3 is unknown.
    pub deadline: Option<Instant>,
    /// Likewise once this is set, from any thread.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// The most work that Z3 spends on one attempt in the first race, in its own units, of which it does some
    /// millions a second.
    pub resources: u32,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { deadline: None, interrupt: None, resources: 5_000_000 }
    }
}

impl Limits {
    pub(crate) fn are_exceeded(&self) -> bool {
        self.is_interrupted() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}

/// The truth of a formula wherever a path condition holds. Only `True` and `False` are certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    True,
    False,
    /// Each way seems possible.
    Either,
    Unknown,
}

impl Decision {
    pub fn certain(self) -> Option<bool> {
        match self {
            Decision::True => Some(true),
            Decision::False => Some(false),
            Decision::Either | Decision::Unknown => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Satisfiability {
    /// It seems so: the solver knows less of some functions than is true.
    Sat,
    /// Certainly not.
    Unsat,
    Unknown,
}

/// How a solver goes about a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Careful,
    /// It first sees whether the question is settled with its products left unknown.
    LinearFirst,
    /// The same, but round 0 leaves out the methods that are mostly good for refuting.
    Hopeful,
    /// It tries no more than with its products unknown, and is not asked which way a step goes or whether two keys are equal.
    Hasty,
}

/// Answers questions about path conditions, on one thread. Z3 is started by the first that needs it.
pub struct Solver {
    pub(super) algebra: Algebra,
    slicer: Slicer,
    limits: Limits,
    session: Option<Session>,
    /// How hard it tries. In round 0 it is brief, and each later one is a race with more resources than the last.
    pub round: u32,
    pub pace: Pace,
    /// Each with the [effort](Solver::effort) that gave it, if more might give another.
    answers: FxHashMap<Vec<Assertion>, (Satisfiability, Option<u32>)>,
    tally: Tally,
    /// For a formula, the last model that was found with it as the question.
    witnesses: FxHashMap<Term, Rc<Assignment>>,
    used_lemmas: BTreeSet<RuleId>,
    queries: u64,
}

impl Solver {
    pub fn new(algebra: &Algebra, limits: Limits) -> Solver {
        Solver {
            algebra: algebra.clone(),
            slicer: Slicer::default(),
            limits,
            session: None,
            round: 0,
            pace: Pace::Careful,
            answers: FxHashMap::default(),
            tally: Tally::default(),
            witnesses: FxHashMap::default(),
            used_lemmas: BTreeSet::new(),
            queries: 0,
        }
    }

    /// Replaces [`Limits::interrupt`].
    pub fn stop_on(&mut self, interrupt: Option<Arc<AtomicBool>>) {
        (self.limits.interrupt, self.session) = (interrupt, None);
    }

    pub fn is_interrupted(&self) -> bool {
        self.limits.is_interrupted()
    }

    /// Takes `formula` on trust, for all values of `variables` on which `left` has a value.
    pub(crate) fn add_lemma(&mut self, rule: RuleId, variables: &[Term], left: &Term, formula: &Term) {
        if formula.as_bool().is_none() {
            self.slicer.add_lemma(rule, variables, left, formula);
        }
    }

    /// The lemmas that were part of a query whose answer was certain.
    pub(crate) fn used_lemmas(&self) -> impl Iterator<Item = RuleId> {
        self.used_lemmas.iter().copied()
    }

    /// How many questions reached Z3.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// How many questions got an answer that a later round might change.
    pub fn unsettled(&self) -> usize {
        self.tally.unsettled
    }

    /// A sentence on each other solver that failed, and was ignored.
    pub fn warnings(&self) -> &BTreeSet<String> {
        &self.tally.warnings
    }

    pub fn decide(&mut self, condition: &PathCondition, formula: &Term) -> Decision {
        if let Some(truth) = condition.quick(&self.algebra, formula) {
            return if truth { Decision::True } else { Decision::False };
        }
        let slice = self.slicer.slice(&condition.conjuncts, formula);
        let fails = self.allows(&slice, &self.algebra.not(formula));
        if fails == Satisfiability::Unsat {
            return Decision::True;
        }
        match (self.allows(&slice, formula), fails) {
            (Satisfiability::Unsat, _) => Decision::False,
            (Satisfiability::Sat, Satisfiability::Sat) => Decision::Either,
            _ => Decision::Unknown,
        }
    }

    /// Whether `formula` certainly holds wherever `condition` does.
    pub fn entails(&mut self, condition: &PathCondition, formula: &Term) -> bool {
        if let Some(truth) = condition.quick(&self.algebra, formula) {
            return truth || condition.is_false();
        }
        let slice = self.slicer.slice(&condition.conjuncts, formula);
        self.allows(&slice, &self.algebra.not(formula)) == Satisfiability::Unsat
    }

    /// Whether, wherever `condition` holds, some values of `existentials` certainly make `formula` true.
    pub(crate) fn entails_some(
        &mut self,
        condition: &PathCondition,
        existentials: &[Term],
        formula: &Term,
    ) -> bool {
        let is_bound = |part: &Term| existentials.iter().any(|variable| part.contains(variable));
        let (bound, free): (Vec<Term>, Vec<Term>) = formula.conjuncts().iter().cloned().partition(is_bound);
        if !self.entails(condition, &self.algebra.all(free)) {
            return false;
        }
        if bound.is_empty() {
            return true;
        }
        let body = self.algebra.all(bound);
        let variables = existentials.iter().filter(|variable| body.contains(variable)).cloned().collect();
        let slice = self.slicer.slice(&condition.conjuncts, &body);
        self.ask(&slice, Assertion::Never(variables, body)) == Satisfiability::Unsat
    }

    pub fn satisfiable(&mut self, condition: &PathCondition) -> Satisfiability {
        if condition.is_false() {
            return Satisfiability::Unsat;
        }
        let mut overall = Satisfiability::Sat;
        for mut part in self.independent_parts(condition) {
            let Some(newest) = part.constraints.pop() else { continue };
            match self.allows(&part, &newest) {
                Satisfiability::Sat => {}
                Satisfiability::Unsat => return Satisfiability::Unsat,
                Satisfiability::Unknown => overall = Satisfiability::Unknown,
            }
        }
        overall
    }

    pub(super) fn independent_parts(&mut self, condition: &PathCondition) -> Vec<Slice> {
        let (mut rest, mut parts) = (condition.conjuncts(), Vec::new());
        while let Some(newest) = rest.pop() {
            let mut part = self.slicer.slice(&rest, &newest);
            let mut taken = part.constraints.iter().peekable();
            rest.retain(|constraint| taken.next_if_eq(&constraint).is_none());
            part.constraints.push(newest);
            parts.push(part);
        }
        parts
    }

    fn allows(&mut self, slice: &Slice, formula: &Term) -> Satisfiability {
        self.ask(slice, Assertion::Holds(formula.clone()))
    }

    fn ask(&mut self, slice: &Slice, question: Assertion) -> Satisfiability {
        let mut query = slice.assertions();
        query.push(question);
        if let Some(&(answer, effort)) = self.answers.get(&query)
            && effort.is_none_or(|effort| effort >= self.effort())
        {
            self.tally.unsettled += usize::from(effort.is_some());
            return answer;
        }
        if self.answers.len() >= REMEMBERED {
            self.forget();
        }
        let unsettled = self.unsettled();
        let answer = self.answer(slice, &query);
        if answer == Satisfiability::Unsat {
            self.used_lemmas.extend(slice.lemmas.iter().map(|(rule, _)| *rule));
        }
        let is_open =
            self.unsettled() > unsettled || self.pace == Pace::Hasty && answer != Satisfiability::Unsat;
        self.answers.insert(query, (answer, is_open.then_some(self.effort())));
        answer
    }

    fn effort(&self) -> u32 {
        if self.pace == Pace::Hasty { 0 } else { self.round + 1 }
    }

    fn answer(&mut self, slice: &Slice, query: &[Assertion]) -> Satisfiability {
        let signature = self.algebra.signature();
        let can_evaluate = |formula: &&Term| {
            slice.variables.iter().all(|variable| is_scalar(signature, variable.sort()))
                && !slice.constraints.iter().chain([*formula]).any(Term::has_call)
        };
        let formula = query.last().and_then(Assertion::formula).filter(can_evaluate);
        let recalled = formula.and_then(|formula| self.recall(slice, formula));
        let variables = if formula.is_some() { &slice.variables[..] } else { &[] };
        match recalled.map_or_else(|| self.check(query, variables), Answer::Sat) {
            Answer::Unsat => Satisfiability::Unsat,
            Answer::Unknown => Satisfiability::Unknown,
            Answer::Sat(assignment) => {
                self.witnesses.extend(formula.map(|formula| (formula.clone(), Rc::new(assignment))));
                Satisfiability::Sat
            }
        }
    }

    /// A model put together from those of the constraints, if it happens to fit `formula` too.
    fn recall(&self, slice: &Slice, formula: &Term) -> Option<Assignment> {
        let witnesses =
            || slice.constraints.iter().rev().filter_map(|constraint| self.witnesses.get(constraint));
        let value = |variable: &Term| {
            let known = witnesses().find_map(|witness| witness.get(variable).cloned());
            let plain =
                || self.algebra.inhabitants().of(variable.sort()).filter(|_| self.pace != Pace::Careful);
            known.or_else(|| (variable.sort() == kcore::SortId::INT).then(|| Value::from(0))).or_else(plain)
        };
        let mut interpret = |variable: &Term, _: &[Value]| value(variable);
        let mut holds = |formula| self.algebra.evaluate(formula, &mut interpret) == Some(true.into());
        if !(holds(formula) && slice.constraints.iter().rev().all(holds)) {
            return None;
        }
        slice.variables.iter().map(|variable| Some((variable.clone(), value(variable)?))).collect()
    }

    /// Asks Z3. A model gives values to `variables`.
    pub(super) fn check(&mut self, query: &[Assertion], variables: &[Term]) -> Answer {
        let mut facts = self.algebra.digest_facts(query.iter().filter_map(Assertion::mentioned));
        facts.extend(self.algebra.overlap_facts(query.iter().filter_map(Assertion::formula).chain(&facts)));
        let query: Vec<_> = query.iter().cloned().chain(facts.into_iter().map(Assertion::Fact)).collect();
        let (round, pace) = (self.round, self.pace);
        let Some(session) = self.session() else { return Answer::Unknown };
        let answer = session.check(&query, variables, round, pace);
        let Tally { unsettled, warnings } = std::mem::take(&mut session.tally);
        self.tally.unsettled += unsettled;
        self.tally.warnings.extend(warnings);
        answer
    }

    /// Counts a query. `None` once a limit is exceeded.
    pub(super) fn session(&mut self) -> Option<&mut Session> {
        if self.limits.are_exceeded() {
            return None;
        }
        self.queries += 1;
        Some(self.session.get_or_insert_with(|| Session::new(&self.algebra, &self.limits)))
    }

    fn forget(&mut self) {
        self.answers.clear();
        self.witnesses.clear();
        self.slicer.forget();
        self.session = None;
    }
}

impl Slice {
    pub(super) fn assertions(&self) -> Vec<Assertion> {
        let lemmas = self.lemmas.iter().map(|(_, lemma)| lemma.clone());
        lemmas.chain(self.constraints.iter().cloned().map(Assertion::Holds)).collect()
    }
}
