//! Asking another program a question, with a deadline.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::env::Env;
use crate::error::{IoContext, Result};

const DEADLINE: Duration = Duration::from_secs(5);

pub(super) struct Answer {
    pub succeeded: bool,
    /// Both output streams.
    pub text: String,
}

pub(super) fn ask(env: &Env, program: &str, args: &[&str]) -> Result<Answer> {
    let ask = || {
        // A file, unlike a pipe, cannot fill up or be kept open by a hung tmux server.
        let mut output = tempfile::tempfile()?;
        let mut child = Command::new(program)
            .args(args)
            .envs(env.var_os("PATH").map(|path| ("PATH", path)))
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .spawn()?;
        let started = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            } else if started.elapsed() > DEADLINE {
                child.kill()?;
                child.wait()?;
                return Err(io::Error::other(format!("it gave no answer in {DEADLINE:?}")));
            }
            std::thread::sleep(Duration::from_millis(2));
        };
        let mut bytes = Vec::new();
        output.rewind()?;
        output.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Answer { succeeded: status.success(), text })
    };
    ask().cannot("run", Path::new(program))
}
