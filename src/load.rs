//! Gets a compiled definition from the cache if its files are unchanged, and else from the frontend.

use std::fmt::Debug;
use std::fs;
use std::path::{self, Path};
use std::sync::Arc;

use kcore::{Diagnostic, FileId, Sources};
use kite_frontend::{Compilation, Compiled, EVM, Input};
use kite_llvm::{CodeCache, Compiler};
use serde::{Deserialize, Serialize};

use crate::{Cache, Report};

#[derive(Serialize, Deserialize)]
pub struct Loaded {
    pub sources: Sources,
    inputs: Vec<Input>,
    pub warnings: Vec<Diagnostic>,
    pub compiled: Compiled,
    /// A hash of the theory, under which its native code is cached.
    pub theory_key: String,
}

/// What `compile` gives. It must depend only on `settings` and on the files that it reads, from `paths` on.
pub fn load(
    paths: &[&Path],
    settings: impl Debug,
    cache: &Cache,
    compile: impl FnOnce() -> Compilation,
) -> Result<Loaded, Report> {
    // The built-in EVM is the same from every working folder.
    let absolute = |path: &Path| path::absolute(path).ok().filter(|_| path != EVM);
    let places: Vec<_> = paths.iter().map(|path| (absolute(path), path)).collect();
    let key = format!("definition {:?}", (places, settings));
    let cached = cache.get(&key).and_then(|bytes| postcard::from_bytes(&bytes).ok());
    if let Some(loaded) = cached.filter(Loaded::is_current) {
        return Ok(loaded);
    }
    let loaded = Loaded::new(compile())?;
    cache.put(&key, &encode(&loaded)?);
    Ok(loaded)
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>, Diagnostic> {
    postcard::to_stdvec(value)
        .map_err(|error| Diagnostic::error(format!("cannot encode the definition: {error}")))
}

impl Loaded {
    pub fn new(
        Compilation { sources, inputs, diagnostics, compiled }: Compilation,
    ) -> Result<Loaded, Report> {
        let Some(compiled) = compiled else { return Err(Report { diagnostics, sources }) };
        let theory_key = blake3::hash(&encode(&compiled.theory)?).to_string();
        Ok(Loaded { sources, inputs, warnings: diagnostics, compiled, theory_key })
    }

    pub fn compiler(&self, cache: Arc<Cache>) -> Compiler {
        Compiler::new(self.compiled.theory.clone(), &self.theory_key, cache)
    }

    /// Whether `file` was read from a path, and is not built in.
    pub fn is_on_disk(&self, file: FileId) -> bool {
        self.inputs.iter().any(|input| input.file == Some(file))
    }

    /// Whether each file that was read has the same text, and each that was looked for is still missing.
    fn is_current(&self) -> bool {
        self.inputs.iter().all(|Input { path, file }| match file {
            Some(file) => holds(path, self.sources[*file].text.as_bytes()),
            None => !path.is_file(),
        })
    }
}

/// Whether the file at `path` has this text. A pipe never does, since looking would use its text up.
fn holds(path: &Path, text: &[u8]) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == text.len() as u64)
        && fs::read(path).is_ok_and(|bytes| bytes == text)
}
