//! Writes formulas, comparisons and sums without the signs and negations of their normal forms.

use dashu_int::IBig;
use dashu_int::ops::Abs;
use itertools::Itertools;
use kcore::{Hook, SortId};

use super::{Surface, Writer, by_name, pending};
use crate::term::{Operator, Term};

impl Writer<'_> {
    pub(super) fn formula(&self, formula: &Term) -> Surface {
        let (atom, is_positive) = formula.polarity();
        let either = |positive, negative| if is_positive { positive } else { negative };
        match (atom.operator(), atom.arguments()) {
            (Operator::And, conjuncts) if is_positive => {
                self.chain(Hook::BoolAnd, SortId::BOOL, pending(conjuncts))
            }
            (Operator::And, conjuncts) => self.chain(
                Hook::BoolOr,
                SortId::BOOL,
                conjuncts.iter().map(|conjunct| Surface::Pending(self.algebra.not(conjunct))).collect(),
            ),
            (Operator::AtMost, [sum, limit]) => {
                let excess = self.algebra.subtract(sum, limit);
                let excess = if is_positive { excess } else { self.algebra.subtract(&Term::int(1), &excess) };
                match excess.summands().0.is_one() {
                    true => self.comparison(
                        [Hook::IntLt, Hook::IntGt],
                        &self.algebra.subtract(&excess, &Term::int(1)),
                    ),
                    false => self.comparison([Hook::IntLe, Hook::IntGe], &excess),
                }
            }
            (Operator::Equal, [sum, value]) if sum.sort() == SortId::INT && value.as_int().is_some() => {
                self.comparison([either(Hook::IntEq, Hook::IntNe); 2], &self.algebra.subtract(sum, value))
            }
            (Operator::Equal, sides) => {
                self.builtin(either(Hook::KequalEq, Hook::KequalNe), SortId::BOOL, pending(sides))
            }
            _ => self.builtin(Hook::BoolNot, SortId::BOOL, pending([atom])),
        }
    }

    /// Compares `difference` with 0, by `hook` or by its mirror image, without a minus sign on a monomial.
    fn comparison(&self, [hook, mirrored]: [Hook; 2], difference: &Term) -> Surface {
        let algebra = self.algebra;
        let added = difference.summands().1.filter(|(coefficient, _)| *coefficient > IBig::ZERO);
        let left = algebra.total(added.map(|(coefficient, monomial)| algebra.scale(&coefficient, monomial)));
        let right = algebra.subtract(&left, difference);
        let compare = |hook, sides: [&Term; 2]| {
            self.word_comparison(hook, sides)
                .unwrap_or_else(|| self.builtin(hook, SortId::BOOL, pending(sides)))
        };
        if !left.is_ground() {
            return compare(hook, [&left, &right]);
        }
        let constant = Term::int(difference.summands().0);
        compare(mirrored, [&algebra.add(&right, &constant), &constant])
    }

    /// What is added comes first, and then what is subtracted.
    pub(super) fn polynomial(
        &self,
        sum: &Term,
        sort: SortId,
        [add, subtract, multiply]: [Hook; 3],
        monomial: impl Fn(&Term) -> Surface,
        literal: impl Fn(IBig) -> Surface,
    ) -> Surface {
        let (constant, monomials) = sum.summands();
        let multiples =
            monomials.sorted_by(|one, other| by_name(one.1, other.1)).map(|(coefficient, factors)| {
                let is_added = coefficient > IBig::ZERO;
                match coefficient.abs() {
                    times if times.is_one() => (is_added, monomial(factors)),
                    times => {
                        (is_added, self.builtin(multiply, sort, vec![literal(times), monomial(factors)]))
                    }
                }
            });
        let constant = (!constant.is_zero()).then(|| (constant > IBig::ZERO, literal(constant.abs())));
        let (added, subtracted): (Vec<_>, Vec<_>) =
            multiples.chain(constant).partition(|(is_added, _)| *is_added);
        let mut added = added.into_iter();
        let first = added.next().map_or_else(|| literal(IBig::ZERO), |(_, first)| first);
        added.chain(subtracted).fold(first, |sum, (is_added, next)| {
            self.builtin(if is_added { add } else { subtract }, sort, vec![sum, next])
        })
    }
}
