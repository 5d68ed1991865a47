//! The call tracer: the tree of a transaction's messages.

use std::cell::Cell;
use std::rc::Rc;

use alloy_primitives::{Address, B256, Bytes, U64, U256};
use kcore::Value;
use kite_ethereum::{Action, Call, Draft, Historian, Transaction};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Tracer;
use crate::error::{Error, Result, halt_words, revert_reason};
use crate::methods::{Answer, answer};

/// Each call's input is kept, and code can pass much for little gas.
const MOST_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    only_top_call: bool,
    with_log: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Frame<'c> {
    #[serde(rename = "type")]
    kind: &'c str,
    from: Address,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<U256>,
    gas: U64,
    gas_used: U64,
    input: Bytes,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'c Bytes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'c str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revert_reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    calls: Vec<Box<RawValue>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    logs: Vec<Log<'c>>,
}

#[derive(Serialize)]
struct Log<'c> {
    address: Address,
    topics: &'c [B256],
    data: &'c Bytes,
    /// How many of its frame's calls came before it.
    position: U64,
}

pub fn trace(tracer: &mut Tracer, draft: &mut Draft, transaction: &Transaction, options: Options) -> Answer {
    let calls = gather(tracer, draft, transaction)?;
    // The logs of a call are kept if it and all around it succeed.
    let mut is_kept = Vec::with_capacity(calls.len());
    for call in &calls {
        is_kept.push(call.is_success && call.parent.is_none_or(|parent| is_kept[parent]));
    }
    // A call comes after its parent, so going backwards needs no recursion.
    let mut written: Vec<Option<Box<RawValue>>> = vec![None; calls.len()];
    let shown = if options.only_top_call { 1 } else { calls.len() };
    for (index, call) in calls[..shown].iter().enumerate().rev() {
        let mut frame = Frame::of(call, call.parent.map_or(call.from, |parent| calls[parent].address));
        for (_, action) in &call.actions {
            match action {
                Action::Call(child) => frame.calls.extend(written[*child].take()),
                Action::Log(log) if options.with_log && is_kept[index] => frame.logs.push(Log {
                    address: log.address,
                    topics: &log.topics,
                    data: &log.data,
                    position: U64::from(frame.calls.len()),
                }),
                &Action::SelfDestruct { heir, amount } if !options.only_top_call => {
                    let (from, to, value) = (call.address, Some(heir), Some(amount));
                    frame.calls.push(answer(Frame {
                        kind: "SELFDESTRUCT",
                        from,
                        to,
                        value,
                        ..Frame::default()
                    })?);
                }
                _ => {}
            }
        }
        written[index] = Some(answer(frame)?);
    }
    answer(&written[0])
}

/// The first is the transaction's own, with all the gas that it paid for.
fn gather(tracer: &mut Tracer, draft: &mut Draft, transaction: &Transaction) -> Result<Vec<Call>> {
    let (historian, size) = (Historian::new(tracer.engine().theory())?, Rc::new(Cell::new(0)));
    let (hearer, counted) = (historian.clone(), size.clone());
    let listener = move |event: &Value| {
        let bytes = event.fields().iter().map(|field| field.as_bytes().map_or(size_of::<u64>(), <[u8]>::len));
        counted.set(counted.get() + bytes.sum::<usize>());
        if counted.get() <= MOST_BYTES {
            hearer.observe(event);
        }
    };
    let receipt = tracer.run(draft, transaction, Box::new(listener))?;
    if size.get() > MOST_BYTES {
        return Err(Error::over_limit(format!("the calls come to more than {MOST_BYTES} bytes")));
    }
    let mut calls = historian.take().calls;
    let top = calls.first_mut().ok_or_else(|| Error::internal("the transaction sent no message"))?;
    top.gas_used = receipt.gas_used.saturated();
    Ok(calls)
}

impl<'c> Frame<'c> {
    /// `from` is the account that sent it, which under `DELEGATECALL` is not the caller that its code sees.
    fn of(call: &'c Call, from: Address) -> Frame<'c> {
        Frame {
            kind: &call.opcode,
            from,
            to: (call.is_success || !call.is_creation).then_some(call.to),
            value: (call.opcode != "STATICCALL").then_some(call.value),
            gas: U64::from(call.gas),
            gas_used: U64::from(call.gas_used),
            input: call.input.clone(),
            output: Some(&call.output).filter(|output| !output.is_empty()),
            error: (!call.is_success).then(|| halt_words(call.status.as_deref().unwrap_or("Refused"))),
            revert_reason: revert_reason(&call.output).filter(|_| !call.is_success),
            ..Frame::default()
        }
    }
}
