//! Checks the types of expressions, and works out their values. Numbers have any size.

use dashu_int::ops::BitTest;
use kcore::{Diagnostic, Span};

use super::state::{Location, Lowering};
use super::syntax::{self, Binary, ENVIRONMENT, Form, THIS, Time};
use super::{Checked, error};
use crate::form::{Expression, Operator, Type, Value, two_to};

const GREATEST_EXPONENT: usize = 1024;
const MOST_BITS: usize = 1 << 16;

/// What the names in a transition stand for.
#[derive(Clone)]
pub struct Frame {
    pub this: usize,
    /// One for each part of the [`ENVIRONMENT`].
    pub environment: Vec<Expression>,
    pub arguments: Vec<(String, Term)>,
    pub sight: Sight,
}

/// How an expression sees storage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    /// A constructor's own variables have no values yet.
    Unborn,
    /// At one time, with no `pre` or `post`.
    Fixed(Time),
    /// With `pre` or `post`, and within one of them at its time.
    Timed(Option<Time>),
}

#[derive(Clone)]
pub enum Term {
    /// An instance, which is also its address.
    Contract(usize),
    Value(Value),
}

/// What a name with some fields and keys has come to.
enum Entry {
    Argument(Term),
    Stored(Location),
}

impl Frame {
    pub fn seeing(&self, sight: Sight) -> Frame {
        Frame { sight, ..self.clone() }
    }
}

/// As an error names all the types that can stand for one another.
fn sort(kind: &Type) -> String {
    match kind {
        Type::Bool => "a truth value".to_owned(),
        _ if kind.is_number() => "a number".to_owned(),
        _ if kind.is_bytes() => "a string".to_owned(),
        _ => format!("a `{kind}`"),
    }
}

impl Lowering<'_, '_> {
    pub fn formula(&mut self, frame: &Frame, expression: &syntax::Expression) -> Checked<Expression> {
        Ok(self.like(frame, expression, &Type::Bool)?.single())
    }

    pub fn conjunction(&mut self, frame: &Frame, formulas: &[syntax::Expression]) -> Checked<Expression> {
        Ok(Expression::all(formulas.iter().map(|it| self.formula(frame, it)).collect::<Checked<Vec<_>>>()?))
    }

    fn number(&mut self, frame: &Frame, expression: &syntax::Expression) -> Checked<Expression> {
        Ok(self.like(frame, expression, &Type::Integer)?.single())
    }

    /// A value of the sort of `kind`, though perhaps not in its range.
    pub fn like(&mut self, frame: &Frame, expression: &syntax::Expression, kind: &Type) -> Checked<Value> {
        let value = self.value(frame, expression)?;
        match (sort(kind), sort(&value.kind)) {
            (expected, found) if expected == found => Ok(Value { kind: kind.clone(), ..value }),
            (expected, found) => error(expression.span, format!("expected {expected}, found {found}")),
        }
    }

    pub fn value(&mut self, frame: &Frame, expression: &syntax::Expression) -> Checked<Value> {
        let term = self.term(frame, expression)?;
        Ok(self.plain(term))
    }

    pub fn plain(&self, term: Term) -> Value {
        match term {
            Term::Contract(instance) => Value::new(Type::Address, self.addresses[instance].clone()),
            Term::Value(value) => value,
        }
    }

    pub fn term(&mut self, frame: &Frame, expression: &syntax::Expression) -> Checked<Term> {
        let (operands, span) = (&expression.operands[..], expression.span);
        let (kind, value) = match &expression.form {
            Form::Number(number) => (Type::Integer, Expression::Number(number.clone())),
            Form::Truth(truth) => (Type::Bool, Expression::Truth(*truth)),
            Form::Environment(THIS) => (Type::Address, self.addresses[frame.this].clone()),
            &Form::Environment(part) => {
                if let (name, _, None) = ENVIRONMENT[part]
                    && part > THIS
                    && !self.out.scene.members.is_empty()
                {
                    self.out.refuse(&format!("`{name}`, in a claim about bytecode,"), span);
                }
                (Type::Integer, frame.environment[part].clone())
            }
            Form::Name(_) | Form::Field(_) | Form::Index => {
                let entry = self.entry(frame, expression)?;
                return self.contents(frame, entry);
            }
            &Form::At(time) => {
                if !matches!(frame.sight, Sight::Timed(_)) {
                    return error(span, "`pre` and `post` belong in `returns` and `ensures`");
                }
                let frame = frame.seeing(Sight::Timed(Some(time)));
                return match self.entry(&frame, &operands[0])? {
                    Entry::Argument(_) => error(span, "a parameter has no `pre` or `post`"),
                    stored => self.contents(&frame, stored),
                };
            }
            Form::Not => (Type::Bool, self.formula(frame, &operands[0])?.negated()),
            Form::InRange(kind) => (Type::Bool, self.in_range(frame, &operands[0], kind)?.1),
            Form::If => {
                let condition = self.formula(frame, &operands[0])?;
                let [then, otherwise] = self.alike(frame, &operands[1..])?;
                let value = condition.choosing(then.single(), otherwise.single());
                (then.kind, value)
            }
            &Form::Binary(operator) => self.binary(frame, operator, operands)?,
            Form::Create(_) => {
                return error(
                    span,
                    "`create` must be the whole value of a variable or a pointer of its contract",
                );
            }
        };
        Ok(Term::Value(Value::new(kind, value)))
    }

