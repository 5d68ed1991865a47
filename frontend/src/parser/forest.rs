//! Reads the parses that a chart holds.

use std::ops::Range;

use kcore::Span;
use smallvec::SmallVec;

use super::chart::{Chart, EMPTY, NONE};
use super::scanner::Input;
use super::tables::{RuleId, Symbol, Tables, WantId};

/// One rule over one stretch of text, with all the ways to divide that among its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    Item(u32),
    /// A rule that matches no text, before the token at this position.
    Empty(RuleId, u32),
}

/// The rival nodes for one operand. They cover the same text.
pub type Nodes = SmallVec<[Node; 1]>;

pub struct Forest<'p> {
    tables: &'p Tables,
    chart: Chart,
    input: Input<'p>,
}

/// The part of a node that is still to be read, from right to left.
#[derive(Clone, Copy)]
struct Prefix {
    item: u32,
    /// Where its operands stand if they have no text.
    position: u32,
}

impl<'p> Forest<'p> {
    pub(super) fn new(tables: &'p Tables, chart: Chart, input: Input<'p>) -> Self {
        Forest { tables, chart, input }
    }

    /// The nodes that cover the whole text.
    pub fn roots(&self) -> Nodes {
        self.divisions(Node::Item(self.chart.root), 1).into_iter().flatten().flatten().collect()
    }

    pub fn rule(&self, node: Node) -> RuleId {
        match node {
            Node::Item(item) => self.tables.slots[self.chart.items[item as usize].slot].rule,
            Node::Empty(rule, _) => rule,
        }
    }

    fn tokens(&self, node: Node) -> Range<usize> {
        match node {
            Node::Item(item) => {
                let item = &self.chart.items[item as usize];
                item.origin as usize..item.end as usize
            }
            Node::Empty(_, position) => position as usize..position as usize,
        }
    }

    pub fn span(&self, node: Node) -> Span {
        self.input.span(self.tokens(node))
    }

    pub fn text(&self, span: Span) -> &'p str {
        self.input.text(span)
    }

    /// Gives `visit` the operands of `node`, the last first. Returns `false` if the text can be divided
    /// among them in more than one way.
    pub fn visit_only_division(&self, node: Node, mut visit: impl FnMut(Nodes)) -> bool {
        let mut prefix = self.whole(node);
        for want in self.wants(node).into_iter().rev() {
            let mut ways = self.last_operands(prefix, want);
            let (Some((previous, nodes)), true) = (ways.pop(), ways.is_empty()) else { return false };
            visit(nodes);
            prefix = previous;
        }
        true
    }

    /// Each way to divide the text of `node` among its operands, but at most `limit`.
    pub fn divisions(&self, node: Node, limit: usize) -> Vec<Vec<Nodes>> {
        let mut partial = vec![(self.whole(node), Vec::new())];
        for want in self.wants(node).into_iter().rev() {
            let longer = partial.iter().flat_map(|(prefix, later): &(Prefix, Vec<Nodes>)| {
                let operands = self.last_operands(*prefix, want).into_iter();
                operands
                    .map(|(previous, nodes)| (previous, [nodes].into_iter().chain(later.clone()).collect()))
            });
            partial = longer.take(limit).collect();
        }
        partial.into_iter().map(|(_, operands)| operands).collect()
    }

    fn whole(&self, node: Node) -> Prefix {
        let item = if let Node::Item(item) = node { item } else { NONE };
        Prefix { item, position: self.tokens(node).start as u32 }
    }

    fn wants(&self, node: Node) -> SmallVec<[WantId; 8]> {
        let (mut slot, mut wants) = (self.tables.rules[self.rule(node)].first, SmallVec::new());
        loop {
            match self.tables.slots[slot].next {
                Symbol::End => return wants,
                Symbol::Want(want) => wants.push(want),
                Symbol::Token(_) => {}
            }
            slot = slot.next();
        }
    }

    /// The ways to take the last operand, which is a `want`, off `prefix`.
    fn last_operands(&self, prefix: Prefix, want: WantId) -> SmallVec<[(Prefix, Nodes); 1]> {
        let empty =
            |position| self.tables.wants[want].empty.iter().map(move |&rule| Node::Empty(rule, position));
        let mut links: SmallVec<[_; 4]> =
            self.chart.links(prefix.item).map(|link| (link.previous, link.child)).collect();
        if links.is_empty() {
            return [(Prefix { item: NONE, ..prefix }, empty(prefix.position).collect())].into();
        }
        links.sort_unstable();
        let operand = |group: &[(u32, u32)]| {
            let nodes = match group[0] {
                (previous, EMPTY) => empty(self.chart.items[previous as usize].end).collect(),
                _ => group.iter().map(|&(_, child)| Node::Item(child)).collect(),
            };
            (Prefix { item: group[0].0, ..prefix }, nodes)
        };
        links.chunk_by(|first, second| first.0 == second.0).map(operand).collect()
    }
}
