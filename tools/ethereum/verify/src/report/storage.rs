//! The storage that a run had changed when it failed, under the names that the source gives it.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use alloy_primitives::{Address, B256, Bytes, U256};
use itertools::Itertools;
use kite_ethereum::{Account, Accounts, Action, Call, History};
use kite_solidity::{Access, SlotNames};
use serde::Serialize;

use super::{Dictionary, Input, values};
use crate::replay::Run;

/// How many slots a report lists.
const MOST_SLOTS: usize = 200;
/// How many constants are tried as the keys of mappings.
const MOST_KEYS: usize = 256;

#[derive(Clone, Debug, Serialize)]
pub struct StorageChange {
    pub address: Address,
    pub slot: B256,
    /// Such as `Token.balances[address(0x1)]`.
    pub name: String,
    pub old: String,
    pub new: String,
}

struct Write<'r> {
    /// The latest call to write the slot, whose code tells its layout.
    call: &'r Call,
    slot: U256,
    old: U256,
    new: U256,
}

/// In the order in which the slots were first written. What was undone before the failure does not count.
fn writes<'r>(transactions: &'r [History], failing: &[usize]) -> Vec<Write<'r>> {
    let (mut writes, mut positions) = (Vec::new(), HashMap::new());
    for (number, history) in transactions.iter().enumerate() {
        let lasts = |index: &usize| {
            history.calls[*index].is_success || (number + 1 == transactions.len() && failing.contains(index))
        };
        let frame = |index: usize| (&history.calls[index], history.calls[index].actions.iter());
        let mut frames = (0..history.calls.len().min(1)).filter(lasts).map(frame).collect_vec();
        while let Some((call, actions)) = frames.last_mut() {
            match actions.next() {
                None => _ = frames.pop(),
                Some((_, Action::Call(inner))) if lasts(inner) => frames.push(frame(*inner)),
                Some(&(_, Action::Store { slot, old, new })) => {
                    let position = *positions.entry((call.address, slot)).or_insert_with(|| {
                        writes.push(Write { call, slot, old, new });
                        writes.len() - 1
                    });
                    (writes[position].call, writes[position].new) = (call, new);
                }
                Some(_) => {}
            }
        }
    }
    writes.retain(|write| write.old != write.new);
    writes
}

/// Small numbers, and the accounts and arguments of the run.
fn likely_keys(run: &Run) -> Vec<B256> {
    let calls =
        || run.transactions.iter().flat_map(|history| &history.calls).filter(|call| !call.is_creation);
    let accounts = calls().flat_map(|call| [call.from.into_word(), call.to.into_word()]);
    let words = calls()
        .flat_map(|call| call.input.get(4..).unwrap_or_default().chunks_exact(32).map(B256::from_slice));
    (0..16).map(B256::with_last_byte).chain(accounts).chain(words).unique().take(MOST_KEYS).collect()
}

pub fn changes(dictionary: &Dictionary, run: &Run, failing: &[usize]) -> Vec<StorageChange> {
    named(dictionary, run, writes(&run.transactions, failing))
}

/// What is not zero in the storage that a run starts with.
pub fn at_start(dictionary: &Dictionary, run: &Run, accounts: &Accounts) -> Vec<Input> {
    let call = |(&address, account): (&Address, &Account)| Call {
        address,
        to: address,
        code: account.code.clone(),
        ..Call::default()
    };
    let calls = accounts.0.iter().map(call).collect_vec();
    let slots = calls.iter().zip(accounts.0.values()).flat_map(|(call, account)| {
        account.storage.iter().filter(|it| !it.1.is_zero()).map(move |(&slot, &new)| Write {
            call,
            slot,
            old: U256::ZERO,
            new,
        })
    });
    let input = |StorageChange { name, new, .. }| Input { name, value: new.clone().into(), text: new };
    named(dictionary, run, slots.collect()).into_iter().map(input).collect()
}

fn named(dictionary: &Dictionary, run: &Run, writes: Vec<Write>) -> Vec<StorageChange> {
    let hashed: BTreeMap<B256, Bytes> =
        run.histories().flat_map(|history| history.preimages.clone()).collect();
    let (keys, mut layouts, mut changes) = (likely_keys(run), HashMap::new(), Vec::new());
    for Write { call, slot, old, new } in writes.into_iter().take(MOST_SLOTS) {
        let names = layouts.entry(&call.code).or_insert_with(|| {
            Some(SlotNames::new(dictionary.contract(call)?.storage_layout()?, &hashed, &keys))
        });
        let owner = dictionary.account(call.address);
        let change =
            |name, old, new| StorageChange { address: call.address, slot: slot.into(), name, old, new };
        let fields = names.iter().flat_map(|names| names.fields(slot));
        let known = changes.len();
        for field in fields.filter(|field| field.value(old) != field.value(new)) {
            let path = field.path.iter().map(|access| match access {
                Access::Member(name) => format!(".{name}"),
                Access::Key(key) => format!("[{}]", dictionary.in_brief(key, &[])),
            });
            let [old, new] = [old, new].map(|word| dictionary.in_brief(&field.value(word), &[]));
            changes.push(change(format!("{owner}{}", path.format("")), old, new));
        }
        if changes.len() == known {
            changes.push(change(
                format!("{owner}, slot {slot:#x}"),
                values::number(old),
                values::number(new),
            ));
        }
    }
    changes
}

impl fmt::Display for StorageChange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {} → {}", self.name, self.old, self.new)
    }
}
