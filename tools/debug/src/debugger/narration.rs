//! What the debugger says: where a move has led, what the latest step did, and what the state holds.

use itertools::Itertools;
use kcore::place::Place;
use kcore::{CellId, RuleId};
use kite_symbolic::proof::Origin;
use kite_symbolic::term::Term;

use super::command::Verb;
use super::execution::Outcome;
use super::travel::Halt;
use super::{Debugger, Subject};
use crate::part::{Part, Route};
use crate::rules;
use crate::spelling::Speller;
use crate::text::{Text, Tone, counted};
use crate::view::{Detail, View, source};
use crate::why::{self, Explanation, Question};

/// How much of a rule a move shows.
const RULE_LINES: usize = 8;
/// How much of what the program wrote during a move is shown.
const OUTPUT_LINES: usize = 10;
const LONGEST_TRACE: u64 = 10_000;

impl Debugger<'_> {
    /// The first state, after a proof's verdict and branches.
    pub fn greeting(&mut self) -> Outcome<Text> {
        let mut text = Text::default();
        if let Subject::Proof(walk) = &self.subject {
            let (summary, name) = (&walk.proof.summary, &walk.proof.claim().name);
            text.line(0).add(summary.tone, &summary.verdict).add(Tone::Strong, format!(" {name}"));
            text.append(0, walk.outline(&self.speller, self.sources));
        }
        if self.itinerary.is_some() {
            let halt = self.stride(Verb::Instruction, "")?;
            text.append(0, self.arrival_in_source(halt, 0)?);
        } else {
            text.append(0, self.latest_step(RULE_LINES)?.clipped(self.width));
        }
        Ok(text)
    }

    /// `written` is how much the program had written before the move.
    pub(super) fn arrival(&mut self, halt: Halt, written: usize) -> Outcome<Text> {
        let mut text = self.output(written, OUTPUT_LINES).unwrap_or_default();
        text.append(0, self.cause(halt));
        text.append(0, self.latest_step(RULE_LINES)?);
        let mut text = text.clipped(self.width);
        if self.subject.execution().is_at_end() {
            text.append(0, self.ending()?);
        }
        Ok(text)
    }

    /// The same in the program's own terms, if the move from `start` has led to one of its instructions.
    pub(super) fn arrival_in_source(&mut self, halt: Halt, start: u64) -> Outcome<Text> {
        let Some(instruction) = self.instruction()? else { return self.arrival(halt, usize::MAX) };
        let mut text = self.cause(halt);
        text.append(0, instruction);
        text.append(0, self.assumed_since(start)?);
        Ok(text.clipped(self.width))
    }

    fn cause(&self, halt: Halt) -> Text {
        let mut text = Text::default();
        match halt {
            Halt::Breakpoints(hits) => hits.into_iter().for_each(|hit| text.append(0, self.breakpoint(hit))),
            Halt::Interrupted => _ = text.line(0).add(Tone::Doubtful, "interrupted"),
            Halt::Arrived | Halt::Ended => {}
        }
        text
    }

    pub(super) fn is_on_line(&self, halt: &Halt) -> bool {
        let lines = self.traveller.breakpoints.lines();
        matches!(halt, Halt::Breakpoints(hits) if lines.iter().any(|(number, _)| hits.contains(number)))
    }

    /// Goes to a step that has been reached before, which nothing interrupts.
    pub(super) fn return_to(&mut self, step: u64) -> Outcome<()> {
        while self.traveller.seek(self.subject.execution(), step)? == Halt::Interrupted {}
        Ok(())
    }

    /// The step that led to the present state, with at most this much of its rule, and what it changed.
    pub(super) fn latest_step(&mut self, lines: usize) -> Outcome<Text> {
        let (position, mut text) = (self.subject.execution().position(), Text::default());
        if position == 0 {
            self.heading(&mut text, &self.describe(Origin::Start));
            text.append(1, self.show(&[])?);
            text.append(1, self.path_condition()?.unwrap_or_default());
            return Ok(text);
        }
        self.return_to(position - 1)?;
        let before = self.subject.execution().configuration()?;
        let known = if let Subject::Proof(walk) = &mut self.subject { Some(walk.state()?) } else { None };
        self.traveller.advance(self.subject.execution(), 1)?;
        let (origin, after) =
            (self.subject.execution().last_move(), self.subject.execution().configuration()?);

        self.heading(&mut text, &self.describe(origin));
        let span = match (origin, &self.subject) {
            (Origin::Rule(rule), _) => Some(self.theory.rules[rule].span),
            (Origin::Cover(claim), Subject::Proof(walk)) => Some(walk.proof.claims[claim].span),
            _ => None,
        };
        text.append(1, span.map(|span| source::excerpt(self.sources, span, lines)).unwrap_or_default());
        text.append(1, self.view(Detail::Brief).changes(&before, &after));
        if let Subject::Proof(walk) = &mut self.subject {
            let state = walk.state()?;
            add_assumptions(&mut text, 1, &self.speller, &walk.proof.assumptions(known.as_ref(), &state));
            for other in walk.alternatives() {
                let guard = walk.proof.guard(other, &self.speller, self.sources);
                text.line(1).add(Tone::Faint, format!("or branch {}: {guard}", other.number()));
            }
        }
        Ok(text)
    }

    pub(super) fn heading(&mut self, text: &mut Text, title: &str) {
        let line = text.line(0).add(Tone::Strong, format!("step {}", self.subject.execution().position()));
        if let Subject::Proof(walk) = &self.subject {
            line.add(Tone::Strong, format!(", branch {}", walk.branch().number()));
        }
        line.add(Tone::Plain, format!(": {title}"));
    }

    fn describe(&self, origin: Origin) -> String {
        match (&self.subject, origin) {
            (Subject::Proof(walk), _) => walk.proof.describe(origin, self.sources),
            (_, Origin::Rule(rule)) => source::title(self.theory, self.sources, &self.theory.rules[rule]),
            _ => "the start".into(),
        }
    }

    /// Why there is no further step.
    pub(super) fn ending(&mut self) -> Outcome<Text> {
        let mut text = Text::default();
        match &self.subject {
            Subject::Run(recording) if let Some(failure) = &recording.failure => {
                let failure = why::diagnose(self.theory, self.sources, failure);
                text.line(0).add(Tone::Bad, "the next step fails: ").add(Tone::Strong, &failure.message);
                for label in &failure.labels {
                    let place = Place::new(self.sources, label.span);
                    text.line(1).add(Tone::Cell, place).add(Tone::Faint, format!("  {}", label.message));
                    text.append(1, source::excerpt(self.sources, label.span, RULE_LINES));
                }
                failure
                    .notes
                    .iter()
                    .flat_map(|note| note.lines())
                    .for_each(|line| _ = text.line(1).add(Tone::Plain, line));
            }
            Subject::Run(_) => {
                text = self.explain(Question::Stuck)?.text("stuck: ");
                if text.lines().is_empty() {
                    text.line(0).add(Tone::Good, "the run has ended");
                }
            }
            Subject::Proof(walk) => {
                let (tone, ending) = walk.proof.ending(walk.branch());
                text.line(0).add(tone, format!("branch {} {ending}", walk.branch().number()));
                if walk
                    .proof
                    .failed
                    .is_some_and(|failed| walk.proof.ancestry(walk.branch()).contains(&failed))
                {
                    text.append(0, walk.proof.details());
                } else if tone == Tone::Bad {
                    text.append(1, self.explain(Question::Stuck)?.text(""));
                }
            }
        }
        Ok(text)
    }

    pub(super) fn explain(&mut self, question: Question) -> Outcome<Explanation> {
        match &mut self.subject {
            Subject::Run(recording) => {
                why::explain_run(self.theory, self.sources, &recording.value()?, question)
            }
            Subject::Proof(walk) => {
                let state = walk.state()?;
                Ok(walk.proof.explain(&self.speller, self.sources, &state, question))
            }
        }
    }

    fn view(&self, detail: Detail) -> View<'_> {
        View { speller: &self.speller, folded: &self.folded, detail }
    }

    /// These cells in full, or else the whole configuration in brief.
    pub(super) fn show(&mut self, cells: &[CellId]) -> Outcome<Text> {
        let (top, mut text): (Part, _) = (self.subject.execution().configuration()?, Text::default());
        if cells.is_empty() {
            return Ok(self.view(Detail::Brief).configuration(&top).clipped(self.width));
        }
        for &cell in cells {
            let found = Route::to(self.theory, cell).follow(self.theory, &top).into_iter();
            let mut tagged = found
                .map(|(instance, owner)| (owner.map(|owner| self.speller.tag(&owner)), instance))
                .collect_vec();
            tagged.sort_by(|one, other| one.0.cmp(&other.0));
            if tagged.is_empty() {
                let name = &self.theory.configuration.cells[cell].name;
                text.line(0).add(Tone::Faint, format!("there is no <{name}> now"));
            }
            for (owner, instance) in tagged {
                owner.iter().for_each(|owner| _ = text.line(0).add(Tone::Cell, owner));
                self.view(Detail::Whole).cell(&instance, usize::from(owner.is_some()), &mut text);
            }
        }
        Ok(text)
    }

    pub(super) fn folded_cells(&self) -> Text {
        let tags = self
            .folded
            .iter()
            .sorted()
            .map(|&cell| format!("<{}>", self.theory.configuration.cells[cell].name));
        match tags.collect_vec().join(" ") {
            none if none.is_empty() => Text::of(Tone::Faint, "no cell is folded"),
            tags => Text::of(Tone::Faint, format!("folded: {tags}")),
        }
    }

    /// `None` for a run, and if nothing is assumed.
    pub(super) fn path_condition(&mut self) -> Outcome<Option<Text>> {
        let Subject::Proof(walk) = &mut self.subject else { return Ok(None) };
        let (state, mut text) = (walk.state()?, Text::default());
        add_assumptions(&mut text, 0, &self.speller, &walk.proof.path_condition(&state));
        Ok((!text.lines().is_empty()).then_some(text))
    }

    pub(super) fn listing(&self, rules: &[RuleId]) -> Text {
        let mut text = Text::default();
        for rule in rules.iter().map(|&rule| &self.theory.rules[rule]).unique_by(|rule| rule.span) {
            text.line(0).add(Tone::Strong, source::title(self.theory, self.sources, rule));
            text.append(1, source::excerpt(self.sources, rule.span, usize::MAX));
        }
        text
    }

    pub(super) fn trace(&mut self, count: u64) -> Outcome<Text> {
        let (position, mut text) = (self.subject.execution().position(), Text::default());
        let (start, width) = (position.saturating_sub(count.min(LONGEST_TRACE)), position.to_string().len());
        self.return_to(start)?;
        for step in start + 1..=position {
            self.traveller.advance(self.subject.execution(), 1)?;
            let (line, origin) = (
                text.line(0).add(Tone::Strong, format!("{step:width$}  ")),
                self.subject.execution().last_move(),
            );
            line.add(Tone::Plain, self.describe(origin));
            if let Origin::Rule(rule) = origin {
                line.add(
                    Tone::Faint,
                    format!("  {}", rules::sentence(self.sources, &self.theory.rules[rule]).text),
                );
            }
        }
        Ok(if position == 0 {
            Text::of(Tone::Faint, "no step is taken yet")
        } else {
            text.clipped(self.width)
        })
    }

    pub(super) fn written(&mut self) -> usize {
        if let Subject::Run(recording) = &mut self.subject { recording.written() } else { 0 }
    }

    /// The last lines that the program has written after its first `start` bytes, if there are any.
    pub(super) fn output(&mut self, start: usize, most: usize) -> Option<Text> {
        let Subject::Run(recording) = &mut self.subject else { return None };
        let (output, mut text) = (recording.output(start), Text::default());
        let earlier = output.lines().count().saturating_sub(most);
        if earlier > 0 {
            text.line(0).add(Tone::Faint, format!("output │ … after {}", counted(earlier, "line")));
        }
        output
            .lines()
            .skip(earlier)
            .for_each(|line| _ = text.line(0).add(Tone::Faint, "output │ ").add(Tone::Plain, line));
        (!output.is_empty()).then_some(text)
    }

    pub(super) fn breakpoint(&self, number: u64) -> Text {
        let (mut text, description) =
            (Text::default(), &self.traveller.breakpoints.numbered[&number].description);
        text.line(0).add(Tone::Doubtful, format!("breakpoint {number}: ")).add(Tone::Plain, description);
        text
    }

    pub(super) fn breakpoints(&self) -> Text {
        let mut text = Text::default();
        self.traveller
            .breakpoints
            .numbered
            .keys()
            .for_each(|&number| text.append(0, self.breakpoint(number)));
        if text.lines().is_empty() { Text::of(Tone::Faint, "there are no breakpoints") } else { text }
    }
}

pub(super) fn add_assumptions(text: &mut Text, level: usize, speller: &Speller, conjuncts: &[Term]) {
    for conjunct in conjuncts {
        text.line(level).add(Tone::Doubtful, "assuming ").add(Tone::Plain, speller.term(conjunct));
    }
}
