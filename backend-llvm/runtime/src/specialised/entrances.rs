//! The table in which generated code finds the specialised function for a site, by the very words that it has.

/// The table has two to this power of entries.
pub const ENTRANCE_BITS: u32 = 12;
/// An entry is the word of a subject, that of a counter, and an address.
pub const ENTRANCE_WORDS: usize = 3;
/// An entry's index is the top bits of its subject times this, plus its counter.
pub const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// It takes no memory until it has an entry. Whoever adds one keeps its subject alive, so that no other value gets that word.
#[derive(Default)]
pub(super) struct Entrances(Vec<[u64; ENTRANCE_WORDS]>);

impl Entrances {
    pub fn add(&mut self, subject: u64, counter: u64, address: usize) {
        self.0.resize(1 << ENTRANCE_BITS, [0; ENTRANCE_WORDS]);
        let index = (subject.wrapping_mul(SPREAD) >> (u64::BITS - ENTRANCE_BITS)).wrapping_add(counter >> 1);
        self.0[index as usize % (1 << ENTRANCE_BITS)] = [subject, counter, address as u64];
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Null while it is empty.
    pub fn address(&self) -> u64 {
        if self.0.is_empty() { 0 } else { self.0.as_ptr() as u64 }
    }
}
