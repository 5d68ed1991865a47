//! The values that terms can take under a path condition, one model after another.

use kcore::{SortId, SymbolId, Value};

use super::{Halting, Rewriter};
use crate::algebra::Substitution;
use crate::condition::PathCondition;
use crate::term::Term;

pub struct Instances {
    path: PathCondition,
    terms: Vec<Term>,
    variables: Vec<Term>,
}

impl Instances {
    pub fn new(path: PathCondition, terms: Vec<Term>) -> Instances {
        let mut variables: Vec<Term> = terms.iter().flat_map(Term::variables).collect();
        variables.sort();
        variables.dedup();
        Instances { path, terms, variables }
    }

    /// The terms under a model that seems to satisfy the path condition, and differs from the earlier ones in
    /// some number. An error is about this model alone, unless it is a limit.
    pub fn next(&mut self, rewriter: &mut Rewriter) -> Option<Halting<Vec<Term>>> {
        let (model, algebra) = (self.model(rewriter)?, rewriter.algebra.clone());
        let is_number = |term: &&Term| term.sort() == SortId::INT || algebra.width(term.sort()) > 0;
        let same =
            self.variables.iter().filter(is_number).map(|number| algebra.equal(number, &model[number]));
        self.path.assume(&algebra, &algebra.not(&algebra.all(same)));
        rewriter.enter(&PathCondition::default());
        Some(self.terms.iter().map(|term| rewriter.instantiate(term, &model)).collect())
    }

    fn model(&self, rewriter: &mut Rewriter) -> Option<Substitution> {
        let (rules, limits, mut evaluator) = (rewriter.rules, rewriter.limits, None);
        let mut functions = |symbol: SymbolId, arguments: &[Value]| {
            evaluator
                .get_or_insert_with(|| Rewriter::evaluator(rules, &limits))
                .value_of_call(symbol, arguments)
        };
        let values = rewriter.solver.model(&self.path, &self.variables, &mut functions)?;
        let values = values.iter().map(|value| rewriter.algebra.value(value));
        Some(self.variables.iter().cloned().zip(values).collect())
    }
}
