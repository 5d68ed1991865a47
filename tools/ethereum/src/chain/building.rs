//! Builds a block: opens it, applies transactions one at a time, and closes it.

use std::rc::Rc;

use alloy_consensus::{Header, ReceiptEnvelope, Sealable};
use alloy_eips::eip4895::Withdrawal;
use alloy_primitives::{Address, B256, Bytes, U256};
use alloy_rlp::Encodable;
use kcore::{Diagnostic, SymbolId, Value};

use super::{Judged, Setting, Tip, commit_to, terms};
use crate::terms::{list, read_number, read_quantity};
use crate::{Evm, Ledger, Receipt, Transaction};

/// What the producer of a block chooses. Nothing judges these choices.
#[derive(Clone, Debug, Default)]
pub struct Proposal {
    pub timestamp: u64,
    pub coinbase: Address,
    pub gas_limit: u64,
    pub prev_randao: B256,
    pub beacon_root: B256,
    pub extra_data: Bytes,
    /// In place of the one that follows from the parent.
    pub base_fee: Option<u64>,
    /// Likewise.
    pub number: Option<u64>,
}

/// The prices in a block. Each is `None` if the fork has no such thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fees {
    pub base_fee: Option<u64>,
    pub excess_blob_gas: Option<u64>,
    pub blob_price: Option<u128>,
}

/// An open block. Cloning one costs little, and its header and its accounts may be changed at any time.
#[derive(Clone)]
pub struct Draft {
    /// It has the gas used so far, and no roots yet.
    pub header: Header,
    pub ledger: Ledger,
    setting: Setting,
    included: im::Vector<Rc<Included>>,
}

struct Included {
    encoded: Bytes,
    receipt: Value,
}

/// What came of a transaction in a block.
#[derive(Clone, Debug)]
pub struct Inclusion {
    pub receipt: Receipt,
    pub gas_price: u128,
    pub blob_gas_used: u64,
    pub blob_price: u128,
    /// The contract that it set out to create.
    pub created: Option<Address>,
}

pub struct Built {
    pub tip: Tip,
    pub receipts: Vec<ReceiptEnvelope>,
    /// The length of the block's encoding.
    pub size: usize,
}

/// What a parent settles about the next block.
pub(super) struct Plan {
    pub fields: usize,
    number: u64,
    difficulty: U256,
    base_fee: u64,
    excess_blob_gas: u64,
    blob_price: u128,
}

impl Plan {
    /// Its other fields are blank.
    fn header(&self) -> Header {
        let mut header = Header {
            number: self.number,
            difficulty: self.difficulty,
            base_fee_per_gas: Some(self.base_fee),
            excess_blob_gas: Some(self.excess_blob_gas),
            ..Header::default()
        };
        terms::set_field_count(&mut header, self.fields);
        header
    }
}

fn price(term: &Value) -> Option<u128> {
    Some(read_quantity(term)?.saturated_word().saturating_to())
}

impl Tip {
    /// The block's own surroundings, with the accounts that it left and all of its gas, in which to try calls.
    pub fn reopen(&self) -> Draft {
        let blob_gas_used = self.header.blob_gas_used.map(|_| 0);
        Draft {
            header: Header { gas_used: 0, blob_gas_used, ..self.header.inner().clone() },
            ledger: self.ledger.clone(),
            setting: self.setting.clone(),
            included: im::Vector::new(),
        }
    }
}

