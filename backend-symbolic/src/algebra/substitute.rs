//! Putting other terms into a term, and normalising it again.

use rustc_hash::FxHashMap;

use super::Scope;
use super::polynomial::Polynomial;
use crate::term::{Operator, Term};

/// Replaces variables, or any other terms that are not ground, all at once.
pub type Substitution = FxHashMap<Term, Term>;

impl Scope<'_> {
    /// The root of `term` over other [members](Term::members), normalised.
    pub fn rebuild(&self, term: &Term, members: &[Term]) -> Term {
        let sort = term.sort();
        match (term.operator(), members) {
            (Operator::Constructor(symbol), _) => self.construct(symbol, members),
            (Operator::Call(symbol), _) => {
                self.resolved_overload(symbol, members).unwrap_or_else(|| self.call(symbol, members))
            }
            (Operator::Returns(symbol), _) => self.returns(symbol, members),
            (Operator::Builtin(hook), _) => self.builtin(hook, sort, members).term,
            (Operator::Defined(hook, sort), _) => self.defined(hook, sort, members),
            (Operator::Sum, [constant, pairs @ ..]) => {
                let mut sum = Polynomial::of(constant);
                pairs
                    .chunks_exact(2)
                    .for_each(|pair| sum.add(&pair[0].as_int().unwrap_or_default(), &pair[1]));
                self.sum(self.rejoined(sum))
            }
            (Operator::Product, _) => {
                members.iter().fold(Term::int(1), |product, factor| self.multiply(&product, factor))
            }
            (Operator::AtMost, [left, right]) => self.at_most(left, right),
            (Operator::Equal, [left, right]) => {
                let undone = right.as_int().and_then(|_| self.sum_undoes_product(left, right));
                undone.unwrap_or_else(|| self.equal(left, right))
            }
            (Operator::Not, [formula]) => self.not(formula),
            (Operator::And, _) => self.all(members.iter().cloned()),
            (Operator::If, [condition, then, otherwise]) => {
                self.if_then_else(&self.settle(condition.clone()), then, otherwise)
            }
            (Operator::HasHead(head), [subject]) => self.has_head(subject, head),
            (Operator::HasSort(sort), [subject]) => self.has_sort(subject, sort),
            (Operator::Field(head, index), [subject]) => self.field(subject, head, index.into()),
            (Operator::Cast, [subject]) => self.cast(subject, sort),
            (Operator::Entries(_), _) => {
                self.table(sort, members.chunks_exact(2).map(|pair| (&pair[0], &pair[1])).collect())
            }
            (Operator::Union, _) => self.union(sort, members),
            (Operator::Items(_), _) => self.list(sort, members.iter().cloned()),
            (Operator::Concat, _) => self.concatenate(sort, members),
            _ => term.clone(),
        }
    }

    pub fn substitute(&self, term: &Term, substitution: &Substitution) -> Term {
        term.fold(
            |term| if term.is_ground() { Some(term.clone()) } else { substitution.get(term).cloned() },
            |term, members| {
                if term.members().eq(&*members) { term.clone() } else { self.rebuild(term, members) }
            },
        )
    }
}
