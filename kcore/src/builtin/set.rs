//! What sets do differently from maps.

use std::mem;

use super::{Call, Outcome, map};
use crate::Value;
use crate::value::{List, Map, Set};

pub fn element(call: &Call, element: &mut Value) -> Outcome<Set> {
    Ok(Set::from_items(call.result_head()?, [mem::take(element)]))
}

pub fn union(left: &mut Value, right: &mut Value) -> Value {
    let (smaller, larger) = map::by_size(left, right);
    map::update_all(larger, smaller.as_map())
}

pub fn intersection(left: &Value, right: &Map) -> Set {
    Set::from_items(left.head(), map::common(left.as_map(), right).map(|(element, ..)| element.clone()))
}

pub fn from_list(call: &Call, list: &List) -> Outcome<Set> {
    Ok(Set::from_items(call.result_head()?, list.iter().cloned()))
}
