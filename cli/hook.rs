//! `syntaur-hook`, which hosts start on every tool call.
//!
//! Starting the process costs several times more than judging the call, so this file is about
//! starting: no runtime set-up, and no shared library but libc.

#![no_main]
#![expect(unsafe_code, reason = "`main` and `log` are exported by name")]

use std::ffi::{CStr, c_char, c_int};

/// Rust's own `main` would first read /proc/self/maps to install a stack-overflow message.
#[unsafe(no_mangle)]
unsafe extern "C" fn main(count: c_int, values: *const *const c_char) -> c_int {
    // SAFETY: the C runtime passes `count` pointers to strings that live as long as the process.
    let argument = |index| unsafe { CStr::from_ptr(*values.add(index)) }.to_string_lossy();
    let args: Vec<_> = (1..usize::try_from(count).unwrap_or(0)).map(argument).collect();
    syntaur_hooks::run(&args).into()
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
mod only_libc {
    // The unwinder, which would otherwise come from libgcc_s.so.
    #[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
    unsafe extern "C" {}

    /// SQLite's full-text search asks for this one function of libm.so.
    #[unsafe(no_mangle)]
    extern "C" fn log(value: f64) -> f64 {
        libm::log(value)
    }
}
