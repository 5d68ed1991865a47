//! How every property starts, and the programs that built-in rules stand for.

use itertools::Itertools;
use kcore::Span;

use super::calls::Reverts;
use super::links::Linking;
use super::lowering::{Checked, Lowering};
use super::messages::{Arguments, Given};
use super::methods::Method;
use super::syntax::Trait;
use crate::form::{self, Builder, Domain, Expression, Operator, SURROUNDINGS, Variable};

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

    pub fn prepare(&mut self, start: Start) -> Checked<()> {
        let specification = self.specification;
        specification.unsupported.iter().for_each(|(what, span)| self.out.refuse(what, *span));
        self.out.start();
        self.out.havoc(self.last_reverted, "", Domain::Bool, Vec::new());
        self.out.assign(self.is_in_hook, Expression::Truth(false));
        self.out.assign(self.call_depth, Expression::number(0));
        (0..self.out.scene.members.len()).try_for_each(|member| self.link(member, Linking::Store))?;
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

    /// See [`Handler::stranger`](super::routing::Handler::stranger).
    pub fn handle(&mut self, stranger: Option<Vec<form::Statement>>, span: Span) -> Checked<()> {
        self.handle_accesses(|_| true)?;
        self.handle_opcodes()?;
        self.handle_internal()?;
        self.handle_calls(stranger, span)
    }

    /// Whether a function that only reads may change a ghost, through a hook or a summary.
    pub fn reads_change_ghosts(&mut self, span: Span) -> Checked<bool> {
        self.prepare(Start::AnyState)?;
        self.handle_accesses(|is_store| !is_store)?;
        self.handle_opcodes()?;
        self.handle_internal()?;
        self.handle_calls(None, span)?;
        Ok(self.ghost_changes > 0)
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
