//! `servers/<name>.md`: a file for each tracked session.

pub(crate) mod tmux;

use std::path::PathBuf;

use serde::Serialize;

pub use self::tmux::Tmux;
use crate::error::{Error, Result, Thing};
use crate::format::document::Document;
use crate::format::document::value::Value;
use crate::format::names;
use crate::store::Store;
use crate::sys::files;
use crate::sys::time::Timestamp;

const MAX_STEM_LEN: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Tmux,
    /// A lone process, as 0.1.0's dashboard recorded them.
    Process,
}

#[derive(Clone, Debug)]
pub struct Tracked {
    pub session: String,
    pub kind: Kind,
    pub registered: Option<Timestamp>,
    pub last_refreshed: Option<Timestamp>,
    pub(crate) pid: Option<u32>,
    pub(crate) cwd: PathBuf,
    overrides: Value,
    pub(crate) path: PathBuf,
}

impl Tracked {
    pub(crate) fn read(stem: &str, path: PathBuf) -> Result<Self> {
        let document = Document::read(&path)?;
        let front = document.required_frontmatter()?;
        let is_process = front.text("kind")?.is_some_and(|kind| names::same_word(&kind, "process"));
        Ok(Self {
            session: front.text("session")?.unwrap_or_else(|| stem.to_owned()),
            kind: if is_process { Kind::Process } else { Kind::Tmux },
            registered: front.timestamp("registered")?,
            last_refreshed: front.timestamp("last_refreshed")?,
            pid: front.parsed("pid", "a number", |text| text.parse().ok())?,
            cwd: front.text("cwd")?.unwrap_or_default().into(),
            overrides: front.value("overrides")?,
            path,
        })
    }

    /// Returns the mission and the assignment that the user chose for a pane.
    pub(crate) fn chosen_for(&self, (window, pane): (u32, u32)) -> Option<(String, String)> {
        let choice = self.overrides.get(&format!("{window}:{pane}"));
        let slug = |key| choice.get(key).as_text().map(str::to_owned);
        slug("mission").zip(slug("assignment"))
    }
}

pub fn dir(store: &Store) -> PathBuf {
    store.root().join("servers")
}

pub(crate) fn file_stem(session: &str) -> String {
    let kept = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    session.chars().take(MAX_STEM_LEN).map(|c| if kept(c) { c } else { '-' }).collect()
}

/// Lists the tracked sessions. Each file that cannot be read becomes one of the store's warnings.
pub fn list(store: &Store) -> Result<Vec<Tracked>> {
    let read = |name: &String| {
        let stem = name.strip_suffix(".md")?;
        store.or_warn(Tracked::read(stem, dir(store).join(name)))
    };
    Ok(files::names_in(&dir(store))?.iter().filter_map(read).collect())
}

/// Finds a tracked session by its name, or else by the name of its file.
pub fn find(store: &Store, name: &str) -> Result<Tracked> {
    let all = list(store)?;
    let file = format!("{name}.md");
    let by_file = || all.iter().find(|record| record.path.file_name() == Some(file.as_ref()));
    let found = all.iter().find(|record| record.session == name).or_else(by_file);
    found.cloned().ok_or_else(|| Error::NotFound {
        kind: Thing::TrackedSession,
        name: name.to_owned(),
        place: String::new(),
        similar: names::similar(name, all.iter().map(|record| record.session.as_str())),
    })
}
