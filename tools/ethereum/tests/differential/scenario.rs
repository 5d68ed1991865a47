//! Generates a fork, a block, some accounts and a transaction. Most are valid, and few by a wide margin.

use alloy_primitives::{keccak256, uint};
use fastrand::Rng;
use kite_ethereum::{
    Access, Account, Accounts, Address, Authorization, B256, Block, Bytes, Transaction, U256,
};
use revm::context_interface::transaction::Authorization as Unsigned;
use revm::primitives::hardfork::SpecId;
use secp256k1::{Message, PublicKey, SECP256K1, SecretKey};

use crate::program::Writer;

pub const CHAIN: u64 = 1337;
const CURVE_ORDER: U256 = uint!(0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141_U256);

/// revm lacks Constantinople, which never ran on the main chain.
const FORKS: [(&str, SpecId); 14] = [
    ("Frontier", SpecId::FRONTIER),
    ("Homestead", SpecId::HOMESTEAD),
    ("TangerineWhistle", SpecId::TANGERINE),
    ("SpuriousDragon", SpecId::SPURIOUS_DRAGON),
    ("Byzantium", SpecId::BYZANTIUM),
    ("Petersburg", SpecId::PETERSBURG),
    ("Istanbul", SpecId::ISTANBUL),
    ("Berlin", SpecId::BERLIN),
    ("London", SpecId::LONDON),
    ("Paris", SpecId::MERGE),
    ("Shanghai", SpecId::SHANGHAI),
    ("Cancun", SpecId::CANCUN),
    ("Prague", SpecId::PRAGUE),
    ("Osaka", SpecId::OSAKA),
];

/// The fork that brought in each type of transaction.
const TYPES: [SpecId; 5] = [SpecId::FRONTIER, SpecId::BERLIN, SpecId::LONDON, SpecId::CANCUN, SpecId::PRAGUE];

pub struct Scenario {
    pub fork: (&'static str, SpecId),
    pub block: Block,
    pub accounts: Accounts,
    pub transaction: Transaction,
}

/// Chance, and the few addresses that a scenario is about.
pub struct Dice {
    pub random: Rng,
    pub spec: SpecId,
    /// The first sends the transaction.
    holders: [Address; 3],
}

impl Dice {
    pub fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// `usual`, but once in a while one of the others.
    pub fn mostly<T: Clone>(&mut self, usual: T, others: &[T]) -> T {
        if self.one_in(25) { self.pick(others) } else { usual }
    }

    pub fn several<T>(&mut self, most: usize, mut item: impl FnMut(&mut Dice) -> T) -> Vec<T> {
        (0..self.random.usize(..=most)).map(|_| item(self)).collect()
    }

    pub fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.random.u8(..)).collect()
    }

    pub fn word(&mut self) -> U256 {
        let power = U256::ONE << self.random.usize(..256);
        let any = U256::from_be_slice(&self.bytes(32));
        let small = U256::from(self.random.u8(..34));
        let words =
            [small, small, -small, power, power - U256::ONE, -power, any, any % power, U256::ONE << 255];
        self.pick(&words)
    }

    /// A contract, the holder of a key, a precompile or its neighbour, or an address that may have no account.
    pub fn address(&mut self) -> Address {
        match self.random.u8(..10) {
            0..5 => low(0x1000 + self.random.u64(..4)),
            5..8 => self.holders[self.random.usize(..3)],
            8 => low(self.pick(&[0, 1, 3, 3, 4, 9, 10, 11, 17, 18, 255, 256, 257])),
            _ => low(0x2000 + self.random.u64(..2)),
        }
    }
}

pub fn low(number: u64) -> Address {
    Address::from_word(U256::from(number).into())
}

fn secret(holder: usize) -> SecretKey {
    SecretKey::from_byte_array([holder as u8 + 1; 32]).unwrap()
}

/// The parity, `r` and `s`.
pub fn sign(holder: usize, hash: B256) -> (u64, U256, U256) {
    let signature = SECP256K1.sign_ecdsa_recoverable(Message::from_digest(hash.0), &secret(holder));
    let (parity, both) = signature.serialize_compact();
    (i32::from(parity) as u64, U256::from_be_slice(&both[..32]), U256::from_be_slice(&both[32..]))
}

impl Scenario {
    pub fn generate(seed: u64) -> Scenario {
        // Half go to the last two forks, of which the fixtures cover least.
        let turn = seed as usize / 2;
        let fork = if seed.is_multiple_of(2) {
            FORKS[turn % FORKS.len()]
        } else {
            FORKS[FORKS.len() - 1 - turn % 2]
        };
        let holders = [0, 1, 2].map(|holder| {
            let key = PublicKey::from_secret_key(SECP256K1, &secret(holder));
            Address::from_raw_public_key(&key.serialize_uncompressed()[1..])
        });
        let dice = &mut Dice { random: Rng::with_seed(seed), spec: fork.1, holders };
        let (block, accounts) = (block(dice), accounts(dice));
        let transaction = transaction(dice, &accounts);
        Scenario { fork, block, accounts, transaction }
    }
}

fn block(dice: &mut Dice) -> Block {
    let number = dice.pick(&[0_u64, 1, 20, 20, 20, 258]);
    Block {
        chain_id: CHAIN.into(),
        number: number.into(),
        timestamp: dice.random.u64(..).into(),
        coinbase: if dice.one_in(3) { dice.address() } else { low(0xc0) },
        gas_limit: dice.mostly(30_000_000, &[100_000]).into(),
        base_fee: dice.pick(&[0, 7, 10]).into(),
        excess_blob_gas: dice.pick(&[0, 3_000_000, 12_000_000, 20_000_000]).into(),
        difficulty: dice.word().into(),
        prev_randao: dice.word(),
        ancestors: (0..number).rev().map(|earlier| keccak256(earlier.to_string())).collect(),
    }
}

