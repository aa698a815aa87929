//! Claims: what ties an assignment to a workspace and a holder.
//!
//! The record under `state/claims/` is the truth. Each session has an index of the records that it
//! took or inherited, so the hook finds them without a search, and the workspace's context.json
//! mirrors one.

mod binding;
pub mod context;
mod conversation;
mod current;
mod hold;
mod index;
mod places;
pub(crate) mod record;
mod stranded;

pub use binding::{Binding, Locator};
pub use current::{current, current_mission};
pub(crate) use hold::stage_restart;
pub use hold::{Hold, Roster};
pub use record::{Claim, Standing};
