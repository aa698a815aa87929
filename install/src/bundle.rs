//! A plugin's files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use include_dir::{Dir, DirEntry};
use serde_json::json;
use syntaur_core::error::IoContext;
use syntaur_core::hosts::shell_start;
use syntaur_core::sys::files::NewFolder;
use syntaur_core::sys::paths;
use syntaur_core::sys::platform::{self, Access};
use syntaur_core::sys::process::Program;
use syntaur_core::{Error, Result};

use super::Plugin;
use super::folder::{self, MARKER};

/// The folders that make up the plugins. They lie outside this crate, so the executable embeds
/// them.
pub struct Assets {
    pub claude: Dir<'static>,
    pub codex: Dir<'static>,
    pub skills: Dir<'static>,
    pub references: Dir<'static>,
}

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const HOOK: &str = "bin/syntaur-hook";
pub const BASH_START: &str = "bin/enter-fence.bash";
pub const ZSH_START: &str = "bin/.zshenv";
const TIME_TO_ANSWER: Duration = Duration::from_secs(20);

/// The same release always gives the same bytes, since Codex's trust is a hash of them.
#[derive(Clone)]
pub struct Bundle {
    files: Rc<BTreeMap<PathBuf, Vec<u8>>>,
}

impl Bundle {
    pub fn new(assets: &Assets, plugin: Plugin, is_marketplace: bool) -> Result<Self> {
        let own = match plugin {
            Plugin::Claude => &assets.claude,
            Plugin::Codex => &assets.codex,
        };
        let mut files = BTreeMap::new();
        for (prefix, dir) in
            [("", own), ("skills", &assets.skills), ("references", &assets.references)]
        {
            add_embedded(&mut files, Path::new(prefix), dir);
        }
        files.retain(|path, _| is_marketplace || !path.ends_with("marketplace.json"));
        if plugin == Plugin::Codex {
            files.insert(BASH_START.into(), shell_start::bash_file(plugin.host()).into_bytes());
            files.insert(ZSH_START.into(), shell_start::zsh_file(plugin.host()).into_bytes());
        }
        let hook = hook_path()?;
        files.insert(HOOK.into(), fs::read(&hook).cannot("read", &hook)?);
        let marker = json!({
            "packageName": "syntaur",
            "packageVersion": VERSION,
            "pluginKind": plugin.host(),
            "installMode": "copy",
            "files": files.keys().collect::<Vec<_>>(),
        });
        files.insert(MARKER.into(), format!("{marker:#}\n").into_bytes());
        Ok(Self { files: Rc::new(files) })
    }

    pub fn has_same_file(&self, dir: &Path, name: &Path) -> bool {
        self.files
            .get(name)
            .is_some_and(|ours| fs::read(dir.join(name)).is_ok_and(|it| it == *ours))
    }

    pub fn is_installed_in(&self, dir: &Path) -> bool {
        !dir.is_symlink()
            && self.names().all(|name| self.has_same_file(dir, name))
            && dir
                .join(HOOK)
                .symlink_metadata()
                .is_ok_and(|hook| hook.is_file() && platform::is_executable(&hook))
            && folder::contents(dir).ours.len() == self.files.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    /// Writes the plugin out beside `dir`, ready to take its place.
    pub fn stage(&self, dir: &Path) -> Result<NewFolder> {
        let folder = NewFolder::new(dir)?;
        for (name, bytes) in self.files.iter() {
            let access = if name == HOOK { Access::Executable } else { Access::Normal };
            folder.add(name, bytes, access)?;
        }
        Ok(folder)
    }
}

fn add_embedded(files: &mut BTreeMap<PathBuf, Vec<u8>>, prefix: &Path, dir: &Dir) {
    for entry in dir.entries() {
        match entry {
            DirEntry::Dir(inner) => add_embedded(files, prefix, inner),
            DirEntry::File(file) => {
                files.insert(prefix.join(file.path()), file.contents().to_vec());
            }
        }
    }
}

/// Finds the `syntaur-hook` beside this program, and fails unless it is of the same release.
pub fn hook_path() -> Result<PathBuf> {
    let this = std::env::current_exe().cannot("find", Path::new("syntaur"))?;
    let hook = paths::resolve(&this).with_file_name("syntaur-hook");
    let said = Program::new(&hook).arg("--version").run(TIME_TO_ANSWER);
    let said = said.map(|finished| finished.text().trim().to_owned());
    let problem = match said {
        Ok(version) if version == format!("syntaur-hook {VERSION}") => return Ok(hook),
        Ok(version) => {
            format!("{} reports `{version}`, but this is syntaur {VERSION}", hook.display())
        }
        Err(error) => error.to_string(),
    };
    Err(Error::refused(
        problem,
        "the two programs belong side by side; install both again with `cargo install --locked`",
    ))
}
