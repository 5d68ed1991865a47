//! Ethereum's wire formats, and the tools that run on the EVM definition.
