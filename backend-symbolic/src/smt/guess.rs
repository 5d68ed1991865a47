//! Guessing values. Evaluation finds at once many models that a solver cannot aim at, such as a product of words
//! that wraps, or a quotient that rounds badly.
//!
//! It is a local search. A move changes variables of a false formula, to small values, to those near their bounds,
//! near a literal or near one another, or to one of a random length, and is kept unless more formulas are then false.

use dashu_int::ops::{Abs, BitTest, RemEuclid};
use dashu_int::{IBig, UBig};
use fastrand::Rng;
use itertools::Itertools;
use kcore::{Domain, Hook, SortId, Value};

use super::Assignment;
use super::formulation::scalar;
use crate::algebra::{Algebra, Bounds};
use crate::condition::PathCondition;
use crate::term::{Operator, Term};

/// The bits of the greatest guess at an integer without bounds, and at one that may be an exponent or a size.
const UNBOUNDED: usize = 72;
const MODEST: usize = 12;
/// One in this many moves that make things worse is kept.
const TOLERANCE: u32 = 8;
/// No limit on time stops a search, so it takes less than a second.
const MOST_EFFORT: u32 = 1_000_000;

/// Whether evaluation shows every formula true.
pub(super) fn satisfies(algebra: &Algebra, assignment: &Assignment, formulas: &[&Term]) -> bool {
    let mut interpret = |term: &Term, _: &[Value]| assignment.get(term).cloned();
    formulas.iter().rev().all(|formula| algebra.evaluate(formula, &mut interpret) == Some(true.into()))
}

/// An assignment that satisfies `formulas`, and differs from `start` in some numbers and strings. It evaluates about
/// `effort` subterms, and is the same every time.
pub(crate) fn guess(
    algebra: &Algebra,
    formulas: &[&Term],
    variables: &[Term],
    start: Assignment,
    effort: u32,
) -> Option<Assignment> {
    if variables.is_empty() || formulas.iter().any(|formula| formula.has_call()) {
        return None;
    }
    let mut search = Search::new(algebra, formulas, variables, start, effort.min(MOST_EFFORT));
    let mut truths = (0..search.goals.len()).map(|goal| search.holds(goal)).collect_vec();
    while let Some(goal) = search.random.choice(truths.iter().positions(|truth| !truth).collect_vec()) {
        search.effort = search.effort.checked_sub(1)?;
        let before = search.assignment.clone();
        match search.try_move(goal, &truths) {
            Some(better) => truths = better,
            None => search.assignment = before,
        }
    }
    Some(search.assignment)
}

struct Goal<'a> {
    formula: &'a Term,
    /// By their places among those of the search.
    variables: Vec<usize>,
    cost: u32,
}

struct Search<'a> {
    algebra: &'a Algebra,
    goals: Vec<Goal<'a>>,
    variables: Vec<(&'a Term, Bounds)>,
    literals: Vec<IBig>,
    /// Whether some value may be an exponent or a size, which takes long to evaluate if it is large.
    has_sizes: bool,
    assignment: Assignment,
    random: Rng,
    effort: u32,
}

