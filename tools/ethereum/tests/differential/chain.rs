//! Blocks that are built must import, with alloy's fees and roots, and each fault in one must be found by name.

use std::path::Path;

use alloy_consensus::proofs::calculate_ommers_root;
use alloy_consensus::{BlockBody, EthereumTxEnvelope, SignableTransaction, TxEip4844, TxLegacy};
use alloy_eips::eip1559::BaseFeeParams;
use alloy_eips::eip2718::Encodable2718;
use alloy_eips::eip4895::Withdrawal;
use alloy_eips::eip7685::Requests;
use alloy_eips::eip7840::BlobParams;
use alloy_eips::{eip2935, eip4788, eip6110, eip7002};
use alloy_primitives::{Address, B256, Signature, U256, bytes, keccak256};
use kite_ethereum::{
    Account, Amendment, Bytes, Chain, Engine, Evm, Header, Proposal, Schedule, Tip, Transaction,
    system_contracts,
};
use kite_frontend::EVM;
use secp256k1::{Message, PublicKey, SECP256K1, SecretKey};

type Signed = EthereumTxEnvelope<TxEip4844>;
type Block = alloy_consensus::Block<Signed>;

const FORKS: &str = "Frontier Homestead TangerineWhistle SpuriousDragon Byzantium Constantinople Petersburg \
                     Istanbul Berlin London Paris Shanghai Cancun Prague Osaka";
const ETHER: u64 = 1_000_000_000_000_000_000;
const MINER: Address = Address::repeat_byte(0xc0);
/// It stores the hash of the block before last under the block's number, and writes a log.
const RECORDER: Address = Address::repeat_byte(0x11);

#[test]
fn blocks() {
    let engine = crate::engine(Path::new(EVM));
    FORKS.split_whitespace().for_each(|fork| built_blocks_import(&engine, fork));
    each_fault_is_named(&engine);
    ommers_are_judged_and_paid(&engine);
    requests_are_gathered(&engine);
    fees_agree_with_alloy(&engine);
}

struct Builder<'e> {
    evm: Evm<'e>,
    fork: &'e str,
    tip: Tip,
    chain: Chain<'e>,
}

fn key() -> SecretKey {
    SecretKey::from_byte_array([1; 32]).unwrap()
}

fn owner() -> Address {
    Address::from_raw_public_key(&PublicKey::from_secret_key(SECP256K1, &key()).serialize_uncompressed()[1..])
}

