//! The run-time side of specialising code to a program: finding where a run spends its time, and entering the code
//! that has been made for those places.
//!
//! General code *polls* now and then at a [`Site`]. A `Watcher` makes a [`Profile`] of those samples, a compiler turns
//! that into a [`Specialisation`], and from then on a poll at one of its sites jumps into it.

mod entrances;
mod library;
mod program;
mod samples;
mod watcher;

use kcore::{Signature, SymbolId, SymbolKind};
use serde::{Deserialize, Serialize};

pub use entrances::{ENTRANCE_BITS, ENTRANCE_WORDS, SPREAD};
pub(crate) use library::{Library, Loaded};
pub use program::{Digest, Part, PartId, Program};
pub(crate) use watcher::Watcher;

use crate::Image;

/// When code is specialised to a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Specialising {
    Never,
    /// Once the program has run for a while, and the run goes on meanwhile.
    #[default]
    Background,
    /// The same, but the run waits.
    Foreground,
    /// Before its first step, and so without knowing which parts matter.
    Always,
}

/// A place in a program: a term at the top of `<k>`, or a code cell's content with a position in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site<Subject = PartId> {
    pub subject: Subject,
    pub counter: Option<i64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sample {
    /// About how many polls were made there.
    pub weight: u64,
    /// Whether runs come here from general code, although earlier specialised code passes through.
    pub is_missed: bool,
}

/// What to specialise code to. Either all its sites have counters and one subject, or none has a counter.
#[derive(Serialize, Deserialize)]
pub struct Profile {
    pub program: Program,
    /// The heaviest comes first.
    pub samples: Vec<(Site, Sample)>,
    /// Whether all that they lead to is wanted, sampled or not.
    pub is_eager: bool,
    /// One more than that of any code which it improves on.
    pub generation: u32,
    /// The names of the general code's functions, which need not be compiled again.
    pub general: Vec<String>,
}

/// Code for one program, to be linked with the general code.
#[derive(Serialize, Deserialize)]
pub struct Specialisation {
    pub image: Image,
    pub program: Program,
    pub sites: Vec<(Site<Digest>, Service)>,
    pub generation: u32,
}

/// What specialised code does for a site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Service {
    /// The function of this name starts there.
    Entry(String),
    /// Code that starts elsewhere passes through.
    Passage,
    /// Nothing would be gained, or the budget was spent.
    Declined,
}

/// The constructors that can stand for work to do. Results are data, which code should not depend on.
pub fn code_symbols(signature: &Signature) -> impl Iterator<Item = SymbolId> {
    let result = signature.find_sort("KResult");
    signature.symbols.iter().filter_map(move |(id, symbol)| {
        let is_node = matches!(symbol.kind, SymbolKind::Constructor | SymbolKind::Anywhere)
            && !symbol.arguments.is_empty();
        (is_node && !result.is_some_and(|result| signature.admits(result, id))).then_some(id)
    })
}

impl<Subject> Site<Subject> {
    pub fn with<Other>(self, subject: Other) -> Site<Other> {
        Site { subject, counter: self.counter }
    }
}
