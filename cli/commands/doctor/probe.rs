//! Asking another program one thing, without waiting for ever.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(20);

/// All that it prints, once its input has ended.
pub fn output(command: &mut Command, input: &str) -> Result<String, String> {
    talk(command, input, None)
}

/// The first line that `is_answer` accepts, from a server that stops when its input ends.
pub fn answer(
    command: &mut Command,
    input: &str,
    is_answer: fn(&str) -> bool,
) -> Result<String, String> {
    talk(command, input, Some(is_answer))
}

fn talk(
    command: &mut Command,
    input: &str,
    is_answer: Option<fn(&str) -> bool>,
) -> Result<String, String> {
    let started =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let program = command.get_program().display();
    let mut child = started.map_err(|error| format!("cannot run {program}: {error}"))?;
    let (mut stdin, stdout) = (child.stdin.take(), child.stdout.take());
    // A program that exits unread shows that in what it prints.
    let _ = stdin.as_mut().map(|stdin| stdin.write_all(input.as_bytes()));
    stdin.take_if(|_| is_answer.is_none());
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut lines =
            stdout.into_iter().flat_map(|out| BufReader::new(out).lines().map_while(Result::ok));
        let _ = sender.send(match is_answer {
            Some(is_answer) => lines.find(|line| is_answer(line)).unwrap_or_default(),
            None => lines.collect::<Vec<_>>().join("\n"),
        });
    });
    let printed = receiver.recv_timeout(PATIENCE);
    drop(stdin);
    let _ = child.kill();
    let _ = child.wait();
    printed.map_err(|_| format!("{program} gave no answer in {} s", PATIENCE.as_secs()))
}
