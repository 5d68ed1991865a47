//! Calls and runs on values, within limits and with no code to compile first.

use kcore::builtin::{Standalone, World};
use kcore::{Diagnostic, SymbolId, Value};

use super::{Branch, Final, Lemmas, Limit, Limits, Purpose, Rewriter, Rules, Start};
use crate::term::Term;

/// The limits count from when it is made. It is of no use after an error.
pub struct Ground<'r>(Rewriter<'r>);

impl<'r> Ground<'r> {
    pub fn new(rules: &'r Rules<'r>, world: World, limits: &Limits) -> Ground<'r> {
        let purpose = Purpose::Run(Standalone { signature: &rules.theory.signature, world });
        Ground(Rewriter::new(rules, purpose, Lemmas::None, limits))
    }

    /// The value of a call with well-sorted arguments, or why it has none. The outer error is a limit.
    pub fn call(
        &mut self,
        function: SymbolId,
        arguments: &[Value],
    ) -> Result<Result<Value, Diagnostic>, Diagnostic> {
        let rewriter = &mut self.0;
        rewriter.check_limits()?;
        rewriter.obligations.clear();
        let arguments: Vec<Term> = arguments.iter().map(|value| rewriter.algebra.value(value)).collect();
        let result = rewriter.apply(function, &arguments)?;
        Ok(match rewriter.obligations.iter().find(|obligation| !obligation.condition.is_true()) {
            Some(obligation) => Err(rewriter.undefined(obligation)),
            None => result.to_value().ok_or_else(|| Diagnostic::error("the rules do not give it a value")),
        })
    }

    /// The configuration in which no rule applies. There is one argument for each configuration variable.
    pub fn run(mut self, arguments: Vec<Value>) -> Result<Value, Diagnostic> {
        let run = self.0.run(Start::Arguments(arguments), self.0.limits.steps, None)?;
        match run.branches.into_iter().next() {
            _ if run.out_of_fuel => Err(Diagnostic::error(Limit::Steps.to_string())),
            Some(Branch { warning: Some(failure), .. }) => Err(Diagnostic::error(failure.message)),
            Some(Branch { configuration: Final::Ground(configuration), .. }) => Ok(configuration),
            _ => Err(Diagnostic::error("the run does not end in a configuration of values")),
        }
    }
}
