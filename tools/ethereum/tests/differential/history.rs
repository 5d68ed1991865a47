//! The history of a run must change nothing, and must account for the run's logs and storage.

use std::collections::{BTreeMap, BTreeSet};

use kite_ethereum::{Action, Address, HISTORY_MODULE, Historian, History, Log, U256};

use super::*;

/// Does again what a call did, unless it was undone.
fn redo(history: &History, index: usize, logs: &mut Vec<Log>, storage: &mut BTreeMap<(Address, U256), U256>) {
    let call = &history.calls[index];
    for (_, action) in call.actions.iter().filter(|_| call.is_success) {
        match action {
            Action::Call(inner) => redo(history, *inner, logs, storage),
            Action::Log(log) => logs.push(log.clone()),
            Action::Store { slot, old, new } => {
                assert_eq!(storage.insert((call.address, *slot), *new).unwrap_or_default(), *old);
            }
            Action::SelfDestruct { .. } => {}
        }
    }
}

fn slots(accounts: &Accounts) -> BTreeMap<(Address, U256), U256> {
    let accounts = accounts.0.iter();
    accounts
        .flat_map(|(&at, account)| account.storage.iter().map(move |(&key, &word)| ((at, key), word)))
        .collect()
}

#[test]
fn a_history_accounts_for_its_run() {
    let engine =
        engine_with(Path::new(EVM), &Options { monitors: vec![HISTORY_MODULE.into()], ..Options::default() });
    let historian = Historian::new(engine.theory()).unwrap();
    let listener = historian.clone();
    let mut evm = engine.start_observed(move |event| listener.observe(event)).unwrap();
    let mut opcodes = BTreeSet::new();
    for seed in 0..600 {
        let scenario = Scenario::generate(seed);
        let (ours, history) = (effects(&mut evm, &scenario), historian.take());
        assert!(ours == reference::effects(&scenario), "seed {seed}");
        let Some(ours) = ours else { continue };

        let (mut logs, mut storage) = (Vec::new(), slots(&scenario.accounts));
        redo(&history, 0, &mut logs, &mut storage);
        storage.retain(|(address, _), word| !word.is_zero() && ours.accounts.0.contains_key(address));
        assert_eq!(
            (history.calls[0].is_success, logs, storage),
            (ours.is_success, ours.logs, slots(&ours.accounts)),
            "seed {seed}"
        );
        assert!(history.preimages.iter().all(|(hash, bytes)| alloy_primitives::keccak256(bytes) == *hash));
        for call in &history.calls[1..] {
            assert_eq!(history.calls[call.parent.unwrap()].depth + 1, call.depth, "seed {seed}");
            opcodes.insert(call.opcode.clone());
        }
    }
    assert!(
        opcodes.iter().eq(["CALL", "CALLCODE", "CREATE", "CREATE2", "DELEGATECALL", "STATICCALL"]),
        "{opcodes:?}"
    );
}
