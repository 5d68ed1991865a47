//! Shows proofs as they go, if standard error is a terminal, and stops them on Ctrl-C.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{HumanCount, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use kite::prove::{Counts, Watcher};
use kite::{Diagnostic, Report};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::watchdog::Watchdog;

pub const TICK: Duration = Duration::from_millis(100);

pub struct Progress {
    bars: MultiProgress,
    total: ProgressBar,
    running: Mutex<HashMap<String, ProgressBar>>,
    interrupted: Arc<AtomicBool>,
    watchdog: Watchdog,
}

impl Progress {
    pub fn new(timeout: Option<Duration>) -> Progress {
        let bars = MultiProgress::new();
        let total = bars.add(styled(ProgressBar::new(0), "{bar:30} {pos}/{len} {elapsed}"));
        let interrupted = Arc::<AtomicBool>::default();
        let watchdog = Watchdog::start(timeout, interrupted.clone());
        Progress { bars, total, running: Mutex::default(), interrupted, watchdog }
    }

    /// The first signal ends each proof with a verdict, and a second ends the process.
    pub fn stopping_on_signals(self) -> Result<Progress, Report> {
        catch_signals(&self.interrupted).map(|()| self)
    }

    /// Takes the bars off the screen while `print` writes.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bars.suspend(print)
    }

    fn running(&self) -> MutexGuard<'_, HashMap<String, ProgressBar>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The first signal sets the flag, and a second ends the process.
pub fn catch_signals(interrupted: &Arc<AtomicBool>) -> Result<(), Report> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, interrupted.clone())
            .and_then(|_| flag::register(signal, interrupted.clone()))
            .map_err(|error| Diagnostic::error(format!("cannot handle signals: {error}")))?;
    }
    Ok(())
}

pub fn styled(bar: ProgressBar, template: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

impl Watcher for Progress {
    fn planned(&self, attempts: usize) {
        self.total.inc_length(attempts as u64);
    }

    fn advanced(&self, claim: &str, counts: &Counts) {
        self.watchdog.running(claim);
        if self.bars.is_hidden() {
            return;
        }
        let mut running = self.running();
        let bar = running.entry(claim.to_owned()).or_insert_with(|| {
            let bar = styled(ProgressBar::new_spinner(), "{spinner} {prefix} {elapsed} {wide_msg:.dim}");
            let bar = self.bars.insert_before(&self.total, bar.with_prefix(claim.to_owned()));
            bar.enable_steady_tick(TICK);
            bar
        });
        if counts.steps > 0 {
            let [steps, branches, open] = [counts.steps, counts.branches, counts.open].map(HumanCount);
            bar.set_message(format!("{steps} steps, {branches} branches, {open} open"));
        }
        self.total.tick();
    }

    fn finished(&self, claim: &str) {
        self.watchdog.finished(claim);
        self.running().remove(claim);
        self.total.inc(1);
    }

    fn interrupt(&self) -> Option<Arc<AtomicBool>> {
        Some(self.interrupted.clone())
    }
}
