//! How the caller of a proof or a test hears of its progress, and stops it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use kite_debug::Recorder;
use kite_symbolic::proof::{Checkpoint, Control, Counts, News, Observer};

/// Follows proofs as they go, from their threads, and can stop them. `()` does neither.
pub trait Watcher: Sync {
    /// This many more attempts are about to be made.
    fn planned(&self, _attempts: usize) {}

    /// An attempt at the claim has begun, or has got this far.
    fn advanced(&self, _claim: &str, _counts: &Counts) {}

    /// The attempt is over.
    fn finished(&self, _claim: &str) {}

    /// Once this flag is set, every unfinished proof is saved, if the plan says where, and ends as bounded.
    fn interrupt(&self) -> Option<Arc<AtomicBool>> {
        None
    }
}

impl Watcher for () {}

/// Tells a watcher how one proof goes. It saves no checkpoint.
pub struct Follower<'a, 't> {
    pub name: &'a str,
    pub watcher: &'a dyn Watcher,
    /// It hears of every state, so with one no steps are fused.
    pub recorder: Option<&'a mut Recorder<'t>>,
}

impl Observer for Follower<'_, '_> {
    fn progress(&mut self, counts: &Counts) -> Control {
        self.watcher.advanced(self.name, counts);
        Control::Continue
    }

    fn save(&mut self, _: Checkpoint) {}

    fn interrupt(&self) -> Option<Arc<AtomicBool>> {
        self.watcher.interrupt()
    }

    fn hear(&mut self, news: News) {
        if let Some(recorder) = &mut self.recorder {
            recorder.hear(news);
        }
    }

    fn needs_every_state(&self) -> bool {
        self.recorder.is_some()
    }
}
