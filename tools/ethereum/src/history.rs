//! Gathers the deeds that the definition's history module reports into the calls of a run.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, U256};
use kcore::{Diagnostic, SymbolId, Theory, Value, print};

use crate::Log;
use crate::terms::{self, Vocabulary};

/// The file to lay over a definition, after any others, for a [`Historian`] to hear of its runs.
pub const HISTORY_MODULE: &str = "evm/history.md";

/// How many instructions one history has at most.
const LONGEST: usize = 1 << 25;

#[derive(Clone, Debug, Default)]
pub struct History {
    /// In the order in which they begin. Those that were undone are among them.
    pub calls: Vec<Call>,
    /// What the code hashed.
    pub preimages: BTreeMap<B256, Bytes>,
}

/// A message, and what came of it.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// The opcode that sent it. A transaction counts as `CALL` or `CREATE`.
    pub opcode: String,
    pub is_creation: bool,
    /// An index among the calls.
    pub parent: Option<usize>,
    /// How many calls it is within.
    pub depth: usize,
    pub from: Address,
    /// The account whose code is called, or that is created.
    pub to: Address,
    /// The account that the code runs as.
    pub address: Address,
    pub value: U256,
    /// For a creation, the init code.
    pub input: Bytes,
    pub gas: u64,
    pub gas_used: u64,
    /// The definition's name for how its frame halted. `None` if it had no frame, or the run ended within it.
    pub status: Option<String>,
    pub is_success: bool,
    /// For a creation that succeeds, the new code.
    pub output: Bytes,
    pub code: Bytes,
    /// The program counter of each instruction that it began, within the history's limit.
    pub path: Vec<u32>,
    /// Each with the number of instructions that had been begun.
    pub actions: Vec<(usize, Action)>,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// An index among the calls.
    Call(usize),
    Log(Log),
    Store {
        slot: U256,
        old: U256,
        new: U256,
    },
    SelfDestruct {
        heir: Address,
        amount: U256,
    },
}

/// The way to one instruction of a call.
#[derive(Clone, Debug, Default)]
pub struct Trail {
    pub input: Bytes,
    /// Program counters, the latest first.
    pub path: Vec<u32>,
}

/// The machine's world and its host each hold a clone.
#[derive(Clone)]
pub struct Historian(Rc<RefCell<Notes>>);

struct Notes {
    theory: Arc<Theory>,
    vocabulary: Vocabulary,
    stepped: SymbolId,
    history: History,
    length: usize,
    /// The calls that have not ended, from the outermost.
    open: Vec<(usize, Stage)>,
    opcode: SymbolId,
    borrowed: Option<Address>,
    /// One copy of each.
    codes: HashSet<Bytes>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Sent,
    Running,
    /// It runs, and no code waits for its answer.
    RunningUnsent,
    Exited,
}

impl Historian {
    pub fn new(theory: &Arc<Theory>) -> Result<Historian, Diagnostic> {
        Ok(Historian(Rc::new(RefCell::new(Notes {
            vocabulary: Vocabulary::of(theory)?,
            stepped: terms::symbol(&theory.signature, "Deed", "stepped", 2)?,
            theory: theory.clone(),
            history: History::default(),
            length: 0,
            open: Vec::new(),
            opcode: SymbolId::EMPTY,
            borrowed: None,
            codes: HashSet::new(),
        }))))
    }

    /// Terms that other modules trace are passed over.
    pub fn observe(&self, event: &Value) {
        self.0.borrow_mut().hear(event);
    }

    /// How this code last came to `pc`, by at most `length` instructions.
    pub fn trail(&self, code: &[u8], pc: u32, length: usize) -> Option<Trail> {
        let notes = self.0.borrow();
        let mut calls = notes.history.calls.iter().rev().filter(|call| call.code[..] == *code);
        let (call, step) =
            calls.find_map(|call| Some((call, call.path.iter().rposition(|&at| at == pc)?)))?;
        let path = call.path[..=step].iter().rev().take(length).copied().collect();
        Some(Trail { input: call.input.clone(), path })
    }

    /// What has happened since the last time.
    pub fn take(&self) -> History {
        let notes = &mut *self.0.borrow_mut();
        notes.length = 0;
        notes.open.clear();
        notes.codes.clear();
        std::mem::take(&mut notes.history)
    }
}

fn gas(term: &Value) -> Option<u64> {
    Some(terms::read_quantity(term)?.saturated())
}

fn amount(term: &Value) -> Option<U256> {
    U256::try_from_le_slice(&terms::read_quantity(term)?.0.to_le_bytes())
}

