//! What has happened on a chain, as data that any thread can read. The journal stores these very types, so a
//! change to their fields is a new version of its format.

use std::sync::Arc;

use alloy_consensus::{Eip658Value, EthereumTxEnvelope, Header, Sealable, Sealed, TxEip4844};
use alloy_eips::{Decodable2718, Encodable2718};
use alloy_primitives::{Address, B256, Bytes, Log, U256, keccak256};
use kite_ethereum::{Changes, Transaction};
use serde::{Deserialize, Serialize};

/// A signed transaction as a block holds it, without blobs.
pub type Envelope = EthereumTxEnvelope<TxEip4844>;

/// A transaction whose sender is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "(Address, Bytes)", into = "(Address, Bytes)")]
pub struct Signed {
    pub hash: B256,
    pub sender: Address,
    /// It is known to decode, and takes less room than what it decodes to.
    encoded: Bytes,
}

/// A transaction in a block, and what came of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mined {
    pub signed: Signed,
    /// The definition's name for how its code halted, unless that was with success.
    pub failure: Option<Box<str>>,
    #[serde(with = "rlp")]
    pub(crate) status: Eip658Value,
    pub gas_used: u64,
    pub(crate) cumulative_gas_used: u64,
    pub(crate) gas_price: u128,
    pub(crate) blob_gas_used: u64,
    pub(crate) blob_price: u128,
    pub created: Option<Address>,
    /// How many logs the block has before these.
    pub(crate) first_log: u64,
    #[serde(with = "rlp")]
    pub(crate) logs: Vec<Log>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Block {
    #[serde(with = "sealed")]
    pub header: Sealed<Header>,
    pub(crate) size: u64,
    pub(crate) total_difficulty: U256,
    pub transactions: Box<[Mined]>,
    /// The prices in the block after it, which are 0 if the fork has none.
    pub(crate) next_base_fee: u64,
    pub(crate) next_blob_price: u128,
}

/// One version of the accounts. Each block makes one, and so does each edit between two blocks.
pub struct Version {
    /// How many came before.
    pub depth: u64,
    pub parent: Option<Arc<Version>>,
    /// From the parent's accounts, or from none.
    pub changes: Changes,
    /// The latest block by then. An edit shares its parent's.
    pub block: Arc<Block>,
}

impl Signed {
    pub(crate) fn new(envelope: &Envelope, sender: Address) -> Signed {
        Signed::of_encoding(envelope.encoded_2718().into_boxed_slice().into(), sender)
    }

    fn of_encoding(encoded: Bytes, sender: Address) -> Signed {
        Signed { hash: keccak256(&encoded), sender, encoded }
    }

    /// As in EIP-2718.
    pub fn encoded(&self) -> &Bytes {
        &self.encoded
    }

    pub(crate) fn envelope(&self) -> Envelope {
        Envelope::decode_2718_exact(&self.encoded).expect("it was encoded or checked here")
    }

    pub fn transaction(&self) -> Transaction {
        Transaction::of(&self.envelope(), self.sender)
    }
}

impl TryFrom<(Address, Bytes)> for Signed {
    type Error = alloy_eips::eip2718::Eip2718Error;

    fn try_from((sender, encoded): (Address, Bytes)) -> Result<Signed, Self::Error> {
        Envelope::decode_2718_exact(&encoded).map(|_| Signed::of_encoding(encoded, sender))
    }
}

impl From<Signed> for (Address, Bytes) {
    fn from(signed: Signed) -> (Address, Bytes) {
        (signed.sender, signed.encoded)
    }
}

impl Version {
    pub fn after(parent: Option<&Arc<Version>>, block: Arc<Block>, mut changes: Changes) -> Arc<Version> {
        changes.0.shrink_to_fit();
        let depth = parent.map_or(0, |parent| parent.depth + 1);
        Arc::new(Version { depth, parent: parent.cloned(), changes, block })
    }

    pub fn is_edit(&self) -> bool {
        self.parent.as_ref().is_some_and(|parent| Arc::ptr_eq(&parent.block, &self.block))
    }
}

/// A chain is too long to be freed by recursion.
impl Drop for Version {
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut version) = next.and_then(Arc::into_inner) {
            next = version.parent.take();
        }
    }
}

/// Stores what has an encoding in the protocol as that.
mod rlp {
    use alloy_primitives::Bytes;
    use alloy_rlp::{Decodable, Encodable};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &impl Encodable, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&alloy_rlp::encode(value))
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: Decodable>(deserializer: D) -> Result<T, D::Error> {
        alloy_rlp::decode_exact(Bytes::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

mod sealed {
    use serde::{Deserializer, Serializer};

    use super::{Header, Sealable, Sealed, rlp};

    pub fn serialize<S: Serializer>(header: &Sealed<Header>, serializer: S) -> Result<S::Ok, S::Error> {
        rlp::serialize(header.inner(), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Sealed<Header>, D::Error> {
        rlp::deserialize(deserializer).map(Header::seal_slow)
    }
}
