//! Symbolic terms. They are hash-consed, so equality and hashing take constant time, and counted, so what
//! is no longer used is freed. A term belongs to the thread that made it.
//!
//! Every term is in normal form: only the [`algebra`](crate::algebra) builds compound ones.

mod collection;
mod node;
mod operator;
mod order;
mod walk;

use std::rc::Rc;

use dashu_int::IBig;
use kcore::{SortId, SymbolId, Value};

pub use collection::{Entries, Items};
use node::Body;
pub(crate) use node::Flags;
pub use node::Term;
pub use operator::Operator;

/// What tells a variable from others of its sort.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    pub text: Rc<str>,
    /// 0 for a variable that the user wrote, and a number of its own for a fresh one.
    pub serial: u32,
}

impl Term {
    pub const TRUE: Term = Term::constant(SymbolId::TRUE, SortId::BOOL);
    pub const FALSE: Term = Term::constant(SymbolId::FALSE, SortId::BOOL);
    /// `.K`
    pub const EMPTY: Term = Term::constant(SymbolId::EMPTY, SortId::K);

    /// The same name and sort give the same variable.
    pub fn variable(name: &str, sort: SortId) -> Term {
        Term::named(Name { text: name.into(), serial: 0 }, sort)
    }

    pub fn int(number: impl Into<IBig>) -> Term {
        Term::literal(Value::from(number.into()), SortId::INT)
    }

    /// Empty for a variable, a literal, [`Operator::Entries`] and [`Operator::Items`].
    #[inline]
    pub fn arguments(&self) -> &[Term] {
        match self.body() {
            Some(Body::Arguments(arguments)) => arguments,
            _ => &[],
        }
    }

    /// The arguments, if this term has that operator.
    #[inline]
    pub fn operands(&self, operator: Operator) -> Option<&[Term]> {
        (self.operator() == operator).then(|| self.arguments())
    }

    /// One of the arguments, if this term is a constructor.
    #[inline]
    pub(crate) fn plain_field(&self, index: usize) -> Option<&Term> {
        matches!(self.operator(), Operator::Constructor(_)).then(|| self.arguments().get(index))?
    }

    /// The symbol at the root of every value of this term, if its own root shows it.
    #[inline]
    pub fn head(&self) -> Option<SymbolId> {
        match self.operator() {
            Operator::Constructor(head) | Operator::Entries(head) | Operator::Items(head) => Some(head),
            _ => self.as_literal().map(Value::head),
        }
    }

    pub fn as_variable(&self) -> Option<&Name> {
        match self.body()? {
            Body::Variable(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_entries(&self) -> Option<&Entries> {
        match self.body()? {
            Body::Entries(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn as_items(&self) -> Option<&Items> {
        match self.body()? {
            Body::Items(items) => Some(items),
            _ => None,
        }
    }

    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        (self.is_true() || self.is_false()).then(|| self.is_true())
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        *self == Term::TRUE
    }

    #[inline]
    pub fn is_false(&self) -> bool {
        *self == Term::FALSE
    }

    pub fn as_int(&self) -> Option<IBig> {
        Some(self.as_literal()?.as_int()?.into_owned())
    }

    #[inline]
    pub fn as_small_int(&self) -> Option<i64> {
        self.as_literal()?.as_small_int()
    }

    /// Whether it is a value: only constructors, literals and collections of them. Two such terms that
    /// differ are different values.
    #[inline]
    pub fn is_ground(&self) -> bool {
        !self.flags().has(Flags::SYMBOLIC)
    }

    #[inline]
    pub fn has_variable(&self) -> bool {
        self.flags().has(Flags::VARIABLE)
    }

    /// Whether it holds an [`Operator::Call`] or an [`Operator::Returns`].
    #[inline]
    pub fn has_call(&self) -> bool {
        self.flags().has(Flags::CALL)
    }

    /// Whether it holds an application of a partial builtin or function, or a union of maps.
    #[inline]
    pub fn may_be_undefined(&self) -> bool {
        self.flags().has(Flags::PARTIAL)
    }

    /// The formulas of which this one is the conjunction. `true` has none.
    pub fn conjuncts(&self) -> &[Term] {
        match self.operator() {
            Operator::And => self.arguments(),
            _ if self.is_true() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// A formula without its negation, and whether it had none.
    pub fn polarity(&self) -> (&Term, bool) {
        match self.operands(Operator::Not) {
            Some([atom]) => (atom, false),
            _ => (self, true),
        }
    }

    /// An integer term as a constant, and monomials with their coefficients.
    pub fn summands(&self) -> (IBig, impl Iterator<Item = (IBig, &Term)>) {
        let (constant, pairs, alone) = match (self.operands(Operator::Sum), self.as_int()) {
            (Some([constant, pairs @ ..]), _) => (constant.as_int(), pairs, None),
            (_, Some(number)) => (Some(number), &[][..], None),
            _ => (None, &[][..], Some((IBig::ONE, self))),
        };
        let pairs = pairs.chunks_exact(2).map(|pair| (pair[0].as_int().unwrap_or_default(), &pair[1]));
        (constant.unwrap_or_default(), pairs.chain(alone))
    }
}

impl From<bool> for Term {
    #[inline]
    fn from(truth: bool) -> Term {
        if truth { Term::TRUE } else { Term::FALSE }
    }
}
