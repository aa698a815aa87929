//! Finding text in what people and agents wrote. Derived files only repeat that, and are skipped.

pub mod names;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::model::layout::{MANIFEST, MEMORIES, RESOURCES};
use crate::store::{Store, notes_in, playbooks};
use crate::sys::files;

#[derive(Debug, Serialize)]
pub struct Match {
    pub mission: Option<String>,
    /// The assignment, if the file belongs to one.
    pub slug: Option<String>,
    pub path: PathBuf,
    pub line: usize,
    pub text: String,
}

/// Finds every line that contains `text`, in any letter case.
pub fn search(store: &Store, mission: Option<&str>, text: &str) -> Result<Vec<Match>> {
    if text.trim().is_empty() {
        return Err(Error::invalid("there is nothing to search for", "give a word or a phrase"));
    }
    let mut folders = Vec::new();
    for dir in store.missions_matching(mission)? {
        let shared = [dir.path(), dir.file(RESOURCES), dir.file(MEMORIES)];
        folders.extend(shared.map(|folder| (Some(dir.slug.clone()), None, folder)));
        for work in dir.assignment_candidates()? {
            folders.push((Some(dir.slug.clone()), Some(work.slug.clone()), work.path()));
        }
    }
    folders.extend(mission.is_none().then(|| (None, None, playbooks::dir(store))));

    let wanted = text.to_lowercase();
    let in_folder = |(mission, slug, folder): (Option<String>, Option<String>, PathBuf)| {
        let notes = store.or_warn(notes_in(&folder)).unwrap_or_default();
        let mut matches = Vec::new();
        for (_, path) in
            notes.into_iter().filter(|(_, path)| slug.is_some() || !path.ends_with(MANIFEST))
        {
            for (line, text) in matching_lines(store, &path, &wanted) {
                let (mission, slug, path) = (mission.clone(), slug.clone(), path.clone());
                matches.push(Match { mission, slug, path, line, text });
            }
        }
        matches
    };
    Ok(folders.into_par_iter().flat_map_iter(in_folder).collect())
}

fn matching_lines(store: &Store, path: &Path, wanted: &str) -> Vec<(usize, String)> {
    let text = store.or_warn(files::read(path)).unwrap_or_default();
    let lowercase = text.to_lowercase();
    if !lowercase.contains(wanted) {
        return Vec::new();
    }
    let lines = (1..).zip(text.lines().zip(lowercase.lines()));
    let matching = lines.filter(|(_, (_, lowercase))| lowercase.contains(wanted));
    matching.map(|(number, (line, _))| (number, line.trim().to_owned())).collect()
}
