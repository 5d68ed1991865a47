//! A Merkle Patricia trie that remembers its hashes, so that a new root costs as much as what changed.

use std::mem;

use alloy_primitives::{B256, keccak256};
use alloy_trie::nodes::{BranchNodeRef, ExtensionNodeRef, LeafNodeRef, RlpNode};
use alloy_trie::{EMPTY_ROOT_HASH, Nibbles, TrieMask};

/// Its keys are hashes, so it is at most 64 deep. Extension nodes are made only while hashing: here a shared
/// prefix is a chain of branches with one child each.
#[derive(Default)]
pub enum Trie {
    #[default]
    Empty,
    Leaf(Box<Leaf>),
    /// It has at least two leaves below it.
    Branch(Box<Branch>),
}

pub struct Leaf {
    key: B256,
    value: Vec<u8>,
    encoded: Option<RlpNode>,
}

#[derive(Default)]
pub struct Branch {
    children: [Trie; 16],
    encoded: Option<RlpNode>,
}

fn nibble(key: &B256, depth: usize) -> usize {
    usize::from(if depth.is_multiple_of(2) { key[depth / 2] >> 4 } else { key[depth / 2] & 15 })
}

impl Trie {
    /// `None` removes the key.
    pub fn set(&mut self, key: B256, value: Option<Vec<u8>>) {
        self.set_below(0, key, value);
    }

    pub fn root(&mut self) -> B256 {
        let Some(node) = self.encoded(0, &mut Vec::new()) else { return EMPTY_ROOT_HASH };
        node.as_hash().unwrap_or_else(|| keccak256(node.as_slice()))
    }

    fn set_below(&mut self, depth: usize, key: B256, value: Option<Vec<u8>>) {
        let mut branch = match mem::take(self) {
            Trie::Branch(branch) => branch,
            Trie::Leaf(mut other) if other.key != key => {
                let (mut branch, index) = (Box::<Branch>::default(), nibble(&other.key, depth));
                other.encoded = None;
                branch.children[index] = Trie::Leaf(other);
                branch
            }
            Trie::Leaf(_) | Trie::Empty => {
                *self = value
                    .map_or(Trie::Empty, |value| Trie::Leaf(Box::new(Leaf { key, value, encoded: None })));
                return;
            }
        };
        branch.encoded = None;
        branch.children[nibble(&key, depth)].set_below(depth + 1, key, value);
        *self = match branch.only_child().map(|index| &mut branch.children[index]) {
            Some(Trie::Leaf(leaf)) => {
                Trie::Leaf(Box::new(Leaf { key: leaf.key, value: mem::take(&mut leaf.value), encoded: None }))
            }
            _ => Trie::Branch(branch),
        };
    }

    /// How the parent of a node at this depth refers to it.
    fn encoded(&mut self, depth: usize, buffer: &mut Vec<u8>) -> Option<RlpNode> {
        match self {
            Trie::Empty => None,
            Trie::Leaf(leaf) => {
                let Leaf { key, value, encoded } = &mut **leaf;
                let encode = || {
                    buffer.clear();
                    LeafNodeRef::new(&Nibbles::unpack(key).slice(depth..), value).rlp(buffer)
                };
                Some(encoded.get_or_insert_with(encode).clone())
            }
            Trie::Branch(branch) => {
                if branch.encoded.is_none() {
                    branch.encoded = match branch.only_child() {
                        Some(_) => self::extension(branch, depth, Nibbles::new(), buffer),
                        None => Some(branch.encode(depth, buffer)),
                    };
                }
                branch.encoded.clone()
            }
        }
    }
}

/// Follows a chain of branches with one child each, after `path`, to the first that has more.
fn extension(branch: &mut Branch, depth: usize, mut path: Nibbles, buffer: &mut Vec<u8>) -> Option<RlpNode> {
    let index = branch.only_child()?;
    path.push(index as u8);
    match &mut branch.children[index] {
        Trie::Branch(next) if next.only_child().is_some() => extension(next, depth + 1, path, buffer),
        end => {
            let child = end.encoded(depth + 1, buffer)?;
            buffer.clear();
            Some(ExtensionNodeRef::new(&path, &child).rlp(buffer))
        }
    }
}

impl Branch {
    fn only_child(&self) -> Option<usize> {
        let mut filled = (0..16).filter(|&index| !matches!(self.children[index], Trie::Empty));
        filled.next().filter(|_| filled.next().is_none())
    }

    fn encode(&mut self, depth: usize, buffer: &mut Vec<u8>) -> RlpNode {
        let (mut children, mut mask) = (Vec::with_capacity(16), TrieMask::default());
        for (index, child) in (0..).zip(&mut self.children) {
            if let Some(child) = child.encoded(depth + 1, buffer) {
                children.push(child);
                mask.set_bit(index);
            }
        }
        buffer.clear();
        BranchNodeRef::new(&children, mask).rlp(buffer)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use alloy_trie::HashBuilder;

    use super::*;

    #[test]
    fn every_root_is_that_of_a_trie_built_afresh() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut trie, mut entries) = (Trie::default(), BTreeMap::new());
            for _ in 0..150 {
                // Few keys, with long shared prefixes, and values short enough to lie inside their parents.
                let mut key = B256::ZERO;
                key[[0, 1, 31][random.usize(..3)]] = [0, 1, 2, 16, 17, 255][random.usize(..6)];
                let value = random.bool().then(|| vec![random.u8(..); random.usize(1..40)]);
                trie.set(key, value.clone());
                match value {
                    Some(value) => entries.insert(key, value),
                    None => entries.remove(&key),
                };
                if random.bool() {
                    let mut builder = HashBuilder::default();
                    entries.iter().for_each(|(key, value)| builder.add_leaf(Nibbles::unpack(key), value));
                    assert_eq!(trie.root(), builder.root(), "seed {seed}");
                }
            }
        }
    }
}
