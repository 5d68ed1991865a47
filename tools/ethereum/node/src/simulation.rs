//! Runs transactions that join no block: calls, and the search for the gas that one needs.

use alloy_consensus::Transaction as _;
use alloy_eips::BlockId;
use alloy_primitives::{Address, Bytes, U256};
use alloy_rpc_types_eth::state::StateOverride;
use alloy_rpc_types_eth::{BlockOverrides, TransactionRequest};
use kite_ethereum::{Amendment, Changes, Draft, Evm, Inclusion, Ledger, Transaction};

use crate::error::{Error, Result};
use crate::mining::Intent;
use crate::node::{Outlook, Prices};
use crate::request::{self, Defaults};
use crate::workers::Worker;
use crate::{Node, Purpose};

/// A call gets no more gas than this, so that each comes to an end.
const MOST_GAS: u64 = 1_000_000_000;

/// What a client has asked to be run.
pub struct Question {
    pub request: TransactionRequest,
    pub state: Option<StateOverride>,
    pub block: Option<BlockOverrides>,
}

/// A transaction, and the block to try it in.
pub struct Call {
    pub draft: Draft,
    pub transaction: Transaction,
    pub gas: u64,
}

impl Question {
    /// The base fee comes down to what the call offers, which by default is nothing. Its nonce is the sender's own.
    pub fn pose(self, node: &Node, evm: &mut Evm, mut draft: Draft) -> Result<Call> {
        let Question { mut request, state, block } = self;
        evm.patch(&mut draft.ledger, &amendments(state.unwrap_or_default())?)?;
        if request.fee_cap().is_some() || request.max_priority_fee_per_gas.is_none_or(|tip| tip == 0) {
            let offered = u64::try_from(request.fee_cap().unwrap_or(0)).unwrap_or(u64::MAX);
            draft.header.base_fee_per_gas = draft.header.base_fee_per_gas.map(|fee| fee.min(offered));
        }
        override_block(&mut draft, block.unwrap_or_default())?;
        let (sender, is_free) = (
            request.from.unwrap_or_default(),
            request.fee_cap().is_none() && request.max_priority_fee_per_gas.is_none(),
        );
        let asked = request.gas.take().filter(|&gas| gas > 0);
        let prices =
            Prices { base_fee: draft.header.base_fee_per_gas, tip: 0, gas_price: 0, ..node.prices() };
        let defaults =
            Defaults { chain_id: node.chain_id, nonce: draft.ledger.nonce(sender), gas: 0, prices };
        let unsigned = request::complete(TransactionRequest { nonce: None, ..request }, &defaults)?;
        let funds = draft.ledger.balance(sender).saturating_sub(unsigned.value());
        let affordable = funds.checked_div(U256::from(unsigned.max_fee_per_gas())).unwrap_or(U256::MAX);
        // A sender who can pay for nothing is told that, and not that it has too little gas.
        let affordable = if affordable.is_zero() || is_free { u64::MAX } else { affordable.saturating_to() };
        let gas = asked.unwrap_or(draft.header.gas_limit.min(affordable)).min(MOST_GAS);
        // A call that names no price pays nothing, even where an override sets the base fee.
        if is_free && unsigned.max_fee_per_gas() > 0 {
            let cost = U256::from(gas) * U256::from(unsigned.max_fee_per_gas());
            let balance = draft.ledger.balance(sender).saturating_add(cost);
            evm.amend(&mut draft.ledger, sender, Amendment::Balance(balance.into()))?;
        }
        draft.header.gas_limit = draft.header.gas_limit.max(gas);
        (draft.header.gas_used, draft.header.blob_gas_used) = (0, draft.header.blob_gas_used.map(|_| 0));
        let transaction = Transaction { gas_limit: gas.into(), ..Transaction::of(&unsigned, sender) };
        Ok(Call { draft, transaction, gas })
    }
}

fn amendments(state: StateOverride) -> Result<Changes> {
    let mut changes = Vec::new();
    for (address, account) in state {
        if account.move_precompile_to.is_some() {
            return Err(Error::invalid("`movePrecompileToAddress` is not supported"));
        }
        if account.state.is_some() && account.state_diff.is_some() {
            return Err(Error::invalid(format!("account {address} has both 'state' and 'stateDiff'")));
        }
        let parts = [
            account.nonce.map(|nonce| Amendment::Nonce(nonce.into())),
            account.balance.map(|balance| Amendment::Balance(balance.into())),
            account.code.map(Amendment::Code),
            account.state.is_some().then_some(Amendment::ClearStorage),
        ];
        let slots = account.state.or(account.state_diff).into_iter().flatten();
        let slots = slots.map(|(key, value)| Amendment::Slot(key.into(), value.into()));
        changes.extend(parts.into_iter().flatten().chain(slots).map(|amendment| (address, amendment)));
    }
    Ok(Changes(changes))
}

