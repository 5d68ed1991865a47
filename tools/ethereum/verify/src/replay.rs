//! Runs a test on compiled code, with real gas and real hashes, to see whether it fails for some values.

use std::fmt;

use alloy_dyn_abi::JsonAbiExt;
use kcore::builtin::World;
use kcore::value::List;
use kcore::{Diagnostic, SortId, SymbolId, Value, print};
use kite_llvm::{Interpreter, Machine};
use serde::Serialize;

use crate::Test;
use crate::deployment::Deployment;
use crate::names::{Ending, Names};
use crate::witness::Witness;

pub struct Replayer {
    interpreter: Interpreter,
    names: Names,
}

/// A run in which a test fails.
#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    pub witness: Witness,
    pub arguments: Vec<(String, String)>,
    /// The definition's word for how it failed.
    pub ending: String,
}

impl Replayer {
    /// The file to lay over the definition.
    pub const MODULE: &str = "evm/foundry/foundry.md";

    pub fn new(interpreter: Interpreter) -> Result<Replayer, Diagnostic> {
        Ok(Replayer { names: Names::of(interpreter.theory())?, interpreter })
    }

    /// `None` if the test does not fail.
    pub(crate) fn replay(
        &self,
        test: &Test,
        deployment: &Deployment,
        witness: Witness,
    ) -> Result<Option<Violation>, Diagnostic> {
        let (names, signature) = (&self.names, &self.interpreter.theory().signature);
        // Every request replaces this first one before a rule sees it.
        let mut machine = self.explain(self.interpreter.start(vec![names.call(&[])], World::sealed()))?;
        let answers =
            List::from_items(SymbolId::LIST, witness.choices.iter().map(|choice| choice.value.term(names)));
        let cells =
            deployment.cells(names, signature, |term| self.explain(machine.evaluate(term, SortId::KITEM)))?;
        for (cell, content) in cells.into_iter().chain([(names.answers, answers.into())]) {
            self.explain(machine.set_cell(cell, content))?;
        }
        for (_, request) in deployment.requests(names) {
            if names.ending(self.make(&mut machine, request)?.head()) != Some(Ending::Returned) {
                return Ok(None);
            }
        }
        let ending = self.make(&mut machine, names.call(&witness.input))?;
        if !names.ending(ending.head()).is_some_and(|ending| test.kind.is_failed_by(ending)) {
            return Ok(None);
        }
        let values = test.function.abi_decode_input(&witness.input[4..]).unwrap_or_default();
        let arguments = test
            .function
            .inputs
            .iter()
            .zip(values)
            .map(|(input, value)| (input.name.clone(), format!("{value:?}")));
        Ok(Some(Violation {
            arguments: arguments.collect(),
            ending: print::brief(signature, &ending),
            witness,
        }))
    }

    /// The first item of `<k>` once no rule applies.
    fn make(&self, machine: &mut Machine, request: Value) -> Result<Value, Diagnostic> {
        let k = self.names.evm.k;
        self.explain(machine.set_cell(k, Value::sequence([request])))?;
        self.explain(machine.run(None))?;
        let k = self.explain(machine.cell(k))?;
        Ok(k.items().next().unwrap_or(&k).clone())
    }

    fn explain<T>(&self, result: Result<T, kite_llvm::Error>) -> Result<T, Diagnostic> {
        result.map_err(|error| error.diagnostic(self.interpreter.theory()))
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.arguments.iter().try_for_each(|(name, value)| writeln!(out, "{name} = {value}"))?;
        writeln!(out, "{}", self.ending)
    }
}
