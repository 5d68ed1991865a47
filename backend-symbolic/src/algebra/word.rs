//! Machine integers: sums in a linear normal form, two orders, and conversions that cancel.

use dashu_int::IBig;
use dashu_int::ops::{Abs, RemEuclid};
use kcore::{Domain, Hook, SortId, Value};

use super::bits::two_to;
use super::polynomial::Polynomial;
use super::{Algebra, Scope, application};
use crate::term::{Operator, Term};

/// The unsigned value of a literal.
fn bits(word: &Term) -> Option<IBig> {
    word.as_literal().map(|value| value.mint_bits().into())
}

/// Adds `factor` times a word, which is in normal form: a chain that nests to the left.
fn gather(sum: &mut Polynomial, mut factor: IBig, mut word: &Term) {
    loop {
        match application(word) {
            Some((hook @ (Hook::MintAdd | Hook::MintSub), [left, right])) => {
                gather(sum, if hook == Hook::MintAdd { factor.clone() } else { -&factor }, right);
                word = left;
            }
            Some((Hook::MintNeg, [inner])) => (factor, word) = (-factor, inner),
            Some((Hook::MintMul, [inner, times])) if let Some(times) = bits(times) => {
                (factor, word) = (factor * times, inner)
            }
            _ => break,
        }
    }
    match bits(word) {
        Some(number) => sum.constant += number * factor,
        None => sum.add_monomial(factor, word),
    }
}

impl Algebra {
    /// That of a sort `MInt{N}`.
    pub(super) fn width(&self, sort: SortId) -> usize {
        match self.domain(sort) {
            Some(Domain::MInt { width }) => width as usize,
            _ => 0,
        }
    }

    /// The literal that is `number`, cut to the width.
    fn word(&self, sort: SortId, number: IBig) -> Term {
        let width = self.width(sort);
        Term::literal(Value::mint(self.head_of(sort), width as u32, &number.rem_euclid(two_to(width))), sort)
    }

    /// The sum of these multiples, with each coefficient as close to 0 as the width allows.
    fn combination<const N: usize>(&self, sort: SortId, multiples: [(IBig, &Term); N]) -> Polynomial {
        let mut sum = Polynomial::default();
        multiples.into_iter().for_each(|(factor, word)| gather(&mut sum, factor, word));
        let modulus = two_to(self.width(sort));
        let offset = (&modulus - IBig::ONE) >> 1;
        sum.map(|number| IBig::from((number + &offset).rem_euclid(&modulus)) - &offset)
    }

    /// What is added comes first, then what is subtracted, and the constant last.
    fn word_sum(&self, sort: SortId, mut sum: Polynomial) -> Term {
        if sum.monomials.is_empty() {
            return self.word(sort, sum.constant);
        }
        sum.monomials.sort_by_key(|(_, coefficient)| *coefficient < IBig::ZERO);
        let multiples = sum.monomials.into_iter().map(|(word, coefficient)| {
            let is_added = coefficient > IBig::ZERO;
            match coefficient.abs() {
                times if times.is_one() => (is_added, word),
                times => (is_added, self.opaque(Hook::MintMul, sort, [&word, &self.word(sort, times)])),
            }
        });
        let constant = (!sum.constant.is_zero())
            .then(|| (sum.constant > IBig::ZERO, self.word(sort, sum.constant.abs())));
        let chain = multiples.chain(constant).fold(None, |chain, (is_added, word)| match (chain, is_added) {
            (None, true) => Some(word),
            (None, false) => Some(self.opaque(Hook::MintNeg, sort, [&word])),
            (Some(chain), _) => {
                Some(self.opaque(if is_added { Hook::MintAdd } else { Hook::MintSub }, sort, [&chain, &word]))
            }
        });
        chain.unwrap_or_default()
    }

    /// What both sides have cancels.
    pub(super) fn equal_words(&self, left: &Term, right: &Term) -> Term {
        let sort = left.sort();
        let mut difference = self.combination(sort, [(IBig::ONE, left), (IBig::NEG_ONE, right)]);
        if difference.monomials.is_empty() {
            return difference.constant.is_zero().into();
        }
        if difference.starts_negative() {
            difference = difference.map(|number| -number);
        }
        let (added, subtracted) =
            difference.monomials.into_iter().partition(|(_, coefficient)| *coefficient > IBig::ZERO);
        let left = self.word_sum(sort, Polynomial { constant: IBig::ZERO, monomials: added });
        let right = Polynomial { constant: difference.constant, monomials: subtracted }.map(|number| -number);
        let right = self.word_sum(sort, right);
        match bits(&right) {
            Some(number) if !self.bounds(&self.plain().unsigned(&left)).admit(&number) => Term::FALSE,
            _ => self.equation(&left, &right),
        }
    }
}

