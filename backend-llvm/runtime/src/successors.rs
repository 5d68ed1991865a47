//! What the code of a search reports.

use kcore::builtin::World;
use kcore::{RuleId, Value};

/// One way to take a step.
pub struct Successor {
    pub rule: RuleId,
    pub configuration: Value,
    /// The world's count of fresh values after the step.
    pub fresh: i64,
    /// Whether a random number has been drawn.
    pub is_random: bool,
}

/// Those of one configuration.
#[derive(Default)]
pub struct Successors {
    /// The count of fresh values that each step starts from.
    pub fresh: i64,
    pub found: Vec<Successor>,
}

impl Successors {
    pub(crate) fn add(&mut self, rule: RuleId, configuration: Value, world: &mut World) {
        let (fresh, is_random) = (world.replace_fresh(self.fresh), world.has_drawn_at_random());
        self.found.push(Successor { rule, configuration, fresh, is_random });
    }
}
