//! A folder of compiled forms, found by key. It is only ever a short cut: an entry that is missing,
//! damaged or cannot be written costs time and nothing else.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once, OnceLock};
use std::time::{Duration, SystemTime};

use blake3::{Hash, Hasher, OUT_LEN};
use kcore::Diagnostic;
use kite_llvm::CodeCache;

/// Ends the name of every file that the cache makes, and so of every file that it may delete.
const SUFFIX: &str = ".kite-cache";
/// The folder, beside the executable, that a release fills by naming it in `KITE_CACHE`.
const PREBUILT: &str = "prebuilt";
const CAPACITY: u64 = 1 << 30;
/// An entry's time of last use is kept to this precision, to spare most reads a write.
const USE_PRECISION: Duration = Duration::from_secs(3600);

/// Where compiled definitions and native code are kept between runs.
///
/// Any number of processes can share one. Entries belong to the executable that made them, and those
/// unused for longest are dropped when the folder passes 1 GiB.
#[derive(Clone, Debug)]
pub struct Cache {
    store: Option<Store>,
    /// What a release has compiled in advance. It is only read.
    prebuilt: Option<Store>,
}

#[derive(Clone, Debug)]
struct Store {
    folder: PathBuf,
    build: Hash,
    capacity: u64,
    trimmed: Arc<Once>,
}

impl Cache {
    /// The folder that `KITE_CACHE` names, or else `kite` in the user's cache folder.
    pub fn user() -> Cache {
        let named = env::var_os("KITE_CACHE").filter(|name| !name.is_empty()).map(PathBuf::from);
        match (named.or_else(|| Some(dirs::cache_dir()?.join("kite"))), Store::prebuilt()) {
            (Some(folder), Some(store)) if folder == store.folder => {
                Cache { store: Some(store), prebuilt: None }
            }
            (folder, prebuilt) => Cache { prebuilt, ..folder.map_or_else(Cache::none, Cache::at) },
        }
    }

    /// A cache in `folder`, which is made when first needed.
    pub fn at(folder: impl Into<PathBuf>) -> Cache {
        Cache { store: build_identity().ok().map(|build| Store::new(folder.into(), build)), prebuilt: None }
    }

    /// A cache that keeps nothing.
    pub fn none() -> Cache {
        Cache { store: None, prebuilt: None }
    }

    /// The same for all caches of the running executable.
    pub(crate) fn stamp(&self) -> Hash {
        self.store.as_ref().map_or_else(|| blake3::hash(&[]), |store| store.build)
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.store.as_ref().map(|store| &*store.folder)
    }
}

impl CodeCache for Cache {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        self.store.iter().chain(&self.prebuilt).find_map(|store| store.read(key).ok())
    }

    fn put(&self, key: &str, bytes: &[u8]) {
        if let Some(store) = &self.store {
            store.trimmed.call_once(|| _ = store.trim());
            _ = store.write(key, bytes);
        }
    }

    fn delegate(&self, job: &dyn Fn() -> Vec<u8>) -> bool {
        self.folder().is_some_and(|folder| crate::background::start_worker(folder, job).is_ok())
    }
}

/// Differs between any two builds of the running executable, whose formats and code may differ too.
fn build_identity() -> io::Result<Hash> {
    let path = env::current_exe()?;
    let metadata = path.metadata()?;
    Ok(blake3::hash(format!("{path:?} {} {:?}", metadata.len(), metadata.modified()?).as_bytes()))
}

/// The same for every copy of the running executable, on any machine. It takes reading the whole file.
pub(crate) fn build_digest() -> Result<Hash, Diagnostic> {
    static DIGEST: OnceLock<Result<Hash, Diagnostic>> = OnceLock::new();
    let read = || io::Result::Ok(Hasher::new().update_reader(File::open(env::current_exe()?)?)?.finalize());
    let explain = |error| Diagnostic::error(format!("cannot read kite's own executable: {error}"));
    DIGEST.get_or_init(|| read().map_err(explain)).clone()
}

impl Store {
    fn new(folder: PathBuf, build: Hash) -> Store {
        Store { folder, build, capacity: CAPACITY, trimmed: Arc::new(Once::new()) }
    }

