//! Finds files of state tests and blockchain tests, and runs them on several threads.

mod chain_test;
mod exceptions;
mod state_fixture;
mod state_test;

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;

use kcore::Diagnostic;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::json::Document;
use crate::{Difference, Engine, Evm, Fork};

/// What came of one file.
#[derive(Default)]
pub struct Findings {
    pub passed: usize,
    pub failures: Vec<Failure>,
    /// What is wrong with the file itself.
    pub faults: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct Failure {
    #[serde(serialize_with = "lossy")]
    pub file: PathBuf,
    pub test: String,
    pub fork: String,
    /// Which `data`, `gasLimit` and `value` a case of a state test picks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub indexes: Option<[usize; 3]>,
    pub reasons: Vec<String>,
    /// From the state that the file expects, if it gives one, to that which was reached.
    pub differences: Vec<Difference>,
    /// Why the rules gave no answer, if they did not.
    #[serde(skip)]
    pub error: Option<Diagnostic>,
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// The files that are named, and the `.json` files in the folders that are, each once. Hidden entries of a
/// folder are left out, since releases of fixtures keep their indexes in one.
pub fn files(paths: &[PathBuf]) -> Vec<PathBuf> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut pending: Vec<PathBuf> = paths.iter().rev().cloned().collect();
    while let Some(path) = pending.pop() {
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            continue;
        }
        match path.read_dir() {
            Ok(entries) => {
                let mut inside: Vec<_> =
                    entries.flatten().map(|entry| entry.path()).filter(|path| is_wanted(path)).collect();
                inside.sort();
                pending.extend(inside.into_iter().rev());
            }
            // Opening it as a file says what is wrong with it, if anything is.
            Err(_) => found.push(path),
        }
    }
    found
}

fn is_wanted(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden
        && (path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) || path.is_dir())
}

/// A file that does not read as state tests holds blockchain tests if one of its tests has blocks.
fn run_file(evm: &mut Evm, path: &Path, only: Option<&Fork>) -> Result<Findings, Diagnostic> {
    #[derive(Deserialize)]
    struct Marks {
        blocks: Option<IgnoredAny>,
    }
    let document = Document::open(path)?;
    let has_blocks = || {
        document
            .decode::<BTreeMap<String, Marks>>()
            .is_ok_and(|tests| tests.values().any(|test| test.blocks.is_some()))
    };
    match document.decode() {
        Ok(tests) => Ok(state_test::run(evm, path, &tests, only)),
        Err(_) if has_blocks() => Ok(chain_test::run(evm, path, &document.decode()?, only)),
        Err(fault) => Err(fault),
    }
}

pub enum Mode {
    Parallel {
        threads: NonZero<usize>,
    },
    /// One case after another, each writing its trace.
    Traced(Box<dyn Write>),
}

/// Runs the cases of one fork, or of all. `finished` is called as each file ends, and `report` is given the
/// findings in the order of `files`.
pub fn run(
    engine: &Engine,
    files: &[PathBuf],
    only: Option<&Fork>,
    mode: Mode,
    finished: impl Fn() + Sync,
    mut report: impl FnMut(Findings),
) -> Result<(), Diagnostic> {
    let next = AtomicUsize::new(0);
    let work = |trace, deliver: &mut dyn FnMut(usize, Findings)| {
        let mut evm = engine.start(trace)?;
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(file) = files.get(index) else { return Ok(()) };
            deliver(
                index,
                run_file(&mut evm, file, only)
                    .unwrap_or_else(|fault| Findings { faults: vec![fault], ..Findings::default() }),
            );
            finished();
        }
    };
    let threads = match mode {
        Mode::Traced(trace) => return work(Some(trace), &mut |_, findings| report(findings)),
        Mode::Parallel { threads } if threads.get().min(files.len()) == 1 => {
            return work(None, &mut |_, findings| report(findings));
        }
        Mode::Parallel { threads } => threads.get().min(files.len()),
    };
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let start = |sender: mpsc::Sender<_>| {
            thread::Builder::new()
                .spawn_scoped(scope, move || {
                    work(None, &mut |index, findings| _ = sender.send((index, findings)))
                })
                .map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))
        };
        let workers = std::iter::repeat_n(sender, threads).map(start).collect::<Result<Vec<_>, _>>()?;
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, findings) in receiver {
            early.insert(index, findings);
            while let Some(findings) = early.remove(&due) {
                report(findings);
                due += 1;
            }
        }
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
