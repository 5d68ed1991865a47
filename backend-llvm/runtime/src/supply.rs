//! Where an [`Interpreter`](crate::Interpreter) gets its images: from a compiler, or from a [`Bundle`](crate::Bundle).

use kcore::{Diagnostic, Query, SymbolId};
use serde::Serialize;

use crate::{Digest, Image, Profile, Specialisation};

/// The images of one theory.
pub trait Supply: Send + Sync {
    /// An image that is at hand.
    fn find(&self, goal: Goal, effort: Effort) -> Option<Image>;
    /// One that is not, however long it takes.
    fn make(&self, goal: Goal, effort: Effort) -> Result<Image, Diagnostic>;
    /// The name of the latest code that has been specialised to a program with this part.
    fn specialised_to(&self, subject: Digest) -> Option<Digest>;
    fn specialisation(&self, name: Digest) -> Option<Specialisation>;
    /// Has code specialised to a profile, if it can. Unless it `waits`, that goes on in the background.
    fn specialise(&self, profile: Profile, waits: bool);
}

/// What an image is for.
#[derive(Clone, Copy, Serialize)]
pub enum Goal<'q> {
    /// Stepping, the initial configuration, and `anywhere` symbols.
    Steps(Stepping),
    /// The same, but with every successor of a configuration in place of stepping.
    Successors,
    /// Calls to these functions.
    Calls(&'q [SymbolId]),
    /// The same, and they report their rules.
    ObservedCalls(&'q [SymbolId]),
    Query(&'q Query),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Stepping {
    /// Fuses steps, and runs for as long as the focus, if there is one, is the only entry of its collection.
    Fused,
    /// Counts each step, and stops when the fuel runs out.
    Counted,
    /// Also reports each rule and equation, and stops at breakpoints.
    Observed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Effort {
    /// Calls the runtime for nearly everything, which keeps the code small and quick to compile.
    Quick,
    /// Inlines the fast paths.
    Optimised,
}

pub fn digest(content: &impl Serialize) -> String {
    let hasher = postcard::to_io(content, blake3::Hasher::new()).expect("hashing cannot fail");
    hasher.finalize().to_hex()[..32].to_owned()
}

/// The processor to compile for, which is part of every cache key.
pub fn processor() -> &'static str {
    let is_recent = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("movbe");
    if is_recent { "x86-64-v3" } else { "x86-64" }
}
