//! What observed code tells its host about the rules that it applies.

use std::time::{Duration, Instant};

use kcore::{RuleId, RuleKind, Table, Theory};

#[derive(Clone, Default)]
pub struct Observation {
    /// How often each step rule and equation has applied.
    pub counts: Table<RuleId, u64>,
    /// A run stops after any step in which one of these has applied.
    pub breakpoints: Table<RuleId, bool>,
    /// The breakpoint at which the latest run stopped, if it did.
    pub hit: Option<RuleId>,
    /// The rule of the latest step, even if that failed.
    pub last: Option<RuleId>,
    pub steps: u64,
    /// Only if time is measured, which costs more than counting.
    pub clock: Option<Clock>,
}

/// Charges each rule with the time from when it applies until the next one does, or the code returns to its host.
#[derive(Clone)]
pub struct Clock {
    pub times: Table<RuleId, Duration>,
    running: Option<(RuleId, Instant)>,
}

impl Clock {
    pub fn new(theory: &Theory) -> Clock {
        Clock { times: theory.rules.ids().map(|_| Duration::ZERO).collect(), running: None }
    }

    fn turn_to(&mut self, next: Option<RuleId>) {
        let now = Instant::now();
        if let Some((rule, since)) = std::mem::replace(&mut self.running, next.map(|rule| (rule, now))) {
            self.times[rule] += now - since;
        }
    }
}

impl Observation {
    pub fn new(theory: &Theory) -> Observation {
        let (counts, breakpoints) =
            (theory.rules.ids().map(|_| 0).collect(), theory.rules.ids().map(|_| false).collect());
        Observation { counts, breakpoints, ..Observation::default() }
    }

    pub(crate) fn pause(&mut self) {
        self.clock.iter_mut().for_each(|clock| clock.turn_to(None));
    }

    /// Notes that the rule applies.
    pub fn record(&mut self, theory: &Theory, rule: RuleId) {
        self.counts[rule] += 1;
        self.clock.iter_mut().for_each(|clock| clock.turn_to(Some(rule)));
        if theory.rules[rule].kind == RuleKind::Step {
            (self.last, self.steps) = (Some(rule), self.steps + 1);
        }
        self.hit = self.hit.or(self.breakpoints[rule].then_some(rule));
    }
}
