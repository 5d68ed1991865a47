//! Machine integers, as the low bits of integers.
//!
//! A word that is computed is `Int2MInt` of an integer over the unsigned values of other words, and words are
//! compared by those values. So arithmetic, masks and shifts have the normal forms of the integers, and what is
//! known of a number is known of the word that holds it.

use dashu_int::IBig;
use dashu_int::ops::{DivEuclid, RemEuclid};
use kcore::{Domain, Hook, SortId, Value};

use super::bits::two_to;
use super::logic::is_table;
use super::polynomial::Polynomial;
use super::{Algebra, Bounds, Scope, application};
use crate::term::{Operator, Term};

/// The unsigned value of a literal.
pub(super) fn bits(word: &Term) -> Option<IBig> {
    word.as_literal().map(|value| value.mint_bits().into())
}

/// Whether one branch is a literal, or each is computed, so that the choice is one between numbers.
fn chooses_numbers(word: &Term) -> bool {
    match (word.operator(), word.arguments()) {
        (Operator::If, [_, then, otherwise]) => {
            then.is_ground() || otherwise.is_ground() || chooses_numbers(then) && chooses_numbers(otherwise)
        }
        (operator, _) => matches!(operator, Operator::Literal | Operator::Builtin(Hook::MintInteger)),
    }
}

impl Algebra {
    /// That of a sort `MInt{N}`, and 0 for any other.
    pub(crate) fn width(&self, sort: SortId) -> usize {
        match self.domain(sort) {
            Some(Domain::MInt { width }) => width as usize,
            _ => 0,
        }
    }

    /// The literal that is `number`, cut to the width.
    pub(crate) fn word(&self, sort: SortId, number: IBig) -> Term {
        let width = self.width(sort);
        Term::literal(Value::mint(self.head_of(sort), width as u32, &number.rem_euclid(two_to(width))), sort)
    }

    /// What both sides have cancels, and what is left is compared as integers.
    pub(super) fn equal_words(&self, left: &Term, right: &Term) -> Term {
        let (scope, sort) = (self.plain(), left.sort());
        let modulus = two_to(self.width(sort));
        let difference = scope.reduced(&self.subtract(&scope.number(left), &scope.number(right)), &modulus);
        if let Bounds { least: Some(least), greatest: Some(greatest) } = self.bounds(&difference) {
            let multiple = greatest.div_euclid(&modulus) * &modulus;
            if &multiple - &modulus < least {
                return self.equal_integers(&difference, &Term::int(multiple));
            }
        }
        let sides = [IBig::ONE, IBig::NEG_ONE].map(|sign| {
            let side = Polynomial::of(&difference).map(|number| (number * &sign).max(IBig::ZERO));
            scope.modulo(&self.sum(side), &modulus)
        });
        self.equal_integers(&sides[0], &sides[1])
    }

    /// The values that an equation between integers gives to words whose unsigned values it mentions.
    pub fn word_solutions<'t>(&self, sum: &'t Term, value: &Term) -> Vec<(&'t Term, Term)> {
        let excess = self.subtract(sum, value);
        let solution = |(coefficient, monomial): (IBig, &'t Term)| {
            let [word] = monomial.operands(Operator::Builtin(Hook::MintUvalue))? else { return None };
            let sign = i8::try_from(coefficient).ok().filter(|sign| sign.abs() == 1)?;
            let number = self.subtract(monomial, &self.scale(&sign.into(), &excess));
            let fits = self.bounds(&number).bits().is_some_and(|bits| bits <= self.width(word.sort()));
            fits.then(|| (word, self.plain().wrapped(word.sort(), &number)))
        };
        sum.summands().1.filter_map(solution).collect()
    }
}

