//! What is done to the targets before something fails, as plain data that either backend can take.

use alloy_primitives::{Address, Bytes, U256};
use kcore::Value;
use kite_ethereum::terms::{Vocabulary, read_bytes};
use serde::Serialize;

use super::symbols::Requests;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Step {
    /// An account is given code, and wei to send.
    Plant {
        address: Address,
        code: Bytes,
        wei: U256,
    },
    Wait {
        seconds: U256,
        blocks: U256,
    },
    Deploy {
        from: Address,
        origin: Address,
        wei: U256,
        code: Bytes,
    },
    Call {
        from: Address,
        origin: Address,
        to: Address,
        wei: U256,
        input: Bytes,
    },
}

impl Step {
    pub(super) fn read(evm: &Vocabulary, requests: &Requests, request: &Value) -> Option<Step> {
        let (address, word) = (|value| evm.read_address(value), |value| evm.read_word(value));
        Some(match request.fields() {
            [at, code, wei] if request.head() == requests.plant => {
                Step::Plant { address: address(at)?, code: read_bytes(code)?, wei: word(wei)? }
            }
            [seconds, blocks] if request.head() == requests.pass_time => {
                Step::Wait { seconds: word(seconds)?, blocks: word(blocks)? }
            }
            [from, origin, wei, code] if request.head() == requests.deploy_target => Step::Deploy {
                from: address(from)?,
                origin: address(origin)?,
                wei: word(wei)?,
                code: read_bytes(code)?,
            },
            [from, origin, to, wei, input] if request.head() == requests.call_target => Step::Call {
                from: address(from)?,
                origin: address(origin)?,
                to: address(to)?,
                wei: word(wei)?,
                input: read_bytes(input)?,
            },
            _ => return None,
        })
    }

    pub(crate) fn request(&self, evm: &Vocabulary, requests: &Requests) -> Value {
        match self {
            Step::Plant { address, code, wei } => {
                Value::node(requests.plant, [evm.address(address), Value::bytes(code), evm.word(wei)])
            }
            Step::Wait { seconds, blocks } => {
                Value::node(requests.pass_time, [evm.word(seconds), evm.word(blocks)])
            }
            Step::Deploy { from, origin, wei, code } => Value::node(
                requests.deploy_target,
                [evm.address(from), evm.address(origin), evm.word(wei), Value::bytes(code)],
            ),
            Step::Call { from, origin, to, wei, input } => Value::node(
                requests.call_target,
                [evm.address(from), evm.address(origin), evm.address(to), evm.word(wei), Value::bytes(input)],
            ),
        }
    }
}
