//! Statements.

use kcore::Span;

use super::lowering::{Checked, Lowering, Term, error};
use super::syntax::{self, Check, Form, Name, Parameter, Statement};
use crate::form::{self, Builder, Expression, Operator, Snapshot, Type, Value};

impl<'a> Lowering<'a> {
    pub fn block(&mut self, statements: &[Statement]) -> Checked<()> {
        let known = self.frame.names.len();
        statements.iter().try_for_each(|statement| self.statement(statement))?;
        self.frame.names.truncate(known);
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Checked<()> {
        match statement {
            Statement::Declare(kind, name, value) => self.declaration(kind, name, value.as_ref())?,
            Statement::Assign(target, source) => {
                let value = self.value(source)?;
                let value = self.out.keep_value(value);
                self.assignment(target, value, source.span)?;
            }
            Statement::Evaluate(call) if matches!(*call.form, Form::Call { .. }) => _ = self.term(call)?,
            Statement::Evaluate(other) if other.as_name() == Some("revert") => self.revert(),
            Statement::Evaluate(other) => return error(other.span, "expected a statement"),
            Statement::Check(check, formula, message) => self.check(*check, formula, message.as_deref())?,
            Statement::RequireInvariant(call) => self.require_invariant(call)?,
            Statement::Havoc(targets, condition) => self.havoc(targets, condition.as_ref())?,
            Statement::ResetStorage(target) => {
                let members = match target.as_name() {
                    Some("allContracts") => 0..self.out.scene.members.len(),
                    Some(name) if let Some(member) = self.member(name) => member..member + 1,
                    _ => return error(target.span, "expected a contract"),
                };
                for member in members {
                    self.out.set_storage(member, Operator::Empty.of([]));
                    self.out.clear_transient(member);
                }
            }
            Statement::Return(span, value) => {
                let Some((label, result)) = self.frame.result.clone() else {
                    return error(*span, "only a function can return");
                };
                let value = value.as_ref().map_or(Ok(Value::tuple(Vec::new())), |value| self.value(value))?;
                let value = self.converted(value, &result.kind, *span)?;
                self.store(&result, value);
                self.out.emit(form::Statement::Exit(label));
            }
            Statement::If(condition, then, otherwise) => {
                let formula = self.formula(condition)?;
                let mut side = |side: Option<&Statement>| {
                    self.nested(condition.span, |this| {
                        this.apart(|this| this.block(side.map_or(&[], std::slice::from_ref)))
                    })
                };
                let (then, otherwise) = (side(Some(then))?.0, side(otherwise.as_deref())?.0);
                self.out.branch(formula, then, otherwise);
            }
            Statement::Block(statements) => self.block(statements)?,
        }
        Ok(())
    }

    /// New ones, for a value of this type.
    pub fn variables(&mut self, kind: &Type) -> Value {
        Value { kind: kind.clone(), leaves: kind.leaves().iter().map(|_| self.out.local().into()).collect() }
    }

    pub fn store(&mut self, variables: &Value, value: Value) {
        for (target, leaf) in variables.leaves.iter().zip(value.leaves) {
            if let Expression::Variable(target) = target {
                self.out.assign(*target, leaf);
            }
        }
    }

    fn declaration(
        &mut self,
        kind: &syntax::Expression,
        name: &Name,
        value: Option<&syntax::Expression>,
    ) -> Checked<()> {
        let Some(kind) = kind.as_type() else { return error(kind.span, "expected a type") };
        let Some(value) = value else { return self.declare(&kind, Some(name)).map(drop) };
        let term = self.term(value)?;
        let term = self.passed(term, &kind, value.span)?;
        let term = self.copied(term);
        self.bind(Some(name), term)
    }

    /// For a name of its own, which can be assigned to. A contract stays known as one.
    pub fn copied(&mut self, term: Term<'a>) -> Term<'a> {
        match term {
            Term::Value(value) if self.member_at(&value).is_none() => {
                let copy = self.variables(&value.kind);
                self.store(&copy, value);
                Term::Value(copy)
            }
            term => term,
        }
    }

    fn assignment(&mut self, target: &syntax::Expression, value: Value, span: Span) -> Checked<()> {
        if let Form::Tuple(targets) = &*target.form {
            let parts = if targets.len() == 1 { vec![value] } else { value.parts() };
            if parts.len() != targets.len() {
                return error(span, format!("expected {} values", targets.len()));
            }
            return targets
                .iter()
                .zip(parts)
                .try_for_each(|(target, part)| self.assignment(target, part, span));
        }
        if let Form::Declared(kind, name) = &*target.form {
            let Some(kind) = kind.as_type() else { return error(kind.span, "expected a type") };
            return self.bind_value(
                &Parameter { kind, is_in_storage: false, name: Some(name.clone()) },
                value,
                span,
            );
        }
        let is_variable = |name| self.frame.names.iter().any(|(other, _)| other == name);
        let is_variable = target.as_name().is_some_and(is_variable);
        match self.term(target)? {
            Term::Path(name) if name == "_" => {}
            Term::Ghost(ghost, keys) if keys.len() == ghost.keys.len() => {
                let value = self.converted(value, &ghost.kind, span)?;
                self.write_ghost(&ghost, &keys, value.single(), span);
            }
            Term::Value(variables) if is_variable && self.member_at(&variables).is_none() => {
                let value = self.converted(value, &variables.kind, span)?;
                self.store(&variables, value);
            }
            Term::Path(name) => return error(target.span, format!("`{name}` is not declared")),
            _ => return error(target.span, "this cannot be assigned to"),
        }
        Ok(())
    }

    fn check(&mut self, check: Check, written: &syntax::Expression, message: Option<&str>) -> Checked<()> {
        if let Form::Tuple(items) = &*written.form
            && let [formula, text] = &items[..]
            && let Form::Text(text) = &*text.form
        {
            return self.check(check, formula, Some(text));
        }
        let formula =
            if matches!(check, Check::Require) { self.assumption(written)? } else { self.formula(written)? };
        let text =
            |what: &str| message.map_or_else(|| what.to_owned(), |message| format!("{what}: {message}"));
        match check {
            Check::Require => self.out.assume(formula),
            Check::Assert => self.assert(formula, text("assertion failed"), written.span),
            Check::Satisfy => self.satisfy(formula, text("no run satisfies this"), written.span),
        }
        Ok(())
    }

    /// A run for a later one satisfies this too. It does not bear on assertions.
    pub fn satisfy(&mut self, formula: Expression, message: String, span: Span) {
        let is_wanted = self.goals.wanted == Some(self.goals.satisfies);
        if is_wanted || self.goals.wanted.is_some() && !self.specification.options.independent_satisfy {
            self.out.assume(formula);
        }
        if is_wanted {
            let note = *self.goals.note.insert(self.out.note(message, span));
            self.out.assert(Expression::Truth(false), note);
        }
        self.goals.satisfies += 1;
    }

    pub fn revert(&mut self) {
        match &mut self.catcher {
            Some(catcher) => {
                catcher.is_used = true;
                self.out.emit(form::Statement::Exit(catcher.label));
            }
            None => self.out.assume(Expression::Truth(false)),
        }
    }

    /// With the persistent ghosts.
    pub fn whole_state(&mut self, fresh: fn(&mut Builder<'a>) -> form::Variable) -> Snapshot {
        let mut snapshot = self.out.snapshot(fresh);
        let persistent = self.ghosts.iter().filter(|it| it.is_persistent()).flat_map(|it| it.variables());
        for variable in persistent.chain([self.last_reverted]) {
            snapshot.ghosts.push((variable, self.out.copy(variable.into(), fresh)));
        }
        snapshot
    }

    fn havoc(
        &mut self,
        targets: &[syntax::Expression],
        condition: Option<&syntax::Expression>,
    ) -> Checked<()> {
        let known = self.context.len();
        for target in targets {
            let (name, new) = (target.as_name().unwrap_or_default(), self.term(target)?);
            let is_variable = self.frame.names.iter().any(|(other, _)| other == name);
            let old = match &new {
                Term::Ghost(ghost, keys) if keys.is_empty() => {
                    let old = self.copy_of_ghost(ghost);
                    self.ghost_changes += 1;
                    self.havoc_ghost(ghost, name);
                    self.assume_axioms(|it, axiom| it.name.text == name && !axiom.is_initial)?;
                    Term::Ghost(old, Vec::new())
                }
                Term::Value(variables) if is_variable && self.member_at(variables).is_none() => {
                    let old = self.out.keep_value(variables.clone());
                    let value = self.out.arbitrary(name, &variables.kind, target.span);
                    self.store(variables, value);
                    Term::Value(old)
                }
                Term::Place(place) if let Some(kind) = place.value_type(&self.out) => {
                    let value = self.out.arbitrary("", &kind, target.span);
                    self.out.write(place, &value);
                    continue;
                }
                _ => {
                    return error(
                        target.span,
                        "only a variable, a whole ghost or a value in storage can be havocked",
                    );
                }
            };
            self.context.extend([(format!("{name}@old"), old), (format!("{name}@new"), new)]);
        }
        if let Some(condition) = condition {
            let formula = self.formula(condition)?;
            self.out.assume(formula);
        }
        self.context.truncate(known);
        Ok(())
    }
}
