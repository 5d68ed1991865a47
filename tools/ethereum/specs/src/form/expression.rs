//! Expressions, which have no effects. Those that are made of constants are worked out at once.

use std::sync::Arc;

use alloy_primitives::{Address, Bytes, U256};
use dashu_int::{IBig, UBig};

use super::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    /// Of one run of the body or of a handler.
    Local(u32),
    Lasting(u32),
    /// Shared like a lasting one, but a revert undoes what was assigned to it.
    Ghost(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    Number(IBig),
    Truth(bool),
    Bytes(Bytes),
    Variable(Variable),
    Apply(Operator, Arc<[Expression]>),
}

/// The definition knows each by this name, and says what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Quotient,
    Remainder,
    Modulo,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Less,
    Equal,
    Not,
    And,
    Or,
    If,
    /// A local variable, and a formula that holds when that is any integer. No statement has one.
    Forall,
    Length,
    Join,
    Slice,
    Word,
    Unsigned,
    Hash,
    Empty,
    Storage,
    /// That of an account, under a monitor.
    Balance,
    Code,
    /// Two tables of slots as one, in which the second shows where the first has 0.
    Layers,
    Slot,
    WithSlot,
    Pair,
    First,
    Second,
    Entry,
    WithEntry,
}

pub fn two_to(power: usize) -> IBig {
    IBig::ONE << power
}

impl Operator {
    pub fn of<const N: usize>(self, operands: [Expression; N]) -> Expression {
        self.folded(&operands).unwrap_or_else(|| Expression::Apply(self, Arc::new(operands)))
    }

    fn folded(self, operands: &[Expression]) -> Option<Expression> {
        use Expression::{Apply, Bytes, Number, Truth};
        use Operator::*;
        Some(match (self, operands) {
            (Add, [Number(a), Number(b)]) => Number(a + b),
            (Subtract, [Number(a), Number(b)]) => Number(a - b),
            (Multiply, [Number(a), Number(b)]) => Number(a * b),
            (Quotient, [Number(a), Number(b)]) if !b.is_zero() => Number(a / b),
            (Remainder, [Number(a), Number(b)]) if !b.is_zero() => Number(a % b),
            (Add | Subtract, [a, Number(b)]) if b.is_zero() => a.clone(),
            (Multiply | Quotient, [a, Number(b)]) if b.is_one() => a.clone(),
            (Less, [Number(a), Number(b)]) => Truth(a < b),
            (Equal, [Number(a), Number(b)]) => Truth(a == b),
            (Equal, [Truth(a), Truth(b)]) => Truth(a == b),
            (Not, [Truth(a)]) => Truth(!a),
            (Not, [Apply(Not, inner)]) => inner[0].clone(),
            (And | Or, [Truth(known), other] | [other, Truth(known)]) => {
                if *known == (self == And) {
                    other.clone()
                } else {
                    Truth(*known)
                }
            }
            (If, [Truth(condition), a, b]) => if *condition { a } else { b }.clone(),
            (Length, [Bytes(data)]) => Number(data.len().into()),
            (Join, [Bytes(none), other] | [other, Bytes(none)]) if none.is_empty() => other.clone(),
            _ => return None,
        })
    }
}

impl Expression {
    pub const NO_BYTES: Expression = Expression::Bytes(Bytes::new());

    pub fn number(number: impl Into<IBig>) -> Expression {
        Expression::Number(number.into())
    }

    pub fn as_number(&self) -> Option<&IBig> {
        if let Expression::Number(number) = self { Some(number) } else { None }
    }

    pub fn plus(self, other: Expression) -> Expression {
        Operator::Add.of([self, other])
    }

    pub fn minus(self, other: Expression) -> Expression {
        Operator::Subtract.of([self, other])
    }

    pub fn times(self, factor: impl Into<IBig>) -> Expression {
        Operator::Multiply.of([self, Expression::number(factor)])
    }

    pub fn over(self, divisor: impl Into<IBig>) -> Expression {
        Operator::Quotient.of([self, Expression::number(divisor)])
    }

