//! The snapshots of one assignment, and adding to them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::retention;
use crate::error::{IoContext, Result};
use crate::model::layout::AssignmentDir;
use crate::store::Store;
use crate::sys::files::{Batch, Lock};
use crate::sys::git::{Capture, Checkout, Difference, Git, Inspector};
use crate::sys::time::Timestamp;
use crate::sys::{files, time};

const MAX_NAMES_KEPT: usize = 100;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub number: u64,
    pub commit: String,
    #[serde(skip)]
    pub tree: String,
    #[serde(flatten)]
    pub details: Details,
}

/// What a snapshot's commit has in its message.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Details {
    pub at: Timestamp,
    /// What it was taken after, such as the name of a tool.
    pub cause: String,
    /// What changed since the snapshot before, in a few words.
    pub changed: String,
    /// The commit that was checked out.
    pub head: Option<String>,
    pub branch: Option<String>,
    /// How many files were uncommitted, and how large those that it holds are.
    pub uncommitted: usize,
    pub bytes: u64,
    pub left_out: Vec<String>,
    /// Whether Syntaur then replaced this state, so that it may be nowhere else.
    pub is_only_copy: bool,
}

/// A state that is kept by name, whatever becomes of its numbered snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Where a claim without a worktree began.
    Start,
    HandedIn,
    /// What was handed in before the work was last sent back.
    Reviewed,
}

impl Mark {
    fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::HandedIn => "handed-in",
            Self::Reviewed => "reviewed",
        }
    }

    /// Gives the commit that has the mark, if one does.
    pub fn find(self, checkout: &Checkout, work: &AssignmentDir) -> Result<Option<String>> {
        let name = prefix(work) + self.name();
        Git::asking(&checkout.top).args(["rev-parse", "--verify", "--quiet", &name]).answer()
    }
}

pub(super) fn prefix(work: &AssignmentDir) -> String {
    format!("refs/syntaur/{}/", work.as_ref_name())
}

