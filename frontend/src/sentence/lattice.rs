//! The orders on sorts that the sentences of one module are checked against.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use kcore::Id;

use crate::definition::{Definition, Item, Order, Role, SortId};
use crate::grammar::sentences::SentenceGrammar;

pub struct Lattice {
    /// The sorts that terms can have.
    pub terms: FixedBitSet,
    /// The subsorts, with every cell below `Cell`.
    pub exact: Order,
    /// Also with each list above its elements: what may be written where.
    pub written: Order,
    /// Also across each operator that is just one operand: which sort for a variable is the larger.
    generality: Order,
    downsets: Vec<OnceLock<FixedBitSet>>,
}

impl Lattice {
    pub fn new(definition: &Definition, grammar: &SentenceGrammar) -> Lattice {
        let count = definition.sorts.ids().len();
        let mut pairs: Vec<(SortId, SortId)> = grammar.scope.subsorts.pairs().collect();
        pairs.extend(&grammar.inclusions);
        let exact = Order::new(count, pairs.iter().copied());
        pairs.extend(
            grammar.lists.iter().map(|&(cons, element)| (element, definition.productions[cons].sort)),
        );
        let written = Order::new(count, pairs.iter().copied());
        for production in grammar.scope.productions.iter().map(|&id| &definition.productions[id]) {
            if let (Role::Operator, &[Item::Argument { sort, .. }]) =
                (production.role, production.items.as_slice())
                && !written.is_at_most(production.sort, sort)
            {
                pairs.push((sort, production.sort));
            }
        }
        let terms = definition.sorts.ids().filter(|&sort| !definition.sorts.is_auxiliary(sort));
        let (terms, downsets) = (terms.map(Id::index).collect(), vec![OnceLock::new(); count]);
        Lattice { terms, exact, written, generality: Order::new(count, pairs), downsets }
    }

    /// The sorts that may be written where `sort` is wanted.
    pub fn downset(&self, sort: SortId) -> &FixedBitSet {
        self.downsets[sort.index()].get_or_init(|| {
            let mut set = self.written.set_below(sort).clone();
            set.grow_and_insert(sort.index());
            set
        })
    }

    pub fn is_as_general(&self, greater: SortId, lesser: SortId) -> bool {
        self.generality.is_at_most(lesser, greater)
    }

    /// The most general sorts in a set that is not empty.
    pub fn maximal(&self, sorts: &FixedBitSet) -> Vec<SortId> {
        if sorts.contains(SortId::K.index()) {
            return vec![SortId::K];
        }
        let mut maximal = sorts.clone();
        for sort in sorts.ones().map(SortId::new) {
            maximal.difference_with(self.generality.set_below(sort));
        }
        // On a cycle, every sort is below another.
        (if maximal.is_clear() { sorts } else { &maximal }).ones().map(SortId::new).collect()
    }

    /// The one least sort among `sorts`, if there is one.
    pub fn least(&self, sorts: &[SortId]) -> Option<SortId> {
        let is_least = |&&sort: &&SortId| sorts.iter().all(|&other| self.written.is_at_most(sort, other));
        sorts.iter().find(is_least).copied()
    }

    /// The least sort above all of `sorts` that may stand where `wanted` is. Failing that, a larger one.
    pub fn join(&self, sorts: &[SortId], wanted: SortId) -> SortId {
        let is_bound = |&bound: &SortId| sorts.iter().all(|&sort| self.written.is_at_most(sort, bound));
        if let Some(greatest) = sorts.iter().copied().find(is_bound) {
            return greatest;
        }
        let bounds =
            self.downset(wanted).intersection(&self.terms).map(SortId::new).filter(is_bound).collect_vec();
        let item = Some(SortId::KITEM).filter(|item| bounds.contains(item));
        self.least(&bounds).or(item).filter(|_| !sorts.is_empty()).unwrap_or(wanted)
    }
}
