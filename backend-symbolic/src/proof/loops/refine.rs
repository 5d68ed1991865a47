//! Strengthens a hypothesis that every round keeps, but from which a path fails. The candidates come from that path,
//! from the comparisons that the rounds have passed, and from whoever knows the language.

use dashu_int::IBig;
use dashu_int::ops::Gcd;
use itertools::Itertools;
use kcore::{Hook, SortId};
use rustc_hash::FxHashMap;

use super::attempt::Miss;
use super::candidate::{Candidate, Passed, Wording};
use super::equations::change;
use super::guard::{Guard, excesses, news};
use super::hypothesis::{Hypothesis, Round};
use super::inference::Inference;
use super::site::Site;
use super::template::Holes;
use super::universal::Universals;
use super::{Loops, Suggestion};
use crate::algebra::{Algebra, Substitution};
use crate::condition::{PathCondition, Satisfiability};
use crate::rewrite::{Rewriter, State};
use crate::term::{Operator, Term};

/// How many of the last conditions of a failing path are denied one by one.
const MOST_DENIED: usize = 4;
/// How many indices are tried, and how many numbers are compared in pairs.
const MOST_INDICES: usize = 3;
const MOST_COMPARED: usize = 6;
/// A round is late if so many come before it. How many such rounds guide the search for a counterexample.
const LATE: i64 = 4;
const MOST_HINTS: usize = 2;
/// The most rounds of a run that is tried as one.
const LONGEST_REPLAY: i64 = 1 << 16;

/// A hypothesis, the state that it gives, and a state after that which fails.
pub struct Setback<'a> {
    pub hypothesis: &'a Hypothesis,
    pub solved: &'a Substitution,
    pub start: &'a State,
    pub failed: &'a State,
}

impl Inference {
    /// Whether it has found conditions that the known rounds keep, and that rule the failure out.
    pub fn refine(&mut self, rewriter: &mut Rewriter, loops: &dyn Loops, setback: &Setback) -> bool {
        let Setback { hypothesis, .. } = setback;
        let (algebra, holes) = (rewriter.algebra.clone(), &hypothesis.holes);
        let suggestions = loops.suggest(rewriter, &hypothesis.term, &self.around.count, &self.entry);
        self.refused = suggestions.iter().map(|suggestion| suggestion.text.clone()).collect();
        let suggestions = self.plausible(rewriter, holes, suggestions);
        let mut entry = Site::new(rewriter, &self.entry, &self.entry);
        let supplied = suggestions
            .into_iter()
            .filter_map(|it| Candidate::new(&mut entry, it.formula, Wording::Text(it.text)));
        let supplied = supplied.collect_vec();
        let inferred = [supplied.clone(), self.inferred(rewriter, setback)].concat();
        let universals = self.universals(rewriter, setback);
        let sets = [supplied, inferred.clone(), [inferred, universals.clone()].concat()];
        let found = sets.into_iter().dedup_by(|one, other| one.len() == other.len()).find_map(|set| {
            let kept = self.inductive(rewriter, hypothesis, set);
            self.excludes(rewriter, setback, &kept).then_some(kept)
        });
        let Some(mut found) = found else {
            // What the rounds have tested may be what a later loop lacks for an invariant of its own.
            let is_own = |it: &Term| self.around.is_in_scope(holes, it);
            let has_later_loop =
                algebra.all(setback.failed.path.conjuncts()).variables().iter().any(|it| !is_own(it));
            let kept =
                self.inductive(rewriter, hypothesis, if has_later_loop { universals } else { Vec::new() });
            self.adopt(&algebra, &kept);
            return !kept.is_empty();
        };
        // Each condition burdens the solver and the reader.
        for index in (0..found.len()).rev() {
            let mut fewer = found.clone();
            let is_supplied = matches!(fewer.remove(index).wording, Wording::Text(_));
            if !is_supplied
                && self.excludes(rewriter, setback, &fewer)
                && self.kept(rewriter, holes, fewer.clone()).len() == fewer.len()
            {
                found = fewer;
            }
        }
        self.adopt(&algebra, &found);
        true
    }

