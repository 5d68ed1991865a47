//! Turns cells into constructors, with one argument for each child in the declared order.
//!
//! A *loose* variable among cells stands for the siblings that are never named beside it. It becomes one
//! variable for each of them, and anywhere else in the rule it is the fragment that holds those.

use indexmap::IndexMap;
use itertools::Itertools;
use kcore::{CellId, Diagnostic, Domain, SortId, Span, VariableId};

use super::dots::Mode;
use super::tree::{Collection, Repetition};
use crate::lower::Lowering;
use crate::lower::draft::{Head, Node, Outcome, Sides, Variables, declare};

struct Loose {
    parent: CellId,
    /// What it stands for: some children of `parent`, and once they are all known, a pattern for each.
    parts: IndexMap<CellId, Option<Node>>,
}

struct Arranger<'a, 'd> {
    lowering: &'a mut Lowering<'d>,
    variables: &'a mut Variables,
    loose: IndexMap<VariableId, Loose>,
    mode: Mode,
}

impl Lowering<'_> {
    /// Both sides stand in a place of the sort `place`.
    pub(in crate::lower) fn arrange_cells(&mut self, rule: &mut Sides, place: SortId) -> Outcome {
        let Sides { left, right, cells, requires, ensures, variables } = rule;
        let mut arranger =
            Arranger { lowering: self, variables, loose: IndexMap::new(), mode: Mode::Matched };
        let patterns = [left].into_iter().chain(cells).map(|part| (part, Mode::Matched));
        let expressions = [right].into_iter().chain(requires).chain(ensures).map(|part| (part, Mode::Built));
        let mut parts: Vec<_> = patterns.chain(expressions).collect();
        for (part, mode) in &mut parts {
            arranger.mode = *mode;
            arranger.survey(part, place)?;
        }
        arranger.split_loose(parts[0].0.span);
        for (part, mode) in parts {
            arranger.mode = mode;
            arranger.arrange(part, place)?;
        }
        Ok(())
    }
}

impl Arranger<'_, '_> {
    /// The sort of the place that child number `index` of `node` stands in.
    fn place(&self, node: &Node, index: usize) -> SortId {
        match node.head {
            Head::Symbol(symbol) => self.lowering.signature.symbols[symbol].arguments[index],
            Head::Cell(cell, _) if self.lowering.cells[cell].children.is_empty() => {
                self.lowering.content_sort(cell)
            }
            _ => SortId::KITEM,
        }
    }

    /// Finds the fragments in `node`, and what each loose variable stands for.
    fn survey(&mut self, node: &mut Node, place: SortId) -> Outcome {
        if let (Head::Bag | Head::Cell(..), Some(parent)) =
            (&node.head, self.lowering.cells.of_fragment(place))
        {
            *node = Node::new(Head::Fragment(parent), [node.clone()], node.span);
        }
        if let Head::Cell(parent, _) | Head::Fragment(parent) = node.head
            && !self.lowering.cells[parent].children.is_empty()
        {
            node.children =
                Node::new(Head::Bag, std::mem::take(&mut node.children), node.span).flatten(&Head::Bag);
            self.survey_children(node, parent)?;
        }
        (0..node.children.len()).try_for_each(|index| {
            let place = self.place(node, index);
            self.survey(&mut node.children[index], place)
        })
    }

    fn survey_children(&mut self, node: &Node, parent: CellId) -> Outcome {
        let cells = &self.lowering.cells;
        let loose: Vec<_> =
            node.children.iter().filter(|item| self.lowering.is_loose(item, self.variables)).collect();
        if let (Mode::Matched, [_, second, ..]) = (self.mode, &loose[..]) {
            let message =
                format!("only one variable or `...` can match the rest of `<{}>`", cells[parent].name);
            return Err(Diagnostic::error(message).at(second.span));
        }
        for (item, variable) in loose.iter().filter_map(|item| Some((item, item.as_variable()?))) {
            let all =
                || Loose { parent, parts: cells[parent].children.iter().map(|&cell| (cell, None)).collect() };
            let entry = self.loose.entry(variable).or_insert_with(all);
            if entry.parent != parent {
                let (first, second) = (&cells[entry.parent].name, &cells[parent].name);
                let message = format!("this variable stands for cells of both `<{first}>` and `<{second}>`");
                return Err(Diagnostic::error(message).at(item.span));
            }
            for named in node.children.iter().filter_map(|item| self.lowering.cell_of(item, self.variables)) {
                if !matches!(cells[named].repetition, Repetition::Many(_)) {
                    entry.parts.shift_remove(&named);
                }
            }
        }
        Ok(())
    }

