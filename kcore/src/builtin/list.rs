//! Lists. An index may be an integer or a machine integer.

use std::{iter, mem};

use super::call::{Argument, span};
use super::undefined::LIST_LIMIT;
use super::{Call, Outcome, Undefined, mint, require};
use crate::Value;
use crate::value::List;

pub fn element(call: &Call, item: &mut Value) -> Outcome<List> {
    Ok(List::from_items(call.result_head()?, [mem::take(item)]))
}

pub fn make(call: &Call, length: usize, item: &Value) -> Outcome<List> {
    require(length <= LIST_LIMIT, Undefined::ListTooLong)?;
    Ok(List::from_items(call.result_head()?, iter::repeat_n(item.clone(), length)))
}

pub fn concatenate(front: &mut Value, back: &mut Value) -> Outcome {
    require(front.as_list().len() + back.as_list().len() <= LIST_LIMIT, Undefined::ListTooLong)?;
    front.as_list_mut().append(mem::take(back).into());
    Ok(mem::take(front))
}

pub fn push(item: &mut Value, list: &mut Value) -> Value {
    list.as_list_mut().push_front(mem::take(item));
    mem::take(list)
}

/// A negative index counts from the back, where -1 is the last.
pub fn get(list: &List, index: &Value) -> Outcome {
    let index = match index.as_small_int() {
        Some(index @ ..0) => list.len().checked_sub(index.unsigned_abs() as usize),
        _ => usize::read(index).ok(),
    };
    index.and_then(|index| list.get(index)).cloned().ok_or(Undefined::IndexOutOfRange)
}

pub fn update(list: &mut Value, index: usize, item: &mut Value) -> Outcome {
    overwrite(list, index, 1, iter::once_with(|| mem::take(item)))
}

pub fn update_all(list: &mut Value, start: usize, source: &List) -> Outcome {
    overwrite(list, start, source.len(), source.iter().cloned())
}

pub fn fill(list: &mut Value, start: usize, length: usize, item: &Value) -> Outcome {
    overwrite(list, start, length, iter::repeat(item).cloned())
}

#[inline]
fn overwrite(list: &mut Value, start: usize, length: usize, items: impl Iterator<Item = Value>) -> Outcome {
    for (index, item) in span(start, length, list.as_list().len())?.zip(items) {
        if let Some(place) = list.as_list_mut().get_mut(index) {
            *place = item;
        }
    }
    Ok(mem::take(list))
}

/// Drops `front` items from the front and `back` from the back.
pub fn range(list: &mut Value, front: usize, back: usize) -> Outcome {
    span(front, back, list.as_list().len())?;
    list.as_list_mut().trim(front, back);
    Ok(mem::take(list))
}

pub fn contains(item: &Value, list: &List) -> bool {
    list.iter().any(|candidate| candidate == item)
}

pub fn size(list: &List) -> usize {
    list.len()
}

pub fn size_as_mint(call: &Call, list: &List) -> Outcome {
    mint::result(call, list.len())
}
