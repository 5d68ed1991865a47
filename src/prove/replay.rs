//! Runs the prover's candidate counterexamples on the interpreter.

use std::sync::Arc;

use kcore::builtin::Undefined;
use kcore::replay::{Replay, Replayed};
use kcore::{Diagnostic, SortId, SymbolKind, Theory, Value};
use kite_llvm::{Cause, Error, Failure, Interpreter, Stop};

use super::Specification;
use crate::World;

pub struct Replayer<'s>(pub &'s Specification);

impl Replayer<'_> {
    fn interpreter(&self) -> &Interpreter {
        let Specification { loaded, cache, interpreter } = self.0;
        interpreter.get_or_init(|| {
            let key = format!("replay {}", loaded.theory_key);
            kite_llvm::Compiler::new(Arc::new(loaded.compiled.theory.for_replay()), &key, cache.clone())
                .interpreter()
        })
    }
}

impl Replay for Replayer<'_> {
    fn evaluate(&mut self, term: &Value, sort: SortId) -> Result<Option<Value>, Diagnostic> {
        let (interpreter, theory) = (self.interpreter(), self.interpreter().theory());
        match interpreter.evaluate(term.clone(), sort, World::sealed()) {
            Ok(value) => Ok(Some(value)),
            Err(Error::Failed(failure)) if is_the_definitions(&failure, theory) => Ok(None),
            Err(error) => Err(error.diagnostic(theory)),
        }
    }

    fn run(&mut self, configuration: &Value, depth: u64) -> Result<Replayed, Diagnostic> {
        let (interpreter, theory) = (self.interpreter(), self.interpreter().theory());
        let refused = |error: Error| error.diagnostic(theory);
        let mut machine = interpreter.resume(configuration.clone(), World::sealed()).map_err(refused)?;
        match machine.run(Some(depth)) {
            Ok(Stop::Finished) => machine.configuration().map(Replayed::Finished).map_err(refused),
            Ok(Stop::OutOfFuel) => machine.configuration().map(Replayed::Paused).map_err(refused),
            Err(Error::Failed(failure)) if is_the_definitions(&failure, theory) => {
                Ok(Replayed::Failed(failure.diagnostic(theory)))
            }
            Err(error) => Err(refused(error)),
        }
    }
}

/// Whether the call has no value by the definition, and not just for the interpreter: that has limits, no
/// outside world here, and nothing to go on where a function's value is left open.
fn is_the_definitions(failure: &Failure, theory: &Theory) -> bool {
    match failure.cause {
        Cause::NoMatch => {
            let function = &theory.signature.symbols[failure.call.head()];
            function.kind == SymbolKind::Function { total: false }
                && function.hints.logic.is_none()
                && !function.hints.uninterpreted
        }
        Cause::Undefined(reason) => !matches!(
            reason,
            Undefined::IntTooLarge
                | Undefined::TooManyBytes
                | Undefined::ListTooLong
                | Undefined::UnsupportedFloatFormat
                | Undefined::Sealed
        ),
        Cause::TooDeep => false,
    }
}
