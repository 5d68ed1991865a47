//! Writes the statements of one property: variables, branches and handlers.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use kcore::Span;

use super::{Aim, Domain, Event, Expression, Note, Property, Scene, Statement, Variable};

/// The local variables below this are for the facts of an event, and for what is supposed.
const FACTS: u32 = 64;

pub struct Builder<'s> {
    pub scene: &'s Scene<'s>,
    statements: Vec<Statement>,
    /// The number of the next variable or block.
    next: u32,
    notes: Vec<Note>,
    handlers: BTreeMap<Event, Vec<Statement>>,
    assumptions: BTreeSet<String>,
    pub(super) has_quantifiers: bool,
    doubt: Option<String>,
    /// All of them, for snapshots.
    pub(super) ghosts: Vec<Variable>,
    /// The transient storage of each member, if any has some.
    pub(super) transients: Vec<Variable>,
    /// Once they are [followed](Builder::follow_calls), which code is running, and on what input.
    pub(super) running: Option<[Variable; 2]>,
}

impl<'s> Builder<'s> {
    pub fn new(scene: &'s Scene<'s>) -> Builder<'s> {
        let (statements, notes, handlers, assumptions) = Default::default();
        let ghosts = vec![super::BALANCES, super::CODE_SIZES];
        Builder {
            scene,
            statements,
            next: FACTS,
            notes,
            handlers,
            assumptions,
            has_quantifiers: false,
            doubt: None,
            ghosts,
            transients: Vec::new(),
            running: None,
        }
    }

    pub fn finish(self, name: String, aim: Aim) -> Property {
        let contract = self.scene.members.first().map(|member| member.contract.clone());
        let Builder { statements: body, notes, handlers, assumptions, has_quantifiers, doubt, .. } = self;
        Property { name, contract, aim, body, handlers, notes, assumptions, has_quantifiers, doubt }
    }

    /// A new number, for a block.
    pub fn label(&mut self) -> u32 {
        self.next += 1;
        self.next
    }

    pub fn local(&mut self) -> Variable {
        Variable::Local(self.label())
    }

    pub fn lasting(&mut self) -> Variable {
        Variable::Lasting(self.label())
    }

    pub fn ghost(&mut self) -> Variable {
        let ghost = Variable::Ghost(self.label());
        self.ghosts.push(ghost);
        ghost
    }

    pub fn emit(&mut self, statement: Statement) {
        self.statements.push(statement);
    }

    pub fn extend(&mut self, statements: Vec<Statement>) {
        self.statements.extend(statements);
    }

    /// How many statements the innermost block has so far.
    pub fn mark(&self) -> usize {
        self.statements.len()
    }

    /// Takes back those that were written since.
    pub fn since(&mut self, mark: usize) -> Vec<Statement> {
        self.statements.split_off(mark)
    }

    pub fn handle(&mut self, event: Event, body: Vec<Statement>) {
        self.handlers.insert(event, body);
    }

    pub fn trust(&mut self, clause: impl Into<String>) {
        self.assumptions.insert(clause.into());
    }

    /// See [`Property::doubt`].
    pub fn doubt(&mut self, clause: String) {
        self.doubt.get_or_insert(clause);
    }

    /// Only a replay assumes it.
    pub fn confirm(&mut self, formula: Expression) {
        self.emit(Statement::Confirm(formula.negated().flag().word(), [0].into()));
    }

    pub fn note(&mut self, text: String, span: impl Into<Option<Span>>) -> usize {
        self.notes.push(Note { text, span: span.into() });
        self.notes.len() - 1
    }

    /// `what` is the subject of "is not supported".
    pub fn refuse(&mut self, what: &str, span: impl Into<Option<Span>>) {
        let note = self.note(format!("{what} is not supported"), span);
        self.emit(Statement::Refuse(note));
    }

    pub fn assign(&mut self, target: Variable, value: Expression) {
        let value = self.decided(value);
        self.emit(Statement::Assign(target, value));
    }

    /// The value that it has now.
    pub fn keep(&mut self, value: Expression) -> Expression {
        if matches!(value, Expression::Number(_) | Expression::Truth(_) | Expression::Bytes(_)) {
            return value;
        }
        let copy = self.local();
        self.assign(copy, value);
        copy.into()
    }

    pub fn havoc(&mut self, target: Variable, label: &str, domain: Domain, operands: Vec<Expression>) {
        self.emit(Statement::Havoc { target, label: label.to_owned(), domain, operands });
    }

    pub fn choose(&mut self, label: &str, domain: Domain, operands: Vec<Expression>) -> Expression {
        let target = self.local();
        self.havoc(target, label, domain, operands);
        target.into()
    }

    pub fn branch(&mut self, condition: Expression, then: Vec<Statement>, otherwise: Vec<Statement>) {
        match self.decided(condition) {
            Expression::Truth(truth) => self.extend(if truth { then } else { otherwise }),
            _ if then.is_empty() && otherwise.is_empty() => {}
            condition => self.emit(Statement::If(condition, then, otherwise)),
        }
    }

    /// What `write` writes, as a block apart.
    pub fn apart(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let outer = mem::take(&mut self.statements);
        write(self);
        mem::replace(&mut self.statements, outer)
    }

    pub fn when(&mut self, condition: Expression, write: impl FnOnce(&mut Self)) {
        let then = self.apart(write);
        self.branch(condition, then, Vec::new());
    }
}
