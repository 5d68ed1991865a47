//! Links the objects of an image into executable memory.
//!
//! The objects are position-independent and use few kinds of relocation, so this takes a fraction of a
//! millisecond, and no linker has to be installed.

use memmap2::{Mmap, MmapOptions};
use object::elf::{
    R_X86_64_64, R_X86_64_GOTPCREL, R_X86_64_GOTPCRELX, R_X86_64_PC32, R_X86_64_PLT32, R_X86_64_REX_GOTPCRELX,
};
use object::{
    File, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionIndex, SectionKind,
};
use rustc_hash::FxHashMap;

use crate::{Entry, Image, Layout, PARTS, constant, routine};

const WORD: usize = size_of::<u64>();
/// `jmp [rip + 2]` and two bytes of padding, which the address follows.
const STUB: [u8; 8] = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc];

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("the compiled code is malformed: {0}")]
    Object(#[from] object::Error),
    #[error("the compiled code needs `{0}`, which the loader lacks")]
    Missing(String),
    #[error("there is no executable memory for the compiled code: {0}")]
    Memory(#[from] std::io::Error),
}

/// An image that is ready to run, on any thread.
pub struct Code {
    memory: Mmap,
    /// Offsets into `memory`.
    symbols: FxHashMap<String, usize>,
    pub(crate) layout: Layout,
}

/// The content of the memory, before it has an address.
#[derive(Default)]
struct Linker<'g> {
    /// Where functions are that the image lacks.
    general: Option<&'g Code>,
    bytes: Vec<u8>,
    symbols: FxHashMap<String, usize>,
    /// The words that hold an offset, to be made an address.
    pointers: Vec<usize>,
}

impl Code {
    /// # Safety
    ///
    /// `image` was compiled by this version of Kite, from the theory that it will run.
    pub unsafe fn load(image: Image) -> Result<Code, LoadError> {
        Code::link(image, Linker::default())
    }

    /// Loads specialised code, whose program has these values.
    ///
    /// # Safety
    ///
    /// As for [`Code::load`]. `general` is the fused code of that theory, and outlives the result.
    pub(crate) unsafe fn load_beside(image: Image, general: &Code, parts: &[u64]) -> Result<Code, LoadError> {
        let mut linker = Linker { general: Some(general), ..Linker::default() };
        linker.define(PARTS, &parts.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        Code::link(image, linker)
    }

    fn link(image: Image, mut linker: Linker) -> Result<Code, LoadError> {
        linker.bytes.reserve(image.units.iter().map(|unit| unit.object.len()).sum());
        for (name, term) in image.units.iter().flat_map(|unit| &unit.constants) {
            if !linker.symbols.contains_key(name) {
                linker.define(name, &constant::value(term).freeze().into_raw().to_le_bytes());
            }
        }
        let files = image
            .units
            .iter()
            .map(|unit| File::parse(unit.object.as_slice()))
            .collect::<Result<Vec<_>, _>>()?;
        let sections = files.iter().map(|file| linker.place(file)).collect::<Result<Vec<_>, _>>()?;
        for table in &image.tables {
            let functions =
                table.functions.iter().map(|name| linker.find(name)).collect::<Result<Vec<_>, _>>()?;
            let words = table.entries.iter().flat_map(|&entry| functions[entry].to_le_bytes());
            let start = linker.define(&table.name, &words.collect::<Vec<_>>());
            linker.pointers.extend((0..table.entries.len()).map(|index| start + index * WORD));
        }
        for (file, sections) in files.iter().zip(&sections) {
            linker.relocate(file, sections)?;
        }
        let mut memory = MmapOptions::new().len(linker.bytes.len()).populate().map_anon()?;
        memory.copy_from_slice(&linker.bytes);
        let base = memory.as_ptr() as u64;
        for word in linker.pointers.iter().filter_map(|&at| Some((at, *linker.bytes[at..].first_chunk()?))) {
            memory[word.0..][..WORD].copy_from_slice(&(base + u64::from_le_bytes(word.1)).to_le_bytes());
        }
        Ok(Code { memory: memory.make_exec()?, symbols: linker.symbols, layout: image.layout })
    }

    pub(crate) fn entry(&self, entry: Entry) -> Option<*const u8> {
        self.address(&entry.name()).map(|address| address as *const u8)
    }

    pub(crate) fn address(&self, name: &str) -> Option<usize> {
        self.symbols.get(name).map(|&offset| self.memory[offset..].as_ptr() as usize)
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.symbols.keys().cloned().collect()
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.memory.len()
    }

    pub fn has(&self, entry: Entry) -> bool {
        self.entry(entry).is_some()
    }
}

impl Linker<'_> {
    fn append(&mut self, bytes: &[u8], alignment: usize) -> usize {
        let start = self.bytes.len().next_multiple_of(alignment.max(1));
        self.bytes.resize(start, 0);
        self.bytes.extend(bytes);
        start
    }

