//! Running one of the user's commands, with a deadline, and keeping the useful part of its output.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::automation::Argv;
use super::fencing::{breaks_in_a_fence, may_be_refusal};
use crate::error::{Error, Result};
use crate::sys::process::{Program, Running};

/// How many bytes to keep from the start, and from the end, of a command's output.
const KEPT_BYTES: usize = 64 << 10;
const SHOWN_BYTES: usize = 2400;
const SHOWN_LINE_BYTES: usize = 300;
const FENCE_NOTE: &str = "\n[It ran inside Syntaur's fence. If it has to write outside the \
    workspace, the user can list that place under `fence: {writable: [PATH]}` in hooks.yaml.]";
const FIRST_REPORT_AFTER: Duration = Duration::from_secs(2);
const MAX_SILENCE: Duration = Duration::from_secs(15);

#[derive(Debug)]
pub struct Outcome {
    /// How the command failed, as in "exited with status 1". This is `None` if it passed.
    pub failure: Option<String>,
    /// The useful part of what the command printed on both streams.
    pub output: String,
    pub took: Duration,
}

impl Outcome {
    /// Words the failure and the output for a message. Returns `None` if the command passed.
    pub fn complaint(&self, argv: &Argv) -> Option<String> {
        let separator = if self.output.is_empty() { "." } else { ":\n" };
        Some(format!("`{}` {}{separator}{}", argv.redacted(), self.failure.as_ref()?, self.output))
    }
}

/// Where and how one of the user's commands is run.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub dir: &'a Path,
    pub input: &'a str,
    pub variables: &'a [(&'static str, OsString)],
    /// The places of the fence that it runs in. With none, it runs in no fence.
    pub writable: &'a [PathBuf],
    /// Hears, every few seconds, how long the command has run and the last line that it printed.
    pub on_wait: &'a dyn Fn(Duration, &str),
}

impl<'a> Launch<'a> {
    pub fn in_dir(dir: &'a Path) -> Self {
        Self { dir, input: "", variables: &[], writable: &[], on_wait: &|_, _| {} }
    }

    fn wait_for(&self, running: &mut Running) -> Result<ExitStatus> {
        let started = Instant::now();
        let mut next_report = FIRST_REPORT_AFTER;
        loop {
            if let Some(status) = running.wait_briefly(Duration::from_millis(50))? {
                return Ok(status);
            }
            if started.elapsed() >= next_report {
                next_report += next_report.min(MAX_SILENCE);
                let printed = plain_text(running.stdout());
                (self.on_wait)(started.elapsed(), shown_lines(&printed).last().unwrap_or_default());
            }
        }
    }
}

fn plain_text(output: &[u8]) -> String {
    String::from_utf8_lossy(&anstream::adapter::strip_bytes(output).into_vec()).into_owned()
}

impl Argv {
    /// Runs the command. Whatever it started is killed with it, whether it ends in time or not.
    pub fn run(&self, launch: Launch, timeout: Duration) -> Outcome {
        let (name, arguments) = self.0.split_first().expect("`run` is never an empty list");
        let dir = launch.dir;
        let is_fenced =
            !launch.writable.is_empty() && !self.0.iter().any(|it| breaks_in_a_fence(it));
        let program = Program::new(if name.contains('/') { dir.join(name) } else { name.into() })
            .args(arguments)
            .dir(dir)
            .env("NO_COLOR", "1")
            .input(launch.input)
            .with_transcript(KEPT_BYTES)
            .writing_only_in(if is_fenced { launch.writable } else { &[] })
            .ending_its_children();
        let program =
            launch.variables.iter().fold(program, |it, (name, value)| it.env(name, value));
        let started = Instant::now();
        let mut printed = String::new();
        let status = program.start(timeout).and_then(|mut running| {
            let status = launch.wait_for(&mut running);
            printed = plain_text(running.stdout());
            status
        });
        let failure = match status {
            Ok(status) if status.success() => None,
            Ok(status) => Some(status.code().map_or_else(
                || format!("was ended by {status}"),
                |code| format!("exited with status {code}"),
            )),
            Err(error) if error.is_timeout() => {
                Some(format!("timed out after {} s", timeout.as_secs_f32()))
            }
            Err(Error::Io { source, .. }) => {
                Some(format!("could not be started in {}: {source}", dir.display()))
            }
            Err(error) => Some(format!("could not be started: {error}")),
        };
        let mut output = useful_part(&printed);
        if is_fenced && failure.is_some() && may_be_refusal(&printed) {
            output.push_str(FENCE_NOTE);
        }
        Outcome { failure, output, took: started.elapsed() }
    }
}

fn shown_lines(output: &str) -> impl Iterator<Item = &str> {
    // A progress bar redraws its line after each carriage return.
    let lines = output.lines().filter_map(|line| line.trim_end().rsplit('\r').next());
    lines
        .filter(|line| !line.is_empty())
        .map(|line| &line[..line.floor_char_boundary(SHOWN_LINE_BYTES)])
}

/// Shortens long output to the lines from the first sign of trouble on, and the summary at the end.
fn useful_part(output: &str) -> String {
    let lines: Vec<&str> = shown_lines(output).collect();
    if count_fitting(lines.iter(), SHOWN_BYTES) == lines.len() {
        return lines.join("\n");
    }
    let is_trouble = |line: &&str| {
        let lower = line.to_lowercase();
        let mut words =
            lower.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter));
        !lower.ends_with(" ok")
            && !lower.contains(" 0 failed")
            && words
                .any(|word| ["error", "fail", "failed", "panicked", "traceback"].contains(&word))
    };
    let tail = lines.len() - count_fitting(lines.iter().rev(), SHOWN_BYTES / 3);
    let start = lines[..tail].iter().position(is_trouble).unwrap_or(0).saturating_sub(2);
    let end = start + count_fitting(lines[start..tail].iter(), SHOWN_BYTES * 2 / 3);
    let mut shown = Vec::new();
    if start > 0 {
        shown.push("[...]");
    }
    shown.extend(&lines[start..end]);
    if end < tail {
        shown.push("[...]");
    }
    shown.extend(&lines[tail..]);
    shown.join("\n")
}

/// Counts how many of the first lines fit into `room` bytes, each with its line ending.
fn count_fitting<'a>(lines: impl Iterator<Item = &'a &'a str>, mut room: usize) -> usize {
    let mut count = 0;
    for line in lines {
        let Some(left) = room.checked_sub(line.len() + 1) else { break };
        room = left;
        count += 1;
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_the_first_trouble_and_the_summary() {
        let noise = "test error_paths ... ok\n".repeat(500);
        let shown =
            useful_part(&format!("{noise}50%\r100%\nerror: no such table\n{noise}1 failed\n"));
        assert!(shown.len() <= SHOWN_BYTES + 20, "{shown}");
        assert!(
            shown.contains("\n100%\nerror: no such table\n") && shown.ends_with("\n1 failed"),
            "{shown}"
        );
    }
}
