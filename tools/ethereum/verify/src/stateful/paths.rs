//! Where the paths of a request stop, and the judge that gathers them.

use std::collections::BTreeSet;

use kcore::Diagnostic;
use kite_symbolic::proof::Judge;
use kite_symbolic::rewrite::{Halting, Rewriter, State};
use kite_symbolic::term::Term;

use super::symbols::Symbols;
use super::watch::Lens;
use crate::judge::describe;
use crate::names::{Ending, Names};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The ending has been taken out of `<k>`.
    Ended(Ending),
    /// A stranger's code is about to run.
    Foreign { is_static: bool },
}

#[derive(Clone)]
pub struct Path {
    pub stop: Stop,
    /// The item that said how it stopped.
    pub item: Term,
    pub state: State,
}

#[derive(Default)]
pub struct Paths {
    pub found: Vec<Path>,
    /// Why those may not be all.
    pub gap: Option<Gap>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Gap {
    #[error("a loop was cut off")]
    Loop,
    #[error("{0}")]
    Obstacle(String),
}

impl Paths {
    pub fn all(self) -> Result<Vec<Path>, Diagnostic> {
        self.gap.map_or(Ok(self.found), |gap| Err(Diagnostic::error(gap.to_string())))
    }
}

pub fn read_stop(rewriter: &Rewriter, names: &Names, symbols: &Symbols, state: &State) -> Option<Path> {
    let [item, rest] = rewriter.cell(&state.term, names.evm.k)?.arguments() else { return None };
    if item.head()? == symbols.foreign {
        let stop = Stop::Foreign { is_static: item.arguments().first()?.as_bool()? };
        return Some(Path { stop, item: item.clone(), state: state.clone() });
    }
    let ending = names.ending(item.head()?).filter(|&ending| ending != Ending::Unsupported)?;
    let term = rewriter.with_cell(&state.term, names.evm.k, rest.clone())?;
    Some(Path { stop: Stop::Ended(ending), item: item.clone(), state: State { term, ..state.clone() } })
}

pub struct Collector<'n> {
    pub names: &'n Names,
    pub symbols: &'n Symbols,
    pub lens: Option<&'n Lens>,
    /// The notes of the monitor's assertions that a path may fail. With `None`, it may fail any.
    pub tolerated: Option<&'n BTreeSet<usize>>,
    /// The note of the last assertion to fail that is not tolerated.
    pub culprit: Option<usize>,
    pub paths: Paths,
}

impl Judge for Collector<'_> {
    fn accepts(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let Some(path) = read_stop(rewriter, self.names, self.symbols, state) else { return Ok(false) };
        let broken = self.lens.and_then(|lens| lens.broken(&path.item));
        if broken.zip(self.tolerated).is_some_and(|(note, tolerated)| !tolerated.contains(&note)) {
            self.culprit = broken;
            return Ok(false);
        }
        self.paths.found.push(path);
        Ok(true)
    }

    fn refutes(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let item = rewriter.cell(&state.term, self.names.evm.k).and_then(|k| k.arguments().first());
        let next = item.and_then(Term::head);
        if let Some((lens, item)) = self.lens.zip(item) {
            if lens.broken(item).is_some() {
                return Ok(false);
            } else if next.and_then(|head| self.names.ending(head)) == Some(Ending::Unsupported)
                && let Some(refusal) = lens.refusal(item)
            {
                self.paths.gap = Some(Gap::Obstacle(refusal.clone()));
                return Ok(false);
            }
        }
        let deed = if next == Some(self.symbols.borrows_unknown_code) {
            "runs unknown code as its own".to_owned()
        } else if next == Some(self.symbols.creates_contract) {
            "creates a contract".to_owned()
        } else {
            describe(rewriter, self.names, state)
        };
        self.paths.gap = Some(Gap::Obstacle(format!("a call {deed}")));
        Ok(false)
    }
}
