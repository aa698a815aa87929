//! The `budget` setting, and the counting of tokens that `syntaur usage` reports.

use syntaur_core::model::event::{Event, Kind};
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::policy::automation::Budget;
use syntaur_core::store::claims::{Binding, Claim};
use syntaur_core::store::sessions::Session;
use syntaur_core::store::usage;

use crate::context::CallContext;
use crate::hosts::Reply;
use crate::isolate;

const DEFAULT_WARN_PERCENT: u64 = 80;

/// Counts the session's tokens, and tells of a budget that is nearly or wholly spent. With no limit
/// set, the transcript is read only when the agent stops.
pub fn check(context: &CallContext, has_stopped: bool, reply: &mut Reply) {
    let policy = context.policy();
    let lowest = |get: fn(&Budget) -> Option<u64>| {
        [&*policy.user, &policy.project]
            .into_iter()
            .filter_map(|layer| get(&layer.settings.budget))
            .min()
    };
    let per_session = lowest(|budget| Some(budget.session?.0));
    let per_assignment = lowest(|budget| Some(budget.assignment?.0));
    let Some(session) = &context.session else { return };
    // Only a Codex subagent's own events name its transcript, and it may be closed without a stop.
    let is_new_subagent = || {
        let transcript =
            context.origin.transcript.as_ref().filter(|_| context.origin.subagent.is_some());
        transcript.is_some_and(|path| session.mark_once(&["usage", &path.to_string_lossy()]))
    };
    if !(has_stopped || per_session.or(per_assignment).is_some() || is_new_subagent()) {
        return;
    }
    let update =
        || usage::update(session, context.origin.host, context.origin.transcript.as_deref());
    let Ok(used) = isolate::attempt(context.state, "usage", update) else { return };

    let percent = lowest(|budget| Some(budget.warn_at?.0)).unwrap_or(DEFAULT_WARN_PERCENT);
    let mut compare = |subject: &str, dir: Option<&AssignmentDir>, used: u64, limit: u64| {
        let stage = match used {
            _ if used >= limit => "over",
            _ if u128::from(used) * 100 >= u128::from(limit) * u128::from(percent) => "near",
            _ => return,
        };
        let fact = format!("{subject} has used {used} tokens of its budget of {limit}");
        let is_first_for =
            |listener| session.mark_once(&["budget", listener, subject, stage, &limit.to_string()]);
        if is_first_for("user") {
            reply.tell_user(&format!("Syntaur: {fact}."));
            if stage == "over" {
                let title = format!("{subject} is over its budget");
                super::announce(context, Event::new(Kind::Budget, &title, &fact, dir));
            }
        }
        let agent = if context.origin.subagent.is_some() { "subagent" } else { "model" };
        // Telling the agent at the end of a turn would cost another turn.
        if !has_stopped && is_first_for(agent) {
            let advice = if stage == "over" {
                "Record where you are, and ask the user whether to go on."
            } else {
                "Finish the step that you are on, and record where you are."
            };
            reply.tell_model(&format!("Syntaur (budget/{stage}): {fact}. {advice}"));
        }
    };
    if let Some(limit) = per_session {
        let dir = context.own_work().next().map(|(dir, _)| dir);
        compare("this session", dir, used.tokens.total(), limit);
    }
    let Some(limit) = per_assignment else { return };
    for (dir, binding) in context.own_work() {
        let name = dir.to_string();
        let by_this_session = used.assignments.get(&name).copied().map_or(0, usage::Tokens::total);
        let by_others = spent_by_others(context, session, binding, &name);
        compare(&name, Some(dir), by_others.saturating_add(by_this_session), limit);
    }
}

/// Adds up the tokens that the claim's other sessions have spent on `assignment`.
fn spent_by_others(
    context: &CallContext,
    session: &Session,
    binding: &Binding,
    assignment: &str,
) -> u64 {
    let others = binding.record.iter().flat_map(Claim::sessions).filter(|id| *id != session.id());
    let spent = others.map(|id| usage::spent_on(&context.state.session(id), assignment).total());
    spent.fold(0, u64::saturating_add)
}
