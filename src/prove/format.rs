//! The bytes of a saved proof: a header with a version and a checksum, a line of JSON, and then any
//! checkpoint. Every later version must still read this one; `tests/run/saved-proofs` has a sample.

use std::{fmt, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const MAGIC: &str = "kite-proof";
const VERSION: u64 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub claim: Identity,
    pub build: String,
    pub assume_defined: bool,
    #[serde(flatten)]
    pub state: State,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    pub fingerprint: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum State {
    /// It holds if the claims that it used do.
    Proved(Proof),
    /// A checkpoint follows, which only the same build can read, in the same context.
    Unfinished {
        context: String,
    },
    Failed,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub steps: u64,
    pub branches: u64,
    pub solver_queries: u64,
    pub claims: Vec<Identity>,
    /// Positions among the theory's lemmas and trusted rules.
    pub lemmas: Vec<usize>,
    /// The labels of functions.
    pub assumed_defined: Vec<String>,
    #[serde(default)]
    pub ideal_hashes: Vec<String>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("is not a saved proof")]
    Foreign,
    #[error("is damaged")]
    Damaged,
    #[error("is in version {0} of the format, and this kite reads only up to version {VERSION}")]
    Newer(u64),
}

pub fn encode(record: &impl Serialize, checkpoint: &[u8]) -> io::Result<Vec<u8>> {
    let body = [&serde_json::to_vec(record)?, &b"\n"[..], checkpoint].concat();
    Ok([format!("{MAGIC} {VERSION} {}\n", blake3::hash(&body)).into_bytes(), body].concat())
}

pub fn decode<R: DeserializeOwned>(bytes: &[u8]) -> Result<(R, &[u8]), Fault> {
    let version = version(bytes)?;
    let (header, body) = split_line(bytes)?;
    if header != format!("{MAGIC} {version} {}", blake3::hash(body)).as_bytes() {
        return Err(Fault::Damaged);
    }
    let (record, checkpoint) = split_line(body)?;
    Ok((serde_json::from_slice(record).map_err(|_| Fault::Damaged)?, checkpoint))
}

/// The first two words are all that every version has in common.
pub fn version(bytes: &[u8]) -> Result<u64, Fault> {
    let mut words = bytes.split(u8::is_ascii_whitespace).map(String::from_utf8_lossy);
    if words.next().is_none_or(|word| word != MAGIC) {
        return Err(Fault::Foreign);
    }
    match words.next().and_then(|word| word.parse().ok()) {
        Some(version @ 1..=VERSION) => Ok(version),
        Some(0) | None => Err(Fault::Damaged),
        Some(version) => Err(Fault::Newer(version)),
    }
}

fn split_line(bytes: &[u8]) -> Result<(&[u8], &[u8]), Fault> {
    let end = bytes.iter().position(|&byte| byte == b'\n').ok_or(Fault::Damaged)?;
    Ok((&bytes[..end], &bytes[end + 1..]))
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            State::Proved(_) => "proved",
            State::Unfinished { .. } => "unfinished",
            State::Failed => "not proved",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_damaged_file_is_read() {
        let claim = Identity { name: "A-SPEC.\"two\nlines\"".into(), fingerprint: "00".into() };
        let state = State::Unfinished { context: "11".into() };
        let record = Record { claim, build: "22".into(), assume_defined: false, state };
        let intact = encode(&record, b"\n\xff checkpoint").unwrap();
        assert_eq!(decode(&intact), Ok((record, &b"\n\xff checkpoint"[..])));

        for at in 0..intact.len() {
            assert!(decode::<Record>(&intact[..at]).is_err(), "cut at {at}");
            for bit in 0..8 {
                let mut flipped = intact.clone();
                flipped[at] ^= 1 << bit;
                assert!(decode::<Record>(&flipped).is_err(), "bit {bit} of byte {at}");
            }
        }
    }
}
