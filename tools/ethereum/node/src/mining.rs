//! Takes transactions in, and has the definition make blocks of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_consensus::{Transaction as _, TxReceipt};
use alloy_primitives::{Address, B256, Bytes};
use kite_ethereum::{Amendment, Changes, Draft, Inclusion, Tip, Transaction};

use crate::Purpose;
use crate::chain::Record;
use crate::error::{Error, Result};
use crate::feeds::News;
use crate::history::{Block, Envelope, Mined, Signed};
use crate::node::Outlook;
use crate::pool::Waiting;
use crate::workers::Worker;

/// The rejections that a later block may not make. After any other, a waiting transaction is dropped.
const PASSING: [&str; 5] =
    ["NonceTooHigh", "GasAboveBlock", "BlobsAboveBlock", "FeeBelowBaseFee", "BlobFeeTooLow"];

/// A block in the making.
pub struct Assembly {
    outlook: Outlook,
    parent: Tip,
    pub draft: Draft,
    included: Vec<(Signed, Inclusion)>,
    dropped: Vec<B256>,
}

/// Whether a block is going to join the chain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Mine,
    Preview,
}

impl Worker<'_> {
    /// Mines a transaction or lets it wait, unless the rules reject it for more than a gap in its sender's nonces.
    pub fn submit(&mut self, envelope: &Envelope, sender: Address) -> Result<B256> {
        let (signed, mut transaction) = (Signed::new(envelope, sender), Transaction::of(envelope, sender));
        let (hash, mut assembly) = (signed.hash, self.open()?);
        assembly.outlook.pool.check(&signed, envelope)?;
        let (nonce, is_instant) = (assembly.draft.ledger.nonce(sender), self.node.mining.borrow().is_instant);
        let is_queued = envelope.nonce() > nonce || assembly.outlook.pool.at(sender, nonce).is_some();
        if is_instant && !is_queued {
            let applied = self.apply(
                &mut assembly.draft,
                &transaction,
                signed.encoded().clone(),
                Some(Purpose::Mining(hash)),
            )?;
            assembly.included.push((signed.clone(), applied.map_err(Error::rejected)?));
            self.node.feeds().publish(&News::Pending(signed));
            self.fill(&mut assembly, Intent::Mine)?;
            self.seal(assembly)?;
        } else {
            transaction.nonce = envelope.nonce().min(nonce).into();
            let tried = self.apply(&mut assembly.draft, &transaction, Bytes::new(), None)?;
            tried.map_err(Error::rejected)?;
            self.node.commit(vec![Record::Pooled(signed.clone())])?;
            self.node.feeds().publish(&News::Pending(signed));
        }
        if is_instant {
            self.mine_all()?;
        }
        Ok(hash)
    }

    /// Makes one block, even if it is empty.
    pub fn mine(&mut self) -> Result<()> {
        let assembly = self.assemble(Intent::Mine)?;
        self.seal(assembly)
    }

    /// Makes blocks for as long as a waiting transaction can go into one.
    pub fn mine_all(&mut self) -> Result<()> {
        while !self.node.chain().pool.is_empty() {
            let assembly = self.assemble(Intent::Mine)?;
            if assembly.included.is_empty() {
                break;
            }
            self.seal(assembly)?;
        }
        Ok(())
    }

    pub fn pending_block(&mut self) -> Result<Block> {
        let assembly = self.assemble(Intent::Preview)?;
        self.close(assembly).map(|(block, _)| block)
    }

    /// Sets a part of an account, between two blocks.
    pub fn edit(&mut self, address: Address, amendment: Amendment) -> Result<()> {
        let (head, changes) = (self.node.chain().head().clone(), Changes(vec![(address, amendment)]));
        let mut tip = self.replica.tip(&head)?;
        self.replica.evm.patch(&mut tip.ledger, &changes)?;
        let version = self.node.commit(vec![Record::Edit(changes)])?;
        self.replica.keep(&version, &tip);
        Ok(())
    }

    /// The next block, with what it takes from the pool.
    pub fn assemble(&mut self, intent: Intent) -> Result<Assembly> {
        let mut assembly = self.open()?;
        self.fill(&mut assembly, intent)?;
        Ok(assembly)
    }

    fn open(&mut self) -> Result<Assembly> {
        let outlook = self.node.outlook();
        let parent = self.replica.tip(&outlook.head)?;
        let draft = self.replica.evm.open(&parent, &outlook.proposal)?;
        Ok(Assembly { outlook, parent, draft, included: Vec::new(), dropped: Vec::new() })
    }

    fn fill(&mut self, assembly: &mut Assembly, intent: Intent) -> Result<()> {
        let Assembly { outlook: Outlook { pool, order, .. }, draft, included, dropped, .. } = assembly;
        let rank = |waiting: &Waiting| waiting.rank(*order);
        let mut offered: BTreeMap<_, _> = pool.firsts().map(|waiting| (rank(waiting), waiting)).collect();
        while let Some((_, waiting)) = offered.pop_last() {
            let Waiting { signed, envelope, .. } = waiting;
            let purpose = (intent == Intent::Mine).then_some(Purpose::Mining(signed.hash));
            let transaction = Transaction::of(envelope, signed.sender);
            match self.apply(draft, &transaction, signed.encoded().clone(), purpose)? {
                Ok(inclusion) => included.push((signed.clone(), inclusion)),
                Err(reason) if PASSING.contains(&reason.as_str()) => continue,
                Err(_) => dropped.push(signed.hash),
            }
            offered.extend(pool.after(waiting).map(|next| (rank(next), next)));
        }
        Ok(())
    }

    fn close(&mut self, assembly: Assembly) -> Result<(Block, Tip)> {
        let built = self.replica.evm.close(assembly.draft, &[])?;
        let built = built.map_err(|reason| Error::refused(format!("the block is invalid: {reason}")))?;
        let (mut gas_before, mut logs_before) = (0, 0);
        let transactions =
            assembly.included.into_iter().zip(built.receipts).map(|((signed, inclusion), receipt)| {
                let (cumulative_gas_used, first_log) = (receipt.cumulative_gas_used(), logs_before);
                logs_before += receipt.logs().len() as u64;
                Mined {
                    signed,
                    failure: (!inclusion.receipt.is_success).then(|| inclusion.receipt.status.into()),
                    status: receipt.status_or_post_state(),
                    gas_used: cumulative_gas_used - std::mem::replace(&mut gas_before, cumulative_gas_used),
                    cumulative_gas_used,
                    gas_price: inclusion.gas_price,
                    blob_gas_used: inclusion.blob_gas_used,
                    blob_price: inclusion.blob_price,
                    created: inclusion.created,
                    first_log,
                    logs: receipt.into_logs(),
                }
            });
        let (header, next) = (built.tip.header.clone(), self.replica.evm.next_fees(&built.tip)?);
        let block = Block {
            size: built.size as u64,
            total_difficulty: assembly.outlook.head.block.total_difficulty.saturating_add(header.difficulty),
            transactions: transactions.collect(),
            // Whoever has made gas free wants it to stay so.
            next_base_fee: next.base_fee.filter(|_| header.base_fee_per_gas != Some(0)).unwrap_or(0),
            next_blob_price: next.blob_price.unwrap_or(0),
            header,
        };
        Ok((block, built.tip))
    }

    fn seal(&mut self, mut assembly: Assembly) -> Result<()> {
        let (before, dropped) = (assembly.parent.ledger.clone(), std::mem::take(&mut assembly.dropped));
        let (block, tip) = self.close(assembly)?;
        let block = Arc::new(block);
        let mut records = vec![Record::Block(block.clone(), before.changes(&tip.ledger))];
        records.extend(dropped.into_iter().map(Record::Dropped));
        let version = self.node.commit(records)?;
        self.replica.keep(&version, &tip);
        let is_announcing = {
            let mut controls = self.node.controls();
            controls.next.clock.note_block(block.header.timestamp);
            (controls.next.base_fee, controls.next.prev_randao) = (None, None);
            controls.is_announcing
        };
        if is_announcing {
            (self.node.hooks.announce)(&block);
        }
        self.node.feeds().publish(&News::Block(block));
        Ok(())
    }
}
