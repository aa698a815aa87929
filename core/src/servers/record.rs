//! `servers/<name>.md`: a file for each tracked session.

use std::path::PathBuf;

use serde::Serialize;

use super::Tmux;
use crate::document::Document;
use crate::document::value::{self, Value};
use crate::error::{Error, Result};
use crate::files::{self, Lock};
use crate::layout::AssignmentDir;
use crate::names;
use crate::store::Store;
use crate::time::{self, Timestamp};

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
    pub(super) pid: Option<u32>,
    pub(super) cwd: PathBuf,
    overrides: Value,
    path: PathBuf,
}

impl Tracked {
    fn read(stem: &str, path: PathBuf) -> Result<Self> {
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

    /// The mission and the assignment that the user chose for a pane.
    pub(super) fn chosen_for(&self, (window, pane): (u32, u32)) -> Option<(String, String)> {
        let choice = self.overrides.get(&format!("{window}:{pane}"));
        let slug = |key| choice.get(key).as_text().map(str::to_owned);
        slug("mission").zip(slug("assignment"))
    }
}

pub fn dir(store: &Store) -> PathBuf {
    store.root().join("servers")
}

pub(super) fn file_stem(session: &str) -> String {
    let kept = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    session.chars().take(MAX_STEM_LEN).map(|c| if kept(c) { c } else { '-' }).collect()
}

/// Each file that cannot be read becomes one of the store's warnings.
pub fn list(store: &Store) -> Result<Vec<Tracked>> {
    let read = |name: &String| {
        let stem = name.strip_suffix(".md")?;
        store.or_warn(Tracked::read(stem, dir(store).join(name)))
    };
    Ok(files::names_in(&dir(store))?.iter().filter_map(read).collect())
}

/// By the session's name, or else by its file's.
pub fn find(store: &Store, name: &str) -> Result<Tracked> {
    let all = list(store)?;
    let file = format!("{name}.md");
    let by_file = || all.iter().find(|record| record.path.file_name() == Some(file.as_ref()));
    let found = all.iter().find(|record| record.session == name).or_else(by_file);
    found.cloned().ok_or_else(|| {
        let near = names::did_you_mean(name, all.iter().map(|record| record.session.as_str()));
        Error::refused(
            format!("`{name}` is not a tracked session"),
            near.unwrap_or_else(|| "`syntaur track-server --list` shows those that are".to_owned()),
        )
    })
}

/// Tracks a running session. One that is tracked already is refreshed.
pub fn track(store: &Store, tmux: &Tmux, session: &str) -> Result<Tracked> {
    tmux.require(session)?;
    let _lock = lock(store)?;
    let is_same = |record: &Tracked| tmux.session_for(&record.session) == Some(session);
    if let Some(known) = list(store)?.into_iter().find(is_same) {
        return edit(&known, stamp);
    }
    let stem = file_stem(session);
    let mut path = dir(store).join(format!("{stem}.md"));
    // `a b` and `a-b` are different sessions.
    if path.exists() {
        path.set_file_name(format!("{stem}-{}.md", names::fingerprint(session.as_bytes())));
    }
    let (name, now) = (value::scalar(session), time::now());
    let text = format!("---\nsession: {name}\nregistered: {now}\nlast_refreshed: {now}\n---\n");
    files::write(&path, &text)?;
    Tracked::read(&stem, path)
}

/// Notes the time of a scan.
pub fn refresh(store: &Store, tracked: &[Tracked]) -> Result<Vec<Tracked>> {
    let refresh = |record| lock(store).and_then(|_lock| edit(record, stamp));
    tracked.iter().map(refresh).collect()
}

pub fn remove(record: &Tracked) -> Result<()> {
    files::remove(&record.path)
}

/// Ties a pane to an assignment, or with `None` leaves that to be worked out again.
pub fn set_link(
    store: &Store,
    record: &Tracked,
    (window, pane): (u32, u32),
    work: Option<&AssignmentDir>,
) -> Result<()> {
    let _lock = lock(store)?;
    let edited = edit(record, |document| {
        let key = format!("{window}:{pane}");
        let mut lines = String::new();
        let mut add = |key: &str, mission: &str, slug: &str| {
            let [key, mission, slug] = [key, mission, slug].map(value::quoted);
            lines.push_str(&format!("\n  {key}: {{ mission: {mission}, assignment: {slug} }}"));
        };
        if let Value::Map(choices) = document.frontmatter()?.value("overrides")? {
            for (other, choice) in choices.iter().filter(|(other, _)| *other != key) {
                let slug = |key| choice.get(key).as_text().unwrap_or_default();
                add(other, slug("mission"), slug("assignment"));
            }
        }
        if let Some(work) = work {
            add(&key, &work.mission.slug, &work.slug);
        }
        document.set("overrides", &lines)
    });
    edited.map(drop)
}

fn lock(store: &Store) -> Result<Lock> {
    files::create_dirs(&dir(store))?;
    Lock::acquire(&dir(store), store.patience)
}

fn stamp(document: &mut Document) -> Result<()> {
    document.set("last_refreshed", &time::now().to_string())
}

fn edit(record: &Tracked, edit: impl FnOnce(&mut Document) -> Result<()>) -> Result<Tracked> {
    let mut document = Document::read(&record.path)?;
    edit(&mut document)?;
    files::write(&record.path, document.text())?;
    Tracked::read(&record.session, record.path.clone())
}
