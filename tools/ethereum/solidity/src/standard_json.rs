//! Reads the standard JSON output of solc or Vyper, alone or in a record that also holds the input.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use alloy_json_abi::JsonAbi;
use kcore::Diagnostic;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::artifact::{self, Artifact};
use crate::json;
use crate::layout::{StorageLayout, VyperLayout};
use crate::project::{Build, Compilation, Project};
use crate::source::{LineEnds, Sources};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    errors: Vec<Message>,
    sources: BTreeMap<String, Source>,
    contracts: BTreeMap<String, BTreeMap<String, Compiled>>,
    /// Only in a record, such as Hardhat's `build-info`.
    input: Input,
    output: Option<Box<Output>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    sources: BTreeMap<String, Source>,
    settings: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Source {
    id: Option<u32>,
    ast: Option<Box<RawValue>>,
    content: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    severity: String,
    message: String,
    formatted_message: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Compiled {
    abi: JsonAbi,
    evm: artifact::Output,
    storage_layout: Option<StorageLayout>,
    transient_storage_layout: Option<StorageLayout>,
    layout: Option<VyperLayout>,
    metadata: Value,
}

fn evm_version(settings: &Value) -> Option<String> {
    settings["evmVersion"].as_str().map(str::to_owned)
}

impl Compiled {
    fn metadata(&self) -> Option<Value> {
        serde_json::from_str(self.metadata.as_str()?).ok()
    }
}

impl Output {
    fn check(&self, file: &Path) -> Result<(), Diagnostic> {
        let file = file.display();
        if let Some(error) = self.errors.iter().find(|message| message.severity == "error") {
            return Err(Diagnostic::error(format!("{file} is the output of a compilation that failed"))
                .note(error.formatted_message.as_ref().unwrap_or(&error.message).trim_end())
                .note("fix the source, and compile it again"));
        }
        if self.contracts.values().flat_map(BTreeMap::values).all(|compiled| compiled.evm.bytecode.is_none())
        {
            return Err(Diagnostic::error(format!("{file} has no compiled contracts")).note(
                "give what `solc --standard-json` or `vyper --standard-json` prints, \
                 with `abi`, `evm.bytecode` and `evm.deployedBytecode` in the `outputSelection`",
            ));
        }
        Ok(())
    }
}

/// Hardhat 3 keeps the output of a record in a file beside it.
fn read(file: &Path) -> Result<(Input, Output), Diagnostic> {
    let (mut record, beside): (Output, _) = (json::read(file)?, file.with_extension("output.json"));
    let input = std::mem::take(&mut record.input);
    if record.output.is_none() && !input.sources.is_empty() && beside.is_file() {
        record = json::read(&beside)?;
    }
    let output = record.output.take().map_or(record, |output| *output);
    output.check(file).map(|()| (input, output))
}

impl Project {
    /// Sources that the file does not hold are looked for from its folder upwards.
    pub fn standard_json(file: &Path) -> Result<Project, Diagnostic> {
        Project::records(None, &[file.to_owned()])
    }

    /// Where several of `files` have the same source or contract, the first counts.
    pub(crate) fn records(root: Option<&Path>, files: &[PathBuf]) -> Result<Project, Diagnostic> {
        let records = files.iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>()?;
        let root = root.unwrap_or_else(|| {
            let (folder, paths) = (files[0].parent().unwrap_or(&files[0]), records[0].1.contracts.keys());
            folder
                .ancestors()
                .find(|folder| paths.clone().any(|path| folder.join(path).is_file()))
                .unwrap_or(folder)
        });
        let mut build = Build { sources: Sources::new(root, LineEnds::Kept), ..Build::default() };
        let (mut fork, mut abis) = (None, Vec::new());
        for ((input, output), file) in records.into_iter().zip(files) {
            fork = fork.or(evm_version(&input.settings));
            for (path, source) in input.sources {
                if let Some(text) = source.content {
                    build.sources.give(&path, text);
                }
            }
            let mut paths = BTreeMap::new();
            for (path, source) in output.sources {
                paths.extend(source.id.map(|id| (id, path.clone())));
                let ast = build.asts.entry(path).or_default();
                *ast = ast.take().or(source.ast);
            }
            for (path, contracts) in output.contracts {
                build.asts.entry(path.clone()).or_default();
                for (name, compiled) in contracts {
                    let metadata =
                        compiled.metadata().unwrap_or_else(|| json!({ "settings": input.settings }));
                    fork = fork.or_else(|| evm_version(&metadata["settings"]));
                    let output = artifact::Output {
                        storage_layout: compiled.storage_layout.or(compiled.layout.map(Into::into)),
                        transient_storage_layout: compiled.transient_storage_layout,
                        metadata,
                        ..compiled.evm
                    };
                    let artifact = Artifact::new(name, path.clone(), build.compilations.len(), file.clone());
                    build.artifacts.push(artifact.with(output));
                    abis.push(compiled.abi);
                }
            }
            build.compilations.push(Compilation::Known(paths));
        }
        Ok(Project::new(root, fork, build, abis))
    }
}
