//! Formulas on bit-vectors, where masks and shifts are exact.
//!
//! Every number, be it a word or an integer with known bounds, is a signed vector wide enough never to overflow, and
//! no wider than its bounds need. A comparison of integers without bounds is an unknown of its own.

use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest, RemEuclid};
use itertools::Itertools;
use kcore::Hook;
use rustc_hash::FxHashMap;
use z3::ast::{BV, Bool};

use super::encode::grow;
use super::formulation::{Formulation, Logic, Unknown};
use super::problem::Problem;
use super::universe::{Kind, constant};
use crate::algebra::{Algebra, Bounds};
use crate::condition::PathCondition;
use crate::term::{Operator, Term};

/// The widest vector, and the longest shift of an integer.
const WIDEST: u32 = 1100;

pub(super) struct Bits<'a> {
    algebra: &'a Algebra,
    /// All the formulas, for the bounds that they give.
    condition: &'a PathCondition,
    truths: FxHashMap<Term, Bool>,
    vectors: FxHashMap<Term, Option<BV>>,
    unknowns: Vec<Unknown>,
    facts: Vec<Bool>,
    /// About how many its multipliers and dividers have.
    gates: u64,
}

impl<'a> Bits<'a> {
    /// `None` if the circuit would have more than about this many gates. Z3 does not count the work of making one.
    pub fn formulate(algebra: &'a Algebra, problem: &'a Problem, most_gates: u32) -> Option<Formulation> {
        let (truths, vectors, unknowns, facts) = Default::default();
        let condition = &problem.condition;
        let mut bits = Bits { algebra, condition, truths, vectors, unknowns, facts, gates: 0 };
        let mut assertions = problem.formulas.iter().map(|formula| bits.truth(formula)).collect_vec();
        assertions.append(&mut bits.facts);
        (bits.gates <= most_gates.into()).then_some(Formulation {
            logic: Logic::Bits,
            assertions,
            unknowns: bits.unknowns,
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
        let truth = grow(|| self.connective(formula)).unwrap_or_else(|| {
            let truth = Bool::fresh_const("formula");
            self.unknowns.push(Unknown::new(formula, &truth, IBig::ZERO));
            truth
        });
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
            Kind::Number => (self.integer_operation(term).map(|vector| self.narrowed(term, vector)))
                .filter(|vector| vector.get_size() <= WIDEST),
            Kind::Truth | Kind::Boxed => None,
        });
        let vector = compound.or_else(|| self.leaf(term));
        self.vectors.insert(term.clone(), vector.clone());
        vector
    }

    fn interval(&self, term: &Term) -> Bounds {
        let number = if self.width(term).is_some() { &self.algebra.plain().unsigned(term) } else { term };
        self.condition.interval(self.algebra, number)
    }

    /// An unknown within the bounds of a term.
    fn leaf(&mut self, term: &Term) -> Option<BV> {
        matches!(self.kind(term), Kind::Number | Kind::Word { .. }).then_some(())?;
        let Bounds { least, greatest } = self.interval(term);
        let (least, greatest) = (least?, greatest?);
        let offset = least.clone().min(IBig::ZERO);
        let unknown = BV::fresh_const("number", literal(&(&greatest - &offset))?.get_size().max(2) - 1);
        let (unsigned, start) = aligned(&unknown.zero_ext(1), &literal(&offset)?, 0);
        let number = if offset.is_zero() { unsigned } else { unsigned.bvadd(start) };
        for (lower, upper) in [(&literal(&least)?, &number), (&number, &literal(&greatest)?)] {
            let (lower, upper) = aligned(lower, upper, 0);
            self.facts.push(lower.bvsle(upper));
        }
        self.unknowns.push(Unknown::new(term, &unknown, offset));
        Some(self.width(term).map_or(number.clone(), |width| resized(&number, width)))
    }

    /// The vector of an integer, without the bits that its bounds leave no use for.
    fn narrowed(&mut self, term: &Term, vector: BV) -> BV {
        let needed = self.interval(term).bits().and_then(|bits| u32::try_from(bits.max(1)).ok());
        let Some(bits) = needed.filter(|bits| *bits < vector.get_size() && !term.is_ground()) else {
            return vector;
        };
        let spare = vector.extract(vector.get_size() - 1, bits);
        self.facts.push(spare.eq(0));
        vector.extract(bits - 1, 0).zero_ext(1)
    }

