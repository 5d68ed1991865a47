//! Where general code has been seen running, and the profiles that come of that.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::program::Interner;
use super::{PartId, Profile, Sample, Site};
use crate::Code;

/// Code with less than this part of the samples, or with fewer polls than this, is left as it is.
const LEAST_SHARE: u64 = 32;
const LEAST_WEIGHT: u64 = 50_000;

#[derive(Default)]
pub(super) struct Samples {
    weights: FxHashMap<Site, u64>,
    pub total: u64,
}

impl Samples {
    pub fn add(&mut self, site: Site, weight: u64) {
        *self.weights.entry(site).or_default() += weight;
        self.total += weight;
    }

    /// The sites of each code cell's content, or all the terms together, with the heaviest first.
    pub fn into_groups(self) -> Vec<Vec<(Site, u64)>> {
        let mut groups = BTreeMap::<Option<PartId>, Vec<(Site, u64)>>::new();
        for (site, weight) in self.weights {
            groups.entry(site.counter.map(|_| site.subject)).or_default().push((site, weight));
        }
        groups.values_mut().for_each(|group| group.sort_by_key(|&(site, weight)| (Reverse(weight), site)));
        let matters = |group: &Vec<(Site, u64)>| {
            group.iter().map(|(_, weight)| weight).sum::<u64>() >= LEAST_WEIGHT.max(self.total / LEAST_SHARE)
        };
        groups.into_values().filter(matters).collect()
    }
}

impl Profile {
    /// The first generation, for sites of `interner`.
    pub(super) fn new(interner: &Interner, samples: Vec<(Site, Sample)>, general: &Code) -> Profile {
        let (program, ids) = interner.extract(samples.iter().map(|(site, _)| site.subject));
        let samples =
            samples.into_iter().map(|(site, sample)| (site.with(ids[&site.subject]), sample)).collect();
        Profile { program, samples, is_eager: false, generation: 1, general: general.names() }
    }
}
