//! Reading files within a limit, and replacing them atomically.

mod lock;
mod tracker;

use std::fs::{self, File};
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};

use bstr::io::BufReadExt;
pub use lock::{Lock, LockWait, lock_briefly};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempPath;
pub(crate) use tracker::ReadTracker;

use crate::error::{Error, IoContext, Optional, Result};
use crate::sys::paths;
use crate::sys::platform::{self, Access};

/// No file that Syntaur reads or writes as text may be larger.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
pub const BOM: char = '\u{feff}';
const TEMP_PREFIX: &str = ".syntaur-";
const TEMP_SUFFIX: &str = ".tmp";

pub fn read(path: &Path) -> Result<String> {
    String::from_utf8(read_bytes(path)?).map_err(|error| {
        let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        Error::malformed(path, line, "this is not UTF-8 text; save the file as UTF-8")
    })
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    tracker::note(path);
    let read = || {
        let file = platform::open_without_blocking(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        within_limit(size)?;
        let mut bytes = Vec::with_capacity(size);
        file.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().cannot("read", path)
}

/// Gives the whole lines within the first few kilobytes of a file.
pub fn read_opening(path: &Path) -> Option<String> {
    let mut bytes = [0; 4096];
    let count = platform::open_without_blocking(path).ok()?.read(&mut bytes).ok()?;
    let end = bytes[..count].iter().rposition(|byte| *byte == b'\n')?;
    String::from_utf8(bytes[..=end].to_vec()).ok()
}

/// Finds a line, with its ending, in less time than it takes to hold a long file in memory.
pub fn line_starting_with(path: &Path, start: &str) -> Result<Option<String>> {
    let file = platform::open_without_blocking(path).cannot("read", path)?;
    let mut lines = io::BufReader::with_capacity(32 << 10, file.take(MAX_TEXT_BYTES as u64));
    let mut found = None;
    let look = |line: &[u8]| {
        found = line.starts_with(start.as_bytes()).then(|| String::from_utf8_lossy(line).into());
        Ok(found.is_none())
    };
    lines.for_byte_line_with_terminator(look).cannot("read", path).map(|()| found)
}

pub fn within_limit(size: usize) -> io::Result<()> {
    if size > MAX_TEXT_BYTES {
        return Err(io::Error::other(format!("the limit is {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    Ok(())
}

/// Returns the number of the line that holds byte `offset`.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() + 1
}

/// Returns a short text that changes whenever the file does, or `None` if there is no such file.
pub fn stamp(path: &Path) -> Option<String> {
    let metadata = path.metadata().ok()?;
    let age = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
    Some(format!("{}:{}:{}", age.as_nanos(), metadata.len(), platform::file_id(&metadata)))
}

/// Compares two plain files of any size.
pub fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let (first, second) = (one.metadata()?, other.metadata()?);
    if !first.is_file() || !second.is_file() || first.len() != second.len() {
        return Ok(false);
    }
    let (mut one, mut other) = (io::BufReader::new(File::open(one)?), File::open(other)?);
    let mut theirs = Vec::new();
    while let ours @ [_, ..] = one.fill_buf()? {
        theirs.resize(ours.len(), 0);
        other.read_exact(&mut theirs)?;
        if ours != theirs {
            return Ok(false);
        }
        one.consume(theirs.len());
    }
    Ok(true)
}

/// Returns the line ending that `text` uses.
pub fn newline_of(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) {
        "\r\n"
    } else {
        "\n"
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(read(path)?.trim_start_matches(BOM))
        .map_err(|error| Error::malformed(path, error.line().max(1), error.to_string()))
}

pub fn to_json(path: &Path, value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string_pretty(value).map_err(io::Error::other);
    Ok(json.cannot("write", path)? + "\n")
}

/// Writes paths as JSON, even those that are not UTF-8.
pub fn as_names<S: serde::Serializer>(paths: &[PathBuf], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}

/// Lists the names in a folder, sorted, without hidden ones. A missing folder is empty.
pub fn names_in(dir: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(dir).cannot("list", dir).optional()?.into_iter().flatten() {
        let name = entry.cannot("list", dir)?.file_name().into_string();
        names.extend(name.ok().filter(|name| !name.starts_with('.')));
    }
    names.sort_unstable();
    Ok(names)
}

pub fn create_dirs(dir: &Path) -> Result<()> {
    fs::create_dir_all(dir).cannot("create", dir)
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).cannot("remove", path).optional().map(drop)
}

/// Removes a file or a folder with all in it, if it is there. What a link leads to stays.
pub fn remove_tree(path: &Path) -> Result<()> {
    let remove = || {
        if !path.symlink_metadata()?.is_dir() {
            return fs::remove_file(path);
        }
        fs::remove_dir_all(path).or_else(|_| {
            // Some tools make the folders of their caches read-only.
            let entries = walkdir::WalkDir::new(path).into_iter().flatten();
            for folder in entries.filter(|entry| entry.file_type().is_dir()) {
                let _ = fs::set_permissions(folder.path(), Access::PrivateFolder.permissions());
            }
            fs::remove_dir_all(path)
        })
    };
    remove().cannot("remove", path).optional().map(drop)
}

/// Replaces one file that people also edit; see [`Batch::source`].
pub fn write(path: &Path, text: &str) -> Result<()> {
    let mut batch = Batch::default();
    batch.source(path, text)?;
    batch.commit()
}

/// Files that change together. All are written out before any is replaced, so a full or
/// read-only disk changes nothing, and each replacement is atomic.
#[derive(Default)]
pub struct Batch {
    staged: Vec<(TempPath, PathBuf)>,
    /// The files that the new texts were made from.
    bases: Vec<tracker::Seen>,
}

impl Batch {
    /// Adds a file that cannot be made again. It reaches the disk before it replaces the old one,
    /// and if it is a link, the link stays.
    pub fn source(&mut self, path: &Path, text: &str) -> Result<()> {
        self.source_with(path, text, Access::Normal)
    }

    pub fn source_with(&mut self, path: &Path, text: &str, access: Access) -> Result<()> {
        self.bases.extend(tracker::take(path));
        let file = self.stage(paths::resolve(path).into(), text, access)?;
        file.sync_data().cannot("write", path)
    }

    /// Adds a file that only Syntaur writes. A link in its place is replaced, not followed.
    pub fn generated(&mut self, path: &Path, text: &str) -> Result<()> {
        self.stage(path.to_owned(), text, Access::Normal).map(drop)
    }

    pub fn json(&mut self, path: &Path, value: &impl Serialize) -> Result<()> {
        self.generated(path, &to_json(path, value)?)
    }

    /// Works like [`Self::json`], for a file that a power cut must not leave empty.
    pub fn lasting_json(&mut self, path: &Path, value: &impl Serialize) -> Result<()> {
        let file = self.stage(path.to_owned(), &to_json(path, value)?, Access::Normal)?;
        file.sync_data().cannot("write", path)
    }

    fn stage(&mut self, path: PathBuf, text: &str, access: Access) -> Result<File> {
        let stage = || {
            within_limit(text.len())?;
            let (mut file, temp) = temporary()
                .permissions(access.permissions())
                .tempfile_in(path.parent().unwrap_or(&path))
                .map_err(without_temp_name)?
                .into_parts();
            if let Some(old) = fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file) {
                file.set_permissions(old.permissions())?;
            }
            file.write_all(text.as_bytes())?;
            Ok((file, temp))
        };
        let (file, temp) = stage().cannot("write", &path)?;
        self.staged.push((temp, path));
        Ok(file)
    }

    /// Replaces the files, in the order in which they were added. Under a [`ReadTracker`], it
    /// replaces none if someone else has saved one of them since it was read.
    pub fn commit(self) -> Result<()> {
        self.bases.iter().try_for_each(tracker::Seen::require_unchanged)?;
        self.staged.into_iter().try_for_each(|(temp, path)| {
            temp.persist(&path).map_err(|failure| failure.error).cannot("write", &path)
        })
    }
}

fn temporary() -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new().prefix(TEMP_PREFIX).suffix(TEMP_SUFFIX).clone()
}

/// Removes what killed commands were writing in `dir`. The caller holds the lock that every
/// writer there takes.
pub fn remove_leftovers(dir: &Path) -> Result<()> {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        let name = name.to_string_lossy();
        if name.starts_with(TEMP_PREFIX) && name.ends_with(TEMP_SUFFIX) {
            remove_tree(&path)?;
        }
    }
    Ok(())
}

