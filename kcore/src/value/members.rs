//! The values directly inside a value, whether it is a constructor or a collection.

use itertools::Itertools;

use super::{List, Map, Value};
use crate::{Domain, Signature, SymbolKind};

impl Value {
    /// A constructor's arguments, a list's items, or the keys and values of a map or set in turn.
    pub fn members(&self) -> impl Iterator<Item = &Value> {
        let is_collection =
            self.fields().is_empty() && !(self.as_map().is_empty() && self.as_list().is_empty());
        let members = is_collection.then(|| {
            let entries = self.as_map().iter().flat_map(<[&Value; 2]>::from);
            Box::new(entries.chain(self.as_list().iter()))
        });
        self.fields().iter().chain(members.into_iter().flatten())
    }

    /// This constructor or collection with other [members](Value::members). No equation is tried.
    pub fn with_members(
        &self,
        signature: &Signature,
        members: impl ExactSizeIterator<Item = Value>,
    ) -> Value {
        let head = self.head();
        match signature.symbols[head].kind {
            _ if members.len() == 0 => self.clone(),
            SymbolKind::Head(Domain::List) => List::from_items(head, members).into(),
            SymbolKind::Head(_) => Map::from_items(head, members.tuples()).into(),
            _ => Value::node(head, members),
        }
    }

    /// Lets `change` replace each value in this one, members first. It does not recurse.
    pub fn rebuild(&self, signature: &Signature, mut change: impl FnMut(Value) -> Value) -> Value {
        let (mut pending, mut done) = (vec![(self, self.members(), 0)], Vec::new());
        while let Some((value, members, start)) = pending.last_mut() {
            if let Some(member) = members.next() {
                pending.push((member, member.members(), done.len()));
            } else {
                let rebuilt = value.with_members(signature, done.drain(*start..));
                done.push(change(rebuilt));
                pending.pop();
            }
        }
        done.pop().unwrap_or_default()
    }
}
