//! Compiled code against references: generated definitions against a naive interpreter, and the inlined
//! fast paths against the builtins.

mod agreement;
mod fast_paths;
mod generate;
mod reference;

use std::sync::Arc;

use kite_frontend::{Options, compile};
use kite_llvm::{CodeCache, Interpreter};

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
    Interpreter::new(compiled.theory, "test", Arc::new(NoCache))
}
