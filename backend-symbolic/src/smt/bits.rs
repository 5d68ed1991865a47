//! Formulas on bit-vectors, where masks and shifts are exact.
//!
//! Every number, be it a word or an integer with known bounds, is a signed vector wide enough never to overflow.
//! Any other term is an unknown of its own, and so is a comparison of integers without bounds.

use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest, RemEuclid};
use itertools::Itertools;
use kcore::{Hook, Value};
use rustc_hash::FxHashMap;
use z3::Model;
use z3::ast::{BV, Bool, Int};

use super::encode::grow;
use super::universe::{Kind, constant, read_numeral};
use crate::algebra::Algebra;
use crate::condition::PathCondition;
use crate::term::{Operator, Term};

/// The widest vector, and the longest shift of an integer.
const WIDEST: u32 = 1100;

pub(super) struct Bits<'a> {
    algebra: &'a Algebra,
    formulas: Vec<&'a Term>,
    /// All the formulas, for the bounds that they give.
    condition: PathCondition,
    truths: FxHashMap<Term, Bool>,
    vectors: FxHashMap<Term, Option<BV>>,
    /// The numbers that stand for themselves.
    leaves: Vec<(Term, BV)>,
    facts: Vec<Bool>,
    /// Those of the multipliers that are in no vector of their own.
    gates: u64,
}

