//! The supply of images that compiles them, and keeps them in a cache.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};

use itertools::Itertools;
use kcore::{Diagnostic, SymbolId, Theory};
use kite_runtime::{
    Bundle, CodeCache, Digest, Effort, Goal, Image, Interpreter, Profile, Service, Specialisation, Stepping,
    Supply,
};
use rustc_hash::FxHashMap;

use crate::compile::{self, Translation};
use crate::plan::Plan;
use crate::specialiser::Specialiser;

/// Specialised code is found by at most this many of its terms, each of which takes an entry in the cache.
const MOST_SUBJECTS: usize = 48;

pub struct Compiler {
    pub(crate) theory: Arc<Theory>,
    key: String,
    cache: Arc<dyn CodeCache>,
    specialiser: OnceLock<Specialiser>,
    made: Arc<Mutex<Made>>,
}

/// What has been specialised in this process, which does not rely on the cache to keep it.
#[derive(Default)]
struct Made {
    names: FxHashMap<Digest, Digest>,
    /// Those that have not been loaded yet.
    specialisations: FxHashMap<Digest, Specialisation>,
}

fn lock(made: &Mutex<Made>) -> MutexGuard<'_, Made> {
    made.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Compiler {
    /// `key` must identify `theory` among all that share `cache`, which must be this build's own.
    pub fn new(theory: Arc<Theory>, key: &str, cache: Arc<dyn CodeCache>) -> Compiler {
        Compiler { theory, key: key.to_owned(), cache, specialiser: OnceLock::new(), made: Arc::default() }
    }

    /// Does a job that [`CodeCache::delegate`] was given, unless its result is in `cache` by now.
    pub fn carry_out(job: &[u8], cache: Arc<dyn CodeCache>) {
        let Ok((theory, key, profile)) = postcard::from_bytes::<(Theory, &str, Profile)>(job) else { return };
        let compiler = Compiler::new(Arc::new(theory), key, cache);
        let heaviest = profile.samples.first().map(|(site, _)| profile.program.digests()[site.subject]);
        let latest = heaviest.and_then(|subject| compiler.specialisation(compiler.specialised_to(subject)?));
        if latest.is_none_or(|latest| latest.generation < profile.generation) {
            compiler.specialise(profile, true);
        }
    }

    fn specialiser(&self) -> &Specialiser {
        self.specialiser.get_or_init(|| Specialiser::start(Arc::clone(&self.theory)))
    }

    /// One that has its code compiled when a run first needs it.
    pub fn interpreter(self) -> Interpreter {
        // SAFETY: each image is compiled from the theory, or was cached under its key.
        unsafe { Interpreter::new(Arc::clone(&self.theory), Box::new(self)) }
    }

    /// All the code that a plain run needs, if its input mentions only `symbols`.
    pub fn bundle(&self, symbols: impl IntoIterator<Item = SymbolId>) -> Result<Bundle, Diagnostic> {
        let functions = self.callable(symbols);
        let mut bundle = Bundle::empty();
        for goal in [Goal::Steps(Stepping::Fused), Goal::Steps(Stepping::Counted), Goal::Calls(&functions)] {
            let cached = self.find(goal, Effort::Optimised);
            bundle.insert(goal, &cached.map_or_else(|| self.make(goal, Effort::Optimised), Ok)?);
        }
        Ok(bundle)
    }

    /// The functions among `symbols`. One that cannot be compiled is left out, since it stops only a run that calls it.
    fn callable(&self, symbols: impl IntoIterator<Item = SymbolId>) -> Vec<SymbolId> {
        let is_function = |&symbol: &SymbolId| {
            matches!(self.theory.signature.symbols[symbol].kind, kcore::SymbolKind::Function { .. })
        };
        let mut functions: Vec<SymbolId> = symbols.into_iter().filter(is_function).collect();
        let compile = |functions| compile::with_room(|| Plan::new(&self.theory).reach(functions).is_ok());
        if !compile(functions.clone()) {
            functions.retain(|&function| compile(vec![function]));
        }
        functions
    }
}

impl Supply for Compiler {
    fn find(&self, goal: Goal, effort: Effort) -> Option<Image> {
        compile::lookup(&*self.cache, &(&self.key, goal, effort))
    }

    fn make(&self, goal: Goal, effort: Effort) -> Result<Image, Diagnostic> {
        let translation = || Translation::new(&self.theory, goal, effort);
        let image =
            compile::with_room(|| translation().map(|translation| translation.compile(Some(&*self.cache))))?;
        Ok(compile::remember(&*self.cache, &(&self.key, goal, effort), image))
    }

    fn specialised_to(&self, subject: Digest) -> Option<Digest> {
        let cached = compile::lookup(&*self.cache, &(&self.key, "specialised to", subject));
        cached.or_else(|| lock(&self.made).names.get(&subject).copied())
    }

    fn specialisation(&self, name: Digest) -> Option<Specialisation> {
        let made = lock(&self.made).specialisations.remove(&name);
        made.or_else(|| compile::lookup(&*self.cache, &(&self.key, "specialisation", name)))
    }

    fn specialise(&self, profile: Profile, waits: bool) {
        let job =
            || postcard::to_stdvec(&(&*self.theory, &self.key, &profile)).expect("a theory is plain data");
        if !waits && self.cache.delegate(&job) {
            return;
        }
        let digests = profile.program.digests();
        let sampled: Vec<Digest> = profile.samples.iter().map(|(site, _)| digests[site.subject]).collect();
        let (key, cache, made) = (self.key.clone(), Arc::clone(&self.cache), Arc::clone(&self.made));
        let (working, done) = mpsc::channel::<()>();
        self.specialiser().submit(profile, move |specialisation| {
            let entries =
                specialisation.sites.iter().filter(|(_, service)| matches!(service, Service::Entry(_)));
            let subjects = sampled
                .into_iter()
                .unique()
                .take(MOST_SUBJECTS / 2)
                .chain(entries.map(|(site, _)| site.subject));
            let subjects: Vec<Digest> = subjects.unique().take(MOST_SUBJECTS).collect();
            let name = Digest::of(&specialisation);
            let specialisation = compile::remember(&*cache, &(&key, "specialisation", name), specialisation);
            lock(&made).specialisations.insert(name, specialisation);
            for subject in subjects {
                compile::remember(&*cache, &(&key, "specialised to", subject), name);
                lock(&made).names.insert(subject, name);
            }
            drop(working);
        });
        if waits {
            _ = done.recv();
        }
    }
}
