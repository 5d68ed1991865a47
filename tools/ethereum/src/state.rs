//! Accounts and logs, the hashes that commit to them, and how two states differ.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use alloy_primitives::{Address, B256, Bytes, Keccak256, U256, keccak256};
use alloy_rlp::Encodable;
use alloy_trie::{HashBuilder, Nibbles};
use kcore::Diagnostic;
use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Quantity;
use crate::json::{Distinct, Document, Slot};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "WrittenAccount")]
pub struct Account {
    pub nonce: Quantity,
    pub balance: Quantity,
    pub code: Bytes,
    /// A slot that holds zero may be here or not.
    pub storage: BTreeMap<U256, U256>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an account")]
struct WrittenAccount {
    nonce: Quantity,
    #[serde(deserialize_with = "balance")]
    balance: Quantity,
    #[serde(deserialize_with = "code")]
    code: Bytes,
    #[serde(deserialize_with = "storage")]
    storage: BTreeMap<U256, U256>,
    /// A genesis file may give the key of an account.
    #[serde(rename = "secretKey", alias = "privateKey")]
    _key: IgnoredAny,
}

impl From<WrittenAccount> for Account {
    fn from(WrittenAccount { nonce, balance, code, storage, .. }: WrittenAccount) -> Account {
        Account { nonce, balance, code, storage }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Accounts(pub BTreeMap<Address, Account>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Log {
    pub address: Address,
    pub topics: Vec<B256>,
    pub data: Bytes,
}

/// One thing about an account that is not the same in two states.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    pub address: Address,
    /// Such as `balance`, or `slot 0x1`.
    pub part: String,
    pub old: String,
    pub new: String,
}

fn balance<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Quantity, D::Error> {
    Quantity::deserialize(deserializer)?.within_word().map_err(D::Error::custom)
}

fn code<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

fn storage<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<U256, U256>, D::Error> {
    let slots = Option::<Distinct<Slot, Slot>>::deserialize(deserializer)?;
    Ok(slots.into_iter().flat_map(|slots| slots.0).map(|(key, value)| (key.0, value.0)).collect())
}

impl<'de> Deserialize<'de> for Accounts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Accounts, D::Error> {
        Distinct::deserialize(deserializer).map(|accounts| Accounts(accounts.0))
    }
}

impl Account {
    pub(crate) fn filled_slots(&self) -> impl Iterator<Item = (&U256, &U256)> {
        self.storage.iter().filter(|(_, value)| !value.is_zero())
    }

    fn encoded(&self) -> Vec<u8> {
        let slots =
            self.filled_slots().map(|(key, value)| (key.to_be_bytes::<32>(), alloy_rlp::encode(value)));
        encode_account(&self.nonce, &self.balance, trie_root(slots), keccak256(&self.code))
    }
}

/// An account as the state trie holds it.
pub fn encode_account(nonce: &Quantity, balance: &Quantity, storage_root: B256, code_hash: B256) -> Vec<u8> {
    let (nonce, balance) = (nonce.0.to_be_bytes(), balance.0.to_be_bytes());
    let fields: [&[u8]; 4] = [&nonce, &balance, &storage_root.0, &code_hash.0];
    list(&fields.each_ref().map(|field| field as &dyn Encodable))
}

impl Accounts {
    /// Reads an object of accounts by their addresses, which may be the `alloc` of a genesis file.
    pub fn open(path: &Path) -> Result<Accounts, Diagnostic> {
        #[derive(Deserialize)]
        struct Genesis {
            alloc: Accounts,
        }
        let document = Document::open(path)?;
        if document.decode::<BTreeMap<String, IgnoredAny>>()?.contains_key("alloc") {
            document.decode().map(|Genesis { alloc }| alloc)
        } else {
            document.decode()
        }
    }

    pub fn root(&self) -> B256 {
        trie_root(self.0.iter().map(|(address, account)| (address, account.encoded())))
    }

    /// What would have to change to make `new` of these.
    pub fn differences(&self, new: &Accounts) -> Vec<Difference> {
        let (mut differences, blank) = (Vec::new(), Account::default());
        for address in keys(&self.0, &new.0) {
            let mut compare = |part: &str, [old, new]: [String; 2]| {
                if old != new {
                    differences.push(Difference { address: *address, part: part.to_owned(), old, new });
                }
            };
            let found = [self.0.get(address), new.0.get(address)];
            compare("account", found.map(|account| account.map_or("absent", |_| "present").to_owned()));
            let both = found.map(|account| account.unwrap_or(&blank));
            compare("nonce", both.map(|account| account.nonce.0.to_string()));
            compare("balance", both.map(|account| account.balance.0.to_string()));
            compare("code", both.map(|account| account.code.to_string()));
            for key in keys(&both[0].storage, &both[1].storage) {
                let values = both.map(|account| account.storage.get(key).copied().unwrap_or_default());
                compare(&format!("slot {key:#x}"), values.map(|value| format!("{value:#x}")));
            }
        }
        differences
    }
}

impl Log {
    /// The hash by which a state test gives its logs.
    pub(crate) fn hash_all(logs: &[Log]) -> B256 {
        let header = |payload_length| alloy_rlp::Header { list: true, payload_length };
        let (mut hasher, mut buffer) = (Keccak256::new(), Vec::new());
        header(logs.iter().map(|log| header(log.payload_length()).length_with_payload()).sum())
            .encode(&mut buffer);
        for log in logs {
            header(log.payload_length()).encode(&mut buffer);
            log.fields().iter().for_each(|field| field.encode(&mut buffer));
            hasher.update(&buffer);
            buffer.clear();
        }
        hasher.update(buffer);
        hasher.finalize()
    }

    fn fields(&self) -> [&dyn Encodable; 3] {
        [&self.address, &self.topics, &self.data]
    }

    fn payload_length(&self) -> usize {
        self.fields().iter().map(|field| field.length()).sum()
    }
}

fn keys<'m, K: Ord, V>(first: &'m BTreeMap<K, V>, second: &'m BTreeMap<K, V>) -> BTreeSet<&'m K> {
    first.keys().chain(second.keys()).collect()
}

fn list(items: &[&dyn Encodable]) -> Vec<u8> {
    let mut encoded = Vec::new();
    alloy_rlp::encode_list::<_, dyn Encodable>(items, &mut encoded);
    encoded
}

/// The root of the Merkle Patricia trie that holds each value under the hash of its key.
fn trie_root(entries: impl Iterator<Item = (impl AsRef<[u8]>, Vec<u8>)>) -> B256 {
    let mut leaves: Vec<_> = entries.map(|(key, value)| (keccak256(key), value)).collect();
    leaves.sort_unstable();
    let mut builder = HashBuilder::default();
    for (path, value) in &leaves {
        builder.add_leaf(Nibbles::unpack(path), value);
    }
    builder.root()
}
