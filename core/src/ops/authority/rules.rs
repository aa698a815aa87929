//! The one decision: whether an agent may have an effect unasked.

use std::cell::OnceCell;
use std::path::Path;

use super::reviews::has_been_in_review;
use super::{Destination, Effect, Objection, Privilege, reach};
use crate::model::layout::{AssignmentDir, MissionDir};
use crate::model::status::Status;
use crate::ops::checks;
use crate::policy::{Guard, Level, Policy};
use crate::store::claims::{Binding, Claim, Locator, Standing};
use crate::store::sessions::{Actor, Liveness};
use crate::store::state::StateDir;
use crate::store::{AssignmentFile, Store};
use crate::sys::env::Env;
use crate::sys::paths::{self, ResolvedPath, Resolver};

/// An actor, with the boundary that they are under.
pub struct Authority<'a> {
    env: &'a Env,
    state: &'a StateDir,
    pub(super) actor: &'a Actor,
    /// Where the session started. If this is set, it overrides the session's record.
    pub start_dir: Option<&'a Path>,
    /// The effects of the commands that come earlier in the same call, and have not run yet.
    pub earlier: &'a [Effect],
    bindings: OnceCell<Vec<Binding>>,
}

impl<'a> Authority<'a> {
    pub fn new(env: &'a Env, state: &'a StateDir, actor: &'a Actor) -> Self {
        Self { env, state, actor, start_dir: None, earlier: &[], bindings: OnceCell::new() }
    }

    pub fn of(store: &'a Store) -> Self {
        Self::new(&store.env, &store.state, store.actor())
    }

    /// Says why the effect is the user's to decide, unless the actor may go ahead.
    pub fn objection(&self, effect: &Effect) -> Option<Objection> {
        if !self.actor.is_agent {
            return None;
        }
        match effect {
            Effect::Read | Effect::Upkeep | Effect::Create => None,
            Effect::Record(work) => self.objection_to_changing(work),
            Effect::SharedNote(mission) => self.objection_to_noting_in(mission),
            Effect::Redefine(work) if self.is_untouched(work) => None,
            Effect::Redefine(work) => {
                self.objection_to_act(work, "redefine", "changes what is asked in")
            }
            Effect::Answer(work) => self.objection_to_act(work, "answer", "speaks for the user on"),
            Effect::Undo(work) => self.objection_to_act(work, "undo", "takes back the work on"),
            Effect::Merge(work) => self.objection_to_act(work, "merge", "merges"),
            Effect::Move(work, to) => self.objection_to_moving(work, to),
            Effect::Reserve(work, _) if self.holds(work) => Some(dropping_the_boundary()),
            Effect::Claim(work, destination) | Effect::Reserve(work, destination) => {
                self.objection_to_claiming(work, destination)
            }
            Effect::Release(work) => {
                let touches = work.as_ref().and_then(|work| self.objection_to_live_work(work));
                touches.or_else(|| self.is_bounded().then(dropping_the_boundary))
            }
            Effect::Widen(work, paths) => {
                self.objection_to_widening(paths).or(self.objection_to_live_work(work))
            }
            Effect::Reach(path) if reach::is_inside(self.bindings(), path) => None,
            Effect::Reach(path) => {
                self.if_bounded("reach", format!("{} is outside the workspace", path.display()))
            }
            Effect::UseMissions(folder) => self.objection_to_using(folder),
            Effect::TakeOver(work) => self.objection_to_live_work(work),
            Effect::Force => self.if_bounded("force", "`--force` overrides a rule of the protocol"),
            Effect::Administer(what) => self.if_bounded("administer", format!("this {what}")),
            Effect::Privileged(privilege) => Some(objection_to_privilege(*privilege)),
        }
    }

    /// The user can turn these questions off along with the boundary itself.
    pub(super) fn is_guard_on(&self) -> bool {
        let workspace = self.bindings().first().map(|own| own.workspace.clone());
        let dir = workspace.unwrap_or_else(|| paths::resolve(&self.env.cwd));
        Policy::at(self.env, &dir).level(Guard::Boundaries) >= Level::Ask
    }

    fn bindings(&self) -> &[Binding] {
        self.bindings.get_or_init(|| {
            let session = self.actor.session.as_ref();
            let recorded = session.and_then(|it| Some(it.presence()?.start_dir));
            let start_dir = self.start_dir.or(recorded.as_deref()).unwrap_or(&self.env.cwd);
            let resolver = Resolver::default();
            let locator = Locator { env: self.env, state: self.state, resolver: &resolver };
            locator.bindings(session, &[start_dir, &self.env.cwd])
        })
    }

    /// Without a boundary, the user is talking to a plain assistant, which may do most things.
    fn is_bounded(&self) -> bool {
        !self.bindings().is_empty()
    }

    fn if_bounded(&self, rule: &str, reason: impl Into<String>) -> Option<Objection> {
        self.is_bounded().then(|| Objection::new(rule, reason))
    }

    /// Says whether the actor is the agent that works on the assignment.
    pub(crate) fn is_own(&self, work: &AssignmentDir) -> bool {
        self.actor.is_agent && self.holds(work)
    }

    /// Says whether the actor holds the work. An agent that is known by no session id can only be
    /// taken for the one that works in its folder.
    fn holds(&self, work: &AssignmentDir) -> bool {
        let is_about_it = |binding: &&Binding| {
            let recorded = binding.record.as_ref().map(|claim| &claim.assignment);
            recorded.or(binding.assignment.as_ref().ok()) == Some(work)
        };
        let is_own =
            |binding: &Binding| self.actor.session.is_none() || !binding.is_anothers(self.state);
        self.bindings().iter().filter(is_about_it).any(is_own)
            || self.earlier.iter().any(|it| matches!(it, Effect::Claim(taken, _) if taken == work))
    }

