//! Comparing and combining the states of a checkout, without touching its branch, index or files.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::{Checkout, Git, fields};
use crate::error::{IoContext, Result};

#[derive(Clone)]
pub struct Inspector {
    pub checkout: Checkout,
    /// The names of the repository's own settings for filters and merge drivers, if those must not run.
    silenced: Vec<String>,
    /// Where new objects go, if they are not to be kept.
    scratch: Option<Arc<TempDir>>,
}

/// One file that two trees disagree on.
#[derive(Clone, Debug)]
pub struct Difference {
    pub path: PathBuf,
    /// Git's mode of the file in the first tree, if it is there.
    pub old_mode: Option<u32>,
    pub new_mode: Option<u32>,
}

impl Difference {
    pub const SUBMODULE: u32 = 0o160_000;

    /// Has `git` compare two commits or trees, at the paths in `only` or else everywhere.
    pub fn between(git: Git, [old, new]: [&str; 2], only: &[PathBuf]) -> Result<Vec<Self>> {
        let git = git.args([
            "diff-tree",
            "-r",
            "-z",
            "--no-renames",
            "--ignore-submodules=none",
            old,
            new,
        ]);
        let listing = git.about(only).bytes()?;
        // Each file has two fields: a colon and the two modes with more after them, and its path.
        let fields: Vec<_> = fields(&listing).collect();
        let difference = |pair: &[&[u8]]| {
            let header = pair[0].to_str_lossy();
            let mut words = header.trim_start_matches(':').split(' ');
            let mut mode = || u32::from_str_radix(words.next()?, 8).ok().filter(|mode| *mode != 0);
            Self { path: pair[1].to_path_lossy().into_owned(), old_mode: mode(), new_mode: mode() }
        };
        Ok(fields.chunks_exact(2).map(difference).collect())
    }
}

/// What merging two commits would give.
#[derive(Debug)]
pub struct TrialMerge {
    pub tree: String,
    pub conflicts: Vec<PathBuf>,
}

impl TrialMerge {
    pub fn by(git: Git, ours: &str, theirs: &str) -> Result<Self> {
        let merge = git.args(["merge-tree", "--write-tree", "-z", "--name-only", ours, theirs]);
        let (is_clean, output) = merge.verdict()?;
        // An empty field ends the list. After it come the messages, each with a count and its paths.
        let mut fields = output.split(|byte| *byte == 0);
        let tree = fields.next().unwrap_or_default().to_str_lossy().into_owned();
        let named = fields.by_ref().take_while(|field| !field.is_empty());
        let mut conflicts: Vec<PathBuf> = named.map(|name| name.to_path_lossy().into()).collect();
        if !is_clean && conflicts.is_empty() {
            // A conflict over where a folder went is no one file's.
            conflicts.push(fields.nth(1).unwrap_or(b".").to_path_lossy().into());
        }
        Ok(Self { tree, conflicts })
    }
}

impl Inspector {
    /// Runs the repository's filters, as the user's own git would, and keeps no new object. It works
    /// where the repository is read-only.
    pub fn for_the_user(checkout: &Checkout) -> Result<Self> {
        let scratch = tempfile::tempdir().cannot("make a scratch copy of", &checkout.common_dir)?;
        Ok(Self { checkout: checkout.clone(), silenced: Vec::new(), scratch: Some(scratch.into()) })
    }

    /// Runs no program that the repository's own settings name, since an agent may have written
    /// those and the hook is outside its sandbox. The user's, such as Git LFS, still run.
    pub fn unattended(checkout: &Checkout) -> Result<Self> {
        let query = ["config", "-z", "--show-scope", "--name-only", "--get-regexp"];
        let programs = r"^(filter\.|merge\..*\.driver$)";
        let listed = Git::asking(&checkout.top).args(query).arg(programs).answer()?;
        let listed: Vec<_> = listed.iter().flat_map(|text| text.split_terminator('\0')).collect();
        let own = listed.chunks_exact(2).filter(|pair| matches!(pair[0], "local" | "worktree"));
        let silenced = own.map(|pair| pair[1].to_owned()).collect();
        Ok(Self { checkout: checkout.clone(), silenced, scratch: None })
    }

    /// Works like [`Self::unattended`], and keeps no new object.
    pub fn leaving_no_trace(checkout: &Checkout) -> Result<Self> {
        Ok(Self { scratch: Self::for_the_user(checkout)?.scratch, ..Self::unattended(checkout)? })
    }

    /// Looks at another checkout of the same repository, with the same scratch objects.
    pub fn beside(&self, other: &Checkout) -> Result<Self> {
        Ok(Self { scratch: self.scratch.clone(), ..Self::unattended(other)? })
    }

    /// Says whether files that a filter would clean are taken as they are on the disk.
    pub fn skips_filters(&self) -> bool {
        self.silenced.iter().any(|name| name.starts_with("filter."))
    }

    pub fn git(&self) -> Git {
        let named = |start| {
            self.silenced.iter().map(String::as_str).filter(move |it| it.starts_with(start))
        };
        let git = Git::asking(&self.checkout.top)
            .overriding(named("filter."), "")
            .overriding(named("merge."), "false")
            .args(["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false"]);
        let Some(scratch) = &self.scratch else { return git };
        // The quotes keep a colon in the path from splitting it.
        let objects = self.checkout.common_dir.join("objects").to_string_lossy().into_owned();
        let quoted = format!("\"{}\"", objects.replace('\\', "\\\\").replace('"', "\\\""));
        git.env("GIT_OBJECT_DIRECTORY", scratch.path())
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted)
    }

    /// Lists the files that differ between two commits or trees, among `only` if it has any.
    pub fn changed(&self, ends: [&str; 2], only: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let wanted: HashSet<_> = only.iter().collect();
        let paths = Difference::between(self.git(), ends, only)?.into_iter().map(|it| it.path);
        Ok(paths.filter(|path| only.is_empty() || wanted.contains(path)).collect())
    }

    /// Finds the last commit that two have in common, if they have any.
    pub fn fork_point(&self, one: &str, other: &str) -> Result<Option<String>> {
        self.git().args(["merge-base", one, other]).answer()
    }

    pub fn conflicts(&self, ours: &str, theirs: &str) -> Result<Vec<PathBuf>> {
        Ok(TrialMerge::by(self.git(), ours, theirs)?.conflicts)
    }

    /// Makes a commit in Syntaur's name, which is on no branch.
    pub fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let mut git = self.git().args(["commit-tree", "--no-gpg-sign", tree]).input(message);
        for role in ["AUTHOR", "COMMITTER"] {
            git = git
                .env(&format!("GIT_{role}_NAME"), "Syntaur")
                .env(&format!("GIT_{role}_EMAIL"), "");
        }
        git.args(parents.iter().flat_map(|parent| ["-p", parent])).text()
    }
}
