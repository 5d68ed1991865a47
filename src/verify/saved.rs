//! Saved proofs of tests. Each file is named by a hash of all that its verdict rests on, so that any number of
//! projects, branches and machines can share a folder.

use std::collections::BTreeSet;
use std::fmt::Debug;

use blake3::{Hash, Hasher};
use itertools::Itertools;
use kcore::Diagnostic;
use kite_solidity::{Contract, Project};
use kite_symbolic::proof::Invariant;
use kite_verify::{Assumption, Finding, Settings, SummaryUse, Test, Verdict};
use serde::{Deserialize, Serialize};

use super::Verification;
use crate::cache::build_digest;
use crate::prove::{Folder, Limits};

#[derive(Serialize, Deserialize)]
struct Record {
    test: String,
    key: String,
    assumptions: BTreeSet<Assumption>,
    invariants: BTreeSet<Invariant>,
    summaries: BTreeSet<SummaryUse>,
    paths: u64,
    steps: u64,
    solver_queries: u64,
}

impl Verification {
    /// A hash of all that the verdicts rest on, of the properties with this fingerprint.
    pub fn sources_of(&self, project: &Project, fingerprint: &str) -> Result<String, Diagnostic> {
        Ok(key(&self.grounds(project)?, fingerprint))
    }

    /// The folder, if proofs are saved, with the grounds of the project.
    pub(super) fn saved_for(&self, project: &Project) -> Result<Option<(&Folder, Hash)>, Diagnostic> {
        self.saved.as_ref().map(|folder| Ok((folder, self.grounds(project)?))).transpose()
    }

    /// A hash of all that any verdict on a project rests on. Limits are left out, since no proof needs one.
    ///
    /// A test can reach any contract's code and ABI, by comparing code or by name. The members of enums, and the inputs of
    /// some hashes, are read from the sources.
    fn grounds(&self, project: &Project) -> Result<Hash, Diagnostic> {
        let mut hasher = Hasher::new_keyed(build_digest()?.as_bytes());
        let mut add = |part: &str| _ = hasher.update(blake3::hash(part.as_bytes()).as_bytes());
        let settings = Settings { limits: Limits::default(), depth: 0, ..self.settings.clone() };
        add(&format!(
            "{:?}",
            (self.symbolic.theory_key(), settings, &project.fork, project.internal_reverts)
        ));
        for contract in &project.contracts {
            add(&format!(
                "{:?}",
                (contract, &contract.abi, contract.init_code().ok(), contract.runtime_code().ok())
            ));
        }
        let sources = project.contracts.iter().flat_map(Contract::sources_of_build);
        sources.unique_by(|source| source.path.clone()).for_each(|source| add(&source.text));
        Ok(hasher.finalize())
    }
}

/// A hash of the grounds, and of what is verified on them.
fn key(grounds: &Hash, identity: &str) -> String {
    blake3::keyed_hash(grounds.as_bytes(), identity.as_bytes()).to_string()
}

/// What tells these tests from others of their project.
pub(super) fn identify(tests: &[Test]) -> String {
    let tests = tests.iter().map(|test| (test.contract, test.function.signature(), test.kind)).collect_vec();
    format!("{tests:?}")
}

/// A hash of what a specification says.
pub(super) fn fingerprint(parts: impl IntoIterator<Item = impl Debug>) -> String {
    let mut hasher = Hasher::new();
    parts
        .into_iter()
        .for_each(|part| _ = hasher.update(blake3::hash(format!("{part:?}").as_bytes()).as_bytes()));
    hasher.finalize().to_string()
}

/// What was saved for this identity, or else what `verify` finds, which is saved if it is a proof.
pub(super) fn recall_or(
    saved: Option<(&Folder, Hash)>,
    name: &str,
    identity: impl FnOnce() -> String,
    verify: impl FnOnce() -> Finding,
) -> Finding {
    let Some((folder, grounds)) = saved else { return verify() };
    let (key, name) = (key(&grounds, &identity()), name.to_owned());
    let path = folder.file(&key);
    if let Some((record, _)) = folder.read::<Record>(&path, "test").filter(|(record, _)| record.key == key) {
        let Record { assumptions, invariants, summaries, paths, steps, solver_queries, .. } = record;
        let finding = Finding::new(&name, Verdict::Proved, None);
        return Finding {
            is_saved: true,
            assumptions,
            invariants,
            summaries,
            paths,
            steps,
            solver_queries,
            ..finding
        };
    }
    let finding = verify();
    if finding.verdict == Verdict::Proved {
        let Finding { assumptions, invariants, summaries, paths, steps, solver_queries, .. } =
            finding.clone();
        folder.write(
            &path,
            &Record { test: name, key, assumptions, invariants, summaries, paths, steps, solver_queries },
            &[],
        );
    }
    finding
}
