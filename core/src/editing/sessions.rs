//! Correcting the rows of syntaur.db by hand.

use rusqlite::ToSql;

use crate::error::{Error, Result};
use crate::sessions::table::Table;
use crate::store::Store;

/// Returns whether there is such a session.
pub fn set_status(store: &Store, id: &str, status: &str) -> Result<bool> {
    if !["active", "completed", "stopped"].contains(&status) {
        let hint = "give `active`, `completed` or `stopped`";
        return Err(Error::refused(format!("`{status}` is not a session's status"), hint));
    }
    let sql = "UPDATE sessions SET status = ?2, updated_at = datetime('now'),
                 ended = iif(?2 = 'active', NULL, datetime('now'))
               WHERE session_id = ?1";
    Ok(execute(store, sql, &[&id, &status])? > 0)
}

/// Removes rows, and returns how many. Claims and journals stay.
pub fn forget(store: &Store, ids: &[String]) -> Result<usize> {
    let sql = "DELETE FROM sessions WHERE session_id IN (SELECT value FROM json_each(?1))";
    execute(store, sql, &[&serde_json::Value::from(ids).to_string()])
}

fn execute(store: &Store, sql: &str, values: &[&dyn ToSql]) -> Result<usize> {
    let table = Table::open_existing(&store.state, store.patience)?;
    table.map_or(Ok(0), |table| table.change(sql, values))
}
