//! Saved proofs: one file for each claim, which is believed only if nothing that it rests on has changed.
//! `docs/prover.md` describes the format.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use kcore::{ClaimId, Diagnostic, RuleId, RuleKind, SymbolId};
use kite_symbolic::proof::{self, Checkpoint, Counts, Outcome, Used};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Specification;
use super::format::{self, Fault, Identity, Proof, Record, State};
use crate::cache::build_digest;
use crate::replacement::replace;

const EXTENSION: &str = "proof";
/// A file's name must fit in 255 bytes.
const LONGEST_NAME: usize = 200;

pub struct Folder {
    path: PathBuf,
    build: String,
    warnings: Mutex<Vec<Diagnostic>>,
}

/// The file of one claim, and what must be the same for its content to count.
pub struct Slot<'a> {
    folder: &'a Folder,
    specification: &'a Specification,
    claim: ClaimId,
    assumed: &'a [ClaimId],
    assume_defined: bool,
    path: PathBuf,
}

pub enum Saved {
    Proved(Used, Counts),
    Unfinished(Checkpoint),
}

impl Folder {
    pub fn open(path: &Path) -> Result<Folder, Diagnostic> {
        fs::create_dir_all(path).map_err(|error| {
            Diagnostic::error(format!("cannot save proofs in `{}`: {error}", path.display()))
        })?;
        Ok(Folder { path: path.to_owned(), build: build_digest()?.to_string(), warnings: Mutex::default() })
    }

    /// The file for something with this name.
    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(file_name(name))
    }

    /// The record in a file and the bytes that follow it, if there is such a file. One that cannot be used is warned of.
    pub fn read<R: DeserializeOwned>(&self, path: &Path, what: &str) -> Option<(R, Vec<u8>)> {
        let afresh = format!("the {what} is proved afresh");
        match fs::read(path).as_deref().map(format::decode) {
            Ok(Ok((record, rest))) => return Some((record, rest.to_vec())),
            Ok(Err(fault @ Fault::Newer(_))) => {
                self.warn(path, fault, &format!("{afresh}, and the file is left as it is"))
            }
            Ok(Err(fault)) => self.warn(path, fault, &afresh),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => self.warn(path, format!("cannot be read: {error}"), &afresh),
        }
        None
    }

    /// A reader sees the old file or the new, whenever this process is killed. One of a later version stays.
    pub fn write(&self, path: &Path, record: &impl Serialize, rest: &[u8]) {
        if fs::read(path).is_ok_and(|bytes| matches!(format::version(&bytes), Err(Fault::Newer(_)))) {
            return;
        }
        if let Err(error) = format::encode(record, rest).and_then(|bytes| replace(path, &bytes)) {
            self.warn(path, format!("cannot be written: {error}"), "the verdict stands, but it is not saved");
        }
    }

    fn warn(&self, path: &Path, what: impl std::fmt::Display, consequence: &str) {
        let warning = Diagnostic::warning(format!("`{}` {what}", path.display())).note(consequence);
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(warning);
    }

    pub fn slot<'a>(
        &'a self,
        specification: &'a Specification,
        claim: ClaimId,
        assumed: &'a [ClaimId],
        assume_defined: bool,
    ) -> Slot<'a> {
        let path = self.file(&specification.claims()[claim].name);
        Slot { folder: self, specification, claim, assumed, assume_defined, path }
    }

    pub fn into_warnings(self) -> Vec<Diagnostic> {
        let mut warnings = self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
        warnings.sort_by(|a, b| a.message.cmp(&b.message));
        warnings.dedup();
        warnings
    }
}

/// The claim's name if that is a plain one, and else its hash.
fn file_name(claim: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.#".contains(&byte);
    if claim.len() <= LONGEST_NAME && claim.bytes().all(is_plain) {
        format!("{claim}.{EXTENSION}")
    } else {
        format!("{}.{EXTENSION}", blake3::hash(claim.as_bytes()))
    }
}

