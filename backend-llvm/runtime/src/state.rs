//! One configuration, and the way into and out of the code that works on it.
//!
//! Generated code runs on a stack of its own, large enough for deep recursion. A failure abandons that
//! stack instead of unwinding it, so a call that succeeds pays nothing for the chance of one.

use std::sync::Arc;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use kcore::builtin::{Context, Undefined, World};
use kcore::value::Heap;
use kcore::{RuleId, Signature, SymbolId, Theory, Value};

use crate::specialised::Watcher;
use crate::store::Store;
use crate::successors::{Successor, Successors};
use crate::{Cause, Code, Entry, Failure, Observation, Register, Schedule, Upgrade};

/// Only the pages that a run touches take up memory.
const STACK_BYTES: usize = 1 << 30;
/// What is left for builtins when recursion is refused.
const STACK_RESERVE: usize = 4 << 20;

/// Why stepping stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// No rule applies.
    Finished,
    /// The run can go on.
    OutOfFuel,
}

/// What the runtime's routines work with.
pub(crate) struct Host {
    pub theory: Arc<Theory>,
    /// The code with the layout, and with the equations of `anywhere` symbols.
    pub code: Arc<Code>,
    pub store: Store,
    pub answers: Vec<Value>,
    pub upgrade: Option<Upgrade>,
    pub watcher: Option<Watcher>,
    pub observation: Option<Observation>,
    pub successors: Successors,
    pub world: World,
    /// The way out, while generated code runs.
    escape: *const Yielder<(), Failure>,
}

/// A configuration in the layout of some code. It belongs to the thread that made it.
pub struct State {
    host: Box<Host>,
    stack: DefaultStack,
    /// After a failure, the places hold values that may have been freed.
    failure: Option<Failure>,
}

type Function = unsafe extern "C" fn(*mut u64, *mut Value) -> u64;

impl State {
    /// A state that holds nothing until a configuration is set.
    pub fn new(theory: Arc<Theory>, code: Arc<Code>, world: World) -> std::io::Result<State> {
        let (mut store, stack) = (Store::new(&code.layout), DefaultStack::new(STACK_BYTES)?);
        *store.register(Register::Heap) = Heap::current() as u64;
        *store.register(Register::RecursionLimit) = (stack.limit().get() + STACK_RESERVE) as u64;
        let host = Box::new(Host {
            theory,
            code,
            store,
            answers: Vec::new(),
            successors: Successors::default(),
            upgrade: None,
            watcher: None,
            observation: None,
            world,
            escape: std::ptr::null(),
        });
        Ok(State { host, stack, failure: None })
    }

    pub fn world(&mut self) -> &mut World {
        &mut self.host.world
    }

    pub fn upgrade(&mut self) -> &mut Option<Upgrade> {
        &mut self.host.upgrade
    }

    /// Has the fused code that is about to run look for specialised code.
    pub(crate) fn watch(&mut self, make: impl FnOnce() -> Watcher) {
        self.host.watcher.get_or_insert_with(make).begin(&mut self.host.store);
    }

    /// Tells the watcher that no rule applies.
    pub(crate) fn end_watch(&mut self) {
        self.host.watcher.iter_mut().for_each(Watcher::end);
    }

    /// Where observed code records its rules.
    pub fn observation(&mut self) -> &mut Option<Observation> {
        &mut self.host.observation
    }

    fn check(&self) -> Result<(), Failure> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Whether the focus has other entries beside it, so that only code that counts steps can run.
    pub fn is_crowded(&mut self) -> bool {
        self.failure.is_none()
            && self.host.code.layout.focus().is_some_and(|focus| !self.host.store.others(focus).is_empty())
    }

    /// A snapshot, which shares its parts with the state.
    pub fn configuration(&mut self) -> Result<Value, Failure> {
        self.check()?;
        let (store, layout) = (&mut self.host.store, &self.host.code.layout);
        let configuration = store.take(layout, &layout.root);
        store.put(layout, &layout.root, configuration.clone());
        Ok(configuration)
    }

    /// The content of a leaf cell that occurs exactly once.
    pub fn cell(&mut self, leaf: SymbolId) -> Result<Option<Value>, Failure> {
        self.check()?;
        let (store, layout) = (&mut self.host.store, &self.host.code.layout);
        Ok(layout.root.content(leaf).map(|place| {
            let content = store.take(layout, place);
            store.put(layout, place, content.clone());
            content
        }))
    }

