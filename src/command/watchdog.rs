//! Ends the process if a proof or a test does not stop when it is told to. They look at their limits often, but
//! nothing can take a thread out of a solver, or of a definition's function, that does not return.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use kite::Diagnostic;

use crate::output;

/// It allows for compiling the interpreter that replays a counterexample.
const GRACE: Duration = Duration::from_secs(30);
const PERIOD: Duration = Duration::from_secs(1);

/// When each running proof began.
#[derive(Clone, Default)]
pub struct Watchdog(Arc<Mutex<HashMap<String, Instant>>>);

impl Watchdog {
    pub fn start(timeout: Option<Duration>, interrupted: Arc<AtomicBool>) -> Watchdog {
        let (watchdog, mut signalled) = (Watchdog::default(), None);
        let watched = watchdog.clone();
        // Without this thread there is only no backstop.
        _ = thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(PERIOD);
                signalled = signalled.or_else(|| interrupted.load(Ordering::Relaxed).then(Instant::now));
                if let Some(claim) = watched.overdue(timeout, signalled, Instant::now()) {
                    let error = Diagnostic::error(format!("the work on {claim} does not stop"))
                        .note("it has no result; leave it out to see the others");
                    output::diagnose(&error.into());
                    process::exit(1);
                }
            }
        });
        watchdog
    }

    pub fn running(&self, claim: &str) {
        let mut starts = self.starts();
        if !starts.contains_key(claim) {
            starts.insert(claim.to_owned(), Instant::now());
        }
    }

    pub fn finished(&self, claim: &str) {
        self.starts().remove(claim);
    }

    fn overdue(&self, timeout: Option<Duration>, signalled: Option<Instant>, now: Instant) -> Option<String> {
        let is_overdue = |start: Instant| {
            let mut orders = timeout.map(|timeout| start + timeout).into_iter().chain(signalled);
            orders.any(|order| now > order.max(start) + GRACE)
        };
        self.starts().iter().find(|&(_, &start)| is_overdue(start)).map(|(claim, _)| claim.clone())
    }

    fn starts(&self) -> MutexGuard<'_, HashMap<String, Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