impl Slot<'_> {
    pub fn read(&self) -> Option<Saved> {
        let (record, checkpoint) = self.folder.read::<Record>(&self.path, "claim")?;
        if record.build != self.folder.build {
            let says = format!("says that {} is {}", record.claim.name, record.state);
            self.folder.warn(
                &self.path,
                format!("{says}, but another build of kite saved it"),
                "the claim is proved afresh",
            );
            return None;
        }
        if record.claim != self.identity(self.claim) || record.assume_defined != self.assume_defined {
            return None;
        }
        match record.state {
            State::Proved(proof) => self.restore(&proof),
            State::Unfinished { context } if Some(&context) == self.context().as_ref() => {
                postcard::from_bytes(&checkpoint).ok().map(Saved::Unfinished)
            }
            State::Unfinished { .. } | State::Failed => None,
        }
    }

    pub fn write_outcome(&self, outcome: &Outcome) {
        match (&outcome.checkpoint, outcome.verdict) {
            (_, proof::Verdict::Proved) => self.write(State::Proved(self.describe(outcome)), &[]),
            (Some(checkpoint), _) => self.write_checkpoint(checkpoint),
            (None, _) => self.write(State::Failed, &[]),
        }
    }

    pub fn write_checkpoint(&self, checkpoint: &Checkpoint) {
        if let (Some(context), Ok(bytes)) = (self.context(), postcard::to_stdvec(checkpoint)) {
            self.write(State::Unfinished { context }, &bytes);
        }
    }

    fn write(&self, state: State, checkpoint: &[u8]) {
        let (claim, build) = (self.identity(self.claim), self.folder.build.clone());
        let record = Record { claim, build, assume_defined: self.assume_defined, state };
        self.folder.write(&self.path, &record, checkpoint);
    }

    fn identity(&self, claim: ClaimId) -> Identity {
        let claim = &self.specification.claims()[claim];
        Identity {
            name: claim.name.clone(),
            fingerprint: blake3::Hash::from(claim.fingerprint.0).to_string(),
        }
    }

    /// A checkpoint holds the numbers of symbols, rules and claims, so it needs these to be just as they were.
    fn context(&self) -> Option<String> {
        let whole = (&self.specification.loaded.theory_key, self.specification.claims(), self.assumed);
        Some(blake3::hash(&postcard::to_stdvec(&whole).ok()?).to_string())
    }

    /// The fingerprint fixes which lemmas there are, and their order.
    fn lemmas(&self) -> impl Iterator<Item = RuleId> {
        let rules = self.specification.theory().rules.iter();
        rules
            .filter(|(_, rule)| rule.kind == RuleKind::Simplification || rule.hints.trusted)
            .map(|(id, _)| id)
    }

    fn describe(&self, Outcome { used, counts, .. }: &Outcome) -> Proof {
        let symbols = &self.specification.theory().signature.symbols;
        let names =
            |used: &BTreeSet<SymbolId>| used.iter().map(|&symbol| symbols[symbol].name.clone()).collect();
        Proof {
            steps: counts.steps,
            branches: counts.branches,
            solver_queries: counts.solver_queries,
            claims: used.claims.iter().map(|&claim| self.identity(claim)).collect(),
            lemmas: self
                .lemmas()
                .zip(0..)
                .filter(|(id, _)| used.lemmas.contains(id))
                .map(|(_, at)| at)
                .collect(),
            assumed_defined: names(&used.assumed_defined),
            ideal_hashes: names(&used.ideal_hashes),
        }
    }

    /// `None` if a claim that the proof used has changed, or may no longer be assumed.
    fn restore(&self, proof: &Proof) -> Option<Saved> {
        let signature = &self.specification.theory().signature;
        let claim = |saved: &Identity| self.assumed.iter().copied().find(|&id| self.identity(id) == *saved);
        let symbols =
            |names: &[String]| names.iter().map(|name| signature.find_symbol(name)).collect::<Option<_>>();
        let used = Used {
            claims: proof.claims.iter().map(claim).collect::<Option<_>>()?,
            lemmas: proof.lemmas.iter().map(|&at| self.lemmas().nth(at)).collect::<Option<_>>()?,
            assumed_defined: symbols(&proof.assumed_defined)?,
            ideal_hashes: symbols(&proof.ideal_hashes)?,
        };
        let Proof { steps, branches, solver_queries, .. } = *proof;
        Some(Saved::Proved(used, Counts { steps, branches, solver_queries, open: 0 }))
    }
}
