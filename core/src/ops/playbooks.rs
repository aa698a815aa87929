//! Adding and removing playbooks.

use std::path::PathBuf;

use crate::error::{Result, Thing};
use crate::format::names;
use crate::model::layout::MANIFEST;
use crate::model::templates;
use crate::model::templates::NewPlaybook;
use crate::ops::authority;
use crate::ops::authority::Effect;
use crate::ops::create::{require_absent, title_in};
use crate::ops::editing::Target;
use crate::store::playbooks::{dir, lock};
use crate::store::{Store, derived};
use crate::sys::files;
use crate::sys::files::NewFolder;
use crate::sys::platform::Access;

pub const CHANGING: Effect = Effect::Administer("changes the playbooks, which all agents follow");

/// Creates a playbook, and returns its slug and its path.
pub fn create(store: &Store, new: &NewPlaybook) -> Result<(String, PathBuf)> {
    authority::require(store, &[CHANGING])?;
    let path_of = |slug: &str| dir(store).join(format!("{slug}.md"));
    let slug = names::free_slug(new.name, new.slug, |slug| title_in(&path_of(slug), "name"))?;
    let path = path_of(&slug);
    let text = templates::playbook(&slug, new);
    change(store, || {
        // The manifest comes first, so that it can never be mistaken for a free name.
        derived::refresh_playbooks(store)?;
        require_absent(&path, Thing::Playbook, &slug)?;
        store.write(&path, &text)
    })?;
    Ok((slug, path))
}

/// Makes the folder with the starter playbooks in it. If the folder exists, what the user deleted
/// from it stays deleted.
pub(crate) fn seed(store: &Store) -> Result<()> {
    if !dir(store).exists() {
        let folder = NewFolder::new(&dir(store))?;
        for (name, text) in templates::starter_playbooks() {
            folder.add(name, text.as_bytes(), Access::Normal)?;
        }
        folder.publish()?;
    }
    if dir(store).join(MANIFEST).exists() { Ok(()) } else { change(store, || Ok(())) }
}

/// Runs `change` under the playbooks' lock, then brings their manifest up to date.
pub(super) fn change<T>(store: &Store, change: impl FnOnce() -> Result<T>) -> Result<T> {
    files::create_dirs(&dir(store))?;
    let _lock = lock(store)?;
    store.or_warn(files::remove_leftovers(&dir(store)));
    let outcome = change()?;
    store.or_warn(derived::refresh_playbooks(store));
    Ok(outcome)
}

pub fn remove(store: &Store, slug: &str) -> Result<()> {
    authority::require(store, &[CHANGING])?;
    let playbook = Target::playbook(store, slug)?;
    change(store, || {
        store.state.keep_replaced(&playbook.path())?;
        files::remove(&playbook.path())
    })
}
