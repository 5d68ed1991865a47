//! The names that the host shares with the definition, and Ethereum's data as terms made of them.

use std::collections::BTreeMap;

use alloy_primitives::{Address, B256, Bytes, U256};
use dashu_int::UBig;
use kcore::value::{List, Map};
use kcore::{CellId, Diagnostic, Signature, SymbolId, Theory, Value};

use crate::{Account, Accounts, Block, Log, Quantity, Transaction};

/// Finds each symbol by its sort, name and number of arguments, and each cell by its name.
macro_rules! vocabulary {
    ($name_of_all:ident: $($symbol:ident: $sort:literal $name:literal $arity:literal,)* ; $($cell:ident: $cell_name:literal,)*) => {
        pub struct $name_of_all {
            $(pub $symbol: SymbolId,)*
            $(pub $cell: CellId,)*
        }

        impl $name_of_all {
            pub fn of(theory: &Theory) -> Result<$name_of_all, Diagnostic> {
                Ok($name_of_all {
                    $($symbol: $crate::terms::symbol(&theory.signature, $sort, $name, $arity)?,)*
                    $($cell: cell(theory, $cell_name)?,)*
                })
            }
        }
    };
}

pub(crate) use vocabulary;

vocabulary! {
    Vocabulary:
    transaction: "Transaction" "transaction" 14,
    access: "Access" "access" 2,
    authorization: "Authorization" "authorization" 6,
    nobody: "MaybeAddress" "nobody" 0,
    account: "Account" "account" 4,
    load: "Program" "load" 1,
    state_test: "Request" "stateTest" 1,
    trial: "Request" "trial" 1,
    receipt: "Verdict" "#receipt" 3,
    rejected: "Verdict" "#rejected" 1,
    success: "Status" "Success" 0,
    address: "MInt{160}" "MInt{160}" 0,
    word: "MInt{256}" "MInt{256}" 0,
    ;
    k: "k",
    fork: "fork",
    accounts: "accounts",
    logs: "logs",
    refund: "refund",
    chain_id: "chainId",
    number: "number",
    timestamp: "timestamp",
    coinbase: "coinbase",
    gas_limit: "gasLimit",
    base_fee: "baseFee",
    excess_blob_gas: "excessBlobGas",
    difficulty: "difficulty",
    prev_randao: "prevRandao",
    block_hashes: "blockHashes",
}

/// The first terminal of a symbol, with which its label starts.
pub fn name(signature: &Signature, symbol: SymbolId) -> &str {
    signature.symbols[symbol].name.split(['(', '_']).next().unwrap_or_default()
}

pub fn symbol(signature: &Signature, sort: &str, wanted: &str, arity: usize) -> Result<SymbolId, Diagnostic> {
    let found = signature.symbols.iter().find(|&(id, symbol)| {
        signature.sorts[symbol.sort].name == sort
            && symbol.arguments.len() == arity
            && name(signature, id) == wanted
    });
    found
        .map(|(id, _)| id)
        .ok_or_else(|| lacking(format!("`{wanted}` of sort {sort}, with {arity} arguments")))
}

pub fn cell(theory: &Theory, name: &str) -> Result<CellId, Diagnostic> {
    let found = theory.configuration.cells.iter().find(|(_, cell)| cell.name == name);
    found.map(|(id, _)| id).ok_or_else(|| lacking(format!("`<{name}>` cell")))
}

fn lacking(what: String) -> Diagnostic {
    Diagnostic::error(format!("the definition has no {what}"))
        .note("it must be a copy of the EVM, or have `requires \"evm.md\"` and `imports EVM`")
}

pub fn int(quantity: &Quantity) -> Value {
    quantity.0.clone().into()
}

pub fn list<T>(items: impl IntoIterator<Item = T>, term: impl FnMut(T) -> Value) -> Value {
    List::from_items(SymbolId::LIST, items.into_iter().map(term)).into()
}

pub fn map(entries: impl IntoIterator<Item = (Value, Value)>) -> Value {
    Map::from_items(SymbolId::MAP, entries).into()
}

impl Vocabulary {
    pub fn word(&self, word: &U256) -> Value {
        Value::mint_from_limbs(self.word, 256, word.as_limbs())
    }

    pub fn address(&self, address: &Address) -> Value {
        Value::mint_from_limbs(self.address, 160, U256::from_be_slice(address.as_slice()).as_limbs())
    }

    /// Its program is still to be evaluated.
    pub fn account(&self, account: &Account) -> Value {
        let program = Value::node(self.load, [Value::bytes(&account.code)]);
        let storage = map(account.filled_slots().map(|(key, value)| (self.word(key), self.word(value))));
        Value::node(self.account, [int(&account.nonce), int(&account.balance), program, storage])
    }

