//! What is decided about a theory before any code is written: the decision trees, the layout of the
//! state, and where the step tree is cut into functions.

mod choices;
mod layout;
mod pieces;
mod watch;

use kcore::matching::{Heads, Node, NodeId, Selector, SortHeads, Test, Tree};
use kcore::{Diagnostic, Domain, Hook, RuleId, RuleKind, SortId, SymbolId, SymbolKind, Table, Term, Theory};
use kite_runtime::{Layout, Representation, StackId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use choices::Choices;
pub use pieces::{Fact, Pieces};
pub use watch::{Control, Fetch, Watch};

use crate::translate::Precomputed;

/// Wider machine integers stay boxed.
const WIDEST_UNBOXED: u32 = 512;

/// A function of a byte with this many equations is taken to decode instructions.
const DECODER_EQUATIONS: usize = 8;

pub struct Plan<'t> {
    pub theory: &'t Theory,
    pub heads: SortHeads<'t>,
    pub layout: Layout,
    /// For each stack, the constructors that lie flat in it.
    pub flat: Table<StackId, Heads>,
    /// The heads of values that are equal only when their words are.
    pub immediate: Heads,
    /// Constructors without arguments.
    pub constants: Heads,
    pub cells: Heads,
    equations: Table<SymbolId, Vec<RuleId>>,
    /// Every function that the code can call.
    pub functions: FxHashMap<SymbolId, Equations>,
    pub precomputed: Precomputed,
    /// Whether the code reports each rule that it applies.
    pub is_observed: bool,
}

pub struct Equations {
    pub tree: Tree,
    pub calls_itself: bool,
}

/// The step tree, ready to be compiled.
pub struct Steps {
    pub tree: Tree,
    pub pieces: Pieces,
    pub watch: Watch,
}

impl Steps {
    /// The node of the tree that a run is at when it is at a site.
    pub fn site_node(&self) -> NodeId {
        if let Watch::Fetch(fetch) = self.watch { fetch.node } else { self.tree.root }
    }
}

