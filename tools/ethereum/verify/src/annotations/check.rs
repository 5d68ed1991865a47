//! Gives the names in an expression their meanings, and checks that numbers and truths are not mixed.

use alloy_dyn_abi::DynSolType;
use alloy_json_abi::Function;
use dashu_int::IBig;
use kcore::{Diagnostic, Hook, Span};
use kite_solidity::{Contract, Project};

use super::formula::{Formula, Local, Node};
use super::paths::Meaning;
use super::syntax::{Expression, Form, Word};

const DEEPEST: usize = 100;
const LONGEST_NUMBER: usize = 200;
/// Of a number, and of anything else.
const HIGHEST_POWERS: [u32; 2] = [1024, 4];
/// Each is tried as every word of the stack.
const MOST_LOCALS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Clause {
    Invariant,
    Requires,
    Ensures,
    /// An invariant in a summary, whose proof knows nothing of storage.
    LoopOfSummary,
}

pub struct Checker<'a> {
    pub(super) project: &'a Project,
    pub(super) contract: &'a Contract,
    pub(super) function: &'a Function,
    pub(super) clause: Clause,
    locals: Vec<(String, Local)>,
    depth: usize,
}

impl Clause {
    pub fn keyword(self) -> &'static str {
        match self {
            Clause::Invariant | Clause::LoopOfSummary => "invariant",
            Clause::Requires => "requires",
            Clause::Ensures => "ensures",
        }
    }

    pub fn is_of_loop(self) -> bool {
        matches!(self, Clause::Invariant | Clause::LoopOfSummary)
    }
}

