//! The access list of what a call warms.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use alloy_primitives::{Address, U256};
use alloy_rpc_types_eth::{AccessList, AccessListItem, AccessListResult};
use kcore::Value;
use kite_ethereum::terms::{self, Vocabulary};
use kite_ethereum::{Access, Draft, Transaction};

use super::Tracer;
use crate::error::halt_words;
use crate::methods::{Answer, answer};

type Warmed = BTreeMap<Address, BTreeSet<U256>>;

pub fn list(tracer: &mut Tracer, draft: &Draft, mut transaction: Transaction) -> Answer {
    let (engine, warmed) = (tracer.engine(), Rc::new(RefCell::new(Warmed::new())));
    let symbol = terms::symbol(&engine.theory().signature, "Event", "warmed", 2)?;
    let (vocabulary, heard) = (engine.vocabulary().clone(), warmed.clone());
    let listener = move |event: &Value| {
        if event.head() == symbol {
            note(&vocabulary, event, &mut heard.borrow_mut());
        }
    };
    tracer.run(&mut draft.clone(), &transaction, Box::new(listener))?;
    // Naming one of these would only cost gas.
    let free = [Some(transaction.sender), transaction.to, Some(draft.header.beneficiary)];
    let mut warmed = warmed.take();
    warmed.retain(|&address, keys| !keys.is_empty() || !free.contains(&Some(address)));
    let accesses =
        warmed.iter().map(|(&address, keys)| Access { address, storage_keys: Vec::from_iter(keys.clone()) });
    (transaction.kind, transaction.access_list) = (transaction.kind.max(1), accesses.collect());
    let receipt = tracer.run(&mut draft.clone(), &transaction, Box::new(|_| {}))?;
    let items = warmed.into_iter().map(|(address, keys)| AccessListItem {
        address,
        storage_keys: keys.into_iter().map(Into::into).collect(),
    });
    answer(AccessListResult {
        access_list: AccessList(items.collect()),
        gas_used: U256::from(receipt.gas_used.saturated()),
        error: (!receipt.is_success).then(|| halt_words(&receipt.status).to_owned()),
    })
}

fn note(vocabulary: &Vocabulary, event: &Value, warmed: &mut Warmed) -> Option<()> {
    let [accounts, slots] = event.fields() else { return None };
    for address in accounts.as_set().iter() {
        warmed.entry(vocabulary.read_address(address)?).or_default();
    }
    for location in slots.as_set().iter() {
        let [address, key] = location.fields() else { return None };
        warmed.entry(vocabulary.read_address(address)?).or_default().insert(vocabulary.read_word(key)?);
    }
    Some(())
}