impl<'t> Plan<'t> {
    pub fn new(theory: &'t Theory) -> Plan<'t> {
        let signature = &theory.signature;
        let layout = layout::choose(theory);
        let flat =
            layout.stacks.values().map(|stack| Heads::new(signature, stack.flat.iter().copied())).collect();
        let symbols = |wanted: fn(&kcore::Symbol) -> bool| {
            Heads::new(
                signature,
                signature.symbols.iter().filter(|(_, symbol)| wanted(symbol)).map(|(id, _)| id),
            )
        };
        let constants = symbols(|symbol| {
            matches!(symbol.kind, SymbolKind::Constructor | SymbolKind::Anywhere)
                && symbol.arguments.is_empty()
        });
        let immediate = constants.union(&symbols(|symbol| match symbol.kind {
            SymbolKind::Head(Domain::MInt { width }) => width <= kcore::value::layout::IMMEDIATE_MINT_WIDTH,
            kind => kind == SymbolKind::Head(Domain::Token),
        }));
        let mut equations: Table<SymbolId, Vec<RuleId>> =
            signature.symbols.ids().map(|_| Vec::new()).collect();
        for (id, rule) in theory.rules.iter() {
            if let RuleKind::Equation(symbol) = rule.kind {
                equations[symbol].push(id);
            }
        }
        let (heads, (functions, precomputed, is_observed)) = (SortHeads::new(signature), Default::default());
        let cells = Heads::new(signature, theory.configuration.cells.values().map(|cell| cell.symbol));
        Plan {
            theory,
            heads,
            layout,
            flat,
            immediate,
            constants,
            cells,
            equations,
            functions,
            precomputed,
            is_observed,
        }
    }

    pub fn steps(&mut self) -> Result<Steps, Diagnostic> {
        let tree = Tree::steps(self.theory, &self.heads, self.layout.focus().map(|focus| focus.others.sort))?;
        self.reach(self.called_in(&tree))?;
        let fetch = self.fetch(&tree);
        let pieces = Pieces::of(&tree, fetch.map(|fetch| fetch.node), |right| self.decoded_byte(right));
        let watch = match fetch {
            Some(fetch) if pieces.starts.contains_key(&fetch.node) => Watch::Fetch(fetch),
            _ => {
                self.control(&tree).filter(|_| pieces.decoders.is_empty()).map_or(Watch::Nothing, Watch::Top)
            }
        };
        Ok(Steps { tree, pieces, watch })
    }

    /// A byte that `term` is sure to read from a byte string, and to pass to a function with many equations.
    fn decoded_byte(&self, term: &Term) -> Option<Term> {
        let Term::Apply(symbol, arguments) = term else { return None };
        let symbols = &self.theory.signature.symbols;
        let is_byte = |argument: &&Term| {
            matches!(argument, Term::Apply(get, operands)
                if symbols[*get].hook() == Some(Hook::BytesGet)
                    && self.heads.of(symbols[*get].sort).single() == Some(SymbolId::INT)
                    && operands.iter().all(|operand| matches!(operand, Term::Variable(_))))
        };
        let byte =
            arguments.iter().find(is_byte).filter(|_| self.equations[*symbol].len() >= DECODER_EQUATIONS);
        let strict = arguments.iter().filter(|_| symbols[*symbol].hook().is_none());
        byte.cloned().or_else(|| strict.filter_map(|argument| self.decoded_byte(argument)).next())
    }

    /// Builds the trees of these functions, and of all that they call.
    pub fn reach(&mut self, mut wanted: Vec<SymbolId>) -> Result<(), Diagnostic> {
        while !wanted.is_empty() {
            wanted.sort_unstable();
            wanted.dedup();
            wanted.retain(|symbol| !self.functions.contains_key(symbol));
            let tree =
                |symbol: SymbolId| Tree::equations(self.theory, &self.heads, symbol, &self.equations[symbol]);
            let trees: Vec<_> = std::mem::take(&mut wanted).into_par_iter().map(|s| (s, tree(s))).collect();
            for (symbol, tree) in trees {
                let tree = tree?;
                let callees = self.called_in(&tree);
                self.functions.insert(symbol, Equations { tree, calls_itself: callees.contains(&symbol) });
                wanted.extend(callees);
            }
        }
        Ok(())
    }

    /// The symbols with equations that a tree's terms apply.
    pub fn called_in(&self, tree: &Tree) -> Vec<SymbolId> {
        let in_nodes = tree.nodes.values().filter_map(|node| match node {
            Node::Apply { right: term, .. }
            | Node::Test { test: Test::Equal(_, term) | Test::Holds(_, term), .. } => Some(term),
            _ => None,
        });
        let in_keys = tree.entries.values().filter_map(|entry| match &entry.selector {
            Selector::Key(key) => Some(key),
            _ => None,
        });
        let mut called = Vec::new();
        for term in in_nodes.chain(in_keys) {
            term.walk(&mut |part| match part {
                Term::Apply(symbol, _) if self.has_equations(*symbol) => called.push(*symbol),
                _ => {}
            });
        }
        called
    }

    pub fn has_equations(&self, symbol: SymbolId) -> bool {
        matches!(
            self.theory.signature.symbols[symbol].kind,
            SymbolKind::Function { .. } | SymbolKind::Anywhere
        )
    }

    pub fn representation(&self, sort: SortId) -> Representation {
        representation(self.theory, sort)
    }
}

/// Machine integers are unboxed wherever the sort allows nothing else.
fn representation(theory: &Theory, sort: SortId) -> Representation {
    let signature = &theory.signature;
    match (signature.domain(sort), signature.sorts[sort].head) {
        (Some(Domain::MInt { width }), Some(head))
            if width <= WIDEST_UNBOXED && signature.heads(sort).count() == 1 =>
        {
            Representation::Bits { head, width }
        }
        _ => Representation::Value,
    }
}
