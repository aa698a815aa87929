//! A command with several parts is killed after a system call that writes, and then run again.
//!
//! `SYNTAUR_KILLS` is how many of those calls are tried, and `SYNTAUR_STRESS_SEED` chooses them.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::setting;
use crate::support::{World, files_under};

/// `copy_file_range` is left out, since it would start over at each stop.
const WRITING_CALLS: &str = "/^(open|openat|write|pwrite64|ftruncate|rmdir|\
                             (rename|mkdir|unlink|link|symlink|f?chmod)(at2?)?)$";
const TREE: &str = "app/.syntaur/worktrees/schema";
const FILES: usize = 4;
const SETUP: &str = "setup --yes --claude --codex --allow-store";
const LONGEST_RUN: Duration = Duration::from_mins(1);
const PLUGINS: [&str; 2] = [".claude/skills/syntaur", ".codex/syntaur-plugin"];

#[derive(Clone, Copy, Debug)]
enum Victim {
    /// The process that made the call, be that `syntaur` or a git that it started.
    Caller,
    Everyone,
}

/// Runs `syntaur`, with each process held after each call that writes, and kills at the call
/// numbered `fatal`. Returns how many there were.
fn run_until(world: &World, line: &str, fatal: usize, victim: Victim) -> usize {
    let mut strace = world.command("strace");
    strace.args(["--follow-forks", "--quiet=all", "--output=/dev/stderr", "--string-limit=0"]);
    strace.arg(format!("--trace={WRITING_CALLS}"));
    strace.arg(format!("--inject={WRITING_CALLS}:signal=STOP"));
    strace.arg("syntaur").args(line.split(' ')).process_group(0);
    strace.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut strace = strace.spawn().expect("these tests need strace");
    let (_is_running, end) = mpsc::channel::<()>();
    let group = Pid::from_child(&strace);
    // strace can wait for ever on a thread that is starting a program. That run ends as one more kill.
    std::thread::spawn(move || {
        let is_stuck = end.recv_timeout(LONGEST_RUN) == Err(RecvTimeoutError::Timeout);
        is_stuck.then(|| kill_process_group(group, Signal::KILL))
    });
    let (mut count, mut has_written) = (0, HashMap::new());
    for line in BufReader::new(strace.stderr.take().unwrap()).lines().map_while(Result::ok) {
        let (number, event) = line.split_once(' ').unwrap_or_default();
        let Some(pid) = number.parse().ok().and_then(Pid::from_raw) else { continue };
        let event = event.trim_start();
        if event.starts_with(char::is_alphabetic) {
            has_written.insert(pid, !event.starts_with("open") || event.contains("O_CREAT"));
        } else if event.contains("stopped by SIGSTOP") {
            let is_write = has_written.remove(&pid) == Some(true);
            count += usize::from(is_write);
            let _ = match victim {
                _ if !is_write || count != fatal => kill_process(pid, Signal::CONT),
                Victim::Caller => kill_process(pid, Signal::KILL),
                Victim::Everyone => kill_process_group(group, Signal::KILL),
            };
        }
    }
    strace.wait().unwrap();
    count
}

/// Makes a new world for each kill, and hands it to `recover` afterwards.
fn kill_in_turn(prepare: impl Fn() -> World, line: &str, recover: impl Fn(&World)) {
    let calls = run_until(&prepare(), line, 0, Victim::Everyone);
    assert!(calls > 5, "`{line}` made only {calls} calls that write");
    let victims = |call| [(call, Victim::Caller), (call, Victim::Everyone)];
    let mut kills: Vec<_> = (1..=calls).flat_map(victims).collect();
    fastrand::Rng::with_seed(setting("SYNTAUR_STRESS_SEED", 1)).shuffle(&mut kills);
    for (call, victim) in kills.into_iter().take(setting("SYNTAUR_KILLS", 16).try_into().unwrap()) {
        println!("{victim:?} at call {call} of {calls}");
        let world = prepare();
        run_until(&world, line, call, victim);
        recover(&world);
    }
}

fn with_files() -> World {
    let world = World::new();
    for number in 1..FILES {
        world.write(&format!("app/src/{number}.txt"), "text\n");
    }
    world.commit("app");
    world
}

fn worktrees_and_branches(world: &World) -> [usize; 3] {
    let folders = std::fs::read_dir(world.path("app/.syntaur/worktrees")).into_iter().flatten();
    let [listed, branches] = ["worktree list", "branch"].map(|it| world.git("app", it));
    [folders.count(), listed.lines().count() - 1, branches.lines().count() - 1]
}

#[test]
#[ignore = "it needs strace, so .ci/run asks for it by name"]
fn a_killed_grab_leaves_no_half_worktree_for_the_next() {
    kill_in_turn(with_files, "grab schema --worktree", |world| {
        let again = world.cli("grab schema --worktree").finish();
        let had_finished = again.stderr.contains("reserved for the next session");
        assert!(again.code == Some(0) || had_finished, "{again:?}");
        assert_eq!(world.git(TREE, "ls-files").lines().count(), FILES);
        assert_eq!(world.git(TREE, "status --porcelain"), "");
        assert_eq!(world.front("@schema/assignment.md")["workspace"]["parentBranch"], "main");
        assert_eq!(worktrees_and_branches(world), [1, 1, 1]);
        world.git(TREE, "commit -q --allow-empty -m more");
        assert!(!world.git("app", "worktree list").contains("locked"));
    });
}