    /// Two values of one sort, which is no array.
    fn alike(&mut self, frame: &Frame, operands: &[syntax::Expression]) -> Checked<[Value; 2]> {
        let first = self.value(frame, &operands[0])?;
        if matches!(first.kind, Type::Array(_) | Type::FixedArray(..)) {
            return error(operands[0].span, "an array as an operand is not supported");
        }
        let second = self.like(frame, &operands[1], &first.kind)?;
        Ok([first, second])
    }

    fn binary(
        &mut self,
        frame: &Frame,
        operator: Binary,
        operands: &[syntax::Expression],
    ) -> Checked<(Type, Expression)> {
        use Binary::*;
        let [a, b] = match operator {
            Equal | Unequal => self.alike(frame, operands)?.map(|it| it.single()),
            Implies | And | Or => [self.formula(frame, &operands[0])?, self.formula(frame, &operands[1])?],
            _ => [self.number(frame, &operands[0])?, self.number(frame, &operands[1])?],
        };
        let formula = match operator {
            Implies => a.implies(b),
            And => a.and(b),
            Or => a.or(b),
            Equal => a.equals(b),
            Unequal => a.equals(b).negated(),
            Less => a.below(b),
            AtMost => a.at_most(b),
            Greater => b.below(a),
            AtLeast => b.at_most(a),
            _ => return Ok((Type::Integer, self.arithmetic(operator, [a, b], operands[1].span)?)),
        };
        Ok((Type::Bool, formula))
    }

    /// `span` is that of the second operand.
    fn arithmetic(&mut self, operator: Binary, [a, b]: [Expression; 2], span: Span) -> Checked<Expression> {
        let operator = match operator {
            Binary::Add => Operator::Add,
            Binary::Subtract => Operator::Subtract,
            Binary::Divide => Operator::Quotient,
            Binary::Remainder => Operator::Remainder,
            Binary::Power => return self.power(a, &b, span),
            _ => Operator::Multiply,
        };
        match operator.of([a, b]) {
            Expression::Number(number) if number.bit_len() > MOST_BITS => {
                error(span, format!("this makes a number of more than {MOST_BITS} bits"))
            }
            result => Ok(result),
        }
    }

    fn power(&mut self, base: Expression, exponent: &Expression, span: Span) -> Checked<Expression> {
        let Some(exponent) = exponent.as_number() else {
            return error(span, "an exponent that is no constant is not supported");
        };
        let Ok(exponent @ ..=GREATEST_EXPONENT) = usize::try_from(exponent) else {
            return error(span, format!("an exponent must be from 0 to {GREATEST_EXPONENT}"));
        };
        let (base, mut power) = (self.out.keep(base), Expression::number(1));
        for bit in (0..usize::BITS - exponent.leading_zeros()).rev() {
            power = self.arithmetic(Binary::Multiply, [power.clone(), power], span)?;
            if exponent >> bit & 1 == 1 {
                power = self.arithmetic(Binary::Multiply, [power, base.clone()], span)?;
            }
            power = self.out.keep(power);
        }
        Ok(power)
    }

    /// A number, and whether it and each step towards it is in range.
    fn in_range(
        &mut self,
        frame: &Frame,
        expression: &syntax::Expression,
        kind: &Type,
    ) -> Checked<(Expression, Expression)> {
        use Binary::*;
        let (number, steps) = match (&expression.form, &expression.operands[..]) {
            (&Form::Binary(operator @ (Add | Subtract | Multiply | Divide | Remainder | Power)), [a, b]) => {
                let (first, second) = (self.in_range(frame, a, kind)?, self.in_range(frame, b, kind)?);
                (self.arithmetic(operator, [first.0, second.0], b.span)?, first.1.and(second.1))
            }
            (Form::If, [condition, a, b]) => {
                let condition = self.formula(frame, condition)?;
                let (then, otherwise) = (self.in_range(frame, a, kind)?, self.in_range(frame, b, kind)?);
                (condition.clone().choosing(then.0, otherwise.0), condition.choosing(then.1, otherwise.1))
            }
            _ => (self.number(frame, expression)?, Expression::Truth(true)),
        };
        let number = self.out.keep(number);
        Ok((
            number.clone(),
            kind.range().into_iter().fold(steps, |steps, it| steps.and(number.clone().within(it))),
        ))
    }

