//! Looks inside the calls that a proof leaves unevaluated, and so takes to have values.

use std::mem;

use kcore::{Domain, RuleId, SymbolId, SymbolKind};

use super::{Halting, Limits, Rewriter, Rules};
use crate::condition::PathCondition;
use crate::term::{Operator, Term};

/// How many such calls are kept to be looked at.
pub const MOST_DOUBTS: usize = 32;
/// How deeply calls may nest meanwhile, since one may well go on for ever.
const RECURSION: usize = 100;

/// A call that has stayed, of a function that is not known to have a value on it.
#[derive(Clone)]
pub struct Doubt {
    pub symbol: SymbolId,
    pub arguments: Vec<Term>,
    /// Where it is made.
    pub path: PathCondition,
    pub rule: RuleId,
}

/// Whether the equations alone show that every call of a function has a value.
pub fn is_total(rules: &Rules, symbol: SymbolId, limits: &Limits) -> bool {
    Rewriter::evaluator(rules, limits).shows_total(symbol, &mut Vec::new()).unwrap_or(false)
}

impl Rewriter<'_> {
    /// Notes that a call which stays is taken to have a value.
    pub(super) fn doubt(&mut self, symbol: SymbolId, arguments: &[Term]) {
        self.assumed_defined.insert(symbol);
        let is_repeat = self.doubts.last().is_some_and(|last| {
            (last.symbol, &last.arguments[..]) == (symbol, arguments) && last.path.is_same(&self.path)
        });
        if self.doubts.len() < MOST_DOUBTS && !is_repeat {
            self.doubts.push(Doubt {
                symbol,
                arguments: arguments.to_vec(),
                path: self.path.clone(),
                rule: self.rule,
            });
        }
    }

    /// Where some equation applies to a call, and can be carried out as far as the calls that stay in it.
    pub(crate) fn domain_of_unfolding(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<Term> {
        let recursion = mem::replace(&mut self.limits.recursion, RECURSION);
        let result = self.with_domain(|this| {
            this.oblige_equations(symbol, arguments)?;
            this.has_equation(&this.algebra.call(symbol, arguments))
        });
        self.limits.recursion = recursion;
        result.map(|(covered, domain)| self.algebra.and(&covered, &domain))
    }

    /// By induction on an argument that gets smaller in each call that the function makes of itself. `callers` are
    /// waiting on this, so a recursion through them is not shown to end.
    fn shows_total(&mut self, symbol: SymbolId, callers: &mut Vec<SymbolId>) -> Halting<bool> {
        let (declared, equations) = (&self.signature().symbols[symbol], self.rules.equations(symbol));
        let is_plain = |&rule: &RuleId| {
            let rule = &self.rules.theory.rules[rule];
            rule.ensures.is_none() && rule.hints.symbolic.is_empty() && rule.hints.concrete.is_empty()
        };
        let is_defined =
            matches!(declared.kind, SymbolKind::Function { .. }) && !declared.hints.uninterpreted;
        if !is_defined || equations.is_empty() || !equations.iter().all(is_plain) || callers.contains(&symbol)
        {
            return Ok(false);
        }
        let parameters: Vec<Term> =
            declared.arguments.iter().map(|&sort| self.algebra.fresh("_", sort)).collect();
        self.enter(&PathCondition::default());
        let domain = self.domain_of_unfolding(symbol, &parameters)?;
        let (callees, doubts) = (mem::take(&mut self.assumed_defined), mem::take(&mut self.doubts));
        if doubts.len() == MOST_DOUBTS || !self.entails(&domain) {
            return Ok(false);
        }
        let mut descends = |(place, parameter): (usize, &Term)| {
            doubts.iter().filter(|doubt| doubt.symbol == symbol).all(|doubt| {
                self.enter(&doubt.path);
                self.is_smaller(&doubt.arguments[place], parameter)
            })
        };
        if callees.contains(&symbol) && !parameters.iter().enumerate().any(&mut descends) {
            return Ok(false);
        }
        callers.push(symbol);
        for callee in callees.into_iter().filter(|callee| *callee != symbol) {
            if !self.shows_total(callee, callers)? {
                return Ok(false);
            }
        }
        callers.pop();
        Ok(true)
    }

    /// In an order that has no endless descent.
    fn is_smaller(&mut self, argument: &Term, parameter: &Term) -> bool {
        let algebra = self.algebra.clone();
        let size = |term: &Term| match algebra.signature().domain(term.sort())? {
            Domain::Int => Some(term.clone()),
            Domain::MInt { .. } | Domain::Float | Domain::Token => None,
            _ => Some(algebra.plain().size(term)),
        };
        match size(argument).zip(size(parameter)) {
            Some((less, more)) => self
                .entails(&algebra.and(&algebra.less(&less, &more), &algebra.at_most(&Term::int(0), &more))),
            None => is_part(argument, parameter),
        }
    }
}

/// Whether one or more fields lead from `whole` to `part`.
fn is_part(mut part: &Term, whole: &Term) -> bool {
    let mut is_inside = false;
    while let (operator @ (Operator::Field(..) | Operator::Cast), [inner]) =
        (part.operator(), part.arguments())
    {
        (is_inside, part) = (is_inside || operator != Operator::Cast, inner);
    }
    is_inside && part == whole
}
