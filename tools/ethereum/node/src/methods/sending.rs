//! Methods that sign and send transactions, and that show what waits in the pool.

use std::collections::BTreeMap;

use alloy_consensus::{EthereumTxEnvelope, SignableTransaction, Transaction as _, TxEip4844Variant};
use alloy_eips::eip7594::BlobTransactionSidecarVariant;
use alloy_eips::{BlockId, Decodable2718, Encodable2718};
use alloy_primitives::{Address, Bytes, Signature, U64, U256};
use alloy_rpc_types_eth::TransactionRequest;
use serde_json::json;

use super::Method::{Read, Write};
use super::{Answer, Parameters, Table, answer, views};
use crate::Node;
use crate::error::{Error, Result};
use crate::history::Envelope;
use crate::pool::{Pool, Waiting};
use crate::request::{self, Defaults, Unsigned};
use crate::workers::Worker;

pub const METHODS: Table = &[
    ("eth_sendRawTransaction", Write(send_raw)),
    ("eth_sendTransaction", Write(send)),
    ("personal_sendTransaction", Write(send)),
    ("eth_sendUnsignedTransaction", Write(send_unsigned)),
    ("eth_signTransaction", Read(sign_transaction)),
    ("txpool_status", Read(pool_status)),
    ("txpool_content", Read(pool_content)),
];

fn send_raw(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let bytes: Bytes = parameters.take()?;
    let decoded =
        EthereumTxEnvelope::<TxEip4844Variant<BlobTransactionSidecarVariant>>::decode_2718_exact(&bytes);
    let envelope: Envelope =
        decoded.map_err(|error| Error::invalid(format!("failed to decode the transaction: {error}")))?.into();
    let sender = worker.replica.evm.sender(worker.replica.fork, &envelope)?;
    answer(worker.submit(&envelope, sender.map_err(Error::rejected)?)?)
}

fn send(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (node, (sender, request)) = (worker.node, request(worker.node, &mut parameters)?);
    let is_impersonated = {
        let controls = node.controls();
        controls.impersonates_all || controls.impersonated.contains(&sender)
    };
    let key =
        node.key(sender).map(Some).or_else(|error| if is_impersonated { Ok(None) } else { Err(error) })?;
    let unsigned = complete(worker, sender, request)?;
    let signature = key.map_or_else(|| forgery(sender), |key| key.sign(unsigned.signature_hash()));
    answer(worker.submit(&unsigned.into_envelope(signature), sender)?)
}

fn send_unsigned(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (sender, request) = request(worker.node, &mut parameters)?;
    let envelope = complete(worker, sender, request)?.into_envelope(forgery(sender));
    answer(worker.submit(&envelope, sender)?)
}

/// It holds the sender, so that two who send the same do not get one hash.
fn forgery(sender: Address) -> Signature {
    Signature::new(sender.into_word().into(), U256::ONE, false)
}

fn sign_transaction(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (sender, request) = request(worker.node, &mut parameters)?;
    let (key, unsigned) = (worker.node.key(sender)?, complete(worker, sender, request)?);
    let signature = key.sign(unsigned.signature_hash());
    answer(Bytes::from(unsigned.into_envelope(signature).encoded_2718()))
}

/// With its sender, which is by default the node's first account.
fn request(node: &Node, parameters: &mut Parameters) -> Result<(Address, TransactionRequest)> {
    let request: TransactionRequest = parameters.take()?;
    let sender = request.from.or(node.keys.first().map(|key| key.address));
    let sender = sender.ok_or_else(|| Error::invalid("the transaction has no `from`"))?;
    Ok((sender, request.from(sender)))
}

fn complete(worker: &mut Worker, sender: Address, request: TransactionRequest) -> Result<Unsigned> {
    let defaults = Defaults {
        chain_id: worker.node.chain_id,
        nonce: worker.free_nonce(sender)?,
        gas: request.gas.map_or_else(|| worker.gas_for(&request), Ok)?,
        prices: worker.node.prices(),
    };
    request::complete(request, &defaults)
}

/// Those that are next in their senders' order, and those behind a gap.
fn split<'p>(worker: &mut Worker, pool: &'p Pool) -> Result<(Vec<&'p Waiting>, Vec<&'p Waiting>)> {
    let ledger = worker.ledger(BlockId::latest())?;
    let senders = pool.firsts().map(|first| first.signed.sender);
    let gaps: BTreeMap<_, _> =
        senders.map(|sender| (sender, pool.free_nonce(sender, ledger.nonce(sender)))).collect();
    Ok(pool.iter().partition(|waiting| waiting.envelope.nonce() < gaps[&waiting.signed.sender]))
}

fn pool_status(worker: &mut Worker, _: Parameters) -> Answer {
    let pool = worker.node.chain().pool.clone();
    let (pending, queued) = split(worker, &pool)?;
    answer(json!({ "pending": U64::from(pending.len()), "queued": U64::from(queued.len()) }))
}

fn pool_content(worker: &mut Worker, _: Parameters) -> Answer {
    let pool = worker.node.chain().pool.clone();
    let [pending, queued] = <[_; 2]>::from(split(worker, &pool)?).map(|group| {
        let mut senders = BTreeMap::<_, BTreeMap<_, _>>::new();
        for Waiting { signed, envelope, .. } in group {
            senders.entry(signed.sender).or_default().insert(envelope.nonce(), views::pending(signed));
        }
        senders
    });
    answer(BTreeMap::from([("pending", pending), ("queued", queued)]))
}
