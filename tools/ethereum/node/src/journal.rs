//! The file that keeps a chain: its genesis, and then every record, each written before it takes effect.
//!
//! A line of text names the format and its version. Each *frame* after it is its length in four bytes, the
//! complement of those, the first eight bytes of its hash, and its content in postcard. A frame that the file
//! ends in the middle of was never acknowledged, and is cut off.

use std::fmt::Display;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use alloy_primitives::keccak256;
use kcore::Diagnostic;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::chain::{Chain, Genesis, Record};

const FORMAT: &str = "kite evm node state, version ";
const VERSION: &str = "1";
const PREAMBLE: usize = 16;

pub struct Journal {
    path: PathBuf,
    /// It is locked for as long as it is open.
    file: File,
    /// Where the last whole frame ends.
    end: u64,
}

pub struct Saved {
    pub chain_id: u64,
    pub fork: String,
    pub chain: Chain,
}

impl From<Genesis> for Saved {
    fn from(genesis: Genesis) -> Saved {
        Saved { chain_id: genesis.chain_id, fork: genesis.fork.clone(), chain: Chain::new(genesis) }
    }
}

fn fault(path: &Path, reason: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot keep the chain in `{}`: {reason}", path.display()))
}

fn frame(content: &impl Serialize, mut out: Vec<u8>) -> io::Result<Vec<u8>> {
    let start = out.len();
    out.resize(start + PREAMBLE, 0);
    let mut out = postcard::to_extend(content, out).map_err(io::Error::other)?;
    let (preamble, content) = out[start..].split_at_mut(PREAMBLE);
    let length = u32::try_from(content.len()).map_err(io::Error::other)?;
    preamble.copy_from_slice(
        &[&length.to_le_bytes()[..], &(!length).to_le_bytes(), &keccak256(content)[..8]].concat(),
    );
    Ok(out)
}

impl Journal {
    /// Reads the chain in a file. If there is no such file, or it is empty, the chain starts with `genesis`.
    pub fn open(
        path: &Path,
        genesis: impl FnOnce() -> Result<Genesis, Diagnostic>,
    ) -> Result<(Journal, Saved), Diagnostic> {
        let fault = |reason: io::Error| fault(path, reason);
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let mut journal = Journal { path: path.to_owned(), file: file.map_err(fault)?, end: 0 };
        if let Some(saved) = journal.read().map_err(fault)? {
            return Ok((journal, saved));
        }
        let genesis = genesis()?;
        let start = frame(&genesis, format!("{FORMAT}{VERSION}\n").into_bytes());
        start.and_then(|start| journal.write(&start)).map_err(fault)?;
        Ok((journal, genesis.into()))
    }

    pub fn append(&mut self, records: &[Record]) -> Result<(), Diagnostic> {
        let frames = records.iter().try_fold(Vec::new(), |out, record| frame(record, out));
        frames.and_then(|frames| self.write(&frames)).map_err(|error| fault(&self.path, error))
    }

    /// Once this returns, the system has the bytes, whatever happens to the process.
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Err(error) = self.file.write_all_at(bytes, self.end) {
            return self.file.set_len(self.end).and(Err(error));
        }
        self.end += bytes.len() as u64;
        Ok(())
    }

    /// `None` if not even a genesis has been written.
    fn read(&mut self) -> io::Result<Option<Saved>> {
        if !self.file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        self.file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another node is using it"),
            TryLockError::Error(error) => error,
        })?;
        let mut frames = Frames { reader: BufReader::with_capacity(1 << 16, &self.file), end: 0 };
        let saved = frames.chain()?;
        self.end = if saved.is_some() { frames.end } else { 0 };
        self.file.set_len(self.end)?;
        Ok(saved)
    }
}

struct Frames<R> {
    reader: R,
    end: u64,
}

impl<R: BufRead> Frames<R> {
    fn chain(&mut self) -> io::Result<Option<Saved>> {
        let mut line = Vec::new();
        self.end = self.reader.by_ref().take(64).read_until(b'\n', &mut line)? as u64;
        match String::from_utf8_lossy(&line).strip_prefix(FORMAT).map(str::trim_end) {
            Some(VERSION) => {}
            Some(other) => {
                let other = other.escape_debug();
                return Err(io::Error::other(format!(
                    "it is of version {other}, and this Kite reads {VERSION}"
                )));
            }
            None if line.is_empty() => return Ok(None),
            None => return Err(io::Error::other("it was not written by `kite evm node`")),
        }
        let Some(mut saved) = self.next::<Genesis>()?.map(Saved::from) else { return Ok(None) };
        loop {
            let start = self.end;
            match self.next()? {
                Some(record) if saved.chain.admits(&record) => saved.chain.apply(record),
                Some(_) => return Err(damaged(start)),
                None => return Ok(Some(saved)),
            }
        }
    }

    fn next<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        let Some(preamble) = self.take(PREAMBLE as u64)? else { return Ok(None) };
        let number = |at: usize| u32::from_le_bytes(std::array::from_fn(|index| preamble[at + index]));
        if number(0) != !number(4) {
            return Err(damaged(self.end));
        }
        let Some(content) = self.take(number(0).into())? else { return Ok(None) };
        let is_intact = keccak256(&content)[..8] == preamble[8..];
        let read = is_intact.then(|| postcard::from_bytes(&content).ok()).flatten();
        let read = read.ok_or_else(|| damaged(self.end))?;
        self.end += (PREAMBLE + content.len()) as u64;
        Ok(Some(read))
    }

    fn take(&mut self, count: u64) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::with_capacity(count.min(1 << 16) as usize);
        let taken = self.reader.by_ref().take(count).read_to_end(&mut bytes)?;
        Ok((taken as u64 == count).then_some(bytes))
    }
}

fn damaged(at: u64) -> io::Error {
    io::Error::other(format!("it is damaged from byte {at} on; the bytes before that are a valid file"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It has a record of each kind.
    const SAVED: &[u8] = include_bytes!("../tests/version-1.chain");

    /// Where the whole frames end, and the number of the last block.
    fn read(bytes: &[u8]) -> io::Result<(u64, Option<u64>)> {
        let mut frames = Frames { reader: bytes, end: 0 };
        frames.chain().map(|saved| (frames.end, saved.map(|saved| saved.chain.height())))
    }

    #[test]
    fn a_file_that_is_cut_anywhere_has_the_records_before_the_cut() {
        let mut before = (FORMAT.len() as u64 + 2, None);
        let mut heights = Vec::new();
        for length in FORMAT.len() + 2..=SAVED.len() {
            let found = read(&SAVED[..length]).unwrap();
            if found != before {
                assert_eq!(found.0, length as u64);
                heights.extend(found.1);
                before = found;
            }
        }
        assert_eq!(heights, [0, 1, 2, 1, 1, 2, 2, 2, 2]);
    }

    #[test]
    fn a_changed_byte_is_never_taken_for_a_cut() {
        for index in (0..SAVED.len()).step_by(3) {
            let mut bytes = SAVED.to_vec();
            bytes[index] ^= 0x40;
            assert!(read(&bytes).is_err(), "byte {index}");
        }
    }

    #[test]
    fn writing_goes_on_from_the_last_whole_record() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), &SAVED[..SAVED.len() - 5]).unwrap();
        let open = || Journal::open(file.path(), || unreachable!("the file has a genesis")).unwrap();
        open().0.append(&[Record::Rewind(1)]).unwrap();
        let chain = open().1.chain;
        assert_eq!((chain.height(), chain.pool.iter().count()), (1, 0));
    }
}
