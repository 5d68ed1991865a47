//! Resolves modules as they were written into a [`Definition`]: imports, sorts, productions and cells.

pub mod attributes;
mod cell_syntax;
pub mod cells;
mod conflicts;
pub mod generated;
mod homes;
mod imports;
mod priorities;
mod productions;
mod regex;
mod sorts;

use kcore::{Diagnostic, FileId, Table};

use crate::definition::{Definition, Module, ModuleId, Place, Production, ProductionId, Sorts};
use crate::outer::ast;

pub use cell_syntax::sort_name as cell_sort_name;
pub use conflicts::conflicts;
pub use imports::{Graph, STREAMS_MODULE, graph};
pub use priorities::priority_tag;
pub use sorts::{CellSorts, undeclared_sorts};

/// Declares the syntax of every module. Cells and sentences come later, as they need a grammar.
pub fn syntax(graph: &Graph, notation: Option<FileId>, diagnostics: &mut Vec<Diagnostic>) -> Definition {
    let mut definition = Definition {
        modules: Table::default(),
        sorts: Sorts::default(),
        productions: Table::default(),
        cells: Table::default(),
        main_module: graph.main,
        monitored_module: graph.monitored,
        syntax_module: graph.syntax,
        spec_module: graph.spec,
        prose: Vec::new(),
    };
    for (id, written) in graph.modules.iter() {
        definition.modules.push(Module {
            name: written.name.text.clone(),
            imports: graph.imports[id].clone(),
            sorts: Vec::new(),
            synonyms: Vec::new(),
            lexicals: Vec::new(),
            productions: Vec::new(),
            priorities: Vec::new(),
            associativities: Vec::new(),
            configurations: Vec::new(),
            cell_names: written.cell_names().map(str::to_owned).collect(),
            sentences: Vec::new(),
            left_out: Vec::new(),
            attributes: attributes::resolve(&written.attributes, Place::Module, diagnostics),
            span: written.span,
        });
        let (imported, is_notation) = (definition.imported([id]), Some(written.span.file) == notation);
        Declarer { definition: &mut definition, module: id, imported, is_notation, diagnostics }
            .declare(written);
    }
    priorities::resolve(&mut definition, &graph.modules, diagnostics);
    definition
}

/// Adds the `syntax` sentences of one module.
struct Declarer<'d> {
    definition: &'d mut Definition,
    module: ModuleId,
    /// The module and all that it imports.
    imported: Vec<ModuleId>,
    /// Whether the module is one of those that declare K's own notation.
    is_notation: bool,
    diagnostics: &'d mut Vec<Diagnostic>,
}

impl Declarer<'_> {
    fn declare(&mut self, written: &ast::Module) {
        // These may be used before they are declared.
        for declaration in &written.declarations {
            match declaration {
                ast::Declaration::Synonym { name, sort, span } => self.synonym(name, sort, *span),
                ast::Declaration::Lexical { name, regex, span } => self.lexical(name, regex, *span),
                _ => {}
            }
        }
        self.check_lexicals();
        for declaration in &written.declarations {
            match declaration {
                ast::Declaration::Sort { parameters, sort, attributes, span } => {
                    self.sort_declaration(parameters, sort, attributes, *span);
                }
                ast::Declaration::Productions { parameters, sort, blocks, span } => {
                    self.blocks(parameters, sort, blocks, *span);
                }
                _ => {}
            }
        }
    }

    fn current(&mut self) -> &mut Module {
        &mut self.definition.modules[self.module]
    }

    fn visible_modules(&self) -> impl Iterator<Item = &Module> {
        self.imported.iter().rev().map(|&module| &self.definition.modules[module])
    }
}

impl Definition {
    /// Adds a production to the table and to its module.
    fn declare(&mut self, production: Production) -> ProductionId {
        let module = production.module;
        let id = self.productions.push(production);
        self.modules[module].productions.push(id);
        id
    }
}
