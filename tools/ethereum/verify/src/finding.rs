//! What verifying one test comes to, as plain data.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Instant;

use kite_symbolic::proof::Invariant;
use serde::{Serialize, Serializer};

use crate::{Assumption, Case, GasCost, SummaryUse, Violation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It passes for every input.
    Proved,
    /// It failed when it was run on some input.
    Violated,
    /// It passes for every input within a bound on a loop or on a length.
    Bounded,
    Unknown,
    /// No input reaches its end.
    Vacuous,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub name: String,
    pub verdict: Verdict,
    pub seconds: f64,
    /// Whether its proof was found among saved ones.
    #[serde(rename = "saved")]
    pub is_saved: bool,
    /// Why it is bounded, unknown or vacuous.
    pub reason: Option<String>,
    /// The condition of the path on which the proof gave up, if it did.
    pub path_condition: Vec<String>,
    pub violation: Option<Violation>,
    /// A run along each path that does not fail, if [those are asked for](crate::Settings::samples_paths).
    #[serde(skip)]
    pub samples: Vec<Case>,
    #[serde(serialize_with = "as_sentences")]
    pub assumptions: BTreeSet<Assumption>,
    /// Those of the loops that were proved by induction.
    pub invariants: BTreeSet<Invariant>,
    pub summaries: BTreeSet<SummaryUse>,
    /// What the call of a behaviour costs, if that is what was proved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gas: Vec<GasCost>,
    pub paths: u64,
    pub steps: u64,
    pub solver_queries: u64,
    /// A sentence on each installed solver that failed, and was ignored.
    pub warnings: BTreeSet<String>,
}

fn as_sentences<S: Serializer>(assumptions: &BTreeSet<Assumption>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(assumptions.iter().map(ToString::to_string))
}

impl Finding {
    pub fn new(name: &str, verdict: Verdict, reason: Option<String>) -> Finding {
        Finding {
            name: name.to_owned(),
            verdict,
            seconds: 0.0,
            is_saved: false,
            reason,
            path_condition: Vec::new(),
            violation: None,
            samples: Vec::new(),
            assumptions: BTreeSet::new(),
            invariants: BTreeSet::new(),
            summaries: BTreeSet::new(),
            gas: Vec::new(),
            paths: 0,
            steps: 0,
            solver_queries: 0,
            warnings: BTreeSet::new(),
        }
    }

    /// What `work` finds, with the time that it takes. An error is the reason why the verdict is unknown.
    pub(crate) fn timed(name: &str, work: impl FnOnce() -> Result<Finding, String>) -> Finding {
        let start = Instant::now();
        let finding = work().unwrap_or_else(|reason| Finding::new(name, Verdict::Unknown, Some(reason)));
        Finding { seconds: start.elapsed().as_secs_f64(), ..finding }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Verdict::Proved => "proved",
            Verdict::Violated => "violated",
            Verdict::Bounded => "bounded",
            Verdict::Unknown => "unknown",
            Verdict::Vacuous => "vacuous",
        })
    }
}
