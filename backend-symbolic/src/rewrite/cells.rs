//! Reads and replaces the cells of a symbolic configuration, for a host that knows them by name.

use kcore::CellId;

use super::Rewriter;
use crate::term::Term;

impl Rewriter<'_> {
    /// The content of a leaf that stands in no collection, unless a cell above it is unknown.
    pub fn cell<'t>(&self, configuration: &'t Term, cell: CellId) -> Option<&'t Term> {
        self.whole_cell(configuration, cell)?.arguments().first()
    }

    /// The configuration with another content in such a leaf.
    pub fn with_cell(&self, configuration: &Term, cell: CellId, content: Term) -> Option<Term> {
        let cells = &self.rules.theory.configuration;
        let (mut cell, mut whole) = (cell, self.algebra.construct(cells.cells[cell].symbol, &[content]));
        while let Some((parent, index)) = cells.parent(cell) {
            let mut children = self.whole_cell(configuration, parent)?.arguments().to_vec();
            children[index] = whole;
            (cell, whole) = (parent, self.algebra.construct(cells.cells[parent].symbol, &children));
        }
        Some(whole)
    }

    fn whole_cell<'t>(&self, configuration: &'t Term, cell: CellId) -> Option<&'t Term> {
        let cells = &self.rules.theory.configuration;
        let term = match cells.parent(cell) {
            Some((parent, index)) => self.whole_cell(configuration, parent)?.arguments().get(index)?,
            None => configuration,
        };
        (term.head() == Some(cells.cells[cell].symbol)).then_some(term)
    }
}
