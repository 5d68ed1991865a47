//! Gets a compiled definition from the cache if its files are unchanged, and else from the frontend.

use std::fs;
use std::path::{self, Path};

use kcore::{Diagnostic, Sources};
use kite_frontend::{Compilation, Compiled, Input, Options};
use kite_llvm::CodeCache;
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

pub fn load(path: &Path, options: &Options, pattern: Option<&str>, cache: &Cache) -> Result<Loaded, Report> {
    let key = format!("definition {:?}", (path::absolute(path).ok(), path, options, pattern));
    let cached = cache.get(&key).and_then(|bytes| postcard::from_bytes(&bytes).ok());
    if let Some(loaded) = cached.filter(Loaded::is_current) {
        return Ok(loaded);
    }
    let Compilation { sources, inputs, diagnostics, compiled } =
        kite_frontend::compile(path, options, pattern);
    let Some(compiled) = compiled else { return Err(Report { diagnostics, sources }) };
    let theory_key = blake3::hash(&encode(&compiled.theory)?).to_string();
    let loaded = Loaded { sources, inputs, warnings: diagnostics, compiled, theory_key };
    cache.put(&key, &encode(&loaded)?);
    Ok(loaded)
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>, Diagnostic> {
    postcard::to_stdvec(value)
        .map_err(|error| Diagnostic::error(format!("cannot encode the definition: {error}")))
}

impl Loaded {
    /// Whether each file that was read has the same text, and each that was looked for is still missing.
    fn is_current(&self) -> bool {
        self.inputs.iter().all(|Input { path, file }| match file {
            Some(file) => holds(path, self.sources[*file].text.as_bytes()),
            None => !path.exists(),
        })
    }
}

/// A pipe never does, since looking would use its text up.
fn holds(path: &Path, text: &[u8]) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == text.len() as u64)
        && fs::read(path).is_ok_and(|bytes| bytes == text)
}
