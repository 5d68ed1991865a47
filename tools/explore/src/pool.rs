//! Threads that share the work on a batch of states. Values belong to one thread, so each keeps an expander of
//! its own for the whole search, and only keys pass between them.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::Instant;

use kcore::value::Key;
use kite_llvm::{Configurations, Expander};

use crate::system::{Fault, Reply, Rows};

/// How many states a thread takes at a time.
const CHUNK: usize = 16;
/// Waking a thread pays for this many states.
const SHARE: usize = 4 * CHUNK;

/// A thread takes some megabytes, so one more joins in only each time that a search has lasted this long.
const MILLISECONDS_PER_THREAD: u128 = 100;

type Job = Box<dyn FnOnce(&mut Expander) + Send>;

pub struct Pool {
    /// That of the calling thread, which works too.
    pub expander: Expander,
    configurations: Configurations,
    /// They are started when first needed, and end when their senders are dropped.
    helpers: Vec<Sender<Job>>,
    threads: NonZeroUsize,
    start: Instant,
}

struct Batch<Work> {
    states: Vec<Key>,
    /// The first state that nobody has taken.
    next: AtomicUsize,
    work: Work,
}

impl Pool {
    pub fn new(configurations: Configurations, expander: Expander, threads: NonZeroUsize) -> Pool {
        Pool { expander, configurations, helpers: Vec::new(), threads, start: Instant::now() }
    }

    /// What [`Reply::collect`] gives.
    pub fn map<T: Send + 'static>(
        &mut self,
        states: &[Key],
        work: impl Fn(&mut Expander, Key, &mut Vec<T>) -> Result<(), Fault> + Send + Sync + 'static,
    ) -> Reply<T> {
        let earned = 2 + (self.start.elapsed().as_millis() / MILLISECONDS_PER_THREAD) as usize;
        let helpers = (states.len() / SHARE).min(self.threads.get()).min(earned).saturating_sub(1);
        if helpers == 0 {
            return Reply::collect(states, |state, row| work(&mut self.expander, state, row));
        }
        let batch = Arc::new(Batch { states: states.to_vec(), next: AtomicUsize::new(0), work });
        let (results, finished) = channel();
        for index in 0..helpers {
            let (batch, results) = (Arc::clone(&batch), results.clone());
            // A helper that could not start leaves its share to the others.
            _ = self.helper(index).send(Box::new(move |expander| _ = results.send(batch.share(expander))));
        }
        drop(results);
        let mut chunks = batch.share(&mut self.expander);
        chunks.extend(finished.iter().flatten());
        chunks.sort_by_key(|(start, _)| *start);
        let mut rows = Rows::default();
        for (_, Reply { rows: more, fault }) in chunks {
            rows.append(more);
            if fault.is_some() {
                return Reply { rows, fault };
            }
        }
        assert_eq!(rows.count(), states.len(), "no helper dies with states in hand");
        Reply { rows, fault: None }
    }

    fn helper(&mut self, index: usize) -> &Sender<Job> {
        if index == self.helpers.len() {
            let ((sender, jobs), configurations) = (channel::<Job>(), self.configurations.clone());
            _ = thread::Builder::new().spawn(move || {
                if let Ok(mut expander) = configurations.expander() {
                    jobs.iter().for_each(|job| job(&mut expander));
                }
            });
            self.helpers.push(sender);
        }
        &self.helpers[index]
    }
}

impl<Work> Batch<Work> {
    /// Takes chunks until none is left, and gives each one's reply with its position.
    fn share<T>(&self, expander: &mut Expander) -> Vec<(usize, Reply<T>)>
    where
        Work: Fn(&mut Expander, Key, &mut Vec<T>) -> Result<(), Fault>,
    {
        let mut replies = Vec::new();
        loop {
            let start = self.next.fetch_add(CHUNK, Relaxed);
            let Some(chunk) = self.states.get(start..).and_then(|rest| rest.chunks(CHUNK).next()) else {
                return replies;
            };
            let reply = Reply::collect(chunk, |state, row| (self.work)(expander, state, row));
            if reply.fault.is_some() {
                self.next.fetch_max(self.states.len(), Relaxed);
            }
            replies.push((start, reply));
        }
    }
}
