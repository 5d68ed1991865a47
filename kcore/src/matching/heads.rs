//! Sets of head symbols, which is what a sort or a constructor pattern is to a matcher.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;

use crate::{Id, Signature, SortId, SymbolId, Table};

/// An immutable set of symbols that is cheap to copy.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Heads(Arc<FixedBitSet>);

impl Heads {
    pub fn new(signature: &Signature, symbols: impl IntoIterator<Item = SymbolId>) -> Heads {
        let mut set = FixedBitSet::with_capacity(signature.symbols.len());
        set.extend(symbols.into_iter().map(Id::index));
        Heads(Arc::new(set))
    }

    pub fn iter(&self) -> impl Iterator<Item = SymbolId> {
        self.0.ones().map(SymbolId::new)
    }

    pub fn len(&self) -> usize {
        self.0.count_ones(..)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_clear()
    }

    /// The only member, if there is exactly one.
    pub fn single(&self) -> Option<SymbolId> {
        let mut members = self.iter();
        members.next().filter(|_| members.next().is_none())
    }

    pub fn contains(&self, symbol: SymbolId) -> bool {
        self.0.contains(symbol.index())
    }

    pub fn is_subset(&self, other: &Heads) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.is_subset(&other.0)
    }

    pub fn is_disjoint(&self, other: &Heads) -> bool {
        self.0.is_disjoint(&other.0)
    }

    pub fn intersection(&self, other: &Heads) -> Heads {
        self.changed(other, FixedBitSet::intersect_with)
    }

    pub fn union(&self, other: &Heads) -> Heads {
        if other.is_subset(self) { self.clone() } else { self.changed(other, FixedBitSet::union_with) }
    }

    pub fn difference(&self, other: &Heads) -> Heads {
        self.changed(other, FixedBitSet::difference_with)
    }

    fn changed(&self, other: &Heads, change: fn(&mut FixedBitSet, &FixedBitSet)) -> Heads {
        let mut set = FixedBitSet::clone(&self.0);
        change(&mut set, &other.0);
        Heads(Arc::new(set))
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