    /// Replaces the content of a leaf cell that occurs exactly once, and says whether `leaf` is one.
    ///
    /// # Safety
    ///
    /// `content` is a well-sorted value of the sort that the cell holds.
    pub unsafe fn set_cell(&mut self, leaf: SymbolId, content: Value) -> Result<bool, Failure> {
        self.check()?;
        let (store, layout) = (&mut self.host.store, &self.host.code.layout);
        store.schedule.forget();
        Ok(layout.root.content(leaf).map(|place| store.put(layout, place, content)).is_some())
    }

    /// It goes with the latest [`State::configuration`], if no step has been taken since.
    pub fn schedule(&self) -> Schedule {
        self.host.store.schedule.clone()
    }

    /// This also recovers from a failure, though what the state held then is never freed.
    ///
    /// # Safety
    ///
    /// `configuration` is a well-sorted value of the top cell's sort.
    pub unsafe fn set_configuration(&mut self, configuration: Value) {
        // SAFETY: the caller vouches for the configuration, and a new schedule goes with any.
        unsafe { self.resume(configuration, Schedule::default()) }
    }

    /// Like [`State::set_configuration`], but threads go on taking turns as they did.
    ///
    /// # Safety
    ///
    /// The same, and `schedule` goes with `configuration`.
    pub unsafe fn resume(&mut self, configuration: Value, schedule: Schedule) {
        let (store, layout) = (&mut self.host.store, &self.host.code.layout);
        if self.failure.take().is_some() {
            let kept = [Register::Heap, Register::RecursionLimit]
                .map(|register| (register, *store.register(register)));
            *store = Store::new(layout);
            kept.into_iter().for_each(|(register, word)| *store.register(register) = word);
        }
        store.take(layout, &layout.root);
        store.schedule = schedule;
        store.put(layout, &layout.root, configuration);
    }

    /// Steps until no rule applies or, in code that counts steps, `fuel` runs out. It must not start at 0.
    ///
    /// # Safety
    ///
    /// `code` steps this state's theory, and counts steps if the state is crowded. A configuration has been set.
    pub unsafe fn run(&mut self, code: &Code, fuel: &mut u64) -> Result<Stop, Failure> {
        self.check()?;
        *self.host.store.register(Register::Fuel) = *fuel;
        // SAFETY: the caller vouches for the code and the state.
        let stop = self.enter(|host| unsafe { host.call(code, Entry::Run, Vec::new()) });
        self.failure = stop.as_ref().err().cloned();
        *fuel = *self.host.store.register(Register::Fuel);
        Ok(if stop? == Stop::Finished as u64 { Stop::Finished } else { Stop::OutOfFuel })
    }

    /// Evaluates a builtin, or a symbol that `code` can call.
    ///
    /// # Safety
    ///
    /// `code` is of this state's theory, and the arguments are well-sorted values of the symbol's sorts.
    pub unsafe fn call(
        &mut self,
        code: &Code,
        symbol: SymbolId,
        mut arguments: Vec<Value>,
    ) -> Result<Value, Failure> {
        self.enter(|host| match host.theory.signature.symbols[symbol].hook() {
            Some(_) => host.builtin(symbol, RuleId::NONE, &mut arguments),
            // SAFETY: the caller vouches for the arguments, and the code gives up its result.
            None => unsafe { Value::from_raw(host.call(code, Entry::Call(symbol), arguments)) },
        })
    }

    /// The answers to the query that `code` was compiled from, each as a sequence.
    ///
    /// # Safety
    ///
    /// `code` is a query of this state's theory, and `configuration` is a well-sorted one.
    pub unsafe fn query(&mut self, code: &Code, configuration: Value) -> Result<Vec<Value>, Failure> {
        self.host.answers.clear();
        // SAFETY: the caller vouches for the code and the configuration.
        self.enter(|host| unsafe { host.call(code, Entry::Query, vec![configuration]) })?;
        Ok(std::mem::take(&mut self.host.answers))
    }

