//! What Syntaur keeps about a worktree. It lies in the worktree's git folder, and goes with it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Advice, Error, Result};
use crate::format::names;
use crate::model::layout::AssignmentDir;
use crate::store::Store;
use crate::store::state::FORMAT_VERSION;
use crate::sys::files;
use crate::sys::files::{Batch, Lock};
use crate::sys::git::Checkout;
use crate::sys::time::Timestamp;

pub const PORT_VARIABLE: &str = "SYNTAUR_PORT";
const REPOSITORY_VARIABLE: &str = "SYNTAUR_REPOSITORY";
/// These lie below the ports that systems hand out by themselves.
const PORTS: std::ops::Range<u16> = 20_000..32_760;
/// A project may also use the ports just above its own.
const PORTS_EACH: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorktreeRecord {
    pub version: u32,
    #[serde(flatten)]
    pub assignment: AssignmentDir,
    pub port: u16,
    /// Whether it has its included files, its submodules and its setup.
    pub is_ready: bool,
    /// The ignored files and folders that the project's own commands made, each with the time.
    #[serde(default)]
    pub products: BTreeMap<String, Timestamp>,
}

fn path(checkout: &Checkout) -> PathBuf {
    checkout.notes_dir().join("work.json")
}

impl WorktreeRecord {
    pub fn of(checkout: &Checkout) -> Option<Self> {
        files::read_json(&path(checkout)).ok()
    }

    /// Gives the worktree a record, with a port that no other worktree has.
    pub(crate) fn create(
        store: &Store,
        checkout: &Checkout,
        work: &AssignmentDir,
        is_ready: bool,
    ) -> Result<Self> {
        let folder = store.state.path("ports");
        files::create_dirs(store.root())?;
        store.state.ensure(&folder)?;
        let _lock = Lock::acquire(&folder, store.lock_wait)?;
        let note_of = |port: u16| folder.join(port.to_string());
        let is_free = |port: &u16| {
            let holder =
                files::read(&note_of(*port)).ok().and_then(|top| Checkout::at(top.as_ref()));
            let is_bound = || {
                TcpListener::bind((Ipv4Addr::LOCALHOST, *port))
                    .is_err_and(|it| it.kind() == std::io::ErrorKind::AddrInUse)
            };
            holder.and_then(|it| Self::of(&it)).is_none_or(|it| it.port != *port) && !is_bound()
        };
        let port = ports_in_order_for(&checkout.top).find(is_free).ok_or_else(|| {
            Error::refused(
                "every port for a worktree is taken",
                Advice::terminal("run `syntaur prune`"),
            )
        })?;
        let mut batch = Batch::default();
        batch.generated(&note_of(port), &checkout.top.to_string_lossy())?;
        batch.commit()?;
        let (assignment, products) = (work.clone(), BTreeMap::new());
        let record = Self { version: FORMAT_VERSION, assignment, port, is_ready, products };
        record.save(checkout).map(|()| record)
    }

    pub(crate) fn save(&self, checkout: &Checkout) -> Result<()> {
        files::create_dirs(&checkout.notes_dir())?;
        let mut batch = Batch::default();
        batch.json(&path(checkout), self)?;
        batch.commit()
    }
}

/// Starts at a place that follows from the path, so a worktree that is made again keeps its port.
fn ports_in_order_for(worktree: &Path) -> impl Iterator<Item = u16> {
    let all = PORTS.step_by(PORTS_EACH);
    let hash = names::fingerprint(worktree.as_os_str().as_encoded_bytes());
    let start = usize::from_str_radix(&hash[..6], 16).unwrap_or(0) % all.len();
    all.clone().cycle().skip(start).take(all.len())
}

/// Gives the port of the worktree at `workspace`, if that is one.
pub fn port_of(workspace: &Path) -> Option<u16> {
    Some(WorktreeRecord::of(&Checkout::at(workspace)?)?.port)
}

/// Gives the variables for a program that works in `workspace`.
pub fn variables(workspace: &Path) -> Vec<(&'static str, OsString)> {
    let port = port_of(workspace).map(|port| (PORT_VARIABLE, port.to_string().into()));
    let repository =
        Checkout::containing(workspace).map(|it| (REPOSITORY_VARIABLE, it.repository().into()));
    port.into_iter().chain(repository).collect()
}
