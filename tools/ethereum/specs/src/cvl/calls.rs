//! Calls of contracts, and of the specification's own functions, definitions and ghosts.

use alloy_primitives::Bytes;
use kcore::{Diagnostic, Span};

use super::lowering::{Checked, Frame, Lazy, Lowering, Term, error, unwrapped};
use super::methods::Method;
use super::syntax::{self, Body, Form, Function, Name, Parameter, Trait};
use crate::form::{Builder, Environment, Expression, Operator, Reply, Statement, Type, Value, two_to};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reverts {
    /// The run goes no further.
    Discard,
    /// `lastReverted` tells.
    Keep,
}

/// What is given to a function of a contract.
pub struct Given {
    pub environment: Option<Lazy>,
    pub arguments: Arguments,
    pub reverts: Reverts,
    pub span: Span,
}

pub enum Arguments {
    Any(Lazy),
    These(Value),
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
            let functions = self.specification.functions.iter().filter(|it| it.name.text == name);
            if let Some(function) = functions.min_by_key(|it| it.parameters.len() != arguments.len()) {
                let names = self.arguments(&function.parameters, arguments, span)?;
                self.go_back(at)?;
                return self.inline(function, names, reverts);
            }
            if let Term::Ghost(ghost, _) = &meaning {
                if arguments.len() != ghost.keys.len() {
                    return error(span, format!("expected {} arguments", ghost.keys.len()));
                }
                return arguments.iter().try_fold(meaning, |owner, argument| self.index(owner, argument));
            }
            if let Some(value) = self.built_in(name, arguments, span)? {
                return Ok(Term::Value(value));
            }
        }
        let given = self.given(arguments, reverts, span)?;
        self.go_back(at)?;
        let result = match meaning {
            Term::Method(method) => {
                if let Some(receiver) = receiver {
                    let is_own = receiver.single().equals(self.address(method.member));
                    self.is_mismatched |= is_own == Expression::Truth(false);
                    self.out.assume(is_own);
                }
                self.send(method, &given)?;
                Value::tuple(Vec::new())
            }
            _ => self.dispatch(receiver, name, &given)?,
        };
        Ok(Term::Value(unwrapped(result)))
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
                    if !value.kind.is_bytes() && value.kind.range().is_none_or(|it| it.1 - it.0 < two_to(255))
                    {
                        self.out.refuse("hashing what is neither bytes nor a whole word", argument.span);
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
    ) -> Checked<Vec<(String, Term<'a>)>> {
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

    pub fn inline(
        &mut self,
        function: &Function,
        names: Vec<(String, Term<'a>)>,
        reverts: Reverts,
    ) -> Checked<Term<'a>> {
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
        }
        Ok(Term::Value(result))
    }

    /// Whether what `write` writes ends without a revert, which undoes it.
    pub fn catching(&mut self, write: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<Expression> {
        let (label, before) = (self.out.label(), self.out.snapshot(Builder::local));
        let (succeeded, outer) =
            (self.out.copy(Expression::Truth(false), Builder::local), self.catcher.replace(label));
        let (mut body, ()) = self.apart(write)?;
        self.catcher = outer;
        body.push(Statement::Assign(succeeded, Expression::Truth(true)));
        self.out.emit(Statement::Block(label, body));
        self.out.when(Expression::from(succeeded).negated(), |out| out.restore(&before));
        Ok(succeeded.into())
    }

    fn given(&mut self, arguments: &[syntax::Expression], reverts: Reverts, span: Span) -> Checked<Given> {
        let (mut environment, mut any, mut values) = (None, None, Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            match self.term(argument)? {
                Term::Environment(lazy, part) if position == 0 && part.is_empty() => environment = Some(lazy),
                Term::Arguments(lazy) if values.is_empty() && position + 1 == arguments.len() => {
                    any = Some(lazy)
                }
                term => {
                    let value = self.read(term, argument.span)?;
                    values.push(self.now(value));
                }
            }
        }
        let arguments = any.map_or_else(|| Arguments::These(Value::tuple(values)), Arguments::Any);
        Ok(Given { environment, arguments, reverts, span })
    }

    fn overload(&self, member: usize, name: &str, given: &Given) -> Option<Method<'a>> {
        let named =
            Method::all_of(self.out.scene, member).filter(|it| it.function.is_some_and(|it| it.name == name));
        named.min_by_key(|method| {
            let inputs = method.function.and_then(|it| self.out.scene.parameters(&it.inputs));
            let (Arguments::These(values), Some(inputs)) = (&given.arguments, inputs) else {
                return (true, true);
            };
            (!values.fits(&inputs), values.kind.to_string() != inputs.to_string())
        })
    }

    /// An address that is not known is taken to be that of a contract which has the function.
    fn dispatch(&mut self, receiver: Option<Value>, name: &str, given: &Given) -> Checked<Value> {
        let receiver = receiver.unwrap_or_else(|| Value::new(Type::Address, self.address(0)));
        let known = self.member_at(&receiver);
        let members = (0..self.out.scene.members.len()).filter(|&member| known.is_none_or(|it| it == member));
        let methods: Vec<_> = members.filter_map(|member| self.overload(member, name, given)).collect();
        let Some(first) = methods.first().and_then(|method| method.function) else {
            return self.missing(name, given.span);
        };
        if known.is_some() {
            return self.results(methods[0], given);
        }
        let [_, outputs] = self.types_of(first, given.span)?;
        let (result, mut rest) =
            (self.variables(&outputs), vec![Statement::Assume(Expression::Truth(false))]);
        for method in methods {
            let (call, ()) = self.apart(|this| {
                let value = this.results(method, given)?;
                let value = this.converted(value, &outputs, given.span)?;
                this.store(&result, value);
                Ok(())
            })?;
            rest = vec![Statement::If(receiver.single().equals(self.address(method.member)), call, rest)];
        }
        self.out.trust("an address that a rule calls is that of a contract which has the function");
        self.out.extend(rest);
        Ok(result)
    }

    fn missing(&mut self, name: &str, span: Span) -> Checked<Value> {
        let mut entries = self.specification.entries.iter().filter(|it| it.signature.name().text == name);
        let Some(entry) =
            entries.find(|it| it.is_internal || it.traits.iter().any(|it| matches!(it, Trait::Optional)))
        else {
            return error(span, format!("there is no function `{name}` here"));
        };
        self.out.refuse(&format!("calling `{name}`, which is no external function of the contract,"), span);
        let outputs = self.kinds(entry.returns.as_deref().unwrap_or_default())?;
        Ok(self.out.arbitrary("", &outputs, span))
    }

    pub fn input(&mut self, method: Method, arguments: &Arguments, span: Span) -> Checked<Expression> {
        let Some(function) = method.function else {
            let Arguments::Any(lazy) = arguments else { return error(span, "expected a `calldataarg`") };
            let input = self.part_of(lazy, "", "", &Type::Bytes, span).single();
            let selectors = Method::all_of(self.out.scene, method.member).filter_map(Method::selector);
            self.out.assume(Expression::any(selectors.map(|it| input.clone().has_selector(it))).negated());
            return Ok(input);
        };
        let [inputs, _] = self.types_of(function, span)?;
        let values = match arguments {
            Arguments::Any(lazy) => self.part_of(lazy, &inputs.to_string(), "", &inputs, span),
            Arguments::These(values) if values.parts().len() != function.inputs.len() => {
                return error(
                    span,
                    format!("`{}` takes {} arguments", function.signature(), function.inputs.len()),
                );
            }
            Arguments::These(values) => {
                let parts = values.parts().into_iter().zip(inputs.parts().unwrap_or_default());
                Value::tuple(
                    parts
                        .map(|(value, (_, kind))| self.converted(value, kind, span))
                        .collect::<Checked<_>>()?,
                )
            }
        };
        Ok(Expression::Bytes(Bytes::from(function.selector())).followed_by(values.encoding()))
    }

    /// A function that is declared `envfree` gets any environment, so that a wrong declaration proves nothing.
    pub fn send(&mut self, method: Method<'a>, given: &Given) -> Checked<Reply> {
        let span = given.span;
        let environment = match &given.environment {
            Some(lazy) => self.environment(lazy, span),
            None if self.envfree(method).is_some() => self.any_environment(span),
            None => {
                return Err(Diagnostic::error(format!(
                    "`{}` needs an `env` as its first argument",
                    method.name(self.out.scene)
                ))
                .at(span)
                .note("or declare it `envfree` in a `methods` block"));
            }
        };
        let input = self.input(method, &given.arguments, span)?;
        let reply =
            self.surrounded(environment, |out, environment| out.call(method.member, environment, input));
        let failed = Expression::from(reply.succeeded).negated();
        self.out.assign(self.last_reverted, failed.clone());
        if given.reverts == Reverts::Discard {
            let mark = self.out.mark();
            self.revert();
            let revert = self.out.since(mark);
            self.out.branch(failed, revert, Vec::new());
        }
        Ok(reply)
    }

    /// A tuple, which is arbitrary after a revert.
    fn results(&mut self, method: Method<'a>, given: &Given) -> Checked<Value> {
        let (reply, span) = (self.send(method, given)?, given.span);
        let outputs = method.function.map(|it| self.types_of(it, span)).transpose()?;
        let outputs = outputs.map_or(Type::tuple([]), |[_, outputs]| outputs);
        if given.reverts == Reverts::Discard {
            return Ok(self.out.decode(&reply.output.into(), Expression::number(0), &outputs, span));
        }
        let result = self.variables(&outputs);
        let [then, otherwise] = [true, false].map(|succeeded| {
            let mark = self.out.mark();
            let value = if succeeded {
                self.out.decode(&reply.output.into(), Expression::number(0), &outputs, span)
            } else {
                self.out.arbitrary("", &outputs, span)
            };
            self.store(&result, value);
            self.out.since(mark)
        });
        self.out.branch(reply.succeeded.into(), then, otherwise);
        Ok(result)
    }

    /// With no wei.
    pub fn any_environment(&mut self, span: Span) -> Environment {
        let lazy = self.lazy("");
        self.fix_part(&lazy, "msg.value", Value::new(Type::WORD, Expression::number(0)));
        self.environment(&lazy, span)
    }

    /// Keeps the surroundings where summaries find them, while a call runs.
    pub fn surrounded(
        &mut self,
        environment: Environment,
        call: impl FnOnce(&mut Builder<'a>, Environment) -> Reply,
    ) -> Reply {
        let outer: Vec<_> = self.surroundings.iter().map(|&it| self.out.keep(it.into())).collect();
        self.surroundings
            .iter()
            .zip(&environment.surroundings)
            .for_each(|(&it, new)| self.out.assign(it, new.clone()));
        let reply = call(&mut self.out, environment);
        self.surroundings.iter().zip(outer).for_each(|(&it, old)| self.out.assign(it, old));
        reply
    }
}
