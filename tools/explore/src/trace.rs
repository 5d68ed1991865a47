//! A path of states, as the rule of each step and what that changed.

use kcore::RuleId;
use kcore::value::Key;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::cells::Entry;
use crate::system::System;

#[derive(Clone, Debug)]
pub struct Step {
    /// `None` where a symbolic path ends in one case of its state.
    pub rule: Option<RuleId>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// A cell, or a binding or element in one, with what it now holds.
    Now(String),
    /// One that is there no longer.
    Gone(String),
}

pub fn steps(
    system: &mut dyn System,
    start: Key,
    path: impl IntoIterator<Item = (RuleId, Key)>,
) -> Vec<Step> {
    let mut before = system.describe(start);
    let step = |(rule, state)| {
        let after = system.describe(state);
        let changes = changes(&before, &after);
        before = after;
        Step { rule: Some(rule).filter(|&rule| rule != RuleId::NONE), changes }
    };
    path.into_iter().map(step).collect()
}

fn changes(before: &[Entry], after: &[Entry]) -> Vec<Change> {
    let old: FxHashSet<&Entry> = before.iter().collect();
    let places: FxHashSet<&str> = after.iter().map(|entry| entry.place.as_str()).collect();
    let new = after.iter().filter(|entry| !old.contains(entry)).map(|entry| Change::Now(entry.line()));
    let gone = before.iter().filter(|entry| !places.contains(entry.place.as_str()));
    new.chain(gone.map(|entry| Change::Gone(entry.place.clone()))).collect()
}
