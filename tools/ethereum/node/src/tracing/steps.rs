//! The struct tracer: one entry for each opcode.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, U256};
use kcore::{SymbolId, Value};
use kite_ethereum::terms::{self, Vocabulary};
use kite_ethereum::{Draft, Step, Steps, Transaction};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Tracer;
use crate::error::{Error, halt_words};
use crate::methods::{Answer, answer};
use crate::server::RESPONSE_LIMIT;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    disable_stack: Option<bool>,
    disable_storage: Option<bool>,
    enable_memory: Option<bool>,
    /// The older way to say that.
    disable_memory: Option<bool>,
    enable_return_data: Option<bool>,
    /// The most entries to give, unless it is 0.
    limit: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'e> {
    pc: i64,
    op: &'e str,
    gas: u64,
    gas_cost: u64,
    depth: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<&'e [U256]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    return_data: Option<&'e Bytes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<&'e [B256]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    storage: Option<&'e BTreeMap<B256, B256>>,
    refund: i64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trace {
    failed: bool,
    gas: u64,
    return_value: Bytes,
    struct_logs: Vec<Box<RawValue>>,
}

/// The account and the memory that an opcode found.
#[derive(Default)]
struct Frame {
    address: Address,
    memory: Option<Vec<B256>>,
}

struct Logger {
    options: Options,
    steps: Steps,
    vocabulary: Arc<Vocabulary>,
    running: SymbolId,
    frame: Frame,
    /// The last step is held back, since what an `SLOAD` has read shows only in the next.
    held: Option<(Step, Frame)>,
    /// The slots that each account has used so far.
    storage: HashMap<Address, BTreeMap<B256, B256>>,
    entries: Vec<Box<RawValue>>,
    size: usize,
}

pub fn trace(tracer: &mut Tracer, draft: &mut Draft, transaction: &Transaction, options: Options) -> Answer {
    let (theory, vocabulary) = (tracer.engine().theory(), tracer.engine().vocabulary());
    let logger = Rc::new(RefCell::new(Logger {
        options,
        steps: Steps::new(theory.clone(), vocabulary.clone())?,
        vocabulary: vocabulary.clone(),
        running: terms::symbol(&theory.signature, "Event", "running", 2)?,
        frame: Frame::default(),
        held: None,
        storage: HashMap::new(),
        entries: Vec::new(),
        size: 0,
    }));
    let listener = logger.clone();
    let receipt = tracer.run(draft, transaction, Box::new(move |event| listener.borrow_mut().hear(event)))?;
    let logger = &mut *logger.borrow_mut();
    logger.release(None);
    if logger.size > RESPONSE_LIMIT as usize {
        return Err(Error::over_limit(format!(
            "the trace is longer than {RESPONSE_LIMIT} bytes: leave out the memory or the stack, or give a `limit`"
        )));
    }
    answer(Trace {
        failed: !receipt.is_success,
        gas: receipt.gas_used.saturated(),
        return_value: receipt.output,
        struct_logs: std::mem::take(&mut logger.entries),
    })
}

impl Logger {
    fn is_full(&self) -> bool {
        self.size > RESPONSE_LIMIT as usize
            || self.options.limit.is_some_and(|limit| limit > 0 && self.entries.len() >= limit)
    }

    fn hear(&mut self, event: &Value) {
        if self.is_full() {
            return;
        }
        if let ([address, memory], true) = (event.fields(), event.head() == self.running) {
            let is_shown = self.options.enable_memory.or(self.options.disable_memory.map(|hide| !hide));
            let memory = memory.as_bytes().filter(|_| is_shown == Some(true));
            self.frame = Frame {
                address: self.vocabulary.read_address(address).unwrap_or_default(),
                memory: memory.map(|memory| memory.chunks(32).map(B256::right_padding_from).collect()),
            };
        } else if let Some(step) = self.steps.hear(event) {
            self.release(step.stack.last().copied());
            self.held = Some((step, std::mem::take(&mut self.frame)));
        }
    }

    /// Writes the step that is held, after which the stack had `result` on top.
    fn release(&mut self, result: Option<U256>) {
        let Some((step, frame)) = self.held.take().filter(|_| !self.is_full()) else { return };
        let slot = match (step.op_name.as_str(), &step.stack[..]) {
            _ if step.error.is_some() || self.options.disable_storage == Some(true) => None,
            ("SLOAD", &[.., key]) => result.map(|value| (key, value)),
            ("SSTORE", &[.., value, key]) => Some((key, value)),
            _ => None,
        };
        let storage = self.storage.entry(frame.address).or_default();
        let storage = slot.map(move |(key, value)| {
            storage.insert(key.into(), value.into());
            &*storage
        });
        let entry = answer(Entry {
            pc: step.pc,
            op: &step.op_name,
            gas: step.gas.saturating_to(),
            gas_cost: step.gas_cost.saturating_to(),
            depth: step.depth,
            error: step.error.as_deref().map(halt_words),
            stack: (self.options.disable_stack != Some(true)).then_some(&step.stack),
            return_data: (self.options.enable_return_data == Some(true)).then_some(&step.return_data),
            memory: frame.memory.as_deref(),
            storage,
            refund: step.refund,
        });
        self.size += entry.as_ref().map_or(0, |entry| entry.get().len());
        self.entries.extend(entry);
    }
}
