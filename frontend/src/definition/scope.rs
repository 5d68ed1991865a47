//! What one module sees: its imports, their sorts and productions, and the orders on those.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use kcore::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Definition, Grouping, Key, ModuleId, ProductionId, Role, SortDeclaration, SortId};

/// A reflexive and transitive relation on ids.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Order {
    /// For each id, those strictly below it. An id on a cycle is below itself.
    below: Vec<FixedBitSet>,
}

impl Order {
    /// The closure of `(lesser, greater)` pairs over the ids under `count`.
    pub fn new<I: Id>(count: usize, pairs: impl IntoIterator<Item = (I, I)>) -> Order {
        let mut below = vec![FixedBitSet::new(); count];
        for (lesser, greater) in pairs {
            below[greater.index()].grow_and_insert(lesser.index());
        }
        let inner: Vec<usize> = (0..count).filter(|&id| !below[id].is_empty()).collect();
        for &middle in &inner {
            let reached = below[middle].clone();
            for &upper in &inner {
                if below[upper].contains(middle) {
                    below[upper].union_with(&reached);
                }
            }
        }
        Order { below }
    }

    pub fn is_less<I: Id>(&self, lesser: I, greater: I) -> bool {
        self.below[greater.index()].contains(lesser.index())
    }

    pub fn is_at_most<I: Id>(&self, lesser: I, greater: I) -> bool {
        lesser.index() == greater.index() || self.is_less(lesser, greater)
    }

    /// The pairs of an id and one strictly above it.
    pub fn pairs<I: Id>(&self) -> impl Iterator<Item = (I, I)> {
        let ids = (0..self.below.len()).map(I::new);
        ids.flat_map(|greater| self.below(greater).map(move |lesser| (lesser, greater)))
    }

    /// [`Order::below`] as a set of indices.
    pub(crate) fn set_below<I: Id>(&self, greater: I) -> &FixedBitSet {
        &self.below[greater.index()]
    }

    /// The ids strictly below `greater`.
    pub fn below<I: Id>(&self, greater: I) -> impl Iterator<Item = I> {
        self.below[greater.index()].ones().map(I::new)
    }
}

/// The two ends of a production.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    Left,
    Right,
}

#[derive(Clone, Debug)]
pub struct Scope {
    /// A module comes after those that it imports.
    pub modules: Vec<ModuleId>,
    /// The sorts that terms can have, in order of id: none is auxiliary. `K` and `KItem` are among them.
    pub sorts: Vec<SortId>,
    /// In order of id, with the predicates and projections of `sorts`.
    pub productions: Vec<ProductionId>,
    /// On sorts: what is declared, with `KItem` and `K` on top. A list is not above its elements.
    pub subsorts: Order,
    /// On productions: a lesser one is the same operator at smaller sorts.
    pub overloads: Order,
    /// On productions: a lesser one binds more loosely.
    pub priorities: Order,
    /// For a parent and one of its edges, the children that associativity keeps from there.
    ungrouped: FxHashMap<(ProductionId, Edge), Vec<ProductionId>>,
}

impl Definition {
    /// Everything that `roots` import, in public or in private.
    pub fn scope(&self, roots: impl IntoIterator<Item = ModuleId>) -> Scope {
        let modules = self.imported(roots);
        Scope::new(self, self.productions_in(&modules).collect(), modules)
    }

    pub(crate) fn productions_in(&self, modules: &[ModuleId]) -> impl Iterator<Item = ProductionId> {
        modules.iter().flat_map(|&module| &self.modules[module].productions).copied()
    }

    pub(crate) fn sort_declarations_in(
        &self,
        modules: &[ModuleId],
    ) -> impl Iterator<Item = &SortDeclaration> + Clone {
        modules.iter().flat_map(|&module| &self.modules[module].sorts)
    }

    /// `roots` and all that they import, each after its imports.
    pub fn imported(&self, roots: impl IntoIterator<Item = ModuleId>) -> Vec<ModuleId> {
        let mut seen = FixedBitSet::with_capacity(self.modules.len());
        let mut pending: Vec<ModuleId> = roots.into_iter().collect();
        while let Some(module) = pending.pop() {
            if !seen.put(module.index()) {
                pending.extend(self.modules[module].imports.iter().map(|import| import.module));
            }
        }
        seen.ones().map(ModuleId::new).collect()
    }
}

impl Scope {
    pub(crate) fn new(
        definition: &Definition,
        mut productions: Vec<ProductionId>,
        modules: Vec<ModuleId>,
    ) -> Scope {
        let declared = definition.sort_declarations_in(&modules);
        let mut sorts: Vec<SortId> = (productions.iter().map(|&id| definition.productions[id].sort))
            .chain(declared.map(|declaration| declaration.sort))
            .chain([SortId::K, SortId::KITEM])
            .collect();
        sorts.sort_unstable();
        sorts.dedup();
        sorts.retain(|&sort| !definition.sorts.is_auxiliary(sort));
        productions.extend(definition.productions.iter().filter_map(
            |(id, production)| match production.role {
                Role::Predicate(sort) | Role::Projection(sort) => sorts.binary_search(&sort).ok().map(|_| id),
                _ => None,
            },
        ));
        productions.sort_unstable();
        productions.dedup();
        merge_repeats(definition, &mut productions);

        let subsorts = subsort_order(definition, &sorts, &productions);
        let overloads = overload_order(definition, &subsorts, &productions);
        let priorities = priority_order(definition, &modules);
        let ungrouped = ungrouped(definition, &modules);
        Scope { modules, sorts, productions, subsorts, overloads, priorities, ungrouped }
    }

