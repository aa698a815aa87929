//! Git worktrees under `<repository>/.syntaur/worktrees/`, so that agents share no files.

mod create;
mod inspection;
pub mod merging;
mod pending;
pub mod prune;

pub(crate) use create::{Worktree, prepare, recorded};
pub(crate) use pending::settle_recorded;
