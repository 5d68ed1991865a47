//! Hash functions. Each gives its digest as bytes, or as a string of hexadecimal digits.

use sha2::Digest;

use super::keccak;
use crate::Value;
use crate::builtin::{Outcome, bytes};

macro_rules! digests {
    ($($raw:ident, $hexadecimal:ident: $digest:expr;)*) => {$(
        pub fn $raw(message: &[u8]) -> Value {
            Value::bytes(&$digest(message))
        }

        pub fn $hexadecimal(message: &[u8]) -> Outcome {
            bytes::to_hexadecimal(&$digest(message))
        }
    )*};
}

digests! {
    keccak256, keccak256_hexadecimal: keccak::keccak256;
    sha3_256, sha3_256_hexadecimal: <keccak_asm::Sha3_256 as keccak_asm::Digest>::digest;
    sha256, sha256_hexadecimal: sha2::Sha256::digest;
    sha512, sha512_hexadecimal: sha2::Sha512::digest;
    sha512_256, sha512_256_hexadecimal: sha2::Sha512_256::digest;
    ripemd160, ripemd160_hexadecimal: <ripemd::Ripemd160 as ripemd::Digest>::digest;
}
