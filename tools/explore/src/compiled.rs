//! A system on native code, whose states are kept once for all threads.

use std::num::NonZeroUsize;
use std::sync::Arc;

use kcore::value::Key;
use kcore::{Diagnostic, Query, RuleId, Table, Theory, Value};
use kite_llvm::{Configurations, Interpreter, Matcher, Obstacle};
use kite_symbolic::rewrite::{Answer, Answers, Final};

use crate::cells::{self, Entry};
use crate::pool::Pool;
use crate::system::{Fault, Reply, System};

pub struct Compiled {
    theory: Arc<Theory>,
    configurations: Configurations,
    matchers: Arc<[Matcher]>,
    pool: Pool,
    first: Key,
}

impl Compiled {
    /// `start` is a configuration, or a call of the initializer. The states may take `memory` bytes.
    pub fn new(
        interpreter: &Interpreter,
        start: Value,
        queries: &[Query],
        memory: usize,
        threads: NonZeroUsize,
    ) -> Result<Compiled, Diagnostic> {
        let (theory, configurations) = (Arc::clone(interpreter.theory()), interpreter.configurations(memory));
        let matchers = queries.iter().map(|query| interpreter.matcher(query)).collect::<Result<_, _>>();
        let matchers = matchers.map_err(|error| error.diagnostic(&theory))?;
        let mut expander = configurations.expander().map_err(|error| error.diagnostic(&theory))?;
        let first = expander.insert(start).map_err(|obstacle| fault(&theory, obstacle).at_the_start())?;
        let pool = Pool::new(configurations.clone(), expander, threads);
        Ok(Compiled { theory, configurations, matchers, pool, first })
    }
}

fn fault(theory: &Theory, obstacle: Obstacle) -> Fault {
    match obstacle {
        Obstacle::Error(error) => Fault::Error(error.diagnostic(theory)),
        Obstacle::Full => Fault::OutOfMemory,
    }
}

impl System for Compiled {
    fn first(&self) -> Key {
        self.first
    }

    fn successors(&mut self, states: &[Key]) -> Reply<(RuleId, Key)> {
        let theory = Arc::clone(&self.theory);
        self.pool.map(states, move |expander, state, row| {
            let found = expander.successors(state, |rule, successor| row.push((rule, successor)));
            found.map_err(|obstacle| fault(&theory, obstacle))
        })
    }

    fn matches(&mut self, states: &[Key]) -> Reply<(usize, Key)> {
        let (theory, matchers) = (Arc::clone(&self.theory), Arc::clone(&self.matchers));
        self.pool.map(states, move |expander, state, row| {
            let found = if matchers.is_empty() {
                expander.without_count(state).map(|answer| row.push((0, answer)))
            } else {
                matchers.iter().enumerate().try_for_each(|(index, matcher)| {
                    expander.matches(state, matcher, |answer| row.push((index, answer)))
                })
            };
            found.map_err(|obstacle| fault(&theory, obstacle))
        })
    }

    fn answers(&mut self, answers: &[Key]) -> Answers {
        let answer = |&key: &Key| {
            let value = self.pool.expander.value(key);
            let values =
                if self.matchers.is_empty() { vec![value] } else { value.items().cloned().collect() };
            Answer { values: values.into_iter().map(Final::Ground).collect(), condition: Vec::new() }
        };
        let answers = answers.iter().map(answer).collect();
        Answers { signature: self.theory.signature.clone(), variables: Table::default(), answers }
    }

    fn describe(&mut self, state: Key) -> Vec<Entry> {
        cells::entries(&self.theory.configuration, &self.theory.signature, &self.pool.expander.value(state))
    }

    fn bytes(&self) -> usize {
        self.configurations.bytes()
    }
}
