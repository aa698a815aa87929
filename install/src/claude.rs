//! Claude Code loads a plugin from its skills folder, or from a marketplace named in its settings.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::{files, paths};
use syntaur_core::{Error, Result};

use super::settings::Setting;
use super::{Installer, Layout, Place, Plan};

const FROM_SKILLS: &str = "syntaur@skills-dir";
pub const FROM_MARKETPLACE: &str = "syntaur@syntaur";
pub const IDS: [&str; 2] = [FROM_SKILLS, FROM_MARKETPLACE];

pub struct Claude<'a> {
    pub env: &'a Env,
    pub config: PathBuf,
}

impl Claude<'_> {
    fn settings(&self) -> PathBuf {
        self.config.join("settings.json")
    }

    fn default_dir(&self) -> PathBuf {
        self.config.join("skills/syntaur")
    }

    /// A permission rule's path starts with `~/` in the home, and with two slashes elsewhere.
    fn rule_path(&self, folder: &Path) -> String {
        match folder.strip_prefix(&self.env.home) {
            Ok(inside) => format!("~/{}", inside.display()),
            Err(_) => format!("/{}", folder.display()),
        }
    }

    /// Claude Code keeps its own notes on a marketplace, and would go on loading from them.
    fn forget_marketplace(&self, plan: &mut Plan, kept: Option<&PathBuf>) -> Result<()> {
        let plugins = self.config.join("plugins");
        let is_stale = |name: &str, entry: &Value| {
            let source = &entry["source"];
            name == "syntaur"
                && source["source"] == "directory"
                && source["path"].as_str().map(Path::new) != kept.map(PathBuf::as_path)
        };
        let known = plugins.join("known_marketplaces.json");
        if is_stale("syntaur", &plan.value(&known)?["syntaur"]) {
            plan.remove_entries(&known, &[], is_stale)?;
            plan.remove_entries(&plugins.join("installed_plugins.json"), &["plugins"], |id, _| {
                id == FROM_MARKETPLACE
            })?;
            let cache = plugins.join("cache/syntaur/syntaur");
            for version in files::names_in(&cache)? {
                plan.remove_plugin(&cache.join(version));
            }
            cache.ancestors().take(2).for_each(|dir| plan.remove_if_empty(dir.to_owned()));
        }
        plan.remove_entries(&self.settings(), &["extraKnownMarketplaces"], is_stale)
    }
}

impl Installer for Claude<'_> {
    fn layout(&self, plan: &mut Plan, place: &Place) -> Result<Layout> {
        let file = self.settings();
        let enable = |id| Setting::value(&file, &["enabledPlugins", id], true);
        let usual = paths::resolve(&self.default_dir());
        let Some(dir) = place.target_dir.clone().filter(|dir| paths::resolve(dir) != usual) else {
            // New files alone would not undo a `claude plugin disable`.
            let is_listed = !plan.value(&file)?["enabledPlugins"][FROM_SKILLS].is_null();
            let settings = is_listed.then(|| enable(FROM_SKILLS)).into_iter().collect();
            return Ok(Layout {
                folders: vec![self.default_dir()],
                is_marketplace: false,
                settings,
            });
        };
        if paths::resolve(&dir).starts_with(&usual) {
            let message = format!("{} is inside the plugin's usual folder", dir.display());
            return Err(Error::refused(message, "choose another, or leave out --target-dir"));
        }
        let source = json!({"source": {"source": "directory", "path": dir.to_string_lossy()}});
        let register = Setting::value(&file, &["extraKnownMarketplaces", "syntaur"], source);
        Ok(Layout {
            folders: vec![dir],
            is_marketplace: true,
            settings: vec![register, enable(FROM_MARKETPLACE)],
        })
    }

    fn grants(&self, _: &mut Plan, folders: &[PathBuf]) -> Result<Result<Vec<Setting>, String>> {
        let mut rules: Vec<_> =
            folders.iter().map(|folder| format!("Edit({}/**)", self.rule_path(folder))).collect();
        rules.push("Bash(syntaur *)".to_owned());
        let allow = |rule| Setting::item(&self.settings(), &["permissions", "allow"], rule);
        Ok(Ok(rules.into_iter().map(allow).collect()))
    }

    fn clear(&self, plan: &mut Plan, keep: Option<&Layout>) -> Result<()> {
        plan.remove_plugin(&self.default_dir());
        let marketplace =
            keep.filter(|layout| layout.is_marketplace).map(|layout| &layout.folders[0]);
        self.forget_marketplace(plan, marketplace)?;
        let in_use =
            keep.map(|layout| if layout.is_marketplace { FROM_MARKETPLACE } else { FROM_SKILLS });
        let is_unused = |id: &str, _: &Value| IDS.contains(&id) && Some(id) != in_use;
        plan.remove_entries(&self.settings(), &["enabledPlugins"], is_unused)?;
        if keep.is_none() {
            let leftovers =
                ["skills", "plugins/data/syntaur-skills-dir", "plugins/data/syntaur-syntaur"];
            for dir in leftovers {
                plan.remove_if_empty(self.config.join(dir));
            }
        }
        Ok(())
    }

    fn advice(&self, plan: &mut Plan, has_changed: bool) -> Result<Vec<String>> {
        let settings = plan.value(&self.settings())?;
        let mut advice = Vec::new();
        if settings["disableAllHooks"] == true {
            advice.push(format!(
                "Remove `disableAllHooks` from {}: with it, nothing is enforced.",
                self.settings().display()
            ));
        }
        for (id, enabled) in settings["enabledPlugins"].as_object().into_iter().flatten() {
            if id.starts_with("syntaur@") && *enabled == true && !IDS.contains(&id.as_str()) {
                advice.push(format!(
                    "Run `claude plugin uninstall {id}`: \
                     that plugin would be loaded instead of this one."
                ));
            }
        }
        if has_changed {
            advice.push(
                "Restart any Claude Code session that is open, so that it loads the plugin."
                    .to_owned(),
            );
        }
        Ok(advice)
    }
}
