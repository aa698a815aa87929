//! The record of which project files the user has trusted. It is kept outside the store, where no
//! sandboxed agent can write.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Policy;
use crate::error::{Error, Result};
use crate::format::names::fingerprint;
use crate::sys::env::Env;
use crate::sys::files::{self, Batch};
use crate::sys::git::Checkout;
use crate::sys::platform::Access;

const FORMAT_VERSION: u32 = 1;

/// The text itself is kept, so nothing rests on the strength of a hash.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Record {
    version: u32,
    project: PathBuf,
    text: String,
}

impl Record {
    fn new(root: &Path, text: &str) -> Self {
        Self { version: FORMAT_VERSION, project: in_main_checkout(root), text: text.to_owned() }
    }

    fn prefix(&self) -> String {
        fingerprint(self.project.as_os_str().as_encoded_bytes())
    }

    fn name(&self) -> String {
        format!("{}-{}.json", self.prefix(), fingerprint(self.text.as_bytes()))
    }

    fn save(&self, dir: &Path) -> Result<()> {
        let path = dir.join(self.name());
        files::create_dirs(dir)?;
        let mut batch = Batch::default();
        batch.source_with(&path, &files::to_json(&path, self)?, Access::Private)?;
        batch.commit()
    }
}

/// Returns the place of `root` in the main checkout, so that worktrees share its trust. Any folder
/// can claim to be a worktree of a repository; git's record there has to agree.
fn in_main_checkout(root: &Path) -> PathBuf {
    let is_vouched_for = |checkout: &Checkout| {
        let back = files::read(&checkout.git_dir.join("gitdir")).unwrap_or_default();
        checkout.git_dir.parent() == Some(&checkout.common_dir.join("worktrees"))
            && crate::sys::paths::resolve(&checkout.git_dir.join(back.trim_end()))
                == checkout.top.join(".git")
    };
    let checkout = Checkout::containing(root)
        .filter(|checkout| checkout.is_linked_worktree() && is_vouched_for(checkout));
    let twin = checkout.and_then(|checkout| {
        Some(checkout.repository().join(root.strip_prefix(&checkout.top).ok()?))
    });
    twin.map_or_else(|| root.to_owned(), |twin| twin.components().collect())
}

pub(super) fn dir(env: &Env) -> PathBuf {
    super::user_dir(env).join("trusted")
}

pub(super) fn is_recorded(dir: &Path, root: &Path, text: &str) -> bool {
    let wanted = Record::new(root, text);
    files::read_json::<Record>(&dir.join(wanted.name())).is_ok_and(|found| found == wanted)
}

fn record_of(policy: &Policy) -> Result<Record> {
    let root = policy
        .root
        .as_deref()
        .ok_or_else(|| Error::refused("this folder is in no project", "run it in a repository"))?;
    Ok(Record::new(root, &policy.project.text))
}

/// Trusts the text that `policy` was read from, whatever the file holds by now.
pub fn grant(policy: &Policy) -> Result<()> {
    record_of(policy)?.save(&policy.trust_dir)
}

/// Lists the record of each text of the project's file that is trusted.
pub(super) fn records_of(policy: &Policy) -> Result<Vec<PathBuf>> {
    let prefix = record_of(policy)?.prefix();
    let names = files::names_in(&policy.trust_dir)?.into_iter();
    Ok(names.filter(|name| name.starts_with(&prefix)).map(|it| policy.trust_dir.join(it)).collect())
}

/// Forgets every version of the project's file. Returns how many there were.
pub fn revoke(policy: &Policy) -> Result<usize> {
    let records = records_of(policy)?;
    records.iter().try_for_each(|record| files::remove(record))?;
    Ok(records.len())
}

/// Carries the trust in a project over to where `moved` says that it is now.
pub(crate) fn follow_move(env: &Env, moved: impl Fn(&Path) -> Option<PathBuf>) -> Result<()> {
    let dir = dir(env);
    for old_path in files::names_in(&dir)?.iter().map(|name| dir.join(name)) {
        let Ok(old) = files::read_json::<Record>(&old_path) else { continue };
        if let Some(project) = moved(&old.project) {
            Record { project, ..old }.save(&dir)?;
            files::remove(&old_path)?;
        }
    }
    Ok(())
}
