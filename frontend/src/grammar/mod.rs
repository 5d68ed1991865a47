//! The grammars that a module gives: one for its sentences, one for its configurations, one for programs.
//!
//! This file has what they share: sorts become classes, and productions become rules whose edges exclude
//! what priorities and associativity forbid.

pub mod programs;
pub mod sentences;
mod visible;

use itertools::Itertools;
use kcore::Id;

use crate::definition::{
    Definition, Edge, Form, Item, Key, Production, ProductionId, Role, Scope, SortId, SortShape,
};
use crate::parser::{Builder, Class, Draft, Exclusion, Part};

pub use visible::{PROGRAMS_SUFFIX, exposes, programs_variant};

pub const LAYOUT_SORT: &str = "#Layout";

/// The class of the rules that make terms of `sort`.
fn class(sort: SortId) -> Class {
    Class::new(sort.index())
}

/// A builder with one class for each sort, ordered as in a scope.
struct Generator<'d, Action> {
    definition: &'d Definition,
    scope: &'d Scope,
    builder: Builder<Action>,
    /// The productions of `=>`, `~>` and `#let`, which bind more loosely than all others.
    loose: Vec<(ProductionId, Form)>,
    /// The infix forms that work at every sort, such as `#And`.
    generic: Vec<ProductionId>,
}

impl<'d, Action> Generator<'d, Action> {
    fn new(definition: &'d Definition, scope: &'d Scope) -> Self {
        let mut builder = Builder::default();
        for sort in definition.sorts.ids() {
            builder.class(describe(definition, sort));
        }
        let mut loose = Vec::new();
        for &id in &scope.productions {
            let production = &definition.productions[id];
            match (production.role, production.items.as_slice(), production.form()) {
                (_, [Item::Regex(regex)], _) if definition.sorts[production.sort].name == LAYOUT_SORT => {
                    builder.layout(&regex.pattern);
                }
                (Role::Subsort, [Item::Argument { sort, .. }], _) => {
                    builder.include(class(*sort), class(production.sort));
                }
                (_, _, Some(form @ (Form::Rewrite | Form::Sequence | Form::Let))) => loose.push((id, form)),
                _ => {}
            }
        }
        builder.include(class(SortId::KITEM), class(SortId::K));
        let is_generic = |&id: &ProductionId| {
            let production = &definition.productions[id];
            production.role == Role::Notation
                && production.parameters > 0
                && matches!(production.items[0], Item::Argument { .. })
        };
        let generic = scope.productions.iter().copied().filter(is_generic).collect();
        Generator { definition, scope, builder, loose, generic }
    }

