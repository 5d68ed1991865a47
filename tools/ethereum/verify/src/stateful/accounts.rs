//! Reads the accounts of a symbolic state.

use std::collections::BTreeMap;

use alloy_primitives::{Address, U256};
use kcore::{Diagnostic, Hook, SortId, Value};
use kite_symbolic::algebra::Substitution;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::Term;

use super::explorer::Explorer;

const JUMPDEST: u8 = 0x5b;
const TSTORE: u8 = 0x5d;
const PUSH1: u8 = 0x60;
const PUSH32: u8 = 0x7f;
const INVALID: u8 = 0xfe;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Account {
    pub nonce: Term,
    pub balance: Term,
    pub program: Term,
    pub storage: Term,
}

pub type Accounts = BTreeMap<Address, Account>;

impl Account {
    fn read(account: &Term) -> Option<Account> {
        let [nonce, balance, program, storage] =
            account.head().and(account.arguments().first_chunk())?.clone();
        Some(Account { nonce, balance, program, storage })
    }

    pub fn code(&self) -> Option<&Term> {
        self.program.head().and(self.program.arguments().first())
    }

    /// No code has the hash zero.
    fn is_foreign(&self, explorer: &Explorer) -> bool {
        self.program.arguments().last() == Some(&explorer.word(Term::int(0)))
    }
}

/// What lies between an `INVALID` and the next destination is data, such as a compiler's metadata.
fn has_transient_store(code: &[u8]) -> bool {
    let (mut at, mut is_reached) = (0, true);
    while let Some(&opcode) = code.get(at) {
        match opcode {
            TSTORE if is_reached => return true,
            JUMPDEST => is_reached = true,
            INVALID => is_reached = false,
            PUSH1..=PUSH32 => at += usize::from(opcode - PUSH1) + 1,
            _ => {}
        }
        at += 1;
    }
    false
}

impl Explorer<'_, '_> {
    /// All but the strangers'.
    pub fn accounts(&self, configuration: &Term) -> Result<Accounts, Diagnostic> {
        let read = |accounts: &Term| {
            let mut known = Accounts::new();
            for (address, account) in accounts.as_entries()?.iter() {
                let account = Account::read(account)?;
                if !account.is_foreign(self) {
                    known.insert(self.names.evm.read_address(address.as_literal()?)?, account);
                }
            }
            Some(known)
        };
        read(&self.cell(configuration, self.names.evm.accounts))
            .ok_or_else(|| Diagnostic::error("an account has an address that is not known"))
    }

    /// The state with these accounts, in which no stranger has been met.
    pub fn with_accounts(&self, state: &State, accounts: Accounts) -> State {
        let table = accounts.into_iter().fold(self.empty_map(), |table, (address, account)| {
            let Account { nonce, balance, program, storage } = account;
            let account = self.construct(self.names.evm.account, &[nonce, balance, program, storage]);
            self.updated(&table, self.address(&address), account)
        });
        self.with_cell(state, self.names.evm.accounts, table)
    }

    /// The state with only a monitor's ghosts in transient storage.
    pub fn between_transactions(&self, state: &State) -> State {
        let (algebra, old) = (self.algebra(), self.cell(&state.term, self.symbols.transient));
        let ghosts = self.lens.iter().flat_map(|lens| lens.ghosts()).map(|key| algebra.value(&key));
        let kept = ghosts.fold(self.empty_map(), |map, key| {
            self.updated(&map, key.clone(), algebra.plain().lookup(&old, &key))
        });
        self.with_cell(state, self.symbols.transient, kept)
    }

    /// The keys of a monitor's sums in transient storage, each with whether it is never negative.
    pub fn sums(&self) -> Vec<(Term, bool)> {
        let Some(lens) = &self.lens else { return Vec::new() };
        let key = |&(sum, is_unsigned)| (self.rewriter.algebra.value(&lens.key(sum)), is_unsigned);
        lens.monitor.ghosts.sums.iter().map(key).collect()
    }

    pub fn empty_map(&self) -> Term {
        self.rewriter.algebra.value(&kite_ethereum::terms::map([]))
    }

    pub fn updated(&self, map: &Term, key: Term, value: Term) -> Term {
        self.builtin(Hook::MapUpdate, SortId::MAP, &[map.clone(), key, value])
    }

    /// The word that storage, or transient storage, has under a key, as a number.
    pub fn stored(&mut self, state: &State, table: &Term, key: &Term) -> Result<Term, Diagnostic> {
        let call = self.rewriter.algebra.call(self.symbols.number_under, &[table.clone(), key.clone()]);
        self.rewriter.enter(&state.path);
        Ok(self.rewriter.instantiate(&call, &Substitution::default())?)
    }

    pub fn slot(&self, slot: &U256) -> Term {
        self.rewriter.algebra.value(&self.names.evm.word(slot))
    }

    pub fn read_slot(&self, key: &Term) -> Option<U256> {
        self.names.evm.read_word(key.as_literal()?)
    }

    /// False only if no code of a state can come to a `TSTORE`.
    pub fn may_store_transiently(&self, state: &State) -> bool {
        let may = |account: &Account| {
            account.code().and_then(|code| code.as_literal()?.as_bytes()).is_none_or(has_transient_store)
        };
        self.accounts(&state.term).map_or(true, |accounts| accounts.values().any(may))
    }

    /// The test contract's address comes first.
    pub fn runner_accounts(&mut self) -> Result<Vec<Address>, Diagnostic> {
        let list = self.rewriter.evaluate_value(&Value::constant(self.symbols.runner_accounts))?;
        let addresses = list.members().filter_map(|item| self.names.evm.read_address(item.as_literal()?));
        Ok(addresses.collect())
    }
}
