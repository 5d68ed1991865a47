//! Ghost variables, mappings and functions, with their axioms and sums.

use kcore::Span;

use super::lowering::{Checked, Frame, Lowering, Term, error};
use super::syntax::{self, Form, Parameter, Quantifier, TypeName};
use crate::form::{Builder, Domain, Expression, Operator, Type, Value, Variable};

#[derive(Clone)]
pub struct Ghost {
    pub name: String,
    /// With keys, it holds a table of entries.
    pub variable: Variable,
    pub keys: Vec<Type>,
    pub kind: Type,
    /// That of all entries, if the specification has any sum.
    pub sum: Option<Variable>,
    pub span: Span,
}

impl Ghost {
    pub fn is_persistent(&self) -> bool {
        matches!(self.variable, Variable::Lasting(_))
    }

    /// An entry that is out of range stands for 0.
    fn value(&self, table: Variable, keys: &[Expression]) -> Expression {
        let Some(key) = Expression::key(keys) else { return table.into() };
        let entry = Operator::Entry.of([table.into(), key]);
        match self.kind.range() {
            Some(range) => entry.clone().within(range).choosing(entry, Expression::number(0)),
            None => self.kind.read(entry),
        }
    }
}

fn singles(values: &[Value]) -> Vec<Expression> {
    values.iter().map(Value::single).collect()
}

impl<'a> Lowering<'a> {
    pub fn declare_ghosts(&mut self) -> Checked<()> {
        for declared in &self.specification.ghosts {
            let (mut keys, mut last) = (Vec::new(), &declared.kind);
            keys.extend(declared.parameters.iter().flatten().map(|parameter| &parameter.kind));
            while let TypeName::Mapping(key, value) = last {
                keys.push(key);
                last = value;
            }
            let keys = keys.into_iter().map(|key| self.kind(key)).collect::<Checked<Vec<_>>>()?;
            let (kind, span) = (self.kind(last)?, declared.name.span);
            let is_simple = |kind: &Type| kind.is_number() || *kind == Type::Bool;
            if !keys.iter().all(is_simple) || !(is_simple(&kind) || (keys.is_empty() && kind.is_bytes())) {
                return error(span, "a ghost with such keys or values is not supported");
            }
            let fresh = if declared.is_persistent { Builder::lasting } else { Builder::ghost };
            let has_sum = self.specification.has_sums && !keys.is_empty() && kind.is_integer();
            let (variable, sum) = (fresh(&mut self.out), has_sum.then(|| fresh(&mut self.out)));
            let ghost = Ghost { name: declared.name.text.clone(), variable, keys, kind, sum, span };
            self.havoc_ghost(&ghost, &declared.name.text);
            self.ghosts.push(ghost);
        }
        self.assume_axioms(|_, axiom| !axiom.is_initial)
    }

    pub fn assume_axioms(&mut self, applies: impl Fn(&syntax::Ghost, &syntax::Axiom) -> bool) -> Checked<()> {
        for ghost in &self.specification.ghosts {
            for axiom in ghost.axioms.iter().filter(|axiom| applies(ghost, axiom)) {
                let formula = self.in_frame(Frame::default(), |this| this.formula(&axiom.formula))?;
                self.out.assume(formula);
            }
        }
        Ok(())
    }

    /// Its axioms are not yet assumed.
    pub fn havoc_ghost(&mut self, ghost: &Ghost, label: &str) {
        if ghost.keys.is_empty() {
            let value = self.out.arbitrary(label, &ghost.kind, ghost.span);
            return self.out.assign(ghost.variable, value.single());
        }
        self.out.havoc(ghost.variable, "", Domain::Table, Vec::new());
        if let Some(sum) = ghost.sum {
            let label = if label.is_empty() { String::new() } else { format!("the sum of {label}") };
            self.out.havoc(sum, &label, Domain::Integer, Vec::new());
        }
    }

    pub fn read_ghost(&mut self, ghost: &Ghost, keys: &[Value]) -> Value {
        let value = self.now(Value::new(ghost.kind.clone(), ghost.value(ghost.variable, &singles(keys))));
        if let (Some(sum), Type::Unsigned(_), false) = (ghost.sum, &ghost.kind, self.is_quantified) {
            self.out.assume(value.single().at_most(sum.into()));
        }
        value
    }

    pub fn write_ghost(&mut self, ghost: &Ghost, keys: &[Value], value: Expression) {
        let Some(key) = Expression::key(&singles(keys)) else {
            return self.out.assign(ghost.variable, value);
        };
        if let Some(sum) = ghost.sum {
            let old = self.read_ghost(ghost, keys).single();
            self.out.assign(sum, Expression::from(sum).plus(value.clone()).minus(old));
        }
        let entry = if ghost.kind == Type::Bool { value.flag() } else { value };
        self.out.assign(ghost.variable, Operator::WithEntry.of([ghost.variable.into(), key, entry]));
    }

    pub fn sum(
        &mut self,
        quantifier: Quantifier,
        variables: &[Parameter],
        body: &syntax::Expression,
    ) -> Checked<Value> {
        let (mut indices, mut owner) = (Vec::new(), body);
        while let Form::Index(inner, Some(index)) = &*owner.form {
            indices.push(index.as_name());
            owner = inner;
        }
        let Term::Ghost(ghost @ Ghost { sum: Some(sum), .. }, _) = self.term(owner)? else {
            return error(body.span, "only the entries of a ghost mapping of integers can be summed");
        };
        indices.reverse();
        let mut is_total = indices.len() == ghost.keys.len() && variables.len() == indices.len();
        for Parameter { kind, name, .. } in variables {
            let position =
                indices.iter().position(|index| *index == name.as_ref().map(|name| name.text.as_str()));
            is_total &= position.and_then(|at| ghost.keys.get(at)) == Some(&self.kind(kind)?);
        }
        if !is_total {
            self.out.refuse("a sum over only some of the keys", body.span);
        }
        if quantifier == Quantifier::UnsignedSum && !matches!(ghost.kind, Type::Unsigned(_)) {
            self.out.refuse("`usum` of a mapping whose values are not of an unsigned type", body.span);
        }
        Ok(self.now(Value::new(Type::Integer, sum.into())))
    }

    /// Whether two copies of storage, of the balances or of a ghost agree.
    pub fn are_same(&mut self, original: Option<Variable>, a: Variable, b: Variable) -> Expression {
        let ghost = self.ghosts.iter().find(|ghost| Some(ghost.variable) == original).cloned();
        if original.is_some() && self.ghosts.iter().any(|ghost| ghost.sum == original) {
            return Expression::Truth(true);
        }
        let kinds = ghost.as_ref().map_or_else(|| vec![Type::WORD], |ghost| ghost.keys.clone());
        let bound: Vec<_> =
            kinds.into_iter().map(|kind| (Expression::from(self.out.local()), kind)).collect();
        let key = |(variable, kind): &(Expression, Type)| {
            if *kind == Type::Bool { kind.read(variable.clone()) } else { variable.clone() }
        };
        let keys: Vec<_> = bound.iter().map(key).collect();
        let value = |copy| match &ghost {
            Some(ghost) => ghost.value(copy, &keys),
            None => Expression::from(copy).slot(keys[0].clone()),
        };
        bound
            .into_iter()
            .rfold(value(a).equals(value(b)), |body, (variable, kind)| body.for_all(variable, &kind))
    }
}
