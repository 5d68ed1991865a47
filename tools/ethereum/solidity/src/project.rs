//! The contracts of one build, and the search for the one that some code was compiled from.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use alloy_json_abi::JsonAbi;
use kcore::Diagnostic;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::artifact::{Artifact, Section};
use crate::contract::Contract;
use crate::json;
use crate::link::Nonces;
use crate::source::{SourceFile, Sources};

/// The default has no contracts.
#[derive(Default)]
pub struct Project {
    /// The folder that the paths of sources are relative to.
    pub root: PathBuf,
    /// The folder for tests.
    pub tests: PathBuf,
    /// The compiler's `evmVersion`, such as `cancun`.
    pub fork: Option<String>,
    /// forge's `allow_internal_expect_revert`.
    pub internal_reverts: bool,
    /// By path and then name. Interfaces, libraries and abstract contracts are among them.
    pub contracts: Vec<Contract>,
    /// Some of the same again, from other versions of the compiler or with other settings.
    variants: Vec<Contract>,
    pub(crate) build: Arc<Build>,
}

/// What the contracts of a project share.
#[derive(Default)]
pub(crate) struct Build {
    pub artifacts: Vec<Artifact>,
    pub compilations: Vec<Compilation>,
    pub sources: Sources,
    /// By source. Those that are not here are in the files of the artifacts.
    pub asts: BTreeMap<String, Option<Box<RawValue>>>,
    pub nonces: OnceLock<Nonces>,
}

/// One run of a compiler, which numbers the files that it reads.
pub(crate) enum Compilation {
    Known(BTreeMap<u32, String>),
    /// As forge's `build-info` file says.
    Recorded(PathBuf, OnceLock<BTreeMap<u32, String>>),
}

impl Compilation {
    pub fn path(&self, id: u32) -> Option<&str> {
        self.paths().get(&id).map(String::as_str)
    }

    pub fn paths(&self) -> &BTreeMap<u32, String> {
        #[derive(Deserialize)]
        struct BuildInfo {
            source_id_to_path: BTreeMap<u32, String>,
        }
        match self {
            Compilation::Known(paths) => paths,
            Compilation::Recorded(file, paths) => paths.get_or_init(|| {
                json::read(file).map(|info: BuildInfo| info.source_id_to_path).unwrap_or_default()
            }),
        }
    }
}

impl Project {
    /// `abis` go with the artifacts. Of several with one path and name, the first stands for all.
    pub(crate) fn new(root: &Path, fork: Option<String>, build: Build, abis: Vec<JsonAbi>) -> Project {
        let build = Arc::new(build);
        let all = build.artifacts.iter().zip(abis).enumerate().map(|(index, (artifact, abi))| {
            let (name, path) = (artifact.name.clone(), artifact.path.clone());
            Contract { name, path, abi, build: build.clone(), index }
        });
        let mut seen = HashSet::new();
        let (mut contracts, variants): (Vec<_>, Vec<_>) =
            all.partition(|contract| seen.insert((contract.path.clone(), contract.name.clone())));
        contracts.sort_by(|a, b| (&a.path, &a.name).cmp(&(&b.path, &b.name)));
        Project {
            root: root.to_owned(),
            tests: root.join("test"),
            fork,
            internal_reverts: false,
            contracts,
            variants,
            build,
        }
    }

    /// The contracts, and then their variants.
    pub(crate) fn builds(&self) -> impl Iterator<Item = &Contract> {
        self.contracts.iter().chain(&self.variants)
    }

    /// Takes `Name`, or `path/File.sol:Name` where a name is in several files.
    pub fn contract(&self, name: &str) -> Result<&Contract, Diagnostic> {
        let (path, bare) = name.rsplit_once(':').unwrap_or(("", name));
        let named = self.contracts.iter().filter(|contract| contract.name == bare);
        let found: Vec<_> = named.filter(|contract| Path::new(&contract.path).ends_with(path)).collect();
        match found[..] {
            [contract] => Ok(contract),
            [] => Err(Diagnostic::error(format!("there is no contract `{}`", name.escape_debug()))),
            _ => Err(Diagnostic::error(format!("there are {} contracts named `{bare}`", found.len()))
                .note(format!("name one of {found:?}"))),
        }
    }

    /// The contract whose `section` is `code`, whatever its libraries, immutables and constructor arguments.
    pub fn identify(&self, section: Section, code: &[u8]) -> Option<&Contract> {
        if code.is_empty() {
            return None;
        }
        // Libraries of internal functions have large artifacts, and are seldom deployed.
        let (unlikely, likely): (Vec<_>, Vec<_>) =
            self.builds().partition(|contract| contract.abi.is_empty());
        likely.into_iter().chain(unlikely).find(|contract| {
            contract.artifact().details().is_ok_and(|details| details.program(section).begins(code))
        })
    }

    /// Like [`Project::identify`], for code that may be either section.
    pub fn origin(&self, code: &[u8]) -> Option<(&Contract, Section)> {
        let identify = |section| Some((self.identify(section, code)?, section));
        identify(Section::Runtime).or_else(|| identify(Section::Init))
    }

    pub fn source(&self, path: &str) -> Option<Arc<SourceFile>> {
        self.build.sources.file(path)
    }

    /// The compiler's syntax tree of a source file. `None` if it was not asked for, or the file has no artifact.
    pub fn ast(&self, path: &str) -> Result<Option<serde_json::Value>, Diagnostic> {
        #[derive(Deserialize)]
        struct Holder {
            ast: Option<serde_json::Value>,
        }
        if let Some(text) = self.build.asts.get(path) {
            return serde_json::from_str(text.as_deref().unwrap_or(RawValue::NULL).get())
                .map_err(|error| Diagnostic::error(format!("cannot read the AST of {path}: {error}")));
        }
        let artifact = self.build.artifacts.iter().find(|artifact| artifact.path == path);
        artifact.map_or(Ok(None), |artifact| json::read(&artifact.file).map(|holder: Holder| holder.ast))
    }
}
