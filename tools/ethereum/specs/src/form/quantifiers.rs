//! Assumptions and assertions. Their quantifiers are moved to the front, or give way to chosen witnesses.

use std::ops::Range;

use super::{Builder, Domain, Expression, Operator, Statement, Variable};

/// The local variables that a supposition ranges over.
const UNIVERSAL: Range<u32> = 60..64;

impl Builder<'_> {
    pub fn assume(&mut self, formula: Expression) {
        match formula {
            Expression::Truth(true) => {}
            _ if !formula.is_quantified() => self.emit(Statement::Assume(formula)),
            Expression::Apply(Operator::And, parts) => {
                parts.iter().for_each(|part| self.assume(part.clone()))
            }
            _ => match self.matrix(&formula, true, &[], UNIVERSAL.start) {
                Some((matrix, next)) if next == UNIVERSAL.start => self.assume(matrix),
                Some((matrix, _)) => {
                    self.has_quantifiers = true;
                    self.emit(Statement::Suppose(matrix));
                }
                None => self.refuse(
                    "a formula with more than four quantifiers at once, or with one in a number,",
                    None,
                ),
            },
        }
    }

    pub fn assert(&mut self, formula: Expression, note: usize) {
        if !formula.is_quantified() {
            return self.emit(Statement::Assert(formula, note));
        }
        let fails = self.choose("", Domain::Bool, Vec::new());
        self.when(fails, |this| {
            this.assume(formula.negated());
            this.emit(Statement::Assert(Expression::Truth(false), note));
        });
    }

    /// The same value, with a variable for each quantified formula.
    pub fn decided(&mut self, value: Expression) -> Expression {
        match &value {
            _ if !value.is_quantified() => value,
            Expression::Apply(operator, operands) if *operator != Operator::Forall => {
                Expression::Apply(*operator, operands.iter().map(|it| self.decided(it.clone())).collect())
            }
            _ => {
                let holds = self.choose("", Domain::Bool, Vec::new());
                let then = self.apart(|this| this.assume(value.clone()));
                let otherwise = self.apart(|this| this.assume(value.negated()));
                self.emit(Statement::If(holds.clone(), then, otherwise));
                holds
            }
        }
    }

    /// A formula without quantifiers that is `wanted` for all values of the universal variables, under some choice of
    /// witnesses, just if `formula` is. It is in the scope of `outer`, and may use the variables from `next` on. With
    /// it comes the first that it does not.
    fn matrix(
        &mut self,
        formula: &Expression,
        wanted: bool,
        outer: &[Expression],
        next: u32,
    ) -> Option<(Expression, u32)> {
        let (true, Expression::Apply(operator, operands)) = (formula.is_quantified(), formula) else {
            return Some((formula.clone(), next));
        };
        match (operator, &operands[..]) {
            (Operator::Not, [inner]) => {
                self.matrix(inner, !wanted, outer, next).map(|(it, next)| (it.negated(), next))
            }
            (Operator::And | Operator::Or, [left, right]) => {
                let (left, after) = self.matrix(left, wanted, outer, next)?;
                // Where both sides must be as wanted, they can share their variables.
                let shares = (*operator == Operator::And) == wanted;
                let (right, last) = self.matrix(right, wanted, outer, if shares { next } else { after })?;
                Some((operator.of([left, right]), after.max(last)))
            }
            (Operator::Equal, [a, b]) if is_formula(a) || is_formula(b) => self.matrix(
                &a.clone().implies(b.clone()).and(b.clone().implies(a.clone())),
                wanted,
                outer,
                next,
            ),
            (Operator::If, [condition, a, b]) => {
                let cases = condition.clone().implies(a.clone()).and(condition.clone().or(b.clone()));
                self.matrix(&cases, wanted, outer, next)
            }
            (Operator::Forall, [bound, body]) if wanted => {
                let variable = Expression::from(UNIVERSAL.contains(&next).then_some(Variable::Local(next))?);
                self.matrix(
                    &replaced(body, bound, &variable),
                    wanted,
                    &[outer, &[variable]].concat(),
                    next + 1,
                )
            }
            (Operator::Forall, [bound, body]) => {
                let witness = match Expression::key(outer) {
                    None => self.choose("", Domain::Integer, Vec::new()),
                    Some(key) => Operator::Entry.of([self.choose("", Domain::Table, Vec::new()), key]),
                };
                self.matrix(&replaced(body, bound, &witness), wanted, outer, next)
            }
            _ => None,
        }
    }
}

/// Whether its form shows it to be a truth value.
fn is_formula(expression: &Expression) -> bool {
    use Operator::*;
    matches!(expression, Expression::Apply(Not | And | Or | Equal | Less | Forall, _))
}

fn replaced(within: &Expression, old: &Expression, new: &Expression) -> Expression {
    match within {
        Expression::Apply(operator, operands) => {
            Expression::Apply(*operator, operands.iter().map(|it| replaced(it, old, new)).collect())
        }
        _ if within == old => new.clone(),
        _ => within.clone(),
    }
}
