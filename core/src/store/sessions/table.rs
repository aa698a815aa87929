//! syntaur.db: a row for each session that held a claim or was tracked, in 0.1.0's schema 2.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Params, TransactionBehavior, params};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::format::secrets::redacted;
use crate::model::status::Status;
use crate::store::sessions::Liveness;
use crate::store::state::StateDir;
use crate::sys::files::{self, LockWait};
use crate::sys::time::{self, SignedDuration, Timestamp};

const FILE: &str = "syntaur.db";
const CLI_LOCK_WAIT: Duration = Duration::from_secs(5);
/// With no process to watch, silence is the only sign that a host was killed.
const ABANDONED_AFTER: SignedDuration = SignedDuration::from_hours(24);

const SCHEMA: &str = "
CREATE TABLE IF NOT EXISTS sessions (
  session_id TEXT PRIMARY KEY,
  mission_slug TEXT,
  assignment_slug TEXT,
  agent TEXT NOT NULL,
  started TEXT NOT NULL,
  ended TEXT,
  status TEXT NOT NULL DEFAULT 'active',
  path TEXT,
  description TEXT,
  created_at TEXT NOT NULL DEFAULT (datetime('now')),
  updated_at TEXT NOT NULL DEFAULT (datetime('now'))
);
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT);
CREATE INDEX IF NOT EXISTS idx_sessions_mission ON sessions(mission_slug);
CREATE INDEX IF NOT EXISTS idx_sessions_assignment ON sessions(mission_slug, assignment_slug);
CREATE INDEX IF NOT EXISTS idx_sessions_status ON sessions(status);
INSERT OR REPLACE INTO meta VALUES ('schema_version', '2');";

const SCHEMA_1_COLUMNS: &str = "session_id, mission_slug, assignment_slug, agent, started, ended, status, path, created_at, updated_at";

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub session_id: String,
    pub mission_slug: Option<String>,
    pub assignment_slug: Option<String>,
    pub agent: String,
    pub started: String,
    pub ended: Option<String>,
    pub status: String,
    pub path: Option<String>,
    pub description: Option<String>,
    #[serde(skip)]
    updated: Option<Timestamp>,
}

impl Row {
    pub fn is_active(&self) -> bool {
        self.status == "active"
    }