impl<'a> Checker<'a> {
    pub fn new(
        project: &'a Project,
        contract: &'a Contract,
        function: &'a Function,
        clause: Clause,
    ) -> Checker<'a> {
        Checker { project, contract, function, clause, locals: Vec::new(), depth: 0 }
    }

    pub fn formula(mut self, expression: &Expression, text: String) -> Result<Formula, Diagnostic> {
        let root = self.truth(expression)?;
        if self.locals.iter().filter(|(_, local)| local.argument.is_none()).count() > MOST_LOCALS {
            return Err(Diagnostic::error(format!("this names more than {MOST_LOCALS} local variables"))
                .at(expression.span)
                .note("write it as several invariants"));
        }
        Ok(Formula { root, locals: self.locals.into_iter().map(|(_, local)| local).collect(), text })
    }

    /// The word that a name stands for in a loop. `argument` is its value at the start, if it is a parameter.
    pub(super) fn local(&mut self, name: &str, argument: Option<Node>) -> Node {
        let known = self.locals.iter().position(|(other, _)| other == name);
        Node::Local(known.unwrap_or_else(|| {
            self.locals.push((name.to_owned(), Local { argument }));
            self.locals.len() - 1
        }))
    }

    fn truth(&mut self, expression: &Expression) -> Result<Node, Diagnostic> {
        let meaning = self.meaning(expression)?;
        as_truth(meaning, expression.span)
    }

    pub(super) fn number(&mut self, expression: &Expression) -> Result<Node, Diagnostic> {
        let meaning = self.meaning(expression)?;
        as_number(meaning, expression.span)
    }

    pub(super) fn meaning(&mut self, expression: &Expression) -> Result<Meaning<'a>, Diagnostic> {
        let span = expression.span;
        if self.depth >= DEEPEST {
            return Err(Diagnostic::error(format!("this is nested more than {DEEPEST} deep")).at(span));
        }
        self.depth += 1;
        let meaning = match &*expression.form {
            Form::Number(digits) => {
                number(digits, span).map(|number| Meaning::Number(Node::Constant(number)))
            }
            Form::Name(name @ ("true" | "false")) => Ok(Meaning::Truth(Node::Truth(*name == "true"))),
            Form::Name(name) => self.name(name, span),
            Form::Member(whole, member) => self.meaning(whole).and_then(|whole| self.member(whole, *member)),
            Form::Index(whole, index) => self.meaning(whole).and_then(|whole| self.index(whole, index, span)),
            Form::Call(function, argument) => self.call(*function, argument.as_ref()),
            Form::Apply(hook, operands) => self.apply(*hook, operands),
        };
        self.depth -= 1;
        meaning
    }

    fn call(&mut self, function: Word, argument: Option<&Expression>) -> Result<Meaning<'a>, Diagnostic> {
        match (function.text, argument, function.text.parse()) {
            ("rounds", None, _) if self.clause.is_of_loop() => Ok(Meaning::Number(Node::Rounds)),
            ("old", Some(argument), _) if self.clause.is_of_loop() => Ok(match self.meaning(argument)? {
                Meaning::Truth(node) => Meaning::Truth(Node::Old(node.into())),
                Meaning::Local(node) => Meaning::Local(Node::Old(node.into())),
                other => Meaning::Number(Node::Old(as_number(other, argument.span)?.into())),
            }),
            (
                _,
                Some(argument),
                Ok(kind @ (DynSolType::Uint(_) | DynSolType::Int(_) | DynSolType::Address)),
            ) => {
                let bits = if let DynSolType::Uint(bits) | DynSolType::Int(bits) = kind { bits } else { 160 };
                Ok(Meaning::Number(self.number(argument)?.cut(bits, matches!(kind, DynSolType::Int(_)))))
            }
            _ => Err(Diagnostic::error(format!("an annotation cannot call `{}` like this", function.text))
                .at(function.span)
                .note(
                    "there are conversions such as `uint64(x)`, and in an invariant `old(x)` and `rounds()`",
                )),
        }
    }

    fn apply(&mut self, hook: Hook, operands: &[Expression]) -> Result<Meaning<'a>, Diagnostic> {
        use Hook::*;
        Ok(match (hook, operands) {
            (BoolNot | BoolAnd | BoolOr | BoolImplies, _) => {
                let truths = operands.iter().map(|operand| self.truth(operand));
                Meaning::Truth(Node::Apply(hook, truths.collect::<Result<_, _>>()?))
            }
            (KequalIte, [test, then, otherwise]) => {
                let (test, (is_truth, [then, otherwise])) = (self.truth(test)?, self.alike(then, otherwise)?);
                let node = Node::Apply(hook, vec![test, then, otherwise]);
                if is_truth { Meaning::Truth(node) } else { Meaning::Number(node) }
            }
            (KequalEq | KequalNe, [left, right]) => {
                Meaning::Truth(Node::Apply(hook, self.alike(left, right)?.1.into()))
            }
            (IntPow | IntShl | IntShr, [base, count]) => {
                let is_small = hook != IntPow || matches!(*base.form, Form::Number(_));
                let most = HIGHEST_POWERS[usize::from(!is_small)];
                match (self.number(base)?, self.number(count)?) {
                    (Node::Apply(..), _) if hook == IntPow && matches!(*base.form, Form::Apply(..)) => {
                        return Err(Diagnostic::error(
                            "only a number or a variable can be raised to a power",
                        )
                        .at(base.span));
                    }
                    (base, Node::Constant(count)) if count <= most.into() => {
                        Meaning::Number(Node::Apply(hook, vec![base, Node::Constant(count)]))
                    }
                    _ => {
                        return Err(
                            Diagnostic::error(format!("expected a number up to {most}")).at(count.span)
                        );
                    }
                }
            }
            _ => {
                let node =
                    Node::Apply(hook, operands.iter().map(|it| self.number(it)).collect::<Result<_, _>>()?);
                if matches!(hook, IntLt | IntLe | IntGt | IntGe) {
                    Meaning::Truth(node)
                } else {
                    Meaning::Number(node)
                }
            }
        })
    }

    /// Two truths, or else two numbers.
    fn alike(&mut self, left: &Expression, right: &Expression) -> Result<(bool, [Node; 2]), Diagnostic> {
        let (one, other) = (self.meaning(left)?, self.meaning(right)?);
        let is_truth = matches!(one, Meaning::Truth(_)) || matches!(other, Meaning::Truth(_));
        let convert = if is_truth { as_truth } else { as_number };
        Ok((is_truth, [convert(one, left.span)?, convert(other, right.span)?]))
    }
}

fn number(digits: &str, span: Span) -> Result<IBig, Diagnostic> {
    let plain = digits.replace('_', "").to_lowercase();
    let parsed =
        (plain.len() <= LONGEST_NUMBER).then(|| IBig::from_str_with_radix_prefix(&plain).ok()).flatten();
    let too_long =
        || Diagnostic::error(format!("a number can have at most {LONGEST_NUMBER} digits")).at(span);
    parsed.map(|(number, _)| number).ok_or_else(too_long)
}

fn as_truth(meaning: Meaning, span: Span) -> Result<Node, Diagnostic> {
    match meaning {
        Meaning::Truth(node) => Ok(node),
        Meaning::Local(node) => Ok(node.nonzero()),
        other => {
            Err(Diagnostic::error(format!("expected a condition, but this is {}", other.what())).at(span))
        }
    }
}

fn as_number(meaning: Meaning, span: Span) -> Result<Node, Diagnostic> {
    match meaning {
        Meaning::Number(node) | Meaning::Local(node) | Meaning::Contract { address: node, .. } => Ok(node),
        other => Err(Diagnostic::error(format!("expected a number, but this is {}", other.what())).at(span)),
    }
}
