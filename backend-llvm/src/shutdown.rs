//! Lets a process end while another of its threads is compiling. LLVM's static data is destroyed at exit, so exit first
//! waits for the units that have been started, and no more start.

use std::sync::{Once, PoisonError, RwLock};

static COMPILING: RwLock<()> = RwLock::new(());

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> i32;
}

extern "C" fn stop_compiling() {
    std::mem::forget(COMPILING.write());
}

pub fn uninterrupted<T>(compile: impl FnOnce() -> T) -> T {
    static REGISTERED: Once = Once::new();
    let _compiling = COMPILING.read().unwrap_or_else(PoisonError::into_inner);
    let result = compile();
    // Handlers run last first, and LLVM has registered its own by now.
    REGISTERED.call_once(|| _ = atexit(stop_compiling));
    result
}
