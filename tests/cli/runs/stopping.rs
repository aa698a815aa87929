//! How a run, or one of its agents, comes to an end.

use rustix::process::Signal;

use super::{Running, processes, run, shop, started};
use crate::support::{World, assert_has, column, eventually};

fn await_note(world: &World, name: &str) {
    eventually(|| world.exists(&format!(".cache/notes/{name}")).then_some(()));
}

#[test]
fn ctrl_c_lets_agents_hand_off_and_a_second_ends_them() {
    let lines = "trap 'syntaur handoff --summary Halfway; touch \"$notes/heard\"' TERM\n\
                 touch \"$notes/ready\"; while :; do sleep 0.05; done";
    let world = shop("## Tax\n## Cart\n", lines);
    let mut running = Running::start(&world, "--agents 1");
    await_note(&world, "ready");
    running.signal(Signal::INT);
    await_note(&world, "heard");
    assert!(running.process.try_wait().unwrap().is_none());
    running.signal(Signal::INT);
    let summary = running.until("finished");
    assert_eq!(summary["halt"]["type"], "interrupted");
    assert_eq!(column(&summary["left"], "reason"), ["not-reached", "not-reached"]);
    assert_has(&world.ok(&format!("brief {}", started(&world)[0])), &["Halfway"]);
    assert_eq!((started(&world).len(), processes(&world).len()), (1, 0));
}

#[test]
fn after_a_kill_the_same_command_goes_on_and_leaves_no_orphan() {
    let lines = "test $attempt != 1 || { echo kept >draft; setsid sleep 600 & touch \"$notes/ready\"; sleep 600; }";
    let world = shop("## Tax\n", lines);
    let running = Running::start(&world, "--attempts 1");
    await_note(&world, "ready");
    drop(running);
    assert_eq!(run(&world, "--attempts 1").0, 0);
    assert_eq!(world.git("app", "show syntaur-mission/shop:draft"), "kept\n");
    assert_eq!(processes(&world), []);
}

#[test]
fn a_silent_agent_is_ended_unless_a_command_of_its_is_running() {
    let lines = "case $slug in stuck) exec sleep 600;; slow) sleep 2;; esac";
    let world = shop("## Stuck\n## Slow\n", lines);
    let (_, summary) = run(&world, "--stall 1500ms --attempts 1");
    assert_eq!(column(&summary["left"], "slug"), ["stuck"]);
    assert_has(summary["left"][0]["detail"].as_str().unwrap(), &["stalled"]);
}

#[test]
fn a_failure_that_is_not_the_works_stops_the_run_and_costs_no_attempt() {
    let world = shop("## Tax\n## Cart\n", "command -v helper || exec helper");
    let complaint = world.fails("run --yes --agents 1 --attempts 1 -- agent");
    assert_has(&complaint, &["helper: not found", "no attempt was counted"]);
    assert_eq!(started(&world).len(), 1);
    world.write_script("../bin/helper", "");
    assert_eq!(run(&world, "--attempts 1").0, 0);
}

#[test]
fn a_spent_quota_pauses_the_run_until_its_reset() {
    let world = shop("## Tax\n", "");
    let refusal = r#"{"type":"turn.failed","error":{"message":"You've hit your usage limit. Try again in 1 second."}}"#;
    world.write("refusal", refusal);
    world.write_script(
        "../bin/codex",
        "test -f ~/refused || { touch ~/refused; cat ~/refusal; exit 1; }; syntaur complete tax",
    );
    let printed = world.ok("run --yes --attempts 1 -- codex");
    assert_has(&printed, &["paused", "usage limit", "going on", "1 of 1 merged"]);
}
