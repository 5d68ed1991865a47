//! A definition as its author wrote it: modules, syntax, cells and sentences, with every term parsed,
//! disambiguated and sorted, and nothing lowered.
//!
//! The tables hold every module that was read, imported or not. [`Definition::scope`] gives the part
//! that one module means. The ids here are unrelated to those of a [`kcore::Theory`].

mod attribute;
mod cell;
mod form;
mod production;
mod scope;
mod sentence;
mod sort;
mod term;

use kcore::{Span, Table, id};
use serde::{Deserialize, Serialize};

pub use attribute::*;
pub use cell::*;
pub(crate) use form::Form;
pub use production::*;
pub use scope::*;
pub use sentence::*;
pub use sort::*;
pub use term::*;

id!(pub ModuleId);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    /// A module comes after those that it imports.
    pub modules: Table<ModuleId, Module>,
    pub sorts: Sorts,
    pub productions: Table<ProductionId, Production>,
    /// A cell comes after its children.
    pub cells: Table<CellId, Cell>,
    pub main_module: ModuleId,
    /// The main module before any [monitor](crate::Options::monitors) took its place.
    pub monitored_module: ModuleId,
    /// The module whose grammar parses programs.
    pub syntax_module: ModuleId,
    /// The module whose claims are to be proved, if a specification was loaded too.
    pub spec_module: Option<ModuleId>,
    /// The text around the code blocks of Markdown files.
    pub prose: Vec<Span>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    /// Without the modules of the other backend. With those that K imports unasked: `MAP` beside a
    /// configuration, and `DEFAULT-CONFIGURATION` in a main module that has none.
    pub imports: Vec<Import>,
    pub sorts: Vec<SortDeclaration>,
    pub synonyms: Vec<Synonym>,
    pub lexicals: Vec<Lexical>,
    /// Those written here, and those generated from its cells and named arguments.
    pub productions: Vec<ProductionId>,
    pub priorities: Vec<Priority>,
    pub associativities: Vec<Associativity>,
    pub configurations: Vec<Configuration>,
    /// The cells that its configurations declare. Unlike those, they are known even if nothing imports it.
    pub cell_names: Vec<String>,
    /// In source order. Empty unless one of the [`Definition::roots`] imports this module.
    pub sentences: Vec<Sentence>,
    /// The sentences that are not among those, because of an error.
    pub left_out: Vec<Span>,
    pub attributes: Attributes,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    Public,
    Private,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Import {
    pub module: ModuleId,
    pub visibility: Visibility,
    pub span: Span,
}

impl Definition {
    /// The main module, the syntax module and any spec module.
    pub fn roots(&self) -> impl Iterator<Item = ModuleId> + use<> {
        [self.main_module, self.syntax_module].into_iter().chain(self.spec_module)
    }

    pub fn find_module(&self, name: &str) -> Option<ModuleId> {
        self.modules.iter().find(|(_, module)| module.name == name).map(|(id, _)| id)
    }

    /// The root of the configuration, `<generatedTop>`. Its children are the outermost cells that the
    /// main module sees, and then [`CellId::COUNTER`].
    pub fn top_cell(&self) -> CellId {
        self.cells[CellId::COUNTER].parent.unwrap_or(CellId::COUNTER)
    }
}
