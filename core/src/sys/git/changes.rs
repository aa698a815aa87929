//! What git says has changed: in the index, since a revision, or in each commit since then.

use std::collections::HashSet;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::program::{fields, setting_names};
use super::{Checkout, FileVersion, Git, Status};
use crate::error::{Error, Optional, Result};
use crate::sys::files::{self, is_plain_file};

const RAW_LISTING: [&str; 6] =
    ["--raw", "-z", "--find-renames", "--no-abbrev", "--no-relative", "--ignore-submodules"];

/// What stands for the blob of a file that is on the disk.
pub(super) const ON_DISK: &str = "0";

pub struct Changes<'a> {
    top: PathBuf,
    unattended: Option<Unattended>,
    /// The paths at or below which a change counts. If there are none, every change does.
    roots: HashSet<&'a Path>,
}

/// One file in a listing.
#[derive(Clone, Debug)]
pub struct Change {
    /// The short name of the commit that made it, if one did.
    pub commit: String,
    pub(super) path: PathBuf,
    pub(super) former_path: Option<PathBuf>,
    /// The file's blob in each parent, and then its new blob.
    pub(super) blobs: Vec<String>,
}

pub(super) fn is_regular(mode: &str) -> bool {
    mode.starts_with("100")
}

/// A checkout in which git must not run any program that the repository's settings name.
#[derive(Clone)]
struct Unattended {
    checkout: Checkout,
    /// The names of the filters' settings.
    silenced: Vec<String>,
}

impl Unattended {
    fn new(checkout: &Checkout) -> Result<Self> {
        let mut unattended = Self { checkout: checkout.clone(), silenced: Vec::new() };
        // Asking git would nearly double a commit's cost, and few repositories have any of these
        // sections. The user's own Git LFS filter would take programs from the last.
        let may_name_one = |file: PathBuf| {
            files::read(&file).optional().map_or(true, |text| {
                let text = text.unwrap_or_default().to_ascii_lowercase();
                ["filter", "include", "lfs"].iter().any(|section| text.contains(section))
            })
        };
        if may_name_one(checkout.common_dir.join("config"))
            || may_name_one(checkout.git_dir.join("config.worktree"))
        {
            unattended.silenced = setting_names(unattended.git(), r"^filter\.")?;
        }
        Ok(unattended)
    }

    /// Git is told where the repository is, so that it takes its settings from the files seen above.
    fn git(&self) -> Git {
        Git::asking(&self.checkout.top)
            .env("GIT_DIR", &self.checkout.git_dir)
            .env("GIT_COMMON_DIR", &self.checkout.common_dir)
            .env("GIT_WORK_TREE", &self.checkout.top)
            .overriding(self.silenced.iter().map(String::as_str), "")
    }
}

impl<'a> Changes<'a> {
    /// Asks git as the user would.
    pub fn as_invoked(dir: &Path, roots: &'a [PathBuf]) -> Result<Self> {
        // Git is asked, since in its hooks the environment may name the repository.
        let top = Git::as_invoked(dir).args(["rev-parse", "--show-toplevel"]).text();
        let top = top.map_err(|error| {
            Error::refused(
                format!("--staged and --since need a git repository: {error}"),
                "name the files instead",
            )
        })?;
        let roots = roots.iter().map(PathBuf::as_path).collect();
        Ok(Self { top: top.into(), unattended: None, roots })
    }

    /// Asks git in the way that is safe for the hook.
    pub fn asking(checkout: &Checkout) -> Result<Self> {
        let unattended = Some(Unattended::new(checkout)?);
        Ok(Self { top: checkout.top.clone(), unattended, roots: HashSet::new() })
    }