impl<'a> Bits<'a> {
    pub fn new(algebra: &'a Algebra, formulas: impl Iterator<Item = &'a Term>) -> Bits<'a> {
        let (formulas, mut condition) = (formulas.collect_vec(), PathCondition::default());
        formulas.iter().for_each(|formula| condition.assume(algebra, formula));
        let (truths, vectors) = Default::default();
        Bits {
            algebra,
            formulas,
            condition,
            truths,
            vectors,
            leaves: Vec::new(),
            facts: Vec::new(),
            gates: 0,
        }
    }

    /// `None` if its circuit would have more than about this many gates. Z3 does not count the work of making one.
    pub fn formula(&mut self, gates: u32) -> Option<Bool> {
        let formulas = self.formulas.clone().into_iter().map(|formula| self.truth(formula)).collect_vec();
        let built =
            self.vectors.iter().filter_map(|(term, vector)| Some((term, vector.as_ref()?.get_size())));
        let needed: u64 = built.map(|(term, width)| multipliers(term) * u64::from(width).pow(2)).sum();
        (needed + self.gates <= gates.into()).then(|| Bool::and(&formulas) & Bool::and(&self.facts))
    }

    /// The values that a model gives to variables and to other opaque numbers.
    pub fn numbers(&self, model: &Model) -> impl Iterator<Item = (&Term, Value)> {
        self.leaves.iter().filter_map(|(term, vector)| {
            let number = read_numeral(&model.eval(&Int::from_bv(vector, true), true)?)?;
            match self.kind(term) {
                Kind::Word { head, width } => Some((term, Value::mint(head, width, number.as_ubig()?))),
                _ => Some((term, number.into())),
            }
        })
    }

    fn kind(&self, term: &Term) -> Kind {
        Kind::of(self.algebra.signature(), term.sort())
    }

    fn width(&self, word: &Term) -> Option<u32> {
        match self.kind(word) {
            Kind::Word { width, .. } => Some(width),
            _ => None,
        }
    }

    fn truth(&mut self, formula: &Term) -> Bool {
        if let Some(known) = self.truths.get(formula) {
            return known.clone();
        }
        let truth = grow(|| self.connective(formula)).unwrap_or_else(|| Bool::fresh_const("formula"));
        self.truths.insert(formula.clone(), truth.clone());
        truth
    }

    fn connective(&mut self, formula: &Term) -> Option<Bool> {
        Some(match (formula.operator(), formula.arguments()) {
            (Operator::Not, [negated]) => !self.truth(negated),
            (Operator::And, parts) => Bool::and(&parts.iter().map(|part| self.truth(part)).collect_vec()),
            (Operator::Equal, [left, right]) if self.kind(left) == self.kind(right) => {
                match self.kind(left) {
                    Kind::Truth => self.truth(left).iff(self.truth(right)),
                    _ => self.pair(left, right, 0).map(|(left, right)| left.eq(right))?,
                }
            }
            (Operator::AtMost, [left, right]) => self.pair(left, right, 0).map(|(a, b)| a.bvsle(b))?,
            _ => Bool::from_bool(formula.as_bool()?),
        })
    }

    /// The value of an integer, or the unsigned value of a word, with a sign bit.
    fn number(&mut self, term: &Term) -> Option<BV> {
        let vector = self.vector(term)?;
        Some(if self.width(term).is_some() { vector.zero_ext(1) } else { vector })
    }

    fn word(&mut self, term: &Term) -> Option<BV> {
        self.width(term).and_then(|_| self.vector(term))
    }

    /// Two numbers at one width, with `spare` bits more than either needs.
    fn pair(&mut self, left: &Term, right: &Term, spare: u32) -> Option<(BV, BV)> {
        Some(aligned(&self.number(left)?, &self.number(right)?, spare))
    }

    fn vector(&mut self, term: &Term) -> Option<BV> {
        if let Some(known) = self.vectors.get(term) {
            return known.clone();
        }
        let compound = grow(|| match self.kind(term) {
            Kind::Word { width, .. } => self.word_operation(term, width),
            Kind::Number => self.integer_operation(term).filter(|vector| vector.get_size() <= WIDEST),
            Kind::Truth | Kind::Boxed => None,
        });
        let vector = compound.or_else(|| self.leaf(term));
        self.vectors.insert(term.clone(), vector.clone());
        vector
    }

    fn leaf(&mut self, term: &Term) -> Option<BV> {
        if let Some(width) = self.width(term) {
            let word = BV::fresh_const("word", width);
            self.leaves.push((term.clone(), word.zero_ext(1)));
            return Some(word);
        }
        let interval =
            (self.kind(term) == Kind::Number).then(|| self.condition.interval(self.algebra, term))?;
        let (least, greatest) = aligned(&literal(&interval.least?)?, &literal(&interval.greatest?)?, 0);
        let number = BV::fresh_const("number", least.get_size());
        self.facts.push(least.bvsle(&number) & number.bvsle(greatest));
        self.leaves.push((term.clone(), number.clone()));
        Some(number)
    }

    fn integer_operation(&mut self, term: &Term) -> Option<BV> {
        let (hook, a, b) = match (term.operator(), term.arguments()) {
            (Operator::Sum, _) => {
                let (constant, summands) = term.summands();
                let mut sum = literal(&constant)?;
                for (factor, monomial) in summands {
                    let (left, right) =
                        aligned(&sum, &product(&literal(&factor)?, &self.number(monomial)?)?, 1);
                    sum = left.bvadd(right);
                }
                return Some(sum);
            }
            (Operator::Product, [first, others @ ..]) => {
                return others
                    .iter()
                    .try_fold(self.number(first)?, |all, next| product(&all, &self.number(next)?));
            }
            (Operator::If, [condition, then, otherwise]) => {
                let (then, otherwise) = self.pair(then, otherwise, 0)?;
                return Some(self.truth(condition).ite(&then, &otherwise));
            }
            (Operator::Builtin(Hook::MintUvalue), [word]) => return self.number(word),
            (Operator::Builtin(Hook::IntEmod), [number, modulus]) if let Some(width) = exponent(modulus) => {
                let width = u32::try_from(width).ok().filter(|width| (1..WIDEST).contains(width))?;
                return Some(self.low_bits(number, width)?.zero_ext(1));
            }
            (Operator::Builtin(Hook::IntAbs), [a]) => return Some(magnitude(&self.number(a)?.sign_ext(1))),
            (Operator::Builtin(Hook::IntLog2), [a]) => {
                self.condition.interval(self.algebra, a).least.filter(|least| *least > IBig::ZERO)?;
                let number = self.number(a)?;
                let highest = |lower, bit| {
                    number.extract(bit, bit).eq(1).ite(&BV::from_u64(bit.into(), u32::BITS), &lower)
                };
                return Some((1..number.get_size()).fold(BV::from_u64(0, u32::BITS), highest));
            }
            (Operator::Builtin(hook @ (Hook::IntShl | Hook::IntShr | Hook::IntPow)), [a, b]) => {
                return self.integer_shift(hook, a, b);
            }
            (Operator::Builtin(hook), [a, b]) => (hook, a, b),
            _ => return literal(&term.as_int()?),
        };
        let divides = matches!(hook, Hook::IntTdiv | Hook::IntTmod | Hook::IntEdiv | Hook::IntEmod);
        let (a, b) = self.pair(a, b, if divides { 2 } else { 0 })?;
        let value = match hook {
            Hook::IntAnd => a.bvand(&b),
            Hook::IntOr => a.bvor(&b),
            Hook::IntXor => a.bvxor(&b),
            Hook::IntMin => a.bvsle(&b).ite(&a, &b),
            Hook::IntMax => a.bvsle(&b).ite(&b, &a),
            Hook::IntTdiv => a.bvsdiv(&b),
            Hook::IntTmod => a.bvsrem(&b),
            Hook::IntEmod | Hook::IntEdiv => euclidean(hook, &a, &b, &term.arguments()[1]),
            _ => return None,
        };
        // The value of a division by zero has no bounds, so it fits no vector.
        let is_zero = || self.algebra.equal(&term.arguments()[1], &Term::int(0));
        (!divides || self.condition.quick(self.algebra, &is_zero()) == Some(false)).then_some(value)
    }

    /// A shift, or a power of two, by an amount that is known not to be negative.
    fn integer_shift(&mut self, hook: Hook, number: &Term, amount: &Term) -> Option<BV> {
        let interval = self.condition.interval(self.algebra, amount);
        interval.least.filter(|least| *least >= IBig::ZERO)?;
        if hook == Hook::IntShr {
            return self.pair(number, amount, 0).map(|(number, amount)| number.bvashr(amount));
        }
        let longest = u32::try_from(interval.greatest?).ok().filter(|longest| *longest <= WIDEST)?;
        let number = match hook {
            Hook::IntPow => literal(&IBig::ONE).filter(|_| number.as_small_int() == Some(2))?,
            _ => self.number(number)?,
        };
        let (number, amount) = aligned(&number.sign_ext(longest), &self.number(amount)?, 0);
        Some(number.bvshl(amount))
    }

    /// The low bits of an integer, which need only those of its summands and factors.
    fn low_bits(&mut self, number: &Term, width: u32) -> Option<BV> {
        let constant =
            |number: &IBig| BV::from_str(width, &number.rem_euclid(IBig::ONE << width as usize).to_string());
        let (first, summands) = number.summands();
        let mut sum = constant(&first)?;
        for (coefficient, monomial) in summands {
            let factors = monomial.operands(Operator::Product).unwrap_or(std::slice::from_ref(monomial));
            self.gates += (factors.len() as u64 - 1) * u64::from(width).pow(2);
            let mut product = constant(&(&coefficient).abs())?;
            for factor in factors {
                product = product.bvmul(resized(&self.number(factor)?, width));
            }
            sum = if coefficient < IBig::ZERO { sum.bvsub(product) } else { sum.bvadd(product) };
        }
        Some(sum)
    }

    fn word_operation(&mut self, term: &Term, width: u32) -> Option<BV> {
        Some(match (term.operator(), term.arguments()) {
            (Operator::If, [condition, a, b]) => self.truth(condition).ite(&self.word(a)?, &self.word(b)?),
            (Operator::Builtin(Hook::MintInteger), [number]) => self.low_bits(number, width)?,
            (Operator::Builtin(hook), [a, b])
                if self.width(a) == Some(width) && self.width(b) == Some(width) =>
            {
                match hook {
                    Hook::MintShl => self.word(a)?.bvshl(self.word(b)?),
                    Hook::MintLshr => self.word(a)?.bvlshr(self.word(b)?),
                    Hook::MintAshr => self.word(a)?.bvashr(self.word(b)?),
                    _ => return None,
                }
            }
            _ => BV::from_str(width, &constant(self.algebra.signature(), term)?.to_string())?,
        })
    }
}

