//! Runs a property's program on compiled code, with real hashes and the choices of a model.

use kcore::builtin::World;
use kcore::value::List;
use kcore::{Diagnostic, SymbolId, Value};
use kite_ethereum::Historian;
use kite_specs::form::Aim;
use kite_symbolic::condition::Satisfiability;
use kite_symbolic::rewrite::{Halting, Rewriter, State};

use super::terms::{Terms, read_label};
use super::{Journal, PropertyJudge};
use crate::judge::replay_models;
use crate::names::Ending;
use crate::replay::Run;
use crate::{Violation, Witness};

impl PropertyJudge<'_, '_> {
    /// The inner error says why there is none.
    pub(super) fn find_violation(
        &self,
        rewriter: &mut Rewriter,
        state: &State,
    ) -> Halting<Result<Violation, String>> {
        if let Some(doubt) = &self.property.doubt {
            return Ok(Err(doubt.clone()));
        }
        if self.property.has_quantifiers {
            let doubts = rewriter.solver.unsettled();
            let seems_possible = rewriter.solver.satisfiable(&state.path) == Satisfiability::Sat;
            // A model that more effort might change may break a quantifier. That will not do for a proof.
            if !seems_possible || self.property.aim != Aim::Always && rewriter.solver.unsettled() > doubts {
                return Ok(Err(
                    "the solver cannot tell whether the quantified assumptions allow that".to_owned()
                ));
            }
        }
        let choices = Vec::from_iter(rewriter.cell(&state.term, self.verifier.names.choices).cloned());
        let search = |rewriter: &mut Rewriter, path| {
            replay_models(rewriter, path, choices.clone(), |values| {
                values.first().and_then(|choices| choices.to_value()).map(|choices| self.replay(&choices))
            })
        };
        if state.path.is_nonlinear() {
            let case = rewriter.with_all_keys(&state.path);
            if !case.is_false() {
                return search(rewriter, case);
            }
        }
        search(rewriter, state.path.clone())
    }

    /// `None` if it does not fail.
    fn replay(&self, choices: &Value) -> Result<Option<Violation>, Diagnostic> {
        let replayer = (self.verifier.replayer)()?;
        let (names, theory) = (&replayer.names, replayer.interpreter.theory());
        let (terms, historian) = (Terms::of(&theory.signature)?, Historian::new(theory)?);
        let (mut answers, mut shown) = (Vec::new(), Vec::new());
        for choice in choices.as_list().iter() {
            let [label, _, value] = choice.fields() else { return Ok(None) };
            let Some(value) = terms.translated(names, (&self.terms, &self.verifier.names), value) else {
                return Ok(None);
            };
            shown.extend(read_label(label).map(|(domain, label)| (label, domain, value.clone())));
            answers.push(value);
        }
        let listener = historian.clone();
        let world = World::sealed().observed_by(move |event| listener.observe(event));
        let mut machine = replayer.explain(replayer.interpreter.start(vec![names.call(&[])], world))?;
        let answers = (names.answers, List::from_items(SymbolId::LIST, answers).into());
        for (cell, content) in self.verifier.fork(names)?.into_iter().chain([answers]) {
            replayer.explain(machine.set_cell(cell, content))?;
        }
        replayer.request(&mut machine, terms.request(self.property))?;
        let ending = replayer.finish(&mut machine)?;
        let broken = ending.fields().first().filter(|reason| reason.head() == terms.symbol("Broken"));
        let note = broken.and_then(|it| {
            self.property.notes.get(usize::try_from(it.fields().first()?.as_small_int()?).ok()?)
        });
        let Some(note) = note else { return Ok(None) };
        let journal = replayer.explain(machine.cell(kite_ethereum::terms::cell(theory, "journal")?))?;
        let witness = Witness { steps: Vec::new(), input: Default::default(), choices: Vec::new() };
        let (preparation, events) = Default::default();
        let run = Run {
            witness,
            preparation,
            transactions: vec![historian.take()],
            ending,
            kind: Ending::Violated,
            events,
        };
        Ok(Some(Violation::of_property(
            (self.verifier.project, names),
            (&note.text, super::place(self.subject.sources, note)),
            &shown,
            &run,
            Journal::read(&terms, names, &journal).unwrap_or_default(),
        )))
    }
}
