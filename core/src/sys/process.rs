//! The one way to run another program. Whoever waits for a program names a deadline.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::error::{IoContext, Result};
use crate::sys::env::Env;
use crate::sys::platform::{self, Handle, OWNER_VARIABLE, ProcessGroup};

/// How often to look for the exit of a program whose output a child of its own keeps open.
const EXIT_POLL: Duration = Duration::from_millis(50);
/// How long a program has to remove its lock files after it is asked to end.
const TIME_TO_TIDY: Duration = Duration::from_millis(200);
const READ_BYTES: usize = 16 << 10;

pub struct Program {
    command: Command,
    input: Input,
    /// If this is set, both streams go to `stdout`, of which each end keeps this many bytes.
    transcript_bytes: Option<usize>,
    ends_its_children: bool,
    /// If there are any, the program can write only in these.
    writable: Vec<PathBuf>,
}

enum Input {
    Bytes(Vec<u8>),
    /// The stream stays open after the text, for a server that stops when its input ends.
    Request(String),
    File(File),
}

#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// Returns what the program wrote to standard error, trimmed.
    pub fn complaint(&self) -> String {
        String::from_utf8_lossy(&self.stderr).trim().to_owned()
    }
}

impl Program {
    pub fn new(name: impl AsRef<OsStr>) -> Self {
        Self {
            command: Command::new(name),
            input: Input::Bytes(Vec::new()),
            transcript_bytes: None,
            ends_its_children: false,
            writable: Vec::new(),
        }
    }

