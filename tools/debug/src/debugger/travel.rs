//! Moves along an execution, either way, until a breakpoint or an interruption.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kcore::Theory;
use kite_llvm::Observation;

use super::breakpoints::Breakpoints;
use super::execution::{Execution, Outcome, Progress};

/// Going backwards, this many steps are searched first, and then twice as many each time.
const FIRST_SPAN: u64 = 64;

/// Why a journey is over.
#[derive(PartialEq, Eq)]
pub enum Halt {
    Arrived,
    Ended,
    Interrupted,
    Breakpoints(Vec<u64>),
}

pub struct Traveller<'t> {
    pub breakpoints: Breakpoints<'t>,
    pub interrupt: Arc<AtomicBool>,
    /// One that never stops.
    unwatched: Observation,
}

impl<'t> Traveller<'t> {
    pub fn new(theory: &'t Theory) -> Traveller<'t> {
        Traveller {
            breakpoints: Breakpoints::new(theory),
            interrupt: Arc::default(),
            unwatched: Observation::new(theory),
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.swap(false, Ordering::Relaxed)
    }

    /// Goes to a step, past any breakpoint.
    pub fn seek(&mut self, execution: &mut dyn Execution, step: u64) -> Outcome<Halt> {
        execution.approach(step)?;
        while execution.position() < step {
            let left = step - execution.position();
            if self.advance(execution, left)? == Progress::Ended {
                return Ok(Halt::Ended);
            }
            if execution.position() < step && self.is_interrupted() {
                return Ok(Halt::Interrupted);
            }
        }
        Ok(Halt::Arrived)
    }

    pub fn advance(&mut self, execution: &mut dyn Execution, most: u64) -> Outcome<Progress> {
        execution.advance(most, &mut self.unwatched)
    }

    /// Goes on to `limit`, or to the first breakpoint before it.
    pub fn forward(&mut self, execution: &mut dyn Execution, limit: u64) -> Outcome<Halt> {
        self.breakpoints.look(execution)?;
        while execution.position() < limit {
            if self.is_interrupted() {
                return Ok(Halt::Interrupted);
            }
            if execution.advance(limit - execution.position(), &mut self.breakpoints.observation)?
                == Progress::Ended
            {
                return Ok(Halt::Ended);
            }
            let hits = self.breakpoints.look(execution)?;
            if !hits.is_empty() {
                return Ok(Halt::Breakpoints(hits));
            }
        }
        Ok(Halt::Arrived)
    }

    /// Goes back to `floor`, or to the last state after it at which going forwards would stop.
    pub fn backward(&mut self, execution: &mut dyn Execution, floor: u64) -> Outcome<Halt> {
        let (mut upper, mut span) = (execution.position().saturating_sub(1), FIRST_SPAN);
        while upper > floor && !self.breakpoints.numbered.is_empty() {
            let (lower, mut last) = (upper.saturating_sub(span).max(floor), None);
            let mut halt = self.seek(execution, lower)?;
            while halt != Halt::Interrupted && execution.position() < upper {
                halt = self.forward(execution, upper)?;
                if let Halt::Breakpoints(hits) = &halt {
                    last = Some((execution.position(), Halt::Breakpoints(hits.clone())));
                }
            }
            if let Some((step, halt)) = (halt == Halt::Interrupted).then_some((upper, halt)).or(last) {
                return self.seek(execution, step).map(|_| halt);
            }
            (upper, span) = (lower, span.saturating_mul(2));
        }
        self.seek(execution, floor)
    }
}
