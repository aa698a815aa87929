//! What follows from the end of an attempt, and from the end of a merge.

use std::time::{Duration, Instant};

use syntaur_core::Result;
use syntaur_core::format::secrets;
use syntaur_core::hosts::Host;
use syntaur_core::model::event::Kind;
use syntaur_core::model::status::Status;
use syntaur_core::ops::merge::{Landed, Setback};
use syntaur_core::ops::{notify, runs};
use syntaur_core::store::AssignmentFile;
use syntaur_core::sys::time::Timestamp;

use super::verdict::{self, Verdict};
use super::watch::Watched;
use super::{Notes, Scheduler};
use crate::Run;
use crate::attempt::Ending;
use crate::events::{Event, Halt, Reason};
use crate::trouble::Trouble;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const FIRST_PAUSE_FOR_A_LIMIT: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_mins(15);
/// How often in a row the queue may fail, or the model be out of reach, before the run gives up.
const MAX_ERRORS: u32 = 4;

/// Gives the pause after the `count`th failure, each of which is three times as long as the last.
fn pause_after(count: u32, first: Duration) -> Duration {
    first.saturating_mul(3_u32.saturating_pow(count.saturating_sub(1))).min(LONGEST_PAUSE)
}

/// Says why an agent that is still running must not go on.
pub(super) fn fault_in_session(
    run: &Run,
    host: Host,
    agent: &Watched,
    is_under_way: bool,
) -> Option<Halt> {
    let complaint = agent.observed.signs().complaint();
    if Trouble::in_complaint(&complaint) == Some(Trouble::Account) {
        return Some(verdict::fault(format!("{} cannot work: {complaint}", host.title())));
    }
    if is_under_way && !agent.has_hook_run() {
        return Some(verdict::missing_hook(host));
    }
    agent.is_unconfined(run).then(|| Halt::Fault {
        cause: format!("the commands of {} ran outside the fence", host.title()),
        fix: "see `syntaur doctor`".to_owned(),
    })
}

impl Scheduler<'_, '_> {
    fn notes_of(&mut self, slug: &str) -> &mut Notes {
        self.notes.entry(slug.to_owned()).or_default()
    }

    pub(super) fn attempt_ended(&mut self, slug: &str, ending: &Ending) {
        let Some(index) = self.agents.iter().position(|it| it.work.slug == slug) else { return };
        let mut agent = self.agents.remove(index);
        agent.refresh(self.run, &self.prices);
        self.record.spent += &agent.shown.spend;
        if agent.observed.signs().has_model_answered {
            (self.rate_limits, self.outages) = (0, 0);
        }
        let Ok(work) = AssignmentFile::read(&agent.work).map(|file| file.before) else { return };
        match work.status {
            Status::Completed => {
                return self.observer.event(&Event::Completed { slug: slug.to_owned() });
            }
            // What the user sends back starts with all its attempts.
            Status::Review => return drop(self.record.failures.remove(slug)),
            Status::InProgress if work.unanswered > 0 => return,
            Status::Pending | Status::InProgress if !agent.was_stopped() && self.halt.is_none() => {
            }
            _ => return,
        }
        match verdict::of(self.run, &agent, ending) {
            Verdict::Failed(cause) => self.count_failure(slug, &cause, true),
            Verdict::LostConversation => self.notes_of(slug).has_lost_conversation = true,
            Verdict::RateLimited(cause, wait) => {
                self.rate_limits += u32::from(self.rate_limited_until.is_none());
                let wait =
                    wait.unwrap_or_else(|| pause_after(self.rate_limits, FIRST_PAUSE_FOR_A_LIMIT));
                self.pause(cause, wait.max(FIRST_PAUSE));
            }
            Verdict::Outage(cause) => {
                self.outages += u32::from(self.rate_limited_until.is_none());
                if self.outages < MAX_ERRORS {
                    self.pause(cause, pause_after(self.outages, FIRST_PAUSE));
                } else {
                    self.stop(verdict::fault(cause));
                }
            }
            Verdict::Halt(halt) => self.stop(halt),
        }
    }

    fn pause(&mut self, cause: String, time: Duration) {
        let until = Instant::now().checked_add(time);
        if until > self.rate_limited_until {
            (self.rate_limited_until, self.record.paused_until) =
                (until, Timestamp::now().checked_add(time).ok());
            self.observer.event(&Event::Paused { cause, until: self.record.paused_until });
        }
    }

    fn count_failure(&mut self, slug: &str, cause: &str, needs_pause: bool) {
        let cause = secrets::redacted(cause);
        self.record.failures.entry(slug.to_owned()).or_default().push(cause.clone());
        let count = self.record.failed_attempts(slug);
        if self.record.final_failure(slug).is_some() {
            let (store, dir) = (&self.run.store, self.run.mission.assignment(slug));
            store.or_warn(runs::give_up(store, &dir, count, &cause));
            notify::announce(store, &dir, Kind::Abandoned, &cause);
            self.notes_of(slug).given_up = Some(Reason::Abandoned(cause.clone()));
            self.observer.event(&Event::Abandoned { slug: slug.to_owned(), cause });
        } else if needs_pause {
            let pause = pause_after(count, FIRST_PAUSE);
            self.notes_of(slug).not_before = Some(Instant::now() + pause);
            self.observer.event(&Event::Retrying {
                slug: slug.to_owned(),
                cause,
                in_seconds: pause.as_secs(),
            });
        }
    }

    pub(super) fn merge_ended(&mut self, slug: &str, outcome: Result<Result<Landed, Setback>>) {
        self.merging = None;
        match outcome {
            Ok(Ok(landed)) => {
                self.settled.insert(slug);
                self.record.failures.remove(slug);
                self.observer
                    .event(&Event::Merged { slug: slug.to_owned(), commit: landed.commit });
            }
            Ok(Err(setback)) => {
                let cause = secrets::redacted(&setback.to_string());
                self.observer
                    .event(&Event::SentBack { slug: slug.to_owned(), cause: cause.clone() });
                // A conflict with work that was merged meanwhile is nobody's failure.
                let has_moved = self.run.branch.tip().ok().flatten() != self.notes_of(slug).base;
                if !(has_moved && matches!(setback, Setback::Conflict { .. }))
                    && self.halt.is_none()
                {
                    self.count_failure(slug, &format!("it could not be merged, as {cause}"), false);
                }
            }
            Err(error) => {
                let notes = self.notes_of(slug);
                notes.merge_errors += 1;
                notes.not_before =
                    Some(Instant::now() + pause_after(notes.merge_errors, FIRST_PAUSE / 4));
                if notes.merge_errors >= MAX_ERRORS {
                    notes.given_up = Some(Reason::NotMerged(error.to_string()));
                }
            }
        }
    }
}
