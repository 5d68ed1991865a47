//! How often each rule of the source applied in a run, and how long it took.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use indicatif::HumanCount;
use itertools::Either;
use kcore::RuleKind;
use kite_llvm::Observation;

use crate::Definition;
use crate::prove::Sentence;

/// What a run keeps of the rules that it applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// How often each applies.
    Counts,
    /// That, and how long each takes.
    Times,
}

/// What [`Run::profile`](crate::Run::profile) gives. It displays as the table of `kite run --profile`.
#[derive(Clone, Debug)]
pub struct Profile {
    /// Those that applied, the slowest first.
    pub rules: Vec<Cost>,
    /// How many of the applications were steps. The others were of equations.
    pub steps: u64,
}

/// What some rules cost together.
#[derive(Clone, Debug)]
pub struct Cost {
    /// What they were made from.
    pub origin: Origin,
    /// How often it applied.
    pub count: u64,
    /// From each time that it applied until the next rule did.
    pub time: Duration,
}

/// What a row of a profile stands for.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A rule, or what steps were generated from, such as a `strict` production.
    Sentence(Sentence),
    /// A function whose equations were generated, such as `isKResult`. Any number of rules may call it.
    Generated(String),
}

impl Profile {
    pub(crate) fn new(definition: &Definition, observation: &Observation) -> Profile {
        let (theory, mut costs) = (definition.theory(), BTreeMap::new());
        for (id, rule) in theory.rules.iter().filter(|&(id, _)| observation.counts[id] > 0) {
            let (key, origin) = match rule.kind {
                RuleKind::Equation(function) if !definition.is_written(rule) => (
                    Either::Left(function),
                    Origin::Generated(theory.signature.symbols[function].name.clone()),
                ),
                _ => (Either::Right(rule.span), Origin::Sentence(definition.sentence(id))),
            };
            let cost = costs.entry(key).or_insert(Cost { origin, count: 0, time: Duration::ZERO });
            cost.count += observation.counts[id];
            cost.time += observation.clock.as_ref().map_or(Duration::ZERO, |clock| clock.times[id]);
        }
        let mut rules: Vec<Cost> = costs.into_values().collect();
        rules.sort_by_key(|cost| std::cmp::Reverse((cost.time, cost.count)));
        Profile { rules, steps: observation.steps }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let total: Duration = self.rules.iter().map(|cost| cost.time).sum();
        let count: u64 = self.rules.iter().map(|cost| cost.count).sum();
        let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
        let describe = |cost: &Cost| match &cost.origin {
            Origin::Sentence(sentence) => (sentence.place.to_string(), sentence.text.clone()),
            Origin::Generated(function) => ("generated".to_owned(), function.clone()),
        };
        let rows: Vec<(String, String)> = self.rules.iter().map(describe).collect();
        let width = rows.iter().map(|(place, _)| place.chars().count()).max().unwrap_or(0);
        writeln!(formatter, "{:>10} {:>6} {:>14}  rule", "ms", "share", "count")?;
        for (Cost { count, time, .. }, (place, text)) in self.rules.iter().zip(rows) {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            let (time, count) = (milliseconds(*time), HumanCount(*count).to_string());
            writeln!(formatter, "{time:10.3} {share:5.1}% {count:>14}  {place:width$}  {text}")?;
        }
        let (steps, equations) = (HumanCount(self.steps), HumanCount(count - self.steps));
        let (time, count) = (milliseconds(total), HumanCount(count).to_string());
        writeln!(formatter, "{time:10.3} 100.0% {count:>14}  in all: steps {steps}, equations {equations}")
    }
}
