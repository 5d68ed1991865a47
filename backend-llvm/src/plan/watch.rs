//! Finds, from the rules alone, which cells say where a run is in its program.

use kcore::matching::{Heads, Node, NodeId, Occurrence, OccurrenceId, Selector, Test, Tree};
use kcore::{Hook, SortId, SymbolId, SymbolKind, Term};
use kite_runtime::{Place, Representation, Slot, StackId, code_symbols};

use super::Plan;

/// A sort with this many constructors may be one of instructions.
const INSTRUCTIONS: usize = 3;

pub enum Watch {
    Nothing,
    /// The program is made of the terms that come to the top of this stack.
    Top(Control),
    Fetch(Fetch),
}

pub struct Control {
    pub stack: StackId,
    /// The heads that a term of the program can have.
    pub code: Heads,
    /// The heads of what evaluating one usually leaves in its place.
    pub results: Heads,
}

/// A node of the step tree that reads an instruction from one cell, at the position in another.
#[derive(Clone, Copy)]
pub struct Fetch {
    pub node: NodeId,
    pub code: Slot,
    pub counter: Slot,
}

impl Plan<'_> {
    /// The first fetch in `tree`.
    pub(super) fn fetch(&self, tree: &Tree) -> Option<Fetch> {
        tree.nodes.iter().rev().find_map(|(id, node)| {
            let [code, counter] = match node {
                Node::Apply { right, .. } => match self.decoded_byte(right) {
                    Some(byte) => operands(&byte)?,
                    None => self.indexing(right, SortId::KITEM)?,
                },
                Node::Test { test: Test::Select(entry), .. } => {
                    let Selector::Key(Term::Variable(key)) = tree.entries[*entry].selector else {
                        return None;
                    };
                    self.selects_instructions(tree, Occurrence::Value(*entry))
                        .then_some([tree.entries[*entry].collection, key])?
                }
                _ => return None,
            };
            let (code, counter) = (self.slot(tree, code)?, self.slot(tree, counter)?);
            let is_integer = self.heads.of(counter.sort).single() == Some(SymbolId::INT);
            (is_integer && code.representation == Representation::Value).then_some(Fetch {
                node: id,
                code,
                counter,
            })
        })
    }

    /// Of the stacks that hold sequences, the one whose top most rules depend on.
    pub(super) fn control(&self, tree: &Tree) -> Option<Control> {
        let signature = &self.theory.signature;
        let cases = |stack: &StackId| {
            let is_top = |on: OccurrenceId| matches!(tree.occurrences[on], Occurrence::Field { of, index: 0, .. } if self.place(tree, of) == Some(&Place::Stack(*stack)));
            let cases = |node: &Node| match node {
                Node::Switch { on, cases, .. } if is_top(*on) => cases.len(),
                _ => 0,
            };
            tree.nodes.values().map(cases).sum::<usize>()
        };
        let stacks = &self.layout.stacks;
        let stack = stacks.ids().filter(|&stack| stacks[stack].cons == SymbolId::THEN).max_by_key(cases)?;
        let code = Heads::new(signature, code_symbols(signature)).difference(&self.flat[stack]);
        let declared =
            signature.find_sort("KResult").map(|sort| self.heads.of(sort)).filter(|heads| !heads.is_empty());
        let plain = || self.heads.of(SortId::INT).union(self.heads.of(SortId::BOOL));
        Some(Control { stack, code, results: declared.map_or_else(plain, Heads::clone) })
    }

    /// The operands of a lookup in `term` whose result may be an instruction. `term` is wanted as a `sort`.
    fn indexing(&self, term: &Term, sort: SortId) -> Option<[OccurrenceId; 2]> {
        let Term::Apply(symbol, arguments) = term else { return None };
        let declared = &self.theory.signature.symbols[*symbol];
        match (declared.hook(), arguments.len()) {
            (Some(Hook::ListGet | Hook::MapLookup), _) if self.has_instructions(self.heads.of(sort)) => {
                operands(term)
            }
            (Some(Hook::KequalIte) | None, _) => arguments.iter().find_map(|argument| {
                // A cast is a function, and says more than the sort of its argument does.
                let is_cast = matches!(declared.kind, SymbolKind::Function { .. }) && arguments.len() == 1;
                self.indexing(argument, if is_cast { declared.sort } else { sort })
            }),
            _ => None,
        }
    }

    /// Whether rules take `value` for an instruction, or at least none takes it for anything else.
    fn selects_instructions(&self, tree: &Tree, value: Occurrence) -> bool {
        let cases = tree.nodes.values().flat_map(|node| match node {
            Node::Switch { on, cases, .. } if tree.occurrences[*on] == value => cases.as_slice(),
            _ => &[],
        });
        let heads = cases.map(|(heads, _)| heads.clone()).reduce(|all, more| all.union(&more));
        heads.is_none_or(|heads| self.has_instructions(&heads))
    }

    fn has_instructions(&self, heads: &Heads) -> bool {
        let symbols = &self.theory.signature.symbols;
        heads.iter().filter(|&head| symbols[head].kind == SymbolKind::Constructor).count() >= INSTRUCTIONS
    }

    fn slot(&self, tree: &Tree, occurrence: OccurrenceId) -> Option<Slot> {
        match self.place(tree, occurrence)? {
            Place::Slot(slot) => Some(*slot),
            _ => None,
        }
    }

    fn place(&self, tree: &Tree, occurrence: OccurrenceId) -> Option<&Place> {
        match tree.occurrences[occurrence] {
            Occurrence::Subject(_) => Some(&self.layout.root),
            Occurrence::Field { of, index, .. } => match self.place(tree, of)? {
                Place::Cell { arguments, .. } => arguments.get(index),
                _ => None,
            },
            Occurrence::Key(entry) | Occurrence::Value(entry)
                if tree.entries[entry].selector == Selector::Focus =>
            {
                let is_entry = |focus: &&kite_runtime::Focus| {
                    focus.is_set || tree.occurrences[occurrence] == Occurrence::Value(entry)
                };
                self.layout.focus().filter(is_entry).map(|focus| &focus.entry)
            }
            _ => None,
        }
    }
}

fn operands(lookup: &Term) -> Option<[OccurrenceId; 2]> {
    match lookup {
        Term::Apply(_, arguments) if let [Term::Variable(code), Term::Variable(counter)] = arguments[..] => {
            Some([code, counter])
        }
        _ => None,
    }
}
