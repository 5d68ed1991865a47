//! The programs that an invariant stands for, and what it means to require one.
//!
//! An invariant says nothing of a state in which its formula reverts. So such a state is not ruled out by assuming it.

use kcore::Span;

use super::calls::Reverts;
use super::links::Linking;
use super::lowering::{Checked, Frame, Lazy, Lowering, Names, Term, error};
use super::messages::{Arguments, Given, encoded};
use super::methods::Method;
use super::scenarios::Start;
use super::syntax::{self, Form, Invariant, Preserved};
use crate::form::{Builder, Expression, Type, Value, Variable};

/// What a `preserved` block may be for, besides a function.
pub const OCCASIONS: [&str; 3] = ["constructor", "fallback", "onTransactionBoundary"];

/// An invariant with values for its parameters.
#[derive(Clone)]
pub struct Instance<'a> {
    invariant: &'a Invariant,
    names: Names<'a>,
}

#[derive(Clone)]
pub struct Strong<'a> {
    pub instance: Instance<'a>,
    /// Whether the call under study is running, and not the formula.
    pub is_due: Variable,
}

fn block_for<'i>(invariant: &'i Invariant, occasion: &str) -> Option<&'i Preserved> {
    invariant.preserved.iter().find(|it| it.target.as_ref().is_some_and(|it| it.name().text == occasion))
}

impl<'a> Lowering<'a> {
    /// Starts a property, and binds the parameters to any values.
    fn begin_invariant(&mut self, invariant: &'a Invariant, start: Start) -> Checked<Instance<'a>> {
        let span = invariant.name.span;
        self.prepare(start)?;
        invariant.parameters.iter().try_for_each(|it| self.declare(&it.kind, it.name.as_ref()).map(drop))?;
        let instance = Instance { invariant, names: self.frame.names.clone() };
        if invariant.is_strong && start == Start::AnyState {
            let names =
                instance.names.iter().map(|(name, term)| (name.clone(), self.shared(term.clone(), span)));
            let instance = Instance { invariant, names: names.collect() };
            self.strong =
                Some(Strong { instance, is_due: self.out.copy(Expression::Truth(false), Builder::lasting) });
        }
        self.handle(None, span)?;
        Ok(instance)
    }

    fn holds(&mut self, Instance { invariant, names }: &Instance<'a>) -> Checked<Expression> {
        self.in_frame(Frame { names: names.clone(), result: None }, |this| this.formula(&invariant.formula))
    }

    pub fn assume_invariant(&mut self, instance: &Instance<'a>) -> Checked<()> {
        self.catching(|this| this.holds(instance).map(|formula| this.out.assume(formula))).map(drop)
    }

    /// `when` ends the message.
    pub fn assert_invariant(&mut self, instance: &Instance<'a>, when: &str) -> Checked<()> {
        let formula = self.holds(instance)?;
        self.assert(formula, format!("the invariant does not hold {when}"), instance.invariant.formula.span);
        Ok(())
    }

    /// Runs it, if there is one, and gives the environment of the call. It can assign only to copies of the parameters.
    fn run_preserved(&mut self, preserved: Option<&Preserved>) -> Checked<Lazy> {
        let names = std::mem::take(&mut self.frame.names);
        self.frame.names = names.into_iter().map(|(name, term)| (name, self.copied(term))).collect();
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
    ) -> Checked<Value> {
        let parameters =
            preserved.and_then(|it| it.target.as_ref()?.parameters.as_deref()).unwrap_or_default();
        let arguments = self.out.arbitrary("args", kinds, span);
        for (parameter, value) in parameters.iter().zip(arguments.parts()) {
            self.bind_value(parameter, value, span)?;
        }
        Ok(arguments)
    }

    pub fn establishment(&mut self, invariant: &'a Invariant) -> Checked<()> {
        let (scene, span) = (self.out.scene, invariant.name.span);
        let instance = self.begin_invariant(invariant, Start::BeforeConstructor)?;
        let preserved = block_for(invariant, "constructor");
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
        self.link(0, Linking::Assume)?;
        self.assert_invariant(&instance, "after the constructor")
    }

    pub fn preservation(&mut self, invariant: &'a Invariant, method: Method<'a>) -> Checked<()> {
        let span = invariant.name.span;
        let instance = self.begin_invariant(invariant, Start::AnyState)?;
        self.assume_invariant(&instance)?;
        let rank = |preserved: &Preserved| match &preserved.target {
            Some(target) => self.covers(target, method).then_some(u8::from(target.is_of_any_contract())),
            None => Some(2),
        };
        let ranked = invariant.preserved.iter().filter_map(|it| Some((rank(it)?, it)));
        let preserved = ranked.min_by_key(|it| it.0).map(|it| it.1);
        let arguments = match method.function {
            Some(function) => {
                let [inputs, _] = self.types_of(function, span)?;
                let arguments = self.preserved_arguments(preserved, &inputs, span)?;
                Arguments::Encoded(encoded(function, &arguments).followed_by(self.out.arbitrary_tail()))
            }
            None => Arguments::Any(self.lazy("args")),
        };
        let environment = Some(self.run_preserved(preserved)?);
        self.set_due(true);
        self.send(method, &Given { environment, arguments, reverts: Reverts::Discard, span })?;
        self.set_due(false);
        self.assert_invariant(&instance, "after the call")
    }

    fn set_due(&mut self, is_due: bool) {
        self.strong.iter().for_each(|strong| self.out.assign(strong.is_due, Expression::Truth(is_due)));
    }

    /// In the handler of calls, does something with the strong invariant, if it is due.
    pub fn with_strong(&mut self, write: fn(&mut Self, &Instance<'a>) -> Checked<()>) -> Checked<()> {
        let Some(Strong { instance, is_due }) = self.strong.clone() else { return Ok(()) };
        self.when(is_due.into(), |this| {
            this.set_due(false);
            this.body(|this| this.catching(|this| write(this, &instance)).map(drop))?;
            this.set_due(true);
            Ok(())
        })
    }

    /// The end of a transaction clears transient storage.
    pub fn boundary(&mut self, invariant: &'a Invariant) -> Checked<()> {
        let instance = self.begin_invariant(invariant, Start::AnyState)?;
        self.assume_invariant(&instance)?;
        self.run_preserved(block_for(invariant, "onTransactionBoundary"))?;
        (0..self.out.scene.members.len()).for_each(|member| self.out.clear_transient(member));
        self.assert_invariant(&instance, "after the end of a transaction")
    }

    /// An invariant may be broken in the middle of a call, so it is assumed of the state that the property starts in.
    pub fn require_invariant(&mut self, call: &syntax::Expression) -> Checked<()> {
        let (name, arguments) = match &*call.form {
            Form::Call { callee, arguments, at: None } => (callee.as_name(), &arguments[..]),
            _ => (call.as_name(), &[][..]),
        };
        let Some(invariant) =
            self.specification.invariants.iter().find(|it| Some(it.name.text.as_str()) == name)
        else {
            return error(call.span, "there is no such invariant");
        };
        let instance =
            Instance { invariant, names: self.arguments(&invariant.parameters, arguments, call.span)? };
        let initial = self.initial.clone();
        let (assumption, ()) = self.apart(|this| {
            let present = this.whole_state(Builder::local);
            initial.iter().for_each(|initial| this.out.restore(initial));
            this.assume_invariant(&instance)?;
            this.out.restore(&present);
            Ok(())
        })?;
        if initial.is_some() {
            self.out.trust(format!("the invariant `{}` holds, where it is required", invariant.name.text));
            self.out.extend(assumption);
        }
        Ok(())
    }
}
