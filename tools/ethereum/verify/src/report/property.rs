//! The report of a run in which a property of a specification fails.

use alloy_dyn_abi::DynSolValue;
use alloy_primitives::{Address, I256};
use kcore::Value;
use kite_solidity::Project;
use kite_specs::form::Domain;

use super::{Dictionary, Input, Place, Violation, storage, trace, values};
use crate::emit::{Case, Enactment};
use crate::names::Names;
use crate::properties::Journal;
use crate::replay::Run;

impl Violation {
    /// `chosen` are the labels and the values of what the run chose.
    pub(crate) fn of_property(
        (project, names): (&Project, &Names),
        (reason, place): (&str, Option<Place>),
        chosen: &[(String, Domain, Value)],
        run: &Run,
        journal: Journal,
    ) -> Violation {
        let dictionary = Dictionary::new(project, run.histories());
        let input = |(label, domain, value): &(String, Domain, Value)| {
            let value = match (domain, names.evm.read_word(value)) {
                (Domain::Signed, Some(word)) => DynSolValue::Int(I256::from_raw(word), 256),
                (Domain::Address, Some(word)) => DynSolValue::Address(Address::from_word(word.into())),
                (_, Some(word)) => DynSolValue::Uint(word, 256),
                (Domain::Bool, _) => DynSolValue::Bool(value.as_bool()?),
                (Domain::Bytes, _) => DynSolValue::Bytes(value.as_bytes()?.to_vec()),
                _ => {
                    let text = value.as_int()?.to_string();
                    return Some(Input { name: label.clone(), value: text.clone().into(), text });
                }
            };
            Some(Input::new(&dictionary, label.clone(), &value, &[]))
        };
        let calls = run.histories().flat_map(|history| &history.calls).filter(|call| call.parent.is_none());
        Violation {
            reason: values::printable(reason),
            places: place.into_iter().collect(),
            arguments: chosen.iter().filter_map(input).collect(),
            choices: storage::at_start(&dictionary, run, &journal.start),
            sequence: Vec::new(),
            trace: trace::lines(&dictionary, &run.transactions),
            storage: storage::changes(&dictionary, run, &[]),
            events: Vec::new(),
            witness: run.witness.clone(),
            case: Case::of_property(Enactment { journal, calls: calls.cloned().collect() }),
        }
    }
}
