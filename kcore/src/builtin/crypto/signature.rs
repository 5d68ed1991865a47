//! ECDSA on the curves secp256k1 and P-256. A public key is its two coordinates, of 32 bytes each.

use p256::ecdsa::signature::hazmat::PrehashVerifier;
use secp256k1::ecdsa::{RecoverableSignature, RecoveryId};
use secp256k1::{Message, PublicKey, SECP256K1, SecretKey};

use crate::Value;
use crate::builtin::{Outcome, Undefined, bytes};

/// What is added to a recovery identifier to make `v`.
const V_OFFSET: i64 = 27;

/// SEC 1's first byte for a point with both coordinates.
const UNCOMPRESSED: u8 = 4;

/// No bytes at all if no key made this signature.
pub fn recover(hash: &[u8], v: &Value, r: &[u8], s: &[u8]) -> Value {
    let signer = || {
        let identifier = RecoveryId::try_from(i32::try_from(v.as_small_int()? - V_OFFSET).ok()?).ok()?;
        let compact: [[u8; 32]; 2] = [r.try_into().ok()?, s.try_into().ok()?];
        let signature = RecoverableSignature::from_compact(compact.as_flattened(), identifier).ok()?;
        SECP256K1.recover_ecdsa(message(hash).ok()?, &signature).ok()
    };
    signer().map_or_else(bytes::empty, |key| Value::bytes(&key.serialize_uncompressed()[1..]))
}

pub fn sign(hash: &[u8], secret: &[u8]) -> Outcome {
    let signature = SECP256K1.sign_ecdsa_recoverable(message(hash)?, &secret_key(secret)?);
    let (identifier, compact) = signature.serialize_compact();
    bytes::to_hexadecimal(&[&compact[..], &[i32::from(identifier) as u8]].concat())
}

pub fn public_key(secret: &[u8]) -> Outcome {
    let key = PublicKey::from_secret_key(SECP256K1, &secret_key(secret)?);
    bytes::to_hexadecimal(&key.serialize_uncompressed()[1..])
}

pub fn verify_p256(hash: &[u8], signature: &[u8], key: &[u8]) -> bool {
    let key = p256::ecdsa::VerifyingKey::from_sec1_bytes(&[&[UNCOMPRESSED], key].concat());
    let signature = p256::ecdsa::Signature::from_slice(signature);
    hash.len() == 32 && key.and_then(|key| key.verify_prehash(hash, &signature?)).is_ok()
}

fn message(hash: &[u8]) -> Outcome<Message> {
    hash.try_into().map(Message::from_digest).map_err(|_| Undefined::WrongLength)
}

fn secret_key(secret: &[u8]) -> Outcome<SecretKey> {
    let secret = secret.try_into().map_err(|_| Undefined::WrongLength)?;
    SecretKey::from_byte_array(secret).map_err(|_| Undefined::OutsideField)
}
