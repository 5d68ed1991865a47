//! A property as a term of the definition, for either backend.

use std::collections::HashMap;

use kcore::{Diagnostic, Signature, SymbolId, Value};
use kite_ethereum::terms;
use kite_specs::form::{Domain, Event, Expression, Property, Statement, Variable};

use crate::names::Names;

/// What the definition's names for the form start with.
const PREFIX: &str = "spec";
const SYMBOLS: &[&str] = &[
    "Pair",
    "Apply",
    "List",
    "Nil",
    "Local",
    "Lasting",
    "Ghost",
    "Skip",
    "Both",
    "Act",
    "Suppose",
    "Confirm",
    "Array",
    "Revert",
    "Return",
    "Assign",
    "Havoc",
    "Assume",
    "Assert",
    "Refuse",
    "Broken",
    "Branch",
    "Block",
    "Exit",
    "Check",
    "SetCode",
    "SetStorage",
    "Unmodelled",
    "Call",
    "Surrounded",
    "Reply",
    "Measure",
    "Ration",
    "Reading",
];

pub struct Terms(HashMap<&'static str, SymbolId>);

impl Terms {
    pub fn of(signature: &Signature) -> Result<Terms, Diagnostic> {
        let find = |name| {
            let found =
                signature.symbols.iter().find(|(_, symbol)| symbol.name.strip_prefix(PREFIX) == Some(name));
            let lacking = || Diagnostic::error(format!("the definition has no symbol `{PREFIX}{name}`"));
            found.map(|(id, _)| (name, id)).ok_or_else(lacking)
        };
        SYMBOLS.iter().copied().map(find).collect::<Result<_, _>>().map(Terms)
    }

    /// Those that the definition has, if that is only a part of the form's.
    pub fn available(signature: &Signature) -> Terms {
        let name = |name: &str| SYMBOLS.iter().copied().find(|it| name.strip_prefix(PREFIX) == Some(it));
        Terms(signature.symbols.iter().filter_map(|(id, symbol)| Some((name(&symbol.name)?, id))).collect())
    }

    pub fn symbol(&self, name: &str) -> SymbolId {
        self.0[name]
    }

    fn node<const N: usize>(&self, name: &str, fields: [Value; N]) -> Value {
        if N == 0 { Value::constant(self.symbol(name)) } else { Value::node(self.symbol(name), fields) }
    }

    pub fn request(&self, property: &Property) -> Value {
        self.node("Check", [self.block(&property.body), self.handlers(property)])
    }

    pub fn handlers(&self, property: &Property) -> Value {
        let key = |event: &Event| if let Event::Jump(pc) = event { number(*pc) } else { named(event) };
        terms::map(property.handlers.iter().map(|(event, body)| (key(event), self.block(body))))
    }

    /// A balanced tree, so that a long one is not deep.
    fn block(&self, statements: &[Statement]) -> Value {
        match statements {
            [] => self.node("Skip", []),
            [only] => self.statement(only),
            _ => {
                let (first, second) = statements.split_at(statements.len() / 2);
                self.node("Both", [self.block(first), self.block(second)])
            }
        }
    }

    fn statement(&self, statement: &Statement) -> Value {
        let (action, operands): (_, Vec<&Expression>) = match statement {
            Statement::Assign(target, value) => (self.node("Assign", [self.variable(*target)]), vec![value]),
            Statement::Havoc { target, label, domain, operands } => {
                let label = Value::bytes(&[&[*domain as u8], label.as_bytes()].concat());
                (
                    self.node("Havoc", [self.variable(*target), label, named(domain)]),
                    operands.iter().collect(),
                )
            }
            Statement::Assume(formula) => (self.node("Assume", []), vec![formula]),
            Statement::Suppose(formula) => return self.node("Suppose", [self.expression(formula)]),
            Statement::Confirm(data, mask) => {
                let operands = [data, &Expression::Bytes(mask.clone())];
                return self.node("Act", [self.node("Confirm", []), self.list(operands.into_iter())]);
            }
            Statement::Array(slot) => (self.node("Array", []), vec![slot]),
            Statement::Revert => (self.node("Revert", []), Vec::new()),
            Statement::Return(words, operands) => {
                (self.node("Return", [number(*words)]), operands.iter().collect())
            }
            Statement::Assert(formula, note) => (self.node("Assert", [number(*note)]), vec![formula]),
            Statement::Refuse(note) => (self.node("Refuse", [number(*note)]), Vec::new()),
            Statement::If(condition, then, otherwise) => {
                (self.node("Branch", [self.block(then), self.block(otherwise)]), vec![condition])
            }
            Statement::Block(label, body) => {
                (self.node("Block", [number(*label), self.block(body)]), Vec::new())
            }
            Statement::Exit(label) => (self.node("Exit", [number(*label)]), Vec::new()),
            Statement::SetCode { address, code } => (self.node("SetCode", []), vec![address, code]),
            Statement::SetStorage { address, slots } => (self.node("SetStorage", []), vec![address, slots]),
            Statement::Call { succeeded, output, operands } => (
                self.node("Call", [self.variable(*succeeded), self.variable(*output)]),
                operands.iter().collect(),
            ),
            Statement::Surrounded(values, body) => {
                (self.node("Surrounded", [self.block(body)]), values.iter().collect())
            }
            Statement::Measure { needed, body } => {
                (self.node("Measure", [self.variable(*needed), self.block(body)]), Vec::new())
            }
            Statement::Ration { gas, body } => (self.node("Ration", [self.block(body)]), vec![gas]),
            Statement::Reply { succeeded, output } => (self.node("Reply", []), vec![succeeded, output]),
        };
        self.node("Act", [action, self.list(operands.into_iter())])
    }

    fn list<'e>(&self, items: impl DoubleEndedIterator<Item = &'e Expression>) -> Value {
        items.rfold(self.node("Nil", []), |rest, item| self.node("List", [self.expression(item), rest]))
    }

    pub fn expression(&self, expression: &Expression) -> Value {
        match expression {
            Expression::Number(value) => value.clone().into(),
            Expression::Truth(truth) => (*truth).into(),
            Expression::Bytes(bytes) => Value::bytes(bytes),
            Expression::Variable(variable) => self.variable(*variable),
            Expression::Apply(operator, operands) => {
                self.node("Apply", [named(operator), self.list(operands.iter())])
            }
        }
    }

    pub fn variable(&self, variable: Variable) -> Value {
        match variable {
            Variable::Local(it) => self.node("Local", [number(it)]),
            Variable::Lasting(it) => self.node("Lasting", [number(it)]),
            Variable::Ghost(it) => self.node("Ghost", [number(it)]),
        }
    }

    /// A chosen value of the theory of `from`, in this one. `None` for what no expression can see.
    pub fn translated(&self, names: &Names, from: (&Terms, &Names), value: &Value) -> Option<Value> {
        let inner = |value| self.translated(names, from, value);
        if value.head() == SymbolId::MAP {
            return Some(terms::map(
                value.as_map().iter().filter_map(|(key, value)| inner(key).zip(inner(value))),
            ));
        }
        if let (true, [first, second]) = (value.head() == from.0.symbol("Pair"), value.fields()) {
            return Some(self.node("Pair", [inner(first)?, inner(second)?]));
        }
        let is_plain = value.as_int().is_some() || value.as_bool().is_some() || value.as_bytes().is_some();
        from.1
            .evm
            .read_word(value)
            .map(|word| names.evm.word(&word))
            .or_else(|| is_plain.then(|| value.clone()))
    }
}

/// The domain and the label of a choice, if it is to be shown.
pub fn read_label(label: &Value) -> Option<(Domain, String)> {
    let [tag, text @ ..] = label.as_bytes()? else { return None };
    let shown =
        [Domain::Unsigned, Domain::Address, Domain::Signed, Domain::Integer, Domain::Bool, Domain::Bytes];
    let domain = shown.into_iter().find(|domain| *domain as u8 == *tag && !text.is_empty())?;
    Some((domain, String::from_utf8_lossy(text).into()))
}

fn number(number: impl Into<dashu_int::IBig>) -> Value {
    number.into().into()
}

fn named(name: &impl std::fmt::Debug) -> Value {
    Value::string(&format!("{name:?}"))
}
