//! The memory that a thread's objects come from: one free list for each small size.

use std::alloc::{self, Layout};
use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ptr;

use memmap2::MmapMut;

use super::layout::{ALIGNMENT_SHIFT, PAYLOAD_BITS, SIZE_CLASSES};

const WORD: usize = size_of::<u64>();
/// How many bytes of cells one refill links together.
const RUN: usize = 4 << 10;
const FIRST_CHUNK: usize = 256 << 10;
const LARGEST_CHUNK: usize = 64 << 20;
#[cfg(target_os = "linux")]
const FIRST_HUGE_CHUNK: usize = 4 << 20;

/// One thread's allocator. Its chunks are never given back, so immortal objects outlive the thread.
#[repr(C)]
pub struct Heap {
    /// Indexed by size in words, header included. A free cell's first word is the next cell, or null.
    pub free: [*mut u8; SIZE_CLASSES],
    /// The part of the newest chunk that is in no list yet.
    spare: *mut u8,
    spare_bytes: usize,
    next_chunk_bytes: usize,
    /// The words of objects that have lost their last owner, and wait to be freed.
    pub(super) dying: ManuallyDrop<Vec<u64>>,
    /// Set while a library's container is dropped, so that its items join `dying` instead of recursing.
    pub(super) deferring: bool,
}

thread_local! {
    static HEAP: UnsafeCell<Heap> = const {
        UnsafeCell::new(Heap {
            free: [ptr::null_mut(); SIZE_CLASSES],
            spare: ptr::null_mut(),
            spare_bytes: 0,
            next_chunk_bytes: FIRST_CHUNK,
            dying: ManuallyDrop::new(Vec::new()),
            deferring: false,
        })
    };
}

impl Heap {
    /// This thread's heap. The pointer is valid until the thread ends.
    #[inline]
    pub fn current() -> *mut Heap {
        HEAP.with(UnsafeCell::get)
    }

    /// Room for an object of `words` words, header included.
    #[inline]
    pub fn allocate(words: usize) -> *mut u8 {
        if words < SIZE_CLASSES {
            // SAFETY: only this thread reaches its heap, and every cell in a list starts with a link.
            unsafe {
                let list = &raw mut (*Heap::current()).free[words];
                let cell = *list;
                if !cell.is_null() {
                    *list = cell.cast::<*mut u8>().read();
                    return cell;
                }
            }
        }
        Heap::refill(words)
    }

    /// Gives back an object's memory, without looking at what it holds.
    ///
    /// # Safety
    ///
    /// `object` was allocated with this size on this thread, and is not used again.
    #[inline]
    pub unsafe fn release(object: *mut u8, words: usize) {
        // SAFETY: the caller gives the memory up, and it goes back to where its size says it came from.
        unsafe {
            if words < SIZE_CLASSES {
                let list = &raw mut (*Heap::current()).free[words];
                object.cast::<*mut u8>().write(*list);
                *list = object;
            } else {
                alloc::dealloc(object, large_layout(words));
            }
        }
    }

    /// The slow path of [`Heap::allocate`]: returns one cell, which is in no list, and puts a run of
    /// others on the list of that size.
    #[cold]
    pub fn refill(words: usize) -> *mut u8 {
        if words >= SIZE_CLASSES {
            let layout = large_layout(words);
            // SAFETY: the layout's size is not zero.
            return addressable(unsafe { alloc::alloc(layout) }, layout);
        }
        let size = words.max(1) * WORD;
        let cells = RUN / size;
        // SAFETY: only this thread reaches its heap, and nothing here re-enters it. The run is fresh
        // memory with room for `cells` cells.
        unsafe {
            let heap = &mut *Heap::current();
            let run = heap.carve(cells * size);
            for index in (1..cells).rev() {
                let cell = run.add(index * size);
                cell.cast::<*mut u8>().write(heap.free[words]);
                heap.free[words] = cell;
            }
            run
        }
    }

    fn carve(&mut self, bytes: usize) -> *mut u8 {
        if self.spare_bytes < bytes {
            self.spare = map_chunk(self.next_chunk_bytes);
            self.spare_bytes = self.next_chunk_bytes;
            self.next_chunk_bytes = LARGEST_CHUNK.min(2 * self.next_chunk_bytes);
        }
        let run = self.spare;
        self.spare = run.wrapping_add(bytes);
        self.spare_bytes -= bytes;
        run
    }
}

fn large_layout(words: usize) -> Layout {
    Layout::array::<u64>(words).expect("an object is smaller than the address space")
}

fn map_chunk(bytes: usize) -> *mut u8 {
    let layout = large_layout(bytes / WORD);
    let Ok(chunk) = MmapMut::map_anon(bytes) else { alloc::handle_alloc_error(layout) };
    #[cfg(target_os = "linux")]
    if bytes >= FIRST_HUGE_CHUNK {
        // A kernel without huge pages refuses, and the chunk works all the same.
        chunk.advise(memmap2::Advice::HugePage).ok();
    }
    addressable(ManuallyDrop::new(chunk).as_mut_ptr(), layout)
}

/// Memory whose address does not fit a payload is as good as none.
fn addressable(memory: *mut u8, layout: Layout) -> *mut u8 {
    if memory.is_null() || (memory as usize + layout.size()) >> (PAYLOAD_BITS + ALIGNMENT_SHIFT) != 0 {
        alloc::handle_alloc_error(layout);
    }
    memory
}
