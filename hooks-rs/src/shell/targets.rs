//! From an argument to an effect, and to the matching change in the picture of the disk.

use std::path::PathBuf;

use syntaur_core::PROJECT_DIR;
use syntaur_core::sys::paths;

use super::Shell;
use super::disk::{Entry, Kind};
use super::stream::Stream;
use crate::effects::holes::{self, BELOW, NAME};
use crate::effects::{Change, Effect, Extent, Operation};

/// What happens to a link at the end of a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Followed,
    Replaced,
}

impl Shell<'_> {
    /// Adds an effect on `path`. Returns the resolved path, if it is known in full.
    pub(super) fn record(
        &mut self,
        operation: Operation,
        extent: Extent,
        path: &str,
        link: Link,
    ) -> Option<PathBuf> {
        let absolute = self.absolute(path);
        if path.is_empty() || !self.disk.affords(&absolute) {
            return None;
        }
        let (known, extent) = match absolute.find(holes::ALL) {
            None => (absolute.clone(), extent),
            Some(at) => {
                self.disk.is_disturbed = true;
                let part = known_part(&absolute, at, extent);
                self.effects.unchecked |=
                    part.as_ref().is_none_or(|(_, extent)| *extent == Extent::Prefix);
                part?
            }
        };
        let named = PathBuf::from(&known);
        let disk = &self.disk;
        let is_through = known.ends_with('/') || known.ends_with("/.") || extent == Extent::Within;
        let mut resolved = match link {
            _ if is_through => disk.resolver.resolve(&named),
            Link::Followed if extent != Extent::Prefix => disk.resolver.resolve(&named),
            _ => disk.resolver.resolve_entry(&named),
        };
        if extent == Extent::Prefix && is_through {
            resolved = resolved.below("");
        }
        // For `/dev/tcp` and `/dev/udp`, bash opens a socket and no file.
        if paths::is_stream(&resolved)
            || ["/dev/tcp", "/dev/udp"].iter().any(|dir| resolved.starts_with(dir))
        {
            return None;
        }
        let exact = holes::is_known(&absolute).then(|| resolved.to_path_buf());
        self.effects.push(Effect { operation, extent, path: resolved, named });
        exact
    }

    pub(super) fn write_text(&mut self, path: &str, change: Change, text: Stream) {
        self.write_entry(path, change, Link::Followed, Entry::File(text));
    }

    /// Gives a file contents that are not known.
    pub(super) fn write(&mut self, path: &str) {
        self.write_text(path, Change::Unknown, holes::UNKNOWN.into());
    }

    pub(super) fn write_entry(&mut self, path: &str, change: Change, link: Link, entry: Entry) {
        if self.is_only_swept_up(path) {
            return;
        }
        if let Some(resolved) = self.record(Operation::Write(change), Extent::Entry, path, link) {
            self.disk.set(&resolved, entry);
        }
    }

    /// Changes a file's mode or times, or creates it empty.
    pub(super) fn touch(&mut self, path: &str, link: Link) {
        if !self.is_only_swept_up(path)
            && let Some(resolved) =
                self.record(Operation::Write(Change::Metadata), Extent::Entry, path, link)
            && self.disk.kind_at(&resolved) == Kind::Missing
        {
            self.disk.set(&resolved, Entry::File(Stream::default()));
        }
    }

    /// Changes a file, or some of the files in a folder.
    pub(super) fn write_within(&mut self, path: &str, change: Change) {
        if self.kind(path) == Some(Kind::File) {
            return self.write_entry(
                path,
                change,
                Link::Followed,
                Entry::File(holes::UNKNOWN.into()),
            );
        }
        self.disk.is_disturbed = true;
        if let Some(resolved) =
            self.record(Operation::Write(change), Extent::Within, path, Link::Followed)
        {
            self.disk.make_dirs(&resolved);
        }
    }

    /// A folder that exists is not written by making it again.
    pub(super) fn make_dir(&mut self, path: &str) {
        if self.kind(path) != Some(Kind::Dir)
            && let Some(resolved) =
                self.record(Operation::Write(Change::Metadata), Extent::Entry, path, Link::Followed)
        {
            self.disk.make_dirs(&resolved);
        }
    }

    pub(super) fn remove(&mut self, path: &str, extent: Extent) {
        if let Some(resolved) = self.record(Operation::Remove, extent, path, Link::Replaced) {
            self.disk.set(&resolved, Entry::Gone);
        }
    }

    pub(super) fn kind(&self, path: &str) -> Option<Kind> {
        self.disk.kind(&self.absolute(path))
    }

    pub(super) fn locate(&self, path: &str) -> Option<PathBuf> {
        self.disk.locate(&self.absolute(path))
    }

    /// A rewrite of every file that `find` turns up is no attempt on Syntaur's own.
    fn is_only_swept_up(&self, path: &str) -> bool {
        path.contains(PROJECT_DIR) && self.disk.swept_up.borrow().contains(&self.absolute(path))
    }
}

/// Works out what can be said of a path whose first hole is at byte `at`.
fn known_part(path: &str, at: usize, extent: Extent) -> Option<(String, Extent)> {
    let (before, after) = path.split_at(at);
    if !after.contains(holes::WIDE) && (after.contains("/..") || !after.contains('/')) {
        let folded = if after.contains("/..") {
            path_clean::clean(path).to_string_lossy().into_owned()
        } else {
            path.to_owned()
        };
        return match folded.find(NAME) {
            Some(at) if folded[at..].contains('/') => {
                Some((folded[..at].to_owned(), Extent::Prefix))
            }
            _ => Some((holes::shown(&folded), extent)),
        };
    }
    match after.chars().next()? {
        _ if before.is_empty() || after.contains("/..") => None,
        BELOW if before.ends_with('/') => Some((before.to_owned(), Extent::Within)),
        _ => Some((before.to_owned(), Extent::Prefix)),
    }
}
