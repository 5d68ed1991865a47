//! Answers the polls of one machine that find no entrance: it samples them, asks for code, and adds entrances.

use std::sync::Arc;

use kcore::Value;
use kcore::value::layout::{TAG_IMMORTAL, TAG_MASK};
use rustc_hash::FxHashMap;

use super::entrances::{Entrances, SPREAD};
use super::library::Loaded;
use super::program::Interner;
use super::samples::Samples;
use super::{Digest, PartId, Profile, Sample, Service, Site, Specialising, code_symbols};
use crate::store::Store;
use crate::{ABSENT, Code, Interpreter, Register};

/// The polls from one sample to the next, on average. It is a power of two.
const INTERVAL: u64 = 128;
/// After specialised code, so many polls in a row look for a way back in. Then they thin out.
const PROMPT_MISSES: u64 = 6;
/// What such a poll costs, in polls of general code.
const MISS_WEIGHT: u64 = 4;
/// A value is taken for part of the program once it has been seen so often. Most others are seen once.
const SIGHTINGS: u32 = 6;
/// The polls after which code is specialised, which take about a tenth of a second.
const HOT: u64 = 4 << 20;
/// A run that ends needs only this part of them, since the cache keeps the code for the next.
const WARM_SHARE: u64 = 12;
/// The most words that a subject may have.
const LARGEST: usize = 1 << 18;
/// Subjects are forgotten past either of these.
const MOST_SUBJECTS: usize = 1 << 12;
const MOST_PARTS: usize = 1 << 20;
/// Reading subjects may cost one word for so many polls, and then this many words more.
const POLLS_PER_WORD: u64 = 64;
const FREE_WORDS: u64 = 1 << 16;
/// How often the same code is specialised again, for paths that it left out.
const MOST_GENERATIONS: u32 = 3;
/// How many terms one machine specialises before they have run.
const MOST_EAGER_TERMS: usize = 32;
/// The polls from one look for awaited code to the next.
const LOOK_INTERVAL: u64 = 1 << 16;

/// A value that polls keep meeting. Holding it keeps it as it is, and its word its own.
struct Subject {
    _value: Value,
    /// `None` if it is not code, or is too large.
    part: Option<PartId>,
}

pub(crate) struct Watcher {
    interpreter: Interpreter,
    general: Arc<Code>,
    specialising: Specialising,
    entrances: Entrances,
    /// Words that have been seen lately, each with how often.
    sightings: Box<[(u64, u32); 256]>,
    subjects: FxHashMap<u64, Subject>,
    interner: Interner,
    /// For each site that loaded code knows of: that code, and where its sites have it.
    served: FxHashMap<Site<Digest>, (Arc<Loaded>, usize)>,
    latest: FxHashMap<Digest, Arc<Loaded>>,
    samples: Samples,
    threshold: u64,
    /// The subjects whose code is being made.
    awaited: Vec<Digest>,
    eager_terms: usize,
    polls: u64,
    /// The polls that the countdown was last set to.
    interval: u64,
}

impl Watcher {
    /// `general` is the interpreter's fused code.
    pub fn new(interpreter: Interpreter, general: Arc<Code>) -> Watcher {
        Watcher {
            specialising: interpreter.specialising(),
            interpreter,
            general,
            entrances: Entrances::default(),
            sightings: Box::new([(0, 0); _]),
            subjects: FxHashMap::default(),
            interner: Interner::default(),
            served: FxHashMap::default(),
            latest: FxHashMap::default(),
            samples: Samples::default(),
            threshold: HOT,
            awaited: Vec::new(),
            eager_terms: 0,
            polls: 0,
            interval: 0,
        }
    }

    /// Comes before each run.
    pub fn begin(&mut self, store: &mut Store) {
        *store.register(Register::Entrances) = self.entrances.address();
        if self.specialising == Specialising::Always || !self.served.is_empty() {
            (*store.register(Register::Countdown), *store.register(Register::Misses)) = (1, 0);
        } else if *store.register(Register::Countdown) == 0 {
            (*store.register(Register::Countdown), *store.register(Register::Misses)) = (INTERVAL, INTERVAL);
        }
    }

