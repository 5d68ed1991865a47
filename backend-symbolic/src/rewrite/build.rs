//! Evaluates the terms of rules and claims, innermost first, and builtins as lazily as compiled code does.

use kcore::builtin::{Standalone, World};
use kcore::{Diagnostic, Domain, Hook, Id, Logic, SortId, Symbol, SymbolId, SymbolKind, VariableId};
use smallvec::SmallVec;

use super::rules::only_item;
use super::{Halting, Obligation, Purpose, Rewriter};
use crate::algebra::Selection;
use crate::term::{Operator, Term};

static YES: kcore::Term = kcore::Term::Apply(SymbolId::TRUE, Vec::new());
static NO: kcore::Term = kcore::Term::Apply(SymbolId::FALSE, Vec::new());

pub type Terms = SmallVec<[Term; 4]>;

/// Where the variables of a term get their values.
pub trait Environment {
    fn value(&self, rewriter: &Rewriter, variable: VariableId) -> Term;
}

impl Environment for [Term] {
    #[inline]
    fn value(&self, _: &Rewriter, variable: VariableId) -> Term {
        self[variable.index()].clone()
    }
}

/// Whether applying it is no more than evaluating all its arguments first.
pub fn is_strict(symbol: &Symbol) -> bool {
    use Hook::*;
    let is_lazy =
        matches!(symbol.hook(), Some(KequalIte | BoolAnd | BoolAndThen | BoolOr | BoolOrElse | BoolImplies));
    !is_lazy && symbol.hints.logic.is_none()
}

