//! The `budget` setting, and the counting of tokens that `syntaur usage` reports.

use syntaur_core::model::event::{Event, Kind};
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::policy::automation::{Budget, Limit};
use syntaur_core::store::claims::Claim;
use syntaur_core::store::sessions::Session;
use syntaur_core::store::usage::{self, Message, Prices, Spend, Stage};

use crate::context::CallContext;
use crate::hosts::Reply;
use crate::isolate;

const DEFAULT_WARN_PERCENT: u64 = 80;

/// Counts a message of a host that reports each one.
pub fn count(context: &CallContext, message: &Message) {
    if let Some(session) = &context.session {
        let record = || usage::record(session, context.origin.host, message);
        let _ = isolate::attempt(context.state, "usage", record);
    }
}

/// Counts the session's tokens, and tells of a budget that is nearly or wholly spent. With no limit
/// set, the transcript is read only when the agent stops.
pub fn check(context: &CallContext, has_stopped: bool, reply: &mut Reply) {
    let (policy, origin) = (context.policy(), context.origin);
    let budgets = [policy.user.settings.budget, policy.project.settings.budget];
    let limits = |get: fn(&Budget) -> Option<Limit>| Limit::lowest(budgets.each_ref().map(get));
    let (per_session, per_assignment) = (limits(|it| it.session), limits(|it| it.assignment));
    let has_limits = !(per_session.is_empty() && per_assignment.is_empty());
    let Some(session) = &context.session else { return };
    // Only a Codex subagent's own events name its transcript, and it may be closed without a stop.
    let is_new_subagent = || {
        let transcript = origin.transcript.as_ref().filter(|_| origin.subagent.is_some());
        transcript.is_some_and(|path| session.mark_once(&["usage", &path.to_string_lossy()]))
    };
    if !(has_stopped || has_limits || is_new_subagent()) {
        return;
    }
    let update = || match origin.transcript.as_deref() {
        Some(transcript) if !has_stopped => {
            usage::update_at_call(session, origin.host, transcript, origin.subagent.as_deref())
        }
        transcript => usage::update(session, origin.host, transcript),
    };
    let Ok(used) = isolate::attempt(context.state, "usage", update) else { return };

    let prices = Prices::of_user(&policy.user);
    let warn_at = budgets.iter().filter_map(|budget| Some(budget.warn_at?.0)).min();
    let percent = warn_at.unwrap_or(DEFAULT_WARN_PERCENT);
    let mut warner = Warner { context, session, has_stopped, percent, reply };
    for limit in per_session {
        let dir = context.own_work().next().map(|(dir, _)| dir);
        warner.compare("this session", dir, &used.spend(&prices), limit);
    }
    if per_assignment.is_empty() {
        return;
    }
    for (dir, binding) in context.own_work() {
        let name = dir.to_string();
        let mut spend = used.spend_on(&name, &prices);
        let holders = binding.record.iter().flat_map(Claim::sessions);
        for other in holders.filter(|id| *id != session.id()) {
            spend += &usage::spent_on(&context.state.session(other), &name, &prices);
        }
        for limit in &per_assignment {
            warner.compare(&name, Some(dir), &spend, *limit);
        }
    }
}

/// Tells each listener once of each stage of a budget.
struct Warner<'a> {
    context: &'a CallContext<'a>,
    session: &'a Session,
    has_stopped: bool,
    percent: u64,
    reply: &'a mut Reply,
}

impl Warner<'_> {
    fn compare(&mut self, subject: &str, dir: Option<&AssignmentDir>, spend: &Spend, limit: Limit) {
        let (used, budget) = match limit {
            Limit::Tokens(tokens) => (format!("{} tokens", spend.tokens), tokens.to_string()),
            Limit::Dollars(dollars) => {
                self.name_unpriced(spend);
                (usage::dollars(spend.dollars), usage::dollars(dollars))
            }
        };
        let Some(stage) = spend.stage(limit, self.percent) else { return };
        let (id, advice) = match stage {
            Stage::Near => ("near", "Finish the step that you are on, and record where you are."),
            Stage::Over => ("over", "Record where you are, and ask the user whether to go on."),
        };
        let fact = format!("{subject} has used {used} of its budget of {budget}");
        let is_first_for =
            |listener| self.session.mark_once(&["budget", listener, subject, id, &budget]);
        if is_first_for("user") {
            self.reply.tell_user(&format!("Syntaur: {fact}."));
            if stage == Stage::Over {
                let title = format!("{subject} is over its budget");
                super::announce(self.context, Event::new(Kind::Budget, &title, &fact, dir));
            }
        }
        let agent = if self.context.origin.subagent.is_some() { "subagent" } else { "model" };
        // Telling the agent at the end of a turn would cost another turn.
        if !self.has_stopped && is_first_for(agent) {
            self.reply.tell_model(&format!("Syntaur (budget/{id}): {fact}. {advice}"));
        }
    }

    /// A budget in dollars would otherwise stay silent however much such a model used.
    fn name_unpriced(&mut self, spend: &Spend) {
        for model in spend.unpriced.iter().filter(|model| *model != usage::UNRECORDED_MODEL) {
            if self.session.mark_once(&["budget", "unpriced", model]) {
                self.reply.tell_user(&format!(
                    "Syntaur: {model} has no price, so your budget in dollars leaves it out. Add one under `prices` in your hooks.yaml."
                ));
            }
        }
    }
}
