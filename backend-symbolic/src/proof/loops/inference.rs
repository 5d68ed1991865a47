//! Makes a hypothesis from the visits to a loop that are known, and weakens it when a round does not keep to it.
//! This is the Houdini algorithm (Flanagan and Leino), over a template that is widened along with it.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use kcore::{Domain, Hook, SortId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Loops;
use super::candidate::{Candidate, Wording};
use super::equations::change;
use super::guard::Guard;
use super::hypothesis::{Hypothesis, Round};
use super::site::Site;
use super::template::{Holes, Number, Position, Shape, Surroundings};
use crate::algebra::{Algebra, Substitution};
use crate::condition::PathCondition;
use crate::rewrite::{Rewriter, State};
use crate::term::{Operator, Term};

/// How often new bounds may make the rounds so far worth forgetting.
const MOST_RESTARTS: u32 = 2;

pub struct Inference {
    pub entry: State,
    shape: Shape,
    pub around: Surroundings,
    /// The variable of the conditions that are about every round so far.
    pub any_round: Term,
    pub guards: Vec<Guard>,
    /// The values of the holes at the first visit.
    pub first: Substitution,
    /// The later visits of the path that was unrolled, and then the ends of general rounds.
    pub arrivals: Vec<Arrival>,
    pub samples: usize,
    /// Where those of the last hypothesis start.
    pub latest: usize,
    /// Candidates beyond the usual guesses.
    pub added: Vec<Candidate>,
    /// Whether a formula holds in the samples.
    sampled: FxHashMap<Term, bool>,
    /// The formulas that some round has not kept.
    pub dropped: FxHashSet<Term>,
    /// The texts of the suggestions that were last tried in vain.
    pub refused: BTreeSet<String>,
    /// Where a round has not kept a condition, each with the count of the rounds before.
    pub breaches: Vec<(PathCondition, Term)>,
    restarts: u32,
}

/// A state that has come back to the head.
pub struct Arrival {
    pub state: State,
    /// The values that the holes had where it started, if they were holes then.
    start: Rc<Substitution>,
    rounds: usize,
}

/// What the arrivals show of a hypothesis.
#[derive(Clone, Copy, PartialEq)]
pub enum Finding {
    Kept,
    /// There is another to try.
    Broken,
    Hopeless,
}

impl Inference {
    /// `visits` follow each other on one path.
    pub fn new(rewriter: &mut Rewriter, visits: &[&State], guards: Vec<Guard>) -> Inference {
        let entry = visits[0].clone();
        let any_round = rewriter.algebra.fresh("anyRound", SortId::INT);
        let terms = entry.path.conjuncts().into_iter().chain(entry.values.iter().cloned());
        let outer =
            terms.chain([entry.term.clone(), any_round.clone()]).flat_map(|term| term.variables()).collect();
        let arrival = |(index, state): (usize, &&State)| Arrival {
            state: (*state).clone(),
            start: Rc::default(),
            rounds: index,
        };
        let mut inference = Inference {
            shape: Shape::Kept(entry.term.clone()),
            around: Surroundings { outer, count: rewriter.algebra.fresh("rounds", SortId::INT) },
            entry,
            any_round,
            guards,
            first: Substitution::default(),
            arrivals: visits.iter().enumerate().skip(1).map(arrival).collect(),
            samples: visits.len() - 1,
            latest: 0,
            added: Vec::new(),
            sampled: FxHashMap::default(),
            dropped: FxHashSet::default(),
            refused: BTreeSet::new(),
            breaches: Vec::new(),
            restarts: 0,
        };
        inference.widen(rewriter, 0);
        if let [.., first, second, third] = visits {
            inference.learn_bytes(rewriter, [first, second, third]);
        }
        inference
    }

