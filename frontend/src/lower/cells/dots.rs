//! Removes each `...`. In a pattern it is a variable for the rest of the cell, and in a new cell it is
//! the declared contents of the children that are not named.

use kcore::{CellId, Diagnostic, Domain, Hook, SortId};

use super::tree::Repetition;
use crate::lower::Lowering;
use crate::lower::draft::{Dots, Draft, Head, Node, Outcome, Variables, declare};

/// Whether a term is matched, or only built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Matched,
    Built,
}

impl Lowering<'_> {
    pub(in crate::lower) fn close_cells(&mut self, rule: &mut Draft) -> Outcome {
        let (parts, variables) = rule.parts_mut();
        let modes = [Mode::Matched, Mode::Built, Mode::Built];
        parts.zip(modes).try_for_each(|(part, mode)| self.close(part, mode, variables))
    }

    fn close(&mut self, node: &mut Node, mode: Mode, variables: &mut Variables) -> Outcome {
        match node.head {
            Head::Rewrite => {
                self.close(&mut node.children[0], mode, variables)?;
                return self.close(&mut node.children[1], Mode::Built, variables);
            }
            Head::Cell(cell, dots) if !self.cells[cell].children.is_empty() => {
                let items = Node::new(Head::Bag, std::mem::take(&mut node.children), node.span);
                node.children = self.add_parents(cell, dots, items.flatten(&Head::Bag), variables)?;
            }
            _ => {}
        }
        node.children.iter_mut().try_for_each(|child| self.close(child, mode, variables))?;
        match node.head {
            Head::Cell(cell, dots) if dots != Dots::NONE => {
                node.head = Head::Cell(cell, Dots::NONE);
                match (self.cells[cell].children.is_empty(), mode) {
                    (true, _) => self.close_leaf(node, cell, dots, mode, variables),
                    (false, Mode::Built) => self.add_defaults(node, cell, variables),
                    (false, Mode::Matched) => {
                        let position = if dots.after { node.children.len() } else { 0 };
                        node.children.insert(position, declare(variables, "_", SortId::KITEM, node.span));
                        Ok(())
                    }
                }
            }
            _ => Ok(()),
        }
    }

    fn close_leaf(
        &self,
        node: &mut Node,
        cell: CellId,
        mut dots: Dots,
        mode: Mode,
        variables: &mut Variables,
    ) -> Outcome {
        let (span, name, sort) = (node.span, &self.cells[cell].name, self.content_sort(cell));
        if mode == Mode::Built {
            return Err(Diagnostic::error(format!("a new `<{name}>` cell cannot have `...` in its content"))
                .at(span)
                .note("give all of its content, or put the rewrite inside the cell")
.note("a rewrite that stands beside a cell takes it in: it needs a cell of its own, such as `<k>`"));
        }
        let domain = self.signature.domain(sort);
        let concatenation = |hook| self.hooked(hook, sort).map(Head::Symbol);
        let joint = match domain {
            _ if sort == SortId::K => Some(Head::Sequence),
            Some(Domain::Map) => concatenation(Hook::MapConcat),
            Some(Domain::Set) => concatenation(Hook::SetConcat),
            Some(Domain::List) => concatenation(Hook::ListConcat),
            _ => None,
        };
        let joint = joint.ok_or_else(|| {
            let sort = &self.signature.sorts[sort].name;
            Diagnostic::error(format!(
                "`...` cannot stand for part of `<{name}>`, which has the sort `{sort}`"
            ))
            .at(span)
            .note("`...` works in a cell that holds a sequence, a map, a set or a list")
        })?;
        if matches!(domain, Some(Domain::Map | Domain::Set)) {
            dots = Dots::AFTER;
        }
        let content = &mut node.children[0];
        if dots.after {
            *content = Node::new(joint.clone(), [content.take(), declare(variables, "_", sort, span)], span);
        }
        if dots.before {
            *content = Node::new(joint, [declare(variables, "_", sort, span), content.take()], span);
        }
        Ok(())
    }

    fn add_defaults(&self, node: &mut Node, cell: CellId, variables: &Variables) -> Outcome {
        if node.children.iter().any(|child| self.is_loose(child, variables)) {
            return Ok(());
        }
        let named: Vec<_> = node.children.iter().flat_map(|child| self.cells_in(child, variables)).collect();
        for &child in self.cells[cell].children.iter().filter(|child| !named.contains(child)) {
            if matches!(self.cells[child].repetition, Repetition::One) {
                let default = self.initial_cell(child);
                if default.nodes().any(|node| node.as_variable().is_some()) {
                    let (parent, name) = (&self.cells[cell].name, &self.cells[child].name);
                    return Err(Diagnostic::error(format!("this new `<{parent}>` needs a `<{name}>` cell"))
                        .at(node.span)
                        .label(self.cells[child].span, "its initial content depends on a `$` variable"));
                }
                node.children.push(default);
            }
        }
        Ok(())
    }
}
