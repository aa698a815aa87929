//! Tracked tmux sessions: their panes, the ports that those listen on, and whose work they serve.

mod link;

use std::path::{Path, PathBuf};

pub use link::Link;
use serde::Serialize;

use crate::model::mission::Mission;
use crate::store::servers::{Kind, Tmux, Tracked, tmux};
use crate::sys::env::Env;
use crate::sys::git::Checkout;
use crate::sys::platform::ports::Ports;
use crate::sys::time::{self, Timestamp};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Server {
    pub name: String,
    pub kind: Kind,
    pub registered: Option<Timestamp>,
    pub last_refreshed: Option<Timestamp>,
    pub scanned_at: Timestamp,
    pub alive: bool,
    pub windows: Vec<Window>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Window {
    pub index: u32,
    pub name: String,
    pub panes: Vec<Pane>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pane {
    pub index: u32,
    pub command: String,
    pub cwd: PathBuf,
    pub branch: Option<String>,
    /// Whether it runs in a linked git worktree.
    pub worktree: bool,
    pub ports: Vec<u16>,
    pub urls: Vec<String>,
    pub assignment: Option<Link>,
    /// What the user chose, which comes before anything that can be worked out.
    #[serde(skip)]
    chosen: Option<(String, String)>,
    #[serde(skip)]
    checkout: Option<Checkout>,
}

impl Server {
    pub fn panes(&self) -> impl Iterator<Item = &Pane> {
        self.windows.iter().flat_map(|window| &window.panes)
    }

    /// Finds each pane's assignment. It only compares, so a caller may hold a lock on `missions`.
    pub fn link<'a>(&mut self, env: &Env, missions: &(impl Iterator<Item = &'a Mission> + Clone)) {
        for pane in self.windows.iter_mut().flat_map(|window| &mut window.panes) {
            pane.assignment = link::find(env, pane, missions.clone());
        }
    }
}

/// Finds out what each tracked session is running now.
pub fn scan(tmux: &Tmux, tracked: &[Tracked]) -> crate::Result<Vec<Server>> {
    if tracked.is_empty() {
        return Ok(Vec::new());
    }
    let ports = Ports::read()?;
    Ok(tracked.iter().map(|record| scan_one(tmux, &ports, record, tracked)).collect())
}

fn scan_one(tmux: &Tmux, all_ports: &Ports, record: &Tracked, all: &[Tracked]) -> Server {
    let pane = |at: (u32, u32), pid, command: &str, cwd: &Path| {
        let checkout = cwd.is_absolute().then(|| Checkout::containing(cwd)).flatten();
        let ports = all_ports.under(pid);
        Pane {
            index: at.1,
            command: command.to_owned(),
            cwd: cwd.to_owned(),
            branch: checkout.as_ref().and_then(Checkout::branch),
            worktree: checkout.as_ref().is_some_and(Checkout::is_linked_worktree),
            urls: ports.iter().map(|port| format!("http://localhost:{port}")).collect(),
            ports,
            assignment: None,
            chosen: record.chosen_for(at),
            checkout,
        }
    };
    let mut windows: Vec<Window> = Vec::new();
    if record.kind == Kind::Process {
        let found = record.pid.map(|pid| pane((0, 0), pid, &record.session, &record.cwd));
        // A pid that no longer listens may be another program's by now.
        let panes = found.filter(|pane| !pane.ports.is_empty()).map(|pane| vec![pane]);
        windows.extend(panes.map(|panes| Window { index: 0, name: record.session.clone(), panes }));
    } else {
        // `a b` is not the session of the record `a-b` if it has a record of its own.
        let is_own = |pane: &&tmux::Pane| {
            pane.session == record.session || !all.iter().any(|other| other.session == pane.session)
        };
        for found in tmux.panes_of(&record.session).filter(is_own) {
            let pane = pane((found.window, found.index), found.pid, &found.command, &found.cwd);
            match windows.last_mut().filter(|window| window.index == found.window) {
                Some(window) => window.panes.push(pane),
                None => windows.push(Window {
                    index: found.window,
                    name: found.window_name.clone(),
                    panes: vec![pane],
                }),
            }
        }
    }
    Server {
        name: record.session.clone(),
        kind: record.kind,
        registered: record.registered,
        last_refreshed: record.last_refreshed,
        scanned_at: time::now(),
        alive: !windows.is_empty(),
        windows,
    }
}
