//! Cryptographic primitives. They know no protocol: prices, input lengths and padding are left to rules.

pub mod blake2;
pub mod bls12;
pub mod bn254;
pub mod digest;
mod keccak;
mod point;
pub mod signature;
