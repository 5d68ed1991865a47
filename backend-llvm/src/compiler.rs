//! The supply of images that compiles them, and keeps them in a cache.

use std::sync::Arc;

use kcore::{Diagnostic, SymbolId, Theory};
use kite_runtime::{Bundle, CodeCache, Effort, Goal, Image, Interpreter, Stepping, Supply};

use crate::compile::{self, Translation};
use crate::plan::Plan;

pub struct Compiler {
    theory: Arc<Theory>,
    key: String,
    cache: Arc<dyn CodeCache>,
}

impl Compiler {
    /// `key` must identify `theory` among all that share `cache`, which must be this build's own.
    pub fn new(theory: Arc<Theory>, key: &str, cache: Arc<dyn CodeCache>) -> Compiler {
        Compiler { theory, key: key.to_owned(), cache }
    }

    /// One that has its code compiled when a run first needs it.
    pub fn interpreter(self) -> Interpreter {
        // SAFETY: each image is compiled from the theory, or was cached under its key.
        unsafe { Interpreter::new(Arc::clone(&self.theory), Box::new(self)) }
    }

    /// All the code that a plain run needs, if its input mentions only `symbols`.
    pub fn bundle(&self, symbols: impl IntoIterator<Item = SymbolId>) -> Result<Bundle, Diagnostic> {
        let functions = self.callable(symbols);
        let mut bundle = Bundle::empty();
        for goal in [Goal::Steps(Stepping::Fused), Goal::Steps(Stepping::Counted), Goal::Calls(&functions)] {
            let cached = self.find(goal, Effort::Optimised);
            bundle.insert(goal, &cached.map_or_else(|| self.make(goal, Effort::Optimised), Ok)?);
        }
        Ok(bundle)
    }

    /// The functions among `symbols`. One that cannot be compiled is left out, since it stops only a run that calls it.
    fn callable(&self, symbols: impl IntoIterator<Item = SymbolId>) -> Vec<SymbolId> {
        let is_function = |&symbol: &SymbolId| {
            matches!(self.theory.signature.symbols[symbol].kind, kcore::SymbolKind::Function { .. })
        };
        let mut functions: Vec<SymbolId> = symbols.into_iter().filter(is_function).collect();
        let compile = |functions| compile::with_room(|| Plan::new(&self.theory).reach(functions).is_ok());
        if !compile(functions.clone()) {
            functions.retain(|&function| compile(vec![function]));
        }
        functions
    }
}

impl Supply for Compiler {
    fn find(&self, goal: Goal, effort: Effort) -> Option<Image> {
        compile::lookup(&*self.cache, &(&self.key, goal, effort))
    }

    fn make(&self, goal: Goal, effort: Effort) -> Result<Image, Diagnostic> {
        let translation = || Translation::new(&self.theory, goal, effort);
        let image =
            compile::with_room(|| translation().map(|translation| translation.compile(&*self.cache)))?;
        Ok(compile::remember(&*self.cache, &(&self.key, goal, effort), image))
    }
}
