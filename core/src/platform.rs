//! Every call that differs between operating systems. Linux and macOS are covered.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

/// Who may use a file that did not exist before. The umask applies on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Normal = 0o666,
    Private = 0o600,
    Executable = 0o777,
}

impl Access {
    pub fn permissions(self) -> Permissions {
        Permissions::from_mode(self as u32)
    }
}

pub fn is_executable(metadata: &fs::Metadata) -> bool {
    metadata.permissions().mode() & 0o100 != 0
}

/// Opens for reading without waiting, as opening a named pipe otherwise would.
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits().cast_signed()).open(path)
}

/// Opens a log for its owner alone. Hooks run outside the sandbox, so a link is not followed.
pub fn open_private_log(path: &Path) -> io::Result<File> {
    private().append(true).open(path)
}

/// [`open_private_log`] for a file that is read and rewritten.
pub fn open_private_note(path: &Path) -> io::Result<File> {
    private().read(true).write(true).open(path)
}

fn private() -> OpenOptions {
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    OpenOptions::new().create(true).mode(Access::Private as u32).custom_flags(flags).clone()
}

pub fn create_new(path: &Path, access: Access) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).mode(access as u32).open(path)
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().mode(0o700).create(path)
}

/// A handle on which a folder can be locked, leaving no lock file behind.
pub fn open_folder(path: &Path) -> io::Result<File> {
    open_without_blocking(path)
}

/// Replaces this process with `command`; returns only if that fails.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

/// So that it is spared when its parent's group is killed.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Processes that die when this is dropped, or when this process ends, however it does.
pub struct ProcessGroup(Child);

impl ProcessGroup {
    /// Its leader waits on a pipe from us, and kills the group when that closes.
    pub fn new() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader
            .args(["-c", "read -r _; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        in_own_group(&mut leader).spawn().map(Self)
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.0.id().cast_signed()).spawn()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let leader = rustix::process::Pid::from_child(&self.0);
        let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Tells apart two files that were given one name in turn.
pub fn file_id(metadata: &fs::Metadata) -> u64 {
    metadata.ino()
}

/// Whether both lead to one file that exists.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let place = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    place(one).is_some_and(|one| Some(one) == place(other))
}

/// A process, identified well enough to survive the reuse of its pid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// Absent if the process could not be seen when it was recorded.
    start: Option<u64>,
    namespace: String,
}

struct Running {
    name: String,
    parent: u32,
    start: u64,
}

impl Process {
    pub fn with_pid(pid: u32) -> Self {
        Self { pid, start: running(pid).map(|process| process.start), namespace: namespace() }
    }

    /// The nearest ancestor whose name starts with `name`, looking past a shell or two.
    pub fn ancestor_named(name: &str) -> Option<Self> {
        let mut pid = std::os::unix::process::parent_id();
        for _ in 0..3 {
            let process = running(pid)?;
            if process.name.starts_with(name) {
                return Some(Self::with_pid(pid));
            }
            pid = process.parent;
        }
        None
    }

    /// Whether it still runs, or `None` if that cannot be seen from here, as in a sandbox.
    pub fn is_running(&self) -> Option<bool> {
        let start = self.start.filter(|_| self.namespace == namespace())?;
        match running(self.pid) {
            Some(process) => Some(process.start == start),
            None if is_hidden(self.pid) => None,
            None => Some(false),
        }
    }
}

/// macOS's sandbox shares the system's pids but withholds their details. Only "no such process"
/// shows that one is gone.
fn is_hidden(pid: u32) -> bool {
    let exists = |pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH);
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    !cfg!(target_os = "linux") && pid.is_some_and(exists)
}

/// Pids mean something only on one machine, in one pid namespace.
fn namespace() -> String {
    // A Mac has no pid namespaces, and its host name changes with the network that it joins.
    if cfg!(target_os = "macos") {
        return "macos".to_owned();
    }
    let pids = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    format!("{} {}", rustix::system::uname().nodename().to_string_lossy(), pids.display())
}

#[cfg(target_os = "linux")]
fn running(pid: u32) -> Option<Running> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    let fields: Vec<&str> = rest.split_whitespace().collect();
    if matches!(*fields.first()?, "Z" | "X") {
        return None;
    }
    // Ticks since boot, unlike a wall-clock start time, do not move when the clock is set.
    let ticks = fields.get(19)?.parse().ok()?;
    Some(Running { name: name.to_owned(), parent: fields.get(1)?.parse().ok()?, start: ticks })
}

#[cfg(not(target_os = "linux"))]
fn running(pid: u32) -> Option<Running> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};
    let pid = Pid::from_u32(pid);
    let mut system = System::new().ok()?;
    let only = ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(only, false, ProcessRefreshKind::nothing());
    // A process whose details were withheld is listed with a start time of 0.
    let process = system
        .process(pid)
        .filter(|process| process.status() != ProcessStatus::Zombie && process.start_time() != 0)?;
    Some(Running {
        name: process.name().to_string_lossy().into_owned(),
        parent: process.parent().map_or(0, Pid::as_u32),
        start: process.start_time(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reused_pid_is_not_the_same_process() {
        let me = Process::with_pid(std::process::id());
        assert_eq!(me.is_running(), Some(true));
        let earlier = Process { start: me.start.map(|start| start - 1), ..me };
        assert_eq!(earlier.is_running(), Some(false));
    }

    #[test]
    fn a_process_in_another_namespace_cannot_be_judged() {
        let other = Process { pid: u32::MAX, start: Some(1), namespace: "elsewhere".into() };
        assert_eq!(other.is_running(), None);
    }
}
