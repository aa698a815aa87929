//! Many processes at once, killed processes, and writes that fail.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Finished, Run, World, assert_has, column, files_under};

const AGENTS: usize = 32;

/// Starts them all at the same moment, and returns those that succeeded and those that failed.
fn race(run: impl Fn(usize) -> Run + Sync) -> (Vec<Finished>, Vec<Finished>) {
    let gate = Barrier::new(AGENTS);
    let one = |n| {
        let prepared = run(n);
        gate.wait();
        prepared.finish()
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..AGENTS).map(|n| scope.spawn(move || one(n))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .partition(|done| done.code == Some(0))
    })
}

fn field(done: &Finished, name: &str) -> String {
    serde_json::from_str::<Value>(&done.stdout).unwrap()[name].as_str().unwrap().to_owned()
}

#[test]
fn of_simultaneous_grabs_one_wins_and_the_others_are_told_who() {
    let world = World::new();
    let (won, lost) =
        race(|n| world.cli("grab schema --json").env("SYNTAUR_SESSION_ID", format!("s{n}")));
    assert_eq!(won.len(), 1);
    let winner = field(&won[0], "sessionId");
    for done in lost {
        assert_has(&done.stderr, &[&format!("(session {winner})")]);
    }
    assert_eq!(world.rows(), [format!("{winner} schema active")]);
    assert_eq!(race(|_| world.cli("grab api")).0.len(), 1);
}

#[test]
fn of_simultaneous_starts_one_wins() {
    let world = World::new();
    let (won, lost) = race(|n| world.cli(&format!("start schema --agent a{n}")));
    assert_eq!(won.len(), 1);
    let winner = world.front("@schema/assignment.md")["assignee"].as_str().unwrap().to_owned();
    for done in lost {
        assert_has(&done.stderr, &[&format!("held by {winner}\n")]);
    }
}

#[test]
fn simultaneous_nexts_each_get_a_different_assignment() {
    let world = World::new();
    world.ok("create-mission Second");
    for n in 0..18 {
        world.ok(&format!("create-assignment t{n} --mission {}", ["billing", "second"][n % 2]));
    }
    let (won, lost) =
        race(|n| world.cli("grab --next --json").env("SYNTAUR_SESSION_ID", format!("s{n}")));
    assert_eq!(won.len(), 20);
    assert_eq!(
        won.iter().map(|done| field(done, "assignmentSlug")).collect::<BTreeSet<_>>().len(),
        20
    );
    for done in lost {
        assert_has(&done.stderr, &["no assignment is ready"]);
    }
    assert_eq!(world.rows().len(), 20);
    world.ok("rebuild --check");
}

