//! The loop of a run: look at the store, start what can start, and wait for something to happen.

mod outcomes;
mod verdict;
mod watch;

use std::collections::{HashMap, HashSet};
use std::thread::Scope;
use std::time::{Duration, Instant};

use syntaur_core::Result;
use syntaur_core::format::secrets;
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::event::{self, Kind};
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::model::mission::Mission;
use syntaur_core::model::status::Status;
use syntaur_core::ops::merge::{self, MergeRequest};
use syntaur_core::ops::{notify, runs};
use syntaur_core::policy::Policy;
use syntaur_core::store::runs::logs::Logs;
use syntaur_core::store::runs::{Order, Phase, RunFolder, RunRecord};
use syntaur_core::store::usage::{self, Prices};
use syntaur_core::sys::{paths, platform};

use self::watch::Watched;
use crate::Run;
use crate::agents::{FOR_UNPRICED, unpriced};
use crate::attempt::{self, Attempt, Observed};
use crate::events::{Event, Halt, Leftover, Observer, Reason, Summary};
use crate::mailbox::{Mailbox, Message};
use crate::planning::{Settled, Standing, Survey};

/// A place is kept this long for work that ranks higher, and waits only for a merge.
const TIME_TO_KEEP_A_PLACE: Duration = Duration::from_secs(2);
/// Some things change no file of the mission, such as the end of a session that holds its work.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const SECOND: Duration = Duration::from_secs(1);
const LOOK_AT_FIRST_START: Duration = Duration::from_millis(50);

/// What the run remembers of one piece of work besides its failures.
#[derive(Default)]
struct Notes {
    not_before: Option<Instant>,
    given_up: Option<Reason>,
    /// Its status and assignee when the run gave up. A change by the user brings it back.
    given_up_at: Option<(Status, Option<String>)>,
    queued: Option<Instant>,
    /// Where the mission's branch was when its last attempt began.
    base: Option<String>,
    merge_errors: u32,
    has_lost_conversation: bool,
    /// What the user was last told that it needs.
    reported: Option<Reason>,
}

struct Scheduler<'scope, 'env> {
    run: &'env Run,
    scope: &'scope Scope<'scope, 'env>,
    observer: &'env mut dyn Observer,
    mailbox: Mailbox,
    folder: RunFolder,
    prices: Prices,
    record: RunRecord,
    saved: Option<RunRecord>,
    survey: Survey,
    settled: Settled,
    notes: HashMap<String, Notes>,
    agents: Vec<Watched>,
    /// Hosts set up their own data when they first start, and several at once can fail at that.
    is_host_started: bool,
    merging: Option<String>,
    halt: Option<Halt>,
    is_urgent: bool,
    is_paused_by_user: bool,
    rate_limited_until: Option<Instant>,
    /// How many attempts in a row have met a rate limit, and how many could not reach the model.
    rate_limits: u32,
    outages: u32,
    is_idle: bool,
}

pub fn run(run: &Run, observer: &mut dyn Observer) -> Result<Summary> {
    let folder = RunFolder::of(&run.store.state, &run.mission);
    let mut record = RunRecord::new(&run.agent.name(), run.branch(), run.options.limits);
    // A run that was killed goes on, with its attempts and its costs as they stood.
    if let Some(earlier) = folder.record().filter(RunRecord::was_cut_short) {
        record = RunRecord {
            started: earlier.started,
            spent: earlier.spend(),
            failures: earlier.failures,
            ..record
        };
    }
    platform::end_all_owned_by(&attempt::owner_prefix(&run.mission));
    folder.save(&record)?;
    let mailbox = Mailbox::open(&[&paths::resolve(&run.mission.path()), &folder.orders()])?;
    Ok(std::thread::scope(|scope| {
        let scheduler = Scheduler {
            run,
            scope,
            observer,
            mailbox,
            folder,
            prices: Prices::load(&run.store.env),
            record,
            saved: None,
            survey: Survey::default(),
            settled: Settled::default(),
            notes: HashMap::new(),
            agents: Vec::new(),
            is_host_started: run.agent.host().is_none(),
            merging: None,
            halt: None,
            is_urgent: false,
            is_paused_by_user: false,
            rate_limited_until: None,
            rate_limits: 0,
            outages: 0,
            is_idle: false,
        };
        scheduler.until_done()
    }))
}

