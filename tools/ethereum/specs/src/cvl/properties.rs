//! Turns rules and invariants into properties: one for each method that they are about, and for each `satisfy`.

use itertools::Itertools;
use kcore::Diagnostic;

use super::calls::Reverts;
use super::invariants::OCCASIONS;
use super::lowering::{Checked, Frame, Lowering, Term, error};
use super::methods::Method;
use super::scenarios::Start;
use super::specification::{Goal, Specification};
use super::syntax::{Body, Filters, Invariant, Name, Rule, Statement, span_of};
use crate::form::{Aim, Builder, Event, Expression, Property, Scene, Type, Variable};

/// How many choices of methods one rule may have.
const MOST_INSTANCES: usize = 10_000;
const CALLER: u8 = 0x33;

struct Planner<'a> {
    specification: &'a Specification,
    scene: &'a Scene<'a>,
    /// Those that rules range over.
    methods: Vec<Method<'a>>,
    properties: Vec<Property>,
}

impl Specification {
    /// `parametric` are the members whose methods rules range over. Every error is returned.
    pub fn properties<'a>(
        &'a self,
        scene: &'a Scene<'a>,
        parametric: &[usize],
    ) -> Result<Vec<Property>, Vec<Diagnostic>> {
        let (methods, lowering) =
            (parametric.iter().flat_map(|&it| Method::all_of(scene, it)), Lowering::new(self, scene));
        let methods = methods.filter(|&method| lowering.is_parametric(method)).collect();
        let mut planner = Planner { specification: self, scene, methods, properties: Vec::new() };
        let mut errors = planner.check_declarations();
        if errors.is_empty() {
            errors.extend(self.goals.iter().filter_map(|goal| planner.goal(goal).err()));
            errors.extend(planner.envfree_checks().err());
        }
        let errors = errors.into_iter().unique_by(|it| format!("{it:?}")).collect_vec();
        if errors.is_empty() { Ok(planner.properties) } else { Err(errors) }
    }
}

