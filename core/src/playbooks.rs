//! Playbooks: the user's standing rules, which agents read before they work.

use std::path::PathBuf;

use serde::Serialize;

use crate::assignment::first_heading;
use crate::create::{prose_or, require_absent, title_in};
use crate::document::{Document, markdown, value};
use crate::error::Result;
use crate::files::{self, Lock, NewFolder};
use crate::platform::Access;
use crate::store::Store;
use crate::{derived, names, time};

pub(crate) const MANIFEST: &str = "manifest.md";

macro_rules! seeds {
    ($($slug:literal),*) => {
        [$(($slug, include_str!(concat!("../templates/playbooks/", $slug, ".md")))),*]
    };
}

const SEEDS: [(&str, &str); 6] = seeds![
    "commit-discipline",
    "keep-records-updated",
    "plan-versioning",
    "read-before-plan",
    "test-before-done",
    "workspace-before-code"
];

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Playbook {
    pub slug: String,
    pub name: String,
    pub description: Option<String>,
    pub when_to_use: Option<String>,
    pub tags: Vec<String>,
    pub path: PathBuf,
}

pub fn dir(store: &Store) -> PathBuf {
    store.root().join("playbooks")
}

/// Every playbook that can be read, by name.
pub fn list(store: &Store) -> Result<Vec<Playbook>> {
    let read = |(slug, path): (String, PathBuf)| {
        let document = Document::read(&path)?;
        let front = document.frontmatter()?;
        Ok(Playbook {
            name: front.text("name")?.unwrap_or_else(|| first_heading(&document, &slug)),
            description: front.text("description")?,
            when_to_use: front.text("when_to_use")?,
            tags: front.list("tags")?,
            slug,
            path,
        })
    };
    let notes =
        files::notes_in(&dir(store))?.into_iter().filter(|(_, path)| !path.ends_with(MANIFEST));
    let mut playbooks: Vec<_> = notes.filter_map(|note| store.or_warn(read(note))).collect();
    playbooks.sort_by_cached_key(|playbook| playbook.name.to_lowercase());
    Ok(playbooks)
}

#[derive(Clone, Copy, Debug, Default)]
pub struct NewPlaybook<'a> {
    pub name: &'a str,
    pub slug: Option<&'a str>,
    pub description: Option<&'a str>,
    pub when_to_use: Option<&'a str>,
    pub rules: Option<&'a str>,
}

/// Returns the slug and the path.
pub fn create(store: &Store, new: &NewPlaybook) -> Result<(String, PathBuf)> {
    let path_of = |slug: &str| dir(store).join(format!("{slug}.md"));
    let slug = names::free_slug(new.name, new.slug, |slug| title_in(&path_of(slug), "name"))?;
    let path = path_of(&slug);
    let placeholder = || prose_or(None, "The rules, as short instructions to an agent.");
    let text = format!(
        include_str!("../templates/playbook.md"),
        name = value::quoted(new.name),
        slug = value::scalar(&slug),
        description = value::quoted(new.description.unwrap_or_default()),
        when_to_use = value::optional(new.when_to_use),
        now = time::now(),
        heading = markdown::one_line(new.name),
        rules = new.rules.map_or_else(placeholder, |rules| rules.trim().to_owned()),
    );
    change(store, || {
        // The manifest comes first, so that it can never be mistaken for a free name.
        derived::refresh_playbooks(store)?;
        require_absent(&path, "playbook", &slug)?;
        store.write(&path, &text)
    })?;
    Ok((slug, path))
}

/// Makes the folder with the starter playbooks in it. If there is one, what the user deleted from
/// it stays deleted.
pub(crate) fn seed(store: &Store) -> Result<()> {
    if !dir(store).exists() {
        let (folder, now) = (NewFolder::new(&dir(store))?, time::now().to_string());
        for (slug, text) in SEEDS {
            folder.add(
                format!("{slug}.md"),
                text.replace("{now}", &now).as_bytes(),
                Access::Normal,
            )?;
        }
        folder.publish()?;
    }
    if dir(store).join(MANIFEST).exists() { Ok(()) } else { change(store, || Ok(())) }
}

pub(crate) fn lock(store: &Store) -> Result<Lock> {
    Lock::acquire(&dir(store), store.patience)
}

fn change(store: &Store, change: impl FnOnce() -> Result<()>) -> Result<()> {
    files::create_dirs(&dir(store))?;
    let _lock = lock(store)?;
    store.or_warn(files::remove_leftovers(&dir(store)));
    change()?;
    store.or_warn(derived::refresh_playbooks(store));
    Ok(())
}
