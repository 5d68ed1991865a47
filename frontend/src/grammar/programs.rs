//! The grammar of programs: the user's syntax alone, with lists that have no terminator.

use kcore::Diagnostic;
use serde::{Deserialize, Serialize};

use super::visible::{programs_variant, visible};
use super::{Generator, LAYOUT_SORT, class, fixed_sort, instances};
use crate::definition::{Definition, Form, ModuleId, Order, Production, ProductionId, Role, Scope, SortId};
use crate::parser::{Draft, Parser, Part, Rank, Start};

#[derive(Debug, Serialize, Deserialize)]
pub struct ProgramGrammar {
    pub parser: Parser<(Action, Rank)>,
    pub starts: Vec<(String, SortId, Start)>,
    pub overloads: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Token(SortId),
    Apply {
        production: ProductionId,
        sort: SortId,
        arity: u32,
    },
    /// The last element of a list, which the terminator follows unwritten.
    Last {
        cons: ProductionId,
        sort: SortId,
        terminator: ProductionId,
        terminator_sort: SortId,
    },
    Sequence {
        arity: u32,
    },
    /// The term is the one operand.
    Bracket,
}

pub fn generate(definition: &Definition, module: ModuleId) -> Result<ProgramGrammar, Diagnostic> {
    let scope = program_scope(definition, module);
    let mut generator = Generator::new(definition, &scope);
    let mut lists = Vec::new();
    for (id, production) in generator.productions() {
        match production.role {
            Role::ListCons { terminator, non_empty } => {
                generator.list(id, terminator, non_empty);
                lists.push(production.sort);
            }
            Role::ListTerminator { .. } | Role::Predicate(_) | Role::Projection(_) => {}
            _ => generator.operator(id, production),
        }
    }
    // A lone element would be both an item and a list of one, so a list is no item.
    for &sort in scope.sorts.iter().filter(|sort| **sort != SortId::K && !lists.contains(sort)) {
        generator.builder.include(class(sort), class(SortId::KITEM));
    }
    let mut start = |sort| generator.builder.start(class(sort), (Action::Bracket, Rank::default()));
    let starts =
        scope.sorts.iter().map(|&sort| (definition.sorts[sort].name.clone(), sort, start(sort))).collect();
    let parser = generator.builder.finish().map_err(|error| error.at(definition.modules[module].span))?;
    Ok(ProgramGrammar { parser, starts, overloads: scope.overloads })
}

fn program_scope(definition: &Definition, module: ModuleId) -> Scope {
    let replace = |module| programs_variant(definition, module);
    let mut seen = visible(definition, replace(module), &[], replace);
    let declared = definition.sort_declarations_in(&seen.modules);
    let produced = seen.productions.iter().map(|&production| definition.productions[production].sort);
    let is_layout = |sort: SortId| definition.sorts[sort].name == LAYOUT_SORT;
    if !produced.chain(declared.map(|declaration| declaration.sort)).any(is_layout) {
        seen = visible(definition, replace(module), &["DEFAULT-LAYOUT"], replace);
    }
    Scope::new(definition, seen.productions, seen.modules)
}

impl Generator<'_, (Action, Rank)> {
    fn operator(&mut self, id: ProductionId, production: &Production) {
        let definition = self.definition;
        let arity = production.arguments().count() as u32;
        if production.form().is_some_and(|form| !matches!(form, Form::Sequence | Form::EmptySequence)) {
            return;
        }
        for parameters in instances(definition, self.scope, production) {
            let fixed = |sort| fixed_sort(definition, sort, &parameters);
            let mut results =
                fixed(production.sort).map_or_else(|| self.scope.sorts.clone(), |sort| vec![sort]);
            // Of several instances that parse a text, the first is kept, and that should be a least one.
            results.sort_by_cached_key(|&sort| self.scope.subsorts.below(sort).count());
            for sort in results {
                let instance = |written| {
                    if written == production.sort { sort } else { fixed(written).unwrap_or(SortId::K) }
                };
                let draft = self.draft(id, instance);
                let action = match production.role {
                    Role::Token => Action::Token(sort),
                    Role::Bracket => Action::Bracket,
                    Role::Notation => Action::Sequence { arity },
                    _ => Action::Apply { production: id, sort, arity },
                };
                self.builder.rule(draft, (action, Rank::of(definition, id)));
            }
        }
    }

    /// `List ::= Rest | ""` and `Rest ::= Element separator Rest | Element`.
    fn list(&mut self, cons: ProductionId, terminator: ProductionId, non_empty: bool) {
        let definition = self.definition;
        let (sort, rank) = (definition.productions[cons].sort, Rank::of(definition, cons));
        let least = self.scope.least_constant(definition, terminator);
        let terminator_sort = definition.productions[least].sort;
        let mut more = self.draft(cons, |sort| sort);
        let element = definition.productions[cons].arguments().next().unwrap_or(sort);
        more.class = self.builder.class(&definition.sorts[element].name);
        self.builder.include(more.class, class(sort));
        if let Some(Part::Operand(tail, _)) = more.parts.last_mut() {
            *tail = more.class;
        }
        let last = Draft { parts: more.parts[..1].to_vec(), ..more.clone() };
        self.builder.rule(more, (Action::Apply { production: cons, sort, arity: 2 }, rank));
        self.builder.rule(last, (Action::Last { cons, sort, terminator: least, terminator_sort }, rank));
        if !non_empty {
            let action = Action::Apply { production: least, sort: terminator_sort, arity: 0 };
            self.builder
                .rule(Draft::new(class(sort), Vec::new()), (action, Rank::of(definition, terminator)));
        }
    }
}
