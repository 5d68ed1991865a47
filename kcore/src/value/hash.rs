//! Hashing values by their content, without recursion. A hash is the same in every process.

use std::hash::{Hash, Hasher};

use dashu_int::{IBig, Sign};
use smallvec::SmallVec;

use super::layout::{Kind, PAYLOAD_SHIFT};
use super::token::HASHED_BITS;
use super::{Float, Value, large_hash};

/// 2^64 over the golden ratio. Its consecutive multiples spread evenly in their top bits.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A value of more words than this is hashed part by part.
const LARGE: usize = 96;

#[inline]
pub(super) fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word ^ 0x243f_6a88_85a3_08d3) * u128::from(GOLDEN);
    (product >> 64) as u64 ^ product as u64
}

fn hash_words(state: u64, words: &[u64]) -> u64 {
    // Four words are spread side by side, so that a key of 256 bits waits for one round of mixing.
    let spread = |word: u64, turn: u32| word.wrapping_mul(GOLDEN).rotate_left(turn);
    let (fours, rest) = words.as_chunks();
    let fours = fours.iter().map(|&[a, b, c, d]| a ^ spread(b, 17) ^ spread(c, 34) ^ spread(d, 51));
    fours.chain(rest.iter().copied()).fold(state, mix)
}

pub(super) fn hash_bytes(state: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let state = words.iter().map(|word| u64::from_le_bytes(*word)).fold(mix(state, bytes.len() as u64), mix);
    mix(state, rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte)))
}

impl Value {
    /// The hash that orders the entries of maps and sets. Its top bits are the best mixed.
    #[inline]
    pub fn hash_code(&self) -> u64 {
        if self.is_pointer() {
            self.hash_record().unwrap_or_else(|| self.hash_object())
        } else {
            self.hash_word()
        }
    }

    /// A short cut to the hash of a machine integer, or of a small node with only those and words in it.
    fn hash_record(&self) -> Option<u64> {
        let start = |state, value: &Value| mix(state, value.head().0.into());
        let add = |state, value: &Value| match value.is_pointer() {
            true => Some(hash_words(start(state, value), value.limbs()?)),
            false => Some(mix(state, value.hash_word())),
        };
        match self.fields() {
            [] => add(0, self),
            fields if fields.len() <= 4 => fields.iter().try_fold(start(0, self), add),
            _ => None,
        }
    }

    #[inline]
    fn hash_word(&self) -> u64 {
        match self.as_small_int() {
            // Eight consecutive integers differ only in the last bits, and so fill one leaf of a map.
            Some(number) => ((number >> 3) as u64).wrapping_mul(GOLDEN) & !7 | number as u64 & 7,
            None => mix(0, self.raw() & ((1 << (PAYLOAD_SHIFT + HASHED_BITS)) - 1)),
        }
    }

    fn hash_object(&self) -> u64 {
        if let Some(limbs) = self.limbs() {
            return hash_words(mix(0, self.head().0.into()), limbs);
        }
        let (mut state, mut words) = (0, 0);
        let mut later = SmallVec::<[&[Value]; 16]>::new();
        let mut siblings = std::slice::from_ref(self);
        loop {
            let Some(value) = siblings.split_off_first() else {
                let Some(next) = later.pop() else { return state };
                siblings = next;
                continue;
            };
            let Some(kind) = value.kind() else {
                state = mix(state, value.hash_word());
                continue;
            };
            words += value.own_words();
            if words > LARGE {
                return large_hash::hash(self);
            }
            state = mix(state, value.head().0.into());
            if kind > Kind::LongList {
                state = value.hash_data(state);
                continue;
            }
            if !siblings.is_empty() {
                later.push(siblings);
            }
            if matches!(kind, Kind::FlatList | Kind::LongList) {
                state = mix(state, value.as_list().len() as u64);
                let start = later.len();
                later.extend(value.as_list().chunks());
                later[start..].reverse();
                siblings = &[];
            } else {
                siblings = value.slots();
            }
        }
    }

    /// About how many words an object has, outside the objects that it holds. Equal values have the same number.
    #[inline]
    pub(super) fn own_words(&self) -> usize {
        match self.kind() {
            Some(Kind::FlatList | Kind::LongList) => self.as_list().len(),
            Some(kind) if kind.holds_bytes() => self.buffer().len() / size_of::<u64>(),
            _ => self.slots().len(),
        }
    }

    /// Hashes an object that holds no values.
    pub(super) fn hash_data(&self, state: u64) -> u64 {
        if let Some(limbs) = self.limbs() {
            hash_words(state, limbs)
        } else if let Some((sign, words)) = self.unbox().map(IBig::as_sign_words) {
            hash_words(mix(state, (sign == Sign::Negative).into()), words)
        } else if let Some(float) = self.unbox::<Float>() {
            mix(state, float.value().to_bits())
        } else {
            hash_bytes(state, self.buffer())
        }
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash_code());
    }
}
