//! Checks the lemmas of a specification and its definition, and reports on each.

use std::fmt;
use std::time::Instant;

use kcore::{Diagnostic, RuleId, RuleKind, Value, print};
use kite_symbolic::lemma_check::{self, Finding};
use serde::Serialize;

use super::{Binding, Counts, Plan, Sentence, Specification, Watcher, explain, workers};

/// The verdicts on a set of lemmas. It displays as the report that `kite prove --check-lemmas` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Lemmas {
    /// In source order, and without those of the standard modules.
    pub lemmas: Vec<LemmaReport>,
}

impl Lemmas {
    /// Whether any verdict is [`LemmaVerdict::False`].
    pub fn any_false(&self) -> bool {
        self.lemmas.iter().any(|lemma| lemma.verdict == LemmaVerdict::False)
    }
}

/// The verdict on one lemma.
#[derive(Clone, Debug, Serialize)]
pub struct LemmaReport {
    /// Which lemma it is.
    #[serde(flatten)]
    pub lemma: Sentence,
    /// Whether it holds.
    pub verdict: LemmaVerdict,
    /// How many different generated cases met its condition, and gave its sides one value.
    pub cases: usize,
    /// A case that shows it to be false.
    pub counterexample: Option<LemmaCase>,
    /// The wall-clock time spent on it.
    pub seconds: f64,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LemmaVerdict {
    /// It follows from the equations and the builtins.
    Proved,
    /// It is not proved, but it held in every case that was tried.
    Tested,
    /// It is not proved, and no case could be tried.
    Untested,
    /// There is a case in which its sides differ.
    False,
}

/// Values for a lemma's variables, and what they make of its sides.
#[derive(Clone, Debug, Serialize)]
pub struct LemmaCase {
    /// They meet its condition.
    pub values: Vec<Binding>,
    /// The value of its left side, if that evaluates.
    pub left: Option<String>,
    /// The same for its right side.
    pub right: Option<String>,
}

impl fmt::Display for LemmaVerdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

pub fn check(
    specification: &Specification,
    plan: &Plan,
    watcher: &dyn Watcher,
) -> Result<Lemmas, Diagnostic> {
    let (theory, rules) = (specification.theory(), specification.rules()?);
    let is_users_lemma = |&id: &RuleId| {
        let rule = &theory.rules[id];
        rule.kind == RuleKind::Simplification && specification.loaded.is_on_disk(rule.span.file)
    };
    // One sentence is several rules if it is marked `comm`, or has alternatives.
    let lemmas: Vec<RuleId> = theory.rules.ids().filter(is_users_lemma).collect();
    let sentences: Vec<_> = lemmas.chunk_by(|&a, &b| theory.rules[a].span == theory.rules[b].span).collect();

    watcher.planned(sentences.len());
    let lemmas = workers::map(&sentences, plan.jobs, |forms| {
        let (start, lemma) = (Instant::now(), explain::rule(specification, forms[0]));
        let name = lemma.to_string();
        watcher.advanced(&name, &Counts::default());
        let findings = forms.iter().map(|&form| lemma_check::check(theory, &rules, form, &plan.limits));
        let worst =
            findings.map(|finding| describe(specification, finding)).max_by_key(|(verdict, ..)| *verdict);
        let (verdict, cases, counterexample) = worst.unwrap_or((LemmaVerdict::Untested, 0, None));
        watcher.finished(&name);
        LemmaReport { lemma, verdict, cases, counterexample, seconds: start.elapsed().as_secs_f64() }
    })?;
    Ok(Lemmas { lemmas })
}

fn describe(specification: &Specification, finding: Finding) -> (LemmaVerdict, usize, Option<LemmaCase>) {
    let show = |value: Value| print::brief(&specification.theory().signature, &value);
    match finding {
        Finding::Proved { cases } => (LemmaVerdict::Proved, cases, None),
        Finding::Unproved { cases: 0 } => (LemmaVerdict::Untested, 0, None),
        Finding::Unproved { cases } => (LemmaVerdict::Tested, cases, None),
        Finding::False { model, left, right } => {
            let values = explain::bindings(&specification.theory().signature, &model);
            (LemmaVerdict::False, 0, Some(LemmaCase { values, left: left.map(show), right: right.map(show) }))
        }
    }
}
