//! `syntaur demo`, in homes and shells that it must neither depend on nor change.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Run, World, assert_has, eventually};

const LAST_WORDS: &str = "The demo's folder is removed.";

fn with_own_temp(world: &World, run: Run) -> Run {
    fs::create_dir_all(world.root.join("temp files")).unwrap();
    run.env("TMPDIR", world.root.join("temp files"))
}

#[track_caller]
fn assert_nothing_is_left(world: &World) {
    let temp = world.root.join("temp files");
    if cfg!(target_os = "linux") {
        let is_ours = |entry: &fs::DirEntry| {
            let variables = fs::read_to_string(entry.path().join("environ")).unwrap_or_default();
            variables.contains(&format!("HOME={}", temp.display()))
        };
        assert_eq!(fs::read_dir("/proc").unwrap().flatten().filter(is_ours).count(), 0);
    }
    assert_eq!(fs::read_dir(temp).unwrap().count(), 0);
}

struct Playing {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Playing {
    fn start(world: &World, line: &str) -> Self {
        for opener in ["xdg-open", "open"] {
            world.write_script(&format!("../bin/{opener}"), "echo \"$1\" >\"$HOME/opened\"");
        }
        let mut process = with_own_temp(world, world.cli(line)).spawn();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { process, lines }
    }

    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        let found = self.lines.by_ref().map(Result::unwrap).find(|line| line.contains(text));
        found.unwrap_or_else(|| panic!("it ended without `{text}`"))
    }

    fn stop(&mut self, signal: Signal) -> Option<i32> {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
        self.process.wait().unwrap().code()
    }
}

impl Drop for Playing {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn it_plays_a_whole_day_in_an_empty_home_and_leaves_it_empty() {
    let world = World::empty();
    let printed = with_own_temp(&world, world.cli("demo --no-open")).ok();
    let mut rest = &*printed;
    for told in [
        "scripted stand-ins",
        "boundaries/other-worktree): you may not write ~/shop/.syntaur/worktrees/add-tax/prices.toml",
        "overlap/same-file",
        "+tax = 0.2",
        "The user comments on prices.toml:2",
        "Merged checkout/add-tax into main",
        "Passed: `sh test.sh`",
        "it conflicts with main in prices.toml",
        "Run `git merge main`",
        "Merged checkout/free-shipping into main",
        "cat prices.toml\n    shipping = 0\n    tax = 20\n",
        "2/3 completed",
        LAST_WORDS,
    ] {
        rest = rest.split_once(told).unwrap_or_else(|| panic!("no `{told}` in turn:\n{printed}")).1;
    }
    assert_eq!(fs::read_dir(&world.home).unwrap().count(), 1);
    assert_eq!(world.snapshot("").len(), 0);
    assert_nothing_is_left(&world);
}

#[test]
fn the_users_git_settings_and_store_play_no_part() {
    let world = World::new();
    world.write_script("hooks/pre-commit", "touch \"$0.ran\"; exit 1");
    let hooks = world.path("hooks").display().to_string();
    world.write(
        ".gitconfig",
        format!("[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[core]\nhooksPath = {hooks}\n"),
    );
    world.configure("guards: {boundaries: off}");
    let before = world.snapshot("");
    let demo = with_own_temp(&world, world.cli("demo --no-open"))
        .env("GIT_CONFIG_GLOBAL", world.path(".gitconfig"))
        .env("GIT_DIR", world.path("app/.git"))
        .env("XDG_CONFIG_HOME", world.path(".config"))
        .env("SYNTAUR_HOME", world.path(".syntaur"));
    let printed = demo.json();
    let last: &Value = printed["steps"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["who"], &last["action"]], ["you", "$ syntaur status"]);
    assert_has(last["output"].as_str().unwrap(), &["2/3 completed"]);
    assert_eq!(world.snapshot(""), before);
    assert_nothing_is_left(&world);
}

#[test]
fn an_agent_under_a_claim_may_play_it_but_gets_no_dashboard() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    assert_eq!(agent.bash("syntaur demo").decision, "");
    let before = world.snapshot("");
    let printed = with_own_temp(&world, agent.cli("demo")).ok();
    assert_has(&printed, &["2/3 completed", "in your own terminal", LAST_WORDS]);
    assert!(!printed.contains("token="), "{printed}");
    assert_eq!(world.snapshot(""), before);
    assert_nothing_is_left(&world);
}

#[test]
fn it_ends_in_a_dashboard_of_its_own_until_ctrl_c() {
    let world = World::empty();
    let mut demo = Playing::start(&world, "demo");
    let announced = demo.until("dashboard is at");
    let url = announced.rsplit(' ').next().unwrap();
    let (site, token) = url.split_once("/?token=").unwrap();
    let client: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let request = client.get(format!("{site}/api/missions"));
    let mut reply = request.header("Authorization", format!("Bearer {token}")).call().unwrap();
    assert_has(&reply.body_mut().read_to_string().unwrap(), &["Checkout"]);
    if cfg!(target_os = "linux") {
        eventually(|| fs::read_to_string(world.path("opened")).ok().filter(|it| it.trim() == url));
    }
    assert_eq!(demo.stop(Signal::INT), Some(0));
    demo.until(LAST_WORDS);
    assert_nothing_is_left(&world);
}

#[test]
fn a_signal_in_the_middle_leaves_nothing() {
    let world = World::empty();
    for (signal, moment) in
        [(Signal::INT, "stand-ins"), (Signal::TERM, "writes prices"), (Signal::HUP, "7. A merge")]
    {
        let mut demo = Playing::start(&world, "demo");
        demo.until(moment);
        assert!(demo.stop(signal).is_some(), "{signal:?} ended it before it could tidy up");
        assert_nothing_is_left(&world);
    }
}

#[test]
fn it_says_when_git_is_missing_or_fails() {
    let world = World::empty();
    let demo = || with_own_temp(&world, world.cli("demo --no-open"));
    assert_has(&demo().env("PATH", world.path("app")).fails(), &["cannot find git"]);
    world.write_script("../bin/git", "echo out of order; exit 3");
    assert_has(&demo().fails(), &["did not go as scripted", "out of order"]);
    assert_nothing_is_left(&world);
}
