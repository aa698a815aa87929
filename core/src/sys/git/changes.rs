//! What git says has changed: in the index, since a revision, or in each commit since then.

use std::collections::HashSet;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use super::program::{fields, setting_names};
use super::{Checkout, FileVersion, Git};
use crate::error::{Error, Result};
use crate::sys::files::is_plain_file;

const RAW_LISTING: [&str; 6] =
    ["--raw", "-z", "--find-renames", "--no-abbrev", "--no-relative", "--ignore-submodules"];

pub struct Changes<'a> {
    top: PathBuf,
    /// Whether git must not run any program of the repository's.
    is_unattended: bool,
    /// The names of the filters' settings, which are looked up when a comparison needs them.
    filters: Arc<OnceLock<Option<Vec<String>>>>,
    /// The paths at or below which a change counts. If there are none, every change does.
    roots: HashSet<&'a Path>,
}

/// One file in a raw listing.
pub struct Change {
    /// The short name of the commit that made it, if one did.
    pub commit: String,
    path: PathBuf,
    former_path: Option<PathBuf>,
    /// The file's blob in each parent, and then its new blob, which is all zeros if it is on disk.
    blobs: Vec<String>,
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
        Ok(Self { top: top.into(), is_unattended: false, filters: Arc::default(), roots })
    }

    /// Asks git in the way that is safe for the hook.
    pub fn asking(checkout: &Checkout) -> Self {
        let (top, roots) = (checkout.top.clone(), HashSet::new());
        Self { top, is_unattended: true, filters: Arc::default(), roots }
    }

    /// Counts only the changes at or below other roots.
    pub fn within<'b>(&self, roots: &'b [PathBuf]) -> Changes<'b> {
        let roots = roots.iter().map(PathBuf::as_path).collect();
        let (top, filters) = (self.top.clone(), Arc::clone(&self.filters));
        Changes { top, is_unattended: self.is_unattended, filters, roots }
    }

    pub fn staged(&self) -> Result<Vec<FileVersion>> {
        self.versions(&self.listed(self.diff()?.args(["--cached", "--"]))?)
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
        self.versions(&self.on_disk(Some(base))?)
    }

    /// Lists the tracked files on disk that differ from the index and `matter`, and then the paths of
    /// the others. Git is asked for the earlier texts of the first only.
    pub fn unstaged(
        &self,
        matter: fn(&FileVersion) -> bool,
    ) -> Result<(Vec<FileVersion>, Vec<PathBuf>)> {
        let matters = |change: &Change| matter(&FileVersion::whole(change.path.clone()));
        let (compared, rest): (Vec<_>, Vec<_>) = self.on_disk(None)?.into_iter().partition(matters);
        Ok((self.versions(&compared)?, rest.into_iter().map(|change| change.path).collect()))
    }

    fn on_disk(&self, base: Option<&str>) -> Result<Vec<Change>> {
        let mut changes = self.listed(self.diff()?.args(base).arg("--"))?;
        for change in &mut changes {
            change.blobs.pop();
            change.blobs.push("0".into());
        }
        Ok(changes)
    }

    pub fn untracked(&self, includes_ignored: bool) -> Result<Vec<FileVersion>> {
        let list = self.git("ls-files").args(["-z", "--others"]);
        let names = list.args((!includes_ignored).then_some("--exclude-standard")).bytes()?;
        let paths = fields(&names).map(|name| self.top.join(name.to_path_lossy()));
        let paths = paths.filter(|path| self.covers(path) && is_plain_file(path));
        Ok(paths.map(FileVersion::whole).collect())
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

    fn git(&self, subcommand: &str) -> Git {
        let git = if self.is_unattended { Git::asking } else { Git::as_invoked };
        git(&self.top).arg(subcommand)
    }

    /// Of the questions that the hook asks, only a comparison can make git run a filter.
    fn diff(&self) -> Result<Git> {
        if !self.is_unattended {
            return Ok(self.git("diff").args(RAW_LISTING));
        }
        let names = self.filters.get_or_init(|| setting_names(&self.top, r"^filter\.").ok());
        let names =
            names.as_ref().ok_or_else(|| Error::refused("cannot read git's settings", ""))?;
        let git = Git::asking(&self.top).overriding(names.iter().map(String::as_str), "");
        Ok(git.arg("diff").args(RAW_LISTING))
    }

    fn log(&self, format: &str, base: &str) -> Git {
        let log = self.git("log").args(["--no-show-signature", "--encoding=UTF-8"]);
        log.args([format!("--format={format}"), format!("{base}..HEAD")])
    }

    fn covers(&self, path: &Path) -> bool {
        self.roots.is_empty() || path.ancestors().any(|dir| self.roots.contains(dir))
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
            let is_regular_file = words[parents].starts_with("100");
            if is_regular_file && self.covers(&path) {
                let blobs =
                    words[parents + 1..][..=parents].iter().map(ToString::to_string).collect();
                changes.push(Change { commit: commit.clone(), path, former_path, blobs });
            }
        }
        Ok(changes)
    }
}
