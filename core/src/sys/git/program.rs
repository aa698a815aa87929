//! Running git, for what its files do not tell plainly.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use crate::error::{Error, Result};
use crate::sys::process::{Finished, Program};

/// The deadline of a question that is asked outside any [`TimeForQuestions`].
const TIME_FOR_A_QUESTION: Duration = Duration::from_secs(30);
/// A checkout may download large files, and run the repository's hooks.
const TIME_FOR_AN_ACTION: Duration = Duration::from_mins(30);
/// Git's own hooks set these, which would point it at another repository.
const PLACE_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];

const MAX_PATH_ARGUMENTS: usize = 200;

thread_local! {
    static TIME_LEFT: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// While this lives, all the questions of this thread share one allowance of time, so that a hung
/// git costs a call one wait. An allowance that is already in force stays in force.
pub struct TimeForQuestions {
    is_outermost: bool,
}

impl TimeForQuestions {
    /// The allowance for a call that an agent or the user is waiting on.
    pub const BRIEF: Duration = Duration::from_secs(5);

    pub fn limit_to(time: Duration) -> Self {
        let outer = TIME_LEFT.get();
        TIME_LEFT.set(outer.or(Some(time)));
        Self { is_outermost: outer.is_none() }
    }
}

impl Drop for TimeForQuestions {
    fn drop(&mut self) {
        if self.is_outermost {
            TIME_LEFT.set(None);
        }
    }
}

/// One git command.
pub struct Git {
    program: Program,
    dir: PathBuf,
    is_question: bool,
}

impl Git {
    /// Runs git as the user would, with the repository and the index that the environment names.
    pub fn as_invoked(dir: &Path) -> Self {
        let program = Program::new("git").arg("-C").arg(dir);
        Self { program, dir: dir.to_owned(), is_question: false }
    }

    /// Runs git for the user. The repository's settings can make it run other programs, so the
    /// hook must use [`Self::asking`].
    pub fn acting(dir: &Path) -> Self {
        Self::as_invoked(dir)
            .with(|git| PLACE_VARIABLES.into_iter().fold(git, Program::without_env))
    }

    /// Asks about settings, refs and the index. The two ways in which a repository could make
    /// that run a program, a file-system monitor and a fetch on demand, are closed.
    pub fn asking(dir: &Path) -> Self {
        Self { is_question: true, ..Self::acting(dir) }
            .env("GIT_ALLOW_PROTOCOL", "")
            .args(["--literal-pathspecs", "--no-optional-locks"])
            .overriding(["core.fsmonitor"], "")
    }

    /// Gives each of the settings this value. It must come before the subcommand.
    pub fn overriding<'k>(self, keys: impl IntoIterator<Item = &'k str>, value: &str) -> Self {
        // `-c` would misread a key that holds `=`.
        let variable = format!("SYNTAUR_SETTING_{value}");
        let flags = keys.into_iter().map(|key| format!("--config-env={key}={variable}"));
        self.args(flags).env(&variable, value)
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.with(|git| git.args(arguments))
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.with(|git| git.env(name, value))
    }

    pub fn input(self, text: impl Into<Vec<u8>>) -> Self {
        self.with(|git| git.input(text))
    }

    /// Gives git the paths on standard input, each followed by a NUL.
    pub fn input_paths(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut list = Vec::new();
        for path in paths {
            list.extend(path.as_ref().as_os_str().as_encoded_bytes());
            list.push(0);
        }
        self.input(list)
    }

    /// Limits the command to the paths. With too many for one command line it sets no limit, so
    /// the caller has to pick from the result.
    pub fn about(self, paths: &[PathBuf]) -> Self {
        self.arg("--").args(if paths.len() <= MAX_PATH_ARGUMENTS { paths } else { &[] })
    }

    /// See [`Program::holding`].
    pub fn holding(self, locked: File) -> Self {
        self.with(|git| git.holding(locked))
    }

    fn with(self, change: impl FnOnce(Program) -> Program) -> Self {
        Self { program: change(self.program), ..self }
    }

    /// Returns what git printed. If it fails, the error gives its reason.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let dir = self.dir.clone();
        require_success(&dir, self.finish()?)
    }

    /// Returns what git printed, without the last line's ending.
    pub fn text(self) -> Result<String> {
        self.bytes().map(|bytes| as_text(&bytes))
    }

    /// Works like [`Self::text`], but returns `None` if git exits with 1 to say "no" or "there is
    /// none".
    pub fn answer(self) -> Result<Option<String>> {
        let dir = self.dir.clone();
        let finished = self.finish()?;
        if finished.status.code() == Some(1) {
            return Ok(None);
        }
        require_success(&dir, finished).map(|bytes| Some(as_text(&bytes)))
    }

    /// Returns the paths that git printed, each followed by a NUL.
    pub fn paths(self) -> Result<Vec<PathBuf>> {
        Ok(fields(&self.verdict()?.1).map(|name| name.to_path_lossy().into_owned()).collect())
    }

    /// Returns whether git said "yes", and what it printed, for a command that also prints with "no".
    pub fn verdict(self) -> Result<(bool, Vec<u8>)> {
        let dir = self.dir.clone();
        let finished = self.finish()?;
        if finished.status.code() == Some(1)
            && (finished.stderr.is_empty() || !finished.stdout.is_empty())
        {
            return Ok((false, finished.stdout));
        }
        require_success(&dir, finished).map(|bytes| (true, bytes))
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    /// Runs git, and drops `guard` as soon as `is_past` says that the delicate part is over.
    pub fn run_guarded<G>(self, guard: G, is_past: impl Fn() -> bool) -> Result<()> {
        let mut running = self.program.start(TIME_FOR_AN_ACTION)?;
        while !is_past() && running.wait_briefly(Duration::from_millis(1))?.is_none() {}
        drop(guard);
        require_success(&self.dir, running.finish()?).map(drop)
    }

    fn finish(self) -> Result<Finished> {
        if !self.is_question {
            return self.program.run(TIME_FOR_AN_ACTION);
        }
        let Some(time_left) = TIME_LEFT.get() else { return self.program.run(TIME_FOR_A_QUESTION) };
        if time_left.is_zero() {
            return Err(Error::refused(
                "git did not answer in time",
                "see that `git status` works",
            ));
        }
        let started = Instant::now();
        let finished = self.program.run(time_left);
        TIME_LEFT.set(Some(time_left.saturating_sub(started.elapsed())));
        finished
    }
}

/// Splits what git printed with `-z`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

fn as_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned()
}

fn require_success(dir: &Path, finished: Finished) -> Result<Vec<u8>> {
    if finished.status.success() {
        return Ok(finished.stdout);
    }
    let said = Some(finished.complaint()).filter(|said| !said.is_empty());
    let cause = said.unwrap_or_else(|| format!("{}, perhaps from a hook", finished.status));
    Err(Error::refused(format!("git failed in {}: {cause}", dir.display()), ""))
}

/// Returns the value that git would use in `dir`. `kind` is `path`, `bool` or another of git's
/// types.
pub fn setting(dir: &Path, key: &str, kind: Option<&str>) -> Option<String> {
    let kind = kind.map_or_else(|| "--no-type".to_owned(), |kind| format!("--type={kind}"));
    Git::asking(dir).args(["config", &kind, "--get", "--", key]).text().ok()
}

/// Lists the names of the settings in force for `git` that match a regular expression.
pub(super) fn setting_names(git: Git, pattern: &str) -> Result<Vec<String>> {
    let query = ["config", "-z", "--name-only", "--get-regexp", pattern];
    let names = git.args(query).answer()?.unwrap_or_default();
    Ok(names.split_terminator('\0').map(str::to_owned).collect())
}
