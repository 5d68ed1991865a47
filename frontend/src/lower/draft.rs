//! Rules on their way to the theory. Each pass removes one kind of [`Head`], until only those of
//! [`kcore::Term`] are left.

use kcore::{CellId, Diagnostic, Literal, Rule, SortId, Span, SymbolId, Table, Variable, VariableId};
use serde::{Deserialize, Serialize};

use crate::definition::Attributes;

pub type Variables = Table<VariableId, Variable>;

/// What a pass makes of one rule. A rule with an error goes no further, and the others go on.
pub type Outcome<T = ()> = Result<T, Diagnostic>;

/// Which ends of a cell have a `...`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dots {
    pub before: bool,
    pub after: bool,
}

impl Dots {
    pub const NONE: Dots = Dots { before: false, after: false };
    pub const AFTER: Dots = Dots { before: false, after: true };
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Head {
    Variable(VariableId),
    Literal(Literal),
    Symbol(SymbolId),
    /// Any number of items and sequences.
    Sequence,
    /// The left side, then the right.
    Rewrite,
    As(VariableId),
    Or,
    /// A leaf has one child, its content. Any other cell has the cells that are named inside it.
    Cell(CellId, Dots),
    /// Some of the children of this cell, as a value.
    Fragment(CellId),
    /// Cells side by side.
    Bag,
    /// A term with rewrites, then the argument that it is applied to.
    Lambda,
    /// `Pattern :=K Argument`.
    Matches,
    /// `[[ Equation ]] Cells`.
    WithCells,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub head: Head,
    pub children: Vec<Node>,
    pub span: Span,
}

/// Two nodes are equal wherever they were written.
impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        self.head == other.head && self.children == other.children
    }
}

impl Node {
    pub fn new(head: Head, children: impl Into<Vec<Node>>, span: Span) -> Node {
        Node { head, children: children.into(), span }
    }

    pub fn variable(variable: VariableId, span: Span) -> Node {
        Node::new(Head::Variable(variable), [], span)
    }

    pub fn apply(symbol: SymbolId, arguments: impl Into<Vec<Node>>, span: Span) -> Node {
        Node::new(Head::Symbol(symbol), arguments, span)
    }

    pub fn literal(literal: Literal, span: Span) -> Node {
        Node::new(Head::Literal(literal), [], span)
    }

    pub fn integer(value: usize, span: Span) -> Node {
        Node::literal(Literal::Int(value.into()), span)
    }

    pub fn boolean(value: bool, span: Span) -> Node {
        Node::apply(if value { SymbolId::TRUE } else { SymbolId::FALSE }, [], span)
    }

    pub fn rewrite(left: Node, right: Node) -> Node {
        let span = left.span;
        Node::new(Head::Rewrite, [left, right], span)
    }

