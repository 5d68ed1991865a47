//! A JSON-RPC test node on the EVM definition.
