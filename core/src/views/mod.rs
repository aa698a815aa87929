//! Everything that only reads.

pub mod activity;
pub mod attention;
pub mod brief;
pub mod search;
pub mod servers;
