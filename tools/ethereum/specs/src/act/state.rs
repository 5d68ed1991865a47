//! The variables of the contracts, before and after a transition. Each location that is read gets an arbitrary value
//! of its type, which is the same wherever its keys are. What is written lies over those.

use std::ops::Range;

use kcore::Span;

use super::shape::Instance;
use super::specification::{self, Specification};
use super::syntax::Time;
use super::{Checked, error};
use crate::form::{Builder, Expression, Type};

const MOST_LOCATIONS: usize = 256;

/// Writes one run of a property.
pub struct Lowering<'a, 'b> {
    pub specification: &'a Specification,
    pub out: &'b mut Builder<'a>,
    /// As they are at first. Those that are created come last, and have no links.
    pub instances: Vec<Instance>,
    pub addresses: Vec<Expression>,
    /// Those that are there before the transition.
    pub old: Range<usize>,
    pub cells: Vec<Cell>,
    /// Of the case that is being worked out.
    pub effect: Effect,
}

#[derive(Clone)]
pub struct Location {
    pub instance: usize,
    pub variable: usize,
    pub keys: Vec<Expression>,
    /// The same as the code has them, in which a number that is no word has wrapped around.
    pub words: Vec<Expression>,
    /// As in `token.balanceOf[to]`.
    pub label: String,
    pub span: Span,
}

#[derive(Clone)]
pub struct Cell {
    pub location: Location,
    pub value: Expression,
}

#[derive(Clone, Default)]
pub struct Effect {
    /// Where two are to one location, the later stands.
    pub writes: Vec<Cell>,
    /// Each is an instance, its variable, and the instance that this comes to point to.
    pub links: Vec<[usize; 3]>,
    /// The instances that it creates, each with the place that says so.
    pub created: Vec<(usize, Span)>,
    /// What must hold for it to make sense, with what to say otherwise.
    pub duties: Vec<(Expression, String, Span)>,
}

impl Location {
    /// Whether the two are one.
    fn meets(&self, other: &Location) -> Expression {
        if (self.instance, self.variable) != (other.instance, other.variable) {
            return Expression::Truth(false);
        }
        let pairs = self.words.iter().zip(&other.words).filter(|(a, b)| a != b);
        Expression::all(pairs.map(|(a, b)| a.clone().equals(b.clone())))
    }
}

impl<'a> Lowering<'a, '_> {
    pub fn contract(&self, instance: usize) -> &'a specification::Contract {
        &self.specification.contracts[self.instances[instance].contract]
    }

    pub fn declared(&self, location: &Location) -> &'a specification::Variable {
        &self.contract(location.instance).variables[location.variable]
    }

    /// It has no keys yet.
    pub fn location(&self, instance: usize, variable: usize, span: Span) -> Location {
        let label = self.instances[instance].path_to(&self.contract(instance).variables[variable].name);
        Location { instance, variable, keys: Vec::new(), words: Vec::new(), label, span }
    }

    /// The instance that a variable of a contract's type points to.
    pub fn target(&self, location: &Location, time: Time) -> Checked<usize> {
        let Location { instance, variable, .. } = *location;
        let mut links = self.effect.links.iter().filter(|_| time == Time::After);
        let written = links.rfind(|link| link[..2] == [instance, variable]).map(|link| link[2]);
        match written.or(self.instances[instance].links.get(&variable).copied()) {
            Some(target) => Ok(target),
            None => error(location.span, format!("`{}` points to no contract yet", location.label)),
        }
    }

    /// With the links that the effect leaves.
    pub fn instances_after(&self) -> Vec<Instance> {
        let mut instances = self.instances.clone();
        for &[holder, variable, target] in &self.effect.links {
            instances[holder].links.insert(variable, target);
        }
        instances
    }

    pub fn read(&mut self, location: &Location, time: Time) -> Checked<Expression> {
        let mut value = self.at_first(location)?;
        for write in self.effect.writes.iter().filter(|_| time == Time::After) {
            let meets = write.location.meets(location);
            if meets != Expression::Truth(false) {
                value = self.out.keep(meets.choosing(write.value.clone(), value));
            }
        }
        Ok(value)
    }

    fn at_first(&mut self, location: &Location) -> Checked<Expression> {
        let kind = &self.declared(location).kind;
        if !self.old.contains(&location.instance) {
            return Ok(match kind {
                Type::Bool => Expression::Truth(false),
                _ if kind.is_bytes() => Expression::NO_BYTES,
                _ => Expression::number(0),
            });
        } else if let Some(&target) = self.instances[location.instance].links.get(&location.variable) {
            return Ok(self.addresses[target].clone());
        } else if let Some(cell) =
            self.cells.iter().find(|it| it.location.meets(location) == Expression::Truth(true))
        {
            return Ok(cell.value.clone());
        } else if self.cells.len() == MOST_LOCATIONS {
            return error(location.span, format!("this reads more than {MOST_LOCATIONS} locations"));
        }
        let mut location = location.clone();
        while self.cells.iter().any(|cell| cell.location.label == location.label) {
            location.label.push('\'');
        }
        let value = self.out.arbitrary(&location.label, kind, location.span).single();
        for cell in &self.cells {
            self.out.assume(cell.location.meets(&location).implies(cell.value.clone().equals(value.clone())));
        }
        self.cells.push(Cell { location, value: value.clone() });
        Ok(value)
    }

    pub fn write(&mut self, location: Location, value: Expression) -> Checked<()> {
        if self.effect.writes.len() == MOST_LOCATIONS {
            return error(location.span, format!("this writes more than {MOST_LOCATIONS} locations"));
        }
        let (declared, value) = (self.declared(&location), self.out.keep(value));
        for (key, kind) in location.keys.iter().zip(&declared.keys) {
            self.must_fit(key, kind, &format!("a key of `{}`", location.label), location.span);
        }
        self.must_fit(&value, &declared.kind, &format!("the new `{}`", location.label), location.span);
        self.effect.writes.push(Cell { location, value });
        Ok(())
    }

    pub fn must_fit(&mut self, value: &Expression, kind: &Type, what: &str, span: Span) {
        if let Some(range) = kind.range() {
            self.effect.duties.push((value.clone().within(range), format!("{what} is no `{kind}`"), span));
        }
    }

    pub fn assert(&mut self, formula: Expression, complaint: String, span: Span) {
        if formula != Expression::Truth(true) {
            let note = self.out.note(complaint, span);
            self.out.assert(formula, note);
        }
    }

    /// What `write` writes runs only where the condition holds. It must read no new location.
    pub fn when(&mut self, condition: Expression, write: impl FnOnce(&mut Self)) {
        let mark = self.out.mark();
        write(self);
        let then = self.out.since(mark);
        self.out.branch(condition, then, Vec::new());
    }
}