impl<'e> Builder<'e> {
    fn new(engine: &'e Engine, name: &'e str, amendments: &[(Address, Amendment)]) -> Builder<'e> {
        let (mut evm, fork, mut accounts) =
            (engine.start(None).unwrap(), engine.fork(name).unwrap(), system_contracts());
        accounts.0.insert(owner(), Account { balance: ETHER.into(), ..Account::default() });
        accounts
            .0
            .insert(RECORDER, Account { code: bytes!("6002430340435560006000a0"), ..Account::default() });
        let mut ledger = evm.ledger(&accounts).unwrap();
        amendments.iter().for_each(|(address, it)| evm.amend(&mut ledger, *address, it.clone()).unwrap());
        let header = Header {
            gas_limit: 1_000_000,
            difficulty: U256::from(1 << 20),
            base_fee_per_gas: Some(100),
            ..Header::default()
        };
        let tip = evm.genesis(fork, 1, header, ledger).unwrap();
        let chain =
            Chain::new(&mut evm, Schedule::Always(fork), 1, tip.header.clone(), tip.ledger.clone()).unwrap();
        Builder { evm, fork: name, tip, chain }
    }

    /// The next block, with one transaction. It is not yet part of the chain.
    fn build(&mut self, to: Address, value: u64, input: Bytes) -> Result<(Block, Tip), String> {
        let nonce = self.tip.ledger.nonce(owner());
        let call = TxLegacy {
            nonce,
            gas_price: 200,
            gas_limit: 400_000,
            to: to.into(),
            value: U256::from(value),
            input,
            chain_id: None,
        };
        let (parity, bytes) = SECP256K1
            .sign_ecdsa_recoverable(Message::from_digest(call.signature_hash().0), &key())
            .serialize_compact();
        let signed =
            Signed::from(call.into_signed(Signature::from_bytes_and_parity(&bytes, i32::from(parity) == 1)));
        assert_eq!(
            self.evm.sender(self.evm.engine().fork(self.fork).unwrap(), &signed).unwrap(),
            Ok(owner())
        );

        let (timestamp, beacon_root) = (self.tip.header.timestamp + 10, B256::repeat_byte(7));
        let proposal =
            Proposal { timestamp, beacon_root, coinbase: MINER, gas_limit: 1_000_000, ..Proposal::default() };
        let mut draft = self.evm.open(&self.tip, &proposal).unwrap();
        self.evm
            .apply(&mut draft, &Transaction::of(&signed, owner()), signed.encoded_2718().into())
            .unwrap()?;
        let withdrawals =
            vec![Withdrawal { address: Address::repeat_byte(0x22), amount: 3, ..Withdrawal::default() }];
        let built = self.evm.close(draft, &withdrawals).unwrap()?;
        let withdrawals = built.tip.header.withdrawals_root.map(|_| withdrawals.into());
        let body = BlockBody { transactions: vec![signed], ommers: Vec::new(), withdrawals };
        let block = Block { header: built.tip.header.inner().clone(), body };
        assert_eq!(built.size, alloy_rlp::encode(&block).len());
        Ok((block, built.tip))
    }

    fn import(&mut self, block: &Block) -> Result<B256, String> {
        self.chain.import(&mut self.evm, &alloy_rlp::encode(block)).unwrap()
    }

    fn next(&mut self) -> Block {
        self.build(RECORDER, 0, Bytes::new()).unwrap().0
    }

    fn advance(&mut self) -> Block {
        let (block, tip) = self.build(RECORDER, 0, Bytes::new()).unwrap();
        assert_eq!(self.import(&block), Ok(tip.header.hash()), "on {}", self.fork);
        self.tip = tip;
        block
    }
}

fn built_blocks_import(engine: &Engine, fork: &str) {
    let mut builder = Builder::new(engine, fork, &[]);
    let genesis = builder.tip.clone();
    let blocks = [(); 3].map(|()| builder.advance());
    let Builder { mut evm, tip: Tip { header, ledger, .. }, .. } = builder;
    assert_eq!(header.state_root, ledger.accounts().root());
    assert_eq!(ledger.slot(RECORDER, U256::from(3)), U256::from_be_bytes(blocks[0].header.hash_slow().0));

    let since = |first| FORKS.find(fork) >= FORKS.find(first);
    let reward = [("Paris", 0), ("Constantinople", 2), ("Byzantium", 3), ("Frontier", 5)]
        .into_iter()
        .find(|&(first, _)| since(first));
    assert_eq!(ledger.balance(MINER) / U256::from(ETHER), U256::from(3 * reward.unwrap().1), "on {fork}");
    assert_eq!(
        ledger.balance(Address::repeat_byte(0x22)),
        U256::from(9_000_000_000 * u64::from(since("Shanghai")))
    );
    assert_eq!(
        ledger.slot(eip4788::BEACON_ROOTS_ADDRESS, U256::from(30 + 8191)).byte(0) == 7,
        since("Cancun")
    );
    assert_eq!(
        header.parent_hash == B256::from(ledger.slot(eip2935::HISTORY_STORAGE_ADDRESS, U256::from(2))),
        since("Prague")
    );

    // Changes lead either way, and the trie follows.
    for (from, to) in [(&ledger, &genesis.ledger), (&genesis.ledger, &ledger)] {
        let mut patched = from.clone();
        evm.patch(&mut patched, &from.changes(to)).unwrap();
        assert_eq!(evm.root(&patched), to.accounts().root());
    }
}

