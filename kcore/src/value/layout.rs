//! The numbers that say where things are in a value's word and in a heap object. Generated code inlines
//! them, so a change here is a change to the backend.
//!
//! ```text
//! small integer   | n: 63                         | 0 |
//! anything else   | payload: 44 | head: 17 | tag: 3   |
//! heap object     { count: u32, shape: u32 } word ...      shape = length << 8 | kind
//! ```

use crate::SymbolId;

pub const SMALL_INT_MIN: i64 = i64::MIN >> 1;
pub const SMALL_INT_MAX: i64 = i64::MAX >> 1;

pub const TAG_MASK: u64 = 0b111;
/// Equal to another value only if the words are equal.
pub const TAG_IMMEDIATE: u64 = 0b001;
/// No value has this tag. A backend may use it for words of its own.
pub const TAG_RESERVED: u64 = 0b011;
/// Points to an object that is never counted, changed or freed through this word.
pub const TAG_IMMORTAL: u64 = 0b101;
/// Points to an object, and owns one of its counts.
pub const TAG_COUNTED: u64 = 0b111;

pub const HEAD_SHIFT: u32 = 3;
pub const HEAD_BITS: u32 = 17;
/// A pointer's payload is its address shifted right by [`ALIGNMENT_SHIFT`].
pub const PAYLOAD_SHIFT: u32 = HEAD_SHIFT + HEAD_BITS;
pub const PAYLOAD_BITS: u32 = u64::BITS - PAYLOAD_SHIFT;
pub const ALIGNMENT_SHIFT: u32 = 3;

/// A machine integer up to this wide is an immediate whose payload is its bits.
pub const IMMEDIATE_MINT_WIDTH: u32 = PAYLOAD_BITS;

/// Offsets in bytes from the address of an object.
pub const COUNT_OFFSET: usize = 0;
pub const SHAPE_OFFSET: usize = 4;
pub const FIELDS_OFFSET: usize = 8;
pub const LENGTH_SHIFT: u32 = 8;
/// In an object of the kind `Bytes`, `Ascii` or `Unicode`: its number of bytes, as a `u32`.
pub const BYTE_COUNT_OFFSET: usize = 8;
/// In an object of the kind `Bytes`, `Ascii` or `Unicode`: its first byte.
pub const BYTES_OFFSET: usize = 16;

/// An object with fewer words than this, header included, comes from the free list of its size.
pub const SIZE_CLASSES: usize = 36;

/// A map or set of at most this many entries is one leaf.
pub const LEAF_ENTRIES: usize = 8;

/// What the words after an object's header are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Kind {
    /// The arguments of a constructor.
    Node = 0,
    /// Keys and values in turn, ordered by the hashes of the keys. In a set, every value is the integer 0.
    /// Under a branch, one more word may follow, with a few bits of each hash.
    MapLeaf,
    /// The number of entries as a small integer, then one map for each digit of a hash.
    MapBranch,
    /// The bounds of the items as a small integer, then the items, with zeros around them.
    FlatList,
    /// A persistent vector.
    LongList,
    /// The limbs of a machine integer, least significant first.
    MInt,
    /// An integer outside the small range.
    BigInt,
    Float,
    /// Counts of bytes used and of bytes available, then the bytes. The length in the shape is not used.
    Bytes,
    /// A string in which every character is one byte, laid out like `Bytes`.
    Ascii,
    /// Any other string, in UTF-8, laid out like `Bytes`.
    Unicode,
}

impl Kind {
    /// Whether every word after the header is a value.
    #[inline]
    pub(super) const fn holds_values(self) -> bool {
        self as u8 <= Kind::FlatList as u8
    }

    #[inline]
    pub(super) const fn holds_bytes(self) -> bool {
        self as u8 >= Kind::Bytes as u8
    }
}

/// The second half of the header of an object with `length` words after the header.
#[inline]
pub const fn shape(kind: Kind, length: usize) -> u32 {
    (length as u32) << LENGTH_SHIFT | kind as u32
}

#[inline]
pub const fn word(tag: u64, head: SymbolId, payload: u64) -> u64 {
    payload << PAYLOAD_SHIFT | (head.0 as u64 & ((1 << HEAD_BITS) - 1)) << HEAD_SHIFT | tag
}

const _: () = assert!(SymbolId::LIMIT == 1 << HEAD_BITS);
