//! Makes a proof again while recording its states, for the debugger or for a page. The verdict that is shown is
//! that of the first time, when the claims that it used were proved too.

use kite_debug::{Debugger, Page, Proof, Recorder, Summary, Tone};
use kite_symbolic::proof::{self, Loops, Options, Task};
use kite_symbolic::rewrite::{Probe, Rules};

use super::replay::Replayer;
use super::{ClaimReport, Plan, Proofs, Specification, Verdict, Watcher, loops};
use crate::Report;
use crate::watcher::Follower;

impl Specification {
    /// Hands `session` a debugger at the start of the proof that gave `report`, under the same plan.
    pub fn debug<T>(
        &self,
        plan: &Plan,
        report: &ClaimReport,
        watcher: impl Watcher,
        session: impl FnOnce(Debugger) -> Result<T, Report>,
    ) -> Result<T, Report> {
        let rules = self.rules().map_err(|error| self.report(error))?;
        watcher.planned(1);
        let proof = self.retrace(&rules, plan, report, &watcher);
        drop(watcher);
        session(Debugger::of_proof(&self.loaded.sources, proof)?)
    }

    /// An HTML page with the graph of each of the proofs that this plan gave.
    pub fn page(
        &self,
        title: &str,
        plan: &Plan,
        proofs: &Proofs,
        watcher: &dyn Watcher,
    ) -> Result<String, Report> {
        let (rules, mut page) =
            (self.rules().map_err(|error| self.report(error))?, Page::new(title, &self.loaded.sources));
        watcher.planned(proofs.claims.len());
        proofs.claims.iter().for_each(|report| page.add(self.retrace(&rules, plan, report, watcher)));
        Ok(page.to_string())
    }

    /// It may assume just the claims that it used before, so it takes the same steps.
    fn retrace<'r>(
        &'r self,
        rules: &'r Rules,
        plan: &Plan,
        report: &ClaimReport,
        watcher: &dyn Watcher,
    ) -> Proof<'r> {
        let (claims, claim) = (self.claims(), report.id);
        let options = Options { assume_defined: plan.assume_defined, limits: plan.limits };
        let cut_points = loops::cut_points(self.theory(), plan).ok().flatten();
        let loops = cut_points.as_ref().map(|points| points as &dyn Loops);
        let task = Task { claims, claim, assumed: &report.used, options: &options, resume: None, loops };
        let mut recorder = Recorder::of_every_step(self.theory());
        let mut follower = Follower { name: &report.name, watcher, recorder: Some(&mut recorder) };
        let outcome = proof::prove(rules, task, &mut Replayer(self), &mut follower);
        watcher.finished(&report.name);

        let tone = match report.verdict {
            Verdict::Proved => Tone::Good,
            Verdict::Refuted => Tone::Bad,
            Verdict::Stuck | Verdict::Bounded | Verdict::Unknown | Verdict::Vacuous => Tone::Doubtful,
        };
        let details = report.to_string().lines().skip(1).map(str::to_owned).collect();
        let summary = Summary { claim, verdict: report.verdict.to_string(), tone, details };
        Proof::new(claims, summary, Probe::of_proof(rules, plan.assume_defined), &outcome, recorder)
    }
}
