//! Compiled code against references: generated definitions against a naive interpreter, and the inlined
//! fast paths against the builtins.

mod agreement;
mod bytecode;
mod fast_paths;
mod generate;
mod programs;
mod reference;
mod successors;

use std::sync::Arc;

use kcore::value::Heap;
use kite_frontend::{Options, compile};
use kite_llvm::{CodeCache, Compiler, Interpreter};

struct NoCache;

impl CodeCache for NoCache {
    fn get(&self, _: &str) -> Option<Vec<u8>> {
        None
    }

    fn put(&self, _: &str, _: &[u8]) {}
}

/// `source` has the module `TEST`.
fn interpreter(source: &str) -> Interpreter {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.k");
    std::fs::write(&path, source).unwrap();
    let compilation = compile(&path, &Options::default(), None);
    let Some(compiled) = compilation.compiled else {
        let error = compilation.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).unwrap();
        panic!(
            "{source}\n{error:?}\n{:?}",
            error.labels.first().and_then(|label| source.get(label.span.range()))
        );
    };
    Compiler::new(compiled.theory, "test", Arc::new(NoCache)).interpreter()
}

/// `KITE_SEEDS` can name others.
fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    std::env::var("KITE_SEEDS").map_or(usual, |seeds| {
        let (from, to) = seeds.split_once("..").unwrap();
        from.parse().unwrap()..to.parse().unwrap()
    })
}

/// How many cells of each size this thread's heap has free.
fn free_cells() -> Vec<usize> {
    // SAFETY: the heap is this thread's, and each free cell starts with the link to the next.
    let next = |cell: &*mut u8| Some(unsafe { cell.cast::<*mut u8>().read() }).filter(|next| !next.is_null());
    // SAFETY: the heap is this thread's.
    let lists = unsafe { (*Heap::current()).free };
    lists
        .iter()
        .map(|&first| std::iter::successors(Some(first).filter(|cell| !cell.is_null()), next).count())
        .collect()
}