    /// Its entries stay valid wherever the folder goes with the executable, so the latter's path and time do not count.
    fn prebuilt() -> Option<Store> {
        let executable = env::current_exe().ok()?;
        let folder = Some(executable.with_file_name(PREBUILT)).filter(|folder| folder.is_dir())?;
        let build = format!("{} {}", kite_run::STAMP, executable.metadata().ok()?.len());
        Some(Store::new(folder, blake3::hash(build.as_bytes())))
    }

    fn name(&self, key: &str) -> Hash {
        blake3::keyed_hash(self.build.as_bytes(), key.as_bytes())
    }

    fn path(&self, name: Hash) -> PathBuf {
        self.folder.join(format!("{name}{SUFFIX}"))
    }

    fn read(&self, key: &str) -> io::Result<Vec<u8>> {
        let name = self.name(key);
        let mut file = File::open(self.path(name))?;
        let (mut recorded, mut bytes) = ([0; OUT_LEN], Vec::new());
        file.read_exact(&mut recorded)?;
        file.read_to_end(&mut bytes)?;
        if checksum(name, &bytes) != recorded {
            return Err(io::ErrorKind::InvalidData.into());
        }
        if file.metadata()?.modified()?.elapsed().is_ok_and(|age| age > USE_PRECISION) {
            _ = file.set_modified(SystemTime::now());
        }
        Ok(bytes)
    }

    /// The rename is atomic, so a reader sees a whole entry or none.
    fn write(&self, key: &str, bytes: &[u8]) -> io::Result<()> {
        let name = self.name(key);
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(checksum(name, bytes).as_bytes())?;
        file.write_all(bytes)?;
        file.persist(self.path(name))?;
        Ok(())
    }

    fn trim(&self) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().ends_with(SUFFIX))
            .filter_map(|entry| {
                let metadata = entry.metadata().ok()?;
                Some((metadata.modified().ok()?, metadata.len(), entry.path()))
            })
            .collect();
        entries.sort();
        let mut total = 0;
        for (_, size, path) in entries.iter().rev() {
            total += size;
            if total > self.capacity {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// Covers the name too, so that an entry is intact only under its own name.
fn checksum(name: Hash, bytes: &[u8]) -> Hash {
    Hasher::new_keyed(name.as_bytes()).update(bytes).finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store(cache: &Cache) -> &Store {
        cache.store.as_ref().unwrap()
    }

    fn path(cache: &Cache, key: &str) -> PathBuf {
        store(cache).path(store(cache).name(key))
    }

    #[test]
    fn only_an_intact_entry_is_returned() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path());
        cache.put("key", b"payload");
        assert_eq!(cache.get("key").as_deref(), Some(&b"payload"[..]));

        let intact = fs::read(path(&cache, "key")).unwrap();
        for at in 0..intact.len() {
            let mut flipped = intact.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &intact[..at]] {
                fs::write(path(&cache, "key"), damaged).unwrap();
                assert_eq!(cache.get("key"), None);
            }
        }
        fs::write(path(&cache, "other"), &intact).unwrap();
        assert_eq!(cache.get("other"), None);
    }

    #[test]
    fn another_build_sees_none_of_the_entries() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = Cache::at(folder.path());
        cache.put("key", b"payload");
        cache.store.as_mut().unwrap().build = blake3::hash(b"another");
        assert_eq!(cache.get("key"), None);
    }

    #[test]
    fn trimming_drops_what_is_unused_for_longest_and_no_foreign_file() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = Cache::at(folder.path());
        fs::write(folder.path().join("notes.txt"), [0; 5000]).unwrap();
        for (key, days) in [("used", 3), ("old", 2), ("new", 1)] {
            cache.put(key, &[0; 1000]);
            let written = SystemTime::now() - Duration::from_secs(days * 86400);
            File::open(path(&cache, key)).unwrap().set_modified(written).unwrap();
        }
        cache.get("used").unwrap();
        cache.store.as_mut().unwrap().capacity = 2500;
        store(&cache).trim().unwrap();

        assert_eq!(["used", "old", "new"].map(|key| cache.get(key).is_some()), [true, false, true]);
        assert!(folder.path().join("notes.txt").exists());
    }
}
