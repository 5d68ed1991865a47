//! Records the states of a proof as the prover reaches them. Most are not kept, since the step from one to the
//! next can be taken again.

use std::mem;

use kcore::Theory;
use kite_symbolic::proof::{News, Origin, SegmentId};
use kite_symbolic::rewrite::{Probe, State};
use rustc_hash::FxHashMap;

/// One state in so many is kept.
const SPACING: usize = 64;

/// Listens to a proof.
#[derive(Default)]
pub struct Recorder<'t> {
    /// Without it, only the state that fails is kept.
    theory: Option<&'t Theory>,
    pub(super) trace: Trace,
    earlier: Trace,
}

#[derive(Default)]
pub struct Trace {
    pub legs: FxHashMap<SegmentId, Leg>,
    pub failed: Option<(SegmentId, State)>,
}

/// The states of one segment. There is at least one.
pub struct Leg {
    /// What led to each.
    pub moves: Vec<Origin>,
    /// With their indices, which ascend from 0.
    kept: Vec<(usize, State)>,
    pub last: State,
}

impl<'t> Recorder<'t> {
    /// One that can give every state.
    pub fn of_every_step(theory: &'t Theory) -> Recorder<'t> {
        Recorder { theory: Some(theory), ..Recorder::default() }
    }

    pub fn hear(&mut self, news: News) {
        match news {
            News::Reached(segment, origin, state) => self.reach(segment, origin, state),
            News::Failed(segment, state) => self.trace.failed = Some((segment, state.clone())),
            News::Retried => self.earlier = mem::take(&mut self.trace),
            News::Withdrawn => self.trace = mem::take(&mut self.earlier),
        }
    }

    /// The state that the outcome's failure describes.
    pub fn failed(&self) -> Option<&State> {
        self.trace.failed.as_ref().map(|(_, state)| state)
    }

    fn reach(&mut self, segment: SegmentId, origin: Origin, state: &State) {
        let Some(theory) = self.theory else { return };
        let Some(leg) = self.trace.legs.get_mut(&segment) else {
            let leg = Leg { moves: vec![origin], kept: vec![(0, state.clone())], last: state.clone() };
            self.trace.legs.insert(segment, leg);
            return;
        };
        if origin == Origin::Case && leg.last.term == state.term {
            return;
        }
        // A step can be taken again only if it decided nothing, and chose no new unknown.
        let is_repeatable = leg.last.version == state.version
            && matches!(origin, Origin::Rule(rule) if theory.rules[rule].hints.existentials.is_empty());
        if !is_repeatable || leg.moves.len().is_multiple_of(SPACING) {
            leg.kept.push((leg.moves.len(), state.clone()));
        }
        leg.moves.push(origin);
        leg.last = state.clone();
    }
}

impl Leg {
    pub fn first(&self) -> &State {
        &self.kept[0].1
    }

    /// `known` is a state of this leg, to go on from if that is quicker. `None` if a step does not go as it did.
    pub fn state(&self, index: usize, known: Option<(usize, State)>, probe: &mut Probe) -> Option<State> {
        if index + 1 == self.moves.len() {
            return Some(self.last.clone());
        }
        let kept = &self.kept[self.kept.partition_point(|(kept, _)| *kept <= index) - 1];
        let (start, mut state) =
            known.filter(|(at, _)| (kept.0..=index).contains(at)).unwrap_or_else(|| kept.clone());
        (start..index).all(|_| probe.step(&mut state)).then_some(state)
    }
}
