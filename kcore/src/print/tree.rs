//! Values and terms, seen alike as the trees that K would print: a collection becomes its elements
//! joined by its concatenation symbol. A tree is unfolded one node at a time, as it is printed.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{logic, order, token};
use crate::value::View;
use crate::{
    Configuration, Hook, Item, Piece, Signature, SortId, Symbol, SymbolId, Table, Term, Value, Variable,
    VariableId,
};

#[derive(Clone)]
pub enum Node<'a> {
    Value(&'a Value),
    Term(&'a Term, &'a Table<VariableId, Variable>),
    Variable(&'a Variable),
    Apply(&'a Symbol, Rc<[Node<'a>]>),
    Chain(Chain<'a>),
}

/// Two or more operands of an associative symbol, nested to the right.
#[derive(Clone)]
pub struct Chain<'a> {
    symbol: &'a Symbol,
    operands: Rc<Vec<Node<'a>>>,
    first: usize,
}

/// The root of a [`Node`].
pub enum Root<'a> {
    Token(SortId, String),
    Variable(&'a Variable),
    Apply(&'a Symbol, SmallVec<[Node<'a>; 4]>),
}

/// How much of a collection to unfold, and in what order.
#[derive(Clone, Copy)]
pub struct Elements {
    pub most: usize,
    pub order: Order,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Sorted,
    Stored,
}

/// The symbols that write the collections with one head.
#[derive(Clone, Copy)]
struct Collection {
    unit: SymbolId,
    element: SymbolId,
    concatenation: SymbolId,
}

pub struct Trees<'a> {
    pub signature: &'a Signature,
    collections: OnceCell<FxHashMap<SymbolId, Collection>>,
    /// The top cell, with a layout that hides what was generated.
    top: Option<(SymbolId, Symbol)>,
    pub variables: Variables,
}

/// How a variable is written in the user's syntax.
#[derive(Clone, Copy)]
pub enum Variables {
    WithSorts,
    Bare,
}

impl Root<'_> {
    pub fn sort(&self) -> SortId {
        match self {
            Root::Token(sort, _) => *sort,
            Root::Variable(variable) => variable.sort,
            Root::Apply(symbol, _) => symbol.sort,
        }
    }
}

impl Elements {
    pub const ALL: Elements = Elements { most: usize::MAX, order: Order::Sorted };
}

impl<'a> Chain<'a> {
    pub fn node(symbol: &'a Symbol, unit: &'a Symbol, operands: Vec<Node<'a>>) -> Node<'a> {
        match operands.len() {
            0 => Node::Apply(unit, Rc::new([])),
            _ => Chain { symbol, operands: Rc::new(operands), first: 0 }.shortened(),
        }
    }

    fn shortened(self) -> Node<'a> {
        match &self.operands[self.first..] {
            [last] => last.clone(),
            _ => Node::Chain(self),
        }
    }

    fn root(self) -> Root<'a> {
        let (symbol, first) = (self.symbol, self.operands[self.first].clone());
        let rest = Chain { first: self.first + 1, ..self }.shortened();
        Root::Apply(symbol, [first, rest].into_iter().collect())
    }
}

impl Collection {
    /// With no symbols of its own, a collection is written as its sort's name.
    fn unnamed(head: SymbolId) -> Collection {
        Collection { unit: head, element: head, concatenation: head }
    }
}

impl<'a> Trees<'a> {
    pub fn new(signature: &'a Signature) -> Trees<'a> {
        Trees { signature, collections: OnceCell::new(), top: None, variables: Variables::WithSorts }
    }

    pub fn hiding_sorts(self) -> Trees<'a> {
        Trees { variables: Variables::Bare, ..self }
    }

