//! Telling what a value is, and going between values and the literals of rules.

use std::borrow::Cow;
use std::fmt;

use dashu_int::{IBig, UBig};

use super::layout::Kind;
use super::{Float, List, Map, Set, Value};
use crate::{Domain, Literal, Signature, SymbolId, SymbolKind};

/// The root of a value, taken apart. Its head, and so its sort, is [`Value::head`].
#[derive(Clone, Debug)]
pub enum View<'v> {
    /// A constructor and its arguments. Booleans and sequences are among these.
    Apply(SymbolId, &'v [Value]),
    Int(Cow<'v, IBig>),
    MInt {
        width: u32,
        bits: UBig,
    },
    Float(Float),
    String(&'v str),
    Bytes(&'v [u8]),
    Token(&'static str),
    Map(&'v Map),
    Set(&'v Set),
    List(&'v List),
}

impl Value {
    pub fn view(&self, signature: &Signature) -> View<'_> {
        let SymbolKind::Head(domain) = signature.symbols[self.head()].kind else {
            return View::Apply(self.head(), self.fields());
        };
        match domain {
            Domain::Int => View::Int(self.as_int().unwrap_or_default()),
            Domain::MInt { width } => View::MInt { width, bits: self.mint_bits() },
            Domain::Float => View::Float(self.as_float().unwrap_or_default()),
            Domain::String => View::String(self.as_str().unwrap_or_default()),
            Domain::Bytes => View::Bytes(self.as_bytes().unwrap_or_default()),
            Domain::Token => View::Token(self.token_text().unwrap_or_default()),
            Domain::Map => View::Map(self.as_map()),
            Domain::Set => View::Set(self.as_set()),
            Domain::List => View::List(self.as_list()),
        }
    }

    pub fn from_literal(literal: &Literal) -> Value {
        match literal {
            Literal::Int(number) => number.clone().into(),
            Literal::MInt { head, width, bits } => Value::mint(*head, *width, bits),
            Literal::Float { head, value } => Value::float(*head, *value),
            Literal::String(text) => Value::string(text),
            Literal::Bytes(bytes) => Value::bytes(bytes),
            Literal::Token { head, text } => Value::token(*head, text),
        }
    }

    /// `None` for a constructor or a collection.
    pub fn to_literal(&self, signature: &Signature) -> Option<Literal> {
        let head = self.head();
        Some(match self.view(signature) {
            View::Int(number) => Literal::Int(number.into_owned()),
            View::MInt { width, bits } => Literal::MInt { head, width, bits },
            View::Float(value) => Literal::Float { head, value },
            View::String(text) => Literal::String(text.into()),
            View::Bytes(bytes) => Literal::Bytes(bytes.into()),
            View::Token(text) => Literal::Token { head, text: text.into() },
            View::Apply(..) | View::Map(_) | View::Set(_) | View::List(_) => return None,
        })
    }
}

/// A value's top few levels, with symbols as numbers.
struct Sketch<'v> {
    value: &'v Value,
    levels: u32,
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Sketch { value: self, levels: 8 }.fmt(formatter)
    }
}

impl fmt::Debug for Sketch<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Some(levels) = self.levels.checked_sub(1) else { return formatter.write_str("..") };
        let (value, below) = (self.value, |value| Sketch { value, levels });
        if let Some(number) = value.as_int() {
            return write!(formatter, "{number}");
        }
        write!(formatter, "#{}", value.head().0)?;
        match value.kind() {
            None if value.payload() == 0 => Ok(()),
            None | Some(Kind::MInt | Kind::BigInt) => write!(formatter, ":{:#x}", value.mint_bits()),
            Some(Kind::Float) => write!(formatter, ":{}", value.as_float().unwrap_or_default()),
            Some(Kind::Bytes | Kind::Ascii | Kind::Unicode) => {
                write!(formatter, "\"{}\"", value.buffer().escape_ascii())
            }
            Some(Kind::Node) => formatter.debug_list().entries(value.fields().iter().map(below)).finish(),
            Some(Kind::FlatList | Kind::LongList) => {
                formatter.debug_list().entries(value.as_list().iter().map(below)).finish()
            }
            Some(Kind::MapLeaf | Kind::MapBranch) => {
                let entries = value.as_map().iter().map(|(key, value)| (below(key), below(value)));
                formatter.debug_map().entries(entries).finish()
            }
        }
    }
}
