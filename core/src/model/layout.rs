//! Where missions and assignments keep their files.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::PROJECT_DIR;
use crate::error::WorkName;
use crate::format::names;

pub const ASSIGNMENT: &str = "assignment.md";
pub const PLAN: &str = "plan.md";
pub const SCRATCHPAD: &str = "scratchpad.md";
pub const HANDOFF: &str = "handoff.md";
pub const DECISIONS: &str = "decision-record.md";
pub const MISSION: &str = "mission.md";
/// The derived list of what is in a mission, or in the folder of playbooks.
pub const MANIFEST: &str = "manifest.md";
pub const RESOURCES: &str = "resources";
pub const MEMORIES: &str = "memories";
/// The worktree in which the merge queue runs the checks. No slug starts like this.
pub const TRIAL_WORKTREE: &str = "_merge";
/// How the names start of the branches that Syntaur makes for assignments, and for missions.
pub const WORK_BRANCHES: &str = "syntaur/";
pub const MISSION_BRANCHES: &str = "syntaur-mission/";
const ASSIGNMENTS: &str = "assignments";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MissionDir {
    /// The folder of all missions, with its links resolved.
    #[serde(rename = "missionsDir")]
    pub parent: PathBuf,
    #[serde(rename = "missionSlug")]
    pub slug: String,
}

impl MissionDir {
    pub fn path(&self) -> PathBuf {
        self.parent.join(&self.slug)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn assignment(&self, slug: &str) -> AssignmentDir {
        AssignmentDir { mission: self.clone(), slug: slug.to_owned() }
    }

    /// Names the mission's own branch where an assignment's name is needed. No assignment has it.
    pub fn as_a_whole(&self) -> AssignmentDir {
        self.assignment("_mission")
    }

    pub fn assignments_path(&self) -> PathBuf {
        self.file(ASSIGNMENTS)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AssignmentDir {
    #[serde(flatten)]
    pub mission: MissionDir,
    #[serde(rename = "assignmentSlug")]
    pub slug: String,
}

impl AssignmentDir {
    pub fn is_whole_mission(&self) -> bool {
        *self == self.mission.as_a_whole()
    }

    /// Takes apart a path of the form `<missions>/<mission>/assignments/<slug>`.
    pub fn from_path(path: &Path) -> Option<Self> {
        let name = |path: &Path| Some(path.file_name()?.to_str()?.to_owned());
        let mission = path.parent().filter(|parent| parent.ends_with(ASSIGNMENTS))?.parent()?;
        let mission = MissionDir { parent: mission.parent()?.to_owned(), slug: name(mission)? };
        Some(Self { mission, slug: name(path)? })
    }

    pub fn path(&self) -> PathBuf {
        let mut path = self.mission.path();
        path.extend([ASSIGNMENTS, &self.slug]);
        path
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    /// Returns the file name of the assignment's records under `state/`. The hash tells apart
    /// missions, and folders of missions.
    pub(crate) fn record_name(&self) -> String {
        let slug = &self.slug[..self.slug.floor_char_boundary(60)];
        format!("{slug}-{}.json", names::fingerprint(self.path().as_os_str().as_encoded_bytes()))
    }

    /// Returns `MISSION/SLUG` as a part of a git ref, whatever the folders were named by hand.
    pub fn as_ref_name(&self) -> String {
        let escaped = |slug: &str| -> String {
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
            let spell = |byte: u8| {
                if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02x}") }
            };
            slug.bytes().map(spell).collect()
        };
        format!("{}/{}", escaped(&self.mission.slug), escaped(&self.slug))
    }

    pub fn name(&self) -> WorkName {
        WorkName { mission: self.mission.slug.as_str().into(), slug: self.slug.as_str().into() }
    }

    /// See [`WorkName::as_args`].
    pub fn as_args(&self) -> String {
        self.name().as_args()
    }

    /// See [`WorkName::as_flags`].
    pub fn as_flags(&self) -> String {
        self.name().as_flags()
    }
}

impl WorkName {
    /// Returns the arguments that name the assignment in a lifecycle command.
    pub fn as_args(&self) -> String {
        format!("{} --mission {}", names::shell_word(&self.slug), names::shell_word(&self.mission))
    }

    /// Returns the arguments that name the assignment in a command that writes a record.
    pub fn as_flags(&self) -> String {
        format!("--assignment {}", self.as_args())
    }
}

impl fmt::Display for AssignmentDir {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.mission.slug, self.slug)
    }
}

/// Returns the folder in which Syntaur makes the worktrees of a repository.
pub fn worktrees_folder(repository: &Path) -> PathBuf {
    repository.join(PROJECT_DIR).join("worktrees")
}

/// Returns the repository in whose folder of worktrees `path` lies, if it does.
pub fn repository_of_worktree(path: &Path) -> Option<&Path> {
    path.ancestors()
        .nth(3)
        .filter(|repository| path.parent() == Some(&worktrees_folder(repository)))
}

/// Says whether Syntaur generates the file of this name in a mission's own folder.
pub fn is_derived_in_mission(name: &OsStr) -> bool {
    is_derived_note(name) || name == MANIFEST
}

/// Says whether Syntaur generates the file of this name among a mission's notes.
pub fn is_derived_note(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b"_")
}
