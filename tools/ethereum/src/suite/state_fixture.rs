//! The format of Ethereum's state tests. A file holds tests by name; a test has one prestate, a template
//! for transactions, and for each fork a list of cases that fill it in.

use alloy_primitives::{Address, B256, Bytes, U256, keccak256};
use dashu_int::UBig;
use secp256k1::{PublicKey, SECP256K1, SecretKey};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::json::Distinct;
use crate::{Access, Accounts, Authorization, Block, Quantity, Transaction};

/// Fixtures give no block hashes, so this many are made up, in the way that clients agree on.
const ANCESTORS: usize = 256;

/// The price of blobs has hundreds of digits by then, and working it out takes time in proportion.
pub const EXCESS_BLOB_GAS_LIMIT: u64 = 1 << 32;

#[derive(Deserialize)]
pub struct Test {
    env: Environment,
    config: Option<Config>,
    pub pre: Accounts,
    transaction: Template,
    pub post: Distinct<String, Vec<Case>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Case {
    pub indexes: Indexes,
    pub hash: B256,
    pub logs: B256,
    #[serde(alias = "postState")]
    pub state: Option<Accounts>,
    pub expect_exception: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Indexes {
    pub data: usize,
    pub gas: usize,
    pub value: usize,
}

/// What is wrong with a field that had the right form.
pub struct Fault {
    pub field: &'static str,
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Environment {
    current_coinbase: Address,
    current_gas_limit: Quantity,
    current_number: Quantity,
    current_timestamp: Quantity,
    current_difficulty: Option<Quantity>,
    current_random: Option<U256>,
    current_base_fee: Option<Quantity>,
    current_excess_blob_gas: Option<Quantity>,
    #[serde(rename = "currentChainID")]
    current_chain_id: Option<Quantity>,
}

#[derive(Deserialize)]
pub struct Config {
    #[serde(alias = "chainId")]
    pub chainid: Option<Quantity>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Template {
    chain_id: Option<Quantity>,
    sender: Option<Address>,
    secret_key: Option<B256>,
    nonce: Quantity,
    #[serde(deserialize_with = "recipient")]
    to: Option<Address>,
    value: Vec<Quantity>,
    data: Vec<Bytes>,
    gas_limit: Vec<Quantity>,
    gas_price: Option<Quantity>,
    max_fee_per_gas: Option<Quantity>,
    max_priority_fee_per_gas: Option<Quantity>,
    access_lists: Option<Vec<Option<Vec<Access>>>>,
    max_fee_per_blob_gas: Option<Quantity>,
    blob_versioned_hashes: Option<Vec<B256>>,
    authorization_list: Option<Vec<Signed>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Signed {
    chain_id: Quantity,
    address: Address,
    nonce: Quantity,
    v: Option<Quantity>,
    y_parity: Option<Quantity>,
    r: U256,
    s: U256,
}

fn recipient<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Address>, D::Error> {
    let text =
        Option::<String>::deserialize(deserializer)?.filter(|text| !matches!(text.as_str(), "" | "0x"));
    text.map(|text| text.parse().map_err(D::Error::custom)).transpose()
}

fn missing(field: &'static str) -> Fault {
    Fault { field, reason: "this field is missing".to_owned() }
}

fn pick<T: Clone>(field: &'static str, choices: &[T], index: usize) -> Result<T, Fault> {
    let reason = || format!("a case asks for item {index}, but there are {}", choices.len());
    choices.get(index).cloned().ok_or_else(|| Fault { field, reason: reason() })
}

impl Test {
    fn chain_id(&self) -> Quantity {
        let configured = self.config.as_ref().and_then(|config| config.chainid.clone());
        configured.or(self.env.current_chain_id.clone()).unwrap_or(1.into())
    }

    pub fn block(&self) -> Result<Block, Fault> {
        let env = &self.env;
        let excess_blob_gas = env.current_excess_blob_gas.clone().unwrap_or_default();
        if excess_blob_gas > EXCESS_BLOB_GAS_LIMIT.into() {
            let reason = format!("it is above the limit of {EXCESS_BLOB_GAS_LIMIT}");
            return Err(Fault { field: "env.currentExcessBlobGas", reason });
        }
        let ages = (1..=ANCESTORS).take_while(|&age| UBig::from(age) <= env.current_number.0);
        Ok(Block {
            chain_id: self.chain_id(),
            number: env.current_number.clone(),
            timestamp: env.current_timestamp.clone(),
            coinbase: env.current_coinbase,
            gas_limit: env.current_gas_limit.clone(),
            base_fee: env.current_base_fee.clone().unwrap_or_default(),
            excess_blob_gas,
            difficulty: env.current_difficulty.clone().unwrap_or_default(),
            prev_randao: env.current_random.unwrap_or_default(),
            ancestors: ages.map(|age| keccak256((&env.current_number.0 - age).to_string())).collect(),
        })
    }

    pub fn transaction(&self, Indexes { data, gas, value }: Indexes) -> Result<Transaction, Fault> {
        let template = &self.transaction;
        let lists = template.access_lists.as_ref().filter(|lists| !lists.is_empty());
        let access_list =
            lists.map(|lists| pick("transaction.accessLists", lists, data)).transpose()?.flatten();
        let blob_hashes = template.blob_versioned_hashes.clone().unwrap_or_default();
        // Each type of transaction is known by the field that it added.
        let marks = [
            true,
            access_list.is_some(),
            template.max_fee_per_gas.is_some(),
            template.max_fee_per_blob_gas.is_some() || !blob_hashes.is_empty(),
            template.authorization_list.is_some(),
        ];
        let fee = |own: &Option<Quantity>, field| {
            own.clone().or(template.gas_price.clone()).ok_or_else(|| missing(field))
        };
        Ok(Transaction {
            kind: marks.iter().rposition(|&mark| mark).unwrap_or_default() as u8,
            chain_id: template.chain_id.clone().unwrap_or_else(|| self.chain_id()),
            sender: template.sender()?,
            nonce: template.nonce.clone(),
            to: template.to,
            value: pick("transaction.value", &template.value, value)?,
            data: pick("transaction.data", &template.data, data)?,
            gas_limit: pick("transaction.gasLimit", &template.gas_limit, gas)?,
            max_fee: fee(&template.max_fee_per_gas, "transaction.gasPrice")?,
            max_tip: fee(&template.max_priority_fee_per_gas, "transaction.maxPriorityFeePerGas")?,
            access_list: access_list.unwrap_or_default(),
            max_blob_fee: template.max_fee_per_blob_gas.clone().unwrap_or_default(),
            blob_hashes,
            authorizations: template
                .authorization_list
                .iter()
                .flatten()
                .map(Signed::authorization)
                .collect::<Result<_, _>>()?,
        })
    }
}

impl Template {
    fn sender(&self) -> Result<Address, Fault> {
        let holder = || {
            let secret =
                SecretKey::from_byte_array(self.secret_key.ok_or_else(|| missing("transaction.sender"))?.0)
                    .map_err(|error| Fault { field: "transaction.secretKey", reason: error.to_string() })?;
            let public = PublicKey::from_secret_key(SECP256K1, &secret).serialize_uncompressed();
            Ok(Address::from_raw_public_key(&public[1..]))
        };
        self.sender.map_or_else(holder, Ok)
    }
}

impl Signed {
    fn authorization(&self) -> Result<Authorization, Fault> {
        let parity = self.y_parity.clone().or(self.v.clone());
        Ok(Authorization {
            chain_id: self.chain_id.clone(),
            address: self.address,
            nonce: self.nonce.clone(),
            parity: parity.ok_or_else(|| missing("transaction.authorizationList.yParity"))?,
            r: self.r,
            s: self.s,
        })
    }
}
