//! Calls, steps and runs on values, within limits and with no code to compile first.

use std::rc::Rc;

use kcore::builtin::{Standalone, World};
use kcore::{Diagnostic, SymbolId, SymbolKind, Value};

use super::limits::with_room;
use super::{
    Branch, Event, Final, Halting, Lemmas, Limit, Limits, Purpose, Rewriter, Rules, Start, State, Step,
    Successor,
};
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

/// The value of a term without variables, by the equations alone.
pub fn evaluate(rules: &Rules, term: &kcore::Term, limits: &Limits) -> Option<Value> {
    let mut rewriter = Rewriter::evaluator(rules, limits);
    let (value, domain) = rewriter.with_domain(|this| this.build(term, &[] as &[Term])).ok()?;
    value.to_value().filter(|_| domain.is_true())
}

/// The results of every rule of the best priority that applies, with `None` for one that fails.
pub fn successors(rules: &Rules, configuration: &Value) -> Vec<Option<Value>> {
    let mut rewriter = Rewriter::evaluator(rules, &Limits::default());
    let mut state = State::new(rewriter.algebra.value(configuration), Rc::new([]));
    let result = |Successor { event, state }| match event {
        Event::Stuck => None,
        Event::Applied { .. } => Some(state.term.to_value()),
        Event::Case | Event::Undefined(_) => Some(None),
    };
    match rewriter.step(&mut state, false) {
        Ok(Step::Moved(_)) => vec![state.term.to_value()],
        Ok(Step::Branched(successors)) => successors.into_iter().filter_map(result).collect(),
        Err(_) => vec![None],
    }
}

impl<'r> Rewriter<'r> {
    /// A rewriter for ground terms, which takes nothing on trust.
    pub(crate) fn evaluator(rules: &'r Rules<'r>, limits: &Limits) -> Rewriter<'r> {
        Rewriter::new(rules, Purpose::Proof, Lemmas::None, limits)
    }

    pub(crate) fn value_of_call(&mut self, symbol: SymbolId, arguments: &[Value]) -> Option<Value> {
        let arguments: Vec<Term> = arguments.iter().map(|argument| self.algebra.value(argument)).collect();
        let (value, domain) = self.with_domain(|this| this.apply(symbol, &arguments)).ok()?;
        value.to_value().filter(|_| domain.is_true())
    }

    /// A value as a term, with the calls in it evaluated.
    pub fn evaluate_value(&mut self, value: &Value) -> Halting<Term> {
        if matches!(self.signature().symbols[value.head()].kind, SymbolKind::Head(_)) {
            return Ok(self.algebra.value(value));
        }
        let fields = value.fields().iter().map(|field| with_room(|| self.evaluate_value(field)));
        let fields = fields.collect::<Halting<Vec<_>>>()?;
        self.apply(value.head(), &fields)
    }
}
