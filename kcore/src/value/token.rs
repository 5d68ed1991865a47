//! Tokens, whose texts are interned once for the whole process.
//!
//! A token's payload is a hash of its text, with a serial number above it that tells apart texts whose
//! hashes collide. So a token is hashed like any other immediate, without reading memory, and the order in
//! which texts were interned does not show.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Value;
use super::hash::hash_bytes;
use super::layout::PAYLOAD_BITS;
use crate::SymbolId;

/// How many of the low bits of an immediate's payload its hash depends on.
pub(super) const HASHED_BITS: u32 = 36;

static TEXTS: Mutex<FxHashMap<u64, &'static str>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

fn texts() -> MutexGuard<'static, FxHashMap<u64, &'static str>> {
    TEXTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The payload of `text`: the first one, from `hash` on, that is free or already its own.
fn intern(text: &str, hash: u64) -> u64 {
    let mut texts = texts();
    let mut payload = hash;
    while *texts.entry(payload).or_insert_with(|| Box::leak(text.into())) != text {
        // When the serial numbers run out, the carry moves on to the next hash.
        payload = (payload + (1 << HASHED_BITS)) % ((1 << PAYLOAD_BITS) - 1);
    }
    payload
}

impl Value {
    pub fn token(head: SymbolId, text: &str) -> Value {
        Value::immediate(head, intern(text, hash_bytes(0, text.as_bytes()) >> (u64::BITS - HASHED_BITS)))
    }

    /// The text of a value whose head is known to be that of a sort's tokens.
    pub fn token_text(&self) -> Option<&'static str> {
        texts().get(&self.payload()).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_texts_stay_apart() {
        let texts: Vec<String> = (0..600).map(|index| format!("colliding {index}")).collect();
        let tokens = || texts.iter().map(|text| Value::immediate(SymbolId(20), intern(text, 7)));
        for ((token, again), text) in tokens().zip(tokens()).zip(&texts) {
            assert_eq!(token, again);
            assert_eq!(token.token_text(), Some(text.as_str()));
        }
        let hashes: Vec<u64> = tokens().take(2).map(|token| token.hash_code()).collect();
        assert_eq!(hashes[0], hashes[1]);
    }
}
