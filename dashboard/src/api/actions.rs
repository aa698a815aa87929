//! What the user does to an assignment. Each is the function that the CLI calls.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::layout::{DECISIONS, HANDOFF};
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::model::records::logs::{Decision, Handoff};
use syntaur_core::model::status::Status;
use syntaur_core::ops;
use syntaur_core::ops::fields::{self, Edit};
use syntaur_core::ops::lifecycle::{self, Transition};
use syntaur_core::ops::records::Pick;
use ts_rs::TS;

use super::assignment::detail;
use super::cards::PUT_BACK;
use super::common::{Seen, given, priority};
use super::documents::record_name;
use crate::call::{Call, Outcome, Reply, created, ok};
use crate::failure::Failure;

#[derive(Deserialize)]
struct Request {
    reason: Option<String>,
    #[serde(default)]
    force: bool,
    /// The status that the user saw.
    from: Option<String>,
    seen: Option<Seen>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Moved {
    from_status: String,
    to_status: String,
    /// What the move passed over, such as uncommitted changes.
    warnings: Vec<String>,
}

pub fn transition(call: &Call) -> Reply {
    let command = call.param("command").unwrap_or_default();
    if command == PUT_BACK {
        lifecycle::put_back(&call.store, &call.assignment()?)?;
        let (from, to) = (Status::InProgress, Status::Pending);
        return report(call, &lifecycle::Moved { from, to, remarks: Vec::new() });
    }
    let verb = Verb::ALL.into_iter().find(|verb| verb.name() == command).ok_or_else(|| {
        let known = Verb::ALL.map(Verb::name).join(", ");
        Failure::bad_request(format!("`{command}` is not a command; these are: {known}"))
    })?;
    apply(call, verb, &call.body()?)
}

fn apply(call: &Call, verb: Verb, request: &Request) -> Reply {
    let dir = call.assignment()?;
    let (reason, seen) = (request.reason.as_deref(), request.from.as_deref().map(Status::parse));
    // Work that is started here is the user's own. With no assignee it would count as abandoned.
    let is_new = verb == Verb::Start && Assignment::read_status(&dir)? == Status::Pending;
    let transition = Transition {
        reason,
        agent: is_new.then_some(&call.store.actor().name),
        force: request.force,
        seen: seen.as_ref(),
        shown: request.seen.as_ref().map(Seen::shown),
        ..Transition::of(verb)
    };
    report(call, &lifecycle::transition(&call.store, &dir, &transition)?)
}

fn report(call: &Call, lifecycle::Moved { from, to, remarks }: &lifecycle::Moved) -> Reply {
    let warnings = call.store.take_warnings();
    let remarks = remarks.iter().map(ToString::to_string);
    let moved = Moved {
        from_status: from.to_string(),
        to_status: to.to_string(),
        warnings: remarks.chain(warnings.iter().map(ToString::to_string)).collect(),
    };
    ok(&json!({"assignment": detail(call)?, "transition": moved}))
}

fn with_detail(call: &Call) -> Outcome<Value> {
    Ok(json!({"assignment": detail(call)?}))
}

/// The index in the path counts from 0.
pub fn tick(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        checked: bool,
        text: Option<String>,
    }
    let Body { checked, text } = call.body()?;
    let index: usize = call.number("index")?;
    let number = index.saturating_add(1).to_string();
    let pick = Pick { key: number.as_str(), seen: text.as_deref() };
    ops::records::tick(&call.store, &call.assignment()?, &[pick], checked)?;
    ok(&with_detail(call)?)
}

pub fn answer(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        answer: String,
        question: Option<String>,
    }
    let Body { answer, question } = call.body()?;
    let number = call.number("number")?;
    let pick = Pick { key: Some(number), seen: question.as_deref() };
    ops::records::answer(&call.store, &call.assignment()?, pick, &answer)?;
    ok(&with_detail(call)?)
}

pub fn add_entry(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        body: String,
        title: Option<String>,
    }
    let Body { body, title } = call.body()?;
    let dir = call.assignment()?;
    let name = record_name(call, &[HANDOFF, DECISIONS])?;
    let title = given(title.as_ref());
    if name == HANDOFF {
        let handoff =
            Handoff { to: "next agent", reason: title, summary: &body, ..Handoff::default() };
        ops::records::hand_off(&call.store, &dir, None, &handoff)?;
    } else {
        let title = title.or_else(|| body.trim().lines().next()).unwrap_or_default();
        let decision =
            Decision { title, status: "accepted", decision: &body, ..Decision::default() };
        ops::records::decide(&call.store, &dir, &decision)?;
    }
    created(&with_detail(call)?)
}

pub fn set_priority(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        priority: String,
    }
    let priority = Some(priority(&call.body::<Body>()?.priority)?);
    fields::edit(&call.store, &call.assignment()?, &Edit { priority, ..Edit::default() })?;
    ok(&with_detail(call)?)
}

pub fn release(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        seen: Option<Seen>,
    }
    let Body { seen } = call.body()?;
    let shown = seen.as_ref().map(Seen::shown);
    ops::claims::release_as_shown(&call.store, &call.assignment()?, shown)?;
    ok(&with_detail(call)?)
}

pub fn restore(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        dismiss: bool,
    }
    let Body { dismiss } = call.body()?;
    ops::records::settle_dropped(&call.store, &call.assignment()?, dismiss)?;
    ok(&with_detail(call)?)
}

/// Reserves the work for the next session in a folder, as `syntaur grab` in a terminal does.
pub fn take_over(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Body {
        workspace: PathBuf,
        #[serde(default)]
        force: bool,
        seen: Option<Seen>,
    }
    let Body { workspace, force, seen } = call.body()?;
    if !workspace.is_absolute() && !workspace.starts_with("~") {
        return Err(Failure::bad_request("give the folder's full path"));
    }
    let shown = seen.as_ref().map(Seen::shown);
    ops::claims::take_over(&call.store, &call.assignment()?, &workspace, force, shown)?;
    ok(&with_detail(call)?)
}
