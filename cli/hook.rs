//! `syntaur-hook`, which hosts start on every tool call.
//!
//! Starting the process costs several times more than judging the call, so it skips Rust's runtime
//! set-up, and `build/hook_linking.rs` spares it the dynamic loader.

#![no_main]
#![expect(unsafe_code, reason = "`main` is exported by name")]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

/// Rust's own `main` would first read /proc/self/maps to install a stack-overflow message.
#[unsafe(no_mangle)]
unsafe extern "C" fn main(count: c_int, values: *const *const c_char) -> c_int {
    // SAFETY: the C runtime passes `count` pointers to strings that live as long as the process.
    let argument =
        |index| OsStr::from_bytes(unsafe { CStr::from_ptr(*values.add(index)) }.to_bytes());
    let args: Vec<_> = (1..usize::try_from(count).unwrap_or(0)).map(argument).collect();
    syntaur_hooks::run(&args).into()
}
