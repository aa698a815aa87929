//! What git says has changed: in the index, since a revision, or in each commit since then.

use std::collections::HashSet;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use syntaur_core::git::Git;
use syntaur_core::{Error, Result};

use super::sources::{Subject, is_plain_file};

const RAW_LISTING: [&str; 5] = ["--raw", "-z", "--find-renames", "--no-abbrev", "--no-relative"];

pub struct Changes<'a> {
    top: PathBuf,
    /// If there are any, only what lies at or below one of them counts.
    roots: HashSet<&'a Path>,
}

/// One file in a raw listing.
pub struct Change {
    /// The short name of the commit that made it, if one did.
    pub commit: String,
    path: PathBuf,
    former_path: Option<PathBuf>,
    /// Its blob in each parent, and then its new blob, which is all zeros if it is on disk.
    blobs: Vec<String>,
}

impl<'a> Changes<'a> {
    pub fn new(dir: &Path, roots: &'a [PathBuf]) -> Result<Self> {
        // Git is asked, since in its hooks the environment may name the repository.
        let top = Git::as_invoked(dir).args(["rev-parse", "--show-toplevel"]).text();
        let top = top.map_err(|error| {
            Error::refused(
                format!("--staged and --since need a git repository: {error}"),
                "name the files instead",
            )
        })?;
        Ok(Self { top: top.into(), roots: roots.iter().map(PathBuf::as_path).collect() })
    }

    pub fn staged(&self) -> Result<Vec<Subject>> {
        self.subjects(&self.listed(self.git("diff").args(RAW_LISTING).args(["--cached", "--"]))?)
    }

    /// The commit at which `revision` and HEAD parted.
    pub fn fork_point(&self, revision: &str) -> Result<String> {
        let found = self.git("merge-base").args(["--end-of-options", revision, "HEAD"]).text();
        found.map_err(|error| {
            Error::refused(
                format!("cannot find where `{revision}` and HEAD parted: {error}"),
                "in CI, fetch the whole history",
            )
        })
    }

    /// The files on disk that differ from `base`, untracked ones included.
    pub fn net_since(&self, base: &str) -> Result<Vec<Subject>> {
        let mut changes = self.listed(self.git("diff").args(RAW_LISTING).args([base, "--"]))?;
        for change in &mut changes {
            change.blobs.pop();
            change.blobs.push("0".into());
        }
        let mut subjects = self.subjects(&changes)?;
        let names = self.git("ls-files").args(["-z", "--others", "--exclude-standard"]).bytes()?;
        let untracked = fields(&names).map(|name| self.top.join(name.to_path_lossy()));
        let untracked = untracked.filter(|path| self.covers(path) && is_plain_file(path));
        subjects.extend(untracked.map(Subject::whole));
        Ok(subjects)
    }

    /// What each commit since `base` changed. A merge changed what is in none of its parents.
    pub fn each_since(&self, base: &str) -> Result<Vec<Change>> {
        self.listed(self.log("%h", base).args(RAW_LISTING).args(["-c", "--root", "--"]))
    }

    /// Each commit's name and message, with its author as the last line.
    pub fn messages_since(&self, base: &str) -> Result<Vec<(String, String)>> {
        let log = self.log("%h %B%nAuthor: %an <%ae>", base).args(["-z", "--"]).text()?;
        let entries = log.split('\0').filter_map(|entry| entry.split_once(' '));
        Ok(entries.map(|(id, text)| (format!("commit {id}"), text.to_owned())).collect())
    }

    /// Fetches the texts of the changed files.
    pub fn subjects(&self, changes: &[Change]) -> Result<Vec<Subject>> {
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
        let subject = |change: &Change| {
            let earlier: Vec<_> = change.blobs[1..].iter().filter_map(|_| next_blob()).collect();
            Subject {
                path: change.path.clone(),
                before: (!earlier.is_empty()).then(|| earlier.join(&b'\n').to_str_lossy().into()),
                former_path: change.former_path.clone(),
                stored: next_blob().map(<[u8]>::to_vec),
            }
        };
        Ok(changes.iter().map(subject).collect())
    }

    fn git(&self, subcommand: &str) -> Git {
        Git::as_invoked(&self.top).arg(subcommand)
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
        let (mut fields, mut commit, mut changes) = (fields(&listing), String::new(), Vec::new());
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
            if words[parents].starts_with("100") && self.covers(&path) {
                let blobs =
                    words[parents + 1..][..=parents].iter().map(ToString::to_string).collect();
                changes.push(Change { commit: commit.clone(), path, former_path, blobs });
            }
        }
        Ok(changes)
    }
}

fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}
