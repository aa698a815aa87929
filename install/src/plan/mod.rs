//! Changes to folders and settings files, worked out in full before any is made.

mod plugins;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use syntaur_core::error::Optional;
use syntaur_core::hosts::Host;
use syntaur_core::sys::files::{self, Batch};
use syntaur_core::sys::paths::{self, Resolver};
use syntaur_core::sys::platform::Access;
use syntaur_core::{Error, Result};

use super::bundle::Bundle;
use super::folder;
use super::settings::{self, Edit, Setting};

#[derive(Default)]
pub struct Plan {
    /// The host whose plugin the plan is about.
    host: Option<Host>,
    /// The plugin's folders, whether or not they change.
    kept: Vec<PathBuf>,
    /// Every folder that may hold a plugin, or may have held one.
    seen_folders: Vec<PathBuf>,
    placements: Vec<(PathBuf, Bundle)>,
    /// Folders that lose their plugin.
    retired: Vec<PathBuf>,
    removals: Vec<PathBuf>,
    /// Folders to remove if that leaves them empty.
    tidy: Vec<PathBuf>,
    files: BTreeMap<PathBuf, Draft>,
    /// The ledgers among the files, each with the text that it has while the others change.
    ledgers: BTreeMap<PathBuf, Option<String>>,
    /// New files in these folders are for everyone to read; settings elsewhere may get secrets.
    shared: Vec<PathBuf>,
    notes: Vec<String>,
    /// What is left alone, for the user to decide on.
    pub left: Vec<String>,
}

/// A file's text before and after the plan's changes. `None` means that the file does not exist.
struct Draft {
    original: Option<String>,
    current: Option<String>,
}

impl Plan {
    pub fn for_host(host: Host) -> Self {
        Self { host: Some(host), ..Self::default() }
    }

    pub fn remove(&mut self, path: &Path) {
        if !self.removals.iter().any(|known| known == path) {
            self.notes.push(format!("remove {}", path.display()));
            self.removals.push(path.to_owned());
        }
    }

    pub fn share(&mut self, dir: &Path) {
        self.shared.push(dir.to_owned());
    }

    pub fn remove_if_empty(&mut self, dir: PathBuf) {
        self.tidy.push(dir);
    }

