//! Specialises a bundle to one program, by running that program and keeping the code that the run asks for.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use kcore::Diagnostic;
use kite_runtime::{
    Bundle, Digest, Effort, Goal, Image, Interpreter, Profile, Specialisation, Specialising, Supply,
};

use crate::Compiler;

/// A rehearsal is over once it has asked for no code for so long, or has asked so often.
const PATIENCE: Duration = Duration::from_secs(2);
const MOST_REQUESTS: usize = 16;

/// It is locked while code is being made, and empty once the rehearsal is over.
#[derive(Clone)]
struct Collection(Arc<Mutex<Option<Bundle>>>);

struct Recorder {
    compiler: Compiler,
    collection: Collection,
    requests: Sender<()>,
}

impl Compiler {
    /// Adds to `bundle` the specialised code that `run` comes to use. Native code cannot be interrupted, so a run that
    /// outlasts the rehearsal keeps its thread busy.
    pub fn rehearse(self, bundle: Bundle, run: impl FnOnce(Interpreter) + Send + 'static) -> Bundle {
        let theory = Arc::clone(&self.theory);
        let (collection, (requests, heard)) =
            (Collection(Arc::new(Mutex::new(Some(bundle)))), mpsc::channel());
        let recorder = Recorder { compiler: self, collection: collection.clone(), requests };
        // SAFETY: all its code comes from a compiler of this theory.
        let interpreter = unsafe { Interpreter::new(theory, Box::new(recorder)) };
        interpreter.always_optimise();
        interpreter.specialise(Specialising::Foreground);
        // Without a thread, the bundle stays as it is.
        _ = thread::Builder::new().spawn(move || run(interpreter));
        for _ in 0..MOST_REQUESTS {
            if heard.recv_timeout(PATIENCE).is_err() {
                break;
            }
            drop(collection.lock());
        }
        collection.lock().take().expect("only this function empties it")
    }
}

impl Collection {
    fn lock(&self) -> MutexGuard<'_, Option<Bundle>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Supply for Recorder {
    fn find(&self, goal: Goal, effort: Effort) -> Option<Image> {
        self.collection.lock().as_ref()?.find(goal, effort)
    }

    fn make(&self, _: Goal, _: Effort) -> Result<Image, Diagnostic> {
        Err(Diagnostic::error("a rehearsal has only the code of its bundle"))
    }

    fn specialised_to(&self, subject: Digest) -> Option<Digest> {
        self.compiler.specialised_to(subject)
    }

    fn specialisation(&self, name: Digest) -> Option<Specialisation> {
        let specialisation = self.compiler.specialisation(name)?;
        self.collection.lock().as_mut()?.insert_specialisation(&specialisation);
        Some(specialisation)
    }

    fn specialise(&self, profile: Profile, waits: bool) {
        let collection = self.collection.lock();
        if collection.is_some() && self.requests.send(()).is_ok() {
            self.compiler.specialise(profile, waits);
        }
    }
}
