//! Claims: what ties an assignment to a workspace and a holder.
//!
//! The record under `state/claims/` is the truth. Each session has an index of the records that it
//! took, so the hook finds them without a search, and the workspace's context.json mirrors one.
//! Records and mirrors change under the claims lock, which is taken after any mission's lock.

mod admission;
pub mod allowance;
mod arrival;
mod binding;
pub mod context;
mod current;
mod ending;
mod grab;
mod hold;
mod index;
mod moving;
mod record;
mod workspace;

pub use arrival::{Arrival, RESERVATION, Start, arrive, depart, name_assignee};
pub use binding::{Binding, Locator};
pub use current::{current, current_mission};
pub(crate) use ending::{end, end_if_finished};
pub use ending::{release, remove_damaged_context};
pub use grab::{GrabRequest, Grabbed, check_grab, grab, grab_next};
pub(crate) use hold::stage_restart;
pub use hold::{Hold, Roster};
pub(crate) use moving::follow_move;
pub use record::{Claim, Standing};
pub use workspace::flags_to_resume;
pub(crate) use workspace::recorded_path;
