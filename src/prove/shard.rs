//! The results of one shard of a specification, for merging with the others.

use kcore::Diagnostic;

use super::{ClaimReport, Plan, Proofs, Specification, selection};
use crate::Report;
use crate::cache::build_digest;
use crate::shard::{Command, Item, Results};

impl Specification {
    /// `proofs` are what came of `plan`.
    pub fn results(&self, plan: &Plan, proofs: &Proofs) -> Result<Results, Report> {
        let claims = self.claims();
        let selected = selection::select(claims, &plan.claims).map_err(|error| self.report(error))?;
        let identities: Vec<_> =
            selected.iter().map(|&id| (&claims[id].name, claims[id].fingerprint.0)).collect();
        let sources = blake3::keyed_hash(
            build_digest()?.as_bytes(),
            format!("{:?}", (identities, plan.assume_defined)).as_bytes(),
        );
        let item = |claim: &ClaimReport| {
            let json = serde_json::to_value(claim).map_err(|error| Diagnostic::error(error.to_string()))?;
            let text = format!("{claim}{}", if claim.failure.is_some() { "\n" } else { "" });
            Ok(Item { verdict: claim.verdict.to_string(), text, json, assumptions: Vec::new() })
        };
        Ok(Results {
            command: Command::Prove,
            shard: plan.shard,
            sources: sources.to_string(),
            total: selected.iter().filter(|&&id| !claims[id].trusted).count(),
            seconds: proofs.seconds,
            items: proofs.claims.iter().map(item).collect::<Result<_, Diagnostic>>()?,
        })
    }
}
