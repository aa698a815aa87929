//! Where toolchains keep what they download and build. No place here is on `PATH`, or holds start-up
//! files or settings.

use std::path::{Path, PathBuf};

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

/// In place of programs, this says that the cache is open if it is there, and is never made.
const IF_THERE: &str = "-";
/// pnpm uses its store only if it can also write the folder above, which `pnpm setup` puts on `PATH`.
const PNPM_HOME: &str = "PNPM_HOME";
const CARGO_PARTS: &str = "registry/ git/ .package-cache .package-cache-mutate .global-cache";
const GRADLE_PARTS: &str = "caches/ wrapper/ daemon/ native/ jdks/ .tmp/ notifications/ workers/ \
    kotlin-profile/ build-scan-data/";
const JULIA_PARTS: &str = "artifacts/ clones/ compiled/ logs/ packages/ registries/ scratchspaces/";
const PUB_PARTS: &str = "hosted/ hosted-hashes/ git/ active_roots/ log/ _temp/";
const STACK_PARTS: &str = "pantry/ snapshots/ setup-exe-cache/ setup-exe-src/ stack.sqlite3 \
    stack.sqlite3.pantry-write-lock";

#[rustfmt::skip]
pub const ALL: &[Cache] = &[
    cache("XDG_CACHE_HOME", ".cache", "", ""),
    // Rust and C.
    cache("CARGO_HOME", ".cargo", CARGO_PARTS, "cargo"),
    cache("RUSTUP_HOME", ".rustup", "downloads/ tmp/ toolchains/ update-hashes/", "rustup"),
    cache("", ".ccache", "", IF_THERE),
    cache("CONAN_HOME", ".conan2", "p/", "conan"),
    // JavaScript, and the browsers that its tests drive.
    cache("npm_config_cache NPM_CONFIG_CACHE", ".npm", "", "npm npx"),
    cache(PNPM_HOME, "XDG_DATA_HOME/pnpm", "store/ .tools/ package-manager-store/", "pnpm corepack"),
    cache("", "XDG_STATE_HOME/pnpm", "", "pnpm corepack"),
    cache("YARN_GLOBAL_FOLDER", ".yarn/berry", "", "yarn corepack"),
    cache("", "XDG_DATA_HOME/yarn/berry", "", "yarn corepack"),
    cache("BUN_INSTALL", ".bun", "install/cache/", "bun bunx"),
    cache("", ".electron-gyp", "", IF_THERE),
    cache("", "XDG_CONFIG_HOME/chromium/Crash Reports", "", "chromium chromium-browser"),
    cache("", "XDG_CONFIG_HOME/google-chrome/Crash Reports", "", "google-chrome"),
    // Python. The programs in uv's folder of tools are linked from `PATH`, and `uvx` only locks it.
    cache("UV_PYTHON_INSTALL_DIR", "XDG_DATA_HOME/uv/python", "", "uv uvx"),
    cache("UV_TOOL_DIR", "XDG_DATA_HOME/uv/tools", ".lock .gitignore", "uv uvx"),
    cache("VIRTUALENV_OVERRIDE_APP_DATA", "XDG_DATA_HOME/virtualenv", "", IF_THERE),
    cache("WORKON_HOME", "XDG_DATA_HOME/virtualenvs", "", "pipenv"),
    cache("HATCH_DATA_DIR", "XDG_DATA_HOME/hatch", "env/", "hatch"),
    cache("PDM_LOG_DIR", "XDG_STATE_HOME/pdm", "", "pdm"),
    cache("JUPYTER_RUNTIME_DIR", "XDG_DATA_HOME/jupyter/runtime", "", "jupyter"),
    cache("", ".conda", "pkgs/", "conda mamba"),
    // Go.
    cache("GOPATH", "go", "pkg/", "go"),
    cache("", "XDG_CONFIG_HOME/go/telemetry", "local/ upload/", "go"),
    // The JVM and .NET.
    cache("MAVEN_USER_HOME", ".m2", "repository/ wrapper/", "mvn mvnw lein clojure"),
    cache("GRADLE_USER_HOME", ".gradle", GRADLE_PARTS, "gradle gradlew"),
    cache("", "XDG_DATA_HOME/kotlin/daemon", "", "gradle gradlew kotlinc"),
    cache("KONAN_DATA_DIR", ".konan", "", IF_THERE),
    cache("ANDROID_USER_HOME", ".android", "cache/ build-cache/", IF_THERE),
    cache("", ".ivy2", "cache/ local/ .sbt.ivy.lock", "sbt ant"),
    cache("", ".sbt", "boot/ 1.0/server/ 1.0/zinc/ 1.0/staging/", "sbt"),
    cache("GITLIBS", ".gitlibs", "", "clojure"),
    cache("NUGET_PACKAGES", ".nuget/packages", "", "dotnet"),
    cache("", "XDG_DATA_HOME/NuGet", "", "dotnet"),
    // Other languages.
    cache("BUNDLE_USER_CACHE", ".bundle/cache", "", "bundle"),
    cache("GEM_SPEC_CACHE", ".gem/specs", "", IF_THERE),
    cache("", "XDG_DATA_HOME/gem/specs", "", "gem bundle"),
    cache("COMPOSER_HOME", ".composer", "cache/", IF_THERE),
    cache("HEX_HOME", ".hex", "packages/ cache.ets", "mix"),
    cache("PUB_CACHE", ".pub-cache", PUB_PARTS, "dart flutter"),
    cache("CABAL_DIR", ".cabal", "packages/ store/ logs/", IF_THERE),
    cache("", "XDG_STATE_HOME/cabal", "", "cabal"),
    cache("STACK_ROOT", ".stack", STACK_PARTS, IF_THERE),
    cache("JULIA_DEPOT_PATH", ".julia", JULIA_PARTS, "julia"),
    cache("DUB_HOME", ".dub", "packages/ cache/", "dub"),
    // The clients of services.
    cache("BUILDX_CONFIG", ".docker/buildx", "", "docker"),
    cache("KUBECACHEDIR", ".kube/cache", "", "kubectl"),
    cache("", ".aws", "cli/cache/ sso/cache/", IF_THERE),
    cache("", "XDG_STATE_HOME/gh", "", "gh"),
    cache("MISE_STATE_DIR", "XDG_STATE_HOME/mise", "tracked-configs/", "mise"),
    cache("", ".ssh", "known_hosts", IF_THERE),
];

