//! solc's storage layout: where each state variable lies.

use std::collections::BTreeMap;

use alloy_primitives::U256;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct StorageLayout {
    #[serde(rename = "storage")]
    pub variables: Vec<Variable>,
    types: Option<BTreeMap<String, StorageType>>,
}

/// Vyper's, of which only the variables' names and slots are taken.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct VyperLayout {
    storage_layout: serde_json::Map<String, serde_json::Value>,
}

impl From<VyperLayout> for StorageLayout {
    fn from(layout: VyperLayout) -> StorageLayout {
        let variables = layout.storage_layout.into_iter().filter_map(|(label, place)| {
            Some(Variable {
                label,
                slot: U256::from(place["slot"].as_u64()?),
                offset: 0,
                type_id: String::new(),
            })
        });
        StorageLayout { variables: variables.collect(), types: None }
    }
}

impl StorageLayout {
    /// Takes an id such as `t_uint256`.
    pub fn type_of(&self, id: &str) -> Option<&StorageType> {
        self.types.as_ref()?.get(id)
    }
}

/// A state variable, or a member of a struct.
#[derive(Clone, Debug, Deserialize)]
pub struct Variable {
    pub label: String,
    pub slot: U256,
    /// In bytes, from the slot's least significant one.
    pub offset: u8,
    #[serde(rename = "type")]
    pub type_id: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct StorageType {
    pub encoding: Encoding,
    /// As the source writes it.
    pub label: String,
    #[serde(rename = "numberOfBytes")]
    pub bytes: U256,
    /// The types of a mapping's keys and values, and of an array's elements.
    pub key: Option<String>,
    pub value: Option<String>,
    pub base: Option<String>,
    #[serde(default)]
    pub members: Vec<Variable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    Inplace,
    Mapping,
    DynamicArray,
    Bytes,
}
