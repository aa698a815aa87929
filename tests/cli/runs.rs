//! `syntaur run`, with shell scripts that stand in for agents.

mod second_thoughts;
mod stopping;
mod stress;

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{World, assert_has, column, files_under};

const RUN: &str = "run --yes --json";
const BRANCH: &str = "syntaur-mission/shop";
/// What a stand-in does unless its own lines have ended it.
const HAND_IN: &str = "echo $slug >$slug.txt; git add -A; git commit -qm $slug; syntaur complete";

/// The stand-in has `$slug`, `$attempt` and the `$brief`, and can write in `$notes`.
fn shop(plan: &str, lines: &str) -> World {
    let world = World::with_history();
    world.ok("archive billing");
    world.cli("create-mission --from -").stdin(format!("# Shop\n{plan}")).ok();
    world.write(".cache/notes/started", "");
    let preamble = "slug=${SYNTAUR_ASSIGNMENT#*/} notes=$HOME/.cache/notes brief=$(cat)\n\
                    echo $slug >>\"$notes/started\"; attempt=$(grep -cx $slug \"$notes/started\")\n\
                    printf %s \"$brief\" >\"$notes/$slug-$attempt\"";
    world.write_script("../bin/agent", &format!("{preamble}\n{lines}\n{HAND_IN}"));
    world
}

fn started(world: &World) -> Vec<String> {
    world.read(".cache/notes/started").lines().map(str::to_owned).collect()
}

/// Runs to the end, and returns the exit status with the summary.
fn run(world: &World, flags: &str) -> (i32, Value) {
    let done = world.cli(&format!("{RUN} {flags} -- agent")).finish();
    let last = done.stdout.lines().last().unwrap_or_else(|| panic!("{done:?}"));
    (done.code.unwrap(), serde_json::from_str(last).unwrap())
}

struct Running {
    process: Child,
    events: Lines<BufReader<ChildStdout>>,
}

impl Running {
    fn start(world: &World, flags: &str) -> Self {
        let mut process = world.cli(&format!("{RUN} {flags} -- agent")).spawn();
        let events = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { process, events }
    }

