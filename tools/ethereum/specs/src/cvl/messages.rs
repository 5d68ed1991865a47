//! Calls that a specification makes of contracts.

use alloy_json_abi::Function;
use alloy_primitives::Bytes;
use itertools::Itertools;
use kcore::{Diagnostic, Span};

use super::calls::Reverts;
use super::lowering::{Checked, Lazy, Lowering, Term, error};
use super::methods::Method;
use super::syntax::{self, Trait};
use crate::form::{Builder, Domain, Environment, Expression, Reply, Statement, Type, Value};

/// What is given to a function of a contract.
pub struct Given {
    pub environment: Option<Lazy>,
    pub arguments: Arguments,
    pub reverts: Reverts,
    pub span: Span,
}

pub enum Arguments {
    Any(Lazy),
    /// With `None` for `_`.
    These(Vec<Option<Value>>),
    /// The whole input.
    Encoded(Expression),
}

pub fn encoded(function: &Function, arguments: &Value) -> Expression {
    Expression::Bytes(Bytes::from(function.selector())).followed_by(arguments.encoding())
}

impl<'a> Lowering<'a> {
    pub fn given(
        &mut self,
        arguments: &[syntax::Expression],
        reverts: Reverts,
        span: Span,
    ) -> Checked<Given> {
        let (mut environment, mut any, mut values) = (None, None, Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            match self.term(argument)? {
                Term::Environment(lazy, part) if position == 0 && part.is_empty() => environment = Some(lazy),
                Term::Arguments(lazy) if values.is_empty() && position + 1 == arguments.len() => {
                    any = Some(lazy)
                }
                Term::Path(name) if name == "_" => values.push(None),
                term => {
                    let value = self.read(term, argument.span)?;
                    values.push(Some(self.now(value)));
                }
            }
        }
        let arguments = any.map_or(Arguments::These(values), Arguments::Any);
        Ok(Given { environment, arguments, reverts, span })
    }

