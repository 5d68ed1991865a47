//! Writes the events of the definition's tracing module as the JSON lines of EIP-3155.

use std::cell::RefCell;
use std::io::{self, Write};
use std::iter;
use std::rc::Rc;
use std::sync::Arc;

use alloy_primitives::{B256, Bytes, U256};
use kcore::{Diagnostic, SymbolId, Theory, Value, print};
use serde::Serialize;

use crate::terms::{self, Vocabulary};
use crate::{Fork, Outcome};

/// The file to lay over a definition whose runs are to be traced.
pub const TRACE_MODULE: &str = "evm/trace.md";

/// The machine's world and its host each hold a clone.
#[derive(Clone)]
pub struct Tracer(Rc<RefCell<Lines>>);

struct Lines {
    steps: Steps,
    out: Box<dyn Write>,
    failure: Option<io::Error>,
}

/// Pairs the events at the two ends of each opcode.
pub struct Steps {
    theory: Arc<Theory>,
    vocabulary: Arc<Vocabulary>,
    beginning: SymbolId,
    /// The event that began the opcode whose cost is not yet known. Nothing else is kept.
    begun: Option<Value>,
}

/// An opcode, and the frame as it found it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub pc: i64,
    pub op: i64,
    pub gas: U256,
    pub gas_cost: U256,
    pub mem_size: i64,
    /// Its top comes last.
    pub stack: Vec<U256>,
    pub depth: i64,
    pub return_data: Bytes,
    pub refund: i64,
    pub op_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary<'o> {
    state_root: B256,
    output: Bytes,
    gas_used: String,
    pass: bool,
    fork: &'o str,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'o str>,
}

impl Tracer {
    pub fn new(
        theory: Arc<Theory>,
        vocabulary: Arc<Vocabulary>,
        out: Box<dyn Write>,
    ) -> Result<Tracer, Diagnostic> {
        let lines = Lines { steps: Steps::new(theory, vocabulary)?, out, failure: None };
        Ok(Tracer(Rc::new(RefCell::new(lines))))
    }

    pub fn observe(&self, event: &Value) {
        let lines = &mut *self.0.borrow_mut();
        if let Some(step) = lines.steps.hear(event) {
            lines.write(&step);
        }
    }

    pub fn conclude(&self, fork: &Fork, outcome: &Outcome, pass: bool) -> Result<(), Diagnostic> {
        let (lines, receipt) = (&mut *self.0.borrow_mut(), outcome.receipt.as_ref());
        lines.write(&Summary {
            state_root: outcome.accounts.root(),
            output: receipt.map(|receipt| receipt.output.clone()).unwrap_or_default(),
            gas_used: format!("{:#x}", receipt.map(|receipt| receipt.gas_used.0.clone()).unwrap_or_default()),
            pass,
            fork: &fork.name,
            error: receipt
                .map_or_else(Some, |receipt| (!receipt.is_success).then_some(&receipt.status))
                .map(String::as_str),
        });
        let written = lines.failure.take().map_or_else(|| lines.out.flush(), Err);
        written.map_err(|error| Diagnostic::error(format!("cannot write the trace: {error}")))
    }
}

impl Steps {
    pub fn new(theory: Arc<Theory>, vocabulary: Arc<Vocabulary>) -> Result<Steps, Diagnostic> {
        let beginning = terms::symbol(&theory.signature, "Event", "beginning", 9)?;
        Ok(Steps { theory, vocabulary, beginning, begun: None })
    }

    /// The step that this event ends, if any.
    pub fn hear(&mut self, event: &Value) -> Option<Step> {
        if event.head() == self.beginning {
            self.begun = Some(event.clone());
            return None;
        }
        let step = self.step(self.begun.as_ref()?, event)?;
        self.begun = None;
        Some(step)
    }

    /// `None` if these are not the two ends of an opcode, as when a user's rule traces a term of its own.
    fn step(&self, begun: &Value, ended: &Value) -> Option<Step> {
        let signature = &self.theory.signature;
        let [opcode, byte, pc, gas, memory_size, stack, depth, return_data, refund] = begun.fields() else {
            return None;
        };
        let (left, failure) = match (terms::name(signature, ended.head()), ended.fields()) {
            ("ending", [left]) => (left, None),
            ("failing", [left, failure]) => (left, Some(print::brief(signature, failure))),
            _ => return None,
        };
        let tails = iter::successors(Some(stack), |stack| stack.fields().get(1));
        let words = tails.filter_map(|stack| self.vocabulary.read_word(stack.fields().first()?));
        let mut stack: Vec<U256> = words.collect();
        stack.reverse();
        let numbers = opcode.fields().iter().map(|number| print::brief(signature, number));
        let [gas, left] = [gas, left].map(|gas| terms::read_quantity(gas).map(|gas| gas.saturated_word()));
        Some(Step {
            pc: pc.as_small_int()?,
            op: byte.as_small_int()?,
            gas: gas?,
            gas_cost: gas?.saturating_sub(left?),
            mem_size: memory_size.as_small_int()?,
            stack,
            depth: depth.as_small_int()?,
            return_data: terms::read_bytes(return_data)?,
            refund: refund.as_small_int()?,
            op_name: iter::once(terms::name(signature, opcode.head()).to_owned()).chain(numbers).collect(),
            error: failure,
        })
    }
}

impl Lines {
    fn write(&mut self, line: &impl Serialize) {
        if self.failure.is_none() {
            let written = serde_json::to_writer(&mut self.out, line).map_err(io::Error::from);
            self.failure = written.and_then(|()| self.out.write_all(b"\n")).err();
        }
    }
}
