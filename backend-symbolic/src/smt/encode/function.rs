//! The functions of a definition. Z3 does not see their equations.

use itertools::Itertools;
use kcore::{Logic, Smt, SortId, SymbolId, SymbolKind};
use z3::ast::{Ast, Bool, Dynamic};

use super::{Encoder, hook, references};
use crate::smt::universe::{Kind, function, measure, predicate};
use crate::term::{Operator, Term};

const PARTIAL: SymbolKind = SymbolKind::Function { total: false };

impl Encoder<'_> {
    pub(super) fn call(&mut self, term: &Term, id: SymbolId) -> Dynamic {
        let symbol = &self.signature.symbols[id];
        match (symbol.hints.logic, term.arguments()) {
            (Some(logic @ (Logic::Exists | Logic::Forall)), [variable, body])
                if variable.as_variable().is_some() =>
            {
                return self.quantifier(logic, variable, body).into();
            }
            // These depend on more than the values of their arguments.
            (Some(_), _) => return self.opaque(term, "logic", term.sort()),
            (None, _) => {}
        }
        let arguments = self.arguments(id, term.arguments());
        let kind = self.kind(symbol.sort);
        let value = self.apply(&format!("call {}", id.0), &arguments, symbol.sort);
        if let Some(Smt::Interpreted(text)) = &symbol.hints.smt
            && let Some(meaning) =
                hook::interpret(text, &arguments).filter(|it| it.get_sort() == value.get_sort())
        {
            self.fact(value.eq(meaning));
        }
        if symbol.hints.injective {
            self.invert(id, &arguments, &value);
        }
        if symbol.kind == SymbolKind::Anywhere && kind == Kind::Boxed && self.algebra.is_only_overloaded(id) {
            self.overload(term, id, &value);
        }
        let value = self.convert(value, kind, self.kind(term.sort()));
        if term.sort() == symbol.sort { value } else { self.sorted(value, term.sort()) }
    }

    pub(super) fn returns(&mut self, id: SymbolId, arguments: &[Term]) -> Bool {
        let arguments = self.arguments(id, arguments);
        returns(id, &arguments)
    }

    /// That the partial calls on which the value of a term depends are made. Nothing follows from a call being made
    /// but the lemmas about it, which may well contradict one another where it has no value.
    pub(super) fn has_value(&mut self, term: &Term) -> Bool {
        let signature = self.signature;
        let is_logic = |term: &Term| matches!(term.operator(), Operator::Call(id) if signature.symbols[id].hints.logic.is_some());
        let plain = |term: &Term| (!term.has_call() || is_logic(term)).then_some(None);
        let made = term.fold(plain, |term, members: &mut [Option<Bool>]| {
            let member = |index: usize| members[index].clone().unwrap_or_else(|| Bool::from_bool(true));
            let all = Bool::and(&members.iter().flatten().collect_vec());
            match (term.operator(), term.arguments()) {
                (Operator::Call(id), arguments) if signature.symbols[id].kind == PARTIAL => Some(
                    all & predicate(&format!("made {}", id.0), &references(&self.arguments(id, arguments))),
                ),
                _ if members.iter().all(Option::is_none) => None,
                (Operator::If, [condition, ..]) => {
                    Some(member(0) & self.truth(condition).ite(&member(1), &member(2)))
                }
                (Operator::And, parts) => {
                    let settles =
                        parts.iter().enumerate().map(|(index, part)| member(index) & !self.truth(part));
                    Some(all | Bool::or(&settles.collect_vec()))
                }
                _ => Some(all),
            }
        });
        made.unwrap_or_else(|| Bool::from_bool(true))
    }

    /// Each as its declared sort is represented, so that all calls of a symbol apply one function.
    fn arguments(&mut self, id: SymbolId, arguments: &[Term]) -> Vec<Dynamic> {
        let sorts: &[SortId] = &self.signature.symbols[id].arguments;
        arguments.iter().zip(sorts).map(|(argument, sort)| self.at(argument, self.kind(*sort))).collect()
    }

    fn invert(&mut self, id: SymbolId, arguments: &[Dynamic], value: &Dynamic) {
        let is_total = self.signature.symbols[id].kind != PARTIAL;
        let is_defined = if is_total { Bool::from_bool(true) } else { returns(id, arguments) };
        for (index, argument) in arguments.iter().enumerate() {
            let inverse = function(&format!("inverse {} {index}", id.0), &[value], &argument.get_sort());
            self.fact(is_defined.implies(inverse.eq(argument)));
        }
    }

    /// The call has its arguments as its fields, and the symbol or one of its overloads as its head.
    fn overload(&mut self, term: &Term, id: SymbolId, value: &Dynamic) {
        let fields = term.arguments().iter().map(|field| self.boxed(field)).collect_vec();
        let rank = measure(&format!("overload {}", id.0), &references(&fields));
        let heads = self.signature.symbols[id].overloads.iter().chain([&id]);
        self.fact(Bool::or(&heads.map(|head| rank.eq(self.universe.rank(*head))).collect_vec()));
        self.fact(value.eq(self.universe.node(&rank, &fields)));
    }
}

fn returns(id: SymbolId, arguments: &[Dynamic]) -> Bool {
    predicate(&format!("returns {}", id.0), &references(arguments))
}