    /// Every step that `configuration` can take, each making its fresh values from `fresh` on.
    ///
    /// # Safety
    ///
    /// `code` finds the successors of this state's theory, and `configuration` is a well-sorted one.
    pub unsafe fn successors(
        &mut self,
        code: &Code,
        configuration: Value,
        fresh: i64,
    ) -> Result<&mut Vec<Successor>, Failure> {
        self.host.successors.found.clear();
        self.host.successors.fresh = fresh;
        self.host.world.replace_fresh(fresh);
        // SAFETY: the caller vouches for the code and the configuration.
        self.enter(|host| unsafe { host.call(code, Entry::Query, vec![configuration]) })?;
        Ok(&mut self.host.successors.found)
    }

    fn enter<T: 'static>(&mut self, body: impl FnOnce(&mut Host) -> T) -> Result<T, Failure> {
        let host = &mut *self.host;
        *host.store.register(Register::Caller) = RuleId::NONE.0.into();
        let start = |escape: &Yielder<(), Failure>, ()| {
            host.escape = escape;
            body(host)
        };
        // SAFETY: the coroutine ends, or is discarded, before what it borrows does.
        let mut coroutine = unsafe { Coroutine::with_stack_unchecked(&mut self.stack, start) };
        let outcome = match coroutine.resume(()) {
            CoroutineResult::Return(result) => Ok(result),
            CoroutineResult::Yield(failure) => {
                // SAFETY: the frames that are abandoned own only values and buffers, which are leaked.
                unsafe { coroutine.force_reset() };
                Err(failure)
            }
        };
        drop(coroutine);
        self.host.observation.iter_mut().for_each(Observation::pause);
        outcome
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if self.failure.is_none() {
            self.host.store.take(&self.host.code.layout, &self.host.code.layout.root);
        }
    }
}

impl Host {
    /// # Safety
    ///
    /// This runs on the state's own stack, `code` is of its theory, and the arguments suit the entry.
    unsafe fn call(&mut self, code: &Code, entry: Entry, arguments: Vec<Value>) -> u64 {
        let address = code.entry(entry).expect("code is asked only for entries that it was compiled with");
        let mut arguments: Vec<u64> = arguments.into_iter().map(Value::into_raw).collect();
        let (words, host) = (self.store.words.cast::<u64>(), std::ptr::from_mut(self));
        // SAFETY: every entry has this type. The routines reach the host only through the register.
        unsafe {
            let outer = words.add(Register::Host.offset()).replace(host as u64);
            let result =
                std::mem::transmute::<*const u8, Function>(address)(words, arguments.as_mut_ptr().cast());
            words.add(Register::Host.offset()).write(outer);
            result
        }
    }

    #[inline]
    pub fn builtin(&mut self, symbol: SymbolId, rule: RuleId, arguments: &mut [Value]) -> Value {
        let hook = self.theory.signature.symbols[symbol].hook().expect("only a builtin is called as one");
        // A definition can hook a function of any sort, and generated code relies on sorts.
        let result = hook.call(self, symbol, arguments).and_then(|result| {
            let signature = &self.theory.signature;
            let fits = signature.admits(signature.symbols[symbol].sort, result.head());
            if fits { Ok(result) } else { Err(Undefined::IllSortedResult) }
        });
        result.unwrap_or_else(|reason| {
            self.fail(Failure {
                call: Value::node(symbol, arguments.iter().cloned()),
                cause: Cause::Undefined(reason),
                rule,
            })
        })
    }

    #[cold]
    pub fn fail(&mut self, failure: Failure) -> ! {
        // SAFETY: a host is only reached inside `enter`, whose yielder lives as long.
        unsafe { &*self.escape }.suspend(failure);
        unreachable!("a failed run is never resumed")
    }
}

impl Context for Host {
    fn signature(&self) -> &Signature {
        &self.theory.signature
    }

    fn world(&mut self) -> &mut World {
        &mut self.world
    }

    fn apply(&mut self, symbol: SymbolId, arguments: Vec<Value>) -> Option<Value> {
        let code = Arc::clone(&self.code);
        if !code.has(Entry::Call(symbol)) {
            return Some(Value::node(symbol, arguments));
        }
        // SAFETY: builtins run on the state's stack, and rebuild a node from arguments of its sorts.
        Some(unsafe { Value::from_raw(self.call(&code, Entry::Call(symbol), arguments)) })
    }
}
