//! A set of states around one: those that differ from it only in some balances, slots, and bytes of slots.
//!
//! It starts as that one state, and is loosened until no call leads out of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use alloy_primitives::{Address, U256};
use dashu_int::IBig;
use itertools::Itertools;
use kcore::{Diagnostic, Hook, SortId};
use kite_symbolic::rewrite::State;
use kite_symbolic::term::{Operator, Term};

use super::accounts::Account;
use super::explorer::Explorer;
use super::paths::Path;
use crate::words::{WORD, two_to};

/// So many slots from zero on are listed from the start, since Solidity and Vyper put their variables there.
const FIRST_SLOTS: u64 = 12;
/// A *counter* is a slot that no call raises by more than two to this power. The lengths of arrays are counters, and
/// without a bound on those, a write to the last item could reach any slot.
const STRIDE_BITS: usize = 8;
/// Fewer than two to this power of calls are ever made.
pub const CALLS_BITS: usize = 48;

/// The slots of each account that code has been seen to read by their numbers.
#[derive(Clone, Default, PartialEq)]
pub struct ReadSlots(BTreeMap<Address, BTreeSet<U256>>);

#[derive(Clone, PartialEq)]
pub struct Envelope {
    accounts: BTreeMap<Address, Freedom>,
    bounds_counters: bool,
    /// The positions of the monitor's sums that may be anything.
    sums: BTreeSet<usize>,
}

#[derive(Clone, Default, PartialEq)]
struct Freedom {
    has_any_balance: bool,
    /// Whether the slots that are not listed may hold anything. If not, they stay as they are.
    is_open: bool,
    slots: BTreeMap<U256, Slot>,
}

#[derive(Clone, Copy, PartialEq)]
struct Slot {
    /// A bit for each byte that may be anything, from the least significant.
    free: u32,
    is_counter: bool,
}

impl ReadSlots {
    /// Notes the slots that paths have read from unknown storage by their numbers.
    pub fn note(&mut self, explorer: &Explorer, paths: &[Path]) {
        for Path { state, .. } in paths {
            for root in state
                .path
                .conjuncts()
                .into_iter()
                .chain([explorer.cell(&state.term, explorer.names.evm.accounts)])
            {
                root.visit(|term| {
                    if let Some([storage, key]) = term.operands(Operator::Builtin(Hook::MapLookup))
                        && let Some(Ok(address)) =
                            storage.as_variable().map(|name| name.text.parse::<Address>())
                        && let Some(slot) = explorer.read_slot(key)
                    {
                        self.0.entry(address).or_default().insert(slot);
                    }
                    term.has_variable()
                });
            }
        }
    }
}

impl Slot {
    fn is_bounded(self) -> bool {
        self.free == u32::MAX && self.is_counter
    }

    fn is_anything(self) -> bool {
        self.free == u32::MAX && !self.is_counter
    }

    fn is_free(self, byte: usize) -> bool {
        self.free >> byte & 1 == 1
    }

    /// The stretches of bytes that are all free or all kept, with which it is.
    fn runs(self) -> Vec<(bool, Range<usize>)> {
        let lengths = (0..WORD).map(|byte| self.is_free(byte)).dedup_with_count();
        let ranges = lengths.scan(0, |end, (length, is_free)| {
            *end += length;
            Some((is_free, *end - length..*end))
        });
        ranges.collect()
    }
}

impl Envelope {
    /// Only that state. Counters have a bound only in the envelope that the calls are counted from.
    pub fn point(explorer: &Explorer, state: &State, bounds_counters: bool) -> Result<Envelope, Diagnostic> {
        let accounts =
            explorer.accounts(&state.term)?.into_keys().map(|address| (address, Freedom::default()));
        Ok(Envelope { accounts: accounts.collect(), bounds_counters, sums: BTreeSet::new() })
    }

    /// Every state with the same code.
    pub fn everything(explorer: &Explorer, state: &State) -> Result<Envelope, Diagnostic> {
        let mut envelope = Envelope::point(explorer, state, false)?;
        for freedom in envelope.accounts.values_mut() {
            (freedom.has_any_balance, freedom.is_open) = (true, true);
        }
        Ok(envelope)
    }