    /// The content of each cell of `<block>`.
    pub fn block(&self, block: &Block) -> [(CellId, Value); 10] {
        let earlier =
            (1_usize..).map_while(|age| (block.number.0 >= age.into()).then(|| &block.number.0 - age));
        let hashes = block.ancestors.iter().map(|&hash| self.word(&hash.into()));
        [
            (self.chain_id, int(&block.chain_id)),
            (self.number, int(&block.number)),
            (self.timestamp, int(&block.timestamp)),
            (self.coinbase, self.address(&block.coinbase)),
            (self.gas_limit, int(&block.gas_limit)),
            (self.base_fee, int(&block.base_fee)),
            (self.excess_blob_gas, int(&block.excess_blob_gas)),
            (self.difficulty, int(&block.difficulty)),
            (self.prev_randao, self.word(&block.prev_randao)),
            (self.block_hashes, map(earlier.map(Value::from).zip(hashes))),
        ]
    }

    pub fn transaction(&self, transaction: &Transaction) -> Value {
        let access_list = list(&transaction.access_list, |access| {
            let keys = list(&access.storage_keys, |key| self.word(key));
            Value::node(self.access, [self.address(&access.address), keys])
        });
        let authorizations = list(&transaction.authorizations, |signed| {
            let (chain, to, nonce) =
                (int(&signed.chain_id), self.address(&signed.address), int(&signed.nonce));
            let (parity, r, s) = (int(&signed.parity), self.word(&signed.r), self.word(&signed.s));
            Value::node(self.authorization, [chain, to, nonce, parity, r, s])
        });
        let fields = [
            usize::from(transaction.kind).into(),
            int(&transaction.chain_id),
            self.address(&transaction.sender),
            int(&transaction.nonce),
            transaction.to.map_or(Value::constant(self.nobody), |to| self.address(&to)),
            int(&transaction.value),
            Value::bytes(&transaction.data),
            int(&transaction.gas_limit),
            int(&transaction.max_fee),
            int(&transaction.max_tip),
            access_list,
            int(&transaction.max_blob_fee),
            list(&transaction.blob_hashes, |&hash| self.word(&hash.into())),
            authorizations,
        ];
        Value::node(self.transaction, fields)
    }

    // Each reader gives `None` for a term of another shape, which only an edited definition can make.

    pub fn read_word(&self, term: &Value) -> Option<U256> {
        (term.head() == self.word).then(|| bits(term))
    }

    pub fn read_address(&self, term: &Value) -> Option<Address> {
        (term.head() == self.address).then(|| Address::from_word(bits(term).into()))
    }

    pub fn read_accounts(&self, term: &Value) -> Option<Accounts> {
        let account = |(address, account): (&Value, &Value)| {
            let [nonce, balance, program, storage] = account.fields() else { return None };
            let slots =
                storage.as_map().iter().map(|(key, value)| self.read_word(key).zip(self.read_word(value)));
            let account = Account {
                nonce: read_quantity(nonce)?,
                balance: read_quantity(balance)?,
                code: read_bytes(program.fields().first()?)?,
                storage: slots.collect::<Option<_>>()?,
            };
            Some((self.read_address(address)?, account))
        };
        term.as_map().iter().map(account).collect::<Option<BTreeMap<_, _>>>().map(Accounts)
    }

    /// Any term whose fields are an address, topics and data.
    pub(crate) fn read_log(&self, term: &Value) -> Option<Log> {
        let [address, topics, data] = term.fields() else { return None };
        let mut words = Vec::with_capacity(topics.as_list().len());
        for topic in topics.as_list().iter() {
            words.push(B256::from(self.read_word(topic)?));
        }
        Some(Log { address: self.read_address(address)?, topics: words, data: read_bytes(data)? })
    }

    pub(crate) fn read_logs(&self, term: &Value) -> Option<Vec<Log>> {
        term.as_list().iter().map(|log| self.read_log(log)).collect()
    }
}

/// `term` is a machine integer that fits a word.
fn bits(term: &Value) -> U256 {
    let mut limbs = [0; 4];
    term.copy_limbs(&mut limbs);
    U256::from_limbs(limbs)
}

pub fn read_quantity(term: &Value) -> Option<Quantity> {
    term.as_int()?.as_ubig().cloned().map(Quantity)
}

pub fn read_number<N: TryFrom<UBig>>(term: &Value) -> Option<N> {
    read_quantity(term)?.0.try_into().ok()
}

pub fn read_bytes(term: &Value) -> Option<Bytes> {
    term.as_bytes().map(Bytes::copy_from_slice)
}
