//! A throwaway home, and programs that know of no other. It is removed when this is dropped.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use syntaur_core::sys::env::Env;
use syntaur_core::sys::files::{self, NewFolder};
use syntaur_core::sys::paths;
use syntaur_core::sys::platform::Access;
use syntaur_core::sys::process::Program;
use syntaur_core::{Error, Result};

const GIT_SETTINGS: &str = "\
[user]
name = Syntaur demo
email = demo@example.invalid
[maintenance]
auto = false
";

pub struct Sandbox {
    pub home: PathBuf,
    search_path: OsString,
    _folder: NewFolder,
}

impl Sandbox {
    pub fn new(env: &Env) -> Result<Self> {
        which::which_in("git", env.var_os("PATH"), &env.cwd)
            .map_err(|_| Error::refused("cannot find git", "install it, or add it to your PATH"))?;
        // The programs that the demo runs are this one and its hook, whatever else is installed.
        let mut search_path = syntaur_install::hook_path()?.with_file_name("").into_os_string();
        search_path.push(":");
        search_path.push(env.var_os("PATH").unwrap_or_default());

        let temporary = env.path("TMPDIR").unwrap_or_else(|| "/tmp".into());
        let folder = NewFolder::new(&temporary.join("syntaur-demo"))?;
        folder.add(".gitconfig", GIT_SETTINGS.as_bytes(), Access::Private)?;
        let home = paths::resolve(folder.path()).to_path_buf();
        files::create_dirs(&home.join("tmp"))?;
        Ok(Self { home, search_path, _folder: folder })
    }

    /// Prepares a program with none of the user's variables but `PATH`, since others may name their
    /// store, their repository or an agent's session. `words` may start with `NAME=VALUE` pairs.
    /// Ctrl-C does not reach it, so the demo decides when it ends.
    pub fn program(&self, dir: &Path, words: impl IntoIterator<Item = OsString>) -> Program {
        let variables = [
            variable("HOME", &self.home),
            variable("TMPDIR", self.home.join("tmp")),
            variable("PATH", &self.search_path),
            variable("USER", super::audience::USER),
            variable("GIT_CONFIG_NOSYSTEM", "1"),
            variable("GIT_ATTR_NOSYSTEM", "1"),
        ];
        let program = Program::new("/usr/bin/env").arg("-i").args(variables).args(words);
        program.dir(dir).ending_its_children()
    }

    /// Writes the throwaway home as `~`.
    pub fn shorten(&self, text: &str) -> String {
        text.replace(&*self.home.to_string_lossy(), "~")
    }
}

pub fn variable(name: &str, value: impl Into<OsString>) -> OsString {
    [format!("{name}=").into(), value.into()].into_iter().collect()
}
