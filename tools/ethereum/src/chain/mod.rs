//! Chains of blocks. The definition judges and runs a block; what is here encodes it, and keeps what it leaves.

mod building;
mod import;
pub(crate) mod terms;

use alloy_consensus::transaction::RlpEcdsaEncodableTx;
use alloy_consensus::{
    Eip658Value, EthereumTxEnvelope, Header, ReceiptEnvelope, Sealable, Sealed, SignableTransaction,
    TxReceipt, TxType,
};
use alloy_eips::{eip2935, eip4788, eip7002, eip7251};
use alloy_primitives::{Address, B256, Bloom, Signature};
use kcore::{Diagnostic, SymbolId, Value};
use kite_llvm::CellSnapshot;

pub use building::{Built, Draft, Fees, Inclusion, Proposal};
pub use import::{Chain, Schedule};

use crate::terms::read_number;
use crate::{Account, Accounts, Evm, Fork, Ledger, Log};

/// An error is the definition's name for why a block or a transaction was rejected.
pub type Judged<T> = Result<T, String>;

/// A block, and the accounts after it. Cloning one costs little however long its chain is.
#[derive(Clone)]
pub struct Tip {
    pub header: Sealed<Header>,
    pub ledger: Ledger,
    setting: Setting,
}

/// What a block's code can see, besides its header and the accounts.
#[derive(Clone)]
struct Setting {
    fork: SymbolId,
    chain_id: CellSnapshot,
    block_hashes: CellSnapshot,
}

/// The contracts that system calls are made to, as they are deployed on the main chain.
pub fn system_contracts() -> Accounts {
    let contracts = [
        (eip4788::BEACON_ROOTS_ADDRESS, &eip4788::BEACON_ROOTS_CODE),
        (eip2935::HISTORY_STORAGE_ADDRESS, &eip2935::HISTORY_STORAGE_CODE),
        (eip7002::WITHDRAWAL_REQUEST_PREDEPLOY_ADDRESS, &eip7002::WITHDRAWAL_REQUEST_PREDEPLOY_CODE),
        (eip7251::CONSOLIDATION_REQUEST_PREDEPLOY_ADDRESS, &eip7251::CONSOLIDATION_REQUEST_PREDEPLOY_CODE),
    ];
    let deployed = |(address, code)| {
        (address, Account { nonce: 1.into(), code: Clone::clone(code), ..Account::default() })
    };
    Accounts(contracts.into_iter().map(deployed).collect())
}

/// The root of a block's receipts, and the Bloom filter of their logs.
fn commit_to(receipts: &[ReceiptEnvelope]) -> (B256, Bloom) {
    let bloom = receipts.iter().fold(Bloom::ZERO, |bloom, receipt| bloom | receipt.bloom());
    (alloy_consensus::proofs::calculate_receipt_root(receipts), bloom)
}

impl Evm<'_> {
    /// The first block of a chain. The header gets its state root, and just the fields that the fork has.
    pub fn genesis(
        &mut self,
        fork: &Fork,
        chain_id: u64,
        mut header: Header,
        ledger: Ledger,
    ) -> Result<Tip, Diagnostic> {
        let fields = self.plan(fork.symbol, &header, header.timestamp)?.fields;
        terms::set_field_count(&mut header, fields);
        header.state_root = self.root(&ledger);
        self.first_tip(fork, chain_id, header.seal_slow(), ledger)
    }

    fn first_tip(
        &mut self,
        fork: &Fork,
        chain_id: u64,
        header: Sealed<Header>,
        ledger: Ledger,
    ) -> Result<Tip, Diagnostic> {
        let vocabulary = self.engine().vocabulary();
        self.reset()?;
        self.set_cell(vocabulary.chain_id, terms::number(chain_id))?;
        let (chain_id, block_hashes) =
            (self.save_cell(vocabulary.chain_id)?, self.save_cell(vocabulary.block_hashes)?);
        Ok(Tip { header, ledger, setting: Setting { fork: fork.symbol, chain_id, block_hashes } })
    }

    /// Takes a block that has been run before, without running or judging it.
    pub fn adopt(&mut self, parent: &Tip, header: Sealed<Header>, ledger: Ledger) -> Result<Tip, Diagnostic> {
        let (terms, fork) = (self.engine().chain_terms()?, parent.setting.fork);
        self.enter(&parent.setting, &ledger)?;
        self.ask([Value::node(terms.names.remember, [terms.sealed(&header, fork)])])?;
        Ok(Tip { header, ledger, setting: self.save_setting(&parent.setting, fork)? })
    }

    /// Who signed a transaction, if the fork accepts its signature.
    pub fn sender<T>(
        &mut self,
        fork: &Fork,
        transaction: &EthereumTxEnvelope<T>,
    ) -> Result<Judged<Address>, Diagnostic>
    where
        T: RlpEcdsaEncodableTx + SignableTransaction<Signature>,
    {
        let (vocabulary, terms) = (self.engine().vocabulary(), self.engine().chain_terms()?);
        self.reset()?;
        self.set_cell(vocabulary.fork, Value::constant(fork.symbol))?;
        let answer = self.ask([Value::node(terms.names.recover, [terms.signed(transaction)])])?;
        self.judged(&answer, terms.names.recovered, |_, [transaction]| {
            vocabulary.read_address(transaction.fields().get(2)?)
        })
    }

    fn enter(&mut self, setting: &Setting, ledger: &Ledger) -> Result<(), Diagnostic> {
        self.reset()?;
        [&setting.chain_id, &setting.block_hashes, &ledger.saved]
            .into_iter()
            .try_for_each(|cell| self.restore_cell(cell))
    }

    fn save_setting(&mut self, before: &Setting, fork: SymbolId) -> Result<Setting, Diagnostic> {
        let block_hashes = self.save_cell(self.engine().vocabulary().block_hashes)?;
        Ok(Setting { fork, chain_id: before.chain_id.clone(), block_hashes })
    }

    /// Reads the fields of the first item of `<k>`, which is either the `expected` one or a rejection.
    fn judged<T, const FIELDS: usize>(
        &mut self,
        k: &Value,
        expected: SymbolId,
        read: impl FnOnce(&mut Self, &[Value; FIELDS]) -> Option<T>,
    ) -> Result<Judged<T>, Diagnostic> {
        let engine = self.engine();
        let answer = k.items().next().and_then(|first| match engine.rejection(first) {
            Some(reason) => Some(Err(reason)),
            None if first.head() == expected => read(self, first.fields().try_into().ok()?).map(Ok),
            None => None,
        });
        answer.ok_or_else(|| engine.stuck(k))
    }

    fn read_receipt(&mut self, term: &Value) -> Option<ReceiptEnvelope> {
        let (vocabulary, names) = (self.engine().vocabulary(), &self.engine().chain_terms().ok()?.names);
        let [kind, result, gas, logs, _] = term.fields() else { return None };
        let status = match result.fields() {
            [accounts] if result.head() == names.leaving => {
                Eip658Value::PostState(self.trie.root(vocabulary, accounts.as_map()))
            }
            fields => Eip658Value::Eip658(fields.first()?.as_bool()?),
        };
        let logs = vocabulary.read_logs(logs)?.into_iter();
        let logs = logs
            .map(|Log { address, topics, data }| alloy_primitives::Log::new_unchecked(address, topics, data));
        let receipt =
            alloy_consensus::Receipt { status, cumulative_gas_used: read_number(gas)?, logs: logs.collect() };
        Some(ReceiptEnvelope::from_typed(
            TxType::try_from(read_number::<u8>(kind)?).ok()?,
            receipt.with_bloom(),
        ))
    }
}