    /// Looks for the program on the `PATH` of `env`.
    pub fn on_path(env: &Env, name: &str) -> Self {
        Self::new(name).env("PATH", env.var_os("PATH").unwrap_or_default())
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn dir(mut self, dir: &Path) -> Self {
        self.command.current_dir(dir).env("PWD", dir);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    /// Gives the program `text` on standard input, which it can read at its leisure or not at all.
    pub fn input(self, text: impl Into<Vec<u8>>) -> Self {
        Self { input: Input::Bytes(text.into()), ..self }
    }

    /// Sends the program a few lines, and leaves its standard input open.
    pub fn request(self, text: impl Into<String>) -> Self {
        Self { input: Input::Request(text.into()), ..self }
    }

    /// Shares a locked file as its standard input, so that the lock lasts for as long as the
    /// program does, even if this process is killed first.
    pub fn holding(self, locked: File) -> Self {
        Self { input: Input::File(locked), ..self }
    }

    /// Joins its two streams in their order, and keeps `bytes` from the start and from the end.
    pub fn with_transcript(self, bytes: usize) -> Self {
        Self { transcript_bytes: Some(bytes), ..self }
    }

    /// Kills whatever it has started when it ends, or when this process does. It then has a
    /// process group of its own, and so cannot read from the terminal.
    pub fn ending_its_children(self) -> Self {
        Self { ends_its_children: true, ..self }
    }

    /// Lets it write only in the `places`, if there are any and the kernel can see to that.
    pub fn writing_only_in(self, places: &[PathBuf]) -> Self {
        Self { writable: places.to_vec(), ..self }
    }

    /// Runs the program to its end. If `limit` passes first, it is stopped and the error is
    /// `TimedOut`.
    pub fn run(self, limit: Duration) -> Result<Finished> {
        self.start(limit)?.finish()
    }

    pub fn start(self, limit: Duration) -> Result<Running> {
        let name = self.name();
        self.spawn_with_pipes(limit).cannot("run", &name)
    }

    /// Starts a program that may run for hours, with both streams in one pipe. The caller keeps its
    /// deadlines, through the [`Handle`]. What the program starts dies with it, or with this process.
    pub fn supervise(mut self) -> Result<(Supervised, PipeReader)> {
        let name = self.name();
        let mut start = || {
            let ((output, end), group) = (io::pipe()?, ProcessGroup::new()?);
            self.command.stdin(self.input.open()?).stdout(end.try_clone()?).stderr(end);
            group.admit(&mut self.command);
            Ok::<_, io::Error>((Supervised { child: self.spawn()?, _group: group }, output))
        };
        start().cannot("start", &name)
    }

    /// Starts the program to go on by itself, out of reach of signals for this process's group.
    pub fn detach(mut self) -> Result<()> {
        let name = self.name();
        let mut spawn = || {
            self.command.stdin(self.input.open()?).stdout(Stdio::null()).stderr(Stdio::null());
            self.command.env_remove(OWNER_VARIABLE);
            platform::in_own_group(&mut self.command).spawn()
        };
        let mut child = spawn().cannot("start", &name)?;
        // The dashboard outlives such programs, and must not collect zombies.
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    /// Replaces this process with the program, which gets the terminal. It returns only on failure.
    pub fn take_over(mut self) -> Result<()> {
        Err(platform::exec(&mut self.command)).cannot("start", &self.name())
    }

    /// Replaces this process with a program that shows `text` in the terminal.
    pub fn take_over_showing(mut self, text: Vec<u8>) -> Result<()> {
        self.command.stdin(Input::Bytes(text).open().cannot("start", &self.name())?);
        self.take_over()
    }

    fn name(&self) -> PathBuf {
        self.command.get_program().into()
    }

    fn spawn(&mut self) -> io::Result<Child> {
        if self.writable.is_empty() {
            return self.command.spawn();
        }
        // The confinement holds for one thread and its children, so this process stays free.
        let in_own_thread = || {
            let _ = platform::confine_writes(self.writable.iter().map(PathBuf::as_path));
            self.command.spawn()
        };
        both(|| (), in_own_thread).1
    }

    fn spawn_with_pipes(mut self, limit: Duration) -> io::Result<Running> {
        let (stdout, stdout_end) = io::pipe()?;
        let (stderr, stderr_end) = io::pipe()?;
        let stderr_end =
            if self.transcript_bytes.is_some() { stdout_end.try_clone()? } else { stderr_end };
        self.command.stdin(self.input.open()?).stdout(stdout_end).stderr(stderr_end);
        let group = self.ends_its_children.then(ProcessGroup::new).transpose()?;
        if let Some(group) = &group {
            group.admit(&mut self.command);
        }
        let mut child = self.spawn()?;
        if let (Input::Request(text), Some(stdin)) = (&self.input, &mut child.stdin) {
            // A program that exits unread shows that in what it prints.
            let _ = stdin.write_all(text.as_bytes());
        }
        let stream =
            |pipe| Stream { pipe: Some(pipe), bytes: Vec::new(), kept: self.transcript_bytes };
        Ok(Running {
            name: self.name(),
            child,
            group,
            streams: [stream(stdout), stream(stderr)],
            started: Instant::now(),
            silent_since: None,
            limit,
        })
    }
}

impl Input {
    fn open(&self) -> io::Result<Stdio> {
        Ok(match self {
            Self::Bytes(bytes) if bytes.is_empty() => Stdio::null(),
            Self::Bytes(bytes) => {
                let mut file = tempfile::tempfile()?;
                file.write_all(bytes)?;
                file.rewind()?;
                file.into()
            }
            Self::Request(_) => Stdio::piped(),
            Self::File(file) => file.try_clone()?.into(),
        })
    }
}

/// Does two things at once, where each mostly waits for a program.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

pub struct Supervised {
    child: Child,
    _group: ProcessGroup,
}

impl Supervised {
    pub fn handle(&self) -> Handle {
        Handle::of(&self.child)
    }

    pub fn wait(mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }
}

/// A program that has been started. Dropping this stops it.
pub struct Running {
    name: PathBuf,
    child: Child,
    group: Option<ProcessGroup>,
    /// The program's standard output, and then its standard error.
    streams: [Stream; 2],
    started: Instant,
    /// When both streams were seen to have ended.
    silent_since: Option<Instant>,
    limit: Duration,
}

impl Running {
    pub fn stdout(&self) -> &[u8] {
        &self.streams[0].bytes
    }

    /// Collects output for up to `time`, and returns the status once the program has ended.
    pub fn wait_briefly(&mut self, time: Duration) -> Result<Option<ExitStatus>> {
        self.advance(time).cannot("run", &self.name)
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        loop {
            if let Some(status) = self.wait_briefly(EXIT_POLL)? {
                return Ok(status);
            }
        }
    }

    pub fn finish(mut self) -> Result<Finished> {
        let status = self.wait()?;
        let [stdout, stderr] = self.streams.each_mut().map(|it| std::mem::take(&mut it.bytes));
        Ok(Finished { status, stdout, stderr })
    }

    fn advance(&mut self, time: Duration) -> io::Result<Option<ExitStatus>> {
        let Some(time_left) = self.limit.checked_sub(self.started.elapsed()) else {
            let cause = format!("it did not finish in {:.0?}", self.limit);
            return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
        };
        if self.streams.iter().any(|stream| stream.pipe.is_some()) {
            self.read_available(time.min(time_left))?;
        } else {
            // A program closes its output a moment before it can be seen to have ended.
            let silent_for = self.silent_since.get_or_insert_with(Instant::now).elapsed();
            std::thread::sleep((silent_for / 4).min(time));
        }
        let status = self.child.try_wait()?;
        if status.is_some() {
            self.group = None;
            // A child that lives on may keep the pipes open, and even keep writing to them.
            let ended = Instant::now();
            while ended.elapsed() < TIME_TO_TIDY && self.read_available(Duration::ZERO)? {}
        }
        Ok(status)
    }

    /// Returns whether anything arrived within `time`.
    fn read_available(&mut self, time: Duration) -> io::Result<bool> {
        let ready = platform::readable(self.streams.each_ref().map(|it| it.pipe.as_ref()), time)?;
        for (stream, _) in self.streams.iter_mut().zip(ready).filter(|(_, is_ready)| *is_ready) {
            stream.read_once()?;
        }
        Ok(ready.contains(&true))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let is_running = |child: &mut Child| matches!(child.try_wait(), Ok(None));
        if !is_running(&mut self.child) {
            return;
        }
        Handle::of(&self.child).ask_to_end();
        let asked = Instant::now();
        while is_running(&mut self.child) && asked.elapsed() < TIME_TO_TIDY {
            std::thread::sleep(Duration::from_millis(1));
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

struct Stream {
    /// This is `None` once the stream has ended.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
    /// How many bytes to keep from the start, and from the end, if not all are wanted.
    kept: Option<usize>,
}

impl Stream {
    fn read_once(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let mut buffer = [0; READ_BYTES];
        let count = pipe.read(&mut buffer)?;
        self.bytes.extend_from_slice(&buffer[..count]);
        if count == 0 {
            self.pipe = None;
        }
        if let Some(kept) = self.kept.filter(|kept| self.bytes.len() > 2 * kept) {
            self.bytes.drain(kept..self.bytes.len() - kept);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AMPLE: Duration = Duration::from_mins(1);

    fn shell(script: &str) -> Program {
        Program::new("/bin/sh").args(["-c", script])
    }

    #[test]
    fn both_streams_are_read_whole_however_long_they_are() {
        let input = "x".repeat(1 << 20);
        let finished = shell("tee /dev/stderr; exit 3").input(&*input).run(AMPLE).unwrap();
        assert_eq!(finished.status.code(), Some(3));
        assert!(finished.text() == input && finished.complaint() == input);
    }

    #[test]
    fn a_program_that_outlasts_its_deadline_is_an_error() {
        let error = shell("exec sleep 600").run(Duration::from_millis(20)).unwrap_err();
        assert!(error.is_timeout(), "{error}");
    }

    #[test]
    fn a_child_that_keeps_the_output_open_is_not_waited_for() {
        let finished = shell("sleep 600 & echo done").ending_its_children().run(AMPLE).unwrap();
        assert_eq!(finished.text(), "done\n");
    }

    #[test]
    fn a_transcript_keeps_both_ends_of_both_streams() {
        let script = "printf start >&2; seq 99999; printf end >&2";
        let finished = shell(script).with_transcript(6).run(AMPLE).unwrap();
        assert_eq!(finished.text(), "start199\nend");
    }
}