    fn learn_bytes(&mut self, rewriter: &mut Rewriter, visits: [&State; 3]) {
        let [first, second] = [visits[0], visits[1]].map(|visit| {
            let site = Site::new(rewriter, &self.entry, visit);
            let layouts =
                self.shape.layouts(&site, &visit.term).into_iter().map(|(_, bytes)| bytes).collect_vec();
            let site = Site::new(rewriter, &self.entry, visits[2]);
            layouts.iter().map(|bytes| site.narrowed(bytes)).collect_vec()
        });
        let mut site = Site::new(rewriter, &self.entry, visits[2]);
        let layouts = self.shape.layouts(&site, &visits[2].term);
        if first.len() == layouts.len() && second.len() == layouts.len() {
            for (((layout, third), first), second) in layouts.into_iter().zip(&first).zip(&second) {
                layout.learn_from_samples(&mut site, &self.around, [first, second, &third]);
            }
        }
    }

    /// Makes room for the arrivals from this one on, and says whether the template has changed.
    fn widen(&mut self, rewriter: &mut Rewriter, from: usize) -> bool {
        let root = Position::root(self.entry.term.sort());
        self.arrivals[from..].iter().fold(false, |is_wider, Arrival { state, .. }| {
            let mut site = Site::new(rewriter, &self.entry, state);
            self.shape.widen(&mut site, &self.around, &root, &state.term) | is_wider
        })
    }

    /// How many maps the template has lost track of.
    pub fn losses(&self, rewriter: &mut Rewriter) -> usize {
        let mut holes = Holes::default();
        self.shape.build(&mut Site::new(rewriter, &self.entry, &self.entry), &mut holes);
        holes
            .variables
            .iter()
            .filter(|it| rewriter.signature().domain(it.sort()) == Some(Domain::Map))
            .count()
    }

    /// One that the first visit meets.
    pub fn hypothesis(&mut self, rewriter: &mut Rewriter) -> Option<Hypothesis> {
        let mut site = Site::new(rewriter, &self.entry, &self.entry);
        let mut holes = Holes { variables: vec![self.around.count.clone()], ..Holes::default() };
        let term = self.shape.build(&mut site, &mut holes);
        self.first = [(self.around.count.clone(), Term::int(0))].into_iter().collect();
        self.shape.read(&mut site, &self.entry.term, &mut self.first);
        for number in &holes.numbers {
            let value = self.first.get(&number.variable).map_or(Term::int(0), |word| unsigned(&site, word));
            self.first.insert(number.variable.clone(), value);
        }
        let mut candidates = self.guesses(rewriter, &holes);
        candidates.extend(self.added.iter().cloned());
        candidates.retain(|candidate| !self.dropped.contains(&candidate.formula(&rewriter.algebra)));
        let conditions = self.admitted(rewriter, &holes, candidates);
        self.latest = self.arrivals.len();
        let hypothesis = Hypothesis { term, holes, conditions };
        let mut site = Site::new(rewriter, &self.entry, &self.entry);
        hypothesis.fits(&mut site, &self.no_round(), &self.entry.term).then_some(hypothesis)
    }

    fn no_round(&self) -> Round {
        Round { before: self.first.clone(), after: self.first.clone() }
    }

