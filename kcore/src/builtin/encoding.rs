//! Text to and from bytes, in the encodings of Unicode.

use super::string::{self, require_bytes};
use super::{Outcome, Undefined};
use crate::Value;

pub fn encode(encoding: &str, text: &str) -> Outcome {
    let code_points = text.chars().map(u32::from);
    let bytes: Vec<u8> = match encoding {
        "UTF-8" => text.into(),
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "UTF-32LE" => code_points.flat_map(u32::to_le_bytes).collect(),
        "UTF-32BE" => code_points.flat_map(u32::to_be_bytes).collect(),
        _ => return Err(Undefined::UnknownEncoding),
    };
    require_bytes(bytes.len()).map(|()| Value::bytes(&bytes))
}

pub fn decode(encoding: &str, bytes: &[u8]) -> Outcome {
    let utf16 = |unit| char::decode_utf16(units(bytes, unit)?).map(Result::ok).collect();
    let utf32 = |unit| units(bytes, unit)?.map(char::from_u32).collect();
    let text: Option<String> = match encoding {
        "UTF-8" => String::from_utf8(bytes.into()).ok(),
        "UTF-16LE" => utf16(u16::from_le_bytes),
        "UTF-16BE" => utf16(u16::from_be_bytes),
        "UTF-32LE" => utf32(u32::from_le_bytes),
        "UTF-32BE" => utf32(u32::from_be_bytes),
        _ => return Err(Undefined::UnknownEncoding),
    };
    string::checked(&text.ok_or(Undefined::InvalidEncoding)?)
}

/// `None` if the last unit is cut short.
fn units<const N: usize, T>(bytes: &[u8], unit: fn([u8; N]) -> T) -> Option<impl Iterator<Item = T>> {
    let (units, rest) = bytes.as_chunks();
    rest.is_empty().then(|| units.iter().copied().map(unit))
}
