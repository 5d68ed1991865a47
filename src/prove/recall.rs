//! What saved proofs say of a specification's claims, without any proving.

use std::path::Path;

use kcore::{ClaimId, Diagnostic, RuleKind, Span};

use super::attempt::Attempt;
use super::saved::{Folder, Saved};
use super::{Specification, Verdict, selection, session};

/// What a saved proof of a claim rests on, itself or through the claims that it used.
pub struct Grounds {
    pub lemmas: usize,
    pub trusted_rules: usize,
    pub trusted_claims: usize,
    pub has_ideal_hashes: bool,
    /// Whether it takes a function to have a value, or was made with `--assume-defined`.
    pub assumes_definedness: bool,
}

pub struct Recalled {
    /// Each claim that is not trusted. It has grounds only if `kite prove` would believe its saved proof.
    pub claims: Vec<(Span, Option<Grounds>)>,
    pub warnings: Vec<Diagnostic>,
}

impl Specification {
    pub(crate) fn recall(&self, folder: &Path) -> Result<Recalled, Diagnostic> {
        if !folder.is_dir() {
            return Err(Diagnostic::error(format!("there is no folder `{}`", folder.display()))
                .note("`kite prove --save` makes a folder of proofs"));
        }
        let (folder, claims, mut lenient) = (Folder::open(folder)?, self.claims(), Vec::new());
        let all = claims.ids().collect();
        let mut recall = |claim: ClaimId| {
            let assumed = selection::assumable(claims, &all, claim);
            let proof = [false, true].into_iter().find_map(|assume_defined| {
                let Saved::Proved(used, counts) =
                    folder.slot(self, claim, &assumed, assume_defined).read()?
                else {
                    return None;
                };
                lenient.extend(assume_defined.then_some(claim));
                Some((used, counts))
            });
            let verdict = if proof.is_some() { Verdict::Proved } else { Verdict::Unknown };
            let (used, counts) = proof.unwrap_or_default();
            Attempt { verdict, ..Attempt::saved(used, counts) }
        };
        let attempts = claims
            .ids()
            .filter(|&claim| !claims[claim].trusted)
            .map(|claim| (claim, recall(claim)))
            .collect();

        let unproved = session::unproved(&attempts);
        let grounds = |claim: ClaimId| {
            let used = session::foundations(&attempts, claim);
            let is_lenient = used.claims.iter().chain([&claim]).any(|other| lenient.contains(other));
            let trusted_rules = used
                .lemmas
                .iter()
                .filter(|&&rule| self.theory().rules[rule].kind != RuleKind::Simplification)
                .count();
            Grounds {
                lemmas: used.lemmas.len() - trusted_rules,
                trusted_rules,
                has_ideal_hashes: !used.ideal_hashes.is_empty(),
                trusted_claims: used.claims.iter().filter(|&&other| claims[other].trusted).count(),
                assumes_definedness: is_lenient || !used.assumed_defined.is_empty(),
            }
        };
        let recalled = attempts
            .keys()
            .map(|&claim| (claims[claim].span, (!unproved.contains(&claim)).then(|| grounds(claim))));
        let consequence = vec!["the claim is shown as not proved".to_owned()];
        let warnings = folder
            .into_warnings()
            .into_iter()
            .map(|warning| Diagnostic { notes: consequence.clone(), ..warning });
        Ok(Recalled { claims: recalled.collect(), warnings: warnings.collect() })
    }
}
