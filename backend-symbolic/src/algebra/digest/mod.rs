//! Cryptographic hashes, which a proof may take to be *ideal*.
//!
//! That is an assumption about the finitely many digests that one run computes, and not a law, which counting would
//! contradict: as numbers, the digests of different inputs are at least 2^64 apart, and 2^160 from either end of
//! their range. That goes too for a digest plus a number that its input determines, which is just another hash of that
//! input. To break either would take some 2^96 tries. Unless a host says [more](Preimages), any other number may be a
//! digest, and so may a part of another digest.

mod derived;
mod host;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use dashu_int::ops::Abs;
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use kcore::{Hook, SortId};

pub use host::{Origin, Preimages};

use super::bits::two_to;
use super::polynomial::Polynomial;
use super::{Algebra, Bounds, application};
use crate::term::{Operator, Term};

/// Two to this power is the least distance between digests.
const GAP_BITS: usize = 64;
/// Likewise between a digest and the ends of its range.
const MARGIN_BITS: usize = 160;
/// In a shorter digest, two within that distance could be found.
const FEWEST_BYTES: usize = 32;
/// How many computed digests are remembered with their inputs.
const MOST_KNOWN: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Digests {
    are_ideal: Cell<bool>,
    /// The inputs of the digests that have been computed, which are mere literals in a term.
    known: RefCell<BTreeMap<(IBig, usize), (Hook, Term)>>,
    preimages: RefCell<Option<Rc<dyn Preimages>>>,
    /// The numbers that have been taken to be near no digest, on the host's word.
    uninverted: RefCell<BTreeSet<IBig>>,
    /// Whether the low bits of a digest have been taken for a name, on the host's word.
    has_named: Cell<bool>,
}

impl Digests {
    pub fn inherit(&self, earlier: &Digests) {
        self.known.replace(earlier.known.borrow().clone());
        self.preimages.replace(earlier.preimages.borrow().clone());
        self.has_named.set(earlier.has_named.get());
        self.uninverted.replace(earlier.uninverted.borrow().clone());
    }
}

/// A hash of some input, as a number.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Digest {
    hook: Hook,
    input: Term,
    number: Term,
}

/// The number of bytes that a hash builtin gives.
pub(crate) fn digest_size(hook: Hook) -> Option<usize> {
    use Hook::*;
    match hook {
        KryptoRipemd160raw => Some(20),
        KryptoKeccak256raw | KryptoSha3raw | KryptoSha256raw | KryptoSha512256raw => Some(32),
        KryptoSha512raw => Some(64),
        _ => None,
    }
}

fn gap() -> IBig {
    two_to(GAP_BITS)
}

impl Algebra {
    /// From now on. Whoever calls it must say so beside any result that involves such a hash.
    pub fn assume_ideal_hashes(&self) {
        self.catalogue.digests.are_ideal.set(true);
    }

    /// Whether this builtin is a hash that is taken to be ideal.
    pub fn is_ideal(&self, hook: Hook) -> bool {
        self.catalogue.digests.are_ideal.get() && digest_size(hook).is_some_and(|size| size >= FEWEST_BYTES)
    }

    /// Notes the input of a digest that has just been computed.
    pub(super) fn remember_digest(&self, hook: Hook, input: &Term, digest: &Term) {
        let mut known = self.catalogue.digests.known.borrow_mut();
        if let Some(bytes) = digest.as_literal().and_then(|value| value.as_bytes())
            && known.len() < MOST_KNOWN
        {
            known.insert((UBig::from_be_bytes(bytes).into(), hook as usize), (hook, input.clone()));
        }
    }

    /// The computed digests that are within the gap of a number.
    fn known_digests(&self, near: &IBig) -> Vec<Digest> {
        let known = self.catalogue.digests.known.borrow();
        let digest = |((number, _), (hook, input)): (&(IBig, usize), &(Hook, Term))| Digest {
            hook: *hook,
            input: input.clone(),
            number: Term::int(number.clone()),
        };
        known.range((near - gap() + 1, 0)..(near + gap(), 0)).map(digest).collect()
    }

    fn as_digest(&self, number: &Term) -> Option<Digest> {
        let (hook, [input]) = application(self.big_endian_source(number)?)? else { return None };
        digest_size(hook).map(|_| Digest { hook, input: input.clone(), number: number.clone() })
    }

    fn as_ideal(&self, number: &Term) -> Option<Digest> {
        self.as_digest(number).filter(|digest| self.is_ideal(digest.hook))
    }

    /// Those of an ideal digest.
    pub(super) fn digest_bounds(&self, number: &Term) -> Option<Bounds> {
        let size = digest_size(self.as_ideal(number)?.hook)?;
        Some(Bounds::new(two_to(MARGIN_BITS), two_to(8 * size) - two_to(MARGIN_BITS)))
    }

