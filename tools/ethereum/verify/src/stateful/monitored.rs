//! Takes a claim of a monitor to its verdict: induction, then induction with guesses, and then a search.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use kcore::{Diagnostic, Sources};
use kite_solidity::Contract;
use kite_specs::form::{Claim, Monitor};
use kite_symbolic::proof::{self, Observer};

use super::explorer::{Effort, Explorer, Purpose};
use super::induction::induce;
use super::invariant::Invariant;
use super::scene::Scene;
use super::search::{Found, Goal, Search};
use super::targets::Key;
use super::watch::{Lens, Watch};
use super::{FALLBACK, NEVER_DEPLOYED, searched};
use crate::deployment::Deployment;
use crate::fixture::Fixture;
use crate::properties::place;
use crate::verifier::reason;
use crate::{Assumption, Finding, Kind, Test, Verdict, Verifier};

/// A contract with two monitors of the same claims, of which the second also guesses. Its claims share their proofs.
pub struct Monitored<'a> {
    contract: &'a Contract,
    sources: &'a Sources,
    monitors: [Arc<Monitor>; 2],
    proofs: [OnceLock<Result<Proof, String>>; 2],
}

/// What induction shows.
#[derive(Default)]
struct Proof {
    is_never_deployed: bool,
    /// By their notes, why the assertions and invariants that may fail may do so.
    doubts: BTreeMap<usize, String>,
    /// The entries in which they may.
    suspects: BTreeMap<usize, BTreeSet<Key>>,
    invariants: BTreeSet<proof::Invariant>,
    assumptions: BTreeSet<Assumption>,
    effort: Effort,
}

impl<'a> Monitored<'a> {
    pub fn new(contract: &'a Contract, monitors: &[Monitor; 2], sources: &'a Sources) -> Monitored<'a> {
        Monitored { contract, sources, monitors: monitors.clone().map(Arc::new), proofs: Default::default() }
    }
}

impl<'a> Verifier<'a> {
    /// The definition must have the [`MONITOR_MODULE`](super::MONITOR_MODULE). Each induction has a third of the time.
    pub fn verify_claim(
        &self,
        subject: &Monitored<'a>,
        claim: &Claim,
        observer: &mut dyn Observer,
    ) -> Finding {
        let test = Test {
            name: claim.name.clone(),
            contract: subject.contract,
            function: &FALLBACK,
            kind: Kind::Assertions,
        };
        Finding::timed(&claim.name, || self.settle_claim(subject, (claim, &test), observer).map_err(reason))
    }

    fn settle_claim(
        &self,
        subject: &Monitored<'a>,
        (claim, test): (&Claim, &Test<'a>),
        observer: &mut dyn Observer,
    ) -> Result<Finding, Diagnostic> {
        let (start, time) = (Instant::now(), self.settings.limits.time);
        let (mut unproved, mut suspects, mut effort) = (String::new(), None, Effort::default());
        for (stage, monitor) in subject.monitors.iter().enumerate() {
            let watch = Watch { monitor: monitor.clone(), sought: None };
            let prove =
                || self.induce_claims(subject, watch, test, time.map(|it| it / 3), observer).map_err(reason);
            let proof = match subject.proofs[stage].get_or_init(prove) {
                Ok(proof) => proof,
                Err(_) if stage > 0 => break,
                Err(reason) => {
                    unproved.clone_from(reason);
                    break;
                }
            };
            effort.add(proof.effort.clone());
            if let Some(doubt) = proof.doubts.get(&claim.note) {
                unproved.clone_from(doubt);
                suspects = Some(proof.suspects.get(&claim.note).cloned().unwrap_or_default());
                continue;
            }
            let vacuity = match claim.tested {
                Some(note) => {
                    (!proof.doubts.contains_key(&note)).then(|| monitor.property.notes[note].text.clone())
                }
                None => proof.is_never_deployed.then(|| NEVER_DEPLOYED.to_owned()),
            };
            let verdict = if vacuity.is_some() { Verdict::Vacuous } else { Verdict::Proved };
            let finding = Finding::new(&claim.name, verdict, vacuity);
            let (assumptions, invariants) = (proof.assumptions.clone(), proof.invariants.clone());
            return Ok(effort.shown_in(Finding { assumptions, invariants, ..finding }));
        }
        let watch = Watch { monitor: subject.monitors[0].clone(), sought: Some(claim.note) };
        let time = time.map(|time| time.saturating_sub(start.elapsed()));
        let (fixture, mut explorer) =
            self.watching(subject, watch, test, (Purpose::Search, time), observer)?;
        let beginning = explorer.begin(&fixture, test, Purpose::Search)?;
        let goal = match &claim.invariant {
            Some(formula) => Goal::Invariant(Invariant::Formula(formula)),
            None => Goal::Assertion { are_suspects_all: suspects.is_some() },
        };
        let (deployment, suspects) = (&fixture.deployment, suspects.unwrap_or_default());
        let search = Search { test, deployment, goal, suspects, found: Found::default() };
        let mut finding = searched(search, &mut explorer, &beginning, &unproved)?;
        effort.add(explorer.effort());
        if let Some(violation) = &mut finding.violation {
            let note = &subject.monitors[0].property.notes[claim.note];
            (violation.reason, violation.places) =
                (note.text.clone(), Vec::from_iter(place(subject.sources, note)));
            violation.choices.clear();
        } else if finding.verdict == Verdict::Bounded {
            finding.assumptions.extend(self.trusted(&subject.monitors[0], test, &explorer)?);
        }
        Ok(effort.shown_in(finding))
    }

    fn watching<'o>(
        &'o self,
        subject: &Monitored,
        watch: Watch,
        test: &Test,
        limits: (Purpose, Option<Duration>),
        observer: &'o mut dyn Observer,
    ) -> Result<(Fixture, Explorer<'a, 'o>), Diagnostic> {
        let lens = Lens::new(self.rules.theory, &watch.monitor, subject.sources)?;
        let deployment = Deployment::of(self.project, test, self.settings.fork.as_deref())?;
        let fixture = Fixture::new(self, deployment.watched_by(watch), observer)?;
        let explorer = Explorer::new(self, Some(&fixture.algebra), limits, observer).through(lens);
        Ok((fixture, explorer))
    }

