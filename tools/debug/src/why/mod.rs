//! Why no rule applies to a state, or why one rule does not. Runs and proofs get the same account, since a run's
//! configuration is a term without unknowns.
//!
//! `front` picks the rules that are written for the item at the front of the computation, `fit` finds what each
//! of them lacks, `inquiry` ranks them, and `wording` says so. `calls` finds what an equation may be asked about.

mod calls;
mod fit;
mod front;
mod inquiry;
mod wording;

use std::rc::Rc;

use itertools::Itertools;
use kcore::place::Sentence;
use kcore::{Diagnostic, RuleId, Sources, Theory, Value};
use kite_llvm::{Cause, Failure};
use kite_symbolic::rewrite::{Probe, Rules, State};
use serde::Serialize;

use crate::part::{Instance, Part, Route};
use crate::spelling::Speller;
use crate::text::{Text, Tone};
use front::holds_work;
use inquiry::Inquiry;

/// What is asked of a state.
#[derive(Clone, Copy)]
pub enum Question<'q> {
    /// Which rules come nearest to the work that is left, if any is.
    Stuck,
    /// Which rules apply or come nearest, even with no work left.
    Next,
    /// Whether these rules apply: a step to the state, and an equation to the calls that are made there.
    Rules(&'q [RuleId]),
}

/// It is empty if there is nothing to explain.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Explanation(pub Vec<Account>);

/// Of one computation, or of one rule.
#[derive(Clone, Debug, Serialize)]
pub struct Account {
    pub summary: String,
    /// The nearest first.
    pub misses: Vec<Miss>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Miss {
    /// A rule, or a production that lacks one.
    #[serde(flatten)]
    pub sentence: Option<Sentence>,
    /// None for a rule that applies.
    pub causes: Vec<String>,
}

impl Question<'_> {
    /// Whether it may have an answer. That is found out with no rewriter.
    pub fn concerns(self, theory: &Theory, state: &State) -> bool {
        self.concerns_part(theory, &Part::Symbolic(state.term.clone()))
    }

    fn concerns_part(self, theory: &Theory, top: &Part) -> bool {
        !matches!(self, Question::Stuck) || !unfinished(theory, top).is_empty()
    }
}

impl Miss {
    fn text(&self) -> Text {
        let mut text = Text::default();
        if let Some(Sentence { place, text: quoted, .. }) = &self.sentence {
            text.line(0).add(Tone::Cell, place).add(Tone::Faint, format!("  {quoted}"));
        }
        for cause in &self.causes {
            text.line(usize::from(self.sentence.is_some())).add(Tone::Plain, cause);
        }
        text
    }
}

impl Explanation {
    /// Each summary comes after `prefix`.
    pub fn text(&self, prefix: &str) -> Text {
        let mut text = Text::default();
        for Account { summary, misses } in &self.0 {
            text.line(0).add(Tone::Doubtful, prefix).add(Tone::Strong, summary);
            misses.iter().for_each(|miss| text.append(1, miss.text()));
        }
        text
    }
}

/// Answers a question about a run's configuration. Conditions are evaluated again, in a sealed world.
pub fn explain_run(
    theory: &Theory,
    sources: &Sources,
    configuration: &Value,
    question: Question,
) -> Result<Explanation, Diagnostic> {
    if !question.concerns_part(theory, &Part::Ground(configuration.clone())) {
        return Ok(Explanation::default());
    }
    let rules = Rules::new(theory)?;
    let mut probe = Probe::of_run(&rules);
    let state = State::new(probe.algebra().value(configuration), Rc::new([]));
    Ok(explain(&mut probe, &Speller::new(theory), sources, &state, question))
}

/// The diagnostic of a run's failure. If no equation matches a call, its notes say which came nearest.
pub fn diagnose(theory: &Theory, sources: &Sources, failure: &Failure) -> Diagnostic {
    let mut diagnostic = failure.diagnostic(theory);
    if let Some(Ok(rules)) = matches!(failure.cause, Cause::NoMatch).then(|| Rules::new(theory)) {
        let (probe, speller) = (&mut Probe::of_run(&rules), &Speller::new(theory));
        let call = State::new(probe.algebra().value(&failure.call), Rc::new([]));
        probe.enter(&call);
        let misses =
            Inquiry { theory, probe, speller, sources, state: &call.term }.equations(failure.call.head());
        diagnostic.notes.extend(misses.iter().map(|miss| miss.text().lines().iter().join("\n")));
    }
    diagnostic
}

/// Answers a question about any state, under its path condition.
pub fn explain(
    probe: &mut Probe,
    speller: &Speller,
    sources: &Sources,
    state: &State,
    question: Question,
) -> Explanation {
    probe.enter(state);
    let mut inquiry = Inquiry { theory: probe.theory(), probe, speller, sources, state: &state.term };
    Explanation(match question {
        Question::Stuck => inquiry.stuck(),
        Question::Next => inquiry.next(),
        Question::Rules(rules) => inquiry.rules(rules),
    })
}

/// The main cells with work left, each with the cell that names it.
fn unfinished(theory: &Theory, top: &Part) -> Vec<(Part, Option<Instance>)> {
    let cells =
        theory.configuration.main.iter().flat_map(|&main| Route::to(theory, main).follow(theory, top));
    let has_work = |whole: &Part| whole.field(0).is_some_and(|content| holds_work(theory, &content));
    cells.map(|(cell, owner)| (cell.whole, owner)).filter(|(whole, _)| has_work(whole)).collect()
}
