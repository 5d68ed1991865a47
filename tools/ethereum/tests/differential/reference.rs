//! Runs a scenario on revm.

use kite_ethereum::{Account, Accounts, B256, Block, Log, Quantity, Transaction, U256};
use revm::context::{BlockEnv, CfgEnv, TxEnv};
use revm::context_interface::either::Either;
use revm::context_interface::transaction::{AccessListItem, Authorization, SignedAuthorization};
use revm::database::{CacheState, State};
use revm::primitives::hardfork::SpecId;
use revm::primitives::keccak256;
use revm::state::{AccountInfo, Bytecode};
use revm::{Context, ExecuteCommitEvm, MainBuilder, MainContext};

use crate::Effects;
use crate::scenario::Scenario;

pub fn effects(Scenario { fork: (_, spec), block, accounts, transaction }: &Scenario) -> Option<Effects> {
    let mut settings = CfgEnv::default();
    settings.set_spec_and_mainnet_gas_params(*spec);
    settings.set_max_blobs_per_tx(if *spec == SpecId::PRAGUE { 9 } else { 6 });
    settings.chain_id = narrow(&block.chain_id);
    let block = block_environment(block, &mut settings);
    let mut state = State::builder().with_cached_prestate(cache(accounts)).build();
    let context = Context::mainnet().with_block(block).with_cfg(settings).with_db(&mut state);
    let result = context.build_mainnet().transact_commit(transaction_environment(transaction)).ok()?;

    let logs = result.logs().iter().filter(|_| result.is_success()).map(|log| Log {
        address: log.address,
        topics: log.topics().to_vec(),
        data: log.data.data.clone(),
    });
    let accounts = state.cache.trie_account().into_iter().map(|(address, account)| {
        let AccountInfo { nonce, balance, code, .. } = &account.info;
        let code = code.as_ref().map(Bytecode::original_bytes).unwrap_or_default();
        let storage = account.storage.clone().into_iter().filter(|(_, value)| !value.is_zero()).collect();
        (address, Account { nonce: (*nonce).into(), balance: (*balance).into(), code, storage })
    });
    Some(Effects {
        is_success: result.is_success(),
        output: transaction.to.map(|_| result.output().cloned().unwrap_or_default()),
        gas_used: result.tx_gas_used().into(),
        logs: logs.collect(),
        accounts: Accounts(accounts.collect()),
    })
}

fn wide(quantity: &Quantity) -> U256 {
    U256::from_limbs_slice(quantity.0.as_words())
}

fn narrow(quantity: &Quantity) -> u64 {
    wide(quantity).to()
}

fn cache(accounts: &Accounts) -> CacheState {
    let mut cache = CacheState::new();
    for (address, Account { nonce, balance, code, storage }) in &accounts.0 {
        let bytecode =
            Bytecode::new_raw_checked(code.clone()).unwrap_or_else(|_| Bytecode::new_legacy(code.clone()));
        let info = AccountInfo::new(wide(balance), narrow(nonce), keccak256(code), bytecode);
        cache.insert_account_with_storage(*address, info, storage.clone().into_iter().collect());
    }
    cache
}

/// revm's empty database makes up the hashes of ancestors in the same way as the scenario does.
fn block_environment(block: &Block, settings: &mut CfgEnv) -> BlockEnv {
    let mut environment = BlockEnv {
        number: wide(&block.number),
        beneficiary: block.coinbase,
        timestamp: wide(&block.timestamp),
        gas_limit: narrow(&block.gas_limit),
        // revm leaves it to its host that there is none before London.
        basefee: if *settings.spec() >= SpecId::LONDON { narrow(&block.base_fee) } else { 0 },
        difficulty: wide(&block.difficulty),
        prevrandao: Some(block.prev_randao.into()),
        ..BlockEnv::default()
    };
    environment.set_blob_excess_gas_and_price(
        narrow(&block.excess_blob_gas),
        settings.blob_base_fee_update_fraction(),
    );
    environment
}

fn transaction_environment(transaction: &Transaction) -> TxEnv {
    let access_list = transaction.access_list.iter().map(|access| AccessListItem {
        address: access.address,
        storage_keys: access.storage_keys.iter().copied().map(B256::from).collect(),
    });
    let authorizations = transaction.authorizations.iter().map(|signed| {
        let (chain_id, nonce) = (wide(&signed.chain_id), narrow(&signed.nonce));
        let message = Authorization { chain_id, address: signed.address, nonce };
        Either::Left(SignedAuthorization::new_unchecked(
            message,
            wide(&signed.parity).to(),
            signed.r,
            signed.s,
        ))
    });
    TxEnv {
        tx_type: transaction.kind,
        caller: transaction.sender,
        gas_limit: narrow(&transaction.gas_limit),
        gas_price: narrow(&transaction.max_fee).into(),
        kind: transaction.to.into(),
        value: wide(&transaction.value),
        data: transaction.data.clone(),
        nonce: narrow(&transaction.nonce),
        chain_id: Some(crate::scenario::CHAIN),
        access_list: access_list.collect::<Vec<_>>().into(),
        gas_priority_fee: (transaction.kind >= 2).then(|| narrow(&transaction.max_tip).into()),
        blob_hashes: transaction.blob_hashes.clone(),
        max_fee_per_blob_gas: narrow(&transaction.max_blob_fee).into(),
        authorization_list: authorizations.collect(),
    }
}
