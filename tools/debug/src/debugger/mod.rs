//! The debugger: it takes a line, and answers with text. A run and a proof differ only in their [`Execution`].

mod breakpoints;
mod command;
mod execution;
mod guide;
mod guided;
mod itinerary;
mod narration;
mod pattern;
mod recording;
mod tape;
mod travel;
mod walk;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use kcore::{CellId, Diagnostic, Sources, Theory};
use kite_frontend::spelling::nearest;
use kite_symbolic::proof::Origin;
use rustc_hash::FxHashSet;

pub use command::Vocabulary;
pub use guide::{Guide, Instruction, SourceLine, Transfer};
pub use pattern::Pattern;
pub use recording::Recording;
pub use tape::Tape;

use crate::part::Route;
use crate::proof::Proof;
use crate::rules;
use crate::spelling::Speller;
use crate::text::{Text, Tone};
use crate::view::source;
use crate::why::Question;
use breakpoints::Trigger;
use command::{Kind, Mode, Verb, number};
use execution::{Execution, Outcome};
use itinerary::Itinerary;
use travel::{Halt, Traveller};
use walk::Walk;

const WIDTH: usize = 120;

pub struct Debugger<'a> {
    theory: &'a Theory,
    sources: &'a Sources,
    speller: Speller<'a>,
    subject: Subject<'a>,
    traveller: Traveller<'a>,
    itinerary: Option<Itinerary<'a>>,
    folded: FxHashSet<CellId>,
    /// The latest command, if an empty line repeats it.
    repeated: Option<String>,
    /// Brief views are cut to this many columns.
    pub width: usize,
}

enum Subject<'a> {
    Run(Box<Recording>),
    Proof(Box<Walk<'a>>),
}

pub enum Reply {
    Text(Text),
    Quit,
}

impl Subject<'_> {
    fn execution(&mut self) -> &mut dyn Execution {
        match self {
            Subject::Run(recording) => &mut **recording,
            Subject::Proof(walk) => &mut **walk,
        }
    }

    fn kind(&self) -> Kind {
        if let Subject::Run(_) = self { Kind::Run } else { Kind::Proof }
    }
}

/// The cells that the author declared, with their names.
fn cells(theory: &Theory) -> impl Iterator<Item = (CellId, &str)> {
    let configuration = &theory.configuration;
    let declared =
        configuration.cells.iter().filter(|(id, _)| ![configuration.top, configuration.counter].contains(id));
    declared.map(|(id, cell)| (id, &*cell.name))
}

