//! Which syntax a module may use. Privacy hides syntax from the parser, and from nothing else.

use fixedbitset::FixedBitSet;
use kcore::Id;

use crate::definition::{Definition, Key, ModuleId, ProductionId, Visibility};

pub const PROGRAMS_SUFFIX: &str = "-PROGRAM-PARSING";

pub struct Visible {
    pub modules: Vec<ModuleId>,
    pub productions: Vec<ProductionId>,
}

/// All the syntax of `root`, and the public syntax of `extra` and of its imports, each of which is first
/// passed through `replace`.
pub fn visible(
    definition: &Definition,
    root: ModuleId,
    extra: &[&str],
    replace: impl Fn(ModuleId) -> ModuleId,
) -> Visible {
    let mut seen = FixedBitSet::with_capacity(definition.modules.len());
    let mut pending: Vec<ModuleId> = extra.iter().filter_map(|name| definition.find_module(name)).collect();
    pending.push(root);
    while let Some(module) = pending.pop() {
        if seen.put(module.index()) {
            continue;
        }
        let imports = definition.modules[module].imports.iter();
        for import in imports.filter(|import| module == root || import.visibility == Visibility::Public) {
            pending
                .push(Some(replace(import.module)).filter(|&other| other != module).unwrap_or(import.module));
        }
    }
    let modules: Vec<ModuleId> = seen.ones().map(ModuleId::new).collect();
    let productions = modules.iter().flat_map(|&id| {
        let module = &definition.modules[id];
        let is_private = module.attributes.has(Key::Private);
        module.productions.iter().copied().filter(move |&production| {
            let attributes = &definition.productions[production].attributes;
            id == root || if is_private { attributes.has(Key::Public) } else { !attributes.has(Key::Private) }
        })
    });
    Visible { productions: productions.collect(), modules }
}

/// Whether importing `front` shows the public syntax of `home`.
pub fn exposes(definition: &Definition, front: ModuleId, home: ModuleId) -> bool {
    let (mut seen, mut pending) = (FixedBitSet::with_capacity(definition.modules.len()), vec![front]);
    while let Some(module) = pending.pop() {
        let imports = definition.modules[module].imports.iter();
        let public = imports.filter(|import| import.visibility == Visibility::Public);
        pending.extend(public.map(|import| import.module).filter(|module| !seen.put(module.index())));
    }
    front == home || seen.contains(home.index())
}

/// The module that stands in for `module` in the grammar of programs: `X-PROGRAM-PARSING` for `X`.
pub fn programs_variant(definition: &Definition, module: ModuleId) -> ModuleId {
    definition.find_module(&format!("{}{PROGRAMS_SUFFIX}", definition.modules[module].name)).unwrap_or(module)
}
