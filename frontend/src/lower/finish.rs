//! The last form of a term: every place of sort `K` holds a sequence, and no other place does.

use kcore::{Diagnostic, Signature, SortId, SymbolId, Table, Term, VariableId};

use super::Lowering;
use super::draft::{Draft, Head, Node, Outcome, Variables};

/// Gives each name after `#as` the sort of its pattern, which is the only one that it can have.
pub fn narrow_names(lowering: &Lowering, rule: &mut Draft) {
    rule.body.transform(&mut |node| {
        if let Head::As(name) = node.head {
            let sort = lowering.sort_of(&node.children[0], &rule.variables);
            if lowering.signature.fits(sort, rule.variables[name].sort) {
                rule.variables[name].sort = sort;
            }
        }
    });
}

/// Turns the nodes of one rule into terms, and keeps just the variables that they mention.
pub struct Finisher<'f> {
    signature: &'f Signature,
    drafted: &'f Variables,
    renumbered: Table<VariableId, Option<VariableId>>,
    pub variables: Variables,
}

impl<'f> Finisher<'f> {
    pub fn new(signature: &'f Signature, drafted: &'f Variables) -> Self {
        let renumbered = drafted.values().map(|_| None).collect();
        Finisher { signature, drafted, renumbered, variables: Variables::default() }
    }

    pub fn variable(&mut self, drafted: VariableId) -> VariableId {
        *self.renumbered[drafted].get_or_insert_with(|| self.variables.push(self.drafted[drafted].clone()))
    }

    /// `node` as it stands in a place of this sort.
    pub fn term(&mut self, node: &Node, place: SortId) -> Outcome<Term> {
        if place == SortId::K {
            return self.sequence(node);
        }
        match (&node.head, &node.children[..]) {
            (Head::Sequence, [only]) => self.term(only, place),
            _ if self.is_sequence(node) => {
                let expected = &self.signature.sorts[place].name;
                Err(Diagnostic::error(format!("expected a term of sort `{expected}`, found a sequence"))
                    .at(node.span)
                    .note(format!("narrow it with `{{...}}:>{expected}`")))
            }
            _ => self.exact(node),
        }
    }

    /// `node` at its own sort.
    pub fn exact(&mut self, node: &Node) -> Outcome<Term> {
        Ok(match &node.head {
            Head::Variable(variable) => Term::Variable(self.variable(*variable)),
            Head::Literal(literal) => Term::Literal(literal.clone()),
            Head::Symbol(symbol) => {
                let places = node.children.iter().zip(&self.signature.symbols[*symbol].arguments);
                Term::Apply(
                    *symbol,
                    places.map(|(child, &sort)| self.term(child, sort)).collect::<Outcome<_>>()?,
                )
            }
            Head::Sequence => self.sequence(node)?,
            Head::As(variable) => {
                let pattern = self.term(&node.children[0], self.drafted[*variable].sort)?;
                Term::As(Box::new(pattern), self.variable(*variable))
            }
            _ => return Err(Diagnostic::error("this cannot stand inside a term").at(node.span)),
        })
    }

    fn sequence(&mut self, node: &Node) -> Outcome<Term> {
        let empty = || Term::constant(SymbolId::EMPTY);
        let mut parts = Vec::new();
        self.parts(node, &mut parts)?;
        let joined = parts.into_iter().rev().fold(None, |rest, (joint, part)| match (joint, rest) {
            (SymbolId::APPEND, None) => Some(part),
            (joint, rest) => Some(Term::Apply(joint, vec![part, rest.unwrap_or_else(empty)])),
        });
        Ok(joined.unwrap_or_else(empty))
    }

    /// The items and sequences in `node`, each with the symbol that joins it to what follows.
    fn parts(&mut self, node: &Node, parts: &mut Vec<(SymbolId, Term)>) -> Outcome {
        if node.head == Head::Sequence {
            return node.children.iter().try_for_each(|child| self.parts(child, parts));
        }
        let joint = if self.is_sequence(node) { SymbolId::APPEND } else { SymbolId::THEN };
        parts.push((joint, self.exact(node)?));
        Ok(())
    }

    fn is_sequence(&self, node: &Node) -> bool {
        match node.head {
            Head::Variable(variable) | Head::As(variable) => self.drafted[variable].sort == SortId::K,
            Head::Symbol(symbol) => self.signature.symbols[symbol].sort == SortId::K,
            Head::Sequence => true,
            _ => false,
        }
    }
}
