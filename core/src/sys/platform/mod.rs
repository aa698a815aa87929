//! Every call that differs between operating systems. Linux and macOS are covered.

mod landlock;
mod liveness;
pub(crate) mod ports;
mod signals;

use std::fs::{self, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

pub use self::landlock::{can_confine, confine_writes};
pub use liveness::{Process, variables_of_ancestors};
use rustix::fs::OFlags;
pub use signals::{Handle, OWNER_VARIABLE, end_all_owned_by};

/// Who may use a file that did not exist before. The umask applies on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Normal = 0o666,
    Private = 0o600,
    PrivateFolder = 0o700,
    Executable = 0o777,
}

impl Access {
    pub fn permissions(self) -> Permissions {
        Permissions::from_mode(self as u32)
    }
}

/// Gives the shell that /etc/passwd names for this user. A Mac keeps its users elsewhere.
pub fn login_shell() -> Option<String> {
    let user = rustix::process::getuid().as_raw().to_string();
    let accounts = fs::read_to_string("/etc/passwd").ok()?;
    let account = accounts.lines().find(|line| line.split(':').nth(2) == Some(&user))?;
    account.rsplit(':').next().map(str::to_owned)
}

pub fn is_executable(metadata: &fs::Metadata) -> bool {
    metadata.permissions().mode() & 0o100 != 0
}

/// Says whether the file's owner and mode let this user write it.
pub fn may_write(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Opens for reading without waiting, as opening a named pipe otherwise would.
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits().cast_signed()).open(path)
}

/// Opens a log for its owner alone. Hooks run outside the sandbox, so a link is not followed.
pub fn open_private_log(path: &Path) -> io::Result<File> {
    private().append(true).open(path)
}

/// Works like [`open_private_log`], for a file that is read and rewritten.
pub fn open_private_note(path: &Path) -> io::Result<File> {
    private().read(true).write(true).open(path)
}

/// Works like [`open_private_log`], for a file that is also read and emptied.
pub fn open_private_queue(path: &Path) -> io::Result<File> {
    private().read(true).append(true).open(path)
}

/// Gives a handle on the file that is this process's standard input.
pub fn standard_input() -> io::Result<File> {
    Ok(std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?.into())
}

fn private() -> OpenOptions {
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    OpenOptions::new().create(true).mode(Access::Private as u32).custom_flags(flags).clone()
}

pub fn create_new(path: &Path, access: Access) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).mode(access as u32).open(path)
}

pub fn create_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().mode(0o700).create(path)
}

/// Opens a handle on which a folder can be locked, leaving no lock file behind.
pub fn open_folder(path: &Path) -> io::Result<File> {
    open_without_blocking(path)
}

/// Replaces this process with `command`; returns only if that fails.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

/// Waits up to `time` for one of the pipes to have data or to end, and says which do.
pub fn readable<const N: usize>(
    pipes: [Option<&io::PipeReader>; N],
    time: Duration,
) -> io::Result<[bool; N]> {
    use rustix::event::{PollFd, PollFlags, poll};
    let mut watched: Vec<_> =
        pipes.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    let timeout = time.try_into().map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(&mut watched, Some(&timeout)))?;
    // `watched` has an entry for each pipe that is still open, in the same order.
    let mut is_ready = [false; N];
    let open = (0..N).filter(|index| pipes[*index].is_some());
    for (index, pipe) in open.zip(&watched) {
        is_ready[index] = !pipe.revents().is_empty();
    }
    Ok(is_ready)
}

/// Counts the bytes that could be read from a pipe or a file right now.
pub fn waiting_bytes(stream: &impl std::os::fd::AsFd) -> u64 {
    rustix::io::ioctl_fionread(stream).unwrap_or(0)
}

/// Swaps two paths in one step. Some file systems cannot.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

/// Gives the command a process group of its own, so that it is spared when its parent's is killed.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Processes that die when this is dropped, or when this process ends, however it does.
pub struct ProcessGroup(Child);

impl ProcessGroup {
    /// Starts a group whose leader waits on a pipe from us, and kills the group when that closes.
    pub fn new() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader
            .args(["-c", "read -r _; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        in_own_group(&mut leader).spawn().map(Self)
    }

    pub fn admit(&self, command: &mut Command) {
        command.process_group(self.0.id().cast_signed());
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let leader = rustix::process::Pid::from_child(&self.0);
        let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Returns a number that tells apart two files which had the same name in turn.
pub fn file_id(metadata: &fs::Metadata) -> u64 {
    metadata.ino()
}

/// Says whether both paths lead to one file that exists.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let place = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    place(one).is_some_and(|one| Some(one) == place(other))
}
