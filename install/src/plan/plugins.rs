//! The part of a plan that puts plugins in folders and takes them out.

use std::path::{Path, PathBuf};

use syntaur_core::sys::paths::Resolver;
use syntaur_core::{Error, Result};

use super::Plan;
use crate::bundle::Bundle;
use crate::folder::{self, Owner, owner_of};

impl Plan {
    /// Puts the plugin in `dir`, unless it is there already. A stranger's folder is never replaced.
    pub fn place(&mut self, dir: &Path, bundle: &Bundle, force: bool) -> Result<()> {
        let refuse =
            |what: &str, hint: &str| Err(Error::refused(format!("{} {what}", dir.display()), hint));
        let elsewhere = "choose an empty folder with --target-dir";
        self.kept.push(dir.to_owned());
        self.seen_folders.push(dir.to_owned());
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
                    "move it away, or replace it with --force on `install-plugin` or \
                     `install-codex-plugin`",
                );
            }
            _ => {}
        }
        let is_in_the_way = |file: &&PathBuf| {
            bundle.names().any(|name| name.starts_with(file) || file.starts_with(name))
        };
        if let Some(file) = folder::users_files(dir, bundle).iter().find(is_in_the_way) {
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

    /// Tells whether a kept folder is `dir` under any name, lies in it, or is reached through it.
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
        let entry = Resolver::default().resolve_entry(dir).into();
        self.seen_folders.push(dir.to_owned());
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
}
