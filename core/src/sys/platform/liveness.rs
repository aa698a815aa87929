//! Whether a process still runs.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

/// A process, identified well enough to survive the reuse of its pid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// When the process started. This is `None` if it could not be seen when it was recorded.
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

    /// Finds the nearest ancestor whose name starts with `name`, looking past a shell or two.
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

    /// Says whether the process still runs. Returns `None` if that cannot be seen from here, as in
    /// a sandbox.
    pub fn is_running(&self) -> Option<bool> {
        let start = self.start.filter(|_| self.namespace == namespace())?;
        match running(self.pid) {
            Some(process) => Some(process.start == start),
            None if is_hidden(self.pid) => None,
            None => Some(false),
        }
    }
}

/// Lists the process, its parent, and so on up.
pub(super) fn lineage(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |pid| Some(running(*pid)?.parent).filter(|it| *it != 0))
}

/// Gives the variables with which each process above this one was started, the nearest first.
/// Only Linux shows them.
pub fn variables_of_ancestors() -> impl Iterator<Item = Vec<(OsString, OsString)>> {
    let parent = cfg!(target_os = "linux").then(std::os::unix::process::parent_id);
    let pids = parent.into_iter().flat_map(lineage);
    pids.map_while(|pid| fs::read(format!("/proc/{pid}/environ")).ok()).map(|block| {
        let text = |bytes: &[u8]| OsStr::from_bytes(bytes).to_owned();
        let pairs = block.split_str("\0").filter_map(|entry| entry.split_once_str("="));
        pairs.map(|(name, value)| (text(name), text(value))).collect()
    })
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
