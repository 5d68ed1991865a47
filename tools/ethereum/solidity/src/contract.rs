//! A contract of a project: its interface, its code, and the source of each instruction.

use std::fmt;
use std::sync::Arc;

use alloy_json_abi::JsonAbi;
use alloy_primitives::{Bytes, keccak256};
use kcore::Diagnostic;

use crate::artifact::{Artifact, Immutable, Section};
use crate::layout::StorageLayout;
use crate::project::{Build, Compilation};
use crate::source::{Location, SourceFile};
use crate::source_map::{SourceMap, SourceRange};

#[derive(Clone)]
pub struct Contract {
    pub name: String,
    /// Its source file, as the compiler names it: usually relative to the project's root.
    pub path: String,
    pub abi: JsonAbi,
    pub(crate) build: Arc<Build>,
    pub(crate) index: usize,
}

impl Contract {
    pub(crate) fn artifact(&self) -> &Artifact {
        &self.build.artifacts[self.index]
    }

    /// Linked, and without the constructor's arguments. It is empty for an interface or an abstract contract.
    pub fn init_code(&self) -> Result<Bytes, Diagnostic> {
        self.code(Section::Init)
    }

    /// Linked, with zeros for the immutables.
    pub fn runtime_code(&self) -> Result<Bytes, Diagnostic> {
        self.code(Section::Runtime)
    }

    pub fn code(&self, section: Section) -> Result<Bytes, Diagnostic> {
        self.build.link(self.artifact(), section).map(Bytes::from)
    }

    pub fn immutables(&self) -> Result<&[Immutable], Diagnostic> {
        Ok(&self.artifact().details()?.program(Section::Runtime).immutables)
    }

    /// The files that were compiled together with it, as far as they are at hand.
    pub fn sources_of_build(&self) -> Vec<Arc<SourceFile>> {
        let paths = self.build.compilations[self.artifact().compilation].paths().values();
        paths.filter_map(|path| self.build.sources.file(path)).collect()
    }

    /// The same, unless one is missing, or is not what the contract's metadata says that it was compiled from.
    pub fn complete_sources(&self) -> Option<Vec<Arc<SourceFile>>> {
        // forge's record has been checked against the files, and may list some that no contract needs any more.
        let Compilation::Known(paths) = &self.build.compilations[self.artifact().compilation] else {
            return Some(self.sources_of_build());
        };
        let hashes = &self.artifact().details().ok()?.source_hashes;
        let is_unchanged =
            |file: &Arc<SourceFile>| hashes.get(&file.path).is_none_or(|hash| *hash == keccak256(&file.text));
        paths.values().map(|path| self.build.sources.file(path).filter(is_unchanged)).collect()
    }

    /// `None` if the compiler was not asked for it.
    pub fn storage_layout(&self) -> Option<&StorageLayout> {
        self.artifact().details().ok()?.layout.as_ref()
    }

    pub fn transient_layout(&self) -> Option<&StorageLayout> {
        self.artifact().details().ok()?.transient_layout.as_ref()
    }

    /// Whether it is known to be compiled with neither the optimiser nor the IR, so that each function has one entry.
    pub fn is_unoptimised(&self) -> bool {
        self.artifact().details().is_ok_and(|details| details.is_unoptimised)
    }

    /// In unoptimised code, where the function that is defined at this range of this file starts, if the code has it.
    ///
    /// That of a public function comes after what decodes its arguments and returns its results.
    pub fn entry(&self, section: Section, path: &str, definition: SourceRange) -> Option<usize> {
        const STOP: u8 = 0x00;
        const JUMPDEST: u8 = 0x5b;
        const RETURN: u8 = 0xf3;
        let compilation = &self.build.compilations[self.artifact().compilation];
        let is_it = |range: SourceRange| {
            range.bytes() == definition.bytes() && compilation.path(range.file) == Some(path)
        };
        let own =
            self.source_map(section).ok()?.instructions.iter().filter(|it| it.source.is_some_and(is_it));
        let last = own.rev().take_while(|it| !matches!(it.opcode, STOP | RETURN));
        last.filter(|it| it.opcode == JUMPDEST).map(|it| it.pc).min()
    }

    pub fn source_map(&self, section: Section) -> Result<&SourceMap, Diagnostic> {
        Ok(self.artifact().details()?.program(section).source_map())
    }

    /// `None` for code that the compiler made up, or whose source is not at hand.
    pub fn location(&self, section: Section, pc: usize) -> Option<Location> {
        self.locate(self.source_map(section).ok()?.at(pc)?.source?)
    }

    /// The compiler also numbers the files that it makes up.
    pub(crate) fn has_source(&self, file: u32) -> bool {
        self.build.compilations[self.artifact().compilation].path(file).is_some()
    }

    /// Finds a range of one of this contract's source maps, or of an AST from the same compilation.
    pub fn locate(&self, range: SourceRange) -> Option<Location> {
        let path = self.build.compilations[self.artifact().compilation].path(range.file)?;
        Location::new(self.build.sources.file(path)?, range.bytes())
    }
}

impl PartialEq for Contract {
    fn eq(&self, other: &Contract) -> bool {
        Arc::ptr_eq(&self.build, &other.build) && self.index == other.index
    }
}

impl Eq for Contract {}

impl fmt::Debug for Contract {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.path, self.name)
    }
}