    pub fn hiding_generated_cells(self, configuration: &Configuration) -> Trees<'a> {
        let top = &configuration.cells[configuration.top];
        let shown = (0..top.children.len()).filter(|&child| top.children[child] != configuration.counter);
        let mut symbol = self.signature.symbols[top.symbol].clone();
        symbol.notation.layout = match shown.collect::<Vec<_>>()[..] {
            [only] => vec![Piece::Argument(only)],
            ref several => Piece::cell(&top.name, several.iter().copied()),
        };
        Trees { top: Some((top.symbol, symbol)), ..self }
    }

    pub fn root<'n>(&'n self, node: Node<'n>, elements: Elements) -> Root<'n> {
        match node {
            Node::Value(value) => self.value_root(value, elements),
            Node::Term(term, variables) => self.term_root(term, variables),
            Node::Variable(variable) => Root::Variable(variable),
            Node::Apply(symbol, arguments) => Root::Apply(symbol, arguments.iter().cloned().collect()),
            Node::Chain(chain) => chain.root(),
        }
    }

    fn term_root<'n>(&'n self, term: &'n Term, variables: &'n Table<VariableId, Variable>) -> Root<'n> {
        match term {
            Term::Variable(variable) => Root::Variable(&variables[*variable]),
            Term::Literal(literal) => Root::Token(self.symbol(literal.head()).sort, token::spell(literal)),
            Term::Apply(symbol, arguments) => {
                self.apply(*symbol, arguments.iter().map(|argument| Node::Term(argument, variables)))
            }
            Term::As(pattern, name) => {
                let parts = [Node::Term(pattern, variables), Node::Variable(&variables[*name])];
                Root::Apply(&logic::AS, parts.into_iter().collect())
            }
        }
    }

    fn value_root<'n>(&'n self, value: &'n Value, elements: Elements) -> Root<'n> {
        let head = value.head();
        let item = |item| Rc::from([Node::Value(item)]);
        let element = || self.symbol(self.symbols_of(head).element);
        match value.view(self.signature) {
            View::Apply(symbol, fields) => self.apply(symbol, fields.iter().map(Node::Value)),
            View::List(list) => {
                // A range map is a list of ranges and values in turn.
                let (width, mut items) = (element().arguments.len().max(1), list.iter().map(Node::Value));
                let entries = (0..list.len() / width).map(|_| items.by_ref().take(width).collect());
                self.collection(head, entries, Elements { order: Order::Stored, ..elements })
            }
            View::Set(set) => self.collection(head, set.iter().map(item), elements),
            View::Map(map) => {
                let hides_key = element().hides_key();
                let binding = |(key, value): (&'n Value, &'n Value)| {
                    let key = value.fields().first().filter(|_| hides_key).unwrap_or(key);
                    Rc::from([Node::Value(key), Node::Value(value)])
                };
                self.collection(head, map.iter().map(binding), elements)
            }
            _ => {
                let text = value.to_literal(self.signature).as_ref().map(token::spell);
                Root::Token(self.symbol(head).sort, text.unwrap_or_default())
            }
        }
    }

    fn apply<'n>(&'n self, id: SymbolId, arguments: impl Iterator<Item = Node<'n>>) -> Root<'n> {
        let symbol = self.symbol(id);
        if id == SymbolId::TRUE || id == SymbolId::FALSE {
            return Root::Token(SortId::BOOL, symbol.name.clone());
        }
        let mut places = symbol.notation.items.iter().filter(|&&item| item != Item::Terminal);
        let arguments = arguments.map(|argument| match places.next() {
            Some(Item::Frozen) => {
                let empty = Node::Apply(self.symbol(SymbolId::EMPTY), Rc::new([]));
                Node::Apply(self.symbol(SymbolId::THEN), Rc::new([argument, empty]))
            }
            _ => argument,
        });
        Root::Apply(symbol, arguments.collect())
    }

    fn collection<'n>(
        &'n self,
        head: SymbolId,
        entries: impl Iterator<Item = Rc<[Node<'n>]>>,
        elements: Elements,
    ) -> Root<'n> {
        let Collection { unit, element, concatenation } = self.symbols_of(head);
        let mut operands: Vec<_> =
            entries.take(elements.most).map(|entry| Node::Apply(self.symbol(element), entry)).collect();
        if elements.order == Order::Sorted {
            order::sort(self, &mut operands);
        }
        self.root(Chain::node(self.symbol(concatenation), self.symbol(unit), operands), elements)
    }

    fn symbols_of(&self, head: SymbolId) -> Collection {
        let found = self.collections.get_or_init(|| collections(self.signature)).get(&head);
        found.copied().unwrap_or(Collection::unnamed(head))
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        match &self.top {
            Some((top, symbol)) if *top == id => symbol,
            _ => &self.signature.symbols[id],
        }
    }
}

fn collections(signature: &Signature) -> FxHashMap<SymbolId, Collection> {
    let mut collections = FxHashMap::default();
    // Backwards, so that the first symbol declared for a role keeps it.
    for (id, symbol) in signature.symbols.iter().rev() {
        let (Some(hook), Some(head)) = (symbol.hook(), signature.sorts[symbol.sort].head) else { continue };
        let collection = collections.entry(head).or_insert(Collection::unnamed(head));
        match hook {
            Hook::MapUnit | Hook::SetUnit | Hook::ListUnit | Hook::RangemapUnit => collection.unit = id,
            Hook::MapElement | Hook::SetElement | Hook::ListElement | Hook::RangemapElementRng => {
                collection.element = id
            }
            Hook::MapConcat | Hook::SetConcat | Hook::ListConcat | Hook::RangemapConcat => {
                collection.concatenation = id
            }
            _ => {}
        }
    }
    collections
}
