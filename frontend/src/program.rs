//! Program text to a flat term.

use std::ops::Range;

use kcore::{Diagnostic, FileId};
use serde::{Deserialize, Serialize};

use crate::definition::{Definition, ModuleId, ProductionId, SortId};

/// The parser for the programs of one module. It needs no [`Definition`] once it is made.
#[derive(Debug, Serialize, Deserialize)]
pub struct ProgramParser {}

/// A term in postfix order: each node follows its arguments, and the last is the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub nodes: Vec<ProgramNode>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProgramNode {
    /// These bytes of the program's text, with any quotes and escapes.
    Token { sort: SortId, text: Range<u32> },
    /// The production of an operator or list, applied to the last `arity` terms. `sort` is the result,
    /// which tells the instances of a parametric production apart.
    Apply { production: ProductionId, sort: SortId, arity: u32 },
    /// `.K` for no terms, and `~>` between the last two, in a module that imports `KSEQ`.
    Sequence { arity: u32 },
}

impl ProgramParser {
    pub fn new(_definition: &Definition, _module: ModuleId) -> Result<ProgramParser, Diagnostic> {
        Err(Diagnostic::error("this build cannot parse programs"))
    }

    /// The sort of this name, if the module has one.
    pub fn find_sort(&self, _name: &str) -> Option<SortId> {
        None
    }

    /// Parses `text`, the whole of `file`, as a term of `sort`. [`SortId::K`] admits any term.
    pub fn parse(&self, _sort: SortId, _file: FileId, _text: &str) -> Result<Program, Diagnostic> {
        Err(Diagnostic::error("this build cannot parse programs"))
    }
}
