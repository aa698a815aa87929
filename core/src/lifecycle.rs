//! The state machine, and who an assignment is assigned to.

use crate::assignment::{Assignment, AssignmentFile};
use crate::claims::{self, Hold};
use crate::config::Config;
use crate::document::markdown;
use crate::env::Env;
use crate::error::{Error, Result};
use crate::files::Batch;
use crate::layout::AssignmentDir;
use crate::names::same_word;
use crate::notify::{self, Kind};
use crate::records::{criteria, progress};
use crate::sessions::table::Closing;
use crate::status::Status;
use crate::store::Store;
use crate::{checks, dependencies};

/// Opens the note under Progress that gives the reason.
pub const SENT_BACK: &str = "Sent back from review.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Start,
    Block,
    Unblock,
    Review,
    Complete,
    Fail,
    Reopen,
}

impl Verb {
    pub const ALL: [Self; 7] = [
        Self::Start,
        Self::Unblock,
        Self::Review,
        Self::Complete,
        Self::Block,
        Self::Fail,
        Self::Reopen,
    ];

    pub fn name(self) -> &'static str {
        self.rule().0
    }

    /// The whole state machine: each command, the states that allow it, and where it leads.
    fn rule(self) -> (&'static str, &'static [Status], Status) {
        use Status::{Blocked, Completed, Failed, InProgress, Pending, Review};
        match self {
            Self::Start => ("start", &[Pending, Review], InProgress),
            Self::Block => ("block", &[Pending, InProgress], Blocked),
            Self::Unblock => ("unblock", &[Blocked], InProgress),
            Self::Review => ("review", &[InProgress], Review),
            Self::Complete => ("complete", &[InProgress, Review], Completed),
            Self::Fail => ("fail", &[InProgress, Review], Failed),
            Self::Reopen => ("reopen", &[Completed, Failed], InProgress),
        }
    }

    /// Where it leads from `from`. Out of a custom state, config.md's transitions decide.
    pub(crate) fn target(self, config: &Config, from: &Status) -> Option<Status> {
        let (name, sources, to) = self.rule();
        let Status::Custom(id) = from else { return sources.contains(from).then_some(to) };
        let mut rules = config.custom_transitions.iter();
        rules
            .find(|rule| rule.command == name && same_word(id, rule.from.id()))
            .map(|rule| rule.to.clone())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Transition<'a> {
    pub verb: Verb,
    /// Why it is blocked. With any other command, a note under Progress.
    pub reason: Option<&'a str>,
    /// The assignee, if there is none yet.
    pub agent: Option<&'a str>,
    /// Complete despite unticked criteria, skip the `before-complete` checks, or leave a custom state that has no way out.
    pub force: bool,
}

#[derive(Debug)]
pub struct Moved {
    pub from: Status,
    pub to: Status,
}

pub fn transition(
    env: &Env,
    store: &Store,
    dir: &AssignmentDir,
    request: &Transition,
) -> Result<Moved> {
    if matches!(request.verb, Verb::Review | Verb::Complete) {
        checks::run(store, dir, request, || {
            destination(store, &mut AssignmentFile::read(dir)?, request).map(drop)
        })?;
    }
    let moved = apply(env, store, dir, request)?;
    let kind = match moved.to {
        Status::Blocked => Kind::Blocked,
        Status::Failed => Kind::Failed,
        Status::Review => Kind::Review,
        _ => return Ok(moved),
    };
    notify::announce(store, dir, kind, request.reason.unwrap_or_default());
    Ok(moved)
}

fn apply(env: &Env, store: &Store, dir: &AssignmentDir, request: &Transition) -> Result<Moved> {
    store.change(&dir.mission, || {
        let mut file = AssignmentFile::read(dir)?;
        let work = file.before.clone();
        let to = destination(store, &mut file, request)?;
        file.set_status(&to)?;
        note_reason(&mut file, request, &to)?;
        if work.assignee.is_none() {
            file.document.set_text("assignee", request.agent)?;
        }
        let mut batch = Batch::default();
        file.stage(store, &mut batch)?;
        let is_taken_up = request.agent.is_some() || work.status == Status::Pending;
        if request.verb == Verb::Start && is_taken_up {
            claims::stage_restart(&store.state, dir, &mut batch)?;
        }
        // A claim that lapsed through a hand edit must not come back with `reopen`.
        if to.is_finished() || work.status.is_finished() {
            let closing =
                if to == Status::Completed { Closing::Completed } else { Closing::Stopped };
            claims::end(env, store, dir, &work.workspace, closing, batch)?;
        } else {
            batch.commit()?;
        }
        Ok(Moved { from: work.status, to })
    })
}

