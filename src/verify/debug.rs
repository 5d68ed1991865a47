//! Steps through the proof of a Solidity test, or through the run that violates it.

use std::path::Path;

use kite_debug::{Debugger, Proof, Recorder, Recording, Summary, Tape, Tone};
use kite_symbolic::proof;
use kite_symbolic::rewrite::Probe;
use kite_verify::{BytecodeGuide, Replayer};

use super::{Project, Test, Verdict, Verification};
use crate::watcher::Follower;
use crate::{Definition, Diagnostic, Options, Report};

/// What to step through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// Every path, with unknown arguments.
    Proof,
    /// The run that fails, on compiled code.
    Violation,
}

impl Verification {
    /// Verifies `test`, and hands `session` a debugger at its first instruction, with what the definition
    /// was loaded from.
    pub fn debug<T>(
        &self,
        project: &Project,
        test: &Test,
        subject: Subject,
        session: impl FnOnce(Debugger, (&Path, &Options)) -> Result<T, Report>,
    ) -> Result<T, Report> {
        match subject {
            Subject::Proof => self.debug_proof(project, test, session),
            Subject::Violation => self.debug_violation(project, test, session),
        }
    }

    fn debug_violation<T>(
        &self,
        project: &Project,
        test: &Test,
        session: impl FnOnce(Debugger, (&Path, &Options)) -> Result<T, Report>,
    ) -> Result<T, Report> {
        let (rules, replayer) = (self.rules()?, || self.replayer());
        let verifier = self.verifier(&rules, project, &replayer)?;
        let finding = verifier.verify(&mut Default::default(), test, &mut ());
        let violation = finding.violation.as_ref().ok_or_else(|| {
            Diagnostic::error(format!(
                "`{}` is {}, so there is no violation to run",
                test.name, finding.verdict
            ))
        })?;
        let (path, options, cache) = &self.concrete;
        let options = Options { monitors: vec![Replayer::MODULE.to_owned()], ..options.clone() };
        let (definition, tape) = (Definition::load(path, &options, cache.clone())?, Tape::new(Vec::new()));
        let (replayer, fork) =
            (Replayer::new(definition.interpreter().clone())?, self.settings.fork.as_deref());
        let machine = replayer.machine(project, (test, fork), violation, tape.world())?;
        let recording = Recording::new(definition.interpreter().theory().clone(), machine, tape)?;
        let debugger = Debugger::of_run(definition.theory(), definition.sources(), recording);
        session(debugger.guided_by(BytecodeGuide::new(definition.theory(), Some(project))?), (path, &options))
    }

    fn debug_proof<T>(
        &self,
        project: &Project,
        test: &Test,
        session: impl FnOnce(Debugger, (&Path, &Options)) -> Result<T, Report>,
    ) -> Result<T, Report> {
        let (rules, replayer) = (self.rules()?, || self.replayer());
        let verifier = self.verifier(&rules, project, &replayer)?;
        let theory = self.symbolic.theory();
        let mut recorder = Recorder::of_every_step(theory);
        let mut follower = Follower { name: &test.name, watcher: &(), recorder: Some(&mut recorder) };
        let attempt = verifier.attempt(test, &mut (), &mut follower)?;
        let finding = &attempt.finding;
        let mut claims = kcore::Table::default();
        let claim = claims.push(proof::judged_claim(&test.name));
        let tone = match finding.verdict {
            Verdict::Proved => Tone::Good,
            Verdict::Violated => Tone::Bad,
            _ => Tone::Doubtful,
        };
        let details = finding.reason.iter().cloned().chain(finding.violation.iter().map(ToString::to_string));
        let details = details.flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>()).collect();
        let summary = Summary { claim, verdict: finding.verdict.to_string(), tone, details };
        let probe = Probe::of_proof(&rules, false);
        probe.algebra().inherit(&attempt.algebra);
        let proof = Proof::new(&claims, summary, probe, &attempt.outcome, recorder);
        let debugger = Debugger::of_proof(self.symbolic.sources(), proof)?;
        session(
            debugger.guided_by(BytecodeGuide::new(theory, Some(project))?),
            (&self.concrete.0, &self.symbolic_options),
        )
    }
}
