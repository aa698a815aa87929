//! The fence: the places in which the kernel lets an agent's programs write.

mod caches;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::model::layout::AssignmentDir;
use crate::policy::Policy;
use crate::store::claims::Binding;
use crate::sys::env::Env;
use crate::sys::git::Checkout;
use crate::sys::{files, paths, platform};

/// A session has this flag once a command that needed the fence has run without it.
pub const ABSENT_FLAG: &str = "unconfined";
const SYSTEM_PLACES: [&str; 3] = ["/tmp", "/dev", "/proc"];
const SCRATCH_VARIABLES: [&str; 4] =
    ["TMPDIR", "XDG_RUNTIME_DIR", "TMUX_TMPDIR", "CLAUDE_CODE_TMPDIR"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Workspace,
    Git,
    Store,
    /// The user opened it, with `allow` or in the settings.
    Allowed,
    Temporary,
    Cache,
}

#[derive(Clone, Debug, Serialize)]
pub struct Place {
    pub path: PathBuf,
    pub purpose: Purpose,
}

pub struct Fence<'a> {
    env: &'a Env,
    pub places: Vec<Place>,
}

impl<'a> Fence<'a> {
    /// Starts with what every agent may write. Returns `None` if the settings want no fence.
    pub fn new(env: &'a Env, policy: &Policy) -> Option<Self> {
        policy.wants_fence().then(|| Self::regardless(env, policy))
    }

    /// Works like [`Self::new`], for a host's own sandbox that needs the same places.
    pub fn regardless(env: &'a Env, policy: &Policy) -> Self {
        let mut fence = Self { env, places: Vec::new() };
        fence.open(Purpose::Store, [env.store_root()]);
        fence.open(Purpose::Allowed, policy.opened_in_fence(&env.home));
        fence.open(Purpose::Temporary, SYSTEM_PLACES.map(PathBuf::from));
        fence.open_narrow(
            Purpose::Temporary,
            SCRATCH_VARIABLES.iter().filter_map(|it| env.path(it)),
        );
        let known = caches::ALL.iter().flat_map(|cache| cache.places(env)).map(|(path, _)| path);
        fence.open_narrow(Purpose::Cache, known.chain(moved_caches(env)));
        fence
    }

    /// Gives the places for a project's own command in `workspace`, which are none if there is no
    /// fence. `work` is what it runs for.
    pub fn for_commands(
        env: &Env,
        policy: &Policy,
        workspace: &Path,
        work: Option<&AssignmentDir>,
        allowed: &[paths::ResolvedPath],
    ) -> Vec<PathBuf> {
        let Some(mut fence) = Fence::new(env, policy) else { return Vec::new() };
        fence.open_work(workspace, work, allowed);
        fence.ready_paths()
    }

    /// Makes what is missing, and gives the paths.
    pub fn ready_paths(self) -> Vec<PathBuf> {
        self.make_caches(|program| self.is_installed(program));
        self.make_allowed_places();
        self.places.into_iter().map(|place| place.path).collect()
    }

    pub fn open(&mut self, purpose: Purpose, paths: impl IntoIterator<Item = PathBuf>) {
        self.places.extend(paths.into_iter().map(|path| Place { path, purpose }));
    }

    /// Passes over a path that holds the home, since a variable must not open everything.
    pub fn open_narrow(&mut self, purpose: Purpose, paths: impl IntoIterator<Item = PathBuf>) {
        let home = &self.env.home;
        let names: Vec<_> = home.iter().collect();
        // There are a hundred of these for each command, and their last names rule out nearly all.
        let holds_home = |path: &PathBuf| {
            path.file_name().is_none_or(|name| names.contains(&name))
                && home.starts_with(path_clean::clean(path))
        };
        self.open(purpose, paths.into_iter().filter(|path| !holds_home(path)));
    }

    pub fn open_claim(&mut self, binding: &Binding) {
        let allowed = binding.record.as_ref().map(|claim| &claim.allowed[..]).unwrap_or_default();
        self.open_work(&binding.workspace, binding.assignment.as_ref().ok(), allowed);
    }

    pub fn open_work(
        &mut self,
        workspace: &Path,
        work: Option<&AssignmentDir>,
        allowed: &[paths::ResolvedPath],
    ) {
        self.open(Purpose::Workspace, [workspace.to_owned()]);
        self.open(Purpose::Git, Checkout::containing(workspace).map(|it| it.common_dir));
        // The missions, and each of them, may be kept outside the store.
        self.open(
            Purpose::Store,
            work.into_iter().flat_map(|it| [it.mission.parent.clone(), it.mission.path()]),
        );
        self.open(Purpose::Allowed, allowed.iter().map(|path| path.to_path_buf()));
    }

    /// Says whether a write to the resolved `path` would get through.
    pub fn admits(&self, path: &Path) -> bool {
        self.places.iter().any(|it| it.path.exists() && path.starts_with(paths::resolve(&it.path)))
    }

    /// Confines this thread, and whatever it starts. The error says why it could not.
    pub fn close(&self) -> Result<(), String> {
        platform::confine_writes(self.places.iter().map(|place| &*place.path))
    }

    /// Says whether the program is on `PATH`, or is a script at the top of a workspace.
    pub fn is_installed(&self, program: &str) -> bool {
        let on_path = self.env.var_os("PATH").into_iter().flat_map(std::env::split_paths);
        let workspaces = self.having(Purpose::Workspace).map(Path::to_owned);
        on_path.chain(workspaces).any(|dir| dir.join(program).is_file())
    }

    /// The kernel can open only what exists. So that the home is not littered, this makes only the
    /// caches of programs that are `needed`.
    pub fn make_caches(&self, needed: impl Fn(&str) -> bool) {
        for cache in caches::ALL {
            if cache.programs.is_empty()
                || cache.programs.split(' ').any(|it| it != "-" && needed(it))
            {
                let missing = cache.places(self.env).filter(|(path, _)| !path.exists());
                missing.for_each(|(path, is_folder)| make(&path, is_folder));
            }
        }
        moved_caches(self.env).for_each(|path| make(&path, true));
    }

    /// A name with an extension is taken for a file's.
    pub fn make_allowed_places(&self) {
        for path in self.having(Purpose::Allowed).filter(|path| path.symlink_metadata().is_err()) {
            make(
                path,
                path.extension().is_none() || path.as_os_str().as_encoded_bytes().ends_with(b"/"),
            );
        }
    }

    fn having(&self, purpose: Purpose) -> impl Iterator<Item = &Path> {
        self.places.iter().filter(move |it| it.purpose == purpose).map(|it| &*it.path)
    }
}

/// Says whether the program has a cache that may have to be made.
pub fn has_cache(program: &str) -> bool {
    caches::ALL.iter().any(|cache| cache.programs.split(' ').any(|known| known == program))
}

/// A relative path is in the workspace, or is a word such as `off`.
fn moved_caches(env: &Env) -> impl Iterator<Item = PathBuf> {
    let values = caches::MOVED_BY.split_whitespace().filter_map(|name| env.var_os(name));
    values.map(PathBuf::from).filter(|path| path.is_absolute())
}

/// What cannot be made here could not have been written by the program either.
fn make(path: &Path, is_folder: bool) {
    let _ = files::create_dirs(if is_folder { path } else { path.parent().unwrap_or(path) });
    if !is_folder {
        let _ = platform::create_new(path, platform::Access::Normal);
    }
}