impl<'a> Search<'a> {
    fn new(
        algebra: &'a Algebra,
        formulas: &[&'a Term],
        variables: &'a [Term],
        mut assignment: Assignment,
        effort: u32,
    ) -> Self {
        let (mut condition, mut literals, mut has_sizes) = (PathCondition::default(), Vec::new(), false);
        let mut goals = Vec::new();
        for formula in formulas.iter().flat_map(|formula| formula.conjuncts()) {
            condition.assume(algebra, formula);
            let mut goal = Goal { formula, variables: Vec::new(), cost: 0 };
            formula.visit(|term| {
                goal.cost += 1;
                goal.variables
                    .extend(term.as_variable().and_then(|_| variables.iter().position(|it| it == term)));
                literals.extend(term.as_int().map(Abs::abs).filter(|number| number.bit_len() > 1));
                has_sizes |= matches!(term.operator(), Operator::Builtin(Hook::IntPow | Hook::IntShl))
                    || !super::is_scalar(algebra.signature(), term.sort());
                true
            });
            goals.push(goal);
        }
        let bounds = |variable: &Term| match algebra.signature().domain(variable.sort()) {
            Some(Domain::Int) => condition.interval(algebra, variable),
            Some(Domain::MInt { .. }) => condition.interval(algebra, &algebra.plain().unsigned(variable)),
            _ => Bounds::default(),
        };
        let variables = variables.iter().map(|variable| (variable, bounds(variable))).collect_vec();
        for (variable, bounds) in &variables {
            let given = assignment.get(*variable);
            if given.is_none_or(|value| number(algebra, variable, value).is_some_and(|it| !bounds.admit(&it)))
            {
                let plain = bounds.least.clone().filter(|_| !bounds.admit(&IBig::ZERO)).unwrap_or_default();
                let plain = scalar(algebra, variable.sort(), plain)
                    .or_else(|| algebra.inhabitants().of(variable.sort()));
                assignment.extend(plain.map(|plain| ((*variable).clone(), plain)));
            }
        }
        let literals = literals.into_iter().unique().collect();
        Search {
            algebra,
            goals,
            variables,
            literals,
            has_sizes,
            assignment,
            random: Rng::with_seed(0),
            effort,
        }
    }

    /// The value of a term that is as costly as this goal.
    fn evaluate(&mut self, term: &Term, goal: usize) -> Option<Value> {
        self.effort = self.effort.saturating_sub(self.goals[goal].cost);
        self.algebra.evaluate(term, &mut |term, _| self.assignment.get(term).cloned())
    }

    fn holds(&mut self, goal: usize) -> bool {
        self.evaluate(self.goals[goal].formula, goal) == Some(true.into())
    }

    /// Changes some variables of a false goal. It gives the new truths, if the move is to be kept.
    fn try_move(&mut self, goal: usize, truths: &[bool]) -> Option<Vec<bool>> {
        let own = self.goals[goal].variables.clone();
        let count = if self.random.bool() { 1 } else { self.random.usize(..=own.len()) };
        let changed = self.random.choose_multiple(own, count);
        match changed[..] {
            [only] if self.random.bool() => self.aim(goal, only)?,
            _ => changed.iter().for_each(|variable| self.change(*variable)),
        }
        let mut allowance = i32::from(self.random.u32(..TOLERANCE) == 0);
        if !self.holds(goal) && allowance == 0 {
            return None;
        }
        let mut updated = truths.to_vec();
        for other in (0..truths.len()).sorted_by_key(|other| truths[*other]) {
            if self.goals[other].variables.iter().any(|variable| changed.contains(variable)) {
                updated[other] = self.holds(other);
                allowance += i32::from(updated[other]) - i32::from(truths[other]);
                (allowance >= 0).then_some(())?;
            }
        }
        Some(updated)
    }

    /// Moves a variable to where the sides of a comparison would meet if they were linear in it.
    fn aim(&mut self, goal: usize, variable: usize) -> Option<()> {
        let [side, limit] = self.goals[goal].formula.polarity().0.arguments() else { return None };
        let (limit, term) = (limit.as_int()?, self.variables[variable].0);
        let point = |search: &mut Self| {
            let place = number(search.algebra, term, search.assignment.get(term)?)?;
            Some((place, search.evaluate(side, goal)?.as_int()?.into_owned()))
        };
        let (start, first) = point(self)?;
        self.change(variable);
        let (end, second) = point(self).filter(|(_, second)| *second != first)?;
        let meeting = &start + (limit - &first) * (end - &start) / (second - first) + self.random.i8(-1..=1);
        self.set(variable, meeting);
        Some(())
    }

    fn change(&mut self, variable: usize) {
        let term = self.variables[variable].0;
        let value = match self.algebra.signature().domain(term.sort()) {
            _ if term.sort() == SortId::BOOL => self.random.bool().into(),
            Some(Domain::String) => {
                Value::string(&short(&mut self.random, ['a', 'b', 'z']).collect::<String>())
            }
            Some(Domain::Bytes) => Value::bytes(&short(&mut self.random, [0, 1, 255]).collect::<Vec<u8>>()),
            _ => {
                let number = self.number(variable).unwrap_or_else(|| self.random.i8(-2..=12).into());
                return self.set(variable, number);
            }
        };
        self.assignment.insert(term.clone(), value);
    }

    /// `None` asks for a small one.
    fn number(&mut self, variable: usize) -> Option<IBig> {
        let (random, bounds) = (&mut self.random, &self.variables[variable].1);
        let widest =
            bounds.greatest.as_ref().map_or(if self.has_sizes { MODEST } else { UNBOUNDED }, IBig::bit_len);
        let bits = random.usize(..=widest);
        let near = match random.u8(..12) {
            0 | 1 => return None,
            2 => bounds.least.clone()?,
            3 => bounds.greatest.clone()?,
            4 | 5 => random.choice(&self.literals)?.clone(),
            6 => {
                let (other, _) = random.choice(&self.variables)?;
                number(self.algebra, other, self.assignment.get(*other)?)?
            }
            7 => IBig::ONE << bits,
            _ => {
                let bytes = std::iter::repeat_with(|| random.u8(..)).take(bits.div_ceil(8)).collect_vec();
                let magnitude = IBig::from(UBig::from_le_bytes(&bytes) >> (bits.next_multiple_of(8) - bits));
                if !bounds.is_natural() && random.u8(..4) == 0 { -magnitude } else { magnitude }
            }
        };
        Some(near + [0, 0, 1, -1][random.usize(..4)])
    }

    /// A number outside the bounds wraps around into them.
    fn set(&mut self, variable: usize, number: IBig) {
        let (term, bounds) = &self.variables[variable];
        // No size has a word's worth of bits, so a builtin refuses that at once.
        let is_costly = number.bit_len() > MODEST && (term.sort() == SortId::INT || number.bit_len() < 64);
        let number = if self.has_sizes && is_costly { number % (IBig::ONE << MODEST) } else { number };
        let number = match (&bounds.least, &bounds.greatest) {
            _ if bounds.admit(&number) => number,
            (Some(least), Some(greatest)) if least <= greatest => {
                least + IBig::from(number.rem_euclid(greatest - least + IBig::ONE))
            }
            (Some(least), _) => least + number.abs(),
            (_, greatest) => greatest.clone().unwrap_or_default() - number.abs(),
        };
        self.assignment
            .extend(scalar(self.algebra, term.sort(), number).map(|value| ((*term).clone(), value)));
    }
}

/// That of an integer, or the unsigned value of a word.
fn number(algebra: &Algebra, variable: &Term, value: &Value) -> Option<IBig> {
    match algebra.signature().domain(variable.sort())? {
        Domain::MInt { .. } => Some(value.mint_bits().into()),
        _ => Some(value.as_int()?.into_owned()),
    }
}

fn short<T: Copy>(random: &mut Rng, alphabet: [T; 3]) -> impl Iterator<Item = T> {
    (0..random.usize(..6)).map(move |_| alphabet[random.usize(..alphabet.len())])
}