    /// Those candidates that are new, and that hold wherever that is known.
    fn inductive(
        &mut self,
        rewriter: &mut Rewriter,
        hypothesis: &Hypothesis,
        mut set: Vec<Candidate>,
    ) -> Vec<Candidate> {
        let algebra = rewriter.algebra.clone();
        let known = hypothesis.conditions.iter().map(|condition| condition.formula(&algebra)).collect_vec();
        set.retain(|candidate| {
            let formula = candidate.formula(&algebra);
            !known.contains(&formula) && self.added.iter().all(|added| added.formula(&algebra) != formula)
        });
        let admitted = self.admitted(rewriter, &hypothesis.holes, set);
        let kept = self.kept(rewriter, &hypothesis.holes, admitted);
        for candidate in kept.iter().chain(&hypothesis.conditions) {
            if let Wording::Text(text) = &candidate.wording {
                self.refused.remove(text);
            }
        }
        kept
    }

    fn adopt(&mut self, algebra: &Algebra, candidates: &[Candidate]) {
        candidates.iter().for_each(|candidate| _ = self.dropped.remove(&candidate.formula(algebra)));
        self.added.extend_from_slice(candidates);
    }

    /// Those of these conditions that are about every round.
    pub fn universals_among(
        &self,
        algebra: &Algebra,
        conditions: &[Candidate],
        solved: &Substitution,
    ) -> Universals {
        let formulas = conditions.iter().map(|condition| condition.formula(algebra));
        let formulas = formulas.filter(|formula| formula.contains(&self.any_round));
        Universals {
            entry: self.entry.clone(),
            any_round: self.any_round.clone(),
            formulas: formulas.map(|formula| algebra.plain().substitute(&formula, solved)).collect(),
        }
    }

    /// Adds what this loop knows of the inputs from which a real run may miss the target too: the conditions under
    /// which a round that comes too late for unrolling has broken a candidate.
    pub fn guide(&self, rewriter: &mut Rewriter, miss: &mut Miss) {
        let algebra = rewriter.algebra.clone();
        let is_short = |count: &Term| algebra.at_most(count, &Term::int(LONGEST_REPLAY));
        let count = Site::new(rewriter, &self.entry, &miss.goal.state).narrowed(&self.around.count);
        miss.is_short = algebra.and(&miss.is_short, &is_short(&count));
        let mut is_late = |(path, count): &&(_, Term)| {
            rewriter.solver.entails(path, &algebra.at_most(&Term::int(LATE), count))
                && !rewriter.solver.entails(path, &algebra.not(&is_short(count)))
        };
        // The variables of the template are those of another round than the one that the miss follows.
        let renamed = |(path, count): &(PathCondition, Term)| {
            let condition = algebra.all(news(&self.entry.path, path).into_iter().chain([is_short(count)]));
            let own =
                condition.variables().into_iter().filter(|variable| !self.around.outer.contains(variable));
            let renaming = own.map(|variable| (variable.clone(), algebra.fresh("late", variable.sort())));
            algebra.plain().substitute(&condition, &renaming.collect())
        };
        miss.hints.extend(self.breaches.iter().rev().filter(&mut is_late).map(renamed).take(MOST_HINTS));
    }

    /// The suggestions that are not false on one run through the samples, which is quicker to tell than that they
    /// are true.
    fn plausible(
        &self,
        rewriter: &mut Rewriter,
        holes: &Holes,
        mut suggestions: Vec<Suggestion>,
    ) -> Vec<Suggestion> {
        let algebra = rewriter.algebra.clone();
        for index in 0..self.samples {
            if suggestions.is_empty() {
                break;
            }
            let (site, round) = self.round(rewriter, holes, index);
            let terms = round.after.values().chain(&self.around.outer);
            let variables = terms.flat_map(Term::variables).unique().sorted().collect_vec();
            let Some(values) = site.rewriter.solver.model(&site.path, &variables, &mut |_, _| None) else {
                continue;
            };
            let model: FxHashMap<_, _> = variables.into_iter().zip(values).collect();
            let value = |variable: &Term| {
                algebra.evaluate(round.after.get(variable).unwrap_or(variable), &mut |it, _| {
                    model.get(it).cloned()
                })
            };
            suggestions
                .retain(|it| algebra.evaluate(&it.formula, &mut |it, _| value(it)) != Some(false.into()));
        }
        suggestions
    }

