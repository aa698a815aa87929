//! Keeping an agent's place: what it is told as it starts, works and is summarised, and what is
//! written down for it.

use std::time::Duration;

use syntaur_core::model::layout::{ASSIGNMENT, AssignmentDir, PLAN};
use syntaur_core::model::verdict::Verdict;
use syntaur_core::store::Store;
use syntaur_core::store::claims::{Binding, Standing};
use syntaur_core::store::sessions::Session;
use syntaur_core::sys::files::LockWait;
use syntaur_core::views::brief::{self, Brief, news};
use syntaur_core::{Result, ops};

use crate::automation::background::RecordChange;
use crate::context::CallContext;
use crate::effects::Message;
use crate::guards::{Judgement, content};
use crate::hosts::Reply;
use crate::isolate;

/// Hosts give SessionEnd little more than a second.
const LOCK_WAIT: LockWait = LockWait::UpTo(Duration::from_millis(400));
/// Claude Code replaces a reply of 10 KB with a preview.
const MAX_REPLY_BYTES: usize = 8000;
const MAX_BRIEFS: usize = 3;

pub fn store_of(context: &CallContext, dir: &AssignmentDir) -> Result<Store> {
    let mut store = Store::open(context.env, Some(&dir.mission.parent))?;
    store.lock_wait = LOCK_WAIT;
    Ok(store)
}

fn boundary_of(binding: &Binding) -> String {
    let of_claim = binding
        .assignment
        .as_ref()
        .map(|dir| brief::boundary(dir, Some(&binding.workspace), binding.record.as_ref()));
    format!("Syntaur: {}", binding.advice().or(of_claim.ok()).unwrap_or_default())
}

pub fn boundaries(context: &CallContext) -> String {
    context.bindings().iter().take(10).map(boundary_of).collect::<Vec<_>>().join("\n")
}

/// Gives the brief of each assignment that the session holds. Several share the room of one.
pub fn briefs(context: &CallContext) -> String {
    let own: Vec<_> = context.own_work().collect();
    if own.is_empty() || own.len() > MAX_BRIEFS {
        let hint =
            if own.is_empty() { "" } else { "\n`syntaur brief SLUG` says where each stands." };
        return boundaries(context) + hint;
    }
    let brief = |(dir, binding): &(&AssignmentDir, &Binding)| {
        let read = || Brief::of(&store_of(context, dir)?, dir, Some(context.origin.host));
        if let Some(session) = &context.session {
            // The brief holds the news so far, so this marks it as heard.
            news::take_unheard(session, dir);
        }
        match read() {
            Ok(brief) => {
                let boundary = binding.advice().unwrap_or_else(|| {
                    brief::boundary(dir, Some(&binding.workspace), binding.record.as_ref())
                });
                Brief { boundary, ..brief }.within(brief::MAX_BYTES / own.len() - 1)
            }
            Err(error) => format!("{}\nThere is no brief: {error}.", boundary_of(binding)),
        }
    };
    own.iter().map(brief).collect::<Vec<_>>().join("\n")
}

/// A subagent shares its parent's session, and must not take what is meant for the parent.
pub fn pass_on_news(context: &CallContext, reply: &mut Reply) {
    let Some(session) = context.session.as_ref().filter(|_| context.origin.subagent.is_none())
    else {
        return;
    };
    let fits = |reply: &Reply, item: &str| {
        reply.text.is_empty() || reply.text.len() + item.len() <= MAX_REPLY_BYTES
    };
    for (dir, _) in context.own_work() {
        let mut items = news::take_unheard(session, dir).into_iter().peekable();
        while let Some(item) = items.next_if(|item| fits(reply, item)) {
            reply.tell_model(&format!("Syntaur: {item}"));
        }
        let more = items.len();
        if more > 0 {
            reply.tell_model(&format!(
                "Syntaur: {more} more from the user, in {}. Read it.",
                dir.file(ASSIGNMENT).display()
            ));
        }
    }
    for item in session.collect_post() {
        // An item that does not fit is posted again, for the next call.
        if fits(reply, &item) || session.post(&item).is_err() {
            reply.tell_model(&item);
        }
    }
}

/// Moves the text of a reply that would not reach the model into the session's inbox.
pub fn keep_for_a_later_call(context: &CallContext, reply: &mut Reply) {
    if let Some(session) = &context.session
        && reply.verdict <= Verdict::Warn
        && !reply.text.is_empty()
    {
        let text = std::mem::take(&mut reply.text);
        let _ = isolate::attempt(context.state, "news", || session.post(&text));
    }
}

/// Tells the host's summariser what it must not lose.
pub fn what_to_keep(context: &CallContext) -> String {
    let names: Vec<_> = context.own_work().map(|(dir, _)| dir.to_string()).collect();
    if names.is_empty() {
        return String::new();
    }
    format!(
        "This session works on the Syntaur assignment {}. Its objective, criteria and plan come \
         back by themselves after this summary. Keep what is in no record yet: the step under way \
         and the very next one, decisions and their reasons, what was tried and failed, the files \
         changed, the latest test results, and anything that the user asked for. End by saying \
         that these are to be saved with `syntaur progress TEXT`.",
        names.join(", ")
    )
}

pub fn save_plan(context: &CallContext, text: &str, reply: &mut Reply) {
    let own: Vec<_> = context.own_work().collect();
    let cwd = context.resolve(&context.origin.cwd);
    let here: Vec<_> =
        own.iter().filter(|(_, binding)| cwd.starts_with(&binding.workspace)).collect();
    // A worktree may lie inside the main checkout, so only the innermost workspace counts.
    let innermost = here.iter().map(|(_, binding)| &binding.workspace).max();
    let here: Vec<_> =
        here.iter().filter(|(_, binding)| Some(&binding.workspace) == innermost).collect();
    let dir = match (&own[..], &here[..]) {
        _ if own.is_empty() || text.trim().is_empty() => return,
        ([(dir, _)], _) | (_, [(dir, _)]) => dir,
        _ => {
            return reply.tell_model(
                "Syntaur: you hold several assignments, so the plan was not saved. Pipe it to \
                 `syntaur plan - --assignment SLUG --status approved`.",
            );
        }
    };
    let message = Message { kind: Message::RECORD, text: text.to_owned(), dir: None };
    let judgement =
        Judgement { findings: content::check_message(context.state, context.policy(), &message) };
    if judgement.verdict() > Verdict::Warn {
        return reply.tell_model(&format!(
            "{}\nThe plan was not saved. Pipe it to `syntaur plan - --status approved` \
             without that.",
            judgement.message()
        ));
    }
    let save = || ops::records::save_approved_plan(&store_of(context, dir)?, dir, text);
    reply.tell_model(&match isolate::attempt(context.state, "plan", save) {
        Ok(()) => format!("Syntaur: the approved plan is saved in {}.", dir.file(PLAN).display()),
        Err(cause) => format!(
            "Syntaur: the plan was not saved: {cause}. Pipe it to \
             `syntaur plan - --status approved`."
        ),
    });
}

/// Notes the session's end in the progress of each assignment that it was working on. A session
/// that made no call under a claim leaves no entry.
pub fn note_departure(context: &CallContext, session: &Session) -> Result<()> {
    for (claim, standing) in session.claims() {
        if standing != Standing::Working {
            continue;
        }
        let host = context.origin.host.title();
        let Some(text) = brief::departure::note(session, host, &claim) else { continue };
        let dir = &claim.assignment;
        RecordChange::Progress(text).make(&store_of(context, dir)?, dir)?;
    }
    Ok(())
}