impl Notes {
    fn hear(&mut self, event: &Value) -> Option<()> {
        if let ([opcode, pc], true) = (event.fields(), event.head() == self.stepped) {
            (self.opcode, self.borrowed) = (opcode.head(), None);
            self.length += 1;
            if self.length <= LONGEST {
                self.running()?.path.push(pc.as_small_int()?.try_into().ok()?);
            }
            return Some(());
        }
        let (theory, vocabulary) = (self.theory.clone(), &self.vocabulary);
        let symbols = &theory.signature.symbols;
        if symbols[event.head()].sort != symbols[self.stepped].sort {
            return None;
        }
        let (word, address) = (|term| vocabulary.read_word(term), |term| vocabulary.read_address(term));
        match (terms::name(&theory.signature, event.head()), event.fields()) {
            ("borrowed", [from]) => self.borrowed = address(from),
            ("hashed", [bytes, hash]) => {
                self.history.preimages.insert(word(hash)?.into(), terms::read_bytes(bytes)?);
            }
            ("stored", [slot, old, new]) => {
                self.act(Action::Store { slot: word(slot)?, old: word(old)?, new: word(new)? })?;
            }
            ("emitted", _) => self.act(Action::Log(vocabulary.read_log(event)?))?,
            ("bequeathed", [heir, wei]) => {
                self.act(Action::SelfDestruct { heir: address(heir)?, amount: amount(wei)? })?;
            }
            ("sent", [from, to, wei, input, offer]) => {
                let opcode = terms::name(&theory.signature, self.opcode).to_owned();
                let (from, address, value) = (address(from)?, address(to)?, amount(wei)?);
                let (to, input, gas) =
                    (self.borrowed.unwrap_or(address), terms::read_bytes(input)?, gas(offer)?);
                let is_creation = opcode.starts_with("CREATE");
                self.begin(Call {
                    opcode,
                    is_creation,
                    from,
                    to,
                    address,
                    value,
                    input,
                    gas,
                    ..Call::default()
                });
            }
            ("entered", fields) => self.enter(fields)?,
            ("exited", [status, output, left]) => {
                self.exit(status, terms::read_bytes(output)?, gas(left)?)?
            }
            ("answered", [result, data]) => {
                self.answer(!word(result)?.is_zero(), terms::read_bytes(data)?)?
            }
            _ => {}
        }
        Some(())
    }

    fn running(&mut self) -> Option<&mut Call> {
        let &(index, _) =
            self.open.iter().rfind(|(_, stage)| matches!(stage, Stage::Running | Stage::RunningUnsent))?;
        Some(&mut self.history.calls[index])
    }

    fn act(&mut self, action: Action) -> Option<()> {
        let call = self.running()?;
        call.actions.push((call.path.len(), action));
        Some(())
    }

    fn begin(&mut self, call: Call) {
        let (index, parent) = (self.history.calls.len(), self.open.last().map(|&(index, _)| index));
        if let Some(parent) = parent.map(|parent| &mut self.history.calls[parent]) {
            parent.actions.push((parent.path.len(), Action::Call(index)));
        }
        self.history.calls.push(Call { parent, depth: self.open.len(), ..call });
        self.open.push((index, Stage::Sent));
    }

    fn enter(&mut self, fields: &[Value]) -> Option<()> {
        let [caller, address, value, input, code, offer, creates] = fields else { return None };
        let (caller, address) =
            (self.vocabulary.read_address(caller)?, self.vocabulary.read_address(address)?);
        let is_creation = creates.as_bool()?;
        let is_sent = self.open.last().is_some_and(|&(index, stage)| {
            stage == Stage::Sent && self.history.calls[index].is_creation == is_creation
        });
        if !is_sent {
            let (opcode, input) = if is_creation { ("CREATE", code) } else { ("CALL", input) };
            let (opcode, input) = (opcode.to_owned(), terms::read_bytes(input)?);
            self.begin(Call { opcode, is_creation, to: address, address, input, ..Call::default() });
        }
        let (index, stage) = self.open.last_mut()?;
        *stage = if is_sent { Stage::Running } else { Stage::RunningUnsent };
        let call = &mut self.history.calls[*index];
        // An extension may have changed who sends the message, and so where a creation goes.
        if call.to == call.address {
            (call.from, call.to) = (caller, address);
        }
        (call.address, call.value, call.gas) = (address, self.vocabulary.read_word(value)?, gas(offer)?);
        let code = code.as_bytes()?;
        call.code = self.codes.get(code).cloned().unwrap_or_else(|| Bytes::copy_from_slice(code));
        self.codes.insert(call.code.clone());
        Some(())
    }

    /// A frame that halts while it waits for an answer never gets it.
    fn exit(&mut self, status: &Value, output: Bytes, left: u64) -> Option<()> {
        while matches!(self.open.last()?.1, Stage::Sent | Stage::Exited) {
            self.open.pop();
        }
        let (index, stage) = self.open.pop()?;
        if stage == Stage::Running {
            self.open.push((index, Stage::Exited));
        }
        let call = &mut self.history.calls[index];
        call.status = Some(print::brief(&self.theory.signature, status));
        (call.is_success, call.output) = (status.head() == self.vocabulary.success, output);
        call.gas_used = call.gas.saturating_sub(left);
        Some(())
    }

    fn answer(&mut self, is_success: bool, output: Bytes) -> Option<()> {
        let (index, stage) = self.open.pop_if(|(_, stage)| matches!(stage, Stage::Sent | Stage::Exited))?;
        if stage == Stage::Sent {
            let call = &mut self.history.calls[index];
            (call.is_success, call.output) = (is_success, output);
        }
        Some(())
    }
}
