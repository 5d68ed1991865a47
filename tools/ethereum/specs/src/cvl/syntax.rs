//! A CVL file, as it is written.

use dashu_int::IBig;
use itertools::Itertools;
use kcore::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// Names with dots between them.
pub type Path = Vec<Name>;

#[derive(Clone, Debug)]
pub enum TypeName {
    Named(Path),
    Array(Box<TypeName>, Option<IBig>),
    Mapping(Box<TypeName>, Box<TypeName>),
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub kind: TypeName,
    pub is_in_storage: bool,
    pub name: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub path: Path,
    /// `None` after `_`, which stands for any function.
    pub parameters: Option<Vec<Parameter>>,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub form: Box<Form>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Number(IBig),
    Text(String),
    Name(String),
    Signature(Signature),
    /// Parentheses around one expression too.
    Tuple(Vec<Expression>),
    List(Vec<Expression>),
    Field(Expression, Name),
    /// With no index, it is the name of a type.
    Index(Expression, Option<Expression>),
    /// `@withrevert`, `@old` and the like.
    Marked(Expression, Name),
    Call {
        callee: Expression,
        arguments: Vec<Expression>,
        at: Option<Name>,
    },
    /// An argument such as `optimistic=true`.
    Named(Name, Expression),
    /// A type and a name, among the targets of an assignment.
    Declared(Expression, Name),
    Unary(Unary, Expression),
    Binary(Binary, Expression, Expression),
    Conditional(Expression, Expression, Expression),
    Quantified(Quantifier, Vec<Parameter>, Expression),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Iff,
    Implies,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    ShiftLeft,
    ShiftRight,
    ShiftSigned,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Forall,
    Exists,
    Sum,
    UnsignedSum,
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// The type is parsed as an expression.
    Declare(Expression, Name, Option<Expression>),
    Assign(Expression, Expression),
    Evaluate(Expression),
    Check(Check, Expression, Option<String>),
    RequireInvariant(Expression),
    Havoc(Vec<Expression>, Option<Expression>),
    ResetStorage(Expression),
    Return(Span, Option<Expression>),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    Block(Vec<Statement>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Require,
    Assert,
    Satisfy,
}

pub type Filters = Vec<(Name, Expression)>;

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub filters: Filters,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Invariant {
    pub name: Name,
    pub is_strong: bool,
    pub parameters: Vec<Parameter>,
    pub formula: Expression,
    pub filters: Filters,
    pub preserved: Vec<Preserved>,
}

#[derive(Clone, Debug)]
pub struct Preserved {
    pub target: Option<Signature>,
    pub environment: Option<Parameter>,
    pub body: Vec<Statement>,
}

/// Or a definition.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub returns: Vec<Parameter>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Statements(Vec<Statement>),
    Definition(Expression),
}

#[derive(Clone, Debug)]
pub struct Ghost {
    pub name: Name,
    pub is_persistent: bool,
    /// Those of a ghost function.
    pub parameters: Option<Vec<Parameter>>,
    pub kind: TypeName,
    pub axioms: Vec<Axiom>,
}

#[derive(Clone, Debug)]
pub struct Axiom {
    pub is_initial: bool,
    pub formula: Expression,
}

#[derive(Clone, Debug)]
pub struct Hook {
    /// `Sload`, `Sstore`, an opcode, and so on.
    pub event: Name,
    pub path: Vec<Step>,
    /// A value and the old one; or an opcode's operands and its result.
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Field(Name),
    /// After `KEY` or `INDEX`.
    Key(Name, Parameter),
    /// After `slot` or `offset`.
    Number(Name, IBig),
}

/// Of a `methods` block.
#[derive(Clone, Debug)]
pub struct Entry {
    pub signature: Signature,
    pub is_internal: bool,
    pub returns: Option<Vec<Parameter>>,
    pub traits: Vec<Trait>,
    pub summary: Option<Summary>,
}

#[derive(Clone, Debug)]
pub enum Trait {
    Envfree,
    Optional,
    With(Parameter),
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub effect: Effect,
    pub expected: Option<Vec<Parameter>>,
    pub policy: Option<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Effect {
    /// Or a keyword such as `NONDET`.
    Expression(Expression),
    Dispatch {
        options: Vec<Expression>,
        targets: Vec<Signature>,
        otherwise: Option<Expression>,
    },
}

#[derive(Clone, Debug)]
pub enum Item {
    Import(Name),
    Using {
        contract: Name,
        alias: Name,
    },
    Entries(Vec<Item>),
    Entry(Entry),
    /// The summary of calls with unknown selectors, within some functions.
    Unresolved(Signature, Summary),
    Links(Vec<Expression>),
    Function {
        function: Function,
        overrides: bool,
    },
    Ghost(Ghost),
    Hook(Hook),
    Rule(Rule),
    Invariant(Invariant),
    UseRule(Name, Filters),
    UseInvariant(Name, Filters, Vec<Preserved>),
    UseBuiltin(Name, Filters),
    /// With what it is called.
    Unsupported(&'static str, Span),
}

impl Expression {
    pub fn new(form: Form, span: Span) -> Expression {
        Expression { form: Box::new(form), span }
    }

