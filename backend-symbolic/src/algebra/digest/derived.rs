//! Numbers that are made from ideal digests, and are as unlikely to meet: a digest plus a function of its own input, and
//! the low bits of a digest that serve as a name.

use dashu_int::IBig;
use dashu_int::ops::{Abs, RemEuclid};
use kcore::Hook;

use super::{Digest, FEWEST_BYTES, MARGIN_BITS, digest_size, gap};
use crate::algebra::Algebra;
use crate::algebra::bits::{count, two_to};
use crate::algebra::concatenation::parts;
use crate::algebra::division::by_positive;
use crate::algebra::polynomial::Polynomial;
use crate::term::Term;

const NAME_BITS: usize = 160;

impl Algebra {
    /// What follows from a polynomial being 0, if it is the distance between two such numbers.
    pub(in crate::algebra) fn derived_digests_meet(&self, distance: &Polynomial) -> Option<Term> {
        let holds_digest =
            |number: &Term| number.summands().1.any(|(_, monomial)| self.as_ideal(monomial).is_some());
        let unwrapped =
            |monomial| by_positive(monomial, Hook::IntEmod).map_or(monomial, |(number, _)| number);
        distance.monomials.iter().find(|(monomial, _)| holds_digest(unwrapped(monomial)))?;
        self.displaced_digests_meet(distance).or_else(|| self.names_meet(distance))
    }

    /// One that is congruent to it, with coefficients as close to 0 as can be.
    fn centred(&self, polynomial: &Polynomial, modulus: &IBig) -> Polynomial {
        let offset = modulus >> 1;
        let centre = |number: &IBig| IBig::from((number + &offset).rem_euclid(modulus)) - &offset;
        Polynomial::of(&self.plain().congruent(&self.sum(polynomial.clone()), modulus)).map(centre)
    }

    fn names_meet(&self, distance: &Polynomial) -> Option<Term> {
        let (digests, modulus) = (&self.catalogue.digests, two_to(NAME_BITS));
        // A whole digest may be compared with one that a compiler has worked out.
        let is_cut = |(monomial, _): &(Term, IBig)| {
            by_positive(monomial, Hook::IntEmod).is_some_and(|(_, by)| by == modulus)
        };
        distance.monomials.iter().all(is_cut).then_some(())?;
        let (host, distance) = (digests.preimages.borrow().clone()?, self.centred(distance, &modulus));
        let name = |number| {
            let digest = self.as_ideal(number)?;
            let (start, size) = (
                parts(&digest.input).first()?.as_literal()?.as_bytes()?,
                count(&self.plain().size(&digest.input))?,
            );
            host.gives_name(start, size).then_some(digest)
        };
        let inputs: Vec<Term> = match &distance.monomials[..] {
            [(one, sign)] if sign.abs().is_one() => {
                let (one, wanted) = (name(one)?, -&distance.constant * sign);
                let known = digests.known.borrow().clone().into_iter();
                let same = known.filter(|((number, _), (hook, _))| {
                    *hook == one.hook && ((number - &wanted) % &modulus).is_zero()
                });
                [one.input.clone()].into_iter().chain(same.map(|(_, (_, input))| input)).collect()
            }
            [(one, sign), (other, opposite)]
                if sign.abs().is_one() && (sign + opposite).is_zero() && distance.constant.is_zero() =>
            {
                let (one, other) =
                    name(one).zip(name(other)).filter(|(one, other)| one.hook == other.hook)?;
                vec![one.input, other.input]
            }
            _ => return None,
        };
        digests.has_named.set(true);
        Some(self.any(inputs[1..].iter().map(|other| self.equal(&inputs[0], other))))
    }

    /// What a polynomial being 0 demands, if it holds one or two ideal digests and is otherwise determined by their
    /// inputs, give or take less than the gap: that there are two, and their inputs are equal.
    fn displaced_digests_meet(&self, distance: &Polynomial) -> Option<Term> {
        let modulus = two_to(8 * FEWEST_BYTES);
        let distance = self.centred(distance, &modulus);
        let (hashed, others): (Vec<_>, Vec<_>) =
            distance.monomials.iter().partition(|(it, _)| self.as_ideal(it).is_some());
        let digests: Vec<Digest> =
            hashed.iter().filter_map(|(monomial, _)| self.as_ideal(monomial)).collect();
        let slack = others
            .iter()
            .map(|(monomial, coefficient)| Some(self.slack(monomial, &digests)? * coefficient.abs()));
        let is_plain = hashed.iter().all(|(_, sign)| sign.abs().is_one())
            && others.iter().all(|(_, coefficient)| coefficient.abs() < gap())
            && digests.iter().all(|digest| digest_size(digest.hook) == Some(FEWEST_BYTES));
        if !is_plain || others.is_empty() || slack.sum::<Option<IBig>>()? >= gap() {
            return None;
        }
        let is_small = (&distance.constant).abs() < two_to(MARGIN_BITS);
        match &digests[..] {
            [_] if is_small => Some(Term::FALSE),
            [one] => {
                let wanted = IBig::from((-&distance.constant * &hashed[0].1).rem_euclid(&modulus));
                Some(self.equal(&one.input, &self.digest_near(one.hook, &wanted).ok()?.input))
            }
            [one, other] if is_small && one.hook == other.hook => Some(self.equal(&one.input, &other.input)),
            _ => None,
        }
    }

    /// How far a number can be from one that the inputs of these digests determine.
    fn slack(&self, number: &Term, digests: &[Digest]) -> Option<IBig> {
        let scope = self.plain();
        let held = digests.iter().flat_map(|digest| parts(&digest.input)).filter_map(|part| {
            let value = scope.big_endian(part).filter(|_| scope.holds_number(part))?;
            let (whole, unit) = by_positive(&value, Hook::IntEdiv).unwrap_or((&value, IBig::ONE));
            (whole == number).then(|| unit - 1)
        });
        held.chain(self.bounds(number).magnitude()).min()
    }
}
