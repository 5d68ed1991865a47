//! Calls, and those of the specification's own functions, definitions and ghosts.

use std::mem;

use itertools::Itertools;
use kcore::Span;

use super::lowering::{Catcher, Checked, Frame, Lowering, Names, Term, error, unwrapped};
use super::syntax::{self, Body, Form, Function, Name, Parameter};
use crate::form::{Builder, Expression, Operator, Statement, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reverts {
    /// The run goes no further.
    Discard,
    /// `lastReverted` tells.
    Keep,
}

impl<'a> Lowering<'a> {
    pub fn call(
        &mut self,
        callee: &syntax::Expression,
        arguments: &[syntax::Expression],
        at: Option<&Name>,
        span: Span,
    ) -> Checked<Term<'a>> {
        let (callee, reverts) = match &*callee.form {
            Form::Marked(inner, mark) if mark.text == "withrevert" => (inner, Reverts::Keep),
            Form::Marked(inner, mark) if mark.text == "norevert" => (inner, Reverts::Discard),
            _ => (callee, Reverts::Discard),
        };
        let (receiver, name) = match &*callee.form {
            Form::Field(receiver, name) => {
                (Some(self.value_as(receiver, &Type::Address)?), name.text.as_str())
            }
            Form::Name(name) => (None, name.as_str()),
            _ => (None, ""),
        };
        let meaning = if name.is_empty() { self.term(callee)? } else { self.named(name) };
        if receiver.is_none() {
            let is_own = self.specification.functions.iter().any(|it| it.name.text == name);
            let is_ghost = matches!(&meaning, Term::Ghost(ghost, _) if ghost.is_function);
            let is_method = self.out.scene.members[0].contract.abi.function(name).is_some();
            if [is_own, is_ghost, is_method].into_iter().filter(|&it| it).count() > 1 {
                let message =
                    format!("`{name}` is more than one of a function, a ghost and a method of the contract");
                return error(callee.span, message);
            }
            if let Some((function, names)) = self.own_function(name, arguments, span)? {
                self.go_back(at)?;
                return self.inline(function, names, reverts);
            }
            let computed = match &meaning {
                Term::Ghost(ghost, _) if ghost.is_function && arguments.len() != ghost.keys.len() => {
                    return error(span, format!("expected {} arguments", ghost.keys.len()));
                }
                Term::Ghost(ghost, _) if ghost.is_function => {
                    Some(arguments.iter().try_fold(meaning.clone(), |owner, it| self.index(owner, it))?)
                }
                _ => self.built_in(name, arguments, span)?.map(Term::Value),
            };
            match (computed, at) {
                (Some(_), Some(at)) => {
                    return error(at.span, "`at` does not apply to a ghost or a built-in function");
                }
                (Some(term), None) => return Ok(term),
                (None, _) => {}
            }
        }
        let given = self.given(arguments, reverts, span)?;
        self.go_back(at)?;
        let result = match meaning {
            Term::Method(method) => {
                let own = self.address(method.member);
                let is_own = receiver.map_or(Expression::Truth(true), |it| it.single().equals(own));
                *self.received.entry((method.member, method.selector())).or_default() |=
                    is_own != Expression::Truth(false);
                self.out.assume(is_own);
                self.send(method, &given)?;
                Value::tuple(Vec::new())
            }
            _ => self.dispatch(receiver, name, &given)?,
        };
        Ok(Term::Value(unwrapped(result)))
    }

    /// The narrowest of this name that takes the arguments, with its parameters bound to them.
    fn own_function(
        &mut self,
        name: &str,
        arguments: &[syntax::Expression],
        span: Span,
    ) -> Checked<Option<(&'a Function, Names<'a>)>> {
        let (mark, mut failure) = (self.out.mark(), None);
        let named = self.specification.functions.iter().filter(|it| it.name.text == name);
        let breadth = |parameter: &Parameter| self.kind(&parameter.kind).map_or(0, |it| it.breadth());
        let rank = |it: &&Function| {
            (it.parameters.len() != arguments.len(), it.parameters.iter().map(breadth).sum::<usize>())
        };
        for function in named.sorted_by_key(rank) {
            match self.arguments(&function.parameters, arguments, span) {
                Ok(names) => return Ok(Some((function, names))),
                Err(error) => failure = failure.or(Some(error)),
            }
            self.out.since(mark);
        }
        failure.map_or(Ok(None), Err)
    }

    fn go_back(&mut self, at: Option<&Name>) -> Checked<()> {
        let Some(at) = at else { return Ok(()) };
        let Term::Storage(snapshot) = self.named(&at.text) else {
            return error(at.span, "expected a `storage`");
        };
        self.out.restore(&snapshot);
        Ok(())
    }

    fn built_in(
        &mut self,
        name: &str,
        arguments: &[syntax::Expression],
        span: Span,
    ) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "revert" => {
                self.revert();
                Value::tuple(Vec::new())
            }
            "keccak256" => {
                let mut data = Expression::NO_BYTES;
                for argument in arguments {
                    let value = self.value(argument)?;
                    let is_word = value.kind.range().is_some() || value.kind == Type::Bool;
                    if !(is_word || value.kind.is_bytes() && arguments.len() == 1) {
                        return error(
                            argument.span,
                            "`keccak256` takes one `bytes`, or values of one word each",
                        );
                    }
                    data = data.followed_by(if value.kind.is_bytes() {
                        value.single()
                    } else {
                        value.encoding()
                    });
                }
                Value::new(Type::FixedBytes(32), Operator::Hash.of([data]))
            }
            "ecrecover" => {
                arguments.iter().try_for_each(|argument| self.value(argument).map(drop))?;
                self.out.refuse("`ecrecover` in a specification", span);
                Value::new(Type::Address, Expression::number(0))
            }
            _ => return self.cast(name, arguments, span),
        }))
    }

    pub fn arguments(
        &mut self,
        parameters: &[Parameter],
        arguments: &[syntax::Expression],
        span: Span,
    ) -> Checked<Names<'a>> {
        if parameters.len() != arguments.len() {
            return error(span, format!("expected {} arguments", parameters.len()));
        }
        let mut names = Vec::new();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let is_any = argument.as_name() == Some("_");
            let term = if is_any { self.declare(&parameter.kind, None)? } else { self.term(argument)? };
            let term = self.passed(term, &parameter.kind, argument.span)?;
            if let Term::Value(value) = &term {
                value.leaves.iter().try_for_each(|leaf| self.check_size(leaf, argument.span))?;
            }
            let is_constant =
                matches!(&term, Term::Value(it) if it.leaves.iter().all(|it| it.as_number().is_some()));
            let term = if self.is_quantified || is_constant { term } else { self.copied(term) };
            names.extend(parameter.name.as_ref().map(|name| (name.text.clone(), term)));
        }
        Ok(names)
    }

    pub fn inline(&mut self, function: &Function, names: Names<'a>, reverts: Reverts) -> Checked<Term<'a>> {
        let span = function.name.span;
        let result = self.kinds(&function.returns)?;
        let result = unwrapped(self.variables(&result));
        let statements = match &function.body {
            Body::Statements(statements) => statements,
            Body::Definition(body) => {
                let value = self.in_frame(Frame { names, result: None }, |this| this.value(body))?;
                return self.converted(value, &result.kind, body.span).map(Term::Value);
            }
        };
        let write = |this: &mut Self| {
            let names = names.into_iter().map(|(name, term)| (name, this.copied(term))).collect();
            let label = this.out.label();
            let frame = Frame { names, result: Some((label, result.clone())) };
            let (mut body, ()) = this.apart(|this| this.in_frame(frame, |this| this.block(statements)))?;
            if !result.leaves.is_empty() {
                body.extend(this.out.apart(|out| out.refuse("a function that ends without a result", span)));
            }
            this.out.emit(Statement::Block(label, body));
            Ok(())
        };
        if reverts == Reverts::Keep {
            let any = self.out.arbitrary("", &result.kind, span);
            self.store(&result, any);
            let succeeded = self.catching(write)?;
            self.out.assign(self.last_reverted, succeeded.negated());
        } else {
            write(self)?;
            self.out.assign(self.last_reverted, Expression::Truth(false));
        }
        Ok(Term::Value(result))
    }

    /// Whether what `write` writes ends without a revert, which undoes it.
    pub fn catching(&mut self, write: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<Expression> {
        let label = self.out.label();
        let outer = self.catcher.replace(Catcher { label, is_used: false });
        let (mut body, ()) = self.apart(write)?;
        if !mem::replace(&mut self.catcher, outer).is_some_and(|catcher| catcher.is_used) {
            self.out.extend(body);
            return Ok(Expression::Truth(true));
        }
        let before = self.out.snapshot(Builder::local);
        let succeeded = self.out.copy(Expression::Truth(false), Builder::local);
        body.push(Statement::Assign(succeeded, Expression::Truth(true)));
        self.out.emit(Statement::Block(label, body));
        self.out.when(Expression::from(succeeded).negated(), |out| out.restore(&before));
        Ok(succeeded.into())
    }
}
