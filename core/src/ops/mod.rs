//! Everything that changes something. An op returns data, and the CLI, the hook or the dashboard
//! words it.

pub mod authority;
pub mod checks;
pub mod claims;
pub mod create;
pub mod editing;
pub mod fields;
pub mod hand_edits;
pub mod lifecycle;
pub mod merge;
pub mod notify;
pub mod overlap;
pub mod playbooks;
pub mod records;
pub mod recovery;
pub mod relocation;
pub mod remarks;
pub mod renaming;
pub mod review;
pub mod runs;
pub mod servers;
pub mod sessions;
pub mod shown;
pub mod snapshots;
pub mod worktrees;
