//! Sixteen agents, a dashboard and an editor at work on one store, and a store in trouble.
//!
//! `SYNTAUR_STRESS_SECONDS` lengthens the run, and `SYNTAUR_STRESS_SEED` chooses other steps. The
//! seed fixes each actor's dice; how their steps interleave is up to the system.

#![expect(clippy::print_stdout, reason = "`--nocapture` shows what the run did")]

mod audit;
mod bystanders;
mod faults;
#[cfg(target_os = "linux")]
mod kills;
mod ledger;
mod merges;
mod worker;

use std::time::Duration;

use fastrand::Rng;

use crate::dashboard::client::Dashboard;
use crate::support::World;
use ledger::Ledger;

const AGENTS: usize = 16;
/// Two agents share each worktree, so that a new session has rivals for what a dead one left.
const FOLDERS: usize = AGENTS / 2;
const MISSIONS: [&str; 3] = ["billing", "search", "mobile"];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

#[test]
fn sixteen_agents_lose_nothing_and_never_share_an_assignment() {
    let seed = setting("SYNTAUR_STRESS_SEED", 1);
    println!("seed: {seed}");
    let world = &World::new();
    world.commit("app");
    for n in 0..FOLDERS {
        world.git("app", &format!("worktree add -q ../tree-{n}"));
    }
    for mission in &MISSIONS[1..] {
        world.ok(&format!("create-mission {mission}"));
    }
    let dashboard = &Dashboard::start(world);
    let ledger = &Ledger::new(Duration::from_secs(setting("SYNTAUR_STRESS_SECONDS", 3)));
    ledger.created("billing/schema");
    ledger.created("billing/api");

    let mut dice = Rng::with_seed(seed);
    std::thread::scope(|scope| {
        let agents: Vec<_> = (0..AGENTS)
            .map(|n| (n, dice.fork()))
            .map(|(n, dice)| scope.spawn(move || worker::work(world, ledger, n, dice)))
            .collect();
        let (editing, browsing) = (dice.fork(), dice.fork());
        scope.spawn(move || bystanders::edit(world, ledger, editing));
        scope.spawn(move || bystanders::browse(dashboard, ledger, browsing));
        scope.spawn(move || bystanders::chatter(world, ledger));
        let outcomes: Vec<_> =
            agents.into_iter().map(std::thread::ScopedJoinHandle::join).collect();
        ledger.close();
        assert!(outcomes.iter().all(Result::is_ok), "an agent failed");
    });

    println!("{:#?}", ledger.book().counts);
    audit::records(world, &ledger.book());
    audit::doctor(world);
    audit::listings(world, dashboard, &ledger.book());
    audit::sessions(world);
    audit::journals(world);
}
