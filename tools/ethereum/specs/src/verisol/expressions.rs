//! Turns Solidity's expressions into those of the shared form. Arithmetic is on integers of any size.

use std::collections::BTreeMap;

use alloy_primitives::hex;
use dashu_int::IBig;

use super::Checked;
use super::annotations::Annotations;
use super::locals::{Moment, value_type};
use super::tree::{Node, Tree};
use crate::form::{Builder, Expression, Fact, OWN, Operator, Place, Sums, Type, Value, Variable, two_to};

/// How deeply expressions, with the functions and constants in them, may be nested, and how many parts one may have.
const DEEPEST: usize = 100;
const MOST_PARTS: usize = 10_000;
const HIGHEST_POWER: usize = 8;

/// What is kept for each watched function that is under way, from the top of a stack.
#[derive(Clone, Copy)]
pub enum Kept {
    Results,
    Parameters,
    Storage,
    Balance,
    /// A table of entries, by their positions.
    Sums,
}

impl Kept {
    pub const COUNT: usize = 5;
}

pub struct Lowering<'t, 's> {
    pub tree: &'t Tree<'t>,
    pub annotations: &'t Annotations<'t>,
    pub out: Builder<'s>,
    pub stack: Variable,
    pub sums: Sums<'s>,
    /// Whether the last formula reads an immutable.
    pub reads_code: bool,
    /// How many parts of it have been lowered.
    pub parts: usize,
}

#[derive(Clone, Default)]
pub struct Scope<'s> {
    /// Whether no call is under way.
    pub is_at_rest: bool,
    pub is_old: bool,
    /// The parameters of the function whose result this is, by their ids.
    arguments: BTreeMap<i64, Term<'s>>,
    depth: usize,
}

#[derive(Clone)]
pub enum Term<'s> {
    Value(Value),
    /// A mapping, an array or a struct in storage.
    Place(Place<'s>),
}

impl Scope<'_> {
    pub fn at_rest() -> Self {
        Scope { is_at_rest: true, ..Scope::default() }
    }
}

pub fn given(table: Expression, number: usize) -> Expression {
    Operator::Entry.of([table, Expression::number(number)])
}

fn value<'s>(kind: Type, expression: Expression) -> Checked<Term<'s>> {
    Ok(Term::Value(Value::new(kind, expression)))
}

/// The number that solc has worked out for an expression of literals.
pub fn literal(node: Node) -> Option<IBig> {
    let digits = node.type_id().strip_prefix("t_rational_")?.strip_suffix("_by_1")?;
    digits.replace("minus_", "-").parse().ok()
}

/// Its low bits, as a value of that type.
fn wrapped(number: Expression, kind: &Type) -> Expression {
    match kind.range() {
        Some((least, most)) => kind.read(number.modulo(most - least + 1)),
        None => number,
    }
}

/// Whether it may be outside the range of the type that Solidity gives it.
fn is_unbounded(value: &Value, kind: &Type) -> bool {
    value.kind == Type::Integer && !value.fits(kind)
}

/// Bytes of a fixed size keep their first ones.
fn resized(value: &Value, kind: &Type) -> Expression {
    match (&value.kind, kind) {
        (&Type::FixedBytes(old), &Type::FixedBytes(new)) => value
            .single()
            .times(two_to(8 * new.saturating_sub(old)))
            .over(two_to(8 * old.saturating_sub(new))),
        _ => value.single(),
    }
}

impl<'t, 's> Lowering<'t, 's> {
    pub fn kept(&self, what: Kept) -> Expression {
        Expression::from(self.stack).item(what as usize)
    }

    pub fn storage(&self, scope: &Scope) -> Expression {
        if scope.is_old { self.kept(Kept::Storage) } else { Expression::own_storage() }
    }

    pub fn value(&mut self, node: Node<'t>, scope: &Scope<'s>) -> Checked<Value> {
        match self.term(node, scope)? {
            Term::Value(value) if value.single().is_within(&mut { MOST_PARTS }) => Ok(value),
            Term::Value(_) => node.refuse(&format!("an expression of more than {MOST_PARTS} parts")),
            Term::Place(_) => {
                node.refuse(&format!("a value of type `{}` in an annotation", node.type_name()))
            }
        }
    }

