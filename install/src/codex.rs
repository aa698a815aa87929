//! Codex runs a cached copy of a plugin that its config.toml enables, from a marketplace named
//! there. This leaves what `codex plugin marketplace add` and `codex plugin add` would, without
//! needing the `codex` program. Trust in the hooks is for the user alone to give.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::{files, paths};
use syntaur_core::{Error, Result};

use super::bundle::VERSION;
use super::settings::Setting;
use super::{Installer, Layout, Place, Plan, codex_fence};

const MARKETPLACE_FILE: &str = ".agents/plugins/marketplace.json";
const PROFILE: &str = "syntaur";

pub struct Codex<'a> {
    pub env: &'a Env,
    pub config: PathBuf,
}

/// Where Codex is offered the plugin.
struct Marketplace {
    name: String,
    root: PathBuf,
    plugin_dir: PathBuf,
    /// The settings that list the plugin in a marketplace file of the user's. Our own marketplace
    /// needs none, since its file is part of the plugin.
    listing: Vec<Setting>,
}

impl Codex<'_> {
    fn settings(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    fn default_dir(&self) -> PathBuf {
        self.config.join("syntaur-plugin")
    }

    fn cache(&self) -> PathBuf {
        self.config.join("plugins/cache")
    }
}

fn users_marketplace(
    plan: &mut Plan,
    file: &Path,
    target_dir: Option<&PathBuf>,
) -> Result<Marketplace> {
    let root = match file.ancestors().nth(3) {
        Some(root) if file.ends_with(MARKETPLACE_FILE) => root,
        _ => {
            return Err(Error::refused(
                format!("Codex would not read a marketplace at {}", file.display()),
                format!("the path must end in {MARKETPLACE_FILE}; or leave it out"),
            ));
        }
    };
    let plugin_dir = target_dir.cloned().unwrap_or_else(|| root.join("plugins/syntaur"));
    let inside = match plugin_dir.strip_prefix(root) {
        Ok(inside) if !file.starts_with(&plugin_dir) => inside,
        _ => {
            return Err(Error::refused(
                format!(
                    "Codex loads this marketplace's plugins only from folders under {}",
                    root.display()
                ),
                "choose such a folder for the plugin, or leave out the marketplace",
            ));
        }
    };
    let name = plan.value(file)?["name"].as_str().unwrap_or("syntaur").to_owned();
    if !syntaur_core::format::names::is_file_name(&name) {
        return Err(Error::malformed(
            file,
            1,
            format!("`{name}` is not a valid name for a marketplace"),
        ));
    }
    let source = json!({"source": "local", "path": format!("./{}", inside.display())});
    let entry = json!({"name": "syntaur", "source": source});
    let listing = vec![
        Setting::value(file, &["name"], name.as_str()),
        Setting::item(file, &["plugins"], entry),
    ];
    Ok(Marketplace { name, root: root.to_owned(), plugin_dir, listing })
}

