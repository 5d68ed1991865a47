//! Names, fields, indices and quantifiers.

use std::mem;

use alloy_primitives::Bytes;
use kcore::Span;

use super::lowering::{Checked, Lowering, Term, error};
use super::syntax::{self, Form, Name, Parameter, Quantifier};
use crate::form::{BALANCES, Builder, CODE_SIZES, Expression, Statement, Type, Value};

impl<'a> Lowering<'a> {
    pub fn value(&mut self, expression: &syntax::Expression) -> Checked<Value> {
        let term = self.term(expression)?;
        self.read(term, expression.span)
    }

    pub fn value_as(&mut self, expression: &syntax::Expression, kind: &Type) -> Checked<Value> {
        let value = self.value(expression)?;
        self.converted(value, kind, expression.span)
    }

    pub fn formula(&mut self, expression: &syntax::Expression) -> Checked<Expression> {
        Ok(self.value_as(expression, &Type::Bool)?.single())
    }

    pub fn read(&mut self, term: Term<'a>, span: Span) -> Checked<Value> {
        match term {
            Term::Value(value) => Ok(value),
            Term::Ghost(ghost, keys) if keys.len() == ghost.keys.len() => Ok(self.read_ghost(&ghost, &keys)),
            Term::Place(place) => match place.value_type(&self.out) {
                Some(kind) => {
                    let slots = self.out.slots(&place);
                    Ok(self.now(place.read(&kind, slots)))
                }
                None => error(span, "only a number, an address or a `bool` can be read from storage"),
            },
            Term::Path(name) => error(span, format!("`{name}` is not declared")),
            _ => error(span, "expected a value"),
        }
    }

