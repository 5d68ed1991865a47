//! Integers. Z3's `div` and `mod` are Euclidean, and it has neither powers nor bit operations.

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use itertools::Itertools;
use kcore::Hook;
use z3::ast::{Bool, Int};

use super::{Encoder, below};
use crate::smt::universe::{constant, integer, measure, numeral};
use crate::term::{Operator, Term};

/// The widths that programs care about, at which bounds are stated.
const WIDTHS: [u32; 9] = [1, 4, 8, 16, 32, 64, 128, 160, 256];

/// How often a remainder may wrap around and still be a choice.
const WRAPS: u8 = 2;
/// The greatest degree or exponent that is multiplied out, and the greatest whose power of two is written out.
const EXPONENT: usize = 16;
const SHIFT: u32 = 4096;

pub(super) fn two_to(exponent: u32) -> Int {
    numeral(&(IBig::ONE << exponent as usize))
}

fn truncated_quotient(a: &Int, b: &Int) -> Int {
    a.ge(0).ite(&a.div(b), &-(-a).div(b))
}

fn truncated_remainder(a: &Int, b: &Int) -> Int {
    a.ge(0).ite(&a.modulo(b), &-(-a).modulo(b))
}

/// What bits below `modulus` stand for in two's complement.
pub(super) fn signed(bits: &Int, modulus: &Int) -> Int {
    (bits * 2).ge(modulus).ite(&(bits - modulus), bits)
}

fn magnitude(a: &Int) -> Int {
    a.lt(0).ite(&-a, a)
}

