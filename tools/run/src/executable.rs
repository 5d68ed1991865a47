//! What `kite compile` attaches to a copy of `kite-runner`, and the run that the copy then makes.
//!
//! The file is the runner, the payload, and a trailer: the payload's length, its checksum and [`MAGIC`].

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use blake3::OUT_LEN;
use kcore::builtin::World;
use kcore::{Diagnostic, Sources, Value};
use kite_frontend::Compiled;
use kite_runtime::{Bundle, Error, Interpreter};

use crate::{Language, Report, Source, flush};

/// A `kite` can attach a payload only to a runner that has the same.
pub const STAMP: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("KITE_STAMP"));

const MAGIC: &[u8; 8] = b"kite-exe";
const TRAILER: usize = size_of::<u64>() + OUT_LEN + MAGIC.len();

pub struct Executable {
    compiled: Compiled,
    sources: Sources,
    /// The configuration variables that were given when it was compiled.
    fixed: Vec<(String, Source)>,
    interpreter: Interpreter,
}

impl Executable {
    /// Writes all that follows the runner.
    pub fn attach(
        language: Language,
        fixed: &[(&str, Source)],
        bundle: &Bundle,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let payload = (language.compiled, language.sources, fixed, bundle);
        let payload = postcard::to_stdvec(&payload).map_err(io::Error::other)?;
        let length = (payload.len() as u64).to_le_bytes();
        [&payload[..], &length, checksum(&payload).as_bytes(), MAGIC]
            .iter()
            .try_for_each(|part| out.write_all(part))
    }

    /// What is attached to the running executable, if anything is.
    pub fn own() -> Result<Option<Executable>, Diagnostic> {
        // Without `/proc`, as in a bare chroot, the path that it was started by has to do.
        let started_as = || File::open(std::env::args_os().next().unwrap_or_default());
        let payload = File::open("/proc/self/exe").or_else(|_| started_as()).and_then(|file| payload(&file));
        let unreadable = |error| Diagnostic::error(format!("this executable cannot read itself: {error}"));
        let Some(payload) = payload.map_err(unreadable)? else { return Ok(None) };
        let (compiled, sources, fixed, bundle): (Compiled, _, _, Bundle) =
            postcard::from_bytes(&payload).map_err(|error| unreadable(io::Error::other(error)))?;
        bundle.check_processor()?;
        // SAFETY: the images are part of this executable, and the checksum says that a build with this stamp put
        // them there with the theory.
        let interpreter = unsafe { Interpreter::new(compiled.theory.clone(), Box::new(bundle)) };
        Ok(Some(Executable { compiled, sources, fixed, interpreter }))
    }

    pub fn language(&self) -> Language<'_> {
        Language { compiled: &self.compiled, sources: &self.sources }
    }

    /// The configuration variables that a run still has to give.
    pub fn open_variables(&self) -> impl Iterator<Item = &str> {
        let names =
            self.compiled.theory.configuration.variables.iter().map(|variable| variable.name.as_str());
        names.filter(|name| !self.is_fixed(name))
    }

    fn is_fixed(&self, name: &str) -> bool {
        self.fixed.iter().any(|(fixed, _)| fixed == name)
    }

    /// Steps until no rule applies, or `depth` times, and gives the configuration. The run's memory is never freed.
    pub fn run(
        &self,
        variables: Vec<(&str, Source)>,
        world: World,
        depth: Option<u64>,
    ) -> Result<Value, Report> {
        if let Some((name, _)) = variables.iter().find(|(name, _)| self.is_fixed(name)) {
            return Err(
                Diagnostic::error(format!("`${name}` was fixed when this executable was compiled")).into()
            );
        }
        let failure = |error: Error| self.language().report(error.diagnostic(&self.compiled.theory));
        let fixed = self.fixed.iter().map(|(name, text)| (name.as_str(), text.clone()));
        let start = self.language().origin(fixed.chain(variables))?;
        let mut machine = self.interpreter.start_once(start, world).map_err(failure)?;
        let configuration = machine.run(depth).and_then(|_| machine.configuration()).map_err(failure);
        let configuration = flush(&mut machine, configuration)?;
        machine.abandon();
        Ok(configuration)
    }
}

fn checksum(payload: &[u8]) -> blake3::Hash {
    blake3::Hasher::new().update(STAMP.as_bytes()).update(payload).finalize()
}

fn payload(file: &File) -> io::Result<Option<Vec<u8>>> {
    let damaged = || io::Error::other("it is damaged");
    let end = file.metadata()?.len().saturating_sub(TRAILER as u64);
    let mut trailer = [0; TRAILER];
    file.read_exact_at(&mut trailer, end)?;
    let Some((length, recorded)) = trailer.strip_suffix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
        return Ok(None);
    };
    let start = end.checked_sub(u64::from_le_bytes(*length)).ok_or_else(damaged)?;
    let mut payload = vec![0; (end - start) as usize];
    file.read_exact_at(&mut payload, start)?;
    if checksum(&payload) == *recorded { Ok(Some(payload)) } else { Err(damaged()) }
}
