//! The states that an induction takes for granted: an envelope around one state, and some invariants.

use kcore::Diagnostic;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::Term;

use super::envelope::{Envelope, ReadSlots};
use super::explorer::Explorer;
use crate::words::two_to;

/// A proof covers the next 2^64 seconds and blocks, which a cheatcode must not leap over.
const WARP_BITS: usize = 32;

#[derive(Clone, PartialEq)]
pub struct Closure {
    pub envelope: Envelope,
    /// By their positions.
    pub invariants: Vec<usize>,
    /// Whether calls leave transient storage and the time as they find them. If not, it is closed only between
    /// transactions.
    pub is_tidy: bool,
}

impl Closure {
    /// Lets in `end`, which a call has led to from the configuration `start`. An error says why no closure can.
    pub fn loosen(
        &mut self,
        explorer: &mut Explorer,
        start: &Term,
        end: &State,
        read: &ReadSlots,
    ) -> Result<(), Diagnostic> {
        let (algebra, evm, symbols) = (explorer.algebra(), &explorer.names.evm, explorer.symbols);
        if let Some(&cell) =
            symbols.lasting.iter().find(|&&cell| explorer.cell(start, cell) != explorer.cell(&end.term, cell))
        {
            let name = &explorer.verifier.rules.theory.configuration.cells[cell].name;
            return Err(Diagnostic::error(format!("a call leaves the runner's `<{name}>` changed")));
        }
        for cell in [evm.timestamp, evm.number] {
            let (old, new) = (explorer.cell(start, cell), explorer.cell(&end.term, cell));
            self.is_tidy &= old == new;
            let is_near = algebra.at_most(&new, &algebra.add(&old, &two_to(WARP_BITS)));
            if !explorer.entails(end, &algebra.and(&algebra.at_most(&old, &new), &is_near)) {
                return Err(Diagnostic::error(format!(
                    "a call may move time back, or on by more than 2^{WARP_BITS}"
                )));
            }
        }
        let (old, new) =
            (explorer.cell(start, symbols.transient), explorer.cell(&end.term, symbols.transient));
        if old != new {
            self.is_tidy &= old.as_entries().is_some() && new.as_entries().is_some();
            for key in
                [&old, &new].into_iter().filter_map(Term::as_entries).flat_map(|entries| entries.keys())
            {
                let same =
                    algebra.equal(&explorer.stored(end, &old, key)?, &explorer.stored(end, &new, key)?);
                self.is_tidy &= explorer.entails(end, &same);
            }
        }
        self.envelope.loosen(explorer, start, end, read)
    }
}
