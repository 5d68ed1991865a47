//! One path through a proof, from the claim's left side to the end of a branch. Choosing a branch changes the path.

use itertools::Itertools;
use kcore::{Diagnostic, Id, Query, Sources};
use kite_llvm::Observation;
use kite_symbolic::proof::Origin;
use kite_symbolic::rewrite::State;

use super::execution::{Execution, Outcome, Progress};
use crate::part::Part;
use crate::proof::{Branch, BranchId, Proof};
use crate::spelling::Speller;
use crate::text::{Text, Tone};

/// How many branches an outline lists, besides those near the present one and the end of the path.
const MOST_LISTED: usize = 40;
/// A branch is near another if it leaves the path at most so many splits before it.
const NEAR: usize = 4;
/// An outline is indented no further.
const DEEPEST: usize = 16;

pub struct Walk<'r> {
    pub proof: Proof<'r>,
    path: Vec<BranchId>,
    position: u64,
    /// The state that was last looked at, with its branch and its index there.
    known: Option<(BranchId, usize, State)>,
}

impl<'r> Walk<'r> {
    /// It starts on the path that fails, if one does.
    pub fn new(proof: Proof<'r>) -> Outcome<Walk<'r>> {
        if proof.branches.is_empty() {
            let error =
                Diagnostic::error(format!("the proof of {} has no state to show", proof.claim().name));
            return Err(proof.summary.details.iter().fold(error, |error, line| error.note(line.trim())));
        }
        Ok(Walk { path: proof.path_through(BranchId::ROOT), proof, position: 0, known: None })
    }

    /// The branch that the present state is in.
    pub fn branch(&self) -> BranchId {
        self.path[self.path.partition_point(|&id| self.proof.branches[id].start <= self.position) - 1]
    }

    /// Goes to the first state of the branch with this number.
    pub fn choose(&mut self, number: u64) -> Outcome<()> {
        let (branches, index) = (&self.proof.branches, (number as usize).wrapping_sub(1));
        let missing = || {
            Diagnostic::error(format!("there is no branch {number}: they go from 1 to {}", branches.len()))
        };
        let branch = branches.ids().nth(index).ok_or_else(missing)?;
        (self.path, self.position) = (self.proof.path_through(branch), branches[branch].start);
        Ok(())
    }

    pub fn state(&mut self) -> Outcome<State> {
        let id = self.branch();
        let Branch { start, leg, .. } = &self.proof.branches[id];
        let index = (self.position - start) as usize;
        let known = self.known.take().filter(|known| known.0 == id).map(|(_, index, state)| (index, state));
        let state = leg.state(index, known, &mut self.proof.probe);
        let state =
            state.ok_or_else(|| Diagnostic::error("the solver no longer decides the steps to this state"))?;
        self.known = Some((id, index, state.clone()));
        Ok(state)
    }

    /// The other branches of the split that the present state has just come from.
    pub fn alternatives(&self) -> Vec<BranchId> {
        let (id, branches) = (self.branch(), &self.proof.branches);
        let parent = branches[id].parent.filter(|_| branches[id].start == self.position);
        parent
            .iter()
            .flat_map(|&parent| &branches[parent].children)
            .copied()
            .filter(|&other| other != id)
            .collect()
    }

    /// The tree of branches, with a mark at the present one.
    pub fn outline(&self, speller: &Speller, sources: &Sources) -> Text {
        let (proof, present, mut text) = (&self.proof, self.branch(), Text::default());
        let near =
            [present, self.path[self.path.len() - 1]].into_iter().flat_map(|id| proof.around(id, NEAR));
        let listed = proof.branches.ids().take(MOST_LISTED).chain(near).sorted().dedup();
        let mut next = 0;
        for id in listed {
            add_gap(&mut text, id.index() - next);
            next = id.index() + 1;
            let (ancestry, (tone, ending)) = (proof.ancestry(id), proof.ending(id));
            let links = ancestry.iter().tuple_windows().skip(ancestry.len().saturating_sub(DEEPEST + 1));
            let lines = links.map(|(&parent, child)| {
                match (*child == id, proof.branches[parent].children.last() == Some(child)) {
                    (true, true) => "└─ ",
                    (true, false) => "├─ ",
                    (false, true) => "   ",
                    (false, false) => "│  ",
                }
            });
            text.line(0)
                .add(Tone::Strong, if id == present { "▶ " } else { "  " })
                .add(Tone::Faint, lines.collect::<String>())
                .add(Tone::Strong, id.number())
                .add(Tone::Plain, format!("  {}  ", proof.guard(id, speller, sources)))
                .add(tone, format!("({}, {ending})", proof.length(id)));
        }
        add_gap(&mut text, proof.branches.len() - next);
        text
    }

    fn end(&self) -> u64 {
        let leaf = &self.proof.branches[self.path[self.path.len() - 1]];
        leaf.start + leaf.leg.moves.len() as u64 - 1
    }
}

fn add_gap(outline: &mut Text, branches: usize) {
    if branches > 0 {
        outline.line(1).add(Tone::Faint, format!("… {branches} more"));
    }
}

impl Execution for Walk<'_> {
    fn position(&self) -> u64 {
        self.position
    }

    fn approach(&mut self, step: u64) -> Outcome<()> {
        self.position = step.min(self.end());
        Ok(())
    }

    fn advance(&mut self, most: u64, observation: &mut Observation) -> Outcome<Progress> {
        if self.is_at_end() {
            return Ok(Progress::Ended);
        }
        observation.hit = None;
        for _ in 0..most.min(self.end() - self.position) {
            self.position += 1;
            // A claim or a case may change any cell.
            let Origin::Rule(rule) = self.last_move() else { break };
            observation.record(self.proof.probe.theory(), rule);
            if observation.hit.is_some() || self.proof.branches[self.branch()].start == self.position {
                break;
            }
        }
        Ok(Progress::Paused)
    }

    fn is_at_end(&self) -> bool {
        self.position == self.end()
    }

    fn last_move(&self) -> Origin {
        let branch = &self.proof.branches[self.branch()];
        branch.leg.moves[(self.position - branch.start) as usize]
    }

    fn configuration(&mut self) -> Outcome<Part> {
        Ok(Part::Symbolic(self.state()?.term))
    }

    fn answers(&mut self, query: &Query) -> Outcome<Vec<Vec<Part>>> {
        let state = self.state()?;
        let answers = self.proof.probe.answers(&state, query);
        Ok(answers.into_iter().map(|terms| terms.into_iter().map(Part::Symbolic).collect()).collect())
    }
}