impl Scope<'_> {
    /// An index, a length or a byte, which may be given as a machine integer. A sum of words that cannot
    /// wrap around becomes a sum of integers, so that positions can be compared by subtracting.
    pub(super) fn index(&self, term: &Term) -> Term {
        let width = self.width(term.sort());
        if width == 0 {
            return term.clone();
        }
        if matches!(application(term), Some((Hook::MintAdd | Hook::MintSub | Hook::MintMul, _))) {
            let words = self.combination(term.sort(), [(IBig::ONE, term)]);
            let multiples =
                words.monomials.iter().map(|(word, times)| self.scale(times, &self.unsigned(word)));
            let sum = self.total(multiples.chain([Term::int(words.constant.clone())]));
            if self.is_below(&sum, &Term::int(two_to(width))) {
                return sum;
            }
        }
        self.unsigned(term)
    }

    pub(super) fn unsigned(&self, word: &Term) -> Term {
        let modulus = || two_to(self.width(word.sort()));
        match (bits(word), application(word)) {
            (Some(number), _) => Term::int(number),
            (_, Some((Hook::MintInteger, [number]))) => self.modulo(number, &modulus()),
            (_, Some((Hook::MintRound, [inner]))) => self.modulo(&self.unsigned(inner), &modulus()),
            _ => (self.in_known_branches(word, |branch| self.unsigned(branch)))
                .unwrap_or_else(|| self.opaque(Hook::MintUvalue, SortId::INT, [word])),
        }
    }

    /// The low bits of an integer.
    pub(super) fn wrapped(&self, sort: SortId, number: &Term) -> Term {
        let number = self.congruent(number, &two_to(self.width(sort)));
        match (number.as_int(), application(&number)) {
            (Some(number), _) => self.word(sort, number),
            (_, Some((Hook::MintUvalue, [word]))) => self.resized(Hook::MintRound, sort, word),
            (_, Some((Hook::MintSvalue, [word]))) => self.resized(Hook::MintSext, sort, word),
            _ => (self.in_known_branches(&number, |branch| self.wrapped(sort, branch)))
                .unwrap_or_else(|| self.opaque(Hook::MintInteger, sort, [&number])),
        }
    }

    /// `hook` says what any new bits are: zeros for [`Hook::MintRound`], the sign for [`Hook::MintSext`].
    pub(super) fn resized(&self, hook: Hook, sort: SortId, word: &Term) -> Term {
        let is_cut = self.width(sort) <= self.width(word.sort());
        match application(word) {
            _ if word.sort() == sort => word.clone(),
            Some((inner @ (Hook::MintRound | Hook::MintSext), [source])) if is_cut => {
                self.resized(inner, sort, source)
            }
            _ => self.compute(if is_cut { Hook::MintRound } else { hook }, sort, [word]),
        }
    }

    /// `hook` is [`Hook::MintUlt`] or [`Hook::MintSlt`].
    fn word_less(&self, hook: Hook, left: &Term, right: &Term) -> Term {
        let zero = self.word(left.sort(), IBig::ZERO);
        if left == right {
            return Term::FALSE;
        }
        if hook == Hook::MintUlt {
            match self.less(&self.unsigned(left), &self.unsigned(right)) {
                settled if settled.as_bool().is_some() => return settled,
                _ if *left == zero => return self.not(&self.equal(right, &zero)),
                _ if bits(right).is_some_and(|bits| bits.is_one()) => return self.equal(left, &zero),
                _ => {}
            }
        }
        (self.in_known_branches(left, |branch| self.word_less(hook, branch, right)))
            .or_else(|| self.in_known_branches(right, |branch| self.word_less(hook, left, branch)))
            .unwrap_or_else(|| self.compute(hook, SortId::BOOL, [left, right]))
    }

    /// `None` if the application stays as it is.
    pub(super) fn word_operation(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Option<Term> {
        use Hook::*;
        let order = if matches!(hook, MintUlt | MintUle | MintUgt | MintUge | MintUmin | MintUmax) {
            MintUlt
        } else {
            MintSlt
        };
        let linear = |multiples| self.word_sum(sort, self.combination::<2>(sort, multiples));
        let is = |word: &Term, number: i8| *word == self.word(sort, number.into());
        Some(match (hook, arguments) {
            (MintBitwidth, [word]) => Term::int(self.width(word.sort())),
            (MintUvalue, [word]) => self.unsigned(word),
            (MintSvalue, [word]) => match application(word)? {
                (MintInteger, [number]) => self.signed(number, self.width(word.sort())),
                _ => return None,
            },
            (MintInteger, [number]) => self.wrapped(sort, number),
            (MintRound | MintSext, [word]) => self.resized(hook, sort, word),
            (MintNot, [word]) => word.operands(Operator::Builtin(MintNot))?[0].clone(),
            (MintNeg, [word]) => self.word_sum(sort, self.combination(sort, [(IBig::NEG_ONE, word)])),
            (MintAdd, [left, right]) => linear([(IBig::ONE, left), (IBig::ONE, right)]),
            (MintSub, [left, right]) => linear([(IBig::ONE, left), (IBig::NEG_ONE, right)]),
            (MintMul, [left, right]) => {
                match bits(left).map(|times| (times, right)).or_else(|| Some((bits(right)?, left))) {
                    Some(multiple) => self.word_sum(sort, self.combination(sort, [multiple])),
                    None => self.commutative(hook, sort, left, right),
                }
            }
            (MintUdiv | MintPow, [word, one]) if is(one, 1) => word.clone(),
            (MintUrem, [_, one]) if is(one, 1) => self.word(sort, IBig::ZERO),
            (MintPow, [_, zero]) if is(zero, 0) => self.word(sort, IBig::ONE),
            (MintUdiv | MintUrem | MintSdiv | MintSrem | MintShl | MintLshr | MintAshr, [zero, _])
                if is(zero, 0) =>
            {
                zero.clone()
            }
            (MintShl | MintLshr | MintAshr, [word, count]) => match self.index(count).as_int()? {
                count if count.is_zero() => word.clone(),
                count if hook != MintAshr && count >= self.width(sort).into() => self.word(sort, IBig::ZERO),
                _ => return None,
            },
            (MintAnd | MintOr | MintXor, [left, right]) if left.is_ground() => {
                self.word_bitwise(hook, right, left)
            }
            (MintAnd | MintOr | MintXor, [left, right]) => self.word_bitwise(hook, left, right),
            (MintUlt | MintSlt, [left, right]) | (MintUgt | MintSgt, [right, left]) => {
                self.word_less(order, left, right)
            }
            (MintUge | MintSge, [left, right]) | (MintUle | MintSle, [right, left]) => {
                self.not(&self.word_less(order, left, right))
            }
            (MintUmin | MintSmin, [left, right]) => {
                self.choose(self.word_less(order, left, right), || left.clone(), || right.clone())
            }
            (MintUmax | MintSmax, [left, right]) => {
                self.choose(self.word_less(order, left, right), || right.clone(), || left.clone())
            }
            _ => return None,
        })
    }

    /// Only `right` can be a literal, and it stays on the right.
    fn word_bitwise(&self, hook: Hook, left: &Term, right: &Term) -> Term {
        let sort = left.sort();
        let [zero, ones] = [IBig::ZERO, IBig::NEG_ONE].map(|number| self.word(sort, number));
        let covers = |mask: IBig| {
            self.bounds(&self.unsigned(left)).bits().is_some_and(|bits| (!mask % two_to(bits)).is_zero())
        };
        match (hook, application(left)) {
            (Hook::MintXor, _) if left == right => zero,
            _ if left == right => left.clone(),
            (Hook::MintAnd, _) if *right == zero => zero,
            (Hook::MintOr, _) if *right == ones => ones,
            (Hook::MintOr | Hook::MintXor, _) if *right == zero => left.clone(),
            (Hook::MintAnd, _) if bits(right).is_some_and(covers) => left.clone(),
            _ if !right.is_ground() => self.commutative(hook, sort, left, right),
            (_, Some((inner, [word, mask]))) if inner == hook && mask.is_ground() => {
                self.word_bitwise(hook, word, &self.compute(hook, sort, [mask, right]))
            }
            _ => self.opaque(hook, sort, [left, right]),
        }
    }
}
