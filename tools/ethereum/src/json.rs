//! Ethereum's JSON: how it writes numbers, and errors that name the file and the field.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;
use std::str::FromStr;

use alloy_primitives::U256;
use dashu_int::UBig;
use kcore::Diagnostic;
use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_path_to_error::Segment;

const FILE_LIMIT: u64 = 1 << 30;
const DIGITS_LIMIT: usize = 200;

/// A natural number. Whether it is too large for its place is for the definition to say.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity(pub UBig);

impl Quantity {
    /// For a number that code can read, and would see only a part of if it were larger.
    pub fn within_word(self) -> Result<Quantity, String> {
        (self <= U256::MAX.into()).then_some(self).ok_or_else(|| "it does not fit 256 bits".to_owned())
    }

    /// `u64::MAX` if it is larger.
    pub fn saturated(&self) -> u64 {
        u64::try_from(&self.0).unwrap_or(u64::MAX)
    }

    pub(crate) fn saturated_word(&self) -> U256 {
        U256::saturating_from_limbs_slice(self.0.as_words())
    }
}

impl FromStr for Quantity {
    type Err = String;

    /// Decimal, or hexadecimal after `0x`. Old fixtures mark one that is too large with `0x:bigint`.
    fn from_str(text: &str) -> Result<Quantity, String> {
        let number = text.strip_prefix("0x:bigint ").unwrap_or(text);
        if number.len() > DIGITS_LIMIT {
            return Err(format!("a number has more than {DIGITS_LIMIT} digits"));
        }
        let parsed = match number.strip_prefix("0x").or(number.strip_prefix("0X")) {
            Some("") => Some(UBig::ZERO),
            Some(digits) => natural(digits, 16),
            None => natural(number, 10),
        };
        parsed.map(Quantity).ok_or_else(|| format!("`{}` is not a natural number", text.escape_debug()))
    }
}

/// Nothing but digits, where the library would take a sign and skip underscores.
fn natural(digits: &str, radix: u32) -> Option<UBig> {
    UBig::from_str_radix(digits, radix).ok().filter(|_| digits.chars().all(|digit| digit.is_digit(radix)))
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
        deserializer.deserialize_any(NumberVisitor(PhantomData))
    }
}

struct NumberVisitor<N>(PhantomData<N>);

impl<N: From<u64> + FromStr<Err = String>> Visitor<'_> for NumberVisitor<N> {
    type Value = N;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number such as \"0x1f\"")
    }

    fn visit_u64<E>(self, number: u64) -> Result<N, E> {
        Ok(number.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<N, E> {
        text.parse().map_err(E::custom)
    }
}

/// A key or a value of storage, in hexadecimal. Clients disagree on the base of a short one without `0x`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(pub U256);

impl FromStr for Slot {
    type Err = String;

    fn from_str(text: &str) -> Result<Slot, String> {
        let digits = text.strip_prefix("0x").or(text.strip_prefix("0X"));
        let could_be_decimal = text.len() != 64 && text.bytes().all(|byte| byte.is_ascii_digit());
        if could_be_decimal && text.trim_start_matches('0').len() > 1 {
            return Err(format!("`{text:.80}` could be decimal or hexadecimal; write it after `0x`"));
        }
        // The library would skip underscores.
        let word = U256::from_str_radix(digits.unwrap_or(text), 16).ok().filter(|_| !text.contains('_'));
        word.map(Slot)
            .ok_or_else(|| format!("`{:.80}` is not a word in hexadecimal", text.escape_debug().to_string()))
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:#x}", self.0)
    }
}

impl<'de> Deserialize<'de> for Slot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Slot, D::Error> {
        deserializer.deserialize_any(NumberVisitor(PhantomData))
    }
}

impl From<u64> for Slot {
    fn from(number: u64) -> Slot {
        Slot(U256::from(number))
    }
}

/// An object that has no key twice, in any spelling. One of the two would be lost.
pub struct Distinct<K, V>(pub BTreeMap<K, V>);

impl<'de, K: DeserializeOwned + Ord + fmt::Display, V: DeserializeOwned> Deserialize<'de> for Distinct<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Distinct(BTreeMap::new()))
    }
}

impl<'de, K: DeserializeOwned + Ord + fmt::Display, V: DeserializeOwned> Visitor<'de> for Distinct<K, V> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut entries: M) -> Result<Self, M::Error> {
        while let Some(key) = entries.next_key::<K>()? {
            if self.0.contains_key(&key) {
                return Err(de::Error::custom(format!(
                    "`{}` is given twice",
                    key.to_string().escape_debug()
                )));
            }
            self.0.insert(key, entries.next_value()?);
        }
        Ok(self)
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
                None | Some(Segment::Unknown) => unreadable(self.path, error.inner()),
                Some(_) => malformed(self.path, error.path(), error.inner()),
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
