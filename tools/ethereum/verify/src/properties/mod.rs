//! Takes one property of a specification to its verdict: its program is run on unknowns, and must not fail.

mod gas;
mod journal;
mod replay;
mod terms;

use std::rc::Rc;

use kcore::{CellId, Diagnostic, Sources, Value};
use kite_specs::form::{Aim, Note, Property};
use kite_symbolic::proof::{self, Judge, Observer, Outcome, Reason};
use kite_symbolic::rewrite::{Halting, Rewriter, State};
use kite_symbolic::term::Term;

pub use self::gas::GasCost;
use self::gas::Reading;
pub(crate) use self::journal::{Journal, Message};
pub(crate) use self::terms::Terms;
use crate::fixture::requesting;
use crate::judge::{describe, ending, path_condition, unfinished};
use crate::loops::{CodeLoops, bound};
use crate::names::{Ending, Names};
use crate::{Assumption, Finding, Memory, Place, Verdict, Verifier, Violation};

/// The file that defines properties, to lay over the definition after that of tests.
pub const PROPERTY_MODULE: &str = "evm/specs/specs.md";

/// What the properties of one specification share.
pub struct Specified<'a> {
    /// The files of the specification.
    pub sources: &'a Sources,
}

struct PropertyJudge<'a, 'v> {
    verifier: &'a Verifier<'v>,
    subject: &'a Specified<'a>,
    property: &'a Property,
    terms: Terms,
    /// Whether some path may reach the end.
    has_returned: bool,
    paths: u64,
    /// A run that fails an assertion.
    violation: Option<Violation>,
    /// Why the first path that is neither accepted nor refuted is so.
    obstacle: Option<String>,
    readings: Vec<Reading>,
}

impl Verifier<'_> {
    /// The definition must have the [`PROPERTY_MODULE`].
    pub fn verify_property(
        &self,
        memory: &mut Memory,
        subject: &Specified,
        property: &Property,
        observer: &mut dyn Observer,
    ) -> Finding {
        Finding::timed(&property.name, || {
            self.prove_property(memory, subject, property, observer).map_err(|error| error.message)
        })
    }

    fn prove_property(
        &self,
        memory: &mut Memory,
        subject: &Specified,
        property: &Property,
        observer: &mut dyn Observer,
    ) -> Result<Finding, Diagnostic> {
        let (mut rewriter, terms) = (self.rewriter(None), Terms::of(&self.rules.theory.signature)?);
        if let Some(contract) = &property.contract {
            rewriter.algebra.consult(memory.constants(contract)?);
        }
        rewriter.recollection = Some(memory.recollection.clone());
        let start = self.state_for(&mut rewriter, &terms.request(property))?;
        let mut judge = PropertyJudge {
            verifier: self,
            subject,
            property,
            terms,
            has_returned: false,
            paths: 0,
            violation: None,
            obstacle: None,
            readings: Vec::new(),
        };
        let (algebra, loops) = (rewriter.algebra.clone(), CodeLoops::new(self, &[])?);
        let outcome = proof::prove_from(rewriter, vec![start], &mut judge, Some(&loops), observer);
        let (verdict, reason) = judge.verdict(&outcome);
        let mut finding = Finding {
            paths: judge.paths,
            steps: outcome.counts.steps,
            solver_queries: outcome.counts.solver_queries,
            warnings: outcome.warnings.clone(),
            ..Finding::new(&property.name, verdict, reason)
        };
        if verdict == Verdict::Proved && !judge.readings.is_empty() {
            finding.gas = gas::costs(&mut self.rewriter(Some(&algebra)), &judge.readings);
        }
        match (verdict, judge.violation) {
            (Verdict::Unknown, _) => {
                finding.path_condition = outcome.failure.iter().flat_map(path_condition).collect()
            }
            (Verdict::Violated, violation @ Some(_)) => finding.violation = violation,
            (_, Some(_)) => {}
            (_, None) => {
                let stated = property.assumptions.iter().cloned().map(Assumption::Stated);
                finding.assumptions.extend(self.relied_on(&outcome.used).into_iter().chain(stated));
                finding.assumptions.extend(Assumption::uninverted(&algebra)?);
                finding.invariants = outcome.loops.invariants.iter().cloned().collect();
            }
        }
        Ok(finding)
    }

    fn state_for(&self, rewriter: &mut Rewriter, request: &Value) -> Result<State, Diagnostic> {
        let theory = self.rules.theory;
        let mut term = rewriter
            .evaluate_value(&Value::node(theory.configuration.initializer, [self.names.call(&[])]))?;
        if let Some((cell, fork)) = self.fork(&self.names)? {
            term = rewriter.with_cell(&term, cell, rewriter.algebra.value(&fork)).unwrap_or(term);
        }
        Ok(requesting(
            rewriter,
            &self.names,
            &State::new(term, Rc::new([])),
            &rewriter.algebra.value(request),
        ))
    }

    /// Its cell and its term, unless it is the definition's own.
    fn fork(&self, names: &Names) -> Result<Option<(CellId, Value)>, Diagnostic> {
        self.settings.fork.as_ref().or(self.project.fork.as_ref()).map(|name| names.fork(name)).transpose()
    }
}

