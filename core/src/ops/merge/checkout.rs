//! Bringing the checkout of a parent branch along with it, around the user's uncommitted files.

use std::collections::HashSet;
use std::path::PathBuf;

use super::queue::Queue;
use crate::error::{Error, IoContext, Result};
use crate::format::names;
use crate::sys::git::{self, Checkout, Difference, Git};
use crate::sys::platform;

pub struct Update {
    checkout: Checkout,
    old: String,
    new: String,
    changes: Vec<Difference>,
}

impl Update {
    pub fn of(checkout: Checkout, old: &str, new: &str) -> Result<Self> {
        let changes = Difference::between(Git::asking(&checkout.top), [old, new], &[])?;
        Ok(Self { checkout, old: old.to_owned(), new: new.to_owned(), changes })
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.changes.iter().map(|change| change.path.clone()).collect()
    }

    fn git(&self) -> Git {
        Git::acting(&self.checkout.top).arg("--literal-pathspecs")
    }

    /// Refuses if a file of the user's would be touched. Git itself would overwrite an ignored one.
    pub fn require_room(&self) -> Result<()> {
        let top = self.checkout.top.display();
        if let Some(what) = self.checkout.operation_under_way() {
            return Err(Error::refused(
                format!("a {what} is under way in {top}"),
                "nothing was merged; finish or abort it there",
            ));
        }
        let paths = self.paths();
        let affected: HashSet<_> = paths.iter().collect();
        let status = git::Status::read(
            self.git(),
            &["--untracked-files=no", "--ignore-submodules=all"],
            &paths,
        )?;
        let mut in_the_way: Vec<_> =
            status.changed.into_iter().filter(|path| affected.contains(path)).collect();
        let tracked: HashSet<_> =
            self.changes.iter().filter(|it| it.old_mode.is_some()).map(|it| &it.path).collect();
        let is_new_file = |it: &&Difference| {
            it.old_mode.is_none_or(|mode| mode == Difference::SUBMODULE)
                && it.new_mode.is_some_and(|mode| mode != Difference::SUBMODULE)
        };
        let occupants = self
            .changes
            .iter()
            .filter(is_new_file)
            .flat_map(|it| self.checkout.files_in_the_way_of(&it.path));
        // Where the disk ignores case, a file that is renamed in case alone stands in its own way.
        let is_renamed = |path: &PathBuf| {
            let is_same = |old: &&PathBuf| {
                old.as_os_str().eq_ignore_ascii_case(path)
                    && platform::is_same_file(
                        &self.checkout.top.join(old),
                        &self.checkout.top.join(path),
                    )
            };
            tracked.iter().any(is_same)
        };
        in_the_way.extend(occupants.filter(|path| !tracked.contains(path) && !is_renamed(path)));
        in_the_way.sort();
        in_the_way.dedup();
        if in_the_way.is_empty() {
            return Ok(());
        }
        Err(Error::refused(
            format!(
                "the merge would overwrite what is uncommitted in {top}: {}",
                names::listed(&in_the_way)
            ),
            "nothing was merged; commit, stash or move those files, then try again",
        ))
    }

    pub fn apply(&self, queue: &Queue) -> Result<()> {
        let top = &self.checkout.top;
        let update = || {
            queue
                .git(top)?
                .args(["read-tree", "-m", "-u", "--no-recurse-submodules", &self.old, &self.new])
                .run()
        };
        // Git takes a file that was only touched for one that was edited, until it has looked again.
        update().or_else(|first| {
            queue
                .git(top)?
                .args(["update-index", "-q", "--refresh"])
                .run()
                .and_then(|()| update())
                .map_err(|_| first)
        })
    }

    /// Undoes as much of [`Self::apply`] as has happened. A file that someone has edited since stays.
    pub fn take_back(&self, queue: &Queue) -> Result<()> {
        let top = &self.checkout.top;
        if self.changes.is_empty() {
            return Ok(());
        }
        for change in self.changes.iter().filter(|it| it.new_mode.is_some()) {
            if git::is_start_of(self.git(), &self.new, top, &change.path) {
                self.checkout.remove_file(&change.path)?;
            }
        }
        let list = queue.note().with_file_name("paths");
        let names =
            self.changes.iter().flat_map(|it| [it.path.as_os_str().as_encoded_bytes(), b"\0"]);
        std::fs::write(&list, names.collect::<Vec<_>>().concat()).cannot("write", &list)?;
        let reset = [
            "--literal-pathspecs",
            "reset",
            "--quiet",
            "--pathspec-file-nul",
            "--pathspec-from-file",
        ];
        queue.git(top)?.args(reset).arg(&list).arg("HEAD").run()?;
        let missing: HashSet<_> =
            self.git().args(["ls-files", "-z", "--deleted"]).paths()?.into_iter().collect();
        let missing = self.paths().into_iter().filter(|path| missing.contains(path));
        self.git().args(["checkout-index", "--index", "-z", "--stdin"]).input_paths(missing).run()
    }
}