    pub fn modulo(self, modulus: impl Into<IBig>) -> Expression {
        Operator::Modulo.of([self, Expression::number(modulus)])
    }

    pub fn equals(self, other: Expression) -> Expression {
        Operator::Equal.of([self, other])
    }

    pub fn is(self, number: impl Into<IBig>) -> Expression {
        self.equals(Expression::number(number))
    }

    pub fn below(self, other: Expression) -> Expression {
        Operator::Less.of([self, other])
    }

    pub fn at_most(self, other: Expression) -> Expression {
        other.below(self).negated()
    }

    pub fn within(self, (least, most): (IBig, IBig)) -> Expression {
        Expression::Number(least).at_most(self.clone()).and(self.at_most(Expression::Number(most)))
    }

    pub fn negated(self) -> Expression {
        Operator::Not.of([self])
    }

    pub fn and(self, other: Expression) -> Expression {
        Operator::And.of([self, other])
    }

    pub fn or(self, other: Expression) -> Expression {
        Operator::Or.of([self, other])
    }

    pub fn implies(self, other: Expression) -> Expression {
        self.negated().or(other)
    }

    pub fn all(formulas: impl IntoIterator<Item = Expression>) -> Expression {
        formulas.into_iter().fold(Expression::Truth(true), Expression::and)
    }

    pub fn any(formulas: impl IntoIterator<Item = Expression>) -> Expression {
        formulas.into_iter().fold(Expression::Truth(false), Expression::or)
    }

    /// `variable` is a local one, which nothing else uses.
    pub fn for_all(self, variable: Expression, kind: &Type) -> Expression {
        let is_valid = kind.range().map_or(Expression::Truth(true), |range| variable.clone().within(range));
        Operator::Forall.of([variable, is_valid.implies(self)])
    }

    pub fn choosing(self, then: Expression, otherwise: Expression) -> Expression {
        Operator::If.of([self, then, otherwise])
    }

    /// 1 or 0.
    pub fn flag(self) -> Expression {
        self.choosing(Expression::number(1), Expression::number(0))
    }

    pub fn length(self) -> Expression {
        Operator::Length.of([self])
    }

    pub fn followed_by(self, other: Expression) -> Expression {
        Operator::Join.of([self, other])
    }

    /// With zeros beyond the end.
    pub fn slice(self, at: Expression, size: Expression) -> Expression {
        Operator::Slice.of([self, at, size])
    }

    pub fn word(self) -> Expression {
        Operator::Word.of([self])
    }

    /// The number in so many of these bytes.
    pub fn number_at(self, at: Expression, size: usize) -> Expression {
        Operator::Unsigned.of([self.slice(at, Expression::number(size))])
    }

    pub fn slot(self, key: Expression) -> Expression {
        Operator::Slot.of([self, key])
    }

    /// One key of a table that stands for them all, if there are any.
    pub fn key(keys: &[Expression]) -> Option<Expression> {
        keys.iter().cloned().reduce(|first, next| Operator::Pair.of([first, next]))
    }

    pub fn is_quantified(&self) -> bool {
        let Expression::Apply(operator, operands) = self else { return false };
        *operator == Operator::Forall || operands.iter().any(Expression::is_quantified)
    }

    /// Whether it has no more nodes than are `left`, from which they are taken.
    pub fn is_within(&self, left: &mut usize) -> bool {
        let Some(fewer) = left.checked_sub(1) else { return false };
        *left = fewer;
        let Expression::Apply(_, operands) = self else { return true };
        operands.iter().all(|operand| operand.is_within(left))
    }
}

impl From<Variable> for Expression {
    fn from(variable: Variable) -> Expression {
        Expression::Variable(variable)
    }
}

impl From<U256> for Expression {
    fn from(word: U256) -> Expression {
        Expression::number(UBig::from_be_bytes(&word.to_be_bytes::<32>()))
    }
}

impl From<Address> for Expression {
    fn from(address: Address) -> Expression {
        Expression::number(UBig::from_be_bytes(address.as_slice()))
    }
}
