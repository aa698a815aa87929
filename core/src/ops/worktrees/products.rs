//! Which of a worktree's ignored files can go with it, because they can be had again.

use std::path::Path;

use walkdir::WalkDir;

use super::record::WorktreeRecord;
use crate::error::Result;
use crate::sys::git::{Checkout, Git, Status as GitStatus};
use crate::sys::time::Timestamp;
use crate::sys::{files, paths, platform};

/// A folder with this file in it says that it is a cache (<https://bford.info/cachedir/>).
pub const CACHE_TAG: &str = "CACHEDIR.TAG";
pub const CACHE_SIGNATURE: &str = "Signature: 8a477f597d28d172789f06886806bc55";

/// Runs the project's own commands, and notes the ignored files that they leave.
pub fn noting<T>(worktree: Option<&Checkout>, run: impl FnOnce() -> T) -> T {
    let Some(checkout) = worktree.filter(|it| WorktreeRecord::of(it).is_some()) else {
        return run();
    };
    let others = ignored_entries(checkout).map(|names| not_expendable(checkout, names));
    let outcome = run();
    if let Ok(others) = others
        && let Some(mut record) = WorktreeRecord::of(checkout)
        && let Ok(after) = ignored_entries(checkout)
    {
        let made = after.into_iter().filter(|name| !others.contains(name));
        record.products = made.map(|name| (name, Timestamp::now())).collect();
        // Without the note, the user is asked before the files go.
        let _ = record.save(checkout);
    }
    outcome
}

/// Lists what the rules name. A folder that merely has nothing else in it is looked into.
pub fn ignored_entries(checkout: &Checkout) -> Result<Vec<String>> {
    let flags = ["--ignored=matching", "--untracked-files=normal", "--ignore-submodules=all"];
    let status = GitStatus::read(Git::acting(&checkout.top), &flags, &[])?;
    Ok(status.ignored.iter().map(|path| path.display().to_string()).collect())
}

/// Leaves out caches, copies of the main checkout's files, and what the project's commands made and
/// nobody has changed since.
pub fn not_expendable(checkout: &Checkout, mut ignored: Vec<String>) -> Vec<String> {
    let products = WorktreeRecord::of(checkout).map(|record| record.products).unwrap_or_default();
    ignored.retain(|name| {
        let path = checkout.top.join(name.trim_end_matches('/'));
        let is_expendable = |entry: walkdir::Result<walkdir::DirEntry>| {
            let Ok(entry) = entry else { return false };
            let written =
                entry.metadata().ok().and_then(|it| Timestamp::try_from(it.modified().ok()?).ok());
            entry.file_type().is_dir()
                || products.get(name).zip(written).is_some_and(|(made, written)| written <= *made)
                || is_copy(checkout, entry.path())
        };
        let entries = WalkDir::new(path).follow_root_links(false).into_iter();
        !entries
            .filter_entry(|it| !it.file_type().is_dir() || !is_cache(it.path()))
            .all(is_expendable)
    });
    ignored
}

fn is_cache(folder: &Path) -> bool {
    folder.ends_with("__pycache__")
        || files::read(&folder.join(CACHE_TAG)).is_ok_and(|text| text.starts_with(CACHE_SIGNATURE))
}

fn is_copy(checkout: &Checkout, path: &Path) -> bool {
    let Ok(inside) = path.strip_prefix(&checkout.top) else { return false };
    let twin = checkout.repository().join(inside);
    if path.is_symlink() {
        return twin.is_symlink()
            && (twin.read_link().ok() == path.read_link().ok()
                || platform::is_same_file(&twin, path));
    }
    // The main checkout's file may be only a link to this one.
    let is_elsewhere = || !paths::resolve(&twin).starts_with(&checkout.top);
    files::have_same_bytes(&twin, path).unwrap_or(false) && is_elsewhere()
}
