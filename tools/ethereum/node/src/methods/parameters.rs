//! The parameters of a request, taken one after another.

use alloy_eips::BlockId;
use alloy_primitives::U64;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::error::{Error, Result};

pub struct Parameters {
    left: std::vec::IntoIter<Box<RawValue>>,
    taken: usize,
}

impl Parameters {
    pub fn parse(text: Option<&str>) -> Result<Parameters> {
        let all: Option<Vec<_>> = serde_json::from_str(text.unwrap_or("null"))
            .map_err(|_| Error::invalid("the parameters must be an array"))?;
        Ok(Parameters { left: all.unwrap_or_default().into_iter(), taken: 0 })
    }

    /// One that is missing counts as `null`.
    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T> {
        let (given, index) = (self.left.next(), self.taken);
        self.taken += 1;
        serde_json::from_str(given.as_deref().map_or("null", RawValue::get)).map_err(|error| match given {
            Some(_) => Error::invalid(format!("invalid argument {index}: {:.300}", error.to_string())),
            None => Error::invalid(format!("missing value for required argument {index}")),
        })
    }

    /// A JSON number, or a string of decimal or hexadecimal digits.
    pub fn number(&mut self) -> Result<u64> {
        self.take::<U64>().map(|number| number.to())
    }

    pub fn optional_number(&mut self) -> Result<Option<u64>> {
        Ok(self.take::<Option<U64>>()?.map(|number| number.to()))
    }

    /// By default the latest.
    pub fn block(&mut self) -> Result<BlockId> {
        Ok(self.take::<Option<BlockId>>()?.unwrap_or(BlockId::latest()))
    }
}
