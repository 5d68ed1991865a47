//! What observed code tells its host about the rules that it applies.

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
}

impl Observation {
    pub fn new(theory: &Theory) -> Observation {
        let (counts, breakpoints) =
            (theory.rules.ids().map(|_| 0).collect(), theory.rules.ids().map(|_| false).collect());
        Observation { counts, breakpoints, ..Observation::default() }
    }

    /// Notes that the rule applies.
    pub fn record(&mut self, theory: &Theory, rule: RuleId) {
        self.counts[rule] += 1;
        if theory.rules[rule].kind == RuleKind::Step {
            (self.last, self.steps) = (Some(rule), self.steps + 1);
        }
        self.hit = self.hit.or(self.breakpoints[rule].then_some(rule));
    }
}
