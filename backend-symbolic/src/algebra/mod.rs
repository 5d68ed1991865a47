//! Builds terms in normal form, so that most facts about numbers, collections and byte strings hold by
//! construction.
//!
//! A normal form has the value of the application that it stands for wherever that has one. The condition
//! for having one is computed from the arguments, before anything is simplified, and is handed to the
//! caller beside the term: see [`Partial`].

mod apply;
mod archive;
mod bits;
mod bounds;
mod bytes;
mod catalogue;
mod comparison;
mod concatenation;
mod definedness;
mod digest;
mod digits;
mod division;
mod equality;
mod evaluate;
mod export;
mod extensionality;
mod indexing;
mod interval;
mod keyed;
mod logic;
mod matcher;
mod overflow;
mod overlap;
mod polynomial;
mod reading;
mod selection;
mod sequence;
mod shift;
mod sorts;
mod substitute;
#[cfg(test)]
mod tests;
mod word;

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use kcore::{Domain, Hook, Literal, Signature, SortId, SymbolId, SymbolKind, Theory, Value};

pub use archive::Archive;

use catalogue::Catalogue;
pub use digest::{Origin, Preimages};
pub use export::{Export, printing_signature};
pub use interval::Bounds;
pub use matcher::matched_roots;
pub use selection::Selection;
pub use substitute::Substitution;

pub(crate) use bits::runs;
pub(crate) use definedness::is_total;
pub(crate) use digest::digest_size;
pub(crate) use logic::modest_choice;
pub(crate) use overlap::Excerpt;

use crate::condition::Inhabitants;
use crate::term::{Entries, Flags, Items, Name, Operator, Term};

/// What the path condition settles. `Some` must be certain.
pub trait Oracle {
    fn decide(&self, formula: &Term) -> Option<bool>;

    /// The same, for a question that is seldom settled, and so is worth no effort.
    fn glance(&self, formula: &Term) -> Option<bool> {
        self.decide(formula)
    }

    /// The same, for whether two keys are equal.
    fn tells_keys(&self, formula: &Term) -> Option<bool> {
        self.decide(formula)
    }

    /// Where an integer term certainly lies, if more is known of that than its form shows.
    fn bounds(&self, _number: &Term) -> Option<Bounds> {
        None
    }
}

struct Ignorant;

impl Oracle for Ignorant {
    fn decide(&self, _formula: &Term) -> Option<bool> {
        None
    }
}

/// `term` is the application's value wherever `defined` holds, and elsewhere the application has none.
#[derive(Clone, Debug)]
pub struct Partial {
    pub term: Term,
    pub defined: Term,
}

/// The terms over one signature, for one thread. A clone is cheap, and shares the supply of fresh variables.
#[derive(Clone)]
pub struct Algebra {
    catalogue: Rc<Catalogue>,
    inhabitants: Rc<OnceCell<Inhabitants>>,
}

/// An algebra with an oracle. What it builds is right wherever the oracle's answers are.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    algebra: &'a Algebra,
    oracle: &'a dyn Oracle,
}

impl Deref for Scope<'_> {
    type Target = Algebra;

    #[inline]
    fn deref(&self) -> &Algebra {
        self.algebra
    }
}

impl Algebra {
    pub fn new(theory: &Theory) -> Algebra {
        let catalogue = Rc::new(Catalogue::new(&theory.signature, theory.rules.values()));
        Algebra { catalogue, inhabitants: Rc::default() }
    }

    /// Takes over the digests that another algebra has computed, and keeps clear of its fresh variables.
    pub fn inherit(&self, earlier: &Algebra) {
        let (own, other) = (&self.catalogue, &earlier.catalogue);
        own.last_serial.set(own.last_serial.get().max(other.last_serial.get()));
        own.digests.inherit(&other.digests);
    }

    pub(crate) fn inhabitants(&self) -> &Inhabitants {
        self.inhabitants.get_or_init(|| Inhabitants::new(self.signature()))
    }

    #[inline]
    pub fn signature(&self) -> &Signature {
        &self.catalogue.signature
    }

    #[inline]
    pub fn under<'a>(&'a self, oracle: &'a dyn Oracle) -> Scope<'a> {
        Scope { algebra: self, oracle }
    }

