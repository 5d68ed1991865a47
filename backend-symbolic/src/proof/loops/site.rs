//! Reasons about terms in one state, which has come from the first visit to a loop.

use kcore::{Hook, SortId};

use crate::algebra::{Algebra, Substitution};
use crate::condition::PathCondition;
use crate::rewrite::{Rewriter, State};
use crate::term::Term;

pub struct Site<'s, 'r> {
    pub rewriter: &'s mut Rewriter<'r>,
    pub path: PathCondition,
    /// What the variables of the first visit, and those of a template, have been narrowed to since.
    pub narrowing: Substitution,
}

impl<'s, 'r> Site<'s, 'r> {
    pub fn new(rewriter: &'s mut Rewriter<'r>, entry: &State, state: &State) -> Site<'s, 'r> {
        let (scope, mut narrowing) = (rewriter.algebra.plain(), Substitution::default());
        for later in state.narrowings.iter().skip(entry.narrowings.len()) {
            narrowing.values_mut().for_each(|value| *value = scope.substitute(value, later));
            narrowing.extend(later.iter().map(|(variable, value)| (variable.clone(), value.clone())));
        }
        Site { rewriter, path: state.path.clone(), narrowing }
    }

    pub fn algebra(&self) -> Algebra {
        self.rewriter.algebra.clone()
    }

    /// The machine integer that byte strings are read as, with its size in bytes.
    pub fn word(&self) -> Option<(SortId, usize)> {
        let sort = self.rewriter.rules.word()?;
        Some((sort, self.rewriter.algebra.width(sort) / 8)).filter(|(_, size)| *size > 0)
    }

    /// The part of this state in which `formula` holds.
    pub fn supposing(&mut self, formula: &Term) -> Site<'_, 'r> {
        let mut path = self.path.clone();
        path.assume(&self.rewriter.algebra, formula);
        Site { rewriter: self.rewriter, path, narrowing: self.narrowing.clone() }
    }

    pub fn entails(&mut self, formula: &Term) -> bool {
        formula.is_true() || self.path.is_false() || self.rewriter.solver.entails(&self.path, formula)
    }

    pub fn is_at_most(&mut self, left: &Term, right: &Term) -> bool {
        self.entails(&self.rewriter.algebra.at_most(left, right))
    }

    pub fn are_equal(&mut self, left: &Term, right: &Term) -> bool {
        self.entails(&self.rewriter.algebra.equal(left, right))
    }

    /// What a term of the first visit has become.
    pub fn narrowed(&self, term: &Term) -> Term {
        match self.narrowing.is_empty() {
            true => term.clone(),
            false => self.rewriter.algebra.plain().substitute(term, &self.narrowing),
        }
    }

    /// Substitutes, simplifies with what is plain, and evaluates calls where their results certainly have values.
    pub fn instance(&mut self, term: &Term, values: &Substitution) -> Term {
        let algebra = self.algebra();
        let instance = algebra.under(&self.path.oracle(&algebra)).substitute(term, values);
        self.evaluated(instance)
    }

    /// The same, asking the solver which writes a read sees.
    pub fn thorough_instance(&mut self, term: &Term, values: &Substitution) -> Term {
        let algebra = self.algebra();
        let oracle = self.path.thorough_oracle(&algebra, &mut self.rewriter.solver);
        let instance = algebra.under(&oracle).substitute(term, values);
        drop(oracle);
        self.evaluated(instance)
    }

    fn evaluated(&mut self, term: Term) -> Term {
        if !term.has_call() {
            return term;
        }
        self.rewriter.enter(&self.path);
        match self.rewriter.with_domain(|this| this.instantiate(&term, &Substitution::default())) {
            Ok((value, domain)) if self.entails(&domain) => value,
            _ => term,
        }
    }

    /// A total builtin, simplified with what is plain.
    pub fn apply(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Term {
        let algebra = &self.rewriter.algebra;
        algebra.under(&self.path.oracle(algebra)).builtin(hook, sort, arguments).term
    }

    /// `None` unless it is certainly in range.
    pub fn slice(&mut self, bytes: &Term, start: &Term, end: &Term) -> Option<Term> {
        let algebra = self.algebra();
        let oracle = self.path.thorough_oracle(&algebra, &mut self.rewriter.solver);
        let arguments = [bytes, start, end].map(Term::clone);
        let slice = algebra.under(&oracle).builtin(Hook::BytesSubstr, bytes.sort(), &arguments);
        drop(oracle);
        self.entails(&slice.defined).then_some(slice.term)
    }

    pub fn has_key(&mut self, map: &Term, key: &Term) -> Term {
        let algebra = self.algebra();
        let oracle = self.path.thorough_oracle(&algebra, &mut self.rewriter.solver);
        algebra.under(&oracle).has_key(map, key)
    }
}
