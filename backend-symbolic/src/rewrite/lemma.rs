//! Applies `simplification` rules. A lemma that does not apply says nothing, so any of them may be given up.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use kcore::{Hook, Id, Logic, Rule, RuleHints, RuleId, SortId, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;

use super::left_side::LeftSide;
use super::limits::with_room;
use super::{Halting, Rewriter};
use crate::algebra::matched_roots;
use crate::term::{Operator, Term};

/// How deeply lemmas may apply inside the conditions and results of others.
const MOST_NESTED: usize = 64;
/// How many matches may be tried on behalf of one term.
const MOST_TRIED: u32 = 2_000;
/// How much of a term is read for the functions that it calls.
const MOST_SURVEYED: usize = 64;

/// Whether to use the theory's lemmas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lemmas {
    All,
    None,
}

#[derive(Default)]
pub struct Index {
    /// By the operator at the root of the pattern, or below its negation.
    by_root: FxHashMap<Operator, Rc<Vec<Lemma>>>,
    /// The terms that lemmas are being tried on.
    active: Vec<Term>,
    tried: u32,
    pub used: BTreeSet<RuleId>,
}

#[derive(Clone)]
struct Lemma {
    rule: RuleId,
    pattern: Term,
    /// What the left side needs in order to have a value, and its normal form no longer shows.
    domain: Term,
    aliases: Vec<(Term, Term)>,
    variables: Vec<Term>,
    /// The variables, by index, that the pattern must bind for the lemma to apply.
    needed: Vec<usize>,
    /// The functions below its root that a term must call in order to match.
    calls: Vec<SymbolId>,
}

impl Index {
    /// Whether some lemma is about anything but a call.
    pub fn has_laws(&self) -> bool {
        self.by_root.keys().any(|root| !matches!(root, Operator::Call(_)))
    }

    pub fn is_empty(&self) -> bool {
        self.by_root.is_empty()
    }
}

/// Whether these values meet the attributes `concrete` and `symbolic`.
#[inline]
pub fn is_ready(hints: &RuleHints, values: &[Term]) -> bool {
    hints.concrete.iter().all(|variable| values[variable.index()].is_ground())
        && hints.symbolic.iter().all(|variable| !values[variable.index()].is_ground())
}

/// The symbols that a term calls, unless it has too many calls to read.
fn calls_in(term: &Term) -> Option<Vec<SymbolId>> {
    let (mut calls, mut pending) = (Vec::new(), vec![term]);
    for _ in 0..MOST_SURVEYED {
        let Some(part) = pending.pop() else { return Some(calls) };
        if let Operator::Call(symbol) = part.operator() {
            calls.push(symbol);
        }
        if part.has_call() {
            pending.extend(part.members().filter(|member| member.has_call()).take(MOST_SURVEYED));
        }
    }
    None
}

