//! Fresh values: `!X` is its sort's generator, applied to the next number of one counter.
//!
//! The counter is a cell, which a step advances. An equation cannot change a cell, so in a definition
//! whose equations or macros make fresh values, every rule draws its numbers from [`Hook::KFresh`] instead.

use itertools::Itertools;
use kcore::{Diagnostic, Hook, SortId, Span, VariableId};

use super::Lowering;
use super::draft::{Dots, Draft, Head, Node, Outcome, Variables, declare};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Cell,
    Hook,
}

/// The fresh variables among `nodes`, in the order of their first mentions.
pub fn fresh_variables<'n>(nodes: impl Iterator<Item = &'n Node>, variables: &Variables) -> Vec<VariableId> {
    nodes.filter_map(Node::as_variable).filter(|&id| variables[id].name.starts_with('!')).unique().collect()
}

impl Lowering<'_> {
    /// The body of a step must be enclosed by now.
    pub(super) fn resolve_fresh(&mut self, rule: &mut Draft) -> Outcome {
        let fresh = fresh_variables(rule.nodes(), &rule.variables);
        if fresh.is_empty() {
            return Ok(());
        }
        let left = rule.body.left();
        if let Some(node) = left.nodes().find(|node| node.mention().is_some_and(|id| fresh.contains(&id))) {
            return Err(Diagnostic::error("a fresh variable cannot be matched")
                .at(node.span)
                .note("a variable that starts with `!` belongs on the right of `=>`"));
        }
        match self.counter {
            Counter::Cell if matches!(rule.body.head, Head::Cell(..)) => self.draw_from_cell(rule, &fresh),
            Counter::Cell => {
                Err(Diagnostic::error("a rule that names the whole configuration cannot make fresh values")
                    .at(rule.span))
            }
            Counter::Hook => self.draw_from_hook(rule, &fresh),
        }
    }

    fn draw_from_cell(&mut self, rule: &mut Draft, fresh: &[VariableId]) -> Outcome {
        let span = rule.span;
        let next = declare(&mut rule.variables, "#Fresh", SortId::INT, span);
        for (offset, &variable) in fresh.iter().enumerate() {
            let number = self.plus(next.clone(), offset);
            let value = self.fresh_value(rule.variables[variable].sort, number, span)?;
            rule.parts_mut().0.for_each(|part| part.substitute(variable, &value));
        }
        let advance = Node::rewrite(next.clone(), self.plus(next, fresh.len()));
        rule.body.children.push(Node::new(Head::Cell(self.cells.counter, Dots::NONE), [advance], span));
        Ok(())
    }

    /// Each number is drawn once: a variable with several mentions is bound by a lambda.
    fn draw_from_hook(&mut self, rule: &mut Draft, fresh: &[VariableId]) -> Outcome {
        let span = rule.span;
        if !fresh_variables(rule.conditions().flat_map(Node::nodes), &rule.variables).is_empty() {
            return Err(Diagnostic::error(
                "a condition cannot use a fresh value in a definition whose functions make fresh values",
            )
            .at(span));
        }
        for &variable in fresh.iter().rev() {
            let drawn = self.call(Hook::KFresh, [], SortId::INT, span);
            let number = self.plus(drawn, self.cells.first_fresh);
            let value = self.fresh_value(rule.variables[variable].sort, number, span)?;
            rule.variables[variable].name.replace_range(..1, "#Fresh");
            bind(&mut rule.body, variable, value);
        }
        Ok(())
    }

    fn plus(&mut self, number: Node, offset: usize) -> Node {
        let span = number.span;
        match offset {
            0 => number,
            _ => self.call(
                Hook::IntAdd,
                [number, Node::integer(offset, span)].map(|term| (term, SortId::INT)),
                SortId::INT,
                span,
            ),
        }
    }

    fn fresh_value(&self, sort: SortId, number: Node, span: Span) -> Outcome<Node> {
        if sort == SortId::INT {
            return Ok(number);
        }
        let name = &self.signature.sorts[sort].name;
        let generator = self.fresh_generators.get(&sort).ok_or_else(|| {
            Diagnostic::error(format!("there is no way to make a fresh `{name}`"))
                .at(span)
                .note("give the variable a sort that has fresh values, as in `!N:Int`")
                .note(format!("or declare `syntax {name} ::= fresh{name}(Int) [function, freshGenerator]`"))
        })?;
        Ok(Node::apply(*generator, [number], span))
    }
}

/// Binds `variable` to `value` throughout the right side of `body`.
fn bind(body: &mut Node, variable: VariableId, value: Node) {
    let mentions = |node: &Node| node.nodes().filter(|node| node.head == Head::Variable(variable)).count();
    if mentions(body) == 1 {
        return body.substitute(variable, &value);
    }
    let equation = body.equation_mut();
    let span = equation.span;
    let binding = Node::rewrite(Node::variable(variable, span), equation.right());
    *equation = Node::rewrite(equation.left(), Node::new(Head::Lambda, [binding, value], span));
}