/// Each of these names a cache that is otherwise in the workspace or in one of [`ALL`].
pub const MOVED_BY: &str = "CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR CARGO_BUILD_BUILD_DIR SCCACHE_DIR \
    CCACHE_DIR CCACHE_TEMPDIR VCPKG_DEFAULT_BINARY_CACHE ZIG_GLOBAL_CACHE_DIR PIP_CACHE_DIR UV_CACHE_DIR \
    POETRY_CACHE_DIR PDM_CACHE_DIR PIPENV_CACHE_DIR PYTHONPYCACHEPREFIX MYPY_CACHE_DIR RUFF_CACHE_DIR \
    HF_HUB_CACHE GOCACHE GOMODCACHE GOTMPDIR GOLANGCI_LINT_CACHE YARN_CACHE_FOLDER BUN_INSTALL_CACHE_DIR \
    COREPACK_HOME DENO_DIR npm_config_store_dir pnpm_config_store_dir PRE_COMMIT_HOME \
    PLAYWRIGHT_BROWSERS_PATH PUPPETEER_CACHE_DIR CYPRESS_CACHE_FOLDER COURSIER_CACHE \
    NUGET_HTTP_CACHE_PATH COMPOSER_CACHE_DIR TF_PLUGIN_CACHE_DIR MISE_CACHE_DIR";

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

    fn is_pnpms_bare_folder(&self, env: &Env, root: &Path) -> bool {
        let mut on_path = env.var_os("PATH").into_iter().flat_map(std::env::split_paths);
        self.variables == PNPM_HOME
            && env.var_os(PNPM_HOME).is_none()
            && !on_path.any(|dir| dir.starts_with(root))
    }

    /// Lists its places, and says of each whether it is a folder.
    pub fn places(&self, env: &Env) -> impl Iterator<Item = (PathBuf, bool)> {
        let root = self.root(env);
        let parts = if self.is_pnpms_bare_folder(env, &root) { "" } else { self.parts };
        parts.split(' ').map(move |part| match part.trim_end_matches('/') {
            "" => (root.clone(), true),
            name => (root.join(name), part.ends_with('/')),
        })
    }
}