    /// Follows a run that has ended.
    pub fn end(&mut self) {
        if self.samples.total >= self.threshold / WARM_SHARE {
            self.request();
        }
    }

    /// The address of the code for a site, or 0.
    ///
    /// # Safety
    ///
    /// `subject` is a value or the header of a flat frame. `counter` is a value, or [`ABSENT`].
    #[inline]
    pub unsafe fn visit(&mut self, store: &mut Store, subject: u64, counter: u64) -> usize {
        let misses = *store.register(Register::Misses);
        let weight = if misses == 0 { MISS_WEIGHT } else { self.interval.max(MISS_WEIGHT) };
        self.polls += weight;
        // The interval varies, or it could keep step with a loop and see only part of it.
        let mask = ((1 << misses.saturating_sub(PROMPT_MISSES).min(16)) - 1) % (2 * INTERVAL);
        self.interval =
            1 + ((self.polls.wrapping_mul(SPREAD).rotate_left(24).wrapping_mul(SPREAD) >> 32) & mask);
        (*store.register(Register::Countdown), *store.register(Register::Misses)) =
            (self.interval, misses + 1);
        if subject & TAG_IMMORTAL != TAG_IMMORTAL {
            return 0;
        }
        // SAFETY: it is a pointer, and so a value, which the state holds.
        let value = unsafe { Value::borrow_raw(&subject) };
        let position = match counter {
            // A term of the program is also held by the term around it.
            ABSENT if value.is_unique() => return 0,
            ABSENT => None,
            _ if counter & 1 == 0 => Some(counter as i64 >> 1),
            _ => return 0,
        };
        let address = self.consider(value, position, weight);
        if let Some(address) = address {
            self.entrances.add(subject, counter, address);
            (*store.register(Register::Countdown), *store.register(Register::Misses)) = (1, 0);
        }
        *store.register(Register::Entrances) = self.entrances.address();
        address.unwrap_or(0)
    }

    #[inline(never)]
    fn consider(&mut self, value: &Value, counter: Option<i64>, weight: u64) -> Option<usize> {
        let site = Site { subject: self.subject(value, counter.is_some())?, counter };
        let named = site.with(self.interner.digest(site.subject));
        if self.specialising == Specialising::Always && self.is_new(named) {
            self.eager_terms += usize::from(counter.is_none());
            let samples = vec![(site, Sample { weight, is_missed: false })];
            let profile = Profile { is_eager: true, ..Profile::new(&self.interner, samples, &self.general) };
            self.submit(named.subject, profile);
        }
        if let Some((loaded, index)) = self.served.get(&named) {
            match &loaded.sites[*index].1 {
                Service::Entry(name) => return loaded.code.address(name),
                Service::Declined => return None,
                Service::Passage => {}
            }
        }
        self.samples.add(site, weight);
        if self.samples.total >= self.threshold {
            self.request();
        } else if self.samples.total % LOOK_INTERVAL < weight {
            let mut awaited = std::mem::take(&mut self.awaited);
            awaited.retain(|&subject| !self.look_for(subject));
            self.awaited = awaited;
        }
        None
    }

    fn is_new(&self, site: Site<Digest>) -> bool {
        match site.counter {
            Some(_) => !self.latest.contains_key(&site.subject) && !self.awaited.contains(&site.subject),
            None => !self.served.contains_key(&site) && self.eager_terms < MOST_EAGER_TERMS,
        }
    }

