//! Methods that trace.

use alloy_eips::BlockId;
use alloy_primitives::B256;
use alloy_rpc_types_eth::BlockOverrides;
use alloy_rpc_types_eth::state::StateOverride;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Method::Read;
use super::{Answer, Parameters, Table, answer};
use crate::error::Error;
use crate::simulation::Question;
use crate::tracing::{Options, Subject};
use crate::workers::Worker;

pub const METHODS: Table = &[
    ("debug_traceTransaction", Read(transaction)),
    ("debug_traceCall", Read(call)),
    ("debug_traceBlockByNumber", Read(block)),
    ("debug_traceBlockByHash", Read(block)),
];

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallOptions {
    state_overrides: Option<StateOverride>,
    block_overrides: Option<BlockOverrides>,
    #[serde(flatten)]
    tracing: Options,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Traced {
    tx_hash: B256,
    result: Box<RawValue>,
}

fn transaction(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let place = worker.node.chain().place(parameters.take()?);
    let (block, index) = place.ok_or_else(|| Error::refused("transaction not found"))?;
    let options = parameters.take::<Option<_>>()?.unwrap_or_default();
    Ok(worker.trace(Subject::Mined(block, index), &[], &options)?.remove(0))
}

fn call(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (request, id) = (parameters.take()?, parameters.block()?);
    let options = parameters.take::<Option<CallOptions>>()?.unwrap_or_default();
    let question = Question { request, state: options.state_overrides, block: options.block_overrides };
    Ok(worker.trace(Subject::Call(Box::new(question), id), &[], &options.tracing)?.remove(0))
}

fn block(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let block = worker.node.version(parameters.take::<BlockId>()?)?.block.clone();
    let options = parameters.take::<Option<_>>()?.unwrap_or_default();
    let Some((_, later)) = block.transactions.split_first() else { return answer([(); 0]) };
    let later: Vec<_> = later.iter().map(|mined| mined.signed.transaction()).collect();
    let traces = worker.trace(Subject::Mined(block.clone(), 0), &later, &options)?;
    let traced = block
        .transactions
        .iter()
        .zip(traces)
        .map(|(mined, result)| Traced { tx_hash: mined.signed.hash, result });
    answer(traced.collect::<Vec<_>>())
}
