//! An explorer's shorthands for reading cells and building terms.

use alloy_primitives::Address;
use kcore::{CellId, Hook, SortId, SymbolId, Value};
use kite_symbolic::algebra::Algebra;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::Term;

use super::explorer::Explorer;
use crate::words::unsigned;

impl Explorer<'_, '_> {
    pub fn cell(&self, configuration: &Term, cell: CellId) -> Term {
        self.rewriter
            .cell(configuration, cell)
            .expect("no rule makes a cell with others in it unknown")
            .clone()
    }

    pub fn with_cell(&self, state: &State, cell: CellId, content: Term) -> State {
        let term = self.rewriter.with_cell(&state.term, cell, content);
        State { term: term.expect("no rule makes a cell with others in it unknown"), ..state.clone() }
    }

    pub fn algebra(&self) -> Algebra {
        self.rewriter.algebra.clone()
    }

    pub fn construct(&self, symbol: SymbolId, arguments: &[Term]) -> Term {
        self.rewriter.algebra.construct(symbol, arguments)
    }

    pub fn builtin(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Term {
        self.rewriter.algebra.plain().builtin(hook, sort, arguments).term
    }

    /// A request that is noted in the script.
    pub fn performing(&self, request: SymbolId, arguments: &[Term]) -> Term {
        self.construct(self.symbols.perform, &[self.construct(request, arguments)])
    }

    pub fn hand_back(&self) -> Term {
        self.construct(self.symbols.hand_back, &[])
    }

    pub fn fresh_word(&self, name: &str) -> Term {
        self.rewriter.algebra.fresh(name, self.names.word)
    }

    pub fn fresh_address(&self, name: &str) -> Term {
        self.rewriter.algebra.fresh(name, self.rewriter.signature().symbols[self.names.evm.address].sort)
    }

    pub fn address(&self, address: &Address) -> Term {
        self.rewriter.algebra.value(&self.names.evm.address(address))
    }

    pub fn bytes(&self, bytes: &[u8]) -> Term {
        self.rewriter.algebra.value(&Value::bytes(bytes))
    }

    /// The unsigned value of a word or an address.
    pub fn number(&self, word: &Term) -> Term {
        unsigned(&self.rewriter.algebra, word)
    }

    pub fn word(&self, number: Term) -> Term {
        self.builtin(Hook::MintInteger, self.names.word, &[number])
    }
}