    fn split_loose(&mut self, span: Span) {
        let cells = &self.lowering.cells;
        let parts = self
            .loose
            .iter_mut()
            .flat_map(|(&whole, loose)| loose.parts.iter_mut().map(move |part| (whole, part)));
        for (whole, (&cell, part)) in parts {
            let prefix = if self.variables[whole].name.starts_with('?') { "?_" } else { "_" };
            let name = format!("{prefix}{}", cells[cell].name);
            *part = Some(match &cells[cell].repetition {
                Repetition::Many(collection) => declare(self.variables, name, collection.sort, span),
                _ if cells.is_key(cell) => {
                    let content = declare(self.variables, name, self.lowering.content_sort(cell), span);
                    Node::apply(cells[cell].symbol, [content], span)
                }
                _ => declare(self.variables, name, cells[cell].sort, span),
            });
        }
    }

    fn arrange(&mut self, node: &mut Node, place: SortId) -> Outcome {
        let span = node.span;
        match node.head {
            Head::Cell(parent, _) if !self.lowering.cells[parent].children.is_empty() => {
                let arguments = self.arguments(node.take(), parent)?;
                *node = Node::apply(self.lowering.cells[parent].symbol, arguments, span);
            }
            Head::Fragment(parent) => {
                let arguments = self.arguments(node.take(), parent)?;
                *node = Node::apply(self.lowering.fragment(parent), arguments, span);
            }
            Head::Variable(variable) if self.loose.contains_key(&variable) => {
                *node = Node::new(Head::Fragment(self.loose[&variable].parent), [node.clone()], span);
                return self.arrange(node, place);
            }
            Head::Bag => *node = self.bag(node.take(), place)?,
            _ => {
                for index in 0..node.children.len() {
                    let place = self.place(node, index);
                    self.arrange(&mut node.children[index], place)?;
                }
                match node.head {
                    Head::Cell(leaf, _) => node.head = Head::Symbol(self.lowering.cells[leaf].symbol),
                    Head::Symbol(symbol) => {
                        if let Some(&key) = self.lowering.cells.keyed.get(&symbol) {
                            node.children[0] = self.content(node.children[0].take(), key);
                        }
                    }
                    _ => {}
                }
            }
        }
        if let Some(cell) =
            self.lowering.cells.of_sort(place).filter(|&cell| self.lowering.cells[cell].sort != place)
        {
            *node = self.join(cell, vec![node.take()], span)?;
        }
        Ok(())
    }

    /// One argument for each child of `parent`, from the items of a cell or a fragment.
    fn arguments(&mut self, node: Node, parent: CellId) -> Outcome<Vec<Node>> {
        let mut slots: IndexMap<CellId, Vec<Node>> =
            self.lowering.cells[parent].children.iter().map(|&child| (child, Vec::new())).collect();
        for mut item in node.children {
            if let Some(loose) = item.as_variable().and_then(|variable| self.loose.get(&variable)) {
                for (cell, part) in &loose.parts {
                    slots[cell].extend(part.clone().map(|part| Node { span: item.span, ..part }));
                }
                continue;
            }
            let slot = self.lowering.cell_of(&item, self.variables).and_then(|cell| slots.get_mut(&cell));
            let slot = slot.ok_or_else(|| {
                let name = &self.lowering.cells[parent].name;
                Diagnostic::error(format!("expected a cell of `<{name}>`")).at(item.span)
            })?;
            self.arrange(&mut item, SortId::KITEM)?;
            slot.push(item);
        }
        let fill =
            |(cell, items): (CellId, Vec<Node>)| match (&node.head, &self.lowering.cells[cell].repetition) {
                (Head::Fragment(_), Repetition::One) if items.is_empty() => {
                    Ok(Node::apply(self.lowering.missing(cell), [], node.span))
                }
                _ => self.join(cell, items, node.span),
            };
        slots.into_iter().map(fill).collect()
    }

