//! Keeping an eye on one agent: whether its hook runs, what it spends, and when it has to be ended.

use std::time::{Duration, Instant};

use syntaur_core::model::layout::{ASSIGNMENT, AssignmentDir};
use syntaur_core::store::fence;
use syntaur_core::store::runs::AtWork;
use syntaur_core::store::sessions::Session;
use syntaur_core::store::sessions::journal::AFTER_TOOL;
use syntaur_core::store::usage::{self, Prices, Spend};
use syntaur_core::sys::time::{self, Timestamp};

use crate::Run;
use crate::agents::Confinement;
use crate::attempt::{Launched, Observed};

/// An agent that is told to hand off has this long, and this many calls.
pub const TIME_TO_HAND_OFF: Duration = Duration::from_mins(1);
pub const CALLS_TO_HAND_OFF: usize = 3;
const TIME_TO_EXIT: Duration = Duration::from_secs(3);
/// A command that is still running may be silent for this many times as long as its agent.
const PATIENCE_WITH_COMMANDS: u32 = 6;
const HAND_OFF: &str = "Syntaur: the run is stopping. In one command, commit what you have and run \
    `syntaur handoff --summary TEXT`. Then end your turn.";

pub struct Watched {
    pub work: AssignmentDir,
    pub shown: AtWork,
    /// The number of its log.
    pub log: u32,
    pub observed: Observed,
    pub launched: Option<Launched>,
    pub is_resumed: bool,
    pub has_stalled: bool,
    began: Instant,
    told_to_hand_off: Option<(Instant, Timestamp)>,
    has_heard: bool,
    asked_to_end: Option<Instant>,
}

impl Watched {
    pub fn new(work: AssignmentDir, attempt: u32, log: u32, observed: Observed) -> Self {
        let shown = AtWork {
            slug: work.slug.clone(),
            attempt,
            since: Timestamp::now(),
            action: String::new(),
            spend: Spend::default(),
        };
        Self {
            work,
            shown,
            log,
            observed,
            launched: None,
            is_resumed: false,
            has_stalled: false,
            began: Instant::now(),
            told_to_hand_off: None,
            has_heard: false,
            asked_to_end: None,
        }
    }

    /// Brings what is shown of it up to date.
    pub fn refresh(&mut self, run: &Run, prices: &Prices) {
        self.shown.action = self.observed.signs().action();
        let (Some(launched), Some(host)) = (&mut self.launched, run.agent.host()) else { return };
        let state = &run.store.state;
        if launched.session.is_none() {
            let claim = state.last_claim(&self.work).filter(|it| it.grabbed_at >= self.shown.since);
            launched.session = claim.and_then(|it| Some(state.session(&it.session_id?)));
        }
        let Some(session) = &launched.session else { return };
        let transcript = session.presence().and_then(|it| it.transcript);
        let Ok(used) = usage::update(session, host, transcript.as_deref()) else { return };
        let (now, before) = (used.spend(prices), launched.earlier_usage.spend(prices));
        if now.tokens > before.tokens {
            self.shown.spend = Spend {
                tokens: now.tokens - before.tokens,
                dollars: (now.dollars - before.dollars).max(0.0),
                ..now
            };
        }
    }

    pub fn has_hook_run(&self) -> bool {
        let launched = self.launched.as_ref();
        launched.is_some_and(|it| {
            it.session.as_ref().is_some_and(|session| session.last_call() > it.earlier_call)
        })
    }

    pub fn is_unconfined(&self, run: &Run) -> bool {
        let session = self.launched.as_ref().and_then(|it| it.session.as_ref());
        run.agent.confinement == Confinement::Fence
            && session.is_some_and(|it| it.has_flag(fence::ABSENT_FLAG))
    }

    pub fn was_stopped(&self) -> bool {
        self.told_to_hand_off.is_some() || self.asked_to_end.is_some() && !self.has_stalled
    }

    pub fn hand_off(&mut self) {
        self.told_to_hand_off.get_or_insert((Instant::now(), Timestamp::now()));
    }

    pub fn end(&mut self) {
        self.asked_to_end.get_or_insert_with(|| {
            self.launched.iter().for_each(|it| it.handle.ask_to_end());
            Instant::now()
        });
    }

    /// Does what is due, and returns how soon to look again. `is_handed_in` says that the agent has
    /// nothing left to do.
    pub fn supervise(&mut self, run: &Run, is_handed_in: bool) -> Duration {
        let Some(launched) = &self.launched else { return Duration::MAX };
        if let Some(asked) = self.asked_to_end {
            let left = TIME_TO_EXIT.saturating_sub(asked.elapsed());
            if left.is_zero() {
                launched.handle.kill();
                return Duration::MAX;
            }
            return left;
        }
        let left = match self.told_to_hand_off {
            Some(told) => self.time_to_hand_off(run, told),
            None => self.time_to_stall(run, is_handed_in),
        };
        if !left.is_zero() {
            return left;
        }
        self.has_stalled = self.told_to_hand_off.is_none();
        self.end();
        TIME_TO_EXIT
    }

    fn time_to_hand_off(&mut self, run: &Run, (told, since): (Instant, Timestamp)) -> Duration {
        let Some(launched) = &self.launched else { return Duration::MAX };
        let Some(session) = &launched.session else { return Duration::ZERO };
        if !std::mem::replace(&mut self.has_heard, true) {
            // A program that is no host has only a signal to hear.
            match run.agent.host() {
                Some(_) => drop(run.store.or_warn(session.post(HAND_OFF))),
                None => launched.handle.ask_to_end(),
            }
        }
        let calls = session.tool_calls_since(since);
        let made =
            calls.iter().filter(|it| it.at >= since && it.event.starts_with(AFTER_TOOL)).count();
        // The call that was under way carries the news, and so does not count.
        if made > CALLS_TO_HAND_OFF {
            Duration::ZERO
        } else {
            TIME_TO_HAND_OFF.saturating_sub(told.elapsed())
        }
    }

    fn time_to_stall(&self, run: &Run, is_handed_in: bool) -> Duration {
        let limit =
            if is_handed_in { run.options.stall.min(TIME_TO_HAND_OFF) } else { run.options.stall };
        let mut silence = self.observed.signs().last_output.unwrap_or(self.began).elapsed();
        let Some(launched) = self.launched.as_ref().filter(|_| silence >= limit) else {
            return limit.saturating_sub(silence);
        };
        let session = launched.session.as_ref();
        for at in session
            .and_then(Session::last_call)
            .into_iter()
            .chain(time::modified(&self.work.file(ASSIGNMENT)))
        {
            silence = silence.min(time::since(at).try_into().unwrap_or_default());
        }
        let is_in_command = match run.agent.host() {
            Some(_) => session.is_some_and(|it| {
                it.tool_calls_since(Timestamp::MAX)
                    .iter()
                    .any(|call| !call.event.starts_with(AFTER_TOOL))
            }),
            None => launched.handle.has_children(),
        };
        let factor = if is_in_command && !is_handed_in { PATIENCE_WITH_COMMANDS } else { 1 };
        limit.saturating_mul(factor).saturating_sub(silence).min(limit)
    }
}