#[test]
fn of_sessions_that_start_together_one_adopts_the_reservation() {
    let world = World::new();
    world.ok("grab schema");
    let start = |n| format!(r#"{{"hook_event_name": "SessionStart", "session_id": "s{n}"}}"#);
    let (done, _) = race(|n| world.codex("unused").hook().stdin(start(n)));
    assert_eq!(done.iter().filter(|done| done.stdout.contains("now holds")).count(), 1);
}

#[test]
fn simultaneous_records_are_all_kept() {
    let world = World::new();
    for command in ["handoff --summary", "progress", "criteria add"] {
        assert_eq!(
            race(|n| world.cli(&format!("{command} entry-{n} --assignment schema"))).0.len(),
            AGENTS
        );
    }
    let shown = world.json("show schema");
    for list in ["handoffs", "progress", "criteria"] {
        assert_eq!(
            column(&shown[list], "text").into_iter().collect::<BTreeSet<_>>().len(),
            AGENTS,
            "{list}"
        );
    }
    assert_eq!(world.front("@schema/handoff.md")["handoffCount"], AGENTS);
    assert_has(&world.read("@schema/handoff.md"), &["## Handoff 1:", "## Handoff 32:"]);
    assert_eq!(race(|_| world.cli("create-mission Same")).0.len(), 1);
}

#[test]
fn a_kill_at_any_moment_leaves_whole_files_and_no_stuck_lock() {
    let world = World::new();
    let agent = world.claude("a");
    let clock = Instant::now();
    agent.cli("grab schema").ok();
    let lifetime = clock.elapsed().max(Duration::from_millis(1));
    for round in 0..100 {
        let created = format!("create-assignment t{round} --mission billing");
        let lines = [
            "handoff --summary note --assignment schema",
            "release schema",
            "grab schema",
            "progress note --assignment api",
            &created,
        ];
        let mut child = agent.cli(lines[round % lines.len()]).spawn();
        std::thread::sleep(lifetime * u32::try_from(round).unwrap() / 100);
        child.kill().unwrap();
        child.wait().unwrap();

        let listed = world.cli("list").finish();
        assert_eq!((listed.code, &*listed.stderr), (Some(0), ""));
        let handoffs = world.read("@schema/handoff.md").matches("### Summary\nnote\n").count();
        assert_eq!(world.front("@schema/handoff.md")["handoffCount"], handoffs);
    }
    for slug in column(&world.json("list"), "slug") {
        let visible = files_under(&world.path(&format!("@{slug}")))
            .into_iter()
            .filter(|file| file.extension().unwrap() == "md");
        assert_eq!(visible.count(), 5, "{slug}");
    }
    agent.cli("grab schema").ok();
    agent.cli("complete").ok();
    world.ok("rebuild --check");
}

/// `script` runs in a shell that ends by starting `syntaur` with `line`.
fn under(world: &World, wrapper: &[&str], script: &str, line: &str) -> Run {
    let mut command = world.command(wrapper[0]);
    command.args(&wrapper[1..]).args(["sh", "-ec", &format!("{script}; exec syntaur {line}")]);
    Run::new(command, &world.home)
}

const WRITING: [&str; 6] = [
    "grab api",
    "complete schema",
    "release schema",
    "handoff --summary note --assignment schema",
    "create-assignment New --mission billing",
    "create-mission New",
];

#[test]
fn a_full_disk_loses_nothing() {
    let world = World::new();
    world.ok("grab schema");
    let before = world.snapshot("");
    for line in WRITING {
        // With no room for a single byte, every write fails as it would on a full disk.
        let error = under(&world, &["env"], "trap '' XFSZ; ulimit -f 0", line).fails();
        assert_has(&error, &["cannot write"]);
        assert_eq!(world.snapshot(""), before, "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_store_loses_nothing_and_is_explained_as_a_sandbox() {
    use std::os::unix::fs::MetadataExt;
    let world = World::new();
    world.ok("grab schema");
    let before = world.snapshot("");
    // Permissions do not stop root, who can mount instead.
    let is_root = world.home.metadata().unwrap().uid() == 0;
    let (wrapper, script) = if is_root {
        (&["unshare", "--mount"][..], "mount --bind -o ro \"$HOME/.syntaur\" \"$HOME/.syntaur\"")
    } else {
        (&["env"][..], "chmod -R a-w \"$HOME/.syntaur\"")
    };
    for line in WRITING.into_iter().filter(|line| !line.starts_with("release")) {
        let error = under(&world, wrapper, script, line).env("CODEX_SESSION_ID", "a").fails();
        assert_has(&error, &["sandbox", "syntaur setup --allow-store"]);
        assert_eq!(world.snapshot(""), before, "{line}");
    }
    assert!(
        world.command("chmod").args(["-R", "u+w"]).arg(&world.home).status().unwrap().success()
    );
}

#[test]
fn a_command_says_what_it_is_waiting_for_and_then_goes_on() {
    use std::io::BufRead;
    let world = World::new();
    let held = std::fs::File::open(world.path("@/")).unwrap();
    held.lock().unwrap();
    let mut child = world.cli("progress Saved --assignment schema").spawn();
    let said =
        std::io::BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(said.contains("waiting for another command"), "{said}");
    drop(held);
    assert!(child.wait_with_output().unwrap().status.success());
    assert!(world.read("@schema/assignment.md").contains("Saved"));
}