    fn define(&mut self, name: &str, bytes: &[u8]) -> usize {
        let start = self.append(bytes, WORD);
        self.symbols.insert(name.to_owned(), start);
        start
    }

    /// Copies a file's code and data, and returns where each section went.
    fn place(&mut self, file: &File) -> Result<FxHashMap<SectionIndex, usize>, LoadError> {
        use SectionKind::{Data, ReadOnlyData, ReadOnlyString, Text};
        let mut sections = FxHashMap::default();
        for section in
            file.sections().filter(|s| matches!(s.kind(), Text | Data | ReadOnlyData | ReadOnlyString))
        {
            sections.insert(section.index(), self.append(section.data()?, section.align() as usize));
        }
        for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
            if let Some(start) = symbol.section_index().and_then(|section| sections.get(&section)) {
                self.symbols.insert(symbol.name()?.to_owned(), start + symbol.address() as usize);
            }
        }
        Ok(sections)
    }

    /// Where a symbol is. One of the runtime's, or of the general code's, gets a stub.
    fn find(&mut self, name: &str) -> Result<usize, LoadError> {
        if let Some(&offset) = self.symbols.get(name) {
            return Ok(offset);
        }
        let address = routine::address(name).or_else(|| self.general?.address(name));
        let address = address.ok_or_else(|| LoadError::Missing(name.to_owned()))?;
        Ok(self.define(name, &[STUB, (address as u64).to_le_bytes()].concat()))
    }

    fn relocate(&mut self, file: &File, sections: &FxHashMap<SectionIndex, usize>) -> Result<(), LoadError> {
        let mut targets = FxHashMap::default();
        for (section, start) in
            file.sections().filter_map(|s| sections.get(&s.index()).map(|&start| (s, start)))
        {
            for (offset, relocation) in section.relocations() {
                let unknown = || LoadError::Missing(format!("{relocation:?}"));
                let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) =
                    (relocation.target(), relocation.flags())
                else {
                    return Err(unknown());
                };
                let (target, is_routine) = match targets.get(&symbol) {
                    Some(&known) => known,
                    None => {
                        let found = file.symbol_by_index(symbol)?;
                        let target = match found.section_index() {
                            Some(section) => {
                                sections.get(&section).ok_or_else(unknown)? + found.address() as usize
                            }
                            None => self.find(found.name()?)?,
                        };
                        *targets.entry(symbol).or_insert((target, routine::address(found.name()?).is_some()))
                    }
                };
                let (place, target) = (start + offset as usize, target as i64 + relocation.addend());
                let relative = |target: i64| ((target - place as i64) as i32).to_le_bytes();
                let bytes: &[u8] = match r_type {
                    R_X86_64_PC32 | R_X86_64_PLT32 => &relative(target),
                    // Only the runtime's functions are called through a pointer, and it follows their stub.
                    R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX if is_routine => {
                        &relative(target + STUB.len() as i64)
                    }
                    R_X86_64_64 => {
                        self.pointers.push(place);
                        &target.to_le_bytes()
                    }
                    _ => return Err(unknown()),
                };
                self.bytes[place..][..bytes.len()].copy_from_slice(bytes);
            }
        }
        Ok(())
    }
}
