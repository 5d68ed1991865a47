//! Saves a document's files in a folder, and never touches a file that it did not write.
//!
//! A manifest for each format lists the hash of every file that was written. A file that has changed since
//! is somebody else's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use kcore::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::{Files, Format};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Manifest {
    #[serde(rename = "kite-doc")]
    version: u32,
    /// While files are being replaced, each has its old hash and its new one.
    files: BTreeMap<String, BTreeSet<String>>,
}

/// Writes nothing if a file is in the way. Deletes those that were written before and are no longer wanted.
pub fn save(folder: &Path, format: Format, files: &Files) -> Result<(), Diagnostic> {
    let failure = |error| Diagnostic::error(format!("cannot write in `{}`: {error}", folder.display()));
    fs::create_dir_all(folder).map_err(failure)?;
    let manifest_name = format!(".kite-doc-{}.json", format.extension());
    let mut manifest = read_manifest(&folder.join(&manifest_name))?;
    let is_ours = |name: &str, manifest: &Manifest| {
        let hashes = manifest.files.get(name);
        hashes.zip(content(&folder.join(name))).is_some_and(|(hashes, bytes)| hashes.contains(&hash(&bytes)))
    };

    let (mut wanted, mut changed) = (BTreeMap::new(), Vec::new());
    for (name, bytes) in files {
        let (path, is_ours) = (folder.join(name), is_ours(name, &manifest));
        let is_current = content(&path).as_ref() == Some(bytes);
        if !is_current && !is_ours && path.symlink_metadata().is_ok() {
            return Err(in_the_way(&path));
        }
        // Somebody's file that happens to be what is wanted stays theirs.
        if is_ours || !is_current {
            wanted.insert(name.clone(), BTreeSet::from([hash(bytes)]));
        }
        changed.extend((!is_current).then_some((name, bytes)));
    }
    let stale = manifest.files.keys().filter(|name| !files.contains_key(*name) && is_ours(name, &manifest));
    let stale: Vec<_> = stale.map(|name| folder.join(name)).collect();

    let write = || {
        for (name, hashes) in &wanted {
            manifest.files.entry(name.clone()).or_default().extend(hashes.iter().cloned());
        }
        replace(folder, &manifest_name, &serde_json::to_vec_pretty(&manifest)?)?;
        changed.into_iter().try_for_each(|(name, bytes)| replace(folder, name, bytes))?;
        stale.iter().try_for_each(fs::remove_file)?;
        replace(
            folder,
            &manifest_name,
            &serde_json::to_vec_pretty(&Manifest { version: VERSION, files: wanted })?,
        )
    };
    write().map_err(failure)
}

fn read_manifest(path: &Path) -> Result<Manifest, Diagnostic> {
    if path.symlink_metadata().is_err() {
        return Ok(Manifest { version: VERSION, files: BTreeMap::new() });
    }
    let is_plain = |name: &String| Path::new(name).file_name() == Some(name.as_ref());
    let manifest = content(path).and_then(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok());
    let manifest =
        manifest.filter(|manifest| manifest.version == VERSION && manifest.files.keys().all(is_plain));
    manifest.ok_or_else(|| in_the_way(path))
}

fn in_the_way(path: &Path) -> Diagnostic {
    Diagnostic::error(format!("`{}` is in the way", path.display()))
        .note("`kite doc` did not write it, or it has been changed since; move it, or choose another folder")
}

/// What a plain file holds. A link is not followed.
fn content(path: &Path) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok())
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

/// A reader sees the old file or the new. It gets the permissions of any new file, and not a temporary one's.
fn replace(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut file =
        tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.persist(folder.join(name))?;
    Ok(())
}