impl Scheduler<'_, '_> {
    fn until_done(mut self) -> Summary {
        let mut surveyed = None;
        loop {
            let longest = if self.mailbox.is_watching() { LONGEST_WAIT } else { SECOND };
            if self.mailbox.store_changed.answer()
                || surveyed.is_none_or(|at: Instant| at.elapsed() >= longest)
            {
                self.look_at_store();
                surveyed = Some(Instant::now());
            }
            let waits = [self.supervise(), self.start_merge(), self.start_agents()];
            let due = waits.into_iter().min().unwrap_or(Duration::MAX);
            let is_busy = !self.agents.is_empty() || self.merging.is_some();
            let is_idle = !is_busy && due == Duration::MAX && !self.is_paused_by_user;
            if !is_busy && self.halt.is_some() || is_idle && !self.run.options.watch {
                return self.finish();
            }
            if !std::mem::replace(&mut self.is_idle, is_idle) && is_idle {
                self.observer.event(&Event::Idle);
            }
            self.publish();
            let tick = if self.observer.shows_time() && !self.agents.is_empty() {
                SECOND
            } else {
                longest
            };
            for message in self.mailbox.receive(due.min(tick)) {
                if matches!(message, Message::Ended(..) | Message::Merged(..)) {
                    surveyed = None;
                }
                self.handle(message);
            }
        }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Launched(slug, launched) => {
                let Some(agent) = self.agents.iter_mut().find(|it| it.work.slug == slug) else {
                    return;
                };
                agent.is_resumed = launched.earlier_call.is_some();
                let event = Event::Started {
                    slug,
                    attempt: agent.shown.attempt,
                    log: agent.log,
                    is_resumed: agent.is_resumed,
                };
                agent.launched = Some(launched);
                self.observer.event(&event);
            }
            Message::Ended(slug, ending) => self.attempt_ended(&slug, &ending),
            Message::Merged(slug, outcome) => self.merge_ended(&slug, *outcome),
            Message::Signal { is_interrupt } => {
                self.is_urgent |= !is_interrupt || self.halt.is_some();
                self.stop(Halt::Interrupted);
            }
            Message::Rung => {}
        }
    }

    fn stop(&mut self, halt: Halt) {
        if self.halt.is_none() {
            self.observer.event(&Event::Stopping { halt: halt.clone() });
            self.record.halt = Some(secrets::redacted(&halt.to_string()));
            self.halt = Some(halt);
        }
    }

    fn look_at_store(&mut self) {
        let store = &self.run.store;
        self.survey = Survey::of(
            store,
            &Mission::load(store, &self.run.mission),
            self.run.branch(),
            &mut self.settled,
        );
        for (work, standing) in &mut self.survey.all {
            let slug = &work.dir.slug;
            let notes = self.notes.entry(slug.clone()).or_default();
            if notes.given_up.is_none() && *standing == Standing::Ready {
                // A run that goes on after a kill has only its record to tell what it gave up on.
                notes.given_up = self.record.final_failure(slug).cloned().map(Reason::Abandoned);
            }
            if let Some(reason) = &notes.given_up {
                let now = (work.status.clone(), work.assignee.clone());
                if *notes.given_up_at.get_or_insert_with(|| now.clone()) == now
                    && *standing != Standing::Merged
                {
                    *standing = Standing::Left(reason.clone());
                    continue;
                }
                *notes = Notes::default();
                self.record.failures.remove(slug);
            }
            let is_at_work = self.agents.iter().any(|it| it.work == work.dir);
            let need = match standing {
                Standing::Left(Reason::WaitsFor(_)) => None,
                Standing::Left(Reason::HeldBy(_)) if is_at_work => None,
                Standing::Left(reason) => Some(reason.clone()),
                _ => None,
            };
            if let Some(reason) = need.clone().filter(|_| notes.reported != need) {
                self.observer.event(&Event::NeedsYou(Leftover { slug: slug.clone(), reason }));
            }
            notes.reported = need;
        }
        self.follow_order();
    }

    fn follow_order(&mut self) {
        match self.folder.order() {
            Some(Order::Stop) => self.stop(Halt::Interrupted),
            Some(Order::Pause) if !self.is_paused_by_user => {
                self.is_paused_by_user = true;
                self.observer
                    .event(&Event::Paused { cause: "you asked for that".to_owned(), until: None });
            }
            Some(Order::Resume) if self.is_paused_by_user => {
                self.is_paused_by_user = false;
                self.observer.event(&Event::Resumed);
            }
            _ => {}
        }
    }

    /// Looks after the agents and the limits. Returns how soon that is due again.
    fn supervise(&mut self) -> Duration {
        let run = self.run;
        self.mailbox.agent_spoke.answer();
        let mut faults = Vec::new();
        for agent in &mut self.agents {
            // The hook runs before the output that shows that it should have.
            let is_under_way = agent.observed.signs().is_under_way;
            agent.refresh(run, &self.prices);
            let Some(host) = run.agent.host().filter(|_| agent.launched.is_some()) else {
                continue;
            };
            let fault = outcomes::fault_in_session(run, host, agent, is_under_way);
            faults.extend(fault.inspect(|_| agent.end()));
        }
        self.is_host_started =
            self.is_host_started || self.agents.iter().any(Watched::has_hook_run);
        self.record.agents = self.agents.iter().map(|it| it.shown.clone()).collect();
        for halt in faults.into_iter().chain(self.limit_reached()) {
            self.stop(halt);
        }
        let mut due = Duration::MAX;
        for agent in &mut self.agents {
            match self.halt {
                Some(_) if self.is_urgent && agent.launched.is_some() => agent.end(),
                Some(_) => agent.hand_off(),
                None => {}
            }
            let status = self.survey.get(&agent.work.slug).map(|(work, _)| &work.status);
            let is_handed_in = !matches!(status, Some(Status::Pending | Status::InProgress));
            due = due.min(agent.supervise(run, is_handed_in));
        }
        // A subagent spends while its host prints nothing, and other programs ring no bell.
        let limits = self.record.limits;
        let has_limit = limits.max_cost.is_some() || limits.max_tokens.is_some();
        let needs_looking = has_limit || run.agent.host().is_none();
        if needs_looking && !self.agents.is_empty() { due.min(SECOND) } else { due }
    }

    fn limit_reached(&self) -> Option<Halt> {
        let (spend, limits) = (self.record.spend(), self.record.limits);
        if let Some(model) = spend.unpriced.first().filter(|_| limits.max_cost.is_some()) {
            return Some(Halt::Fault { cause: unpriced(model), fix: FOR_UNPRICED.to_owned() });
        }
        let cost = limits.max_cost.filter(|limit| spend.dollars >= *limit).map(usage::dollars);
        let tokens = limits
            .max_tokens
            .filter(|limit| spend.tokens >= *limit)
            .map(|it| format!("{it} tokens"));
        cost.or(tokens).map(|limit| Halt::Limit { limit })
    }

    /// Says how long the work still has to wait after a failure.
    fn pause_of(&self, work: &Assignment) -> Duration {
        let until = self.notes.get(&work.dir.slug).and_then(|it| it.not_before);
        until.map_or(Duration::ZERO, |it| it.saturating_duration_since(Instant::now()))
    }

    fn is_in_hand(&self, work: &Assignment) -> bool {
        self.agents.iter().any(|it| it.work == work.dir)
            || self.merging.as_ref() == Some(&work.dir.slug)
    }

    /// Returns how soon a merge that has to wait is due.
    fn start_merge(&mut self) -> Duration {
        let waiting = self
            .survey
            .all
            .iter()
            .filter(|(work, it)| *it == Standing::ToMerge && !self.is_in_hand(work));
        let mut queue: Vec<_> =
            waiting.map(|(work, _)| (self.pause_of(work), work.dir.clone())).collect();
        queue.sort_by_key(|(pause, _)| *pause);
        for (_, dir) in &queue {
            self.notes.entry(dir.slug.clone()).or_default().queued.get_or_insert_with(Instant::now);
        }
        self.record.merge_queue =
            self.merging.iter().chain(queue.iter().map(|(_, dir)| &dir.slug)).cloned().collect();
        let Some((pause, dir)) =
            queue.into_iter().next().filter(|_| self.merging.is_none() && !self.is_urgent)
        else {
            return Duration::MAX;
        };
        if !pause.is_zero() {
            return pause;
        }
        self.merging = Some(dir.slug.clone());
        let (run, sender) = (self.run, self.mailbox.sender.clone());
        self.scope.spawn(move || {
            let request = MergeRequest { send_back: true, ..MergeRequest::default() };
            let outcome = runs::direct_to(&run.store, &dir, run.branch())
                .and_then(|()| merge::merge(&run.store, &dir, &request));
            let _ = sender.send(Message::Merged(dir.slug, Box::new(outcome)));
        });
        Duration::MAX
    }

    /// Returns how soon work that has to wait is due.
    fn start_agents(&mut self) -> Duration {
        if self.halt.is_some() || self.is_paused_by_user {
            return Duration::MAX;
        }
        let rate_limit = self.time_to_reset();
        let fresh = |slug: &&String| {
            self.notes
                .get(*slug)
                .and_then(|it| it.queued)
                .is_some_and(|at| at.elapsed() < TIME_TO_KEEP_A_PLACE)
        };
        let merging_soon: HashSet<_> = self.record.merge_queue.iter().filter(fresh).collect();
        let places = if self.is_host_started { self.record.limits.agents } else { 1 };
        let mut free = places.saturating_sub(self.agents.len());
        let (mut due, mut starting) = (Duration::MAX, Vec::new());
        for (work, standing) in self.survey.all.iter().filter(|(work, _)| !self.is_in_hand(work)) {
            let wait = self.pause_of(work).max(rate_limit);
            match standing {
                _ if free == 0 => break,
                Standing::Ready if !wait.is_zero() => due = due.min(wait),
                Standing::Ready => {
                    starting.push(work.dir.clone());
                    free -= 1;
                }
                Standing::Left(Reason::WaitsFor(slugs))
                    if slugs.iter().all(|it| merging_soon.contains(it)) =>
                {
                    due = due.min(TIME_TO_KEEP_A_PLACE);
                    free -= 1;
                }
                _ => {}
            }
        }
        for dir in starting {
            if let Err(error) = self.start(dir) {
                self.stop(verdict::fault(error.to_string()));
            }
        }
        if self.is_host_started || self.agents.is_empty() { due } else { LOOK_AT_FIRST_START }
    }

    fn time_to_reset(&mut self) -> Duration {
        let left = self.rate_limited_until.map(|it| it.saturating_duration_since(Instant::now()));
        if left == Some(Duration::ZERO) {
            (self.rate_limited_until, self.record.paused_until) = (None, None);
            self.observer.event(&Event::Resumed);
        }
        left.unwrap_or_default()
    }

    fn start(&mut self, work: AssignmentDir) -> Result<()> {
        let (run, observed) = (self.run, Observed::default());
        let log = Logs::of(&run.store.state, &work).begin()?;
        let notes = self.notes.entry(work.slug.clone()).or_default();
        (notes.base, notes.queued) = (run.branch.tip()?, None);
        let may_resume = !std::mem::take(&mut notes.has_lost_conversation);
        let earlier_failure =
            self.record.failures.get(&work.slug).and_then(|all| all.last().cloned());
        let number = self.record.failed_attempts(&work.slug) + 1;
        self.agents.push(Watched::new(work.clone(), number, log.number, observed.clone()));
        let attempt = Attempt { work, log, observed, earlier_failure, may_resume };
        let (sender, bell) = (self.mailbox.sender.clone(), self.mailbox.agent_spoke.clone());
        self.scope.spawn(move || attempt.carry_out(run, &sender, bell));
        Ok(())
    }

    fn publish(&mut self) {
        self.record.agents = self.agents.iter().map(|it| it.shown.clone()).collect();
        if self.record.phase != Phase::Finished {
            self.record.phase = match self.halt {
                Some(_) => Phase::Stopping,
                None if self.is_paused_by_user || self.rate_limited_until.is_some() => {
                    Phase::Paused
                }
                None => Phase::Running,
            };
        }
        if self.saved.as_ref() != Some(&self.record) {
            self.run.store.or_warn(self.folder.save(&self.record));
            self.saved = Some(self.record.clone());
        }
        for warning in self.run.store.take_warnings() {
            self.observer.warning(&warning);
        }
        self.observer.state(&self.record, self.survey.progress());
    }

    fn finish(mut self) -> Summary {
        self.look_at_store();
        self.record.phase = Phase::Finished;
        self.publish();
        let (store, mission) = (&self.run.store, &self.run.mission.slug);
        let (progress, spend) = (self.survey.progress(), self.record.spend());
        let title = format!("the run of {mission} has finished");
        let message = format!(
            "{} of {} are merged into {}.",
            progress.merged,
            progress.total,
            self.run.branch()
        );
        let policy = Policy::at(&store.env, &paths::resolve(&store.env.cwd));
        notify::send(store, &policy, event::Event::new(Kind::RunFinished, &title, &message, None));
        let (branch, left) = (self.run.branch().to_owned(), self.survey.leftovers());
        let summary =
            Summary { mission: mission.clone(), branch, progress, spend, halt: self.halt, left };
        self.observer.event(&Event::Finished(summary.clone()));
        summary
    }
}
