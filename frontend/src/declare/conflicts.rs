//! Declarations that are each fine, but cannot hold together in one grammar.

use kcore::Diagnostic;
use rustc_hash::FxHashMap;

use crate::definition::{Definition, Item, ModuleId, Production, Role, Scope};
use crate::grammar::{precedence, programs_variant};

/// Looks at all that `module` imports.
pub fn conflicts(definition: &Definition, module: ModuleId) -> Vec<Diagnostic> {
    let scope = definition.scope([module]);
    let cycles = subsort_cycle(definition, &scope).into_iter().chain(priority_cycle(definition, &scope));
    cycles.chain(precedences(definition, &scope)).collect()
}

fn subsort_cycle(definition: &Definition, scope: &Scope) -> Option<Diagnostic> {
    let subsorts = scope.productions.iter().rev().map(|&id| &definition.productions[id]);
    subsorts.filter(|production| production.role == Role::Subsort).find_map(|production| {
        let lesser = production.arguments().find(|&lesser| scope.is_subsort(production.sort, lesser))?;
        let (lesser, greater) = (&definition.sorts[lesser].name, &definition.sorts[production.sort].name);
        let error =
            Diagnostic::error(format!("`{lesser}` and `{greater}` would each be a subsort of the other"));
        Some(error.at(production.span).note("wrap one of them in a constructor"))
    })
}

fn priority_cycle(definition: &Definition, scope: &Scope) -> Option<Diagnostic> {
    let priorities = scope.modules.iter().flat_map(|&module| &definition.modules[module].priorities);
    priorities.rev().find_map(|priority| {
        let &production = priority.levels.iter().flatten().find(|&&id| scope.priorities.is_less(id, id))?;
        let error = Diagnostic::error("these priorities form a cycle").at(priority.span);
        Some(error.label(definition.productions[production].span, "this would bind more tightly than itself"))
    })
}

/// One regular expression is one token, so it has one precedence.
fn precedences(definition: &Definition, scope: &Scope) -> Vec<Diagnostic> {
    let variants = scope.modules.iter().map(|&module| programs_variant(definition, module));
    let modules = definition.imported(variants.chain(scope.modules.iter().copied()));
    let mut first_uses: FxHashMap<&str, &Production> = FxHashMap::default();
    let mut diagnostics = Vec::new();
    for production in definition.productions_in(&modules).map(|id| &definition.productions[id]) {
        for item in &production.items {
            let Item::Regex(regex) = item else { continue };
            let first = *first_uses.entry(&regex.pattern).or_insert(production);
            if let (Some(before), Some(now)) = (precedence(first), precedence(production))
                && before != now
            {
                let error = Diagnostic::error("one regular expression has two precedences")
                    .label(production.span, format!("here it has {now}"))
                    .label(first.span, format!("here it has {before}"));
                diagnostics.push(error.note(format!("give both `prec({before})`")));
            }
        }
    }
    diagnostics
}
