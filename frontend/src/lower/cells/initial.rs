//! The declared contents of cells: the first state, and the `initXCell` functions that rules call.

use itertools::Itertools;
use kcore::{CellId, Diagnostic, Hook, Literal, SortId, SymbolId, SymbolKind};

use crate::definition::{self, Content, Role};
use crate::lower::Lowering;
use crate::lower::draft::{Dots, Draft, Head, Node, Outcome, Variables, declare};
use crate::lower::fresh::fresh_variables;
use crate::lower::translate::{Position, Translator};

impl Lowering<'_> {
    /// Reads the contents of the leaves, and defines the function that makes the first state.
    pub(in crate::lower) fn declare_initial_contents(&mut self) {
        let definition = self.definition;
        let leaves =
            self.cells.ids().filter_map(|cell| match &definition.cells[self.cells[cell].declared].content {
                Content::Leaf { initial, .. } => Some((cell, initial)),
                Content::Parent { .. } => None,
            });
        let leaves: Vec<_> = leaves.collect();
        let mut translator = Translator::new(self);
        let contents =
            leaves.into_iter().map(|(cell, term)| (cell, translator.node(term, Position::Initial)));
        let contents: Vec<_> = contents.collect();
        let mut variables = translator.variables;

        let translated = contents.iter().filter_map(|(_, content)| content.as_ref().ok());
        let fresh = fresh_variables(translated.flat_map(Node::nodes), &variables);
        self.cells.first_fresh = fresh.len();
        for (cell, content) in contents {
            let content =
                content.and_then(|content| self.initial_content(cell, content, &fresh, &mut variables));
            self.cells[cell].initial = self.report(content);
        }
        let counter = self.cells.counter;
        self.cells[counter].initial = Some(Node::integer(fresh.len(), self.cells[counter].span));
        self.cells.variables = variables;

        let (top, span) = (self.cells.top, self.cells[self.cells.top].span);
        let parameters =
            self.cells.parameters().map(|(id, variable)| (Node::variable(id, span), variable.sort));
        let (arguments, sorts) = parameters.unzip();
        let kind = SymbolKind::Function { total: false };
        self.cells.initializer = self.generate("#initialize", kind, sorts, self.cells[top].sort, span);
        if self
            .cells
            .ids()
            .all(|cell| self.cells[cell].initial.is_some() || !self.cells[cell].children.is_empty())
        {
            let variables = self.cells.variables.clone();
            self.generated.push_back(Draft::equation(
                self.cells.initializer,
                arguments,
                self.initial_cell(top),
                variables,
            ));
        }
    }

    /// A fresh variable in a declaration is the integer that numbers it among `fresh`.
    fn initial_content(
        &mut self,
        cell: CellId,
        mut content: Node,
        fresh: &[kcore::VariableId],
        variables: &mut Variables,
    ) -> Outcome<Node> {
        let number = |node: &Node| fresh.iter().find_position(|&&id| node.as_variable() == Some(id));
        if let Some(node) = content
            .nodes()
            .find(|node| number(node).is_some_and(|(_, &id)| variables[id].sort != SortId::INT))
        {
            return Err(
                Diagnostic::error("a fresh variable in a configuration must be of sort `Int`").at(node.span)
            );
        }
        content.transform(&mut |node| {
            if let Some((number, _)) = number(node) {
                *node = Node::integer(number, node.span);
            }
        });
        self.expand_macros(&mut content, variables)?;
        self.lift_lambdas(&mut content, variables);
        self.open_stream(cell, content, variables)
    }

    /// An instance of `cell` with its declared contents.
    pub(super) fn initial_cell(&self, cell: CellId) -> Node {
        let present =
            self.cells[cell].children.iter().filter(|&&child| self.declaration(child).initially_present);
        let mut children: Vec<_> = present.map(|&child| self.initial_cell(child)).collect();
        let span = self.cells[cell].span;
        if self.cells[cell].children.is_empty() {
            children.push(self.cells[cell].initial.clone().unwrap_or_else(|| Node::integer(0, span)));
        }
        Node::new(Head::Cell(cell, Dots::NONE), children, span)
    }

    /// Gives equations to the functions that were generated from cells, and that rules have used.
    pub(in crate::lower) fn define_cell_functions(&mut self) {
        for (function, role) in std::mem::take(&mut self.cells.undefined) {
            let equation = match role {
                Role::CellInitializer(cell) => self.initializer_equation(function, self.cells.id(cell)),
                Role::ExitCode(cell) => self.exit_equation(function, self.cells.id(cell)),
                _ => continue,
            };
            self.generated.push_back(equation);
        }
    }

    /// `initXCell(Map)` looks its configuration variables up in the map.
    fn initializer_equation(&mut self, function: SymbolId, cell: CellId) -> Draft {
        let (mut instance, mut variables) = (self.initial_cell(cell), self.cells.variables.clone());
        let span = instance.span;
        let map = declare(&mut variables, "Init", SortId::MAP, span);
        let names = self.sort(definition::SortId::CONFIGURATION_VARIABLE);
        instance.transform(&mut |node| {
            if let (Some(id), Some(head)) = (node.as_variable(), self.head_of(names)) {
                let name = Node::literal(Literal::Token { head, text: variables[id].name.clone() }, span);
                let found = self.call(
                    Hook::MapLookup,
                    [(map.clone(), SortId::MAP), (name, SortId::KITEM)],
                    SortId::KITEM,
                    span,
                );
                *node = Node::apply(self.projection(variables[id].sort, span), [found], span);
            }
        });
        let arguments = vec![map; self.signature.symbols[function].arguments.len()];
        Draft::equation(function, arguments, instance, variables)
    }

    fn exit_equation(&self, function: SymbolId, cell: CellId) -> Draft {
        let (mut variables, span) = (Variables::default(), self.cells[cell].span);
        let status = declare(&mut variables, "Exit", SortId::INT, span);
        let mut configuration = Node::new(Head::Cell(cell, Dots::NONE), [status.clone()], span);
        self.enclose(&mut configuration, &variables);
        Draft::equation(function, vec![configuration], status, variables)
    }
}
