//! What fixtures call the definition's reasons for rejecting a transaction or a block.

use crate::Chain;

/// Each reason, with the names that it answers to. A name can stand for several, where clients draw their lines
/// elsewhere, or where a wire format has no room for the fault.
const NAMES: &[(&str, &[&str])] = &[
    (
        "UnsupportedType",
        &[
            "TYPE_NOT_SUPPORTED",
            "TR_TypeNotSupported",
            "TYPE_1_TX_PRE_FORK",
            "TYPE_2_TX_PRE_FORK",
            "TYPE_3_TX_PRE_FORK",
            "TYPE_4_TX_PRE_FORK",
        ],
    ),
    ("WrongChain", &["INVALID_CHAINID"]),
    ("InvalidSignature", &["INVALID_SIGNATURE_VRS", "EC_RECOVERY_FAIL"]),
    ("NoRecipient", &["TYPE_3_TX_CONTRACT_CREATION", "TYPE_4_TX_CONTRACT_CREATION", "TR_BLOBCREATE"]),
    ("OversizedInitCode", &["INITCODE_SIZE_EXCEEDED", "TR_InitCodeLimitExceeded"]),
    ("NoAuthorizations", &["TYPE_4_EMPTY_AUTHORIZATION_LIST"]),
    ("NoBlobs", &["TYPE_3_TX_ZERO_BLOBS", "TR_EMPTYBLOB"]),
    ("TooManyBlobs", BLOB_COUNT),
    ("BlobsAboveBlock", BLOB_COUNT),
    ("BlobGasAboveLimit", BLOB_COUNT),
    ("UnknownBlobVersion", &["TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH", "TR_BLOBVERSION_INVALID"]),
    ("GasBelowIntrinsic", &["INTRINSIC_GAS_TOO_LOW", "TR_IntrinsicGas", "IntrinsicGas", "TR_NoFundsOrGas"]),
    ("GasBelowFloor", &["INTRINSIC_GAS_BELOW_FLOOR_GAS_COST", "INTRINSIC_GAS_TOO_LOW"]),
    ("GasAboveCap", &["GAS_LIMIT_EXCEEDS_MAXIMUM"]),
    ("GasAboveBlock", &["GAS_ALLOWANCE_EXCEEDED", "TR_GasLimitReached"]),
    ("TipAboveCap", &["PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS", "TR_TipGtFeeCap"]),
    ("FeeBelowBaseFee", &["INSUFFICIENT_MAX_FEE_PER_GAS", "TR_FeeCapLessThanBlocks"]),
    ("BlobFeeTooLow", &["INSUFFICIENT_MAX_FEE_PER_BLOB_GAS"]),
    ("SenderIsContract", &["SENDER_NOT_EOA", "SenderNotEOA"]),
    ("NonceExhausted", &["NONCE_IS_MAX", "TR_NonceHasMaxValue"]),
    ("NonceTooLow", &["NONCE_MISMATCH_TOO_LOW", "TR_NonceTooLow"]),
    ("NonceTooHigh", &["NONCE_MISMATCH_TOO_HIGH", "TR_NonceTooHigh"]),
    (
        "InsufficientFunds",
        &[
            "INSUFFICIENT_ACCOUNT_FUNDS",
            "GASLIMIT_PRICE_PRODUCT_OVERFLOW",
            "RLP_INVALID_VALUE",
            "TR_NoFunds",
            "TR_NoFundsX",
            "TR_NoFundsOrGas",
            "TR_RLP_WRONGVALUE",
        ],
    ),
    (
        Chain::MALFORMED,
        &[
            "RLP_STRUCTURES_ENCODING",
            "RLP_INVALID_VALUE",
            "INCORRECT_BLOCK_FORMAT",
            "TYPE_3_TX_CONTRACT_CREATION",
            "TYPE_4_TX_CONTRACT_CREATION",
            "TYPE_3_TX_WITH_FULL_BLOBS",
            "GASLIMIT_PRICE_PRODUCT_OVERFLOW",
            "TR_RLP_WRONGVALUE",
        ],
    ),
    ("WrongHeaderFields", &["INCORRECT_BLOCK_FORMAT"]),
    ("WrongBodyFields", &["INCORRECT_BLOCK_FORMAT", "RLP_WITHDRAWALS_NOT_READ"]),
    ("OversizedBlock", &["RLP_BLOCK_LIMIT_EXCEEDED"]),
    ("UnknownParent", &["UNKNOWN_PARENT", "UNKNOWN_PARENT_ZERO", "UnknownParent"]),
    ("OversizedExtraData", &["EXTRA_DATA_TOO_BIG", "ExtraDataTooBig"]),
    ("WrongNumber", &["INVALID_BLOCK_NUMBER", "InvalidNumber"]),
    ("TimestampTooEarly", &["INVALID_BLOCK_TIMESTAMP_OLDER_THAN_PARENT", "InvalidTimestamp"]),
    (
        "WrongDifficulty",
        &["INVALID_DIFFICULTY", "IMPORT_IMPOSSIBLE_DIFFICULTY_OVER_PARIS", "InvalidDifficulty"],
    ),
    ("WrongGasLimit", &["INVALID_GASLIMIT", "GASLIMIT_TOO_BIG", "InvalidGasLimit"]),
    ("GasUsedAboveLimit", &["GAS_USED_OVERFLOW", "INVALID_GAS_USED_ABOVE_LIMIT", "TooMuchGasUsed"]),
    ("WrongBaseFee", &["INVALID_BASEFEE_PER_GAS"]),
    ("WrongExcessBlobGas", &["INCORRECT_EXCESS_BLOB_GAS"]),
    ("OmmersAfterMerge", &["IMPORT_IMPOSSIBLE_UNCLES_OVER_PARIS"]),
    ("TooManyOmmers", &["TOO_MANY_UNCLES", "TooManyUncles"]),
    (
        "OmmerIsKnown",
        &["UNCLE_IN_CHAIN", "UNCLE_IS_ANCESTOR", "UncleInChain", "UncleIsAncestor", "UncleIsBrother"],
    ),
    (
        "OmmerIsUnrelated",
        &[
            "UNCLE_IS_BROTHER",
            "UNCLE_UNKNOWN_PARENT",
            "UNCLE_TOO_OLD",
            "UncleIsBrother",
            "UncleParentIsNotAncestor",
        ],
    ),
    ("WrongOmmersHash", &["INVALID_UNCLES_HASH", "InvalidUnclesHash"]),
    ("WrongTransactionsRoot", &["INVALID_TRANSACTIONS_ROOT", "InvalidTransactionsRoot"]),
    ("WrongWithdrawalsRoot", &["INVALID_WITHDRAWALS_ROOT"]),
    ("MalformedDeposit", &["INVALID_DEPOSIT_EVENT_LAYOUT"]),
    ("MissingSystemContract", &["SYSTEM_CONTRACT_EMPTY"]),
    ("SystemCallFailed", &["SYSTEM_CONTRACT_CALL_FAILED"]),
    ("WrongGasUsed", &["INVALID_GAS_USED", "InvalidGasUsed"]),
    ("WrongBlobGasUsed", &["INCORRECT_BLOB_GAS_USED"]),
    ("WrongRequestsHash", &["INVALID_REQUESTS"]),
    ("WrongLogsBloom", &["INVALID_LOG_BLOOM", "InvalidLogBloom"]),
    ("WrongReceiptsRoot", &["INVALID_RECEIPTS_ROOT", "InvalidReceiptsStateRoot"]),
    ("WrongStateRoot", &["INVALID_STATE_ROOT", "InvalidStateRoot"]),
];

