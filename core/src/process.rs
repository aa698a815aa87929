//! Running one of the user's commands, with a deadline, and keeping the useful part of its output.

use std::collections::VecDeque;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::platform::ProcessGroup;
use crate::policy::automation::Argv;

/// Of each end of the output.
const KEPT_BYTES: usize = 64 << 10;
const SHOWN_BYTES: usize = 2400;
const SHOWN_LINE_BYTES: usize = 300;
/// For a process that left the group and still holds the pipe.
const LAST_WORDS: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub struct Outcome {
    /// How it failed, as in "exited with status 1"; `None` if it passed.
    pub failure: Option<String>,
    /// Both streams, trimmed.
    pub output: String,
    pub took: Duration,
}

impl Outcome {
    /// The failure and its output, for a message.
    pub fn complaint(&self, argv: &Argv) -> Option<String> {
        let separator = if self.output.is_empty() { "." } else { ":\n" };
        Some(format!("`{argv}` {}{separator}{}", self.failure.as_ref()?, self.output))
    }
}

/// Whatever the command started is killed with it, whether it ends in time or not.
pub fn run(argv: &Argv, dir: &Path, input: &str, timeout: Duration) -> Outcome {
    let (started, ends) = (Instant::now(), Arc::new(Mutex::new(Ends::default())));
    let failure = match wait(argv, dir, input, timeout, Arc::clone(&ends)) {
        Ok(Some(status)) if status.success() => None,
        Ok(Some(status)) => Some(status.code().map_or_else(
            || format!("was ended by {status}"),
            |code| format!("exited with status {code}"),
        )),
        Ok(None) => Some(format!("timed out after {} s", timeout.as_secs_f32())),
        Err(error) => Some(format!("could not be started in {}: {error}", dir.display())),
    };
    let output = useful_part(&ends.lock().unwrap_or_else(PoisonError::into_inner).text());
    Outcome { failure, output, took: started.elapsed() }
}

/// Standard input for a child, which it can read at its leisure or not at all.
pub fn as_input(text: &str) -> io::Result<Stdio> {
    if text.is_empty() {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind().map(|()| file.into())
}

fn wait(
    argv: &Argv,
    dir: &Path,
    input: &str,
    timeout: Duration,
    ends: Arc<Mutex<Ends>>,
) -> io::Result<Option<ExitStatus>> {
    let (program, arguments) = argv.0.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let (mut reader, writer) = io::pipe()?;
    let mut command =
        Command::new(if program.contains('/') { dir.join(program) } else { program.into() });
    command.args(arguments).current_dir(dir).env("PWD", dir).env("NO_COLOR", "1");
    command.stdin(as_input(input)?).stdout(writer.try_clone()?).stderr(writer);
    let group = ProcessGroup::new()?;
    let mut child = group.spawn(&mut command)?;
    drop(command);

    let ((exited, exit), (drained, drain)) = (mpsc::channel(), mpsc::channel::<()>());
    thread::spawn(move || exited.send(child.wait()));
    thread::spawn(move || {
        let mut buffer = vec![0; 16 << 10];
        while let Ok(count @ 1..) = reader.read(&mut buffer) {
            ends.lock().unwrap_or_else(PoisonError::into_inner).add(&buffer[..count]);
        }
        drop(drained);
    });
    let status = exit.recv_timeout(timeout).ok();
    drop(group);
    let _ = drain.recv_timeout(LAST_WORDS);
    status.transpose()
}

#[derive(Default)]
struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Ends {
    fn add(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES));
    }

    fn text(&self) -> String {
        let bytes: Vec<u8> = self.head.iter().chain(&self.tail).copied().collect();
        String::from_utf8_lossy(&anstream::adapter::strip_bytes(&bytes).into_vec()).into_owned()
    }
}

/// From the first sign of trouble on, and the summary at the end.
fn useful_part(output: &str) -> String {
    // A progress bar redraws its line after each carriage return.
    let lines = output
        .lines()
        .filter_map(|line| line.trim_end().rsplit('\r').next())
        .filter(|line| !line.is_empty());
    let lines: Vec<&str> =
        lines.map(|line| &line[..line.floor_char_boundary(SHOWN_LINE_BYTES)]).collect();
    let fitting = |lines: &mut dyn Iterator<Item = &&str>, mut room: usize| {
        lines
            .take_while(|line| room.checked_sub(line.len() + 1).map(|left| room = left).is_some())
            .count()
    };
    if fitting(&mut lines.iter(), SHOWN_BYTES) == lines.len() {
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
    let tail = lines.len() - fitting(&mut lines.iter().rev(), SHOWN_BYTES / 3);
    let start = lines[..tail].iter().position(is_trouble).unwrap_or(0).saturating_sub(2);
    let end = start + fitting(&mut lines[start..tail].iter(), SHOWN_BYTES * 2 / 3);
    let gap = |is_there: bool| is_there.then_some("[...]");
    let shown =
        gap(start > 0).into_iter().chain(lines[start..end].iter().copied()).chain(gap(end < tail));
    shown.chain(lines[tail..].iter().copied()).collect::<Vec<_>>().join("\n")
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
