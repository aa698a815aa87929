//! What was added to a host, kept beside its settings so that exactly that can be taken out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use syntaur_core::Result;
use syntaur_core::error::Optional;
use syntaur_core::format::names::fingerprint;
use syntaur_core::hosts::Host;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::{files, paths};

use super::adapters::Adapted;
use super::settings::{self, Edit, Setting};
use super::{Layout, Place, Plan};

const FILE: &str = syntaur_core::hosts::INSTALL_RECORD;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Loading,
    /// The setting opens the store to agents. It stays until the plugin is removed, wherever that
    /// moves.
    Grant,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    version: u32,
    /// The ledger's own path. With `home`, it shows whether the ledger was moved or copied.
    pub file: PathBuf,
    home: PathBuf,
    /// The program that the hook starts to deliver notifications.
    cli: PathBuf,
    pub place: Place,
    /// The plugin's folders; the host runs the last.
    pub folders: Vec<PathBuf>,
    additions: Vec<Addition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adapted: Option<Adapted>,
    /// The user's files that `--force` replaced.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub replaced: BTreeMap<PathBuf, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Addition {
    setting: Setting,
    purpose: Purpose,
    /// The value that it replaced.
    previous: Option<Value>,
    /// How many of the keys on its path were there before.
    existing_keys: usize,
    created_file: bool,
    undo: Splice,
}

/// The way back to the original bytes. It is no copy of the file, which may hold secrets.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Splice {
    /// The fingerprint of the text that the splice applies to.
    fingerprint: String,
    start: usize,
    end: usize,
    original: String,
}

impl Splice {
    fn between(before: &str, after: &str) -> Self {
        let same = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
        let start: usize = before.chars().zip(after.chars()).map_while(same).sum();
        let tail: usize =
            before[start..].chars().rev().zip(after[start..].chars().rev()).map_while(same).sum();
        let original = before[start..before.len() - tail].to_owned();
        Self {
            fingerprint: fingerprint(after.as_bytes()),
            start,
            end: after.len() - tail,
            original,
        }
    }

    /// Returns the original text, or `None` if anything else has changed since.
    fn undo(&self, text: &str) -> Option<String> {
        let restored = [text.get(..self.start)?, &self.original, text.get(self.end..)?].concat();
        (fingerprint(text.as_bytes()) == self.fingerprint).then_some(restored)
    }
}

impl Ledger {
    pub fn read(env: &Env, host: Host) -> Result<Self> {
        Self::open(env, host.config_dir(env).join(FILE))
    }

    pub fn open(env: &Env, file: PathBuf) -> Result<Self> {
        let mut stored: Self = files::read_json(&file).optional()?.unwrap_or_default();
        if stored.file != file && stored.file.is_absolute() {
            stored.follow_move(env, &file);
        }
        let cli = std::env::current_exe().unwrap_or_default();
        Ok(Self { file, home: env.home.clone(), cli, version: 1, ..stored })
    }

    /// Rewrites the paths of a ledger whose folder was moved or copied, so that they lead here and
    /// not to the original.
    fn follow_move(&mut self, env: &Env, file: &Path) {
        let is_copy = self.file.exists() && paths::resolve(&self.file) != paths::resolve(file);
        let homes = (self.home != env.home).then_some((self.home.as_path(), env.home.as_path()));
        let roots = [self.file.parent().zip(file.parent()), homes];
        // This rewrites one path, and returns whether the ledger should keep it.
        let follow = |path: &mut PathBuf| {
            for (old, new) in roots.iter().flatten() {
                if let Ok(inside) = path.strip_prefix(old) {
                    *path = new.join(inside);
                    return true;
                }
            }
            // What lies elsewhere came along with a move, but stays the original's after a copy.
            !is_copy
        };
        self.folders.retain_mut(follow);
        self.additions.retain_mut(|addition| follow(&mut addition.setting.file));
        self.adapted.take_if(|adapted| !follow(&mut adapted.project));
        for path in [&mut self.place.target_dir, &mut self.place.marketplace] {
            path.take_if(|path| !follow(path));
        }
    }

    /// Rewrites the paths of an adapter whose project was in `from`, and returns its new folder.
    pub fn follow_project(&mut self, from: &Path, to: &Path) -> Option<PathBuf> {
        let moved =
            |path: &Path| Some(to.join(path.strip_prefix(from).ok()?).components().collect());
        let adapted = self.adapted.as_mut()?;
        adapted.project = moved(&adapted.project)?;
        for Addition { setting, .. } in &mut self.additions {
            setting.file = moved(&setting.file).unwrap_or(setting.file.clone());
        }
        let replaced = std::mem::take(&mut self.replaced).into_iter();
        self.replaced = replaced.map(|(file, text)| (moved(&file).unwrap_or(file), text)).collect();
        Some(adapted.project.clone())
    }

