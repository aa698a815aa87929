//! What is to be checked, and how files on disk are found.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use bstr::ByteVec;
use ignore::{WalkBuilder, WalkState};
use syntaur_core::error::IoContext;
use syntaur_core::files::{self, MAX_TEXT_BYTES};
use syntaur_core::git::Checkout;
use syntaur_core::{Error, Result, platform};

/// Git looks this far for the NUL that makes a file binary.
const SNIFFED_BYTES: usize = 8000;

pub struct Subject {
    /// Resolved.
    pub path: PathBuf,
    /// `None` if all of it counts as new.
    pub before: Option<String>,
    /// Where `before` was, if the file has been renamed.
    pub former_path: Option<PathBuf>,
    /// The content as git has it, if the file on disk is not what is meant.
    pub stored: Option<Vec<u8>>,
}

impl Subject {
    pub fn whole(path: PathBuf) -> Self {
        Self { path, before: None, former_path: None, stored: None }
    }

    /// `None` if it is binary. Text in another encoding is checked as far as it is ASCII.
    pub fn text(&self) -> Result<Option<String>> {
        let read = || {
            let mut file = platform::open_without_blocking(&self.path)?;
            let mut bytes = Vec::with_capacity(
                usize::try_from(file.metadata()?.len()).unwrap_or(0).min(MAX_TEXT_BYTES) + 1,
            );
            (&mut file).take(SNIFFED_BYTES as u64).read_to_end(&mut bytes)?;
            if bytes.len() == SNIFFED_BYTES && !bytes.contains(&0) {
                file.take(MAX_TEXT_BYTES as u64).read_to_end(&mut bytes)?;
            }
            files::within_limit(bytes.len()).map(|()| bytes)
        };
        let bytes = self.stored.clone().map_or_else(|| read().cannot("read", &self.path), Ok)?;
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(std::io::Error::other("it is in UTF-16")).cannot("read", &self.path);
        }
        let is_binary = bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0);
        Ok((!is_binary).then(|| bytes.into_string_lossy()))
    }
}

/// The files, and an error for each folder that cannot be listed.
pub fn on_disk(roots: &[PathBuf]) -> Result<(Vec<Subject>, Vec<Error>)> {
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
    Ok((paths.into_iter().map(Subject::whole).collect(), faults))
}

/// A file that is tracked counts though a rule ignores it, and the walk reads `{a,b}` in a rule as
/// git does not.
fn known_to_git(dir: &Path) -> Result<Vec<PathBuf>> {
    let checkout = Some(dir).filter(|dir| dir.is_dir()).and_then(Checkout::containing);
    let mut listed = checkout.map_or(Ok(Vec::new()), |git| git.files_in(dir))?;
    listed.retain(|path| is_plain_file(path));
    Ok(listed)
}

pub fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file())
}

/// Without the diff that `git commit --verbose` puts below it.
pub fn commit_message(file: &Path) -> Result<String> {
    let text = files::read(file)?;
    let lines = text
        .lines()
        .take_while(|line| !line.ends_with("------------------------ >8 ------------------------"));
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}
