//! Byte strings. An index, a length or a byte may be an integer or a machine integer.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::mem;

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};

use super::call::{Argument, span};
use super::string::{self, require_bytes};
use super::undefined::INT_BITS_LIMIT;
use super::{Call, Outcome, Undefined, int, mint, require};
use crate::Value;

impl Argument<'_> for u8 {
    #[inline]
    fn read(value: &Value) -> Outcome<u8> {
        usize::read(value).ok().and_then(|number| number.try_into().ok()).ok_or(Undefined::NotAByte)
    }
}

fn is_big_endian(call: &Call, endianness: &Value) -> bool {
    call.label(endianness) == "bigEndianBytes"
}

fn is_signed(call: &Call, signedness: &Value) -> bool {
    call.label(signedness) == "signedBytes"
}

/// Changes `length` bytes from `start` on, and takes the byte string.
#[inline]
fn overwrite(bytes: &mut Value, start: usize, length: usize, write: impl FnOnce(&mut [u8])) -> Outcome {
    let range = span(start, length, <&[u8]>::read(bytes)?.len())?;
    write(&mut bytes.as_bytes_mut().ok_or(Undefined::IllSorted)?[range]);
    Ok(mem::take(bytes))
}

pub fn empty() -> Value {
    Value::bytes(&[])
}

pub fn length(bytes: &[u8]) -> usize {
    bytes.len()
}

pub fn length_as_mint(call: &Call, bytes: &[u8]) -> Outcome {
    mint::result(call, bytes.len())
}

pub fn get(bytes: &[u8], index: usize) -> Outcome<usize> {
    bytes.get(index).map(|byte| usize::from(*byte)).ok_or(Undefined::IndexOutOfRange)
}

pub fn get_as_mint(call: &Call, bytes: &[u8], index: usize) -> Outcome {
    mint::result(call, get(bytes, index)?)
}

pub fn slice(bytes: &[u8], start: usize, end: usize) -> Outcome {
    bytes.get(start..end).map(Value::bytes).ok_or(Undefined::IndexOutOfRange)
}

pub fn update(bytes: &mut Value, index: usize, byte: u8) -> Outcome {
    overwrite(bytes, index, 1, |part| part[0] = byte)
}

pub fn replace_at(bytes: &mut Value, start: usize, source: &[u8]) -> Outcome {
    overwrite(bytes, start, source.len(), |part| part.copy_from_slice(source))
}

/// The byte may be given signed or unsigned.
pub fn fill(bytes: &mut Value, start: usize, length: usize, byte: &Value) -> Outcome {
    let byte = byte.as_small_int().filter(|byte| (-128..=255).contains(byte)).ok_or(Undefined::NotAByte)?;
    overwrite(bytes, start, length, |part| part.fill(byte as u8))
}

pub fn reverse(bytes: &mut Value) -> Outcome {
    overwrite(bytes, 0, <&[u8]>::read(bytes)?.len(), <[u8]>::reverse)
}

pub fn pad_right(bytes: &mut Value, length: usize, byte: u8) -> Outcome {
    require_bytes(length)?;
    bytes.pad_bytes(length, byte);
    Ok(mem::take(bytes))
}

pub fn pad_left(bytes: &[u8], length: usize, byte: u8) -> Outcome {
    require_bytes(length)?;
    let mut padded = vec![byte; length.saturating_sub(bytes.len())];
    padded.extend_from_slice(bytes);
    Ok(Value::bytes(&padded))
}

pub fn concatenate(front: &mut Value, back: &[u8]) -> Outcome {
    require_bytes(<&[u8]>::read(front)?.len() + back.len())?;
    front.push_bytes(back);
    Ok(mem::take(front))
}

pub fn to_int(call: &Call, bytes: &[u8], endianness: &Value, signedness: &Value) -> Outcome<IBig> {
    require(bytes.len() <= INT_BITS_LIMIT / 8, Undefined::IntTooLarge)?;
    let bits =
        if is_big_endian(call, endianness) { UBig::from_be_bytes(bytes) } else { UBig::from_le_bytes(bytes) };
    Ok(if is_signed(call, signedness) { int::signed(bits, 8 * bytes.len()) } else { bits.into() })
}

/// The low `length` bytes of the number in two's complement.
pub fn from_int(call: &Call, length: usize, number: Cow<IBig>, endianness: &Value) -> Outcome {
    require_bytes(length)?;
    // A negative number has the bits of its complement, flipped.
    let (bits, flip) = if *number < IBig::ZERO { (Cow::Owned(!&*number), u8::MAX) } else { (number, 0) };
    let mut result = Value::repeated_byte(flip, length);
    let bytes = result.as_bytes_mut().unwrap_or_default();
    for (part, limb) in bytes.chunks_mut(size_of::<u64>()).zip(bits.as_sign_words().1) {
        part.iter_mut().zip(limb.to_le_bytes()).for_each(|(byte, bits)| *byte ^= bits);
    }
    if is_big_endian(call, endianness) {
        bytes.reverse();
    }
    Ok(result)
}

/// As few bytes as [`to_int`] needs to give the number back.
pub fn from_int_shortest(call: &Call, number: Cow<IBig>, endianness: &Value, signedness: &Value) -> Outcome {
    let bits = match (IBig::cmp(&number, &IBig::ZERO), is_signed(call, signedness)) {
        (Ordering::Less, false) => return Err(Undefined::NotPositive),
        (Ordering::Less, true) => (!&*number).bit_len() + 1,
        (Ordering::Equal, _) => 0,
        (Ordering::Greater, signed) => number.bit_len() + usize::from(signed),
    };
    from_int(call, bits.div_ceil(8), number, endianness)
}

/// Each byte becomes the character with that code.
pub fn to_string(bytes: &[u8]) -> Outcome {
    string::checked(&bytes.iter().copied().map(char::from).collect::<String>())
}

/// The inverse of [`to_string`]. A character above 255 becomes its UTF-8.
pub fn from_string(text: &str) -> Value {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match u8::try_from(character) {
            Ok(byte) => bytes.push(byte),
            Err(_) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Value::bytes(&bytes)
}

pub fn to_hexadecimal(bytes: &[u8]) -> Outcome {
    require_bytes(2 * bytes.len())?;
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    Ok(Value::string(&digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect::<String>()))
}