    /// The most of these candidates that the rounds of the last hypothesis keep, if they hold before them.
    fn kept(
        &mut self,
        rewriter: &mut Rewriter,
        holes: &Holes,
        mut candidates: Vec<Candidate>,
    ) -> Vec<Candidate> {
        let (algebra, count) = (rewriter.algebra.clone(), self.around.count.clone());
        let is_late = |site: &Site, round: &Round| {
            site.path.quick(&algebra, &algebra.at_most(&Term::int(LATE), &round.before[&count])) == Some(true)
        };
        // What only a late round breaks is likely to be a fault of the program, and not of the guess.
        let order = (self.latest..self.arrivals.len()).sorted_by_cached_key(|&index| {
            let (site, round) = self.round(rewriter, holes, index);
            is_late(&site, &round)
        });
        loop {
            let size = candidates.len();
            for index in order.clone() {
                let (mut site, round) = self.round(rewriter, holes, index);
                let before = candidates.iter().map(|it| site.instance(&it.formula(&algebra), &round.before));
                let before = algebra.all(before.collect_vec());
                let mut site = site.supposing(&before);
                let broken = candidates.extract_if(.., |candidate| match candidate.wording {
                    Wording::Text(_) => !candidate.holds_with_effort(&mut site, &round),
                    Wording::Formula | Wording::Silent => !candidate.holds(&mut site, &round),
                });
                if let Some(broken) =
                    broken.max_by_key(Candidate::is_stepwise).filter(|_| is_late(&site, &round))
                {
                    self.note_breach(&mut site, &round, &broken);
                }
            }
            if candidates.len() == size || candidates.is_empty() {
                return candidates;
            }
        }
    }

    fn excludes(&self, rewriter: &mut Rewriter, setback: &Setback, candidates: &[Candidate]) -> bool {
        let algebra = rewriter.algebra.clone();
        let instances =
            self.universals_among(&algebra, candidates, setback.solved).instances(rewriter, setback.failed);
        let mut site = Site::new(rewriter, &self.entry, setback.failed);
        let all = algebra.all(candidates.iter().map(|candidate| candidate.formula(&algebra)));
        let all = site.narrowed(&algebra.plain().substitute(&all, setback.solved));
        let site = site.supposing(&algebra.and(&all, &instances));
        !candidates.is_empty() && site.rewriter.solver.satisfiable(&site.path) == Satisfiability::Unsat
    }

    fn inferred(&self, rewriter: &mut Rewriter, setback: &Setback) -> Vec<Candidate> {
        let (algebra, holes) = (rewriter.algebra.clone(), &setback.hypothesis.holes);
        let is_known = |it: &Term| self.around.is_in_scope(holes, it);
        let mut met = news(&setback.start.path, &setback.failed.path);
        let site = Site::new(rewriter, &self.entry, setback.failed);
        let assumed =
            algebra.all(setback.start.path.conjuncts().iter().map(|conjunct| site.narrowed(conjunct)));
        met.retain(|conjunct| {
            !assumed.conjuncts().contains(conjunct) && conjunct.variables().iter().all(is_known)
        });
        let denials = self.denials(&algebra, &met);
        let general = denials.iter().flat_map(|denial| self.up_to_count(&algebra, denial)).collect_vec();
        let denials = denials.into_iter().chain(general).unique().collect_vec();
        let mut formulas = self.bounds_of_rounds(rewriter, setback);
        formulas.extend(self.comparisons(&algebra, setback));
        let mut candidates = self.guesses(rewriter, holes);
        let mut entry = Site::new(rewriter, &self.entry, &self.entry);
        candidates.extend(self.absence_of_wrapping(&mut entry, holes, &met));
        candidates
            .extend(formulas.into_iter().filter_map(|it| Candidate::new(&mut entry, it, Wording::Formula)));
        let ranges = self.passed_indices(&algebra, setback, &denials);
        // With `false`, it says that an index is never passed.
        for denial in denials
            .into_iter()
            .chain([Term::FALSE])
            .filter_map(|it| Candidate::new(&mut entry, it, Wording::Formula))
        {
            candidates.extend(ranges.iter().map(|passed| denial.once(passed.clone())));
            candidates.push(denial);
        }
        candidates
    }

