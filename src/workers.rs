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
    map_with(items, jobs, |(), item| work(item))
}

/// The same, where each thread keeps something from one item to the next.
pub fn map_with<'t, T: Sync, K: Default, R: Send>(
    items: &'t [T],
    jobs: NonZeroUsize,
    work: impl Fn(&mut K, &'t T) -> R + Sync,
) -> Result<Vec<R>, Diagnostic> {
    let next = AtomicUsize::new(0);
    let take = |kept: &mut K| {
        let index = next.fetch_add(1, Ordering::Relaxed);
        Some((index, work(kept, items.get(index)?)))
    };
    let mut results = thread::scope(|scope| {
        let worker = || {
            let mut kept = K::default();
            std::iter::from_fn(|| take(&mut kept)).collect::<Vec<_>>()
        };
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
