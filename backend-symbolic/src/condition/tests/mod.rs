//! The solver's certain answers are held to the builtins, on generated formulas and on chosen ones.

mod examples;
mod generate;
mod portfolio;
mod soundness;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use kcore::{Hook, SortId, SymbolId, Theory, Value};
use kite_frontend::{Backend, Options};

use super::{Limits, PathCondition, Solver};
use crate::algebra::Algebra;
use crate::term::Term;

static THEORY: LazyLock<Arc<Theory>> = LazyLock::new(|| {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/condition/tests/theory.k");
    let compilation =
        kite_frontend::compile(&path, &Options { backend: Backend::Symbolic, ..Options::default() }, None);
    compilation.compiled.unwrap_or_else(|| panic!("{:?}", compilation.diagnostics)).theory
});

fn sort(name: &str) -> SortId {
    THEORY.signature.find_sort(name).expect(name)
}

fn symbol(name: &str) -> SymbolId {
    THEORY.signature.find_symbol(name).expect(name)
}

/// A meaning for the functions of the theory.
fn function(id: SymbolId, arguments: &[Value]) -> Option<Value> {
    (id == symbol("scramble") || id == symbol("weigh"))
        .then(|| Value::from((arguments[0].hash_code() % 7) as i64))
}

struct Bench {
    algebra: Algebra,
    solver: Solver,
}

impl Bench {
    fn new(limits: Limits) -> Bench {
        let algebra = Algebra::new(&THEORY);
        algebra.assume_ideal_hashes();
        Bench { solver: Solver::new(&algebra, limits), algebra }
    }

    fn apply(&self, hook: Hook, sort: SortId, arguments: &[&Term]) -> Term {
        let arguments: Vec<Term> = arguments.iter().copied().cloned().collect();
        self.algebra.plain().builtin(hook, sort, &arguments).term
    }

    fn assuming<'t>(&self, formulas: impl IntoIterator<Item = &'t Term>) -> PathCondition {
        let mut condition = PathCondition::default();
        formulas.into_iter().for_each(|formula| condition.assume(&self.algebra, formula));
        condition
    }
}
