//! Optimised images that were compiled in advance, for a process that has no compiler.

use std::collections::BTreeMap;

use kcore::{Diagnostic, SymbolId};
use serde::{Deserialize, Serialize};

use crate::{Digest, Effort, Goal, Image, Profile, Specialisation, Supply, digest, processor};

#[derive(Serialize, Deserialize)]
pub struct Bundle {
    processor: String,
    /// One image has all of these, and serves for calls to any of them.
    functions: Vec<SymbolId>,
    /// By the digest of their goals. Each is decoded only if a run needs it.
    images: BTreeMap<String, Vec<u8>>,
    /// By their names, and those by the subjects that they serve.
    specialisations: BTreeMap<Digest, Vec<u8>>,
    names: BTreeMap<Digest, Digest>,
}

impl Bundle {
    /// An empty one, for this machine's kind of processor.
    pub fn empty() -> Bundle {
        let (functions, images, specialisations, names) = Default::default();
        Bundle { processor: processor().to_owned(), functions, images, specialisations, names }
    }

    pub fn insert(&mut self, goal: Goal, image: &Image) {
        if let Goal::Calls(functions) = goal {
            self.functions = functions.to_vec();
        }
        self.images.insert(digest(&goal), postcard::to_stdvec(image).expect("code is plain data"));
    }

    pub fn insert_specialisation(&mut self, specialisation: &Specialisation) {
        let name = Digest::of(specialisation);
        self.names.extend(specialisation.sites.iter().map(|(site, _)| (site.subject, name)));
        self.specialisations.insert(name, postcard::to_stdvec(specialisation).expect("code is plain data"));
    }

    /// Whether this machine has the instructions that the images use.
    pub fn check_processor(&self) -> Result<(), Diagnostic> {
        // The name of a level starts with that of the baseline.
        if processor().starts_with(&self.processor) {
            return Ok(());
        }
        let message = format!("this executable needs an {} processor", self.processor);
        Err(Diagnostic::error(message).note("compile it on a machine like this one"))
    }
}

impl Supply for Bundle {
    fn find(&self, goal: Goal, _: Effort) -> Option<Image> {
        let goal = match goal {
            Goal::Calls(wanted) if wanted.iter().all(|function| self.functions.contains(function)) => {
                Goal::Calls(&self.functions)
            }
            _ => goal,
        };
        postcard::from_bytes(self.images.get(&digest(&goal))?).ok()
    }

    fn make(&self, goal: Goal, _: Effort) -> Result<Image, Diagnostic> {
        let message = match goal {
            Goal::Calls(_) => "the input calls a function that this executable has no code for",
            _ => "this executable has no code for such a run",
        };
        Err(Diagnostic::error(message).note("use `kite run`"))
    }

    fn specialised_to(&self, subject: Digest) -> Option<Digest> {
        self.names.get(&subject).copied()
    }

    fn specialisation(&self, name: Digest) -> Option<Specialisation> {
        postcard::from_bytes(self.specialisations.get(&name)?).ok()
    }

    fn specialise(&self, _: Profile, _: bool) {}
}
