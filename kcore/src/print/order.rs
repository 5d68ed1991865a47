//! The order in which the elements of a map or set are printed: by their text, with numbers by value.

use std::cmp::Ordering;

use super::page::Line;
use super::pretty;
use super::tree::{Node, Trees};

/// Only this many characters decide, so that nested collections still print in linear time. Elements
/// that start alike for longer keep their stored order, which depends only on the collection.
const DECIDING: usize = 100;

pub fn sort<'n>(trees: &'n Trees, elements: &mut [Node<'n>]) {
    if elements.len() > 1 {
        elements.sort_by_cached_key(|node| Natural(pretty::line(trees, node.clone(), Line::key(DECIDING))));
    }
}

#[derive(PartialEq, Eq)]
struct Natural(String);

impl Natural {
    /// Numbers go before other characters, and shorter numbers before longer ones.
    fn chunks(&self) -> impl Iterator<Item = (bool, usize, &[u8])> {
        let chunks = self.0.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        chunks.map(|chunk| (!chunk[0].is_ascii_digit(), chunk.len(), chunk))
    }
}

impl Ord for Natural {
    fn cmp(&self, other: &Natural) -> Ordering {
        self.chunks().cmp(other.chunks())
    }
}

impl PartialOrd for Natural {
    fn partial_cmp(&self, other: &Natural) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