    pub fn as_name(&self) -> Option<&str> {
        if let Form::Name(name) = &*self.form { Some(name) } else { None }
    }

    pub fn as_type(&self) -> Option<TypeName> {
        Some(match &*self.form {
            Form::Name(text) => TypeName::Named(vec![Name { text: text.clone(), span: self.span }]),
            Form::Field(owner, name) => {
                let TypeName::Named(path) = owner.as_type()? else { return None };
                TypeName::Named([path, vec![name.clone()]].concat())
            }
            Form::Index(item, length) => {
                let length = match length.as_ref().map(|it| &*it.form) {
                    None => None,
                    Some(Form::Number(length)) => Some(length.clone()),
                    Some(_) => return None,
                };
                TypeName::Array(Box::new(item.as_type()?), length)
            }
            _ => return None,
        })
    }

    /// Groups a row of operands by the precedence of the operators between them.
    pub fn grouped(first: Expression, rest: Vec<(Binary, Expression)>) -> Expression {
        let join = |(left, operator): (Expression, Binary), right: Expression| {
            let span = left.span.to(right.span);
            Expression::new(Form::Binary(operator, left, right), span)
        };
        let (mut waiting, mut last) = (Vec::<(Expression, Binary)>::new(), first);
        for (next, operand) in rest {
            let is_right = matches!(next, Binary::Iff | Binary::Implies | Binary::Power);
            while let Some(left) =
                waiting.pop_if(|(_, it)| it.precedence() >= next.precedence() + u8::from(is_right))
            {
                last = join(left, last);
            }
            waiting.push((last, next));
            last = operand;
        }
        waiting.into_iter().rfold(last, |right, left| join(left, right))
    }
}

impl Binary {
    fn precedence(self) -> u8 {
        use Binary::*;
        match self {
            Iff => 0,
            Implies => 1,
            Or => 2,
            And => 3,
            BitOr => 4,
            BitXor => 5,
            BitAnd => 6,
            Equal | Unequal => 7,
            Less | AtMost | Greater | AtLeast | In => 8,
            ShiftLeft | ShiftRight | ShiftSigned => 9,
            Add | Subtract => 10,
            Multiply | Divide | Remainder => 11,
            Power => 12,
        }
    }
}

impl TypeName {
    pub fn span(&self) -> Span {
        match self {
            TypeName::Named(path) => span_of(path),
            TypeName::Array(first, _) | TypeName::Mapping(first, _) => first.span(),
        }
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(self, TypeName::Named(path) if dotted(path) == name)
    }

    /// The same however it is spelt.
    pub fn text(&self) -> String {
        match self {
            TypeName::Named(path) if self.is("uint") || self.is("int") => format!("{}256", dotted(path)),
            TypeName::Named(path) => dotted(path),
            TypeName::Array(item, length) => format!("{}[{}]", item.text(), length.iter().join("")),
            TypeName::Mapping(key, value) => format!("mapping({} => {})", key.text(), value.text()),
        }
    }
}

impl Function {
    /// What tells it from its overloads.
    pub fn signature(&self) -> (&str, Vec<String>) {
        (&self.name.text, self.parameters.iter().map(|it| it.kind.text()).collect())
    }
}

impl Signature {
    /// The same however its types are spelt.
    pub fn text(&self) -> String {
        format!(
            "{}({})",
            dotted(&self.path),
            self.parameters.iter().flatten().map(|it| it.kind.text()).join(",")
        )
    }

    pub fn name(&self) -> &Name {
        &self.path[self.path.len() - 1]
    }

    pub fn contract(&self) -> Option<&Name> {
        self.path.iter().rev().nth(1)
    }

    pub fn is_of_any_contract(&self) -> bool {
        self.contract().is_some_and(|contract| contract.text == "_")
    }
}

pub fn dotted(path: &[Name]) -> String {
    path.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".")
}

pub fn span_of(path: &[Name]) -> Span {
    path[0].span.to(path[path.len() - 1].span)
}
