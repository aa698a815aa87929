//! A folder that holds a plugin: whose it is, and which of its files are the user's.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use syntaur_core::Result;
use syntaur_core::error::{IoContext, Optional};
use syntaur_core::hosts::{Host, settings_file};
use syntaur_core::sys::files::{self, NewFolder};
use syntaur_core::sys::platform;

use super::bundle::Bundle;

pub const MARKER: &str = ".syntaur-install.json";
const MANIFESTS: [&str; 2] = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"];
/// What a plugin consists of, where no marker lists its files.
const USUAL_NAMES: [&str; 11] = [
    ".agents",
    ".claude-plugin",
    ".codex-plugin",
    "agents",
    "bin",
    "commands",
    "hooks",
    "hooks.json",
    "references",
    "scripts",
    "skills",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The folder is missing or empty.
    Nobody,
    /// An installer left its marker there, for this host.
    Installer(Option<Host>),
    /// The folder holds a Syntaur plugin with no marker, which may be somebody's working copy.
    Unmarked,
    Stranger,
}

pub fn marker(dir: &Path) -> Value {
    settings_file::read(&dir.join(MARKER)).unwrap_or_default()
}

pub fn owner_of(dir: &Path) -> Owner {
    let is_ours = |file: &&str| {
        settings_file::read(&dir.join(file)).is_ok_and(|json| json["name"] == "syntaur")
    };
    let marker = marker(dir);
    if !dir.exists() || fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none()) {
        Owner::Nobody
    } else if dir.join(".git").exists() && !dir.is_symlink() {
        // No installer makes a repository, so it holds someone's work.
        Owner::Stranger
    } else if marker["packageName"] == "syntaur" {
        Owner::Installer(marker["pluginKind"].as_str().and_then(Host::from_id))
    } else if MANIFESTS.iter().any(is_ours) {
        Owner::Unmarked
    } else {
        Owner::Stranger
    }
}

/// The files in a plugin's folder, relative to it.
#[derive(Default)]
pub struct Contents {
    pub ours: Vec<PathBuf>,
    pub users: Vec<PathBuf>,
}

/// A link holds nothing: it is replaced or removed, and what it leads to stays.
pub fn contents(dir: &Path) -> Contents {
    if dir.is_symlink() {
        return Contents::default();
    }
    let marker = marker(dir);
    // The host keeps its cached copies, and its own notes in them.
    let is_cache = dir.ancestors().nth(3).is_some_and(|cache| cache.ends_with("plugins/cache"));
    let is_ours = |file: &PathBuf| match marker["files"].as_array() {
        _ if is_cache || file == MARKER => true,
        Some(listed) => listed.iter().any(|name| name.as_str() == file.to_str()),
        None => USUAL_NAMES.iter().any(|name| file.starts_with(name)),
    };
    let walk = walkdir::WalkDir::new(dir).into_iter().flatten();
    let files = walk.filter(|entry| !entry.file_type().is_dir());
    let names = files.filter_map(|entry| Some(entry.path().strip_prefix(dir).ok()?.to_owned()));
    let (ours, users) = names.partition(is_ours);
    Contents { ours, users }
}

/// Lists the user's files in `dir`. One that an interrupted upgrade put there is not among them,
/// although the old marker does not list it.
pub fn users_files(dir: &Path, bundle: &Bundle) -> Vec<PathBuf> {
    contents(dir).users.into_iter().filter(|name| !bundle.has_same_file(dir, name)).collect()
}

/// Puts a staged plugin in `dir`, which is never without one. The user's files there stay put.
pub fn replace(dir: &Path, bundle: &Bundle, staged: NewFolder) -> Result<()> {
    let old = contents(dir);
    if users_files(dir, bundle).is_empty() {
        // The old plugin ends up under the hidden name, and is removed with it.
        if platform::exchange(staged.path(), dir).is_ok() {
            return Ok(());
        } else if old.ours.is_empty() {
            files::remove_tree(dir)?;
            return staged.publish();
        }
    }
    let mut new = contents(staged.path()).ours;
    // Until the marker changes, an interrupted install is seen to be incomplete.
    new.sort_by_key(|name| name == MARKER);
    remove_files(dir, old.ours.iter().filter(|name| !new.contains(name)))?;
    new.iter().try_for_each(|name| {
        let path = dir.join(name);
        path.parent().map_or(Ok(()), files::create_dirs)?;
        fs::rename(staged.path().join(name), &path).cannot("write", &path)
    })
}

/// Takes the plugin out of `dir`, and the folder too unless the user has files there.
pub fn vacate(dir: &Path) -> Result<()> {
    let mut old = contents(dir);
    if !old.users.is_empty() {
        // Until the marker goes, the rest is still known to be ours.
        old.ours.sort_by_key(|name| name == MARKER);
        return remove_files(dir, old.ours.iter());
    }
    let hidden = NewFolder::new(dir)?;
    fs::rename(dir, hidden.path().join("removed")).cannot("remove", dir).optional().map(drop)
}

fn remove_files<'a>(dir: &Path, names: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    for path in names.map(|name| dir.join(name)) {
        files::remove(&path)?;
        for parent in path.ancestors().skip(1).take_while(|parent| *parent != dir) {
            // It stays if anything else is in it.
            let _ = fs::remove_dir(parent);
        }
    }
    Ok(())
}
