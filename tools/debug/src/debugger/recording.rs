//! A run that can go backwards. It keeps evenly spaced snapshots, and takes the steps from the nearest again.

use std::collections::BTreeMap;
use std::sync::Arc;

use kcore::{Query, Theory, Value};
use kite_llvm::{Error, Failure, Machine, Observation, Snapshot, Stop};
use kite_symbolic::proof::Origin;

use super::execution::{Execution, Outcome, Progress};
use super::tape::{Mark, Tape};
use crate::part::Part;

/// The steps between two checkpoints, at first. It doubles whenever there are too many.
const FIRST_SPACING: u64 = 1 << 10;
const MOST_CHECKPOINTS: usize = 512;
/// On the way back to a step, one more checkpoint is left this far before it, so that the next few cost little.
const RUN_UP: u64 = 256;

pub struct Recording {
    theory: Arc<Theory>,
    machine: Machine,
    tape: Tape,
    position: u64,
    furthest: u64,
    last_move: Origin,
    checkpoints: BTreeMap<u64, Checkpoint>,
    spacing: u64,
    nearby: Option<(u64, Checkpoint)>,
    /// The last state, once that is known.
    end: Option<u64>,
    /// Why the step from there fails, if it does.
    pub(super) failure: Option<Failure>,
}

#[derive(Clone)]
struct Checkpoint(Snapshot, Mark);

impl Recording {
    /// `machine` is of this theory, and lives in the tape's world.
    pub fn new(theory: Arc<Theory>, machine: Machine, tape: Tape) -> Outcome<Recording> {
        let mut recording = Recording {
            theory,
            machine,
            tape,
            position: 0,
            furthest: 0,
            last_move: Origin::Start,
            checkpoints: BTreeMap::new(),
            spacing: FIRST_SPACING,
            nearby: None,
            end: None,
            failure: None,
        };
        recording.keep_checkpoint()?;
        Ok(recording)
    }

    pub(super) fn value(&mut self) -> Outcome<Value> {
        self.attempt(Machine::configuration)
    }

    /// How many bytes the program has written so far.
    pub(super) fn written(&mut self) -> usize {
        self.tape.written(self.machine.world())
    }

    /// What it has written after its first `start` bytes.
    pub(super) fn output(&mut self, start: usize) -> String {
        self.tape.output(self.machine.world(), start)
    }

    fn attempt<T>(&mut self, action: impl FnOnce(&mut Machine) -> Result<T, Error>) -> Outcome<T> {
        action(&mut self.machine).map_err(|error| error.diagnostic(&self.theory))
    }

    fn checkpoint(&mut self) -> Outcome<Checkpoint> {
        Ok(Checkpoint(self.attempt(Machine::snapshot)?, self.tape.mark(self.machine.world())))
    }

    fn keep_checkpoint(&mut self) -> Outcome<()> {
        if self.position.is_multiple_of(self.spacing) && !self.checkpoints.contains_key(&self.position) {
            let checkpoint = self.checkpoint()?;
            self.checkpoints.insert(self.position, checkpoint);
        }
        if self.checkpoints.len() > MOST_CHECKPOINTS {
            self.spacing *= 2;
            self.checkpoints.retain(|step, _| step.is_multiple_of(self.spacing));
        }
        Ok(())
    }

    /// The last checkpoint that is not after `step`.
    fn latest(&self, step: u64) -> (u64, Checkpoint) {
        let nearby =
            self.nearby.iter().map(|(at, checkpoint)| (at, checkpoint)).filter(|(at, _)| **at <= step);
        let found =
            self.checkpoints.range(..=step).next_back().into_iter().chain(nearby).max_by_key(|(at, _)| *at);
        found.map(|(at, checkpoint)| (*at, checkpoint.clone())).expect("step 0 has a checkpoint")
    }

    fn restore(&mut self, step: u64) -> Outcome<()> {
        let (at, Checkpoint(snapshot, mark)) = self.latest(step);
        self.attempt(|machine| machine.restore(&snapshot))?;
        self.tape.wind(self.machine.world(), &mark);
        self.position = at;
        Ok(())
    }

    /// Goes on to a step that has been reached before.
    fn repeat(&mut self, step: u64) -> Outcome<()> {
        let (steps, mut observation) = (step - self.position, Observation::new(&self.theory));
        self.attempt(|machine| machine.observe(Some(steps), &mut observation))?;
        self.position = step;
        Ok(())
    }

    /// Goes to the last state before a failure, which came in the step to `step` or in choosing the next.
    fn recover(&mut self, step: u64) -> Outcome<()> {
        self.restore(step)?;
        if self.repeat(step).is_err() {
            self.restore(step - 1)?;
            self.repeat(step - 1)?;
        }
        (self.end, self.furthest) = (Some(self.position), self.position);
        Ok(())
    }
}

impl Execution for Recording {
    fn position(&self) -> u64 {
        self.position
    }

    fn approach(&mut self, step: u64) -> Outcome<()> {
        let step = step.min(self.furthest);
        if !(self.latest(step).0..=step).contains(&self.position) {
            self.restore(step)?;
        }
        if step - self.position > 2 * RUN_UP {
            self.repeat(step - RUN_UP)?;
            self.nearby = Some((self.position, self.checkpoint()?));
        }
        Ok(())
    }

    fn advance(&mut self, most: u64, observation: &mut Observation) -> Outcome<Progress> {
        let left = self.end.map_or(u64::MAX, |end| end - self.position);
        let (steps, before) =
            (most.min(left).min(self.spacing - self.position % self.spacing), observation.steps);
        let stop = self.machine.observe(Some(steps), observation);
        let reached = self.position + (observation.steps - before);
        match stop {
            Ok(Stop::Finished) => self.end = Some(reached),
            Ok(Stop::OutOfFuel) => {}
            Err(Error::Failed(failure)) => {
                self.failure = Some(failure);
                return self.recover(reached).map(|()| Progress::Ended);
            }
            Err(error) => return Err(error.diagnostic(&self.theory)),
        }
        if reached == self.position {
            return Ok(Progress::Ended);
        }
        (self.position, self.furthest) = (reached, self.furthest.max(reached));
        self.last_move = observation.last.map_or(Origin::Start, Origin::Rule);
        self.keep_checkpoint().map(|()| Progress::Paused)
    }

    fn is_at_end(&self) -> bool {
        self.end == Some(self.position)
    }

    fn last_move(&self) -> Origin {
        self.last_move
    }

    fn configuration(&mut self) -> Outcome<Part> {
        self.value().map(Part::Ground)
    }

    fn answers(&mut self, query: &Query) -> Outcome<Vec<Vec<Part>>> {
        let answers = self.attempt(|machine| machine.matches(query))?;
        Ok(answers.into_iter().map(|values| values.into_iter().map(Part::Ground).collect()).collect())
    }
}
