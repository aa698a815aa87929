//! Taking, widening and ending claims.
//!
//! Records and mirrors change under the claims lock, which is taken after any mission's lock.

mod admission;
pub mod allowance;
mod arrival;
mod ending;
mod grab;
mod moving;
mod next;
pub mod succession;
mod taking_over;
mod workspace;

pub use arrival::{
    Arrival, RESERVATION, Start, arrive, depart, left_by_predecessor, name_assignee,
};
pub use ending::{Remnant, release, release_as_shown, release_remnant};
pub(crate) use ending::{end, end_if_finished, stage_lingering};
pub use grab::{GrabRequest, Grabbed, check_grab, grab};
pub(crate) use moving::follow_move;
pub use next::{first_ready, grab_next};
pub use taking_over::take_over;
pub use workspace::{Resumption, starting_folder};
