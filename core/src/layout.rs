//! Where missions and assignments keep their files.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::{files, names};

pub const ASSIGNMENT: &str = "assignment.md";
pub const PLAN: &str = "plan.md";
pub const SCRATCHPAD: &str = "scratchpad.md";
pub const HANDOFF: &str = "handoff.md";
pub const DECISIONS: &str = "decision-record.md";
pub const MISSION: &str = "mission.md";
pub const RESOURCES: &str = "resources";
pub const MEMORIES: &str = "memories";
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

    pub fn exists(&self) -> bool {
        names::is_file_name(&self.slug) && self.file(MISSION).exists()
    }

    pub fn assignment(&self, slug: &str) -> AssignmentDir {
        AssignmentDir { mission: self.clone(), slug: slug.to_owned() }
    }

    pub fn assignments_path(&self) -> PathBuf {
        self.file(ASSIGNMENTS)
    }

    /// What `assignments/` holds, in slug order. Some of it may not be assignments.
    pub fn assignment_candidates(&self) -> Result<Vec<AssignmentDir>> {
        let slugs = files::names_in(&self.assignments_path())?.into_iter();
        Ok(slugs.map(|slug| AssignmentDir { mission: self.clone(), slug }).collect())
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
    /// Reads `<missions>/<mission>/assignments/<slug>`.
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

    pub fn exists(&self) -> bool {
        names::is_file_name(&self.slug) && self.file(ASSIGNMENT).exists()
    }

    /// The hook works outside the sandbox, so it follows no link that an agent may have put here.
    pub fn require_own(&self, name: &str) -> Result<()> {
        if self.file(name).is_symlink() {
            let message =
                format!("{} is a link, which is not followed here", self.file(name).display());
            return Err(crate::Error::refused(message, "put the file itself there"));
        }
        Ok(())
    }

    /// The file name of its records under `state/`. The hash tells apart missions, and folders of
    /// missions.
    pub(crate) fn record_name(&self) -> String {
        let slug = &self.slug[..self.slug.floor_char_boundary(60)];
        format!("{slug}-{}.json", names::fingerprint(self.path().as_os_str().as_encoded_bytes()))
    }

    /// The arguments that name it in a lifecycle command.
    pub fn as_args(&self) -> String {
        let word = names::shell_word;
        format!("{} --mission {}", word(&self.slug), word(&self.mission.slug))
    }

    /// The arguments that name it in a command that writes a record.
    pub fn as_flags(&self) -> String {
        format!("--assignment {}", self.as_args())
    }
}

impl fmt::Display for AssignmentDir {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.mission.slug, self.slug)
    }
}
