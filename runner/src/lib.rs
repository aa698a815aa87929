//! `syntaur run`: keeps agents on a mission's ready work, and merges what they complete into the
//! mission's own branch.
//!
//! It is a plain scheduler in one foreground process. What has been done is in the store and in git,
//! so a run can be killed and started again.

mod agents;
mod attempt;
mod events;
mod mailbox;
mod planning;
mod scheduler;
mod signals;
mod trouble;

use std::ffi::OsString;
use std::time::Duration;

use syntaur_core::error::Advice;
use syntaur_core::format::names::shell_path;
use syntaur_core::model::layout::MissionDir;
use syntaur_core::model::mission::Mission;
use syntaur_core::model::status::Status;
use syntaur_core::ops::authority;
use syntaur_core::ops::runs::{self, MissionBranch};
use syntaur_core::store::Store;
use syntaur_core::store::repositories::{self, Here};
use syntaur_core::store::runs::{Limits, RunFolder};
use syntaur_core::sys::files::Lock;
use syntaur_core::{Error, Result};

use self::agents::Agent;
pub use self::agents::Confinement;
pub use self::events::{Event, Halt, Leftover, Observer, Progress, Reason, Summary};
pub use self::planning::Step;
use self::planning::{Settled, Survey};
pub use self::signals::on_stop_signal;

pub struct Options {
    pub limits: Limits,
    /// How long an agent may give no sign of life.
    pub stall: Duration,
    /// Whether to stay when nothing can move, and go on when something can.
    pub watch: bool,
    /// The agent's program and its arguments.
    pub command: Vec<OsString>,
}

/// Finds the mission that is named, or else the only one that has open work here.
pub fn choose_mission(store: &Store, slug: Option<&str>) -> Result<MissionDir> {
    if let Some(slug) = slug {
        return store.mission(slug);
    }
    let here = Here::around(store, &store.env.cwd);
    let is_here =
        |name: Option<&str>| here.as_ref().zip(name).is_none_or(|(here, name)| here.is(name));
    let mut all = Mission::load_matching(store, None)?;
    all.retain(|it| !it.head.is_archived());
    let (missions, elsewhere): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| repositories::of_each(it).any(|(_, name)| is_here(name)));
    let is_open = |mission: &&Mission| {
        let is_done = |status: &Status| matches!(status, Status::Completed | Status::Cancelled);
        mission.assignments.iter().any(|work| !is_done(&work.status))
            || RunFolder::of(&store.state, &mission.dir)
                .record()
                .is_some_and(|it| it.was_cut_short())
    };
    let open: Vec<_> = missions.iter().filter(is_open).collect();
    let candidates = if open.is_empty() { missions.iter().collect() } else { open };
    match candidates[..] {
        [only] => Ok(only.dir.clone()),
        [] => {
            let mut open = elsewhere.iter().filter(is_open);
            let mut hint = "make one with `syntaur create-mission --from PLAN.md`".to_owned();
            if let Some(place) = open.find_map(|it| repositories::former_place(&store.env, it)) {
                let command = format!("syntaur relocate {}", shell_path(&place));
                hint += &format!(", or if the repository was moved, run `{command}`");
            }
            Err(Error::refused("no mission has work in this repository", Advice::terminal(hint)))
        }
        _ => {
            let slugs: Vec<_> = candidates.iter().map(|it| &*it.dir.slug).collect();
            Err(Error::refused(
                format!("several missions could be meant: {}", slugs.join(", ")),
                Advice::terminal("choose one with --mission"),
            ))
        }
    }
}

/// Lists the work that a run would do, in its order. It changes nothing.
pub fn order(store: &Store, mission: &MissionDir, agents: usize) -> Result<Vec<Step>> {
    let mission = Mission::load(store, mission);
    let branch = MissionBranch::of(store, &mission)?;
    branch.require_nothing_lost(&mission)?;
    let store = runs::open_store(store, &branch.checkout.top)?;
    Ok(planning::rehearse(&store, &mission, &branch.name, agents))
}

/// A run that nothing stands in the way of, and that has changed nothing yet.
pub struct Run {
    store: Store,
    mission: MissionDir,
    branch: MissionBranch,
    /// The branch that the mission's starts from.
    pub parent: String,
    agent: Agent,
    options: Options,
    _turn: Lock,
}

impl Run {
    pub fn prepare(store: &Store, dir: &MissionDir, options: Options) -> Result<Self> {
        authority::require(store, &[runs::STARTING])?;
        let mission = Mission::load(store, dir);
        if mission.head.is_archived() {
            let hint = format!("first run `syntaur unarchive {}`", dir.slug);
            return Err(Error::refused(
                format!("`{}` is archived", dir.slug),
                Advice::terminal(hint),
            ));
        }
        let branch = MissionBranch::of(store, &mission)?;
        branch.require_nothing_lost(&mission)?;
        let turn = RunFolder::of(&store.state, dir).lock()?;
        let own = runs::open_store(store, &branch.checkout.top)?;
        runs::require_usable_settings(&own)?;
        let agent = Agent::find(&own.env, &store.env.cwd, &options)?;
        Ok(Self {
            store: own,
            mission: dir.clone(),
            parent: branch.parent()?,
            branch,
            agent,
            options,
            _turn: turn,
        })
    }

    pub fn branch(&self) -> &str {
        &self.branch.name
    }

    /// Says whether all of the mission's work is merged already.
    pub fn has_nothing_to_do(&self) -> bool {
        if self.options.watch || !self.branch.tip().is_ok_and(|it| it.is_none()) {
            return false;
        }
        let mission = Mission::load(&self.store, &self.mission);
        let survey = Survey::of(&self.store, &mission, self.branch(), &mut Settled::default());
        survey.leftovers().is_empty()
    }

    pub fn confinement(&self) -> Confinement {
        self.agent.confinement
    }

    /// Returns when nothing more can move, or the run was stopped. No agent is left then.
    pub fn carry_out(&self, observer: &mut dyn Observer) -> Result<Summary> {
        self.branch.prepare()?;
        scheduler::run(self, observer)
    }
}