/// `tempfile` puts its random name into errors, where it only distracts.
#[expect(clippy::needless_pass_by_value, reason = "it is given to `map_err`")]
fn without_temp_name(error: io::Error) -> io::Error {
    error.kind().into()
}

/// A folder that is filled under a hidden name and appears whole, or not at all.
pub struct NewFolder {
    staging: tempfile::TempDir,
    target: PathBuf,
}

impl NewFolder {
    pub fn new(target: &Path) -> Result<Self> {
        let parent = target.parent().unwrap_or(target);
        create_dirs(parent)?;
        let staging = temporary().tempdir_in(parent);
        let staging = staging.map_err(without_temp_name).cannot("create", target)?;
        Ok(Self { staging, target: target.to_owned() })
    }

    /// Returns where the folder is while it is being filled.
    pub fn path(&self) -> &Path {
        self.staging.path()
    }

    pub fn add(&self, name: impl AsRef<Path>, bytes: &[u8], access: Access) -> Result<()> {
        let path = self.path().join(&name);
        let write = || {
            if access != Access::Executable {
                within_limit(bytes.len())?;
            }
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            platform::create_new(&path, access)?.write_all(bytes)
        };
        write().cannot("write", &self.target.join(name))
    }

    /// Gives the folder its real name. It fails if something other than an empty folder is in the
    /// way.
    pub fn publish(self) -> Result<()> {
        fs::rename(self.path(), &self.target).cannot("create", &self.target)?;
        let _ = self.staging.keep();
        Ok(())
    }
}

/// Says whether `path` is a file itself, and not a link to one.
pub fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file())
}
