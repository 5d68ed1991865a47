//! Finds a key in a leaf of a map, while reading as few of the other keys as it can.

use super::Value;
use super::layout::LEAF_ENTRIES;

/// A byte for each entry of a leaf, in order: seven bits of its key's hash, those that the way to the leaf has not
/// used. A leaf under a branch ends with these if any of its keys is an object. As a word, they are a small integer.
#[derive(Clone, Copy)]
pub struct Tags(u64);

const _: () = assert!(LEAF_ENTRIES <= size_of::<Tags>());

/// `rest` is what is left of a hash, in the top bits.
#[inline]
pub fn tag(rest: u64) -> u8 {
    (rest >> 56) as u8 & !1
}

impl Tags {
    /// Whether a leaf under a branch has tags, if it has these entries.
    #[inline]
    pub fn suit(leaf: &[[Value; 2]]) -> bool {
        leaf.len() <= LEAF_ENTRIES && leaf.iter().any(|[key, _]| key.is_pointer())
    }

    #[inline]
    pub fn read(slot: &Value) -> Tags {
        Tags(slot.raw())
    }

    #[inline]
    pub fn slot(self) -> Value {
        Value::small_int(self.0 as i64 >> 1)
    }

    #[inline]
    pub fn get(self, index: usize) -> u8 {
        (self.0 >> (8 * index)) as u8
    }

    #[inline]
    pub fn with(self, index: usize, tag: u8) -> Tags {
        let before = (1 << (8 * index)) - 1;
        Tags(self.0 & before | u64::from(tag) << (8 * index) | (self.0 & !before) << 8)
    }

    #[inline]
    pub fn without(self, index: usize) -> Tags {
        let before = (1 << (8 * index)) - 1;
        Tags(self.0 & before | self.0 >> 8 & !before)
    }

    /// Like [`position`], for a key with this tag.
    #[inline]
    pub fn position(self, leaf: &[[Value; 2]], key: &Value, tag: u8) -> Option<usize> {
        let every_byte = |byte| u64::from_le_bytes([byte; 8]);
        let differences = self.0 ^ every_byte(tag);
        // This sets the top bit of each byte that is zero, and seldom that of another.
        let mut matches = differences.wrapping_sub(every_byte(1)) & !differences & every_byte(0x80);
        while matches != 0 {
            let index = matches.trailing_zeros() as usize / 8;
            let [candidate, _] = leaf.get(index)?;
            if is_same_atom(candidate, key) || is_same_record(candidate, key) || candidate == key {
                return Some(index);
            }
            matches &= matches - 1;
        }
        None
    }
}

impl FromIterator<u8> for Tags {
    fn from_iter<I: IntoIterator<Item = u8>>(tags: I) -> Tags {
        tags.into_iter().enumerate().fold(Tags(0), |tags, (index, tag)| tags.with(index, tag))
    }
}

/// Whether two values are the same word, or equal machine integers.
#[inline(always)]
fn is_same_atom(this: &Value, that: &Value) -> bool {
    let are_equal =
        |(these, those): (&[u64], &[u64])| these.iter().zip(those).all(|(this, that)| this == that);
    this.raw() == that.raw()
        || (this.head() == that.head() && this.limbs().zip(that.limbs()).is_some_and(are_equal))
}

/// Whether two values are nodes that are equal at a glance.
#[inline]
pub fn is_same_record(this: &Value, that: &Value) -> bool {
    let (these, those) = (this.fields(), that.fields());
    this.head() == that.head()
        && !these.is_empty()
        && these.len() == those.len()
        && these.iter().zip(those).all(|(this, that)| is_same_atom(this, that))
}

/// The lowest limb of a machine integer, which tells most of them apart.
#[inline]
fn lowest_limb(value: &Value) -> Option<u64> {
    value.limbs()?.first().copied()
}

#[inline]
pub fn position(leaf: &[[Value; 2]], key: &Value) -> Option<usize> {
    let last_limb = |node: &Value| lowest_limb(node.fields().last()?);
    if let lowest @ Some(_) = lowest_limb(key) {
        leaf.iter()
            .position(|[candidate, _]| lowest_limb(candidate) == lowest && is_same_atom(candidate, key))
    } else if let lowest @ Some(_) = last_limb(key) {
        leaf.iter().position(|[candidate, _]| {
            last_limb(candidate) == lowest && (is_same_record(candidate, key) || candidate == key)
        })
    } else if key.is_pointer() {
        leaf.iter().position(|[candidate, _]| candidate == key)
    } else {
        leaf.iter().position(|[candidate, _]| candidate.raw() == key.raw())
    }
}
