//! A system on the symbolic backend, whose states have path conditions. It works on one thread.

use kcore::value::Key;
use kcore::{Diagnostic, Id, Query, RuleId, Signature, SymbolId, Theory};
use kite_symbolic::rewrite::{Answers, Explorer, Hindrance, Rules, Start};

use crate::cells::{self, Entry};
use crate::system::{Fault, Reply, System};

pub struct Symbolic<'r> {
    theory: &'r Theory,
    signature: Signature,
    explorer: Explorer<'r>,
    query: Option<&'r Query>,
    first: Key,
}

impl<'r> Symbolic<'r> {
    /// The terms may take `memory` bytes.
    pub fn new(
        rules: &'r Rules<'r>,
        start: Start,
        query: Option<&'r Query>,
        memory: usize,
    ) -> Result<Symbolic<'r>, Diagnostic> {
        let mut explorer = Explorer::new(rules, memory);
        let first = explorer.start(start).map_err(|hindrance| fault(hindrance).at_the_start())?;
        Ok(Symbolic {
            theory: rules.theory,
            signature: explorer.answers(&[]).signature,
            explorer,
            query,
            first,
        })
    }

    /// One for each call without a value at which some path has ended.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.explorer.warnings()
    }
}

fn fault(hindrance: Hindrance) -> Fault {
    match hindrance {
        Hindrance::Memory => Fault::OutOfMemory,
        Hindrance::Error(error) => Fault::Error(error),
    }
}

impl System for Symbolic<'_> {
    fn first(&self) -> Key {
        self.first
    }

    fn successors(&mut self, states: &[Key]) -> Reply<(RuleId, Key)> {
        Reply::collect(states, |state, row| {
            self.explorer.successors(state).map(|steps| row.extend(steps)).map_err(fault)
        })
    }

    fn matches(&mut self, states: &[Key]) -> Reply<(usize, Key)> {
        Reply::collect(states, |state, row| {
            let answers = self.explorer.matches(state, self.query).map_err(fault)?;
            row.extend(answers.into_iter().map(|answer| (0, answer)));
            Ok(())
        })
    }

    fn answers(&mut self, answers: &[Key]) -> Answers {
        self.explorer.answers(answers)
    }

    fn describe(&mut self, state: Key) -> Vec<Entry> {
        // A signature for printing ends with the head of a sort of tokens.
        let (value, condition) =
            self.explorer.picture(state, SymbolId::new(self.signature.symbols.len() - 1));
        let mut entries = cells::entries(&self.theory.configuration, &self.signature, &value);
        entries.extend(condition.into_iter().map(Entry::condition));
        entries
    }

    fn bytes(&self) -> usize {
        self.explorer.bytes()
    }
}