    /// Cells side by side outside any parent, which must be instances of one cell.
    fn bag(&mut self, node: Node, place: SortId) -> Outcome<Node> {
        let span = node.span;
        let mut items = node.flatten(&Head::Bag);
        let mut named = items.iter().map(|item| self.lowering.cell_of(item, self.variables));
        let cell = named.all_equal_value().unwrap_or_else(|_| self.lowering.cells.of_sort(place));
        let cell = cell.ok_or_else(|| {
            Diagnostic::error("these cells need a parent")
                .at(span)
                .note("write the cell that holds them around them")
        })?;
        items.iter_mut().try_for_each(|item| self.arrange(item, SortId::KITEM))?;
        self.join(cell, items, span)
    }

    /// The argument that holds `items`, which are the instances of `cell` in one parent.
    fn join(&mut self, cell: CellId, mut items: Vec<Node>, span: Span) -> Outcome<Node> {
        let name = &self.lowering.cells[cell].name;
        match (self.lowering.cells[cell].repetition, items.len()) {
            (Repetition::Many(collection), _) => {
                let parts: Vec<_> =
                    items.into_iter().map(|item| self.element(item, cell, collection)).collect();
                let joined = parts
                    .into_iter()
                    .rev()
                    .reduce(|rest, part| Node::apply(collection.concat, [part, rest], span));
                Ok(joined.unwrap_or_else(|| Node::apply(collection.unit, [], span)))
            }
            (_, 1) => Ok(items.remove(0)),
            (Repetition::Optional { absent }, 0) => Ok(Node::apply(absent, [], span)),
            (_, 0) => Err(Diagnostic::error(format!("the `<{name}>` cell is missing here"))
                .at(span)
                .note("name it on both sides of the rule, or write `...` for the cells that are left out")),
            _ => Err(Diagnostic::error(format!("there is only one `<{name}>` cell here"))
                .at(items[1].span)
                .label(items[0].span, "it is already named here")),
        }
    }

    /// `item` as a collection: itself if it is one already.
    fn element(&mut self, item: Node, cell: CellId, collection: Collection) -> Node {
        let span = item.span;
        if self.lowering.sort_of(&item, self.variables) != self.lowering.cells[cell].sort {
            return item;
        }
        if collection.domain != Domain::Map {
            return Node::apply(collection.element, [item], span);
        }
        let key_cell = self.first_argument(item.clone(), cell);
        let key = self.content(key_cell, self.lowering.cells[cell].children[0]);
        Node::apply(collection.element, [key, item], span)
    }

    /// The key that an instance of the cell `key` stands for.
    fn content(&mut self, instance: Node, key: CellId) -> Node {
        if self.lowering.cells.is_key(key) { self.first_argument(instance, key) } else { instance }
    }

    /// Where the instance is not written out, a pattern takes any key and an expression looks it up.
    fn first_argument(&mut self, mut instance: Node, cell: CellId) -> Node {
        let (symbol, span) = (self.lowering.cells[cell].symbol, instance.span);
        match (&instance.head, self.mode) {
            (Head::Symbol(found), _) if *found == symbol => instance.children[0].take(),
            (Head::As(_), _) => self.first_argument(instance.children[0].take(), cell),
            (_, Mode::Matched) => declare(self.variables, "_", self.lowering.content_sort(cell), span),
            (_, Mode::Built) => Node::apply(self.lowering.field(symbol, 0, span), [instance], span),
        }
    }
}
