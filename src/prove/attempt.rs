//! One attempt at one claim: from its saved proof if that still stands, and else by the prover.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use kcore::ClaimId;
use kite_debug::Recorder;
use kite_symbolic::proof::{
    self, Checkpoint, Control, Counts, Invariant, Loops, News, Observer, Options, Task, Used,
};
use kite_symbolic::rewrite::Rules;

use super::replay::Replayer;
use super::saved::{Folder, Saved, Slot};
use super::{Failure, Limits, Origin, Plan, Specification, Verdict, Watcher, explain, loops};

/// An unfinished proof is saved this often, or less if that would take over a tenth of the time.
const SAVE_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Prover<'a> {
    pub specification: &'a Specification,
    pub rules: &'a Rules<'a>,
    pub plan: &'a Plan,
    pub watcher: &'a dyn Watcher,
    pub folder: Option<&'a Folder>,
}

pub struct Attempt {
    /// [`Verdict::Proved`] here still rests on the claims that were used.
    pub verdict: Verdict,
    pub used: Used,
    pub invariants: Vec<Invariant>,
    pub counts: Counts,
    pub failure: Option<Failure>,
    pub origin: Origin,
    pub time: Duration,
    pub warnings: BTreeSet<String>,
}

impl Attempt {
    /// A finished proof that was read from its file.
    pub fn saved(used: Used, counts: Counts) -> Attempt {
        Attempt {
            verdict: Verdict::Proved,
            used,
            invariants: Vec::new(),
            counts,
            failure: None,
            origin: Origin::Saved,
            time: Duration::ZERO,
            warnings: BTreeSet::new(),
        }
    }
}

impl Prover<'_> {
    pub fn attempt(&self, claim: ClaimId, assumed: &[ClaimId], limits: &Limits) -> Attempt {
        let Prover { specification, rules, plan, watcher, folder } = *self;
        let (start, name) = (Instant::now(), &specification.claims()[claim].name);
        let slot = folder.map(|folder| folder.slot(specification, claim, assumed, plan.assume_defined));
        let checkpoint = match slot.as_ref().and_then(Slot::read) {
            Some(Saved::Proved(used, counts)) => {
                watcher.finished(name);
                return Attempt { time: start.elapsed(), ..Attempt::saved(used, counts) };
            }
            Some(Saved::Unfinished(checkpoint)) => Some(checkpoint),
            None => None,
        };

        watcher.advanced(name, &Counts::default());
        let options = Options { assume_defined: plan.assume_defined, limits: *limits };
        let mut replayer = Replayer(specification);
        let mut saver = Saver {
            name,
            watcher,
            slot: slot.as_ref(),
            due: start + SAVE_PERIOD,
            recorder: Recorder::default(),
        };
        let claims = specification.claims();
        let cut_points = loops::cut_points(specification.theory(), plan).ok().flatten();
        let loops = cut_points.as_ref().map(|points| points as &dyn Loops);
        let task = Task { claims, claim, assumed, options: &options, resume: checkpoint.as_ref(), loops };
        let outcome = proof::prove(rules, task, &mut replayer, &mut saver);
        if let Some(slot) = &slot {
            slot.write_outcome(&outcome);
        }
        watcher.finished(name);
        Attempt {
            verdict: outcome.verdict.into(),
            failure: explain::failure(specification, &outcome)
                .map(|failure| explain::with_why(self, &outcome, saver.recorder.failed(), failure)),
            used: outcome.used,
            invariants: outcome.loops.invariants.into_iter().collect(),
            counts: outcome.counts,
            origin: if checkpoint.is_some() { Origin::Resumed } else { Origin::Fresh },
            time: start.elapsed(),
            warnings: outcome.warnings,
        }
    }
}

/// Passes a proof's progress on, and saves it from time to time.
struct Saver<'a> {
    name: &'a str,
    watcher: &'a dyn Watcher,
    slot: Option<&'a Slot<'a>>,
    /// When the next checkpoint is, or the last one was, asked for.
    due: Instant,
    recorder: Recorder<'a>,
}

impl Observer for Saver<'_> {
    fn progress(&mut self, counts: &Counts) -> Control {
        self.watcher.advanced(self.name, counts);
        if self.slot.is_some() && Instant::now() >= self.due {
            self.due = Instant::now();
            Control::Save
        } else {
            Control::Continue
        }
    }

    fn interrupt(&self) -> Option<Arc<AtomicBool>> {
        self.watcher.interrupt()
    }

    fn needs_every_state(&self) -> bool {
        false
    }

    fn hear(&mut self, news: News) {
        self.recorder.hear(news);
    }

    fn save(&mut self, checkpoint: Checkpoint) {
        if let Some(slot) = self.slot {
            slot.write_checkpoint(&checkpoint);
        }
        self.due = Instant::now() + SAVE_PERIOD.max(10 * self.due.elapsed());
    }
}
