//! `<workspace>/.syntaur/context.json`, in 0.1.0's format: the mirror of one claim.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::PROJECT_DIR;
use crate::error::{Error, Optional, Result};
use crate::model::layout::AssignmentDir;
use crate::store::Store;
use crate::store::claims::{Claim, Standing};
use crate::store::state::StateDir;
use crate::sys::env::Env;
use crate::sys::files::{self, Batch};
use crate::sys::paths::{self, ResolvedPath, Resolver};
use crate::sys::time;

pub const FILE: &str = "context.json";
const GITIGNORE: &str = "# Only hooks.yaml belongs in git.\n*\n!hooks.yaml\n";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub mission_slug: Option<String>,
    pub assignment_slug: Option<String>,
    pub mission_dir: Option<PathBuf>,
    pub assignment_dir: Option<PathBuf>,
    pub workspace_root: Option<PathBuf>,
    pub title: Option<String>,
    pub branch: Option<String>,
    pub grabbed_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
}

impl From<&Claim> for Context {
    fn from(claim: &Claim) -> Self {
        let assignment = &claim.assignment;
        Self {
            mission_slug: Some(assignment.mission.slug.clone()),
            assignment_slug: Some(assignment.slug.clone()),
            mission_dir: Some(assignment.mission.path()),
            assignment_dir: Some(assignment.path()),
            workspace_root: Some(claim.workspace.to_path_buf()),
            title: Some(claim.title.clone()),
            branch: claim.branch.clone(),
            grabbed_at: Some(time::whole_seconds(claim.grabbed_at).to_string()),
            session_id: claim.session_id.clone(),
        }
    }
}

/// The claim that a context names.
#[derive(Clone, Debug)]
pub struct Mirror {
    pub assignment: AssignmentDir,
    pub workspace: ResolvedPath,
    pub session_id: Option<String>,
}

pub fn path(folder: &Path) -> PathBuf {
    let mut path = folder.join(PROJECT_DIR);
    path.push(FILE);
    path
}

/// Reads the folder's context. Returns `None` if the folder has no context, or one that names no
/// assignment.
pub fn read(env: &Env, resolver: &Resolver, folder: &Path) -> Result<Option<Mirror>> {
    let file = path(folder);
    let read = files::read_json::<Context>(&file).optional();
    let is_store = || {
        let own = resolver.resolve(&folder.join(PROJECT_DIR));
        [env.store_root(), env.home.join(PROJECT_DIR)]
            .iter()
            .any(|root| resolver.resolve(root) == own)
    };
    if matches!(read, Ok(None)) || is_store() {
        return Ok(None);
    }
    let Some(context) = read? else { return Ok(None) };
    let absolute = |path: &Option<PathBuf>| {
        let path = path.as_ref().filter(|path| !path.as_os_str().is_empty())?;
        Some(path_clean::clean(folder.join(paths::expand_home(path, &env.home))))
    };
    let dir = match (absolute(&context.assignment_dir), &context.assignment_slug) {
        (Some(dir), _) => dir,
        (None, None) => return Ok(None),
        (None, Some(slug)) => match (absolute(&context.mission_dir), &context.mission_slug) {
            (Some(mission), _) => mission.join("assignments").join(slug),
            (None, mission) => Store::open(env, None)?.assignment(slug, mission.as_deref())?.path(),
        },
    };
    let mut assignment = AssignmentDir::from_path(&dir).ok_or_else(|| {
        Error::malformed(&file, 1, "`assignmentDir` is not an assignment's folder")
    })?;
    assignment.mission.parent = resolver.resolve(&assignment.mission.parent).into();
    let workspace =
        resolver.resolve(absolute(&context.workspace_root).as_deref().unwrap_or(folder));
    Ok(Some(Mirror { assignment, workspace, session_id: context.session_id }))
}

fn mirrored(env: &Env, folder: &Path) -> Option<AssignmentDir> {
    Some(read(env, &Resolver::default(), folder).ok()??.assignment)
}

pub(crate) fn names(env: &Env, folder: &Path, assignment: &AssignmentDir) -> bool {
    mirrored(env, folder).as_ref() == Some(assignment)
}

/// Finds the other assignment that the folder's context names, if that is being worked on here.
pub(crate) fn occupant(env: &Env, state: &StateDir, claim: &Claim) -> Option<AssignmentDir> {
    mirrored(env, &claim.workspace).filter(|other| {
        *other != claim.assignment
            && match state.claim(other) {
                Ok(Some(record)) => record.workspace == claim.workspace && record.is_active(state),
                _ => Standing::of(other) == Standing::Working,
            }
    })
}

/// Creates `.syntaur/` in `folder`, hidden from git.
pub fn prepare_project_dir(folder: &Path) -> Result<PathBuf> {
    let dir = folder.join(PROJECT_DIR);
    if dir.is_symlink() {
        return Err(Error::refused(
            format!("{} is a symbolic link, and could lead anywhere", dir.display()),
            "remove the link; Syntaur keeps a plain folder there",
        ));
    }
    files::create_dirs(&dir)?;
    let gitignore = dir.join(".gitignore");
    if gitignore.symlink_metadata().is_err() {
        let mut batch = Batch::default();
        batch.generated(&gitignore, GITIGNORE)?;
        batch.commit()?;
    }
    Ok(dir)
}

/// Mirrors `claim` in its workspace, unless another claim that is being worked on has the file.
pub(crate) fn stage(env: &Env, state: &StateDir, claim: &Claim, batch: &mut Batch) -> Result<()> {
    if occupant(env, state, claim).is_some() {
        return Ok(());
    }
    batch.json(&prepare_project_dir(&claim.workspace)?.join(FILE), &Context::from(claim))
}

/// Takes the folder's context away if it names `assignment`.
pub(crate) fn withdraw(
    env: &Env,
    state: &StateDir,
    folder: &Path,
    assignment: &AssignmentDir,
) -> Result<()> {
    if names(env, folder, assignment) { vacate(state, folder) } else { Ok(()) }
}

/// Hands the folder's context to another claim that works there, or else removes it.
pub(crate) fn vacate(state: &StateDir, folder: &Path) -> Result<()> {
    let mut here = state.claims_at(&[folder]).into_iter();
    if let Some(next) = here.find(|claim| claim.standing() == Standing::Working) {
        let mut batch = Batch::default();
        batch.json(&prepare_project_dir(folder)?.join(FILE), &Context::from(&next))?;
        return batch.commit();
    }
    files::remove(&path(folder))?;
    let dir = folder.join(PROJECT_DIR);
    let gitignore = dir.join(".gitignore");
    let is_all_that_is_left = fs::read_dir(&dir).is_ok_and(|entries| entries.count() == 1);
    if is_all_that_is_left && files::read(&gitignore).is_ok_and(|text| text == GITIGNORE) {
        files::remove(&gitignore)?;
        // Something may have just been put there, and then the folder stays.
        let _ = fs::remove_dir(&dir);
    }
    Ok(())
}
