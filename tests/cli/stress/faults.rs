//! With the database or the disk in trouble, the boundary still answers and nothing is overwritten.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Agent, Run, World, assert_has};

const DATABASE: &str = ".syntaur/syntaur.db";

fn assert_bounded(agent: &Agent) {
    agent.assert_rules(&[("app/main.rs", "pass"), ("other/README.md", "outside")]);
}

/// A holder stays bounded, and a new session can take work, record it and finish it. Returns
/// what `grab` said on the way.
fn work_goes_on(world: &World, holder: &Agent) -> String {
    assert_bounded(holder);
    let newcomer = world.codex("newcomer");
    newcomer.start("startup");
    assert_has(&newcomer.cli("grab schema").fails(), &["(session holder)"]);
    let grabbed = newcomer.cli("grab api").finish();
    assert_eq!(grabbed.code, Some(0), "{grabbed:?}");
    assert_bounded(&newcomer);
    newcomer.cli("handoff --summary kept").ok();
    newcomer.cli("complete").ok();
    newcomer.end("other");
    assert_has(&world.read("@api/handoff.md"), &["kept"]);
    assert_eq!(world.front("@api/assignment.md")["status"], "completed");
    assert_eq!(world.holder("schema"), "holder");
    grabbed.stderr
}

#[test]
fn a_locked_database_stops_no_work_and_keeps_its_rows() {
    let world = World::new();
    let holder = world.claude("holder").holding("schema");
    let database = world.database();
    database.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert_has(&work_goes_on(&world, &holder), &["syntaur.db", "locked"]);
    drop(database);
    assert_eq!(world.rows(), ["holder schema active"]);
}

#[test]
fn a_corrupt_database_stops_no_work_is_left_alone_and_is_named_by_doctor() {
    const PAGE: usize = 4096;
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes[..100].fill(b'x'),
        |bytes| bytes.truncate(PAGE + 100),
        // The table of sessions alone, so that the file still opens.
        |bytes| bytes[PAGE..2 * PAGE].fill(b'x'),
    ];
    for damage in damages {
        let world = World::new();
        let holder = world.claude("holder").holding("schema");
        let mut bytes = fs::read(world.path(DATABASE)).unwrap();
        damage(&mut bytes);
        world.write(DATABASE, &bytes);
        let report = world.cli("doctor").finish();
        assert_eq!(report.code, Some(1), "{report:?}");
        assert_has(&report.stdout, &["syntaur.db", "move the file away"]);
        assert_has(&work_goes_on(&world, &holder), &["syntaur.db"]);
        assert!(fs::read(world.path(DATABASE)).unwrap() == bytes);
    }
}

#[test]
fn a_missing_database_stops_no_work_and_is_made_again() {
    let world = World::new();
    let holder = world.claude("holder").holding("schema");
    fs::remove_file(world.path(DATABASE)).unwrap();
    assert!(!work_goes_on(&world, &holder).contains("syntaur.db"));
    holder.start("resume");
    assert_eq!(world.rows(), ["holder schema active", "newcomer api completed"]);
    world.ok("doctor");
}

/// The bytes of every file in the home.
fn contents(world: &World) -> BTreeMap<PathBuf, Vec<u8>> {
    world.snapshot("").into_iter().map(|(path, (bytes, _))| (path, bytes)).collect()
}

/// Runs the hook's events and the commands that write, each after `script` in a shell that
/// `wrapper` starts. Each command must fail with `cause`.
fn assert_survives(world: &World, wrapper: &[&str], script: &str, cause: &str) {
    let run = |line: &str| {
        let mut command = world.command(wrapper[0]);
        command.args(&wrapper[1..]).args(["sh", "-ec", &format!("{script}; exec {line}")]);
        Run::new(command, &world.home)
    };
    let send = |session: &str, event: &str, file: &str| {
        let payload = json!({
            "hook_event_name": event, "session_id": session, "cwd": world.path("app"),
            "tool_name": "Write", "tool_input": {"file_path": world.path(file), "content": "x"},
        });
        run("syntaur-hook claude").stdin(payload.to_string()).ok()
    };
    let before = contents(world);
    for session in ["holder", "newcomer"] {
        send(session, "SessionStart", "");
        assert_eq!(send(session, "PreToolUse", "app/main.rs"), "");
        assert_has(&send(session, "PreToolUse", "other/x"), &["\"deny\"", "boundaries/outside"]);
        for event in ["PostToolUse", "PreCompact", "Stop", "SessionEnd"] {
            send(session, event, "@schema/assignment.md");
        }
    }
    for line in [
        "grab api",
        "complete schema",
        "release schema",
        "progress note --assignment schema",
        "create-assignment New --mission billing",
        "setup --yes --claude --codex --allow-store",
    ] {
        assert_has(&run(&format!("syntaur {line}")).fails(), &[cause]);
    }
    assert_has(&run("syntaur list").ok(), &["schema", "in_progress"]);
    let mut after = contents(world);
    // A log may have been created with nothing in it.
    after.retain(|path, bytes| before.contains_key(path) || !bytes.is_empty());
    assert_eq!(after.keys().collect::<Vec<_>>(), before.keys().collect::<Vec<_>>());
    assert!(after == before);
}

#[test]
fn on_a_full_disk_the_boundary_answers_and_nothing_changes() {
    let world = World::new();
    let holder = world.claude("holder").holding("schema");
    world.write(".claude/settings.json", "{\"model\": \"mine\"}\n");
    // With no room for a single byte, every write fails as it would on a full disk.
    assert_survives(&world, &["env"], "trap '' XFSZ; ulimit -f 0", "cannot write");
    work_goes_on(&world, &holder);
}

#[cfg(target_os = "linux")]
#[test]
fn in_a_read_only_home_the_boundary_answers_and_nothing_changes() {
    use std::os::unix::fs::MetadataExt;
    let world = World::new();
    let holder = world.claude("holder").holding("schema");
    world.write(".claude/settings.json", "{\"model\": \"mine\"}\n");
    // Permissions do not stop root, who can mount instead.
    if world.home.metadata().unwrap().uid() == 0 {
        let script = r#"mount --bind -o ro "$HOME" "$HOME"; cd "$HOME/app""#;
        assert_survives(&world, &["unshare", "--mount"], script, "cannot ");
    } else {
        assert_survives(&world, &["env"], r#"chmod -R a-w "$HOME""#, "cannot ");
        let mut restore = world.command("chmod");
        assert!(restore.args(["-R", "u+w"]).arg(&world.home).status().unwrap().success());
    }
    work_goes_on(&world, &holder);
}

#[test]
fn a_file_that_an_editor_saves_during_a_command_is_not_overwritten() {
    let world = World::new();
    world.commit("app");
    // Git runs this in the middle of `grab`.
    let file = world.path("@schema/assignment.md");
    let typing = format!("echo 'Typed meanwhile.' >> '{}'", file.display());
    world.write_script("app/.git/hooks/post-checkout", &typing);

    world.ok("grab schema --worktree");
    let text = world.read("@schema/assignment.md");
    assert_has(&text, &["status: in_progress", "Typed meanwhile."]);
}