    pub fn has_counter(&self) -> bool {
        self.accounts.values().flat_map(|freedom| freedom.slots.values()).any(|slot| slot.is_bounded())
    }

    /// Takes a state of the envelope to one that stands for them all. The unknown storage of an account is named by its
    /// address.
    pub fn generalise(&self, explorer: &mut Explorer, state: &State) -> Result<State, Diagnostic> {
        let (mut accounts, mut facts) = (explorer.accounts(&state.term)?, Vec::new());
        if !accounts.keys().eq(self.accounts.keys()) {
            return Err(changes_accounts());
        }
        for ((address, account), freedom) in accounts.iter_mut().zip(self.accounts.values()) {
            if freedom.has_any_balance {
                account.balance = explorer.number(&explorer.fresh_word("this.balance"));
            }
            let old = account.storage.clone();
            if freedom.is_open {
                account.storage = explorer.algebra().fresh(&address.to_string(), SortId::MAP);
            }
            for (key, slot) in
                freedom.slots.iter().filter(|(_, slot)| !(freedom.is_open && slot.is_anything()))
            {
                let key = explorer.slot(key);
                let number = explorer.stored(state, &old, &key)?;
                let word = explorer.word(any_content(explorer, *slot, &number, &mut facts));
                account.storage = explorer.updated(&account.storage, key, word);
            }
        }
        let (mut ghosts, sums) = (explorer.cell(&state.term, explorer.symbols.transient), explorer.sums());
        for (key, is_unsigned) in self.sums.iter().map(|&position| &sums[position]) {
            let sum = explorer.algebra().fresh("sum", SortId::INT);
            facts.extend(is_unsigned.then(|| explorer.algebra().at_most(&Term::int(0), &sum)));
            ghosts = explorer.updated(&ghosts, key.clone(), sum);
        }
        let state = explorer.with_cell(state, explorer.symbols.transient, ghosts);
        Ok(explorer.restricted(&explorer.with_accounts(&state, accounts), &explorer.algebra().all(facts)))
    }

    /// Lets in the accounts of `end`, given a configuration `start` that is in the envelope and has the same variables.
    pub fn loosen(
        &mut self,
        explorer: &mut Explorer,
        start: &Term,
        end: &State,
        read: &ReadSlots,
    ) -> Result<(), Diagnostic> {
        let (before, after) = (explorer.accounts(start)?, explorer.accounts(&end.term)?);
        if !before.keys().eq(after.keys()) {
            return Err(changes_accounts());
        }
        let algebra = explorer.algebra();
        for (position, (key, _)) in explorer.sums().iter().enumerate() {
            let sum = |term| algebra.plain().lookup(&explorer.cell(term, explorer.symbols.transient), key);
            let is_same = algebra.equal(&sum(start), &sum(&end.term));
            if !self.sums.contains(&position) && !explorer.entails(end, &is_same) {
                self.sums.insert(position);
            }
        }
        let fresh = Slot { free: 0, is_counter: self.bounds_counters };
        for (((address, freedom), old), new) in
            self.accounts.iter_mut().zip(before.values()).zip(after.values())
        {
            if (&old.nonce, &old.program) != (&new.nonce, &new.program) {
                return Err(changes_accounts());
            }
            freedom.has_any_balance = freedom.has_any_balance
                || !explorer.entails(end, &explorer.algebra().equal(&old.balance, &new.balance));
            if old.storage == new.storage {
                continue;
            }
            for key in freedom.slots_to_list(explorer, old, new, read.0.get(address)) {
                freedom.slots.entry(key).or_insert(fresh);
            }
            for (key, slot) in freedom.slots.iter_mut().filter(|(_, slot)| !slot.is_anything()) {
                let key = explorer.slot(key);
                let (old, new) =
                    (explorer.stored(end, &old.storage, &key)?, explorer.stored(end, &new.storage, &key)?);
                if old != new {
                    loosen_slot(explorer, end, slot, &old, &new);
                }
            }
        }
        Ok(())
    }
}

