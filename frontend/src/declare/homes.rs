//! Says where a name is declared that a module cannot see, and what to import to see it.

use kcore::Diagnostic;

use crate::definition::{Definition, ModuleId, Role, SortId};
use crate::grammar::exposes;

impl Definition {
    /// The first module that gives `sort` a production or an attribute, or else the first that names it.
    pub(crate) fn home_of(&self, sort: SortId) -> Option<ModuleId> {
        let declarations =
            |id: ModuleId| self.modules[id].sorts.iter().filter(move |declared| declared.sort == sort);
        let defines = |&id: &ModuleId| {
            let mut productions = self.modules[id].productions.iter().map(|&id| &self.productions[id]);
            declarations(id).any(|declared| !declared.attributes.0.is_empty())
                || productions.any(|production| {
                    production.sort == sort
                        && !matches!(
                            production.role,
                            Role::Field { .. } | Role::Predicate(_) | Role::Projection(_)
                        )
                })
        };
        self.modules
            .ids()
            .find(defines)
            .or_else(|| self.modules.ids().find(|&id| declarations(id).next().is_some()))
    }

    /// The module by which `importer` should get the syntax of `home`, as `INT` is for `INT-COMMON`. `None` if
    /// that would make a cycle.
    pub(crate) fn import_for(&self, home: ModuleId, importer: ModuleId) -> Option<ModuleId> {
        let (name, file) = (|id: ModuleId| self.modules[id].name.as_str(), self.modules[home].span.file);
        let is_syntax = |id: ModuleId| name(id).ends_with("-SYNTAX");
        let is_front = |&id: &ModuleId| {
            self.modules[id].span.file == file
                && name(home).contains(name(id).trim_end_matches("-SYNTAX"))
                && exposes(self, id, home)
                && !self.imported([id]).contains(&importer)
        };
        let fronts = self.modules.ids().filter(is_front);
        fronts.min_by_key(|&id| (is_syntax(id) != is_syntax(importer), name(id).len()))
    }

    /// Adds to `error` how `importer` can come to see what `home` declares.
    pub(crate) fn advise_import(&self, error: Diagnostic, home: ModuleId, importer: ModuleId) -> Diagnostic {
        let name = |id: ModuleId| &self.modules[id].name;
        error.note(match self.import_for(home, importer) {
            Some(module) => format!("add `imports {}` to `{}`", name(module), name(importer)),
            None => format!(
                "it is declared in `{}`, which imports `{}`: move it to a module that both can import",
                name(home),
                name(importer)
            ),
        })
    }
}
