//! BLAKE2b's compression function F (RFC 7693, section 3.2) with any number of rounds, which libraries fix
//! at twelve.

use std::array;

use crate::Value;
use crate::builtin::{Outcome, Undefined, bytes};

const INITIAL: [u64; 8] = [
    0x6a09e667f3bcc908,
    0xbb67ae8584caa73b,
    0x3c6ef372fe94f82b,
    0xa54ff53a5f1d36f1,
    0x510e527fade682d1,
    0x9b05688c2b3e6c1f,
    0x1f83d9abfb41bd6b,
    0x5be0cd19137e2179,
];

/// The order in which each round, modulo ten, takes the words of the block.
const SCHEDULE: [[usize; 16]; 10] = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
    [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
    [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
    [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
    [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
    [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
    [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
    [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
    [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
];

pub fn compress(packed: &[u8]) -> Outcome {
    Ok(Value::bytes(compressed(packed)?.as_flattened()))
}

pub fn compress_hexadecimal(packed: &[u8]) -> Outcome {
    bytes::to_hexadecimal(compressed(packed)?.as_flattened())
}

/// `packed` holds the rounds, then 26 words (the state, the block and the offset), then the final-block flag.
fn compressed(packed: &[u8]) -> Outcome<[[u8; 8]; 8]> {
    let (rounds, rest) = packed.split_first_chunk().ok_or(Undefined::WrongLength)?;
    let (words, &[is_final]) = rest.as_chunks() else { return Err(Undefined::WrongLength) };
    let words = <[[u8; 8]; 26]>::try_from(words).map_err(|_| Undefined::WrongLength)?.map(u64::from_le_bytes);
    let mut work: [u64; 16] =
        array::from_fn(|index| if index < 8 { words[index] } else { INITIAL[index - 8] });
    work[12] ^= words[24];
    work[13] ^= words[25];
    if is_final != 0 {
        work[14] = !work[14];
    }
    let blocks = SCHEDULE.map(|order| order.map(|index| words[8 + index]));
    for block in blocks.iter().cycle().take(u32::from_be_bytes(*rounds) as usize) {
        mix(&mut work, [0, 4, 8, 12], block[0], block[1]);
        mix(&mut work, [1, 5, 9, 13], block[2], block[3]);
        mix(&mut work, [2, 6, 10, 14], block[4], block[5]);
        mix(&mut work, [3, 7, 11, 15], block[6], block[7]);
        mix(&mut work, [0, 5, 10, 15], block[8], block[9]);
        mix(&mut work, [1, 6, 11, 12], block[10], block[11]);
        mix(&mut work, [2, 7, 8, 13], block[12], block[13]);
        mix(&mut work, [3, 4, 9, 14], block[14], block[15]);
    }
    Ok(array::from_fn(|index| (words[index] ^ work[index] ^ work[index + 8]).to_le_bytes()))
}

/// The RFC's function G.
#[inline(always)]
fn mix(work: &mut [u64; 16], [a, b, c, d]: [usize; 4], first: u64, second: u64) {
    for (word, outer, inner) in [(first, 32, 24), (second, 16, 63)] {
        work[a] = work[a].wrapping_add(work[b]).wrapping_add(word);
        work[d] = (work[d] ^ work[a]).rotate_right(outer);
        work[c] = work[c].wrapping_add(work[d]);
        work[b] = (work[b] ^ work[c]).rotate_right(inner);
    }
}
