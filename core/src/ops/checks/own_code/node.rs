//! The packages of a Node workspace. Node looks for `node_modules` in each folder above, so from a
//! worktree it finds the main checkout's, whose links lead to the main checkout's packages.

use std::path::{Path, PathBuf};

use super::{Twins, wrong_code};
use crate::error::{IoContext, Result};
use crate::sys::platform;

const MODULES: &str = "node_modules";

/// The links and the folders that were made, which go again when this is dropped.
pub struct Links(Vec<PathBuf>);

impl Links {
    /// Gives the worktree its own link for each of the workspace's packages that it has none for.
    pub fn make(twins: &Twins) -> Result<Self> {
        let mut made = Self(Vec::new());
        let (main, own) =
            (twins.worktree.repository().join(MODULES), twins.worktree.top.join(MODULES));
        for name in links_in(&main) {
            let is_package = |path: &PathBuf| !path.iter().any(|part| part == MODULES);
            let Some(target) = twins.of_path(&main.join(&name)).filter(is_package) else {
                continue;
            };
            let link = own.join(&name);
            if twins.of_path(&link).is_some() {
                return Err(wrong_code(&format!("{} leads there", link.display()), "an install"));
            }
            if link.symlink_metadata().is_err() {
                made.add(&target, &link).cannot("create", &link)?;
            }
        }
        Ok(made)
    }

    fn add(&mut self, target: &Path, link: &Path) -> std::io::Result<()> {
        let missing: Vec<_> = link.ancestors().skip(1).take_while(|dir| !dir.exists()).collect();
        for dir in missing.into_iter().rev() {
            std::fs::create_dir(dir)?;
            self.0.push(dir.to_owned());
        }
        platform::create_link(target, link).map(|()| self.0.push(link.to_owned()))
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        for path in self.0.iter().rev() {
            // A folder stays if a check has put something in it.
            let _ = if path.is_symlink() {
                std::fs::remove_file(path)
            } else {
                std::fs::remove_dir(path)
            };
        }
    }
}

/// Lists the links among the packages, the scoped packages and the commands.
fn links_in(modules: &Path) -> impl Iterator<Item = PathBuf> {
    let may_hold_links = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        entry.depth() == 0
            || entry.path_is_symlink()
            || entry.depth() == 1 && (name.starts_with(b"@") || name == b".bin")
    };
    let entries = walkdir::WalkDir::new(modules)
        .max_depth(2)
        .into_iter()
        .filter_entry(may_hold_links)
        .flatten();
    let links = entries.filter(|entry| entry.depth() > 0 && entry.path_is_symlink());
    links.filter_map(move |entry| Some(entry.path().strip_prefix(modules).ok()?.to_owned()))
}
