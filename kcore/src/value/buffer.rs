//! Strings and byte strings, which are changed and extended in place when unique.

use std::mem::ManuallyDrop;
use std::{ptr, slice};

use super::Value;
use super::characters::{self, BLOCK};
use super::layout::{self, Kind};
use crate::SymbolId;

const WORD: usize = size_of::<u64>();

/// The most room that padding leaves beyond what it needs. What is padded once is likely to be padded again.
const PADDING_ROOM: usize = 512;

/// The first word of a buffer. The bytes follow it, and then the index of a string that is not ASCII.
#[repr(C)]
#[derive(Clone, Copy)]
struct Extent {
    used: u32,
    /// A whole number of words.
    available: u32,
}

/// The number of words after the header of a buffer with room for `available` bytes.
#[inline]
fn words(kind: Option<Kind>, available: usize) -> usize {
    let index = if kind == Some(Kind::Unicode) { (available / BLOCK + 1) * size_of::<u32>() } else { 0 };
    1 + available / WORD + index.div_ceil(WORD)
}

impl Value {
    /// # Panics
    ///
    /// If the text takes 4 GiB or more.
    pub fn string(text: &str) -> Value {
        Value::string_with_head(SymbolId::STRING, text)
    }

    /// A string of another sort than `String`, such as a string buffer.
    pub fn string_with_head(head: SymbolId, text: &str) -> Value {
        let kind = if text.is_ascii() { Kind::Ascii } else { Kind::Unicode };
        Value::new_buffer(head, kind, text.as_bytes(), text.len())
    }

    /// # Panics
    ///
    /// If there are 4 GiB or more of them.
    #[inline]
    pub fn bytes(bytes: &[u8]) -> Value {
        Value::new_buffer(SymbolId::BYTES, Kind::Bytes, bytes, bytes.len())
    }

    /// A byte string of `length` equal bytes, with the same limit as [`Value::bytes`].
    pub fn repeated_byte(byte: u8, length: usize) -> Value {
        let mut bytes = Value::new_buffer(SymbolId::BYTES, Kind::Bytes, &[], length);
        bytes.pad_bytes(length, byte);
        bytes
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        // SAFETY: buffers of these kinds are made from, and extended by, whole strings only.
        matches!(self.kind()?, Kind::Ascii | Kind::Unicode)
            .then(|| unsafe { str::from_utf8_unchecked(self.buffer()) })
    }

    /// Whether this is a string in which positions of characters are positions of bytes.
    #[inline]
    fn is_ascii(&self) -> bool {
        self.kind() == Some(Kind::Ascii)
    }

    #[inline]
    pub fn as_bytes(&self) -> Option<&[u8]> {
        (self.kind()? == Kind::Bytes).then(|| self.buffer())
    }

    /// The bytes of a byte string, which is first copied if it is shared.
    #[inline]
    pub fn as_bytes_mut(&mut self) -> Option<&mut [u8]> {
        let used = self.as_bytes()?.len();
        self.reserve(Kind::Bytes, used, 0);
        // SAFETY: the used bytes follow the extent, and nothing else reaches a unique buffer.
        Some(unsafe { slice::from_raw_parts_mut(self.body::<Extent>().add(1).cast(), used) })
    }

    /// Appends to a string. Any other value is left alone.
    pub fn push_str(&mut self, text: &str) {
        if let Some(used) = self.as_str().map(str::len) {
            let kind = if self.is_ascii() && text.is_ascii() { Kind::Ascii } else { Kind::Unicode };
            self.extend_buffer(kind, used + text.len(), |added| added.copy_from_slice(text.as_bytes()));
        }
    }