    /// A variable, with all of its keys.
    pub fn place(&mut self, frame: &Frame, expression: &syntax::Expression) -> Checked<Location> {
        match self.entry(frame, expression)? {
            Entry::Stored(location) => self.complete(location),
            Entry::Argument(_) => error(expression.span, "a parameter is not in storage"),
        }
    }

    fn complete(&self, location: Location) -> Checked<Location> {
        if location.keys.len() < self.declared(&location).keys.len() {
            return error(location.span, format!("`{}` is a mapping, and needs a key", location.label));
        }
        Ok(location)
    }

    fn contents(&mut self, frame: &Frame, entry: Entry) -> Checked<Term> {
        let location = match entry {
            Entry::Argument(term) => return Ok(term),
            Entry::Stored(location) => self.complete(location)?,
        };
        let time = match frame.sight {
            // What a constructor is given may have been created just before.
            Sight::Unborn if !self.old.contains(&location.instance) => Time::After,
            Sight::Unborn => Time::Before,
            Sight::Fixed(time) | Sight::Timed(Some(time)) => time,
            Sight::Timed(None) => {
                let message =
                    format!("say when: `pre({0})` or `post({0})`", self.specification.quote(location.span));
                return error(location.span, message);
            }
        };
        let declared = self.declared(&location);
        Ok(match declared.contract {
            Some(_) => Term::Contract(self.target(&location, time)?),
            None => Term::Value(Value::new(declared.kind.clone(), self.read(&location, time)?)),
        })
    }

    fn entry(&mut self, frame: &Frame, expression: &syntax::Expression) -> Checked<Entry> {
        let (operands, span) = (&expression.operands[..], expression.span);
        match &expression.form {
            Form::Name(name) => self.named(frame, name, span),
            Form::Field(name) => {
                let Term::Contract(holder) = self.term(frame, &operands[0])? else {
                    return Err(Diagnostic::error("this is not known to be a contract")
                        .at(operands[0].span)
                        .note("a parameter needs a line under `pointers`, and is only an address in `invariants`"));
                };
                let contract = self.contract(holder);
                match contract.variable(name) {
                    Some(variable) => Ok(Entry::Stored(self.location(holder, variable, span))),
                    None => error(span, format!("`{}` has no variable `{name}`", contract.name.text)),
                }
            }
            _ => match self.entry(frame, &operands[0])? {
                Entry::Stored(location) => {
                    self.with_key(frame, Location { span, ..location }, &operands[1]).map(Entry::Stored)
                }
                Entry::Argument(term) => {
                    let (items, index) = (self.plain(term).parts(), self.number(frame, &operands[1])?);
                    match index.as_number().and_then(|it| items.get(usize::try_from(it).ok()?)) {
                        Some(item) => Ok(Entry::Argument(Term::Value(item.clone()))),
                        None => error(
                            span,
                            "only a constant index within an array of a fixed length is supported",
                        ),
                    }
                }
            },
        }
    }

    pub fn with_key(
        &mut self,
        frame: &Frame,
        mut location: Location,
        key: &syntax::Expression,
    ) -> Checked<Location> {
        let Some(kind) = self.declared(&location).keys.get(location.keys.len()) else {
            return error(key.span, format!("`{}` is no mapping", location.label));
        };
        let value = self.like(frame, key, kind)?.single();
        let may_wrap = kind.range().is_some()
            && value.clone().within((0.into(), two_to(256) - 1)) != Expression::Truth(true);
        location.words.push(if may_wrap { value.clone().modulo(two_to(256)) } else { value.clone() });
        location.keys.push(value);
        location.label += &format!("[{}]", self.specification.quote(key.span));
        Ok(location)
    }

    fn named(&self, frame: &Frame, name: &str, span: Span) -> Checked<Entry> {
        let argument = frame.arguments.iter().find(|it| it.0 == name);
        match (argument, self.contract(frame.this).variable(name), frame.sight == Sight::Unborn) {
            (Some(_), Some(_), false) => error(span, format!("`{name}` is both a parameter and a variable")),
            (Some((_, term)), ..) => Ok(Entry::Argument(term.clone())),
            (None, Some(_), true) => error(span, format!("`{name}` has no value until the constructor ends")),
            (None, Some(variable), false) => Ok(Entry::Stored(self.location(frame.this, variable, span))),
            (None, None, _) => error(span, format!("there is no parameter or variable `{name}`")),
        }
    }
}
