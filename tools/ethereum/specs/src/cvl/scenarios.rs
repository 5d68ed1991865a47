//! How every property starts, and the programs that invariants and built-in rules stand for.

use itertools::Itertools;
use kcore::Span;

use super::calls::{Arguments, Given, Reverts};
use super::lowering::{Checked, Frame, Lazy, Lowering, Term, error};
use super::methods::Method;
use super::syntax::{Invariant, Preserved, Trait};
use crate::form::{self, Builder, Domain, Expression, Operator, SURROUNDINGS, Type, Variable};

/// Where a property starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    AnyState,
    BeforeConstructor,
}

impl<'a> Lowering<'a> {
    pub fn begin(&mut self, start: Start, span: Span) -> Checked<()> {
        self.prepare(start)?;
        self.handle(None, span)
    }

    fn prepare(&mut self, start: Start) -> Checked<()> {
        let specification = self.specification;
        specification.unsupported.iter().for_each(|(what, span)| self.out.refuse(what, *span));
        self.out.start();
        self.out.havoc(self.last_reverted, "", Domain::Bool, Vec::new());
        if specification.entries.iter().flat_map(|it| &it.traits).any(|it| matches!(it, Trait::With(_))) {
            self.surroundings =
                SURROUNDINGS.map(|_| self.out.copy(Expression::number(0), Builder::lasting)).into();
        }
        if start == Start::BeforeConstructor {
            self.out.set_storage(0, Operator::Empty.of([]));
        }
        self.declare_ghosts()?;
        match start {
            Start::AnyState => self.initial = Some(self.whole_state(Builder::lasting)),
            Start::BeforeConstructor => self.assume_axioms(|_, axiom| axiom.is_initial)?,
        }
        Ok(())
    }

    fn handle(&mut self, stranger: Option<Vec<form::Statement>>, span: Span) -> Checked<()> {
        let is_in_hook = self.out.copy(Expression::Truth(false), Builder::lasting);
        self.handle_accesses(is_in_hook)?;
        self.handle_calls(is_in_hook, stranger, span)
    }

    pub fn call_anyhow(&mut self, method: Method<'a>, reverts: Reverts, span: Span) -> Checked<()> {
        let given = Given {
            environment: Some(self.lazy("e")),
            arguments: Arguments::Any(self.lazy("args")),
            reverts,
            span,
        };
        self.send(method, &given).map(drop)
    }

    fn declare_parameters(&mut self, invariant: &Invariant) -> Checked<Vec<(String, Term<'a>)>> {
        let mut targets = invariant.preserved.iter().filter_map(|it| it.target.as_ref()).map(|it| it.name());
        if let Some(boundary) = targets.find(|name| name.text == "onTransactionBoundary") {
            self.out.refuse("`onTransactionBoundary`", boundary.span);
        }
        if invariant.is_strong {
            self.out.refuse("a strong invariant", invariant.name.span);
        }
        invariant.parameters.iter().try_for_each(|it| self.declare(&it.kind, it.name.as_ref()).map(drop))?;
        Ok(self.frame.names.clone())
    }

    /// Runs it, if there is one, and gives the environment of the call.
    fn run_preserved(&mut self, preserved: Option<&Preserved>) -> Checked<Lazy> {
        let name = preserved.and_then(|it| it.environment.as_ref()?.name.as_ref());
        let lazy = self.lazy(name.map_or("call", |name| &name.text));
        self.bind(name, Term::Environment(lazy.clone(), String::new()))?;
        self.block(preserved.map_or(&[], |it| &it.body))?;
        Ok(lazy)
    }

    /// Any arguments of these types, bound to the names that the block gives them.
    fn preserved_arguments(
        &mut self,
        preserved: Option<&Preserved>,
        kinds: &Type,
        span: Span,
    ) -> Checked<form::Value> {
        let parameters =
            preserved.and_then(|it| it.target.as_ref()?.parameters.as_deref()).unwrap_or_default();
        let arguments = self.out.arbitrary("args", kinds, span);
        for (parameter, value) in parameters.iter().zip(arguments.parts()) {
            self.bind_value(parameter, value, span)?;
        }
        Ok(arguments)
    }

