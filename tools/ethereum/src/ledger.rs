//! Accounts as a machine holds them. Keeping a version is free, and comparing or hashing one costs as much
//! as what has changed.

use std::collections::HashMap;
use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, U256, keccak256};
use kcore::value::Map;
use kcore::{Diagnostic, SymbolId, Value};
use kite_llvm::CellSnapshot;
use serde::{Deserialize, Serialize};

use crate::terms::{self, Vocabulary};
use crate::trie::Trie;
use crate::{Accounts, Evm, Quantity, state};

/// It belongs to the thread that made it. What an edited definition has made that Ethereum has no form for
/// reads as blank.
#[derive(Clone)]
pub struct Ledger {
    pub(crate) saved: CellSnapshot,
    vocabulary: Arc<Vocabulary>,
}

/// Each but the last creates the account if there is none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Amendment {
    Nonce(#[serde(with = "digits")] Quantity),
    Balance(#[serde(with = "digits")] Quantity),
    Code(Bytes),
    Slot(U256, U256),
    ClearStorage,
    Delete,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changes(pub Vec<(Address, Amendment)>);

/// A quantity as its bytes, which also suits formats that do not describe themselves.
mod digits {
    use dashu_int::UBig;
    use serde::{Deserializer, Serializer};

    use super::{Bytes, Deserialize, Quantity, Serialize};

    pub fn serialize<S: Serializer>(quantity: &Quantity, serializer: S) -> Result<S::Ok, S::Error> {
        Bytes::from(quantity.0.to_be_bytes()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Quantity, D::Error> {
        Bytes::deserialize(deserializer).map(|bytes| Quantity(UBig::from_be_bytes(&bytes)))
    }
}

/// The parts of an account's term.
#[derive(Clone, Copy)]
struct Parts<'v> {
    nonce: &'v Value,
    balance: &'v Value,
    code: &'v Value,
    code_hash: &'v Value,
    storage: &'v Map,
}

impl<'v> Parts<'v> {
    fn of(account: &'v Value) -> Option<Parts<'v>> {
        let [nonce, balance, program, storage] = account.fields() else { return None };
        let [code, _, code_hash] = program.fields() else { return None };
        Some(Parts { nonce, balance, code, code_hash, storage: storage.as_map() })
    }
}

fn quantity(term: &Value) -> Quantity {
    terms::read_quantity(term).unwrap_or_default()
}

impl Ledger {
    pub fn nonce(&self, address: Address) -> u64 {
        self.account(address).map_or(0, |account| quantity(account.nonce).saturated())
    }

    pub fn balance(&self, address: Address) -> U256 {
        self.account(address).map(|account| quantity(account.balance).saturated_word()).unwrap_or_default()
    }

    pub fn code(&self, address: Address) -> Bytes {
        self.account(address).and_then(|account| terms::read_bytes(account.code)).unwrap_or_default()
    }

    pub fn slot(&self, address: Address, key: U256) -> U256 {
        let value =
            self.account(address).and_then(|account| account.storage.get(&self.vocabulary.word(&key)));
        value.and_then(|value| self.vocabulary.read_word(value)).unwrap_or_default()
    }

    pub fn accounts(&self) -> Accounts {
        self.vocabulary.read_accounts(self.saved.content()).unwrap_or_default()
    }

    /// What makes `new` of this.
    pub fn changes(&self, new: &Ledger) -> Changes {
        let (vocabulary, mut changes) = (&*self.vocabulary, Vec::new());
        compare(vocabulary, self.map(), new.map(), |address, old, new| {
            let mut note = |amendment| changes.push((address, amendment));
            let Some(new) = new else { return note(Amendment::Delete) };
            if old.is_none_or(|old| old.nonce != new.nonce) {
                note(Amendment::Nonce(quantity(new.nonce)));
            }
            if old.is_none_or(|old| old.balance != new.balance) {
                note(Amendment::Balance(quantity(new.balance)));
            }
            if old.is_none_or(|old| old.code_hash != new.code_hash) {
                note(Amendment::Code(terms::read_bytes(new.code).unwrap_or_default()));
            }
            compare_slots(vocabulary, old, new, |key, value| note(Amendment::Slot(key, value)));
        });
        Changes(changes)
    }

    fn map(&self) -> &Map {
        self.saved.content().as_map()
    }

    fn account(&self, address: Address) -> Option<Parts<'_>> {
        self.map().get(&self.vocabulary.address(&address)).and_then(Parts::of)
    }
}

/// Visits each account that may have changed, with what it was and what it is.
fn compare<'v>(
    vocabulary: &Vocabulary,
    old: &'v Map,
    new: &'v Map,
    mut visit: impl FnMut(Address, Option<Parts<'v>>, Option<Parts<'v>>),
) {
    old.for_each_unshared(new, &mut |address, old, new| {
        if let Some(address) = vocabulary.read_address(address) {
            visit(address, old.and_then(Parts::of), new.and_then(Parts::of));
        }
    });
}

/// Visits each slot that has changed, with what it now holds.
fn compare_slots(vocabulary: &Vocabulary, old: Option<Parts>, new: Parts, mut visit: impl FnMut(U256, U256)) {
    let blank = Map::new(SymbolId::MAP);
    old.map_or(&blank, |old| old.storage).for_each_unshared(new.storage, &mut |key, old, new| {
        let [key, old, new] = [Some(key), old, new]
            .map(|word| word.and_then(|word| vocabulary.read_word(word)).unwrap_or_default());
        if old != new {
            visit(key, new);
        }
    });
}

/// The tries of the accounts whose root was last asked for.
pub struct StateTrie {
    accounts: Map,
    trie: Trie,
    storage: HashMap<Address, Trie>,
}

impl Default for StateTrie {
    fn default() -> StateTrie {
        StateTrie { accounts: Map::new(SymbolId::MAP), trie: Trie::Empty, storage: HashMap::new() }
    }
}

impl StateTrie {
    pub fn root(&mut self, vocabulary: &Vocabulary, accounts: &Map) -> B256 {
        compare(vocabulary, &self.accounts, accounts, |address, old, new| {
            let mut storage = self.storage.remove(&address).unwrap_or_default();
            let encoded = new.map(|new| {
                compare_slots(vocabulary, old, new, |key, value| {
                    storage.set(
                        keccak256(key.to_be_bytes::<32>()),
                        (!value.is_zero()).then(|| alloy_rlp::encode(value)),
                    );
                });
                let code_hash = vocabulary.read_word(new.code_hash).unwrap_or_default().into();
                let encoded = state::encode_account(
                    &quantity(new.nonce),
                    &quantity(new.balance),
                    storage.root(),
                    code_hash,
                );
                if !matches!(storage, Trie::Empty) {
                    self.storage.insert(address, storage);
                }
                encoded
            });
            self.trie.set(keccak256(address), encoded);
        });
        self.accounts = accounts.clone();
        self.trie.root()
    }
}

impl Evm<'_> {
    pub fn ledger(&mut self, accounts: &Accounts) -> Result<Ledger, Diagnostic> {
        self.reset()?;
        self.set_accounts(accounts)?;
        self.save_ledger()
    }

    pub fn amend(
        &mut self,
        ledger: &mut Ledger,
        address: Address,
        amendment: Amendment,
    ) -> Result<(), Diagnostic> {
        self.patch(ledger, &Changes(vec![(address, amendment)]))
    }

    pub fn patch(&mut self, ledger: &mut Ledger, changes: &Changes) -> Result<(), Diagnostic> {
        let terms = self.engine().chain_terms()?;
        self.reset()?;
        self.restore_cell(&ledger.saved)?;
        self.perform(changes.0.iter().map(|(address, amendment)| terms.amend(address, amendment)))?;
        *ledger = self.save_ledger()?;
        Ok(())
    }

    /// The state root. It costs as much as what has changed since this was last called.
    pub fn root(&mut self, ledger: &Ledger) -> B256 {
        self.trie.root(&ledger.vocabulary, ledger.map())
    }

    pub(crate) fn save_ledger(&mut self) -> Result<Ledger, Diagnostic> {
        let vocabulary = self.engine().vocabulary().clone();
        Ok(Ledger { saved: self.save_cell(vocabulary.accounts)?, vocabulary })
    }
}
