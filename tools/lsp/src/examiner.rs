//! Runs the slow checks on a thread of their own, once typing has paused.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use kite_frontend::Compilation;

use crate::server::{Event, STACK_SIZE};
use crate::{Host, Subject};

const PAUSE: Duration = Duration::from_millis(400);

pub struct Job {
    pub subject: Subject,
    /// It comes back with the answer.
    pub ticket: u64,
    pub compilation: Compilation,
}

/// A job replaces any that is waiting for the same subject.
pub fn start(host: Arc<dyn Host>, events: Sender<Event>) -> io::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let mut waiting: Vec<Job> = Vec::new();
        loop {
            let next =
                if waiting.is_empty() { jobs.recv().map_err(Into::into) } else { jobs.recv_timeout(PAUSE) };
            match next {
                Ok(job) => {
                    waiting.retain(|other| other.subject != job.subject);
                    waiting.push(job);
                }
                Err(RecvTimeoutError::Timeout) => {
                    for Job { subject, ticket, compilation } in waiting.drain(..) {
                        if let Ok(diagnostics) = catch_unwind(AssertUnwindSafe(|| {
                            host.examine(compilation, subject.options.backend)
                        })) {
                            _ = events.send(Event::Examined { ticket, diagnostics });
                        }
                    }
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    })?;
    Ok(sender)
}
