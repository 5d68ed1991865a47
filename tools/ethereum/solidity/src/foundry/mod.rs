//! Reads a Foundry project from forge's cache and artifacts, and has forge build it if they are stale.

mod cache;
mod forge;
mod settings;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use alloy_json_abi::JsonAbi;
use kcore::Diagnostic;
use serde::Deserialize;

use self::cache::Cache;
use self::settings::Settings;
use crate::artifact::Artifact;
use crate::json;
use crate::project::{Build, Compilation, Project};
use crate::source::{LineEnds, Sources};

impl Project {
    /// The project that `folder` is in. `forge build` runs only if the artifacts are missing or stale, after a
    /// call of `building`.
    pub fn foundry_announcing(folder: &Path, building: impl FnOnce()) -> Result<Project, Diagnostic> {
        let settings = Settings::find(folder)?;
        let fresh = Cache::read(&settings).ok().filter(|cache| cache.is_fresh(&settings));
        let cache = match (fresh, forge::find(&settings.root)) {
            (Some(cache), forge) if cache.is_detailed() || forge.is_none() => cache,
            (_, None) => return Err(forge::missing(&settings.root)),
            (_, Some(forge)) => {
                building();
                forge::build(&forge, &settings.root)?;
                Cache::after_build(&settings)?
            }
        };

        let (root, out) = (&settings.root, settings.root.join(&cache.paths.artifacts));
        let (mut artifacts, mut abis, mut compilations) = (Vec::new(), Vec::new(), Vec::new());
        let mut numbers = BTreeMap::new();
        for (path, name, entry) in cache.artifacts(root) {
            let compilation = *numbers.entry(&entry.build_id).or_insert_with(|| {
                let record = root.join(&cache.paths.build_infos).join(format!("{}.json", entry.build_id));
                compilations.push(Compilation::Recorded(record, OnceLock::new()));
                compilations.len() - 1
            });
            let file = out.join(&entry.path);
            abis.push(read_abi(&file).map_err(|error| error.note("`forge build --force` writes it anew"))?);
            artifacts.push(Artifact::new(name.to_owned(), path.to_owned(), compilation, file));
        }
        let sources = Sources::new(root, LineEnds::Normalised);
        let build = Build { artifacts, compilations, sources, ..Build::default() };
        let mut project =
            Project::new(root, settings.evm_version.clone().or_else(|| cache.fork()), build, abis);
        project.tests = root.join(&cache.paths.tests);
        project.internal_reverts = settings.internal_reverts;
        Ok(project)
    }
}

/// forge writes the ABI first, so most of an artifact need not be read.
fn read_abi(path: &Path) -> Result<JsonAbi, Diagnostic> {
    #[derive(Deserialize)]
    struct Whole {
        abi: Option<JsonAbi>,
    }
    let mut file = File::open(path).map_err(|error| json::unreadable(path, error))?;
    let mut start = Vec::with_capacity(1 << 15);
    for size in [1 << 15, 1 << 18] {
        file.by_ref().take(size).read_to_end(&mut start).map_err(|error| json::unreadable(path, error))?;
        let Some(rest) = start.strip_prefix(br#"{"abi":"#) else { break };
        if let Ok(abi) = JsonAbi::deserialize(&mut serde_json::Deserializer::from_slice(rest)) {
            return Ok(abi);
        }
    }
    json::read(path).map(|whole: Whole| whole.abi.unwrap_or_default())
}
