//! Tracked tmux sessions. They are scanned when someone asks, never in the background.

use serde::{Deserialize, Serialize};
use serde_json::json;
use syntaur_core::store::servers::{self, Kind, Tmux, Tracked};
use syntaur_core::{ops, views};
use ts_rs::TS;

use super::common::Time;
use super::problems::Problem;
use crate::call::{Call, Outcome, Reply, created, ok};
use crate::failure::Failure;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Servers {
    sessions: Vec<Server>,
    tmux_available: bool,
    /// The other sessions that tmux is running.
    untracked: Vec<String>,
    problems: Vec<Problem>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Server {
    name: String,
    #[ts(as = "String")]
    kind: Kind,
    registered: Option<Time>,
    last_refreshed: Option<Time>,
    scanned_at: Time,
    alive: bool,
    windows: Vec<ServerWindow>,
}

#[derive(Serialize, TS)]
struct ServerWindow {
    index: u32,
    name: String,
    panes: Vec<Pane>,
}

#[derive(Serialize, TS)]
struct Pane {
    index: u32,
    command: String,
    cwd: String,
    branch: Option<String>,
    worktree: bool,
    ports: Vec<u16>,
    urls: Vec<String>,
    assignment: Option<PaneLink>,
}

#[derive(Serialize, TS)]
struct PaneLink {
    mission: String,
    slug: String,
    title: String,
}

impl From<views::servers::Server> for Server {
    fn from(found: views::servers::Server) -> Self {
        let link =
            |views::servers::Link { mission, slug, title }| PaneLink { mission, slug, title };
        let pane = |pane: views::servers::Pane| Pane {
            index: pane.index,
            command: pane.command,
            cwd: pane.cwd.display().to_string(),
            branch: pane.branch,
            worktree: pane.worktree,
            ports: pane.ports,
            urls: pane.urls,
            assignment: pane.assignment.map(link),
        };
        let window = |views::servers::Window { index, name, panes }| ServerWindow {
            index,
            name,
            panes: panes.into_iter().map(pane).collect(),
        };
        Self {
            name: found.name,
            kind: found.kind,
            registered: found.registered.map(Time),
            last_refreshed: found.last_refreshed.map(Time),
            scanned_at: Time(found.scanned_at),
            alive: found.alive,
            windows: found.windows.into_iter().map(window).collect(),
        }
    }
}

fn scan(call: &Call, tracked: &[Tracked]) -> Outcome<Servers> {
    let tmux = Tmux::read(call.env())?;
    let snapshot = call.snapshot()?;
    let linked = |mut server: views::servers::Server| {
        server.link(call.env(), &snapshot.entries().map(|entry| &entry.mission));
        server.into()
    };
    let is_untracked =
        |name: &&str| !tracked.iter().any(|record| tmux.session_for(&record.session) == Some(name));
    Ok(Servers {
        sessions: views::servers::scan(&tmux, tracked)?.into_iter().map(linked).collect(),
        tmux_available: tmux.is_installed,
        untracked: tmux.sessions().into_iter().filter(is_untracked).map(str::to_owned).collect(),
        problems: Problem::take_from(&call.store),
    })
}

fn named(call: &Call) -> Outcome<Tracked> {
    Ok(servers::find(&call.store, call.param("name").unwrap_or_default())?)
}

pub fn list(call: &Call) -> Reply {
    ok(&scan(call, &servers::list(&call.store)?)?)
}

pub fn show(call: &Call) -> Reply {
    ok(&scan(call, &[named(call)?])?.sessions.first())
}

/// `/servers/refresh` shares its route with the sessions, one of which may have that name.
pub fn refresh_all(call: &Call) -> Reply {
    if call.param("name") != Some("refresh") {
        return Err(Failure::missing("there is no such endpoint"));
    }
    ok(&scan(call, &ops::servers::refresh(&call.store, &servers::list(&call.store)?)?)?)
}

pub fn refresh(call: &Call) -> Reply {
    ok(&scan(call, &ops::servers::refresh(&call.store, &[named(call)?])?)?.sessions.first())
}

pub fn track(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        name: String,
    }
    let Body { name } = call.body()?;
    let record = ops::servers::track(&call.store, &Tmux::read(call.env())?, &name)?;
    created(&json!({"name": record.session}))
}

pub fn remove(call: &Call) -> Reply {
    let record = named(call)?;
    ops::servers::remove(&record)?;
    ok(&json!({"removed": record.session}))
}

pub fn link(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        mission: Option<String>,
        assignment: Option<String>,
    }
    let body: Option<Body> = call.body()?;
    let work = match body {
        Some(Body { mission, assignment: Some(slug) }) => {
            Some(call.store.assignment(&slug, mission.as_deref())?)
        }
        _ => None,
    };
    let pane = (call.number("window")?, call.number("pane")?);
    ops::servers::set_link(&call.store, &named(call)?, pane, work.as_ref())?;
    ok(&json!({"updated": true}))
}