    #[track_caller]
    fn until(&mut self, name: &str) -> Value {
        let mut events =
            self.events.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        events
            .find(|event| event["event"] == name)
            .unwrap_or_else(|| panic!("it ended with no `{name}`"))
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Lists the processes of this world's agents.
fn processes(world: &World) -> Vec<Pid> {
    let marks = [format!("HOME={}\0", world.home.display()), "SYNTAUR_ASSIGNMENT=".to_owned()];
    let ours = |entry: std::fs::DirEntry| {
        let variables = std::fs::read_to_string(entry.path().join("environ")).ok()?;
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        marks.iter().all(|mark| variables.contains(mark)).then_some(pid)
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(ours).collect()
}

#[test]
fn a_day_is_four_commands() {
    let plan = "## Tax\n## Cart\n## Pay\nDepends on: Tax, Cart\n";
    let world = shop(
        plan,
        "test $slug != pay || cat tax.txt cart.txt || exit; test -n \"$SYNTAUR_PORT\" || exit",
    );
    world.trust("before-complete: [{run: [test, -f, list.txt]}]");
    let main = world.tip("main");
    let printed = world.ok("run --yes -- agent");
    assert_has(&printed, &["merged    pay", "3 of 3 merged into syntaur-mission/shop"]);
    assert_eq!(world.tip("main"), main);
    assert_has(&world.read(".cache/notes/pay-1"), &["# Syntaur brief: Pay", "`syntaur complete`"]);
    assert_eq!(column(&world.json("attention"), "command"), ["syntaur merge --mission shop"]);
    assert_has(&world.ok("diff --mission shop"), &["against main", "+pay", "Passed: `test"]);

    assert_has(&world.ok("merge --mission shop"), &["Merged the mission shop into main", "Passed"]);
    assert_eq!(world.read("app/pay.txt"), "pay\n");
    assert_eq!(world.git("app", "branch"), "* main\n");
    assert_eq!(world.json("attention"), json!([]));
    assert_has(&world.fails("merge --mission shop"), &["no branch of its own"]);
    assert_has(&world.ok("run -- agent"), &["nothing left to do"]);
}

#[test]
fn work_is_taken_by_priority_and_then_by_the_longest_chain() {
    let plan = "## Alone\n## Root\n## Middle\nDepends on: Root\n## Leaf\nDepends on: Middle\nPriority: low\n\
                ## Urgent\nPriority: high\n";
    let world = shop(plan, "");
    let before = world.snapshot("");
    let planned = column(&world.json("run --dry-run --agents 1"), "slug");
    assert_eq!(planned, ["urgent", "root", "middle", "alone", "leaf"]);
    assert_eq!(world.snapshot(""), before);
    assert_eq!(run(&world, "--agents 1").0, 0);
    assert_eq!(started(&world), planned);
}

#[test]
fn a_conflict_goes_back_with_its_details_and_costs_no_attempt() {
    let lines = "until test -f \"$notes/a-1\" -a -f \"$notes/b-1\"; do sleep 0.02; done\n\
                 test $attempt = 1 || git merge -q syntaur-mission/shop; echo $slug >list.txt";
    let world = shop("## A\n## B\n", lines);
    assert_eq!(run(&world, "--attempts 1").0, 0);
    let again = started(&world).pop().unwrap();
    assert_has(
        &world.read(&format!(".cache/notes/{again}-2")),
        &["Changes requested", "conflicts with syntaur-mission/shop in list.txt"],
    );
}

#[test]
fn a_failing_agent_is_told_why_and_then_left_while_the_rest_goes_on() {
    let world = shop(
        "## Bad\n## Next\nDepends on: Bad\n## Good\n",
        "test $slug = good || { echo draft >draft; echo out of ideas; exit 3; }",
    );
    world.configure(
        "notify: [{events: [merged, abandoned, run-finished], run: [sh, -c, 'cat >>~/events']}]",
    );
    let (code, summary) = run(&world, "--attempts 2");
    assert_eq!((code, &summary["merged"]), (1, &json!(1)));
    assert_eq!(column(&summary["left"], "reason"), ["abandoned", "waits-for"]);
    assert_has(&world.read(".cache/notes/bad-2"), &["exited with status 3", "out of ideas"]);
    assert_eq!(started(&world).len(), 3);
    assert_has(
        &world.paste(
            &format!("`{}`", summary["left"][0]["command"].as_str().unwrap()),
            "syntaur",
            "",
        ),
        &["Log 2 of 2", "out of ideas"],
    );
    assert_eq!(world.read("app/.syntaur/worktrees/bad/draft"), "draft\n");
    let heard =
        || std::fs::read_to_string(world.path("events")).ok().filter(|it| it.lines().count() == 3);
    assert_has(
        &crate::support::eventually(heard),
        &["\"merged\"", "\"abandoned\"", "\"run-finished\""],
    );
}

#[test]
fn work_that_was_given_up_names_its_cause_and_log_and_each_run_counts_from_one() {
    let world = shop("## Bad\n", "echo out of ideas $attempt; exit 3");
    run(&world, "--attempts 1");
    let [item] = &world.json("attention").as_array().unwrap().clone()[..] else { panic!() };
    assert_has(item["reason"].as_str().unwrap(), &["gave up after 1 attempt", "out of ideas 1"]);
    assert_eq!(item["command"], "syntaur log bad --mission shop");

    let mut second = Running::start(&world, "--attempts 1 --watch");
    let event = second.until("started");
    assert_eq!((&event["attempt"], &event["log"]), (&json!(1), &json!(2)));
    // Only once the run has gone on to other work is its record sure to have the failure.
    second.until("idle");
    world.ok("create-assignment Later --mission shop");
    second.until("idle");
    drop(second);
    run(&world, "--attempts 1");
    assert_eq!(started(&world).iter().filter(|slug| *slug == "bad").count(), 2);
}

#[test]
fn work_that_fails_as_merged_uses_up_its_attempts() {
    let world = shop("## Tax\n", "");
    world.trust("before-complete: [{run: [sh, -c, 'echo off by one; test ${PWD##*/} != _merge']}]");
    assert_eq!(column(&run(&world, "--attempts 2").1["left"], "reason"), ["abandoned"]);
    assert_has(&world.read(".cache/notes/tax-2"), &["off by one"]);
    assert_eq!(world.tip(BRANCH), world.tip("main"));
}

#[test]
fn a_watching_run_goes_on_when_the_user_answers_approves_or_adds_work() {
    let lines = "case $slug-$attempt in ask-1) syntaur ask Which; exit;; show-1) syntaur review; exit;; esac";
    let world = shop("## Ask\n## Show\n## Later\nDepends on: Show\n", lines);
    let (code, summary) = run(&world, "");
    let mut reasons = column(&summary["left"], "reason");
    reasons.sort();
    assert_eq!((code, reasons.join(" ")), (1, "question review waits-for".to_owned()));

    let mut running = Running::start(&world, "--watch");
    running.until("idle");
    assert_has(&world.fails("run --yes -- agent"), &["already under way"]);
    for (line, merged) in [
        ("answer --assignment ask Blue", "ask"),
        ("create-assignment New --mission shop", "new"),
        ("complete show", "show"),
    ] {
        world.ok(line);
        assert_eq!(running.until("merged")["slug"], merged);
    }
    assert_eq!(running.until("merged")["slug"], "later");
    assert_has(&world.read(".cache/notes/ask-2"), &["Blue"]);
    running.signal(Signal::INT);
    assert!(running.process.wait().unwrap().success());
}

#[test]
fn nothing_starts_unasked_unconfined_unmeasured_or_for_an_agent() {
    let world = shop("## Tax\n", "");
    assert_has(
        &world.fails("run -- agent"),
        &["edit files, run commands", "no limit on what it spends", "--yes"],
    );
    assert_has(&world.fails("run --yes -- agnet"), &["cannot find the program `agnet`"]);
    assert_has(&world.fails("run --yes --max-cost 5 -- agent"), &["cannot be counted"]);
    assert_has(&world.codex("a").cli("run --yes -- agent").fails(), &["unattended"]);
    world.write_script("../bin/claude", "");
    assert_has(
        &world.fails("run --yes --max-cost 5 -- claude --model homemade"),
        &["homemade has no known price"],
    );
    world.write("app/.syntaur/hooks.yaml", "before-complete: [{run: [make]}]");
    assert_has(&world.fails("run --yes -- agent"), &["not trusted"]);
    world.trust("guards: {fence: off}");
    assert_has(&world.fails("run --yes -- agent"), &["nothing would confine"]);
    assert_eq!((started(&world).len(), world.git("app", "branch")), (0, "* main\n".to_owned()));
}

#[test]
fn a_stand_in_is_fenced_and_its_log_is_private_bounded_and_redacted() {
    let lines = "echo stray >\"$HOME/other/stray\"; yes a line of output | head -c 3000000; echo; cat \"$HOME/token\"";
    let world = shop("## Tax\n", lines);
    world.write("token", crate::support::fake_token() + "\n");
    assert_eq!(run(&world, "").0, 0);
    assert!(!world.exists("other/stray"));
    let log = world.ok("log tax");
    assert!(
        log.len() < 1_100_000
            && log.contains("transitioned")
            && !log.contains(&crate::support::fake_token())
    );
    let logs = files_under(&world.path(".syntaur/state/runs"))
        .into_iter()
        .filter(|it| it.parent().unwrap().ends_with("tax"));
    let modes: Vec<_> = logs
        .map(|it| std::os::unix::fs::MetadataExt::mode(&it.metadata().unwrap()) & 0o777)
        .collect();
    assert_eq!(modes, [0o600, 0o600]);
}

#[test]
fn work_from_before_the_run_is_taken_in_and_others_work_is_left_alone() {
    let world = shop(
        "## Done\n## Next\nDepends on: Done\n## Held\n## Blog\n",
        "grep -q done list.txt || exit",
    );
    world.hand_in("done", 1);
    world.ok("complete done");
    world.ok("grab held --worktree");
    world.ok("edit blog --repository ../other");
    let main = world.tip("main");
    let mut reasons = column(&run(&world, "").1["left"], "reason");
    reasons.sort();
    assert_eq!(reasons, ["held-by", "in-repository"]);
    assert_eq!((started(&world), world.tip("main")), (vec!["next".to_owned()], main));
}
