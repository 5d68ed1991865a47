//! Reads Truffle's artifacts, each of which holds one contract and its source.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use alloy_json_abi::JsonAbi;
use kcore::Diagnostic;
use serde::Deserialize;

use crate::artifact::{Artifact, Bytecode, Output, Place};
use crate::json;
use crate::project::{Build, Compilation, Project};
use crate::source::{LineEnds, Sources};
use crate::source_map::SourceRange;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Compiled {
    contract_name: String,
    abi: JsonAbi,
    bytecode: String,
    deployed_bytecode: String,
    source_map: String,
    deployed_source_map: String,
    immutable_references: BTreeMap<String, Vec<Place>>,
    source: String,
    ast: Unit,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Unit {
    absolute_path: String,
    src: String,
}

impl Compiled {
    fn path(&self) -> &str {
        self.ast.absolute_path.trim_start_matches("project:/")
    }

    fn file(&self) -> Option<(u32, String)> {
        Some((SourceRange::parse(&self.ast.src)?.file, self.path().to_owned()))
    }
}

/// In place of a library's address stand two underscores and its name, padded with more.
fn bytecode(object: &str, map: &str, all: &[Compiled]) -> Bytecode {
    let mut bytecode = Bytecode { object: object.to_owned(), source_map: map.into(), ..Bytecode::default() };
    let (digits, mut from) = (object.trim_start_matches("0x"), 0);
    while let Some(at) = digits.get(from..).and_then(|rest| Some(from + rest.find('_')?)) {
        let name = digits.get(at..at + 40).unwrap_or_default().trim_matches('_');
        let path = all.iter().find(|library| library.contract_name == name).map_or("", Compiled::path);
        let places = bytecode.link_references.entry(path.to_owned()).or_default().entry(name.to_owned());
        places.or_default().push(Place { start: (at / 2) as u32, length: 20 });
        from = at + 40;
    }
    bytecode
}

impl Project {
    pub(crate) fn truffle(root: &Path, files: Vec<PathBuf>) -> Result<Project, Diagnostic> {
        let all = files.iter().map(|file| json::read(file)).collect::<Result<Vec<Compiled>, _>>()?;
        let (mut sources, mut artifacts, mut compilations) =
            (Sources::new(root, LineEnds::Kept), Vec::new(), Vec::new());
        for (compiled, file) in all.iter().zip(files) {
            sources.give(compiled.path(), compiled.source.clone());
            let mut runtime = bytecode(&compiled.deployed_bytecode, &compiled.deployed_source_map, &all);
            runtime.immutable_references = compiled.immutable_references.clone();
            let init = bytecode(&compiled.bytecode, &compiled.source_map, &all);
            let output =
                Output { bytecode: Some(init), deployed_bytecode: Some(runtime), ..Output::default() };
            let (name, path) = (compiled.contract_name.clone(), compiled.path().to_owned());
            artifacts.push(Artifact::new(name, path, compilations.len(), file).with(output));
            // Truffle does not say which files were compiled together, so only a contract's own number is certain.
            compilations
                .push(Compilation::Known(all.iter().chain([compiled]).filter_map(Compiled::file).collect()));
        }
        let build = Build { artifacts, compilations, sources, ..Build::default() };
        Ok(Project::new(root, None, build, all.into_iter().map(|compiled| compiled.abi).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_become_references_to_their_libraries() {
        let ast = Unit { absolute_path: "project:/contracts/Maths.sol".into(), src: String::new() };
        let library = Compiled { contract_name: "Safe_Maths".into(), ast, ..Compiled::default() };
        let code = bytecode(&format!("0x73{0:_<40}0073{0:_<40}", "__Safe_Maths"), "", &[library]);
        let places = &code.link_references["contracts/Maths.sol"]["Safe_Maths"];
        assert_eq!(places.iter().map(|place| place.start).collect::<Vec<_>>(), [1, 23]);
    }
}
