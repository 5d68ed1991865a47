//! Stops Z3 on the clock and on an interrupt, since it does not count all of its work.

use std::rc::Rc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use z3::{Context, ContextHandle};

use crate::condition::Limits;

pub(super) const POLL: Duration = Duration::from_millis(20);

/// How much processor time one attempt may take for each unit of its resources. This is several times what Z3 needs.
const PATIENCE: Duration = Duration::from_micros(2);
const LEAST_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    /// Until the clock shows this.
    Watching(Duration),
    Fired,
}

/// The processor time of one thread, which the machine's load does not change.
#[derive(Clone, Copy)]
struct Clock(libc::clockid_t);

impl Clock {
    fn of_this_thread() -> Clock {
        let mut id = libc::CLOCK_MONOTONIC;
        // SAFETY: the thread is running, and `id` can be written to.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &raw mut id) };
        Clock(id)
    }

    fn read(self) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` can be written to, and a clock that is gone is only an error.
        unsafe { libc::clock_gettime(self.0, &raw mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }
}

pub(super) struct Watchdog {
    clock: Clock,
    limits: Limits,
    state: Arc<Mutex<State>>,
    /// The thread ends when the sender is dropped. There is none if the system refused it.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
    _context: Rc<Context>,
}

impl Watchdog {
    /// For the Z3 context of this thread.
    pub fn new(limits: &Limits) -> Watchdog {
        let context = Rc::new(Context::thread_local());
        // SAFETY: the context stays at its address until the watchdog is dropped, and `drop` first joins the
        // only thread that has the handle.
        let handle = unsafe { &*Rc::as_ptr(&context) }.handle();
        let (state, (alive, ended)) = (Arc::new(Mutex::new(State::Idle)), mpsc::channel());
        let (shared, own_limits, clock) = (state.clone(), limits.clone(), Clock::of_this_thread());
        let thread = thread::Builder::new().stack_size(1 << 18).spawn(move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                inspect(&shared, &own_limits, clock, &handle);
            }
        });
        let thread = thread.ok().map(|thread| (alive, thread));
        Watchdog { clock, limits: limits.clone(), state, thread, _context: context }
    }

    /// `None` if the work was stopped, or could not start.
    pub fn watch<T>(&self, resources: u32, work: impl FnOnce() -> T) -> Option<T> {
        if self.thread.is_none() || self.limits.are_exceeded() {
            return None;
        }
        let patience = (PATIENCE * resources).max(LEAST_PATIENCE);
        *lock(&self.state) = State::Watching(self.clock.read() + patience);
        let result = work();
        if std::mem::replace(&mut *lock(&self.state), State::Idle) != State::Fired {
            return Some(result);
        }
        // The context stays cancelled until a check begins.
        super::incremental_solver(self.limits.resources).check();
        None
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It interrupts again and again, because Z3 forgets an interrupt that comes before its check.
fn inspect(state: &Mutex<State>, limits: &Limits, clock: Clock, handle: &ContextHandle) {
    let mut state = lock(state);
    match *state {
        State::Idle => {}
        State::Watching(end) if clock.read() < end && !limits.are_exceeded() => {}
        _ => {
            *state = State::Fired;
            handle.interrupt();
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.thread.take() {
            drop(alive);
            thread.join().ok();
        }
    }
}