impl Rewriter<'_> {
    pub(super) fn load_lemmas(&mut self) {
        let theory = self.rules.theory;
        let mut by_root = FxHashMap::<_, Rc<Vec<_>>>::default();
        for &id in &self.rules.lemmas {
            if let Ok(Some(lemma)) = self.lemma(id) {
                for root in matched_roots(&lemma.pattern) {
                    Rc::make_mut(by_root.entry(root).or_default()).push(lemma.clone());
                }
            }
        }
        for id in theory.rules.ids().filter(|&id| theory.rules[id].hints.smt_lemma) {
            if let Ok((variables, left, formula)) = self.axiom(&theory.rules[id]) {
                self.solver.add_lemma(id, &variables, &left, &formula);
            }
        }
        self.lemmas.by_root = by_root;
        self.assumed_defined.clear();
        self.doubts.clear();
    }

    fn unknowns(&self, rule: &Rule) -> Vec<Term> {
        rule.variables.values().map(|variable| self.algebra.fresh(&variable.name, variable.sort)).collect()
    }

    fn lemma(&mut self, id: RuleId) -> Halting<Option<Lemma>> {
        let rule = &self.rules.theory.rules[id];
        let variables = self.unknowns(rule);
        let LeftSide { pattern, domain, aliases } = self.left_side(&rule.left, &variables)?;
        let evident = self.algebra.plain().evident_conditions(&pattern);
        let domain = self
            .algebra
            .all(domain.conjuncts().iter().filter(|condition| !evident.contains(condition)).cloned());
        let symbol = match &rule.left {
            kcore::Term::Apply(symbol, _) => &self.signature().symbols[*symbol],
            _ => return Ok(None),
        };
        // The algebra knows where builtins are defined, and such a lemma would match unrelated formulas.
        let is_about_domain = symbol.hints.logic == Some(Logic::Defined);
        if (is_about_domain && !matches!(pattern.operator(), Operator::Returns(_) | Operator::Defined(..)))
            || (matches!(symbol.kind, SymbolKind::Builtin(_)) && pattern.is_ground())
            || pattern.polarity().0.as_variable().is_some()
            || (!is_about_domain && self.loses_call(&rule.left, &pattern, &variables)?)
        {
            return Ok(None);
        }
        let mut needed = super::program::mentioned([&rule.right].into_iter().chain(&rule.requires));
        needed.extend(rule.hints.concrete.iter().chain(&rule.hints.symbolic));
        let mut calls = calls_in(&pattern).unwrap_or_default();
        calls.retain(|&symbol| {
            matches!(self.signature().symbols[symbol].kind, SymbolKind::Function { .. })
                && pattern.operator() != Operator::Call(symbol)
        });
        Ok(Some(Lemma {
            rule: id,
            calls,
            pattern,
            domain,
            aliases,
            variables,
            needed: needed.into_iter().map(Id::index).collect(),
        }))
    }

    /// An `smt-lemma` as some variables, its left side, and a formula that holds for all values of those.
    fn axiom(&mut self, rule: &Rule) -> Halting<(Vec<Term>, Term, Term)> {
        let variables = self.unknowns(rule);
        let LeftSide { pattern: left, domain: left_domain, .. } = self.left_side(&rule.left, &variables)?;
        let (right, right_domain) = self.with_domain(|this| this.build(&rule.right, &variables[..]))?;
        let requires = self.condition(rule.requires.as_ref(), &variables)?;
        let mut premises = vec![requires, left_domain, right_domain];
        // The solver would apply it to calls that a run never makes, and that have no value.
        for call in [&left, &right].into_iter().flat_map(|side| self.partial_calls(side)).collect::<Vec<_>>()
        {
            premises.push(self.with_domain(|this| this.has_equation(&call))?.0);
        }
        let premise = self.algebra.all(premises);
        Ok((variables, left.clone(), self.algebra.implies(&premise, &self.algebra.equal(&left, &right))))
    }

    /// Rewrites the root of a term whose members are simplified.
    #[inline]
    pub(super) fn apply_lemmas(&mut self, term: Term) -> Halting<Term> {
        if term.is_ground() || self.lemmas.is_empty() { Ok(term) } else { self.try_lemmas(term) }
    }

    fn try_lemmas(&mut self, term: Term) -> Halting<Term> {
        let Index { active, tried, .. } = &mut self.lemmas;
        if active.is_empty() {
            *tried = 0;
        }
        if active.len() >= MOST_NESTED || active.contains(&term) {
            return Ok(term);
        }
        active.push(term.clone());
        let result = with_room(|| self.first_lemma(&term));
        self.lemmas.active.pop();
        Ok(result?.unwrap_or(term))
    }

    fn first_lemma(&mut self, term: &Term) -> Halting<Option<Term>> {
        let (atom, is_positive) = term.polarity();
        let lemmas = self.lemmas.by_root.get(&atom.operator()).cloned().unwrap_or_default();
        let calls = LazyCell::new(|| calls_in(term));
        let may_call = |symbol: &SymbolId| calls.as_ref().is_none_or(|calls| calls.contains(symbol));
        for lemma in lemmas.iter().filter(|lemma| lemma.calls.iter().all(may_call)) {
            if let Some(result) = self.instance(lemma, term)? {
                return Ok(Some(result));
            }
            if term.sort() == SortId::BOOL
                && let Some(result) = self.instance(lemma, &self.algebra.not(term))?
            {
                return Ok(Some(self.algebra.not(&result)));
            }
        }
        if let (Operator::Builtin(Hook::IntEmod | Hook::IntTmod), [number, modulus]) =
            (term.operator(), term.arguments())
        {
            return Ok(self.is_known_below(number, modulus)?.then(|| number.clone()));
        }
        // Normalising an equality can make several formulas, none of which has been tried.
        let Some(conjuncts) = atom.operands(Operator::And) else { return Ok(None) };
        let conjuncts = conjuncts.iter().map(|conjunct| self.apply_lemmas(conjunct.clone()));
        let conjuncts = conjuncts.collect::<Halting<Vec<_>>>()?;
        let conjunction = self.algebra.all(conjuncts);
        Ok(Some(if is_positive { conjunction } else { self.algebra.not(&conjunction) }))
    }

    /// Whether lemmas put `number` in `0..limit`. The solver does not see those that bound a call.
    fn is_known_below(&mut self, number: &Term, limit: &Term) -> Halting<bool> {
        if !number.has_call() {
            return Ok(false);
        }
        let bounds = [self.algebra.less(number, limit), self.algebra.at_most(&Term::int(0), number)];
        for bound in bounds {
            let bound = self.apply_lemmas(bound)?;
            if self.quick(&bound) != Some(true) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether some lemma matches `term`, whatever its condition.
    pub(super) fn meets_lemma(&self, term: &Term) -> bool {
        let mut lemmas =
            self.lemmas.by_root.get(&term.operator()).into_iter().flat_map(|lemmas| lemmas.iter());
        lemmas.any(|lemma| self.algebra.plain().matches(&lemma.pattern, term).into_iter().next().is_some())
    }

    /// What `lemma` rewrites `term` to, if it applies and makes a difference.
    fn instance(&mut self, lemma: &Lemma, term: &Term) -> Halting<Option<Term>> {
        let rule = &self.rules.theory.rules[lemma.rule];
        for mut substitution in self.algebra.plain().matches(&lemma.pattern, term) {
            if self.lemmas.tried >= MOST_TRIED {
                break;
            }
            self.lemmas.tried += 1;
            self.tick()?;
            self.bind_aliases(&lemma.aliases, &mut substitution);
            let value = |variable| substitution.get(variable).unwrap_or(variable).clone();
            let values: Vec<Term> = lemma.variables.iter().map(value).collect();
            let is_bound = |&index: &usize| substitution.contains_key(&lemma.variables[index]);
            if !lemma.needed.iter().all(is_bound) || !is_ready(&rule.hints, &values) {
                continue;
            }
            let requires = self.condition(rule.requires.as_ref(), &values)?;
            let domain = self.algebra.plain().substitute(&lemma.domain, &substitution);
            if !self.entails(&self.algebra.and(&domain, &requires)) {
                continue;
            }
            let (result, domain) = self.with_domain(|this| this.build(&rule.right, &values[..]))?;
            if result != *term && (rule.hints.preserves_definedness || self.entails(&domain)) {
                self.lemmas.used.insert(lemma.rule);
                return Ok(Some(result));
            }
        }
        Ok(None)
    }
}
