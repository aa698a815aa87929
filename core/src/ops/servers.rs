//! Tracking tmux sessions.

use crate::error::Result;
use crate::format::document::value::Value;
use crate::format::document::{Document, value};
use crate::format::names;
use crate::model::layout::AssignmentDir;
use crate::store::Store;
use crate::store::servers::{Tmux, Tracked, dir, file_stem, list};
use crate::sys::files::Lock;
use crate::sys::{files, time};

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
    Lock::acquire(&dir(store), store.lock_wait)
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