impl Scope<'_> {
    /// An index, a length or a byte, which may be given as a machine integer.
    pub(super) fn index(&self, term: &Term) -> Term {
        if self.width(term.sort()) == 0 { term.clone() } else { self.unsigned(term) }
    }

    pub(crate) fn unsigned(&self, word: &Term) -> Term {
        match (bits(word), application(word)) {
            (Some(number), _) => Term::int(number),
            (_, Some((Hook::MintInteger, [number]))) => self.modulo(number, &two_to(self.width(word.sort()))),
            _ => (super::logic::modest_choice(word).filter(|_| chooses_numbers(word)))
                .and_then(|_| self.in_branches(word, |branch| self.unsigned(branch)))
                .unwrap_or_else(|| self.opaque(Hook::MintUvalue, SortId::INT, [word])),
        }
    }

    fn signed_value(&self, word: &Term) -> Term {
        self.signed(&self.number(word), self.width(word.sort()))
    }

    /// Some integer whose low bits are the word.
    pub(super) fn number(&self, word: &Term) -> Term {
        match application(word) {
            Some((Hook::MintInteger, [number])) => number.clone(),
            _ => self.unsigned(word),
        }
    }

    /// A term with the same remainder, whose coefficients are as close to 0 as can be.
    fn reduced(&self, number: &Term, modulus: &IBig) -> Term {
        let offset = (modulus - IBig::ONE) >> 1;
        let centre = |number: &IBig| IBig::from((number + &offset).rem_euclid(modulus)) - &offset;
        self.sum(Polynomial::of(&self.congruent(number, modulus)).map(centre))
    }

    /// The low bits of an integer.
    pub(super) fn wrapped(&self, sort: SortId, number: &Term) -> Term {
        let number = self.reduced(number, &two_to(self.width(sort)));
        match (number.as_int(), application(&number)) {
            (Some(number), _) => self.word(sort, number),
            (_, Some((Hook::MintUvalue, [word]))) if word.sort() == sort => word.clone(),
            _ => (self.in_known_branches(&number, |branch| self.wrapped(sort, branch)))
                .unwrap_or_else(|| self.opaque(Hook::MintInteger, sort, [&number])),
        }
    }

    /// Words that are known not to have wrapped around are equal as the numbers that they hold are.
    pub(super) fn equal_unwrapped(&self, left: &Term, right: &Term) -> Term {
        let numbers = [left, right].map(|word| self.unsigned(word));
        let [one, other] = &numbers;
        if let Some(formula) = self.undoes_product(one, other).or_else(|| self.undoes_product(other, one)) {
            return formula;
        }
        match numbers.iter().any(|number| number.operator() == Operator::Builtin(Hook::IntEmod)) {
            true => self.equal(left, right),
            false => self.equal(one, other),
        }
    }

    /// `None` if the application stays as it is.
    pub(super) fn word_operation(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Option<Term> {
        use Hook::*;
        let is_unsigned = matches!(hook, MintUlt | MintUle | MintUgt | MintUge | MintUmin | MintUmax);
        let value = |word| if is_unsigned { self.unsigned(word) } else { self.signed_value(word) };
        let less = |left, right| self.less_by_product(&value(left), &value(right));
        Some(match (hook, arguments) {
            (MintBitwidth, [word]) => Term::int(self.width(word.sort())),
            (MintUvalue, [word]) => self.unsigned(word),
            (MintSvalue, [word]) => self.signed_value(word),
            (MintUlt | MintSlt, [left, right]) | (MintUgt | MintSgt, [right, left]) => less(left, right),
            (MintUge | MintSge, [left, right]) | (MintUle | MintSle, [right, left]) => {
                self.not(&less(left, right))
            }
            (MintUmin | MintSmin, [left, right]) => {
                self.choose(less(left, right), || left.clone(), || right.clone())
            }
            (MintUmax | MintSmax, [left, right]) => {
                self.choose(less(left, right), || right.clone(), || left.clone())
            }
            (_, [left, right]) if let Some(shift) = self.as_shift(hook, left, right) => shift,
            _ => self.wrapped(sort, &self.unwrapped_result(hook, self.width(sort), arguments)?),
        })
    }

    /// An integer whose low bits are the result, which is a word of this width.
    fn unwrapped_result(&self, hook: Hook, width: usize, arguments: &[Term]) -> Option<Term> {
        use Hook::*;
        let unsigned = |left, right| [left, right].map(|word| self.unsigned(word));
        let bitwise = |hook, left, right| self.bitwise(hook, &unsigned(left, right));
        let divide = |hook, [number, divisor]: [Term; 2]| self.divide(hook, &number, &divisor);
        let signed = |left, right| [left, right].map(|word| self.signed_value(word));
        let power_of_two = |count| {
            let Bounds { least, greatest } = self.range(&self.index(count));
            let [least, greatest] = [least?, greatest?].map(|end| end.min(width.into()));
            let count = (least == greatest).then_some(least)?;
            Some(two_to(count.try_into().ok()?))
        };
        Some(match (hook, arguments) {
            (MintInteger, [number]) => number.clone(),
            (MintRound, [word]) => self.unsigned(word),
            (MintSext, [word]) => self.signed_value(word),
            (MintNot, [word]) => self.subtract(&Term::int(-1), &self.number(word)),
            (MintNeg, [word]) => self.scale(&IBig::NEG_ONE, &self.number(word)),
            (MintAdd, [left, right]) => self.add(&self.number(left), &self.number(right)),
            (MintSub, [left, right]) => self.subtract(&self.number(left), &self.number(right)),
            (MintMul, [left, right]) => self.word_product(&self.number(left), &self.number(right)),
            (MintUdiv, [left, right]) => divide(IntEdiv, unsigned(left, right)),
            (MintUrem, [left, right]) => divide(IntEmod, unsigned(left, right)),
            (MintSdiv, [left, right]) => divide(IntTdiv, signed(left, right)),
            (MintSrem, [left, right]) => divide(IntTmod, signed(left, right)),
            (MintAnd, [left, right]) => bitwise(IntAnd, left, right)?,
            (MintOr, [left, right]) => bitwise(IntOr, left, right)?,
            (MintXor, [left, right]) => bitwise(IntXor, left, right)?,
            (MintShl | MintLshr | MintAshr, [zero, _]) if bits(zero) == Some(IBig::ZERO) => Term::int(0),
            (MintShl, [word, count]) => self.scale(&power_of_two(count)?, &self.number(word)),
            (MintLshr, [word, count]) => self.floor(&self.unsigned(word), &power_of_two(count)?),
            (MintAshr, [word, count]) => self.floor(&self.signed_value(word), &power_of_two(count)?),
            (MintPow, [word, exponent]) => {
                let times = u8::try_from(bits(exponent)?).ok().filter(|times| *times <= 4)?;
                (0..times).fold(Term::int(1), |product, _| self.multiply(&product, &self.number(word)))
            }
            _ => return None,
        })
    }

    /// Code without jumps multiplies by a condition, which stays linear as a choice.
    fn word_product(&self, left: &Term, right: &Term) -> Term {
        let by_cases = |table: &Term, other: &Term| {
            is_table(table).then(|| self.in_leaves(table, &|leaf| self.multiply(leaf, other)))
        };
        by_cases(left, right).or_else(|| by_cases(right, left)).unwrap_or_else(|| self.multiply(left, right))
    }
}
