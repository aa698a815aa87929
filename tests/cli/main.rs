//! Tests through the real executables, each in a throwaway home.

mod boundary;
mod claims;
mod concurrency;
mod create;
mod derived;
mod install;
mod lifecycle;
mod model;
mod old_stores;
mod paths;
mod payloads;
mod reading;
mod records;
mod sessions;
mod support;
mod worktrees;
