//! The allocator, whose first memory is in small pages. A short run touches a little of each of many huge pages, and
//! would wait for the system to clear them all.

use std::ffi::{c_int, c_void};

const SMALL_PAGES: usize = 32 << 20;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The standard library allocates before `main`, so the loader calls this.
#[used]
#[unsafe(link_section = ".init_array")]
static RESERVE: extern "C" fn() = reserve;

unsafe extern "C" {
    fn mi_reserve_os_memory_ex(
        size: usize,
        commit: bool,
        allow_large: bool,
        exclusive: bool,
        arena: *mut c_void,
    ) -> c_int;
}

extern "C" fn reserve() {
    // SAFETY: the arena's name need not be asked for. If this fails, mimalloc reserves memory as it would have.
    unsafe { mi_reserve_os_memory_ex(SMALL_PAGES, true, false, false, std::ptr::null_mut()) };
}
