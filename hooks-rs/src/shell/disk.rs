//! The file system as the command has left it so far: the real one, under the command's changes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syntaur_core::sys::files;
use syntaur_core::sys::paths::Resolver;

use super::budget::{Budget, MAX_EXPANSION, PER_SYSTEM_CALL};
use super::stream::Stream;
use crate::effects::holes;

const MAX_READ_BYTES: u64 = 256 << 10;
/// A length beyond that of any path that a system accepts.
const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Dir,
    File,
    Link,
    Missing,
}

impl From<fs::FileType> for Kind {
    fn from(kind: fs::FileType) -> Self {
        match (kind.is_dir(), kind.is_symlink()) {
            (true, _) => Self::Dir,
            (_, true) => Self::Link,
            _ => Self::File,
        }
    }
}

#[derive(Clone)]
pub enum Entry {
    NewDir,
    File(Stream),
    Link(PathBuf),
    /// The entry holds what this path holds on the real disk.
    Copy(PathBuf),
    Gone,
}

#[derive(Default)]
pub struct Disk {
    pub resolver: Resolver,
    pub budget: Budget,
    /// Whether something has run whose changes are not in the picture.
    pub is_disturbed: bool,
    /// Files in a project's `.syntaur/` that a search found, and the command did not name.
    pub swept_up: RefCell<BTreeSet<String>>,
    /// The first match of each `*` that took in a whole folder.
    pub whole_folders: RefCell<BTreeSet<String>>,
    changed: BTreeMap<PathBuf, Entry>,
}

impl Disk {
    /// Finds where the absolute `path` leads, if it is known and the budget allows finding out.
    pub fn resolve(&self, path: &str) -> Option<PathBuf> {
        (holes::is_known(path) && self.affords(path))
            .then(|| self.resolver.resolve(Path::new(path)).into())
    }

    /// Works like [`Self::resolve`], but does not follow a link at the end unless a slash comes
    /// after it.
    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        let resolved = self.resolve(path)?;
        let is_through = path.ends_with('/') || path.ends_with("/.");
        Some(if is_through {
            resolved
        } else {
            self.resolver.resolve_entry(Path::new(path)).into()
        })
    }

    pub fn affords(&self, path: &str) -> bool {
        let cost = PER_SYSTEM_CALL + 2 * path.matches('/').count();
        (path.len() <= MAX_PATH_BYTES || self.budget.fall_short()) && self.budget.spend(cost)
    }

    /// Tells what the command has made of the resolved `path`. An untouched one is a copy of
    /// itself.
    pub fn entry(&self, path: &Path) -> Entry {
        let nearest = path.ancestors().find_map(|above| self.changed.get_key_value(above));
        match nearest {
            None => Entry::Copy(path.to_owned()),
            Some((at, entry)) if at == path => entry.clone(),
            Some((at, Entry::Copy(from))) => {
                Entry::Copy(from.join(path.strip_prefix(at).unwrap_or(path)))
            }
            Some(_) => Entry::Gone,
        }
    }

    /// Tells what is at the resolved `path`, without following a link there.
    pub fn kind_at(&self, path: &Path) -> Kind {
        match self.entry(path) {
            Entry::NewDir => Kind::Dir,
            Entry::File(_) => Kind::File,
            Entry::Link(_) => Kind::Link,
            Entry::Gone => Kind::Missing,
            Entry::Copy(real) => {
                real.symlink_metadata().map_or(Kind::Missing, |found| found.file_type().into())
            }
        }
    }

    /// Tells what the absolute `path` leads to, if that can be worked out.
    pub fn kind(&self, path: &str) -> Option<Kind> {
        self.resolve(path).map(|resolved| self.kind_at(&resolved))
    }

    pub fn set(&mut self, path: &Path, entry: Entry) {
        let below = self.changed.range(path.to_owned()..).map(|(below, _)| below);
        let below: Vec<_> = below.take_while(|below| below.starts_with(path)).cloned().collect();
        for stale in below {
            self.changed.remove(&stale);
        }
        let target = if let Entry::Link(target) = &entry { Some(target.clone()) } else { None };
        self.resolver.assume(path, target);
        self.changed.insert(path.to_owned(), entry);
    }

    /// Makes the resolved `path` and the folders above it, where they are missing.
    pub fn make_dirs(&mut self, path: &Path) {
        let is_missing =
            |dir: &&Path| self.budget.spend(PER_SYSTEM_CALL) && self.kind_at(dir) == Kind::Missing;
        let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
        for dir in missing.into_iter().rev() {
            self.set(dir, Entry::NewDir);
        }
    }

    /// Gives the text of the absolute `path`.
    pub fn open(&self, path: &str) -> Stream {
        match self.resolve(path).map(|resolved| self.entry(&resolved)) {
            Some(Entry::File(text)) => text,
            Some(Entry::Copy(real)) if real == Path::new("/dev/null") => Stream::default(),
            Some(Entry::Copy(real)) => Stream::file(&real),
            _ => holes::UNKNOWN.into(),
        }
    }

    pub fn open_or_empty(&self, path: &str) -> Stream {
        if self.kind(path) == Some(Kind::Missing) { Stream::default() } else { self.open(path) }
    }

    pub fn read(&self, real: &Path) -> String {
        let is_small = |found: fs::Metadata| {
            (1..=MAX_READ_BYTES).contains(&found.len())
                && self.budget.spend(usize::try_from(found.len() / 64).unwrap_or(usize::MAX))
        };
        let is_worth_it = self.budget.spend(PER_SYSTEM_CALL) && real.metadata().is_ok_and(is_small);
        let text = is_worth_it.then(|| files::read(real).ok()).flatten();
        text.unwrap_or_else(|| holes::UNKNOWN.to_owned())
    }

    /// Lists the absolute `dir` in name order. Returns `None` if it is not known or has too many
    /// entries.
    pub fn list(&self, dir: &str) -> Option<BTreeMap<String, Kind>> {
        let dir = self.resolve(dir)?;
        let mut found = BTreeMap::new();
        if let Entry::Copy(real) = self.entry(&dir) {
            self.budget.spend(2 * PER_SYSTEM_CALL);
            for entry in fs::read_dir(real).into_iter().flatten().flatten() {
                if found.len() == MAX_EXPANSION || !self.budget.spend(3) {
                    return None;
                }
                let kind = entry.file_type().map_or(Kind::File, Kind::from);
                found.insert(entry.file_name().to_string_lossy().into_owned(), kind);
            }
        }
        let below = self.changed.range(dir.clone()..).map(|(path, _)| path);
        for path in below {
            if !path.starts_with(&dir) || !self.budget.spend(1) {
                break;
            }
            if path.parent() == Some(&dir) {
                found.insert(path.file_name()?.to_string_lossy().into_owned(), self.kind_at(path));
            }
        }
        found.retain(|_, kind| *kind != Kind::Missing);
        Some(found)
    }
}
