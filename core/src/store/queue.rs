//! A folder of small files that wait to be taken, in the order in which they fall due.

use std::path::Path;

use crate::error::{Error, Result};
use crate::store::state::StateDir;
use crate::sys::files::{self, Batch};
use crate::sys::time::Timestamp;

const ENDING: &str = ".queued";

pub fn add(state: &StateDir, dir: &Path, text: &str, due: Timestamp) -> Result<()> {
    if dir.is_symlink() {
        return Err(Error::refused(format!("{} is a link", dir.display()), "remove it"));
    }
    state.ensure(dir)?;
    let [due, now] = [due, Timestamp::now()].map(Timestamp::as_nanosecond);
    let name = format!("{due}-{now}-{}{ENDING}", std::process::id());
    let mut batch = Batch::default();
    batch.generated(&dir.join(name), text)?;
    batch.commit()
}

/// Lists the queued files. Whoever takes them deletes them, so any other file is left out.
pub fn names_in(dir: &Path) -> Vec<String> {
    let is_there = dir.symlink_metadata().is_ok_and(|found| found.is_dir());
    let names = is_there.then(|| files::names_in(dir).ok()).flatten().into_iter().flatten();
    names.filter(|name| name.ends_with(ENDING) && !dir.join(name).is_symlink()).collect()
}

pub fn is_due(name: &str) -> bool {
    let due = name.split('-').next().and_then(|digits| digits.parse::<i128>().ok());
    due.is_none_or(|due| due <= Timestamp::now().as_nanosecond())
}
