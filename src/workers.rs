//! Runs independent jobs on a few threads.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use kcore::Diagnostic;

/// The terms of a result are trees, which are compared, encoded and dropped by recursion.
const STACK_SIZE: usize = 1 << 30;

/// The result of `work` on each item, in order. Items are also begun in order.
pub fn map<'t, T: Sync, R: Send>(
    items: &'t [T],
    jobs: NonZeroUsize,
    work: impl Fn(&'t T) -> R + Sync,
) -> Result<Vec<R>, Diagnostic> {
    let next = AtomicUsize::new(0);
    let take = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        Some((index, work(items.get(index)?)))
    };
    let mut results = thread::scope(|scope| {
        let worker = || std::iter::from_fn(take).collect::<Vec<_>>();
        let spawn = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, worker);
        let threads: Result<Vec<_>, _> = (0..jobs.get().min(items.len())).map(spawn).collect();
        let threads =
            threads.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        let joined = threads.into_iter().map(|thread| thread.join());
        Ok::<Vec<_>, Diagnostic>(
            joined.flat_map(|results| results.unwrap_or_else(|cause| panic::resume_unwind(cause))).collect(),
        )
    })?;
    results.sort_by_key(|&(index, _)| index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
