//! Sends the queued events along their routes. Hooks start this, detached.

mod sending;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use syntaur_core::Result;
use syntaur_core::model::event::Event;
use syntaur_core::policy::automation::Route;
use syntaur_core::policy::{Policy, Project};
use syntaur_core::store::outbox::{Backoff, Outbox, Queued, RETRIED_FOR, Retry};
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths;
use syntaur_core::sys::time::{self, Timestamp};

use crate::app::App;

/// A webhook that has failed this many times in a row is worth a line in `doctor`.
const FAILURES_TO_REPORT: u32 = 3;

#[derive(clap::Args, Debug)]
pub struct Args {}

pub fn run(app: &App, _: &Args) -> Result<()> {
    let state = StateDir::new(&app.env);
    let courier = Courier { env: &app.env, state: &state, backoffs: Mutex::default() };
    Outbox::new(&state).drain(|queued| courier.deliver(queued))
}

struct Courier<'a> {
    env: &'a Env,
    state: &'a StateDir,
    /// The routes that are failing, by their ids.
    backoffs: Mutex<HashMap<String, Backoff>>,
}

impl Courier<'_> {
    fn deliver(&self, Queued { event, route: only }: &Queued) -> Vec<Retry> {
        let env = self.env;
        let project =
            event.project.as_deref().and_then(|dir| Project::containing(env, &paths::resolve(dir)));
        let policy = Policy::new(env, Policy::user_layer(env), project);
        // The queue is open to agents, so it chooses the folder only for that project's own routes.
        let dir_of = |index| {
            let is_project_route = index >= policy.user.settings.notify.len();
            policy.root.as_deref().filter(|_| is_project_route).unwrap_or(&env.home)
        };
        let awaits_event = |route: &Route| {
            route.takes(event.event) && only.as_ref().is_none_or(|id| *id == route.id())
        };
        let routes = policy.trusted(|settings| &settings.notify).enumerate();
        let routes: Vec<_> = routes.filter(|(_, route)| awaits_event(route)).collect();
        if routes.is_empty() {
            self.report(event, "was dropped, since hooks.yaml no longer has its route");
        }
        std::thread::scope(|threads| {
            let start =
                |(index, route)| threads.spawn(move || self.offer(event, route, dir_of(index)));
            let attempts: Vec<_> = routes.into_iter().map(start).collect();
            attempts.into_iter().filter_map(|attempt| attempt.join().ok().flatten()).collect()
        })
    }

    fn offer(&self, event: &Event, route: &Route, dir: &Path) -> Option<Retry> {
        let (id, destination) = (route.id(), &route.destination);
        let backoff = self.backoffs().get(&id).copied().unwrap_or_default();
        if backoff.rests_until > Timestamp::now() {
            return Some(Retry { route: id, due: backoff.rests_until });
        }
        let Err(failure) = sending::send(self.env, route, dir, event) else {
            self.backoffs().remove(&id);
            return None;
        };
        let cause = failure.cause;
        if !failure.is_temporary || time::since(event.at) > RETRIED_FOR {
            self.report(event, &format!("did not reach {destination}: {cause}"));
            return None;
        }
        let backoff = backoff.after_failure(Timestamp::now(), failure.retry_after.as_deref());
        if backoff.failures == FAILURES_TO_REPORT {
            self.report(event, &format!("is still queued for {destination}: {cause}"));
        }
        self.backoffs().insert(id.clone(), backoff);
        Some(Retry { route: id, due: backoff.rests_until })
    }

    fn backoffs(&self) -> MutexGuard<'_, HashMap<String, Backoff>> {
        self.backoffs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, event: &Event, fate: &str) {
        self.state.record_failure("notify", &format!("\"{}\" {fate}", event.title));
    }
}
