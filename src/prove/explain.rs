//! Puts the prover's results in the user's terms: names, source lines and the definition's syntax.

use itertools::Itertools;
use kcore::{ClaimId, RuleId, RuleKind, Signature, SymbolId, Table, Term, print};
use kite_debug::{Explanation, Question, Speller};
use kite_symbolic::proof::{self, Outcome, Reason, Used};
use kite_symbolic::rewrite::{Limit, Probe, State};

use super::attempt::{Attempt, Prover};
use super::differences::{Comparison, Openness};
use super::{Binding, ClaimReport, Counterexample, Failure, Place, Sentence, Specification, Trust, Verdict};

/// `lacking` are the unproved claims that the attempt used, and `foundations` is all that it stands on.
pub fn report(
    specification: &Specification,
    claim: ClaimId,
    attempt: &Attempt,
    lacking: &[ClaimId],
    foundations: &Used,
) -> ClaimReport {
    let claims = specification.claims();
    let (verdict, failure) = match attempt.verdict {
        Verdict::Proved if !lacking.is_empty() => {
            let names = lacking.iter().map(|&other| &claims[other].name).join(" and ");
            let verb = if lacking.len() == 1 { "is" } else { "are" };
            (Verdict::Stuck, Some(because(format!("its proof needs {names}, which {verb} not proved"))))
        }
        verdict => (verdict, attempt.failure.clone()),
    };
    ClaimReport {
        name: claims[claim].name.clone(),
        place: Place::new(&specification.loaded.sources, claims[claim].span),
        verdict,
        origin: attempt.origin,
        trust: trust(specification, foundations),
        invariants: attempt.invariants.clone(),
        failure,
        counts: attempt.counts,
        seconds: attempt.time.as_secs_f64(),
        id: claim,
        used: attempt.used.claims.iter().copied().collect(),
    }
}

fn trust(specification: &Specification, used: &Used) -> Trust {
    let sources = &specification.loaded.sources;
    let trusted =
        used.claims.iter().map(|&claim| &specification.claims()[claim]).filter(|claim| claim.trusted);
    let function = |&function: &SymbolId| {
        Some(Sentence::new(sources, specification.theory().signature.symbols[function].span?, None))
    };
    let rules = |are_lemmas: bool| {
        let is_lemma = |id: &&RuleId| specification.theory().rules[**id].kind == RuleKind::Simplification;
        let chosen = used.lemmas.iter().filter(|id| is_lemma(id) == are_lemmas);
        chosen.map(|&id| rule(specification, id)).dedup().collect()
    };
    let hash = |&hash: &SymbolId| {
        let symbol = &specification.theory().signature.symbols[hash];
        Some(Sentence::new(sources, symbol.span?, Some(&symbol.name)))
    };
    Trust {
        lemmas: rules(true),
        rules: rules(false),
        ideal_hashes: used.ideal_hashes.iter().filter_map(hash).collect(),
        claims: trusted.map(|claim| Sentence::new(sources, claim.span, Some(&claim.name))).collect(),
        assumed_defined: used.assumed_defined.iter().filter_map(function).dedup().collect(),
    }
}

pub fn rule(specification: &Specification, rule: RuleId) -> Sentence {
    let rule = &specification.theory().rules[rule];
    Sentence::new(&specification.loaded.sources, rule.span, rule.label.as_deref())
}

