//! Taking, widening and ending claims.
//!
//! Records and mirrors change under the claims lock, which is taken after any mission's lock.

mod admission;
pub mod allowance;
mod arrival;
mod ending;
mod grab;
mod moving;
mod workspace;

pub use arrival::{Arrival, RESERVATION, Start, arrive, depart, name_assignee};
pub(crate) use ending::{end, end_if_finished};
pub use ending::{release, remove_damaged_context};
pub use grab::{GrabRequest, Grabbed, check_grab, grab, grab_next};
pub(crate) use moving::follow_move;
pub use workspace::Resumption;