    /// That the last conditions of the failing path do not hold, one by one or all together.
    fn denials(&self, algebra: &Algebra, met: &[Term]) -> Vec<Term> {
        let changes = |it: &Term| *it != self.around.count && !self.around.outer.contains(it);
        let is_exit = |it: &&Term| !self.around.is_fixed(it) && !it.variables().iter().any(changes);
        let last = met.iter().rev().filter(|conjunct| !self.around.is_fixed(conjunct)).take(MOST_DENIED);
        let exit = met.iter().find(is_exit);
        let all = algebra.all(met.iter().filter(|conjunct| Some(*conjunct) != exit).cloned());
        last.cloned().chain([all]).map(|formula| algebra.not(&formula)).unique().collect()
    }

    /// A formula with the count in place of the bound at which the loop ends.
    fn up_to_count(&self, algebra: &Algebra, formula: &Term) -> Vec<Term> {
        let replaced = |guard: &Guard| {
            let end = algebra
                .add(&guard.excess, &algebra.multiply(&Term::int(guard.step.clone()), &self.around.count));
            let (_, bound) =
                guard.excess.summands().1.find(|(coefficient, _)| *coefficient == IBig::NEG_ONE)?;
            let value = algebra.add(bound, &algebra.subtract(&end, &Term::int(1)));
            Some(algebra.plain().substitute(formula, &[(bound.clone(), value)].into_iter().collect()))
        };
        self.guards.iter().filter_map(replaced).collect()
    }

    /// What the comparisons that a round has passed say of the values after it, and the steps that numbers keep to.
    fn bounds_of_rounds(&self, rewriter: &mut Rewriter, setback: &Setback) -> Vec<Term> {
        let (algebra, holes, zero) = (rewriter.algebra.clone(), &setback.hypothesis.holes, Term::int(0));
        let (mut formulas, mut strides) = (Vec::new(), vec![Some(IBig::ZERO); holes.numbers.len()]);
        for index in self.latest..self.arrivals.len() {
            let (site, round) = self.round(rewriter, holes, index);
            for excess in excesses(&algebra, &setback.start.path, &site.path) {
                let step = change(&algebra, holes, &round, &excess);
                if !self.around.is_fixed(&excess) {
                    let step = if self.around.is_fixed(&step) { step } else { Term::int(1) };
                    let bound = algebra.at_most(&excess, &step);
                    formulas.extend([
                        bound.clone(),
                        algebra.or(&algebra.at_most(&self.around.count, &zero), &bound),
                    ]);
                }
            }
            for (number, stride) in holes.numbers.iter().zip(&mut strides) {
                let step = change(&algebra, holes, &round, &number.variable);
                let (constant, monomials) = step.summands();
                let multiples =
                    monomials.map(|(coefficient, _)| coefficient).chain([constant]).chain(stride.take());
                *stride = multiples.filter(|it| !it.is_zero()).reduce(|one, other| one.gcd(other).into());
            }
        }
        for (number, stride) in holes.numbers.iter().zip(strides) {
            if let Some(stride) = stride.filter(|stride| *stride > IBig::ONE) {
                let moved = algebra.subtract(&number.variable, &self.first[&number.variable]);
                let rest = algebra.plain().builtin(Hook::IntEmod, SortId::INT, &[moved, Term::int(stride)]);
                formulas.push(algebra.equal(&rest.term, &zero));
            }
        }
        formulas
    }