    /// Appends to a byte string. Any other value is left alone.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        if let Some(used) = self.as_bytes().map(<[u8]>::len) {
            self.extend_buffer(Kind::Bytes, used + bytes.len(), |added| added.copy_from_slice(bytes));
        }
    }

    /// Extends a byte string to at least `length` bytes. Any other value is left alone.
    pub fn pad_bytes(&mut self, length: usize, byte: u8) {
        if self.as_bytes().is_some_and(|bytes| bytes.len() < length) {
            self.reserve(Kind::Bytes, length, PADDING_ROOM.min(3 * length));
            self.extend_buffer(Kind::Bytes, length, |added| {
                if byte != 0 {
                    added.fill(byte);
                }
            });
        }
    }

    #[inline(always)]
    fn new_buffer(head: SymbolId, kind: Kind, content: &[u8], room: usize) -> Value {
        let available = room.max(content.len()).next_multiple_of(WORD);
        let extent = Extent {
            used: content.len() as u32,
            available: available.try_into().expect("a buffer is smaller than 4 GiB"),
        };
        // SAFETY: the object has room for the extent, for `available` bytes and for any index. The used bytes are
        // written, and then the object is still unique.
        unsafe {
            let (value, place) =
                Value::allocate::<Extent>(head, layout::shape(kind, 0), 1 + words(Some(kind), available));
            place.write(extent);
            ptr::copy_nonoverlapping(content.as_ptr(), place.add(1).cast(), content.len());
            value.extend_index(0);
            ManuallyDrop::into_inner(value)
        }
    }

    #[inline]
    fn extent(&self) -> Extent {
        if !self.kind().is_some_and(Kind::holds_bytes) {
            return Extent { used: 0, available: 0 };
        }
        // SAFETY: an object that holds bytes starts with its extent.
        unsafe { self.body::<Extent>().read() }
    }

    /// The number of words after a buffer's header.
    #[inline]
    pub(super) fn buffer_length(&self) -> usize {
        words(self.kind(), self.extent().available as usize)
    }

    fn index_start(&self) -> *mut u32 {
        self.body::<Extent>().wrapping_add(1 + self.extent().available as usize / WORD).cast()
    }

    /// The number of characters before each block that starts within the string, or at its end. It is empty
    /// unless this is a string that is not ASCII.
    #[inline]
    pub(super) fn character_index(&self) -> &[u32] {
        if self.kind() != Some(Kind::Unicode) {
            return &[];
        }
        // SAFETY: such a string has an index, which is brought up to date whenever it is made or grows.
        unsafe { slice::from_raw_parts(self.index_start(), self.extent().used as usize / BLOCK + 1) }
    }

    /// Brings the index up to date, if there is one.
    ///
    /// # Safety
    ///
    /// The buffer must be unique, and its index right for its first `known` bytes.
    #[inline]
    unsafe fn extend_index(&self, known: usize) {
        if self.kind() == Some(Kind::Unicode) {
            let (index, block) = (self.index_start(), known / BLOCK);
            // SAFETY: there is room for an entry for each block of the available bytes, and for one more.
            unsafe {
                index.write(0);
                for (ahead, entry) in
                    characters::entries_after(self.buffer(), block, index.add(block).read()).enumerate()
                {
                    index.add(block + 1 + ahead).write(entry);
                }
            }
        }
    }

    /// The bytes of a string or byte string. Anything else has none.
    #[inline]
    pub(super) fn buffer(&self) -> &[u8] {
        let start = self.body::<Extent>().wrapping_add(1).cast();
        // SAFETY: the used bytes follow the extent, and `self` keeps them alive. Without an extent the slice
        // is empty, and its address is still not null.
        unsafe { slice::from_raw_parts(start, self.extent().used as usize) }
    }

    /// Makes this buffer a unique one of `kind` with room for `length` bytes, and for `more` if it has to move.
    #[inline]
    fn reserve(&mut self, kind: Kind, length: usize, more: usize) {
        if !self.is_unique() || length > self.extent().available as usize || self.kind() != Some(kind) {
            self.relocate(kind, length, more);
        }
    }

    #[inline(never)]
    fn relocate(&mut self, kind: Kind, length: usize, more: usize) {
        // Only a buffer that could have grown in place is likely to grow much.
        let doubled = if self.is_unique() { 2 * self.extent().used as usize } else { 0 };
        let room = length.max(doubled.max(length + more).min(u32::MAX as usize - WORD));
        *self = Value::new_buffer(self.head(), kind, self.buffer(), room);
    }

    /// Makes this buffer a unique one of `kind` with `length` bytes, of which `fill` sets the new ones from zero.
    #[inline]
    fn extend_buffer(&mut self, kind: Kind, length: usize, fill: impl FnOnce(&mut [u8])) {
        let used = self.extent().used as usize;
        self.reserve(kind, length, 0);
        // SAFETY: the buffer is unique and has room for `length` bytes. The new ones are zeroed before a
        // slice covers them.
        unsafe {
            let extent = self.body::<Extent>();
            let start = extent.add(1).cast::<u8>();
            start.add(used).write_bytes(0, length.strict_sub(used));
            fill(slice::from_raw_parts_mut(start.add(used), length - used));
            (*extent).used = length as u32;
            self.extend_index(used);
        }
    }
}
