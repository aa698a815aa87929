//! Host sessions: who is calling, whether they are still there, and what they did.

mod actor;
pub mod journal;
mod marks;
mod presence;
mod starts;
pub mod table;

pub use actor::Actor;
pub use presence::{Liveness, Presence, Session};
pub(super) use starts::Starts;
