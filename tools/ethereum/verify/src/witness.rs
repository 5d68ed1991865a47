//! The values for which a test seems to fail, as plain data that either backend can take.

use std::collections::BTreeMap;

use alloy_primitives::{Address, Bytes, U256};
use kcore::{SymbolId, Value};
use kite_ethereum::terms;
use serde::Serialize;

use crate::Step;
use crate::names::Names;

#[derive(Clone, Debug, Serialize)]
pub struct Witness {
    /// What is done between `setUp` and the test's own call.
    pub steps: Vec<Step>,
    /// Empty if the last of those is what fails.
    pub input: Bytes,
    /// From the contract's deployment on, in order.
    pub choices: Vec<Choice>,
}

/// What a cheatcode that gives an arbitrary value gave.
#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub label: String,
    pub value: Chosen,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Chosen {
    Word(U256),
    Address(Address),
    Bool(bool),
    Bytes(Bytes),
    Storage(BTreeMap<U256, U256>),
}

impl Witness {
    /// `choices` is the content of the cell of that name.
    pub(crate) fn read(names: &Names, input: &Value, choices: &Value) -> Option<Witness> {
        let choice = |choice: &Value| {
            let [label, _, value] = choice.fields() else { return None };
            Some(Choice {
                label: String::from_utf8_lossy(label.as_bytes()?).into(),
                value: Chosen::read(names, value)?,
            })
        };
        let choices = choices.as_list().iter().map(choice).collect::<Option<_>>()?;
        Some(Witness { steps: Vec::new(), input: terms::read_bytes(input)?, choices })
    }
}

impl Chosen {
    fn read(names: &Names, value: &Value) -> Option<Chosen> {
        let word = |value| names.evm.read_word(value);
        if value.head() == SymbolId::MAP {
            // Any other entry of an unknown map reads as zero.
            let slots = value.as_map().iter().filter_map(|(slot, content)| word(slot).zip(word(content)));
            return Some(Chosen::Storage(slots.collect()));
        }
        (word(value).map(Chosen::Word))
            .or_else(|| names.evm.read_address(value).map(Chosen::Address))
            .or_else(|| value.as_bool().map(Chosen::Bool))
            .or_else(|| terms::read_bytes(value).map(Chosen::Bytes))
    }

    pub(crate) fn term(&self, names: &Names) -> Value {
        match self {
            Chosen::Word(word) => names.evm.word(word),
            Chosen::Address(address) => names.evm.address(address),
            Chosen::Bool(truth) => (*truth).into(),
            Chosen::Bytes(bytes) => Value::bytes(bytes),
            Chosen::Storage(slots) => terms::map(
                slots.iter().map(|(slot, content)| (names.evm.word(slot), names.evm.word(content))),
            ),
        }
    }
}
