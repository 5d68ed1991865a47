//! Building terms in normal form. (Signatures only: the bodies land next.)
#![allow(unused)]

use std::cell::RefCell;
use std::ops::Deref;

use dashu_int::IBig;
use kcore::builtin::Undefined;
use kcore::matching::Heads;
use kcore::{Hook, Signature, SortId, SymbolId, Table, Theory, Value, Variable, VariableId};
use rustc_hash::FxHashMap;

use crate::term::Term;

/// What the path condition settles. `Some` must be certain.
pub trait Oracle {
    fn decide(&self, formula: &Term) -> Option<bool>;
}

impl<F: FnMut(&Term) -> Option<bool>> Oracle for RefCell<F> {
    fn decide(&self, formula: &Term) -> Option<bool> {
        self.try_borrow_mut().ok()?(formula)
    }
}

/// `term` is the application's value wherever `defined` holds, and elsewhere the application has none.
#[derive(Clone, Debug)]
pub struct Partial {
    pub term: Term,
    pub defined: Term,
}

/// Replaces variables (or any other non-ground terms), all at once.
pub type Substitution = FxHashMap<Term, Term>;

/// The least and greatest value that an integer term can have by its form alone.
#[derive(Clone, Debug, Default)]
pub struct Bounds {
    pub least: Option<IBig>,
    pub greatest: Option<IBig>,
}

/// Where `condition` holds, the collection has this entry. In a set, `value` is 0.
#[derive(Clone, Debug)]
pub struct Selection {
    pub condition: Term,
    pub key: Term,
    pub value: Term,
}

/// Terms as a flat table, for saving, or for another thread.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Archive {}

/// Terms as `kcore::print` takes them. `signature` has symbols for the operators that the definition lacks.
pub struct Export {
    pub signature: Signature,
    pub variables: Table<VariableId, Variable>,
    pub terms: Vec<kcore::Term>,
}

/// One for each thread. A clone is cheap, and shares the supply of fresh variables.
#[derive(Clone)]
pub struct Algebra {}

/// An algebra with an oracle. What it builds is right wherever the oracle's answers are.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    algebra: &'a Algebra,
    oracle: &'a dyn Oracle,
}

impl Deref for Scope<'_> {
    type Target = Algebra;
    fn deref(&self) -> &Algebra {
        self.algebra
    }
}

impl Algebra {
    pub fn new(theory: &Theory) -> Algebra {
        todo!()
    }
    /// Like `new`, with functions that are declared injective.
    pub fn with_injective(theory: &Theory, injective: impl IntoIterator<Item = SymbolId>) -> Algebra {
        todo!()
    }
    pub fn signature(&self) -> &Signature {
        todo!()
    }
    pub fn under<'a>(&'a self, oracle: &'a dyn Oracle) -> Scope<'a> {
        todo!()
    }
    /// The scope that knows nothing.
    pub fn plain(&self) -> Scope<'_> {
        todo!()
    }
    pub fn fresh(&self, name: &str, sort: SortId) -> Term {
        todo!()
    }
    pub fn value(&self, value: &Value) -> Term {
        todo!()
    }
    pub fn literal(&self, literal: &kcore::Literal) -> Term {
        todo!()
    }
    /// `Operator::Constructor`: the hot path.
    pub fn construct(&self, symbol: SymbolId, arguments: &[Term]) -> Term {
        todo!()
    }
    /// `Operator::Call`
    pub fn call(&self, symbol: SymbolId, arguments: &[Term]) -> Term {
        todo!()
    }
    /// `Operator::Returns`
    pub fn returns(&self, symbol: SymbolId, arguments: &[Term]) -> Term {
        todo!()
    }
    /// Whether the only equations of this `anywhere` symbol move it to its overloads. A `Call` of it has
    /// its arguments as its fields, and one of them or itself as its head.
    pub fn is_only_overloaded(&self, symbol: SymbolId) -> bool {
        todo!()
    }
    pub fn append(&self, front: &Term, back: &Term) -> Term {
        todo!()
    }

    pub fn not(&self, formula: &Term) -> Term {
        todo!()
    }
    pub fn and(&self, left: &Term, right: &Term) -> Term {
        todo!()
    }
    pub fn or(&self, left: &Term, right: &Term) -> Term {
        todo!()
    }
    pub fn implies(&self, premise: &Term, conclusion: &Term) -> Term {
        todo!()
    }
    pub fn all(&self, formulas: impl IntoIterator<Item = Term>) -> Term {
        todo!()
    }
    pub fn any(&self, formulas: impl IntoIterator<Item = Term>) -> Term {
        todo!()
    }
    pub fn if_then_else(&self, condition: &Term, then: &Term, otherwise: &Term) -> Term {
        todo!()
    }
    pub fn equal(&self, left: &Term, right: &Term) -> Term {
        todo!()
    }

    pub fn add(&self, left: &Term, right: &Term) -> Term {
        todo!()
    }
    pub fn subtract(&self, left: &Term, right: &Term) -> Term {
        todo!()
    }
    pub fn multiply(&self, left: &Term, right: &Term) -> Term {
        todo!()
    }
    pub fn at_most(&self, left: &Term, right: &Term) -> Term {
        todo!()
    }
    pub fn less(&self, left: &Term, right: &Term) -> Term {
        todo!()
    }
    pub fn bounds(&self, term: &Term) -> Bounds {
        todo!()
    }

    /// The heads that its values can have.
    pub fn heads(&self, term: &Term) -> Heads {
        todo!()
    }
    pub fn has_heads(&self, term: &Term, heads: &Heads) -> Term {
        todo!()
    }
    pub fn has_head(&self, term: &Term, head: SymbolId) -> Term {
        todo!()
    }
    pub fn has_sort(&self, term: &Term, sort: SortId) -> Term {
        todo!()
    }
    /// Right where `term` has this head.
    pub fn field(&self, term: &Term, head: SymbolId, index: usize) -> Term {
        todo!()
    }
    /// Right where `term` is of this sort.
    pub fn cast(&self, term: &Term, sort: SortId) -> Term {
        todo!()
    }

    /// Runs a pure builtin on values.
    pub fn run_hook(&self, hook: Hook, sort: SortId, arguments: &mut [Value]) -> Result<Value, Undefined> {
        todo!()
    }
    /// `interpret` gives the value of a variable, or of a `Call` or `Returns` on these arguments. `None` if the
    /// result depends on one that it does not give, or on an operator outside its domain.
    pub fn evaluate(
        &self,
        term: &Term,
        interpret: &mut dyn FnMut(&Term, &[Value]) -> Option<Value>,
    ) -> Option<Value> {
        todo!()
    }
    pub fn export(&self, terms: &[Term]) -> Export {
        todo!()
    }
    /// In the user's syntax, on one line.
    pub fn show(&self, term: &Term) -> String {
        todo!()
    }
    pub fn save(&self, terms: &[Term]) -> Archive {
        todo!()
    }
    /// `None` if it is malformed. Later fresh variables differ from all in it.
    pub fn load(&self, archive: &Archive) -> Option<Vec<Term>> {
        todo!()
    }
}