impl Encoder<'_> {
    pub(super) fn sum(&mut self, term: &Term) -> Int {
        let (constant, summands) = term.summands();
        let scaled = summands.map(|(factor, monomial)| match self.number(monomial) {
            monomial if factor.is_one() => monomial,
            monomial => numeral(&factor) * monomial,
        });
        Int::add(&scaled.chain([numeral(&constant)]).collect_vec())
    }

    /// `None` for a high degree. Z3 would list every way to factor it, and cannot be stopped meanwhile.
    pub(super) fn product(&mut self, term: &Term) -> Option<Int> {
        let is_polynomial = |part: &Term| matches!(part.operator(), Operator::Sum | Operator::Product);
        let degree = term.fold(
            |part| (!is_polynomial(part)).then(|| usize::from(!part.is_ground())),
            |part, degrees| match part.operator() {
                Operator::Sum => degrees.iter().copied().max().unwrap_or(0),
                _ => degrees.iter().copied().fold(0, usize::saturating_add),
            },
        );
        self.traits.nonlinear = true;
        (degree <= EXPONENT)
            .then(|| Int::mul(&term.arguments().iter().map(|factor| self.number(factor)).collect_vec()))
    }

    pub(super) fn integer_builtin(&mut self, term: &Term, hook: Hook) -> Option<Int> {
        let (is_defined, value) = match (hook, term.arguments()) {
            (Hook::IntAbs, [a]) => return Some(magnitude(&self.number(a))),
            (Hook::IntMin | Hook::IntMax, [a, b]) => {
                let [a, b] = self.numbers([a, b]);
                return Some(if hook == Hook::IntMin { a.le(&b) } else { a.ge(&b) }.ite(&a, &b));
            }
            (Hook::IntAnd | Hook::IntOr | Hook::IntXor, [a, b]) => {
                return Some(self.bitwise(hook, a, b));
            }
            (Hook::IntEmod, [a, b])
                if let Some(modulus) = b.as_int().filter(|modulus| *modulus > IBig::ZERO) =>
            {
                self.reduce(a, b);
                return Some(self.remainder(a, &modulus));
            }
            (Hook::IntTdiv | Hook::IntTmod | Hook::IntEdiv | Hook::IntEmod, [a, b]) => {
                if matches!(hook, Hook::IntTmod | Hook::IntEmod) {
                    self.reduce(a, b);
                }
                self.traits.nonlinear |= !b.is_ground();
                let [a, b] = self.numbers([a, b]);
                let value = match hook {
                    Hook::IntTdiv => truncated_quotient(&a, &b),
                    Hook::IntTmod => truncated_remainder(&a, &b),
                    Hook::IntEdiv => a.div(&b),
                    _ => a.modulo(&b),
                };
                (b.ne(0), value)
            }
            (Hook::IntPow, [base, exponent]) => (self.number(exponent).ge(0), self.power(base, exponent)),
            (Hook::IntShl, [a, bits]) => (self.number(bits).ge(0), self.number(a) * self.power_of_two(bits)),
            (Hook::IntShr, [a, bits]) => {
                (self.number(bits).ge(0), self.number(a).div(self.power_of_two(bits)))
            }
            (Hook::IntBitRange | Hook::IntSignExtendBitRange, [a, start, width]) => {
                let modulus = self.power_of_two(width);
                let bits = self.number(a).div(self.power_of_two(start)).modulo(&modulus);
                let value = if hook == Hook::IntBitRange { bits } else { signed(&bits, &modulus) };
                (self.number(start).ge(0) & self.number(width).ge(0), value)
            }
            _ => return self.bounded_builtin(term, hook),
        };
        Some(integer(&self.partial(term, is_defined, value)))
    }

    /// By a positive number. A number that can wrap around only once or twice needs no division.
    pub(super) fn remainder(&mut self, number: &Term, modulus: &IBig) -> Int {
        let (quotients, number) = (self.algebra.bounds(number).quotients(modulus), self.number(number));
        let Some((least, greatest)) = quotients.filter(|(least, greatest)| greatest - least <= WRAPS.into())
        else {
            return number.modulo(numeral(modulus));
        };
        let higher = (1..=WRAPS).map(|step| &least + step).filter(|quotient| *quotient <= greatest);
        higher.fold(&number - numeral(&(&least * modulus)), |lower, quotient| {
            let multiple = numeral(&(quotient * modulus));
            number.lt(&multiple).ite(&lower, &(&number - multiple))
        })
    }

    /// Z3 does not see that multiples of a modulus, and inner remainders by it, leave a remainder as it is.
    fn reduce(&mut self, number: &Term, modulus: &Term) {
        let (algebra, (constant, summands)) = (self.algebra, number.summands());
        let reduced = summands.fold(Term::int(constant), |sum, (coefficient, monomial)| {
            let factors = monomial.operands(Operator::Product).unwrap_or(std::slice::from_ref(monomial));
            let factors = factors.iter().map(|factor| match (factor.operator(), factor.arguments()) {
                (Operator::Builtin(Hook::IntTmod | Hook::IntEmod), [inner, by]) if by == modulus => {
                    inner.clone()
                }
                _ if factor == modulus => Term::int(0),
                _ => factor.clone(),
            });
            algebra.add(
                &sum,
                &factors.fold(Term::int(coefficient), |all, factor| algebra.multiply(&all, &factor)),
            )
        });
        if reduced != *number {
            let [number, reduced, modulus] = self.numbers([number, &reduced, modulus]);
            self.fact(modulus.ne(0).implies(number.modulo(&modulus).eq(reduced.modulo(&modulus))));
        }
    }

    fn bounded_builtin(&mut self, term: &Term, hook: Hook) -> Option<Int> {
        let value =
            matches!(hook, Hook::IntLog2 | Hook::IntPowmod).then(|| integer(&self.uninterpreted(term)))?;
        let fact = match term.arguments() {
            [number] => {
                let (number, floor) = (self.number(number), self.power_of(&IBig::from(2), &value));
                number.gt(0).implies(value.ge(0) & floor.le(&number) & number.lt(floor * 2))
            }
            [_, exponent, modulus] => {
                let [exponent, modulus] = self.numbers([exponent, modulus]);
                (exponent.ge(0) & modulus.ne(0)).implies(below(&value, &magnitude(&modulus)))
            }
            _ => return None,
        };
        self.fact(fact);
        Some(value)
    }

    /// `and`, `or` or `xor`. The other two follow from `and`.
    fn bitwise(&mut self, hook: Hook, left: &Term, right: &Term) -> Int {
        let [a, b] = self.numbers([left, right]);
        let both = self.and(&a, &b);
        // The highest bit is the sign of a word.
        let [one, other] = [left, right].map(|operand| self.algebra.bounds(operand).bits());
        if let Some(width) = one.zip(other).map(|(one, other)| one.max(other)).filter(|width| *width > 0) {
            let [half, whole] = [width - 1, width].map(|bits| numeral(&(IBig::ONE << bits)));
            let (either, are_words) = (&a + &b - &both, below(&a, &whole) & below(&b, &whole));
            let signs = both.ge(&half).iff(a.ge(&half) & b.ge(&half))
                & either.ge(&half).iff(a.ge(&half) | b.ge(&half));
            self.fact(are_words.implies(signs & either.lt(&whole)));
        }
        match hook {
            Hook::IntAnd => both,
            Hook::IntOr => a + b - both,
            _ => a + b - both * 2,
        }
    }

    fn and(&mut self, a: &Int, b: &Int) -> Int {
        self.traits.bitwise = true;
        let both = measure("and", &[a, b]);
        let either = a + b - &both;
        self.fact(both.eq(measure("and", &[b, a])) & a.eq(b).implies(both.eq(a)));
        for (one, other) in [(a, b), (b, a)] {
            self.fact(one.ge(0).ite(&(both.ge(0) & both.le(one)), &(either.lt(0) & both.le(other))));
        }
        for limit in WIDTHS.map(two_to) {
            self.fact((below(a, &limit) & below(b, &limit)).implies(either.lt(limit)));
        }
        both
    }

    /// Unspecified for a negative exponent, as are all these powers.
    pub(super) fn power(&mut self, base: &Term, exponent: &Term) -> Int {
        let [b, e] = self.numbers([base, exponent]);
        let small = constant(self.signature, exponent).and_then(|exponent| usize::try_from(exponent).ok());
        if let Some(times) = small.filter(|times| *times <= EXPONENT) {
            return Int::mul(&[vec![Int::from(1)], vec![b; times]].concat());
        }
        match constant(self.signature, base).filter(|base| *base > IBig::ONE) {
            Some(base) => self.power_of(&base, &e),
            None => self.any_power(&b, &e),
        }
    }

    pub(super) fn power_of_two(&mut self, exponent: &Term) -> Int {
        let small = constant(self.signature, exponent).and_then(|exponent| u32::try_from(exponent).ok());
        small.filter(|exponent| *exponent <= SHIFT).map(two_to).unwrap_or_else(|| {
            let exponent = self.number(exponent);
            self.power_of(&IBig::from(2), &exponent)
        })
    }

    fn any_power(&mut self, base: &Int, exponent: &Int) -> Int {
        let power = measure("power", &[base, exponent]);
        let lower = measure("power", &[base, &(exponent - 1)]);
        let is_positive = |power: &Int| base.gt(0).implies(power.gt(0));
        let step = power.eq(base * &lower) & is_positive(&lower) & exponent.eq(1).implies(lower.eq(1));
        self.fact(exponent.eq(0).implies(power.eq(1)) & exponent.gt(0).implies(step));
        self.fact(exponent.ge(0).implies(is_positive(&power) & base.eq(1).implies(power.eq(1))));
        self.fact((exponent.ge(0) & base.gt(1)).implies(power.gt(exponent)));
        power
    }

    /// `base` is above one, so its powers are ordered as their exponents are.
    pub(super) fn power_of(&mut self, base: &IBig, exponent: &Int) -> Int {
        self.traits.bitwise = true;
        let factor = numeral(base);
        let raised = |exponent: &Int| measure("power", &[&factor, exponent]);
        let power = self.any_power(&factor, exponent);
        for known in WIDTHS.into_iter().filter(|known| *known as usize * base.bit_len() <= 600) {
            self.fact(raised(&known.into()).eq(numeral(&base.pow(known as usize))));
        }
        let other = Int::new_const("exponent");
        let grows =
            |low: &Int, high: &Int| below(low, high).implies((raised(low) * &factor).le(raised(high)));
        let order: Bool = grows(exponent, &other) & grows(&other, exponent);
        self.axiom(&other, &[raised(&other).into()], &order);
        power
    }
}
