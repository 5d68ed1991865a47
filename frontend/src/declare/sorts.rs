//! Resolves the names of sorts, and checks that a module uses only those that it can see.

use fixedbitset::FixedBitSet;
use kcore::{Diagnostic, Id, Span, Table};

use super::{Declarer, attributes};
use crate::definition::{Definition, ModuleId, Place, Role, SortDeclaration, SortId, SortShape, Synonym};
use crate::outer::ast;
use crate::spelling;

impl Declarer<'_> {
    /// The sort that is written in a sentence with these parameters.
    pub(super) fn sort(&mut self, parameters: &[ast::Name], written: &ast::Sort) -> SortId {
        let plain = |name: &str| {
            parameters
                .iter()
                .position(|parameter| parameter.text == name)
                .map_or(SortShape::Plain, SortShape::Parameter)
        };
        let name = written.name.as_str();
        let [argument] = written.arguments.as_slice() else {
            if !written.arguments.is_empty() {
                self.refuse_parametric(written);
            }
            let synonyms = self.visible_modules().flat_map(|module| &module.synonyms);
            let synonym =
                synonyms.filter(|_| plain(name) == SortShape::Plain).find(|synonym| synonym.name == name);
            return synonym
                .map(|synonym| synonym.sort)
                .unwrap_or_else(|| self.definition.sorts.intern(name, plain(name)));
        };
        let shape = argument
            .text
            .parse()
            .ok()
            .filter(|&bits| bits > 0)
            .map_or(plain(&argument.text), SortShape::Width);
        let text = match shape {
            SortShape::Width(bits) if name == "MInt" => bits.to_string(),
            SortShape::Parameter(_) if name == "MInt" => argument.text.clone(),
            _ => {
                self.refuse_parametric(written);
                return SortId::KITEM;
            }
        };
        let width = self.definition.sorts.intern(&text, shape);
        self.definition.sorts.intern(&format!("MInt{{{text}}}"), SortShape::MInt(width))
    }

    fn refuse_parametric(&mut self, written: &ast::Sort) {
        let error = Diagnostic::error(format!("the sort `{}` cannot have these parameters", written.name));
        self.diagnostics.push(
            error
                .at(written.span)
                .note("the only parametric sort is `MInt`, whose parameter is a width, as in `MInt{8}`"),
        );
    }

    pub(super) fn sort_declaration(
        &mut self,
        parameters: &[ast::Name],
        written: &ast::Sort,
        attributes: &[ast::Attribute],
        span: Span,
    ) {
        let sort = self.sort(parameters, written);
        let attributes = attributes::resolve(attributes, Place::Sort, self.diagnostics);
        self.current().sorts.push(SortDeclaration { sort, attributes, span });
    }

    pub(super) fn synonym(&mut self, name: &ast::Sort, written: &ast::Sort, span: Span) {
        if !name.arguments.is_empty() {
            return self.refuse_parametric(name);
        }
        let sort = self.sort(&[], written);
        self.current().synonyms.push(Synonym { name: name.name.clone(), sort, span });
    }
}

/// Whether the sorts that cells generate exist yet.
#[derive(Clone, Copy)]
pub enum CellSorts<'m> {
    Pending,
    /// In these modules.
    Declared(&'m [ModuleId]),
}

pub fn undeclared_sorts(definition: &Definition, cell_sorts: CellSorts) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let mut declared: Table<ModuleId, FixedBitSet> = Table::default();
    for (id, module) in definition.modules.iter() {
        let productions = || module.productions.iter().map(|&production| &definition.productions[production]);
        let own = productions()
            .filter(|production| !matches!(production.role, Role::Field { .. }))
            .map(|production| production.sort)
            .chain(module.sorts.iter().map(|declaration| declaration.sort));
        let mut sorts: FixedBitSet = own.chain([SortId::K, SortId::KITEM]).map(Id::index).collect();
        module.imports.iter().for_each(|import| sorts.union_with(&declared[import.module]));
        let mut homes = Vec::new();
        let uses =
            productions().flat_map(|production| production.arguments().map(|sort| (sort, production.span)));
        for (sort, span) in uses.chain(module.synonyms.iter().map(|synonym| (synonym.sort, synonym.span))) {
            let name = &definition.sorts[sort].name;
            let is_due = match cell_sorts {
                CellSorts::Pending => !name.contains("Cell"),
                CellSorts::Declared(modules) => {
                    name.contains("Cell") && !name.starts_with("Generated") && modules.contains(&id)
                }
            };
            if is_due && !sorts.contains(sort.index()) && definition.sorts.parameter(sort).is_none() {
                let home = definition.home_of(sort);
                if home.is_none() || !homes.contains(&home) {
                    diagnostics.push(undeclared(definition, id, sort, &sorts, span));
                }
                homes.push(home);
                // Once is enough, also for the modules that import this one.
                sorts.grow_and_insert(sort.index());
            }
        }
        declared.push(sorts);
    }
    diagnostics
}

fn undeclared(
    definition: &Definition,
    module: ModuleId,
    sort: SortId,
    seen: &FixedBitSet,
    span: Span,
) -> Diagnostic {
    let name = &definition.sorts[sort].name;
    if let Some(home) = definition.home_of(sort) {
        let error = Diagnostic::error(format!("the sort `{name}` needs a module that is not imported"));
        return definition.advise_import(error.at(span), home, module);
    }
    let error = Diagnostic::error(format!("the sort `{name}` is not declared")).at(span);
    let is_declared = |&other: &SortId| seen.contains(other.index()) && definition.home_of(other).is_some();
    let known = definition.sorts.ids().filter(is_declared).map(|other| definition.sorts[other].name.as_str());
    spelling::suggest(error, name, known, format!("import a module that has it, or write `syntax {name}`"))
}
