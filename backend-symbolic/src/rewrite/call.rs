//! Evaluates a call by its equations. An equation applies only if it is certain to be the one that a run
//! would take; otherwise the call stays.

use std::cell::RefCell;
use std::rc::Rc;

use kcore::{Diagnostic, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;

use super::build::Terms;
use super::limits::{SMALL, with_room};
use super::merge::Merge;
use super::walk::{Candidate, Found, Search};
use super::{Halt, Halting, Limit, Rewriter};
use crate::smt::is_scalar;
use crate::term::Term;

const TAIL_CALLS_PER_LEVEL: usize = 100;
/// How many undecided conditions a recursion may pass through.
const MOST_HYPOTHESES: usize = 64;
/// The most entries of a collection that a recursion is tried on in every order.
const MOST_ORDERS: usize = 6;

type Values = FxHashMap<(SymbolId, Vec<Term>), Term>;

/// The values of recursions over long bytes, such as code, for the proofs on one thread and one theory to share.
#[derive(Clone, Default)]
pub struct Recollection(Rc<RefCell<Values>>);

#[derive(Default)]
pub struct Stack {
    depth: usize,
    /// The calls in progress whose arguments are not all ground.
    frames: Vec<Frame>,
    /// A formula that would decide how the last call that stayed goes on.
    obstacle: Option<Term>,
}

impl Stack {
    pub fn is_empty(&self) -> bool {
        self.depth == 0
    }
}

struct Frame {
    symbol: SymbolId,
    arguments: Terms,
    hypotheses: usize,
}

enum Unfolded {
    Value(Term),
    /// The result is that of this call.
    Call(SymbolId, Terms),
}

impl Rewriter<'_> {
    pub(super) fn call(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<Term> {
        let is_long =
            |term: &Term| term.as_literal().and_then(|it| it.as_bytes()).is_some_and(|it| it.len() > SMALL);
        let Some(Recollection(known)) = self.recollection.as_ref().filter(|_| {
            self.rules.is_recursive(symbol)
                && arguments.iter().any(is_long)
                && arguments.iter().all(Term::is_ground)
        }) else {
            return self.evaluate_call(symbol, arguments);
        };
        let (known, key) = (known.clone(), (symbol, arguments.to_vec()));
        if let Some(value) = known.borrow().get(&key) {
            return Ok(value.clone());
        }
        let effects = |this: &Self| (this.obligations.len(), this.lemmas.used.len());
        let (before, value) = (effects(self), self.evaluate_call(symbol, arguments)?);
        if value.as_literal().is_some() && effects(self) == before {
            known.borrow_mut().insert(key, value.clone());
        }
        Ok(value)
    }

    #[inline]
    fn evaluate_call(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<Term> {
        if self.calls.depth >= self.limits.recursion {
            return Err(Halt::Limit(Limit::Recursion));
        }
        let rule = self.rule;
        self.calls.depth += 1;
        let result = with_room(|| {
            let mut unfolded = self.attempt(symbol, arguments)?;
            for _ in 0..self.limits.recursion.saturating_mul(TAIL_CALLS_PER_LEVEL) {
                match unfolded {
                    Unfolded::Value(value) => return Ok(value),
                    Unfolded::Call(symbol, arguments) => unfolded = self.attempt(symbol, &arguments)?,
                }
            }
            Err(Halt::Limit(Limit::Recursion))
        });
        self.calls.depth -= 1;
        self.rule = rule;
        if let (Some(_), Ok(value)) = (&self.abbreviations, &result) {
            self.abbreviate(symbol, arguments, value);
        }
        result
    }

    /// A call that builds a structure is not taken, since a report compares structures part by part.
    #[cold]
    fn abbreviate(&mut self, symbol: SymbolId, arguments: &[Term], value: &Term) {
        let call = self.algebra.call(symbol, arguments);
        let is_name = arguments.is_empty() || is_scalar(self.signature(), value.sort());
        if is_name
            && value.size() > call.size()
            && self.hypotheses.is_empty()
            && !self.rules.is_recursive(symbol)
        {
            let known =
                self.abbreviations.get_or_insert_default().entry(value.clone()).or_insert(call.clone());
            if call.size() <= known.size() {
                *known = call;
            }
        }
    }

    /// A formula on which splitting would help this call on.
    pub(super) fn obstacle(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<Option<Term>> {
        self.calls.obstacle = None;
        let (result, _) = self.with_domain(|this| this.call(symbol, arguments))?;
        Ok(self.calls.obstacle.take().filter(|_| result == self.algebra.call(symbol, arguments)))
    }

    /// Unfolds a call once, unless that is found never to end.
    #[inline]
    fn attempt(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<Unfolded> {
        self.tick()?;
        if arguments.iter().all(Term::is_ground) || !self.rules.is_recursive(symbol) {
            return self.unfold(symbol, arguments);
        }
        self.check_descent(symbol, arguments)?;
        let (depth, obligations) = (self.calls.frames.len(), self.obligations.len());
        let hypotheses = self.hypotheses.len();
        self.calls.frames.push(Frame { symbol, arguments: arguments.into(), hypotheses });
        let result = self.unfold(symbol, arguments);
        self.calls.frames.pop();
        match result {
            Err(Halt::Diverges(catcher)) if catcher == depth => {
                self.obligations.truncate(obligations);
                if self.rules.may_fail(symbol) {
                    self.doubt(symbol, arguments);
                }
                let obstacle = self.calls.obstacle.take();
                self.stay(symbol, arguments, obstacle).map(Unfolded::Value)
            }
            result => result,
        }
    }

    /// Stops a recursion whose end depends on a condition that is not decided.
    fn check_descent(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<()> {
        let frames = &self.calls.frames;
        if self.hypotheses.is_empty() {
            return Ok(());
        }
        let Some(last) = frames.iter().rfind(|frame| frame.symbol == symbol) else { return Ok(()) };
        let size = |terms: &[Term]| terms.iter().map(|term| u64::from(term.size())).sum::<u64>();
        let counts = || last.arguments.iter().zip(arguments).any(|(old, new)| old.is_ground() && old != new);
        if last.hypotheses == self.hypotheses.len()
            || size(arguments) < size(&last.arguments)
            || (self.hypotheses.len() < MOST_HYPOTHESES && counts())
        {
            return Ok(());
        }
        let first = frames.iter().find(|frame| frame.symbol == symbol).unwrap_or(last).hypotheses;
        let catcher = frames.iter().rposition(|frame| frame.symbol == symbol && frame.hypotheses == first);
        self.calls.obstacle = self.hypotheses.get(first).cloned();
        Err(Halt::Diverges(catcher.unwrap_or_default()))
    }

    fn unfold(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<Unfolded> {
        let is_doubtful = |argument: &Term| argument.has_call() && argument.may_be_undefined();
        if self.is_run() && arguments.iter().any(is_doubtful) && self.is_partial(symbol) {
            // A run assumes nothing, and the equation might drop an argument that has no value.
            return self.stay(symbol, arguments, None).map(Unfolded::Value);
        }
        let merge =
            if arguments.iter().all(Term::is_ground) { None } else { self.way_to_merge(symbol, arguments) };
        self.unfold_or_merge(symbol, arguments, merge)
    }

    fn unfold_or_merge(
        &mut self,
        symbol: SymbolId,
        arguments: &[Term],
        merge: Option<Merge>,
    ) -> Halting<Unfolded> {
        let mut found = Found::hasty(merge.is_some());
        self.walk(self.rules.program(symbol)?, arguments, Search::Equation, &mut found)?;
        if found.candidates.is_empty() {
            self.keep_obligations(&mut found, u32::MAX);
            return self.unmatched(symbol, arguments).map(Unfolded::Value);
        }
        let Some(chosen) = self.chosen(&found.candidates) else {
            if let Some(way) = merge {
                let value = self.merged(symbol, arguments, way)?;
                return value.map_or_else(
                    || self.unfold_or_merge(symbol, arguments, None),
                    |value| Ok(Unfolded::Value(value)),
                );
            }
            let undecided = found.candidates.iter().find(|candidate| !candidate.waits);
            let obstacle = undecided.map(|candidate| candidate.guard.clone());
            let result = self.stay(symbol, arguments, None)?;
            if self.rules.may_fail(symbol) && result == self.algebra.call(symbol, arguments) {
                self.oblige_or_doubt(symbol, arguments)?;
            }
            self.calls.obstacle = obstacle;
            return Ok(Unfolded::Value(result));
        };
        let action = found.candidates[chosen].action;
        self.keep_obligations(&mut found, action.rank);
        let rule = &self.rules.theory.rules[action.rule];
        if !rule.hints.existentials.is_empty() || rule.ensures.is_some() {
            return self.constrained(symbol, arguments, &found.candidates[chosen]).map(Unfolded::Value);
        }
        let has_rival = found.candidates[..chosen].iter().any(|other| other.action.rank == action.rank);
        if (has_rival || found.candidates[chosen].is_arbitrary) && !self.assume_defined && !self.is_run() {
            return self.unanimous(symbol, arguments, action.rank).map(Unfolded::Value);
        }
        let values = &found.candidates[chosen].values[..];
        self.rule = action.rule;
        match &action.right {
            kcore::Term::Apply(callee, inner) if !self.rules.equations(*callee).is_empty() => {
                let mut built = Terms::new();
                self.build_arguments(*callee, inner, values, &mut built)?;
                Ok(Unfolded::Call(*callee, built))
            }
            right => self.build(right, values).map(Unfolded::Value),
        }
    }

    /// Takes on the obligations of every equation that may apply to a call that stays, so that it hides no
    /// builtin without a value. Where that cannot be done, the function is noted as assumed to be defined.
    fn oblige_or_doubt(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<()> {
        if self.assume_defined || self.is_run() || self.rules.is_recursive(symbol) {
            self.doubt(symbol, arguments);
            return Ok(());
        }
        self.oblige_equations(symbol, arguments)
    }

    /// Carries out each equation that may apply, where it would, for the sake of its obligations.
    pub(super) fn oblige_equations(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<()> {
        let mut found = self.every_equation(symbol, arguments)?;
        self.keep_obligations(&mut found, u32::MAX);
        for candidate in &found.candidates {
            let Candidate { action, guard, values, .. } = candidate;
            if !super::lemma::is_ready(&self.rules.theory.rules[action.rule].hints, values) {
                self.doubt(symbol, arguments);
                continue;
            }
            let earlier = found.candidates.iter().filter(|other| other.action.rank < action.rank);
            let taken =
                self.algebra.all(earlier.map(|other| self.algebra.not(&other.guard)).chain([guard.clone()]));
            self.rule = action.rule;
            self.supposing(&taken, |this| this.build(&action.right, &values[..]))?;
        }
        Ok(())
    }

    /// Applies an equation that matches a collection in several ways, of which a run takes one that cannot
    /// be told. So they must all give the same value.
    fn unanimous(&mut self, symbol: SymbolId, arguments: &[Term], rank: u32) -> Halting<Term> {
        let mut found = self.every_equation(symbol, arguments)?;
        self.keep_obligations(&mut found, rank);
        found.candidates.retain(|candidate| candidate.action.rank == rank);
        let are_few =
            found.candidates.len() <= MOST_ORDERS && found.candidates.iter().all(|it| it.guard.is_true());
        let mut results = Vec::new();
        if are_few || !self.rules.is_recursive(symbol) {
            for Candidate { action, guard, values, .. } in &found.candidates {
                self.rule = action.rule;
                let build = |this: &mut Self| this.build(&action.right, &values[..]);
                results.push(if guard.is_true() { build(self)? } else { self.supposing(guard, build)? });
            }
        }
        results.dedup();
        match <[Term; 1]>::try_from(results) {
            Ok([result]) => Ok(result),
            Err(_) => {
                if self.rules.may_fail(symbol) {
                    self.doubt(symbol, arguments);
                }
                self.stay(symbol, arguments, None)
            }
        }
    }

    /// The equation that certainly applies, if every earlier one is of its priority and only waits.
    fn chosen(&self, candidates: &[Candidate]) -> Option<usize> {
        let priority = |candidate: &Candidate| self.rules.theory.rules[candidate.action.rule].priority;
        let index = candidates.iter().position(|candidate| candidate.guard.is_true() && !candidate.waits)?;
        let certain = &candidates[index];
        let gives_way = |other: &Candidate| {
            other.action.rank >= certain.action.rank || (other.waits && priority(other) == priority(certain))
        };
        candidates.iter().all(gives_way).then_some(index)
    }

    /// Applies an equation that has `ensures` or `?X`. What it ensures cannot be kept, so it applies only
    /// if that is known already.
    fn constrained(&mut self, symbol: SymbolId, arguments: &[Term], candidate: &Candidate) -> Halting<Term> {
        let rule = &self.rules.theory.rules[candidate.action.rule];
        let ensures = self.condition(rule.ensures.as_ref(), &candidate.values)?;
        if !self.entails(&ensures) {
            return self.stay(symbol, arguments, None);
        }
        self.build(&candidate.action.right, &candidate.values[..])
    }

    /// The value of a call that no equation can match.
    fn unmatched(&mut self, id: SymbolId, arguments: &[Term]) -> Halting<Term> {
        let symbol = &self.signature().symbols[id];
        if symbol.kind == SymbolKind::Anywhere {
            return Ok(self.algebra.construct(id, arguments));
        }
        if let Some(function) = symbol.hints.unification {
            return self.unification(id, function, arguments);
        }
        let is_unspecified = symbol.hints.uninterpreted || self.rules.equations(id).is_empty();
        let result = self.stay(id, arguments, None)?;
        let is_stuck = result == self.algebra.call(id, arguments);
        // Lemmas may define a function beyond its equations.
        if is_stuck && !is_unspecified && !self.assume_defined && !self.meets_lemma(&result) {
            self.oblige(Term::FALSE, id, arguments)?;
        }
        Ok(result)
    }

    /// Whether some equation plainly applies to a call that stays, and the obligations of its equations are taken on.
    fn is_covered(&mut self, call: &Term, symbol: SymbolId) -> Halting<bool> {
        let (rules, equations) = (self.rules, self.rules.equations(symbol));
        let is_specified = !equations.is_empty()
            && !self.signature().symbols[symbol].hints.uninterpreted
            && equations.iter().all(|&rule| rules.theory.rules[rule].ensures.is_none());
        if !is_specified || self.assume_defined || self.is_run() || rules.is_recursive(symbol) {
            return Ok(false);
        }
        let covered = self.has_equation(call)?;
        Ok(self.quick(&covered) == Some(true))
    }

    /// Leaves a call to the lemmas, or else as it is.
    fn stay(&mut self, symbol: SymbolId, arguments: &[Term], obstacle: Option<Term>) -> Halting<Term> {
        let call = self.algebra.call(symbol, arguments);
        let result = self.apply_lemmas(call.clone())?;
        if result == call && self.rules.may_choose(symbol) {
            // Two such calls would be one term, though each makes a choice of its own.
            let message = format!(
                "Kite cannot evaluate `{}`, which chooses a `?` value",
                self.show_call(symbol, arguments)
            );
            let error = Diagnostic::error(message).note("make the choice in a rule that takes a step");
            return Err(self.blame(error).into());
        }
        if result == call && self.is_partial(symbol) {
            let returns = self.algebra.returns(symbol, arguments);
            let domain = self.apply_lemmas(returns.clone())?;
            if domain != returns {
                self.oblige(domain, symbol, arguments)?;
            } else if !self.is_covered(&call, symbol)? {
                self.doubt(symbol, arguments);
            }
        }
        // The attribute does not show that the equations of a `total` function cover every case, and end.
        let is_total = self.signature().symbols[symbol].kind == SymbolKind::Function { total: true };
        if result == call
            && is_total
            && !self.rules.is_plainly_total(symbol)
            && !self.is_covered(&call, symbol)?
        {
            self.doubt(symbol, arguments);
        }
        self.calls.obstacle = obstacle;
        Ok(result)
    }
}
