//! The Syntaur protocol. Every rule lives here once; the CLI, the hook and the dashboard only call
//! it.
//!
//! The modules are layers. Each imports only those that come before it in this list:
//! [`error`], [`sys`], [`format`], [`hosts`], [`model`], [`policy`], [`store`], [`ops`], [`views`].

pub mod error;
pub mod format;
pub mod hosts;
pub mod model;
pub mod ops;
pub mod policy;
pub mod store;
pub mod sys;
pub mod views;

pub use error::{Error, Result};

/// The name of the store in the home directory, and of Syntaur's folder in a project.
pub const PROJECT_DIR: &str = ".syntaur";
