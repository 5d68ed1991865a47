//! The thread that specialises code to programs. It keeps the plan of its theory from one profile to the next.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use kcore::Theory;
use kite_runtime::{Effort, Profile, Specialisation};

use crate::compile::{self, STACK_BYTES, Translation};
use crate::plan::Plan;
use crate::translate::{self, Habits};

type Job = (Profile, Box<dyn FnOnce(Specialisation) + Send>);

/// The thread ends when this is dropped.
pub struct Specialiser(Sender<Job>);

impl Specialiser {
    pub fn start(theory: Arc<Theory>) -> Specialiser {
        // From now on, the process can end at any moment.
        compile::unit(&[], Effort::Optimised);
        let (jobs, queue) = mpsc::channel::<Job>();
        let work = move || {
            let mut plan = Plan::new(&theory);
            let Ok(steps) = compile::with_room(|| plan.steps()) else { return };
            let habits = Habits::default();
            for (profile, deliver) in queue {
                let (segments, services) = translate::specialise(&plan, &steps, &habits, &profile);
                let image = compile::with_room(|| {
                    Translation::around(&plan, &steps, segments, &profile.general).compile(None)
                });
                let Profile { program, generation, .. } = profile;
                let digests = program.digests();
                let sites =
                    services.into_iter().map(|(site, service)| (site.with(digests[site.subject]), service));
                deliver(Specialisation { image, sites: sites.collect(), program, generation });
            }
        };
        // Without a thread, jobs are dropped, and runs stay on general code.
        _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        Specialiser(jobs)
    }

    pub fn submit(&self, profile: Profile, deliver: impl FnOnce(Specialisation) + Send + 'static) {
        _ = self.0.send((profile, Box::new(deliver)));
    }
}
