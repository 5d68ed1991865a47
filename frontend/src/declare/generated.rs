//! The functions that K derives from syntax: a test and a projection for each sort, and a projection for
//! each named argument.

use itertools::Itertools;
use kcore::Span;
use rustc_hash::FxHashSet;

use super::attributes;
use crate::definition::{Definition, Item, Key, ModuleId, Production, ProductionId, Role, SortId};

/// Where a generated production comes from.
#[derive(Clone, Copy)]
pub struct Origin {
    pub module: ModuleId,
    pub span: Span,
}

pub const FUNCTION: (Key, &str) = (Key::Function, "");
pub const TOTAL: (Key, &str) = (Key::Total, "");

impl Origin {
    pub fn production(
        self,
        role: Role,
        label: &str,
        sort: SortId,
        items: Vec<Item>,
        entries: &[(Key, &str)],
    ) -> Production {
        let (attributes, Origin { module, span }) = (attributes::generated(entries, self.span), self);
        Production { role, label: label.to_owned(), parameters: 0, sort, items, attributes, module, span }
    }

    /// `label(A, B)`, or just `label` if there are no arguments.
    pub fn prefix(
        self,
        role: Role,
        label: &str,
        sort: SortId,
        arguments: &[SortId],
        entries: &[(Key, &str)],
    ) -> Production {
        self.production(role, label, sort, call(label, arguments), entries)
    }
}

pub fn terminal(text: &str) -> Item {
    Item::Terminal(text.to_owned())
}

pub fn argument(sort: SortId) -> Item {
    Item::Argument { sort, name: None }
}

pub fn call(name: &str, arguments: &[SortId]) -> Vec<Item> {
    let mut items = vec![terminal(name)];
    for (position, &sort) in arguments.iter().enumerate() {
        items.extend([terminal(if position == 0 { "(" } else { "," }), argument(sort)]);
    }
    items.extend(arguments.first().map(|_| terminal(")")));
    items
}

/// Gives every sort that lacks them `isSort` and `project:Sort`. They are in no module's list, since a
/// module has them whenever it has the sort.
pub fn sort_functions(definition: &mut Definition) {
    let predicate_of =
        |production: &Production| if let Role::Predicate(sort) = production.role { Some(sort) } else { None };
    let done: FxHashSet<SortId> = definition.productions.values().filter_map(predicate_of).collect();
    let mut spans = vec![definition.modules[definition.main_module].span; definition.sorts.ids().len()];
    let produced = definition.productions.values().map(|production| (production.sort, production.span));
    let declared = definition
        .modules
        .values()
        .flat_map(|module| &module.sorts)
        .map(|declaration| (declaration.sort, declaration.span));
    declared.chain(produced).rev().for_each(|(sort, span)| spans[sort.0 as usize] = span);
    for (sort, span) in definition.sorts.ids().zip(spans) {
        if done.contains(&sort) || definition.sorts.is_auxiliary(sort) {
            continue;
        }
        let (origin, name) = (Origin { module: definition.main_module, span }, &definition.sorts[sort].name);
        let (test, projection) = (format!("is{name}"), format!("project:{name}"));
        definition.productions.push(origin.prefix(
            Role::Predicate(sort),
            &test,
            SortId::BOOL,
            &[SortId::K],
            &[FUNCTION, TOTAL],
        ));
        definition.productions.push(origin.prefix(
            Role::Projection(sort),
            &projection,
            sort,
            &[SortId::K],
            &[FUNCTION],
        ));
    }
}

/// Declares a projection for each named argument of a constructor, as visible as that is.
pub fn fields(definition: &mut Definition, record: ProductionId) {
    let production = &definition.productions[record];
    let attributes = &production.attributes;
    if production.role != Role::Operator || production.parameters > 0 || attributes.is_function_or_macro() {
        return;
    }
    let visibility =
        [Key::Public, Key::Private].into_iter().filter(|&key| attributes.has(key)).map(|key| (key, ""));
    let entries = visibility.chain([FUNCTION]).collect_vec();
    let origin = Origin { module: production.module, span: production.span };
    let arguments = production.items.iter().filter(|item| matches!(item, Item::Argument { .. }));
    let projections = arguments.enumerate().filter_map(|(position, item)| {
        let Item::Argument { sort, name: Some(name) } = item else { return None };
        let (role, label) =
            (Role::Field { record, position }, format!("project:{}:{name}", production.label));
        Some(origin.production(role, &label, *sort, call(name, &[production.sort]), &entries))
    });
    for projection in projections.collect_vec() {
        definition.declare(projection);
    }
}
