//! A theory with its native code, which is compiled when first needed and shared by all its machines.

use std::sync::{Arc, Mutex, PoisonError};

use kcore::builtin::World;
use kcore::{Theory, Value};
use kite_runtime::{Code, CodeCache, Image};
use rustc_hash::FxHashMap;

use crate::compile::{self, Goal, Translation};
use crate::emit::Effort;
use crate::{Error, Machine};

/// It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Interpreter(Arc<Shared>);

struct Shared {
    theory: Arc<Theory>,
    key: String,
    cache: Arc<dyn CodeCache>,
    loaded: Mutex<FxHashMap<String, Arc<Code>>>,
}

impl Interpreter {
    /// `key` must identify `theory` among all that share `cache`, which must be this build's own.
    pub fn new(theory: Arc<Theory>, key: &str, cache: Arc<dyn CodeCache>) -> Interpreter {
        Interpreter(Arc::new(Shared { theory, key: key.to_owned(), cache, loaded: Mutex::default() }))
    }

    pub fn theory(&self) -> &Arc<Theory> {
        &self.0.theory
    }

    /// A machine in the initial configuration. There is one argument for each configuration variable, in
    /// which calls are still to be evaluated.
    pub fn start(&self, arguments: Vec<Value>, world: World) -> Result<Machine, Error> {
        Machine::new(self.clone(), arguments, world, |argument| argument)
    }

    /// Like [`Interpreter::start`], but the arguments become immortal. The run is faster, since it does not
    /// count references to the program, and their memory is never freed.
    pub fn start_once(&self, arguments: Vec<Value>, world: World) -> Result<Machine, Error> {
        Machine::new(self.clone(), arguments, world, Value::freeze)
    }

    pub(crate) fn code(&self, goal: Goal, effort: Effort) -> Result<Arc<Code>, Error> {
        let Shared { theory, key, cache, loaded } = &*self.0;
        let key = compile::digest(&(key, goal, effort));
        let mut loaded = loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(code) = loaded.get(&key) {
            return Ok(Arc::clone(code));
        }
        let image: Image = match compile::lookup(&**cache, &key) {
            Some(image) => image,
            None => {
                compile::remember(&**cache, &key, Translation::new(theory, goal)?.compile(effort, &**cache))
            }
        };
        // SAFETY: the image has just been compiled from the theory, or was cached under its key.
        let code = Arc::new(unsafe { Code::load(image, &theory.signature) }?);
        loaded.insert(key, Arc::clone(&code));
        Ok(code)
    }
}
