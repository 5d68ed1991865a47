//! Hash functions. Each gives its digest as bytes, or as a string of hexadecimal digits.

use crate::Value;
use crate::builtin::{Outcome, bytes};

macro_rules! digests {
    ($($raw:ident, $hexadecimal:ident: $library:ident::$algorithm:ident;)*) => {$(
        pub fn $raw(message: &[u8]) -> Value {
            Value::bytes(&<$library::$algorithm as $library::Digest>::digest(message))
        }

        pub fn $hexadecimal(message: &[u8]) -> Outcome {
            bytes::to_hexadecimal(&<$library::$algorithm as $library::Digest>::digest(message))
        }
    )*};
}

digests! {
    keccak256, keccak256_hexadecimal: keccak_asm::Keccak256;
    sha3_256, sha3_256_hexadecimal: keccak_asm::Sha3_256;
    sha256, sha256_hexadecimal: sha2::Sha256;
    sha512, sha512_hexadecimal: sha2::Sha512;
    sha512_256, sha512_256_hexadecimal: sha2::Sha512_256;
    ripemd160, ripemd160_hexadecimal: ripemd::Ripemd160;
}
