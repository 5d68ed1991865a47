//! Constructors, their fields, and tests of heads and sorts.

use itertools::Itertools;
use kcore::{Domain, Hook, SortId, SymbolId};
use z3::ast::{Bool, Dynamic};

use super::{Encoder, grow, is_value};
use crate::smt::universe::{Kind, Shape};
use crate::term::{Operator, Term};

impl Encoder<'_> {
    pub(super) fn structure(&mut self, term: &Term) -> Option<Dynamic> {
        let kind = self.kind(term.sort());
        Some(match (term.operator(), term.arguments()) {
            _ if term.as_bool().is_some() => Bool::from_bool(term.is_true()).into(),
            (Operator::Constructor(head), fields) if kind == Kind::Boxed => {
                let fields = fields.iter().map(|field| self.boxed(field)).collect_vec();
                let node = self.universe.node(&self.universe.rank(head), &fields);
                self.fact(is_value(&node));
                node
            }
            (Operator::HasHead(head), [subject]) if !matches!(head, SymbolId::TRUE | SymbolId::FALSE) => {
                let subject = self.boxed(subject);
                self.unfold(&subject, head);
                self.has_head(&subject, head).into()
            }
            (Operator::HasSort(sort), [subject]) => {
                let subject = self.boxed(subject);
                self.has_sort(&subject, sort).into()
            }
            (Operator::Field(head, index), [subject]) => {
                let subject = self.boxed(subject);
                let field = self.unfold(&subject, head).into_iter().nth(index.into())?;
                self.convert(
                    field,
                    self.kind(self.signature.symbols[head].arguments[usize::from(index)]),
                    kind,
                )
            }
            (Operator::Cast, [subject]) => {
                let subject = self.boxed(subject);
                let cast = self.apply(
                    &format!("cast {}", term.sort().0),
                    std::slice::from_ref(&subject),
                    term.sort(),
                );
                self.fact(
                    self.has_sort(&subject, term.sort())
                        .implies(subject.eq(self.universe.boxed(&cast, kind))),
                );
                cast
            }
            _ => return None,
        })
    }

    pub(super) fn has_head(&self, value: &Dynamic, symbol: SymbolId) -> Bool {
        self.universe.has_head(value, |head| head.symbol == Some(symbol))
    }

    pub(super) fn has_sort(&self, value: &Dynamic, sort: SortId) -> Bool {
        self.universe.has_head(value, |head| self.signature.is_subsort(head.sort, sort))
    }

    /// The fields that `subject` has if it has this head or an overload of it, each as its sort is represented.
    fn unfold(&mut self, subject: &Dynamic, head: SymbolId) -> Vec<Dynamic> {
        let (mut fields, mut boxed) = (Vec::new(), Vec::new());
        for (index, sort) in self.signature.symbols[head].arguments.iter().enumerate() {
            let field =
                self.apply(&format!("field {} {index}", head.0), std::slice::from_ref(subject), *sort);
            boxed.push(self.convert(field.clone(), self.kind(*sort), Kind::Boxed));
            fields.push(field);
        }
        for head in
            self.signature.symbols[head].overloads.iter().chain([&head]).filter(|_| !fields.is_empty())
        {
            let node = self.universe.node(&self.universe.rank(*head), &boxed);
            self.fact(self.has_head(subject, *head).implies(subject.eq(node)));
        }
        fields
    }

    /// Makes the solver choose all the parts that `subject` has if it is shaped like the ground `value`.
    pub(super) fn unfold_like(&mut self, subject: &Dynamic, value: &Term) {
        let Some(head) = value.head() else { return };
        match self.domain(head) {
            Some(domain @ (Domain::Bytes | Domain::String | Domain::List)) => {
                let length = self.algebra.plain().size(value).as_small_int().unwrap_or_default();
                self.unfold_sequence(subject, domain, length as usize);
            }
            Some(_) => {}
            None => {
                let sorts = &self.signature.symbols[head].arguments;
                for ((field, part), sort) in
                    self.unfold(subject, head).iter().zip(value.arguments()).zip(sorts)
                {
                    if self.kind(*sort) == Kind::Boxed {
                        grow(|| self.unfold_like(field, part));
                    }
                }
            }
        }
    }

    pub(super) fn append(&mut self, term: &Term, hook: Hook) -> Option<Dynamic> {
        let (Hook::KAppend, [front, back]) = (hook, term.arguments()) else { return None };
        let [front, back, empty] = [front, back, &Term::EMPTY].map(|sequence| self.boxed(sequence));
        let joined = self.uninterpreted(term);
        let first = |sequence| self.universe.part(sequence, Shape::Node, 1);
        let starts_alike = joined.ne(&empty) & first(&joined).eq(first(&front));
        self.fact(front.eq(&empty).ite(&joined.eq(&back), &(starts_alike & joined.ne(&back))));
        self.fact(back.eq(empty).iff(joined.eq(front)));
        Some(joined)
    }
}
