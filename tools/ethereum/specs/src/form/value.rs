//! Solidity's types, with integers of any size, and values of them made of expressions.

use std::fmt;

use alloy_primitives::U256;
use dashu_int::IBig;
use itertools::Itertools;
use kcore::Span;

use super::{Builder, Domain, Expression, Statement, two_to};

/// No array or string that is chosen has more than two to this power of items.
const LENGTH_BITS: usize = 32;
/// How many items of an array that is chosen are known to have no stray bits.
const CLEAN_ITEMS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Integer,
    Unsigned(usize),
    Signed(usize),
    Address,
    /// So many bytes, as a number.
    FixedBytes(usize),
    /// With so many members.
    Enum(usize),
    Bool,
    Bytes,
    Text,
    /// Its value is the encoding of its items.
    Array(Box<Type>),
    FixedArray(Box<Type>, usize),
    /// Or a tuple, whose fields have no names.
    Struct(Vec<(String, Type)>),
}

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Type,
    /// One for each of the type's [leaves](Type::leaves).
    pub leaves: Vec<Expression>,
}

impl Type {
    pub const WORD: Type = Type::Unsigned(256);

    pub fn tuple(kinds: impl IntoIterator<Item = Type>) -> Type {
        Type::Struct(kinds.into_iter().map(|kind| (String::new(), kind)).collect())
    }

    /// `None` if it is no number, or any.
    pub fn range(&self) -> Option<(IBig, IBig)> {
        let unsigned = |bits| (IBig::ZERO, two_to(bits) - 1);
        Some(match *self {
            Type::Unsigned(bits) => unsigned(bits),
            Type::Signed(bits) => (-two_to(bits - 1), two_to(bits - 1) - 1),
            Type::Address => unsigned(160),
            Type::FixedBytes(size) => unsigned(8 * size),
            Type::Enum(members) => (IBig::ZERO, IBig::from(members) - 1),
            _ => return None,
        })
    }

    /// The bits of a word that its values may have, if all words with only those are values.
    fn mask(&self) -> Option<U256> {
        match *self {
            Type::Unsigned(bits) | Type::Signed(bits @ 256) => Some(U256::MAX >> (256 - bits)),
            Type::Address => Some(U256::MAX >> 96),
            Type::Bool => Some(U256::ONE),
            Type::FixedBytes(size) => Some(U256::MAX << (8 * (32 - size))),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        *self == Type::Integer || self.range().is_some()
    }

    pub fn is_bytes(&self) -> bool {
        matches!(self, Type::Bytes | Type::Text)
    }

    /// Whether arithmetic applies.
    pub fn is_integer(&self) -> bool {
        matches!(self, Type::Integer | Type::Unsigned(_) | Type::Signed(_) | Type::Enum(_))
    }

    /// Those of a struct or of an array of a fixed length, each with what follows a name to reach it.
    pub fn parts(&self) -> Option<Vec<(String, &Type)>> {
        match self {
            Type::Struct(fields) => {
                Some(fields.iter().map(|(name, kind)| (format!(".{name}"), kind)).collect())
            }
            Type::FixedArray(item, length) => {
                Some((0..*length).map(|at| (format!("[{at}]"), &**item)).collect())
            }
            _ => None,
        }
    }

    /// The parts, and their parts, that have no parts.
    pub fn leaves(&self) -> Vec<(String, &Type)> {
        let Some(parts) = self.parts() else { return vec![(String::new(), self)] };
        let leaves = parts.into_iter().flat_map(|(path, kind)| {
            kind.leaves().into_iter().map(move |(rest, leaf)| (format!("{path}{rest}"), leaf))
        });
        leaves.collect()
    }

    /// Whether the size of its encoding varies.
    pub fn is_dynamic(&self) -> bool {
        self.leaves().iter().any(|(_, leaf)| matches!(leaf, Type::Bytes | Type::Text | Type::Array(_)))
    }

    /// What orders overloads: an integer type with fewer bits first, and one that is no integer's last.
    pub fn breadth(&self) -> usize {
        match *self {
            Type::Enum(_) => 0,
            Type::Unsigned(bits) => bits,
            Type::Signed(bits) => bits + 1,
            Type::Integer => 512,
            _ => 1024,
        }
    }

    /// Whether each value of `other` is one of this.
    pub fn includes(&self, other: &Type) -> bool {
        if let Some((own, others)) = self.parts().zip(other.parts()) {
            return own.len() == others.len() && own.iter().zip(others).all(|(a, b)| a.1.includes(b.1));
        }
        match (self.range(), other.range()) {
            _ if !(self.is_integer() && other.is_integer()) => {
                self == other || (self.is_bytes() && other.is_bytes())
            }
            (Some(own), Some(others)) => own.0 <= others.0 && others.1 <= own.1,
            (own, _) => own.is_none(),
        }
    }
}

impl Value {
    pub fn new(kind: Type, expression: Expression) -> Value {
        Value { kind, leaves: vec![expression] }
    }

    pub fn tuple(values: Vec<Value>) -> Value {
        let kind = Type::tuple(values.iter().map(|value| value.kind.clone()));
        Value { kind, leaves: values.into_iter().flat_map(|value| value.leaves).collect() }
    }

