//! Takes one test to its verdict.

use std::rc::Rc;
use std::time::Instant;

use alloy_primitives::Bytes;
use kcore::Diagnostic;
use kite_monitor::Property;
use kite_solidity::{Contract, Project};
use kite_symbolic::algebra::Algebra;
use kite_symbolic::proof::{self, News, Observer, Outcome, Reason, Used};
use kite_symbolic::rewrite::{Limits, Recollection, Rewriter, Rules, State};

use crate::annotations::{Annotations, Summary};
use crate::arguments::{Encoder, Encoding};
use crate::deployment::Deployment;
use crate::fixture::{Fixture, requesting};
use crate::judge::{TestJudge, path_condition, unfinished};
use crate::lengths::Short;
use crate::loops::{CodeLoops, Summaries, bound};
use crate::names::Names;
use crate::preimages::Constants;
use crate::stateful::Symbols;
use crate::{Assumption, Finding, Kind, Replayer, Test, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gas {
    Abstract,
    Exact,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub gas: Gas,
    /// In place of the one that the project is compiled for.
    pub fork: Option<String>,
    /// The greatest length of an array whose items are themselves of any length.
    pub longest_nested: usize,
    /// The most calls in a sequence that is searched.
    pub depth: usize,
    /// For a contract that is no test. With none, they may be anything.
    pub constructor_arguments: Option<Bytes>,
    /// Whether to find a run along each path, and so to go on after a violation.
    pub samples_paths: bool,
    /// What the events of each test must satisfy. The definition must have the monitors that emit them.
    pub formula: Option<String>,
    /// For each test, and for each of the calls that set it up.
    pub limits: Limits,
}

/// A finding, with the proof that led to it.
pub struct Attempt {
    pub finding: Finding,
    pub outcome: Outcome,
    /// What made the proof's terms.
    pub algebra: Algebra,
}

/// Threads share one, and each has a [`Memory`] of its own.
pub struct Verifier<'a> {
    pub(crate) rules: &'a Rules<'a>,
    pub(crate) names: Names,
    pub(crate) property: Option<Property>,
    pub(crate) symbols: Symbols,
    pub(crate) project: &'a Project,
    annotations: Annotations,
    pub(crate) settings: &'a Settings,
    pub(crate) replayer: &'a (dyn Fn() -> Result<&'a Replayer, Diagnostic> + Sync),
}

/// What a thread keeps from one test or property to the next, about the last contract.
#[derive(Default)]
pub struct Memory {
    fixture: Option<(Subject, Result<Rc<Fixture>, Diagnostic>)>,
    constants: Option<(Contract, Rc<Constants>)>,
    pub(crate) recollection: Recollection,
}

impl Memory {
    pub(crate) fn constants(&mut self, contract: &Contract) -> Result<Rc<Constants>, Diagnostic> {
        self.constants.take_if(|(last, _)| last != contract);
        let code = contract.init_code()?;
        let fresh = || (contract.clone(), Rc::new(Constants::new(contract, code)));
        Ok(self.constants.get_or_insert_with(fresh).1.clone())
    }
}

/// A contract, and whether it is checked for its own assertions.
type Subject = (*const Contract, bool);

/// An error in one line.
pub(crate) fn reason(error: Diagnostic) -> String {
    [error.message].into_iter().chain(error.notes).collect::<Vec<_>>().join("; ")
}

impl Gas {
    /// The files to lay over the definition for proofs.
    pub fn modules(self) -> Vec<&'static str> {
        let unmetered = (self == Gas::Abstract).then_some("evm/proofs/unmetered.md");
        [Replayer::MODULE, "evm/proofs/unknowns.md", "evm/proofs/strangers.md"]
            .into_iter()
            .chain(unmetered)
            .collect()
    }
}

