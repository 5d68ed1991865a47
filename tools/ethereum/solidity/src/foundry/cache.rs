//! forge's record of what it has built, and whether that is still what the project holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use kcore::Diagnostic;
use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::settings::{self, Settings};
use crate::json;
use crate::source::LineEnds;

#[derive(Deserialize)]
pub struct Cache {
    pub paths: Paths,
    files: BTreeMap<String, Source>,
    profiles: Value,
}

#[derive(Deserialize)]
pub struct Paths {
    pub artifacts: PathBuf,
    pub build_infos: PathBuf,
    sources: PathBuf,
    pub tests: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    last_modification_date: u128,
    content_hash: String,
    seen_by_compiler: bool,
    /// By contract, version of the compiler and profile.
    artifacts: BTreeMap<String, BTreeMap<String, BTreeMap<String, Entry>>>,
}

#[derive(Deserialize)]
pub struct Entry {
    pub path: PathBuf,
    pub build_id: String,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Source {
    fn is_unchanged(&self, file: &Path) -> bool {
        // The hash was MD5, which is longer, before forge 1.1.
        match u64::from_str_radix(&self.content_hash, 16) {
            Ok(hash) => LineEnds::Normalised.read(file).is_some_and(|text| xxh3_64(text.as_bytes()) == hash),
            Err(_) => modified(file)
                .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
                .is_some_and(|age| age.as_millis() == self.last_modification_date),
        }
    }
}

impl Cache {
    pub fn read(settings: &Settings) -> Result<Cache, Diagnostic> {
        json::read(&settings.cache)
    }

    pub fn after_build(settings: &Settings) -> Result<Cache, Diagnostic> {
        if !settings.cache.exists() {
            return Err(Diagnostic::error(format!(
                "forge found nothing to build in {}",
                settings.root.display()
            ))
            .note(format!("check `src` and `test` in {}", settings::FILE)));
        }
        Cache::read(settings).map_err(|error| error.note("Kite needs forge 1.0 or later"))
    }

    fn solc(&self) -> &Value {
        &self.profiles["default"]["solc"]
    }

    pub fn fork(&self) -> Option<String> {
        self.solc()["evmVersion"].as_str().map(str::to_owned)
    }

    /// The path, name and artifact of each contract whose source still exists. The default profile's come first.
    pub fn artifacts(&self, root: &Path) -> Vec<(&str, &str, &Entry)> {
        let mut all = Vec::new();
        for (path, source) in self.files.iter().filter(|(path, _)| root.join(path).is_file()) {
            for (name, versions) in &source.artifacts {
                let mut entries: Vec<_> = versions.values().rev().flatten().collect();
                entries.sort_by_key(|(profile, _)| *profile != "default");
                all.extend(entries.into_iter().map(|(_, entry)| (path.as_str(), name.as_str(), entry)));
            }
        }
        all
    }

    /// Whether the artifacts have ASTs and storage layouts.
    pub fn is_detailed(&self) -> bool {
        let selection = self.solc()["outputSelection"].to_string();
        selection.contains("\"ast\"") && selection.contains("\"storageLayout\"")
    }

    pub fn is_fresh(&self, settings: &Settings) -> bool {
        let (root, built) = (&settings.root, modified(&settings.cache));
        let out = root.join(&self.paths.artifacts);
        self.agrees_with(settings)
            && [settings::FILE, "remappings.txt", ".env"]
                .iter()
                .all(|name| modified(&root.join(name)) <= built)
            && self
                .files
                .iter()
                .all(|(path, source)| source.seen_by_compiler && source.is_unchanged(&root.join(path)))
            && self.artifacts(root).iter().all(|(_, _, entry)| out.join(&entry.path).is_file())
            && self.unlisted(root).all(|file| settings.skips && modified(&file) <= built)
    }

    fn agrees_with(&self, settings: &Settings) -> bool {
        let solc = self.solc();
        let same_fork = |name: &String| self.fork().is_some_and(|fork| fork.eq_ignore_ascii_case(name));
        let out = settings.root.join(&self.paths.artifacts);
        settings.out.as_ref().is_none_or(|wanted| settings.root.join(wanted) == out)
            && settings.evm_version.as_ref().is_none_or(same_fork)
            && solc["optimizer"]["enabled"].as_bool().unwrap_or_default() == settings.optimizer
            && (!settings.optimizer || solc["optimizer"]["runs"] == settings.optimizer_runs)
            && solc["viaIR"].as_bool().unwrap_or_default() == settings.via_ir
    }

    /// The sources and tests that forge has not seen.
    fn unlisted(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        let folders = [&self.paths.sources, &self.paths.tests].map(|folder| root.join(folder));
        let entries =
            folders.into_iter().flat_map(|folder| WalkDir::new(folder).follow_links(true)).flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).filter(
            move |file| {
                let name = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
                file.extension().is_some_and(|it| it == "sol" || it == "vy")
                    && !self.files.contains_key(&*name)
            },
        )
    }
}
