//! What is to be checked: files on disk, or what git says has changed.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;

use bstr::{ByteSlice, ByteVec};
use ignore::{WalkBuilder, WalkState};
use syntaur_core::error::IoContext;
use syntaur_core::files::{self, MAX_TEXT_BYTES};
use syntaur_core::git::Checkout;
use syntaur_core::{Error, Result, platform, process};

/// Git looks this far for the NUL that makes a file binary.
const SNIFFED_BYTES: usize = 8000;

pub struct Subject {
    /// Resolved.
    pub path: PathBuf,
    /// `None` if all of it counts as new.
    pub before: Option<String>,
    /// Where `before` was, if the file has been renamed.
    pub former_path: Option<PathBuf>,
    staged: Option<Vec<u8>>,
}

impl Subject {
    fn whole(path: PathBuf) -> Self {
        Self { path, before: None, former_path: None, staged: None }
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
        let bytes = self.staged.clone().map_or_else(|| read().cannot("read", &self.path), Ok)?;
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
    let (mut paths, mut faults) =
        (roots.iter().flat_map(|root| known_to_git(root)).collect::<Vec<_>>(), Vec::new());
    for entry in all {
        entry.map_or_else(|fault| faults.push(fault), |path| paths.push(path));
    }
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths.dedup();
    Ok((paths.into_iter().map(Subject::whole).collect(), faults))
}

/// A file that is tracked counts though a rule ignores it, and the walk reads `{a,b}` in a rule as
/// git does not.
fn known_to_git(dir: &Path) -> Vec<PathBuf> {
    let listed = Checkout::containing(dir).filter(|_| dir.is_dir()).map(|git| git.files_in(dir));
    listed.into_iter().flatten().filter(|path| is_plain_file(path)).collect()
}

fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file())
}

fn git(dir: &Path, args: &[&str], input: &str) -> Result<Vec<u8>> {
    let run = || {
        Command::new("git").args(args).current_dir(dir).stdin(process::as_input(input)?).output()
    };
    let output = run().cannot("run", Path::new("git"))?;
    if !output.status.success() {
        return Err(Error::refused(
            format!("`git {}` failed: {}", args[0], String::from_utf8_lossy(&output.stderr).trim()),
            "",
        ));
    }
    Ok(output.stdout)
}

fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

/// Git is asked, since in its hooks the environment may name the repository.
fn top_of(dir: &Path) -> Result<PathBuf> {
    let top = git(dir, &["rev-parse", "--show-toplevel"], "").map_err(|error| {
        Error::refused(
            format!("--staged and --since need a git repository: {error}"),
            "name the files instead",
        )
    })?;
    Ok(top.trim_end_with(|letter| letter == '\n').to_path_lossy().into_owned())
}

pub fn staged(dir: &Path, roots: &[PathBuf]) -> Result<Vec<Subject>> {
    changes(&top_of(dir)?, "--cached", roots)
}

fn fork_point(dir: &Path, revision: &str) -> Result<String> {
    let output = git(&top_of(dir)?, &["merge-base", "--end-of-options", revision, "HEAD"], "")
        .map_err(|error| {
            Error::refused(
                format!("cannot find where `{revision}` and HEAD parted: {error}"),
                "in CI, fetch the whole history",
            )
        })?;
    Ok(String::from_utf8_lossy(&output).trim().to_owned())
}

pub fn since(dir: &Path, revision: &str, roots: &[PathBuf]) -> Result<Vec<Subject>> {
    let top = top_of(dir)?;
    let mut subjects = changes(&top, &fork_point(dir, revision)?, roots)?;
    let untracked = git(&top, &["ls-files", "-z", "--others", "--exclude-standard"], "")?;
    let untracked = fields(&untracked)
        .map(|name| top.join(name.to_path_lossy()))
        .filter(|path| is_under(roots, path) && is_plain_file(path));
    subjects.extend(untracked.map(Subject::whole));
    Ok(subjects)
}

fn is_under(roots: &[PathBuf], path: &Path) -> bool {
    roots.is_empty() || roots.iter().any(|root| path.starts_with(root))
}

fn changes(top: &Path, against: &str, roots: &[PathBuf]) -> Result<Vec<Subject>> {
    let raw = git(
        top,
        &[
            "diff",
            "--raw",
            "-z",
            "--find-renames",
            "--no-abbrev",
            "--no-relative",
            "--diff-filter=AMRT",
            against,
            "--",
        ],
        "",
    )?;
    let (mut fields, mut changed) = (fields(&raw), Vec::new());
    // Each is `:mode mode blob blob status`, then one path, or two for a rename.
    while let Some(header) = fields.next() {
        let header = header.to_str_lossy();
        let [_, mode, old, new, status] = header.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let mut next_path = || top.join(fields.next().unwrap_or_default().to_path_lossy());
        let former_path = status.starts_with('R').then(&mut next_path);
        let path = next_path();
        if mode.starts_with("100") && is_under(roots, &path) {
            let ids = format!("{old}\n{}\n", if against == "--cached" { new } else { "0" });
            changed.push((Subject { former_path, ..Subject::whole(path) }, ids));
        }
    }
    let blobs = git(
        top,
        &["cat-file", "--batch"],
        &changed.iter().map(|(_, ids)| ids.as_str()).collect::<String>(),
    )?;
    let mut rest = &blobs[..];
    let mut next_blob = || {
        let mut header = String::new();
        rest.read_line(&mut header).ok()?;
        let size = header.trim_end().split(' ').nth(2)?.parse().ok()?;
        let blob = rest.split_off(..size)?;
        rest.split_off_first();
        Some(blob)
    };
    let subject = |(subject, _)| {
        let (old, new) = (next_blob(), next_blob());
        Subject {
            before: old.map(|old| old.to_str_lossy().into_owned()),
            staged: new.map(<[u8]>::to_vec),
            ..subject
        }
    };
    Ok(changed.into_iter().map(subject).collect())
}

/// Each commit's name and message, with its author as the last line.
pub fn messages_since(dir: &Path, revision: &str) -> Result<Vec<(String, String)>> {
    let range = format!("{}..HEAD", fork_point(dir, revision)?);
    let log = git(
        dir,
        &[
            "log",
            "-z",
            "--no-show-signature",
            "--encoding=UTF-8",
            "--format=%h %B%nAuthor: %an <%ae>",
            &range,
            "--",
        ],
        "",
    )?;
    Ok(fields(&log)
        .filter_map(|entry| {
            entry
                .to_str_lossy()
                .split_once(' ')
                .map(|(id, text)| (format!("commit {id}"), text.to_owned()))
        })
        .collect())
}

/// Without the diff that `git commit --verbose` puts below it.
pub fn commit_message(file: &Path) -> Result<String> {
    let text = files::read(file)?;
    let lines = text
        .lines()
        .take_while(|line| !line.ends_with("------------------------ >8 ------------------------"));
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}
