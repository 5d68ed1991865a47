//! `#fun`, `#let` and `:=K`: each becomes a new function of its argument and of the variables that it
//! uses from the rule around it. The variables of its pattern are its own.

use indexmap::IndexSet;
use kcore::{Rule, SortId, SymbolKind, VariableId};

use super::Lowering;
use super::draft::{Draft, Head, Node, Variables, declare};

impl Lowering<'_> {
    pub(super) fn lift_lambdas(&mut self, node: &mut Node, variables: &Variables) {
        if !matches!(node.head, Head::Lambda | Head::Matches) {
            return node.children.iter_mut().for_each(|child| self.lift_lambdas(child, variables));
        }
        let (body, mut argument) = (node.children[0].take(), node.children[1].take());
        self.lift_lambdas(&mut argument, variables);
        *node = match node.head {
            Head::Lambda => self.lift_function(body, argument, variables.clone()),
            _ => self.lift_test(body, argument, variables.clone()),
        };
    }

    fn lift_function(&mut self, body: Node, argument: Node, mut variables: Variables) -> Node {
        let span = body.span;
        let given = self.sort_of(&argument, &variables);
        let binding = body.side(0).as_variable();
        let total = binding.is_some_and(|variable| self.signature.fits(given, variables[variable].sort));
        if let Some(variable) = binding.filter(|_| total) {
            variables[variable].sort = given;
        }

        let captured: Vec<Node> =
            free_variables(&body).into_iter().map(|variable| Node::variable(variable, span)).collect();
        let mut sorts = vec![self.join(self.sort_of(body.side(0), &variables), given)];
        sorts.extend(captured.iter().map(|variable| self.sort_of(variable, &variables)));
        let sort = self.sort_of(body.side(1), &variables);
        let function = self.generate_numbered("#lambda", SymbolKind::Function { total }, sorts, sort, span);

        let call = |first: Node| [first].into_iter().chain(captured.iter().cloned()).collect::<Vec<_>>();
        self.generated.push_back(Draft::equation(function, call(body.left()), body.right(), variables));
        Node::apply(function, call(argument), span)
    }

    fn lift_test(&mut self, pattern: Node, argument: Node, mut variables: Variables) -> Node {
        let span = pattern.span;
        let sort = self.join(self.sort_of(&pattern, &variables), self.sort_of(&argument, &variables));
        let kind = SymbolKind::Function { total: true };
        let test = self.generate_numbered("#matches", kind, vec![sort], SortId::BOOL, span);
        let other = declare(&mut variables, "_", sort, span);
        let matched = Draft::equation(test, vec![pattern], Node::boolean(true, span), variables.clone());
        let unmatched = Draft::equation(test, vec![other], Node::boolean(false, span), variables);
        self.generated.extend([matched, Draft { priority: Rule::OWISE_PRIORITY, ..unmatched }]);
        Node::apply(test, [argument], span)
    }
}

/// The variables that the rule or lambda with this `body` uses and does not bind.
pub fn free_variables(body: &Node) -> IndexSet<VariableId> {
    let mut free = IndexSet::new();
    enter(body, &mut Vec::new(), &mut free);
    free
}

fn enter(body: &Node, bound: &mut Vec<VariableId>, free: &mut IndexSet<VariableId>) {
    let outer = bound.len();
    bound.extend(body.left().nodes().filter_map(Node::mention));
    uses(body, bound, free);
    bound.truncate(outer);
}

fn uses(node: &Node, bound: &mut Vec<VariableId>, free: &mut IndexSet<VariableId>) {
    match node.head {
        Head::Variable(variable) if !bound.contains(&variable) => drop(free.insert(variable)),
        Head::Lambda | Head::Matches => {
            enter(&node.children[0], bound, free);
            uses(&node.children[1], bound, free);
        }
        _ => node.children.iter().for_each(|child| uses(child, bound, free)),
    }
}
