//! Which constraints and lemmas bear on a question. Leaving any out is sound: it can only lose a proof.

use std::rc::Rc;

use itertools::Itertools;
use kcore::{Hook, RuleId, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::smt::Assertion;
use crate::term::{Operator, Term};

/// Something whose meaning one formula can constrain for another.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Unknown {
    Variable(Term),
    Function(SymbolId),
}

/// What a formula mentions.
#[derive(Default)]
struct Mentions {
    unknowns: Vec<Unknown>,
    builtins: Vec<Hook>,
}

impl Mentions {
    fn of(formula: &Term) -> Mentions {
        let (mut unknowns, mut builtins) = (Vec::new(), Vec::new());
        formula.visit(|term| {
            match term.operator() {
                Operator::Variable => unknowns.push(Unknown::Variable(term.clone())),
                Operator::Call(symbol) | Operator::Returns(symbol) => {
                    unknowns.push(Unknown::Function(symbol))
                }
                Operator::Builtin(hook) => builtins.push(hook),
                _ => {}
            }
            !term.is_ground()
        });
        Mentions { unknowns: unknowns.into_iter().unique().collect(), builtins }
    }
}

struct Lemma {
    rule: RuleId,
    assertion: Assertion,
    /// Without its variables, which are bound.
    mentions: Mentions,
}

#[derive(Default)]
pub(super) struct Slicer {
    mentions: FxHashMap<Term, Rc<Mentions>>,
    lemmas: Vec<Lemma>,
}

/// The part of a conjunction that some formulas depend on.
#[derive(Clone)]
pub(super) struct Slice {
    /// In their first order.
    pub constraints: Vec<Term>,
    pub variables: Vec<Term>,
    pub lemmas: Vec<(RuleId, Assertion)>,
}

impl Slicer {
    pub fn add_lemma(&mut self, rule: RuleId, variables: &[Term], left: &Term, formula: &Term) {
        let mut mentions = Mentions::of(formula);
        mentions.unknowns.retain(|unknown| matches!(unknown, Unknown::Function(_)));
        self.lemmas.push(Lemma {
            rule,
            assertion: Assertion::Lemma {
                variables: variables.into(),
                left: left.clone(),
                formula: formula.clone(),
            },
            mentions,
        });
    }

    pub fn forget(&mut self) {
        self.mentions.clear();
    }

    fn mentions(&mut self, formula: &Term) -> Rc<Mentions> {
        self.mentions.entry(formula.clone()).or_insert_with(|| Rc::new(Mentions::of(formula))).clone()
    }

    /// The constraints and lemmas that a chain of shared unknowns links to `question`.
    pub fn slice<'t>(&mut self, constraints: impl IntoIterator<Item = &'t Term>, question: &Term) -> Slice {
        let constraints: Vec<_> = constraints.into_iter().map(|term| (term, self.mentions(term))).collect();
        let question = self.mentions(question);
        let formulas: Vec<&Mentions> = (constraints.iter().map(|(_, mentions)| &**mentions))
            .chain(self.lemmas.iter().map(|lemma| &lemma.mentions))
            .collect();
        let (taken, reached) = reach(&formulas, &question);

        let own = || constraints.iter().zip(&taken).filter(|(_, taken)| **taken).map(|(own, _)| own);
        let is_applied = |hook: &Hook| {
            question.builtins.contains(hook) || own().any(|(_, mentions)| mentions.builtins.contains(hook))
        };
        let lemmas = self.lemmas.iter().zip(&taken[constraints.len()..]).filter(|(lemma, taken)| {
            **taken || lemma.mentions.unknowns.is_empty() && lemma.mentions.builtins.iter().all(is_applied)
        });
        let variables = reached.into_iter().filter_map(|unknown| match unknown {
            Unknown::Variable(variable) => Some(variable.clone()),
            Unknown::Function(_) => None,
        });
        Slice {
            constraints: own().map(|(term, _)| (*term).clone()).collect(),
            variables: variables.collect(),
            lemmas: lemmas.map(|(lemma, _)| (lemma.rule, lemma.assertion.clone())).collect(),
        }
    }
}

/// Which of `formulas` are linked to `start`, and all the unknowns of those.
fn reach<'m>(formulas: &[&'m Mentions], start: &'m Mentions) -> (Vec<bool>, Vec<&'m Unknown>) {
    let mut reached: Vec<&Unknown> = start.unknowns.iter().collect();
    let mut seen: FxHashSet<&Unknown> = reached.iter().copied().collect();
    let mut taken = vec![false; formulas.len()];
    // A path mostly links each constraint to a neighbour, so sweeps in both directions end soon.
    let mut order: Vec<usize> = (0..formulas.len()).collect();
    loop {
        let before = reached.len();
        order.reverse();
        order.retain(|&index| {
            let unknowns = &formulas[index].unknowns;
            taken[index] = unknowns.iter().any(|unknown| seen.contains(unknown));
            if taken[index] {
                reached.extend(unknowns.iter().filter(|unknown| seen.insert(*unknown)));
            }
            !taken[index]
        });
        if reached.len() == before {
            return (taken, reached);
        }
    }
}