const BLOB_COUNT: &[&str] = &[
    "TYPE_3_TX_BLOB_COUNT_EXCEEDED",
    "TYPE_3_TX_MAX_BLOB_GAS_ALLOWANCE_EXCEEDED",
    "BLOB_GAS_USED_ABOVE_LIMIT",
    "TR_BLOBLIST_OVERSIZE",
];

/// What is wrong with the verdict on `subject`, if anything. `expected` is names between bars, of which any will
/// do, and a name that is not known here stands for any reason.
pub fn mismatch(subject: &str, rejection: Option<&str>, expected: Option<&str>) -> Option<String> {
    let answers_to = |reason: &str, name: &str| {
        let name = name.trim().rsplit('.').next().unwrap_or(name);
        let mut meant = NAMES.iter().filter(|(_, names)| names.contains(&name)).peekable();
        meant.peek().is_none() || meant.any(|&(meant, _)| meant == reason)
    };
    match (rejection, expected) {
        (None, None) => None,
        (None, Some(expected)) => Some(format!("{subject} ran, but should be rejected: {expected}")),
        (Some(reason), None) => Some(format!("{subject} was rejected, but should run: {reason}")),
        (Some(reason), Some(expected)) => (!expected.split('|').any(|name| answers_to(reason, name)))
            .then(|| format!("{subject} was rejected as {reason}, but should be as {expected}")),
    }
}
