//! Running git, for what its files do not tell plainly.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, IoContext, Result};
use crate::probe;

fn command(dir: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(dir).stdin(Stdio::null());
    // Set inside git's own hooks, these would point it at another repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command
}

/// Runs git in `dir` for the user, and returns what it printed. The repository's configuration can
/// make it run other programs, so the hook must use [`ask`].
pub(crate) fn run<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> Result<String> {
    let output = command(dir).args(args).output().cannot("run", Path::new("git"))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let said = Some(said.trim().to_owned()).filter(|said| !said.is_empty());
        let cause = said.unwrap_or_else(|| format!("{}, perhaps from a hook", output.status));
        return Err(Error::refused(format!("git failed in {}: {cause}", dir.display()), ""));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// For questions about settings, refs and the index. The two ways in which a repository could make
/// these run a program, a file-system monitor and a fetch on demand, are closed.
pub(super) fn ask<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> Option<String> {
    ask_with(dir, [], args)
}

/// [`ask`], with the settings in `cleared` taken as empty.
pub(super) fn ask_with<'k, S: AsRef<OsStr>>(
    dir: &Path,
    cleared: impl IntoIterator<Item = &'k str>,
    args: impl IntoIterator<Item = S>,
) -> Option<String> {
    let mut command = command(dir);
    command.env("GIT_ALLOW_PROTOCOL", "").args(["--literal-pathspecs", "--no-optional-locks"]);
    // `-c` would misread a key that holds `=`.
    command.env("SYNTAUR_NOTHING", "");
    for key in cleared.into_iter().chain(["core.fsmonitor"]) {
        command.arg(format!("--config-env={key}=SYNTAUR_NOTHING"));
    }
    let answer = probe::answer_of(command.args(args)).ok()?;
    answer.succeeded.then(|| answer.text.trim_end_matches('\n').to_owned())
}

/// The value that git would use in `dir`. `kind` is `path`, `bool` or another of git's types.
pub fn setting(dir: &Path, key: &str, kind: Option<&str>) -> Option<String> {
    let kind = kind.map_or_else(|| "--no-type".to_owned(), |kind| format!("--type={kind}"));
    ask(dir, ["config", &kind, "--get", "--", key])
}
