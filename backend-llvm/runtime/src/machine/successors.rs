//! Every successor of a configuration, for search. Configurations are known by their keys in a store that
//! threads share, and each thread has an [`Expander`] of its own.

use std::sync::Arc;

use kcore::builtin::World;
use kcore::matching::top_sort;
use kcore::value::{Codec, Full, Key, Store};
use kcore::{Diagnostic, Query, RuleId, SymbolId, Theory, Value};

use super::Machine;
use crate::{Code, Effort, Error, Goal, Interpreter};

/// The work of finding and storing a successor in quick code, in steps of a run.
const WORK_PER_SUCCESSOR: u64 = 8;

/// The configurations of one search. It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Configurations {
    interpreter: Interpreter,
    /// It holds only well-sorted values.
    store: Arc<Store>,
}

/// A [`Query`] as native code. It can be shared between threads.
#[derive(Clone)]
pub struct Matcher {
    theory: Arc<Theory>,
    code: Arc<Code>,
}

/// Why a question about a configuration has no answer.
#[derive(Debug)]
pub enum Obstacle {
    Error(Error),
    Full,
}

/// It belongs to the thread that made it. Its world is sealed.
pub struct Expander {
    machine: Machine,
    code: Arc<Code>,
    /// How much more work to do before asking for better code, and how much has been done since asking.
    patience: Option<u64>,
    work: u64,
    codec: Codec,
    top: SymbolId,
    /// Which argument of the top cell counts fresh values.
    counter: usize,
}

impl Interpreter {
    /// An empty store, which is [full](Obstacle::Full) at `limit` bytes.
    pub fn configurations(&self, limit: usize) -> Configurations {
        let cells = self.theory().configuration.cells.values().map(|cell| cell.symbol);
        Configurations { interpreter: self.clone(), store: Arc::new(Store::new(cells, limit)) }
    }

    pub fn matcher(&self, query: &Query) -> Result<Matcher, Error> {
        Ok(Matcher { theory: Arc::clone(self.theory()), code: self.code(Goal::Query(query), Effort::Quick)? })
    }
}

impl Configurations {
    /// How much memory they take.
    pub fn bytes(&self) -> usize {
        self.store.bytes()
    }

    pub fn expander(&self) -> Result<Expander, Error> {
        let machine = Machine::for_goal(self.interpreter.clone(), Goal::Successors, World::sealed())?;
        let (code, patience) = self.interpreter.best_code(Goal::Successors)?;
        let configuration = &self.interpreter.theory().configuration;
        let top = &configuration.cells[configuration.top];
        let counter = top.children.iter().position(|&child| child == configuration.counter);
        let counter = counter.expect("the counter is a child of the top cell");
        let codec = Codec::new(Arc::clone(&self.store));
        Ok(Expander { machine, code, patience, work: 0, codec, top: top.symbol, counter })
    }
}

impl Expander {
    /// Stores a configuration, or a call of the initializer. It is checked, and calls in it are evaluated.
    pub fn insert(&mut self, term: Value) -> Result<Key, Obstacle> {
        self.machine.world().replace_fresh(0);
        let mut configuration = self.machine.evaluate(term, top_sort(self.machine.interpreter.theory()))?;
        let fresh = self.machine.world().replace_fresh(0);
        if self.machine.world().has_drawn_at_random() {
            return Err(self.refuse_chance(RuleId::NONE));
        }
        if fresh > self.count(&configuration) {
            self.set_count(&mut configuration, fresh);
        }
        Ok(self.codec.encode(&configuration)?)
    }

    /// A configuration, or the sequence of values that is an answer.
    pub fn value(&mut self, key: Key) -> Value {
        self.codec.decode(key)
    }

    /// Reports each match of each rule of the best priority that applies.
    pub fn successors(&mut self, key: Key, mut report: impl FnMut(RuleId, Key)) -> Result<(), Obstacle> {
        if self.patience.is_some_and(|patience| self.work >= patience) {
            self.machine.interpreter.spend(std::mem::take(&mut self.work));
            (self.code, self.patience) = self.machine.interpreter.best_code(Goal::Successors)?;
        }
        let configuration = self.configuration(key)?;
        let fresh = self.count(&configuration);
        // SAFETY: the code finds the successors of this theory, and the configuration is well-sorted.
        let found = unsafe { self.machine.state.successors(&self.code, configuration, fresh) };
        let mut found = std::mem::take(found.map_err(Error::from)?);
        if self.machine.world().has_drawn_at_random() {
            let culprit = found.iter().find(|successor| successor.is_random);
            return Err(self.refuse_chance(culprit.map_or(RuleId::NONE, |successor| successor.rule)));
        }
        self.work += WORK_PER_SUCCESSOR * found.len() as u64;
        for mut successor in found.drain(..) {
            // The count of a definition that draws from the world is kept in the cell that others use.
            if successor.fresh != fresh {
                self.set_count(&mut successor.configuration, successor.fresh);
            }
            report(successor.rule, self.codec.encode(&successor.configuration)?);
        }
        Ok(())
    }

    /// Reports each way in which the configuration matches, as the sequence of the reported variables' values.
    pub fn matches(
        &mut self,
        key: Key,
        matcher: &Matcher,
        mut report: impl FnMut(Key),
    ) -> Result<(), Obstacle> {
        let configuration = self.configuration(key)?;
        for answer in self.machine.answers(matcher, configuration)? {
            report(self.codec.encode(&answer)?);
        }
        Ok(())
    }

    /// The key that all configurations have which differ from this one only in their count of fresh values.
    pub fn without_count(&mut self, key: Key) -> Result<Key, Obstacle> {
        let mut configuration = self.configuration(key)?;
        self.set_count(&mut configuration, 0);
        Ok(self.codec.encode(&configuration)?)
    }

    fn configuration(&mut self, key: Key) -> Result<Value, Error> {
        let value = Some(self.codec.decode(key)).filter(|value| value.head() == self.top);
        Ok(value.ok_or_else(|| Diagnostic::error("this is not the key of a configuration"))?)
    }

    fn count(&self, configuration: &Value) -> i64 {
        configuration.fields()[self.counter].fields()[0].as_small_int().unwrap_or(0)
    }

    fn set_count(&self, configuration: &mut Value, count: i64) {
        configuration.fields_mut()[self.counter].fields_mut()[0] = count.into();
    }

    fn refuse_chance(&mut self, rule: RuleId) -> Obstacle {
        *self.machine.world() = World::sealed();
        let mut error = World::refusal_of_chance();
        if rule != RuleId::NONE {
            error = error.label(self.machine.interpreter.theory().rules[rule].span, "this rule draws one");
        }
        Obstacle::Error(error.into())
    }
}

impl Machine {
    /// Whether the configuration matches in any way.
    pub fn is_match(&mut self, matcher: &Matcher) -> Result<bool, Error> {
        let configuration = self.configuration()?;
        Ok(!self.answers(matcher, configuration)?.is_empty())
    }

    /// `configuration` must be a well-sorted one.
    pub(super) fn answers(&mut self, matcher: &Matcher, configuration: Value) -> Result<Vec<Value>, Error> {
        if !Arc::ptr_eq(&matcher.theory, self.interpreter.theory()) {
            return Err(Diagnostic::error("this pattern is of another definition").into());
        }
        // SAFETY: the code is a query of this theory, and callers pass what a machine or its store held.
        Ok(unsafe { self.state.query(&matcher.code, configuration) }?)
    }
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Obstacle {
        Obstacle::Error(error)
    }
}

impl From<Full> for Obstacle {
    fn from(_: Full) -> Obstacle {
        Obstacle::Full
    }
}