/// How many multipliers the circuit for the root of a term is as large as.
fn multipliers(term: &Term) -> u64 {
    use Hook::*;
    match (term.operator(), term.arguments()) {
        (Operator::Product, factors) => factors.len() as u64 - 1,
        (Operator::Builtin(IntEdiv | IntEmod), [_, divisor]) if exponent(divisor).is_some() => 0,
        (Operator::Builtin(IntTdiv | IntTmod | IntEdiv | IntEmod), [_, divisor]) => {
            if divisor.is_ground() {
                1
            } else {
                2
            }
        }
        _ => 0,
    }
}

/// `None` unless the term is a power of two.
fn exponent(term: &Term) -> Option<usize> {
    let number = term.as_int()?;
    number.trailing_zeros().filter(|zeros| number == IBig::ONE << *zeros)
}

fn literal(number: &IBig) -> Option<BV> {
    let width = u32::try_from(number.bit_len() + 1).ok().filter(|width| *width <= WIDEST)?;
    BV::from_str(width, &number.rem_euclid(IBig::ONE << width as usize).to_string())
}

/// Cut, or extended by its sign.
fn resized(vector: &BV, width: u32) -> BV {
    width
        .checked_sub(vector.get_size())
        .map_or_else(|| vector.extract(width - 1, 0), |more| vector.sign_ext(more))
}

fn aligned(left: &BV, right: &BV, spare: u32) -> (BV, BV) {
    let width = left.get_size().max(right.get_size()) + spare;
    (resized(left, width), resized(right, width))
}

fn product(left: &BV, right: &BV) -> Option<BV> {
    let width = Some(left.get_size() + right.get_size()).filter(|width| *width <= WIDEST)?;
    Some(resized(left, width).bvmul(resized(right, width)))
}

/// The vector has a bit to spare.
fn magnitude(vector: &BV) -> BV {
    vector.bvslt(0).ite(&vector.bvneg(), vector)
}

/// `a divInt b` or `a modInt b`, where `b` is `divisor`. A power of two needs no circuit for division.
fn euclidean(hook: Hook, a: &BV, b: &BV, divisor: &Term) -> BV {
    match (hook, exponent(divisor)) {
        (Hook::IntEmod, _) => a.bvsmod(magnitude(b)),
        (_, Some(exponent)) => a.bvashr(exponent as u64),
        (_, None) => a.bvsub(a.bvsmod(magnitude(b))).bvsdiv(b),
    }
}