    /// Counts only the changes at or below other roots.
    pub fn within<'b>(&self, roots: &'b [PathBuf]) -> Changes<'b> {
        let roots = roots.iter().map(PathBuf::as_path).collect();
        Changes { top: self.top.clone(), unattended: self.unattended.clone(), roots }
    }

    pub fn staged(&self) -> Result<Vec<FileVersion>> {
        self.versions(&self.listed(self.diff().args(["--cached", "--"]))?)
    }

    /// Compares HEAD, the index and the disk in one run of git, for the three methods that follow.
    pub fn status(&self, lists_untracked: bool) -> Result<Status> {
        let untracked = if lists_untracked { "-uall" } else { "-uno" };
        Status::read(self.program(), &["--find-renames", "--ignore-submodules", untracked], &[])
    }

    pub fn staged_in(&self, status: &Status) -> Result<Vec<FileVersion>> {
        self.versions(&self.covered(&status.staged).collect::<Vec<_>>())
    }

    /// Lists the tracked files on disk that differ from the index and `matter`, and then the paths of
    /// the others. Git is asked for the earlier texts of the first only.
    pub fn unstaged_in(
        &self,
        status: &Status,
        matter: fn(&FileVersion) -> bool,
    ) -> Result<(Vec<FileVersion>, Vec<PathBuf>)> {
        let matters = |change: &Change| matter(&FileVersion::whole(change.path.clone()));
        let (compared, rest): (Vec<_>, Vec<_>) = self.covered(&status.edited).partition(matters);
        Ok((self.versions(&compared)?, rest.into_iter().map(|change| change.path).collect()))
    }

    pub fn untracked_in(&self, status: &Status) -> Vec<FileVersion> {
        self.whole_files(&status.untracked)
    }

    /// Finds the commit at which `revision` and HEAD parted.
    pub fn fork_point(&self, revision: &str) -> Result<String> {
        let found = self.git("merge-base").args(["--end-of-options", revision, "HEAD"]).text();
        found.map_err(|error| {
            Error::refused(
                format!("cannot find where `{revision}` and HEAD parted: {error}"),
                "in CI, fetch the whole history",
            )
        })
    }

    /// Lists the tracked files on disk that differ from the commit `base`.
    pub fn edited_since(&self, base: &str) -> Result<Vec<FileVersion>> {
        let mut changes = self.listed(self.diff().args([base, "--"]))?;
        for change in &mut changes {
            change.blobs.pop();
            change.blobs.push(ON_DISK.into());
        }
        self.versions(&changes)
    }

    pub fn untracked(&self, includes_ignored: bool) -> Result<Vec<FileVersion>> {
        let list = self.git("ls-files").args(["-z", "--others"]);
        Ok(self
            .whole_files(&list.args((!includes_ignored).then_some("--exclude-standard")).paths()?))
    }

    /// Lists what each commit since `base` changed. A merge changed what is in none of its parents.
    pub fn each_since(&self, base: &str) -> Result<Vec<Change>> {
        self.listed(self.log("%h", base).args(RAW_LISTING).args(["-c", "--root", "--"]))
    }

    /// Lists each commit's name and message, with its author as the last line.
    pub fn messages_since(&self, base: &str) -> Result<Vec<(String, String)>> {
        let log = self.log("%h %B%nAuthor: %an <%ae>", base).args(["-z", "--"]).text()?;
        let entries = log.split('\0').filter_map(|entry| entry.split_once(' '));
        Ok(entries.map(|(id, text)| (format!("commit {id}"), text.to_owned())).collect())
    }

    /// Fetches the texts of the changed files.
    pub fn versions(&self, changes: &[Change]) -> Result<Vec<FileVersion>> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let ids = changes.iter().flat_map(|change| &change.blobs).flat_map(|id| [id, "\n"]);
        let blobs = self.git("cat-file").arg("--batch").input(ids.collect::<String>()).bytes()?;
        let mut rest = &blobs[..];
        let mut next_blob = || {
            let mut header = String::new();
            rest.read_line(&mut header).ok()?;
            let size = header.trim_end().split(' ').nth(2)?.parse().ok()?;
            let blob = rest.split_off(..size)?;
            rest.split_off_first();
            Some(blob)
        };
        let mut versions = Vec::with_capacity(changes.len());
        for change in changes {
            // Git answers in the order of `blobs`: one for each parent, and then the new one.
            let mut earlier = Vec::new();
            for _ in 1..change.blobs.len() {
                earlier.extend(next_blob());
            }
            versions.push(FileVersion {
                path: change.path.clone(),
                before: (!earlier.is_empty()).then(|| earlier.join(&b'\n').to_str_lossy().into()),
                former_path: change.former_path.clone(),
                stored: next_blob().map(<[u8]>::to_vec),
            });
        }
        Ok(versions)
    }

    fn program(&self) -> Git {
        self.unattended.as_ref().map_or_else(|| Git::as_invoked(&self.top), Unattended::git)
    }

    fn git(&self, subcommand: &str) -> Git {
        self.program().arg(subcommand)
    }

    fn diff(&self) -> Git {
        self.git("diff").args(RAW_LISTING)
    }

    fn log(&self, format: &str, base: &str) -> Git {
        let log = self.git("log").args(["--no-show-signature", "--encoding=UTF-8"]);
        log.args([format!("--format={format}"), format!("{base}..HEAD")])
    }

    fn covers(&self, path: &Path) -> bool {
        self.roots.is_empty() || path.ancestors().any(|dir| self.roots.contains(dir))
    }

    /// Picks the changes that count, and makes their paths absolute.
    fn covered(&self, changes: &[Change]) -> impl Iterator<Item = Change> {
        let placed = changes.iter().map(|change| Change {
            path: self.top.join(&change.path),
            former_path: change.former_path.as_ref().map(|path| self.top.join(path)),
            ..change.clone()
        });
        placed.filter(|change| self.covers(&change.path))
    }

    fn whole_files(&self, names: &[PathBuf]) -> Vec<FileVersion> {
        let paths = names.iter().map(|name| self.top.join(name));
        paths
            .filter(|path| self.covers(path) && is_plain_file(path))
            .map(FileVersion::whole)
            .collect()
    }

    /// Reads a raw listing. A file has a colon for each parent, then the modes, the blobs and a
    /// status, and then its path, or two paths for a rename. Any other field names a commit.
    fn listed(&self, git: Git) -> Result<Vec<Change>> {
        let listing = git.bytes()?;
        let mut fields = fields(&listing);
        let mut commit = String::new();
        let mut changes = Vec::new();
        while let Some(field) = fields.next() {
            let header = field.trim().to_str_lossy();
            let parents = header.bytes().take_while(|byte| *byte == b':').count();
            let words: Vec<_> = header.split(' ').collect();
            let Some(status) = words.get(2 * parents + 2) else {
                commit = header.into_owned();
                continue;
            };
            let mut next_path = || self.top.join(fields.next().unwrap_or_default().to_path_lossy());
            let former_path = (parents == 1 && status.starts_with(['R', 'C'])).then(&mut next_path);
            let path = next_path();
            if is_regular(words[parents]) && self.covers(&path) {
                let blobs =
                    words[parents + 1..][..=parents].iter().map(ToString::to_string).collect();
                changes.push(Change { commit: commit.clone(), path, former_path, blobs });
            }
        }
        Ok(changes)
    }
}