#[test]
#[ignore = "it needs strace, so .ci/run asks for it by name"]
fn the_next_prune_finishes_a_killed_one() {
    let merged = || {
        let world = with_files();
        world.ok("grab schema --worktree");
        world.write(&format!("{TREE}/new.txt"), "new\n");
        world.commit(TREE);
        world.ok("complete schema");
        world.git("app", "merge -q syntaur/billing/schema");
        world
    };
    kill_in_turn(merged, "prune", |world| {
        let again = world.cli("prune").finish();
        assert_eq!(worktrees_and_branches(world), [0, 0, 0], "{again:?}");
        assert_eq!(world.git("app", "show main:new.txt"), "new\n");
    });
}

#[test]
#[ignore = "it needs strace, so .ci/run asks for it by name"]
fn a_killed_merge_is_all_or_nothing_once_the_next_command_has_run() {
    let handed_in = || {
        let world = World::with_history();
        world.write("app/README.md", "the user's edit\n");
        world.hand_in("schema", 1);
        world
    };
    kill_in_turn(handed_in, "merge schema", |world| {
        world.ok("status");
        let is_merged = world.git("app", "log main").contains("Merge: Schema");
        assert_eq!(world.status("schema"), if is_merged { "completed" } else { "review" });
        assert_eq!(world.read("app/list.txt").contains("schema"), is_merged);
        assert_eq!(world.exists(TREE), !is_merged);
        assert_eq!(world.git("app", "status --porcelain"), " M README.md\n");
        world.ok("merge schema");
        assert_eq!(world.git("app", "log main").matches("Merge: Schema").count(), 1);
        assert_eq!(worktrees_and_branches(world), [0, 0, 0]);
    });
}

#[test]
#[ignore = "it needs strace, so .ci/run asks for it by name"]
fn a_killed_undo_loses_neither_state() {
    let changed_again = || {
        let world = World::with_history();
        world.hand_in("schema", 1);
        world.change_line("schema", 2);
        world.commit(TREE);
        world.write(&format!("{TREE}/draft.txt"), "draft\n");
        world
    };
    kill_in_turn(changed_again, "undo schema --to 1 --yes", |world| {
        world.ok("status");
        let is_undone = !world.exists(&format!("{TREE}/draft.txt"));
        assert_eq!(world.read(&format!("{TREE}/list.txt")).contains("<2>"), is_undone);
        assert_eq!(
            world.git(TREE, "status --porcelain"),
            if is_undone { "" } else { "?? draft.txt\n" }
        );
        if is_undone {
            world.ok("undo schema --to 2 --yes");
        }
        assert_eq!(world.read(&format!("{TREE}/draft.txt")), "draft\n");
    });
}

fn with_own_settings() -> World {
    let world = World::empty();
    world.write(".claude/settings.json", "{\n  \"model\": \"mine\"\n}\n");
    world.write(".codex/config.toml", "model = \"mine\"\n");
    world
}

/// The size of each of the hosts' files, by its path in the home.
fn host_files(world: &World) -> BTreeMap<PathBuf, u64> {
    let files = [".claude", ".codex"].into_iter().flat_map(|dir| files_under(&world.path(dir)));
    let entry = |path: PathBuf| {
        (path.strip_prefix(&world.home).unwrap().into(), path.metadata().unwrap().len())
    };
    files.map(entry).collect()
}

#[test]
#[ignore = "it needs strace, so .ci/run asks for it by name"]
fn after_a_killed_setup_the_next_one_finishes_and_uninstall_takes_all_back() {
    let untouched = with_own_settings();
    let before = host_files(&untouched);
    untouched.ok(SETUP);
    let installed = host_files(&untouched);
    kill_in_turn(with_own_settings, SETUP, |world| {
        world.ok(SETUP);
        assert_eq!(host_files(world), installed);
        world.ok("uninstall --yes");
        assert_eq!(host_files(world), before);
    });
}

#[test]
#[ignore = "it needs strace, so .ci/run asks for it by name"]
fn a_killed_upgrade_always_leaves_a_plugin() {
    let outdated = || {
        let world = with_own_settings();
        world.ok(SETUP);
        for plugin in PLUGINS {
            world.write(&format!("{plugin}/bin/syntaur-hook"), "an older build");
        }
        world
    };
    let upgraded = outdated();
    upgraded.ok(SETUP);
    kill_in_turn(outdated, SETUP, |world| {
        for plugin in PLUGINS {
            assert!(world.exists(&format!("{plugin}/bin/syntaur-hook")), "{plugin}");
            assert!(world.exists(&format!("{plugin}/hooks/hooks.json")), "{plugin}");
        }
        world.ok(SETUP);
        assert_eq!(host_files(world), host_files(&upgraded));
    });
}
