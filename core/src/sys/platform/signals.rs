//! Ending other processes.

use std::fs;
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

/// Marks the processes of one attempt of a run, which may have left its process group.
pub const OWNER_VARIABLE: &str = "SYNTAUR_ATTEMPT";
const TIME_TO_DIE: Duration = Duration::from_secs(2);

/// A way to reach a child from another thread than the one that waits for it.
#[derive(Clone, Copy, Debug)]
pub struct Handle(Pid);

impl Handle {
    pub fn of(child: &Child) -> Self {
        Self(Pid::from_child(child))
    }

    /// Sends the signal on which a program tidies up and ends.
    pub fn ask_to_end(self) {
        let _ = kill_process(self.0, Signal::TERM);
    }

    pub fn kill(self) {
        let _ = kill_process(self.0, Signal::KILL);
    }

    /// Says whether it is waiting for a program of its own. Only Linux tells.
    pub fn has_children(self) -> bool {
        let threads =
            fs::read_dir(format!("/proc/{}/task", self.0)).into_iter().flatten().flatten();
        threads.filter_map(|it| fs::read(it.path().join("children")).ok()).any(|it| !it.is_empty())
    }
}

/// Kills each process whose [`OWNER_VARIABLE`] starts with `prefix`, and waits until none is left.
/// Only Linux can find them.
pub fn end_all_owned_by(prefix: &str) {
    let (mark, started) = (format!("{OWNER_VARIABLE}={prefix}"), Instant::now());
    let owned = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let variables = fs::read(entry.path().join("environ")).ok()?;
        variables.split(|byte| *byte == 0).any(|it| it.starts_with(mark.as_bytes())).then_some(pid)
    };
    while started.elapsed() < TIME_TO_DIE {
        let found: Vec<_> =
            fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(owned).collect();
        if found.is_empty() {
            return;
        }
        for pid in found {
            Handle(pid).kill();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
