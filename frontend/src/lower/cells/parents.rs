//! Configuration abstraction: puts back the cells that a rule leaves out between the ones that it names.

use indexmap::IndexMap;
use itertools::Itertools;
use kcore::{CellId, Diagnostic, Span};

use super::tree::{Cells, Repetition};
use crate::lower::Lowering;
use crate::lower::draft::{Dots, Head, Node, Outcome, Variables};

/// Something named inside a parent, with the cells that it holds before and after the rule.
struct Item {
    node: Node,
    sides: [Vec<CellId>; 2],
}

impl Item {
    fn cell(&self) -> Option<CellId> {
        self.sides.iter().flatten().next().copied()
    }
}

impl Lowering<'_> {
    /// Makes the body of a step the top cell. A body without cells is the front of `<k>`.
    pub(in crate::lower) fn enclose_step(&self, body: &mut Node, variables: &Variables) -> Outcome {
        let span = body.span;
        let items = body.take().flatten(&Head::Bag);
        *body = match <[Node; 1]>::try_from(items) {
            Ok([item]) if !self.names_cells(&item, variables) => {
                let main = self.cells.main.ok_or_else(|| {
                    Diagnostic::error("this rule names no cell, and the configuration has no `<k>` cell")
                        .at(span)
                        .note("name the cell that it works on, or add a `<k>` cell to the configuration")
                })?;
                Node::new(Head::Cell(main, Dots::AFTER), [item], span)
            }
            Ok([item]) => item,
            Err(items) => Node::new(Head::Bag, items, span),
        };
        self.enclose(body, variables);
        Ok(())
    }

    /// Makes `cells` the top cell, open so that the counter need not be named.
    pub(in crate::lower) fn enclose(&self, cells: &mut Node, variables: &Variables) {
        let (top, span) = (self.cells.top, cells.span);
        let is_top = |node: &Node| matches!(node.head, Head::Cell(cell, _) if cell == top);
        let inside = |node: &mut Node| Node::new(Head::Bag, node.take().children, span);
        if cells.head == Head::Rewrite && cells.children.iter().all(is_top) {
            cells.children = cells.children.iter_mut().map(inside).collect();
        }
        let content = match self.cell_of(cells.side(0), variables) {
            _ if is_top(cells) => inside(cells),
            Some(cell) if cell == top => return,
            _ => cells.take(),
        };
        let items = content.flatten(&Head::Bag);
        let is_closed = items.iter().any(|item| self.is_loose(item, variables));
        *cells = Node::new(Head::Cell(top, if is_closed { Dots::NONE } else { Dots::AFTER }), items, span);
    }

    fn names_cells(&self, item: &Node, variables: &Variables) -> bool {
        let written = |node: &Node| matches!(node.head, Head::Cell(..) | Head::Bag);
        written(item.redex()) || self.cell_of(item.redex(), variables).is_some()
    }

    /// Wraps `items` in cells until each is a child of `parent`.
    pub(super) fn add_parents(
        &mut self,
        parent: CellId,
        dots: Dots,
        items: Vec<Node>,
        variables: &Variables,
    ) -> Outcome<Vec<Node>> {
        let mut items: Vec<Item> = items.into_iter().map(|node| self.item(node, variables)).collect();
        self.drop_outer_cells(parent, &mut items);
        items.iter().try_for_each(|item| self.check_place(item, parent))?;
        let depth = |item: &Item| item.cell().map_or(0, |cell| self.cells.depth(cell));
        while let Some(deepest) = items.iter().map(depth).max().filter(|&d| d > self.cells.depth(parent) + 1)
        {
            let mut families: IndexMap<CellId, Vec<Item>> = IndexMap::new();
            for item in items.extract_if(.., |item| depth(item) == deepest) {
                let parent = item.cell().and_then(|cell| self.cells[cell].parent).unwrap_or(parent);
                families.entry(parent).or_default().push(item);
            }
            for (cell, family) in families {
                for children in instances(&self.cells, cell, family)? {
                    let span = children[0].span;
                    let node = Node::new(Head::Cell(cell, dots), children, span);
                    items.push(Item { node, sides: [vec![cell], vec![cell]] });
                }
            }
        }
        Ok(items.into_iter().map(|item| item.node).collect())
    }

    /// K accepts a cell that is no deeper than `parent` beside one that is, and leaves it out of the rule.
    fn drop_outer_cells(&mut self, parent: CellId, items: &mut Vec<Item>) {
        let cells = &self.cells;
        let is_outer = |item: &Item| item.cell().map(|cell| cells.depth(cell) <= cells.depth(parent));
        if items.iter().any(|item| is_outer(item) == Some(false)) {
            for item in items.extract_if(.., |item| is_outer(item) == Some(true)) {
                let (name, parent) = (&cells[item.cell().unwrap_or(parent)].name, &cells[parent].name);
                let warning = Diagnostic::warning(format!("there is no `<{name}>` cell in `<{parent}>`"));
                self.diagnostics.push(
                    (warning.label(item.node.span, "as in K, the rule neither reads nor changes this cell"))
                        .note(format!("move it outside `<{parent}>`")),
                );
            }
        }
    }

    fn item(&self, node: Node, variables: &Variables) -> Item {
        let sides = [0, 1].map(|side| self.cells_in(node.side(side), variables));
        Item { node, sides }
    }

    /// The cells that stand side by side in `node`.
    pub(super) fn cells_in(&self, node: &Node, variables: &Variables) -> Vec<CellId> {
        match node.head {
            Head::Bag => node.children.iter().flat_map(|child| self.cells_in(child, variables)).collect(),
            _ => self.cell_of(node, variables).into_iter().collect(),
        }
    }

    fn check_place(&self, item: &Item, parent: CellId) -> Outcome {
        let cells = || item.sides.iter().flatten().copied();
        if let Some(stray) = cells().find(|&cell| !self.cells.ancestors(cell).contains(&parent)) {
            let name = &self.cells[stray].name;
            let place = match parent == self.cells.top {
                true => "the configuration".to_string(),
                false => format!("`<{}>`", self.cells[parent].name),
            };
            return Err(Diagnostic::error(format!("there is no `<{name}>` cell in {place}"))
                .at(item.node.span)
                .label(self.cells[stray].span, "it is declared here"));
        }
        if !cells().map(|cell| self.cells[cell].parent).all_equal() {
            return Err(Diagnostic::error("the cells of one rewrite must have the same parent")
                .at(item.node.span)
                .note("put a rewrite inside each cell"));
        }
        Ok(())
    }
}

/// Shares `family` out among instances of `parent`: all in one if they fit, or else one each.
fn instances(cells: &Cells, parent: CellId, family: Vec<Item>) -> Outcome<Vec<Vec<Node>>> {
    let single = |cell: &&CellId| !matches!(cells[**cell].repetition, Repetition::Many(_));
    let clash = |(one, other): (&Item, &Item)| {
        (0..2).any(|side| one.sides[side].iter().filter(single).any(|cell| other.sides[side].contains(cell)))
    };
    if !family.iter().tuple_combinations().any(clash) {
        Ok(vec![family.into_iter().map(|item| item.node).collect()])
    } else if family.iter().tuple_combinations().all(clash) {
        Ok(family.into_iter().map(|item| vec![item.node]).collect())
    } else {
        Err(ambiguous(&cells[parent].name, family.iter().map(|item| item.node.span)))
    }
}

fn ambiguous(parent: &str, spans: impl Iterator<Item = Span>) -> Diagnostic {
    let error = Diagnostic::error(format!("it is not clear which of these cells share a `<{parent}>`"));
    spans.fold(error, Diagnostic::at).note(format!("write `<{parent}> ... </{parent}>` around those that do"))
}
