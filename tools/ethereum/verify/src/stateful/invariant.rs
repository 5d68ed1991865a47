//! Evaluates an invariant in a symbolic state, to check it or to assume it.

use std::rc::Rc;

use alloy_json_abi::Function;
use kcore::Diagnostic;
use kite_specs::form::Expression;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::Term;

use super::explorer::Explorer;
use super::paths::{Gap, Path, Paths, Stop};
use crate::names::Ending;

#[derive(Clone, Copy)]
pub enum Invariant<'p> {
    /// That of a test contract, which must not revert.
    Function(&'p Function),
    /// That of a monitor.
    Formula(&'p Expression),
}

impl Path {
    /// As in forge, any revert fails an invariant.
    pub fn fails_invariant(&self) -> bool {
        matches!(self.stop, Stop::Ended(Ending::Reverted | Ending::Violated))
    }
}

impl Explorer<'_, '_> {
    pub fn run_invariant(&mut self, state: &State, invariant: &Function) -> Result<Paths, Diagnostic> {
        let request = self.algebra().value(&self.names.call(invariant.selector().as_slice()));
        let mut is_exposed = false;
        let mut paths = self.finish(&self.idle(state), &request, |_, state, is_static| {
            is_exposed |= !is_static;
            Ok(state)
        })?;
        if is_exposed {
            paths.gap = Some(Gap::Obstacle(
                "the invariant itself calls unknown code, which may call back".to_owned(),
            ));
        }
        Ok(paths)
    }

    pub fn formula(&mut self, state: &State, formula: &Expression) -> Result<Term, Diagnostic> {
        let lens = self.lens.clone().ok_or_else(|| Diagnostic::error("a formula needs a monitor"))?;
        self.rewriter.enter(&state.path);
        Ok(lens.value(&mut self.rewriter, &state.term, formula, &[])?)
    }

    /// Whether it certainly does.
    pub fn holds(&mut self, state: &State, invariant: Invariant) -> Result<bool, Diagnostic> {
        Ok(match invariant {
            Invariant::Function(function) => {
                let paths = self.run_invariant(state, function)?;
                self.all_pass(&paths)
            }
            Invariant::Formula(formula) => {
                let formula = self.formula(state, formula)?;
                self.entails(state, &formula)
            }
        })
    }

    /// Whether it certainly holds, given its paths.
    pub fn all_pass(&mut self, paths: &Paths) -> bool {
        let mut failures = paths.found.iter().filter(|path| path.fails_invariant());
        paths.gap.is_none() && !failures.any(|path| self.is_possible(&path.state))
    }

    /// A formula that is true wherever the invariant holds, with the paths that it was read from.
    pub fn condition(&mut self, state: &State, invariant: Invariant) -> Result<(Term, Paths), Diagnostic> {
        let invariant = match invariant {
            Invariant::Function(function) => function,
            Invariant::Formula(formula) => return Ok((self.formula(state, formula)?, Paths::default())),
        };
        // A path that fixes a variable replaces it, so the values say what it has become.
        let variables: Rc<[Term]> = self.idle(state).term.variables().into();
        let paths = self.run_invariant(&State { values: variables.clone(), ..state.clone() }, invariant)?;
        let (algebra, known) = (self.algebra(), state.path.conjuncts());
        let cases =
            paths.found.iter().filter(|path| !path.fails_invariant()).map(|Path { state, .. }| {
                let equations = variables
                    .iter()
                    .zip(&*state.values)
                    .map(|(variable, value)| algebra.equal(variable, value));
                algebra
                    .all(state.path.conjuncts().into_iter().filter(|it| !known.contains(it)).chain(equations))
            });
        Ok((if paths.gap.is_none() { algebra.any(cases) } else { Term::TRUE }, paths))
    }
}
