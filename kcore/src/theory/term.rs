//! The terms that rules are made of.

use dashu_int::{IBig, UBig};
use serde::{Deserialize, Serialize};

use super::{SymbolId, VariableId};
use crate::value::Float;

/// A term in a rule. A place of sort `K` always holds a sequence: [`SymbolId::EMPTY`],
/// [`SymbolId::THEN`], a variable of sort `K` or a call that returns one. No other place does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Variable(VariableId),
    Literal(Literal),
    Apply(SymbolId, Vec<Term>),
    /// In a pattern: the variable names what the term matches.
    As(Box<Term>, VariableId),
}

/// `true` and `false` are not literals, but the constants [`SymbolId::TRUE`] and [`SymbolId::FALSE`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Literal {
    Int(IBig),
    String(String),
    Bytes(Vec<u8>),
    /// `head` is that of the sort `MInt{width}`, and `bits` is below `2^width`.
    MInt {
        head: SymbolId,
        width: u32,
        bits: UBig,
    },
    /// `head` is that of the sort `Float`.
    Float {
        head: SymbolId,
        value: Float,
    },
    /// A token of any other sort, with that sort's head.
    Token {
        head: SymbolId,
        text: String,
    },
}

impl Literal {
    pub fn head(&self) -> SymbolId {
        match self {
            Literal::Int(_) => SymbolId::INT,
            Literal::String(_) => SymbolId::STRING,
            Literal::Bytes(_) => SymbolId::BYTES,
            Literal::MInt { head, .. } | Literal::Float { head, .. } | Literal::Token { head, .. } => *head,
        }
    }
}

impl Term {
    pub fn constant(symbol: SymbolId) -> Term {
        Term::Apply(symbol, Vec::new())
    }

    /// The variables that it mentions or names, each once, in the order of their first mentions.
    pub fn variables(&self) -> Vec<VariableId> {
        let mut variables = Vec::new();
        self.walk(&mut |term| match term {
            Term::Variable(id) | Term::As(_, id) if !variables.contains(id) => variables.push(*id),
            _ => {}
        });
        variables
    }

    /// Whether this term or any subterm passes `test`.
    pub fn any(&self, mut test: impl FnMut(&Term) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |term| found = found || test(term));
        found
    }

    /// Calls `visit` on this term and then on each subterm, left to right.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Term)) {
        visit(self);
        match self {
            Term::Apply(_, arguments) => arguments.iter().for_each(|argument| argument.walk(visit)),
            Term::As(pattern, _) => pattern.walk(visit),
            Term::Variable(_) | Term::Literal(_) => {}
        }
    }
}
