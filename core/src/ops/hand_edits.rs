//! Following up on files that were edited directly.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::model::layout::{ASSIGNMENT, AssignmentDir, MISSION, MissionDir};
use crate::store::derived::Shows;
use crate::store::{Store, derived, playbooks};
use crate::sys::paths::{ResolvedPath, resolve};

/// Rebuilds whatever follows from these files, which were changed directly, and ends the claims on
/// work that the edits finished.
pub fn follow(store: &Store, edited: &[ResolvedPath]) -> Result<()> {
    let touches = |dir: &Path| edited.iter().any(|path| path.starts_with(dir));
    let mut missions: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for path in edited.iter().filter_map(|path| as_named_in_store(store, path)) {
        let slug = path.strip_prefix(&store.missions_dir).ok().and_then(|path| path.iter().next());
        if let Some(slug) = slug.and_then(|slug| slug.to_str())
            && !matches!(Shows::of_file(&path), Shows::Nowhere)
        {
            missions.entry(slug.to_owned()).or_default().push(path);
        }
    }
    for (slug, paths) in missions {
        let mission = store.mission_dir(&slug);
        if mission.exists() {
            store.change_showing(&mission, || Ok(((), follow_in(store, &mission, &paths))))?;
        }
    }
    if touches(&resolve(&playbooks::dir(store))) {
        let _lock = playbooks::lock(store)?;
        derived::refresh_playbooks(store)?;
    }
    Ok(())
}

/// Ends the claims on work that is now finished, and says where the edits show.
fn follow_in(store: &Store, mission: &MissionDir, paths: &[PathBuf]) -> Shows {
    let folder = |path: &PathBuf| {
        path.parent().and_then(AssignmentDir::from_path).filter(|dir| dir.mission == *mission)
    };
    for dir in paths.iter().filter(|path| path.ends_with(ASSIGNMENT)).filter_map(folder) {
        store.or_warn(super::claims::end_if_finished(store, &dir));
    }
    match paths {
        [only] if folder(only).is_some() => Shows::of_file(only),
        _ => Shows::Anywhere,
    }
}

/// Turns a resolved path into its path below the folder of missions. The two differ if a mission's
/// or an assignment's folder is a link.
fn as_named_in_store(store: &Store, path: &Path) -> Option<PathBuf> {
    if path.starts_with(&store.missions_dir) {
        return Some(path.to_owned());
    }
    // Most edits are to a project's own files, and those must not cost a search of the store.
    let is_in_mission = path.ancestors().skip(1).take(3).any(|dir| dir.join(MISSION).exists());
    if !is_in_mission && !path.with_file_name(ASSIGNMENT).exists() {
        return None;
    }
    let missions = store.missions().ok()?;
    let assignments = missions.iter().flat_map(MissionDir::assignment_candidates).flatten();
    let mut folders =
        missions.iter().map(MissionDir::path).chain(assignments.map(|dir| dir.path()));
    folders.find_map(|folder| Some(folder.join(path.strip_prefix(resolve(&folder)).ok()?)))
}
