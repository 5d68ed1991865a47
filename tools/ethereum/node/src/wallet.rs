//! The keys that the node signs with.

use std::str::FromStr;

use alloy_primitives::{Address, B256, Signature};
use bip32::{ChildNumber, DerivationPath, ExtendedPrivateKey};
use kcore::Diagnostic;
use secp256k1::{Message, SECP256K1, SecretKey};

#[derive(Clone, Debug)]
pub struct Key {
    secret: SecretKey,
    pub address: Address,
}

impl Key {
    fn new(secret: SecretKey) -> Key {
        let public = secret.public_key(SECP256K1).serialize_uncompressed();
        Key { secret, address: Address::from_raw_public_key(&public[1..]) }
    }

    /// The first children of a path, from the seed of a phrase, as in BIP-32 and BIP-39.
    pub fn derive(phrase: &str, path: &str, count: u32) -> Result<Vec<Key>, Diagnostic> {
        let mnemonic = bip39::Mnemonic::parse(phrase)
            .map_err(|error| Diagnostic::error(format!("this is no mnemonic: {error}")))?;
        let derive = || {
            let path: DerivationPath = path.trim_end_matches('/').parse()?;
            let parent = ExtendedPrivateKey::<secp256k1_of_bip32::SecretKey>::derive_from_path(
                &mnemonic.to_seed(""),
                &path,
            )?;
            let child = |index| {
                let bytes = parent.derive_child(ChildNumber::new(index, false)?)?.to_bytes();
                SecretKey::from_byte_array(bytes).map(Key::new).map_err(|_| bip32::Error::Crypto)
            };
            (0..count).map(child).collect::<bip32::Result<_>>()
        };
        derive().map_err(|_| {
            Diagnostic::error(format!("`{}` is no derivation path", path.escape_debug()))
                .note("one looks like m/44'/60'/0'/0")
        })
    }

    pub fn secret(&self) -> B256 {
        self.secret.secret_bytes().into()
    }

    pub(crate) fn sign(&self, hash: B256) -> Signature {
        let signature = SECP256K1.sign_ecdsa_recoverable(Message::from_digest(hash.0), &self.secret);
        let (recovery, bytes) = signature.serialize_compact();
        Signature::from_bytes_and_parity(&bytes, i32::from(recovery) == 1)
    }
}

impl FromStr for Key {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Key, &'static str> {
        let bytes: B256 = text.parse().map_err(|_| "a key is 64 hexadecimal digits")?;
        SecretKey::from_byte_array(bytes.0).map(Key::new).map_err(|_| "this is no key of secp256k1")
    }
}