    pub fn term(&mut self, expression: &syntax::Expression) -> Checked<Term<'a>> {
        self.nested(expression.span, |this| this.term_of(&expression.form, expression.span))
    }

    fn term_of(&mut self, form: &Form, span: Span) -> Checked<Term<'a>> {
        Ok(Term::Value(match form {
            Form::Number(number) => Value::new(Type::Integer, Expression::Number(number.clone())),
            Form::Text(text) => {
                if text.contains('\\') {
                    self.out.refuse("an escape in a string", span);
                }
                Value::new(Type::Text, Expression::Bytes(Bytes::copy_from_slice(text.as_bytes())))
            }
            Form::Name(name) => match self.named(name) {
                Term::Unreadable(kind) => {
                    self.out.refuse(&format!("reading `{name}` here"), span);
                    self.out.arbitrary("", &kind, span)
                }
                term => return Ok(term),
            },
            Form::Signature(signature) => return self.signature(signature),
            Form::Tuple(items) if items.len() == 1 => return self.term(&items[0]),
            Form::Tuple(items) => Value::tuple(self.values(items)?),
            Form::List(items) if items.is_empty() => return error(span, "an empty array is not supported"),
            Form::List(items) => {
                let items = self.values(items)?;
                let kind =
                    items.iter().try_fold(items[0].kind.clone(), |kind, it| common(&kind, &it.kind, span))?;
                Value { kind: Type::FixedArray(Box::new(kind), items.len()), ..Value::tuple(items) }
            }
            Form::Field(owner, name) => {
                let owner = self.term(owner)?;
                return self.field(owner, name);
            }
            Form::Index(owner, Some(index)) => {
                let owner = self.term(owner)?;
                return self.index(owner, index);
            }
            Form::Marked(inner, mark) => {
                let marked = inner.as_name().map(|name| self.named(&format!("{name}@{}", mark.text)));
                let marked = marked.filter(|term| !matches!(term, Term::Path(_)));
                return marked
                    .map_or_else(|| error(mark.span, format!("`@{}` has no meaning here", mark.text)), Ok);
            }
            Form::Call { callee, arguments, at } => return self.call(callee, arguments, at.as_ref(), span),
            Form::Index(_, None) | Form::Named(..) | Form::Declared(..) => {
                return error(span, "expected an expression");
            }
            Form::Unary(operator, operand) => self.unary(*operator, operand)?,
            Form::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            Form::Conditional(condition, then, otherwise) => self.conditional(condition, then, otherwise)?,
            Form::Quantified(quantifier @ (Quantifier::Forall | Quantifier::Exists), variables, body) => {
                Value::new(Type::Bool, self.quantified(*quantifier, variables, body)?)
            }
            Form::Quantified(quantifier, variables, body) => self.sum(*quantifier, variables, body)?,
        }))
    }

    fn values(&mut self, items: &[syntax::Expression]) -> Checked<Vec<Value>> {
        items.iter().map(|item| self.value(item).map(|value| self.now(value))).collect()
    }

    /// What is not declared may be the start of the name of an enum's member.
    pub fn named(&mut self, name: &str) -> Term<'a> {
        if let Some((_, term)) =
            self.context.iter().chain(&self.frame.names).rfind(|(other, _)| other == name)
        {
            return term.clone();
        }
        if let Some(ghost) = self.ghosts.iter().find(|ghost| ghost.name == name) {
            return Term::Ghost(ghost.clone(), Vec::new());
        }
        let is_alias =
            name == "currentContract" || self.specification.aliases.iter().any(|it| it.1.text == name);
        let greatest = name.strip_prefix("max_").and_then(Type::elementary).and_then(|kind| kind.range());
        Term::Value(match (name, self.member(name).filter(|_| is_alias), greatest) {
            (_, Some(member), _) => Value::new(Type::Address, self.address(member)),
            (_, _, Some((_, most))) => Value::new(Type::Integer, Expression::Number(most)),
            ("true" | "false", ..) => Value::new(Type::Bool, Expression::Truth(name == "true")),
            ("lastReverted", ..) => self.now(Value::new(Type::Bool, self.last_reverted.into())),
            ("lastStorage", ..) => return Term::Storage(self.out.snapshot(Builder::local)),
            ("nativeBalances", ..) => return Term::ByAddress(BALANCES),
            ("nativeCodesize", ..) => return Term::ByAddress(CODE_SIZES),
            _ => return Term::Path(name.to_owned()),
        })
    }

    fn field(&mut self, owner: Term<'a>, name: &Name) -> Checked<Term<'a>> {
        let (text, scene) = (name.text.as_str(), self.out.scene);
        let found = match owner {
            Term::Environment(lazy, part) if part.is_empty() => {
                Some(Term::Environment(lazy, text.to_owned()))
            }
            Term::Environment(lazy, part) => {
                self.environment_field(&lazy, &format!("{part}.{text}"), name.span).map(Term::Value)
            }
            Term::Method(method) => self.method_field(method, text).map(Term::Value),
            Term::Selector(selector) => (text == "selector").then(|| {
                Term::Value(Value::new(Type::Unsigned(32), Expression::number(u32::from_be_bytes(selector))))
            }),
            Term::Place(place) => place.field(text).map(Term::Place),
            Term::Path(path) => Some(match scene.enum_member(&path, text) {
                Some((kind, number)) => Term::Value(Value::new(kind, Expression::number(number))),
                None => Term::Path(format!("{path}.{text}")),
            }),
            Term::Value(value) if let Some(member) = self.member_at(&value) => {
                let contract = &scene.members[member].contract.name;
                if self.out.origin(member).is_none() {
                    return Err(kcore::Diagnostic::error(format!(
                        "the build has no storage layout for `{contract}`"
                    ))
                    .at(name.span)
                    .note("ask the compiler for `storageLayout`, as with `extra_output` in foundry.toml"));
                }
                scene.check_unique(member, text).map_err(|error| error.at(name.span))?;
                let path = format!("{contract}.{text}");
                match self.out.variable(member, text).or_else(|| self.out.transient_variable(member, text)) {
                    Some(place) => Some(Term::Place(place)),
                    None if scene.named(&path).is_some() => Some(Term::Path(path)),
                    None => Some(Term::Value(self.outside_storage(member, name)?)),
                }
            }
            Term::Value(value) => {
                let length = |length| Value::new(Type::WORD, length);
                match &value.kind {
                    Type::Struct(fields) => {
                        fields.iter().position(|it| it.0 == text).map(|at| value.parts().remove(at))
                    }
                    _ if text != "length" => None,
                    Type::Bytes | Type::Text => Some(length(value.single().length())),
                    Type::Array(item) => Some(length(value.single().length().over(item.head_size()))),
                    Type::FixedArray(_, count) => Some(length(Expression::number(*count))),
                    _ => None,
                }
                .map(Term::Value)
            }
            _ => None,
        };
        found.map_or_else(|| error(name.span, format!("there is no field `{text}` here")), Ok)
    }

    fn outside_storage(&mut self, member: usize, name: &Name) -> Checked<Value> {
        let (scene, contract) = (self.out.scene, self.out.scene.members[member].contract);
        if let Some(offset) = scene.immutable(member, &name.text)
            && let Some(kind) = scene.immutable_type(member, offset)
        {
            return Ok(Value::new(kind.clone(), kind.from_word(self.out.immutable(member, offset))));
        }
        let Some(kind) = self.out.scene.outside_storage(&name.text) else {
            return error(name.span, format!("`{}` has no variable `{}`", contract.name, name.text));
        };
        self.out.refuse("reading an immutable that the code does not use, or a transient variable without `transientStorageLayout`,", name.span);
        Ok(self.out.arbitrary("", &kind, name.span))
    }

    pub fn index(&mut self, owner: Term<'a>, index: &syntax::Expression) -> Checked<Term<'a>> {
        let span = index.span;
        match owner {
            Term::Ghost(ghost, mut keys) if keys.len() < ghost.keys.len() => {
                keys.push(self.value_as(index, &ghost.keys[keys.len()])?);
                Ok(Term::Ghost(ghost, keys))
            }
            Term::ByAddress(table) => {
                let address = self.value_as(index, &Type::Address)?.single();
                Ok(Term::Value(self.now(Value::new(Type::WORD, Expression::from(table).slot(address)))))
            }
            Term::Place(place) if let Some(kind) = place.key_type(&self.out) => {
                let key = self.value_as(index, &kind)?;
                place
                    .index(&key)
                    .map_or_else(|| error(span, "the layout has no type for this"), |it| Ok(Term::Place(it)))
            }
            Term::Storage(snapshot) => {
                let variable = match self.term(index)? {
                    Term::Value(value) => self.member_at(&value).map(|member| snapshot.storage[member]),
                    Term::Ghost(_, keys) if !keys.is_empty() => None,
                    Term::ByAddress(variable) | Term::Ghost(super::ghosts::Ghost { variable, .. }, _) => {
                        snapshot.ghosts.iter().find(|it| it.0 == variable).map(|it| it.1)
                    }
                    _ => None,
                };
                let message =
                    "expected a contract, `nativeBalances`, or a whole ghost that is not persistent";
                variable.map_or_else(|| error(span, message), |it| Ok(Term::Part(snapshot, it)))
            }
            Term::Value(
                ref array @ Value { kind: Type::Array(ref item) | Type::FixedArray(ref item, _), .. },
            ) => {
                let at = self.value_as(index, &Type::WORD)?.single();
                let is_fixed = matches!(array.kind, Type::FixedArray(..));
                let data = if is_fixed { array.encoding() } else { array.single() };
                if item.is_dynamic() {
                    self.out.refuse(&format!("indexing a `{}`", array.kind), span);
                }
                let start = at.times(item.head_size());
                let is_within = start.clone().below(data.clone().length());
                let mut value = self.out.decode(&data, start, item, span);
                if !self.is_quantified {
                    for (leaf, (_, kind)) in value.leaves.iter().zip(item.leaves()) {
                        kind.range()
                            .into_iter()
                            .for_each(|range| self.out.assume(leaf.clone().within(range)));
                    }
                    // What is beyond the end may be anything.
                    for (leaf, any) in value.leaves.iter_mut().zip(self.out.arbitrary("", item, span).leaves)
                    {
                        *leaf = is_within.clone().choosing(leaf.clone(), any);
                    }
                }
                Ok(Term::Value(value))
            }
            _ => error(span, "what comes before this takes no index"),
        }
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        variables: &[Parameter],
        body: &syntax::Expression,
    ) -> Checked<Expression> {
        let (known, was_quantified) = (self.frame.names.len(), mem::replace(&mut self.is_quantified, true));
        let mut bound = Vec::new();
        for Parameter { kind: written, name, .. } in variables {
            let (kind, variable) = (self.kind(written)?, Expression::from(self.out.local()));
            if !kind.is_number() && kind != Type::Bool {
                return error(written.span(), format!("a quantifier over `{kind}` is not supported"));
            }
            let value = if kind == Type::Bool { kind.read(variable.clone()) } else { variable.clone() };
            self.frame.names.extend(
                name.as_ref().map(|name| (name.text.clone(), Term::Value(Value::new(kind.clone(), value)))),
            );
            bound.push((variable, kind));
        }
        let (effects, formula) = self.apart(|this| this.formula(body))?;
        self.check_size(&formula, body.span)?;
        self.is_quantified = was_quantified;
        self.frame.names.truncate(known);
        match effects.iter().find(|effect| matches!(effect, Statement::Refuse(_))) {
            Some(refusal) => self.out.emit(refusal.clone()),
            None if effects.is_empty() => {}
            None => self.out.refuse("a call or a checked cast under a quantifier", body.span),
        }
        let flipped =
            |formula: Expression| if quantifier == Quantifier::Exists { formula.negated() } else { formula };
        Ok(flipped(
            bound.into_iter().rfold(flipped(formula), |body, (variable, kind)| body.for_all(variable, &kind)),
        ))
    }
}

/// A type that includes both.
pub fn common(left: &Type, right: &Type, span: Span) -> Checked<Type> {
    match [left, right].into_iter().find(|it| it.includes(left) && it.includes(right)) {
        Some(kind) => Ok(kind.clone()),
        None if left.is_integer() && right.is_integer() => Ok(Type::Integer),
        None => error(span, format!("`{left}` and `{right}` are different types")),
    }
}
