//! Changes to folders and settings files, worked out in full before any is made.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use syntaur_core::env::Host;
use syntaur_core::error::Optional;
use syntaur_core::files::{self, Batch};
use syntaur_core::paths::Resolver;
use syntaur_core::platform::Access;
use syntaur_core::{Error, Result};

use super::bundle::Bundle;
use super::folder::{self, Owner, owner_of};
use super::settings::{self, Edit, Setting};

#[derive(Default)]
pub struct Plan {
    /// Whose plugin this is about.
    host: Option<Host>,
    /// The plugin's folders, whether or not they change.
    kept: Vec<PathBuf>,
    placements: Vec<(PathBuf, Bundle)>,
    /// Folders that lose their plugin.
    retired: Vec<PathBuf>,
    removals: Vec<PathBuf>,
    /// Folders to remove if that leaves them empty.
    tidy: Vec<PathBuf>,
    files: BTreeMap<PathBuf, Draft>,
    notes: Vec<String>,
    /// What is left alone, for the user to decide on.
    pub left: Vec<String>,
}

/// A file's text; `None` if it does not exist.
struct Draft {
    original: Option<String>,
    current: Option<String>,
}

impl Plan {
    pub fn for_host(host: Host) -> Self {
        Self { host: Some(host), ..Self::default() }
    }

    /// Puts the plugin in `dir`, unless it is there already. A stranger's folder is never replaced.
    pub fn place(&mut self, dir: &Path, bundle: &Bundle, force: bool) -> Result<()> {
        let refuse =
            |what: &str, hint: &str| Err(Error::refused(format!("{} {what}", dir.display()), hint));
        let elsewhere = "choose an empty folder with --target-dir";
        self.kept.push(dir.to_owned());
        let real = Resolver::default().resolve_entry(dir);
        let is_plugin = |outer: &&Path| matches!(owner_of(outer), Owner::Installer(_));
        if let Some(outer) = real.ancestors().skip(1).find(is_plugin) {
            return refuse(&format!("is inside the plugin in {}", outer.display()), elsewhere);
        }
        match owner_of(dir) {
            Owner::Installer(Some(other)) if Some(other) != self.host => {
                let what =
                    format!("holds the plugin for {}, and each host needs its own", other.title());
                return refuse(&what, elsewhere);
            }
            Owner::Installer(_) if bundle.is_installed_in(dir) => return Ok(()),
            Owner::Stranger => {
                let hint = format!("move it away, or {elsewhere}");
                return refuse("is not Syntaur's, so it is left alone", &hint);
            }
            Owner::Unmarked if !force && !dir.is_symlink() => {
                return refuse(
                    "holds a Syntaur plugin that no installer put there",
                    "move it away, or replace it with --force on `install-plugin` or `install-codex-plugin`",
                );
            }
            _ => {}
        }
        let is_in_the_way = |file: &&PathBuf| {
            bundle.names().any(|name| name.starts_with(file) || file.starts_with(name))
        };
        if let Some(file) = folder::contents(dir).users.iter().find(is_in_the_way) {
            let what = format!("holds your {}, where the plugin has a file", file.display());
            return refuse(&what, "move that away, then run the command again");
        }
        self.notes.push(format!("put the plugin in {}", dir.display()));
        self.placements.push((dir.to_owned(), bundle.clone()));
        Ok(())
    }

    pub fn places_anything(&self) -> bool {
        !self.placements.is_empty()
    }

    /// Whether a kept folder is `dir` under any name, lies in it, or is reached through it.
    fn needs(&self, dir: &Path) -> bool {
        let resolver = Resolver::default();
        let (entry, real) = (resolver.resolve_entry(dir), resolver.resolve(dir));
        self.kept.iter().any(|kept| {
            resolver.resolve(kept).starts_with(&real)
                || kept.ancestors().any(|step| resolver.resolve_entry(step) == entry)
        })
    }

    /// Takes this host's plugin out of `dir`, if an installer put it there or it is only a link.
    pub fn remove_plugin(&mut self, dir: &Path) {
        let entry = Resolver::default().resolve_entry(dir);
        if self.needs(dir) || self.retired.contains(&entry) {
            return;
        }
        let is_ours = match owner_of(dir) {
            Owner::Installer(host) => host.is_none() || host == self.host,
            Owner::Unmarked if !dir.is_symlink() => {
                let what = "holds a Syntaur plugin that no installer put there";
                self.left
                    .push(format!("{} {what}; delete it if you have no use for it", dir.display()));
                self.left.dedup();
                false
            }
            Owner::Unmarked => true,
            Owner::Nobody | Owner::Stranger => dir.is_symlink() && !dir.exists(),
        };
        if is_ours {
            let is_shared = !folder::contents(dir).users.is_empty();
            let part = if is_shared { "the plugin, and not your files, from " } else { "" };
            self.notes.push(format!("remove {part}{}", dir.display()));
            self.retired.push(entry);
        }
    }

    pub fn remove(&mut self, path: &Path) {
        if !self.removals.iter().any(|known| known == path) {
            self.notes.push(format!("remove {}", path.display()));
            self.removals.push(path.to_owned());
        }
    }

    pub fn remove_if_empty(&mut self, dir: PathBuf) {
        self.tidy.push(dir);
    }

    fn draft(&mut self, file: &Path) -> Result<&mut Draft> {
        use std::collections::btree_map::Entry;
        Ok(match self.files.entry(Resolver::default().resolve_entry(file)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let original = files::read(file).optional()?;
                slot.insert(Draft { current: original.clone(), original })
            }
        })
    }

    /// The file as it will be, with the changes so far.
    pub fn text(&mut self, file: &Path) -> Result<Option<String>> {
        Ok(self.draft(file)?.current.clone())
    }

    pub fn set_text(&mut self, file: &Path, text: Option<String>) -> Result<()> {
        self.draft(file)?.current = text;
        Ok(())
    }

    pub fn value(&mut self, file: &Path) -> Result<Value> {
        syntaur_core::settings::parse(file, &self.text(file)?.unwrap_or_default())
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

    /// Everything is written out before anything is replaced.
    pub fn apply(self) -> Result<()> {
        let staged = self.placements.iter().map(|(dir, bundle)| Ok((dir, bundle.stage(dir)?)));
        let staged = staged.collect::<Result<Vec<_>>>()?;
        let mut batch = Batch::default();
        let changed = || self.files.iter().filter(|(_, draft)| draft.current != draft.original);
        for (file, draft) in changed() {
            if files::read(file).optional()? != draft.original {
                return Err(Error::refused(
                    format!("{} changed meanwhile", file.display()),
                    "run the command again",
                ));
            }
            if let Some(text) = &draft.current {
                file.parent().map_or(Ok(()), files::create_dirs)?;
                batch.source_with(file, text, Access::Private)?;
            }
        }
        staged.into_iter().try_for_each(|(dir, plugin)| folder::replace(dir, plugin))?;
        batch.commit()?;
        changed()
            .filter(|(_, draft)| draft.current.is_none())
            .try_for_each(|(file, _)| files::remove(file))?;
        self.retired.iter().try_for_each(|dir| folder::vacate(dir))?;
        self.removals.iter().try_for_each(|path| folder::remove_whole(path))?;
        for dir in &self.tidy {
            let _ = fs::remove_dir(dir);
        }
        Ok(())
    }
}
