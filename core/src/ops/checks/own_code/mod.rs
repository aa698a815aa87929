//! Seeing to it that checks in a worktree test that worktree's code.
//!
//! Toolchains remember where the project was installed or built, which is another checkout. Left
//! alone, they would test that, and pass broken code.

mod node;
mod python;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::error::{Error, IoContext, Result};
use crate::ops::worktrees::products::{CACHE_SIGNATURE, CACHE_TAG};
use crate::policy::automation::Check;
use crate::store::claims::context;
use crate::sys::env::Env;
use crate::sys::files::Batch;
use crate::sys::git::{Checkout, Repository};
use crate::sys::{files, paths};

/// What the checks need around them. Dropping it tidies up.
pub struct OwnCode {
    pub variables: Vec<(&'static str, OsString)>,
    _links: node::Links,
}

impl OwnCode {
    pub fn arrange(env: &Env, worktree: &Checkout, checks: &[&Check]) -> Result<Self> {
        let twins = Twins::of(worktree);
        let mut variables = Vec::new();
        let installed = python::import_paths(env, &twins, checks)?;
        for (name, first) in
            [("PYTHONPATH", installed), ("NODE_PATH", Vec::new()), ("PATH", Vec::new())]
        {
            let given: Vec<_> =
                env.var_os(name).into_iter().flat_map(std::env::split_paths).collect();
            let own = |path: &PathBuf| {
                twins.of_path(path).filter(|it| it.exists()).unwrap_or_else(|| path.clone())
            };
            let all: Vec<_> = first.into_iter().chain(given.iter().map(own)).collect();
            if all != given {
                variables.push((
                    name,
                    std::env::join_paths(all)
                        .map_err(std::io::Error::other)
                        .cannot("test", &worktree.top)?,
                ));
            }
        }
        let own_environment = env.path("VIRTUAL_ENV").and_then(|path| twins.of_path(&path));
        variables
            .extend(own_environment.filter(|it| it.exists()).map(|it| ("VIRTUAL_ENV", it.into())));
        if shares_cargo_builds(env, worktree) {
            let own = cache_folder(worktree)?.join("target");
            variables.extend(
                ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
                    .map(|name| (name, own.clone().into())),
            );
        }
        Ok(Self { variables, _links: node::Links::make(&twins)? })
    }
}

/// Finds the places in a worktree that correspond to those in the repository's other checkouts.
struct Twins<'a> {
    worktree: &'a Checkout,
    /// The innermost comes first, since worktrees lie inside the main checkout.
    tops: Vec<PathBuf>,
}

impl<'a> Twins<'a> {
    fn of(worktree: &'a Checkout) -> Self {
        let mut tops: Vec<_> =
            Repository::of(worktree).checkouts().into_iter().map(|it| it.top).collect();
        tops.sort_by(|one, other| other.cmp(one));
        Self { worktree, tops }
    }

    /// Returns `None` unless `path` is in another checkout.
    fn of_path(&self, path: &Path) -> Option<PathBuf> {
        let path = paths::resolve(Some(path).filter(|it| it.is_absolute())?);
        let top = self
            .tops
            .iter()
            .find(|top| path.starts_with(top))
            .filter(|top| **top != self.worktree.top)?;
        Some(self.worktree.top.join(path.strip_prefix(top).ok()?))
    }
}

fn wrong_code(cause: &str, remedy: &str) -> Error {
    Error::refused(
        format!("the checks would test another checkout's code: {cause}"),
        format!("give each worktree its own, with {remedy} under `worktree.setup` in hooks.yaml"),
    )
}

/// Cargo names a build after the path within the workspace, and trusts file times. So in a shared
/// folder, one checkout's build passes for another's.
fn shares_cargo_builds(env: &Env, worktree: &Checkout) -> bool {
    let variables = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];
    let home = env.path("CARGO_HOME").unwrap_or_else(|| env.home.join(".cargo"));
    let folders = worktree.top.ancestors().map(|dir| dir.join(".cargo")).chain([home]);
    let mut settings = folders.flat_map(|dir| ["config.toml", "config"].map(|name| dir.join(name)));
    let moves_builds = |text: String| text.contains("target-dir") || text.contains("build-dir");
    variables.iter().any(|name| env.var_os(name).is_some())
        || settings.any(|file| files::read(&file).is_ok_and(moves_builds))
}

/// Makes a folder in the worktree that git ignores, and that does not keep it from being pruned.
fn cache_folder(worktree: &Checkout) -> Result<PathBuf> {
    let folder = context::prepare_project_dir(&worktree.top)?.join("cache");
    files::create_dirs(&folder)?;
    let mut batch = Batch::default();
    batch.generated(&folder.join(".gitignore"), "*\n")?;
    batch.generated(&folder.join(CACHE_TAG), CACHE_SIGNATURE)?;
    batch.commit().map(|()| folder)
}
