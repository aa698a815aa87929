//! Git worktrees under `<repository>/.syntaur/worktrees/`, so that agents share no files.

mod create;
pub(crate) mod furnishing;
mod inspection;
pub mod merging;
mod pending;
pub(crate) mod products;
pub mod prune;
mod readiness;
pub mod record;
pub(crate) mod squashes;

pub(crate) use create::{Worktree, prepare, recorded};
pub(crate) use pending::settle_recorded;
pub(crate) use readiness::make_ready;
