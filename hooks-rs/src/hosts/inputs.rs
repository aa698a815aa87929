//! The input of file and shell tools, under each host's names for its fields.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::effects::{Action, Change, Operation, Replacement};

#[derive(Deserialize)]
pub struct ShellInput {
    #[serde(alias = "patchText")]
    pub command: Option<String>,
    #[serde(alias = "working_directory")]
    pub workdir: Option<String>,
}

impl ShellInput {
    pub fn text(self) -> Result<String, String> {
        Ok(self.command.ok_or("the tool's input has no command")?)
    }

    /// Returns the command, and moves `cwd` to where it runs.
    pub fn run_in(self, cwd: &mut PathBuf) -> Result<Action, String> {
        cwd.extend(self.workdir.as_deref().filter(|dir| !dir.is_empty()));
        self.text().map(Action::Shell)
    }
}

#[derive(Deserialize)]
pub struct FileInput {
    #[serde(alias = "notebook_path", alias = "filePath")]
    file_path: Option<String>,
    path: Option<String>,
    #[serde(alias = "contents")]
    content: Option<String>,
    #[serde(alias = "oldString")]
    old_string: Option<String>,
    #[serde(alias = "newString")]
    new_string: Option<String>,
    #[serde(alias = "replaceAll")]
    replace_all: Option<bool>,
    edits: Option<Vec<FileInput>>,
    new_source: Option<String>,
    cell_type: Option<String>,
    cell_id: Option<String>,
    edit_mode: Option<String>,
}

impl FileInput {
    /// Says whether the file is named by `path`, and by none of the longer keys.
    pub fn has_plain_path(&self) -> bool {
        self.path.is_some() && self.file_path.is_none()
    }

    pub fn has_text(&self) -> bool {
        self.content.is_some() || self.new_string.is_some() || self.edits.is_some()
    }

    pub fn write(self, absolute: impl Fn(&Path) -> PathBuf) -> Result<Action, String> {
        let readings = self.readings(absolute)?;
        Ok(Action::File {
            readings,
            operation: Operation::Write(self.change().unwrap_or(Change::Unknown)),
        })
    }

    pub fn remove(self, absolute: impl Fn(&Path) -> PathBuf) -> Result<Action, String> {
        Ok(Action::File { readings: self.readings(absolute)?, operation: Operation::Remove })
    }

    /// A host may fold `..` before it follows links, or leave that to the system.
    fn readings(&self, absolute: impl Fn(&Path) -> PathBuf) -> Result<Vec<PathBuf>, String> {
        let named = self.file_path.as_ref().or(self.path.as_ref());
        let path = absolute(Path::new(named.ok_or("the tool's input names no file")?));
        let mut readings = vec![path_clean::clean(&path), path];
        readings.dedup();
        Ok(readings)
    }

    fn change(mut self) -> Option<Change> {
        if let Some(source) = self.new_source {
            return Some(Change::Cell {
                source,
                is_code: self.cell_type.map(|kind| kind != "markdown"),
                replaces: self.cell_id.filter(|_| self.edit_mode.as_deref() != Some("insert")),
            });
        }
        if let Some(text) = self.content {
            return Some(Change::Whole(text.into()));
        }
        let replacement = |edit: Self| {
            Some(Replacement {
                old: edit.old_string?,
                new: edit.new_string?,
                all: edit.replace_all == Some(true),
            })
        };
        let edits = self.edits.take().unwrap_or_else(|| vec![self]);
        edits.into_iter().map(replacement).collect::<Option<_>>().map(Change::Replace)
    }
}
