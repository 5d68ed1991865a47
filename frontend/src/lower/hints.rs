//! The attributes that speak to the prover.

use kcore::{Diagnostic, RuleHints, Smt, SymbolHints, Term, Unification, VariableId};

use super::Lowering;
use super::draft::{Draft, Node, Outcome, Variables};
use crate::definition::{Attributes, Connective, Key};

pub fn symbol_hints(attributes: &Attributes) -> SymbolHints {
    let text = |key| attributes.argument(key).map(str::to_owned);
    SymbolHints {
        logic: None,
        unification: attributes.argument(Key::Hook).and_then(Unification::from_hook),
        smt: text(Key::SmtHook).map(Smt::Interpreted).or(text(Key::Smtlib).map(Smt::Uninterpreted)),
        injective: attributes.has(Key::Injective),
        uninterpreted: attributes.has(Key::NoEvaluators),
        is_macro: attributes.is_macro(),
    }
}

/// The hints of the rule that `draft` has become, which has this left side and these variables.
pub fn rule_hints(draft: &Draft, left: &Term, variables: &Variables) -> Outcome<RuleHints> {
    let (attributes, matched) = (&draft.attributes, left.variables());
    let marked = |key: Key| -> Outcome<Vec<VariableId>> {
        let Some(attribute) = attributes.get(key) else { return Ok(Vec::new()) };
        let is_known = |name: &&str| draft.variables.values().any(|variable| variable.name == *name);
        if let Some(name) = attributes.list(key).find(|name| !is_known(name)) {
            return Err(Diagnostic::error(format!("this rule has no variable `{name}`")).at(attribute.span));
        }
        let is_marked = |id: &VariableId| {
            attribute.argument.is_empty() || attributes.list(key).any(|name| name == variables[*id].name)
        };
        Ok(matched.iter().copied().filter(is_marked).collect())
    };
    let is_existential = |id: &VariableId| variables[*id].name.starts_with('?') && !matched.contains(id);
    Ok(RuleHints {
        existentials: variables.ids().filter(is_existential).collect(),
        concrete: marked(Key::Concrete)?,
        symbolic: marked(Key::Symbolic)?,
        preserves_definedness: attributes.has(Key::PreservesDefinedness),
        smt_lemma: attributes.has(Key::SmtLemma),
        trusted: attributes.has(Key::Trusted),
    })
}

impl Lowering<'_> {
    /// A lemma marked `comm`, with the two arguments of its left side swapped.
    pub(super) fn commuted(&self, lemma: &Draft) -> Outcome<Option<Draft>> {
        let Some(attribute) = lemma.attributes.get(Key::Comm) else { return Ok(None) };
        let mut commuted = lemma.clone();
        let equation = commuted.body.equation_mut();
        let (mut left, right) = (equation.left(), equation.right());
        let is_commutative = match self.connective_of(&left) {
            Some(connective) => matches!(connective, Connective::Equals | Connective::And | Connective::Or),
            None => self.instances.iter().any(|((production, _), &symbol)| {
                left.symbol() == Some(symbol)
                    && self.definition.productions[*production].attributes.has(Key::Comm)
            }),
        };
        if !is_commutative || left.children.len() != 2 {
            return Err(Diagnostic::error("a `comm` lemma must have a commutative operator at its root")
                .at(left.span)
                .label(attribute.span, "remove this, or mark the operator `comm` too"));
        }
        if left.children[0] == left.children[1] {
            return Ok(None);
        }
        left.children.swap(0, 1);
        *equation = Node::rewrite(left, right);
        Ok(Some(commuted))
    }
}
