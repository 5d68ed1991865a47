//! Sets of head symbols, which is what a sort or a constructor pattern is to a matcher.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::{Id, Signature, SortId, SymbolId, Table};

/// An immutable set of symbols that is cheap to copy.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Heads {
    /// Most sets have one member, and then need no scan.
    single: Option<SymbolId>,
    set: Arc<FixedBitSet>,
}

impl From<FixedBitSet> for Heads {
    fn from(set: FixedBitSet) -> Heads {
        Heads { single: set.ones().exactly_one().ok().map(SymbolId::new), set: Arc::new(set) }
    }
}

impl Heads {
    pub fn new(signature: &Signature, symbols: impl IntoIterator<Item = SymbolId>) -> Heads {
        let mut set = FixedBitSet::with_capacity(signature.symbols.len());
        set.extend(symbols.into_iter().map(Id::index));
        set.into()
    }

    pub fn iter(&self) -> impl Iterator<Item = SymbolId> {
        self.set.ones().map(SymbolId::new)
    }

    pub fn len(&self) -> usize {
        self.single.map_or_else(|| self.set.count_ones(..), |_| 1)
    }

    pub fn is_empty(&self) -> bool {
        self.single.is_none() && self.set.is_clear()
    }

    /// The only member, if there is exactly one.
    pub fn single(&self) -> Option<SymbolId> {
        self.single
    }

    pub fn contains(&self, symbol: SymbolId) -> bool {
        self.set.contains(symbol.index())
    }

    pub fn is_subset(&self, other: &Heads) -> bool {
        match self.single {
            Some(symbol) => other.contains(symbol),
            None => Arc::ptr_eq(&self.set, &other.set) || self.set.is_subset(&other.set),
        }
    }

    pub fn is_disjoint(&self, other: &Heads) -> bool {
        match (self.single, other.single) {
            (Some(a), Some(b)) => a != b,
            (Some(symbol), _) => !other.contains(symbol),
            (_, Some(symbol)) => !self.contains(symbol),
            _ => self.set.is_disjoint(&other.set),
        }
    }

    pub fn intersection(&self, other: &Heads) -> Heads {
        if self.is_subset(other) { self.clone() } else { self.changed(other, FixedBitSet::intersect_with) }
    }

    pub fn union(&self, other: &Heads) -> Heads {
        if other.is_subset(self) { self.clone() } else { self.changed(other, FixedBitSet::union_with) }
    }

    pub fn difference(&self, other: &Heads) -> Heads {
        self.changed(other, FixedBitSet::difference_with)
    }

    fn changed(&self, other: &Heads, change: fn(&mut FixedBitSet, &FixedBitSet)) -> Heads {
        let mut set = FixedBitSet::clone(&self.set);
        change(&mut set, &other.set);
        set.into()
    }
}

/// The heads of each sort and each symbol's singleton, computed when first asked for.
pub struct SortHeads<'s> {
    signature: &'s Signature,
    sorts: Table<SortId, OnceLock<Heads>>,
    singletons: Table<SymbolId, OnceLock<Heads>>,
}

impl<'s> SortHeads<'s> {
    pub fn new(signature: &'s Signature) -> Self {
        let sorts = signature.sorts.ids().map(|_| OnceLock::new()).collect();
        let singletons = signature.symbols.ids().map(|_| OnceLock::new()).collect();
        Self { signature, sorts, singletons }
    }

    pub fn of(&self, sort: SortId) -> &Heads {
        self.sorts[sort].get_or_init(|| Heads::new(self.signature, self.signature.heads(sort)))
    }

    pub fn only(&self, symbol: SymbolId) -> &Heads {
        self.singletons[symbol].get_or_init(|| Heads::new(self.signature, [symbol]))
    }
}
