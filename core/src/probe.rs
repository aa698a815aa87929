//! Asking another program a question, with a deadline.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use bstr::ByteVec;

use crate::env::Env;
use crate::error::{IoContext, Result};

const DEADLINE: Duration = Duration::from_secs(5);

pub(crate) struct Answer {
    pub succeeded: bool,
    pub text: String,
    /// What it wrote to standard error.
    pub complaint: String,
}

pub(crate) fn ask(env: &Env, program: &str, args: &[&str]) -> Result<Answer> {
    answer_of(Command::new(program).args(args).envs(env.var_os("PATH").map(|path| ("PATH", path))))
}

pub(crate) fn answer_of(command: &mut Command) -> Result<Answer> {
    let program = PathBuf::from(command.get_program());
    let mut ask = || {
        // A file, unlike a pipe, cannot fill up or be kept open by a hung tmux server.
        let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        let (mut child, started) = (command.spawn()?, Instant::now());
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            } else if started.elapsed() > DEADLINE {
                child.kill()?;
                child.wait()?;
                return Err(io::Error::other(format!("it gave no answer in {DEADLINE:?}")));
            }
            std::thread::sleep(started.elapsed() / 16);
        };
        Ok(Answer {
            succeeded: status.success(),
            text: text_of(output)?,
            complaint: text_of(errors)?,
        })
    };
    ask().cannot("run", &program)
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes.into_string_lossy())
}
