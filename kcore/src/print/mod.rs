//! Values and the terms of rules as text: in the user's syntax as K prints it, or in K's abstract syntax.
//! Nothing here recurses on a term, so depth costs only heap.
//!
//! ```
//! use kcore::{Signature, Value, print};
//!
//! let sequence = Value::sequence([Value::from(1), Value::string("two")]);
//! assert_eq!(print::brief(&Signature::default(), &sequence), r#"1 ~> "two" ~> .K"#);
//! ```

mod brackets;
mod kast;
mod kore;
mod logic;
mod order;
mod page;
mod pretty;
#[cfg(test)]
mod tests;
mod token;
mod tree;

use std::io::{self, Write};

pub use logic::{Branch, Operand};
use page::{Line, Lines};
use tree::{Node, Trees};

use crate::{Configuration, Query, Signature, Table, Term, Value, Variable, VariableId};

/// How long a [`brief`] form can be, in characters.
const BRIEF: usize = 200;
/// The same for a [`formula`].
const FORMULA: usize = 600;

/// A way to write a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The definition's own syntax.
    Pretty,
    /// K's abstract syntax, with each symbol's label.
    Kast,
    /// The same, as K's JSON.
    Json,
    /// The notation of K's backends. Only a value can be written so.
    Kore,
}

/// Writes whole values.
pub struct Printer<'a> {
    trees: Trees<'a>,
}

impl<'a> Printer<'a> {
    pub fn new(signature: &'a Signature) -> Printer<'a> {
        Printer { trees: Trees::new(signature) }
    }

    /// Makes [`Format::Pretty`] leave out the counter, and the top cell too if it then holds one cell.
    pub fn hiding_generated_cells(self, configuration: &Configuration) -> Printer<'a> {
        Printer { trees: self.trees.hiding_generated_cells(configuration) }
    }

    /// Writes `value`, and ends its last line.
    pub fn write(&self, value: &Value, format: Format, out: &mut impl Write) -> io::Result<()> {
        self.write_node(Node::Value(value), format, out)
    }

    /// Writes the matches of a pattern as K does: a disjunction of conjunctions of `{ X #Equals value }`.
    /// Each match has one value for each of the query's reported variables.
    pub fn write_matches(
        &self,
        query: &Query,
        matches: &[Vec<Value>],
        format: Format,
        out: &mut impl Write,
    ) -> io::Result<()> {
        self.write_node(logic::matches(query, matches), format, out)
    }

    /// Writes the branches of a symbolic run as K does: a disjunction of conjunctions.
    pub fn write_branches(
        &self,
        branches: &[Branch],
        variables: &Table<VariableId, Variable>,
        format: Format,
        out: &mut impl Write,
    ) -> io::Result<()> {
        self.write_node(logic::branches(branches, variables), format, out)
    }

    fn write_node(&self, node: Node, format: Format, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Pretty => pretty::write(&self.trees, node, &mut Lines::new(&mut *out))?,
            Format::Kast => kast::write_text(&self.trees, node, out)?,
            Format::Json => kast::write_json(&self.trees, node, out)?,
            Format::Kore => kore::write(&self.trees, node, out)?,
        }
        out.write_all(b"\n")
    }
}

/// `value` on one line, cut short with `…` if it is long. For error messages.
pub fn brief(signature: &Signature, value: &Value) -> String {
    pretty::line(&Trees::new(signature), Node::Value(value), Line::new(BRIEF))
}

/// A term of a rule, whole and on one line.
pub fn term(signature: &Signature, term: &Term, variables: &Table<VariableId, Variable>) -> String {
    pretty::line(&Trees::new(signature), Node::Term(term, variables), Line::new(usize::MAX))
}

/// A term of a proof on one line, without the sorts of its variables, and cut short with `…` if it is long.
pub fn formula(signature: &Signature, term: &Term, variables: &Table<VariableId, Variable>) -> String {
    pretty::line(&Trees::new(signature).hiding_sorts(), Node::Term(term, variables), Line::new(FORMULA))
}