impl<'a> Planner<'a> {
    fn lowering(&self) -> Lowering<'a> {
        Lowering::new(self.specification, self.scene)
    }

    /// Those that no rule uses too.
    fn check_declarations(&self) -> Vec<Diagnostic> {
        let (specification, mut lowering) = (self.specification, self.lowering());
        let strangers = specification.aliases.iter().filter(|it| self.scene.member(&it.0.text).is_none());
        let stranger = |(name, _): &(Name, _)| {
            Diagnostic::error(format!("`{}` is not among the contracts", name.text)).at(name.span)
        };
        let mut errors = strangers.map(stranger).collect_vec();
        let methods = || (0..self.scene.members.len()).flat_map(|member| Method::all_of(self.scene, member));
        let unknown = specification
            .options
            .methods
            .iter()
            .filter(|name| !methods().any(|it| it.is_named(self.scene, name)));
        errors.extend(unknown.map(|name| Diagnostic::error(format!("no contract has the method `{name}`"))));
        errors.extend(lowering.hidden());
        errors.extend(specification.entries.iter().filter_map(|entry| lowering.check_entry(entry).err()));
        if let Err(error) = lowering.declare_ghosts().and_then(|()| lowering.assume_axioms(|_, _| true)) {
            return [errors, vec![error]].concat();
        }
        for function in specification.functions.iter().filter(|it| matches!(it.body, Body::Statements(_))) {
            let mut lowering = self.lowering();
            let checked = lowering.declare_ghosts().and_then(|()| {
                for name in ["executingContract", "calledContract"] {
                    let address = lowering.variables(&Type::Address);
                    lowering.context.push((name.to_owned(), Term::Value(address)));
                }
                function
                    .parameters
                    .iter()
                    .try_for_each(|it| lowering.declare(&it.kind, it.name.as_ref()).map(drop))?;
                let names = std::mem::take(&mut lowering.frame.names);
                lowering.inline(function, names, Reverts::Discard)
            });
            errors.extend(checked.err());
        }
        errors
    }

    fn goal(&mut self, goal: &'a Goal) -> Checked<()> {
        let earlier = self.properties.len();
        let name = match goal {
            Goal::Rule(index) => self.rule(&self.specification.rules[*index])?,
            Goal::Invariant(index) => self.invariant(&self.specification.invariants[*index])?,
            Goal::Builtin(name, filters) => self.builtin(name, filters)?,
        };
        if self.properties.len() == earlier {
            // No method is left, which is reported as vacuous.
            let mut out = Builder::new(self.scene);
            out.assume(Expression::Truth(false));
            self.properties.push(out.finish(self.name(&name.text, &[]), Aim::Always));
        }
        Ok(())
    }

    fn name(&self, rule: &str, cases: &[String]) -> String {
        let cases = if cases.is_empty() { String::new() } else { format!("[{}]", cases.join(", ")) };
        format!("{}.{rule}{cases}", self.scene.members[0].contract.name)
    }

    /// Writes one for the assertions, and one for each `satisfy`.
    fn add(
        &mut self,
        rule: &Name,
        cases: &[String],
        write: impl Fn(&mut Lowering<'a>) -> Checked<()>,
    ) -> Checked<()> {
        let lower = |wanted| {
            let mut lowering = self.lowering();
            lowering.goals.wanted = wanted;
            lowering.body(&write).map(|()| lowering)
        };
        let first = lower(None)?;
        let (satisfies, has_assertions) = (first.goals.satisfies, first.goals.has_assertions);
        if first.received.values().contains(&false) {
            return Ok(());
        }
        if satisfies == 0 && !has_assertions {
            return error(rule.span, "a rule needs an `assert` or a `satisfy`");
        }
        let (name, is_only) = (self.name(&rule.text, cases), satisfies == 1 && !has_assertions);
        let mut properties =
            Vec::from_iter(has_assertions.then(|| first.out.finish(name.clone(), Aim::Always)));
        for wanted in 0..satisfies {
            let lowering = lower(Some(wanted))?;
            let name = if is_only { name.clone() } else { format!("{name}.satisfy{}", wanted + 1) };
            properties
                .extend(lowering.goals.note.map(|note| lowering.out.finish(name, Aim::Sometimes(note))));
        }
        self.properties.extend(properties);
        Ok(())
    }

    /// Those that pass the filters on `name`, or all filters if there is none.
    fn filtered(&self, filters: &Filters, name: Option<&str>) -> Checked<Vec<Method<'a>>> {
        let (mut methods, mut lowering) = (Vec::new(), self.lowering());
        for &method in &self.methods {
            let mut passes = true;
            for (variable, filter) in filters.iter().filter(|it| name.is_none_or(|name| name == it.0.text)) {
                let frame =
                    Frame { names: vec![(variable.text.clone(), Term::Method(method))], result: None };
                let Expression::Truth(truth) = lowering.in_frame(frame, |it| it.formula(filter))? else {
                    return error(filter.span, "a filter may depend only on its method");
                };
                passes &= truth;
            }
            methods.extend(passes.then_some(method));
        }
        Ok(methods)
    }

    fn rule(&mut self, rule: &'a Rule) -> Checked<&'a Name> {
        let parameters =
            rule.parameters.iter().filter(|it| it.kind.is("method")).filter_map(|it| it.name.as_ref());
        let declared = rule.body.iter().filter_map(|statement| match statement {
            Statement::Declare(kind, name, None) if kind.as_name() == Some("method") => Some(name),
            _ => None,
        });
        let variables = parameters.chain(declared).map(|name| name.text.clone()).collect_vec();
        if let Some((name, _)) = rule.filters.iter().find(|(name, _)| !variables.contains(&name.text)) {
            return error(name.span, format!("the rule has no method `{}`", name.text));
        }
        let choices: Vec<_> =
            variables.iter().map(|name| self.filtered(&rule.filters, Some(name))).try_collect()?;
        if choices.iter().map(Vec::len).fold(1, usize::saturating_mul) > MOST_INSTANCES {
            return error(
                rule.name.span,
                format!("this rule has more than {MOST_INSTANCES} choices of methods"),
            );
        }
        for methods in choices.into_iter().multi_cartesian_product() {
            let cases = methods.iter().map(|method| method.name(self.scene)).collect_vec();
            self.add(&rule.name, &cases, |this| {
                this.begin(Start::AnyState, rule.name.span)?;
                this.methods = variables.iter().cloned().zip(methods.iter().copied()).collect();
                rule.parameters
                    .iter()
                    .try_for_each(|it| this.declare(&it.kind, it.name.as_ref()).map(drop))?;
                this.block(&rule.body)
            })?;
        }
        Ok(&rule.name)
    }

    /// A function that only reads is left out, unless it may change a ghost. One with a block of its own is not.
    fn invariant(&mut self, invariant: &'a Invariant) -> Checked<&'a Name> {
        let (name, mut lowering) = (&invariant.name, self.lowering());
        let targets = invariant.preserved.iter().filter_map(|it| it.target.as_ref()).collect_vec();
        for target in targets.iter().filter(|it| !OCCASIONS.contains(&it.name().text.as_str())) {
            lowering.signature(target)?;
        }
        self.add(name, &["constructor".to_owned()], |this| this.establishment(invariant))?;
        let (passing, reads_matter) =
            (self.filtered(&invariant.filters, None)?, lowering.reads_change_ghosts(name.span)?);
        for method in self.methods.clone() {
            let is_kept =
                passing.iter().any(|it| (it.member, it.selector()) == (method.member, method.selector()));
            if targets.iter().any(|it| lowering.covers(it, method))
                || is_kept && (reads_matter || !method.only_reads())
            {
                self.add(name, &[method.name(self.scene)], |this| this.preservation(invariant, method))?;
            }
        }
        if self.scene.uses_transient_storage() {
            self.add(name, &["onTransactionBoundary".to_owned()], |this| this.boundary(invariant))?;
        }
        Ok(name)
    }

    fn builtin(&mut self, name: &'a Name, filters: &Filters) -> Checked<&'a Name> {
        let (methods, span) = (self.filtered(filters, None)?, name.span);
        match name.text.as_str() {
            "sanity" => methods.into_iter().try_for_each(|method| {
                self.add(name, &[method.name(self.scene)], |this| {
                    this.begin(Start::AnyState, span)?;
                    this.call_anyhow(method, Reverts::Discard, span)?;
                    this.satisfy(Expression::Truth(true), "every call reverts".to_owned(), span);
                    Ok(())
                })
            }),
            "viewReentrancy" => {
                methods.into_iter().filter(|it| it.member == 0 && !it.only_reads()).try_for_each(|method| {
                    self.add(name, &[method.name(self.scene)], |this| this.view_reentrancy(method, span))
                })
            }
            _ => self.add(name, &[], |this| {
                this.out.refuse(&format!("the built-in rule `{}`", name.text), span);
                this.goals.has_assertions = true;
                Ok(())
            }),
        }?;
        Ok(name)
    }

    fn envfree_checks(&mut self) -> Checked<()> {
        let (scene, lowering) = (self.scene, self.lowering());
        for method in (0..scene.members.len()).flat_map(|member| Method::all_of(scene, member)) {
            let Some(entry) = lowering.envfree(method).filter(|_| !lowering.is_deleted(method)) else {
                continue;
            };
            let span = span_of(&entry.signature.path);
            self.add(
                &Name { text: "envfreeFuncsStaticCheck".to_owned(), span },
                &[method.name(scene)],
                |this| {
                    this.begin(Start::AnyState, span)?;
                    let [opcode, sender] = [1, 2].map(|fact| Expression::from(Variable::Local(fact)));
                    let senders = (0..scene.members.len()).map(|it| sender.clone().equals(this.address(it)));
                    let is_inner = opcode.is(CALLER).and(Expression::any(senders));
                    let message =
                        "it is declared `envfree`, and depends on its sender, its value or its block";
                    let (handler, ()) = this.apart(|this| {
                        this.assert(is_inner, message.to_owned(), span);
                        Ok(())
                    })?;
                    this.out.handle(Event::Look, handler);
                    this.assert(Expression::Truth(!method.is_payable(scene)), message.to_owned(), span);
                    this.call_anyhow(method, Reverts::Keep, span)
                },
            )?;
        }
        Ok(())
    }
}
