//! Ethereum's JSON: how it writes numbers, and errors that name the file and the field.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use alloy_primitives::U256;
use dashu_int::UBig;
use kcore::Diagnostic;
use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer};

const FILE_LIMIT: u64 = 1 << 30;
const DIGITS_LIMIT: usize = 200;

/// A natural number. Whether it is too large for its place is for the definition to say.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity(pub UBig);

impl FromStr for Quantity {
    type Err = String;

    /// Decimal, or hexadecimal after `0x`. Old fixtures mark one that is too large with `0x:bigint`.
    fn from_str(text: &str) -> Result<Quantity, String> {
        let number = text.strip_prefix("0x:bigint ").unwrap_or(text);
        if number.len() > DIGITS_LIMIT {
            return Err(format!("a number has more than {DIGITS_LIMIT} digits"));
        }
        let parsed = match number.strip_prefix("0x").or(number.strip_prefix("0X")) {
            Some("") => Ok(UBig::ZERO),
            Some(digits) => UBig::from_str_radix(digits, 16),
            None => UBig::from_str_radix(number, 10),
        };
        parsed.map(Quantity).map_err(|_| format!("`{}` is not a natural number", text.escape_debug()))
    }
}

impl From<u64> for Quantity {
    fn from(number: u64) -> Quantity {
        Quantity(number.into())
    }
}

impl From<U256> for Quantity {
    fn from(word: U256) -> Quantity {
        Quantity(UBig::from_words(word.as_limbs()))
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Quantity, D::Error> {
        deserializer.deserialize_any(QuantityVisitor)
    }
}

struct QuantityVisitor;

impl Visitor<'_> for QuantityVisitor {
    type Value = Quantity;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number such as \"0x1f\"")
    }

    fn visit_u64<E>(self, number: u64) -> Result<Quantity, E> {
        Ok(number.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        text.parse().map_err(E::custom)
    }
}

/// A JSON file, which can be decoded in more than one way.
pub struct Document<'p> {
    path: &'p Path,
    bytes: Vec<u8>,
}

impl Document<'_> {
    pub fn open(path: &Path) -> Result<Document<'_>, Diagnostic> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(FILE_LIMIT + 1).read_to_end(&mut bytes));
        match read.map_err(|error| unreadable(path, error))? as u64 {
            ..=FILE_LIMIT => Ok(Document { path, bytes }),
            _ => Err(unreadable(path, format!("it is larger than the limit of {} GiB", FILE_LIMIT >> 30))),
        }
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        let text = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        let mut deserializer = serde_json::Deserializer::from_slice(text);
        let decoded = serde_path_to_error::deserialize(&mut deserializer).map_err(|error| {
            match error.path().iter().next() {
                Some(_) => malformed(self.path, error.path(), error.inner()),
                None => unreadable(self.path, error.inner()),
            }
        })?;
        deserializer.end().map(|()| decoded).map_err(|error| unreadable(self.path, error))
    }
}

pub fn unreadable(path: &Path, reason: impl fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{}`: {reason}", path.display()))
}

pub fn malformed(path: &Path, field: impl fmt::Display, reason: impl fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("in `{}`, at `{field}`: {reason}", path.display()))
}
