//! The snapshots of an assignment's workspace, and going back to one.

use serde::{Deserialize, Serialize};
use serde_json::json;
use syntaur_core::model::assignment::Assignment;
use syntaur_core::ops::snapshots::undo::{self, Undo};
use ts_rs::TS;

use super::common::{Seen, Time};
use crate::call::{Call, Reply, ok};
use crate::failure::Failure;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WorkSnapshot {
    number: u64,
    at: Time,
    cause: String,
    changed: String,
    head: Option<String>,
    left_out: Vec<String>,
}

/// The newest comes first.
pub fn list(call: &Call) -> Reply {
    let all = undo::list(&call.store, &call.assignment()?)?.into_iter().rev();
    let described = all.map(|snapshot| WorkSnapshot {
        number: snapshot.number,
        at: Time(snapshot.details.at),
        cause: snapshot.details.cause,
        changed: snapshot.details.changed,
        head: snapshot.details.head,
        left_out: snapshot.details.left_out,
    });
    ok(&described.collect::<Vec<_>>())
}

pub fn restore(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        force: bool,
        seen: Option<Seen>,
    }
    let Body { force, seen } = call.body()?;
    let (store, dir, number) = (&call.store, call.assignment()?, call.number("number")?);
    if let Some(seen) = seen {
        seen.shown().require_current(store, &Assignment::read(&dir)?)?;
    }
    let undo = Undo::plan(store, &dir, number, force).map_err(|error| {
        let would_force_do = Undo::plan(store, &dir, number, true).is_ok();
        if would_force_do { Failure::from(error).of_kind("disturbs") } else { error.into() }
    })?;
    ok(&json!({"restored": number, "kept": undo.run(store)?.number}))
}
