//! Where a path really leads, whether or not it exists yet.

mod spelling;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::spelling::Spellings;

/// How many links to follow. Linux follows as many before it reports a loop.
const MAX_LINKS: usize = 40;

pub fn expand_home(path: &Path, home: &Path) -> PathBuf {
    match path.strip_prefix("~") {
        Ok(rest) if rest.as_os_str().is_empty() => home.to_owned(),
        Ok(rest) => home.join(rest),
        Err(_) => path.to_owned(),
    }
}

/// An absolute path with no link and no `..` in it, spelt as the disk stores it. Only such paths
/// can be compared by their text, so the boundary and the settings accept nothing else.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ResolvedPath(PathBuf);

impl ResolvedPath {
    /// Takes the word of a source that has resolved the path itself, such as git.
    pub fn vouched(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// Lists the path and each folder above it, all of which are resolved too.
    pub fn and_above(&self) -> impl Iterator<Item = Self> + '_ {
        self.0.ancestors().map(Self::vouched)
    }

    /// Names something below the path without following links, as a removal does.
    pub fn below(&self, names: impl AsRef<Path>) -> Self {
        Self(self.0.join(names))
    }

    /// Gives the folder that the path is in, or the root if it is the root.
    pub fn folder(&self) -> Self {
        Self::vouched(self.0.parent().unwrap_or(&self.0))
    }
}

impl Deref for ResolvedPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for ResolvedPath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl From<ResolvedPath> for PathBuf {
    fn from(path: ResolvedPath) -> Self {
        path.0
    }
}

impl PartialEq<PathBuf> for ResolvedPath {
    fn eq(&self, other: &PathBuf) -> bool {
        self.0 == *other
    }
}

impl PartialEq<ResolvedPath> for PathBuf {
    fn eq(&self, other: &ResolvedPath) -> bool {
        *self == other.0
    }
}

impl PartialEq<&Path> for ResolvedPath {
    fn eq(&self, other: &&Path) -> bool {
        self.0 == *other
    }
}

impl PartialEq<ResolvedPath> for &Path {
    fn eq(&self, other: &ResolvedPath) -> bool {
        *self == other.0
    }
}

/// Resolves one absolute path; see [`Resolver::resolve`].
pub fn resolve(path: &Path) -> ResolvedPath {
    Resolver::default().resolve(path)
}

/// Says whether `path` is a device such as `/dev/null`, the terminal or a standard stream. Writing
/// to those changes no file.
pub fn is_stream(path: &Path) -> bool {
    let Some(path) = path.to_str() else { return false };
    let descriptor = path.strip_prefix("/dev/fd/").or_else(|| path.strip_prefix("/proc/self/fd/"));
    descriptor.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
        || path.strip_prefix("/dev/").is_some_and(|name| {
            matches!(name, "null" | "zero" | "full" | "tty" | "stdin" | "stdout" | "stderr")
        })
}

#[derive(Clone)]
enum Entry {
    Link(PathBuf),
    /// The path is another spelling of the entry that has this name.
    StoredAs(OsString),
    Present,
    Missing,
}

/// Follows paths as the kernel does, asking it about each folder only once.
#[derive(Default)]
pub struct Resolver {
    seen: RefCell<BTreeMap<OsString, Entry>>,
    /// What was assumed, and all that was looked up since, which may rest on it.
    assumed: RefCell<BTreeMap<OsString, Entry>>,
    spellings: Spellings,
}

impl Resolver {
    /// Follows `..` and every link, dangling ones too; what does not exist is taken as written.
    pub fn resolve(&self, path: &Path) -> ResolvedPath {
        if is_stream(path) {
            return ResolvedPath::vouched(path);
        }
        let (at, rest) = self.split_at_known(path).unwrap_or((Path::new("/"), path));
        let mut walk = Walk { at: at.to_owned(), missing: 0, links: 0 };
        self.follow(rest, &mut walk);
        ResolvedPath(walk.at)
    }

