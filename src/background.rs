//! Specialises code in a process of its own, so that a run can end first and the next still gains.

use std::env;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use kite_llvm::{CodeCache, Compiler};

use crate::{Cache, Diagnostic, Specialising};

/// At most so many workers wait for their turn. One more gives up, and a later run asks again.
const MOST_WAITING: usize = 12;

static SUBCOMMAND: OnceLock<&'static str> = OnceLock::new();

/// What `KITE_SPECIALISE` asks for.
pub fn specialising() -> Result<Specialising, Diagnostic> {
    match env::var_os("KITE_SPECIALISE").unwrap_or_default().to_string_lossy().as_ref() {
        "" | "background" => Ok(Specialising::Background),
        "foreground" => Ok(Specialising::Foreground),
        "always" => Ok(Specialising::Always),
        "never" => Ok(Specialising::Never),
        other => Err(Diagnostic::error(format!("`KITE_SPECIALISE` is `{other}`"))
            .note("it can be `background`, `foreground`, `always` or `never`")),
    }
}

/// Says that this executable calls [`work`] when it is run with `subcommand` and a folder. Without that, code is
/// specialised on a thread, which ends with the process.
pub fn enable(subcommand: &'static str) {
    SUBCOMMAND.get_or_init(|| subcommand);
}

pub(crate) fn start_worker(folder: &Path, job: &dyn Fn() -> Vec<u8>) -> io::Result<()> {
    let subcommand = SUBCOMMAND.get().ok_or(io::ErrorKind::Unsupported)?;
    let mut input = tempfile::tempfile_in(folder)?;
    input.write_all(Cache::at(folder).stamp().as_bytes())?;
    input.write_all(&job())?;
    input.rewind()?;
    let mut command = Command::new("nice");
    command.args(["-n", "19"]).arg(env::current_exe()?).arg(subcommand).arg(path::absolute(folder)?);
    command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).current_dir("/").process_group(0);
    let mut worker = command.spawn()?;
    std::thread::Builder::new().spawn(move || worker.wait()).map(drop)
}

/// Does the job on standard input, and puts the code into the cache in `folder`. Workers go one at a time.
pub fn work(folder: &Path) -> io::Result<()> {
    let (cache, mut input) = (Cache::at(folder), Vec::new());
    io::stdin().read_to_end(&mut input)?;
    let job = input.strip_prefix(cache.stamp().as_bytes()).ok_or(io::ErrorKind::InvalidData)?;
    let lock = |name: String| File::create(folder.join(format!("{name}.lock")));
    let mut places = (0..MOST_WAITING).filter_map(|place| lock(format!("waiting-{place}")).ok());
    let Some(_place) = places.find(|place| place.try_lock().is_ok()) else { return Ok(()) };
    let turn = lock("working".to_owned())?;
    turn.lock()?;
    if folder.is_dir() {
        Compiler::carry_out(job, Arc::new(Lasting { cache, folder: folder.to_owned() }));
    }
    Ok(())
}

/// A cache that is not made again if it has been deleted meanwhile.
struct Lasting {
    cache: Cache,
    folder: PathBuf,
}

impl CodeCache for Lasting {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        self.cache.get(key)
    }

    fn put(&self, key: &str, bytes: &[u8]) {
        if self.folder.is_dir() {
            self.cache.put(key, bytes);
        }
    }
}
