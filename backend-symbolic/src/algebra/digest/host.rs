//! What a host adds to the assumption of ideal hashes: where constants come from, and which digests are names.

use std::collections::BTreeSet;
use std::rc::Rc;

use dashu_int::IBig;
use kcore::{Hook, SortId, Value};

use super::{Digest, gap};
use crate::algebra::Algebra;

/// What a host knows of large numbers that no step has computed as digests, though a compiler may have.
pub trait Preimages {
    /// Of the numbers from `least` to `greatest`.
    fn origin(&self, hook: Hook, least: &IBig, greatest: &IBig) -> Origin;

    /// Whether the low 160 bits of the digest of an input with this start and size are a *name*: it may be assumed that they differ from
    /// those of any other input, and from any number that has not been computed so.
    fn gives_name(&self, start: &[u8], size: usize) -> bool;
}

pub enum Origin {
    /// One is the digest of this. The algebra checks that.
    Input(Vec<u8>),
    /// It may be assumed that nobody has an input for any.
    Nobody,
    Unknown,
}

impl Algebra {
    /// From now on. Whoever calls it must list the [uninverted](Algebra::uninverted) numbers beside any result.
    pub fn consult(&self, preimages: Rc<dyn Preimages>) {
        self.catalogue.digests.preimages.replace(Some(preimages));
    }

    /// The error is one that has since been computed as a digest, so that nothing which was shown stands.
    pub fn uninverted(&self) -> Result<BTreeSet<IBig>, IBig> {
        let numbers = self.catalogue.digests.uninverted.borrow();
        let inverted = numbers.iter().find(|number| !self.known_digests(number).is_empty());
        inverted.map_or_else(|| Ok(numbers.clone()), |number| Err(number.clone()))
    }

    /// Whether anything that was shown rests on [`Preimages::gives_name`].
    pub fn has_named(&self) -> bool {
        self.catalogue.digests.has_named.get()
    }

    /// The digest of this hash that is within the gap of a number, if the run or the host knows one. The error says
    /// whether the host rules one out.
    pub(super) fn digest_near(&self, hook: Hook, near: &IBig) -> Result<Digest, bool> {
        let computed = || self.known_digests(near).into_iter().find(|other| other.hook == hook).ok_or(false);
        let Some(preimages) = self.catalogue.digests.preimages.borrow().clone() else { return computed() };
        computed().or_else(|_| match preimages.origin(hook, &(near - gap() + 1), &(near + gap() - 1)) {
            Origin::Input(input) => {
                self.compute(hook, SortId::BYTES, [&self.value(&Value::bytes(&input))]);
                computed()
            }
            Origin::Nobody => Err(true),
            Origin::Unknown => Err(false),
        })
    }
}
