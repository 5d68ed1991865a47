//! A configuration that can be run, read and written, through a safe interface.

use std::collections::BTreeSet;
use std::sync::Arc;

use kcore::builtin::World;
use kcore::{Diagnostic, Domain, Query, SortId, SymbolId, SymbolKind, Value, print};
use kite_runtime::{Code, Entry, LoadError, State, Stop};

use crate::compile::Goal;
use crate::emit::Effort;
use crate::translate::Stepping;
use crate::{Error, Interpreter};

/// It belongs to the thread that started it.
pub struct Machine {
    interpreter: Interpreter,
    code: Arc<Code>,
    state: State,
}

impl Machine {
    pub(crate) fn new(interpreter: Interpreter, arguments: Vec<Value>, world: World, finish: fn(Value) -> Value) -> Result<Machine, Error> {
        let theory = Arc::clone(interpreter.theory());
        let (initializer, variables) = (theory.configuration.initializer, &theory.configuration.variables);
        if arguments.len() != variables.len() {
            let message = format!("the configuration has {} variables, but {} values were given", variables.len(), arguments.len());
            return Err(Diagnostic::error(message).into());
        }
        let code = interpreter.code(Goal::Steps(Stepping::Fused), Effort::Optimised)?;
        let state = State::new(Arc::clone(&theory), Arc::clone(&code), world).map_err(LoadError::from)?;
        let mut machine = Machine { interpreter, code, state };
        let arguments = arguments.into_iter().zip(&theory.signature.symbols[initializer].arguments);
        let arguments = arguments.map(|(argument, &sort)| machine.evaluate(argument, sort).map(finish)).collect::<Result<_, _>>()?;
        // SAFETY: evaluation has checked the arguments' sorts, and the initializer returns a configuration.
        unsafe {
            let configuration = machine.state.call(&machine.code, initializer, arguments)?;
            machine.state.set_configuration(configuration);
        }
        Ok(machine)
    }

    /// Steps until no rule applies, or `depth` times. A failure leaves the machine without a configuration.
    pub fn run(&mut self, depth: Option<u64>) -> Result<Stop, Error> {
        let (stepping, mut fuel) = match depth {
            Some(0) => return Ok(Stop::OutOfFuel),
            Some(depth) => (Stepping::Counted, depth),
            None => (Stepping::Fused, u64::MAX),
        };
        let code = self.interpreter.code(Goal::Steps(stepping), Effort::Optimised)?;
        // SAFETY: the code is of this theory, and a machine starts with a configuration.
        Ok(unsafe { self.state.run(&code, &mut fuel) }?)
    }

    /// A snapshot. It shares its parts with the machine, so it costs little however large they are.
    pub fn configuration(&mut self) -> Result<Value, Error> {
        Ok(self.state.configuration()?)
    }

    /// Goes on from a snapshot, or from any configuration. Calls in it are evaluated.
    pub fn set_configuration(&mut self, configuration: Value) -> Result<(), Error> {
        let theory = self.interpreter.theory();
        let sort = theory.signature.symbols[theory.configuration.initializer].sort;
        let configuration = self.evaluate(configuration, sort)?;
        // SAFETY: evaluation has checked its sorts.
        unsafe { self.state.set_configuration(configuration) };
        Ok(())
    }

    /// The distinct ways in which the configuration matches, each as the values of the reported variables.
    pub fn matches(&mut self, query: &Query) -> Result<Vec<Vec<Value>>, Error> {
        let code = self.interpreter.code(Goal::Query(query), Effort::Quick)?;
        // SAFETY: the code is a query of this theory.
        let answers = unsafe { self.state.query(&code) }?;
        let mut seen = kcore::value::Set::new(SymbolId::SET);
        let distinct = answers.into_iter().filter(|answer| seen.insert(answer.clone()));
        Ok(distinct.map(|answer| answer.items().cloned().collect()).collect())
    }

    pub fn world(&mut self) -> &mut World {
        self.state.world()
    }

    /// Evaluates the calls in a term of this sort, innermost first.
    pub fn evaluate(&mut self, term: Value, sort: SortId) -> Result<Value, Error> {
        let applied = self.inspect(&term, sort)?;
        if applied.is_empty() {
            return Ok(term);
        }
        let theory = Arc::clone(self.interpreter.theory());
        let is_missing = |&symbol: &SymbolId| theory.signature.symbols[symbol].hook().is_none() && !self.code.has(Entry::Call(symbol));
        let missing: Vec<SymbolId> = applied.iter().copied().filter(is_missing).collect();
        let extra = if missing.is_empty() { Arc::clone(&self.code) } else { self.interpreter.code(Goal::Calls(&missing), Effort::Optimised)? };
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
            let Some(symbol) = symbol else { return Err(Diagnostic::error("this value belongs to another definition")) };
            if !signature.is_subsort(symbol.sort, sort) || symbol.arguments.len() != term.fields().len() || !(may_call || symbol.is_head()) {
                let (name, sort) = (&symbol.name, &signature.sorts[sort].name);
                let found = if symbol.arguments.len() == term.fields().len() { print::brief(signature, term) } else { name.clone() };
                return Err(Diagnostic::error(format!("`{found}` is not a value of sort {sort}")));
            }
            if may_call && !matches!(symbol.kind, SymbolKind::Constructor | SymbolKind::Head(_)) {
                applied.insert(term.head());
            }
            pending.extend(term.fields().iter().zip(&symbol.arguments).map(|(field, &sort)| (field, sort, may_call)));
            let cell = self.interpreter.theory().configuration.repeated_cell(symbol.sort);
            let inside = cell.map_or(SortId::KITEM, |cell| signature.symbols[cell.symbol].sort);
            match symbol.kind {
                SymbolKind::Head(Domain::Map) => {
                    pending.extend(term.as_map().iter().flat_map(|(key, value)| [(key, SortId::KITEM, false), (value, inside, false)]));
                }
                SymbolKind::Head(Domain::Set) => pending.extend(term.as_set().iter().map(|element| (element, inside, false))),
                SymbolKind::Head(Domain::List) => pending.extend(term.as_list().iter().map(|item| (item, inside, false))),
                _ => {}
            }
        }
        Ok(applied)
    }
}
