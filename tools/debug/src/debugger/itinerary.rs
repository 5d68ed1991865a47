//! The instructions along an execution, with their lines and callers. They are found in order, as they are needed.

use std::rc::Rc;

use kcore::Theory;
use kite_llvm::Observation;
use kite_symbolic::proof::Origin;

use super::execution::{Execution, Outcome, Progress};
use super::guide::{Guide, Instruction, SourceLine, Transfer};
use super::travel::{Halt, Traveller};

/// A state in which an instruction is about to run.
pub struct Spot {
    pub step: u64,
    pub owner: Rc<str>,
    /// The latest line that its function has reached.
    pub line: Option<SourceLine>,
    /// Whether its function has just come to that line from another.
    pub opens_line: bool,
    pub depth: usize,
    /// The index of the spot that called its function.
    pub caller: Option<usize>,
}

/// A function that is under way.
struct Frame {
    level: usize,
    line: Option<SourceLine>,
    caller: Option<usize>,
}

pub struct Itinerary<'g> {
    pub guide: Box<dyn Guide + 'g>,
    pub spots: Vec<Spot>,
    frames: Vec<Frame>,
    /// Every spot up to this step is known.
    scanned: u64,
    observation: Observation,
}

impl<'g> Itinerary<'g> {
    pub fn new(theory: &Theory, guide: Box<dyn Guide + 'g>) -> Itinerary<'g> {
        let mut observation = Observation::new(theory);
        guide.fetches().iter().for_each(|&rule| observation.breakpoints[rule] = true);
        Itinerary { guide, spots: Vec::new(), frames: Vec::new(), scanned: 0, observation }
    }

    /// For when the execution has become another.
    pub fn forget(&mut self) {
        (self.spots, self.frames, self.scanned) = (Vec::new(), Vec::new(), 0);
    }

    /// How many of the known spots are at `step` or before it.
    pub fn count_to(&self, step: u64) -> usize {
        self.spots.partition_point(|spot| spot.step <= step)
    }

    /// The step of the first spot that is wanted, after `start` and up to `limit`; or else why there is none.
    /// The execution is left anywhere.
    pub fn find(
        &mut self,
        (traveller, execution): (&mut Traveller, &mut dyn Execution),
        (start, limit): (u64, u64),
        is_wanted: impl Fn(&Spot) -> bool,
    ) -> Outcome<Result<u64, Halt>> {
        let mut looked = self.count_to(start);
        loop {
            let mut new = self.spots[looked..].iter().take_while(|spot| spot.step <= limit);
            if let Some(spot) = new.find(|spot| spot.step > start && is_wanted(spot)) {
                return Ok(Ok(spot.step));
            }
            looked = self.spots.len();
            if self.scanned >= limit {
                return Ok(Err(Halt::Arrived));
            }
            if traveller.is_interrupted() || traveller.seek(execution, self.scanned)? == Halt::Interrupted {
                return Ok(Err(Halt::Interrupted));
            }
            if execution.advance(limit - self.scanned, &mut self.observation)? == Progress::Ended {
                return Ok(Err(Halt::Ended));
            }
            self.scanned = execution.position();
            if matches!(execution.last_move(), Origin::Rule(rule) if self.guide.fetches().contains(&rule)) {
                let instruction = self.guide.instruction(&execution.configuration()?);
                self.note(instruction);
            }
        }
    }

    fn note(&mut self, Instruction { level, is_first, owner, line, transfer }: Instruction) {
        let (frames, index) = (&mut self.frames, self.spots.len());
        while frames.pop_if(|frame| frame.level > level || (is_first && frame.level == level)).is_some() {}
        if frames.last().is_none_or(|frame| frame.level < level) {
            let caller = index.checked_sub(1).filter(|_| !frames.is_empty());
            frames.push(Frame { level, line: None, caller });
        }
        let depth = frames.len();
        let frame = &mut frames[depth - 1];
        let opens_line = line.is_some() && line != frame.line;
        frame.line = line.or(frame.line.take());
        let (line, caller) = (frame.line.clone(), frame.caller);
        self.spots.push(Spot { step: self.scanned, owner, line, opens_line, depth, caller });
        match transfer {
            Transfer::Call => frames.push(Frame { level, line: None, caller: Some(index) }),
            Transfer::Return if depth > 1 && frames[depth - 2].level == level => _ = frames.pop(),
            Transfer::Return | Transfer::Onward => {}
        }
    }
}
