//! A large mission, while agents, git and the runner itself are killed.
//!
//! `SYNTAUR_STRESS_SEED` chooses the graph and the victims.

use std::process::Stdio;
use std::time::Duration;

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};

use super::{BRANCH, RUN, processes, shop};
use crate::support::{World, column, executable};

/// Two stand-ins on one assignment would meet at the lock. Work that lacks what it builds on fails.
/// A merge that a kill has broken is never committed, since that would drop the others' files.
const LINES: &str = "exec 9>\"$notes/$slug.lock\"; flock -w 1 9 || echo $slug >>\"$notes/doubled\"\n\
    for need in $(grep ^$slug: \"$HOME/needs\" | cut -d: -f2); do test -f $need.txt || echo $slug >>\"$notes/early\"; done\n\
    test $attempt = 1 || git merge --quit || exit\n\
    test $attempt = 1 || { git add -A; git commit -qm kept; git merge -q -X ours syntaur-mission/shop || exit; }\n\
    case $slug in *0) echo $slug >list.txt;; esac; sleep 0.1";

fn gits(world: &World) -> Vec<Pid> {
    let home = format!("HOME={}\0", world.home.display());
    let ours = |entry: std::fs::DirEntry| {
        let read = |name| std::fs::read_to_string(entry.path().join(name)).ok();
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        (read("comm")? == "git\n" && read("environ")?.contains(&home)).then_some(pid)
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(ours).collect()
}

fn survive(assignments: usize, kills: usize) {
    let seed = std::env::var("SYNTAUR_STRESS_SEED").map_or(1, |it| it.parse().unwrap());
    let mut dice = Rng::with_seed(seed);
    let (mut plan, mut needs) = (String::new(), String::new());
    for number in 0..assignments {
        let count = if number < 16 { 0 } else { dice.usize(..3) };
        let earlier: Vec<_> = (0..count).map(|_| format!("w{}", dice.usize(..number))).collect();
        plan += &format!("## w{number}\nDepends on: {}\n", earlier.join(", "));
        needs += &format!("w{number}:{}\n", earlier.join(" "));
    }
    let world = shop(&plan, LINES);
    world.write("needs", needs);
    let (main, line) =
        (world.tip("main"), format!("{RUN} --mission shop --agents 16 --attempts 6 -- agent"));
    let start = || {
        let mut command = world.command(executable("syntaur"));
        command.args(line.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };

    let mut runner = start();
    for _ in 0..kills {
        std::thread::sleep(Duration::from_millis(dice.u64(50..400)));
        let victims = match dice.u8(..5) {
            0 => vec![Pid::from_child(&runner)],
            1 | 2 => gits(&world),
            _ => processes(&world),
        };
        let _ = dice.choice(victims).map(|victim| kill_process(victim, Signal::KILL));
        std::thread::sleep(Duration::from_millis(10));
        if runner.try_wait().unwrap().is_some() {
            runner = start();
        }
    }
    runner.kill().unwrap();
    runner.wait().unwrap();
    let last = world.cli(&line).finish();
    let summary: serde_json::Value =
        serde_json::from_str(last.stdout.lines().last().unwrap_or_else(|| panic!("{last:?}")))
            .unwrap();

    let left = column(&summary["left"], "slug");
    let (log, files) = (
        world.git("app", &format!("log --first-parent {BRANCH}")),
        world.git("app", &format!("ls-tree {BRANCH}")),
    );
    for slug in (0..assignments).map(|number| format!("w{number}")) {
        let merges = log.matches(&format!("Assignment: shop/{slug}\n")).count();
        assert_eq!(
            merges,
            usize::from(!left.contains(&slug)),
            "{slug}, with the seed {seed}: {summary}"
        );
        assert!(merges == 0 || files.contains(&format!("\t{slug}.txt")), "{slug}");
    }
    assert!(left.len() <= assignments / 10, "{summary}\n{}", last.stderr);
    assert!(!world.exists(".cache/notes/doubled") && !world.exists(".cache/notes/early"));
    assert_eq!((world.tip("main"), processes(&world)), (main, Vec::new()));
    world.git("app", "fsck --no-dangling");
}

#[test]
fn thirty_assignments_are_each_merged_once_or_reported() {
    survive(30, 15);
}

#[test]
#[ignore = "it takes a minute, so .ci/run asks for it by name"]
fn two_hundred_assignments_survive_a_hundred_kills() {
    survive(200, 100);
}
