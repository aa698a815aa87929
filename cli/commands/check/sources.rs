//! What is to be checked, and how files on disk are found.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};
use syntaur_core::error::IoContext;
use syntaur_core::sys::files::{self, is_plain_file};
use syntaur_core::sys::git::{Checkout, FileVersion};
use syntaur_core::{Error, Result};

/// The files, and an error for each folder that cannot be listed.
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
    for listed in roots.iter().map(|root| known_to_git(root)) {
        listed.map_or_else(|fault| faults.push(fault), |known| paths.extend(known));
    }
    for entry in all {
        entry.map_or_else(|fault| faults.push(fault), |path| paths.push(path));
    }
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths.dedup();
    Ok((paths.into_iter().map(FileVersion::whole).collect(), faults))
}

/// A file that is tracked counts though a rule ignores it, and the walk reads `{a,b}` in a rule as
/// git does not.
fn known_to_git(dir: &Path) -> Result<Vec<PathBuf>> {
    let checkout = Some(dir).filter(|dir| dir.is_dir()).and_then(Checkout::containing);
    let mut listed = checkout.map_or(Ok(Vec::new()), |git| git.files_in(dir))?;
    listed.retain(|path| is_plain_file(path));
    Ok(listed)
}

/// Without the diff that `git commit --verbose` puts below it.
pub fn commit_message(file: &Path) -> Result<String> {
    let text = files::read(file)?;
    let lines = text
        .lines()
        .take_while(|line| !line.ends_with("------------------------ >8 ------------------------"));
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}
