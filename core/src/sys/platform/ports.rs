//! The TCP ports that a process and its descendants listen on. Linux tells through /proc; other
//! systems through `ps` and `lsof`, which macOS always has.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;

use crate::error::Result;
use crate::sys::env::Env;
use crate::sys::process::Program;

const TIME_TO_ANSWER: std::time::Duration = std::time::Duration::from_secs(5);

pub(crate) struct Processes {
    children: HashMap<u32, Vec<u32>>,
    listeners: Listeners,
}

enum Listeners {
    /// By the text of a link in `/proc/PID/fd`.
    BySocket(HashMap<String, u16>),
    ByProcess(Vec<(u32, u16)>),
}

impl Processes {
    pub fn read(env: &Env) -> Result<Self> {
        if cfg!(target_os = "linux") {
            return Ok(Self::from_proc());
        }
        let ask = |name, args: &[&str]| Program::on_path(env, name).args(args).run(TIME_TO_ANSWER);
        let ps = ask("ps", &["-A", "-o", "pid=", "-o", "ppid="])?;
        let lsof = ask("lsof", &["-wnP", "-iTCP", "-sTCP:LISTEN", "-Fpn"])?;
        Ok(Self::from_tools(&ps.text(), &lsof.text()))
    }

    fn new(parents: impl Iterator<Item = (u32, u32)>, listeners: Listeners) -> Self {
        let mut children: HashMap<u32, Vec<u32>> = HashMap::new();
        parents.for_each(|(pid, parent)| children.entry(parent).or_default().push(pid));
        Self { children, listeners }
    }

    fn from_proc() -> Self {
        const LISTENING: &str = "0A";
        let parent = |entry: fs::DirEntry| {
            let pid = entry.file_name().to_str()?.parse().ok()?;
            let stat = fs::read(entry.path().join("stat")).ok()?;
            let stat = String::from_utf8_lossy(&stat);
            Some((pid, stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?))
        };
        let socket = |line: &str| {
            let fields: Vec<_> = line.split_whitespace().collect();
            let port = u16::from_str_radix(fields.get(1)?.rsplit(':').next()?, 16).ok()?;
            let inode = fields.get(9).filter(|_| fields[3] == LISTENING)?;
            Some((format!("socket:[{inode}]"), port))
        };
        let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(fs::read_to_string);
        let sockets = tables.iter().flatten().flat_map(|table| table.lines()).filter_map(socket);
        let parents = fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(parent);
        Self::new(parents, Listeners::BySocket(sockets.collect()))
    }

    fn from_tools(ps: &str, lsof: &str) -> Self {
        let parent = |line: &str| {
            let mut numbers = line.split_whitespace().map(str::parse);
            Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
        };
        let mut process = None;
        let listener = |line: &str| {
            if let Some(pid) = line.strip_prefix('p') {
                process = pid.parse().ok();
            }
            Some((process?, line.strip_prefix('n')?.rsplit(':').next()?.parse().ok()?))
        };
        let listeners = Listeners::ByProcess(lsof.lines().filter_map(listener).collect());
        Self::new(ps.lines().filter_map(parent), listeners)
    }

    /// In ascending order.
    pub fn ports_under(&self, root: u32) -> Vec<u16> {
        let (mut waiting, mut seen, mut ports) = (vec![root], HashSet::new(), BTreeSet::new());
        while let Some(pid) = waiting.pop() {
            if seen.insert(pid) {
                waiting.extend(self.children.get(&pid).into_iter().flatten());
                ports.extend(self.ports_of(pid));
            }
        }
        ports.into_iter().collect()
    }

    fn ports_of(&self, pid: u32) -> Vec<u16> {
        match &self.listeners {
            Listeners::ByProcess(all) => {
                all.iter().filter(|(owner, _)| *owner == pid).map(|(_, port)| *port).collect()
            }
            Listeners::BySocket(all) => {
                let open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
                let targets = open.filter_map(|entry| fs::read_link(entry.path()).ok());
                targets.filter_map(|target| all.get(target.to_str()?).copied()).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ps_and_lsof_give_the_ports_of_descendants_only() {
        let ps = "    0     0\n   10     1\n   11    10\n   12    11\n   20     1\n";
        let lsof = "p12\nf7\nn*:3000\nf8\nn[::1]:3000\nf9\nn127.0.0.1:80\np20\nf3\nn*:5432\n";
        let processes = Processes::from_tools(ps, lsof);
        assert_eq!(processes.ports_under(10), [80, 3000]);
        assert!(processes.ports_under(0).is_empty());
    }
}
