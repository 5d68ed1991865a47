//! Compiled code as it is cached: no address is baked into it.

use kcore::{SymbolId, Term};
use serde::{Deserialize, Serialize};

use crate::Layout;

/// Keeps compiled code between runs. Keys are made of hexadecimal digits.
pub trait CodeCache: Send + Sync {
    /// Exactly the bytes that were put there, or nothing.
    fn get(&self, key: &str) -> Option<Vec<u8>>;
    fn put(&self, key: &str, bytes: &[u8]);

    /// Hands a compiler's job to a process that can outlive this one, and that will put the result here. It says
    /// whether it has.
    fn delegate(&self, _job: &dyn Fn() -> Vec<u8>) -> bool {
        false
    }
}

#[derive(Serialize, Deserialize)]
pub struct Image {
    pub units: Vec<Unit>,
    pub tables: Vec<DispatchTable>,
    pub layout: Layout,
}

#[derive(Serialize, Deserialize)]
pub struct Unit {
    /// An x86-64 ELF object.
    #[serde(with = "all_at_once")]
    pub object: Vec<u8>,
    /// The values that it loads, by the names of the words that hold them.
    pub constants: Vec<(String, Term)>,
}

/// Serde would take a vector byte by byte.
mod all_at_once {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        <&[u8]>::deserialize(deserializer).map(<[u8]>::to_vec)
    }
}

/// An array that gives a function for each symbol, or for each byte.
#[derive(Serialize, Deserialize)]
pub struct DispatchTable {
    pub name: String,
    pub functions: Vec<String>,
    /// Indices into `functions`.
    pub entries: Vec<usize>,
}

/// The array, in specialised code, with the value of each part of its program.
pub const PARTS: &str = "parts";

/// The functions that are looked up by name.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    Run,
    Call(SymbolId),
    Query,
    /// Called only from quick code, in place of its own version.
    Equations(SymbolId),
}

impl Entry {
    pub fn name(self) -> String {
        match self {
            Entry::Run => "run".to_owned(),
            Entry::Call(symbol) => format!("call.{}", symbol.0),
            Entry::Equations(symbol) => format!("equations.{}", symbol.0),
            Entry::Query => "query".to_owned(),
        }
    }
}
