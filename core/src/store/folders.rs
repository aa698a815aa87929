//! What is on the disk in a mission's and an assignment's folder.

use std::path::Path;

use crate::error::Result;
use crate::model::layout;
use crate::model::layout::{ASSIGNMENT, MISSION};
use crate::store::{AssignmentDir, MissionDir, PathBuf, names};
use crate::sys::files;

impl MissionDir {
    pub fn exists(&self) -> bool {
        names::is_file_name(&self.slug) && self.file(MISSION).exists()
    }

    /// Lists what `assignments/` holds, in slug order. Some of it may not be assignments.
    pub fn assignment_candidates(&self) -> Result<Vec<AssignmentDir>> {
        let slugs = files::names_in(&self.assignments_path())?.into_iter();
        Ok(slugs.map(|slug| AssignmentDir { mission: self.clone(), slug }).collect())
    }
}

impl AssignmentDir {
    pub fn exists(&self) -> bool {
        names::is_file_name(&self.slug) && self.file(ASSIGNMENT).exists()
    }

    /// Refuses a file that is a link. The hook works outside the sandbox, so it follows no link
    /// that an agent may have put here.
    pub fn require_own(&self, name: &str) -> Result<()> {
        if self.file(name).is_symlink() {
            let message =
                format!("{} is a link, which is not followed here", self.file(name).display());
            return Err(crate::Error::refused(message, "put the file itself there"));
        }
        Ok(())
    }
}

/// Lists the slug and path of each markdown file in a folder, except derived ones.
pub fn notes_in(dir: &Path) -> Result<Vec<(String, PathBuf)>> {
    let note = |name: &String| {
        let (slug, extension) = name.rsplit_once('.')?;
        let is_note =
            extension.eq_ignore_ascii_case("md") && !layout::is_derived_note(name.as_ref());
        is_note.then(|| (slug.to_owned(), dir.join(name)))
    };
    Ok(files::names_in(dir)?.iter().filter_map(note).collect())
}
