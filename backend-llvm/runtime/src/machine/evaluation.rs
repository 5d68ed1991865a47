//! Terms that come from outside: a program, or whatever else a host passes in.

use std::collections::BTreeSet;
use std::sync::Arc;

use kcore::{Diagnostic, Domain, SortId, SymbolId, SymbolKind, Value, print};

use super::Machine;
use crate::{Effort, Entry, Error, Goal};

impl Machine {
    /// Evaluates the calls in a term of this sort, innermost first.
    pub fn evaluate(&mut self, term: Value, sort: SortId) -> Result<Value, Error> {
        let applied = self.inspect(&term, sort)?;
        if applied.is_empty() {
            return Ok(term);
        }
        let theory = Arc::clone(self.interpreter.theory());
        let is_missing = |&symbol: &SymbolId| {
            theory.signature.symbols[symbol].hook().is_none() && !self.code.has(Entry::Call(symbol))
        };
        let missing: Vec<SymbolId> = applied.iter().copied().filter(is_missing).collect();
        let extra = if missing.is_empty() {
            Arc::clone(&self.code)
        } else if self.state.observation().is_some() {
            self.interpreter.code(Goal::ObservedCalls(&missing), Effort::Optimised)?
        } else {
            self.interpreter.code(Goal::Calls(&missing), Effort::Optimised)?
        };
        // Each entry is a node, and how many of its fields are done.
        let (mut parents, mut current) = (Vec::<(Value, usize)>::new(), (term, 0));
        loop {
            let (mut node, done) = current;
            if done < node.fields().len() {
                current = (std::mem::take(&mut node.fields_mut()[done]), 0);
                parents.push((node, done));
                continue;
            }
            if applied.contains(&node.head()) {
                let code = if missing.contains(&node.head()) { &extra } else { &self.code };
                let arguments = node.fields_mut().iter_mut().map(std::mem::take).collect();
                // SAFETY: the arguments' sorts have been checked, and evaluating keeps a term's sort.
                node = unsafe { self.state.call(code, node.head(), arguments) }?;
            }
            let Some((mut parent, index)) = parents.pop() else { return Ok(node) };
            parent.fields_mut()[index] = node;
            current = (parent, index + 1);
        }
    }

    /// Checks that a term is well sorted, which generated code relies on, and lists what it calls.
    fn inspect(&self, term: &Value, sort: SortId) -> Result<BTreeSet<SymbolId>, Diagnostic> {
        let signature = &self.interpreter.theory().signature;
        let (mut applied, mut pending) = (BTreeSet::new(), vec![(term, sort, true)]);
        while let Some((term, sort, may_call)) = pending.pop() {
            let symbol = signature.symbols.values().nth(term.head().0 as usize);
            let Some(symbol) = symbol else {
                return Err(Diagnostic::error("this value belongs to another definition"));
            };
            if !signature.is_subsort(symbol.sort, sort)
                || symbol.arguments.len() != term.fields().len()
                || !(may_call || symbol.is_head())
            {
                let (name, sort) = (&symbol.name, &signature.sorts[sort].name);
                let found = if symbol.arguments.len() == term.fields().len() {
                    print::brief(signature, term)
                } else {
                    name.clone()
                };
                return Err(Diagnostic::error(format!("`{found}` is not a value of sort {sort}")));
            }
            if may_call && !matches!(symbol.kind, SymbolKind::Constructor | SymbolKind::Head(_)) {
                applied.insert(term.head());
            }
            pending.extend(
                term.fields().iter().zip(&symbol.arguments).map(|(field, &sort)| (field, sort, may_call)),
            );
            let sorts = || self.interpreter.theory().entry_sorts(symbol.sort);
            match symbol.kind {
                SymbolKind::Head(Domain::Map) => {
                    pending.extend(
                        term.as_map()
                            .iter()
                            .flat_map(|(key, value)| [(key, sorts().0, false), (value, sorts().1, false)]),
                    );
                }
                SymbolKind::Head(Domain::Set) => {
                    pending.extend(term.as_set().iter().map(|element| (element, sorts().1, false)))
                }
                SymbolKind::Head(Domain::List) => {
                    pending.extend(term.as_list().iter().map(|item| (item, sorts().1, false)))
                }
                _ => {}
            }
        }
        Ok(applied)
    }
}
