//! What is to be checked, and how files on disk are found.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};
use syntaur_core::error::IoContext;
use syntaur_core::sys::files::{self, is_plain_file};
use syntaur_core::sys::git::{Checkout, FileVersion};
use syntaur_core::{Error, Result};

/// Lists the files under `roots`. It also returns an error for each folder that cannot be listed.
pub fn on_disk(roots: &[PathBuf]) -> Result<(Vec<FileVersion>, Vec<Error>)> {
    let mut walk = WalkBuilder::empty();
    for root in roots {
        root.metadata().cannot("read", root)?;
        walk.add(root);
    }
    let (found, all) = mpsc::channel();
    walk.hidden(false)
        .ignore(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build_parallel()
        .run(|| {
            let found = found.clone();
            Box::new(move |entry| {
                match entry {
                    Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                        _ = found.send(Ok(entry.into_path()));
                    }
                    Err(error) => _ = found.send(Err(Error::refused(error.to_string(), ""))),
                    Ok(_) => {}
                }
                WalkState::Continue
            })
        });
    drop(found);
    let (mut paths, mut faults) = (Vec::new(), Vec::new());
    for root in roots {
        match known_to_git(root) {
            Ok(known) => paths.extend(known),
            Err(fault) => faults.push(fault),
        }
    }
    for entry in all {
        match entry {
            Ok(path) => paths.push(path),
            Err(fault) => faults.push(fault),
        }
    }
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths.dedup();
    Ok((paths.into_iter().map(FileVersion::whole).collect(), faults))
}

/// Asks git for the files that the walk can miss: a tracked file counts though a rule ignores it,
/// and the walk reads `{a,b}` in a rule as git does not.
fn known_to_git(dir: &Path) -> Result<Vec<PathBuf>> {
    if !dir.is_dir() {
        return Ok(Vec::new());
    }
    let Some(git) = Checkout::containing(dir) else { return Ok(Vec::new()) };
    let mut listed = git.files_in(dir)?;
    listed.retain(|path| is_plain_file(path));
    Ok(listed)
}

/// Reads a commit message, without the diff that `git commit --verbose` puts below it.
pub fn commit_message(file: &Path) -> Result<String> {
    let text = files::read(file)?;
    let lines = text
        .lines()
        .take_while(|line| !line.ends_with("------------------------ >8 ------------------------"));
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}
