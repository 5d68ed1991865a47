//! What one check leaves for the next: its findings, under the fingerprints of the rules that they are about.

use std::collections::BTreeMap;

use kcore::{Diagnostic, Span};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Findings {
    /// The rules that never apply. They are kept apart, since other rules of their sentences may.
    pub never: Vec<Diagnostic>,
    pub others: Vec<Diagnostic>,
}

/// Each entry also has the places that its findings could point at.
#[derive(Default, Serialize, Deserialize)]
pub struct Memory(BTreeMap<u64, (Vec<Span>, Findings)>);

impl Memory {
    pub(super) fn keep(&mut self, fingerprint: u64, places: Vec<Span>, findings: Findings) {
        self.0.insert(fingerprint, (places, findings));
    }

    /// The findings about the same rules, which are now at `places`.
    pub(super) fn recall(&self, fingerprint: u64, places: &[Span]) -> Option<Findings> {
        let (before, mut findings) = self.0.get(&fingerprint)?.clone();
        for label in
            findings.never.iter_mut().chain(&mut findings.others).flat_map(|finding| &mut finding.labels)
        {
            label.span = *places.get(before.iter().position(|&place| place == label.span)?)?;
        }
        Some(findings)
    }
}
