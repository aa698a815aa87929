//! A whole home as 0.2.0 left it. `tests/fixtures/home-0.2.0/make` says what is in it.

use std::fs::{self, File};

use serde_json::json;

use crate::notify::settle;
use crate::support::{FIXTURES, World, assert_has, column, files_under};

const ROOT: &str = "syntaur-home-0.2.0";
const SCHEMA_TREE: &str = "app/.syntaur/worktrees/schema";

/// Unpacks the home at the path where it was made, so tests take turns with it.
fn in_old_home(test: impl FnOnce(&World)) {
    let archive = format!("{FIXTURES}/home-0.2.0/home.tar.gz");
    let turn = File::open("/var/tmp").unwrap();
    turn.lock().unwrap();
    let _ = fs::remove_dir_all(format!("/var/tmp/{ROOT}"));
    let root = tempfile::Builder::new().prefix(ROOT).rand_bytes(0).tempdir_in("/var/tmp").unwrap();
    let world = World::inside(root, "home");
    let mut tar = world.command("tar");
    tar.args(["--extract", "--no-same-owner", "--file", &archive, "-C"]).arg(&world.root);
    assert!(tar.status().unwrap().success());
    test(&world);
}

#[test]
fn its_work_sessions_and_counts_read_whole() {
    in_old_home(|world| {
        let before = world.snapshot(".syntaur/missions");
        for line in ["status", "attention", "list-playbooks", "brief schema", "rebuild --check"] {
            let done = world.cli(line).finish();
            assert_eq!((done.code, &*done.stderr), (Some(0), ""), "{line}");
        }
        let statuses = column(&world.json("list"), "status");
        assert_eq!(statuses, ["pending", "review", "completed", "in_progress"]);
        let schema = world.json("show schema");
        assert_eq!(schema["claim"]["sessionId"], "claude-1");
        assert_eq!(schema["touchedFiles"], json!(["schema.sql"]));
        assert_eq!(column(&schema["criteria"], "done"), ["true", "false"]);
        assert_eq!(column(&schema["questions"], "question"), ["Which column gets the index?"]);
        assert_eq!(column(&schema["decisions"], "title"), ["Decision 1: Store cents"]);
        assert_has(
            &world.ok("brief schema"),
            &["The table is done", "Add the index", "lock-order"],
        );
        assert_eq!(world.json("allow --list --assignment schema"), json!(["~/blog"]));
        assert_eq!(column(&world.json("sessions"), "sessionId"), ["codex-1", "claude-1"]);
        assert_has(&world.ok("log --denied"), &["boundaries/outside", "~/blog/post.md"]);
        fs::remove_dir_all(world.path("transcripts")).unwrap();
        let usage = world.json("usage");
        assert_eq!(column(&usage["assignments"], "totalTokens"), ["520", "1234"]);
        assert_eq!(world.snapshot(".syntaur/missions"), before);
    });
}

#[test]
fn its_claims_trust_worktrees_and_queue_go_on_working() {
    in_old_home(|world| {
        let agent = world.claude("next").at(SCHEMA_TREE);
        assert_has(&agent.start("startup").notice, &["now holds billing/schema"]);
        agent.assert_rules(&[("blog/post.md", "pass"), ("app/a.sql", "outside")]);
        settle(world);
        assert_has(&world.read("events.jsonl"), &["billing/footer is ready for review"]);
        agent.cli("review").ok();
        assert_has(&world.read("@schema/handoff.md"), &["Passed: `test -f AGENTS.md`"]);
        assert_has(&world.ok("prune"), &["Removed ~/app/.syntaur/worktrees/logo"]);
        assert!(world.exists(&format!("{SCHEMA_TREE}/schema.sql")));
    });
}

#[test]
fn setup_upgrades_it_and_uninstall_gives_back_the_users_files() {
    in_old_home(|world| {
        world.ok("setup --yes");
        for plugin in [".claude/skills/syntaur", ".codex/syntaur-plugin"] {
            let hook = world.path(plugin).join("bin/syntaur-hook");
            assert!(hook.metadata().unwrap().len() > 0, "{plugin}");
        }
        assert_has(&world.read(".claude/settings.json"), &["Bash(syntaur *)"]);
        assert_eq!(column(&world.json("setup --yes")["hosts"], "changes"), ["[]", "[]"]);

        world.ok("setup-adapter --remove");
        world.ok("uninstall --yes");
        assert_eq!(world.read("app/AGENTS.md"), "# Rules of the project\n");
        let claude = "{\n  // mine\n  \"model\": \"opus\"\n}\n";
        assert_eq!(world.read(".claude/settings.json"), claude);
        assert_eq!(world.read(".codex/config.toml"), "# mine\nmodel = \"gpt\"\n");
        let left = [".claude", ".codex", ".config/opencode", "app/.opencode"]
            .map(|folder| files_under(&world.path(folder)).len());
        assert_eq!(left, [1, 1, 0, 0]);
    });
}
