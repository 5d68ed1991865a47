//! A theory's rules, arranged for symbolic rewriting. It holds no terms, so threads can share it.

use std::sync::OnceLock;

use kcore::matching::SortHeads;
use kcore::{Diagnostic, RuleId, RuleKind, SymbolId, Table, Term, Theory};
use rustc_hash::FxHashSet;

use super::program::Program;

pub struct Rules<'t> {
    pub theory: &'t Theory,
    pub(crate) heads: SortHeads<'t>,
    pub(crate) steps: Program,
    symbols: Table<SymbolId, Equations>,
    /// In the order in which they are tried.
    pub(crate) lemmas: Vec<RuleId>,
}

/// What is worked out for a symbol when it is first called.
#[derive(Default)]
struct Equations {
    rules: Vec<RuleId>,
    program: OnceLock<Result<Program, Diagnostic>>,
    is_recursive: OnceLock<bool>,
}

impl<'t> Rules<'t> {
    pub fn new(theory: &'t Theory) -> Result<Rules<'t>, Diagnostic> {
        let heads = SortHeads::new(&theory.signature);
        let mut symbols: Table<_, _> = theory.signature.symbols.ids().map(|_| Equations::default()).collect();
        let (mut steps, mut lemmas) = (Vec::new(), Vec::new());
        let mut ordered: Vec<RuleId> = theory.rules.ids().collect();
        ordered.sort_by_key(|&rule| theory.rules[rule].priority);
        for rule in ordered {
            match theory.rules[rule].kind {
                RuleKind::Step => steps.push(rule),
                RuleKind::Equation(symbol) => symbols[symbol].rules.push(rule),
                RuleKind::Simplification => lemmas.push(rule),
            }
        }
        let steps = Program::steps(theory, &heads, &steps)?;
        Ok(Rules { theory, heads, steps, symbols, lemmas })
    }

    pub(crate) fn equations(&self, symbol: SymbolId) -> &[RuleId] {
        &self.symbols[symbol].rules
    }

    pub(crate) fn program(&self, symbol: SymbolId) -> Result<&Program, Diagnostic> {
        let Equations { rules, program, .. } = &self.symbols[symbol];
        let program = program.get_or_init(|| Program::equations(self.theory, &self.heads, symbol, rules));
        program.as_ref().map_err(Diagnostic::clone)
    }

    /// Whether evaluating a call of `symbol` can call it again.
    pub(crate) fn is_recursive(&self, symbol: SymbolId) -> bool {
        *self.symbols[symbol].is_recursive.get_or_init(|| {
            let (mut called, mut pending) = (FxHashSet::default(), vec![symbol]);
            while let Some(caller) = pending.pop() {
                let rules = self.equations(caller).iter().map(|&rule| &self.theory.rules[rule]);
                for term in rules.flat_map(|rule| rule.requires.iter().chain([&rule.right])) {
                    term.walk(&mut |part| match part {
                        Term::Apply(callee, _) if called.insert(*callee) => pending.push(*callee),
                        _ => {}
                    });
                }
            }
            called.contains(&symbol)
        })
    }
}
