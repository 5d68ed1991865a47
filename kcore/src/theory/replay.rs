//! A prover's theory as an interpreter can run it.

use super::{Logic, Rule, RuleKind, Signature, SortId, Symbol, SymbolId, SymbolKind, Term, Theory};
use crate::Hook;

/// The symbols that make a run fail, where a rule has an outcome that only a prover can find.
struct Guards {
    bottom: SymbolId,
    and_then: SymbolId,
    or_else: SymbolId,
}

impl Theory {
    /// The same theory, with the same ids, but a run fails on a call of a [`Logic::Bottom`] symbol wherever
    /// it would have to choose a value, decide a quantifier or go on against an `ensures`.
    pub fn for_replay(&self) -> Theory {
        let mut theory = self.clone();
        let is_open = |rule: &&mut Rule| {
            rule.kind != RuleKind::Simplification
                && (rule.ensures.is_some() || has_unknowns(rule, &rule.right))
                || rule.requires.as_ref().is_some_and(|requires| has_unknowns(rule, requires))
        };
        let mut guards = None;
        for rule in theory.rules.values_mut().filter(is_open) {
            guards.get_or_insert_with(|| Guards::declare(&mut theory.signature)).close(rule);
        }
        theory
    }
}

impl Guards {
    fn declare(signature: &mut Signature) -> Guards {
        let mut bottom = Symbol::new("#Bottom", SymbolKind::Function { total: false }, vec![], SortId::BOOL);
        bottom.hints.logic = Some(Logic::Bottom);
        let [and_then, or_else] = [Hook::BoolAndThen, Hook::BoolOrElse].map(|hook| {
            let (kind, arguments) = (SymbolKind::Builtin(hook), vec![SortId::BOOL; 2]);
            signature.symbols.push(Symbol::new(hook.name(), kind, arguments, SortId::BOOL))
        });
        Guards { bottom: signature.symbols.push(bottom), and_then, or_else }
    }

    fn close(&self, rule: &mut Rule) {
        let fail = || Term::constant(self.bottom);
        let known = |rule: &Rule, term: Term| if has_unknowns(rule, &term) { fail() } else { term };
        let requires = rule.requires.take().map(|requires| known(rule, requires));
        let mut ensures = rule.ensures.take().map(|ensures| known(rule, ensures));
        if has_unknowns(rule, &rule.right) {
            (rule.right, ensures) = (built(&rule.left), Some(fail()));
        }
        let check = ensures.map(|ensures| Term::Apply(self.or_else, vec![ensures, fail()]));
        let conditions = requires.into_iter().chain(check);
        rule.requires = conditions.reduce(|first, second| Term::Apply(self.and_then, vec![first, second]));
        rule.hints.existentials.clear();
    }
}

/// Whether `term` has a variable that the left side of `rule` does not bind.
fn has_unknowns(rule: &Rule, term: &Term) -> bool {
    let bound = rule.left.variables();
    term.variables().iter().any(|variable| !bound.contains(variable))
}

/// An expression for what `pattern` matches.
fn built(pattern: &Term) -> Term {
    match pattern {
        Term::As(_, name) => Term::Variable(*name),
        Term::Apply(symbol, arguments) => Term::Apply(*symbol, arguments.iter().map(built).collect()),
        Term::Variable(_) | Term::Literal(_) => pattern.clone(),
    }
}