    /// That one number is at most another, for those that no equation gives.
    fn comparisons(&self, algebra: &Algebra, setback: &Setback) -> Vec<Term> {
        let numbers = setback.hypothesis.holes.numbers.iter().map(|number| &number.variable);
        let free =
            numbers.filter(|number| !setback.solved.contains_key(number)).take(MOST_COMPARED).collect_vec();
        let others = self.progressions(algebra, setback).into_iter().map(|(term, _)| term);
        let others = others.chain(free.iter().copied().cloned()).collect_vec();
        let pairs = free.iter().cartesian_product(&others);
        pairs.flat_map(|(one, other)| [algebra.at_most(one, other), algebra.at_most(other, one)]).collect()
    }

    /// The count, and the numbers that rise or fall by one in each round. Each comes with whether it rises.
    fn progressions(&self, algebra: &Algebra, setback: &Setback) -> Vec<(Term, bool)> {
        let count = &self.around.count;
        let numbers =
            setback.hypothesis.holes.numbers.iter().filter_map(|it| setback.solved.get(&it.variable));
        let direction = |term: &Term| {
            let is_start = |start: Term| self.around.is_fixed(&start);
            let rises = is_start(algebra.subtract(term, count));
            (rises || is_start(algebra.add(term, count))).then(|| (term.clone(), rises))
        };
        [count].into_iter().chain(numbers).filter_map(direction).unique().take(MOST_COMPARED).collect()
    }

    /// The ways to say that the loop has passed a fixed number, which the failing path compares with the loop's
    /// bound or reads something at.
    fn passed_indices(&self, algebra: &Algebra, setback: &Setback, denials: &[Term]) -> Vec<Passed> {
        let monomials = |term: &Term| term.summands().1.map(|(_, monomial)| monomial.clone()).collect_vec();
        let mut bounds = self.guards.iter().flat_map(|guard| monomials(&guard.excess)).collect_vec();
        let exit =
            excesses(algebra, &setback.start.path, &setback.failed.path).into_iter().map(|it| monomials(&it));
        bounds.extend(exit.take(usize::from(bounds.is_empty())).flatten());
        let mut indices = Vec::new();
        for conjunct in setback.failed.path.conjuncts().iter().rev() {
            if let Some([sum, _]) = conjunct.polarity().0.operands(Operator::AtMost) {
                let compared = monomials(sum);
                let has_bound = compared.iter().any(|it| bounds.contains(it) || *it == self.around.count);
                indices.extend(compared.into_iter().filter(|it| {
                    let is_read_at = || denials.iter().any(|denial| denial.contains(it));
                    self.around.is_fixed(it) && !bounds.contains(it) && (has_bound || is_read_at())
                }));
            }
        }
        indices.sort_by_key(|index| !denials.iter().any(|denial| denial.contains(index)));
        let (mut ranges, one) = (Vec::new(), Term::int(1));
        for index in indices.into_iter().unique().take(MOST_INDICES) {
            for (edge, rises) in self.progressions(algebra, setback) {
                let start = algebra.plain().substitute(&edge, &self.first);
                let ways = match rises {
                    true => [(algebra.less(&index, &edge), algebra.at_most(&start, &index), edge)].to_vec(),
                    false => vec![
                        (algebra.less(&edge, &index), algebra.at_most(&index, &start), edge.clone()),
                        (
                            algebra.at_most(&edge, &index),
                            algebra.less(&index, &start),
                            algebra.subtract(&edge, &one),
                        ),
                    ],
                };
                for (reached, is_ahead, next) in ways {
                    let formulas = [algebra.and(&reached, &is_ahead), reached];
                    ranges.extend(formulas.map(|formula| Passed {
                        formula,
                        index: index.clone(),
                        next: next.clone(),
                    }));
                }
            }
        }
        ranges
    }
}
