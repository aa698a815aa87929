//! Where toolchains keep what they download and build. No place here is on `PATH`, or holds start-up
//! files or settings.

use std::path::PathBuf;

use crate::sys::env::Env;

pub struct Cache {
    /// The variables that move it. The first that is set counts.
    variables: &'static str,
    /// Where it is otherwise. This may start with one of the `XDG_` variables, or else is in the home.
    usual: &'static str,
    /// The parts that are open, or nothing if all of it is. A folder ends in a slash.
    parts: &'static str,
    /// The programs that use it, and for which it has to be made. With none, it is always made.
    pub programs: &'static str,
}

const fn cache(
    variables: &'static str,
    usual: &'static str,
    parts: &'static str,
    programs: &'static str,
) -> Cache {
    Cache { variables, usual, parts, programs }
}

const CARGO_PARTS: &str = "registry/ git/ .package-cache .package-cache-mutate .global-cache";
const GRADLE_PARTS: &str = "caches/ wrapper/ daemon/ native/ jdks/ .tmp/ notifications/ workers/";

#[rustfmt::skip]
pub const ALL: &[Cache] = &[
    cache("XDG_CACHE_HOME", ".cache", "", ""),
    cache("CARGO_HOME", ".cargo", CARGO_PARTS, "cargo"),
    cache("RUSTUP_HOME", ".rustup", "downloads/ tmp/ toolchains/ update-hashes/", "rustup"),
    cache("npm_config_cache NPM_CONFIG_CACHE", ".npm", "", "npm npx"),
    cache("PNPM_HOME", "XDG_DATA_HOME/pnpm", "store/ .tools/ package-manager-store/", "pnpm corepack"),
    cache("", "XDG_STATE_HOME/pnpm", "", "pnpm corepack"),
    cache("YARN_GLOBAL_FOLDER", ".yarn/berry", "", "yarn corepack"),
    cache("BUN_INSTALL", ".bun", "install/cache/", "bun bunx"),
    cache("UV_PYTHON_INSTALL_DIR", "XDG_DATA_HOME/uv/python", "", "uv uvx"),
    cache("", "XDG_DATA_HOME/virtualenv", "", "virtualenv pre-commit tox"),
    cache("GOPATH", "go", "pkg/", "go"),
    cache("", "XDG_CONFIG_HOME/go/telemetry", "", "go"),
    cache("MAVEN_USER_HOME", ".m2", "repository/ wrapper/", "mvn mvnw"),
    cache("GRADLE_USER_HOME", ".gradle", GRADLE_PARTS, "gradle gradlew"),
    cache("", ".ccache", "", "-"),
    cache("", ".ssh", "known_hosts", "-"),
];

/// Each of these names a cache that is otherwise in the workspace or in one of [`ALL`].
pub const MOVED_BY: &str = "CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR CARGO_BUILD_BUILD_DIR SCCACHE_DIR \
    CCACHE_DIR PIP_CACHE_DIR UV_CACHE_DIR POETRY_CACHE_DIR PYTHONPYCACHEPREFIX GOCACHE GOMODCACHE GOTMPDIR \
    YARN_CACHE_FOLDER BUN_INSTALL_CACHE_DIR COREPACK_HOME DENO_DIR npm_config_store_dir PRE_COMMIT_HOME \
    PLAYWRIGHT_BROWSERS_PATH";

impl Cache {
    fn root(&self, env: &Env) -> PathBuf {
        let moved = self
            .variables
            .split_whitespace()
            .find_map(|name| Some(env.absolute(&std::env::split_paths(env.var_os(name)?).next()?)));
        moved.unwrap_or_else(|| {
            let (first, rest) = self.usual.split_once('/').unwrap_or_default();
            let default = match first {
                "XDG_DATA_HOME" => ".local/share",
                "XDG_STATE_HOME" => ".local/state",
                "XDG_CONFIG_HOME" => ".config",
                _ => return env.home.join(self.usual),
            };
            env.path(first).unwrap_or_else(|| env.home.join(default)).join(rest)
        })
    }

    /// Lists its places, and says of each whether it is a folder.
    pub fn places(&self, env: &Env) -> impl Iterator<Item = (PathBuf, bool)> {
        let root = self.root(env);
        self.parts.split(' ').map(move |part| match part.trim_end_matches('/') {
            "" => (root.clone(), true),
            name => (root.join(name), part.ends_with('/')),
        })
    }
}