    /// The scope that knows nothing.
    #[inline]
    pub fn plain(&self) -> Scope<'_> {
        self.under(&Ignorant)
    }

    /// A variable that differs from every other.
    pub fn fresh(&self, name: &str, sort: SortId) -> Term {
        let serial = &self.catalogue.last_serial;
        serial.set(serial.get() + 1);
        Term::named(Name { text: name.into(), serial: serial.get() }, sort)
    }

    /// An [`Operator::Constructor`], or the term that it only puts together again.
    #[inline]
    pub fn construct(&self, symbol: SymbolId, arguments: &[Term]) -> Term {
        let sort = self.signature().symbols[symbol].sort;
        match arguments {
            [] => Term::constant(symbol, sort),
            [first, ..]
                if first.operator() == Operator::Field(symbol, 0)
                    && let Some(whole) = self.reassembled(symbol, arguments) =>
            {
                whole.clone()
            }
            _ => Term::compound(Operator::Constructor(symbol), sort, Flags::NONE, arguments),
        }
    }

    /// An [`Operator::Call`].
    pub fn call(&self, symbol: SymbolId, arguments: &[Term]) -> Term {
        self.node(Operator::Call(symbol), self.signature().symbols[symbol].sort, arguments)
    }

    /// An [`Operator::Returns`].
    pub fn returns(&self, symbol: SymbolId, arguments: &[Term]) -> Term {
        self.node(Operator::Returns(symbol), SortId::BOOL, arguments)
    }

    pub fn literal(&self, literal: &Literal) -> Term {
        self.value(&Value::from_literal(literal))
    }

    /// The ground term that is this value.
    pub fn value(&self, value: &Value) -> Term {
        if value.as_small_int().is_some() {
            return Term::literal(value.clone(), SortId::INT);
        }
        if value.members().next().is_none() {
            return self.value_over(value, &[]);
        }
        // What is shared is converted once. The words stay valid, because `value` holds them all.
        let mut known = rustc_hash::FxHashMap::<u64, Term>::default();
        let (mut pending, mut done) = (vec![(value, value.members(), 0)], Vec::new());
        while let Some((value, members, start)) = pending.last_mut() {
            match members.next().map(|member| (member, known.get(&member.raw()))) {
                Some((_, Some(term))) => done.push(term.clone()),
                Some((member, None)) => pending.push((member, member.members(), done.len())),
                None => {
                    let term = self.value_over(value, &done[*start..]);
                    if done.len() > *start {
                        known.insert(value.raw(), term.clone());
                    }
                    done.truncate(*start);
                    done.push(term);
                    pending.pop();
                }
            }
        }
        done.pop().unwrap_or_default()
    }

    /// The root of `value`, over the terms of its members.
    fn value_over(&self, value: &Value, members: &[Term]) -> Term {
        let (head, sort) = (value.head(), self.signature().symbols[value.head()].sort);
        match self.signature().symbols[head].kind {
            SymbolKind::Head(Domain::Map | Domain::Set) => members
                .chunks_exact(2)
                .map(|pair| (&pair[0], &pair[1]))
                .collect::<Entries>()
                .into_term(head, sort),
            SymbolKind::Head(Domain::List) => {
                members.iter().cloned().collect::<Items>().into_term(head, sort)
            }
            SymbolKind::Head(_) => Term::literal(value.clone(), sort),
            _ => self.construct(head, members),
        }
    }

    /// A node that is no value, over arguments that are in its normal form.
    fn node(&self, operator: Operator, sort: SortId, arguments: &[Term]) -> Term {
        let flags = match operator {
            Operator::Call(symbol) if self.catalogue.is_partial(symbol) => Flags::CALL | Flags::PARTIAL,
            Operator::Call(_) | Operator::Returns(_) => Flags::CALL,
            Operator::Builtin(hook) if !definedness::is_total(hook) => Flags::PARTIAL,
            Operator::Field(..) | Operator::Cast => Flags::PARTIAL,
            Operator::Union if !self.is_set(sort) => Flags::PARTIAL,
            _ => Flags::NONE,
        };
        Term::compound(operator, sort, flags | Flags::SYMBOLIC, arguments)
    }

    /// The application of a builtin, as it stands.
    fn opaque<const N: usize>(&self, hook: Hook, sort: SortId, arguments: [&Term; N]) -> Term {
        self.node(Operator::Builtin(hook), sort, &arguments.map(Term::clone))
    }

    /// Like [`Algebra::opaque`], with the two arguments in ascending order.
    fn commutative(&self, hook: Hook, sort: SortId, left: &Term, right: &Term) -> Term {
        self.opaque(hook, sort, [left.min(right), left.max(right)])
    }

    fn domain(&self, sort: SortId) -> Option<Domain> {
        self.signature().domain(sort)
    }

    fn is_set(&self, sort: SortId) -> bool {
        self.domain(sort) == Some(Domain::Set)
    }

    /// The head of the builtin data of a sort that has some.
    fn head_of(&self, sort: SortId) -> SymbolId {
        self.signature().sorts[sort].head.unwrap_or(SymbolId::INT)
    }

    /// The collection, string or byte string of this sort that holds nothing.
    fn empty(&self, sort: SortId) -> Term {
        match self.domain(sort) {
            Some(Domain::Bytes) => Term::literal(Value::bytes(&[]), sort),
            Some(Domain::String) => Term::literal(Value::string_with_head(self.head_of(sort), ""), sort),
            Some(Domain::List) => Items::default().into_term(self.head_of(sort), sort),
            _ => Entries::default().into_term(self.head_of(sort), sort),
        }
    }
}

impl Scope<'_> {
    /// `true` or `false` if the oracle knows, and otherwise the formula.
    fn settle(&self, formula: Term) -> Term {
        match formula.as_bool() {
            Some(_) => formula,
            None => self.oracle.decide(&formula).map_or(formula, Term::from),
        }
    }

    fn range(&self, number: &Term) -> Bounds {
        self.oracle.bounds(number).unwrap_or_else(|| self.bounds(number))
    }

    fn holds(&self, formula: Term) -> bool {
        self.settle(formula).is_true()
    }

    fn is_at_most(&self, left: &Term, right: &Term) -> bool {
        self.holds(self.at_most(left, right))
    }

    /// An if-then-else that builds only the branches that the oracle leaves open.
    fn choose(&self, condition: Term, then: impl FnOnce() -> Term, otherwise: impl FnOnce() -> Term) -> Term {
        let condition = self.settle(condition);
        match condition.as_bool() {
            Some(true) => then(),
            Some(false) => otherwise(),
            None => self.if_then_else(&condition, &then(), &otherwise()),
        }
    }
}

/// The builtin at the root of a term, with its arguments.
fn application(term: &Term) -> Option<(Hook, &[Term])> {
    match term.operator() {
        Operator::Builtin(hook) => Some((hook, term.arguments())),
        _ => None,
    }
}