impl<'a> Verifier<'a> {
    /// `rules` are those of the EVM with [`Gas::modules`]. `replayer` is called only once a test seems to fail.
    pub fn new(
        rules: &'a Rules<'a>,
        project: &'a Project,
        settings: &'a Settings,
        replayer: &'a (dyn Fn() -> Result<&'a Replayer, Diagnostic> + Sync),
    ) -> Result<Verifier<'a>, Diagnostic> {
        let property =
            settings.formula.as_deref().map(|text| Property::new(text, rules.theory)).transpose()?;
        Ok(Verifier {
            names: Names::of(rules.theory)?,
            symbols: Symbols::of(rules.theory)?,
            property,
            rules,
            project,
            annotations: Annotations::default(),
            settings,
            replayer,
        })
    }

    pub fn with_annotations(self, annotations: Annotations) -> Verifier<'a> {
        Verifier { annotations, ..self }
    }

    pub fn verify(&self, memory: &mut Memory, test: &Test<'a>, observer: &mut dyn Observer) -> Finding {
        if self.property.is_some() && !matches!(test.kind, Kind::Check | Kind::Fuzz) {
            let reason = "a formula is checked only on a test that is one transaction".to_owned();
            return Finding::new(&test.name, Verdict::Unknown, Some(reason));
        }
        Finding::timed(&test.name, || {
            let fixture = self.fixture(memory, test, observer);
            let finding = fixture.and_then(|fixture| match test.kind {
                Kind::Check | Kind::Fuzz => self.prove_for_lengths(&fixture, test, observer),
                Kind::Invariant | Kind::Assertions => self.verify_stateful(&fixture, test, observer),
            });
            finding.map_err(reason)
        })
    }

    /// Like [`Verifier::verify`], with a `listener` that hears only of the test's own proof.
    pub fn attempt(
        &self,
        test: &Test,
        observer: &mut dyn Observer,
        listener: &mut dyn Observer,
    ) -> Result<Attempt, Diagnostic> {
        if matches!(test.kind, Kind::Invariant | Kind::Assertions) {
            return Err(Diagnostic::error(format!(
                "`{}` is about sequences of calls, so it has no one proof to step through",
                test.name
            ))
            .note("`--violation` steps through the call that fails"));
        }
        let fixture = self.fixture(&mut Memory::default(), test, observer)?;
        self.prove(&fixture, test, None, &self.settings.limits, listener)
    }

    pub(crate) fn rewriter(&self, earlier: Option<&Algebra>) -> Rewriter<'a> {
        Rewriter::for_proof(self.rules, earlier, &self.settings.limits)
    }

    pub(crate) fn encoder<'e>(&self, algebra: &'e Algebra) -> Encoder<'e> {
        Encoder {
            algebra,
            word: self.names.word,
            declarations: None,
            short: None,
            longest: self.settings.longest_nested,
            is_bounded: false,
        }
    }

    pub(crate) fn fixture(
        &self,
        memory: &mut Memory,
        test: &Test,
        observer: &mut dyn Observer,
    ) -> Result<Rc<Fixture>, Diagnostic> {
        test.check_name()?;
        let subject = (std::ptr::from_ref(test.contract), test.kind == Kind::Assertions);
        memory.fixture.take_if(|(last, _)| *last != subject);
        let (_, fixture) = memory.fixture.get_or_insert_with(|| {
            let deployment = Deployment::of(self.project, test, self.settings.fork.as_deref());
            (subject, deployment.and_then(|deployment| Fixture::new(self, deployment, observer)).map(Rc::new))
        });
        fixture.clone()
    }

    /// A path that fails after a summary may be one that the code does not have, so the code then gets its turn.
    pub(crate) fn prove(
        &self,
        fixture: &Fixture,
        test: &Test,
        short: Option<Short>,
        limits: &Limits,
        observer: &mut dyn Observer,
    ) -> Result<Attempt, Diagnostic> {
        let start = Instant::now();
        let attempt =
            self.prove_with(fixture, test, short, self.annotations.summaries(test), limits, observer)?;
        let Finding { verdict, summaries, .. } = &attempt.finding;
        if *verdict != Verdict::Unknown || summaries.iter().all(|summary| !summary.proved) {
            return Ok(attempt);
        }
        observer.hear(News::Retried);
        let rest = Limits { time: limits.time.map(|time| time.saturating_sub(start.elapsed())), ..*limits };
        self.prove_with(fixture, test, short, &[], &rest, observer)
    }

    fn prove_with(
        &self,
        fixture: &Fixture,
        test: &Test,
        short: Option<Short>,
        summaries: &[Summary],
        limits: &Limits,
        observer: &mut dyn Observer,
    ) -> Result<Attempt, Diagnostic> {
        let mut rewriter = Rewriter::for_proof(self.rules, Some(&fixture.algebra), limits);
        // Elsewhere the decoder's revert discards a number that is no member.
        let declarations = (test.kind == Kind::Fuzz).then_some(test.contract);
        let mut encoder = Encoder { declarations, short, ..self.encoder(&rewriter.algebra) };
        let inputs = encoder.call(test.function).map_err(Diagnostic::error)?;
        let longest = self.settings.longest_nested;
        let nested = || format!("an array of arrays, bytes or strings was given at most {longest} items");
        let lengths = encoder.is_bounded.then(|| short.map_or_else(nested, Short::bound));
        let mut starts = Vec::new();
        for Encoding { bytes, condition, .. } in &inputs {
            let request = rewriter.algebra.construct(self.names.call_test, std::slice::from_ref(bytes));
            for state in &fixture.states {
                let mut start = State {
                    values: Rc::new([bytes.clone()]),
                    ..requesting(&rewriter, &self.names, state, &request)
                };
                rewriter.restrict(&mut start, condition);
                starts.push(start);
            }
        }
        let mut judge = TestJudge {
            verifier: self,
            test,
            deployment: &fixture.deployment,
            arrays: inputs.into_iter().flat_map(|input| input.arrays).collect(),
            summaries: Summaries::new(self, summaries)?,
            has_returned: false,
            paths: 0,
            violation: None,
            samples: Vec::new(),
            obstacle: None,
        };
        let algebra = rewriter.algebra.clone();
        let loops = CodeLoops::new(self, self.annotations.invariants(test))?;
        let outcome = proof::prove_from(rewriter, starts, &mut judge, Some(&loops), observer);
        let (verdict, reason) = self.verdict(&outcome, &judge, lengths);
        let is_trusting = matches!(verdict, Verdict::Proved | Verdict::Bounded | Verdict::Vacuous);
        let uninverted = if is_trusting { Assumption::uninverted(&algebra)? } else { Vec::new() };
        let assumptions = [&fixture.used, &outcome.used]
            .into_iter()
            .chain(&judge.summaries.used)
            .flat_map(|used| self.assumptions(test, used))
            .chain(uninverted);
        let finding = Finding {
            path_condition: outcome
                .failure
                .iter()
                .filter(|_| verdict == Verdict::Unknown)
                .flat_map(path_condition)
                .collect(),
            violation: judge.violation,
            samples: judge.samples.into_iter().map(|(_, case)| case).collect(),
            assumptions: assumptions.filter(|_| is_trusting).collect(),
            invariants: outcome
                .loops
                .invariants
                .union(&judge.summaries.invariants)
                .filter(|_| is_trusting)
                .cloned()
                .collect(),
            summaries: judge.summaries.uses,
            paths: judge.paths,
            steps: outcome.counts.steps,
            solver_queries: outcome.counts.solver_queries,
            warnings: outcome.warnings.clone(),
            ..Finding::new(&test.name, verdict, reason)
        };
        Ok(Attempt { finding, outcome, algebra })
    }

    /// `lengths` is the bound on those of the arguments, if there is one.
    fn verdict(
        &self,
        outcome: &Outcome,
        judge: &TestJudge,
        lengths: Option<String>,
    ) -> (Verdict, Option<String>) {
        let (verdict, reason) =
            match (outcome.verdict, outcome.failure.as_ref().map(|failure| &failure.reason)) {
                _ if judge.violation.is_some() => return (Verdict::Violated, None),
                (proof::Verdict::Proved, _) if let Some(bound) = lengths => (Verdict::Bounded, bound),
                (proof::Verdict::Proved, _) if judge.has_returned => return (Verdict::Proved, None),
                (proof::Verdict::Proved | proof::Verdict::Vacuous, _) => (
                    Verdict::Vacuous,
                    "every input reverts or is discarded before the end of the test".to_owned(),
                ),
                (_, Some(Reason::Limit(limit)))
                    if judge.obstacle.is_none()
                        && let Some(bound) = bound(&outcome.loops, *limit) =>
                {
                    (Verdict::Bounded, bound)
                }
                _ => (Verdict::Unknown, judge.obstacle.clone().unwrap_or_else(|| unfinished(outcome))),
            };
        (verdict, Some(reason))
    }

    pub(crate) fn assumptions(&self, test: &Test, used: &Used) -> Vec<Assumption> {
        let signature = test.function.signature();
        let has_lengths = signature.contains("[]")
            || signature.split(['(', ')', ',', '[']).any(|kind| ["bytes", "string"].contains(&kind));
        let lengths = has_lengths.then_some(Assumption::PayableLengths);
        let address = (test.kind == Kind::Assertions).then_some(Assumption::FixedAddress);
        self.relied_on(used).into_iter().chain(lengths).chain(address).collect()
    }

    /// What any proof assumes that has used these.
    pub(crate) fn relied_on(&self, used: &Used) -> Vec<Assumption> {
        let general = [
            (self.settings.gas == Gas::Abstract, Assumption::AbstractGas),
            (!used.ideal_hashes.is_empty(), Assumption::IdealHashes),
        ];
        let name = |&symbol| kite_ethereum::terms::name(&self.rules.theory.signature, symbol).to_owned();
        let defined = used.assumed_defined.iter().map(name).map(Assumption::defined);
        let labels = used.lemmas.iter().filter_map(|&rule| self.rules.theory.rules[rule].label.as_deref());
        general
            .into_iter()
            .filter_map(|(applies, assumption)| applies.then_some(assumption))
            .chain(defined)
            .chain(labels.filter_map(Assumption::of_rule))
            .collect()
    }
}
