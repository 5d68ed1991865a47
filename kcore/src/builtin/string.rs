//! Strings. Lengths and indices count Unicode characters.

use std::borrow::Cow;
use std::mem;

use dashu_int::IBig;

use super::call::Argument;
use super::undefined::BYTES_LIMIT;
use super::{Call, Outcome, Undefined, float, require};
use crate::value::View;
use crate::{Domain, SymbolId, SymbolKind, Value};

/// A string that is indexed by character.
#[derive(Clone, Copy)]
pub struct Text<'v> {
    text: &'v str,
    value: &'v Value,
}

impl<'v> Argument<'v> for Text<'v> {
    fn read(value: &'v Value) -> Outcome<Text<'v>> {
        Ok(Text { text: Argument::read(value)?, value })
    }
}

impl Text<'_> {
    /// The offset in bytes of the character at `index`, which may be just past the last.
    fn offset(self, index: usize) -> Option<usize> {
        self.value.character_offset(index)
    }

    /// The number of characters before an offset.
    fn index(self, offset: usize) -> usize {
        self.value.characters_before(offset)
    }

    /// The index of the first match at `start` or later, or -1.
    fn search(self, start: usize, find: impl FnOnce(&str) -> Option<usize>) -> Value {
        self.found(self.offset(start).and_then(|start| Some(start + find(&self.text[start..])?)))
    }

    /// The index of the last match at `start` or earlier, or -1. A match has at most `length` bytes.
    fn search_back(self, start: usize, length: usize, find: impl FnOnce(&str) -> Option<usize>) -> Value {
        let end = self.offset(start).map_or(self.text.len(), |start| start + length);
        self.found(find(&self.text[..self.text.floor_char_boundary(end)]))
    }

    fn found(self, offset: Option<usize>) -> Value {
        offset.map_or(Value::from(-1), |offset| self.index(offset).into())
    }
}

pub fn require_bytes(length: usize) -> Outcome<()> {
    require(length <= BYTES_LIMIT, Undefined::TooManyBytes)
}

pub fn checked(text: &str) -> Outcome {
    require_bytes(text.len()).map(|()| Value::string(text))
}

pub fn concatenate(front: &mut Value, back: &str) -> Outcome {
    require_bytes(<&str>::read(front)?.len() + back.len())?;
    front.push_str(back);
    Ok(mem::take(front))
}

pub fn length(text: Text) -> usize {
    text.index(text.text.len())
}

pub fn from_code_point(code: usize) -> Outcome {
    let character = code.try_into().ok().and_then(char::from_u32).ok_or(Undefined::NotACharacter)?;
    Ok(Value::string(character.encode_utf8(&mut [0; 4])))
}

pub fn code_point(text: &str) -> Outcome<usize> {
    text.parse::<char>().map(|character| character as usize).map_err(|_| Undefined::NotACharacter)
}

pub fn substring(text: Text, start: usize, end: usize) -> Outcome {
    let part = text.offset(start).zip(text.offset(end)).and_then(|(start, end)| text.text.get(start..end));
    part.map(Value::string).ok_or(Undefined::IndexOutOfRange)
}

pub fn find(text: Text, needle: &str, start: usize) -> Value {
    text.search(start, |rest| rest.find(needle))
}

pub fn find_last(text: Text, needle: &str, start: usize) -> Value {
    text.search_back(start, needle.len(), |front| front.rfind(needle))
}

pub fn find_any(text: Text, characters: &str, start: usize) -> Value {
    text.search(start, |rest| rest.find(|character| characters.contains(character)))
}

pub fn find_last_any(text: Text, characters: &str, start: usize) -> Value {
    text.search_back(start.saturating_add(1), 0, |front| {
        front.rfind(|character| characters.contains(character))
    })
}

pub fn count(text: &str, needle: &str) -> usize {
    text.matches(needle).count()
}

pub fn replace(text: &str, needle: &str, replacement: &str, times: usize) -> Outcome {
    let times = text.matches(needle).take(times).count();
    require_bytes(text.len() - times * needle.len() + times * replacement.len())?;
    Ok(Value::string(&text.replacen(needle, replacement, times)))
}

pub fn replace_all(text: &str, needle: &str, replacement: &str) -> Outcome {
    replace(text, needle, replacement, usize::MAX)
}

pub fn replace_first(text: &str, needle: &str, replacement: &str) -> Outcome {
    replace(text, needle, replacement, 1)
}

comparisons!([less, at_most, greater, at_least] (left: &str, right: &str) => left.cmp(right));

fn radix(base: usize) -> Outcome<u32> {
    require((2..=36).contains(&base), Undefined::UnsupportedBase).map(|()| base as u32)
}

pub fn from_int(number: &Value) -> Outcome {
    match number.as_small_int() {
        Some(number) => Ok(Value::string(&number.to_string())),
        None => from_int_in_base(Cow::read(number)?, 10),
    }
}

pub fn to_int(text: &str) -> Outcome<IBig> {
    to_int_in_base(text, 10)
}

pub fn from_int_in_base(number: Cow<IBig>, base: usize) -> Outcome {
    checked(&number.in_radix(radix(base)? as _).to_string())
}

pub fn to_int_in_base(text: &str, base: usize) -> Outcome<IBig> {
    // The library would skip underscores.
    let number = IBig::from_str_radix(text, radix(base)?).ok().filter(|_| !text.contains('_'));
    number.ok_or(Undefined::Malformed)
}

pub fn from_bool(truth: bool) -> Value {
    Value::string(if truth { "true" } else { "false" })
}

pub fn to_bool(text: &str) -> Outcome<bool> {
    text.parse().map_err(|_| Undefined::Malformed)
}

pub fn from_token(call: &Call, token: &Value) -> Outcome {
    match token.view(call.context.signature()) {
        View::Token(text) | View::String(text) => Ok(Value::string(text)),
        View::Int(_) => from_int(token),
        View::Float(_) => Ok(float::to_string(Argument::read(token)?)),
        View::Apply(SymbolId::TRUE | SymbolId::FALSE, _) => Ok(from_bool(Argument::read(token)?)),
        _ => Err(Undefined::IllSorted),
    }
}

pub fn to_token(call: &Call, text: &str) -> Outcome {
    let head = call.result_head()?;
    match call.context.signature().symbols[head].kind {
        SymbolKind::Head(Domain::Token) => Ok(Value::token(head, text)),
        SymbolKind::Head(Domain::String) => Ok(Value::string_with_head(head, text)),
        SymbolKind::Head(Domain::Int) => to_int(text).map(Value::from),
        SymbolKind::Head(Domain::Float) => float::from_string(call, text),
        _ => Err(Undefined::IllSorted),
    }
}

pub fn empty_buffer(call: &Call) -> Outcome {
    Ok(Value::string_with_head(call.result_head()?, ""))
}

pub fn from_buffer(buffer: &str) -> Value {
    Value::string(buffer)
}