impl Evm<'_> {
    pub fn next_fees(&mut self, parent: &Tip) -> Result<Fees, Diagnostic> {
        let plan = self.plan(parent.setting.fork, &parent.header, parent.header.timestamp)?;
        let Header { base_fee_per_gas: base_fee, excess_blob_gas, .. } = plan.header();
        Ok(Fees { base_fee, excess_blob_gas, blob_price: excess_blob_gas.map(|_| plan.blob_price) })
    }

    /// Starts the block after `parent`, and makes the system calls that come before its transactions.
    pub fn open(&mut self, parent: &Tip, proposal: &Proposal) -> Result<Draft, Diagnostic> {
        let (terms, fork) = (self.engine().chain_terms()?, parent.setting.fork);
        let planned = self.plan(fork, &parent.header, proposal.timestamp)?.header();
        let header = Header {
            parent_hash: parent.header.hash(),
            beneficiary: proposal.coinbase,
            number: proposal.number.unwrap_or(planned.number),
            gas_limit: proposal.gas_limit,
            timestamp: proposal.timestamp,
            extra_data: proposal.extra_data.clone(),
            mix_hash: proposal.prev_randao,
            base_fee_per_gas: planned.base_fee_per_gas.map(|fee| proposal.base_fee.unwrap_or(fee)),
            parent_beacon_block_root: planned.parent_beacon_block_root.map(|_| proposal.beacon_root),
            ..planned
        };
        self.enter(&parent.setting, &parent.ledger)?;
        self.perform([Value::node(terms.names.open, [terms.header(&header, B256::ZERO, fork)])])?;
        let (ledger, setting) = (self.save_ledger()?, self.save_setting(&parent.setting, fork)?);
        Ok(Draft { header, ledger, setting, included: im::Vector::new() })
    }

    /// Adds a transaction, whose EIP-2718 encoding is `encoded`. One that is rejected leaves the draft as it was.
    pub fn apply(
        &mut self,
        draft: &mut Draft,
        transaction: &Transaction,
        encoded: Bytes,
    ) -> Result<Judged<Inclusion>, Diagnostic> {
        let (vocabulary, terms) = (self.engine().vocabulary(), self.engine().chain_terms()?);
        let transaction = vocabulary.transaction(transaction);
        let work =
            [terms.names.include, terms.names.describe].map(|step| Value::node(step, [transaction.clone()]));
        let answer = self.resume(draft, terms.tally(&draft.header, []), work)?;
        let blob_gas_before = draft.header.blob_gas_used.unwrap_or_default();
        let read =
            self.judged(&answer, terms.names.described, |evm, [tally, gas_price, blob_price, created]| {
                let [gas, blob_gas, receipts] = tally.fields() else { return None };
                let (receipt, blob_gas) = (receipts.as_list().get(0)?, read_number::<u64>(blob_gas)?);
                let inclusion = Inclusion {
                    receipt: evm.read_verdict(receipt.fields().last()?)?,
                    gas_price: price(gas_price)?,
                    blob_gas_used: blob_gas.checked_sub(blob_gas_before)?,
                    blob_price: price(blob_price)?,
                    created: vocabulary.read_address(created),
                };
                Some((inclusion, receipt.clone(), read_number(gas)?, blob_gas))
            })?;
        let (inclusion, receipt, gas, blob_gas) = match read {
            Ok(read) => read,
            Err(reason) => return Ok(Err(reason)),
        };
        draft.ledger = self.save_ledger()?;
        draft.header.gas_used = gas;
        draft.header.blob_gas_used = draft.header.blob_gas_used.map(|_| blob_gas);
        draft.included.push_back(Rc::new(Included { encoded, receipt }));
        Ok(Ok(inclusion))
    }

    /// Pays the reward and the withdrawals, gathers the requests, and completes the header.
    pub fn close(&mut self, draft: Draft, withdrawals: &[Withdrawal]) -> Result<Judged<Built>, Diagnostic> {
        let (vocabulary, terms) = (self.engine().vocabulary(), self.engine().chain_terms()?);
        let withdrawals = draft.header.withdrawals_root.map(|_| withdrawals);
        let tally =
            terms.tally(&draft.header, draft.included.iter().map(|included| included.receipt.clone()));
        let close = [list(None, |ommer| ommer), terms.withdrawals(withdrawals.unwrap_or_default())];
        let answer = self.resume(&draft, tally, [Value::node(terms.names.close, close)])?;
        let read = self.judged(&answer, terms.names.closed, |evm, [_, requests_hash]| {
            let receipts = draft.included.iter().map(|included| evm.read_receipt(&included.receipt));
            Some((receipts.collect::<Option<Vec<_>>>()?, vocabulary.read_word(requests_hash)?))
        })?;
        let (receipts, requests_hash) = match read {
            Ok(read) => read,
            Err(reason) => return Ok(Err(reason)),
        };
        let (ledger, (receipts_root, logs_bloom)) = (self.save_ledger()?, commit_to(&receipts));
        let transactions: Vec<&Bytes> = draft.included.iter().map(|included| &included.encoded).collect();
        let header = Header {
            state_root: self.root(&ledger),
            transactions_root: alloy_trie::root::ordered_trie_root_encoded(&transactions),
            receipts_root,
            logs_bloom,
            withdrawals_root: withdrawals.map(alloy_consensus::proofs::calculate_withdrawals_root),
            requests_hash: draft.header.requests_hash.map(|_| requests_hash.into()),
            ..draft.header
        };
        let size = encoded_size(&header, &transactions, withdrawals);
        Ok(Ok(Built {
            tip: Tip { header: header.seal_slow(), ledger, setting: draft.setting },
            receipts,
            size,
        }))
    }

    /// Goes on with a draft from this tally.
    fn resume<const STEPS: usize>(
        &mut self,
        draft: &Draft,
        tally: Value,
        work: [Value; STEPS],
    ) -> Result<Value, Diagnostic> {
        let terms = self.engine().chain_terms()?;
        let within =
            Value::node(terms.names.within, [terms.header(&draft.header, B256::ZERO, draft.setting.fork)]);
        self.enter(&draft.setting, &draft.ledger)?;
        self.ask([within, tally].into_iter().chain(work))
    }

    pub(super) fn plan(
        &mut self,
        fork: SymbolId,
        parent: &Header,
        timestamp: u64,
    ) -> Result<Plan, Diagnostic> {
        let terms = self.engine().chain_terms()?;
        let request =
            [Value::constant(fork), terms.header(parent, B256::ZERO, fork), terms::number(timestamp)];
        self.reset()?;
        let answer = self.ask([Value::node(terms.names.plan, request)])?;
        let plan = self.judged(
            &answer,
            terms.names.planned,
            |_, [fields, number, difficulty, base_fee, excess, blob_price]| {
                Some(Plan {
                    fields: read_number(fields)?,
                    number: read_quantity(number)?.saturated(),
                    difficulty: read_quantity(difficulty)?.saturated_word(),
                    base_fee: read_quantity(base_fee)?.saturated(),
                    excess_blob_gas: read_quantity(excess)?.saturated(),
                    blob_price: price(blob_price)?,
                })
            },
        )?;
        plan.map_err(|_| self.engine().stuck(&answer))
    }
}

/// In a body, a transaction of type 0 is the list that it is, and any other is a string.
fn encoded_size(header: &Header, transactions: &[&Bytes], withdrawals: Option<&[Withdrawal]>) -> usize {
    let list = |payload_length| alloy_rlp::Header { list: true, payload_length }.length_with_payload();
    let transactions = transactions.iter().map(|encoded| match encoded.first() {
        Some(alloy_rlp::EMPTY_LIST_CODE..) => encoded.len(),
        _ => encoded.length(),
    });
    let withdrawals = withdrawals.map_or(0, alloy_rlp::list_length::<_, Withdrawal>);
    list(header.length() + list(transactions.sum()) + list(0) + withdrawals)
}