    /// That of a value with no parts.
    pub fn single(&self) -> Expression {
        self.leaves[0].clone()
    }

    /// Empty if it has none.
    pub fn parts(&self) -> Vec<Value> {
        let mut leaves = self.leaves.iter().cloned();
        let part = |(_, kind): (_, &Type)| Value {
            kind: kind.clone(),
            leaves: leaves.by_ref().take(kind.leaves().len()).collect(),
        };
        self.kind.parts().unwrap_or_default().into_iter().map(part).collect()
    }

    /// Whether it is of that type, or a constant that could be.
    pub fn fits(&self, kind: &Type) -> bool {
        if let Some((parts, _)) = kind.parts().zip(self.kind.parts()) {
            let own = self.parts();
            return own.len() == parts.len()
                && own.iter().zip(parts).all(|(part, (_, kind))| part.fits(kind));
        }
        let is_small = |range| self.single().within(range) == Expression::Truth(true);
        kind.includes(&self.kind) || (self.kind.is_integer() && kind.range().is_some_and(is_small))
    }
}

impl Builder<'_> {
    pub fn arbitrary(&mut self, label: &str, kind: &Type, span: Span) -> Value {
        let leaf = |(path, leaf): (String, &Type)| {
            let label = if label.is_empty() { String::new() } else { format!("{label}{path}") };
            self.arbitrary_leaf(&label, leaf, span)
        };
        Value { kind: kind.clone(), leaves: kind.leaves().into_iter().map(leaf).collect() }
    }

    fn arbitrary_leaf(&mut self, label: &str, kind: &Type, span: Span) -> Expression {
        match (kind, kind.range()) {
            (Type::Signed(_), Some((least, most))) => {
                self.choose(label, Domain::Signed, vec![Expression::Number(least), Expression::Number(most)])
            }
            (Type::Address, Some((_, most))) => {
                self.choose(label, Domain::Address, vec![Expression::Number(most)])
            }
            (_, Some((_, most))) => self.choose(label, Domain::Unsigned, vec![Expression::Number(most)]),
            (Type::Bool, _) => self.choose(label, Domain::Bool, Vec::new()),
            (Type::Bytes | Type::Text, _) => self.arbitrary_bytes(label, 1),
            (Type::Array(item), _) => self.arbitrary_array(label, item, span),
            _ => self.choose(label, Domain::Integer, Vec::new()),
        }
    }

    /// No quantifier says that all its items are of their type. A proof assumes it of the first few, and a replay of all.
    fn arbitrary_array(&mut self, label: &str, item: &Type, span: Span) -> Expression {
        let leaves = item.leaves();
        let data = self.arbitrary_bytes(label, 32 * leaves.len());
        let masks: Option<Vec<U256>> = leaves.iter().map(|(_, leaf)| leaf.mask()).collect();
        let Some(masks) = masks else {
            self.refuse(&format!("an arbitrary `{item}[]`"), span);
            return data;
        };
        if masks.iter().any(|mask| *mask != U256::MAX) {
            for (index, mask) in masks.iter().cycle().take(CLEAN_ITEMS * masks.len()).enumerate() {
                let word = data.clone().number_at(Expression::number(32 * index), 32);
                self.assume(match mask.trailing_zeros() {
                    0 => word.at_most((*mask).into()),
                    zeros => word.modulo(two_to(zeros)).is(0),
                });
            }
            self.emit(Statement::Confirm(
                data.clone(),
                masks.iter().flat_map(U256::to_be_bytes::<32>).collect(),
            ));
        }
        data
    }

    /// Any number of units.
    pub fn arbitrary_bytes(&mut self, label: &str, unit: usize) -> Expression {
        self.trust(format!("no argument or output of unknown code has 2^{LENGTH_BITS} items or more"));
        let length = self.choose("", Domain::Unsigned, vec![Expression::Number(two_to(LENGTH_BITS) - 1)]);
        self.choose(label, Domain::Bytes, vec![length.times(unit)])
    }

    /// Anybody may put more bytes after the arguments of a call, and a forwarder does.
    pub fn arbitrary_tail(&mut self) -> Expression {
        self.trust("an input has its arguments in their standard encoding, and then any bytes");
        self.arbitrary_bytes("", 1)
    }

    /// The value that it has now.
    pub fn keep_value(&mut self, value: Value) -> Value {
        Value { leaves: value.leaves.into_iter().map(|leaf| self.keep(leaf)).collect(), ..value }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Integer => write!(out, "mathint"),
            Type::Unsigned(bits) => write!(out, "uint{bits}"),
            Type::Signed(bits) => write!(out, "int{bits}"),
            Type::Address => write!(out, "address"),
            Type::FixedBytes(size) => write!(out, "bytes{size}"),
            Type::Enum(_) => write!(out, "uint8"),
            Type::Bool => write!(out, "bool"),
            Type::Bytes => write!(out, "bytes"),
            Type::Text => write!(out, "string"),
            Type::Array(item) => write!(out, "{item}[]"),
            Type::FixedArray(item, length) => write!(out, "{item}[{length}]"),
            Type::Struct(fields) => write!(out, "({})", fields.iter().map(|(_, kind)| kind).format(",")),
        }
    }
}
