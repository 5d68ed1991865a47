//! One compiled contract, as its compiler describes it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use alloy_primitives::{B256, hex};
use kcore::Diagnostic;
use serde::Deserialize;
use serde_json::Value;

use crate::json;
use crate::layout::StorageLayout;
use crate::source_map::SourceMap;
use crate::stack::Definitions;

/// The two programs of a contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    /// What a creation runs.
    Init,
    /// What a creation leaves in the account.
    Runtime,
}

/// A value that the constructor writes into the runtime code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Immutable {
    /// The id of its declaration in the AST, or the compiler's own name for it.
    pub id: String,
    pub places: Vec<Range<usize>>,
}

/// Where the address of a library belongs.
pub(crate) struct Link {
    pub path: String,
    pub name: String,
    pub place: Range<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Bytecode {
    pub object: String,
    pub source_map: Value,
    pub link_references: BTreeMap<String, BTreeMap<String, Vec<Place>>>,
    pub immutable_references: BTreeMap<String, Vec<Place>>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Place {
    pub start: u32,
    pub length: u32,
}

/// What is in an artifact beside its ABI and its AST.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Output {
    pub bytecode: Option<Bytecode>,
    pub deployed_bytecode: Option<Bytecode>,
    pub storage_layout: Option<StorageLayout>,
    pub transient_storage_layout: Option<StorageLayout>,
    pub metadata: Value,
}

pub(crate) struct Program {
    /// With zeros in place of libraries and immutables.
    pub code: Vec<u8>,
    pub links: Vec<Link>,
    pub immutables: Vec<Immutable>,
    compressed_map: String,
    map: OnceLock<SourceMap>,
    pub definitions: OnceLock<Definitions>,
}

impl Program {
    fn new(bytecode: Bytecode) -> Result<Program, String> {
        let mut digits = bytecode.object.trim_start_matches("0x").as_bytes().to_vec();
        let size = digits.len() / 2;
        let range = |place: &Place| {
            let range = place.start as usize..place.start as usize + place.length as usize;
            (range.end <= size).then_some(range).ok_or("a reference lies outside the code")
        };
        let mut links = Vec::new();
        for (path, libraries) in &bytecode.link_references {
            for (name, places) in libraries {
                for place in places {
                    let place = range(place)?;
                    if place.len() != 20 {
                        return Err(format!(
                            "the place for the library {name} is not the size of an address"
                        ));
                    }
                    digits[2 * place.start..2 * place.end].fill(b'0');
                    links.push(Link { path: path.clone(), name: name.clone(), place });
                }
            }
        }
        if digits.contains(&b'_') {
            return Err("it uses a library that is not linked, and the output does not say which; \
                        select `linkReferences` beside each `object`, or give solc the library's address"
                .to_owned());
        }
        let mut immutables = Vec::new();
        for (id, places) in bytecode.immutable_references {
            immutables.push(Immutable { id, places: places.iter().map(range).collect::<Result<_, _>>()? });
        }
        // Vyper gives several maps, one of which is in solc's form.
        let map = bytecode.source_map.get("pc_pos_map_compressed").unwrap_or(&bytecode.source_map);
        Ok(Program {
            code: hex::decode(digits).map_err(|error| format!("it is not hexadecimal: {error}"))?,
            links,
            immutables,
            compressed_map: map.as_str().unwrap_or_default().to_owned(),
            map: OnceLock::new(),
            definitions: OnceLock::new(),
        })
    }

    pub fn source_map(&self) -> &SourceMap {
        self.map.get_or_init(|| SourceMap::new(&self.compressed_map, &self.code))
    }

    /// Whether `code` starts with this program, but for what is filled in after compiling.
    pub fn begins(&self, code: &[u8]) -> bool {
        let Some(start) = code.get(..self.code.len()).filter(|start| !start.is_empty()) else { return false };
        let mut blanked = start.to_vec();
        let links = self.links.iter().map(|link| link.place.clone());
        let immutables = self.immutables.iter().flat_map(|immutable| immutable.places.iter().cloned());
        for place in links.chain(immutables).chain(self.own_address()) {
            blanked[place].fill(0);
        }
        blanked == self.code
    }

    /// Where a library keeps its own address, by which it tells a call from a delegate call.
    pub fn own_address(&self) -> Vec<Range<usize>> {
        const PUSH20: u8 = 0x73;
        match self.immutables.iter().find(|immutable| immutable.id == "library_deploy_address") {
            Some(word) => {
                word.places.iter().filter(|at| at.len() == 32).map(|at| at.start + 12..at.end).collect()
            }
            None => {
                let opens = self.code.first() == Some(&PUSH20) && self.code.get(1..21) == Some(&[0; 20]);
                opens.then_some(1..21).into_iter().collect()
            }
        }
    }
}

pub(crate) struct Details {
    init: Program,
    runtime: Program,
    pub layout: Option<StorageLayout>,
    pub transient_layout: Option<StorageLayout>,
    pub is_unoptimised: bool,
    /// By path, as far as the metadata has them.
    pub source_hashes: BTreeMap<String, B256>,
}

impl Details {
    pub fn program(&self, section: Section) -> &Program {
        match section {
            Section::Init => &self.init,
            Section::Runtime => &self.runtime,
        }
    }

    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.init.links.iter().chain(&self.runtime.links)
    }
}

pub(crate) struct Artifact {
    pub name: String,
    pub path: String,
    /// The run of the compiler that made it, whose numbering of files its source maps use.
    pub compilation: usize,
    /// The file that holds it.
    pub file: PathBuf,
    details: OnceLock<Result<Details, Diagnostic>>,
}

impl Artifact {
    /// One that is read from `file` when it is needed.
    pub fn new(name: String, path: String, compilation: usize, file: PathBuf) -> Artifact {
        Artifact { name, path, compilation, file, details: OnceLock::new() }
    }

    pub fn with(self, output: Output) -> Artifact {
        Artifact { details: OnceLock::from(self.decode(output)), ..self }
    }

    pub fn details(&self) -> Result<&Details, Diagnostic> {
        self.details.get_or_init(|| self.decode(json::read(&self.file)?)).as_ref().map_err(Clone::clone)
    }

    fn decode(&self, output: Output) -> Result<Details, Diagnostic> {
        let program = |bytecode: Option<Bytecode>| {
            Program::new(bytecode.unwrap_or_default()).map_err(|fault| {
                let (name, file) = (&self.name, self.file.display());
                Diagnostic::error(format!("the code of `{name}` in {file} cannot be used")).note(fault)
            })
        };
        let (init, runtime) = (program(output.bytecode)?, program(output.deployed_bytecode)?);
        let (layout, transient_layout) = (output.storage_layout, output.transient_storage_layout);
        let settings = &output.metadata["settings"];
        let is_unoptimised = settings["optimizer"]["enabled"] == false
            && settings["optimizer"]["details"].is_null()
            && settings["viaIR"] != true;
        let source_hashes = (output.metadata["sources"].as_object().into_iter().flatten())
            .filter_map(|(path, source)| Some((path.clone(), source["keccak256"].as_str()?.parse().ok()?)))
            .collect();
        Ok(Details { init, runtime, layout, transient_layout, is_unoptimised, source_hashes })
    }
}
