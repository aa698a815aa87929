//! The Syntaur protocol. Every rule lives here once; the CLI and the hook only call it.

pub mod adapters;
pub mod assignment;
pub mod attention;
pub mod brief;
pub mod changes;
pub mod checks;
pub mod claims;
pub mod config;
pub mod create;
pub mod dependencies;
pub mod derived;
pub mod document;
pub mod editing;
pub mod env;
pub mod error;
pub mod files;
pub mod git;
pub mod instructions;
pub mod inventory;
pub mod layout;
pub mod lifecycle;
pub mod mission;
pub mod names;
pub mod notify;
pub mod paths;
pub mod platform;
pub mod playbooks;
pub mod policy;
pub mod process;
mod queue;
pub mod records;
pub mod relocation;
pub mod search;
pub mod secrets;
pub mod servers;
pub mod sessions;
pub mod settings;
pub mod state;
pub mod status;
pub mod store;
pub mod time;
pub mod tokens;
pub mod usage;
pub mod worktrees;
mod writing;

pub use error::{Error, Result};

/// The name of the store in the home directory, and of Syntaur's folder in a project.
pub const PROJECT_DIR: &str = ".syntaur";