    /// Those that hold at the first visit and in the samples, each once.
    pub fn admitted(
        &mut self,
        rewriter: &mut Rewriter,
        holes: &Holes,
        candidates: Vec<Candidate>,
    ) -> Vec<Candidate> {
        let algebra = rewriter.algebra.clone();
        let is_known = |variable: &Term| self.around.is_in_scope(holes, variable);
        let candidates = candidates.into_iter().map(|candidate| (candidate.formula(&algebra), candidate));
        let mut candidates = candidates
            .filter(|(formula, _)| !formula.is_ground() && formula.variables().iter().all(is_known))
            .filter(|(formula, _)| self.sampled.get(formula) != Some(&false))
            .unique_by(|(formula, _)| formula.clone())
            .collect_vec();
        let formulas = candidates.iter().map(|(formula, _)| formula.clone()).collect_vec();
        let (mut site, start) = (Site::new(rewriter, &self.entry, &self.entry), self.no_round());
        candidates.retain(|(_, candidate)| candidate.holds(&mut site, &start));
        for index in (0..self.samples).rev() {
            if candidates.iter().any(|(formula, _)| !self.sampled.contains_key(formula)) {
                let (mut site, round) = self.round(rewriter, holes, index);
                candidates.retain(|(formula, it)| {
                    self.sampled.contains_key(formula)
                        || index > 0 && it.is_stepwise()
                        || it.holds(&mut site, &round)
                });
            }
        }
        self.sampled.extend(formulas.into_iter().map(|formula| (formula, false)));
        self.sampled.extend(candidates.iter().map(|(formula, _)| (formula.clone(), true)));
        candidates.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// The state of an arrival, and the values of the holes on the way to it.
    pub fn round<'s, 'r>(
        &self,
        rewriter: &'s mut Rewriter<'r>,
        holes: &Holes,
        index: usize,
    ) -> (Site<'s, 'r>, Round) {
        let Arrival { state, start, rounds } = &self.arrivals[index];
        let (mut site, count) = (Site::new(rewriter, &self.entry, state), &self.around.count);
        let (mut before, mut after) = (site.narrowing.clone(), site.narrowing.clone());
        for variable in &holes.variables {
            let value = start.get(variable).or_else(|| self.first.get(variable));
            before.extend(value.map(|value| (variable.clone(), site.narrowed(value))));
        }
        after.insert(count.clone(), site.algebra().add(&before[count], &Term::int(*rounds)));
        holes.numbers.iter().for_each(|number| _ = after.remove(&number.variable));
        self.shape.read(&mut site, &state.term, &mut after);
        for number in &holes.numbers {
            let value = after
                .get(&number.variable)
                .map(|word| unwrapped(&site, number, word, &before[&number.variable]));
            after.insert(number.variable.clone(), value.unwrap_or(Term::int(0)));
        }
        (site, Round { before, after })
    }

    /// Checks states that have come back from the most general state of a hypothesis, which `solved` went into.
    pub fn absorb(
        &mut self,
        rewriter: &mut Rewriter,
        hypothesis: &Hypothesis,
        solved: &Substitution,
        states: Vec<State>,
    ) -> Finding {
        let (holes, from, algebra) = (&hypothesis.holes, self.arrivals.len(), rewriter.algebra.clone());
        let value = |variable: &Term| (variable.clone(), solved.get(variable).unwrap_or(variable).clone());
        let start = Rc::new(holes.variables.iter().map(value).collect::<Substitution>());
        self.arrivals.extend(states.into_iter().map(|state| Arrival {
            state,
            start: start.clone(),
            rounds: 1,
        }));
        let mut is_reshaped = self.widen(rewriter, from);
        let mut kept = hypothesis.conditions.iter().collect_vec();
        let mut wrapping = Vec::new();
        for index in from..self.arrivals.len() {
            let (mut site, round) = self.round(rewriter, holes, index);
            for broken in
                kept.extract_if(.., |condition| !condition.holds_with_effort(&mut site, &round)).collect_vec()
            {
                is_reshaped |= broken.solves.is_some();
                self.dropped.insert(broken.formula(&algebra));
                self.note_breach(&mut site, &round, broken);
            }
            wrapping
                .extend(holes.numbers.iter().map(|number| change(&algebra, holes, &round, &number.variable)));
        }
        if is_reshaped {
            self.rule_out_wrapping(rewriter, holes, &wrapping);
            return Finding::Broken;
        }
        if self.widen_bytes(rewriter, hypothesis, from) || kept.len() < hypothesis.conditions.len() {
            return Finding::Broken;
        }
        if from < self.arrivals.len() && self.has_new_equation(rewriter, hypothesis) {
            return Finding::Broken;
        }
        let fits = |index: usize| {
            let (mut site, round) = self.round(rewriter, holes, index);
            hypothesis.fits(&mut site, &round, &self.arrivals[index].state.term)
        };
        if (from..self.arrivals.len()).all(fits) { Finding::Kept } else { Finding::Hopeless }
    }

    /// General rounds show changes of a higher degree than the samples can.
    fn has_new_equation(&mut self, rewriter: &mut Rewriter, hypothesis: &Hypothesis) -> bool {
        let is_solved =
            |number: &Term| hypothesis.conditions.iter().any(|it| it.solves.as_ref() == Some(number));
        let mut equations = self.guesses(rewriter, &hypothesis.holes);
        equations.retain(|candidate| {
            candidate.solves.as_ref().is_some_and(|number| !is_solved(number))
                && !self.dropped.contains(&candidate.formula(&rewriter.algebra))
        });
        !self.admitted(rewriter, &hypothesis.holes, equations).is_empty()
    }

    pub fn note_breach(&mut self, site: &mut Site, round: &Round, broken: &Candidate) {
        let algebra = site.algebra();
        let breach = algebra.not(&site.instance(&broken.formula(&algebra), &round.after));
        self.breaches.push((site.supposing(&breach).path, round.before[&self.around.count].clone()));
    }

    /// A number may seem to change irregularly only because nothing said that it fits its field.
    fn rule_out_wrapping(&mut self, rewriter: &mut Rewriter, holes: &Holes, changes: &[Term]) {
        let mut bounds =
            self.absence_of_wrapping(&mut Site::new(rewriter, &self.entry, &self.entry), holes, changes);
        bounds.retain(|bound| !self.sampled.contains_key(&bound.formula(&rewriter.algebra)));
        let bounds = self.admitted(rewriter, holes, bounds);
        if self.restarts < MOST_RESTARTS && !bounds.is_empty() {
            self.restarts += 1;
            self.added.extend(bounds);
            self.arrivals.truncate(self.latest);
            self.dropped.clear();
        }
    }

    /// Makes room for what the first arrival that does not fit has written.
    fn widen_bytes(&mut self, rewriter: &mut Rewriter, hypothesis: &Hypothesis, from: usize) -> bool {
        (from..self.arrivals.len()).any(|index| {
            let (mut site, round) = self.round(rewriter, &hypothesis.holes, index);
            let layouts = self.shape.layouts(&site, &self.arrivals[index].state.term);
            layouts.into_iter().fold(false, |is_wider, (layout, bytes)| {
                let own = layout
                    .build(&mut Site::new(site.rewriter, &self.entry, &self.entry), &mut Holes::default());
                let expected = site.instance(&own, &round.after);
                layout.widen(&mut site, &self.around, &expected, &bytes, &self.first) | is_wider
            })
        })
    }
}

/// The conditions of a hypothesis that tell a reader something.
pub fn describe(loops: &dyn Loops, algebra: &Algebra, hypothesis: &Hypothesis) -> Vec<String> {
    let text = |condition: &Candidate| match &condition.wording {
        Wording::Formula => {
            let export = algebra.export(&[condition.shown(algebra)]);
            export
                .terms
                .first()
                .map(|it| loops.reword(kcore::print::formula(&export.signature, it, &export.variables)))
        }
        Wording::Text(text) => Some(text.clone()),
        Wording::Silent => None,
    };
    hypothesis.conditions.iter().filter_map(text).unique().collect()
}

fn unsigned(site: &Site, word: &Term) -> Term {
    match site.rewriter.algebra.width(word.sort()) {
        0 => word.clone(),
        _ => site.apply(Hook::MintUvalue, SortId::INT, std::slice::from_ref(word)),
    }
}

/// An integer whose low bits are the word. If it may have wrapped around, it is the one that is nearest to `before`.
fn unwrapped(site: &Site, number: &Number, word: &Term, before: &Term) -> Term {
    let (algebra, value) = (site.algebra(), unsigned(site, word));
    let may_have_wrapped =
        value.operator() == Operator::Builtin(Hook::IntEmod) || value.is_ground() && before.is_ground();
    if algebra.width(number.sort) == 0 || word.sort() != number.sort || !may_have_wrapped {
        return value;
    }
    let step = site.apply(Hook::MintInteger, number.sort, &[algebra.subtract(&value, before)]);
    match (step.operator(), step.arguments()) {
        (Operator::Literal, _) => algebra.add(before, &site.apply(Hook::MintSvalue, SortId::INT, &[step])),
        (Operator::Builtin(Hook::MintInteger), [step]) => algebra.add(before, step),
        (Operator::If, _) => value,
        _ => algebra.add(before, &unsigned(site, &step)),
    }
}
