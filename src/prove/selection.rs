//! Which claims are to be proved, and which of them each proof may assume.

use std::collections::BTreeSet;

use itertools::Itertools;
use kcore::{Claim, ClaimId, Diagnostic, Table};

type Claims = Table<ClaimId, Claim>;

/// The claims with these labels and all that they depend on, trusted ones included; or else every claim.
pub fn select(claims: &Claims, labels: &[String]) -> Result<BTreeSet<ClaimId>, Diagnostic> {
    if claims.values().all(|claim| claim.trusted) {
        let found = if claims.is_empty() { "has no claims" } else { "has only trusted claims" };
        return Err(Diagnostic::error(format!("the specification {found}, so there is nothing to prove"))
            .note("claims are taken from the module that `--spec-module` names, and from what it imports"));
    }
    if labels.is_empty() {
        return Ok(claims.ids().collect());
    }
    let named: Vec<ClaimId> = labels.iter().map(|label| find(claims, label)).flatten_ok().try_collect()?;
    Ok(with_dependencies(claims, named))
}

/// A claim that says what it depends on assumes only that, itself and what is trusted.
pub fn assumable(claims: &Claims, selected: &BTreeSet<ClaimId>, claim: ClaimId) -> Vec<ClaimId> {
    let declared = with_dependencies(claims, vec![claim]);
    let may_assume = |other: &ClaimId| {
        claims[claim].depends.is_empty() || declared.contains(other) || claims[*other].trusted
    };
    selected.iter().copied().filter(may_assume).collect()
}

fn find(claims: &Claims, label: &str) -> Result<Vec<ClaimId>, Diagnostic> {
    let found: Vec<ClaimId> = claims.ids().filter(|&id| claims[id].answers_to(label)).collect();
    if found.is_empty() {
        let known = claims.values().map(|claim| format!("`{}`", claim.name)).join(", ");
        return Err(Diagnostic::error(format!("there is no claim `{label}`"))
            .note(format!("the specification has {known}")));
    }
    match found.iter().map(|&id| &claims[id]).find(|claim| claim.trusted) {
        Some(claim) => Err(Diagnostic::error(format!("`{label}` is trusted, so it is not to be proved"))
            .at(claim.span)
            .note("remove `trusted` to prove it")),
        None => Ok(found),
    }
}

fn with_dependencies(claims: &Claims, mut pending: Vec<ClaimId>) -> BTreeSet<ClaimId> {
    let mut found = BTreeSet::new();
    while let Some(claim) = pending.pop() {
        if found.insert(claim) {
            pending.extend(&claims[claim].depends);
        }
    }
    found
}
