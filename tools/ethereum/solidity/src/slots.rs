//! Names what a slot of storage holds, as the source would: `allowance[a][b]`, `orders[2].price`.

use std::collections::BTreeMap;

use alloy_dyn_abi::DynSolValue;
use alloy_primitives::{Address, B256, Bytes, I256, U256, keccak256};

use crate::layout::{Encoding, StorageLayout, StorageType, Variable};

/// How many mappings, arrays and structs a named value may be within.
const DEEPEST: usize = 32;

/// One step from a state variable to a part of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    Member(String),
    Key(DynSolValue),
}

/// A value that lies within one slot, or the slot that stands for a mapping, an array or a string.
#[derive(Clone, Debug)]
pub struct Field<'l> {
    /// The first is the state variable.
    pub path: Vec<Access>,
    kind: &'l StorageType,
    offset: usize,
}

/// A layout, with the hashes that lead from its mappings and arrays to their contents.
pub struct SlotNames<'l> {
    layout: &'l StorageLayout,
    preimages: BTreeMap<U256, Bytes>,
}

impl Field<'_> {
    fn then(mut self, access: Access) -> Self {
        self.path.push(access);
        self
    }

    /// Its value, given that of its slot. For an array or a long string, that is the length.
    pub fn value(&self, slot: U256) -> DynSolValue {
        match self.kind.encoding {
            Encoding::Inplace => {
                let bytes = self.kind.bytes.saturating_to::<usize>().clamp(1, 32);
                typed(self.kind, (slot >> (8 * self.offset)) & (U256::MAX >> (256 - 8 * bytes)), bytes)
            }
            Encoding::Bytes if !slot.bit(0) => {
                text(self.kind, &slot.to_be_bytes::<32>()[..usize::from(slot.byte(0) / 2).min(31)])
            }
            Encoding::Bytes => DynSolValue::Uint(slot >> 1, 256),
            Encoding::DynamicArray | Encoding::Mapping => DynSolValue::Uint(slot, 256),
        }
    }
}

fn text(kind: &StorageType, bytes: &[u8]) -> DynSolValue {
    match std::str::from_utf8(bytes) {
        Ok(text) if kind.label == "string" => DynSolValue::String(text.to_owned()),
        _ => DynSolValue::Bytes(bytes.to_vec()),
    }
}

/// `bits` are at the low end of the word.
fn typed(kind: &StorageType, bits: U256, bytes: usize) -> DynSolValue {
    let spare = 256 - 8 * bytes;
    let is_sized = |name| kind.label.strip_prefix(name).is_some_and(|size: &str| size.parse::<u16>().is_ok());
    match kind.label.split(' ').next().unwrap_or_default() {
        "bool" => DynSolValue::Bool(!bits.is_zero()),
        "address" | "contract" => DynSolValue::Address(Address::from_word(bits.into())),
        _ if is_sized("int") => DynSolValue::Int(I256::from_raw(bits << spare).asr(spare), 8 * bytes),
        _ if is_sized("bytes") => DynSolValue::FixedBytes((bits << spare).into(), bytes),
        _ => DynSolValue::Uint(bits, 8 * bytes),
    }
}

/// A key is hashed as it would be passed: a word, or the whole of a string.
fn key(kind: &StorageType, hashed: &[u8]) -> DynSolValue {
    match B256::try_from(hashed) {
        Ok(word) if kind.encoding == Encoding::Inplace => match typed(kind, word.into(), 32) {
            DynSolValue::FixedBytes(..) => {
                DynSolValue::FixedBytes(word, kind.bytes.saturating_to::<usize>().min(32))
            }
            other => other,
        },
        _ => text(kind, hashed),
    }
}

fn slots_of(kind: &StorageType) -> U256 {
    kind.bytes.div_ceil(U256::from(32)).max(U256::ONE)
}

