//! Loads Z3, and runs LLVM's static constructors, when each is first called. `build.rs` arranges the link for it.

use std::arch::global_asm;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Once;

unsafe extern "C" {
    static llvm_constructors_start: extern "C" fn();
    static llvm_constructors_end: extern "C" fn();
    fn __real_LLVMContextCreate() -> *mut c_void;
}

/// Stands in for `LLVMContextCreate`, with which every use of LLVM starts.
#[unsafe(no_mangle)]
extern "C" fn __wrap_LLVMContextCreate() -> *mut c_void {
    static CONSTRUCTED: Once = Once::new();
    // SAFETY: the linker puts the two symbols around the list of constructors, and each runs once, in order.
    unsafe {
        CONSTRUCTED.call_once(|| {
            let (start, end) = (&raw const llvm_constructors_start, &raw const llvm_constructors_end);
            let count = (end.addr() - start.addr()) / size_of::<extern "C" fn()>();
            (0..count).for_each(|index| start.wrapping_add(index).read_volatile()());
        });
        __real_LLVMContextCreate()
    }
}

// Each function of Z3 is a stub that jumps to the address in its slot. While that is null, it goes by way of
// `.Lbind`, which keeps the registers that hold arguments. No function of Z3 takes more than two floats.
global_asm!(
    ".text",
    concat!(".irp name,", env!("Z3_FUNCTIONS")),
    r#"
        .lcomm .Lslot_\name, 8
        .section .rodata.z3, "a"
    .Lname_\name:
        .asciz "\name"
        .text
        .globl \name
        .hidden \name
    \name:
        mov r11, [rip + .Lslot_\name]
        test r11, r11
        jz 2f
        jmp r11
    2:  lea r10, [rip + .Lname_\name]
        lea r11, [rip + .Lslot_\name]
        jmp .Lbind
    .endr

    .Lbind:
    .irp register, rdi, rsi, rdx, rcx, r8, r9, r11
        push \register
    .endr
        sub rsp, 16
        movsd [rsp], xmm0
        movsd [rsp + 8], xmm1
        mov rdi, r10
        call {find}
        movsd xmm0, [rsp]
        movsd xmm1, [rsp + 8]
        add rsp, 16
    .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
        pop \register
    .endr
        mov [r11], rax
        jmp rax
    "#,
    find = sym kite_find_in_z3,
);

/// The address of one of Z3's functions. Without it the process ends, as the system's loader would have had it.
///
/// # Safety
///
/// `name` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn kite_find_in_z3(name: *const c_char) -> *mut c_void {
    const LIBRARY: &str = concat!(env!("Z3_LIBRARY"), "\0");
    // SAFETY: both names are C strings, and so is the loader's account of a failure. It loads a library only once.
    unsafe {
        let library = libc::dlopen(LIBRARY.as_ptr().cast(), libc::RTLD_LAZY);
        let function = if library.is_null() { library } else { libc::dlsym(library, name) };
        if function.is_null() {
            eprintln!("error: cannot load Z3: {}", CStr::from_ptr(libc::dlerror()).to_string_lossy());
            libc::_exit(127);
        }
        function
    }
}
