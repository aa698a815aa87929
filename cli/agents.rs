//! Handing the terminal over to an agent.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use syntaur_core::Result;
use syntaur_core::error::Error;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::ops::claims::RESERVATION;
use syntaur_core::ops::worktrees::record;
use syntaur_core::sys::process::Program;

use crate::app::App;

/// Finds the agent's program. This comes before any change, so that a typo leaves nothing behind.
pub fn find(app: &App, name: &Path) -> Result<PathBuf> {
    which::which_in(name, app.env.var_os("PATH"), &app.env.cwd).map_err(|_| {
        Error::refused(
            format!("cannot find the program `{}`", name.display()),
            "nothing was changed; check its name and your PATH",
        )
    })
}

pub struct Start<'a> {
    pub program: &'a Path,
    pub work: &'a AssignmentDir,
    pub workspace: &'a Path,
    pub dir: &'a Path,
}

impl Start<'_> {
    /// Returns only if the program cannot be started.
    pub fn with(
        &self,
        app: &App,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<()> {
        app.print_warnings();
        let agent = Program::new(self.program).args(arguments).dir(self.dir);
        let variables = record::variables(self.workspace).into_iter();
        let agent = variables.fold(agent, |agent, (name, value)| agent.env(name, value));
        agent.env(RESERVATION, self.work.to_string()).take_over()
    }
}
