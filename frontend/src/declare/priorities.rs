//! Resolves `syntax priority` and `syntax left` and the like, which name productions of any module by
//! symbol or by group.

use kcore::{Diagnostic, Table};
use rustc_hash::FxHashMap;

use super::productions::{declared_label, short_label};
use crate::definition::{Associativity, Definition, Key, ModuleId, Priority, Production, ProductionId, Role};
use crate::outer::ast::{self, Declaration};
use crate::spelling;

pub fn resolve(
    definition: &mut Definition,
    modules: &Table<ModuleId, ast::Module>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let tags = tags(definition);
    let mut named = |names: &[ast::Name]| {
        let mut productions = Vec::new();
        for name in names {
            match tags.get(&name.text) {
                Some(tagged) => productions.extend(tagged),
                None => diagnostics.push(spelling::suggest(
                    Diagnostic::error(format!("no production has the symbol or group `{}`", name.text))
                        .at(name.span),
                    &name.text,
                    tags.keys().map(String::as_str),
                    format!("give some the attribute `group({})`", name.text),
                )),
            }
        }
        productions
    };
    for (id, written) in modules.iter() {
        let module = &mut definition.modules[id];
        for declaration in &written.declarations {
            match declaration {
                Declaration::Priority { levels, span } => {
                    module.priorities.push(Priority {
                        levels: levels.iter().map(|level| named(level)).collect(),
                        span: *span,
                    });
                }
                Declaration::Associativity { grouping, tags } => {
                    module
                        .associativities
                        .push(Associativity { grouping: *grouping, productions: named(tags) });
                }
                _ => {}
            }
        }
    }
    extend_to_namesakes(definition);
}

/// What `syntax priority` calls this production alone, if it can name it.
pub fn priority_tag(definition: &Definition, production: &Production) -> Option<String> {
    if production.label.is_empty()
        || matches!(production.role, Role::ListTerminator { .. } | Role::Field { .. })
    {
        return None;
    }
    Some(match declared_label(production) {
        Some(label) => label.replace(' ', ""),
        None => short_label(production, &definition.modules[production.module].name),
    })
}

fn tags(definition: &Definition) -> FxHashMap<String, Vec<ProductionId>> {
    let mut tags: FxHashMap<String, Vec<ProductionId>> = FxHashMap::default();
    for (id, production) in definition.productions.iter() {
        let Some(label) = priority_tag(definition, production) else { continue };
        for tag in production.attributes.list(Key::Group).map(str::to_owned).chain([label]) {
            tags.entry(tag).or_default().push(id);
        }
    }
    tags
}

/// K relates labels, so what is said of a production holds of all that share its label.
fn extend_to_namesakes(definition: &mut Definition) {
    let mut by_label: FxHashMap<&str, Vec<ProductionId>> = FxHashMap::default();
    for (id, production) in definition.productions.iter() {
        by_label.entry(&production.label).or_default().push(id);
    }
    for module in definition.modules.values_mut() {
        let levels = module.priorities.iter_mut().flat_map(|priority| &mut priority.levels);
        for set in levels.chain(module.associativities.iter_mut().map(|group| &mut group.productions)) {
            *set = set
                .iter()
                .flat_map(|&id| &by_label[definition.productions[id].label.as_str()])
                .copied()
                .collect();
            set.sort_unstable();
            set.dedup();
        }
    }
}
