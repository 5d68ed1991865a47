//! Imports encoded blocks, on top of any block that has been accepted.

use std::collections::HashMap;
use std::iter;

use alloy_consensus::proofs::{
    calculate_ommers_root, calculate_transaction_root, calculate_withdrawals_root,
};
use alloy_consensus::{EthereumTxEnvelope, Header, Sealable, Sealed, TxEip4844};
use alloy_primitives::B256;
use kcore::{Diagnostic, Value};

use super::terms::ChainTerms;
use super::{Judged, Tip, commit_to};
use crate::terms::list;
use crate::{Evm, Fork, Ledger};

/// How many ancestors the definition is shown, which is more than any fork looks at.
const ANCESTORS_SHOWN: usize = 16;

type Block = alloy_consensus::Block<EthereumTxEnvelope<TxEip4844>>;

/// Which fork a chain follows at each block.
#[derive(Clone, Copy)]
pub enum Schedule<'f> {
    Always(&'f Fork),
    /// The second from this number on.
    ByNumber(&'f Fork, &'f Fork, u64),
    /// The second from this timestamp on.
    ByTime(&'f Fork, &'f Fork, u64),
}

impl<'f> Schedule<'f> {
    pub fn last(self) -> &'f Fork {
        match self {
            Schedule::Always(fork) | Schedule::ByNumber(_, fork, _) | Schedule::ByTime(_, fork, _) => fork,
        }
    }

    fn at(self, header: &Header) -> &'f Fork {
        match self {
            Schedule::ByNumber(first, _, number) if header.number < number => first,
            Schedule::ByTime(first, _, time) if header.timestamp < time => first,
            _ => self.last(),
        }
    }
}

/// The tree of the blocks that have been accepted.
pub struct Chain<'f> {
    schedule: Schedule<'f>,
    blocks: HashMap<B256, Accepted>,
    genesis: Tip,
}

struct Accepted {
    tip: Tip,
    ommers: Vec<B256>,
}

impl<'f> Chain<'f> {
    /// Why a block is rejected if it is not the encoding of one.
    pub(crate) const MALFORMED: &'static str = "MalformedBlock";

    /// The header is taken as it is.
    pub fn new(
        evm: &mut Evm,
        schedule: Schedule<'f>,
        chain_id: u64,
        genesis: Sealed<Header>,
        ledger: Ledger,
    ) -> Result<Chain<'f>, Diagnostic> {
        let genesis = evm.first_tip(schedule.at(&genesis), chain_id, genesis, ledger)?;
        let blocks =
            HashMap::from([(genesis.header.hash(), Accepted { tip: genesis.clone(), ommers: Vec::new() })]);
        Ok(Chain { schedule, blocks, genesis })
    }

    pub fn tip(&self, hash: B256) -> Option<&Tip> {
        self.blocks.get(&hash).map(|accepted| &accepted.tip)
    }

    /// Gives the block's hash if it is accepted.
    pub fn import(&mut self, evm: &mut Evm, encoded: &[u8]) -> Result<Judged<B256>, Diagnostic> {
        let terms = evm.engine().chain_terms()?;
        // The decoder lets a few other spellings through, which would have other hashes.
        let block = alloy_rlp::decode_exact::<Block>(encoded)
            .ok()
            .filter(|block| alloy_rlp::encode(block) == encoded);
        let Some(block) = block else { return Ok(Err(Chain::MALFORMED.to_owned())) };
        let (header, fork) = (block.header.clone().seal_slow(), self.schedule.at(&block.header).symbol);
        let parent = self.tip(header.parent_hash).unwrap_or(&self.genesis);
        let request = [
            terms.sealed(&header, fork),
            self.body(terms, &block, encoded.len()),
            self.ancestors(terms, &header),
        ];
        evm.enter(&parent.setting, &parent.ledger)?;
        let question = evm.ask([Value::node(terms.names.import, request)])?;
        let receipts = evm.judged(&question, terms.names.commit, |evm, [receipts]| {
            receipts.as_list().iter().map(|receipt| evm.read_receipt(receipt)).collect::<Option<Vec<_>>>()
        })?;
        let (receipts_root, bloom) = match receipts {
            Ok(receipts) => commit_to(&receipts),
            Err(reason) => return Ok(Err(reason)),
        };
        let (ledger, setting) = (evm.save_ledger()?, evm.save_setting(&parent.setting, fork)?);
        let roots =
            [terms.hash(evm.root(&ledger)), terms.hash(receipts_root), Value::bytes(bloom.as_slice())];
        let rest: Vec<Value> = question.items().skip(1).cloned().collect();
        let answer = evm.ask(iter::once(Value::node(terms.names.roots, roots)).chain(rest))?;
        Ok(evm.judged(&answer, terms.names.imported, |_, []| Some(header.hash()))?.inspect(|&hash| {
            let ommers = block.body.ommers.iter().map(Header::hash_slow).collect();
            self.blocks.insert(hash, Accepted { tip: Tip { header, ledger, setting }, ommers });
        }))
    }

    fn body(&self, terms: &ChainTerms, Block { body, .. }: &Block, size: usize) -> Value {
        let withdrawals = body.withdrawals.as_ref().map(|withdrawals| withdrawals.as_slice());
        let fields = [
            list(&body.transactions, |transaction| terms.signed(transaction)),
            list(&body.ommers, |ommer| {
                terms.header(ommer, ommer.hash_slow(), self.schedule.at(ommer).symbol)
            }),
            terms.withdrawals(withdrawals.unwrap_or_default()),
            (2 + usize::from(withdrawals.is_some())).into(),
            terms.hash(calculate_transaction_root(&body.transactions)),
            terms.hash(calculate_ommers_root(&body.ommers)),
            terms.hash(withdrawals.map(calculate_withdrawals_root).unwrap_or_default()),
            size.into(),
        ];
        Value::node(terms.names.body, fields)
    }

    fn ancestors(&self, terms: &ChainTerms, header: &Header) -> Value {
        let line = iter::successors(self.blocks.get(&header.parent_hash), |child| {
            self.blocks.get(&child.tip.header.parent_hash)
        });
        list(line.take(ANCESTORS_SHOWN), |Accepted { tip, ommers }| {
            Value::node(
                terms.names.ancestor,
                [terms.sealed(&tip.header, tip.setting.fork), list(ommers, |&hash| terms.hash(hash))],
            )
        })
    }
}
