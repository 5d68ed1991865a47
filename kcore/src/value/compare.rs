//! Comparing values by their content, without recursion, and skipping whatever the two share.

use std::cmp::Ordering;
use std::{ptr, slice};

use dashu_int::IBig;
use smallvec::SmallVec;

use super::layout::{Kind, TAG_COUNTED, TAG_IMMORTAL};
use super::{Float, List, Value};

/// Two runs of values, equally long, that are still to be compared.
type Runs<'v> = (&'v [Value], &'v [Value]);
type Pending<'v> = SmallVec<[Runs<'v>; 16]>;

const SHALLOW: u32 = 2;

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        self.equals(other, SHALLOW)
    }
}

impl Eq for Value {}

impl Value {
    /// Keys are mostly words, or small nodes of them, which `levels` of plain recursion settle.
    #[inline]
    fn equals(&self, other: &Value, levels: u32) -> bool {
        self.raw() == other.raw()
            || (self.is_pointer()
                && other.is_pointer()
                && self.head() == other.head()
                && self.equals_object(other, levels))
    }

    fn equals_object(&self, other: &Value, levels: u32) -> bool {
        match (self.kind(), self.limbs().zip(other.limbs())) {
            (_, Some((these, those))) => these.iter().zip(those).all(|(this, that)| this == that),
            (Some(Kind::Node), _) if levels > 0 && self.slots().len() == other.slots().len() => {
                self.slots().iter().zip(other.slots()).all(|(this, that)| this.equals(that, levels - 1))
            }
            (Some(kind), _) if kind.holds_bytes() => self.buffer() == other.buffer(),
            _ => self.order(other).is_eq(),
        }
    }

    /// A total order with no meaning in K. It places the keys of a map whose hashes collide.
    pub(crate) fn order(&self, other: &Value) -> Ordering {
        let mut pending = Pending::new();
        let (mut lefts, mut rights) = (slice::from_ref(self), slice::from_ref(other));
        loop {
            let (Some(left), Some(right)) = (lefts.split_off_first(), rights.split_off_first()) else {
                let Some(next) = pending.pop() else { return Ordering::Equal };
                (lefts, rights) = next;
                continue;
            };
            if left.raw() == right.raw() {
                continue;
            }
            let (Some(left_kind), Some(right_kind)) = (left.kind(), right.kind()) else {
                return (left.is_pointer(), left.raw()).cmp(&(right.is_pointer(), right.raw()));
            };
            if left.raw() ^ right.raw() == TAG_COUNTED ^ TAG_IMMORTAL {
                continue;
            }
            // How a list is stored depends on its history, and does not count.
            let class = |kind| if kind == Kind::LongList { Kind::FlatList } else { kind };
            let kind = class(left_kind);
            let ordering =
                (left.head(), kind).cmp(&(right.head(), class(right_kind))).then_with(|| match kind {
                    Kind::Node | Kind::MapLeaf | Kind::MapBranch => {
                        left.slots().len().cmp(&right.slots().len())
                    }
                    Kind::FlatList | Kind::LongList => left.as_list().len().cmp(&right.as_list().len()),
                    Kind::MInt => left.limbs().cmp(&right.limbs()),
                    Kind::BigInt => left.unbox::<IBig>().cmp(&right.unbox()),
                    Kind::Float => left.unbox::<Float>().cmp(&right.unbox()),
                    Kind::Bytes | Kind::Ascii | Kind::Unicode => left.buffer().cmp(right.buffer()),
                });
            if ordering.is_ne() {
                return ordering;
            }
            if kind.holds_values() {
                if !lefts.is_empty() {
                    pending.push((lefts, rights));
                }
                (lefts, rights) = match kind {
                    Kind::FlatList => pair_items(left.as_list(), right.as_list(), &mut pending),
                    _ => (left.slots(), right.slots()),
                };
            }
        }
    }
}

/// Pairs the items of two equally long lists. Returns the first pair of runs and leaves the others pending.
fn pair_items<'v>(left: &'v List, right: &'v List, pending: &mut Pending<'v>) -> Runs<'v> {
    let start = pending.len();
    let mut right_chunks = right.chunks();
    let mut rights: &[Value] = &[];
    for mut lefts in left.chunks() {
        while !lefts.is_empty() {
            if rights.is_empty() {
                let Some(chunk) = right_chunks.next() else { break };
                rights = chunk;
            }
            let length = lefts.len().min(rights.len());
            let runs = (&lefts[..length], &rights[..length]);
            (lefts, rights) = (&lefts[length..], &rights[length..]);
            if !ptr::eq(runs.0, runs.1) {
                pending.push(runs);
            }
        }
    }
    pending[start..].reverse();
    if pending.len() > start { pending.pop() } else { None }.unwrap_or_default()
}
