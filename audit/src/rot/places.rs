//! Whether a name is a path in the project, and whether anything is there.

use std::path::{Path, PathBuf};

use path_clean::PathClean;
use syntaur_core::sys::files;

use super::references;
use crate::outline::{Form, is_among};
use crate::project::Project;
use crate::source::has_text_extension;

/// A path that starts so is the project's own, even if the whole folder has gone.
const USUAL_FOLDERS: &str = "src lib app apps packages crates docs doc scripts tests test config";
/// A build or a tool makes these folders, so a fresh checkout lacks them.
const MADE_LATER: &str = "node_modules target dist build out coverage vendor tmp .venv venv .git \
    .next .cache .syntaur __pycache__ generated worktrees";

/// Where a relative path in one file may start from.
pub struct Places<'a> {
    project: &'a Project<'a>,
    bases: Vec<&'a Path>,
}

impl<'a> Places<'a> {
    pub fn around(project: &'a Project, file: &'a Path) -> Self {
        let bases = file.ancestors().skip(1).take_while(|dir| dir.starts_with(&project.root));
        Self { project, bases: bases.collect() }
    }

    /// Finds the nearest base that has the path's first folder.
    fn anchor(&self, path: &Path) -> Option<&Path> {
        let first = path.iter().next()?;
        self.bases.iter().copied().find(|base| base.join(first).is_dir())
    }

    pub fn expected(&self, path: &Path) -> PathBuf {
        self.anchor(path).unwrap_or(&self.project.root).join(path).clean()
    }

    pub fn can_be_checked(&self, name: &str) -> bool {
        let path = Path::new(name).clean();
        let is_local = |part: &str| is_among(part, MADE_LATER) || part.contains(".local");
        path.is_relative()
            && !references::is_placeholder(name)
            && !name.split('/').any(is_local)
            && self.expected(&path).starts_with(&self.project.root)
    }

    /// Tells whether the name is surely a path in this project: not `and/or`, `owner/repo` or a
    /// route.
    pub fn is_project_path(&self, name: &str, form: Form) -> bool {
        let path = Path::new(name).clean();
        let parts: Vec<_> = path.iter().filter_map(|part| part.to_str()).collect();
        if !self.can_be_checked(name) {
            return false;
        }
        let is_file = has_text_extension(&path);
        // `index.js/index.ts` is a choice, and `example.com/a.html` an address.
        let has_dotted_folder =
            parts.iter().rev().skip(1).any(|part| Path::new(part).extension().is_some());
        let is_anchored = parts.len() > 1 && self.anchor(&path).is_some();
        let is_usual = parts.len() > 1 && is_among(parts[0], USUAL_FOLDERS);
        match form {
            Form::Link => path.extension().is_some() || name.contains('/'),
            _ if has_dotted_folder && !is_anchored => false,
            Form::Word => is_file && is_anchored,
            _ if parts[0] == ".." => false,
            _ if is_file => {
                is_anchored
                    || is_usual
                    || (name.starts_with("./") && path.extension() == Some("sh".as_ref()))
            }
            _ if name.ends_with('/') => is_anchored || is_usual,
            _ => is_anchored && is_among(parts[0], "src scripts packages crates apps"),
        }
    }

    /// Writers leave out leading folders and extensions, so any fair reading will do.
    pub fn has(&self, path: &Path) -> bool {
        let is_at = |base: &&Path| {
            let full = base.join(path).clean();
            let stem = format!("{}.", full.file_stem().unwrap_or_default().display());
            // Imports name a TypeScript module without its extension, or with `.js`.
            let is_module = path.extension().is_none_or(|found| found == "js");
            let siblings = || files::names_in(full.parent().unwrap_or(base)).unwrap_or_default();
            full.symlink_metadata().is_ok()
                || self.project.ignores(&full)
                || (is_module && siblings().iter().any(|name| name.starts_with(&stem)))
        };
        let mut namesakes = self.project.named(path.file_name().unwrap_or_default());
        self.bases.iter().any(is_at) || namesakes.any(|found| found.ends_with(path))
    }
}
