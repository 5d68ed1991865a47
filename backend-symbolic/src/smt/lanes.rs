//! Numbers as weighted sums of bits. Code that counts, moves or packs the bits of a word, in lanes between which
//! nothing carries, computes such a sum. Two of them are compared at once, where a SAT solver would go through the
//! values.

use std::collections::BTreeMap;

use dashu_int::IBig;
use dashu_int::ops::DivEuclid;
use kcore::{Hook, SortId};

use super::problem::Problem;
use crate::algebra::{Algebra, Bounds, runs};
use crate::term::{Operator, Term};

/// The most bits that an unknown number is taken apart into, and that a problem is.
const WIDEST: usize = 512;
const MOST_BITS: usize = 4096;

/// A constant, and the weight of each bit by its number.
#[derive(Clone, Default)]
struct Weights {
    constant: IBig,
    bits: BTreeMap<usize, IBig>,
}

impl Weights {
    fn constant(constant: IBig) -> Weights {
        Weights { constant, bits: BTreeMap::new() }
    }

    fn plus(mut self, factor: &IBig, other: &Weights) -> Weights {
        self.constant += factor * &other.constant;
        for (bit, weight) in &other.bits {
            *self.bits.entry(*bit).or_default() += factor * weight;
        }
        self.bits.retain(|_, weight| !weight.is_zero());
        self
    }

    fn bounds(&self) -> Bounds {
        let end = |pick: fn(IBig, IBig) -> IBig| {
            self.bits
                .values()
                .fold(self.constant.clone(), |sum, weight| sum + pick(weight.clone(), IBig::ZERO))
        };
        Bounds::new(end(Ord::min), end(Ord::max))
    }

    /// The quotient by a positive number, if what the weights leave over never carries into it.
    fn floor(&self, divisor: &IBig) -> Option<Weights> {
        let roundings: [fn(&IBig, &IBig) -> IBig; 2] = [|a, b| a.div_euclid(b), |a, b| a / b];
        roundings.into_iter().find_map(|divide| {
            let bits = self.bits.iter().map(|(bit, weight)| (*bit, divide(weight, divisor)));
            let whole =
                Weights { constant: IBig::ZERO, bits: bits.filter(|(_, it)| !it.is_zero()).collect() };
            let (least, greatest) = self.clone().plus(&-divisor, &whole).bounds().quotients(divisor)?;
            (least == greatest).then_some(Weights { constant: least, ..whole })
        })
    }

    fn masked(&self, mask: &IBig) -> Option<Weights> {
        let edges = runs(mask).flat_map(|(start, end)| [Some((start, 1)), end.map(|end| (end, -1))]);
        edges.flatten().try_fold(Weights::default(), |sum, (bit, sign)| {
            let unit = IBig::ONE << bit;
            Some(sum.plus(&(&unit * sign), &self.floor(&unit)?))
        })
    }

    /// A mask that has every bit that any value has.
    fn support(&self) -> IBig {
        let apart = |mask: IBig, weight: &IBig| (&mask & weight).is_zero().then(|| mask | weight);
        self.bits.values().try_fold(self.constant.clone(), apart).unwrap_or(IBig::NEG_ONE)
    }

    fn and(&self, other: &Weights) -> Option<Weights> {
        match (self.bits.is_empty(), other.bits.is_empty()) {
            (true, _) => other.masked(&self.constant),
            (_, true) => self.masked(&other.constant),
            _ => (self.support() & other.support()).is_zero().then(Weights::default),
        }
    }
}

#[derive(Clone, Default)]
enum Meaning {
    Number(Weights),
    Truth(bool),
    #[default]
    Unknown,
}

impl Meaning {
    fn weights(&self) -> Option<&Weights> {
        if let Meaning::Number(weights) = self { Some(weights) } else { None }
    }

    fn truth(&self) -> Option<bool> {
        if let Meaning::Truth(truth) = self { Some(*truth) } else { None }
    }
}

/// Whether some formula is false whatever the bits are.
pub(super) fn refute(algebra: &Algebra, problem: &Problem) -> bool {
    let mut used = 0;
    let meaning = algebra.all(problem.formulas.iter().cloned()).fold(
        |term| term.as_int().map(|number| Meaning::Number(Weights::constant(number))),
        |term, members| match term.sort() {
            SortId::BOOL => truth(term, members).map(Meaning::Truth).unwrap_or_default(),
            SortId::INT => (weights(term, members))
                .or_else(|| {
                    let width = problem.condition.interval(algebra, term).bits()?;
                    (width <= WIDEST && used < MOST_BITS).then_some(())?;
                    used += width;
                    let bits = (0..width).map(|bit| (used - width + bit, IBig::ONE << bit)).collect();
                    Some(Weights { constant: IBig::ZERO, bits })
                })
                .map(Meaning::Number)
                .unwrap_or_default(),
            _ => Meaning::Unknown,
        },
    );
    meaning.truth() == Some(false)
}

fn truth(formula: &Term, members: &[Meaning]) -> Option<bool> {
    match (formula.operator(), members) {
        (Operator::Not, [negated]) => Some(!negated.truth()?),
        (Operator::And, parts) if parts.iter().any(|part| part.truth() == Some(false)) => Some(false),
        (Operator::And, parts) => parts.iter().all(|part| part.truth().is_some()).then_some(true),
        (operator @ (Operator::AtMost | Operator::Equal), [left, right]) => {
            let excess = left.weights()?.clone().plus(&IBig::NEG_ONE, right.weights()?).bounds();
            if operator == Operator::AtMost {
                excess.is_at_most(&IBig::ZERO)
            } else {
                excess.is_equal_to(&IBig::ZERO)
            }
        }
        _ => formula.as_bool(),
    }
}

fn weights(number: &Term, members: &[Meaning]) -> Option<Weights> {
    match (number.operator(), members) {
        (Operator::Sum, [constant, pairs @ ..]) => {
            pairs.chunks_exact(2).try_fold(constant.weights()?.clone(), |sum, pair| {
                Some(sum.plus(&pair[0].weights()?.constant, pair[1].weights()?))
            })
        }
        (Operator::If, [condition, then, otherwise]) => {
            if condition.truth()? { then } else { otherwise }.weights().cloned()
        }
        (Operator::Builtin(hook @ (Hook::IntEdiv | Hook::IntEmod)), [dividend, _]) => {
            let divisor = number.arguments()[1].as_int().filter(|divisor| *divisor > IBig::ZERO)?;
            let quotient = dividend.weights()?.floor(&divisor)?;
            Some(if hook == Hook::IntEdiv {
                quotient
            } else {
                dividend.weights()?.clone().plus(&-divisor, &quotient)
            })
        }
        (Operator::Builtin(hook @ (Hook::IntAnd | Hook::IntOr | Hook::IntXor)), [left, right]) => {
            let (left, right) = (left.weights()?, right.weights()?);
            let (both, sum) = (left.and(right)?, left.clone().plus(&IBig::ONE, right));
            Some(match hook {
                Hook::IntAnd => both,
                Hook::IntOr => sum.plus(&IBig::NEG_ONE, &both),
                _ => sum.plus(&IBig::from(-2), &both),
            })
        }
        _ => None,
    }
}
