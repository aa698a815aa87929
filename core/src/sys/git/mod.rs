//! What a git checkout says about itself, mostly read from its files so that no process has to
//! start.

mod capture;
mod changes;
mod disk;
mod history;
mod ignores;
mod inspector;
mod locks;
mod program;
mod refs;
mod repository;
mod status;
mod version;

use std::fs::FileType;
use std::path::{Path, PathBuf};

pub use self::refs::Ref;
pub use capture::{Bounds, Capture};
pub use changes::{Change, Changes};
pub use disk::is_start_of;
pub use history::Containment;
pub use ignores::Ignores;
pub use inspector::{Difference, Inspector, TrialMerge};
pub use locks::{remove_stale_locks, remove_unattended_locks};
pub use program::{Git, TimeForQuestions, fields, setting};
pub use repository::Repository;
pub use status::Status;
pub use version::FileVersion;

use crate::sys::{files, paths};

/// The files that show an operation under way, each with its name. Such operations keep stashed
/// edits, and the commits that are still to come, where status does not look.
const UNDER_WAY: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("sequencer", "cherry-pick or revert"),
    ("BISECT_LOG", "bisection"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    pub top: PathBuf,
    /// The folder with this checkout's own HEAD and index: `.git`, or the folder that a `.git` file
    /// points to.
    pub git_dir: PathBuf,
    /// The folder with the objects and refs, which linked worktrees share.
    pub common_dir: PathBuf,
    main: PathBuf,
}

/// Returns the file type of `.git` in `dir`, if it is there.
pub fn marker(dir: &Path) -> Option<FileType> {
    Some(dir.join(".git").symlink_metadata().ok()?.file_type())
}

pub fn holds_git(dir: &Path) -> bool {
    marker(dir).is_some()
}

impl Checkout {
    pub fn containing(dir: &Path) -> Option<Self> {
        dir.ancestors().find_map(|dir| Some(Self::marked(dir, marker(dir)?)))?
    }

    /// Opens the checkout whose top level is `top`.
    pub fn at(top: &Path) -> Option<Self> {
        Self::marked(top, marker(top)?)
    }

    fn marked(top: &Path, marker: FileType) -> Option<Self> {
        let (top, dot_git) = (top.to_owned(), top.join(".git"));
        if marker.is_dir() || marker.is_symlink() && dot_git.is_dir() {
            return Some(Self {
                main: top.clone(),
                top,
                common_dir: dot_git.clone(),
                git_dir: dot_git,
            });
        }
        let git_dir = pointer(&dot_git, "gitdir:")?;
        let common_dir = pointer(&git_dir.join("commondir"), "").unwrap_or_else(|| git_dir.clone());
        let main =
            if git_dir == common_dir { top.clone() } else { main_checkout(&top, &common_dir) };
        Some(Self { top, git_dir, common_dir, main })
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// Returns the main checkout, which names the repository for all its worktrees.
    pub fn repository(&self) -> &Path {
        &self.main
    }

    /// Returns the branch that is checked out, or `None` if HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let head = files::read(&self.git_dir.join("HEAD")).ok()?;
        let head = match head.trim().strip_prefix("ref: ")? {
            // A repository that uses reftables keeps this placeholder in the file.
            "refs/heads/.invalid" => {
                Git::asking(&self.top).args(["symbolic-ref", "HEAD"]).text().ok()?
            }
            head => head.to_owned(),
        };
        head.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// Names the operation, such as a rebase, that has been begun here and not finished.
    pub fn operation_under_way(&self) -> Option<&'static str> {
        UNDER_WAY.iter().find(|(sign, _)| self.git_dir.join(sign).exists()).map(|(_, name)| *name)
    }

    /// Returns the folder in which Syntaur keeps its notes on this checkout. It goes with a worktree.
    pub fn notes_dir(&self) -> PathBuf {
        self.git_dir.join("syntaur")
    }

    /// Says whether the index lists `path`. If git cannot tell, the answer is yes.
    pub fn may_track(&self, path: &Path) -> bool {
        let listed = Git::asking(&self.top).args(["ls-files", "--error-unmatch", "--"]).arg(path);
        !matches!(listed.answer(), Ok(None))
    }

    /// Lists the files below `dir` that are tracked, or that no rule ignores.
    pub fn files_in(&self, dir: &Path) -> crate::Result<Vec<PathBuf>> {
        let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
        let names = Git::asking(&self.top).args(list).arg(dir).text()?;
        Ok(names.split_terminator('\0').map(|name| self.top.join(name)).collect())
    }

    pub fn remote_urls(&self) -> Vec<String> {
        own_settings(&self.common_dir, "url")
    }
}

/// Shortens the name of a commit for people.
pub fn short_id(commit: &str) -> &str {
    commit.get(..8).unwrap_or(commit)
}

fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = files::read(file).ok()?;
    Some(paths::resolve(&file.parent()?.join(text.strip_prefix(prefix)?.trim())).into())
}

/// Finds the main checkout of a linked worktree. A submodule's git folder names its checkout. One
/// that was set apart with `--separate-git-dir` does not, so its checkout is known only to the
/// worktrees inside it. A bare one has none.
fn main_checkout(worktree: &Path, common_dir: &Path) -> PathBuf {
    if let Some(parent) = common_dir.parent().filter(|_| common_dir.ends_with(".git")) {
        return parent.to_owned();
    }
    let named = own_settings(common_dir, "worktree").pop();
    let is_main =
        |dir: &&Path| pointer(&dir.join(".git"), "gitdir:").is_some_and(|to| to == common_dir);
    let enclosing = || worktree.ancestors().find(is_main).unwrap_or(common_dir).to_owned();
    named.map_or_else(enclosing, |dir| paths::resolve(&common_dir.join(dir)).into())
}

/// Reads a setting's values without running git. This works only for settings that git itself
/// writes to the repository's own file, each on a plain line.
fn own_settings(common_dir: &Path, name: &str) -> Vec<String> {
    let config = files::read(&common_dir.join("config")).unwrap_or_default();
    let settings = config.lines().filter_map(|line| line.split_once('='));
    let named = settings.filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
    named.map(|(_, value)| value.trim().trim_matches('"').to_owned()).collect()
}
