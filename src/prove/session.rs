//! Proves a set of claims that may assume one another.
//!
//! Each proof stands on the claims that it used. So a claim is proved only if it is in a set of claims whose
//! proofs all succeeded and used nothing but each other and what is trusted.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use kcore::{ClaimId, Diagnostic};
use kite_symbolic::proof::Used;

use super::attempt::{Attempt, Prover};
use super::saved::Folder;
use super::{Limits, Plan, Proofs, Specification, Verdict, Watcher, explain, selection, workers};

/// A proof that has lost its loop invariant may unroll the loop for ever, so a second try is kept short.
const SECOND_TRY_BRANCHES: u64 = 200;
const SECOND_TRY_STEPS: u64 = 1_000_000;

type Attempts = BTreeMap<ClaimId, Attempt>;

pub fn prove(
    specification: &Specification,
    plan: &Plan,
    watcher: &dyn Watcher,
) -> Result<Proofs, Diagnostic> {
    let (start, claims) = (Instant::now(), specification.claims());
    let selected = selection::select(claims, &plan.claims)?;
    let is_goal = |claim: &ClaimId| !claims[*claim].trusted;
    let goals: Vec<ClaimId> = plan.shard.select(selected.iter().copied().filter(is_goal)).collect();
    let folder = plan.save.as_deref().map(Folder::open).transpose()?;
    let rules = specification.rules()?;
    let prover = Prover { specification, rules: &rules, plan, watcher, folder: folder.as_ref() };

    let first = |&claim: &ClaimId| {
        (claim, prover.attempt(claim, &selection::assumable(claims, &selected, claim), &plan.limits))
    };
    let mut attempts = Attempts::new();
    // A claim that is not attempted passes for trusted, so those of other shards must be once they are used.
    let attempt_all = |attempts: &mut Attempts| loop {
        let used = attempts.values().flat_map(|attempt| &attempt.used.claims);
        let wanted = goals.iter().chain(used).copied().filter(is_goal);
        let pending =
            Vec::from_iter(wanted.filter(|claim| !attempts.contains_key(claim)).collect::<BTreeSet<_>>());
        if pending.is_empty() {
            return Ok::<(), Diagnostic>(());
        }
        watcher.planned(pending.len());
        attempts.extend(workers::map(&pending, plan.jobs, first)?);
    };
    attempt_all(&mut attempts)?;
    try_without_unproved(&prover, &selected, &mut attempts)?;
    attempt_all(&mut attempts)?;

    let unproved = unproved(&attempts);
    let reports = goals.iter().map(|&claim| {
        let attempt = &attempts[&claim];
        let others = attempt.used.claims.iter().filter(|&&other| other != claim);
        let lacking: Vec<ClaimId> = others.filter(|other| unproved.contains(other)).copied().collect();
        explain::report(specification, claim, attempt, &lacking, &foundations(&attempts, claim))
    });
    let of_solvers: BTreeSet<&String> = attempts.values().flat_map(|attempt| &attempt.warnings).collect();
    let of_folder = folder.into_iter().flat_map(Folder::into_warnings);
    Ok(Proofs {
        claims: reports.collect(),
        seconds: start.elapsed().as_secs_f64(),
        warnings: of_folder.chain(of_solvers.into_iter().map(Diagnostic::warning)).collect(),
    })
}

/// A claim whose proof used an unproved one may yet be proved, or refuted, without it.
fn try_without_unproved(
    prover: &Prover,
    selected: &BTreeSet<ClaimId>,
    attempts: &mut Attempts,
) -> Result<(), Diagnostic> {
    let (plan, unproved) = (prover.plan, unproved(attempts));
    let undermined: Vec<ClaimId> =
        unproved.iter().copied().filter(|claim| attempts[claim].verdict == Verdict::Proved).collect();
    let limits = Limits {
        branches: plan.limits.branches.min(SECOND_TRY_BRANCHES),
        steps: plan.limits.steps.min(SECOND_TRY_STEPS),
        ..plan.limits
    };
    // The saved proof stays, since it is good again once the claims that it used are proved.
    let prover = Prover { folder: None, ..*prover };
    let again = |&claim: &ClaimId| {
        let mut assumed = selection::assumable(prover.specification.claims(), selected, claim);
        assumed.retain(|other| *other == claim || !unproved.contains(other));
        (claim, prover.attempt(claim, &assumed, &limits))
    };
    prover.watcher.planned(undermined.len());
    let second = workers::map(&undermined, plan.jobs, again)?.into_iter();
    attempts
        .extend(second.filter(|(_, attempt)| matches!(attempt.verdict, Verdict::Proved | Verdict::Refuted)));
    Ok(())
}

/// The claims whose proofs failed, or lead to one that did. A claim that was not attempted is trusted.
pub fn unproved(attempts: &Attempts) -> BTreeSet<ClaimId> {
    let has_failed = |claim: &ClaimId| attempts.get(claim).is_some_and(|own| own.verdict != Verdict::Proved);
    let is_unproved =
        |claim: &ClaimId| has_failed(claim) || foundations(attempts, *claim).claims.iter().any(has_failed);
    attempts.keys().copied().filter(is_unproved).collect()
}

/// All that a proof used, itself or through the proofs of other claims.
pub fn foundations(attempts: &Attempts, claim: ClaimId) -> Used {
    let (mut all, mut pending) = (Used::default(), vec![claim]);
    while let Some(claim) = pending.pop() {
        let Some(Attempt { used, .. }) = attempts.get(&claim) else { continue };
        all.lemmas.extend(&used.lemmas);
        all.ideal_hashes.extend(&used.ideal_hashes);
        all.assumed_defined.extend(&used.assumed_defined);
        pending.extend(used.claims.iter().filter(|&&other| all.claims.insert(other)));
    }
    all
}
