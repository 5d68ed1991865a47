//! Operators and casts. Arithmetic is on integers of any size.

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use kcore::Span;

use super::expressions::common;
use super::lowering::{Checked, Lowering, Term, error};
use super::syntax::{self, Binary, Form, Unary};
use crate::form::{Expression, Operator, Snapshot, Statement, Type, Value, Variable, two_to};

/// The most bits in a power of constants, and the greatest exponent of anything else.
const MOST_BITS: usize = 1 << 16;
const GREATEST_EXPONENT: usize = 16;

fn truth(formula: Expression) -> Value {
    Value::new(Type::Bool, formula)
}

/// Whether they only copy values, so that it does no harm to run them where they are not needed.
fn are_copies(statements: &[Statement]) -> bool {
    statements.iter().all(|it| matches!(it, Statement::Assign(Variable::Local(_), _)))
}

impl<'a> Lowering<'a> {
    fn integer(&mut self, expression: &syntax::Expression) -> Checked<Expression> {
        Ok(self.value_as(expression, &Type::Integer)?.single())
    }

    /// An operand of a bitwise operator.
    fn bits(&mut self, expression: &syntax::Expression) -> Checked<Value> {
        let value = self.value(expression)?;
        match value.kind {
            Type::Unsigned(_) | Type::FixedBytes(_) => Ok(value),
            _ => self.converted(value, &Type::WORD, expression.span),
        }
    }

    pub fn unary(&mut self, operator: Unary, operand: &syntax::Expression) -> Checked<Value> {
        Ok(match operator {
            Unary::Not => truth(self.formula(operand)?.negated()),
            Unary::Negate => Value::new(Type::Integer, Expression::number(0).minus(self.integer(operand)?)),
            Unary::Complement => {
                let value = self.bits(operand)?;
                let most = value.kind.range().unwrap_or_default().1;
                Value::new(value.kind.clone(), Expression::Number(most).minus(value.single()))
            }
        })
    }

