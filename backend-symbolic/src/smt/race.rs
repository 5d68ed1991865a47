//! Solvers at work on one problem side by side: Z3 in threads, and others in processes. All stop when the race is
//! dropped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::external::{self, Group, Rival};
use super::formulation::{Logic, Script, Strategy, Values, values_of};
use super::watchdog::{POLL, Watchdog};
use super::{Outcome, outcome};
use crate::condition::Limits;

/// Z3 recurses on the depth of a formula.
const STACK: usize = 1 << 28;

pub(super) enum Report {
    Unsat,
    Sat(Values),
    Unknown,
    /// What a solver did in place of answering.
    Fault(String),
}

impl From<Outcome> for Report {
    fn from(outcome: Outcome) -> Report {
        match outcome {
            Outcome::Unsat => Report::Unsat,
            Outcome::Sat(model) => Report::Sat(values_of(&model)),
            Outcome::Unknown => Report::Unknown,
        }
    }
}

pub(super) struct Finish {
    pub logic: Logic,
    /// `None` for Z3.
    pub rival: Option<Rival>,
    pub report: Report,
}

/// Where the entrants report.
#[derive(Clone)]
struct Line {
    sender: Sender<Finish>,
    answered: Arc<AtomicBool>,
}

impl Line {
    fn cross(&self, finish: Finish) {
        self.answered.fetch_or(matches!(finish.report, Report::Unsat | Report::Sat(_)), Ordering::Relaxed);
        _ = self.sender.send(finish);
    }
}

pub(super) struct Race {
    limits: Limits,
    /// Until then, the race waits for other solvers even if Z3 has given up.
    earliest_end: Instant,
    line: Line,
    finishes: Receiver<Finish>,
    running: usize,
    is_over: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
    group: Option<Group>,
}

impl Race {
    /// Z3 has the resources of `limits`. Other solvers run for as long as it does, and at least for `patience`.
    pub fn new(limits: Limits, patience: Duration) -> Race {
        let (sender, finishes) = mpsc::channel();
        let (answered, is_over, threads) = Default::default();
        let (earliest_end, line) = (Instant::now() + patience, Line { sender, answered });
        Race { limits, earliest_end, line, finishes, running: 0, is_over, threads, group: None }
    }

    /// Limits that are also exceeded once an entrant has an answer that has not been fetched.
    pub fn until_answered(&self) -> Limits {
        Limits { interrupt: Some(self.line.answered.clone()), ..self.limits.clone() }
    }

    pub fn has_answer(&self) -> bool {
        self.line.answered.load(Ordering::Relaxed)
    }

    pub fn enter_z3(&mut self, script: &Arc<Script>, strategy: Strategy) {
        let limits = Limits { interrupt: Some(self.is_over.clone()), ..self.limits.clone() };
        let (script, line) = (script.clone(), self.line.clone());
        let solve = move || {
            let report = Watchdog::new(&limits).watch(limits.resources, || {
                let solver = strategy.solver(limits.resources);
                solver.from_string(script.body.as_str());
                outcome(&solver).into()
            });
            line.cross(Finish {
                logic: script.logic,
                rival: None,
                report: report.unwrap_or(Report::Unknown),
            });
        };
        if let Ok(thread) = thread::Builder::new().stack_size(STACK).spawn(solve) {
            self.threads.push(thread);
            self.running += 1;
        }
    }

    pub fn enter_rival(&mut self, script: &Script, rival: &Rival) {
        let finish = {
            let (line, rival) = (self.line.clone(), rival.clone());
            move |report| line.cross(Finish { logic: rival.logic, rival: Some(rival.clone()), report })
        };
        let group = self.group.take().map_or_else(Group::new, Ok);
        let started =
            group.and_then(|group| self.group.insert(group).start(rival, script)).and_then(|solver| {
                let finish = finish.clone();
                thread::Builder::new().spawn(move || finish(external::finish(solver)))
            });
        if let Err(error) = started {
            finish(Report::Fault(format!("could not be started ({error})")));
        }
        self.running += 1;
    }

    /// The next entrant to finish, if one has.
    pub fn poll(&mut self) -> Option<Finish> {
        self.receive(Duration::ZERO)
    }

    /// The next entrant to finish. `None` if the race is over.
    pub fn wait(&mut self) -> Option<Finish> {
        while self.running > 0 && !self.limits.are_exceeded() {
            let is_spent =
                self.threads.iter().all(JoinHandle::is_finished) && Instant::now() >= self.earliest_end;
            match self.receive(POLL) {
                None if !is_spent => {}
                finish => return finish,
            }
        }
        None
    }

    fn receive(&mut self, patience: Duration) -> Option<Finish> {
        self.line.answered.store(false, Ordering::Relaxed);
        self.finishes.recv_timeout(patience).ok().inspect(|_| self.running -= 1)
    }
}

impl Drop for Race {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
        self.group = None;
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
