//! The left side of a lemma or a claim as a term, and what it says besides: that each `#as` variable is the
//! part that it names, and that the parts of a set share no element.

use kcore::{Claim, ClaimKind, Hook, Id, Symbol, SymbolKind};

use super::build::Terms;
use super::{Halting, Rewriter};
use crate::algebra::Substitution;
use crate::term::Term;

/// A lemma's left side, ready to be matched.
pub(super) struct LeftSide {
    /// In the normal form that the terms it is meant for have. Its root is not evaluated.
    pub pattern: Term,
    /// Where it has a value and is a match.
    pub domain: Term,
    /// Each `#as` variable, with the part that it names.
    pub aliases: Vec<(Term, Term)>,
}

impl Rewriter<'_> {
    pub(super) fn left_side(&mut self, left: &kcore::Term, variables: &[Term]) -> Halting<LeftSide> {
        let (pattern, domain) = self.with_domain(|this| match &unnamed(left) {
            kcore::Term::Apply(symbol, arguments) if !this.rules.equations(*symbol).is_empty() => {
                let mut built = Terms::new();
                this.build_arguments(*symbol, arguments, variables, &mut built)?;
                Ok(this.algebra.call(*symbol, &built))
            }
            left => this.build(left, variables),
        })?;
        // A lemma is matched as a whole, whichever symbols it is made of.
        let mut parts = Vec::new();
        left.walk(&mut |part| parts.push(part));
        let implied = self.implied_by(&parts, variables)?;
        let domain = self.algebra.and(&domain, &implied);
        Ok(LeftSide { pattern, domain, aliases: self.aliases(&parts, variables)? })
    }

    /// Whether normalising has removed a call of a partial function from below the root of a left side. The
    /// pattern would then match where that call has no value.
    pub(super) fn loses_call(
        &mut self,
        left: &kcore::Term,
        pattern: &Term,
        variables: &[Term],
    ) -> Halting<bool> {
        let mut calls = Vec::new();
        left.walk(&mut |part| {
            let is_call = matches!(part, kcore::Term::Apply(symbol, _) if self.signature().symbols[*symbol].hook().is_none());
            calls.extend((is_call && !std::ptr::eq(part, left)).then_some(part));
        });
        for call in calls {
            let built = self.part(call, variables)?;
            if !self.partial_calls(&built).iter().all(|call| pattern.contains(call)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What the left side of a claim says of its variables. Only the parts that are matched say anything:
    /// below a function, sets are joined as a run joins them.
    pub(crate) fn implied_by_claim(&mut self, claim: &Claim, variables: &[Term]) -> Halting<Term> {
        let (mut parts, mut pending) = (Vec::new(), vec![&claim.left]);
        while let Some(part) = pending.pop() {
            match part {
                kcore::Term::As(inner, _) => pending.push(inner),
                kcore::Term::Apply(symbol, arguments) => {
                    let is_call = claim.kind == ClaimKind::Functional && parts.is_empty();
                    pending.extend(matched(&self.signature().symbols[*symbol], arguments, is_call));
                }
                kcore::Term::Variable(_) | kcore::Term::Literal(_) => {}
            }
            parts.push(part);
        }
        self.implied_by(&parts, variables)
    }

    fn implied_by(&mut self, parts: &[&kcore::Term], variables: &[Term]) -> Halting<Term> {
        let aliases = self.aliases(parts, variables)?;
        let mut conditions: Vec<_> =
            aliases.iter().map(|(variable, part)| self.algebra.equal(variable, part)).collect();
        for part in parts {
            if let kcore::Term::Apply(symbol, sets) = part
                && let (Some(Hook::SetConcat), [left, right]) =
                    (self.signature().symbols[*symbol].hook(), &sets[..])
            {
                let (left, right) = (self.part(left, variables)?, self.part(right, variables)?);
                conditions.push(self.algebra.plain().disjoint(&left, &right));
            }
        }
        Ok(self.algebra.all(conditions))
    }

    fn aliases(&mut self, parts: &[&kcore::Term], variables: &[Term]) -> Halting<Vec<(Term, Term)>> {
        let mut aliases = Vec::new();
        for part in parts {
            if let kcore::Term::As(inner, variable) = part {
                aliases.push((variables[variable.index()].clone(), self.part(inner, variables)?));
            }
        }
        Ok(aliases)
    }

    /// Whether it has a value is asked of the whole left side.
    fn part(&mut self, part: &kcore::Term, variables: &[Term]) -> Halting<Term> {
        Ok(self.with_domain(|this| this.build(&unnamed(part), variables))?.0)
    }

    /// Gives each `#as` variable the part that it names, if the match has found all of that part.
    pub(super) fn bind_aliases(&self, aliases: &[(Term, Term)], substitution: &mut Substitution) {
        for (variable, part) in aliases {
            if part.variables().iter().all(|inner| substitution.contains_key(inner)) {
                let value = self.algebra.plain().substitute(part, substitution);
                if self.signature().is_subsort(value.sort(), variable.sort()) {
                    substitution.entry(variable.clone()).or_insert(value);
                }
            }
        }
    }
}

/// The arguments of a pattern that are patterns too. The key of a map and the element of a set are evaluated.
fn matched<'p>(symbol: &Symbol, arguments: &'p [kcore::Term], is_call: bool) -> &'p [kcore::Term] {
    match symbol.kind {
        SymbolKind::Constructor | SymbolKind::Anywhere => arguments,
        SymbolKind::Function { .. } if is_call => arguments,
        SymbolKind::Builtin(Hook::MapConcat | Hook::SetConcat | Hook::ListConcat | Hook::ListElement) => {
            arguments
        }
        SymbolKind::Builtin(Hook::MapElement) => &arguments[1..],
        _ => &[],
    }
}

/// The pattern without its `#as` variables.
fn unnamed(pattern: &kcore::Term) -> kcore::Term {
    match pattern {
        kcore::Term::As(inner, _) => unnamed(inner),
        kcore::Term::Apply(symbol, arguments) => {
            kcore::Term::Apply(*symbol, arguments.iter().map(unnamed).collect())
        }
        kcore::Term::Variable(_) | kcore::Term::Literal(_) => pattern.clone(),
    }
}
