//! A theory with its native code, which is compiled when first needed and shared by all its machines.
//!
//! A run starts on code that is quick to compile. Optimised code is compiled, and cached, once enough work
//! has been done to suggest that it will pay.

use std::convert::identity;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use kcore::builtin::World;
use kcore::{SortId, Theory, Value};
use rustc_hash::FxHashMap;

use crate::specialised::{Library, Loaded};
use crate::{
    Clock, Code, Digest, Effort, Error, Goal, Machine, Observation, Specialising, Stepping, Supply, digest,
};

/// The steps and calls to make in quick code, for each byte of it. That takes about a tenth of the time
/// that optimising does.
const WORK_PER_BYTE: u64 = 4;

/// What a run starts from.
pub enum Start {
    /// One for each configuration variable.
    Arguments(Vec<Value>),
    Configuration(Value),
}

/// It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Interpreter(Arc<Shared>);

struct Shared {
    theory: Arc<Theory>,
    supply: Box<dyn Supply>,
    /// `None` for code that the supply did not have at hand.
    loaded: Mutex<FxHashMap<String, Option<Arc<Code>>>>,
    /// Held while quick code, or optimised code, is being compiled.
    compiling: [Mutex<()>; 2],
    spent: AtomicU64,
    specialising: OnceLock<Specialising>,
    library: Library,
}

impl Interpreter {
    /// # Safety
    ///
    /// Each image of `supply` was compiled from `theory` for the goal that it is asked for, by this build of Kite.
    pub unsafe fn new(theory: Arc<Theory>, supply: Box<dyn Supply>) -> Interpreter {
        Interpreter(Arc::new(Shared {
            theory,
            supply,
            loaded: Mutex::default(),
            compiling: Default::default(),
            spent: AtomicU64::new(0),
            specialising: OnceLock::new(),
            library: Library::default(),
        }))
    }

    pub fn theory(&self) -> &Arc<Theory> {
        &self.0.theory
    }

    /// A machine in the initial configuration. There is one argument for each configuration variable, in
    /// which calls are still to be evaluated.
    pub fn start(&self, arguments: Vec<Value>, world: World) -> Result<Machine, Error> {
        Machine::without_configuration(self.clone(), world)?.begin(Start::Arguments(arguments), identity)
    }

    /// A machine whose arguments become immortal. The run is faster, since it does not count references to the
    /// program, and their memory is never freed.
    pub fn start_once(&self, start: Start, world: World) -> Result<Machine, Error> {
        Machine::without_configuration(self.clone(), world)?.begin(start, Value::freeze)
    }

    /// A machine that keeps an [observation](Machine::observation) of all its rules, even those that make its first
    /// configuration.
    pub fn start_observed(&self, start: Start, world: World, is_timed: bool) -> Result<Machine, Error> {
        let clock = is_timed.then(|| Clock::new(self.theory()));
        let observation = Observation { clock, ..Observation::new(self.theory()) };
        Machine::observed(self.clone(), world, observation)?.begin(start, identity)
    }

    /// A machine in any configuration, which is checked as by [`Machine::set_configuration`].
    pub fn resume(&self, configuration: Value, world: World) -> Result<Machine, Error> {
        Machine::without_configuration(self.clone(), world)?
            .begin(Start::Configuration(configuration), identity)
    }

    /// Does [`Machine::evaluate`] with no configuration at hand.
    pub fn evaluate(&self, term: Value, sort: SortId, world: World) -> Result<Value, Error> {
        Machine::without_configuration(self.clone(), world)?.evaluate(term, sort)
    }

    /// Has every machine use optimised code from its first step, however long that takes to compile.
    pub fn always_optimise(&self) {
        self.spend(u64::MAX);
    }

    /// Says when code is specialised to a program. Only the first call counts, and only before any run.
    pub fn specialise(&self, specialising: Specialising) {
        if *self.0.specialising.get_or_init(|| specialising) == Specialising::Always {
            self.always_optimise();
        }
    }

    /// How much specialised code has been loaded.
    pub fn specialised_bytes(&self) -> usize {
        self.0.library.bytes()
    }

    pub(crate) fn specialising(&self) -> Specialising {
        *self.0.specialising.get_or_init(Specialising::default)
    }

    pub(crate) fn supply(&self) -> &dyn Supply {
        &*self.0.supply
    }

    /// The latest code for `subject`. `general` is this interpreter's fused code.
    pub(crate) fn specialised_to(&self, general: &Code, subject: Digest) -> Option<Arc<Loaded>> {
        // SAFETY: whoever made the interpreter vouched for its supply, and it keeps its code.
        unsafe { self.0.library.find(self.supply(), &self.theory().signature, general, subject) }
    }

    /// Records steps or calls made in quick code.
    pub(crate) fn spend(&self, work: u64) {
        self.0.spent.update(Relaxed, Relaxed, |spent| spent.saturating_add(work));
    }

    /// Quick code, with how much more work to do in it; or optimised code, if that is at hand, or is due and no other
    /// thread is making any.
    pub(crate) fn best_code(&self, goal: Goal) -> Result<(Arc<Code>, Option<u64>), Error> {
        let spent = self.0.spent.load(Relaxed);
        if let Some(code) = self.load(goal, Effort::Optimised, false)? {
            return Ok((code, None));
        }
        if spent < u64::MAX {
            let unfused =
                if let Goal::Steps(Stepping::Fused) = goal { Goal::Steps(Stepping::Counted) } else { goal };
            let quick = self.code(unfused, Effort::Quick)?;
            let is_busy = self.0.compiling[1].try_lock().is_err();
            let patience =
                (quick.size() as u64 * WORK_PER_BYTE).saturating_sub(if is_busy { 0 } else { spent });
            if patience > 0 {
                return Ok((quick, Some(patience)));
            }
        }
        Ok((self.code(goal, Effort::Optimised)?, None))
    }

    pub(crate) fn code(&self, goal: Goal, effort: Effort) -> Result<Arc<Code>, Error> {
        Ok(self.load(goal, effort, true)?.expect("what is missing is compiled"))
    }

    fn load(&self, goal: Goal, effort: Effort, may_compile: bool) -> Result<Option<Arc<Code>>, Error> {
        let Shared { supply, loaded, compiling, .. } = &*self.0;
        let key = digest(&(goal, effort));
        let loaded = || loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let known = || loaded().get(&key).filter(|code| code.is_some() || !may_compile).cloned();
        if let Some(code) = known() {
            return Ok(code);
        }
        let _turn = may_compile.then(|| compiling[usize::from(matches!(effort, Effort::Optimised))].lock());
        if let Some(code) = known() {
            return Ok(code);
        }
        let image = match supply.find(goal, effort) {
            Some(image) => image,
            None if may_compile => supply.make(goal, effort)?,
            None => return Ok(loaded().entry(key).or_default().clone()),
        };
        // SAFETY: whoever made the interpreter vouched for its supply.
        let code = Arc::new(unsafe { Code::load(image) }?);
        Ok(Some(loaded().entry(key).or_default().get_or_insert(code).clone()))
    }
}
