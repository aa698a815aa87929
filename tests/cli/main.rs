//! Tests through the real executables, each in a throwaway home.

mod adapters;
mod audit;
mod boundary;
mod claims;
mod completions;
mod concurrency;
mod create;
mod dashboard;
mod derived;
mod doctor;
mod install;
mod lifecycle;
mod model;
mod old_stores;
mod other_hosts;
mod paths;
mod payloads;
mod reading;
mod records;
mod records_guard;
mod servers;
mod sessions;
mod shell;
mod support;
mod worktrees;