    /// As it is when Solidity converts it to that type unasked. A number that may not fit stays of any size.
    fn value_as(&mut self, node: Node<'t>, kind: &Type, scope: &Scope<'s>) -> Checked<Value> {
        let value = self.value(node, scope)?;
        Ok(if is_unbounded(&value, kind) { value } else { Value::new(kind.clone(), resized(&value, kind)) })
    }

    /// As it is after an explicit conversion, which keeps its low bits.
    pub fn converted(&mut self, node: Node<'t>, kind: &Type, scope: &Scope<'s>) -> Checked<Value> {
        let old = self.value(node, scope)?;
        let is_kept =
            old.fits(kind) || matches!((&old.kind, kind), (Type::FixedBytes(_), Type::FixedBytes(_)));
        let number = resized(&old, kind);
        Ok(Value::new(kind.clone(), if is_kept { number } else { wrapped(number, kind) }))
    }

    pub fn single(&mut self, node: Node<'t>, scope: &Scope<'s>) -> Checked<Expression> {
        Ok(self.value(node, scope)?.single())
    }

    pub fn place(&mut self, node: Node<'t>, scope: &Scope<'s>) -> Checked<Place<'s>> {
        match self.term(node, scope)? {
            Term::Place(place) => Ok(place),
            Term::Value(_) => node.refuse(&format!("a part of a `{}` in an annotation", node.type_name())),
        }
    }

    fn term(&mut self, node: Node<'t>, scope: &Scope<'s>) -> Checked<Term<'s>> {
        self.parts += 1;
        if self.parts > MOST_PARTS {
            return node.refuse(&format!("an expression of more than {MOST_PARTS} parts"));
        } else if scope.depth == DEEPEST {
            return node.refuse(&format!("an expression that is nested more than {DEEPEST} deep"));
        }
        let (scope, kind) = (&Scope { depth: scope.depth + 1, ..scope.clone() }, value_type(node));
        if let Some(number) = literal(node) {
            return value(Type::Integer, Expression::Number(number));
        }
        if let (Some(&(moment, number)), Some(kind), true) =
            (self.annotations.given.get(&node.id()), &kind, !scope.is_at_rest)
        {
            let table = match moment {
                Moment::Start => self.kept(Kept::Parameters),
                Moment::Return => self.kept(Kept::Results),
                Moment::Now => Fact::Given.fact(),
            };
            return value(kind.clone(), kind.read(given(table, number)));
        }
        match (node.kind(), kind) {
            ("Literal", Some(Type::Bool)) => {
                value(Type::Bool, Expression::Truth(node.word("value") == "true"))
            }
            ("Literal", Some(Type::Address))
                if let Ok(number) = IBig::from_str_with_radix_prefix(node.word("value")) =>
            {
                value(Type::Address, Expression::Number(number.0))
            }
            ("TupleExpression", _)
                if let ([only], false) =
                    (&node.list("components")[..], node.json["isInlineArray"] == true) =>
            {
                self.term(*only, scope)
            }
            ("Identifier", _) => self.name(node, scope),
            ("MemberAccess", _) => self.member(node, scope),
            ("IndexAccess", _) => {
                let whole = self.place(node.get("baseExpression"), scope)?;
                let Some(kind) = whole.key_type(&self.out).filter(|kind| !kind.is_bytes()) else {
                    return node.refuse("an index of this type in an annotation");
                };
                let key = self.converted(node.get("indexExpression"), &kind, scope)?;
                self.read(node, whole.index(&key), scope)
            }
            ("UnaryOperation", Some(kind)) if ["!", "-"].contains(&node.word("operator")) => {
                let operand = self.single(node.get("subExpression"), scope)?;
                match kind {
                    Type::Bool => value(kind, operand.negated()),
                    _ => value(Type::Integer, Expression::number(0).minus(operand)),
                }
            }
            ("BinaryOperation", Some(kind)) => self.binary(node, kind, scope),
            ("Conditional", Some(kind)) => {
                let condition = self.single(node.get("condition"), scope)?;
                let then = self.value_as(node.get("trueExpression"), &kind, scope)?;
                let otherwise = self.value_as(node.get("falseExpression"), &kind, scope)?;
                let kind = if then.kind == otherwise.kind { then.kind.clone() } else { Type::Integer };
                value(kind, condition.choosing(then.single(), otherwise.single()))
            }
            ("FunctionCall", _) => self.call(node, scope),
            _ => self.unsupported(node),
        }
    }

    fn unsupported<T>(&self, node: Node) -> Checked<T> {
        node.refuse(&format!("`{:.60}` in an annotation", self.tree.text(node)))
    }

    fn read(&self, node: Node, place: Option<Place<'s>>, scope: &Scope) -> Checked<Term<'s>> {
        let Some(place) = place else { return self.unsupported(node) };
        Ok(match value_type(node) {
            Some(kind) => Term::Value(place.read(&kind, self.storage(scope))),
            None => Term::Place(place),
        })
    }

    fn name(&mut self, node: Node<'t>, scope: &Scope<'s>) -> Checked<Term<'s>> {
        let Some(variable) = self.tree.declaration(node) else {
            return match node.name() {
                "this" => value(Type::Address, OWN.into()),
                "now" => value(Type::WORD, Fact::Time.fact()),
                _ => self.unsupported(node),
            };
        };
        match (scope.arguments.get(&variable.id()), value_type(node)) {
            (Some(argument), _) => Ok(argument.clone()),
            (_, Some(kind)) if variable.json["constant"] == true => {
                Ok(Term::Value(self.converted(variable.get("value"), &kind, scope)?))
            }
            _ if variable.json["stateVariable"] == true
                && self.out.scene.check_unique(0, variable.name()).is_err() =>
            {
                node.refuse("a name that two state variables have")
            }
            (_, Some(kind)) if variable.word("mutability") == "immutable" => {
                self.immutable(node, variable, kind)
            }
            _ if variable.json["stateVariable"] == true && self.tree.is_inherited(variable) => {
                if self.out.origin(0).is_none() {
                    return node.error("the compiler gave no storage layout");
                }
                self.read(node, self.out.variable(0, variable.name()), scope)
            }
            _ => self.unsupported(node),
        }
    }

    /// Its id is that in the second compilation, so it is found by its name.
    fn immutable(&mut self, node: Node, variable: Node, kind: Type) -> Checked<Term<'s>> {
        let Some(offset) = self.out.scene.immutable(0, variable.name()) else {
            return node.refuse("an immutable that the deployed code does not read");
        };
        let size = if let Type::FixedBytes(size) = kind { size } else { 32 };
        self.reads_code = true;
        value(
            kind.clone(),
            kind.read(Operator::Code.of([OWN.into()]).number_at(Expression::number(offset), size)),
        )
    }

    fn member(&mut self, node: Node<'t>, scope: &Scope<'s>) -> Checked<Term<'s>> {
        let (whole, name) = (node.get("expression"), node.word("memberName"));
        let fact = match (whole.type_name(), name) {
            ("block", "timestamp") => Some(Fact::Time),
            ("block", "number") => Some(Fact::Number),
            ("msg" | "tx", _) if scope.is_at_rest => {
                return node.error(format!("`{}` has no value between transactions", self.tree.text(node)));
            }
            ("msg", "sender") => Some(Fact::Sender),
            ("msg", "value") => Some(Fact::Value),
            ("tx", "origin") => Some(Fact::Origin),
            ("block" | "msg" | "tx", _) => return self.unsupported(node),
            _ => None,
        };
        let bounded = whole.list("arguments").first().and_then(|_| value_type(node)?.range());
        match (fact, value_type(node), value_type(whole)) {
            (Some(fact), Some(kind), _) => value(kind, fact.fact()),
            (_, Some(kind), _) if whole.type_name().starts_with("type(enum ") => {
                let members = self.tree.declaration(whole).map(|it| it.list("members")).or_else(|| {
                    let name = whole.type_name().trim_start_matches("type(enum ").trim_end_matches(')');
                    Some(self.tree.nodes.iter().find(|it| it.word("canonicalName") == name)?.list("members"))
                });
                let position = members.into_iter().flatten().position(|it| it.name() == name);
                position.map_or_else(|| self.unsupported(node), |it| value(kind, Expression::number(it)))
            }
            (_, Some(kind), _) if whole.type_id().starts_with("t_magic_meta_type") => match (bounded, name) {
                _ if node.type_name().starts_with("enum") => self.unsupported(node),
                (Some((least, _)), "min") => value(kind, Expression::Number(least)),
                (Some((_, most)), "max") => value(kind, Expression::Number(most)),
                _ => self.unsupported(node),
            },
            _ if whole.type_name().starts_with("type(") => self.name(node, scope),
            (_, _, Some(Type::Address)) if name == "balance" => match self.single(whole, scope)? {
                owner if owner != OWN.into() => {
                    node.refuse("the balance of another account in an annotation")
                }
                _ if scope.is_old => value(Type::WORD, self.kept(Kept::Balance)),
                owner => value(Type::WORD, Operator::Balance.of([owner])),
            },
            (_, _, Some(_)) => self.unsupported(node),
            _ => {
                let place = self.place(whole, scope)?.field(name);
                self.read(node, place, scope)
            }
        }
    }

    fn binary(&mut self, node: Node<'t>, kind: Type, scope: &Scope<'s>) -> Checked<Term<'s>> {
        let (left, right) =
            (self.value(node.get("leftExpression"), scope)?, self.value(node.get("rightExpression"), scope)?);
        let common = Type::elementary(node.get("commonType").word("typeString")).unwrap_or(Type::Integer);
        let (a, b) = (resized(&left, &common), resized(&right, &common));
        let count = b.as_number().and_then(|number| usize::try_from(number).ok());
        let is_unsigned = matches!(kind, Type::Unsigned(_) | Type::FixedBytes(_));
        let [left_fits, right_fits] = [&left, &right].map(|it| !is_unbounded(it, &kind));
        let shifted = |operator: Operator| {
            let is_short = right.single().within((IBig::ZERO, 255.into()));
            is_short.choosing(operator.of([a.clone(), right.single()]), Expression::number(0))
        };
        let unbounded = |number| value(Type::Integer, number);
        let result = match node.word("operator") {
            "&&" => a.and(b),
            "||" => a.or(b),
            "==" => a.equals(b),
            "!=" => a.equals(b).negated(),
            "<" => a.below(b),
            "<=" => a.at_most(b),
            ">" => b.below(a),
            ">=" => b.at_most(a),
            "+" => return unbounded(a.plus(b)),
            "-" => return unbounded(a.minus(b)),
            "*" => return unbounded(Operator::Multiply.of([a, b])),
            "/" if is_unsigned && left_fits && right_fits => Operator::Quotient.of([a, b]),
            "/" => return unbounded(Operator::Quotient.of([a, b])),
            "%" if left_fits => Operator::Remainder.of([a, b]),
            "%" => return unbounded(Operator::Remainder.of([a, b])),
            "**" if let (Some(base), Some(count @ ..=256)) = (a.as_number(), count) => {
                return unbounded(Expression::Number(base.pow(count)));
            }
            "**" if let Some(count @ ..=HIGHEST_POWER) = count => {
                let times = |power, _| Operator::Multiply.of([a.clone(), power]);
                return unbounded((0..count).fold(Expression::number(1), times));
            }
            _ if !is_unsigned => return self.unsupported(node),
            "<<" => wrapped(shifted(Operator::ShiftLeft), &kind),
            ">>" if left_fits => shifted(Operator::ShiftRight),
            ">>" if let Some(count @ ..=256) = count => {
                return unbounded(a.clone().minus(a.modulo(two_to(count))).over(two_to(count)));
            }
            "&" if left_fits || right_fits => Operator::BitAnd.of([a, b]),
            "|" if left_fits && right_fits => Operator::BitOr.of([a, b]),
            "^" if left_fits && right_fits => Operator::BitXor.of([a, b]),
            operator @ ("&" | "|" | "^" | ">>") => {
                return node
                    .refuse(&format!("`{operator}` of arithmetic that has not been converted to a type"));
            }
            _ => return self.unsupported(node),
        };
        value(kind, result)
    }

    fn call(&mut self, node: Node<'t>, scope: &Scope<'s>) -> Checked<Term<'s>> {
        let (callee, arguments) = (node.get("expression"), node.list("arguments"));
        match (node.annotation(), &arguments[..], value_type(node)) {
            (Some("Old"), &[inner], kind) if !scope.is_at_rest => {
                let scope = &Scope { is_old: true, ..scope.clone() };
                match kind {
                    Some(kind @ Type::FixedBytes(_)) => self.converted(inner, &kind, scope).map(Term::Value),
                    _ => self.term(inner, scope),
                }
            }
            (Some("SumMapping"), &[mapping], Some(_)) => {
                let place = self.place(mapping, scope)?;
                let is_variable =
                    self.tree.declaration(mapping).is_some_and(|it| it.json["stateVariable"] == true);
                let name = self.tree.declaration(mapping).filter(|_| is_variable).map(Node::name);
                let Some(position) = name.and_then(|name| self.sums.follow(&mut self.out, name, place))
                else {
                    return mapping.refuse("the sum of anything but a state variable that maps to integers");
                };
                let now = self.sums.ghosts()[position].0.into();
                value(Type::Integer, if scope.is_old { given(self.kept(Kept::Sums), position) } else { now })
            }
            (Some(name), ..) => node.refuse(&format!("`VeriSol.{name}` within an expression")),
            (_, &[inner], Some(kind)) if node.word("kind") == "typeConversion" => {
                self.converted(inner, &kind, scope).map(Term::Value)
            }
            (_, &[text], Some(kind))
                if callee.type_id().starts_with("t_function_keccak256") && text.kind() == "Literal" =>
            {
                let bytes = hex::decode(text.word("hexValue")).unwrap_or_default();
                value(kind, Operator::Hash.of([Expression::Bytes(bytes.into())]))
            }
            _ => self.result(node, scope),
        }
    }

    /// That of an internal call of a function whose body is one `return`.
    fn result(&mut self, node: Node<'t>, scope: &Scope<'s>) -> Checked<Term<'s>> {
        let (callee, arguments) = (node.get("expression"), node.list("arguments"));
        let is_named = callee.kind() == "Identifier"
            || callee.get("expression").type_name().starts_with("type(library ");
        let function = self.tree.declaration(callee).filter(|_| is_named).map(|it| self.tree.dispatched(it));
        let simple = function.filter(|it| it.list("modifiers").is_empty() && node.list("names").is_empty());
        let statements = simple.map(|it| it.get("body").list("statements")).unwrap_or_default();
        let (Some(function), [only], Some(kind)) = (function, &statements[..], value_type(node)) else {
            return node.refuse("a call in an annotation, unless the function's body is one `return`,");
        };
        if only.kind() != "Return" {
            return node.refuse("a call in an annotation, unless the function's body is one `return`,");
        }
        let mut inner = Scope { arguments: BTreeMap::new(), ..scope.clone() };
        for (parameter, argument) in function.variables("parameters").into_iter().zip(arguments) {
            let term = match value_type(parameter) {
                Some(kind) => Term::Value(self.value_as(argument, &kind, scope)?),
                None => self.term(argument, scope)?,
            };
            inner.arguments.insert(parameter.id(), term);
        }
        Ok(Term::Value(self.value_as(only.get("expression"), &kind, &inner)?))
    }
}
