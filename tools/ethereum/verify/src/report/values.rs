//! Writes ABI values for people, and as JSON.

use alloy_dyn_abi::DynSolValue;
use alloy_json_abi::Param;
use alloy_primitives::{Address, U256, hex};
use itertools::Itertools;
use serde_json::{Value, json};

use super::Dictionary;

/// How much of a value a line of a trace shows.
const LONGEST: usize = 100;

/// With no character that could drive a terminal, or end a line.
pub fn printable(text: &str) -> String {
    let escaped = |letter: char| {
        if letter.is_control() { letter.escape_default().collect() } else { letter.to_string() }
    };
    text.chars().map(escaped).collect()
}

/// As Solidity could write it. A large number near a power of two is written with that power.
pub fn number(value: U256) -> String {
    let (bits, is_near) = (value.bit_len(), |distance: &U256| distance.bit_len() <= 24);
    if bits <= 48 {
        return value.to_string();
    }
    let above = Some(value - (U256::ONE << (bits - 1))).filter(is_near);
    let below = Some((U256::ONE << bits).wrapping_sub(value)).filter(is_near);
    match (above, below) {
        (Some(U256::ZERO), _) => format!("2**{}", bits - 1),
        (Some(distance), _) => format!("2**{} + {distance}", bits - 1),
        (_, Some(distance)) => format!("2**{bits} - {distance}"),
        _ => value.to_string(),
    }
}

/// A literal of Solidity's.
pub fn string(bytes: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    format!("\"{}\"", bytes.iter().map(escaped).join(""))
}

pub fn json(value: &DynSolValue) -> Value {
    match value {
        DynSolValue::Bool(truth) => json!(truth),
        DynSolValue::Int(number, _) => json!(number.to_string()),
        DynSolValue::Uint(number, _) => json!(number.to_string()),
        DynSolValue::Address(address) => json!(address.to_string()),
        DynSolValue::String(text) => json!(text),
        _ => match value.as_fixed_seq().or(value.as_array()) {
            Some(items) => items.iter().map(json).collect(),
            None => json!(hex::encode_prefixed(value.abi_encode_packed())),
        },
    }
}

pub fn shortened(text: String) -> String {
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// `fields` name the members of structs.
fn written(value: &DynSolValue, fields: &[Param], address: &dyn Fn(Address) -> String) -> String {
    match value {
        DynSolValue::Bool(truth) => truth.to_string(),
        DynSolValue::Int(signed, _) if signed.is_negative() => match number(signed.unsigned_abs()) {
            sum if sum.contains(' ') => format!("-({sum})"),
            size => format!("-{size}"),
        },
        DynSolValue::Int(signed, _) => number(signed.unsigned_abs()),
        DynSolValue::Uint(unsigned, _) => number(*unsigned),
        DynSolValue::Address(account) => address(*account),
        DynSolValue::String(text) => format!("{text:?}"),
        DynSolValue::Array(items) | DynSolValue::FixedArray(items) => {
            format!("[{}]", items.iter().map(|item| written(item, fields, address)).join(", "))
        }
        _ if let Some(members) = value.as_fixed_seq() => {
            format!("({})", listed(members, fields, |it, fields| written(it, fields, address)))
        }
        _ => hex::encode_prefixed(value.abi_encode_packed()),
    }
}

fn listed(
    values: &[DynSolValue],
    parameters: &[Param],
    write: impl Fn(&DynSolValue, &[Param]) -> String,
) -> String {
    let item = |(index, value)| match parameters.get(index) {
        Some(Param { name, components, .. }) if !name.is_empty() => {
            format!("{name}: {}", write(value, components))
        }
        unnamed => write(value, unnamed.map_or(&[], |parameter| &parameter.components)),
    };
    values.iter().enumerate().map(item).join(", ")
}

impl Dictionary<'_> {
    pub(super) fn in_full(&self, value: &DynSolValue, fields: &[Param]) -> String {
        let address = |address| match self.name(address) {
            Some(name) => format!("{address} ({name})"),
            None => address.to_string(),
        };
        written(value, fields, &address)
    }

    pub(super) fn in_brief(&self, value: &DynSolValue, fields: &[Param]) -> String {
        match value {
            DynSolValue::FixedBytes(word, 32) if word[..20] == [0; 20] => {
                format!("bytes32({:#x})", U256::from_be_bytes(word.0))
            }
            _ => shortened(written(value, fields, &|address| self.account(address))),
        }
    }

    /// In brief, with commas between them.
    pub(super) fn list(&self, values: &[DynSolValue], parameters: &[Param]) -> String {
        listed(values, parameters, |value, fields| self.in_brief(value, fields))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_near_a_power_of_two_are_written_with_it() {
        let power = U256::ONE << 255;
        let written =
            [U256::MAX, power, power + U256::from(7), power - U256::ONE, U256::from(1_u64 << 40)].map(number);
        assert_eq!(written, ["2**256 - 1", "2**255", "2**255 + 7", "2**255 - 1", "1099511627776"]);
    }

    #[test]
    fn a_string_stays_one_literal() {
        assert_eq!(string("a\"\\\n\u{e9}".as_bytes()), r#""a\"\\\x0a\xc3\xa9""#);
    }
}
