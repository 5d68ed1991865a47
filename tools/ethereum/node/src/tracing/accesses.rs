//! The access list of what a call warms.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use alloy_primitives::{Address, U256};
use alloy_rpc_types_eth::{AccessList, AccessListItem, AccessListResult};
use kcore::Value;
use kite_ethereum::terms::{self, Vocabulary};
use kite_ethereum::{Access, Draft, Transaction};

use super::Tracer;
use crate::error::Error;
use crate::methods::{Answer, answer};
use crate::simulation::gas;

pub fn list(tracer: &mut Tracer, draft: &Draft, mut transaction: Transaction) -> Answer {
    let engine = tracer.engine();
    let (symbol, told) =
        (terms::symbol(&engine.theory().signature, "Event", "warmed", 2)?, Rc::new(Cell::new(None)));
    let kept = told.clone();
    let listener = move |event: &Value| {
        if event.head() == symbol {
            kept.set(Some(event.clone()));
        }
    };
    let receipt = tracer.run(&mut draft.clone(), &transaction, Box::new(listener))?;
    if !receipt.is_success {
        return Err(Error::halted(&receipt));
    }
    let warmed = told.take().and_then(|event| read(engine.vocabulary(), &event));
    let mut warmed = warmed.ok_or_else(|| Error::internal("the definition did not tell what is warm"))?;
    // Naming one of these would only cost gas.
    let is_free = |address| {
        [Some(transaction.sender), transaction.to, Some(draft.header.beneficiary)].contains(&Some(address))
    };
    warmed.retain(|&address, keys| !keys.is_empty() || !is_free(address));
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
        gas_used: U256::from(gas(&receipt.gas_used)),
        error: (!receipt.is_success).then(|| Error::halted(&receipt).message().to_owned()),
    })
}

fn read(vocabulary: &Vocabulary, event: &Value) -> Option<BTreeMap<Address, BTreeSet<U256>>> {
    let [accounts, slots] = event.fields() else { return None };
    let mut warmed = BTreeMap::<_, BTreeSet<_>>::new();
    for address in accounts.as_set().iter() {
        warmed.entry(vocabulary.read_address(address)?).or_default();
    }
    for location in slots.as_set().iter() {
        let [address, key] = location.fields() else { return None };
        warmed.entry(vocabulary.read_address(address)?).or_default().insert(vocabulary.read_word(key)?);
    }
    Some(warmed)
}
