//! The commands that move by the instructions and lines of the program itself, and what they say.

use std::iter;

use kcore::Diagnostic;

use super::breakpoints::Trigger;
use super::command::{Verb, number};
use super::execution::Outcome;
use super::guide::Guide;
use super::itinerary::{Itinerary, Spot};
use super::narration::add_assumptions;
use super::travel::Halt;
use super::{Debugger, Subject};
use crate::text::{Text, Tone};

/// How many callers `where` lists.
const MOST_CALLERS: usize = 64;

impl<'a> Debugger<'a> {
    /// With the commands that need to know the program's instructions.
    pub fn guided_by(self, guide: impl Guide + 'a) -> Debugger<'a> {
        Debugger { itinerary: Some(Itinerary::new(self.theory, Box::new(guide))), ..self }
    }

    /// The first wanted spot in a span of steps. The execution stays where it is.
    fn look_ahead(
        &mut self,
        span: (u64, u64),
        is_wanted: impl Fn(&Spot) -> bool,
    ) -> Outcome<Result<u64, Halt>> {
        let Some(itinerary) = &mut self.itinerary else { return Ok(Err(Halt::Arrived)) };
        let position = self.subject.execution().position();
        let found = itinerary.find((&mut self.traveller, self.subject.execution()), span, is_wanted)?;
        self.return_to(position)?;
        Ok(found)
    }

    /// The spots up to the present state, which are all found first.
    fn spots_so_far(&mut self) -> Outcome<&[Spot]> {
        let position = self.subject.execution().position();
        while self.look_ahead((position, position), |_| false)? == Err(Halt::Interrupted) {}
        Ok(self.itinerary.as_ref().map_or(&[], |itinerary| &itinerary.spots[..itinerary.count_to(position)]))
    }

    /// Goes to `target`, either way, or to the first breakpoint before it.
    pub(super) fn move_to(&mut self, target: u64) -> Outcome<Halt> {
        let (position, lines) = (self.subject.execution().position(), self.traveller.breakpoints.lines());
        let hit = |spot: &Spot| {
            lines.iter().find(|(_, line)| spot.opens_line && spot.line.as_ref() == Some(line)).map(|it| it.0)
        };
        let stop = if lines.is_empty() {
            None
        } else if target < position {
            let mut passed = self.spots_so_far()?.iter().rev().take_while(|spot| spot.step >= target);
            passed.find(|spot| spot.step < position && hit(spot).is_some()).map(|spot| spot.step)
        } else {
            match self.look_ahead((position, target), |spot| hit(spot).is_some())? {
                Err(Halt::Interrupted) => return Ok(Halt::Interrupted),
                found => found.ok(),
            }
        };
        let (execution, end) = (self.subject.execution(), stop.unwrap_or(target));
        let halt = match end < position {
            true => self.traveller.backward(execution, end)?,
            false => self.traveller.forward(execution, end)?,
        };
        if halt == Halt::Arrived && stop.is_some() {
            return Ok(self
                .spots_so_far()?
                .last()
                .and_then(hit)
                .map_or(halt, |hit| Halt::Breakpoints(vec![hit])));
        }
        Ok(halt)
    }

    /// A count with a minus sign goes backwards.
    pub(super) fn stride(&mut self, verb: Verb, argument: &str) -> Outcome<Halt> {
        let backwards = argument.strip_prefix('-');
        for _ in 0..number(backwards.unwrap_or(argument), Some(1))? {
            let position = self.subject.execution().position();
            let depth = self.spots_so_far()?.last().map_or(usize::MAX, |spot| spot.depth);
            let is_wanted = |spot: &Spot| match verb {
                Verb::Line => spot.opens_line,
                Verb::Over => spot.opens_line && spot.depth <= depth,
                Verb::Out => spot.line.is_some() && spot.depth < depth,
                _ => true,
            };
            let target = if backwards.is_some() {
                let mut earlier = self.spots_so_far()?.iter().rev();
                earlier.find(|spot| spot.step < position && is_wanted(spot)).map_or(0, |spot| spot.step)
            } else {
                match self.look_ahead((position, u64::MAX), is_wanted)? {
                    Err(Halt::Interrupted) => return Ok(Halt::Interrupted),
                    found => found.unwrap_or(u64::MAX),
                }
            };
            let halt = self.move_to(target)?;
            if halt != Halt::Arrived || target == 0 {
                return Ok(halt);
            }
        }
        Ok(Halt::Arrived)
    }

    /// `None` unless `name` is `FILE:LINE` in the program's source.
    pub(super) fn break_on_line(&mut self, name: &str) -> Option<Outcome<Text>> {
        let (file, number) = name.rsplit_once(':')?;
        let line = self.itinerary.as_ref()?.guide.find_line(file, number.parse().ok()?)?;
        Some(
            line.map(|line| {
                self.add_breakpoint(format!("{}:{}", line.path, line.number), Trigger::Line(line))
            }),
        )
    }

    /// The instruction that is about to run, with its line. `None` between instructions.
    pub(super) fn instruction(&mut self) -> Outcome<Option<Text>> {
        let (position, mut text) = (self.subject.execution().position(), Text::default());
        let spots = self.spots_so_far()?;
        let Some(spot) = spots.last().filter(|spot| spot.step == position) else { return Ok(None) };
        // Code that the compiler made up is shown at the line that called it.
        let line = callers(spots).find_map(|spot| spot.line.clone());
        let place = line.iter().map(|line| format!(" at {}:{}", line.path, line.number)).collect::<String>();
        let title = format!("{}{place}", spot.owner);
        self.heading(&mut text, &title);
        if let Some(line) = line {
            text.line(1).add(Tone::Faint, format!("{} │ ", line.number)).add(Tone::Plain, &line.text);
        }
        let configuration = self.subject.execution().configuration()?;
        self.itinerary.iter().for_each(|it| text.append(1, it.guide.describe(&configuration, &self.speller)));
        Ok(Some(text))
    }

    /// What a proof has come to assume since it was at `step`.
    pub(super) fn assumed_since(&mut self, step: u64) -> Outcome<Text> {
        let (position, mut text) = (self.subject.execution().position(), Text::default());
        let Subject::Proof(walk) = &mut self.subject else { return Ok(text) };
        let after = walk.state()?;
        self.return_to(step.min(position))?;
        if let Subject::Proof(walk) = &mut self.subject {
            let before = walk.state()?;
            add_assumptions(&mut text, 1, &self.speller, &walk.proof.assumptions(Some(&before), &after));
        }
        self.return_to(position)?;
        Ok(text)
    }

    pub(super) fn backtrace(&mut self) -> Outcome<Text> {
        let (spots, mut text) = (self.spots_so_far()?, Text::default());
        if spots.is_empty() {
            return Err(
                Diagnostic::error("no instruction has run yet").note("`instruction` goes to the first")
            );
        }
        let mut last = None;
        let has_source = callers(spots).any(|spot| spot.line.is_some());
        for spot in callers(spots).filter(|spot| spot.line.is_some() || !has_source).take(MOST_CALLERS) {
            if last.replace((&spot.owner, &spot.line)) != Some((&spot.owner, &spot.line)) {
                let row = text.line(0).add(Tone::Strong, &spot.owner);
                if let Some(line) = &spot.line {
                    row.add(Tone::Plain, format!(" at {}:{}", line.path, line.number));
                    row.add(Tone::Faint, format!("  {}", line.text));
                }
            }
        }
        Ok(text.clipped(self.width))
    }
}

/// The last spot, and then those that called it.
fn callers(spots: &[Spot]) -> impl Iterator<Item = &Spot> {
    iter::successors(spots.last(), |spot| spots.get(spot.caller?))
}