impl Rewriter<'_> {
    #[inline]
    pub fn build<E: Environment + ?Sized>(&mut self, term: &kcore::Term, values: &E) -> Halting<Term> {
        match term {
            kcore::Term::Variable(variable) | kcore::Term::As(_, variable) => {
                Ok(values.value(self, *variable))
            }
            kcore::Term::Literal(literal) => Ok(self.algebra.literal(literal)),
            kcore::Term::Apply(symbol, arguments) => self.build_application(*symbol, arguments, values),
        }
    }

    fn build_application<E: Environment + ?Sized>(
        &mut self,
        id: SymbolId,
        arguments: &[kcore::Term],
        values: &E,
    ) -> Halting<Term> {
        let symbol = &self.signature().symbols[id];
        if symbol.kind == SymbolKind::Constructor {
            return self.build_constructor(id, arguments, values);
        }
        let (yes, no) = (&YES, &NO);
        let [condition, then, otherwise] = match (symbol.kind, arguments) {
            (SymbolKind::Builtin(Hook::KequalIte), [condition, then, otherwise]) => {
                [condition, then, otherwise]
            }
            (SymbolKind::Builtin(Hook::BoolAnd | Hook::BoolAndThen), [a, b]) => [a, b, no],
            (SymbolKind::Builtin(Hook::BoolOr | Hook::BoolOrElse), [a, b]) => [a, yes, b],
            (SymbolKind::Builtin(Hook::BoolImplies), [a, b]) => [a, b, yes],
            (SymbolKind::Builtin(Hook::BoolNot), [a]) => {
                let formula = self.build(a, values)?;
                return match formula.as_bool() {
                    Some(truth) => Ok(Term::from(!truth)),
                    None => self.apply(id, &[formula]),
                };
            }
            _ => {
                if let Some(kcore::Term::Variable(item)) = only_item(arguments)
                    && let Some(accepted) = self.rules.accepted(id)
                    && let Some(head) = self.rules.head(&values.value(self, *item))
                {
                    return Ok(accepted.contains(head).into());
                }
                if let Some(logic) = symbol.hints.logic {
                    return self.logic(id, logic, arguments, values);
                }
                let mut built = Terms::new();
                self.build_arguments(id, arguments, values, &mut built)?;
                return self.apply(id, &built);
            }
        };
        let condition = self.build(condition, values)?;
        let is_worth_asking =
            !condition.is_ground() && [then, otherwise].iter().any(|term| self.calls_in(term));
        match if is_worth_asking { self.decide(&condition) } else { self.quick(&condition) } {
            Some(truth) => self.build(if truth { then } else { otherwise }, values),
            None => self.choice(&condition, |this, truth| {
                let branch = this.build(if truth { then } else { otherwise }, values)?;
                Ok(this.narrowed(branch, symbol.sort))
            }),
        }
    }

    /// Most of what a step builds, so the usual arities keep their arguments in registers.
    #[inline]
    fn build_constructor<E: Environment + ?Sized>(
        &mut self,
        symbol: SymbolId,
        arguments: &[kcore::Term],
        values: &E,
    ) -> Halting<Term> {
        let sorts = &self.signature().symbols[symbol].arguments;
        let mut argument = |index: usize| {
            let argument = self.build(&arguments[index], values)?;
            Halting::Ok(self.narrowed(argument, sorts[index]))
        };
        let built: &[Term] = match arguments.len() {
            0 => &[],
            1 => &[argument(0)?],
            2 => &[argument(0)?, argument(1)?],
            3 => &[argument(0)?, argument(1)?, argument(2)?],
            arity => &(0..arity).map(argument).collect::<Halting<Vec<_>>>()?,
        };
        Ok(self.algebra.construct(symbol, built))
    }

    /// A conditional term, each of whose branches is made where it is taken.
    pub(super) fn choice(
        &mut self,
        condition: &Term,
        mut branch: impl FnMut(&mut Self, bool) -> Halting<Term>,
    ) -> Halting<Term> {
        let then = self.supposing(condition, |this| branch(this, true))?;
        let otherwise = self.supposing(&self.algebra.not(condition), |this| branch(this, false))?;
        self.apply_lemmas(self.algebra.if_then_else(condition, &then, &otherwise))
    }

    fn calls_in(&self, term: &kcore::Term) -> bool {
        let mut found = false;
        term.walk(&mut |part| {
            found |= matches!(part, kcore::Term::Apply(symbol, _) if self.rules.is_recursive(*symbol));
        });
        found
    }

    #[inline]
    pub(super) fn build_arguments<E: Environment + ?Sized>(
        &mut self,
        symbol: SymbolId,
        arguments: &[kcore::Term],
        values: &E,
        built: &mut Terms,
    ) -> Halting<()> {
        for (argument, &sort) in arguments.iter().zip(&self.signature().symbols[symbol].arguments) {
            let argument = self.build(argument, values)?;
            built.push(self.narrowed(argument, sort));
        }
        Ok(())
    }

    /// `term`, which is known to be of this sort though it may not show it.
    #[inline(always)]
    pub(super) fn narrowed(&self, term: Term, sort: SortId) -> Term {
        if term.is_ground() || term.sort() == sort || term.sort() == SortId::K {
            return term;
        }
        self.algebra.cast(&term, sort)
    }

    /// Applies any symbol to evaluated arguments.
    #[inline]
    pub fn apply(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<Term> {
        match self.signature().symbols[symbol].kind {
            SymbolKind::Constructor | SymbolKind::Head(_) => Ok(self.algebra.construct(symbol, arguments)),
            SymbolKind::Anywhere | SymbolKind::Function { .. } => self.call(symbol, arguments),
            SymbolKind::Builtin(hook) => self.builtin(symbol, hook, arguments),
        }
    }

    fn builtin(&mut self, symbol: SymbolId, hook: Hook, arguments: &[Term]) -> Halting<Term> {
        self.check_size(hook, arguments)?;
        // Which key or offset is meant decides the shape of the result, so that is worth the solver's time.
        let is_indexed = |argument: &Term| {
            matches!(
                self.signature().domain(argument.sort()),
                Some(Domain::Map | Domain::Set | Domain::List | Domain::Bytes)
            )
        };
        let result = if arguments.iter().any(is_indexed) {
            let oracle = self.path.thorough_oracle(&self.algebra, &mut self.solver);
            self.algebra.under(&oracle).apply(symbol, arguments)
        } else {
            self.algebra.under(&self.path.oracle(&self.algebra)).apply(symbol, arguments)
        };
        let Some(result) = result else { return self.effect(symbol, hook, arguments) };
        if self.algebra.is_ideal(hook) && !result.term.is_ground() {
            self.ideal_hashes.insert(symbol);
        }
        self.check_growth(&result.term)?;
        if !result.defined.is_true() {
            let defined = self.apply_lemmas(result.defined)?;
            self.oblige(defined, symbol, arguments)?;
        }
        self.apply_lemmas(result.term)
    }

    /// The places where a map or set may have this key.
    pub(super) fn select(&mut self, collection: &Term, key: &Term) -> Vec<Selection> {
        let oracle = self.path.thorough_oracle(&self.algebra, &mut self.solver);
        self.algebra.under(&oracle).select(collection, key)
    }

    pub(super) fn without(&self, collection: &Term, key: &Term) -> Term {
        self.algebra.under(&self.path.oracle(&self.algebra)).without(collection, key)
    }

    pub(super) fn oblige(&mut self, condition: Term, symbol: SymbolId, arguments: &[Term]) -> Halting<()> {
        let obligation = Obligation { condition, symbol, arguments: arguments.to_vec(), rule: self.rule };
        let is_builtin = self.signature().symbols[symbol].hook().is_some();
        match self.quick(&obligation.condition) {
            Some(true) => {}
            // A run must not go on to have effects.
            Some(false) if is_builtin && self.is_run() && self.hypotheses.is_empty() => {
                return Err(self.undefined(&obligation).into());
            }
            _ => self.obligations.push(obligation),
        }
        Ok(())
    }

    pub(super) fn is_run(&self) -> bool {
        matches!(self.purpose, Purpose::Run(_) | Purpose::Search(_))
    }

    /// Runs a builtin whose result its arguments do not fix.
    fn effect(&mut self, symbol: SymbolId, hook: Hook, arguments: &[Term]) -> Halting<Term> {
        let name = &self.signature().symbols[symbol].name;
        let mut values: Option<Vec<_>> = arguments.iter().map(Term::to_value).collect();
        // Substitution touches nothing outside its arguments, so a proof may do it too.
        if let (Hook::SubstitutionSubstOne | Hook::SubstitutionSubstMany, Some(values)) = (hook, &mut values)
        {
            let context = &mut Standalone { signature: self.signature(), world: World::sealed() };
            if let Ok(value) = hook.call(context, symbol, values) {
                return self.evaluate_value(&value);
            }
        }
        let (Some(mut values), Purpose::Run(context) | Purpose::Search(context), true) =
            (values, &mut self.purpose, self.hypotheses.is_empty())
        else {
            let message = format!("`{name}` can be evaluated only in a run, and on known values");
            return Err(self.blame(Diagnostic::error(message)).into());
        };
        match hook.call(context, symbol, &mut values) {
            Ok(value) => self.evaluate_value(&value),
            Err(reason) => {
                let call = self.show_call(symbol, arguments);
                Err(self.blame(Diagnostic::error(format!("`{call}` has no value: {reason}"))).into())
            }
        }
    }

    fn logic<E: Environment + ?Sized>(
        &mut self,
        symbol: SymbolId,
        logic: Logic,
        arguments: &[kcore::Term],
        values: &E,
    ) -> Halting<Term> {
        match (logic, arguments) {
            (Logic::Defined, [argument]) => {
                let (term, domain) = self.with_domain(|this| this.build(argument, values))?;
                let mut conditions = vec![domain];
                for call in self.partial_calls(&term) {
                    if let Operator::Call(function) = call.operator() {
                        conditions.push(self.apply_lemmas(self.algebra.returns(function, call.arguments()))?);
                    }
                }
                Ok(self.algebra.all(conditions))
            }
            (Logic::Bottom, _) => {
                self.oblige(Term::FALSE, symbol, &[])?;
                Ok(self.algebra.call(symbol, &[]))
            }
            (Logic::Exists | Logic::Forall, [variable, body]) => {
                let variable = self.build(variable, values)?;
                let Some(name) = variable.as_variable() else {
                    return Ok(self.algebra.fresh("_", SortId::BOOL));
                };
                // Nothing that is known of the variable outside may reach into the body.
                let outer = std::mem::take(&mut self.path);
                let body = self.with_domain(|this| this.build(body, values));
                self.path = outer;
                let ((body, domain), bound) = (body?, self.algebra.fresh(&name.text, variable.sort()));
                let renaming = [(variable, bound.clone())].into_iter().collect();
                let body = self.algebra.plain().substitute(&self.algebra.and(&body, &domain), &renaming);
                Ok(if body.is_ground() { body } else { self.algebra.call(symbol, &[bound, body]) })
            }
            _ => Err(self.blame(Diagnostic::error("this use of a logical symbol is not supported")).into()),
        }
    }

    /// The unevaluated calls in `term` of functions that are not total.
    pub(super) fn partial_calls(&self, term: &Term) -> Vec<Term> {
        let mut calls = Vec::new();
        term.visit(|part| {
            if matches!(part.operator(), Operator::Call(symbol) if self.is_partial(symbol)) {
                calls.push(part.clone());
            }
            part.has_call()
        });
        calls
    }

    pub(super) fn is_partial(&self, symbol: SymbolId) -> bool {
        let symbol = &self.signature().symbols[symbol];
        symbol.kind == SymbolKind::Function { total: false } && symbol.hints.logic.is_none()
    }
}
