//! Which declaration stands for a sort that has several, and for what K generates.

use itertools::Itertools;
use kcore::Span;

use crate::definition::{Cell, Definition, Item, Production, ProductionId, Role, SortId};
use crate::outer::ast::{self, Declaration};

pub use crate::declare::cell_sort_name;

/// How well a declaration stands for its sort. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Hook,
    Constructors,
    Name,
    Functions,
}

/// With any width, as in `MInt{8}`.
pub fn sort_name(sort: &ast::Sort) -> String {
    match &sort.arguments[..] {
        [] => sort.name.clone(),
        arguments => {
            format!("{}{{{}}}", sort.name, arguments.iter().map(|argument| &argument.text).join(", "))
        }
    }
}

pub fn declared_sort(declaration: &Declaration) -> Option<(String, Strength)> {
    match declaration {
        Declaration::Productions { parameters, sort, blocks, .. } => produced_sort(parameters, sort, blocks),
        Declaration::Sort { parameters, sort, attributes, .. } => {
            let name = if parameters.is_empty() { sort_name(sort) } else { sort.name.clone() };
            Some((name, if has(attributes, "hook") { Strength::Hook } else { Strength::Name }))
        }
        Declaration::Synonym { name, .. } => Some((sort_name(name), Strength::Hook)),
        _ => None,
    }
}

/// The [`declared_sort`] of a `syntax` with productions. It has none if its sort is, or has, a parameter.
pub fn produced_sort(
    parameters: &[ast::Name],
    sort: &ast::Sort,
    blocks: &[ast::Block],
) -> Option<(String, Strength)> {
    let name = sort_name(sort);
    let is_parametric =
        name.split(['{', '}']).any(|word| parameters.iter().any(|parameter| parameter.text == word));
    let mut all = blocks.iter().flat_map(|block| &block.productions);
    let only_functions = all.all(|written| has(&written.attributes, "function"));
    (!is_parametric)
        .then_some((name, if only_functions { Strength::Functions } else { Strength::Constructors }))
}

pub(super) fn has(attributes: &[ast::Attribute], key: &str) -> bool {
    attributes.iter().any(|attribute| attribute.key == key)
}

/// What a production was written as, or generated from.
pub enum Origin {
    Sort(SortId),
    /// A production or a cell.
    Declaration(Span),
}

pub fn origin(production: &Production) -> Origin {
    match production.role {
        Role::Predicate(sort) | Role::Projection(sort) => Origin::Sort(sort),
        _ => Origin::Declaration(production.span),
    }
}

/// The cell that generates a sort such as `ThreadCell` or `ThreadCellMap`.
pub fn cell_behind<'d>(definition: &'d Definition, sort: &str) -> Option<&'d Cell> {
    let (stem, suffix) = sort.split_at(sort.rfind("Cell")? + "Cell".len());
    ["", "Opt", "Fragment", "Map", "Set", "List", "Bag"].contains(&suffix).then_some(())?;
    definition.cells.values().find(|cell| definition.sorts[cell.sort].name == stem)
}

/// The production that spells out a token, as `"true" [token]` does.
pub fn spelling(definition: &Definition, text: &str, sort: SortId) -> Option<ProductionId> {
    definition.productions.ids().find(|&id| {
        let production = &definition.productions[id];
        (production.role, production.sort) == (Role::Token, sort)
            && matches!(&production.items[..], [Item::Terminal(terminal)] if terminal == text)
    })
}
