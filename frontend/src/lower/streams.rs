//! Stream cells. The functions named here are in the standard module `K-STREAMS`.
//!
//! Output costs the other rules nothing: a step that changes the cell flushes its new content. A step
//! that takes input gets a companion, which reads an item when that step is waiting for one.

use kcore::{CellId, Diagnostic, Hook, Literal, SortId, Span, SymbolId};

use super::Lowering;
use super::draft::{Head, Node, Outcome, Sides, Variables, declare, find_or_declare};
use crate::definition::Key;

/// The configuration variable that says whether streams do real input and output: `"on"` or `"off"`.
pub const MODE: &str = "IO";
/// The configuration variable with the text that is ready to be read.
pub const TEXT: &str = "STDIN";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Input,
    Output { descriptor: usize },
}

impl Lowering<'_> {
    /// The first content of `cell`, which is `declared` unless it is a stream.
    pub(super) fn open_stream(
        &mut self,
        cell: CellId,
        declared: Node,
        variables: &mut Variables,
    ) -> Outcome<Node> {
        let Some(attribute) = self.declaration(cell).attributes.get(Key::Stream) else { return Ok(declared) };
        let span = self.cells[cell].span;
        let stream = match attribute.argument.as_str() {
            "stdin" => Stream::Input,
            "stdout" => Stream::Output { descriptor: 1 },
            "stderr" => Stream::Output { descriptor: 2 },
            other => {
                let message =
                    format!("expected `stdin`, `stdout` or `stderr` as the stream, found `{other}`");
                return Err(Diagnostic::error(message).at(attribute.span));
            }
        };
        if self.content_sort(cell) != SortId::LIST {
            return Err(Diagnostic::error("a stream cell must hold a `List`")
                .at(span)
                .note("start it with `.List`"));
        }
        let mut parameter =
            |name: &str| find_or_declare(variables, &format!("${name}"), SortId::STRING, span);
        self.streams.push((self.cells[cell].symbol, stream));
        match stream {
            Stream::Input => self.stream_call("#openInput", vec![parameter(TEXT), parameter(MODE)], span),
            Stream::Output { descriptor } => {
                self.stream_call("#openOutput", vec![Node::integer(descriptor, span), parameter(MODE)], span)
            }
        }
    }

    /// Makes `step` flush what it writes, and returns its companion if it reads.
    pub(super) fn connect_streams(&mut self, step: &mut Sides) -> Outcome<Option<Sides>> {
        // In a proof nothing is written, and a claim speaks of the items that a step puts in the cell.
        let flushes = self.definition.spec_module.is_none();
        let mut companion = None;
        for (cell, stream) in self.streams.clone() {
            let Some(before) = content(&mut step.left, cell) else { continue };
            match (stream, content(&mut step.right, cell)) {
                (Stream::Input, _) => companion = companion.or(self.reader(step, cell)?),
                (Stream::Output { .. }, Some(after)) if flushes && *after != before.right() => {
                    let span = after.span;
                    *after = self.stream_call("#flushOutput", vec![after.take()], span)?;
                }
                _ => {}
            }
        }
        Ok(companion)
    }

    /// The step that applies where `step` would, if only the input `cell` had an item.
    fn reader(&mut self, step: &Sides, cell: SymbolId) -> Outcome<Option<Sides>> {
        let mut reader = Sides { ensures: None, ..step.clone() };
        let Some(pattern) = content(&mut reader.left, cell).filter(|node| node.as_variable().is_none())
        else {
            return Ok(None);
        };
        let span = pattern.span;
        let first = |node: &Node, hook| node.children.first().filter(|_| self.has_hook(node, hook)).cloned();
        let item = first(pattern, Hook::ListConcat)
            .and_then(|element| first(&element, Hook::ListElement)?.as_variable());
        let item = item.filter(|&item| [SortId::INT, SortId::STRING].contains(&reader.variables[item].sort));
        let item = item.ok_or_else(|| {
            Diagnostic::error("a rule can only take one `Int` or one `String` from an input stream")
                .at(span)
                .note("write the cell's content as `ListItem(Value:Int) => .List ...`")
        })?;

        let sort = Literal::String(self.signature.sorts[reader.variables[item].sort].name.clone());
        let input = declare(&mut reader.variables, "#Input", SortId::LIST, span);
        *pattern = input.clone();
        reader.right = reader.left.right();
        if let Some(after) = content(&mut reader.right, cell) {
            *after = self.stream_call("#readInput", vec![Node::literal(sort, span), input.clone()], span)?;
        }
        let drained = self.stream_call("#isDrained", vec![input], span)?;
        let bound = |node: &Node| {
            node.mention().is_none_or(|id| reader.left.nodes().any(|other| other.mention() == Some(id)))
        };
        let requires = reader.requires.take().filter(|condition| condition.nodes().all(bound));
        reader.requires = Some(self.and(requires, drained));
        Ok(Some(reader))
    }

    fn stream_call(&self, name: &str, arguments: Vec<Node>, span: Span) -> Outcome<Node> {
        let function = self
            .named(name)
            .filter(|&symbol| self.signature.symbols[symbol].arguments.len() == arguments.len());
        let missing = || {
            Diagnostic::error(format!("streams need `{name}` from the standard module `K-STREAMS`")).at(span)
        };
        Ok(Node::apply(function.ok_or_else(missing)?, arguments, span))
    }
}

/// The content of the leaf with the constructor `cell`, if `node` has it written out.
fn content(node: &mut Node, cell: SymbolId) -> Option<&mut Node> {
    match node.head {
        Head::Symbol(symbol) if symbol == cell => node.children.first_mut(),
        _ => node.children.iter_mut().find_map(|child| content(child, cell)),
    }
}