impl Scope<'_> {
    /// Applies any symbol, trying no equation: a function or `anywhere` symbol gives a `Call`, with `defined` true.
    /// `None` for an impure builtin. Every argument is taken to be defined: for `andThen`, `#if` and the like the
    /// caller guards the conditions of the lazy arguments.
    pub fn apply(&self, symbol: SymbolId, arguments: &[Term]) -> Option<Partial> {
        todo!()
    }
    /// The same in a left side, where the parts of a set are disjoint too.
    pub fn apply_in_pattern(&self, symbol: SymbolId, arguments: &[Term]) -> Option<Partial> {
        todo!()
    }
    /// Applies a pure builtin whose result has this sort.
    pub fn builtin(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Partial {
        todo!()
    }

    /// The root of `term` over other `Term::members`, normalised.
    pub fn rebuild(&self, term: &Term, members: &[Term]) -> Term {
        todo!()
    }
    pub fn substitute(&self, term: &Term, substitution: &Substitution) -> Term {
        todo!()
    }
    /// Candidates for the variables of `pattern` (all of them are pattern variables) that make it exactly `subject`,
    /// modulo sums, products, comparisons, conjunctions, concatenations and collections. For lemmas only: finding
    /// none does NOT show that there is none.
    pub fn matches(&self, pattern: &Term, subject: &Term) -> Vec<Substitution> {
        todo!()
    }

    /// Of a map, set, list, string or byte string.
    pub fn size(&self, collection: &Term) -> Term {
        todo!()
    }
    pub fn has_size(&self, collection: &Term, size: u32, exact: bool) -> Term {
        todo!()
    }
    /// Of a map or set.
    pub fn has_key(&self, collection: &Term, key: &Term) -> Term {
        todo!()
    }
    /// Right where the map has the key.
    pub fn lookup(&self, map: &Term, key: &Term) -> Term {
        todo!()
    }
    /// The places where `key` may be, with disjoint conditions; the last may be in the unknown base. It is absent
    /// where none holds. A certain hit is one selection with the condition `true`.
    pub fn select(&self, collection: &Term, key: &Term) -> Vec<Selection> {
        todo!()
    }
    /// The entries that can be named (ground keys in the order of a run), and a collection that holds all others.
    pub fn each(&self, collection: &Term) -> (Vec<Selection>, Option<Term>) {
        todo!()
    }
    /// A map or set without this key, whether or not it has it.
    pub fn without(&self, collection: &Term, key: &Term) -> Term {
        todo!()
    }
    /// Right where the list is long enough. A negative index counts from the end.
    pub fn item(&self, list: &Term, index: i32) -> Term {
        todo!()
    }
    /// Right where the list is long enough.
    pub fn middle(&self, list: &Term, front: u32, back: u32) -> Term {
        todo!()
    }
}