    pub fn symbol(&self) -> Option<SymbolId> {
        match self.head {
            Head::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn as_variable(&self) -> Option<VariableId> {
        match self.head {
            Head::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The variable that this node itself matches or names.
    pub fn mention(&self) -> Option<VariableId> {
        match self.head {
            Head::Variable(variable) | Head::As(variable) => Some(variable),
            _ => None,
        }
    }

    /// Moves this node out, and leaves `.K`.
    pub fn take(&mut self) -> Node {
        std::mem::replace(self, Node::new(Head::Sequence, [], self.span))
    }

    /// This node and all below it, each before its children, left to right.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            waiting.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// Lets `change` replace each node, children first.
    pub fn transform(&mut self, change: &mut impl FnMut(&mut Node)) {
        self.children.iter_mut().for_each(|child| child.transform(change));
        change(self);
    }

    pub fn substitute(&mut self, variable: VariableId, value: &Node) {
        self.transform(&mut |node| {
            if node.head == Head::Variable(variable) {
                *node = value.clone();
            }
        });
    }

    /// The operands of this node, through any nesting of the associative `head`.
    pub fn flatten(self, head: &Head) -> Vec<Node> {
        let (mut operands, mut waiting) = (Vec::new(), vec![self]);
        while let Some(node) = waiting.pop() {
            if node.head == *head {
                waiting.extend(node.children.into_iter().rev());
            } else {
                operands.push(node);
            }
        }
        operands
    }

    /// What the term is before its rewrites.
    pub fn left(&self) -> Node {
        match self.head {
            Head::Rewrite => self.children[0].clone(),
            _ => self.map_children(Node::left),
        }
    }

    /// What the term is after its rewrites.
    pub fn right(&self) -> Node {
        match self.head {
            Head::Rewrite => self.children[1].right(),
            Head::As(variable) => Node::variable(variable, self.span),
            _ => self.map_children(Node::right),
        }
    }

    /// The rewrites inside a lambda are its own, and stay.
    fn map_children(&self, side: fn(&Node) -> Node) -> Node {
        if matches!(self.head, Head::Lambda | Head::Matches) {
            return self.clone();
        }
        Node::new(self.head.clone(), self.children.iter().map(side).collect::<Vec<_>>(), self.span)
    }

    /// The left (0) or right (1) of a rewrite. Any other node is both its sides.
    pub fn side(&self, side: usize) -> &Node {
        if self.head == Head::Rewrite { &self.children[side] } else { self }
    }

    /// The body of an equation, without any cells that it reads.
    pub fn equation_mut(&mut self) -> &mut Node {
        if self.head == Head::WithCells { &mut self.children[0] } else { self }
    }

    /// The root of a rule's left side, which says what kind of rule it is.
    pub fn redex(&self) -> &Node {
        match self.head {
            Head::Rewrite | Head::WithCells | Head::Or => self.children[0].redex(),
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A step or a function's equation, by the root of its left side.
    Plain,
    Anywhere,
    Simplification,
}

#[derive(Clone, Debug)]
pub struct Draft {
    /// With its rewrites where they were written.
    pub body: Node,
    pub requires: Option<Node>,
    pub ensures: Option<Node>,
    pub variables: Variables,
    pub role: Role,
    pub priority: u32,
    pub label: Option<String>,
    pub attributes: Attributes,
    pub span: Span,
}

impl Draft {
    pub fn new(body: Node, variables: Variables) -> Draft {
        let (span, priority) = (body.span, Rule::DEFAULT_PRIORITY);
        Draft {
            body,
            requires: None,
            ensures: None,
            variables,
            role: Role::Plain,
            priority,
            label: None,
            attributes: Attributes::default(),
            span,
        }
    }

    /// `function(arguments) => result`.
    pub fn equation(function: SymbolId, arguments: Vec<Node>, result: Node, variables: Variables) -> Draft {
        Draft::new(Node::rewrite(Node::apply(function, arguments, result.span), result), variables)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Node> {
        self.requires.iter().chain(&self.ensures)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.body.nodes().chain(self.conditions().flat_map(Node::nodes))
    }

    pub fn parts_mut(&mut self) -> (impl Iterator<Item = &mut Node>, &mut Variables) {
        ([&mut self.body].into_iter().chain(&mut self.requires).chain(&mut self.ensures), &mut self.variables)
    }
}

/// A rule whose rewrites have been pulled apart into two whole sides.
#[derive(Clone, Debug)]
pub struct Sides {
    pub left: Node,
    pub right: Node,
    /// The configuration that an equation reads, as a pattern.
    pub cells: Option<Node>,
    pub requires: Option<Node>,
    pub ensures: Option<Node>,
    pub variables: Variables,
}

impl Sides {
    pub fn of(rule: &Draft) -> Sides {
        let (body, cells) = match rule.body.head {
            Head::WithCells => (&rule.body.children[0], Some(rule.body.children[1].clone())),
            _ => (&rule.body, None),
        };
        let (requires, ensures, variables) =
            (rule.requires.clone(), rule.ensures.clone(), rule.variables.clone());
        Sides { left: body.left(), right: body.right(), cells, requires, ensures, variables }
    }

    /// The parts that are matched.
    pub fn patterns(&self) -> impl Iterator<Item = &Node> {
        [&self.left].into_iter().chain(&self.cells)
    }

    /// The parts that are evaluated.
    pub fn expressions(&self) -> impl Iterator<Item = &Node> {
        self.requires.iter().chain([&self.right]).chain(&self.ensures)
    }
}

/// Adds a variable to a rule, and returns a mention of it.
pub fn declare(variables: &mut Variables, name: impl Into<String>, sort: SortId, span: Span) -> Node {
    Node::variable(variables.push(Variable { name: name.into(), sort }), span)
}

/// Like [`declare`], unless the rule has a variable of this name already.
pub fn find_or_declare(variables: &mut Variables, name: &str, sort: SortId, span: Span) -> Node {
    let known = variables.ids().find(|&id| variables[id].name == name);
    known.map_or_else(|| declare(variables, name, sort, span), |id| Node::variable(id, span))
}

/// Declares `K0`, `K1` and so on, one for each of `sorts`.
pub fn declare_arguments(variables: &mut Variables, sorts: &[SortId], span: Span) -> Vec<Node> {
    sorts
        .iter()
        .enumerate()
        .map(|(index, &sort)| declare(variables, format!("K{index}"), sort, span))
        .collect()
}