    /// Those that fit the arguments best. A `calldataarg` fits them all.
    fn overloads(&self, member: usize, name: &str, given: &Given) -> Vec<Method<'a>> {
        let named =
            Method::all_of(self.out.scene, member).filter(|it| it.function.is_some_and(|it| it.name == name));
        let Arguments::These(values) = &given.arguments else { return named.collect() };
        named.min_set_by_key(|method| {
            let inputs = method.function.and_then(|it| self.out.scene.parameters(&it.inputs));
            let kinds = inputs.iter().flat_map(Type::parts).flatten().map(|it| it.1).collect_vec();
            let known =
                || values.iter().zip(&kinds).filter_map(|(value, kind)| Some((value.as_ref()?, *kind)));
            let fits = |(value, kind): (&Value, &Type)| {
                value.fits(kind) || matches!((&value.kind, kind), (Type::FixedArray(..), Type::Array(_)))
            };
            let differences = known().filter(|(value, kind)| value.kind.to_string() != kind.to_string());
            let breadths = differences.map(|(_, kind)| 1 + kind.breadth());
            (kinds.len() != values.len(), !known().all(fits), breadths.sum::<usize>())
        })
    }

    /// An address that is not known is taken to be that of a contract which has the function.
    pub fn dispatch(&mut self, receiver: Option<Value>, name: &str, given: &Given) -> Checked<Value> {
        let receiver = receiver.unwrap_or_else(|| Value::new(Type::Address, self.address(0)));
        let known = self.member_at(&receiver);
        let members = (0..self.out.scene.members.len()).filter(|&member| known.is_none_or(|it| it == member));
        let methods: Vec<_> = members.flat_map(|member| self.overloads(member, name, given)).collect();
        let Some(first) = methods.first().and_then(|method| method.function) else {
            return self.missing(name, given.span);
        };
        if known.is_some() && methods.len() == 1 {
            return self.results(methods[0], given);
        }
        let [_, mut outputs] = self.types_of(first, given.span)?;
        let agrees = |method: &Method| {
            let own = method.function.and_then(|it| self.out.scene.parameters(&it.outputs));
            own.is_some_and(|own| outputs.includes(&own))
        };
        let has_result = methods.iter().all(agrees);
        if !has_result {
            outputs = Type::tuple([]);
        }
        let (result, mut rest) =
            (self.variables(&outputs), vec![Statement::Assume(Expression::Truth(false))]);
        for (index, &method) in methods.iter().enumerate() {
            let (call, ()) = self.apart(|this| {
                let value = this.results(method, given)?;
                this.store(&result, value);
                Ok(())
            })?;
            let mut is_chosen = receiver.single().equals(self.address(method.member));
            if methods[..index].iter().any(|other| other.member == method.member) {
                let label = format!("it calls {}", method.name(self.out.scene));
                is_chosen = is_chosen.and(self.out.choose(&label, Domain::Bool, Vec::new()));
            }
            rest = vec![Statement::If(is_chosen, call, rest)];
        }
        if known.is_none() {
            self.out.trust("an address that a rule calls is that of a contract which has the function");
        }
        self.out.extend(rest);
        Ok(result)
    }

    fn missing(&mut self, name: &str, span: Span) -> Checked<Value> {
        let mut entries = self.specification.entries.iter().filter(|it| it.signature.name().text == name);
        let entry =
            entries.find(|it| it.is_internal || it.traits.iter().any(|it| matches!(it, Trait::Optional)));
        let internal = self.out.scene.routines(name).into_iter().filter(|it| it.selector.is_none());
        let outputs = match (entry, internal.filter_map(|it| it.result_type()).next()) {
            (Some(entry), _) => self.kinds(entry.returns.as_deref().unwrap_or_default())?,
            (None, Some(outputs)) => outputs,
            (None, None) => return error(span, format!("there is no function `{name}` here")),
        };
        self.out.refuse(&format!("calling `{name}`, which is no external function of the contract,"), span);
        Ok(self.out.arbitrary("", &outputs, span))
    }

    pub fn input(&mut self, method: Method, arguments: &Arguments, span: Span) -> Checked<Expression> {
        match (arguments, method.function) {
            (Arguments::Encoded(input), _) => Ok(input.clone()),
            (Arguments::These(_), None) => error(span, "expected a `calldataarg`"),
            (Arguments::Any(lazy), None) => {
                let input = self.part_of(lazy, "", "", &Type::Bytes, span).single();
                self.out.assume(self.leads_to(&input, method));
                Ok(input)
            }
            (Arguments::Any(lazy), Some(function)) => {
                let [inputs, _] = self.types_of(function, span)?;
                // The ABI's name for an enum is that of a wider type.
                let key = format!("{inputs}{:?}", inputs.leaves().iter().map(|it| it.1).format(""));
                let values = self.part_of(lazy, &key, "", &inputs, span);
                let tail =
                    self.chosen_once(lazy, "tail", |out| Value::new(Type::Bytes, out.arbitrary_tail()));
                Ok(encoded(function, &values).followed_by(tail.single()))
            }
            (Arguments::These(values), Some(function)) if values.len() != function.inputs.len() => {
                error(span, format!("`{}` takes {} arguments", function.signature(), function.inputs.len()))
            }
            (Arguments::These(values), Some(function)) => {
                let [inputs, _] = self.types_of(function, span)?;
                let passed = values.iter().zip(inputs.parts().unwrap_or_default()).map(
                    |(value, (_, kind))| match value {
                        Some(value) => self.converted(value.clone(), kind, span),
                        None => Ok(self.out.arbitrary("_", kind, span)),
                    },
                );
                Ok(encoded(function, &Value::tuple(passed.collect::<Checked<_>>()?)))
            }
        }
    }

    /// A function that is declared `envfree` gets any environment, so that a wrong declaration proves nothing.
    pub fn send(&mut self, method: Method<'a>, given: &Given) -> Checked<Reply> {
        let span = given.span;
        if self.is_deleted(method) {
            self.assert(
                Expression::Truth(false),
                "a function with a `DELETE` summary is called".to_owned(),
                span,
            );
        }
        let environment = match (&given.environment, &given.arguments) {
            (Some(lazy), _) => self.environment(lazy, span),
            _ if self.envfree(method).is_some() => self.any_environment(span),
            (_, Arguments::These(values)) if let [None, rest @ ..] = &values[..] => {
                let (environment, arguments) = (Some(self.lazy("_")), Arguments::These(rest.to_vec()));
                return self.send(method, &Given { environment, arguments, ..*given });
            }
            _ => {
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
