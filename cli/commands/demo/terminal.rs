//! The shell of the demo's user or of a stand-in. A command that ends otherwise than the story
//! says stops the demo, so the story never tells of what did not happen.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use syntaur_core::{Error, Result};

use super::audience::{Audience, Step, USER};
use super::sandbox::Sandbox;
use super::shop;

const TIME_FOR_A_COMMAND: Duration = Duration::from_mins(1);
/// Runs the line in `$0`. What that starts in the background inherits descriptor 3, so this returns
/// only when nothing is left that could write in the sandbox.
const TO_THE_END: &str = r#"said=$(eval "$0" 2>&1 3>&1); code=$?; printf %s "$said"; exit $code"#;

pub struct Terminal<'a> {
    pub sandbox: &'a Sandbox,
    pub audience: &'a Audience<'a>,
    pub who: &'static str,
    pub dir: PathBuf,
    pub variables: Vec<OsString>,
}

impl<'a> Terminal<'a> {
    pub fn of_user(sandbox: &'a Sandbox, audience: &'a Audience<'a>) -> Self {
        let dir = sandbox.home.join(shop::FOLDER);
        Self { sandbox, audience, who: USER, dir, variables: Vec::new() }
    }

    pub fn run(&self, line: &str) -> Result<()> {
        self.show_command(line, &self.execute(line, "", true)?);
        Ok(())
    }

    /// Shows only the first paragraph of what the command prints.
    pub fn run_abridged(&self, line: &str) -> Result<()> {
        let output = self.execute(line, "", true)?;
        let start = output.split_once("\n\n").map(|(start, _)| format!("{start}\n..."));
        self.show_command(line, &start.unwrap_or(output));
        Ok(())
    }

    pub fn run_failing(&self, line: &str) -> Result<()> {
        self.show_command(line, &self.execute(line, "", false)?);
        Ok(())
    }

    pub fn run_unseen(&self, line: &str, input: &str) -> Result<String> {
        self.execute(line, input, true)
    }

    pub fn show(&self, action: String, output: &str) {
        self.audience.show(Step { who: self.who, action, output: self.sandbox.shorten(output) });
    }

    fn show_command(&self, line: &str, output: &str) {
        self.show(format!("$ {line}"), output);
    }

    fn execute(&self, line: &str, input: &str, should_succeed: bool) -> Result<String> {
        self.audience.hold_for(Duration::ZERO)?;
        let shell = ["/bin/sh", "-c", TO_THE_END, line].map(OsString::from);
        let program = self.sandbox.program(&self.dir, self.variables.iter().cloned().chain(shell));
        let finished = program.input(input).run(TIME_FOR_A_COMMAND)?;
        if finished.status.success() == should_succeed {
            return Ok(finished.text());
        }
        let said = finished.text() + &finished.complaint();
        Err(off_script(&format!("`{line}` ended with {}:\n{said}", finished.status)))
    }
}

pub fn off_script(what: &str) -> Error {
    Error::refused(
        format!("the demo did not go as scripted: {what}"),
        "`syntaur doctor` checks this installation",
    )
}
