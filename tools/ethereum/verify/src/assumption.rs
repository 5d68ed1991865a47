//! What a verdict takes on trust, besides the definition, Kite and the solver.

use std::fmt;

use kcore::Diagnostic;
use kite_symbolic::algebra::Algebra;
use serde::{Deserialize, Serialize};

use crate::arguments::LENGTH_BITS;
use crate::stateful::CALLS_BITS;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Assumption {
    AbstractGas,
    IdealHashes,
    /// A constant that a source spells out, in hexadecimal.
    Uninverted(String),
    NewAddresses,
    PayableLengths,
    /// What a specification takes on trust, as a clause.
    Stated(String),
    HiddenRunner,
    IdealKeys,
    FixedAddress,
    OnlyCalls,
    Strangers,
    FewCalls,
    FixedSurroundings,
    /// A function of the definition, whose calls on unknown arguments were left as they are.
    Defined(String),
}

impl Assumption {
    /// What a proof on this algebra has assumed of constants and addresses. It is an error if the proof itself shows that false.
    pub(crate) fn uninverted(algebra: &Algebra) -> Result<Vec<Assumption>, Diagnostic> {
        let numbers = algebra.uninverted().map_err(|number| {
            Diagnostic::error(format!(
                "it compares a hash with {number:#x}, and only later shows what that is the hash of"
            ))
            .note("compute that hash in `setUp`")
        })?;
        let constants = numbers.iter().map(|number| Assumption::Uninverted(format!("{number:#066x}")));
        Ok(constants.chain(algebra.has_named().then_some(Assumption::NewAddresses)).collect())
    }

    /// What the rule with this label takes on trust, if it is one of the cheatcodes' that do.
    pub(crate) fn of_rule(label: &str) -> Option<Assumption> {
        match label.rsplit('.').next()? {
            "unknown-callee-is-not-the-runner" => Some(Assumption::HiddenRunner),
            "no-key-has-address-zero" | "keys-have-different-addresses" => Some(Assumption::IdealKeys),
            _ => None,
        }
    }

    /// What it takes to leave calls of this function as they are.
    pub(crate) fn defined(function: String) -> Assumption {
        match function.as_str() {
            "addressOf" | "signatureV" | "signatureR" | "signatureS" => Assumption::IdealKeys,
            _ => Assumption::Defined(function),
        }
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Assumption::AbstractGas => write!(out, "no call runs out of gas"),
            Assumption::IdealHashes => write!(
                out,
                "the hashes of different inputs are at least 2^64 apart, and far from 0 (an array index can still reach any slot)"
            ),
            Assumption::Uninverted(number) => write!(out, "nobody knows an input whose hash is {number}"),
            Assumption::NewAddresses => {
                write!(out, "a new contract gets a known address only from the same creator, salt and code")
            }
            Assumption::Stated(clause) => out.write_str(clause),
            Assumption::PayableLengths => write!(out, "no argument has more than 2^{LENGTH_BITS} bytes"),
            Assumption::HiddenRunner => {
                write!(
                    out,
                    "no unknown address that is called is that of the cheatcodes, the console or forge's CREATE2 factory"
                )
            }
            Assumption::IdealKeys => {
                write!(out, "every private key can sign, and has an address of its own that is not 0")
            }
            Assumption::FixedAddress => {
                write!(out, "the contract is at one fixed address, that of a test under forge")
            }
            Assumption::OnlyCalls => write!(
                out,
                "only calls to the targets, each a transaction of its own, change them or any balance, and a sender can afford any value"
            ),
            Assumption::Strangers => write!(
                out,
                "unknown code fails no assertion of its own, and changes nothing with only 2300 gas"
            ),
            Assumption::FewCalls => write!(out, "fewer than 2^{CALLS_BITS} calls are ever made"),
            Assumption::FixedSurroundings => write!(
                out,
                "in a search of sequences, the chain id, the gas price, the blobs and all of a block but its time and number are fixed"
            ),
            Assumption::Defined(function) => write!(out, "the definition's `{function}` has a value"),
        }
    }
}