fn override_block(draft: &mut Draft, block: BlockOverrides) -> Result<()> {
    if block.block_hash.is_some() || block.blob_base_fee.is_some() {
        return Err(Error::invalid("overriding `blockHash` or `blobBaseFee` is not supported"));
    }
    let header = &mut draft.header;
    header.number = block.number.map_or(header.number, |number| number.saturating_to());
    header.difficulty = block.difficulty.unwrap_or(header.difficulty);
    header.timestamp = block.time.unwrap_or(header.timestamp);
    header.gas_limit = block.gas_limit.unwrap_or(header.gas_limit);
    header.beneficiary = block.coinbase.unwrap_or(header.beneficiary);
    header.mix_hash = block.random.unwrap_or(header.mix_hash);
    header.base_fee_per_gas =
        header.base_fee_per_gas.map(|usual| block.base_fee.map_or(usual, |fee| fee.saturating_to()));
    Ok(())
}

impl Worker<'_> {
    /// The accounts after a block.
    pub fn ledger(&mut self, id: BlockId) -> Result<Ledger> {
        if id.is_pending() && !self.node.chain().pool.is_empty() {
            return Ok(self.assemble(Intent::Preview)?.draft.ledger);
        }
        Ok(self.replica.tip(&self.node.version(id)?)?.ledger)
    }

    pub fn pose(&mut self, question: Question, id: BlockId) -> Result<Call> {
        let draft = if id.is_pending() {
            self.assemble(Intent::Preview)?.draft
        } else {
            self.replica.tip(&self.node.version(id)?)?.reopen()
        };
        question.pose(self.node, &mut self.replica.evm, draft)
    }

    /// The nonce for a sender's next transaction.
    pub fn free_nonce(&mut self, sender: Address) -> Result<u64> {
        let Outlook { head, pool, .. } = self.node.outlook();
        Ok(pool.free_nonce(sender, self.replica.tip(&head)?.ledger.nonce(sender)))
    }

    /// Also gives the accounts that it would leave.
    pub fn call(&mut self, call: &Call, purpose: Option<Purpose>) -> Result<(Inclusion, Ledger)> {
        let mut draft = call.draft.clone();
        let applied = self.apply(&mut draft, &call.transaction, Bytes::new(), purpose)?;
        Ok((applied.map_err(Error::rejected)?, draft.ledger))
    }

    /// The least gas with which a call succeeds, given that more never hurts and that it needs what it uses.
    pub fn estimate(&mut self, mut call: Call, purpose: Option<Purpose>) -> Result<u64> {
        let receipt = self.call(&call, purpose)?.0.receipt;
        if receipt.status == "OutOfGas" {
            return Err(Error::refused(format!("out of gas: gas required exceeds allowance ({})", call.gas)));
        } else if !receipt.is_success {
            return Err(Error::halted(&receipt));
        }
        let (used, refund) = (receipt.gas_used.saturated(), receipt.refund.saturated());
        let (mut failing, mut enough) = (used.saturating_sub(1), call.gas);
        // Most calls need just what they spend, and most others a little more. Any guess is checked.
        let spent = used.saturating_add(refund);
        let mut guesses = [spent, spent.saturating_sub(1), spent.saturating_add(spent / 16)].into_iter();
        while failing + 1 < enough {
            let guess = guesses.find(|&guess| failing < guess && guess < enough);
            let gas = guess.unwrap_or(failing.midpoint(enough));
            call.transaction.gas_limit = gas.into();
            let applied = self.apply(&mut call.draft.clone(), &call.transaction, Bytes::new(), None)?;
            if applied.is_ok_and(|inclusion| inclusion.receipt.is_success) {
                enough = gas;
            } else {
                failing = gas;
            }
        }
        Ok(enough)
    }

    /// An estimate, or all the gas there is for a call that fails, so that it is mined and gets a receipt.
    pub fn gas_for(&mut self, request: &TransactionRequest) -> Result<u64> {
        let question = Question { request: request.clone(), state: None, block: None };
        let call = self.pose(question, BlockId::pending())?;
        let most = call.gas;
        Ok(self.estimate(call, None).unwrap_or(most))
    }
}
