//! Edits to a host's settings file that leave its comments, order and line endings alone.

mod json;
mod toml;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use syntaur_core::hosts::settings_file;
use syntaur_core::sys::files::BOM;
use syntaur_core::{Error, Result};

/// A value at a place in a file, or one item of a list there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    pub file: PathBuf,
    pub keys: Vec<String>,
    pub value: Value,
    pub is_list_item: bool,
}

impl Setting {
    pub fn value(file: &Path, keys: &[&str], value: impl Into<Value>) -> Self {
        let keys = keys.iter().map(|key| (*key).to_owned()).collect();
        Self { file: file.to_owned(), keys, value: value.into(), is_list_item: false }
    }

    pub fn item(file: &Path, keys: &[&str], value: impl Into<Value>) -> Self {
        Self { is_list_item: true, ..Self::value(file, keys, value) }
    }

    pub fn holds_in(&self, settings: &Value) -> bool {
        match get(settings, &self.keys) {
            Some(Value::Array(items)) if self.is_list_item => items.contains(&self.value),
            found => !self.is_list_item && found == Some(&self.value),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.is_list_item { "+=" } else { "=" };
        write!(out, "{} {sign} {} in {}", self.keys.join("."), self.value, self.file.display())
    }
}

pub fn get<'a>(settings: &'a Value, keys: &[String]) -> Option<&'a Value> {
    keys.iter().try_fold(settings, |value, key| value.get(key))
}

pub fn is_empty(value: &Value) -> bool {
    value.as_object().is_some_and(serde_json::Map::is_empty)
        || value.as_array().is_some_and(Vec::is_empty)
}

#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    Set(&'a Value),
    Push(&'a Value),
    Remove,
    RemoveItem(&'a Value),
}

pub fn edit(file: &Path, text: &str, keys: &[String], edit: Edit) -> Result<String> {
    settings_file::parse(file, text)?;
    let body = text.trim_start_matches(BOM);
    let edited = if settings_file::is_toml(file) {
        toml::edit(body, keys, edit)
    } else {
        json::edit(body, keys, edit)
    };
    let edited =
        edited.filter(|edited| settings_file::parse(file, edited).is_ok()).ok_or_else(|| {
            let kind = if matches!(edit, Edit::Push(_)) { "a list" } else { "a value" };
            Error::refused(
                format!(
                    "cannot change {}: `{}` should lead to {kind}, and is something else",
                    file.display(),
                    keys.join(".")
                ),
                "correct that setting, then run the command again; nothing was changed",
            )
        })?;
    let bom = &text[..text.len() - body.len()];
    Ok(format!("{bom}{edited}"))
}
