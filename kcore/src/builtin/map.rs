//! Maps. A set is a map whose values are all zero, so several of these serve sets too.

use std::mem;

use super::{Call, Outcome, Undefined, require};
use crate::Value;
use crate::value::{List, Map, Set};

/// Joins two maps that have no key in common, by adding the smaller to the larger.
pub fn concatenate(left: &mut Value, right: &mut Value) -> Outcome {
    let (smaller, larger) = by_size(left, right);
    require(!smaller.as_map().keys().any(|key| larger.as_map().contains(key)), Undefined::RepeatedKey)?;
    Ok(update_all(larger, smaller.as_map()))
}

/// The smaller of two maps or sets, and then the larger.
pub fn by_size<'v>(left: &'v mut Value, right: &'v mut Value) -> (&'v mut Value, &'v mut Value) {
    if left.as_map().len() < right.as_map().len() { (left, right) } else { (right, left) }
}

pub fn element(call: &Call, key: &mut Value, value: &mut Value) -> Outcome {
    Ok(update(&mut Value::constant(call.result_head()?), key, value))
}

pub fn lookup(map: &Map, key: &Value) -> Outcome {
    map.get(key).cloned().ok_or(Undefined::MissingKey)
}

pub fn lookup_or(map: &Map, key: &Value, default: &Value) -> Value {
    map.get(key).unwrap_or(default).clone()
}

pub fn has_key(key: &Value, map: &Map) -> bool {
    map.contains(key)
}

pub fn size(map: &Map) -> usize {
    map.len()
}

pub fn update(map: &mut Value, key: &mut Value, value: &mut Value) -> Value {
    map.as_map_mut().insert(mem::take(key), mem::take(value));
    mem::take(map)
}

pub fn update_all(map: &mut Value, updates: &Map) -> Value {
    map.as_map_mut().extend(updates.iter().map(|(key, value)| (key.clone(), value.clone())));
    mem::take(map)
}

pub fn remove(map: &mut Value, key: &Value) -> Value {
    map.as_map_mut().remove(key);
    mem::take(map)
}

pub fn remove_all(map: &mut Value, keys: &Map) -> Value {
    remove_common(map, keys, |_, _| true)
}

/// Removes the entries that `other` has too, with the same value.
pub fn difference(map: &mut Value, other: &Map) -> Value {
    remove_common(map, other, Value::eq)
}

fn remove_common(map: &mut Value, other: &Map, goes: impl Fn(&Value, &Value) -> bool) -> Value {
    let doomed = common(map.as_map(), other).filter(|(_, one, another)| goes(one, another));
    for key in doomed.map(|(key, ..)| key.clone()).collect::<Vec<_>>() {
        map.as_map_mut().remove(&key);
    }
    mem::take(map)
}

/// The keys that both maps have, with their two values in either order. It walks the smaller map.
pub fn common<'m>(left: &'m Map, right: &'m Map) -> impl Iterator<Item = (&'m Value, &'m Value, &'m Value)> {
    let (smaller, larger) = if left.len() < right.len() { (left, right) } else { (right, left) };
    smaller.iter().filter_map(|(key, value)| Some((key, value, larger.get(key)?)))
}

pub fn is_included(part: &Map, whole: &Map) -> bool {
    part.len() <= whole.len() && part.iter().all(|(key, value)| whole.get(key) == Some(value))
}

pub fn choose(map: &Map) -> Outcome {
    map.keys().next().cloned().ok_or(Undefined::Empty)
}

pub fn keys(call: &Call, map: &Map) -> Outcome<Set> {
    Ok(Set::from_items(call.result_head()?, map.keys().cloned()))
}

pub fn key_list(call: &Call, map: &Map) -> Outcome<List> {
    Ok(List::from_items(call.result_head()?, map.keys().cloned()))
}

pub fn values(call: &Call, map: &Map) -> Outcome<List> {
    Ok(List::from_items(call.result_head()?, map.iter().map(|(_, value)| value.clone())))
}