/// Where the command leads, if it is allowed. What `--force` overrides is noted under Progress.
fn destination(store: &Store, file: &mut AssignmentFile, request: &Transition) -> Result<Status> {
    let (work, verb) = (&file.before, request.verb);
    let to = match verb.target(&store.config, &work.status) {
        Some(to) => to,
        None if request.force && matches!(work.status, Status::Custom(_)) => {
            let note = format!("Moved out of the state `{}` with --force.", work.status);
            progress::add(&mut file.document, &note)?;
            verb.rule().2
        }
        None => return Err(not_allowed(store, work, verb)),
    };
    if to == Status::InProgress
        && verb == Verb::Unblock
        && !dependencies::unmet_on_disk(work).is_empty()
    {
        return Ok(Status::Pending);
    }
    if to == Status::InProgress {
        dependencies::require_met(store, work, verb.name())?;
    }
    if let Some(doubt) = file.document.doubt().filter(|_| to == Status::Completed) {
        if !request.force {
            return Err(Error::refused(
                format!(
                    "cannot complete `{}`, since its criteria are in doubt: {doubt}",
                    work.dir.slug
                ),
                "correct that line, then run the command again",
            ));
        }
        progress::add(&mut file.document, "Completed with --force, with its criteria in doubt.")?;
    }
    if to == Status::Completed && work.status == Status::InProgress {
        let all = criteria::list(file.document.body());
        let open = all.iter().filter(|criterion| !criterion.done);
        let first = open.clone().next().map_or(1, |open| open.number);
        let open: Vec<_> = open.map(|open| format!("{}. {}", open.number, open.text)).collect();
        if !open.is_empty() && !request.force {
            return Err(Error::refused(
                format!(
                    "cannot complete `{}`: these criteria are unticked:\n  {}",
                    work.dir.slug,
                    open.join("\n  ")
                ),
                format!(
                    "tick each that holds, as in `syntaur criteria tick {first} {}`, or let a person \
                     judge: `syntaur review {}`",
                    work.dir.as_flags(),
                    work.dir.as_args()
                ),
            ));
        } else if !open.is_empty() {
            let open = markdown::one_line(&open.join("; "));
            progress::add(
                &mut file.document,
                &format!("Completed with --force. Unticked: {open}"),
            )?;
        }
    }
    Ok(to)
}

fn not_allowed(store: &Store, work: &Assignment, verb: Verb) -> Error {
    let allowed =
        Verb::ALL.into_iter().filter(|other| other.target(&store.config, &work.status).is_some());
    let allowed: Vec<_> = allowed.map(|other| format!("`{}`", other.name())).collect();
    let holder = Hold::of(store, work).holder().map(|holder| format!(", held by {holder}"));
    let (slug, status) = (&work.dir.slug, &work.status);
    Error::refused(
        format!(
            "cannot {} `{slug}`: its status is {status}{}",
            verb.name(),
            holder.unwrap_or_default()
        ),
        if allowed.is_empty() {
            format!("config.md has no transition out of {status}; --force moves it anyway")
        } else {
            format!("from {status}, the commands are {}", allowed.join(", "))
        },
    )
}

fn note_reason(file: &mut AssignmentFile, request: &Transition, to: &Status) -> Result<()> {
    let reason = request.reason.filter(|reason| !reason.trim().is_empty());
    if *to == Status::Blocked {
        let hint =
            "say what stands in the way with --reason TEXT; for a question, use `syntaur ask`";
        let reason = reason.ok_or_else(|| Error::refused("blocking needs a reason", hint))?;
        return file.document.set_text("blockedReason", Some(reason));
    }
    if file.before.status == Status::Blocked {
        file.document.set_text("blockedReason", None)?;
    }
    let Some(reason) = reason else { return Ok(()) };
    let lead = match (&file.before.status, to) {
        (Status::Review, Status::InProgress) => SENT_BACK.to_owned(),
        (from, to) => format!("Moved from {from} to {to}."),
    };
    progress::add(&mut file.document, &format!("{lead}\n{reason}"))
}

/// Sets the assignee. Running work is taken from its holder only by force.
pub fn assign(
    env: &Env,
    store: &Store,
    dir: &AssignmentDir,
    agent: &str,
    force: bool,
) -> Result<()> {
    store.change(&dir.mission, || {
        let mut file = AssignmentFile::read(dir)?;
        if file.before.assignee.as_deref() == Some(agent) {
            return Ok(());
        }
        let hold = Hold::of(store, &file.before);
        if let Some(holder) = hold.holder() {
            if !force {
                return Err(Error::refused(
                    format!("cannot assign `{}`: it is held by {holder}", dir.slug),
                    format!(
                        "if that agent is gone, run `syntaur release {}` first, or add --force",
                        dir.as_args()
                    ),
                ));
            }
            progress::add(
                &mut file.document,
                &format!("Reassigned from {holder} to {agent} with --force."),
            )?;
        }
        file.document.set_text("assignee", Some(agent))?;
        if hold.claim().is_none() {
            return file.save(store);
        }
        let mut batch = Batch::default();
        file.stage(store, &mut batch)?;
        claims::end(env, store, dir, &file.before.workspace, Closing::Stopped, batch)
    })
}