/// Lists every ref of the work, with the last part of its name.
pub(super) fn read(repository: &Path, work: &AssignmentDir) -> Result<Vec<(String, Snapshot)>> {
    let format = "--format=%(refname:lstrip=-1) %(objectname) %(tree) %(contents:body)%00";
    let listed = Git::asking(repository).args(["for-each-ref", format, &prefix(work)]).text()?;
    let parse = |entry: &str| {
        let [name, commit, tree, body] = entry.trim().splitn(4, ' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (number, details) = (name.parse().unwrap_or(0), serde_json::from_str(body).ok()?);
        Some((
            name.to_owned(),
            Snapshot { number, commit: commit.into(), tree: tree.into(), details },
        ))
    };
    let mut all: Vec<_> = listed.split('\0').filter_map(parse).collect();
    all.sort_by_key(|(_, snapshot)| snapshot.number);
    Ok(all)
}

/// The snapshots of one assignment, with the lock that lets only one be taken in a checkout at a time.
pub struct Series {
    pub inspector: Inspector,
    prefix: String,
    /// The oldest comes first.
    pub snapshots: Vec<Snapshot>,
    marks: Vec<(String, Snapshot)>,
    _lock: Lock,
}

impl Series {
    pub fn open(store: &Store, work: &AssignmentDir, checkout: &Checkout) -> Result<Self> {
        let notes = checkout.notes_dir();
        // This must not bring back the git folder of a worktree that has just been removed.
        let _ = std::fs::create_dir(&notes);
        tempfile::tempfile_in(if notes.is_dir() { &notes } else { &checkout.git_dir })
            .cannot("write", &notes)?;
        let lock = Lock::acquire(&notes, store.lock_wait)?;
        let (marks, numbered): (Vec<_>, _) =
            read(&checkout.top, work)?.into_iter().partition(|(_, it)| it.number == 0);
        let snapshots = numbered.into_iter().map(|(_, snapshot)| snapshot).collect();
        Ok(Self {
            inspector: Inspector::unattended(checkout)?,
            prefix: prefix(work),
            snapshots,
            marks,
            _lock: lock,
        })
    }

    pub fn mark(&self, mark: Mark) -> Option<&str> {
        self.marks.iter().find(|(name, _)| name == mark.name()).map(|(_, it)| &*it.commit)
    }

    /// Gives each mark to its commit, or takes it away.
    pub(super) fn set_marks(&self, marks: &[(Mark, Option<&str>)]) -> Result<()> {
        let present =
            marks.iter().filter(|(mark, commit)| commit.is_some() || self.mark(*mark).is_some());
        self.change(present.map(|(mark, commit)| (mark.name().to_owned(), *commit)))
    }

    /// Takes a snapshot, unless the latest one shows the workspace as it is. Returns the one that does.
    pub fn take(&mut self, cause: &str) -> Result<Snapshot> {
        let snapshot = self.keep(&self.inspector.capture(&[])?, cause, None)?;
        let surplus = retention::surplus(&self.snapshots);
        self.snapshots.retain(|it| !surplus.contains(&it.number));
        self.change(surplus.iter().map(|number| (number.to_string(), None))).map(|()| snapshot)
    }

    /// Takes a snapshot from which a claim in a shared checkout counts its changes.
    pub(super) fn take_at_start(&mut self) -> Result<()> {
        let snapshot = self.take("grab")?;
        self.mark_start(&snapshot)?;
        self.note_as_seen(&snapshot)
    }

    pub(super) fn mark_start(&self, snapshot: &Snapshot) -> Result<()> {
        let is_due =
            !self.inspector.checkout.is_linked_worktree() && self.mark(Mark::Start).is_none();
        if is_due { self.set_marks(&[(Mark::Start, Some(&snapshot.commit))]) } else { Ok(()) }
    }

    /// Gives the tree that the checkout had when its changes were last put down to someone.
    pub(super) fn last_seen(&self) -> Option<String> {
        let tree = files::read(&self.inspector.checkout.notes_dir().join("seen")).ok()?;
        tree.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(tree)
    }

    pub(super) fn note_as_seen(&self, snapshot: &Snapshot) -> Result<()> {
        let mut batch = Batch::default();
        batch.generated(&self.inspector.checkout.notes_dir().join("seen"), &snapshot.tree)?;
        batch.commit()
    }

    /// Adds the capture. `replacing` is given if the state is about to be replaced, and has the other
    /// commits that would go with it.
    pub(super) fn keep(
        &mut self,
        capture: &Capture,
        cause: &str,
        replacing: Option<&[String]>,
    ) -> Result<Snapshot> {
        let tree = self.inspector.git().args(["rev-parse", &capture.tree]).text()?;
        let (head, branch) = (capture.status.head.clone(), capture.status.branch.clone());
        let is_same = |last: &&Snapshot| {
            (&last.tree, &last.details.head, &last.details.branch) == (&tree, &head, &branch)
                && replacing.is_none()
        };
        if let Some(last) = self.snapshots.last().filter(is_same) {
            return Ok(last.clone());
        }
        let left_out = capture.left_out.iter().take(MAX_NAMES_KEPT);
        let details = Details {
            at: time::now(),
            cause: cause.to_owned(),
            changed: self.describe_change(head.as_deref(), &tree)?,
            head,
            branch,
            uncommitted: capture.status.uncommitted().count(),
            bytes: capture.bytes,
            left_out: left_out.map(|path| path.display().to_string()).collect(),
            is_only_copy: replacing.is_some(),
        };
        let number = self.snapshots.last().map_or(1, |last| last.number + 1);
        let message = format!("Snapshot {number}\n\n{}", serde_json::json!(details));
        let parents: Vec<_> =
            details.head.iter().chain(replacing.unwrap_or_default()).map(String::as_str).collect();
        let commit = self.inspector.commit(&tree, &parents, &message)?;
        self.change([(number.to_string(), Some(&*commit))])?;
        let snapshot = Snapshot { number, commit, tree, details };
        self.snapshots.push(snapshot.clone());
        Ok(snapshot)
    }

    fn describe_change(&self, head: Option<&str>, tree: &str) -> Result<String> {
        let Some(before) = self.snapshots.last().map(|last| &*last.tree).or(head) else {
            return Ok(String::new());
        };
        let changes = Difference::between(self.inspector.git(), [before, tree], &[])?;
        let (deleted, written): (Vec<_>, Vec<_>) =
            changes.iter().partition(|it| it.new_mode.is_none());
        let words = |verb: &str, some: Vec<&Difference>| match some[..] {
            [] => None,
            [only] => Some(format!("{verb} {}", only.path.display())),
            [first, ..] => {
                Some(format!("{verb} {} and {} more", first.path.display(), some.len() - 1))
            }
        };
        Ok([words("wrote", written), words("deleted", deleted)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("; "))
    }

    /// Points each ref at its commit, or deletes it, all at once.
    fn change<'a>(&self, refs: impl IntoIterator<Item = (String, Option<&'a str>)>) -> Result<()> {
        let mut orders = String::new();
        for (name, commit) in refs {
            let name = self.prefix.clone() + &name;
            // Only the holder of our lock writes these refs, so a lock of git's is a killed one's.
            files::remove(&self.inspector.checkout.common_dir.join(format!("{name}.lock")))?;
            orders +=
                &commit.map_or(format!("delete {name}\n"), |id| format!("update {name} {id}\n"));
        }
        if orders.is_empty() {
            Ok(())
        } else {
            self.inspector.git().args(["update-ref", "--stdin"]).input(orders).run()
        }
    }
}
