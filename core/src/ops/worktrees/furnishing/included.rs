//! `.worktreeinclude`: the ignored files, such as `.env`, that each new worktree gets a copy of.

use std::fs;
use std::path::Path;

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;
use walkdir::WalkDir;

use crate::PROJECT_DIR;
use crate::error::{IoContext, Result};
use crate::ops::worktrees::products;
use crate::store::Store;
use crate::sys::git::Checkout;
use crate::sys::{files, git, platform};

const LIST: &str = ".worktreeinclude";

struct Rules {
    text: String,
    search: Search,
}

impl Rules {
    /// The nearest rule that names the path, or a folder above it, decides.
    fn include(&self, path: &Path, is_dir: bool) -> bool {
        let rule_for = |at: &Path| {
            let name = at.as_os_str().as_encoded_bytes();
            let is_dir = Some(is_dir || at != path);
            self.search.pattern_matching_relative_path(name.into(), is_dir, Case::Sensitive)
        };
        let mut above = path.ancestors().filter(|at| !at.as_os_str().is_empty());
        above.find_map(rule_for).is_some_and(|rule| !rule.pattern.is_negative())
    }

    /// An ignored folder is searched only if a rule names it, so `.env` does not mean those of every
    /// package in `node_modules`.
    fn reach_into(&self, folder: &Path) -> bool {
        let is_named = |name: &std::ffi::OsStr| self.text.contains(&format!("{}/", name.display()));
        self.include(folder, true) || folder.file_name().is_some_and(is_named)
    }
}

pub fn copy(store: &Store, source: &Checkout, worktree: &Checkout) -> Result<()> {
    let mut lists = [source, worktree].into_iter().map(|it| it.top.join(LIST));
    let Some(list) = lists.find(|list| list.exists()) else { return Ok(()) };
    let text = files::read(&list)?;
    let mut search = Search::default();
    let _ = search.add_patterns_buffer(text.as_bytes(), list, None, Ignore::default());
    let rules = Rules { text, search };

    let mut count = 0;
    for name in products::ignored_entries(source)? {
        let path = Path::new(name.trim_end_matches('/'));
        if path.starts_with(PROJECT_DIR) || name.ends_with('/') && !rules.reach_into(path) {
            continue;
        }
        let entries = WalkDir::new(source.top.join(path)).follow_root_links(false).into_iter();
        for entry in entries.filter_entry(|it| !git::holds_git(it.path()) || it.path_is_symlink()) {
            let entry = entry.map_err(std::io::Error::from).cannot("look through", &source.top)?;
            let inside = entry.path().strip_prefix(&source.top).unwrap_or(entry.path());
            let is_file = entry.file_type().is_file() || entry.file_type().is_symlink();
            if is_file
                && rules.include(inside, entry.path().is_dir())
                && is_vacant(worktree, inside)
            {
                copy_file(source, worktree, inside).cannot("copy", entry.path())?;
                count += 1;
            }
        }
    }
    store.report(&format!(
        "Copied {count} ignored file{} that {LIST} lists.",
        if count == 1 { "" } else { "s" }
    ));
    Ok(())
}

/// A link on the way could lead the copy out of the worktree.
fn is_vacant(worktree: &Checkout, path: &Path) -> bool {
    worktree.files_in_the_way_of(path).is_empty() && !worktree.top.join(path).exists()
}

fn copy_file(source: &Checkout, worktree: &Checkout, path: &Path) -> std::io::Result<()> {
    let (from, to) = (source.top.join(path), worktree.top.join(path));
    let folder = to.parent().unwrap_or(&to);
    fs::create_dir_all(folder)?;
    if let Ok(target) = from.read_link() {
        // A relative link that leaves the checkout would lead somewhere else from here.
        let place = path_clean::clean(from.with_file_name(&target));
        return platform::create_link(
            if place.starts_with(&source.top) { &target } else { &place },
            &to,
        );
    }
    // A copy that was cut short must never pass for the file.
    let partial = worktree.notes_dir().join("copying");
    let moved = fs::copy(&from, &partial).and_then(|_| fs::rename(&partial, &to));
    match moved {
        Err(error) if error.kind() == std::io::ErrorKind::CrossesDevices => {
            fs::remove_file(&partial).and_then(|()| fs::copy(&from, &to)).map(drop)
        }
        moved => moved,
    }
}
