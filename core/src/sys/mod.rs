//! The operating system and git: files, paths, time, and the one way to run a program.

pub mod env;
pub mod files;
pub mod git;
pub mod paths;
pub mod platform;
pub mod process;
pub mod time;
