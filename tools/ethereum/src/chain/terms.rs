//! Blocks as terms, in the names of the definition's `blocks/` chapters.

use std::sync::Arc;

use alloy_consensus::transaction::RlpEcdsaEncodableTx;
use alloy_consensus::{EthereumTxEnvelope, Header, Sealed, SignableTransaction};
use alloy_eips::eip4895::Withdrawal;
use alloy_primitives::{Address, B256, Signature, U256};
use dashu_int::UBig;
use kcore::{Diagnostic, SymbolId, Theory, Value};

use crate::terms::{Vocabulary, int, list, vocabulary};
use crate::{Amendment, Quantity, Transaction};

/// The fields that a header has had from the start.
const FIRST_FIELDS: usize = 15;

vocabulary! {
    Names:
    header: "Header" "header" 24,
    ancestor: "Ancestor" "ancestor" 2,
    body: "Body" "body" 8,
    withdrawal: "Withdrawal" "withdrawal" 2,
    signed: "Signed" "signed" 2,
    signature: "Signature" "signature" 5,
    tally: "Tally" "tally" 3,
    leaving: "Result" "leaving" 1,
    import: "Request" "importBlock" 3,
    commit: "KItem" "#commit" 1,
    roots: "KItem" "#roots" 3,
    imported: "KItem" "#imported" 0,
    open: "KItem" "#open" 1,
    within: "KItem" "#within" 1,
    remember: "KItem" "#remember" 1,
    recover: "KItem" "#recover" 1,
    recovered: "KItem" "#recovered" 1,
    include: "KItem" "#include" 1,
    describe: "KItem" "#describe" 1,
    described: "KItem" "#described" 4,
    close: "KItem" "#close" 2,
    closed: "KItem" "#closed" 2,
    plan: "KItem" "#plan" 3,
    planned: "KItem" "#planned" 6,
    amend: "KItem" "#amend" 2,
    nonce_is: "Amendment" "nonceIs" 1,
    balance_is: "Amendment" "balanceIs" 1,
    code_is: "Amendment" "codeIs" 1,
    slot_is: "Amendment" "slotIs" 2,
    no_storage: "Amendment" "noStorage" 0,
    no_account: "Amendment" "noAccount" 0,
    ;
}

pub struct ChainTerms {
    pub names: Names,
    vocabulary: Arc<Vocabulary>,
}

pub fn number(number: u64) -> Value {
    match usize::try_from(number) {
        Ok(number) => number.into(),
        Err(_) => UBig::from(number).into(),
    }
}

fn field_count(header: &Header) -> usize {
    let later = [
        header.base_fee_per_gas.is_some(),
        header.withdrawals_root.is_some(),
        header.blob_gas_used.is_some(),
        header.excess_blob_gas.is_some(),
        header.parent_beacon_block_root.is_some(),
        header.requests_hash.is_some(),
        header.block_access_list_hash.is_some(),
        header.slot_number.is_some(),
    ];
    FIRST_FIELDS + later.into_iter().filter(|&is_there| is_there).count()
}

/// Makes a header have this many fields. One that it gains is that of an empty block.
pub fn set_field_count(header: &mut Header, count: usize) {
    fn fit<T>(field: &mut Option<T>, is_there: bool, blank: T) {
        *field = is_there.then(|| field.take().unwrap_or(blank));
    }
    let later = count.saturating_sub(FIRST_FIELDS);
    fit(&mut header.base_fee_per_gas, later > 0, 0);
    fit(&mut header.withdrawals_root, later > 1, alloy_trie::EMPTY_ROOT_HASH);
    fit(&mut header.blob_gas_used, later > 2, 0);
    fit(&mut header.excess_blob_gas, later > 3, 0);
    fit(&mut header.parent_beacon_block_root, later > 4, B256::ZERO);
    fit(&mut header.requests_hash, later > 5, alloy_eips::eip7685::EMPTY_REQUESTS_HASH);
    fit(&mut header.block_access_list_hash, later > 6, B256::ZERO);
    fit(&mut header.slot_number, later > 7, 0);
}