    pub fn is_subsort(&self, lesser: SortId, greater: SortId) -> bool {
        self.subsorts.is_at_most(lesser, greater)
    }

    /// For a production without arguments, such as a terminator: the least of its overloads with the same
    /// `klabel`, if there is just one. Any other production stands for itself.
    pub(crate) fn least_constant(&self, definition: &Definition, id: ProductionId) -> ProductionId {
        let klabel = |id: ProductionId| definition.productions[id].attributes.argument(Key::Klabel);
        if definition.productions[id].arguments().next().is_some() || klabel(id).is_none() {
            return id;
        }
        let lesser = |greater| self.overloads.below(greater).filter(|&other| klabel(other) == klabel(id));
        lesser(id).filter(|&other| lesser(other).next().is_none()).exactly_one().unwrap_or(id)
    }

    /// The productions that associativity keeps from standing at this edge of `parent` without brackets.
    pub fn ungrouped(&self, parent: ProductionId, edge: Edge) -> &[ProductionId] {
        self.ungrouped.get(&(parent, edge)).map_or(&[], Vec::as_slice)
    }
}

/// Productions with the same label, sort and items are one. The last stands for all, so that a generated
/// predicate absorbs a written one.
fn merge_repeats(definition: &Definition, productions: &mut Vec<ProductionId>) {
    let mut seen = FxHashSet::with_capacity_and_hasher(productions.len(), Default::default());
    productions.reverse();
    productions.retain(|&id| {
        let production = &definition.productions[id];
        production.label.is_empty() || seen.insert((&production.label, production.sort, &production.items))
    });
    productions.reverse();
}

fn subsort_order(definition: &Definition, sorts: &[SortId], productions: &[ProductionId]) -> Order {
    let declared = (productions.iter().map(|&id| &definition.productions[id]))
        .filter(|production| production.role == Role::Subsort && production.parameters == 0)
        .flat_map(|production| production.arguments().map(|lesser| (lesser, production.sort)));
    let items = sorts.iter().filter(|&&sort| sort != SortId::K && sort != SortId::KITEM);
    let implied = items.map(|&sort| (sort, SortId::KITEM)).chain([(SortId::KITEM, SortId::K)]);
    Order::new(definition.sorts.ids().len(), declared.chain(implied))
}

/// Productions overload one another if they share an `overload`, or a `klabel` or label.
fn overload_order(definition: &Definition, subsorts: &Order, productions: &[ProductionId]) -> Order {
    let mut families: FxHashMap<(Key, &str), Vec<ProductionId>> = FxHashMap::default();
    for &id in productions {
        let production = &definition.productions[id];
        if production.label.is_empty() || matches!(production.role, Role::Bracket | Role::Notation) {
            continue;
        }
        let label = production.attributes.argument(Key::Klabel).unwrap_or(&production.label);
        families.entry((Key::Klabel, label)).or_default().push(id);
        if let Some(name) = production.attributes.argument(Key::Overload) {
            families.entry((Key::Overload, name)).or_default().push(id);
        }
    }
    let signature = |id: ProductionId| {
        let production = &definition.productions[id];
        production.arguments().chain([production.sort])
    };
    let is_less = |&(lesser, greater): &(ProductionId, ProductionId)| {
        signature(lesser).count() == signature(greater).count()
            && signature(lesser).zip(signature(greater)).all(|(low, high)| subsorts.is_at_most(low, high))
            && signature(lesser).ne(signature(greater))
    };
    let families = families.values().filter(|family| family.len() > 1);
    let pairs =
        families.flat_map(|family| itertools::iproduct!(family.iter().copied(), family.iter().copied()));
    Order::new(definition.productions.len(), pairs.filter(is_less))
}

fn priority_order(definition: &Definition, modules: &[ModuleId]) -> Order {
    let priorities = modules.iter().flat_map(|&module| &definition.modules[module].priorities);
    let steps = priorities.flat_map(|priority| priority.levels.windows(2));
    let pairs = steps.flat_map(|step| itertools::iproduct!(step[1].iter().copied(), step[0].iter().copied()));
    Order::new(definition.productions.len(), pairs)
}

fn ungrouped(
    definition: &Definition,
    modules: &[ModuleId],
) -> FxHashMap<(ProductionId, Edge), Vec<ProductionId>> {
    let mut ungrouped: FxHashMap<_, Vec<ProductionId>> = FxHashMap::default();
    for group in modules.iter().flat_map(|&module| &definition.modules[module].associativities) {
        let edges: &[Edge] = match group.grouping {
            Grouping::Left => &[Edge::Right],
            Grouping::Right => &[Edge::Left],
            Grouping::NonAssociative => &[Edge::Left, Edge::Right],
        };
        for (&parent, &edge) in itertools::iproduct!(&group.productions, edges) {
            ungrouped.entry((parent, edge)).or_default().extend(&group.productions);
        }
    }
    ungrouped
}