    /// Nothing but its bounds is known of a division by zero.
    fn division(&mut self, term: &Term, hook: Hook, number: &Term, divisor: &Term) -> Option<BV> {
        let is_natural = [number, divisor].iter().all(|operand| self.interval(operand).is_natural());
        let (a, b) = self.pair(number, divisor, if is_natural { 0 } else { 2 })?;
        self.gates += u64::from(a.get_size()).pow(2) * if divisor.is_ground() { 1 } else { 2 };
        let value = match hook {
            Hook::IntTdiv | Hook::IntEdiv if is_natural => a.bvudiv(&b),
            _ if is_natural => a.bvurem(&b),
            Hook::IntTdiv => a.bvsdiv(&b),
            Hook::IntTmod => a.bvsrem(&b),
            Hook::IntEmod => a.bvsmod(magnitude(&b)),
            _ => a.bvsub(a.bvsmod(magnitude(&b))).bvsdiv(&b),
        };
        if self.condition.quick(self.algebra, &self.algebra.equal(divisor, &Term::int(0))) == Some(false) {
            return Some(value);
        }
        let (unknown, value) = aligned(&self.leaf(term)?, &value, 0);
        Some(b.eq(0).ite(&unknown, &value))
    }

    fn integer_operation(&mut self, term: &Term) -> Option<BV> {
        let (hook, a, b) = match (term.operator(), term.arguments()) {
            (Operator::Sum, _) => {
                let (constant, summands) = term.summands();
                let mut magnitude = constant.abs();
                for (factor, monomial) in summands {
                    magnitude += factor.abs() << (self.number(monomial)?.get_size() as usize - 1);
                }
                return self.low_bits(term, literal(&magnitude)?.get_size());
            }
            (Operator::Product, factors) => {
                let widths = factors.iter().map(|factor| Some(self.number(factor)?.get_size()));
                let width = widths.sum::<Option<u32>>().filter(|width| *width <= WIDEST)?;
                return self.product(factors, width);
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
            (Operator::Builtin(Hook::IntEdiv), [number, divisor]) if let Some(bits) = exponent(divisor) => {
                let number = self.number(number)?;
                let top = number.get_size() - 1;
                return Some(number.extract(top, u32::try_from(bits).ok()?.min(top)));
            }
            (
                Operator::Builtin(hook @ (Hook::IntTdiv | Hook::IntTmod | Hook::IntEdiv | Hook::IntEmod)),
                [a, b],
            ) => {
                return self.division(term, hook, a, b);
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
        let (a, b) = self.pair(a, b, 0)?;
        Some(match hook {
            Hook::IntAnd => a.bvand(&b),
            Hook::IntOr => a.bvor(&b),
            Hook::IntXor => a.bvxor(&b),
            Hook::IntMin => a.bvsle(&b).ite(&a, &b),
            Hook::IntMax => a.bvsle(&b).ite(&b, &a),
            _ => return None,
        })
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
        let needed = self.algebra.bounds(number).bits().and_then(|bits| u32::try_from(bits.max(1)).ok());
        if let Some(needed) = needed.filter(|needed| *needed < width) {
            return Some(self.low_bits(number, needed)?.zero_ext(width - needed));
        }
        let constant =
            |number: &IBig| BV::from_str(width, &number.rem_euclid(IBig::ONE << width as usize).to_string());
        let (first, summands) = number.summands();
        let (mut added, mut taken) = (constant(&first)?, None::<BV>);
        for (coefficient, monomial) in summands {
            let product = match monomial.operands(Operator::Product) {
                Some(factors) if !self.vectors.get(monomial).is_some_and(Option::is_some) => {
                    self.product(factors, width)?
                }
                _ => resized(&self.number(monomial)?, width),
            };
            let product = constant(&(&coefficient).abs())?.bvmul(product);
            match coefficient < IBig::ZERO {
                true => taken = Some(taken.map_or(product.clone(), |taken| taken.bvadd(product))),
                false => added = added.bvadd(product),
            }
        }
        // Z3 would turn a difference into a product with a negative constant, which is nearly all ones.
        Some(taken.map_or(added.clone(), |taken| added.bvnot().bvadd(taken).bvnot()))
    }

    /// The low bits of a product.
    fn product(&mut self, factors: &[Term], width: u32) -> Option<BV> {
        let first = self.number(factors.first()?)?;
        let (mut product, mut needed) = (resized(&first, width), first.get_size());
        for factor in &factors[1..] {
            let factor = self.number(factor)?;
            self.gates += u64::from(needed.min(width)) * u64::from(factor.get_size().min(width));
            needed += factor.get_size();
            product = product.bvmul(resized(&factor, width));
        }
        Some(product)
    }

    fn word_operation(&mut self, term: &Term, width: u32) -> Option<BV> {
        Some(match (term.operator(), term.arguments()) {
            (Operator::If, [condition, a, b]) => self.truth(condition).ite(&self.word(a)?, &self.word(b)?),
            (Operator::Builtin(Hook::MintInteger), [number]) => self.low_bits(number, width)?,
            (Operator::Builtin(Hook::MintPow), _) => {
                let oracle = self.condition.oracle(self.algebra);
                let choice = self.algebra.under(&oracle).by_amounts(term, width as usize + 1)?;
                self.low_bits(&choice, width)?
            }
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

/// The vector has a bit to spare.
fn magnitude(vector: &BV) -> BV {
    vector.bvslt(0).ite(&vector.bvneg(), vector)
}
