//! Ghost variables, mappings and functions, with their axioms.

use kcore::Span;

use super::lowering::{Checked, Frame, Lowering, error};
use super::sums::{Sums, Survey};
use super::syntax::{self, TypeName};
use crate::form::{Builder, Domain, Expression, Operator, Type, Value, Variable};

#[derive(Clone)]
pub struct Ghost {
    pub name: String,
    /// With keys, it holds a table of entries.
    pub variable: Variable,
    pub keys: Vec<Type>,
    /// Whether it is called, and not indexed.
    pub is_function: bool,
    pub kind: Type,
    pub sums: Sums,
    pub span: Span,
}

impl Ghost {
    pub fn is_persistent(&self) -> bool {
        matches!(self.variable, Variable::Lasting(_))
    }

    pub fn variables(&self) -> Vec<Variable> {
        [self.variable].into_iter().chain(self.sums.clone().variables_mut().map(|it| *it)).collect()
    }

    fn value(&self, table: Variable, keys: &[Expression]) -> Expression {
        let Some(key) = Expression::key(keys) else { return table.into() };
        self.kind.of_entry(Operator::Entry.of([table.into(), key]))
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
            let (variable, sums) =
                (fresh(&mut self.out), self.declare_sums(&declared.name.text, &keys, &kind, fresh));
            let (name, is_function) = (declared.name.text.clone(), declared.parameters.is_some());
            let ghost = Ghost { name, variable, keys, is_function, kind, sums, span };
            self.havoc_ghost(&ghost, &declared.name.text);
            self.ghosts.push(ghost);
        }
        self.assume_axioms(|_, axiom| !axiom.is_initial)
    }

    pub fn assume_axioms(&mut self, applies: impl Fn(&syntax::Ghost, &syntax::Axiom) -> bool) -> Checked<()> {
        for ghost in &self.specification.ghosts {
            for axiom in ghost.axioms.iter().filter(|axiom| applies(ghost, axiom)) {
                let formula = self.in_frame(Frame::default(), |this| this.assumption(&axiom.formula))?;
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
        self.havoc_sums(ghost, label);
    }

    /// As it is now.
    pub fn copy_of_ghost(&mut self, ghost: &Ghost) -> Ghost {
        let mut copy = ghost.clone();
        for variable in [&mut copy.variable].into_iter().chain(copy.sums.variables_mut()) {
            *variable = self.out.copy((*variable).into(), Builder::local);
        }
        copy
    }

    pub fn read_ghost(&mut self, ghost: &Ghost, keys: &[Value]) -> Value {
        let value = self.now(Value::new(ghost.kind.clone(), ghost.value(ghost.variable, &singles(keys))));
        if self.is_quantified {
            self.survey(ghost, Survey::Quantifier);
        } else {
            self.count_entry(&ghost.sums, &singles(keys), &value.single());
        }
        value
    }

    pub fn write_ghost(&mut self, ghost: &Ghost, keys: &[Value], value: Expression, span: Span) {
        self.ghost_changes += 1;
        let Some(key) = Expression::key(&singles(keys)) else {
            return self.out.assign(ghost.variable, value);
        };
        if !ghost.sums.is_empty() {
            let old = self.read_ghost(ghost, keys).single();
            self.change_sums(ghost, &singles(keys), [old, value.clone()], span);
        }
        let entry = if ghost.kind == Type::Bool { value.flag() } else { value };
        self.out.assign(ghost.variable, Operator::WithEntry.of([ghost.variable.into(), key, entry]));
    }

    /// Whether two copies of storage, of the balances or of a ghost agree.
    pub fn are_same(&mut self, original: Option<Variable>, a: Variable, b: Variable) -> Expression {
        let ghost = self.ghosts.iter().find(|ghost| Some(ghost.variable) == original).cloned();
        if original.is_some_and(|it| self.ghosts.iter().any(|ghost| ghost.variables()[1..].contains(&it))) {
            return Expression::Truth(true);
        }
        ghost.iter().for_each(|ghost| self.survey(ghost, Survey::Quantifier));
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