    /// While the plan is carried out, the ledger holds both what was there and what is to come, so
    /// that whatever a kill leaves can be taken back.
    pub fn save(&self, plan: &mut Plan) -> Result<()> {
        let text_of = |ledger: &Self| {
            let is_empty = ledger.folders.is_empty()
                && ledger.additions.is_empty()
                && ledger.adapted.is_none();
            (!is_empty).then(|| files::to_json(&self.file, ledger)).transpose()
        };
        let last = text_of(self)?;
        let mut both = self.clone();
        let old: Self = files::read_json(&self.file).optional()?.unwrap_or_default();
        // A ledger that came along with a copied folder names the original's files.
        if old.file == self.file {
            let leaving = old.additions.into_iter().filter(|it| !self.has_added(&it.setting));
            both.additions.splice(..0, leaving);
            let retired = old.folders.into_iter().filter(|it| !self.folders.contains(it));
            both.folders.splice(..0, retired);
            both.replaced = old.replaced.into_iter().chain(both.replaced).collect();
        }
        plan.record(&self.file, text_of(&both)?, last)
    }

    fn has_added(&self, setting: &Setting) -> bool {
        self.additions.iter().any(|known| known.setting == *setting)
    }

    /// Makes `setting` hold. One that the user had made already stays theirs.
    pub fn add(&mut self, plan: &mut Plan, setting: &Setting, purpose: Purpose) -> Result<()> {
        if plan.has(setting)? {
            return Ok(());
        }
        let (file, keys) = (&setting.file, &setting.keys);
        let before = plan.text(file)?;
        let values = plan.value(file)?;
        let value = &setting.value;
        let edit = if setting.is_list_item { Edit::Push(value) } else { Edit::Set(value) };
        plan.edit(file, keys, edit)?;
        plan.note(format!("set {setting}"));
        if !self.has_added(setting) {
            self.additions.push(Addition {
                setting: setting.clone(),
                purpose,
                previous: settings::get(&values, keys).filter(|_| !setting.is_list_item).cloned(),
                existing_keys: (1..=keys.len())
                    .take_while(|n| settings::get(&values, &keys[..*n]).is_some())
                    .count(),
                created_file: before.is_none(),
                undo: Splice::between(
                    &before.unwrap_or_default(),
                    &plan.text(file)?.unwrap_or_default(),
                ),
            });
        }
        Ok(())
    }

    pub fn made(&self, file: &Path) -> bool {
        self.additions.iter().any(|addition| addition.created_file && addition.setting.file == file)
    }

    /// Takes back whatever is not part of `keep`. With `None`, it takes back everything.
    pub fn retain(&mut self, plan: &mut Plan, keep: Option<&Layout>) -> Result<()> {
        let folders = keep.map(|layout| layout.folders.clone()).unwrap_or_default();
        for old in std::mem::replace(&mut self.folders, folders) {
            plan.remove_plugin(&old);
        }
        let stays = |addition: &Addition| {
            keep.is_some_and(|layout| {
                addition.purpose == Purpose::Grant || layout.settings.contains(&addition.setting)
            })
        };
        let leaving: Vec<_> = self.additions.extract_if(.., |addition| !stays(addition)).collect();
        leaving.iter().rev().try_for_each(|addition| addition.take_back(plan))
    }
}

impl Addition {
    fn take_back(&self, plan: &mut Plan) -> Result<()> {
        let Setting { file, keys, value, is_list_item } = &self.setting;
        let Some(text) = plan.text(file)? else { return Ok(()) };
        if plan.has(&self.setting)? {
            plan.note(format!("take back {}", self.setting));
            match (self.undo.undo(&text), &self.previous) {
                (Some(original), _) => plan.set_text(file, Some(original))?,
                (None, _) if *is_list_item => plan.edit(file, keys, Edit::RemoveItem(value))?,
                (None, Some(previous)) => plan.edit(file, keys, Edit::Set(previous))?,
                (None, None) => plan.edit(file, keys, Edit::Remove)?,
            }
        }
        plan.prune(file, keys, self.existing_keys)?;
        let is_blank = |text: String| {
            text.chars().all(|letter| letter.is_whitespace() || "{}".contains(letter))
        };
        if self.created_file && plan.text(file)?.is_some_and(is_blank) {
            plan.set_text(file, None)?;
        }
        Ok(())
    }
}
