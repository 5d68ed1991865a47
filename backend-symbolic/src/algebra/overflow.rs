//! Code finds out whether a product overflows by dividing. Each such test becomes a bound on the product, which
//! intervals can use.

use dashu_int::IBig;
use dashu_int::ops::Abs;
use kcore::{Hook, SortId};

use super::division::by_positive;
use super::{Algebra, Scope};
use crate::term::{Operator, Term};

impl Scope<'_> {
    /// `left < right`. Against the quotient of a literal, as in `MAX / y < x`, it is said of the product.
    pub(super) fn less_by_product(&self, left: &Term, right: &Term) -> Term {
        let is_below = |quotient: &Term, number: &Term| {
            let by_product = |dividend: &Term, divisor: &Term| {
                dividend.is_ground().then(|| self.less(dividend, &self.multiply(number, divisor)))
            };
            self.test_quotient(quotient, by_product, |literal| self.less(literal, number))
        };
        is_below(left, right)
            .or_else(|| Some(self.not(&is_below(right, &self.add(left, &Term::int(1)))?)))
            .unwrap_or_else(|| self.less(left, right))
    }

    /// `quotient == factor`, if that is `x * y % m / x == y`, which holds just where `x * y < m`.
    pub(super) fn undoes_product(&self, quotient: &Term, factor: &Term) -> Option<Term> {
        let by_product = |dividend: &Term, divisor: &Term| {
            let (number, modulus) = by_positive(dividend, Hook::IntEmod)?;
            let [one, other] = [factor, divisor].map(|it| self.congruent(it, &modulus));
            let difference = self.subtract(&self.multiply(&one, &other), number);
            let is_product = self.congruent(&difference, &modulus) == Term::int(0);
            (is_product && self.is_at_most(&Term::int(0), factor)).then(|| {
                let product = self.multiply(factor, divisor);
                // An upper bound is all that it takes to drop the remainder only in the plainest case.
                if product == *number && self.range(&product).is_natural() {
                    self.less(&product, &Term::int(modulus))
                } else {
                    self.equal_integers(dividend, &product)
                }
            })
        };
        self.test_quotient(quotient, by_product, |literal| self.equal(literal, factor))
    }

    /// The same test, once it has become the equation of a sum and a literal.
    pub(super) fn sum_undoes_product(&self, sum: &Term, value: &Term) -> Option<Term> {
        sum.operands(Operator::Sum)?;
        let is_quotient =
            |term: &Term| matches!(term.operator(), Operator::If | Operator::Builtin(Hook::IntEdiv));
        sum.summands().1.filter(|(sign, term)| sign.abs().is_one() && is_quotient(term)).find_map(
            |(sign, quotient)| {
                let excess = self.scale(&sign, &self.subtract(sum, value));
                self.undoes_product(quotient, &self.subtract(quotient, &excess))
            },
        )
    }

    /// A test of a quotient by a natural number, or of a choice between one and a literal.
    fn test_quotient(
        &self,
        term: &Term,
        of_quotient: impl Fn(&Term, &Term) -> Option<Term>,
        of_literal: impl Fn(&Term) -> Term,
    ) -> Option<Term> {
        let of_branch = |branch: &Term| {
            let [dividend, divisor] = branch.operands(Operator::Builtin(Hook::IntEdiv))? else { return None };
            of_quotient(dividend, divisor).filter(|_| self.is_at_most(&Term::int(0), divisor))
        };
        match term.operands(Operator::If) {
            Some([condition, literal, quotient]) if literal.is_ground() => {
                of_branch(quotient).map(|test| self.if_then_else(condition, &of_literal(literal), &test))
            }
            Some([condition, quotient, literal]) if literal.is_ground() => {
                of_branch(quotient).map(|test| self.if_then_else(condition, &test, &of_literal(literal)))
            }
            _ => of_branch(term),
        }
    }
}

/// The polynomial that a formula says to be positive, if it is not linear.
pub(super) fn positive_product(formula: &Term) -> Option<&Term> {
    let (atom, false) = formula.polarity() else { return None };
    let [product, limit] = atom.operands(Operator::AtMost)? else { return None };
    let is_product = product.summands().1.any(|(_, monomial)| monomial.operator() == Operator::Product);
    (is_product && limit.as_int()? >= IBig::ZERO).then_some(product)
}

impl Algebra {
    /// Whether `equation` says that a factor of `product` is 0.
    pub(super) fn annuls(&self, equation: &Term, product: &Term) -> bool {
        matches!(equation.operands(Operator::Equal), Some([left, right])
            if [left, right].iter().all(|side| side.sort() == SortId::INT)
                && self.plain().exact_quotient(product, &self.subtract(left, right)).is_some())
    }
}