fn accounts(dice: &mut Dice) -> Accounts {
    let mut accounts = Accounts::default();
    for contract in 0x1000..0x1004 {
        let slots =
            dice.several(4, |dice| (U256::from(dice.random.u8(..4)), U256::from(dice.random.u8(1..3))));
        let account = Account {
            nonce: dice.mostly(1, &[0, u64::MAX - 1, u64::MAX]).into(),
            balance: dice.pick(&[0, 1, 1000, 1000]).into(),
            code: Writer::contract(dice).into(),
            storage: slots.into_iter().collect(),
        };
        accounts.0.insert(low(contract), account);
    }
    for (index, holder) in dice.holders.into_iter().enumerate() {
        let delegates = dice.spec >= SpecId::PRAGUE && dice.one_in(3);
        let code = if delegates { [&[0xef, 1, 0], dice.address().as_slice()].concat() } else { Vec::new() };
        let account = Account {
            nonce: dice.random.u64(..3).into(),
            balance: dice.mostly(1 << 60, &[0, 5_000_000]).into(),
            code: dice.mostly(code, &[vec![0]]).into(),
            ..Account::default()
        };
        accounts.0.extend((index == 0 || !dice.one_in(3)).then_some((holder, account)));
    }
    // No chain has had an empty account since Paris.
    for empty in [3, 0x2000] {
        accounts
            .0
            .extend((dice.spec < SpecId::MERGE && dice.one_in(2)).then(|| (low(empty), Account::default())));
    }
    accounts
}

fn nonce(accounts: &Accounts, address: Address) -> u64 {
    accounts.0.get(&address).map_or(0, |account| u64::try_from(&account.nonce.0).unwrap())
}

fn transaction(dice: &mut Dice, accounts: &Accounts) -> Transaction {
    let known = TYPES.iter().filter(|&&first| first <= dice.spec).count() as u8;
    let usual = if dice.one_in(3) { known - 1 } else { dice.random.u8(..known) };
    let kind = dice.mostly(usual, &[1, 2, 3, 4]);
    // The last two types have no way to write a creation.
    let creates = kind < 3 && dice.one_in(6);
    let to = if dice.one_in(4) { dice.address() } else { low(0x1000) };
    let gas_limit = match dice.random.u8(..10) {
        0 => dice.random.u64(20_000..120_000),
        1 => dice.random.u64(..400_000),
        _ => dice.mostly(3_000_000, &[1 << 24, (1 << 24) + 1]),
    };
    let (sender, max_fee) = (dice.holders[0], dice.mostly(10, &[0, 7, 9, 1000]));
    let next = nonce(accounts, sender);
    let access = |dice: &mut Dice| Access {
        address: dice.address(),
        storage_keys: dice.several(3, |dice| U256::from(dice.random.u8(..4))),
    };
    let blob =
        |dice: &mut Dice| B256::right_padding_from(&[dice.mostly(1, &[1, 1, 0, 2]), dice.random.u8(..)]);
    let most_blobs = dice.pick(&[4, 10]);
    Transaction {
        kind,
        chain_id: CHAIN.into(),
        sender,
        nonce: dice.mostly(next, &[0, 1, 2, 3]).into(),
        to: (!creates).then_some(to),
        value: dice.pick(&[0, 0, 1, 77]).into(),
        data: if creates { Writer::init_code(dice).into() } else { call_data(dice) },
        gas_limit: gas_limit.into(),
        max_fee: max_fee.into(),
        max_tip: if kind < 2 { max_fee } else { dice.mostly(2, &[0, 10, 11]) }.into(),
        access_list: if kind >= 1 { dice.several(3, access) } else { Vec::new() },
        max_blob_fee: if kind == 3 { dice.pick(&[10, 54, 399, 399]) } else { 0 }.into(),
        blob_hashes: if kind == 3 { dice.several(most_blobs, blob) } else { Vec::new() },
        authorizations: if kind == 4 {
            dice.several(5, |dice| authorization(dice, accounts))
        } else {
            Vec::new()
        },
    }
}

/// Long data makes the floor of EIP-7623 count.
fn call_data(dice: &mut Dice) -> Bytes {
    let most = dice.pick(&[0, 40, 40, 3000]);
    dice.several(most, |dice| if dice.one_in(3) { 0 } else { dice.random.u8(..) }).into()
}

fn authorization(dice: &mut Dice, accounts: &Accounts) -> Authorization {
    let holder = dice.random.usize(..3);
    let likely = nonce(accounts, dice.holders[holder]) + u64::from(holder == 0) + u64::from(dice.one_in(4));
    let (chain, nonce) = (dice.pick(&[0, 0, CHAIN, CHAIN, CHAIN, 1]), dice.mostly(likely, &[0, u64::MAX]));
    let address = if dice.one_in(8) { Address::ZERO } else { dice.address() };
    let (parity, r, s) =
        sign(holder, Unsigned { chain_id: U256::from(chain), address, nonce }.signature_hash());
    let spoilt =
        [(1 - parity, r, CURVE_ORDER - s), (parity + 2, r, s), (parity + 27, r, s), (parity, U256::ZERO, s)];
    let (parity, r, s) = if dice.one_in(8) { dice.pick(&spoilt) } else { (parity, r, s) };
    Authorization { chain_id: chain.into(), address, nonce: nonce.into(), parity: parity.into(), r, s }
}
