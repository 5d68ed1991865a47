//! What a verdict takes on trust, besides the definition, Kite and the solver.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::arguments::LENGTH_BITS;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    AbstractGas,
    IdealHashes,
    PayableLengths,
    /// A function of the definition, whose calls on unknown arguments were left as they are.
    Defined(String),
}

impl fmt::Display for Assumption {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Assumption::AbstractGas => write!(out, "no call runs out of gas"),
            Assumption::IdealHashes => write!(
                out,
                "the hashes of different inputs are at least 2^64 apart, and as far from 0 (an array index can still reach any slot)"
            ),
            Assumption::PayableLengths => write!(out, "no argument has more than 2^{LENGTH_BITS} bytes"),
            Assumption::Defined(function) => write!(out, "the definition's `{function}` has a value"),
        }
    }
}

impl Serialize for Assumption {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
