//! Taking back a start.

use super::wrong_state;
use crate::error::Result;
use crate::model::layout::AssignmentDir;
use crate::model::status::Status;
use crate::ops::authority::{self, Effect};
use crate::ops::claims;
use crate::store::claims::Hold;
use crate::store::sessions::table::Closing;
use crate::store::{AssignmentFile, Store};
use crate::sys::files::Batch;

/// Returns running work that no agent is on to `pending`, with no assignee.
pub fn put_back(store: &Store, dir: &AssignmentDir) -> Result<()> {
    authority::require(store, &[Effect::Administer("returns started work to pending")])?;
    store.change_work(dir, || {
        let mut file = AssignmentFile::read(dir)?;
        if file.before.status != Status::InProgress {
            return Err(wrong_state(store, &file.before, "put back"));
        }
        let hold = Hold::of(store, &file.before);
        if hold.working_session().is_some() {
            hold.require_free("put back", dir)?;
        }
        file.set_status(&Status::Pending)?;
        file.document.set_text("assignee", None)?;
        let mut batch = Batch::default();
        file.stage(store, &mut batch)?;
        claims::end(store, dir, &file.before.workspace, Closing::Stopped, batch)
    })
}
