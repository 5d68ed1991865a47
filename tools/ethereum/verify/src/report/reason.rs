//! Puts the definition's reason for a failure into words.

use alloy_primitives::{Address, B256, U256};
use kcore::{Signature, Value, print};
use kite_ethereum::{Log, terms};

use super::dictionary::{Dictionary, VM};
use crate::names::Ending;
use crate::replay::Run;

fn word(value: &Value) -> B256 {
    U256::from_limbs_slice(value.mint_bits().as_words()).into()
}

fn log(value: &Value) -> Option<Log> {
    let [address, topics, data] = value.fields() else { return None };
    let topics = topics.as_list().iter().map(word).collect();
    Some(Log { address: Address::from_word(word(address)), topics, data: terms::read_bytes(data)? })
}

/// `failing` are the calls that were under way.
pub fn reason(dictionary: &Dictionary, signature: &Signature, run: &Run, failing: &[usize]) -> String {
    let last = run.transactions.last().zip(failing.last()).map(|(history, &index)| &history.calls[index]);
    let error = |data: &Value| {
        dictionary.error(
            &terms::read_bytes(data).unwrap_or_default(),
            last.and_then(|call| dictionary.contract(call)),
        )
    };
    let event = |value| log(value).map(|log| dictionary.event(&log, None)).unwrap_or_default();
    let account = |value| dictionary.account(Address::from_word(word(value)));
    let expected = |pattern: &Value| pattern.fields().first().map_or("a revert".to_owned(), error);
    let reason = run.ending.fields().first().unwrap_or(&run.ending);
    if run.kind == Ending::Reverted {
        return format!("the test reverts with {}", error(reason));
    }
    match (terms::name(signature, reason.head()), reason.fields()) {
        ("failedAssert", _) => "an `assert` fails".to_owned(),
        ("invalidOpcode", _) => {
            "the opcode INVALID is reached, as in a failed `assert` before Solidity 0.8".to_owned()
        }
        ("failedAssertion", _) => match last.filter(|call| call.to == VM) {
            Some(call) => format!("{} fails", dictionary.call(call)),
            None => "one of the runner's assertions fails".to_owned(),
        },
        ("failureFlag", _) => "an assertion has raised the flag of failure".to_owned(),
        ("missingRevert", [pattern]) => format!("a call succeeds, where {} was expected", expected(pattern)),
        ("unexpectedRevert", [data]) => {
            format!("a call that was expected to succeed reverts with {}", error(data))
        }
        ("wrongRevert", [pattern, data]) => {
            format!("a call reverts with {}, where {} was expected", error(data), expected(pattern))
        }
        ("wrongReverter", [wanted, found]) => {
            format!("{} reverts, where {} was expected to", account(found), account(wanted))
        }
        ("missingLog", [log]) => format!("the expected event {} is not emitted", event(log)),
        ("unexpectedLog", [log]) => format!("the event {} is emitted, which was not to be", event(log)),
        ("missingTemplate", _) => "`expectEmit` is not followed by the event to expect".to_owned(),
        ("wrongCallCount", [_, times, found]) => {
            let manner = if terms::name(signature, times.head()) == "atLeast" { "at least " } else { "" };
            let [times, found] =
                [times.fields().first().unwrap_or(times), found].map(|it| print::brief(signature, it));
            format!("an expected call is made {found} times, and not {manner}{times}")
        }
        _ => print::brief(signature, reason),
    }
}
