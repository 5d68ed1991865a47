//! Checks a lemma, which proofs take on trust, against the equations and builtins alone.
//!
//! No lemma is assumed, so two false lemmas cannot vouch for each other. A lemma is false only on the evidence
//! of ground values that meet its condition and give its two sides different values.

mod samples;

use std::time::{Duration, Instant};

use kcore::{Hook, Rule, RuleId, Table, Term, Theory, Value, VariableId};
use rustc_hash::FxHashSet;

use crate::proof::{Equality, compare_sides};
use crate::rewrite::{Limits, Rules, evaluate};
use samples::Samples;

/// How many cases to generate. Many may repeat, or fail the lemma's condition.
const ATTEMPTS: usize = 2000;
/// How many that count are enough.
const CASES: usize = 500;
/// The longest that testing may take, and the longest that proving may.
const PATIENCE: Duration = Duration::from_secs(10);
/// A function that counts down from an edge value is given up after this many calls.
const RECURSION: usize = 100;
/// Or after this long, which only loses the case.
const CASE_TIME: Duration = Duration::from_secs(1);

pub enum Finding {
    /// It holds for all values. It was also seen to in this many cases.
    Proved { cases: usize },
    /// It was not proved, and held in this many cases.
    Unproved { cases: usize },
    /// With these values for its variables, its sides differ.
    False { model: Vec<(String, Term)>, left: Option<Value>, right: Option<Value> },
}

type Case = Table<VariableId, Term>;

pub fn check(theory: &Theory, rules: &Rules, lemma: RuleId, limits: &Limits) -> Finding {
    let (start, rule) = (Instant::now(), &theory.rules[lemma]);
    let trial =
        Trial { rules, rule, limits: Limits { recursion: RECURSION, time: Some(CASE_TIME), ..*limits } };
    let (mut samples, mut seen, mut cases) = (Samples::new(theory, rule), FxHashSet::default(), 0);
    let patience = limits.time.map_or(PATIENCE, |time| PATIENCE.min(time / 2));
    for attempt in 0..ATTEMPTS {
        if cases == CASES || start.elapsed() > patience {
            break;
        }
        let Some(case) = samples.case(attempt).filter(|case| seen.insert(case.clone())) else { continue };
        match trial.sides(&case) {
            Some([left, right]) if left == right => cases += 1,
            Some(_) => return trial.falsified(&case),
            None => {}
        }
    }
    match compare_sides(rules, rule, &Limits { time: Some(patience), ..*limits }) {
        Equality::Valid => Finding::Proved { cases },
        Equality::Differ(model) => match trial.case_of(&model) {
            Some(case) => trial.falsified(&case),
            None => Finding::False { model, left: None, right: None },
        },
        Equality::Unknown => Finding::Unproved { cases },
    }
}

struct Trial<'a> {
    rules: &'a Rules<'a>,
    rule: &'a Rule,
    limits: Limits,
}

impl Trial<'_> {
    /// `None` if the case does not meet the condition, or if a side does not evaluate.
    fn sides(&self, case: &Case) -> Option<[Value; 2]> {
        if let Some(requires) = &self.rule.requires {
            self.value(requires, case)?.as_bool().filter(|&holds| holds)?;
        }
        let mut is_match = true;
        self.rule.left.walk(&mut |part| is_match &= !self.overlaps(part, case));
        is_match.then_some(())?;
        Some([self.value(&self.rule.left, case)?, self.value(&self.rule.right, case)?])
    }

    /// Whether a pattern joins two sets that share an element, which no match does.
    fn overlaps(&self, pattern: &Term, case: &Case) -> bool {
        let Term::Apply(symbol, parts) = pattern else { return false };
        let size = |set| self.value(set, case).map(|set| set.as_set().len());
        self.rules.theory.signature.symbols[*symbol].hook() == Some(Hook::SetConcat)
            && size(pattern) != parts.iter().map(size).sum()
    }

    fn value(&self, term: &Term, case: &Case) -> Option<Value> {
        evaluate(self.rules, &substitute(term, case), &self.limits)
    }

    /// A model has the variables in order, but lacks any that the lemma leaves open.
    fn case_of(&self, model: &[(String, Term)]) -> Option<Case> {
        (model.len() == self.rule.variables.len())
            .then(|| model.iter().map(|(_, value)| value.clone()).collect())
    }

    fn falsified(&self, case: &Case) -> Finding {
        let names = self.rule.variables.values().map(|variable| variable.name.clone());
        Finding::False {
            model: names.zip(case.values().cloned()).collect(),
            left: self.value(&self.rule.left, case),
            right: self.value(&self.rule.right, case),
        }
    }
}

fn substitute(term: &Term, case: &Case) -> Term {
    match term {
        Term::Variable(variable) => case[*variable].clone(),
        Term::Literal(_) => term.clone(),
        Term::Apply(symbol, arguments) => {
            Term::Apply(*symbol, arguments.iter().map(|argument| substitute(argument, case)).collect())
        }
        Term::As(pattern, _) => substitute(pattern, case),
    }
}
