//! Positions of characters in a string. One that is not ASCII ends in an index, which gives the number of
//! characters before each block of its bytes.

use super::Value;

/// The bytes for each entry of the index.
pub(super) const BLOCK: usize = 64;

fn starts_character(byte: u8) -> bool {
    byte.leading_ones() != 1
}

fn count(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| starts_character(byte)).count()
}

/// The entries that the index of `bytes` has after the one for the block `known`, which is `before`.
pub(super) fn entries_after(bytes: &[u8], known: usize, before: u32) -> impl Iterator<Item = u32> {
    bytes[known * BLOCK..].chunks_exact(BLOCK).scan(before, |before, block| {
        *before += count(block) as u32;
        Some(*before)
    })
}

impl Value {
    /// How many characters of a string start before an offset in its bytes.
    pub fn characters_before(&self, offset: usize) -> usize {
        match self.character_index().get(offset / BLOCK) {
            Some(&before) => before as usize + count(&self.buffer()[offset - offset % BLOCK..offset]),
            None => offset,
        }
    }

    /// The offset in a string's bytes of the character at `position`, which may be just past the last.
    pub fn character_offset(&self, position: usize) -> Option<usize> {
        let (index, bytes) = (self.character_index(), self.buffer());
        let Some(block) = index.partition_point(|&before| before as usize <= position).checked_sub(1) else {
            return (position <= bytes.len()).then_some(position);
        };
        let starts = (block * BLOCK..bytes.len()).filter(|&offset| starts_character(bytes[offset]));
        starts.chain([bytes.len()]).nth(position - index[block] as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_right_as_a_string_grows() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut value, mut text) = (Value::string(&"a".repeat(100)), "a".repeat(100));
        for round in 0..60 {
            let _shared = (round % 3 == 0).then(|| value.clone());
            let piece = ["x", "é", "→", "🪁"][random.usize(..4)].repeat(random.usize(..40));
            value.push_str(&piece);
            text += &piece;
            let offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
            for (position, offset) in offsets.enumerate() {
                assert_eq!(
                    (value.characters_before(offset), value.character_offset(position)),
                    (position, Some(offset))
                );
            }
            assert_eq!(value.character_offset(text.chars().count() + 1), None);
        }
    }
}