    pub fn liveness(&self, state: &StateDir) -> Liveness {
        if !self.is_active() {
            return Liveness::Ended;
        }
        state.session(&self.session_id).liveness(self.updated.unwrap_or_default())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Registration<'a> {
    pub session_id: &'a str,
    pub agent: Agent<'a>,
    pub mission: Option<&'a str>,
    pub assignment: Option<&'a str>,
    pub path: &'a Path,
    pub description: Option<&'a str>,
}

/// The name in a row.
#[derive(Clone, Copy, Debug)]
pub enum Agent<'a> {
    Named(&'a str),
    /// A row that exists keeps the name that it has.
    IfNew(&'a str),
}

/// How a row ends.
#[derive(Clone, Copy, Debug)]
pub enum Closing {
    Completed,
    Stopped,
}

pub struct Table {
    connection: Connection,
    path: PathBuf,
    state: StateDir,
}

impl Table {
    /// Creates the database if need be, and upgrades one of schema 1.
    pub fn open(state: &StateDir, lock_wait: LockWait) -> Result<Self> {
        let path = state.root().join(FILE);
        let wait = if let LockWait::UpTo(limit) = lock_wait { limit } else { CLI_LOCK_WAIT };
        let open = || {
            let mut connection = Connection::open(&path)?;
            connection.busy_timeout(wait)?;
            connection.pragma_update(None, "synchronous", "NORMAL")?;
            let version = schema_version(&connection)?;
            if matches!(version.as_deref(), None | Some("1")) {
                upgrade(&mut connection)?;
            } else if version.as_deref() == Some("2") {
                // A file whose table is damaged still opens.
                connection.prepare("SELECT * FROM sessions")?.exists([])?;
            }
            Ok((connection, version))
        };
        // SQLite does not wait for others while it turns a new file into a WAL database.
        let _creating = files::Lock::acquire(state.root(), LockWait::UpTo(wait))?;
        match open().map_err(|source| error_in(&path, source))? {
            (_, Some(version)) if version != "1" && version != "2" => Err(Error::refused(
                format!("{} has schema {version}, and this release knows only 2", path.display()),
                "use the release of Syntaur that wrote it, or move the file away",
            )),
            (connection, _) => Ok(Self { connection, path, state: state.clone() }),
        }
    }

    pub fn open_existing(state: &StateDir, lock_wait: LockWait) -> Result<Option<Self>> {
        state.root().join(FILE).exists().then(|| Self::open(state, lock_wait)).transpose()
    }

    /// Adds the row, or makes it active again with what is newly known.
    pub fn register(&self, row: &Registration) -> Result<()> {
        let (started, path) = (format!("{:.3}", Timestamp::now()), row.path.to_string_lossy());
        let (Agent::Named(agent) | Agent::IfNew(agent)) = row.agent;
        let renames = matches!(row.agent, Agent::Named(_));
        let [agent, description] = [Some(agent), row.description].map(|it| it.map(redacted));
        self.execute(
            "INSERT INTO sessions
               (session_id, agent, mission_slug, assignment_slug, path, description, started)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT (session_id) DO UPDATE SET
               agent = iif(?8, ?2, agent), path = ?5, description = coalesce(?6, description),
               assignment_slug = iif(?3 IS NULL OR ?3 IS mission_slug, coalesce(?4, assignment_slug), ?4),
               mission_slug = coalesce(?3, mission_slug),
               status = 'active', ended = NULL, updated_at = datetime('now')",
            params![row.session_id, agent, row.mission, row.assignment, path, description, started, renames],
        )
    }

    /// Closes the session's row, if it has an active one.
    pub fn close(&self, session_id: &str, closing: Closing) -> Result<()> {
        let status = match closing {
            Closing::Completed => "completed",
            Closing::Stopped => "stopped",
        };
        self.execute(
            "UPDATE sessions SET status = ?2, ended = datetime('now'), updated_at = datetime('now')
             WHERE session_id = ?1 AND status = 'active'",
            [session_id, status],
        )
    }

    pub fn revive(&self, session_id: &str) -> Result<()> {
        self.execute(
            "UPDATE sessions SET status = 'active', ended = NULL, updated_at = datetime('now')
             WHERE session_id = ?1 AND status = 'stopped'",
            [session_id],
        )
    }

    /// Stops the rows of hosts that were killed, and so never said goodbye.
    pub fn stop_abandoned(&self) -> Result<()> {
        self.stop_abandoned_among(self.active()?)
    }

    /// Looks at a sample of the rows, so that its cost does not grow with them.
    pub fn stop_some_abandoned(&self) -> Result<()> {
        let sample =
            "SELECT rowid FROM sessions WHERE status = 'active' ORDER BY random() LIMIT 16";
        self.stop_abandoned_among(self.select(&format!("WHERE rowid IN ({sample})"))?)
    }

    fn stop_abandoned_among(&self, rows: Vec<Row>) -> Result<()> {
        for row in rows {
            let session = self.state.session(&row.session_id);
            let is_silent = || {
                session
                    .last_call()
                    .max(row.updated)
                    .is_none_or(|at| time::since(at) > ABANDONED_AFTER)
            };
            let has_ended = session.presence().and_then(|presence| presence.has_ended());
            if has_ended.unwrap_or_else(is_silent) {
                self.close(&row.session_id, Closing::Stopped)?;
            }
        }
        Ok(())
    }

    pub fn active(&self) -> Result<Vec<Row>> {
        self.select("WHERE status = 'active'")
    }

    /// Lists every row, newest first.
    pub fn all(&self) -> Result<Vec<Row>> {
        self.select("ORDER BY started DESC")
    }

    fn select(&self, clause: &str) -> Result<Vec<Row>> {
        let read = |row: &rusqlite::Row| {
            let time = |column| {
                Ok::<_, rusqlite::Error>(
                    row.get::<_, Option<String>>(column)?.as_deref().and_then(time::parse),
                )
            };
            Ok(Row {
                session_id: row.get("session_id")?,
                mission_slug: row.get("mission_slug")?,
                assignment_slug: row.get("assignment_slug")?,
                agent: row.get("agent")?,
                started: row.get("started")?,
                ended: time("ended")?.map(|ended| ended.to_string()),
                status: row.get("status")?,
                path: row.get("path")?,
                description: row.get("description")?,
                updated: time("updated_at")?,
            })
        };
        let rows = self.connection.prepare(&format!("SELECT * FROM sessions {clause}"));
        rows.and_then(|mut rows| rows.query_map([], read)?.collect()).map_err(|e| self.error(e))
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        self.connection.execute(sql, values).map(drop).map_err(|source| self.error(source))
    }

    fn error(&self, source: rusqlite::Error) -> Error {
        error_in(&self.path, source)
    }
}

fn error_in(path: &Path, source: rusqlite::Error) -> Error {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
    let is_damaged = matches!(source.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase));
    let error = Error::Database { path: path.to_owned(), source };
    let hint = "move the file away, and a new one is made; it holds only the list of sessions";
    if is_damaged { Error::refused(error.to_string(), hint) } else { error }
}

fn schema_version(connection: &Connection) -> rusqlite::Result<Option<String>> {
    if !connection.table_exists(None, "meta")? {
        return Ok(None);
    }
    let sql = "SELECT value FROM meta WHERE key = 'schema_version'";
    connection.query_row(sql, [], |row| row.get(0)).optional()
}

/// Schema 1 had no `description` and required both slugs, which only a new table can undo.
fn upgrade(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.pragma_update(None, "journal_mode", "WAL")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if transaction.table_exists(None, "sessions")?
        && !transaction.column_exists(None, "sessions", "description")?
    {
        transaction.execute_batch(&format!(
            "ALTER TABLE sessions RENAME TO sessions_1; {SCHEMA}
             INSERT INTO sessions ({SCHEMA_1_COLUMNS}) SELECT {SCHEMA_1_COLUMNS} FROM sessions_1;
             DROP TABLE sessions_1;"
        ))?;
    }
    // After an upgrade this makes the indexes, whose names the old table was holding.
    transaction.execute_batch(SCHEMA)?;
    transaction.commit()
}

impl Closing {
    pub fn for_work_that_is(status: &Status) -> Self {
        if *status == Status::Completed { Self::Completed } else { Self::Stopped }
    }
}