    fn draft(&mut self, file: &Path) -> Result<&mut Draft> {
        use std::collections::btree_map::Entry;
        Ok(match self.files.entry(Resolver::default().resolve_entry(file).into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let original = files::read(file).optional()?;
                slot.insert(Draft { current: original.clone(), original })
            }
        })
    }

    /// Returns the file's text as it will be, with the changes so far.
    pub fn text(&mut self, file: &Path) -> Result<Option<String>> {
        Ok(self.draft(file)?.current.clone())
    }

    pub fn set_text(&mut self, file: &Path, text: Option<String>) -> Result<()> {
        self.draft(file)?.current = text;
        Ok(())
    }

    /// Sets the text of a ledger, which gets `meanwhile` before anything else changes, and `last`
    /// after everything else has.
    pub fn record(
        &mut self,
        file: &Path,
        meanwhile: Option<String>,
        last: Option<String>,
    ) -> Result<()> {
        self.ledgers.insert(Resolver::default().resolve_entry(file).into(), meanwhile);
        self.set_text(file, last)
    }

    pub fn value(&mut self, file: &Path) -> Result<Value> {
        syntaur_core::hosts::settings_file::parse(file, &self.text(file)?.unwrap_or_default())
    }

    pub fn has(&mut self, setting: &Setting) -> Result<bool> {
        Ok(setting.holds_in(&self.value(&setting.file)?))
    }

    pub fn edit(&mut self, file: &Path, keys: &[String], edit: Edit) -> Result<()> {
        let text = settings::edit(file, &self.text(file)?.unwrap_or_default(), keys, edit)?;
        self.set_text(file, Some(text))
    }

    /// Removes the tables along `keys` that are now empty, except the outermost `kept`.
    pub fn prune(&mut self, file: &Path, keys: &[String], kept: usize) -> Result<()> {
        for depth in (kept + 1..=keys.len()).rev() {
            if settings::get(&self.value(file)?, &keys[..depth]).is_some_and(settings::is_empty) {
                self.edit(file, &keys[..depth], Edit::Remove)?;
            }
        }
        Ok(())
    }

    /// Removes the entries of the table at `keys` that `is_ours` picks.
    pub fn remove_entries(
        &mut self,
        file: &Path,
        keys: &[&str],
        is_ours: impl Fn(&str, &Value) -> bool,
    ) -> Result<()> {
        let keys: Vec<String> = keys.iter().map(|key| (*key).to_owned()).collect();
        let settings = self.value(file)?;
        let entries =
            settings::get(&settings, &keys).and_then(Value::as_object).into_iter().flatten();
        for (name, _) in entries.filter(|(name, value)| is_ours(name, value)) {
            let path = [keys.as_slice(), std::slice::from_ref(name)].concat();
            self.note(format!("remove {} from {}", path.join("."), file.display()));
            self.edit(file, &path, Edit::Remove)?;
            self.prune(file, &keys, 0)?;
        }
        Ok(())
    }

    pub fn note(&mut self, step: String) {
        self.notes.push(step);
    }

    pub fn describe(&self) -> Vec<String> {
        self.notes.clone()
    }

    /// Everything is written out before anything is replaced. After a kill at any point, the same
    /// command finishes the job, and `uninstall` takes back whatever part of it was done.
    pub fn apply(self) -> Result<()> {
        self.remove_leftovers();
        let mut staged = Vec::new();
        for (dir, bundle) in &self.placements {
            staged.push((dir, bundle, bundle.stage(dir)?));
        }
        let [mut ledgers_before, mut settings, mut ledgers_after] = <[Batch; 3]>::default();
        let (mut deleted_settings, mut deleted_ledgers) = (Vec::new(), Vec::new());
        for (file, draft) in self.files.iter().filter(|(_, it)| it.current != it.original) {
            if files::read(file).optional()? != draft.original {
                return Err(Error::refused(
                    format!("{} changed meanwhile", file.display()),
                    "run the command again",
                ));
            }
            let ledger = self.ledgers.get(file);
            if let Some(Some(meanwhile)) = ledger {
                self.stage(&mut ledgers_before, file, meanwhile)?;
            }
            match (&draft.current, ledger) {
                (Some(text), None) => self.stage(&mut settings, file, text)?,
                (Some(text), Some(_)) => self.stage(&mut ledgers_after, file, text)?,
                (None, None) => deleted_settings.push(file),
                (None, Some(_)) => deleted_ledgers.push(file),
            }
        }
        ledgers_before.commit()?;
        staged.into_iter().try_for_each(|(dir, bundle, new)| folder::replace(dir, bundle, new))?;
        settings.commit()?;
        deleted_settings.into_iter().try_for_each(|file| files::remove(file))?;
        self.retired.iter().try_for_each(|dir| folder::vacate(dir))?;
        self.removals.iter().try_for_each(|path| files::remove_tree(path))?;
        ledgers_after.commit()?;
        deleted_ledgers.into_iter().try_for_each(|file| files::remove(file))?;
        for dir in &self.tidy {
            let _ = fs::remove_dir(dir);
        }
        Ok(())
    }

    fn stage(&self, batch: &mut Batch, file: &Path, text: &str) -> Result<()> {
        file.parent().map_or(Ok(()), files::create_dirs)?;
        let is_shared = self.shared.iter().any(|dir| file.starts_with(dir));
        batch.source_with(file, text, if is_shared { Access::Normal } else { Access::Private })
    }

    /// Removes the half-written files and plugins that a killed installer left beside ours.
    fn remove_leftovers(&self) {
        let paths = self.files.keys().chain(&self.seen_folders).map(|path| paths::resolve(path));
        let folders: BTreeSet<_> =
            paths.filter_map(|path| Some(path.parent()?.to_owned())).collect();
        for folder in folders {
            let _ = files::remove_leftovers(&folder);
        }
    }
}
