//! Methods that sign messages, as EIP-191 and EIP-712 describe.

use std::collections::HashMap;

use alloy_dyn_abi::{Eip712Types, TypedData};
use alloy_primitives::{Address, B256, Bytes, eip191_hash_message};

use super::Method::Read;
use super::{Answer, Parameters, Table, answer};
use crate::error::Error;
use crate::workers::Worker;

const MOST_LEVELS: usize = 32;
const MOST_FIELDS: usize = 100_000;

pub const METHODS: Table = &[
    ("eth_sign", Read(|worker, mut parameters| sign_text(worker, parameters.take()?, parameters.take()?))),
    ("personal_sign", Read(personal_sign)),
    ("eth_signTypedData", Read(sign_typed)),
    ("eth_signTypedData_v3", Read(sign_typed)),
    ("eth_signTypedData_v4", Read(sign_typed)),
];

fn sign(worker: &Worker, signer: Address, hash: B256) -> Answer {
    answer(Bytes::from(worker.node.key(signer)?.sign(hash).as_bytes()))
}

fn sign_text(worker: &Worker, signer: Address, text: Bytes) -> Answer {
    sign(worker, signer, eip191_hash_message(text))
}

fn personal_sign(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let text = parameters.take()?;
    sign_text(worker, parameters.take()?, text)
}

fn sign_typed(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (signer, data): (Address, TypedData) = (parameters.take()?, parameters.take()?);
    if !is_bounded(&Eip712Types::from(&data.resolver)) {
        let message = format!("a type has more than {MOST_LEVELS} levels, or {MOST_FIELDS} fields in all");
        return Err(Error::over_limit(message));
    }
    sign(worker, signer, data.eip712_signing_hash().map_err(|error| Error::invalid(error.to_string()))?)
}

/// Hashing writes each type out in full, by recursion. Each round here counts one more level of that.
fn is_bounded(types: &Eip712Types) -> bool {
    let mut sizes = HashMap::<&str, usize>::new();
    if types.values().flatten().any(|field| field.type_name().matches('[').count() > MOST_LEVELS) {
        return false;
    }
    for _ in 0..=MOST_LEVELS {
        let size = |name: &str| sizes.get(name).copied().unwrap_or(0);
        let deeper = types.iter().map(|(name, fields)| {
            let parts = fields.iter().map(|field| 1 + size(field.root_type_name()));
            (name.as_str(), parts.sum::<usize>())
        });
        let deeper: HashMap<_, _> = deeper.collect();
        if deeper.values().any(|&size| size > MOST_FIELDS) {
            return false;
        } else if deeper == sizes {
            return true;
        }
        sizes = deeper;
    }
    false
}