    /// The part for `value`, if that has been seen often enough to be taken for code.
    fn subject(&mut self, value: &Value, is_indexed: bool) -> Option<PartId> {
        if let Some(subject) = self.subjects.get(&value.raw()) {
            return subject.part;
        }
        let seen = &mut self.sightings[(value.raw().wrapping_mul(SPREAD) >> 56) as usize];
        *seen = (value.raw(), if seen.0 == value.raw() { seen.1.saturating_add(1) } else { 1 });
        let is_frugal = self.interner.effort as u64 <= FREE_WORDS + self.polls / POLLS_PER_WORD;
        let is_due = match self.specialising {
            Specialising::Always if is_indexed => true,
            Specialising::Always => is_frugal && (seen.1 > 1 || value.raw() & TAG_MASK == TAG_IMMORTAL),
            _ => is_frugal && seen.1 >= SIGHTINGS,
        };
        if !is_due {
            return None;
        }
        seen.1 = 0;
        if self.subjects.len() >= MOST_SUBJECTS || self.interner.len() >= MOST_PARTS {
            self.forget();
        }
        let signature = &self.interpreter.theory().signature;
        let is_code = is_indexed || code_symbols(signature).any(|symbol| symbol == value.head());
        self.interner.effort += signature.symbols.len() / 16;
        let part = is_code.then(|| self.interner.intern(signature, value, LARGEST)).flatten();
        self.subjects.insert(value.raw(), Subject { _value: value.clone(), part });
        let digest = self.interner.digest(part?);
        if !self.latest.contains_key(&digest) {
            self.look_for(digest);
        }
        part
    }

    fn forget(&mut self) {
        self.entrances.clear();
        self.subjects.clear();
        self.samples = Samples::default();
        let effort = std::mem::take(&mut self.interner).effort;
        self.interner.effort = effort;
    }

    /// Takes up newer code for `subject`, and says whether there was any.
    fn look_for(&mut self, subject: Digest) -> bool {
        let Some(loaded) = self.interpreter.specialised_to(&self.general, subject) else { return false };
        if self.latest.get(&subject).is_some_and(|known| known.name == loaded.name) {
            return false;
        }
        for (index, (site, service)) in loaded.sites.iter().enumerate() {
            // Code for terms adds to what there is, and that for a code cell replaces it.
            let is_better = |(known, index): &(Arc<Loaded>, usize)| {
                site.counter.is_none()
                    && known.sites[*index].1 != Service::Passage
                    && !matches!(service, Service::Entry(_))
            };
            if !self.served.get(site).is_some_and(is_better) {
                self.served.insert(*site, (Arc::clone(&loaded), index));
            }
        }
        self.entrances.clear();
        self.threshold = HOT;
        self.latest.insert(subject, loaded);
        true
    }

    /// Asks for code for all that has been sampled.
    fn request(&mut self) {
        self.threshold = self.threshold.saturating_mul(2);
        self.awaited.clear();
        for group in std::mem::take(&mut self.samples).into_groups() {
            let subject = self.interner.digest(group[0].0.subject);
            if !self.look_for(subject)
                && let Some(profile) = self.profile(subject, &group)
            {
                self.submit(subject, profile);
            }
        }
    }

    fn profile(&self, subject: Digest, group: &[(Site, u64)]) -> Option<Profile> {
        let (heaviest, most) = group[0];
        let earlier = |site: Site| self.served.get(&site.with(self.interner.digest(site.subject)));
        let sample = |&(site, weight): &(Site, u64)| {
            (site, Sample { weight, is_missed: earlier(site).is_some() && weight >= most / 16 })
        };
        let mut samples: Vec<(Site, Sample)> = group.iter().map(sample).collect();
        let latest = self.latest.get(&subject);
        let generation = 1 + latest.map_or(0, |latest| latest.generation);
        if let Some(latest) = latest.filter(|_| heaviest.counter.is_some()) {
            let kept = latest.sites.iter().filter(|(_, service)| *service != Service::Declined);
            samples.extend(kept.map(|(site, service)| {
                (
                    site.with(heaviest.subject),
                    Sample { weight: most, is_missed: *service != Service::Passage },
                )
            }));
        }
        (generation <= MOST_GENERATIONS)
            .then(|| Profile { generation, ..Profile::new(&self.interner, samples, &self.general) })
    }

    fn submit(&mut self, subject: Digest, profile: Profile) {
        let waits = self.specialising != Specialising::Background;
        self.interpreter.supply().specialise(profile, waits);
        if !(waits && self.look_for(subject)) {
            self.awaited.push(subject);
        }
    }
}