    fn claim_on(&self, work: &AssignmentDir) -> Option<Claim> {
        self.state.claim(work).ok().flatten().filter(|claim| claim.standing() != Standing::Lapsed)
    }

    fn objection_to_live_work(&self, work: &AssignmentDir) -> Option<Objection> {
        let is_live = |claim: &Claim| {
            claim.session_id.is_some() && claim.liveness(self.state) != Liveness::Ended
        };
        let claim = self.claim_on(work).filter(|claim| is_live(claim) && !self.holds(work))?;
        Some(Objection::new("anothers-work", format!("{work} is held by {}", claim.holder())))
    }

    /// Objects to an act on the work that only a plain assistant may do, and not to live work.
    fn objection_to_act(&self, work: &AssignmentDir, rule: &str, act: &str) -> Option<Objection> {
        self.objection_to_live_work(work)
            .or_else(|| self.if_bounded(rule, format!("this {act} {work}")))
    }

    fn is_untouched(&self, work: &AssignmentDir) -> bool {
        self.claim_on(work).is_none()
            && AssignmentFile::read(work).is_ok_and(|it| it.before.status == Status::Pending)
    }

    fn objection_to_changing(&self, work: &AssignmentDir) -> Option<Objection> {
        if self.holds(work) || self.is_untouched(work) {
            return None;
        }
        self.objection_to_live_work(work).or_else(|| self.objection_to_others_work(work))
    }

    fn objection_to_others_work(&self, work: &AssignmentDir) -> Option<Objection> {
        self.if_bounded("anothers-work", format!("this session does not hold {work}"))
    }

    fn objection_to_noting_in(&self, mission: &MissionDir) -> Option<Objection> {
        let mut own = self.bindings().iter().flat_map(|binding| &binding.assignment);
        if own.any(|work| work.mission == *mission) {
            return None;
        }
        self.if_bounded("other-mission", format!("this session has no work in {}", mission.slug))
    }

    fn objection_to_moving(&self, work: &AssignmentDir, to: &Status) -> Option<Objection> {
        let file = AssignmentFile::read(work).ok()?;
        if let Some(objection) = self.objection_to_live_work(work) {
            return Some(objection);
        }
        if *to == Status::Completed
            && let Some(objection) = self.objection_to_approving(&file)
        {
            return Some(objection);
        }
        if *to == Status::Cancelled {
            return self.if_bounded("administer", format!("this cancels {work}"));
        }
        if !self.holds(work) {
            return self.objection_to_others_work(work);
        }
        let reason = format!("{work} is {}, and this takes it up again", file.before.status);
        file.before.status.is_finished().then(|| Objection::new("reopen", reason))
    }

    fn objection_to_approving(&self, file: &AssignmentFile) -> Option<Objection> {
        let work = &file.before.dir;
        let last = self.state.last_claim(work);
        let has_held =
            |claim: Claim| claim.sessions().any(|id| Some(&**id) == self.actor.session_id());
        let is_own = self.holds(work) || last.is_some_and(has_held);
        let skips_review = is_own || file.before.status != Status::Review;
        if skips_review && checks::is_review_required(self.env, self.state, work) {
            let reason = format!("hooks.yaml has `review: required`, and this completes {work}");
            return Some(Objection { is_fixed: true, ..Objection::new("review-required", reason) });
        }
        let is_handed_in = self.earlier.contains(&Effect::Move(work.clone(), Status::Review));
        let reason =
            format!("{work} was handed in for review, and this is its own agent approving it");
        (is_own && (is_handed_in || has_been_in_review(self.state, file)))
            .then(|| Objection::new("own-review", reason))
    }

    fn objection_to_claiming(
        &self,
        work: &AssignmentDir,
        destination: &Destination,
    ) -> Option<Objection> {
        if !reach::is_within_reach(self.state, self.bindings(), work, destination) {
            let place = match destination {
                Destination::Folder(path) => path.display().to_string(),
                Destination::NewWorktree(path) => format!("a worktree of {}", path.display()),
            };
            return self.if_bounded("move", format!("this takes the boundary to {place}"));
        }
        // What the user allowed an earlier holder comes with the claim.
        let anothers = self.claim_on(work).filter(|_| !self.holds(work))?;
        self.objection_to_widening(&anothers.allowed)
    }

    fn objection_to_widening(&self, paths: &[ResolvedPath]) -> Option<Objection> {
        let names = paths.iter().map(|path| path.display().to_string());
        let names = names.reduce(|first, next| format!("{first}, {next}"))?;
        self.if_bounded("allow", format!("this lets the agent write in {names}"))
    }

    fn objection_to_using(&self, folder: &Path) -> Option<Objection> {
        let mut own = self.bindings().iter().flat_map(|binding| &binding.assignment);
        let is_usual = || Store::open(self.env, None).is_ok_and(|it| it.missions_dir == folder);
        if own.any(|work| work.mission.parent == folder) || is_usual() {
            return None;
        }
        self.if_bounded("reach", format!("{} is not the folder of missions", folder.display()))
    }
}

fn dropping_the_boundary() -> Objection {
    Objection::new("release", "this drops a claim, and its boundary with it")
}

fn objection_to_privilege(privilege: Privilege) -> Objection {
    let (rule, reason) = privilege.rule();
    Objection { is_fixed: true, ..Objection::new(rule, reason) }
}
