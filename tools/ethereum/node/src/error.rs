//! The errors of JSON-RPC, in the codes and the words that clients look for.

use alloy_primitives::{Bytes, hex};
use alloy_sol_types::{Panic, Revert, SolError};
use jsonrpsee::types::ErrorObjectOwned;
use jsonrpsee::types::error::{INTERNAL_ERROR_CODE, INVALID_PARAMS_CODE};
use kcore::Diagnostic;
use kite_ethereum::Receipt;

const REVERTED: i32 = 3;
// These are from EIP-1474.
const REFUSED: i32 = -32000;
const REJECTED: i32 = -32003;
const OVER_LIMIT: i32 = -32005;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    code: i32,
    message: String,
    data: Option<Bytes>,
}

impl Error {
    fn new(code: i32, message: impl Into<String>) -> Error {
        Error { code, message: message.into(), data: None }
    }

    pub fn invalid(message: impl Into<String>) -> Error {
        Error::new(INVALID_PARAMS_CODE, message)
    }

    /// The request is well formed, and cannot be met.
    pub fn refused(message: impl Into<String>) -> Error {
        Error::new(REFUSED, message)
    }

    pub fn over_limit(message: impl Into<String>) -> Error {
        Error::new(OVER_LIMIT, message)
    }

    pub fn internal(message: impl Into<String>) -> Error {
        Error::new(INTERNAL_ERROR_CODE, message)
    }

    /// `reason` is the definition's name for why a transaction is invalid, or the pool's own words.
    pub fn rejected(reason: impl AsRef<str>) -> Error {
        let words = match reason.as_ref() {
            "NonceTooLow" => "nonce too low",
            "NonceTooHigh" => "nonce too high",
            "NonceExhausted" => "nonce has max value",
            "InvalidSignature" => "invalid sender: the signature is not valid",
            "WrongChain" => "invalid chain id for signer",
            "UnsupportedType" => "transaction type not supported",
            "InsufficientFunds" => "insufficient funds for gas * price + value",
            "GasBelowIntrinsic" => "intrinsic gas too low",
            "GasBelowFloor" => "intrinsic gas too low: insufficient gas for floor data gas cost",
            "GasAboveBlock" => "exceeds block gas limit",
            "TipAboveCap" => "max priority fee per gas higher than max fee per gas",
            "FeeBelowBaseFee" => "max fee per gas less than block base fee",
            "BlobFeeTooLow" => "max fee per blob gas less than block blob gas fee",
            "OversizedInitCode" => "max initcode size exceeded",
            other => other,
        };
        Error::new(REJECTED, words)
    }

    /// Why code did not succeed.
    pub fn halted(receipt: &Receipt) -> Error {
        let words = halt_words(&receipt.status);
        if receipt.status != "Reverted" {
            return Error::refused(words);
        }
        let reason = revert_reason(&receipt.output).or_else(|| {
            let (selector, _) = receipt.output.split_first_chunk::<4>()?;
            Some(format!("custom error {}", hex::encode_prefixed(selector)))
        });
        let message = reason.map_or_else(|| words.to_owned(), |reason| format!("{words}: {reason}"));
        Error { data: Some(receipt.output.clone()), ..Error::new(REVERTED, message) }
    }
}

/// What other nodes call one of the definition's statuses.
pub fn halt_words(status: &str) -> &str {
    match status {
        "Reverted" => "execution reverted",
        "OutOfGas" => "out of gas",
        "InvalidOpcode" => "invalid opcode",
        "StackUnderflow" => "stack underflow",
        "StackOverflow" => "stack limit reached",
        "BadJump" => "invalid jump destination",
        "StaticViolation" => "write protection",
        "ReturnDataOutOfBounds" => "return data out of bounds",
        "InitCodeTooLarge" => "max initcode size exceeded",
        "CodeTooLarge" => "max code size exceeded",
        "ReservedPrefix" => "invalid code: must not begin with 0xef",
        "AddressCollision" => "contract address collision",
        "PrecompileFailure" => "precompile failed",
        "Refused" => "insufficient balance for transfer, or max call depth exceeded",
        other => other,
    }
}

/// The text of Solidity's `Error` or `Panic`.
pub fn revert_reason(output: &[u8]) -> Option<String> {
    let panic = || Panic::abi_decode(output).ok().map(|panic| panic.to_string());
    Revert::abi_decode(output).ok().map(|revert| revert.reason).or_else(panic)
}

/// A fault of the definition, or a limit of Kite's.
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::internal(diagnostic.message)
    }
}

impl From<Error> for ErrorObjectOwned {
    fn from(error: Error) -> ErrorObjectOwned {
        ErrorObjectOwned::owned(error.code, error.message, error.data)
    }
}
