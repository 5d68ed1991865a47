//! The connectives of matching logic, which appear in what is printed but in no signature.

use std::rc::Rc;
use std::sync::LazyLock;

use super::tree::{Chain, Node};
use crate::Item::{Argument, Terminal};
use crate::Piece::{self, Dedent, Indent, Newline};
use crate::{
    Item, Notation, Query, SortId, Symbol, SymbolId, SymbolKind, Table, Term, Value, Variable, VariableId,
};

pub static AS: LazyLock<Symbol> = LazyLock::new(|| enclosed("#as", ["( ", " #as ", " )"], &[], &[]));
static EQUALS: LazyLock<Symbol> =
    LazyLock::new(|| enclosed("#Equals", ["{", "#Equals", "}"], &[Indent, Newline], &[Dedent, Newline]));
static AND: LazyLock<Symbol> = LazyLock::new(|| junction("#And"));
static OR: LazyLock<Symbol> = LazyLock::new(|| junction("#Or"));
static TOP: LazyLock<Symbol> = LazyLock::new(|| connective("#Top", 0));
static BOTTOM: LazyLock<Symbol> = LazyLock::new(|| connective("#Bottom", 0));

pub fn matches<'a>(query: &'a Query, matches: &'a [Vec<Value>]) -> Node<'a> {
    let conjunction = |values: &'a Vec<Value>| {
        let equalities =
            query.reported.iter().zip(values).map(|(&variable, value)| {
                equals(Node::Variable(&query.variables[variable]), Node::Value(value))
            });
        Chain::node(&AND, &TOP, equalities.collect())
    };
    Chain::node(&OR, &BOTTOM, matches.iter().map(conjunction).collect())
}

/// One result of a symbolic run: a configuration or the values of a pattern's variables, under a condition.
pub struct Branch<'a> {
    pub configuration: Option<Operand<'a>>,
    pub bindings: Vec<(&'a Variable, Operand<'a>)>,
    pub condition: &'a [Term],
}

pub enum Operand<'a> {
    Ground(Value),
    Symbolic(&'a Term),
}

pub fn branches<'a>(branches: &'a [Branch], variables: &'a Table<VariableId, Variable>) -> Node<'a> {
    static TRUE: Term = Term::Apply(SymbolId::TRUE, Vec::new());
    let node = |operand: &'a Operand| match operand {
        Operand::Ground(value) => Node::Value(value),
        Operand::Symbolic(term) => Node::Term(term, variables),
    };
    let conjunction = |branch: &'a Branch| {
        let bindings = branch.bindings.iter().map(|(name, value)| equals(Node::Variable(name), node(value)));
        let holds = |condition| equals(Node::Term(&TRUE, variables), Node::Term(condition, variables));
        let parts = branch.configuration.iter().map(node).chain(bindings);
        Chain::node(&AND, &TOP, parts.chain(branch.condition.iter().map(holds)).collect())
    };
    Chain::node(&OR, &BOTTOM, branches.iter().map(conjunction).collect())
}

fn equals<'a>(left: Node<'a>, right: Node<'a>) -> Node<'a> {
    Node::Apply(&EQUALS, Rc::new([left, right]))
}

fn connective(name: &str, arity: usize) -> Symbol {
    Symbol::new(name, SymbolKind::Constructor, vec![SortId::K; arity], SortId::K)
}

/// A binary connective whose items are all out of reach of its neighbours, so it needs no brackets.
fn binary(name: &str, layout: Vec<Piece>, associative: bool) -> Symbol {
    let items: Vec<Item> = vec![Terminal, Argument, Terminal, Argument, Terminal];
    Symbol { notation: Notation { items, layout, associative, ..Notation::default() }, ..connective(name, 2) }
}

fn enclosed(name: &str, terminals: [&str; 3], before: &[Piece], after: &[Piece]) -> Symbol {
    let [open, middle, close] = terminals.map(|terminal| vec![Piece::Text(terminal.into())]);
    let argument = |index| [before, &[Piece::Argument(index)], after].concat();
    binary(name, [open, argument(0), middle, argument(1), close].concat(), false)
}

fn junction(name: &str) -> Symbol {
    let argument = |index| [Indent, Piece::Argument(index), Dedent];
    binary(name, [argument(0), [Newline, Piece::Text(name.into()), Newline], argument(1)].concat(), true)
}
