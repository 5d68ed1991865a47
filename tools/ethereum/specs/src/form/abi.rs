//! The contract ABI, for values made of expressions.

use alloy_primitives::Bytes;
use kcore::Span;

use super::{Builder, Expression, Type, Value, two_to};

const WORD: usize = 32;

impl Type {
    /// What it takes among the heads of a tuple, in bytes.
    pub fn head_size(&self) -> usize {
        WORD * if self.is_dynamic() { 1 } else { self.leaves().len() }
    }

    /// The value that an entry of a table stands for, which is 0 if it is out of range.
    pub fn of_entry(&self, entry: Expression) -> Expression {
        match self.range() {
            Some(range) => entry.clone().within(range).choosing(entry, Expression::number(0)),
            None => self.read(entry),
        }
    }

    /// The value of a type of one word, from the number in its low bits.
    pub fn read(&self, number: Expression) -> Expression {
        match *self {
            Type::Bool => number.is(0).negated(),
            Type::Signed(bits) => {
                let low = if bits < 256 { number.modulo(two_to(bits)) } else { number };
                let is_positive = low.clone().below(Expression::Number(two_to(bits - 1)));
                is_positive.choosing(low.clone(), low.minus(Expression::Number(two_to(bits))))
            }
            _ => number,
        }
    }
}

impl Expression {
    /// Whether this input starts with it.
    pub fn has_selector(self, selector: [u8; 4]) -> Expression {
        let is_long = Expression::number(4).at_most(self.clone().length());
        is_long.and(self.number_at(Expression::number(0), 4).is(u32::from_be_bytes(selector)))
    }
}

impl Value {
    /// For a tuple, as `abi.encode` lays out its fields.
    pub fn encoding(&self) -> Expression {
        match &self.kind {
            Type::Struct(_) | Type::FixedArray(..) => {
                let parts = self.parts();
                let mut offset =
                    Expression::number(parts.iter().map(|part| part.kind.head_size()).sum::<usize>());
                let (mut heads, mut tails) = (Expression::NO_BYTES, Expression::NO_BYTES);
                for part in parts {
                    if part.kind.is_dynamic() {
                        heads = heads.followed_by(offset.clone().word());
                        offset = offset.plus(part.encoding().length());
                        tails = tails.followed_by(part.encoding());
                    } else {
                        heads = heads.followed_by(part.encoding());
                    }
                }
                heads.followed_by(tails)
            }
            Type::Bytes | Type::Text => {
                let length = self.single().length();
                let rounded = length.clone().plus(Expression::number(WORD - 1)).over(WORD).times(WORD);
                let zeros = Expression::Bytes(Bytes::from_static(&[0; WORD]));
                let padding = zeros.slice(Expression::number(0), rounded.minus(length.clone()));
                length.word().followed_by(self.single()).followed_by(padding)
            }
            Type::Array(item) => {
                self.single().length().over(item.head_size()).word().followed_by(self.single())
            }
            Type::Bool => self.single().flag().word(),
            Type::FixedBytes(size) => self.single().times(two_to(8 * (WORD - size))).word(),
            _ => self.single().word(),
        }
    }
}

impl Builder<'_> {
    /// The value whose encoding starts at `at`, and is taken to be well formed.
    pub fn decode(&mut self, data: &Expression, at: Expression, kind: &Type, span: Span) -> Value {
        let number = |at, size| data.clone().number_at(at, size);
        if let Some(parts) = kind.parts() {
            let (mut head, mut leaves) = (0, Vec::new());
            for (_, part) in parts {
                let place = at.clone().plus(Expression::number(head));
                let place = if part.is_dynamic() { at.clone().plus(number(place, WORD)) } else { place };
                leaves.extend(self.decode(data, place, part, span).leaves);
                head += part.head_size();
            }
            return Value { kind: kind.clone(), leaves };
        }
        let items = |unit| {
            data.clone()
                .slice(at.clone().plus(Expression::number(WORD)), number(at.clone(), WORD).times(unit))
        };
        let leaf = match kind {
            Type::Bytes | Type::Text => items(1),
            Type::Array(item) => {
                if item.is_dynamic() {
                    self.refuse(&format!("a value of type `{kind}`"), span);
                }
                items(item.head_size())
            }
            Type::FixedBytes(size) => number(at, *size),
            _ => kind.read(number(at, WORD)),
        };
        Value::new(kind.clone(), leaf)
    }
}
