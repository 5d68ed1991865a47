//! Chooses the places in a program at which specialised functions start, and translates them within a budget.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use kite_runtime::{Profile, Service, Site};
use rustc_hash::FxHashSet;

use super::handler::Habits;
use super::point::Point;
use super::program::KnownProgram;
use super::segment;
use crate::ir::{Function, FunctionId};
use crate::plan::{Plan, Steps, Watch};

/// The instructions that all the functions for one program may have, which bounds the time to compile them.
const CODE_BUDGET: usize = 50_000;
/// The instructions that may be written to find those, since most are then thrown away.
const WORK_BUDGET: usize = 4 * CODE_BUDGET;
/// The budget goes first to the sites with at least this part of the samples.
const HOT_SHARE: u64 = 2000;

pub struct Region<'p> {
    pub plan: &'p Plan<'p>,
    pub steps: &'p Steps,
    pub habits: &'p Habits,
    pub program: &'p KnownProgram<'p>,
    pub is_eager: bool,
    sampled: FxHashSet<Site>,
    /// The sites that some function passes through.
    pub covered: FxHashSet<Site>,
    points: IndexSet<Point>,
    /// The instructions that have been written.
    pub work: usize,
}

/// The functions for a profile, and what they do for each site.
pub fn specialise<'p>(
    plan: &'p Plan<'p>,
    steps: &'p Steps,
    habits: &'p Habits,
    profile: &'p Profile,
) -> (Vec<Function>, BTreeMap<Site, Service>) {
    let program = KnownProgram::new(&plan.theory.signature, &profile.program);
    let sampled = profile.samples.iter().map(|(site, _)| *site).collect();
    let (covered, points, is_eager) = (FxHashSet::default(), IndexSet::new(), profile.is_eager);
    let mut region =
        Region { plan, steps, habits, program: &program, is_eager, sampled, covered, points, work: 0 };
    let hot = profile.samples.iter().map(|(_, sample)| sample.weight).sum::<u64>() / HOT_SHARE;
    let mut samples = profile.samples.clone();
    // What comes earlier in code, or encloses a term, tends to lead to the rest.
    samples.sort_by_key(|(site, sample)| (sample.weight < hot, site.counter, Reverse(site.subject)));
    let (mut functions, mut services, mut size) = (Vec::new(), BTreeMap::new(), 0);
    for (site, sample) in samples {
        if sample.is_missed || !region.covered.contains(&site) {
            region.function_at(Point::at(site));
        }
        while let Some(point) = region.points.get_index(functions.len()).cloned() {
            let id = FunctionId::Segment(functions.len() as u32);
            let (function, is_useful) = if size < CODE_BUDGET && region.work < WORK_BUDGET {
                segment::translate(&mut region, id, &point)
            } else {
                (segment::stand_in(&region, id), false)
            };
            if point.below.is_empty() {
                services.insert(
                    point.site,
                    if is_useful { Service::Entry(id.name()) } else { Service::Declined },
                );
            }
            size += function.size();
            functions.push(function);
        }
        services.entry(site).or_insert(Service::Passage);
    }
    if is_eager && matches!(steps.watch, Watch::Top(_)) {
        region.covered.iter().for_each(|&site| _ = services.entry(site).or_insert(Service::Passage));
    }
    (functions, services)
}

impl Region<'_> {
    pub fn function_at(&mut self, point: Point) -> FunctionId {
        FunctionId::Segment(self.points.insert_full(point).0 as u32)
    }

    pub fn has_function_at(&self, point: &Point) -> bool {
        self.points.contains(point)
    }

    /// Whether runs are expected to come to `site`.
    pub fn is_warm(&self, site: Site) -> bool {
        let is_code =
            |at| at <= self.program.length(site.subject) && !self.program.is_padding(site.subject, at);
        let is_inside = |counter| usize::try_from(counter).is_ok_and(is_code);
        self.sampled.contains(&site)
            || (self.is_eager && self.is_possible(site) && site.counter.is_none_or(is_inside))
    }

    fn is_possible(&self, site: Site) -> bool {
        let head = self.program.parts[site.subject].head();
        match (&self.steps.watch, site.counter) {
            (Watch::Fetch(fetch), Some(_)) => self.plan.heads.of(fetch.code.sort).contains(head),
            (Watch::Top(control), None) => control.code.contains(head),
            _ => false,
        }
    }
}