impl Freedom {
    /// The slots that were written, if they all have known numbers. If not, it opens, and lists those that may be kept.
    fn slots_to_list(
        &mut self,
        explorer: &Explorer,
        old: &Account,
        new: &Account,
        read: Option<&BTreeSet<U256>>,
    ) -> Vec<U256> {
        if self.is_open {
            return Vec::new();
        }
        let entries =
            |storage| explorer.algebra().plain().each(storage).0.into_iter().map(|it| (it.key, it.value));
        let earlier: Vec<_> = entries(&old.storage).collect();
        let written: Vec<_> = entries(&new.storage).filter(|entry| !earlier.contains(entry)).collect();
        let rebuilt = (written.iter().cloned())
            .fold(old.storage.clone(), |map, (key, value)| explorer.updated(&map, key, value));
        match written.iter().map(|(key, _)| explorer.read_slot(key)).collect() {
            Some(keys) if rebuilt == new.storage => keys,
            _ => {
                self.is_open = true;
                let filled = earlier.iter().filter_map(|(key, _)| explorer.read_slot(key));
                filled
                    .chain((0..FIRST_SLOTS).map(U256::from))
                    .chain(read.into_iter().flatten().copied())
                    .collect()
            }
        }
    }
}

fn changes_accounts() -> Diagnostic {
    Diagnostic::error("a call makes or removes an account, or changes its code or nonce")
}

pub fn bytes_of(explorer: &Explorer, number: &Term, bytes: &Range<usize>) -> Term {
    let shifted = explorer.builtin(Hook::IntEdiv, SortId::INT, &[number.clone(), two_to(8 * bytes.start)]);
    explorer.builtin(Hook::IntEmod, SortId::INT, &[shifted, two_to(8 * bytes.len())])
}

/// A number with the kept bytes of `number`, and new unknowns for the others.
fn any_content(explorer: &Explorer, slot: Slot, number: &Term, facts: &mut Vec<Term>) -> Term {
    let algebra = explorer.algebra();
    slot.runs().into_iter().fold(Term::int(0), |sum, (is_free, bytes)| {
        let part = if is_free {
            let unknown = explorer.number(&explorer.fresh_word("slot"));
            facts.push(match slot.is_bounded() {
                true => algebra.at_most(&unknown, &algebra.add(number, &two_to(STRIDE_BITS + CALLS_BITS))),
                false => algebra.less(&unknown, &two_to(8 * bytes.len())),
            });
            unknown
        } else {
            bytes_of(explorer, number, &bytes)
        };
        algebra.add(&sum, &algebra.multiply(&part, &two_to(8 * bytes.start)))
    })
}

/// Frees the bytes in which two numbers may differ.
fn loosen_slot(explorer: &mut Explorer, state: &State, slot: &mut Slot, old: &Term, new: &Term) {
    let (algebra, before) = (explorer.algebra(), *slot);
    if slot.is_counter {
        let is_near = algebra.at_most(new, &algebra.add(old, &two_to(STRIDE_BITS)));
        slot.is_counter = explorer.entails(state, &is_near);
    }
    for (_, run) in before.runs().into_iter().filter(|(is_free, _)| !is_free) {
        let mut stays = |bytes: Range<usize>| {
            let same = algebra.equal(&bytes_of(explorer, old, &bytes), &bytes_of(explorer, new, &bytes));
            explorer.entails(state, &same)
        };
        if stays(run.clone()) {
            continue;
        }
        // A variable's bytes are neighbours, so only the ends of the run are kept.
        let points = Vec::from_iter(run.start + 1..run.end);
        let first = run.start + points.partition_point(|&end| stays(run.start..end));
        let last = first + points[first - run.start..].partition_point(|&start| !stays(start..run.end));
        (first..=last).for_each(|byte| slot.free |= 1 << byte);
        // A number that has carried once will do so again, so the zeros above it go at once.
        if first > 0 && before.is_free(first - 1) {
            let is_zero = |byte: &usize| {
                bytes_of(explorer, old, &(*byte..byte + 1)).as_int().is_none_or(|it| it == IBig::ZERO)
            };
            (last + 1..run.end).take_while(is_zero).for_each(|byte| slot.free |= 1 << byte);
        }
    }
}