    fn assert_invariant(
        &mut self,
        invariant: &Invariant,
        names: Vec<(String, Term<'a>)>,
        when: &str,
    ) -> Checked<()> {
        let formula =
            self.in_frame(Frame { names, result: None }, |this| this.formula(&invariant.formula))?;
        self.assert(formula, format!("the invariant does not hold after {when}"), invariant.formula.span);
        Ok(())
    }

    pub fn establishment(&mut self, invariant: &Invariant) -> Checked<()> {
        let (scene, span) = (self.out.scene, invariant.name.span);
        self.begin(Start::BeforeConstructor, span)?;
        let names = self.declare_parameters(invariant)?;
        let preserved = invariant
            .preserved
            .iter()
            .find(|it| it.target.as_ref().is_some_and(|it| it.name().text == "constructor"));
        let inputs = scene.members[0].contract.abi.constructor().map_or(&[][..], |it| &it.inputs);
        let Some(kinds) = scene.parameters(inputs) else {
            return error(span, "the constructor's types are not supported");
        };
        let arguments = self.preserved_arguments(preserved, &kinds, span)?.encoding();
        let lazy = self.run_preserved(preserved)?;
        let environment = self.environment(&lazy, span);
        let reply = self.surrounded(environment, |out, environment| out.deploy(0, environment, arguments));
        self.out.assume(reply.succeeded.into());
        self.out.assume_links(0);
        self.assert_invariant(invariant, names, "the constructor")
    }

    pub fn preservation(&mut self, invariant: &Invariant, method: Method<'a>) -> Checked<()> {
        let span = invariant.name.span;
        self.begin(Start::AnyState, span)?;
        let names = self.declare_parameters(invariant)?;
        let holds = self.formula(&invariant.formula)?;
        self.out.assume(holds);
        let rank = |preserved: &Preserved| {
            let Some(target) = &preserved.target else { return Some(2) };
            let is_same = match method.function {
                None => target.name().text == "fallback",
                Some(_) => self.selector(target).ok() == method.selector(),
            };
            let is_wildcard = target.contract().is_some_and(|it| it.text == "_");
            (is_same && (is_wildcard || self.owner(target) == Some(method.member)))
                .then_some(u8::from(is_wildcard))
        };
        let preserved = invariant
            .preserved
            .iter()
            .filter_map(|it| Some((rank(it)?, it)))
            .min_by_key(|it| it.0)
            .map(|it| it.1);
        let arguments = match method.function {
            Some(function) => {
                let [inputs, _] = self.types_of(function, span)?;
                Arguments::These(self.preserved_arguments(preserved, &inputs, span)?)
            }
            None => Arguments::Any(self.lazy("args")),
        };
        let environment = Some(self.run_preserved(preserved)?);
        self.send(method, &Given { environment, arguments, reverts: Reverts::Discard, span })?;
        self.assert_invariant(invariant, names, "the call")
    }

    /// What the view functions give to unknown code that is called is what they gave before, or what they give after.
    pub fn view_reentrancy(&mut self, method: Method<'a>, span: Span) -> Checked<()> {
        self.prepare(Start::AnyState)?;
        let mut views = Vec::new();
        for view in Method::all_of(self.out.scene, 0).filter(|it| it.only_reads()) {
            let lazy = self.lazy(&view.function.map(|it| it.name.clone()).unwrap_or_default());
            let input = self.input(view, &Arguments::Any(lazy), span)?;
            views.push(self.out.copy(input, Builder::lasting));
        }
        let viewer = self.any_environment(span);
        let viewer = [vec![viewer.sender], viewer.surroundings].concat().into_iter();
        let viewer = viewer.map(|it| Expression::from(self.out.copy(it, Builder::lasting))).collect_vec();
        let look = |out: &mut Builder<'a>, fresh: fn(&mut Builder<'a>) -> Variable| {
            let mut seen = Vec::new();
            for &input in &views {
                let (sender, surroundings) = (viewer[0].clone(), viewer[1..].to_vec());
                let reply = out.call(
                    0,
                    form::Environment { sender, value: Expression::number(0), surroundings },
                    input.into(),
                );
                seen.extend(
                    [reply.succeeded, reply.output].map(|it| Expression::from(out.copy(it.into(), fresh))),
                );
            }
            seen
        };
        let (has_looked, mut during) = (self.out.copy(Expression::Truth(false), Builder::ghost), Vec::new());
        let stranger = self.out.apart(|out| {
            let looks = out.choose("", Domain::Bool, Vec::new());
            out.when(looks, |out| {
                during = look(out, Builder::lasting);
                out.assign(has_looked, Expression::Truth(true));
            });
        });
        self.handle(Some(stranger), span)?;
        self.out.trust("unknown code only looks at the view functions");
        let before = look(&mut self.out, Builder::local);
        self.call_anyhow(method, Reverts::Discard, span)?;
        self.when(has_looked.into(), |this| {
            let after = look(&mut this.out, Builder::local);
            let agrees = |others: Vec<Expression>| {
                Expression::all(others.into_iter().zip(&during).map(|(a, b)| a.equals(b.clone())))
            };
            let message =
                "unknown code can see a state that is neither the one before the call nor the one after";
            this.assert(agrees(before).or(agrees(after)), message.to_owned(), span);
            Ok(())
        })
    }
}
