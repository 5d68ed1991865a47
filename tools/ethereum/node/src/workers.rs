//! The threads that run the rules. One does all the work, until a long job keeps others waiting.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use alloy_primitives::Bytes;
use kite_ethereum::{Draft, Inclusion, Judged, Transaction};
use tokio::sync::oneshot;

use crate::error::{Error, Result};
use crate::methods::Answer;
use crate::replica::Replica;
use crate::tracing::Tracer;
use crate::{Execution, Node, Observer, Purpose};

const MOST_WORKERS: usize = 8;
/// How long no job may have been taken before another worker starts, which must first rebuild the accounts.
const PATIENCE: Duration = Duration::from_millis(20);

/// What a job is done with.
pub struct Worker<'n> {
    pub node: &'n Node,
    pub replica: Replica<'n>,
    /// One for each [`Detail`](crate::tracing::Detail), from when it is first needed.
    pub tracers: [Option<Tracer<'n>>; 2],
    watch: Rc<RefCell<Watch>>,
}

struct Watch {
    observers: Vec<Box<dyn Observer>>,
    is_on: bool,
}

impl<'n> Worker<'n> {
    fn start(node: &'n Node) -> Result<Worker<'n>> {
        let watch = Rc::new(RefCell::new(Watch { observers: (node.hooks.observers)(), is_on: false }));
        let seen = watch.clone();
        let evm = node.engine.start_observed(move |event| {
            let watch = &mut *seen.borrow_mut();
            if watch.is_on {
                watch.observers.iter_mut().for_each(|observer| observer.event(event));
            }
        })?;
        Ok(Worker {
            node,
            replica: Replica::new(evm, &node.fork, node.chain_id)?,
            tracers: [None, None],
            watch,
        })
    }

    /// Adds a transaction to a draft. The observers see it if it has a purpose.
    pub fn apply(
        &mut self,
        draft: &mut Draft,
        transaction: &Transaction,
        encoded: Bytes,
        purpose: Option<Purpose>,
    ) -> Result<Judged<Inclusion>> {
        let Some(purpose) = purpose.filter(|_| !self.watch.borrow().observers.is_empty()) else {
            return Ok(self.replica.evm.apply(draft, transaction, encoded)?);
        };
        let before = draft.clone();
        self.watch.borrow_mut().is_on = true;
        let applied = self.replica.evm.apply(draft, transaction, encoded);
        let watch = &mut *self.watch.borrow_mut();
        watch.is_on = false;
        let receipt = applied.iter().flatten().next().map(|inclusion| &inclusion.receipt);
        let execution = Execution { purpose, transaction, before: &before, after: draft, receipt };
        watch.observers.iter_mut().for_each(|observer| observer.conclude(&execution));
        Ok(applied?)
    }
}

pub type Work = Box<dyn FnOnce(&mut Worker) -> Answer + Send>;

struct Job {
    work: Work,
    reply: oneshot::Sender<Answer>,
}

#[derive(Clone)]
pub struct Workers {
    pub node: Arc<Node>,
    queue: Arc<Mutex<Queue>>,
    /// Requests that change anything take turns, in the order in which they came.
    turn: Arc<tokio::sync::Mutex<()>>,
}

struct Queue {
    /// By number. The oldest is preferred, as its accounts are the most likely to be up to date.
    idle: BTreeMap<usize, Thread>,
    waiting: VecDeque<Job>,
    started: usize,
    last_taken: Instant,
}

impl Workers {
    pub fn new(node: Arc<Node>) -> Workers {
        let queue =
            Queue { idle: BTreeMap::new(), waiting: VecDeque::new(), started: 0, last_taken: Instant::now() };
        let workers = Workers { node, queue: Arc::new(Mutex::new(queue)), turn: Arc::default() };
        workers.add(&mut workers.queue());
        workers
    }

    pub async fn read(&self, work: Work) -> Answer {
        let (reply, mut answer) = oneshot::channel();
        let idle = self.queue().submit(Job { work, reply });
        let answer = match idle {
            Some(worker) => {
                worker.unpark();
                answer.await
            }
            None => loop {
                match tokio::time::timeout(PATIENCE, &mut answer).await {
                    Ok(answer) => break answer,
                    Err(_) => self.add_if_stalled(),
                }
            },
        };
        answer.unwrap_or_else(|_| Err(Error::internal("a worker has stopped")))
    }

    /// The turn lasts as long as the work, even if its client has left.
    pub async fn write(&self, work: Work) -> Answer {
        let turn = self.turn.clone().lock_owned().await;
        let work = move |worker: &mut Worker| {
            let _turn = turn;
            work(worker)
        };
        self.read(Box::new(work)).await
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add_if_stalled(&self) {
        let mut queue = self.queue();
        if !queue.waiting.is_empty() && queue.started < MOST_WORKERS && queue.last_taken.elapsed() >= PATIENCE
        {
            self.add(&mut queue);
        }
    }

    fn add(&self, queue: &mut Queue) {
        let (workers, number) = (self.clone(), queue.started);
        (queue.started, queue.last_taken) = (number + 1, Instant::now());
        thread::spawn(move || workers.labour(number));
    }

    fn labour(&self, number: usize) {
        let mut worker = Worker::start(&self.node);
        let mut done: Option<(oneshot::Sender<Answer>, Answer)> = None;
        loop {
            // The answer goes after this, so that its client's next request finds this worker free.
            let job = self.queue().take(number);
            if let Some((reply, answer)) = done.take() {
                _ = reply.send(answer);
            }
            match job {
                Some(Job { work, reply }) => {
                    done = Some((reply, worker.as_mut().map_err(|error| error.clone()).and_then(work)));
                }
                None => thread::park(),
            }
        }
    }
}

impl Queue {
    /// Gives the worker to wake, if one is idle.
    fn submit(&mut self, job: Job) -> Option<Thread> {
        self.waiting.push_back(job);
        self.idle.pop_first().map(|(_, worker)| worker)
    }

    /// The next job whose client is still there. Without one, the worker that asks counts as idle.
    fn take(&mut self, number: usize) -> Option<Job> {
        let job = std::iter::from_fn(|| self.waiting.pop_front()).find(|job| !job.reply.is_closed());
        if job.is_some() {
            self.idle.remove(&number);
            self.last_taken = Instant::now();
        } else {
            self.idle.insert(number, thread::current());
        }
        job
    }
}