    fn trusted(
        &self,
        monitor: &Monitor,
        test: &Test,
        explorer: &Explorer,
    ) -> Result<BTreeSet<Assumption>, Diagnostic> {
        let stated = monitor.property.assumptions.iter().cloned().map(Assumption::Stated);
        let general = self.assumptions(test, &explorer.effort().used).into_iter().chain(stated);
        let usual = [Assumption::PayableLengths, Assumption::OnlyCalls, Assumption::Strangers];
        Ok(general.chain(usual).chain(Assumption::uninverted(&explorer.algebra())?).collect())
    }

    fn induce_claims(
        &self,
        subject: &Monitored,
        watch: Watch,
        test: &Test<'a>,
        time: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Result<Proof, Diagnostic> {
        let monitor = watch.monitor.clone();
        let (fixture, mut explorer) =
            self.watching(subject, watch, test, (Purpose::Proof, time), observer)?;
        let (beginning, mut proof) = (explorer.begin(&fixture, test, Purpose::Proof)?, Proof::default());
        let failures = beginning.failures.iter().filter_map(|path| explorer.broken(path));
        proof.doubts.extend(failures.map(|note| (note, "it may fail in the constructor".to_owned())));
        let (notes, stated): (Vec<_>, Vec<_>) =
            monitor.claims.iter().filter_map(|claim| Some((claim.note, claim.invariant.as_ref()?))).unzip();
        let formulas = stated.into_iter().chain(monitor.guesses.iter().map(|(_, formula)| formula));
        let (invariants, mut inferred) = (Vec::from_iter(formulas.map(Invariant::Formula)), BTreeSet::new());
        for Scene { state, targets } in &beginning.scenes {
            let conclusion = induce(&mut explorer, state, targets, (&invariants, notes.len()))?;
            for (index, note) in notes.iter().enumerate() {
                proof.doubts.extend(conclusion.dropped.get(&index).map(|reason| (*note, reason.clone())));
                let breaking = conclusion.breaking.iter().map(|&entry| targets.entries[entry].key());
                proof.suspects.entry(*note).or_default().extend(breaking);
            }
            for (entry, note) in
                conclusion.failing.iter().filter_map(|&(entry, note)| Some((&targets.entries[entry], note?)))
            {
                proof.doubts.entry(note).or_insert_with(|| {
                    format!("it may fail in {entry}, in a state that the invariants allow")
                });
                proof.suspects.entry(note).or_default().insert(entry.key());
            }
            proof.assumptions.extend(conclusion.has_counter.then_some(Assumption::FewCalls));
            inferred.insert(conclusion.guessed);
        }
        // Each way through the constructor has invariants of its own.
        let place = if inferred.len() > 1 { "rest, after some deployments" } else { "rest" };
        proof.invariants.extend(inferred.iter().filter(|it| !it.is_empty()).map(|guessed| {
            proof::Invariant {
                place: place.to_owned(),
                conditions: guessed
                    .iter()
                    .map(|index| monitor.guesses[index - notes.len()].0.clone())
                    .collect(),
            }
        }));
        proof.assumptions.extend(self.trusted(&monitor, test, &explorer)?);
        Ok(Proof { is_never_deployed: beginning.scenes.is_empty(), effort: explorer.effort(), ..proof })
    }
}
