//! Terms that a tool wants to evaluate. Each becomes a function of its variables.

use kcore::{Diagnostic, SymbolId, SymbolKind};
use serde::{Deserialize, Serialize};

use super::Lowering;
use super::draft::{Draft, Head, Node, Outcome};
use super::lambdas::free_variables;
use super::translate::{Position, Translator};
use crate::definition::Term;

#[derive(Debug, Serialize, Deserialize)]
pub struct TermFunction {
    /// It has one more argument than it has parameters if the term reads cells.
    pub symbol: SymbolId,
    /// The names of the term's variables.
    pub parameters: Vec<String>,
}

impl Lowering<'_> {
    pub(super) fn define_term(&mut self, term: &Term) -> Outcome<TermFunction> {
        let mut translator = Translator::new(self);
        let body = translator.node(term, Position::Built)?;
        let variables = translator.variables;
        if let Some(node) = outside_lambdas(&body) {
            return Err(Diagnostic::error("this belongs in a rule, and has no value").at(node.span));
        }
        let free = free_variables(&Node::rewrite(Node::boolean(true, term.span), body.clone()));
        let parameters = free.iter().map(|&variable| variables[variable].name.clone()).collect();
        let sorts = free.iter().map(|&variable| variables[variable].sort).collect();
        let (kind, sort) = (SymbolKind::Function { total: false }, self.sort_of(&body, &variables));
        let symbol = self.generate_numbered("#term", kind, sorts, sort, term.span);
        let arguments = free.iter().map(|&variable| Node::variable(variable, term.span)).collect();
        self.generated.push_back(Draft::equation(symbol, arguments, body, variables));
        Ok(TermFunction { symbol, parameters })
    }
}

/// A rewrite or an `#as` that no lambda gives a meaning to.
fn outside_lambdas(node: &Node) -> Option<&Node> {
    match node.head {
        Head::Rewrite | Head::As(_) => Some(node),
        Head::Lambda | Head::Matches => outside_lambdas(&node.children[1]),
        _ => node.children.iter().find_map(outside_lambdas),
    }
}
