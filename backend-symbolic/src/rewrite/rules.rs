//! A theory's rules, arranged for symbolic rewriting. It holds no terms, so threads can share it.

use std::sync::OnceLock;

use itertools::Itertools;
use kcore::matching::{Heads, SortHeads};
use kcore::{
    Diagnostic, Hook, Rule, RuleHints, RuleId, RuleKind, SortId, SymbolId, SymbolKind, Table, Term, Theory,
};
use rustc_hash::FxHashSet;

use super::program::Program;

pub struct Rules<'t> {
    pub theory: &'t Theory,
    pub(crate) heads: SortHeads<'t>,
    pub(crate) steps: Program,
    symbols: Table<SymbolId, Equations>,
    /// The head of all values of a sort, if they have the same.
    sole_heads: Table<SortId, OnceLock<Option<SymbolId>>>,
    word: OnceLock<Option<SortId>>,
    /// In the order in which they are tried.
    pub(crate) lemmas: Vec<RuleId>,
}

/// What is worked out for a symbol when it is first called.
#[derive(Default)]
struct Equations {
    rules: Vec<RuleId>,
    is_in_lemma: bool,
    program: OnceLock<Result<Program, Diagnostic>>,
    reach: OnceLock<Reach>,
    may_fail: OnceLock<bool>,
    accepted: OnceLock<Option<Heads>>,
}

/// What a call can lead to.
struct Reach {
    called: FxHashSet<SymbolId>,
    is_recursive: bool,
    may_choose: bool,
}

