//! Values as plain data, in which each distinct part occurs once and is known by its content.

use kcore::{Literal, Signature, SymbolId, Table, Value, id};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

id!(pub PartId);

/// Stands for a value of one theory, in any process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest([u8; 32]);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    Literal(Literal),
    /// A constructor or a collection, with its [members](Value::members).
    Node(SymbolId, Vec<PartId>),
}

/// A part comes after its members.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Program {
    pub parts: Table<PartId, Part>,
}

/// A program that grows.
#[derive(Default)]
pub(crate) struct Interner {
    program: Program,
    digests: Table<PartId, Digest>,
    ids: FxHashMap<Digest, PartId>,
    /// The words that all calls so far have read.
    pub effort: usize,
}

impl Digest {
    pub fn of(content: &impl Serialize) -> Digest {
        let hasher = postcard::to_io(content, blake3::Hasher::new()).expect("hashing cannot fail");
        Digest(hasher.finalize().into())
    }
}

impl Part {
    pub fn head(&self) -> SymbolId {
        match self {
            Part::Literal(literal) => literal.head(),
            Part::Node(head, _) => *head,
        }
    }

    pub fn members(&self) -> &[PartId] {
        match self {
            Part::Literal(_) => &[],
            Part::Node(_, members) => members,
        }
    }

    fn digest(&self, digests: &Table<PartId, Digest>) -> Digest {
        let literal = if let Part::Literal(literal) = self { Some(literal) } else { None };
        let members: Vec<Digest> = self.members().iter().map(|&member| digests[member]).collect();
        Digest::of(&(self.head(), literal, members))
    }
}

impl Program {
    /// Something for each part, made from what has been made for the earlier ones.
    pub fn fold<T>(&self, mut make: impl FnMut(&Part, &Table<PartId, T>) -> T) -> Table<PartId, T> {
        let mut made = Table::default();
        for part in self.parts.values() {
            made.push(make(part, &made));
        }
        made
    }

    pub fn digests(&self) -> Table<PartId, Digest> {
        self.fold(Part::digest)
    }

    /// The value of each part, passed through `finish`.
    pub fn values(&self, signature: &Signature, finish: fn(Value) -> Value) -> Table<PartId, Value> {
        self.fold(|part, values: &Table<PartId, Value>| {
            finish(match part {
                Part::Literal(literal) => Value::from_literal(literal),
                Part::Node(head, members) => {
                    let members = members.iter().map(|&member| values[member].clone());
                    Value::constant(*head).with_members(signature, members)
                }
            })
        })
    }
}

impl Interner {
    pub fn len(&self) -> usize {
        self.program.parts.len()
    }

    pub fn digest(&self, part: PartId) -> Digest {
        self.digests[part]
    }

    /// The part for `value`, unless it has more than `limit` words, or holds what no part can stand for.
    pub fn intern(&mut self, signature: &Signature, value: &Value, limit: usize) -> Option<PartId> {
        let (mut done, mut pending) = (FxHashMap::<u64, PartId>::default(), vec![(value, false)]);
        let most = self.effort + limit;
        while let Some((value, has_members)) = pending.pop() {
            if done.contains_key(&value.raw()) {
                continue;
            }
            if has_members {
                let members = || value.members().map(|member| done[&member.raw()]).collect();
                let part = value
                    .to_literal(signature)
                    .map_or_else(|| Part::Node(value.head(), members()), Part::Literal);
                // A literal cannot say that a string is a buffer.
                if part.head() != value.head() {
                    return None;
                }
                done.insert(value.raw(), self.add(part));
                continue;
            }
            let before = pending.len();
            pending.push((value, true));
            pending.extend(value.members().take(limit).map(|member| (member, false)));
            let bytes = value.as_bytes().or_else(|| value.as_str().map(str::as_bytes));
            self.effort += pending.len() - before + bytes.map_or(0, <[u8]>::len) / size_of::<u64>();
            if self.effort > most {
                return None;
            }
        }
        Some(done[&value.raw()])
    }

    fn add(&mut self, part: Part) -> PartId {
        let digest = part.digest(&self.digests);
        *self.ids.entry(digest).or_insert_with(|| {
            self.digests.push(digest);
            self.program.parts.push(part)
        })
    }

    /// The program of just these parts and all that they hold, with the id that each has there.
    pub fn extract(&self, roots: impl Iterator<Item = PartId>) -> (Program, FxHashMap<PartId, PartId>) {
        let parts = &self.program.parts;
        let mut is_wanted: Table<PartId, bool> = parts.ids().map(|_| false).collect();
        roots.for_each(|root| is_wanted[root] = true);
        for (id, part) in parts.iter().rev() {
            if is_wanted[id] {
                part.members().iter().for_each(|&member| is_wanted[member] = true);
            }
        }
        let (mut program, mut ids) = (Program::default(), FxHashMap::default());
        for (id, part) in parts.iter().filter(|(id, _)| is_wanted[*id]) {
            let part = match part {
                Part::Literal(_) => part.clone(),
                Part::Node(head, members) => {
                    Part::Node(*head, members.iter().map(|member| ids[member]).collect())
                }
            };
            ids.insert(id, program.parts.push(part));
        }
        (program, ids)
    }
}
