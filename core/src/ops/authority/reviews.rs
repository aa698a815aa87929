//! Whether work has been, or has to be, in review. An agent cannot complete such work itself.

use std::path::PathBuf;

use crate::error::Result;
use crate::model::layout::AssignmentDir;
use crate::model::records::progress;
use crate::model::status::Status;
use crate::store::AssignmentFile;
use crate::store::state::StateDir;
use crate::sys::files::Batch;

/// The mark is kept outside the assignment's folder, since its agent may write there.
fn mark(state: &StateDir, dir: &AssignmentDir) -> PathBuf {
    state.path("reviewed").join(dir.record_name())
}

pub(crate) fn note_review(state: &StateDir, dir: &AssignmentDir, batch: &mut Batch) -> Result<()> {
    if !state.root().is_dir() {
        return Ok(());
    }
    state.ensure(&state.path("reviewed"))?;
    batch.generated(&mark(state, dir), "")
}

pub(super) fn has_been_in_review(state: &StateDir, file: &AssignmentFile) -> bool {
    let notes = || progress::list(file.document.body());
    file.before.status == Status::Review
        || mark(state, &file.before.dir).exists()
        || notes().iter().any(progress::Note::is_sent_back)
}
