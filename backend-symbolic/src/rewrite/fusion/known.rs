//! What a recording knows of a term, whichever state it is followed from.

use std::cell::OnceCell;
use std::rc::Rc;

use kcore::{Signature, SymbolId, SymbolKind};

use super::{Operand, Register};
use crate::term::Term;

#[derive(Clone)]
pub enum Known {
    Register(Register),
    /// It is ground.
    Constant(Term),
    Node(Rc<Node>),
}

/// A constructor, which is built only if something needs it whole.
pub struct Node {
    pub symbol: SymbolId,
    pub fields: Vec<Known>,
    pub(super) built: OnceCell<Operand>,
}

impl Known {
    pub fn head(&self) -> Option<SymbolId> {
        match self {
            Known::Register(_) => None,
            Known::Constant(term) => term.head(),
            Known::Node(node) => Some(node.symbol),
        }
    }

    /// `None` for a register.
    pub fn field(&self, index: usize) -> Option<Known> {
        match self {
            Known::Register(_) => None,
            Known::Constant(term) => term.plain_field(index).cloned().map(Known::Constant),
            Known::Node(node) => node.fields.get(index).cloned(),
        }
    }

    pub fn constant(&self) -> Option<&Term> {
        if let Known::Constant(term) = self { Some(term) } else { None }
    }

    /// False only if their constructors clash.
    pub fn may_match(&self, signature: &Signature, pattern: &kcore::Term) -> bool {
        let (kcore::Term::Apply(symbol, patterns), Some(head)) = (pattern, self.head()) else { return true };
        let agree =
            |(index, pattern)| self.field(index).is_none_or(|field| field.may_match(signature, pattern));
        signature.symbols[*symbol].kind != SymbolKind::Constructor
            || head == *symbol && patterns.iter().enumerate().all(agree)
    }
}