impl<'l> SlotNames<'l> {
    /// The optimiser works out hashes of constants itself, so `likely_keys` are tried in each mapping as well.
    pub fn new(
        layout: &'l StorageLayout,
        hashed: &BTreeMap<B256, Bytes>,
        likely_keys: &[B256],
    ) -> SlotNames<'l> {
        let mut preimages: BTreeMap<U256, Bytes> =
            hashed.iter().map(|(&hash, bytes)| (hash.into(), bytes.clone())).collect();
        let mut pending: Vec<_> = layout.variables.iter().map(|variable| (U256::ZERO, variable, 0)).collect();
        while let Some((start, variable, depth)) = pending.pop() {
            let Some(kind) = layout.type_of(&variable.type_id).filter(|_| depth < DEEPEST) else { continue };
            let slot = start.wrapping_add(variable.slot);
            let mut add = |key: &[u8]| {
                let bytes = [key, &slot.to_be_bytes::<32>()].concat();
                preimages.insert(keccak256(&bytes).into(), bytes.into());
            };
            match kind.encoding {
                Encoding::Inplace => {
                    pending.extend(kind.members.iter().map(|member| (slot, member, depth + 1)))
                }
                Encoding::Mapping => likely_keys.iter().for_each(|key| add(key.as_slice())),
                Encoding::DynamicArray | Encoding::Bytes => add(&[]),
            }
        }
        SlotNames { layout, preimages }
    }

    /// Nothing, if the layout does not account for the slot.
    pub fn fields(&self, slot: U256) -> Vec<Field<'l>> {
        let named = |field: Field<'l>| match field.kind.encoding {
            Encoding::DynamicArray => field.then(Access::Member("length".to_owned())),
            _ => field,
        };
        self.find(slot, 0).into_iter().map(named).collect()
    }

    fn find(&self, slot: U256, depth: usize) -> Vec<Field<'l>> {
        let fixed = self.in_members(&[], &self.layout.variables, slot);
        if !fixed.is_empty() || depth > DEEPEST {
            return fixed;
        }
        self.behind_hash(slot, depth).unwrap_or_default()
    }

    fn behind_hash(&self, slot: U256, depth: usize) -> Option<Vec<Field<'l>>> {
        let (&hash, preimage) = self.preimages.range(..=slot).next_back()?;
        let distance = Some(slot - hash).filter(|distance| distance.bit_len() <= 128)?;
        let (hashed_key, owner) = preimage.split_last_chunk::<32>()?;
        let owner = self.find(U256::from_be_bytes(*owner), depth + 1).pop()?;
        let type_of = |id: &Option<String>| self.layout.type_of(id.as_deref()?);
        Some(match owner.kind.encoding {
            Encoding::Mapping => {
                let (key, values) = (key(type_of(&owner.kind.key)?, hashed_key), type_of(&owner.kind.value)?);
                self.within(Field { kind: values, ..owner.then(Access::Key(key)) }, distance)
            }
            Encoding::DynamicArray if hashed_key.is_empty() => {
                self.in_elements(&owner, distance, U256::MAX)?
            }
            Encoding::Bytes if hashed_key.is_empty() => {
                let word = Access::Key(DynSolValue::Uint(distance, 256));
                vec![Field { kind: &WORD, ..owner.then(Access::Member("words".to_owned())).then(word) }]
            }
            _ => return None,
        })
    }

    /// The parts of `whole` that lie `distance` slots from its start.
    fn within(&self, whole: Field<'l>, distance: U256) -> Vec<Field<'l>> {
        let kind = whole.kind;
        if distance >= slots_of(kind) || whole.path.len() > DEEPEST {
            Vec::new()
        } else if !kind.members.is_empty() {
            self.in_members(&whole.path, &kind.members, distance)
        } else if kind.encoding == Encoding::Inplace && kind.base.is_some() {
            let length = kind.label.trim_end_matches(']').rsplit('[').next().and_then(|it| it.parse().ok());
            self.in_elements(&whole, distance, length.unwrap_or(U256::MAX)).unwrap_or_default()
        } else {
            vec![whole]
        }
    }

    fn in_members(&self, path: &[Access], members: &[Variable], distance: U256) -> Vec<Field<'l>> {
        let parts = members.iter().filter_map(|member| {
            let whole = Field {
                path: path.to_vec(),
                kind: self.layout.type_of(&member.type_id)?,
                offset: member.offset.into(),
            };
            let distance = distance.checked_sub(member.slot)?;
            Some(self.within(whole.then(Access::Member(member.label.clone())), distance))
        });
        parts.flatten().collect()
    }

    /// Small elements share a slot.
    fn in_elements(&self, array: &Field<'l>, distance: U256, length: U256) -> Option<Vec<Field<'l>>> {
        let kind = self.layout.type_of(array.kind.base.as_deref()?)?;
        let bytes = kind.bytes.saturating_to::<usize>().clamp(1, 32);
        let (group, rest) = distance.div_rem(slots_of(kind));
        let elements = (0..32 / bytes).filter_map(|place| {
            let index = group.checked_mul(U256::from(32 / bytes))?.checked_add(U256::from(place))?;
            let element = Field { path: array.path.clone(), kind, offset: place * bytes };
            (index < length)
                .then(|| self.within(element.then(Access::Key(DynSolValue::Uint(index, 256))), rest))
        });
        Some(elements.flatten().collect())
    }
}

/// A piece of a long string.
static WORD: std::sync::LazyLock<StorageType> = std::sync::LazyLock::new(|| StorageType {
    encoding: Encoding::Inplace,
    label: "bytes32".to_owned(),
    bytes: U256::from(32),
    key: None,
    value: None,
    base: None,
    members: Vec::new(),
});
