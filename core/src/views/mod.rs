//! Everything that only reads.

pub mod activity;
pub mod attention;
mod branches;
pub mod brief;
pub mod diff;
pub mod evidence;
pub mod projects;
pub mod search;
pub mod servers;
pub mod sessions;
pub mod spending;
