//! The names that the verifier shares with the definition.

use alloy_primitives::Bytes;
use kcore::{CellId, Diagnostic, SortId, SymbolId, Theory, Value};
use kite_ethereum::Fork;
use kite_ethereum::terms::{self, Vocabulary};

use crate::stateful::Requests;

pub struct Names {
    pub evm: Vocabulary,
    pub requests: Requests,
    pub word: SortId,
    pub choices: CellId,
    pub answers: CellId,
    pub interfaces: CellId,
    pub internal_reverts: CellId,
    /// What monitors have emitted, in a proof that has any.
    pub events: Option<CellId>,
    pub interface: SymbolId,
    pub entry: SymbolId,
    pub fixed_part: SymbolId,
    pub list_part: SymbolId,
    pub loose_part: SymbolId,
    deploy_test: SymbolId,
    pub call_test: SymbolId,
    forks: Vec<Fork>,
    endings: [(SymbolId, Ending); 5],
}

/// How a request ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned,
    /// For another reason than a failed assertion.
    Reverted,
    /// An assumption was false.
    Discarded,
    Violated,
    /// It called a cheatcode that has no rule.
    Unsupported,
}

impl Ending {
    /// Whether the call ran to its end, so that a formula can be judged on its events.
    pub fn is_complete(self) -> bool {
        matches!(self, Ending::Returned | Ending::Reverted)
    }
}

impl Names {
    pub fn of(theory: &Theory) -> Result<Names, Diagnostic> {
        let (signature, evm) = (&theory.signature, Vocabulary::of(theory)?);
        let ending = |name, arity| terms::symbol(signature, "Ending", name, arity);
        Ok(Names {
            word: signature.symbols[evm.word].sort,
            evm,
            requests: Requests::of(theory)?,
            choices: terms::cell(theory, "choices")?,
            answers: terms::cell(theory, "answers")?,
            interfaces: terms::cell(theory, "interfaces")?,
            internal_reverts: terms::cell(theory, "internalReverts")?,
            events: terms::cell(theory, "events").ok(),
            interface: terms::symbol(signature, "Interface", "interface", 5)?,
            fixed_part: terms::symbol(signature, "Part", "fixedPart", 1)?,
            list_part: terms::symbol(signature, "Part", "listPart", 1)?,
            loose_part: terms::symbol(signature, "Part", "loosePart", 0)?,
            entry: terms::symbol(signature, "Entry", "entry", 4)?,
            deploy_test: terms::symbol(signature, "Request", "deployTest", 1)?,
            call_test: terms::symbol(signature, "Request", "callTest", 1)?,
            forks: Fork::all(signature),
            endings: [
                (ending("returned", 1)?, Ending::Returned),
                (ending("reverted", 1)?, Ending::Reverted),
                (ending("discarded", 0)?, Ending::Discarded),
                (ending("violated", 1)?, Ending::Violated),
                (ending("unsupported", 1)?, Ending::Unsupported),
            ],
        })
    }

    pub fn ending(&self, head: SymbolId) -> Option<Ending> {
        self.endings.iter().find(|(symbol, _)| *symbol == head).map(|(_, ending)| *ending)
    }

    pub fn deployment(&self, init_code: &Bytes) -> Value {
        Value::node(self.deploy_test, [Value::bytes(init_code)])
    }

    pub fn call(&self, input: &[u8]) -> Value {
        Value::node(self.call_test, [Value::bytes(input)])
    }

    /// The cell of the fork, and what it holds for the fork of this name.
    pub fn fork(&self, name: &str) -> Result<(CellId, Value), Diagnostic> {
        Ok((self.evm.fork, Value::constant(Fork::find(&self.forks, name)?.symbol)))
    }
}
