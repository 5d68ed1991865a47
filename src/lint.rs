//! Gathers the lints of a definition, and keeps in the cache what saves work on the next check.

use kcore::{Diagnostic, Span};
use kite_llvm::CodeCache;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Cache;
use crate::load::Loaded;

/// Those of the frontend, and those that need the solver.
pub fn findings(loaded: &Loaded, cache: &Cache) -> Vec<Diagnostic> {
    let key = format!("lints {}", loaded.theory_key);
    let solved = get(cache, &key).unwrap_or_else(|| {
        let solved = solve(loaded, cache);
        put(cache, &key, &solved);
        solved
    });
    [solved, loaded.compiled.lints.clone()].concat()
}

fn solve(loaded: &Loaded, cache: &Cache) -> Vec<Diagnostic> {
    // The rules that strictness and cells give have the places of their declarations.
    let is_written = |span: Span| {
        loaded.is_on_disk(span.file) && loaded.sources[span.file].text[span.range()].starts_with("rule")
    };
    let (theory, names) = (&loaded.compiled.theory, loaded.sources.values().map(|source| &source.name));
    let key = format!("lints by rule {:?} {}", names.collect::<Vec<_>>(), theory.signature.symbols.len());
    let mut memory = get(cache, &key).unwrap_or_default();
    let findings = kite_symbolic::lint::lint(theory, &is_written, &mut memory);
    put(cache, &key, &memory);
    findings
}

fn get<T: DeserializeOwned>(cache: &Cache, key: &str) -> Option<T> {
    postcard::from_bytes(&cache.get(key)?).ok()
}

fn put(cache: &Cache, key: &str, value: &impl Serialize) {
    if let Ok(bytes) = postcard::to_stdvec(value) {
        cache.put(key, &bytes);
    }
}
