//! The value of a term, given those of its variables. It uses only the builtins themselves, so it is the
//! reference for every normal form.

use kcore::{Hook, SortId, Value};

use super::Algebra;
use super::apply::is_exhaustion;
use crate::term::{Operator, Term};

impl Algebra {
    /// `interpret` gives the value of a variable, or of a call or [`Operator::Returns`] on these arguments.
    /// `None` if the result depends on one that it does not give, or on an operator outside its domain.
    pub fn evaluate(
        &self,
        term: &Term,
        interpret: &mut dyn FnMut(&Term, &[Value]) -> Option<Value>,
    ) -> Option<Value> {
        let truth = |value: &Option<Value>| value.as_ref().and_then(Value::as_bool);
        term.fold(
            |term| term.to_value().map(Some),
            |term, members| match (term.operator(), members) {
                (Operator::If, [condition, then, otherwise]) => {
                    if truth(condition)? { then } else { otherwise }.take()
                }
                (Operator::And, members) if members.iter().any(|member| truth(member) == Some(false)) => {
                    Some(false.into())
                }
                (operator, members) => {
                    let values: Vec<Value> = members.iter_mut().map(Option::take).collect::<Option<_>>()?;
                    match operator {
                        Operator::Variable | Operator::Call(_) | Operator::Returns(_) => {
                            interpret(term, &values)
                        }
                        _ => self.evaluate_root(term, values),
                    }
                }
            },
        )
    }

    fn evaluate_root(&self, term: &Term, mut values: Vec<Value>) -> Option<Value> {
        let (signature, sort) = (self.signature(), term.sort());
        let run = |hook, left, right| self.run_hook(hook, sort, &mut [left, right]).ok();
        let reduce = |hook, values: Vec<Value>| {
            values.into_iter().map(Some).reduce(|left, right| run(hook, left?, right?))?
        };
        let is_of_sort =
            |value: &Value, sort: SortId| signature.is_subsort(signature.symbols[value.head()].sort, sort);
        match (term.operator(), &mut values[..]) {
            (Operator::Builtin(hook), arguments) => self.run_hook(hook, sort, arguments).ok(),
            (Operator::Defined(hook, sort), arguments) => match self.run_hook(hook, sort, arguments) {
                Err(reason) if is_exhaustion(reason) => None,
                outcome => Some(outcome.is_ok().into()),
            },
            (Operator::Sum, [constant, pairs @ ..]) => {
                pairs.chunks_exact(2).try_fold(constant.clone(), |sum, pair| {
                    run(Hook::IntAdd, sum, run(Hook::IntMul, pair[0].clone(), pair[1].clone())?)
                })
            }
            (Operator::Product, _) => reduce(Hook::IntMul, values),
            (Operator::AtMost, _) => reduce(Hook::IntLe, values),
            (Operator::Equal, _) => reduce(Hook::KequalEq, values),
            (Operator::And, _) => reduce(Hook::BoolAnd, values),
            (Operator::Union | Operator::Concat, _) => reduce(self.plain().concatenation_hook(sort), values),
            (Operator::Not, [formula]) => Some((!formula.as_bool()?).into()),
            (Operator::HasHead(head), [subject]) => Some((subject.head() == head).into()),
            (Operator::HasSort(sort), [subject]) => Some(is_of_sort(subject, sort).into()),
            (Operator::Field(head, index), [subject]) => subject
                .fields()
                .get(usize::from(index))
                .filter(|_| self.is_overload(subject.head(), head))
                .cloned(),
            (Operator::Cast, [subject]) => is_of_sort(subject, sort).then(|| subject.clone()),
            (Operator::Entries(_), _) if !self.is_set(sort) => {
                let size = values.len() / 2;
                term.assemble(values.into_iter()).filter(|map| map.as_map().len() == size)
            }
            _ => term.assemble(values.into_iter()),
        }
    }
}
