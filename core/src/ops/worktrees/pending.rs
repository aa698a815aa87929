//! Making and removing a worktree as single steps, even if the command is killed.
//!
//! Before either begins, a note in the git folder says what is about to happen, and whoever works
//! on it holds the note's lock. A note that nobody holds was left by a killed command. The next
//! command takes an unfinished worktree away again, and carries an unfinished removal through.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, IoContext, Optional, Result};
use crate::model::assignment::Assignment;
use crate::model::layout::{AssignmentDir, repository_of_worktree, worktrees_folder};
use crate::ops::snapshots;
use crate::ops::worktrees::inspection;
use crate::store::state::FORMAT_VERSION;
use crate::store::{Store, recorded_path};
use crate::sys::files::{self, Lock};
use crate::sys::git::{self, Checkout, Git, Repository};
use crate::sys::platform::{self, Access};
use crate::sys::process::both;
use crate::sys::time;

/// The stage is the extension of the note's file, so that it changes in one rename.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Making,
    /// The worktree is whole, and its assignment may not know of it yet.
    Made,
    Removing,
}

impl Stage {
    const ALL: [Self; 3] = [Self::Making, Self::Made, Self::Removing];

    fn extension(self) -> &'static str {
        match self {
            Self::Making => "making",
            Self::Made => "made",
            Self::Removing => "removing",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Note {
    pub version: u32,
    #[serde(flatten)]
    pub assignment: AssignmentDir,
    /// The commit that is checked out.
    pub commit: String,
    /// The branch that goes with the worktree, as long as it is still at `commit`.
    pub disposable_branch: Option<String>,
    pub parent_branch: Option<String>,
}

impl Note {
    pub fn new(assignment: &AssignmentDir, commit: String) -> Self {
        Self {
            version: FORMAT_VERSION,
            assignment: assignment.clone(),
            commit,
            disposable_branch: None,
            parent_branch: None,
        }
    }
}

/// A step on one worktree, and the lock on its note.
pub(super) struct Pending {
    repository: Repository,
    name: String,
    stage: Stage,
    pub note: Note,
    lock: File,
}

fn notes_dir(repository: &Repository) -> PathBuf {
    repository.common_dir.join("syntaur-pending")
}

fn note_path(repository: &Repository, name: &str, stage: Stage) -> PathBuf {
    notes_dir(repository).join(format!("{name}.{}", stage.extension()))
}

/// Says whether a step on the worktree of this name is under way, or was interrupted.
pub(super) fn exists(repository: &Repository, name: &str) -> bool {
    Stage::ALL.into_iter().any(|stage| note_path(repository, name, stage).exists())
}

impl Pending {
    /// Writes the note. The lock on the list keeps others from seeing it before it is locked.
    pub fn begin(
        repository: &Repository,
        _list: &Lock,
        name: &str,
        stage: Stage,
        note: Note,
    ) -> Result<Self> {
        files::create_dirs(&notes_dir(repository))?;
        let path = note_path(repository, name, stage);
        let text = files::to_json(&path, &note)?;
        let write = || {
            let mut file = platform::create_new(&path, Access::Normal)?;
            file.lock()?;
            file.write_all(text.as_bytes()).map(|()| file)
        };
        let lock = write().cannot("write", &path)?;
        Ok(Self { repository: repository.clone(), name: name.to_owned(), stage, note, lock })
    }

    pub fn path(&self) -> PathBuf {
        worktrees_folder(&self.repository.root).join(&self.name)
    }

    fn note_path(&self) -> PathBuf {
        note_path(&self.repository, &self.name, self.stage)
    }

    /// Prepares a git command that keeps the note locked even if this process is killed.
    pub fn git(&self, dir: &Path) -> Result<Git> {
        let lock = self.lock.try_clone().cannot("lock", &self.note_path())?;
        Ok(Git::acting(dir).holding(lock))
    }

    pub fn advance_to(&mut self, stage: Stage) -> Result<()> {
        let next = note_path(&self.repository, &self.name, stage);
        fs::rename(self.note_path(), &next).cannot("write", &next)?;
        self.stage = stage;
        Ok(())
    }

    /// Ends the step, and leaves the worktree as it is now.
    pub fn close(self) -> Result<()> {
        files::remove(&self.note_path())
    }

    fn trash(&self) -> PathBuf {
        self.path().with_file_name(format!(".{}.removed", self.name))
    }

    /// Takes away the worktree with all in it. Returns the branch, if that was deleted too.
    pub fn remove_worktree(self) -> Result<Option<String>> {
        // From this rename on, the worktree is gone for everyone, and the rest only tidies up.
        let moved = fs::rename(self.path(), self.trash()).cannot("remove", &self.path());
        if let Err(error) = moved.optional() {
            self.close()?;
            return Err(error);
        }
        self.repository.forget_worktree(&self.path())?;
        let delete_refs = || {
            let deleted = self.delete_branch()?;
            if self.stage == Stage::Removing {
                snapshots::remove_all(&self.repository, &self.note.assignment)?;
            }
            Ok::<_, Error>(deleted)
        };
        let trash = self.trash();
        let (deleted, emptied) = both(delete_refs, || files::remove_tree(&trash));
        let deleted = emptied.and(deleted)?;
        self.close().map(|()| deleted)
    }

    /// Deletes the disposable branch, unless it has moved or git refuses because it is checked out.
    fn delete_branch(&self) -> Result<Option<String>> {
        let Some(branch) = &self.note.disposable_branch else { return Ok(None) };
        let refs = self.repository.refs_named(branch)?;
        if !refs.iter().any(|found| found.is_local() && found.commit == self.note.commit) {
            return Ok(None);
        }
        let delete = self.git(&self.repository.root)?.args(["branch", "-D", "--", branch]);
        Ok(delete.answer()?.map(|_| branch.clone()))
    }

    /// Finishes or takes back a step whose command was killed.
    fn recover(self, store: &Store) -> Result<()> {
        self.remove_stale_git_locks()?;
        let path = self.path();
        match self.stage {
            Stage::Removing if path.exists() => return self.close(),
            Stage::Making if path.exists() => {
                set_aside_foreign_files(store, &self.repository, &path, &self.note.commit)?;
            }
            _ => {}
        }
        self.remove_worktree().map(drop)
    }

    /// A killed git leaves its lock files, which would stop every later change to the branch.
    pub fn remove_stale_git_locks(&self) -> Result<()> {
        let Some(begun) = time::modified(&self.note_path()) else { return Ok(()) };
        let own =
            self.note.disposable_branch.iter().map(|branch| format!("refs/heads/{branch}.lock"));
        let shared =
            ["packed-refs.lock", "config.lock", "reftable/tables.list.lock"].map(String::from);
        git::remove_stale_locks(
            own.chain(shared).map(|it| self.repository.common_dir.join(it)),
            begun,
        )
    }
}

/// Moves a half-made worktree out of the way if it holds anything that git could not make again.
pub(super) fn set_aside_foreign_files(
    store: &Store,
    repository: &Repository,
    path: &Path,
    commit: &str,
) -> Result<()> {
    if !inspection::holds_more_than(repository, path, commit)? {
        return Ok(());
    }
    let numbered = |number| PathBuf::from(format!("{}.interrupted-{number}", path.display()));
    let aside = (1..u32::MAX).map(numbered).find(|place| !place.exists()).unwrap_or_default();
    files::remove(&path.join(".git"))?;
    fs::rename(path, &aside).cannot("move", path)?;
    store.warn(Error::refused(
        format!(
            "making {} was interrupted, and it held files that are not in git; they are now in {}",
            path.display(),
            aside.display()
        ),
        "take what you need from there, then delete that folder",
    ));
    Ok(())
}

/// Settles the steps that killed commands left in the repository. The caller has the turn on
/// `own`, and gets back the note of a worktree that was being made for it.
pub(super) fn settle(
    store: &Store,
    repository: &Repository,
    own: Option<&AssignmentDir>,
) -> Result<Option<Interrupted>> {
    let mut interrupted = None;
    for file_name in files::names_in(&notes_dir(repository))? {
        let Some(pending) = abandoned(repository, &file_name, own)? else { continue };
        let is_own = Some(&pending.note.assignment) == own;
        let parent_branch = pending.note.parent_branch.clone();
        match pending.stage {
            Stage::Made if is_own => interrupted = Some(Interrupted::Made(Box::new(pending))),
            Stage::Making if is_own => {
                pending.recover(store)?;
                interrupted = Some(Interrupted::TakenBack { parent_branch });
            }
            // Someone may be using these by hand, so they wait for their own assignment's grab.
            Stage::Made => {}
            Stage::Making if is_checked_out(&pending.path()) => {}
            Stage::Making | Stage::Removing => drop(store.or_warn(pending.recover(store))),
        }
    }
    Ok(interrupted)
}

/// What became of an earlier attempt to make an assignment's worktree.
pub(super) enum Interrupted {
    Made(Box<Pending>),
    TakenBack { parent_branch: Option<String> },
}

/// Settles whatever was interrupted around the worktree that the assignment names, so that nobody
/// is given half of one.
pub(crate) fn settle_recorded(store: &Store, work: &Assignment) -> Result<()> {
    let recorded = recorded_path(&store.env, work.workspace.worktree_path.as_deref());
    let repository = recorded.as_deref().and_then(repository_of_worktree).and_then(Repository::at);
    let Some(repository) = repository else { return Ok(()) };
    match settle(store, &repository, Some(&work.dir))? {
        Some(Interrupted::Made(pending)) if recorded.is_some_and(|path| path == pending.path()) => {
            pending.close()
        }
        _ => Ok(()),
    }
}

/// Git writes the index last, once every file is in place.
pub(super) fn is_checked_out(path: &Path) -> bool {
    Checkout::at(path).is_some_and(|checkout| checkout.git_dir.join("index").exists())
}

/// Takes over a note that no command is working on. A git may outlive its killed command, so a grab
/// waits for the note of `own`, and a prune for that of any removal.
fn abandoned(
    repository: &Repository,
    file_name: &str,
    own: Option<&AssignmentDir>,
) -> Result<Option<Pending>> {
    let path = notes_dir(repository).join(file_name);
    let (name, extension) = file_name.rsplit_once('.').unwrap_or_default();
    let Some(stage) = Stage::ALL.into_iter().find(|stage| stage.extension() == extension) else {
        return Ok(None);
    };
    let list = repository.lock_worktree_list()?;
    let Some(lock) = File::open(&path).cannot("read", &path).optional()? else { return Ok(None) };
    let Ok(note) = files::read_json::<Note>(&path) else {
        // Its command was killed before it had written the note, and so before it did anything.
        return files::remove(&path).map(|()| None);
    };
    drop(list);
    let is_callers = own.map_or(stage == Stage::Removing, |own| *own == note.assignment);
    let is_locked = if is_callers { lock.lock().is_ok() } else { lock.try_lock().is_ok() };
    let is_still_there = lock.metadata().is_ok_and(|held| {
        path.metadata().is_ok_and(|now| platform::file_id(&now) == platform::file_id(&held))
    });
    let (repository, name) = (repository.clone(), name.to_owned());
    Ok((is_locked && is_still_there).then_some(Pending { repository, name, stage, note, lock }))
}