    /// Whether a polynomial is 0, if it is the distance between two ideal digests, give or take less than the gap.
    pub(super) fn digests_meet(&self, distance: &Polynomial) -> Option<Term> {
        let ((first, sign), rest) = distance.monomials.split_first()?;
        let one = self.as_ideal(first).filter(|_| sign.abs().is_one())?;
        let (other, offset) = match rest {
            [] => {
                let wanted = -&distance.constant * sign;
                let other = match self.digest_near(one.hook, &wanted) {
                    Ok(other) => other,
                    Err(false) => return None,
                    Err(true) => {
                        self.catalogue.digests.uninverted.borrow_mut().insert(wanted);
                        return Some(Term::FALSE);
                    }
                };
                let offset = other.number.as_int()? - wanted;
                (other, offset)
            }
            [(second, opposite)] if (sign + opposite).is_zero() => {
                (self.as_ideal(second)?, distance.constant.clone())
            }
            _ => return None,
        };
        (one.hook == other.hook && (&offset).abs() < gap())
            .then(|| if offset.is_zero() { self.equal(&one.input, &other.input) } else { Term::FALSE })
    }

    /// The applications of hashes in these formulas that have no other in their inputs.
    pub fn innermost_hashes(&self, formulas: &[Term]) -> Vec<Term> {
        let mut hashes = Vec::new();
        for formula in formulas {
            formula.fold(
                |term| term.is_ground().then_some(false),
                |term, members| {
                    let is_hash = application(term).is_some_and(|(hook, _)| digest_size(hook).is_some());
                    let holds_hash = members.contains(&true);
                    hashes.extend((is_hash && !holds_hash).then(|| term.clone()));
                    is_hash || holds_hash
                },
            );
        }
        hashes.into_iter().unique().collect()
    }

    /// What a solver must know of each two digests in these formulas, since it sees them as unrelated numbers.
    pub fn digest_facts<'t>(&self, formulas: impl IntoIterator<Item = &'t Term>) -> Vec<Term> {
        let (mut digests, mut literals) = (Vec::new(), Vec::new());
        for formula in formulas {
            formula.visit(|term| {
                match application(term) {
                    Some((hook, [input])) if digest_size(hook).is_some() => {
                        digests.extend((self.plain().big_endian(term)).map(|number| Digest {
                            hook,
                            input: input.clone(),
                            number,
                        }))
                    }
                    _ if term.operator() == Operator::Literal && term.as_small_int().is_none() => {
                        literals.push(term)
                    }
                    _ => {}
                }
                true
            });
        }
        if digests.is_empty() {
            return Vec::new();
        }
        let hooks = digests.iter().map(|digest| digest.hook).unique().collect_vec();
        let known = literals.into_iter().unique().flat_map(|literal| self.digests_near(&hooks, literal));
        let digests = digests.into_iter().chain(known).unique().collect_vec();
        let pairs = digests.iter().tuple_combinations();
        let pairs = pairs.filter(|(one, other)| one.hook == other.hook && !one.number.is_ground());
        pairs.map(|(one, other)| self.relation(one, other)).filter(|fact| !fact.is_true()).collect()
    }

    /// The computed digests that a literal may come from. A sum keeps a word as a number of either sign.
    fn digests_near(&self, hooks: &[Hook], literal: &Term) -> Vec<Digest> {
        let number = match literal.sort() {
            SortId::INT => literal.as_int(),
            SortId::BYTES => self.plain().big_endian(literal).and_then(|number| number.as_int()),
            sort if self.width(sort) > 0 => self.plain().unsigned(literal).as_int(),
            _ => None,
        };
        let readings = number.map(|number| [two_to(8 * FEWEST_BYTES) - (&number).abs(), number.abs()]);
        let pairs = readings.iter().flatten().cartesian_product(hooks);
        pairs.filter_map(|(number, &hook)| self.digest_near(hook, number).ok()).collect()
    }

    /// It is written with inequalities, as an equation between the two would become one between their inputs.
    fn relation(&self, one: &Digest, other: &Digest) -> Term {
        let distance = self.subtract(&one.number, &other.number);
        let is_within = |limit: IBig| self.between(&Term::int(-&limit), &distance, &Term::int(limit));
        let is_far = if self.is_ideal(one.hook) { self.not(&is_within(gap() - 1)) } else { Term::TRUE };
        let fact = self.if_then_else(&self.equal(&one.input, &other.input), &is_within(IBig::ZERO), &is_far);
        self.implies(&self.and(&self.has_bytes(&one.input), &self.has_bytes(&other.input)), &fact)
    }

    /// Where each slice and write in a byte string is in range. Only there does comparing it mean anything.
    fn has_bytes(&self, bytes: &Term) -> Term {
        let is_plain =
            |term: &Term| (term.sort() != SortId::BYTES || !term.may_be_undefined()).then_some(None);
        let domain = bytes.fold(is_plain, |term, members: &mut [Option<Term>]| {
            let member = |index: usize| members[index].clone().unwrap_or(Term::TRUE);
            let all = self.all(members.iter().flatten().cloned());
            Some(match (term.operator(), term.arguments()) {
                (Operator::If, [condition, ..]) => self.if_then_else(condition, &member(1), &member(2)),
                (Operator::Builtin(hook), arguments) => {
                    self.and(&all, &self.plain().defined(hook, term.sort(), arguments))
                }
                _ => all,
            })
        });
        domain.unwrap_or(Term::TRUE)
    }
}
