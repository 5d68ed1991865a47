//! act as it is written.

use dashu_int::IBig;
use kcore::Span;
use lalrpop_util::ParseError;

use super::{Checked, error};
use crate::form::Type;

const DEEPEST: usize = 128;

/// Each with its type, and its name among the [`SURROUNDINGS`](crate::form::SURROUNDINGS) if it is one of them.
pub const ENVIRONMENT: [(&str, Type, Option<&str>); 13] = [
    ("CALLER", Type::Address, None),
    ("CALLVALUE", Type::WORD, None),
    ("THIS", Type::Address, None),
    ("ORIGIN", Type::Address, Some("tx.origin")),
    ("COINBASE", Type::Address, Some("block.coinbase")),
    ("TIMESTAMP", Type::WORD, Some("block.timestamp")),
    ("BLOCKNUMBER", Type::WORD, Some("block.number")),
    ("DIFFICULTY", Type::WORD, Some("block.difficulty")),
    ("GASLIMIT", Type::WORD, Some("block.gaslimit")),
    ("CHAINID", Type::WORD, Some("block.chainid")),
    ("CALLDEPTH", Type::Unsigned(10), None),
    ("BLOCKHASH", Type::WORD, None),
    ("NONCE", Type::WORD, None),
];
pub const CALLER: usize = 0;
pub const CALLVALUE: usize = 1;
pub const THIS: usize = 2;

pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A constructor or a behaviour.
pub struct Transition {
    pub name: Name,
    pub contract: Name,
    pub interface: Interface,
    pub iff: Vec<Expression>,
    pub creates: Vec<Declaration>,
    /// A constructor has none.
    pub cases: Vec<Case>,
    pub ensures: Vec<Expression>,
    pub invariants: Vec<Expression>,
}

pub struct Interface {
    pub function: Name,
    pub parameters: Vec<(Type, Name)>,
    /// Each is a parameter, and the contract at that address.
    pub pointers: Vec<(Name, Name)>,
}

pub struct Declaration {
    pub keys: Vec<Name>,
    pub kind: Name,
    pub name: Name,
    pub initial: Initial,
}

pub enum Initial {
    Value(Expression),
    /// Keys with their values.
    Entries(Vec<(Expression, Expression)>),
}

pub struct Case {
    /// With none, wherever no earlier case applies.
    pub condition: Option<Expression>,
    /// One with no value only mentions the variable.
    pub updates: Vec<(Expression, Option<Expression>)>,
    pub returns: Option<Expression>,
    pub span: Span,
}

pub struct Expression {
    pub form: Form,
    pub operands: Vec<Expression>,
    pub span: Span,
    depth: usize,
}

pub enum Form {
    Number(IBig),
    Truth(bool),
    Environment(usize),
    Name(String),
    Field(String),
    Index,
    At(Time),
    Not,
    Binary(Binary),
    If,
    InRange(Type),
    Create(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Time {
    Before,
    After,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Implies,
    And,
    Or,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Transition {
    pub fn is_constructor(&self) -> bool {
        self.cases.is_empty()
    }

    pub fn has_updates(&self) -> bool {
        !self.creates.is_empty() || self.cases.iter().flat_map(|case| &case.updates).any(|it| it.1.is_some())
    }
}

impl Interface {
    pub fn signature(&self) -> String {
        format!("{}{}", self.function.text, Type::tuple(self.parameters.iter().map(|it| it.0.clone())))
    }
}

impl Expression {
    pub fn new(form: Form, operands: Vec<Expression>, span: Span) -> Checked<Expression> {
        let depth = 1 + operands.iter().map(|it| it.depth).max().unwrap_or_default();
        if depth > DEEPEST {
            return error(span, format!("this is nested more than {DEEPEST} deep"));
        }
        Ok(Expression { form, operands, span, depth })
    }

    pub fn binary(left: Expression, operator: Binary, right: Expression) -> Checked<Expression> {
        let span = left.span.to(right.span);
        Expression::new(Form::Binary(operator), vec![left, right], span)
    }

    pub fn has_field(&self) -> bool {
        matches!(self.form, Form::Field(_)) || self.operands.iter().any(Expression::has_field)
    }
}

impl Name {
    pub fn elementary(&self) -> Checked<Type> {
        Type::elementary(&self.text)
            .map_or_else(|| error(self.span, format!("`{}` is no type", self.text)), Ok)
    }

    pub fn range(&self) -> Checked<Type> {
        let kind = Some(self.elementary()?).filter(Type::is_number);
        kind.map_or_else(|| error(self.span, format!("`{}` has no range", self.text)), Ok)
    }

    /// An array of arrays, with these lengths, of the type that it names.
    pub fn array(&self, lengths: Vec<Option<IBig>>) -> Checked<Type> {
        let (item, is_shallow) = (self.elementary()?, lengths.len() <= 8);
        let array = lengths.into_iter().try_fold(item, |item, length| {
            item.array(length.map(|it| usize::try_from(it).unwrap_or_default())).filter(|_| is_shallow)
        });
        array.map_or_else(|| error(self.span, "this array is empty, or too large"), Ok)
    }
}

/// For an action of the grammar.
pub fn parsed<T, Token>(result: Checked<T>) -> Result<T, ParseError<usize, Token, kcore::Diagnostic>> {
    result.map_err(|error| ParseError::User { error })
}