pub fn failure(specification: &Specification, outcome: &Outcome) -> Option<Failure> {
    let Some(failure) = &outcome.failure else {
        return match outcome.verdict {
            proof::Verdict::Vacuous => Some(because("its precondition cannot hold".into())),
            proof::Verdict::Bounded(reached) => Some(because(limit(reached).into())),
            _ => None,
        };
    };
    let (signature, configuration) = (&failure.signature, &specification.theory().configuration);
    let formula = |term| print::formula(signature, term, &failure.variables);
    let comparison =
        Comparison { signature, configuration, variables: &failure.variables, openness: Openness::All };
    Some(Failure {
        reason: reason(specification, outcome.verdict, failure),
        counterexample: failure.counterexample.as_ref().map(|run| Counterexample {
            values: bindings(signature, &run.model),
            steps: run.steps,
            differences: comparison.misses(&run.end, &run.target),
            error: run.error.clone(),
        }),
        path_condition: failure.path_condition.iter().map(formula).collect(),
        differences: match failure.reason {
            Reason::Limit(Limit::Time | Limit::Memory) => Vec::new(),
            _ => comparison.differences(&failure.state, &failure.target),
        },
        why: Explanation::default(),
        unshown: failure.unshown.iter().map(formula).collect(),
        last_rules: failure.last_rules.iter().map(|&id| rule(specification, id)).collect(),
    })
}

/// Adds why no rule applies to the state that failed, unless its computation is the one that the claim wants.
pub fn with_why(prover: &Prover, outcome: &Outcome, state: Option<&State>, mut failure: Failure) -> Failure {
    let theory = prover.specification.theory();
    let main = theory.configuration.main.map(|cell| &theory.configuration.cells[cell].name);
    let is_stuck = outcome.failure.as_ref().is_some_and(|it| matches!(it.reason, Reason::NoRuleApplies))
        && failure.differences.iter().any(|difference| difference.cell.as_ref() == main);
    if let Some(state) = state.filter(|_| is_stuck) {
        let (mut probe, sources) =
            (Probe::of_proof(prover.rules, prover.plan.assume_defined), &prover.specification.loaded.sources);
        failure.why = kite_debug::explain(&mut probe, &Speller::new(theory), sources, state, Question::Stuck);
    }
    failure
}

fn because(reason: String) -> Failure {
    Failure { reason, ..Failure::default() }
}

fn reason(specification: &Specification, verdict: proof::Verdict, failure: &proof::Failure) -> String {
    match &failure.reason {
        Reason::NoRuleApplies | Reason::SidesDiffer if verdict == proof::Verdict::Unknown => {
            "the solver could not tell whether the target is met".into()
        }
        Reason::SidesDiffer if verdict == proof::Verdict::Refuted => "its two sides differ".into(),
        Reason::NoRuleApplies if failure.unshown.is_empty() => "a path ends outside the target".into(),
        Reason::NoRuleApplies => "a path ends without meeting the target's conditions".into(),
        Reason::SidesDiffer => "its two sides were not shown to be equal".into(),
        Reason::Undefined { call, rule: id } => {
            let call = print::formula(&failure.signature, call, &failure.variables);
            let maker = match *id {
                RuleId::NONE => "the claim itself".into(),
                id => format!("the rule at {}", rule(specification, id).place),
            };
            format!("`{call}`, in {maker}, may have no value")
        }
        Reason::Limit(reached) => limit(*reached).into(),
        Reason::Unsupported(sentence) => sentence.clone(),
    }
}

fn limit(limit: Limit) -> &'static str {
    match limit {
        Limit::Steps => "it reached the limit on steps (--max-steps)",
        Limit::Branches => "it reached the limit on branches (--max-branches)",
        Limit::Depth => "a path keeps splitting (--max-splits), as a loop without an invariant does",
        Limit::Recursion => "a function or a lemma unfolds too deeply, and may never end",
        Limit::Time => "it reached the limit on time (--timeout)",
        Limit::Memory => "it reached the limit on memory (--max-memory)",
        Limit::Interrupted => "it was interrupted",
    }
}

pub fn bindings<'m>(
    signature: &Signature,
    model: impl IntoIterator<Item = &'m (String, Term)>,
) -> Vec<Binding> {
    let binding = |(name, value): &(String, Term)| Binding {
        name: name.clone(),
        value: print::formula(signature, value, &Table::default()),
    };
    model.into_iter().map(binding).collect()
}
