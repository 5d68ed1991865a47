//! What is known at one point of the code being written.

use kcore::SymbolId;
use kcore::matching::Heads;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Partial;
use super::offset::{self, Bounds};
use crate::ir::{Comparison, Var};

/// The ways in which a variable can hold a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Held {
    Boxed,
    Bits,
    /// As an integer that has been found to be small.
    Small,
    /// The first word of a stack's item, which is the value itself unless the item is a flat frame.
    FirstWord,
}

#[derive(Clone, Default)]
pub struct Knowledge {
    /// What tests have shown.
    pub heads: FxHashMap<Partial, Heads>,
    /// What has been loaded or built already.
    pub vars: FxHashMap<(Partial, Held), Var>,
    /// The tails of stacks whose first item is in the array.
    pub unpacked: FxHashSet<Partial>,
    /// The lookups that found something.
    pub present: FxHashSet<Partial>,
    /// Whether a stack may have been captured, and so needs settling.
    pub captured: bool,
    /// The results of pure builtins, unless they have to be freed.
    pub results: FxHashMap<(SymbolId, Vec<Partial>), Partial>,
    /// The outcomes of comparisons.
    pub compared: FxHashMap<(Comparison, [Partial; 2]), bool>,
    /// What tests against constants have shown of integer cells.
    pub bounds: FxHashMap<Partial, Bounds>,
    /// Whether speculative code has changed nothing and owns nothing.
    pub can_bail: bool,
}

impl Knowledge {
    pub fn unpack(&mut self, tail: Partial, cons: &Heads) {
        self.unpacked.insert(tail);
        self.heads.insert(tail, cons.clone());
    }

    /// What holds on both of two paths.
    pub fn meet(mut self, other: Knowledge) -> Knowledge {
        self.heads.retain(|partial, heads| {
            other.heads.get(partial).map(|more| *heads = heads.union(more)).is_some()
        });
        self.vars.retain(|key, var| other.vars.get(key) == Some(var));
        self.unpacked.retain(|tail| other.unpacked.contains(tail));
        self.present.retain(|lookup| other.present.contains(lookup));
        self.results.retain(|call, result| other.results.get(call) == Some(result));
        self.compared.retain(|test, outcome| other.compared.get(test) == Some(outcome));
        self.bounds.retain(|cell, bounds| {
            other.bounds.get(cell).map(|&more| *bounds = offset::meet(*bounds, more)).is_some()
        });
        self.can_bail &= other.can_bail;
        self.captured |= other.captured;
        self
    }
}