impl PropertyJudge<'_, '_> {
    fn verdict(&self, outcome: &Outcome) -> (Verdict, Option<String>) {
        let is_exhausted = matches!(outcome.verdict, proof::Verdict::Proved | proof::Verdict::Vacuous);
        let (verdict, reason) =
            match (self.property.aim, outcome.failure.as_ref().map(|failure| &failure.reason)) {
                (Aim::Always, _) if self.violation.is_some() => return (Verdict::Violated, None),
                (Aim::Sometimes(_), _) if self.violation.is_some() => return (Verdict::Proved, None),
                (Aim::Always, _) if is_exhausted && self.has_returned => return (Verdict::Proved, None),
                (Aim::Always, _) if is_exhausted => (
                    Verdict::Vacuous,
                    "no run reaches its end: each reverts, or fails an assumption".to_owned(),
                ),
                (Aim::Sometimes(note), _) if is_exhausted => {
                    (Verdict::Violated, self.located(&self.property.notes[note]))
                }
                (Aim::Always, Some(Reason::Limit(limit)))
                    if self.obstacle.is_none()
                        && let Some(bound) = bound(&outcome.loops, *limit) =>
                {
                    (Verdict::Bounded, bound)
                }
                _ => (Verdict::Unknown, self.obstacle.clone().unwrap_or_else(|| unfinished(outcome))),
            };
        (verdict, Some(reason))
    }

    fn located(&self, note: &Note) -> String {
        located(self.subject.sources, note)
    }

    /// The one that a term ends in the number of.
    fn note(&self, item: &Term) -> Option<&Note> {
        let last = std::iter::successors(Some(item), |term| term.arguments().first()).last()?;
        self.property.notes.get(usize::try_from(last.as_small_int()?).ok()?)
    }

    fn hindrance(&self, rewriter: &Rewriter, state: &State) -> String {
        let names = &self.verifier.names;
        let next = rewriter.cell(&state.term, names.evm.k).and_then(|k| k.arguments().first());
        match (ending(rewriter, names, state).and_then(|(_, item)| self.note(item)), next) {
            (Some(note), _) => self.located(note),
            (_, Some(item)) if item.head() == Some(self.terms.symbol("Unmodelled")) => {
                format!(
                    "the opcode {} is not supported under a specification",
                    rewriter.algebra.show(&item.arguments()[0])
                )
            }
            _ => format!("it {}", describe(rewriter, names, state)),
        }
    }
}

impl Judge for PropertyJudge<'_, '_> {
    fn is_hasty(&self) -> bool {
        true
    }

    fn expects_refutation(&self) -> bool {
        self.property.aim != Aim::Always
    }

    fn accepts(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let Some((ending, _)) = ending(rewriter, &self.verifier.names, state) else { return Ok(false) };
        self.paths += 1;
        if ending == Ending::Returned && !self.has_returned && self.property.aim == Aim::Always {
            let path =
                if state.path.is_nonlinear() { rewriter.restated(&state.path) } else { state.path.clone() };
            self.has_returned = rewriter.may_hold(&path);
        }
        if ending == Ending::Returned
            && let Ok(meter) = kite_ethereum::terms::cell(rewriter.rules.theory, "meter")
        {
            let cells = [meter, self.verifier.names.choices];
            self.readings.extend(Reading::of(rewriter, state, cells, self.terms.symbol("Reading")));
        }
        Ok(matches!(ending, Ending::Returned | Ending::Discarded))
    }

    fn refutes(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let mut obstacle = self.hindrance(rewriter, state);
        if let Some((Ending::Violated, _)) = ending(rewriter, &self.verifier.names, state) {
            match self.find_violation(rewriter, state)? {
                Ok(violation) => self.violation = Some(violation),
                Err(lack) if self.property.aim == Aim::Always => {
                    obstacle = format!("{obstacle} on some path, but {lack}")
                }
                Err(lack) => obstacle = format!("some path seems to satisfy it, but {lack}"),
            }
        }
        self.obstacle.get_or_insert(obstacle);
        Ok(self.violation.is_some())
    }
}

pub(crate) fn place(sources: &Sources, note: &Note) -> Option<Place> {
    let span = note.span?;
    let file = &sources[span.file];
    let (before, after) = file.text.split_at(span.range().start);
    let start = before.rsplit('\n').next().unwrap_or_default();
    let source = format!("{start}{}", after.lines().next().unwrap_or_default()).trim().to_owned();
    let (line, column) = (before.matches('\n').count() + 1, start.chars().count() + 1);
    Some(Place { file: file.name.clone(), line, column, source })
}

pub(crate) fn located(sources: &Sources, note: &Note) -> String {
    place(sources, note)
        .map_or_else(|| note.text.clone(), |at| format!("{}:{}: {}", at.file, at.line, note.text))
}