    /// The productions that need rules of their own.
    fn productions(&self) -> impl Iterator<Item = (ProductionId, &'d Production)> + use<'d, Action> {
        let definition = self.definition;
        self.scope.productions.iter().map(|&id| (id, &definition.productions[id])).filter(
            |(_, production)| {
                production.role != Role::Subsort && definition.sorts[production.sort].name != LAYOUT_SORT
            },
        )
    }

    /// The rule for a production. `instance` gives the sort that stands for each sort in it.
    fn draft(&mut self, id: ProductionId, instance: impl Fn(SortId) -> SortId) -> Draft {
        let production = &self.definition.productions[id];
        let sort = instance(production.sort);
        let mut parts = Vec::with_capacity(production.items.len());
        for (position, item) in production.items.iter().enumerate() {
            match item {
                Item::Terminal(text) if text.is_empty() => {}
                Item::Terminal(text) => parts.push(self.builder.literal(text)),
                Item::Regex(regex) => parts.push(self.pattern(production, &regex.pattern, sort)),
                Item::Argument { sort, .. } => {
                    parts.push(Part::Operand(class(instance(*sort)), self.exclusion(id, position)));
                }
            }
        }
        let is_operator = production.role != Role::Token;
        Draft {
            production: is_operator.then_some(id),
            open_ended: is_operator && matches!(production.items.last(), Some(Item::Argument { .. })),
            obscure: production.role == Role::Notation,
            ..Draft::new(class(sort), parts)
        }
    }

    fn pattern(&mut self, production: &Production, pattern: &str, sort: SortId) -> Part {
        let name = describe(self.definition, sort);
        let token = self.builder.pattern(pattern, precedence(production).unwrap_or(0), name);
        match self.definition.sorts.width(sort) {
            // A literal such as `255p8` names its sort, so each width is a token of its own.
            Some(width) if production.parameters > 0 => {
                self.builder.pattern(&format!("[+-]?[0-9]+[pP]{width}"), i64::MAX, name)
            }
            _ => token,
        }
    }

    /// What may not stand as the item at `position` of a production.
    fn exclusion(&self, id: ProductionId, position: usize) -> Exclusion {
        let production = &self.definition.productions[id];
        let last = production.items.len() - 1;
        let edge = (position == 0).then_some(Edge::Left).or((position == last).then_some(Edge::Right));
        let applies = if production.attributes.has(Key::ApplyPriority) {
            let operands =
                production.items[..=position].iter().filter(|item| matches!(item, Item::Argument { .. }));
            let number = operands.count();
            production.attributes.list(Key::ApplyPriority).any(|listed| listed.parse() == Ok(number))
        } else {
            edge.is_some()
        };
        if last == 0 && production.role == Role::Operator {
            // An operator without tokens would hide these from priorities. It can go around their operands.
            return Exclusion::Productions(self.generic.clone());
        }
        if !applies || last == 0 {
            return Exclusion::None;
        }
        let ungrouped = edge.map_or(&[][..], |edge| self.scope.ungrouped(id, edge));
        let loose =
            self.loose.iter().filter(|(_, child)| !admits(production, *child)).map(|&(child, _)| child);
        let excluded = self.scope.priorities.below(id).chain(ungrouped.iter().copied()).chain(loose);
        let excluded: Vec<ProductionId> = excluded.sorted_unstable().dedup().collect();
        if excluded.is_empty() { Exclusion::None } else { Exclusion::Productions(excluded) }
    }
}

/// Whether one of the three loosest forms may stand at an edge of `parent` without brackets.
fn admits(parent: &Production, child: Form) -> bool {
    match parent.form() {
        Some(Form::Sentence { .. } | Form::Arguments | Form::Rewrite) => true,
        Some(Form::WithConfiguration) => child == Form::Rewrite,
        Some(Form::Sequence) => child != Form::Rewrite,
        Some(Form::Let) => child == Form::Let,
        _ => parent.role == Role::Bracket,
    }
}

/// The `prec` of a production, unless that is no number.
pub fn precedence(production: &Production) -> Option<i64> {
    production.attributes.argument(Key::Prec).map_or(Some(0), |text| text.parse().ok())
}

/// The arguments for the parameters of `production`: each combination of the declared widths where it
/// needs one of those. Any other parameter stands for itself.
pub fn instances(definition: &Definition, scope: &Scope, production: &Production) -> Vec<Vec<SortId>> {
    let sorts = &definition.sorts;
    let width_of =
        |sort: SortId| if let SortShape::MInt(width) = sorts[sort].shape { Some(width) } else { None };
    let choices = |position: usize| {
        let mentions = || production.arguments().chain([production.sort]);
        let mentions = || mentions().filter(|&sort| sorts.parameter(sort) == Some(position));
        if mentions().any(|sort| width_of(sort).is_some()) {
            scope.sorts.iter().filter_map(|&sort| width_of(sort)).collect()
        } else {
            vec![mentions().next().unwrap_or(SortId::K)]
        }
    };
    (0..production.parameters).map(choices).multi_cartesian_product().collect()
}

/// `sort` in one of a production's [`instances`], unless it is a parameter that stands for any sort.
pub fn fixed_sort(definition: &Definition, sort: SortId, parameters: &[SortId]) -> Option<SortId> {
    definition.sorts.instantiate(sort, parameters).filter(|&sort| definition.sorts.parameter(sort).is_none())
}

/// What a message calls something of this sort.
fn describe(definition: &Definition, sort: SortId) -> &str {
    match definition.sorts[sort].name.as_str() {
        "K" | "KItem" | "KList" | "#RuleContent" | "#RuleBody" => "a term",
        "Bag" => "a cell",
        "KString" => "a string",
        "#CellName" | "#LowerId" | "#UpperId" | "KLabel" => "a name",
        "#KVariable" => "a variable",
        "#CellProperties" => "an attribute",
        name => name,
    }
}
