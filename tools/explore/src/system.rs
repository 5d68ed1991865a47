//! What exploring needs from a backend. Questions are asked of many states at once, so that threads can share them.

use kcore::value::Key;
use kcore::{Diagnostic, RuleId};
use kite_symbolic::rewrite::Answers;

use crate::cells::Entry;

/// Equal states have equal keys, and so do equal answers.
pub trait System {
    fn first(&self) -> Key;

    /// The steps from each state. [`RuleId::NONE`] leads to a case of the state in which no rule applies.
    fn successors(&mut self, states: &[Key]) -> Reply<(RuleId, Key)>;

    /// The answers that each state gives to each of the system's queries, which are known by their positions.
    /// If there are no queries, the state is its own answer.
    fn matches(&mut self, states: &[Key]) -> Reply<(usize, Key)>;

    /// These answers, ready to be printed.
    fn answers(&mut self, answers: &[Key]) -> Answers;

    /// What the cells of a state hold.
    fn describe(&mut self, state: Key) -> Vec<Entry>;

    /// How much memory the states take.
    fn bytes(&self) -> usize;
}

/// A row for each state that was asked about, up to the first that has a fault.
pub struct Reply<T> {
    pub rows: Rows<T>,
    pub fault: Option<Fault>,
}

#[derive(Debug)]
pub enum Fault {
    OutOfMemory,
    Error(Diagnostic),
}

/// Lists of any lengths, end to end.
pub struct Rows<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T> Reply<T> {
    /// Has `answer` add the items for each state in turn.
    pub fn collect(
        states: &[Key],
        mut answer: impl FnMut(Key, &mut Vec<T>) -> Result<(), Fault>,
    ) -> Reply<T> {
        let mut rows = Rows::default();
        for &state in states {
            if let Err(fault) = answer(state, &mut rows.items) {
                rows.items.truncate(rows.ends.last().copied().unwrap_or(0));
                return Reply { rows, fault: Some(fault) };
            }
            rows.ends.push(rows.items.len());
        }
        Reply { rows, fault: None }
    }
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Rows { items: Vec::new(), ends: Vec::new() }
    }
}

impl<T> Rows<T> {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn row(&self, index: usize) -> &[T] {
        &self.items[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.count()).map(|index| self.row(index))
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.ends.push(self.items.len());
    }

    pub fn append(&mut self, other: Rows<T>) {
        self.ends.extend(other.ends.iter().map(|end| self.items.len() + end));
        self.items.extend(other.items);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.ends[..])
    }
}

impl Fault {
    /// As an error, for when there is not even a first state to report.
    pub fn at_the_start(self) -> Diagnostic {
        match self {
            Fault::OutOfMemory => Diagnostic::error("the first state does not fit in the memory limit"),
            Fault::Error(error) => error,
        }
    }
}
