//! What the work is: states and their moves, assignments, missions and their records.
//!
//! Nothing here touches the disk. The store reads the files, and these modules make sense of them.

pub mod assignment;
pub mod dependencies;
pub mod event;
pub mod layout;
pub mod lifecycle;
pub mod mission;
pub mod mission_plan;
pub mod records;
pub mod status;
pub mod templates;
pub mod verdict;
