//! Finds the parts of a configuration that are not written as in a claim's target.
//!
//! The comparison is of syntax, and is only for people to read: the prover may know two terms to be equal
//! that are listed here.

use itertools::Itertools;
use kcore::{Cell, Configuration, Hook, Signature, Table, Term, Variable, VariableId, print};

use super::Difference;

#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub signature: &'a Signature,
    pub configuration: &'a Configuration,
    pub variables: &'a Table<VariableId, Variable>,
    pub openness: Openness,
}

/// Which of the target's `?` variables stand for anything.
#[derive(Clone, Copy)]
pub enum Openness {
    All,
    Unnamed,
}

impl Comparison<'_> {
    pub fn differences(&self, state: &Term, target: &Term) -> Vec<Difference> {
        let mut found = Vec::new();
        self.compare(None, state, target, &mut found);
        found
    }

    /// For a state that is known to miss the target. If it has the right shape, then the fault is in the values that
    /// it gives to the `?` variables.
    pub fn misses(&self, state: &Term, target: &Term) -> Vec<Difference> {
        let found = self.differences(state, target);
        if found.is_empty() {
            Comparison { openness: Openness::Unnamed, ..*self }.differences(state, target)
        } else {
            found
        }
    }

    /// `within` is the innermost cell around the two terms.
    fn compare(&self, within: Option<&Cell>, state: &Term, target: &Term, found: &mut Vec<Difference>) {
        if self.fits(state, target) {
            return;
        }
        if let (Term::Apply(symbol, reached), Term::Apply(other, wanted)) = (state, target)
            && symbol == other
            && let Some((id, cell)) = self.configuration.cells.iter().find(|(_, cell)| cell.symbol == *symbol)
        {
            if id != self.configuration.counter {
                reached.iter().zip(wanted).for_each(|(a, b)| self.compare(Some(cell), a, b, found));
            }
            return;
        }
        if let (Term::Apply(symbol, contents), Term::Variable(_)) = (state, target)
            && let Some(cell) = self.configuration.cells.values().find(|cell| cell.symbol == *symbol)
        {
            let (reached, wanted) =
                (self.show(&contents.iter().collect_vec()), "what it held at first".into());
            return found.push(Difference { cell: Some(cell.name.clone()), reached, wanted });
        }
        let (mut reached, mut wanted) = (self.unordered_parts(state), self.unordered_parts(target));
        wanted.retain(|part| {
            let same = reached.iter().position(|own| !self.is_open(part) && self.fits(own, part));
            same.map(|position| reached.remove(position)).is_none()
        });
        wanted.retain(|part| {
            let same =
                reached.iter().enumerate().find_map(|(at, own)| Some((at, self.same_instance(own, part)?)));
            let Some((position, (own, part))) = same else { return true };
            reached.remove(position);
            self.compare(within, own, part, found);
            false
        });
        if !wanted.iter().all(|part| self.is_open(part)) || (wanted.is_empty() && !reached.is_empty()) {
            let cell = within.map(|cell| cell.name.clone());
            found.push(Difference { cell, reached: self.show(&reached), wanted: self.show(&wanted) });
        }
    }

    /// Whether the state is written as the target is, but for the target's `?` variables.
    fn fits(&self, state: &Term, target: &Term) -> bool {
        match (state, target) {
            (Term::Apply(symbol, reached), Term::Apply(other, wanted)) => {
                symbol == other && reached.iter().zip(wanted).all(|(own, part)| self.fits(own, part))
            }
            _ => state == target || self.is_open(target),
        }
    }

    fn is_open(&self, term: &Term) -> bool {
        let Term::Variable(variable) = term else { return false };
        self.variables[*variable].name.starts_with(match self.openness {
            Openness::All => "?",
            Openness::Unnamed => "?_",
        })
    }

    /// The two cells, if these are entries with one key in a map of repeated cells.
    fn same_instance<'t>(&self, state: &'t Term, target: &'t Term) -> Option<(&'t Term, &'t Term)> {
        let (Term::Apply(symbol, reached), Term::Apply(other, wanted)) = (state, target) else { return None };
        let ([key, own], [wanted_key, part]) = (&reached[..], &wanted[..]) else { return None };
        let entry = &self.signature.symbols[*symbol];
        let holds_cells = self.configuration.repeated_cell(entry.sort).is_some();
        (symbol == other && holds_cells && entry.hook() == Some(Hook::MapElement) && key == wanted_key)
            .then_some((own, part))
    }

    /// The entries and unknown rests of a map or set. Any other term is its own only part.
    fn unordered_parts<'t>(&self, term: &'t Term) -> Vec<&'t Term> {
        let (mut parts, mut pending) = (Vec::new(), vec![term]);
        while let Some(term) = pending.pop() {
            match term {
                Term::Apply(symbol, operands)
                    if matches!(
                        self.signature.symbols[*symbol].hook(),
                        Some(Hook::MapConcat | Hook::SetConcat | Hook::MapUnit | Hook::SetUnit)
                    ) =>
                {
                    pending.extend(operands.iter().rev());
                }
                _ => parts.push(term),
            }
        }
        parts
    }

    fn show(&self, parts: &[&Term]) -> String {
        match parts {
            [] => "nothing more".into(),
            _ => parts
                .iter()
                .map(|part| print::formula(self.signature, part, self.variables))
                .sorted()
                .join("  "),
        }
    }
}