type Fault = (&'static str, fn(&mut Block));

const FAULTS: [Fault; 23] = [
    ("UnknownParent", |block| block.header.parent_hash = B256::ZERO),
    ("WrongHeaderFields", |block| block.header.requests_hash = None),
    ("WrongBodyFields", |block| block.body.withdrawals = None),
    ("OversizedBlock", |block| block.header.extra_data = vec![0; 8 << 20].into()),
    ("OversizedExtraData", |block| block.header.extra_data = vec![0; 33].into()),
    ("WrongNumber", |block| block.header.number += 1),
    ("TimestampTooEarly", |block| block.header.timestamp = 0),
    ("WrongDifficulty", |block| block.header.difficulty = U256::ONE),
    ("NonceAfterMerge", |block| block.header.nonce = 1_u64.into()),
    ("OmmersAfterMerge", |block| block.body.ommers.push(Header::default())),
    ("WrongGasLimit", |block| block.header.gas_limit += 1_000_000 / 1024),
    ("GasUsedAboveLimit", |block| block.header.gas_used = 1_000_001),
    ("WrongBaseFee", |block| block.header.base_fee_per_gas = Some(100)),
    ("BlobGasAboveLimit", |block| block.header.blob_gas_used = Some(10 << 17)),
    ("WrongExcessBlobGas", |block| block.header.excess_blob_gas = Some(1)),
    ("NonceTooLow", |block| block.body.transactions.extend_from_within(..)),
    ("WrongTransactionsRoot", |block| block.body.transactions.clear()),
    ("WrongWithdrawalsRoot", |block| block.header.withdrawals_root = Some(B256::ZERO)),
    ("WrongGasUsed", |block| block.header.gas_used += 1),
    ("WrongBlobGasUsed", |block| block.header.blob_gas_used = Some(1 << 17)),
    ("WrongRequestsHash", |block| block.header.requests_hash = Some(B256::ZERO)),
    ("WrongReceiptsRoot", |block| block.header.receipts_root = B256::ZERO),
    ("WrongStateRoot", |block| block.header.beneficiary = RECORDER),
];

fn each_fault_is_named(engine: &Engine) {
    let mut builder = Builder::new(engine, "Osaka", &[]);
    let block = builder.next();
    for (name, spoil) in FAULTS {
        let mut block = block.clone();
        spoil(&mut block);
        assert_eq!(builder.import(&block), Err(name.to_owned()));
    }
    // The other signature of the same key, whose `s` is high.
    for (fork, verdict) in [("Frontier", "WrongTransactionsRoot"), ("Homestead", "InvalidSignature")] {
        let mut builder = Builder::new(engine, fork, &[]);
        let mut block = builder.next();
        let (call, low, _) = block.body.transactions[0].as_legacy().unwrap().clone().into_parts();
        let order = U256::from_be_bytes(secp256k1::constants::CURVE_ORDER);
        block.body.transactions[0] =
            call.into_signed(Signature::new(low.r(), order - low.s(), !low.v())).into();
        assert_eq!(builder.import(&block), Err(verdict.to_owned()));
    }
}

fn ommers_are_judged_and_paid(engine: &Engine) {
    let mut builder = Builder::new(engine, "Berlin", &[]);
    let headers = [(); 7].map(|()| builder.advance().header);
    let (block, Tip { mut ledger, .. }) = builder.build(RECORDER, 0, Bytes::new()).unwrap();
    let rival = |header: &Header| Header { beneficiary: Address::repeat_byte(0x33), ..header.clone() };

    // The oldest ommer that block 8 can name has the number 2, and earns two eighths of the reward.
    let reward = U256::from(2 * ETHER);
    let miner = Amendment::Balance((ledger.balance(MINER) + reward / U256::from(32)).into());
    builder.evm.amend(&mut ledger, MINER, miner).unwrap();
    builder
        .evm
        .amend(&mut ledger, Address::repeat_byte(0x33), Amendment::Balance((reward / U256::from(4)).into()))
        .unwrap();
    let state_root = builder.evm.root(&ledger);
    let mut with = |ommers: Vec<Header>| {
        let header =
            Header { ommers_hash: calculate_ommers_root(&ommers), state_root, ..block.header.clone() };
        builder.import(&Block { header, body: BlockBody { ommers, ..block.body.clone() } }).err()
    };
    assert_eq!(with(vec![rival(&headers[1])]), None);
    assert_eq!(with(vec![rival(&headers[0])]).unwrap(), "OmmerIsUnrelated");
    assert_eq!(with(vec![rival(&block.header)]).unwrap(), "OmmerIsUnrelated");
    assert_eq!(with(vec![headers[5].clone()]).unwrap(), "OmmerIsKnown");
    assert_eq!(with(vec![rival(&headers[5]); 2]).unwrap(), "OmmerIsKnown");
    assert_eq!(with(headers[3..6].iter().map(rival).collect()).unwrap(), "TooManyOmmers");
    assert_eq!(
        with(vec![Header { difficulty: U256::ONE, ..rival(&headers[5]) }]).unwrap(),
        "WrongDifficulty"
    );
}

fn requests_are_gathered(engine: &Engine) {
    let (deposits, exits) =
        (eip6110::MAINNET_DEPOSIT_CONTRACT_ADDRESS, eip7002::WITHDRAWAL_REQUEST_PREDEPLOY_ADDRESS);
    // It logs its input as a deposit.
    let topic = keccak256("DepositEvent(bytes,bytes,bytes,bytes,bytes)");
    let logger =
        Amendment::Code([&bytes!("365f5f377f")[..], &topic[..], &bytes!("365fa1")[..]].concat().into());
    let mut builder = Builder::new(engine, "Prague", &[(deposits, logger)]);
    let mut hash = |to, value, input: Vec<u8>| {
        builder.build(to, value, input.into()).map(|(block, _)| block.header.requests_hash.unwrap())
    };
    let expected = |request: &[&[u8]]| Ok(Requests::new(vec![request.concat().into()]).requests_hash());

    assert_eq!(hash(exits, 1, vec![9; 56]), expected(&[&[1], owner().as_slice(), &[9; 48], &[9; 8]]));
    let (mut offsets, mut strings, mut request) = (Vec::new(), Vec::new(), vec![0]);
    for (byte, size) in (1..).zip([48, 32, 8, 96, 8_usize]) {
        offsets.extend(U256::from(160 + strings.len()).to_be_bytes::<32>());
        strings.extend(U256::from(size).to_be_bytes::<32>().into_iter().chain(vec![byte; size]));
        strings.resize(strings.len().next_multiple_of(32), 0);
        request.extend(vec![byte; size]);
    }
    let mut log = [offsets, strings].concat();
    assert_eq!(hash(deposits, 0, log.clone()), expected(&[&request]));
    log[191] += 1;
    assert_eq!(hash(deposits, 0, log), Err("MalformedDeposit".to_owned()));

    for (amendment, reason) in
        [(Amendment::Delete, "MissingSystemContract"), (Amendment::Code(bytes!("fe")), "SystemCallFailed")]
    {
        let built = Builder::new(engine, "Prague", &[(exits, amendment)]).build(RECORDER, 0, Bytes::new());
        assert_eq!(built.err().unwrap(), reason);
    }
}

fn fees_agree_with_alloy(engine: &Engine) {
    let (mut evm, mut random) = (engine.start(None).unwrap(), fastrand::Rng::with_seed(1));
    let ledger = evm.ledger(&Default::default()).unwrap();
    for (fork, blobs) in
        [("Cancun", BlobParams::cancun()), ("Prague", BlobParams::prague()), ("Osaka", BlobParams::osaka())]
    {
        for _ in 0..300 {
            let gas_limit = random.u64(5000..100_000_000);
            let header = Header {
                gas_limit,
                gas_used: [0, gas_limit / 2, gas_limit / 2 + 1, random.u64(..=gas_limit)][random.usize(..4)],
                base_fee_per_gas: Some(random.u64(..1 << 40) >> random.u32(..40)),
                blob_gas_used: Some(random.u64(..=blobs.max_blob_count) << 17),
                excess_blob_gas: Some(random.u64(..100_000_000) >> random.u32(..12)),
                ..Header::default()
            };
            let tip = evm.genesis(engine.fork(fork).unwrap(), 1, header.clone(), ledger.clone()).unwrap();
            let fees = evm.next_fees(&tip).unwrap();
            assert_eq!(fees.base_fee, header.next_block_base_fee(BaseFeeParams::ethereum()), "{header:?}");
            assert_eq!(fees.excess_blob_gas, header.next_block_excess_blob_gas(blobs), "{fork}: {header:?}");
            assert_eq!(fees.blob_price, header.next_block_blob_fee(blobs), "{fork}: {header:?}");
        }
    }
}