    /// Splits `path` after its longest start that is known to lead to itself.
    fn split_at_known<'p>(&self, path: &'p Path) -> Option<(&'p Path, &'p Path)> {
        if !self.assumed.borrow().is_empty() {
            return None;
        }
        let text = path.to_str()?;
        let seen = self.seen.borrow();
        let ends = text.rmatch_indices('/').map(|(at, _)| at);
        let is_known =
            |end: &usize| matches!(seen.get(OsStr::new(&text[..*end])), Some(Entry::Present));
        let (known, rest) = text.split_at([text.len()].into_iter().chain(ends).find(is_known)?);
        Some((known.as_ref(), rest.trim_start_matches('/').as_ref()))
    }

    /// Works like [`Self::resolve`], but a link at the end is the thing meant, as it is for `rm`.
    pub fn resolve_entry(&self, path: &Path) -> ResolvedPath {
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if !is_stream(path) => {
                let entry = self.resolve(parent).join(name);
                let stored = match self.look_up(&entry) {
                    Entry::StoredAs(name) => Some(name),
                    Entry::Link(_) => {
                        let found = entry.symlink_metadata().ok();
                        found.and_then(|found| self.spellings.stored_name(&entry, &found))
                    }
                    Entry::Present | Entry::Missing => None,
                };
                ResolvedPath(stored.map(|name| entry.with_file_name(name)).unwrap_or(entry))
            }
            _ => self.resolve(path),
        }
    }

    /// Takes the resolved `path` to exist from now on, as a link to `target` if there is one.
    pub fn assume(&self, path: &Path, target: Option<PathBuf>) {
        self.assumed.borrow_mut().insert(path.into(), target.map_or(Entry::Present, Entry::Link));
    }

    /// Takes over what `other` found on the disk, and none of what it assumed.
    pub fn learn_from(&self, other: Self) {
        self.seen.borrow_mut().append(&mut other.seen.into_inner());
    }

    fn follow(&self, path: &Path, walk: &mut Walk) {
        for component in path.components() {
            match component {
                Component::Prefix(_) | Component::RootDir => walk.at.push(component),
                Component::CurDir => {}
                Component::ParentDir => {
                    walk.at.pop();
                    walk.missing = walk.missing.saturating_sub(1);
                }
                Component::Normal(name) => {
                    walk.at.push(name);
                    self.step(walk);
                }
            }
        }
    }

    fn step(&self, walk: &mut Walk) {
        let entry = if walk.missing > 0 { Entry::Missing } else { self.look_up(&walk.at) };
        match entry {
            Entry::Link(target) if walk.links < MAX_LINKS => {
                walk.links += 1;
                walk.at.pop();
                self.follow(&target, walk);
            }
            Entry::StoredAs(name) => walk.at.set_file_name(name),
            Entry::Missing => walk.missing += 1,
            Entry::Link(_) | Entry::Present => {}
        }
    }

    fn look_up(&self, path: &Path) -> Entry {
        let key = path.as_os_str();
        let seen = self.seen.borrow_mut();
        let assumed = self.assumed.borrow_mut();
        if let Some(entry) = assumed.get(key).or_else(|| seen.get(key)) {
            return entry.clone();
        }
        let entry = match path.symlink_metadata() {
            // These may be links, which lead to the hook's own streams and not the agent's.
            Ok(_) if is_stream(path) => Entry::Present,
            Ok(found) if found.is_symlink() => path.read_link().map_or(Entry::Missing, Entry::Link),
            Ok(found) => {
                self.spellings.stored_name(path, &found).map_or(Entry::Present, Entry::StoredAs)
            }
            Err(_) => Entry::Missing,
        };
        let mut cache = if assumed.is_empty() { seen } else { assumed };
        cache.insert(path.into(), entry.clone());
        entry
    }
}

struct Walk {
    at: PathBuf,
    /// How many trailing components of `at` do not exist.
    missing: usize,
    links: usize,
}