impl<'t> Rules<'t> {
    pub fn new(theory: &'t Theory) -> Result<Rules<'t>, Diagnostic> {
        Rules::those(theory, |_| true)
    }

    /// Enough to evaluate functions, and quicker to make.
    pub(crate) fn without_steps(theory: &'t Theory) -> Result<Rules<'t>, Diagnostic> {
        Rules::those(theory, |rule| rule.kind != RuleKind::Step)
    }

    fn those(theory: &'t Theory, is_kept: fn(&Rule) -> bool) -> Result<Rules<'t>, Diagnostic> {
        let heads = SortHeads::new(&theory.signature);
        let mut symbols: Table<_, _> = theory.signature.symbols.ids().map(|_| Equations::default()).collect();
        let (mut steps, mut lemmas) = (Vec::new(), Vec::new());
        let mut ordered: Vec<RuleId> =
            theory.rules.ids().filter(|&rule| is_kept(&theory.rules[rule])).collect();
        ordered.sort_by_key(|&rule| theory.rules[rule].priority);
        for rule in ordered {
            match theory.rules[rule].kind {
                RuleKind::Step => steps.push(rule),
                RuleKind::Equation(symbol) => symbols[symbol].rules.push(rule),
                RuleKind::Simplification => lemmas.push(rule),
            }
        }
        for &lemma in &lemmas {
            theory.rules[lemma].left.walk(&mut |part| {
                if let Term::Apply(symbol, _) = part {
                    symbols[*symbol].is_in_lemma = true;
                }
            });
        }
        let steps = Program::steps(theory, &heads, &steps)?;
        let sole_heads = theory.signature.sorts.ids().map(|_| OnceLock::new()).collect();
        Ok(Rules { theory, heads, steps, symbols, sole_heads, word: OnceLock::new(), lemmas })
    }

    /// The machine integer that rules most often read from bytes.
    pub(crate) fn word(&self) -> Option<SortId> {
        *self.word.get_or_init(|| {
            let (symbols, mut sorts) = (&self.theory.signature.symbols, Vec::new());
            for rule in self.theory.rules.values() {
                rule.right.walk(&mut |part| match part {
                    Term::Apply(id, _) if symbols[*id].hook() == Some(Hook::MintBytes2MInt) => {
                        sorts.push(symbols[*id].sort)
                    }
                    _ => {}
                });
            }
            sorts.into_iter().sorted().dedup_with_count().max().map(|(_, sort)| sort)
        })
    }

    /// The head of every value of a term, if its root or its sort shows it.
    #[inline]
    pub(crate) fn head(&self, term: &crate::term::Term) -> Option<SymbolId> {
        term.head()
            .or_else(|| *self.sole_heads[term.sort()].get_or_init(|| self.heads.of(term.sort()).single()))
    }

    /// If `symbol` only tests the sort of a sequence's one item, as `isKResult` mostly does: the heads
    /// for which it is true.
    #[inline]
    pub(crate) fn accepted(&self, symbol: SymbolId) -> Option<&Heads> {
        let Equations { rules, accepted, .. } = &self.symbols[symbol];
        let analyse = || {
            let rules: Vec<_> = rules.iter().map(|&rule| &self.theory.rules[rule]).collect();
            let (last, others) = rules.split_last()?;
            let is_plain = |rule: &Rule, result| {
                rule.requires.is_none()
                    && rule.ensures.is_none()
                    && rule.hints == RuleHints::default()
                    && rule.right == Term::constant(result)
            };
            let Term::Apply(_, arguments) = &last.left else { return None };
            let is_total =
                matches!(arguments[..], [Term::Variable(any)] if last.variables[any].sort == SortId::K);
            let none = (is_total && is_plain(last, SymbolId::FALSE))
                .then(|| Heads::new(&self.theory.signature, []))?;
            others.iter().try_fold(none, |accepted, rule| {
                match (&rule.left, is_plain(rule, SymbolId::TRUE)) {
                    (Term::Apply(_, arguments), true) => match only_item(arguments)? {
                        Term::Variable(item) => {
                            Some(accepted.union(self.heads.of(rule.variables[*item].sort)))
                        }
                        _ => None,
                    },
                    _ => None,
                }
            })
        };
        accepted.get_or_init(analyse).as_ref()
    }

    pub(crate) fn equations(&self, symbol: SymbolId) -> &[RuleId] {
        &self.symbols[symbol].rules
    }

    /// Whether the left side of some lemma mentions it.
    pub(crate) fn is_in_lemma(&self, symbol: SymbolId) -> bool {
        self.symbols[symbol].is_in_lemma
    }

    pub(crate) fn program(&self, symbol: SymbolId) -> Result<&Program, Diagnostic> {
        let Equations { rules, program, .. } = &self.symbols[symbol];
        let program = program.get_or_init(|| Program::equations(self.theory, &self.heads, symbol, rules));
        program.as_ref().map_err(Diagnostic::clone)
    }

    /// Whether evaluating a call of `symbol` can call it again.
    pub(crate) fn is_recursive(&self, symbol: SymbolId) -> bool {
        self.reach(symbol).is_recursive
    }

    /// Whether evaluating a call of `symbol` can apply a builtin, or another function, that may lack a value.
    pub(crate) fn may_fail(&self, symbol: SymbolId) -> bool {
        let is_doubtful = |&callee: &SymbolId| match self.theory.signature.symbols[callee].kind {
            SymbolKind::Builtin(hook) => !crate::algebra::is_total(hook),
            SymbolKind::Function { total } => {
                callee != symbol
                    && !(self.is_plainly_total(callee) && (total || !self.equations(callee).is_empty()))
            }
            _ => false,
        };
        *self.symbols[symbol].may_fail.get_or_init(|| self.reach(symbol).called.iter().any(is_doubtful))
    }

    /// Whether a function has no equations to go wrong, or does not recurse and has one that takes every case.
    pub(crate) fn is_plainly_total(&self, symbol: SymbolId) -> bool {
        let (signature, equations) = (&self.theory.signature, self.equations(symbol));
        let takes_all = |rule: &Rule| {
            let Term::Apply(_, patterns) = &rule.left else { return false };
            let mut places = patterns.iter().zip(&signature.symbols[symbol].arguments).enumerate();
            rule.requires.is_none()
                && places.all(|(index, (pattern, &sort))| {
                    matches!(pattern, Term::Variable(variable) if signature.is_subsort(sort, rule.variables[*variable].sort))
                        && !patterns[..index].contains(pattern)
                })
        };
        equations.is_empty()
            || (!self.is_recursive(symbol)
                && equations.iter().any(|&rule| takes_all(&self.theory.rules[rule])))
    }

    /// Whether evaluating a call of `symbol` can apply an equation that has a `?X`.
    pub(crate) fn may_choose(&self, symbol: SymbolId) -> bool {
        self.reach(symbol).may_choose
    }

    fn reach(&self, symbol: SymbolId) -> &Reach {
        self.symbols[symbol].reach.get_or_init(|| {
            let (mut called, mut pending) = (FxHashSet::default(), vec![symbol]);
            while let Some(caller) = pending.pop() {
                let rules = self.equations(caller).iter().map(|&rule| &self.theory.rules[rule]);
                for term in rules.flat_map(|rule| rule.requires.iter().chain([&rule.right])) {
                    term.walk(&mut |part| match part {
                        Term::Apply(callee, _) if called.insert(*callee) => pending.push(*callee),
                        _ => {}
                    });
                }
            }
            let may_choose = (called.iter().chain([&symbol]).flat_map(|&callee| self.equations(callee)))
                .any(|&rule| !self.theory.rules[rule].hints.existentials.is_empty());
            Reach { is_recursive: called.contains(&symbol), may_choose, called }
        })
    }
}

/// The item of a sole argument that is a sequence of one.
#[inline]
pub fn only_item(arguments: &[Term]) -> Option<&Term> {
    match arguments {
        [Term::Apply(SymbolId::THEN, parts)] if matches!(parts[1], Term::Apply(SymbolId::EMPTY, _)) => {
            Some(&parts[0])
        }
        _ => None,
    }
}