impl ChainTerms {
    pub fn of(theory: &Theory, vocabulary: Arc<Vocabulary>) -> Result<ChainTerms, Diagnostic> {
        Ok(ChainTerms { names: Names::of(theory)?, vocabulary })
    }

    pub fn hash(&self, hash: B256) -> Value {
        self.vocabulary.word(&hash.into())
    }

    pub fn sealed(&self, header: &Sealed<Header>, fork: SymbolId) -> Value {
        self.header(header, header.hash(), fork)
    }

    pub fn header(&self, header: &Header, hash: B256, fork: SymbolId) -> Value {
        let fields = [
            self.hash(hash),
            Value::constant(fork),
            field_count(header).into(),
            self.hash(header.parent_hash),
            self.hash(header.ommers_hash),
            self.vocabulary.address(&header.beneficiary),
            self.hash(header.state_root),
            self.hash(header.transactions_root),
            self.hash(header.receipts_root),
            Value::bytes(header.logs_bloom.as_slice()),
            int(&Quantity::from(header.difficulty)),
            number(header.number),
            number(header.gas_limit),
            number(header.gas_used),
            number(header.timestamp),
            Value::bytes(&header.extra_data),
            self.hash(header.mix_hash),
            number(header.nonce.into()),
            number(header.base_fee_per_gas.unwrap_or_default()),
            self.hash(header.withdrawals_root.unwrap_or_default()),
            number(header.blob_gas_used.unwrap_or_default()),
            number(header.excess_blob_gas.unwrap_or_default()),
            self.hash(header.parent_beacon_block_root.unwrap_or_default()),
            self.hash(header.requests_hash.unwrap_or_default()),
        ];
        Value::node(self.names.header, fields)
    }

    /// Its sender is still to be recovered.
    pub fn signed<T>(&self, envelope: &EthereumTxEnvelope<T>) -> Value
    where
        T: RlpEcdsaEncodableTx + SignableTransaction<Signature>,
    {
        let (transaction, signature) = (Transaction::of(envelope, Address::ZERO), envelope.signature());
        let signature = [
            Value::bytes(envelope.signature_hash().as_slice()),
            usize::from(signature.v()).into(),
            self.vocabulary.word(&signature.r()),
            self.vocabulary.word(&signature.s()),
            alloy_consensus::Transaction::chain_id(envelope).is_some().into(),
        ];
        let signature = Value::node(self.names.signature, signature);
        Value::node(self.names.signed, [self.vocabulary.transaction(&transaction), signature])
    }

    pub fn withdrawals(&self, withdrawals: &[Withdrawal]) -> Value {
        list(withdrawals, |Withdrawal { address, amount, .. }| {
            Value::node(self.names.withdrawal, [self.vocabulary.address(address), number(*amount)])
        })
    }

    pub fn tally(&self, header: &Header, receipts: impl IntoIterator<Item = Value>) -> Value {
        let (gas, blob_gas) = (number(header.gas_used), number(header.blob_gas_used.unwrap_or_default()));
        Value::node(self.names.tally, [gas, blob_gas, list(receipts, |receipt| receipt)])
    }

    pub fn amend(&self, address: &Address, amendment: &Amendment) -> Value {
        let (names, word) = (&self.names, |word: &U256| self.vocabulary.word(word));
        let amendment = match amendment {
            Amendment::Nonce(nonce) => Value::node(names.nonce_is, [int(nonce)]),
            Amendment::Balance(balance) => Value::node(names.balance_is, [int(balance)]),
            Amendment::Code(code) => Value::node(names.code_is, [Value::bytes(code)]),
            Amendment::Slot(key, value) => Value::node(names.slot_is, [word(key), word(value)]),
            Amendment::ClearStorage => Value::constant(names.no_storage),
            Amendment::Delete => Value::constant(names.no_account),
        };
        Value::node(names.amend, [self.vocabulary.address(address), amendment])
    }
}
