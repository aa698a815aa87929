//! Which files in the store's folder Syntaur made. `SYNTAUR_HOME` may name a folder that holds the
//! user's own files too, even under names that the store uses.

use std::path::{Path, PathBuf};

use crate::format::document::Document;
use crate::model::layout::MISSION;
use crate::store::{Store, config};
use crate::sys::{files, paths};

const OWN_NAMES: [&str; 4] = ["dashboard-port", "syntaur.db", "syntaur.db-shm", "syntaur.db-wal"];
/// Each kind of note that this release or 0.1.0 writes: its folder, a key and a piece of its text.
const NOTES: [(&str, &str, &str); 6] = [
    ("playbooks", "slug", "\nwhen_to_use:"),
    ("playbooks", "generated", "\n# Playbooks"),
    ("servers", "session", "\nregistered:"),
    ("todos", "workspace", "\n# Quick Todos"),
    ("todos", "workspace", "\n# Todo Log"),
    ("todos/archive", "workspace", "\n# Archive"),
];

/// The files that are Syntaur's, and those that are not. A folder is listed as one path unless it
/// holds both kinds.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Inventory {
    pub own: Vec<PathBuf>,
    pub foreign: Vec<PathBuf>,
}

impl Inventory {
    pub fn of(store: &Store) -> Self {
        Self::of_folder(store, store.root())
    }

    fn of_folder(store: &Store, folder: &Path) -> Self {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        let mut all = Self::default();
        for path in paths {
            if !is_own_folder(store, &path) {
                if is_own(store, &path) {
                    all.own.push(path);
                } else {
                    all.foreign.push(path);
                }
                continue;
            }
            match Self::of_folder(store, &path) {
                inner if inner.foreign.is_empty() => all.own.push(path),
                inner if inner.own.is_empty() => all.foreign.push(path),
                Self { own, foreign } => {
                    all.own.extend(own);
                    all.foreign.extend(foreign);
                }
            }
        }
        all
    }
}

fn is_missions_folder(store: &Store, path: &Path) -> bool {
    path == store.root().join("missions") || paths::resolve(path) == store.missions_dir
}

fn notes_in(store: &Store, folder: &Path) -> Vec<(&'static str, &'static str)> {
    let here = NOTES.into_iter().filter(|(name, ..)| folder == store.root().join(name));
    here.map(|(_, key, sign)| (key, sign)).collect()
}

fn is_note(path: &Path, key: &str, sign: &str) -> bool {
    Document::read(path).is_ok_and(|note| {
        let value = note.frontmatter().and_then(|front| front.text(key));
        matches!(value, Ok(Some(_))) && note.text().contains(sign)
    })
}

fn is_own_folder(store: &Store, path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
        && (is_missions_folder(store, path) || !notes_in(store, path).is_empty())
}

fn is_own(store: &Store, path: &Path) -> bool {
    let folder = path.parent().unwrap_or(path);
    if is_missions_folder(store, folder) {
        return path.join(MISSION).is_file();
    }
    if folder != store.root() {
        return notes_in(store, folder).iter().any(|(key, sign)| is_note(path, key, sign));
    }
    match path.file_name().and_then(|name| name.to_str()).unwrap_or_default() {
        config::FILE if store.root().ends_with(crate::PROJECT_DIR) => true,
        config::FILE => files::read(path).is_ok_and(|text| text.contains("defaultMissionDir")),
        "state" => files::read(&path.join(".gitignore")).is_ok_and(|rule| rule.trim() == "*"),
        "workspaces.json" => files::read_json::<Vec<String>>(path).is_ok(),
        name => OWN_NAMES.contains(&name) || is_missions_folder(store, path),
    }
}
