//! Matching logic in the body of a rule. A term with connectives is a disjunction of plain terms, each under
//! conditions: those on the left join `requires`, and those on the right join `ensures`.

use itertools::Itertools;
use kcore::{Diagnostic, Hook, Logic, SortId, Span};

use super::Lowering;
use super::alternatives::LIMIT;
use super::conditions::{Usage, rebind, unsupported};
use super::draft::{Draft, Head, Node, Outcome, Role, Variables, declare};
use crate::definition::Connective;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left,
    Right,
}

#[derive(Clone)]
struct Disjunct {
    /// `None` stands for any term.
    term: Option<Node>,
    conditions: Vec<Node>,
}

impl Lowering<'_> {
    /// Leaves connectives only on the right of the rewrites of `rule`.
    pub(super) fn constrain_left(&mut self, rule: &mut Draft) -> Outcome {
        for condition in rule.requires.iter_mut().chain(&mut rule.ensures) {
            *condition = self.condition(condition.take(), &mut rule.variables)?;
        }
        if self.is_predicate(&rule.body.left()) && rule.body.nodes().any(|node| node.head == Head::Rewrite) {
            let usage = if rule.role == Role::Simplification { Usage::Rewritten } else { Usage::Tested };
            let mut left = self.formula(rule.body.left(), usage, &mut rule.variables)?;
            if left.as_variable().is_some() {
                let sides = [left, Node::boolean(true, rule.span)].map(|side| (side, SortId::K));
                left = self.call(Hook::KequalEq, sides, SortId::BOOL, rule.span);
            }
            rule.body = Node::rewrite(left, self.formula(rule.body.right(), usage, &mut rule.variables)?);
        }
        let span = rule.body.span;
        let disjuncts = self.settled(rule.body.take(), Side::Left, &mut rule.variables)?;
        let Ok([(body, conditions)]) = <[_; 1]>::try_from(disjuncts) else {
            return Err(Diagnostic::error("expected one pattern on the left of `=>`")
                .at(span)
                .note("write a rule for each case, and none for `#Bottom`"));
        };
        rule.body = body;
        rule.requires = self.conjunction(conditions.into_iter().chain(rule.requires.take()));
        Ok(())
    }

    /// One step or claim for each disjunct of the right side. With none, it is one that ensures `false`.
    pub(super) fn split_right(&mut self, mut rule: Draft) -> Outcome<Vec<Draft>> {
        let mut disjuncts = self.settled(rule.body.clone(), Side::Right, &mut rule.variables)?;
        if disjuncts.is_empty() {
            disjuncts.push((rule.body.left(), vec![Node::boolean(false, rule.span)]));
        }
        let outcome = |(body, conditions): (Node, Vec<Node>)| {
            let ensures = self.conjunction(conditions.into_iter().chain(rule.ensures.clone()));
            Draft { body, ensures, ..rule.clone() }
        };
        Ok(disjuncts.into_iter().map(outcome).collect())
    }

    /// A function has one value, so the disjuncts of its right side must exclude each other.
    pub(super) fn merge_right(&mut self, rule: &mut Draft) -> Outcome {
        let equation = rule.body.equation_mut();
        if !self.has_connective(equation) {
            return Ok(());
        }
        let (sort, span) = (self.sort_of(equation.redex(), &rule.variables), equation.span);
        let mut disjuncts = self.settled(equation.right(), Side::Right, &mut rule.variables)?;
        let right = if let [(term, conditions)] = &mut disjuncts[..] {
            rule.ensures = self.conjunction(conditions.drain(..).chain(rule.ensures.take()));
            term.take()
        } else {
            self.choice(disjuncts, sort, span)?
        };
        *equation = Node::rewrite(equation.left(), right);
        Ok(())
    }

    fn choice(&mut self, disjuncts: Vec<(Node, Vec<Node>)>, sort: SortId, span: Span) -> Outcome<Node> {
        let negates =
            |(one, other): (&Node, &Node)| self.has_hook(one, Hook::BoolNot) && one.children[0] == *other;
        let opposes = |one: &[Node], other: &[Node]| one.iter().cartesian_product(other).any(negates);
        let mut pairs = disjuncts.iter().tuple_combinations();
        if !pairs.all(|((_, one), (_, other))| opposes(one, other) || opposes(other, one)) {
            return Err(Diagnostic::error(
                "a function has one value, but these alternatives may hold together",
            )
            .at(span)
            .note("give each an equation of its own, or a condition that the others negate"));
        }
        let mut rest = Node::apply(self.logic_symbol(Logic::Bottom, sort), [], span);
        for (term, conditions) in disjuncts.into_iter().rev() {
            let test = self.conjunction(conditions).unwrap_or_else(|| Node::boolean(true, span));
            rest = self.call(Hook::KequalIte, [(test, SortId::BOOL), (term, sort), (rest, sort)], sort, span);
        }
        Ok(rest)
    }

    /// The disjuncts of `node`, with a new variable where any term will do.
    fn settled(
        &mut self,
        node: Node,
        side: Side,
        variables: &mut Variables,
    ) -> Outcome<Vec<(Node, Vec<Node>)>> {
        if !self.has_connective(&node) {
            return Ok(vec![(node, Vec::new())]);
        }
        let (sort, span) = (self.sort_of(&node, variables), node.span);
        let disjuncts = self.disjuncts(node, side, variables)?;
        let name = if side == Side::Left { "_" } else { "?_" };
        let settle = |Disjunct { term, conditions }| {
            (term.unwrap_or_else(|| declare(variables, name, sort, span)), conditions)
        };
        Ok(disjuncts.into_iter().map(settle).collect())
    }

    fn disjuncts(&mut self, mut node: Node, side: Side, variables: &mut Variables) -> Outcome<Vec<Disjunct>> {
        match (self.connective_of(&node), &node.head) {
            (Some(Connective::Bottom), _) => Ok(Vec::new()),
            (Some(Connective::Top), _) => Ok(vec![Disjunct { term: None, conditions: Vec::new() }]),
            (Some(_), _) if self.is_predicate(&node) => {
                Ok(vec![Disjunct { term: None, conditions: vec![self.condition(node, variables)?] }])
            }
            (Some(Connective::Or), _) if side == Side::Right => {
                let operands =
                    node.children.into_iter().map(|operand| self.disjuncts(operand, side, variables));
                operands.flatten_ok().collect()
            }
            (Some(Connective::And), _) => self.both(node, side, variables),
            (Some(Connective::Exists), _) => {
                rebind(&mut node, if side == Side::Right { "?" } else { "" }, variables)?;
                self.disjuncts(node.children[1].take(), side, variables)
            }
            (Some(connective), _) => Err(unsupported(connective, node.span)),
            (None, &Head::As(name)) if side == Side::Left && self.is_predicate(&node.children[0]) => {
                let conditions = vec![self.condition(node.children[0].take(), variables)?];
                Ok(vec![Disjunct { term: Some(Node::variable(name, node.span)), conditions }])
            }
            _ if self.has_hook(&node, Hook::KequalIte) => self.either(node, side, variables),
            _ => self.distribute(node, side, variables),
        }
    }

    /// `First #And Second`.
    fn both(&mut self, mut node: Node, side: Side, variables: &mut Variables) -> Outcome<Vec<Disjunct>> {
        let first = self.disjuncts(node.children[0].take(), side, variables)?;
        let second = self.disjuncts(node.children[1].take(), side, variables)?;
        within_limit(first.len() * second.len(), node.span)?;
        let meet = |(mut first, second): (Disjunct, Disjunct)| {
            first.conditions.extend(second.conditions);
            match (&first.term, second.term) {
                (Some(one), Some(other)) => {
                    first.conditions.push(self.equality(one.clone(), other, variables))
                }
                (None, other) => first.term = other,
                (Some(_), None) => {}
            }
            first
        };
        Ok(first.into_iter().cartesian_product(second).map(meet).collect())
    }

    /// An `#if` evaluates one branch, so what a branch says holds only where it is taken.
    fn either(&mut self, mut node: Node, side: Side, variables: &mut Variables) -> Outcome<Vec<Disjunct>> {
        if !self.has_connective(&node) {
            return Ok(vec![Disjunct { term: Some(node), conditions: Vec::new() }]);
        }
        let test = self.condition(node.children[0].take(), variables)?;
        let mut disjuncts = Vec::new();
        for (branch, test) in [(1, test.clone()), (2, self.not(test))] {
            for mut disjunct in self.disjuncts(node.children[branch].take(), side, variables)? {
                disjunct.conditions.insert(0, test.clone());
                disjuncts.push(disjunct);
            }
        }
        Ok(disjuncts)
    }

    /// Any other node: one disjunct for each choice among those of its children.
    fn distribute(&mut self, node: Node, side: Side, variables: &mut Variables) -> Outcome<Vec<Disjunct>> {
        let is_lazy = self.has_hook(&node, Hook::BoolAndThen) || self.has_hook(&node, Hook::BoolOrElse);
        let mut choices = vec![(Vec::new(), Vec::new())];
        for (index, child) in node.children.into_iter().enumerate() {
            let is_skipped = match node.head {
                Head::Rewrite => index != side as usize,
                Head::Lambda | Head::Matches => index == 0,
                _ => is_lazy && index == 1,
            };
            let options =
                if is_skipped { vec![(child, Vec::new())] } else { self.settled(child, side, variables)? };
            within_limit(choices.len() * options.len(), node.span)?;
            let extend = |((children, conditions), (child, more)): ((Vec<Node>, Vec<Node>), _)| {
                ([children, vec![child]].concat(), [conditions, more].concat())
            };
            choices = choices.into_iter().cartesian_product(options).map(extend).collect();
        }
        let build = |(children, conditions): (Vec<Node>, _)| Disjunct {
            term: Some(Node::new(node.head.clone(), children, node.span)),
            conditions,
        };
        Ok(choices.into_iter().map(build).collect())
    }

    fn has_connective(&self, node: &Node) -> bool {
        node.nodes().any(|node| self.connective_of(node).is_some())
    }

    /// Refuses a connective that no pass has a meaning for.
    pub(super) fn forbid_connectives<'n>(&self, mut nodes: impl Iterator<Item = &'n Node>) -> Outcome {
        let left_over = nodes.find_map(|node| Some((self.connective_of(node)?, node.span)));
        left_over.map_or(Ok(()), |(connective, span)| Err(unsupported(connective, span)))
    }
}

fn within_limit(disjuncts: usize, span: Span) -> Outcome {
    match disjuncts > LIMIT {
        true => Err(Diagnostic::error(format!("this has more than {LIMIT} combinations of `#Or`")).at(span)),
        false => Ok(()),
    }
}
