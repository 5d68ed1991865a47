//! Where one rule applies, whatever the others do.

use std::slice;

use kcore::{Id, Rule, RuleId, RuleKind};

use super::program::Program;
use super::walk::{Found, Search};
use super::{Halting, Rewriter};
use crate::term::Term;

/// The decision tree of a single equation or step.
pub(crate) struct Alone(Program);

/// A way in which a rule may match.
pub(crate) struct Guarded {
    /// Where it matches in this way, and its condition holds.
    pub guard: Term,
    /// Where it is known to match in some way.
    pub coverage: Term,
    pub right: kcore::Term,
    /// Those of the variables of `right`.
    pub values: Vec<Term>,
}

/// What a rule matches: the arguments of a call, or the configuration.
pub(crate) fn patterns(rule: &Rule) -> &[kcore::Term] {
    match (rule.kind, &rule.left) {
        (RuleKind::Equation(_), kcore::Term::Apply(_, arguments)) => arguments,
        (_, left) => slice::from_ref(left),
    }
}

impl Rewriter<'_> {
    pub(crate) fn alone(&self, rule: RuleId) -> Halting<Alone> {
        let (theory, heads) = (self.rules.theory, &self.rules.heads);
        Ok(Alone(match theory.rules[rule].kind {
            RuleKind::Equation(symbol) => Program::equations(theory, heads, symbol, &[rule])?,
            _ => Program::steps(theory, heads, &[rule])?,
        }))
    }

    /// The ways in which a rule may match `subjects`, and the condition under which its tests have values.
    pub(crate) fn guards(&mut self, rule: &Alone, subjects: &[Term]) -> Halting<(Vec<Guarded>, Term)> {
        self.with_domain(|this| {
            let mut found = Found::default();
            this.walk(&rule.0, subjects, Search::Every, &mut found)?;
            this.keep_obligations(&mut found, u32::MAX);
            let guarded = found.candidates.into_iter().map(|candidate| Guarded {
                guard: candidate.guard,
                coverage: candidate.coverage,
                right: candidate.action.right.clone(),
                values: candidate.values.into_vec(),
            });
            Ok(guarded.collect())
        })
    }

    /// What the patterns of `rule` match when its variables have `values`. Each `#as` variable gets its part.
    pub(crate) fn subjects(&mut self, rule: &Rule, values: &mut [Term]) -> Halting<Vec<Term>> {
        let mut names = Vec::new();
        rule.left.walk(&mut |part| {
            if let kcore::Term::As(inner, name) = part {
                names.push((&**inner, *name));
            }
        });
        for (part, name) in names.into_iter().rev() {
            values[name.index()] = self.build(part, &*values)?;
        }
        patterns(rule).iter().map(|pattern| self.build(pattern, &*values)).collect()
    }
}