    pub fn binary(
        &mut self,
        operator: Binary,
        left: &syntax::Expression,
        right: &syntax::Expression,
    ) -> Checked<Value> {
        use Binary::*;
        let span = left.span.to(right.span);
        match operator {
            And | Or | Implies => self.connective(operator, left, right).map(truth),
            Iff | Equal | Unequal => {
                let first =
                    if operator == Iff { Term::Value(truth(self.formula(left)?)) } else { self.term(left)? };
                let is_equal = self.equality(first, left.span, right)?;
                Ok(truth(if operator == Unequal { is_equal.negated() } else { is_equal }))
            }
            Less | AtMost | Greater | AtLeast => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                if !shared(&a, &b, span)?.is_number() {
                    return error(span, format!("values of type `{}` have no order", a.kind));
                }
                let [a, b] =
                    if matches!(operator, Less | AtMost) { [a, b] } else { [b, a] }.map(|it| it.single());
                Ok(truth(if matches!(operator, Less | Greater) { a.below(b) } else { a.at_most(b) }))
            }
            In => {
                let selector = self.integer(left)?;
                let Some(member) = right.as_name().and_then(|name| self.member(name)) else {
                    return error(right.span, "expected a contract");
                };
                let functions = self.out.scene.members[member].contract.abi.functions();
                Ok(truth(Expression::any(
                    functions.map(|it| selector.clone().is(u32::from_be_bytes(it.selector().0))),
                )))
            }
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | ShiftSigned => {
                self.bitwise(operator, left, right)
            }
            Add | Subtract | Multiply | Divide | Remainder | Power => {
                if operator == Power && matches!(*left.form, Form::Unary(Unary::Negate, _)) {
                    return error(span, "put parentheses around the base or around the power");
                }
                let (a, b) = (self.integer(left)?, self.integer(right)?);
                Ok(Value::new(Type::Integer, self.arithmetic(operator, a, b, span)))
            }
        }
    }

    fn arithmetic(&mut self, operator: Binary, a: Expression, b: Expression, span: Span) -> Expression {
        let operator = match operator {
            Binary::Add => Operator::Add,
            Binary::Subtract => Operator::Subtract,
            Binary::Multiply => Operator::Multiply,
            Binary::Divide => Operator::Quotient,
            Binary::Remainder => Operator::Remainder,
            _ => return self.power(a, &b, span),
        };
        let is_defined = b.clone().is(0).negated();
        if matches!(operator, Operator::Quotient | Operator::Remainder)
            && is_defined != Expression::Truth(true)
        {
            if self.is_quantified {
                self.out.refuse("division by a variable under a quantifier", span);
            } else {
                self.assert(is_defined, "division by zero".to_owned(), span);
            }
        }
        operator.of([a, b])
    }

    fn power(&mut self, base: Expression, exponent: &Expression, span: Span) -> Expression {
        match (base.as_number(), exponent.as_number().and_then(|it| usize::try_from(it).ok())) {
            (Some(base), Some(exponent)) if base.bit_len().saturating_mul(exponent) <= MOST_BITS => {
                Expression::Number(base.pow(exponent))
            }
            (None, Some(exponent @ ..=GREATEST_EXPONENT)) => (0..exponent)
                .fold(Expression::number(1), |product, _| Operator::Multiply.of([base.clone(), product])),
            (Some(base), None) if base.bit_len() > 1 && !self.is_quantified => {
                let (most, exponent) = (256 / (base.bit_len() - 1), self.out.keep(exponent.clone()));
                let is_large = exponent.clone().within((IBig::ZERO, most.into())).negated();
                self.out.when(is_large, |out| {
                    out.refuse(&format!("an exponent that may be outside 0 to {most}"), span)
                });
                self.out.keep(powers(base, &exponent, 0, most))
            }
            _ => {
                self.out.refuse("a power with a large or variable exponent", span);
                base
            }
        }
    }

    fn bitwise(
        &mut self,
        operator: Binary,
        left: &syntax::Expression,
        right: &syntax::Expression,
    ) -> Checked<Value> {
        let (a, b, span) = (self.bits(left)?, self.bits(right)?, left.span.to(right.span));
        if operator == Binary::ShiftSigned && !a.fits(&Type::Unsigned(248)) {
            let (most, [word, count]) = (Expression::Number(two_to(256) - 1), [a.single(), b.single()]);
            let shifted = |word| Operator::ShiftRight.of([word, count.clone()]);
            let filled = most.clone().minus(shifted(most.minus(word.clone())));
            let is_positive = word.clone().below(Expression::Number(two_to(255)));
            return Ok(Value::new(a.kind, is_positive.choosing(shifted(word), filled)));
        }
        let (operator, kind) = match operator {
            Binary::BitAnd => (Operator::BitAnd, shared(&a, &b, span)?),
            Binary::BitOr => (Operator::BitOr, shared(&a, &b, span)?),
            Binary::BitXor => (Operator::BitXor, shared(&a, &b, span)?),
            Binary::ShiftLeft => (Operator::ShiftLeft, Type::WORD),
            _ => (Operator::ShiftRight, a.kind.clone()),
        };
        Ok(Value::new(kind, operator.of([a.single(), b.single()])))
    }

    /// The right side runs only if it matters.
    fn connective(
        &mut self,
        operator: Binary,
        left: &syntax::Expression,
        right: &syntax::Expression,
    ) -> Checked<Expression> {
        let first = self.formula(left)?;
        let first = if operator == Binary::Implies { first.negated() } else { first };
        let (mut effects, second) = self.apart(|this| this.formula(right))?;
        if are_copies(&effects) || self.is_quantified {
            self.out.extend(effects);
            return Ok(if operator == Binary::And { first.and(second) } else { first.or(second) });
        }
        let result = self.out.local();
        self.out.assign(result, first);
        effects.extend(self.out.apart(|out| out.assign(result, second)));
        let goes_on = Expression::from(result);
        self.out.branch(
            if operator == Binary::And { goes_on } else { goes_on.negated() },
            effects,
            Vec::new(),
        );
        Ok(result.into())
    }

    pub fn conditional(
        &mut self,
        condition: &syntax::Expression,
        then: &syntax::Expression,
        otherwise: &syntax::Expression,
    ) -> Checked<Value> {
        let condition = self.formula(condition)?;
        let [(first, a), (second, b)] =
            [self.apart(|this| this.value(then))?, self.apart(|this| this.value(otherwise))?];
        let kind =
            match (a.fits(&Type::WORD) && b.fits(&Type::WORD), shared(&a, &b, then.span.to(otherwise.span))?)
            {
                (true, Type::Integer) => (8..=256)
                    .step_by(8)
                    .map(Type::Unsigned)
                    .find(|it| a.fits(it) && b.fits(it))
                    .unwrap_or(Type::WORD),
                (_, kind) => kind,
            };
        if self.is_quantified || (are_copies(&first) && are_copies(&second)) {
            self.out.extend([first, second].concat());
            let leaves =
                a.leaves.into_iter().zip(b.leaves).map(|(a, b)| condition.clone().choosing(a, b)).collect();
            return Ok(Value { kind, leaves });
        }
        let result = self.variables(&kind);
        let [first, second] = [(first, a), (second, b)].map(|(effects, value)| {
            let mark = self.out.mark();
            self.store(&result, value);
            [effects, self.out.since(mark)].concat()
        });
        self.out.branch(condition, first, second);
        Ok(result)
    }

    fn equality(&mut self, first: Term<'a>, span: Span, right: &syntax::Expression) -> Checked<Expression> {
        if let Term::Storage(_) | Term::Part(..) = first {
            let pairs = match (&first, &self.term(right)?) {
                (Term::Storage(a), Term::Storage(b)) => copies(a).into_iter().zip(copies(b)).collect(),
                (Term::Part(a, x), Term::Part(b, y)) => {
                    copies(a).into_iter().zip(copies(b)).filter(|(a, b)| a.1 == *x && b.1 == *y).collect()
                }
                _ => Vec::new(),
            };
            if pairs.is_empty() {
                return error(span.to(right.span), "these are not the same part of storage");
            }
            return Ok(Expression::all(
                pairs.into_iter().map(|((ghost, a), (_, b))| self.are_same(ghost, a, b)),
            ));
        }
        let mut a = self.read(first, span)?;
        let (effects, b) = self.apart(|this| this.value(right))?;
        if !are_copies(&effects) {
            a = self.now(a);
        }
        self.out.extend(effects);
        shared(&a, &b, span.to(right.span))?;
        Ok(Expression::all(a.leaves.into_iter().zip(b.leaves).map(|(a, b)| a.equals(b))))
    }

    /// `None` if there is no cast of that name.
    pub fn cast(
        &mut self,
        name: &str,
        arguments: &[syntax::Expression],
        span: Span,
    ) -> Checked<Option<Value>> {
        let Some((mode @ ("to" | "require" | "assert"), target)) = name.split_once('_') else {
            return Ok(None);
        };
        let kind = if target == "mathint" { Some(Type::Integer) } else { Type::elementary(target) };
        let Some(kind) = kind.filter(Type::is_number) else { return Ok(None) };
        let [argument] = arguments else { return error(span, format!("`{name}` takes one argument")) };
        let value = self.value(argument)?;
        if !value.kind.is_number() {
            return error(argument.span, format!("a `{}` cannot be cast", value.kind));
        }
        let (number, range) = (value.single(), kind.range());
        let is_narrower =
            |(own, others): (&(IBig, IBig), (IBig, IBig))| own.0 <= others.0 && others.1 <= own.1;
        let is_safe = range.as_ref().zip(value.kind.range()).is_some_and(is_narrower);
        let fits =
            range.filter(|_| !is_safe).map_or(Expression::Truth(true), |range| number.clone().within(range));
        match (mode, &value.kind, &kind) {
            ("to", &Type::FixedBytes(from), &Type::FixedBytes(to)) => {
                return Ok(Some(Value::new(kind, number.times(two_to(8 * to)).over(two_to(8 * from)))));
            }
            _ if fits == Expression::Truth(true) => {}
            ("require", ..) => self.out.assume(fits),
            ("assert", ..) => self.assert(fits, format!("the value does not fit `{kind}`"), span),
            _ => return error(argument.span, format!("a `{}` may not fit `{kind}`", value.kind)),
        }
        Ok(Some(Value::new(kind, number)))
    }
}

/// The power, given that the exponent is within these bounds.
fn powers(base: &IBig, exponent: &Expression, least: usize, most: usize) -> Expression {
    if least == most {
        return Expression::Number(base.pow(least));
    }
    let middle = least.midpoint(most);
    let [lower, upper] =
        [(least, middle), (middle + 1, most)].map(|(from, to)| powers(base, exponent, from, to));
    exponent.clone().at_most(Expression::number(middle)).choosing(lower, upper)
}

/// Each with the ghost that it is a copy of, if any.
fn copies(snapshot: &Snapshot) -> Vec<(Option<Variable>, Variable)> {
    let storage = snapshot.storage.iter().map(|&copy| (None, copy));
    storage.chain(snapshot.ghosts.iter().map(|&(ghost, copy)| (Some(ghost), copy))).collect()
}

/// A type that both values have.
fn shared(a: &Value, b: &Value, span: Span) -> Checked<Type> {
    let either = [&a.kind, &b.kind].into_iter().filter(|kind| a.fits(kind) && b.fits(kind));
    either
        .min_by_key(|kind| **kind == Type::Integer)
        .map_or_else(|| common(&a.kind, &b.kind, span), |it| Ok(it.clone()))
}