impl Installer for Codex<'_> {
    fn layout(&self, plan: &mut Plan, place: &Place) -> Result<Layout> {
        let Marketplace { name, root, plugin_dir, mut listing } =
            if let Some(file) = &place.marketplace {
                users_marketplace(plan, file, place.target_dir.as_ref())?
            } else {
                let dir = place.target_dir.clone().unwrap_or_else(|| self.default_dir());
                Marketplace {
                    name: "syntaur".to_owned(),
                    root: dir.clone(),
                    plugin_dir: dir,
                    listing: Vec::new(),
                }
            };
        let file = self.settings();
        listing.extend([
            Setting::value(&file, &["marketplaces", &name, "source_type"], "local"),
            Setting::value(&file, &["marketplaces", &name, "source"], root.to_string_lossy()),
            Setting::value(&file, &["plugins", &format!("syntaur@{name}"), "enabled"], true),
        ]);
        listing.extend(codex_fence::routes(self.env, &file, &plan.value(&file)?, &plugin_dir));
        let cached = self.cache().join(&name).join("syntaur").join(VERSION);
        Ok(Layout {
            folders: vec![plugin_dir, cached],
            is_marketplace: place.marketplace.is_none(),
            settings: listing,
        })
    }

    fn grants(&self, plan: &mut Plan, folders: &[PathBuf]) -> Result<Result<Vec<Setting>, String>> {
        let file = self.settings();
        let settings = plan.value(&file)?;
        let in_profile = |profile: &str| {
            let open = |folder: &PathBuf| {
                Setting::value(
                    &file,
                    &["permissions", profile, "filesystem", &folder.to_string_lossy()],
                    "write",
                )
            };
            folders.iter().map(open).collect::<Vec<_>>()
        };
        Ok(match settings["default_permissions"].as_str() {
            None => {
                let keys = ["sandbox_workspace_write", "writable_roots"];
                let roots = settings[keys[0]][keys[1]]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str);
                let roots: Vec<_> =
                    roots.map(|root| paths::expand_home(Path::new(root), &self.env.home)).collect();
                let closed = folders.iter().filter(|folder| !roots.contains(folder));
                Ok(closed
                    .map(|folder| Setting::item(&file, &keys, folder.to_string_lossy()))
                    .collect())
            }
            // Once a profile is chosen, `writable_roots` is ignored, and a built-in one can only be
            // extended.
            Some(":workspace") => Ok([
                vec![Setting::value(&file, &["permissions", PROFILE, "extends"], ":workspace")],
                in_profile(PROFILE),
                vec![Setting::value(&file, &["default_permissions"], PROFILE)],
            ]
            .concat()),
            Some(":danger-full-access") => Ok(Vec::new()),
            Some(built_in) if built_in.starts_with(':') => Err(format!(
                "Codex's `default_permissions` is \"{built_in}\", which Syntaur does not widen. \
                 For agents to keep their records, choose \":workspace\" and run \
                 `syntaur setup --allow-store`."
            )),
            Some(profile) => Ok(in_profile(profile)),
        })
    }

    fn clear(&self, plan: &mut Plan, keep: Option<&Layout>) -> Result<()> {
        let mut folders = vec![self.default_dir()];
        for marketplace in files::names_in(&self.cache())? {
            let versions = self.cache().join(marketplace).join("syntaur");
            let cached = files::names_in(&versions)?;
            if !cached.is_empty() {
                versions.ancestors().take(2).for_each(|dir| plan.remove_if_empty(dir.to_owned()));
            }
            folders.extend(cached.iter().map(|version| versions.join(version)));
        }
        for dir in &folders {
            plan.remove_plugin(dir);
        }

        let file = self.settings();
        let is_kept = |table: &str, name: &str| {
            keep.is_some_and(|layout| {
                layout
                    .settings
                    .iter()
                    .any(|setting| setting.keys.starts_with(&[table.into(), name.into()]))
            })
        };
        let is_unused = |id: &str| id.starts_with("syntaur@") && !is_kept("plugins", id);
        plan.remove_entries(&file, &["plugins"], |id, _| is_unused(id))?;
        plan.remove_entries(&file, &["hooks", "state"], |key, _| {
            is_unused(key.split(':').next().unwrap_or(key))
        })?;
        let default_dir = self.default_dir();
        plan.remove_entries(&file, &["marketplaces"], |name, entry| {
            !is_kept("marketplaces", name)
                && entry["source"].as_str().is_some_and(|source| default_dir == Path::new(source))
        })?;
        if keep.is_none() {
            for dir in ["plugins/data/syntaur-syntaur", "plugins/cache", "plugins"] {
                plan.remove_if_empty(self.config.join(dir));
            }
        }
        Ok(())
    }

    fn advice(&self, plan: &mut Plan, has_changed: bool) -> Result<Vec<String>> {
        let settings = plan.value(&self.settings())?;
        let trusted = settings["hooks"]["state"].as_object();
        let was_reviewed =
            trusted.is_some_and(|hooks| hooks.keys().any(|key| key.starts_with("syntaur@")));
        let mut advice = Vec::new();
        if settings["features"]["hooks"] == false {
            advice.push(format!(
                "Remove `hooks = false` from {}: with it, nothing is enforced.",
                self.settings().display()
            ));
        }
        let review = "Start `codex` and accept its hook review (or use /hooks). \
                      Until then it runs none of Syntaur's hooks, and nothing is enforced.";
        if has_changed {
            advice.push(format!("Codex does not trust a new or changed plugin. {review}"));
        } else if !was_reviewed {
            advice.push(review.to_owned());
        }
        Ok(advice)
    }
}
