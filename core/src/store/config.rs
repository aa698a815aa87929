//! The store's config.md.

use std::path::{Path, PathBuf};

use crate::error::{Advice, Error, Optional, Result};
use crate::format::document::Document;
use crate::format::document::value::Value;
use crate::format::names::same_word;
use crate::model::lifecycle::CustomTransition;
use crate::model::status::Status;
use crate::sys::paths;

pub const FILE: &str = "config.md";

#[derive(Debug, Default)]
pub struct StoreConfig {
    pub missions_dir: Option<PathBuf>,
    pub custom_statuses: Vec<String>,
    pub custom_transitions: Vec<CustomTransition>,
    /// A setting that was passed over, and why.
    pub ignored: Option<Error>,
}

impl StoreConfig {
    /// Reads config.md. A missing file means the defaults.
    pub fn read(root: &Path, home: &Path) -> Result<Self> {
        let Some(document) = Document::read(&root.join(FILE)).optional()? else {
            return Ok(Self::default());
        };
        let front = document.required_frontmatter().map_err(|error| {
            let hint = "correct it, or replace it with the defaults: `syntaur init --force`";
            Error::refused(error.to_string(), Advice::terminal(hint))
        })?;
        let path = |text: &str| Some(paths::expand_home(Path::new(text), home));
        let missions_dir = front.text("defaultMissionDir")?.as_deref().and_then(path);
        let ignored = missions_dir.as_ref().filter(|dir| dir.is_relative()).map(|_| {
            front.invalid("defaultMissionDir", "is not an absolute path, so it is ignored")
        });
        let statuses = front.value("statuses")?;
        let id = |definition: &Value| definition.get("id").as_text().map(str::to_owned);
        let transition = |rule: &Value| {
            Some(CustomTransition {
                from: Status::parse(rule.get("from").as_text()?),
                command: rule.get("command").as_text()?.to_owned(),
                to: Status::parse(rule.get("to").as_text()?),
            })
        };
        let listed = |key| statuses.get(key).items().iter();
        Ok(Self {
            missions_dir: missions_dir.filter(|dir| dir.is_absolute()),
            custom_statuses: listed("definitions").filter_map(id).collect(),
            custom_transitions: listed("transitions").filter_map(transition).collect(),
            ignored,
        })
    }

    pub fn defines(&self, status: &Status) -> bool {
        let Status::Custom(id) = status else { return true };
        self.custom_statuses.iter().any(|defined| same_word(id, defined))
    }
}
