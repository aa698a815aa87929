//! The folder under audit, and the repository around it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};
use serde_json::Value;
use syntaur_core::error::{IoContext, Optional};
use syntaur_core::hosts::settings_file;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::paths;
use syntaur_core::{Error, Result};

use super::grouped;
use super::source::Source;

const MAX_ENTRIES: usize = 1_000_000;

pub struct Project<'a> {
    pub env: &'a Env,
    /// Where the agent starts.
    pub dir: PathBuf,
    /// The top of the checkout, or `dir` outside one.
    pub root: PathBuf,
    home: PathBuf,
    /// The files and folders under `root` that git does not ignore.
    entries: Vec<DirEntry>,
    by_name: HashMap<OsString, Vec<usize>>,
    with_ignored: OnceCell<Vec<DirEntry>>,
    gitignores: RefCell<HashMap<PathBuf, Gitignore>>,
    sources: RefCell<HashMap<PathBuf, Option<Rc<Source>>>>,
    errors: RefCell<BTreeMap<PathBuf, Error>>,
}

impl<'a> Project<'a> {
    pub fn open(env: &'a Env, folder: &Path) -> Result<Self> {
        let dir = PathBuf::from(paths::resolve(&env.absolute(folder)));
        dir.read_dir().cannot("audit the folder", folder)?;
        let home = PathBuf::from(paths::resolve(&env.home));
        // A home that is a repository of dotfiles is not the project of every folder in it.
        let top = Checkout::containing(&dir).map(|checkout| checkout.top);
        let root = top.filter(|top| *top != home).unwrap_or_else(|| dir.clone());
        let entries = walk(&root, true);
        if entries.len() > MAX_ENTRIES {
            let message = format!("{} holds over {} files", root.display(), grouped(MAX_ENTRIES));
            return Err(Error::refused(message, "name one project's folder"));
        }
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, entry) in entries.iter().enumerate() {
            by_name.entry(entry.file_name().to_owned()).or_default().push(index);
        }
        Ok(Self {
            env,
            dir,
            root,
            home,
            entries,
            by_name,
            with_ignored: OnceCell::new(),
            gitignores: RefCell::default(),
            sources: RefCell::default(),
            errors: RefCell::default(),
        })
    }

    /// Lists the folders from `root` down to `dir`.
    pub fn chain(&self) -> Vec<&Path> {
        let mut chain: Vec<_> =
            self.dir.ancestors().take_while(|dir| dir.starts_with(&self.root)).collect();
        chain.reverse();
        chain
    }

    /// Lists the folders below `dir`.
    pub fn subfolders(&self) -> impl Iterator<Item = &Path> {
        let is_folder = |entry: &&DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
        let folders = self.entries.iter().filter(is_folder).map(DirEntry::path);
        folders.filter(|folder| folder.starts_with(&self.dir) && *folder != self.dir)
    }

    pub fn named(&self, name: impl AsRef<OsStr>) -> impl Iterator<Item = &Path> {
        let found = self.by_name.get(name.as_ref()).into_iter().flatten();
        found.map(|index| self.entries[*index].path())
    }

    /// Tells whether any file or folder passes `test`, whose second argument is false for a plain
    /// file. Ignored files are many, so they are tried last.
    pub fn has(&self, test: impl Fn(&Path, bool) -> bool) -> bool {
        let passes = |entry: &DirEntry| {
            test(entry.path(), entry.file_type().is_some_and(|kind| !kind.is_file()))
        };
        self.entries.iter().any(passes)
            || self.with_ignored.get_or_init(|| walk(&self.root, false)).iter().any(passes)
    }

    /// Tells whether git would ignore this path, which need not exist.
    pub fn ignores(&self, path: &Path) -> bool {
        let mut gitignores = self.gitignores.borrow_mut();
        path.ancestors().skip(1).take_while(|dir| dir.starts_with(&self.root)).any(|dir| {
            let rules = gitignores.entry(dir.to_owned()).or_insert_with(|| gitignore_in(dir));
            rules.matched_path_or_any_parents(path, true).is_ignore()
        })
    }

    /// Each file is read once, however many hosts load it and by whichever name.
    pub fn read(&self, path: &Path) -> Option<Rc<Source>> {
        let real = path.is_file().then(|| paths::resolve(path))?;
        let mut sources = self.sources.borrow_mut();
        let load = |real: &PathBuf| self.noting(real, Source::read(real)).map(Rc::new);
        sources.entry(real.into()).or_insert_with_key(load).clone()
    }

    /// Reads a host's settings file. The value is null if the file is missing or broken.
    pub fn settings(&self, path: &Path) -> Value {
        self.noting(path, settings_file::read(path)).unwrap_or_default()
    }

    /// Keeps an error for the end, so that one bad file hides nothing else.
    pub fn noting<T>(&self, path: &Path, read: Result<T>) -> Option<T> {
        match read.optional() {
            Ok(found) => found,
            Err(error) => {
                self.errors.borrow_mut().insert(path.to_owned(), error);
                None
            }
        }
    }

    pub fn take_errors(&self) -> Vec<Error> {
        self.errors.take().into_values().collect()
    }

    /// Writes a path inside the project relative to `dir`, and any other in full.
    pub fn relative(&self, path: &Path) -> String {
        for (levels_up, dir) in self.chain().into_iter().rev().enumerate() {
            if let Ok(inside) = path.strip_prefix(dir) {
                return "../".repeat(levels_up) + &inside.to_string_lossy();
            }
        }
        path.display().to_string()
    }

    /// Writes a path as [`Self::relative`] does, but with `~` for the home outside the project.
    pub fn shown(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(rest) if !path.starts_with(&self.root) => format!("~/{}", rest.display()),
            _ => self.relative(path),
        }
    }
}

fn gitignore_in(dir: &Path) -> Gitignore {
    let mut rules = GitignoreBuilder::new(dir);
    let file = dir.join(".gitignore");
    if file.is_file() {
        rules.add(file);
    }
    rules.build().unwrap_or_else(|_| Gitignore::empty())
}

fn is_foreign(entry: &DirEntry) -> bool {
    [".git", "node_modules"].iter().any(|name| entry.file_name() == *name)
}

fn walk(root: &Path, honour_gitignore: bool) -> Vec<DirEntry> {
    let is_ours = |entry: &DirEntry| {
        let is_other_worktree = entry.file_type().is_some_and(|kind| kind.is_dir())
            && Checkout::at(entry.path()).is_some_and(|checkout| checkout.is_linked_worktree());
        !is_other_worktree && !is_foreign(entry)
    };
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).git_ignore(honour_gitignore).require_git(false);
    walk.filter_entry(is_ours).sort_by_file_name(Ord::cmp);
    walk.build().flatten().take(MAX_ENTRIES + 1).collect()
}

/// Lists the paths that end in `ending`, down to `depth` levels below a folder and through links.
pub fn files_under(folder: &Path, ending: &str, depth: usize) -> Vec<PathBuf> {
    if !folder.is_dir() {
        return Vec::new();
    }
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).follow_links(true).max_depth(Some(depth));
    walk.filter_entry(|entry| !is_foreign(entry));
    let paths = walk.sort_by_file_name(Ord::cmp).build().flatten().map(DirEntry::into_path);
    paths.filter(|path| path.to_string_lossy().ends_with(ending)).collect()
}