impl<'a> Debugger<'a> {
    pub fn of_run(theory: &'a Theory, sources: &'a Sources, recording: Recording) -> Debugger<'a> {
        Debugger::new(theory, sources, Subject::Run(Box::new(recording)))
    }

    pub fn of_proof(sources: &'a Sources, proof: Proof<'a>) -> Outcome<Debugger<'a>> {
        Ok(Debugger::new(proof.probe.theory(), sources, Subject::Proof(Box::new(Walk::new(proof)?))))
    }

    fn new(theory: &'a Theory, sources: &'a Sources, subject: Subject<'a>) -> Debugger<'a> {
        let (speller, traveller) = (Speller::new(theory), Traveller::new(theory));
        Debugger {
            theory,
            sources,
            speller,
            subject,
            traveller,
            itinerary: None,
            folded: FxHashSet::default(),
            repeated: None,
            width: WIDTH,
        }
    }

    pub fn theory(&self) -> &'a Theory {
        self.theory
    }

    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary::new(self.theory, self.mode())
    }

    fn mode(&self) -> Mode {
        Mode { kind: self.subject.kind(), is_guided: self.itinerary.is_some() }
    }

    /// Setting this flag ends the move that is under way, which clears it.
    pub fn interrupt(&self) -> Arc<AtomicBool> {
        self.traveller.interrupt.clone()
    }

    /// Carries out a command, or the last move again if `line` is empty. `read_pattern` parses a breakpoint's pattern.
    pub fn execute<E: From<Diagnostic>>(
        &mut self,
        line: &str,
        read_pattern: impl FnOnce(&str) -> Result<Pattern, E>,
    ) -> Result<Reply, E> {
        let repeated = self.repeated.take().filter(|_| line.trim().is_empty());
        let line = repeated.as_deref().unwrap_or(line);
        if line.trim().is_empty() {
            return Ok(Reply::Text(Text::default()));
        }
        let (verb, argument) = command::parse(line, self.mode())?;
        let text = match verb {
            Verb::Quit => return Ok(Reply::Quit),
            Verb::Break if argument.contains(char::is_whitespace) || argument.contains("</") => {
                let mut pattern = read_pattern(argument)?;
                if let Some(fault) =
                    pattern.fault_in_run.take().filter(|_| self.subject.kind() != Kind::Proof)
                {
                    return Err(fault.into());
                }
                let query = pattern.over(&self.theory.signature)?;
                self.subject.execution().answers(&query)?;
                self.add_breakpoint(format!("a new match of {argument}"), Trigger::Match(query))
            }
            _ => self.perform(verb, argument)?,
        };
        self.repeated = verb.repeats().then(|| line.to_owned());
        Ok(Reply::Text(text))
    }

    fn perform(&mut self, verb: Verb, argument: &str) -> Outcome<Text> {
        match (verb, &mut self.subject) {
            (
                Verb::Step
                | Verb::Next
                | Verb::Back
                | Verb::Continue
                | Verb::Reverse
                | Verb::Goto
                | Verb::Instruction
                | Verb::Line
                | Verb::Over
                | Verb::Out,
                _,
            ) => {
                let (start, written) = (self.subject.execution().position(), self.written());
                match self.travel(verb, argument)? {
                    Halt::Ended if self.subject.execution().position() == start => self.ending(),
                    halt if verb.needs_guide() || self.is_on_line(&halt) => {
                        self.arrival_in_source(halt, start)
                    }
                    halt => self.arrival(halt, written),
                }
            }
            (Verb::Where, _) => self.backtrace(),
            (Verb::Break, _) if argument.is_empty() => Ok(self.breakpoints()),
            (Verb::Break, _) => self.break_on_line(argument).unwrap_or_else(|| self.break_on(argument)),
            (Verb::Delete, _) => self.delete(argument),
            (Verb::Show, _) => self.show(&self.find_cells(argument)?),
            (Verb::Fold, _) => {
                self.folded.extend(self.find_cells(argument)?);
                Ok(self.folded_cells())
            }
            (Verb::Unfold, _) => {
                let cells = self.find_cells(argument)?;
                self.folded.retain(|cell| !cells.is_empty() && !cells.contains(cell));
                Ok(self.folded_cells())
            }
            (Verb::Rule, _) if argument.is_empty() => self.latest_step(usize::MAX),
            (Verb::Rule, _) => Ok(self.listing(&rules::find(self.theory, self.sources, argument)?)),
            (Verb::Why, _) if argument.is_empty() => Ok(self.explain(Question::Next)?.text("")),
            (Verb::Why, _) => {
                let asked = rules::find_executable(self.theory, self.sources, argument)?;
                Ok(self.explain(Question::Rules(&asked))?.text(""))
            }
            (Verb::Trace, _) => self.trace(number(argument, Some(10))?),
            (Verb::Output, _) => {
                Ok(self.output(0, usize::MAX).unwrap_or(Text::of(Tone::Faint, "nothing is written yet")))
            }
            (Verb::Branches, Subject::Proof(walk)) => Ok(walk.outline(&self.speller, self.sources)),
            (Verb::Branch, Subject::Proof(walk)) => {
                walk.choose(number(argument, None)?)?;
                self.itinerary.iter_mut().for_each(Itinerary::forget);
                self.arrival(Halt::Arrived, 0)
            }
            (Verb::Path, _) => Ok(self.path_condition()?.unwrap_or(Text::of(Tone::Plain, "true"))),
            (Verb::Help | Verb::Quit | Verb::Branches | Verb::Branch, _) => Ok(command::help(self.mode())),
        }
    }

    fn travel(&mut self, verb: Verb, argument: &str) -> Outcome<Halt> {
        let (traveller, execution) = (&mut self.traveller, self.subject.execution());
        let (position, count) = (execution.position(), || number(argument, Some(1)));
        match (verb, argument) {
            (Verb::Step, _) => self.move_to(position.saturating_add(count()?)),
            (Verb::Back, _) => self.move_to(position.saturating_sub(count()?)),
            (Verb::Continue, _) => self.move_to(u64::MAX),
            (Verb::Reverse, _) => self.move_to(0),
            (Verb::Goto, "start") => traveller.seek(execution, 0),
            (Verb::Goto, "end") => traveller.seek(execution, u64::MAX),
            (Verb::Goto, _) => traveller.seek(execution, number(argument, None)?),
            _ if verb.needs_guide() => self.stride(verb, argument),
            _ => self.next(count()?),
        }
    }

    fn next(&mut self, mut count: u64) -> Outcome<Halt> {
        let theory = self.theory;
        while count > 0 {
            let limit = self.subject.execution().position() + 1;
            let halt = self.move_to(limit)?;
            if halt != Halt::Arrived {
                return Ok(halt);
            }
            let is_structural = |rule| rules::is_structural(theory, &theory.rules[rule]);
            count -= u64::from(
                !matches!(self.subject.execution().last_move(), Origin::Rule(rule) if is_structural(rule)),
            );
        }
        Ok(Halt::Arrived)
    }

    fn break_on(&mut self, name: &str) -> Outcome<Text> {
        let is_rule = rules::find(self.theory, self.sources, name).is_ok();
        if name.starts_with('<') || (!is_rule && self.find_cell(name).is_ok()) {
            let cell = self.find_cell(name)?;
            let description = format!("a change of <{}>", self.theory.configuration.cells[cell].name);
            return Ok(self.add_breakpoint(description, Trigger::Change(cell, Route::to(self.theory, cell))));
        }
        let find =
            if self.subject.kind() == Kind::Proof { rules::find_steps } else { rules::find_executable };
        let found = find(self.theory, self.sources, name)?;
        let titles =
            found.iter().map(|&rule| source::title(self.theory, self.sources, &self.theory.rules[rule]));
        let description = titles.unique().join(" or ");
        Ok(self.add_breakpoint(description, Trigger::Rules(found)))
    }

    fn add_breakpoint(&mut self, description: String, trigger: Trigger) -> Text {
        let number = self.traveller.breakpoints.add(description, trigger);
        self.breakpoint(number)
    }

    fn delete(&mut self, argument: &str) -> Outcome<Text> {
        let chosen = (!argument.is_empty()).then(|| number(argument, None)).transpose()?;
        if let Some(number) =
            chosen.filter(|number| !self.traveller.breakpoints.numbered.contains_key(number))
        {
            return Err(Diagnostic::error(format!("there is no breakpoint {number}")));
        }
        self.traveller.breakpoints.retain(|number| chosen.is_some_and(|chosen| chosen != number));
        Ok(self.breakpoints())
    }

    fn find_cells(&self, names: &str) -> Outcome<Vec<CellId>> {
        names.split_whitespace().map(|name| self.find_cell(name)).collect()
    }

    fn find_cell(&self, name: &str) -> Outcome<CellId> {
        let name = name.trim_start_matches('<').trim_end_matches('>');
        cells(self.theory).find(|(_, own)| *own == name).map(|(id, _)| id).ok_or_else(|| {
            let names = || cells(self.theory).map(|(_, name)| name);
            let advice = nearest(name, names()).map_or_else(
                || format!("it has {}", names().join(", ")),
                |near| format!("did you mean `{near}`?"),
            );
            Diagnostic::error(format!("the configuration has no cell <{name}>")).note(advice)
        })
    }
}
