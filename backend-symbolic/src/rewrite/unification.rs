//! The functions of the standard module `UNIFICATION`, which look at the unknowns in a term.

use kcore::{Diagnostic, SortId, SymbolId, Unification, Value};

use super::{Halt, Halting, Rewriter};
use crate::algebra::Substitution;
use crate::term::{Entries, Name, Term};

/// The sort of the tokens that name unknowns.
const NAMES: &str = "MetaVariable";

impl Rewriter<'_> {
    pub(super) fn unification(
        &mut self,
        symbol: SymbolId,
        function: Unification,
        arguments: &[Term],
    ) -> Halting<Term> {
        if !self.is_run() {
            return Err(self.refusal(symbol, "looks at unknowns, which a proof cannot do"));
        }
        let names =
            self.signature().find_sort(NAMES).filter(|&sort| self.signature().sorts[sort].head.is_some());
        let names = names.ok_or_else(|| self.refusal(symbol, "needs the standard module `UNIFICATION`"))?;
        let (nothing, scope) = (Term::default(), self.algebra.plain());
        let name = |unknown: &Term| self.name_of(unknown, names);
        Ok(match (function, arguments) {
            (Unification::Unifiable, [left, right]) => self.are_unifiable(left, right).into(),
            (Unification::Variables, [term]) => {
                self.keyed(SortId::SET, term, |unknown| (unknown.clone(), nothing.clone()))
            }
            (Unification::MetaVariables, [term]) => {
                self.keyed(SortId::SET, term, |unknown| (name(unknown), nothing.clone()))
            }
            (Unification::VariablesMap, [term]) => {
                self.keyed(SortId::MAP, term, |unknown| (name(unknown), unknown.clone()))
            }
            (Unification::RenameVariables, [term]) => {
                let renamed = |old: Term| (old.clone(), self.fresh_like(&old, old.sort()));
                scope.substitute(term, &term.variables().into_iter().map(renamed).collect())
            }
            (Unification::Freeze, [term, others]) => {
                let (mut frozen, kept) = (term.variables(), others.variables());
                frozen.retain(|unknown| !kept.contains(unknown));
                if let Some(misfit) = frozen.iter().find(|it| !self.signature().is_subsort(names, it.sort()))
                {
                    let sort = &self.signature().sorts[misfit.sort()].name;
                    return Err(self.refusal(symbol, &format!("needs `syntax {sort} ::= {NAMES}`")));
                }
                scope.substitute(term, &frozen.iter().map(|it| (it.clone(), name(it))).collect())
            }
            (Unification::Thaw, [term, chosen]) => (self.thaw(term, chosen, names))
                .ok_or_else(|| self.refusal(symbol, "needs a known set of the names of unknowns"))?,
            _ => return Err(self.refusal(symbol, "does not have the arguments of its hook")),
        })
    }

    fn refusal(&self, symbol: SymbolId, reason: &str) -> Halt {
        let name = &self.signature().symbols[symbol].name;
        let name = name.split('(').next().unwrap_or(name);
        self.blame(Diagnostic::error(format!("`{name}` {reason}"))).into()
    }

    /// What solving for unknowns leaves, such as an equation of sums, goes to the solver. As with a branch of a
    /// search, the answer is no only if that shows it.
    fn are_unifiable(&mut self, left: &Term, right: &Term) -> bool {
        let mut formula = self.algebra.equal(left, right);
        loop {
            let solution = self.solve(&formula, |_| true);
            let rest = self.algebra.plain().substitute(&formula, &solution);
            if rest == formula {
                return self.decide(&rest) != Some(false);
            }
            formula = rest;
        }
    }

    /// The map or set with an entry for each unknown of `term`.
    fn keyed(&self, sort: SortId, term: &Term, entry: impl Fn(&Term) -> (Term, Term)) -> Term {
        let mut entries = Entries::default();
        term.variables().iter().map(entry).for_each(|(key, value)| entries.insert(&key, &value));
        self.algebra.table(sort, entries)
    }

    /// `X:Term`, or `X'7:Term` for a fresh unknown.
    fn name_of(&self, unknown: &Term, names: SortId) -> Term {
        let sorts = &self.signature().sorts;
        let stem = unknown.as_variable().map_or(String::new(), |Name { text, serial }| match serial {
            0 => text.to_string(),
            _ => format!("{text}'{serial}"),
        });
        let head = sorts[names].head.unwrap_or(SymbolId::STRING);
        Term::literal(Value::token(head, &format!("{stem}:{}", sorts[unknown.sort()].name)), names)
    }

    /// `None` unless `chosen` is a set of names.
    fn thaw(&self, term: &Term, chosen: &Term, names: SortId) -> Option<Term> {
        let renewed = |name: &Term| {
            let (stem, sort) =
                name.as_literal().filter(|_| name.sort() == names)?.token_text()?.rsplit_once(':')?;
            let stem = stem.split('\'').next()?;
            Some((name.clone(), self.algebra.fresh(stem, self.signature().find_sort(sort)?)))
        };
        let fresh: Substitution = chosen.as_entries()?.keys().map(renewed).collect::<Option<_>>()?;
        let replaced = |part: &Term| match part.as_variable() {
            Some(_) => fresh.get(&self.name_of(part, names)).cloned(),
            None => fresh.get(part).cloned(),
        };
        Some(term.fold(replaced, |part, members| self.algebra.plain().rebuild(part, members)))
    }
}
