//! Induction over loops. When a path keeps coming back to one place, its visits are generalised to a template and
//! conditions that hold at the first. The search goes on from there, and a path that comes back once more is closed
//! if it is an instance of both.
//!
//! A proof rests on the checks in [`hypothesis`], [`candidate`] and [`site`]; on [`inference`], which puts the first
//! visit and every round through them; on [`attempt`] and [`head`], which leave no path out; and on the instances that
//! [`universal`] assumes. The other files guess, and a wrong guess costs only time.

mod attempt;
mod bytes;
mod candidate;
mod equations;
mod guard;
mod guess;
mod head;
mod hypothesis;
mod inference;
mod refine;
mod site;
mod table;
mod template;
mod trail;
mod universal;

use std::collections::BTreeSet;
use std::fmt;
use std::hash::BuildHasher;

use kcore::{CellId, RuleId};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

pub(super) use head::Induction;
pub(super) use trail::Trail;

use crate::rewrite::{Rewriter, State};
use crate::term::Term;

/// Where the loops of a language can be cut. No answer can make a proof wrong.
pub trait Loops {
    /// Whether the state that this rule gives may be the head of a loop.
    fn is_head(&self, rule: RuleId) -> bool;

    /// A number that is the same at each visit to one head, and differs between heads.
    fn place(&self, rewriter: &Rewriter, configuration: &Term) -> u64;

    /// The same place, for a reader.
    fn describe(&self, rewriter: &Rewriter, configuration: &Term) -> String;

    /// A condition of an invariant for a reader, given how the definition writes it.
    fn reword(&self, condition: String) -> String {
        condition
    }

    /// Formulas that may hold at every visit. `template` is the configuration with a variable for whatever changes,
    /// `count` is the number of rounds so far, and `entry` is the first visit. Those that are shown to hold are used.
    fn suggest(
        &self,
        _rewriter: &mut Rewriter,
        _template: &Term,
        _count: &Term,
        _entry: &State,
    ) -> Vec<Suggestion> {
        Vec::new()
    }
}

pub struct Suggestion {
    pub formula: Term,
    /// What a report shows in its place.
    pub text: String,
}

/// Heads that follow some rules, and are told apart by what some cells hold.
#[derive(Clone, Debug)]
pub struct CutPoints {
    pub rules: Vec<RuleId>,
    /// Leaves that stand in no collection.
    pub cells: Vec<CellId>,
}

/// What became of the loops that a proof met.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopReport {
    pub invariants: BTreeSet<Invariant>,
    /// The places of those for which none was found, and which were unrolled.
    pub unrolled: BTreeSet<String>,
    /// The texts of the suggestions for those that were not shown to hold.
    pub refused: BTreeSet<String>,
}

/// What holds at every visit to a place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Invariant {
    pub place: String,
    pub conditions: Vec<String>,
}

impl fmt::Display for Invariant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "at {}", self.place)?;
        self.conditions.iter().try_for_each(|condition| write!(out, "\n  {condition}"))
    }
}

/// How much of a cell stands for a place.
const LONGEST_PLACE: usize = 60;

impl Loops for CutPoints {
    fn is_head(&self, rule: RuleId) -> bool {
        self.rules.contains(&rule)
    }

    fn place(&self, rewriter: &Rewriter, configuration: &Term) -> u64 {
        let contents = self.cells.iter().map(|&cell| rewriter.cell(configuration, cell).map(Term::hash_code));
        FxBuildHasher.hash_one(contents.collect::<Vec<_>>())
    }

    fn describe(&self, rewriter: &Rewriter, configuration: &Term) -> String {
        let cells = &rewriter.rules.theory.configuration.cells;
        let last = self.cells.last().and_then(|&cell| Some((cell, rewriter.cell(configuration, cell)?)));
        last.map_or_else(String::new, |(cell, content)| {
            format!("<{}> {}", cells[cell].name, shortened(&rewriter.algebra.show(content), LONGEST_PLACE))
        })
    }
}

/// At most so many characters of `text`, and an ellipsis if it has more.
fn shortened(text: &str, most: usize) -> String {
    let rest = if text.chars().count() > most { "…" } else { "" };
    format!("{text:.most$}{rest}")
}
