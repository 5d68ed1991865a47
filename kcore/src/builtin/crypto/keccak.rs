//! Keccak-256, on the fastest permutation that the processor has.

use std::cell::RefCell;

use keccak::Keccak;

const LANE: usize = size_of::<u64>();
/// The bytes that one permutation takes in.
const RATE: usize = 136;

/// How many digests of each length are remembered.
const RECENT: usize = 1 << 12;

type Digest = [u8; 32];
type Lines<const LANES: usize> = Vec<([u64; LANES], Digest)>;

/// Contracts hash the same word again and again to find the items of an array, and the same two for an entry of a
/// mapping.
pub fn keccak256(message: &[u8]) -> Digest {
    thread_local! {
        static WORDS: RefCell<Lines<4>> = const { RefCell::new(Vec::new()) };
        static PAIRS: RefCell<Lines<8>> = const { RefCell::new(Vec::new()) };
    }
    match message.len() {
        32 => WORDS.with_borrow_mut(|lines| recall(lines, message)),
        64 => PAIRS.with_borrow_mut(|lines| recall(lines, message)),
        _ => sponge(message),
    }
}

/// The message has just that many lanes.
fn recall<const LANES: usize>(lines: &mut Lines<LANES>, message: &[u8]) -> Digest {
    let lanes = std::array::from_fn(|index| u64::from_be_bytes(message.as_chunks().0[index]));
    let folded = lanes.iter().fold(0, |folded: u64, lane| folded.rotate_left(7) ^ lane);
    let index = (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - RECENT.ilog2())) as usize;
    if lines.is_empty() {
        lines.resize(RECENT, ([0; LANES], sponge([[0; LANE]; LANES].as_flattened())));
    }
    let (known, digest) = &mut lines[index];
    if known.iter().zip(lanes).any(|(known, lane)| *known != lane) {
        (*known, *digest) = (lanes, sponge(message));
    }
    *digest
}

fn sponge(message: &[u8]) -> Digest {
    let mut state = [0; 25];
    let absorb = |state: &mut [u64; 25], lanes: &[[u8; LANE]]| {
        state.iter_mut().zip(lanes).for_each(|(lane, bytes)| *lane ^= u64::from_le_bytes(*bytes));
    };
    Keccak::new().with_f1600(|permute| {
        let (blocks, rest) = message.as_chunks::<RATE>();
        for block in blocks {
            absorb(&mut state, block.as_chunks().0);
            permute(&mut state);
        }
        let (lanes, bytes) = rest.as_chunks();
        absorb(&mut state, lanes);
        state[lanes.len()] ^= bytes.iter().rfold(1, |lane: u64, &byte| lane << 8 | u64::from(byte));
        state[RATE / LANE - 1] ^= 1 << 63;
        permute(&mut state);
    });
    let mut digest = [0; 32];
    digest.as_chunks_mut().0.iter_mut().zip(state).for_each(|(bytes, lane)| *bytes = lane.to_le_bytes());
    digest
}

#[cfg(test)]
mod tests {
    use keccak_asm::Keccak256;

    use super::*;

    #[test]
    fn digests_of_every_length_are_those_of_another_library() {
        let bytes: Vec<u8> = (0..3 * RATE).map(|index| (index * 37) as u8).collect();
        for message in (0..=bytes.len()).map(|length| &bytes[..length]) {
            assert_eq!(keccak256(message)[..], Keccak256::digest(message)[..]);
        }
    }

    #[test]
    fn messages_that_share_a_line_keep_their_own_digests() {
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..16 * RECENT {
            let mut message = vec![0; 32 << random.u8(..2)];
            let place = random.usize(..message.len());
            message[place] = random.u8(..);
            assert_eq!(keccak256(&message)[..], Keccak256::digest(&message)[..]);
        }
    }
}
