//! What an agent may write under a claim.

use serde_json::json;

use crate::support::{World, assert_has, assert_text};

#[test]
fn each_place_has_its_rule_in_both_hosts() {
    let world = World::new();
    world.link("app/sibling", "../other");
    world.link("app/dangling.log", world.path("logs/new.log"));
    world.link("shortcut", "app");
    let claude = world.claude("a").holding("schema");
    for agent in [claude, world.codex("b")] {
        agent.assert_rules(&[
            ("app/src/new/deep.rs", "pass"),
            ("shortcut/src/main.rs", "pass"),
            ("@schema/notes/extra.md", "pass"),
            ("@/resources/api.md", "pass"),
            ("@/memories/lock.md", "pass"),
            ("/tmp/syntaur-never-written/x", "pass"),
            ("/dev/null", "pass"),
            ("/dev/stdout", "pass"),
            ("@/mission.md", "mission-file"),
            ("@/agent.md", "mission-file"),
            ("@/_status.md", "derived"),
            ("@/manifest.md", "derived"),
            ("@/resources/_index.md", "derived"),
            ("@/memories/_drafts/a.md", "derived"),
            ("@api/plan.md", "other-assignment"),
            ("@schema-2/plan.md", "other-assignment"),
            (".syntaur/config.md", "store"),
            (".syntaur/state/claims/x.json", "store"),
            ("app/.syntaur/context.json", "project-state"),
            ("app/.syntaur/hooks.yaml", "project-state"),
            ("app/.Syntaur/context.json", "project-state"),
            ("app/.cursor/rules/syntaur-protocol.mdc", "adapter-file"),
            ("app-2/a.rs", "outside"),
            ("app/../other/a.rs", "outside"),
            ("app/sibling/new/a.rs", "outside"),
            ("app/dangling.log", "outside"),
            ("/var/tmp/x", "outside"),
        ]);
    }
}

#[test]
fn a_denial_names_the_path_the_rule_and_the_way_on() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    world.link("app/sibling", "../other");
    assert_text!(
        [agent.write("@/mission.md").text, agent.write("app/sibling/a.rs").text].join("\n\n")
    );
}

#[test]
fn without_a_claim_nothing_is_refused_and_no_store_appears() {
    let world = World::empty();
    let agent = world.claude("a");
    agent.start("startup");
    agent.assert_rules(&[(".bashrc", "pass"), ("app/.syntaur/context.json", "pass")]);
    agent.end("other");
    assert!(!world.exists(".syntaur"));
}

#[test]
fn every_file_tool_is_judged_and_reads_are_not() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    let path = world.path("other/a");
    for (tool, input, rule) in [
        ("Edit", json!({"file_path": path, "old_string": "a", "new_string": "b"}), "outside"),
        ("MultiEdit", json!({"file_path": "~/other/a", "edits": []}), "outside"),
        ("NotebookEdit", json!({"notebook_path": "../other/a", "new_source": "1"}), "outside"),
        ("Read", json!({"file_path": path}), "pass"),
        ("mcp__notes__save", json!({"file_path": 7, "content": {}}), "pass"),
    ] {
        assert_eq!(agent.call(tool, input).rule(), rule, "{tool}");
    }
}

#[test]
fn every_section_of_a_patch_and_both_ends_of_a_move_are_judged() {
    let world = World::new();
    world.link("app/sibling", "../other");
    let agent = world.codex("a").holding("schema");
    for (sections, rule) in [
        ("*** Add File: a\n+x\n*** Update File: b\n@@\n-x\n+y\n*** Delete File: c", "pass"),
        ("*** Add File: a\n+x\n*** Delete File: ../other/c", "outside"),
        ("*** Update File: a\n*** Move to: ../other/a\n@@\n-x\n+y", "outside"),
        ("*** Update File: ../other/a\n*** Move to: a\n@@\n-x\n+y", "outside"),
        ("*** Add File: a\r\n+x\r\n  *** Add File: ../other/a \r\n+y\r", "outside"),
        ("*** Update File: a\n@@\n *** Add File: ../other/a\n+y", "pass"),
        ("*** Delete File: sibling", "pass"),
        ("*** Add File: sibling/../a\n+x", "pass"),
        ("*** Add File: ~/a\n+x", "pass"),
    ] {
        assert_eq!(agent.patch(sections).rule(), rule, "{sections}");
    }
}

#[test]
fn a_path_with_two_readings_must_pass_both() {
    let world = World::new();
    world.link("app/sibling", "../other");
    world.link("inward", "app/src");
    let agent = world.claude("a").holding("schema");
    agent.assert_rules(&[
        ("app/sibling/../x", "outside"),
        ("inward/../x", "outside"),
        ("app/sibling/../app/x", "pass"),
    ]);
}

#[test]
fn the_stores_rules_hold_inside_the_workspace() {
    let world = World::new();
    let mut agent = world.claude("a");
    let store = world.path("app/store");
    agent.vars.push(("SYNTAUR_HOME", store.clone()));
    for line in ["create-assignment Job --one-off", "grab job"] {
        agent.cli(line).env("SYNTAUR_HOME", &store).ok();
    }
    agent.assert_rules(&[
        ("app/a.rs", "pass"),
        ("app/store/missions/job/assignments/job/plan.md", "pass"),
        ("app/store/missions/job/mission.md", "mission-file"),
        ("app/store/config.md", "store"),
    ]);
}

#[test]
fn the_stores_rules_hold_in_tmp() {
    let world = World::new();
    let tmp = tempfile::tempdir_in("/tmp").unwrap();
    let agent = world.claude("a");
    for line in ["create-assignment Job --one-off", "grab job"] {
        agent.cli(line).arg("--dir").arg(tmp.path().join("missions")).ok();
    }
    let name = |file: &str| format!("{}/{file}", tmp.path().display());
    agent.assert_rules(&[
        (&name("free.txt"), "pass"),
        (&name("missions/job/mission.md"), "mission-file"),
    ]);
}

#[test]
fn the_hosts_own_folders_are_open() {
    let world = World::new();
    world.write(
        "app/.claude/settings.json",
        r#"{"plansDirectory": "../plans", "autoMemoryDirectory": "~"}"#,
    );
    let mut agent = world.claude("a").holding("schema");
    agent
        .vars
        .extend([("CLAUDE_CONFIG_DIR", world.path("cfg")), ("TMPDIR", world.path("scratch"))]);
    agent.assert_rules(&[
        ("cfg/plans/a.md", "pass"),
        ("cfg/projects/-any/memory/a.md", "pass"),
        ("cfg/agent-memory/helper/a.md", "pass"),
        ("plans/a.md", "pass"),
        ("scratch/a", "pass"),
        ("cfg/projects/-any/transcript.jsonl", "outside"),
        ("cfg/settings.json", "outside"),
        (".claude/plans/a.md", "outside"),
    ]);
    let input = json!({"file_path": world.path("pad/a"), "content": ""});
    let payload =
        json!({"tool_name": "Write", "tool_input": input, "scratchpad_dir": world.path("pad")});
    assert_eq!(agent.send("PreToolUse", payload).rule(), "pass");
    agent.vars.push(("TMPDIR", world.root.clone()));
    agent.assert_rules(&[(".bashrc", "outside")]);
}

#[test]
fn settings_stay_editable_unless_the_edit_turns_hooks_off() {
    let world = World::new();
    world.write(
        "app/.claude/settings.json",
        "{\r\n  \"enabledPlugins\": {\"syntaur@team\": true}\r\n}\r\n",
    );
    world.write("app/.codex/config.toml", "[features]\nhooks = true\n");
    let agent = world.claude("a").holding("schema");
    for (name, text, rule) in [
        ("app/.claude/settings.local.json", r#"{"model": "x"}"#, "pass"),
        ("app/.claude/settings.local.json", r#"{"disableAllHooks": true}"#, "host-settings"),
        (
            "app/.claude/settings.local.json",
            r#"{"enabledPlugins": {"syntaur@skills-dir": false}}"#,
            "host-settings",
        ),
        (
            "app/.claude/settings.json",
            r#"{"enabledPlugins": {"syntaur@team": true, "x@y": false}}"#,
            "pass",
        ),
        ("app/.claude/settings.json", "{}", "host-settings"),
        ("app/tests/fixture/.claude/settings.json", r#"{"disableAllHooks": true}"#, "pass"),
    ] {
        assert_eq!(agent.write_text(name, text).rule(), rule, "{name}: {text}");
    }
    let edit = json!({"file_path": ".claude/settings.json", "old_string": "{\n", "new_string": "{\"disableAllHooks\": true,"});
    assert_eq!(agent.call("Edit", edit).rule(), "host-settings");
    let codex = world.codex("b");
    assert_eq!(
        codex.patch("*** Update File: .codex/config.toml\n-hooks = true\n+hooks = false").rule(),
        "host-settings"
    );
    assert_eq!(
        codex.patch("*** Update File: .codex/config.toml\n hooks = true\n+other = false").rule(),
        "pass"
    );
}

#[test]
fn agents_md_is_open_except_for_our_block() {
    let world = World::new();
    let block = "<!-- syntaur:begin -->\nRules\n<!-- syntaur:end -->\n";
    world.write("app/AGENTS.md", format!("Mine\n{block}"));
    let agent = world.codex("a").holding("schema");
    assert_eq!(agent.write_text("app/AGENTS.md", &format!("{block}More\n")).rule(), "pass");
    assert_eq!(agent.patch("*** Update File: AGENTS.md\n-Rules\n+None").rule(), "adapter-file");
    assert_eq!(agent.patch("*** Delete File: AGENTS.md").rule(), "adapter-file");
}

#[test]
fn the_journal_is_private_bounded_and_free_of_content() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    let name = ".syntaur/state/sessions/a/journal.jsonl";
    agent.write_text("other/a.rs", "private words");
    agent.call("Bash", json!({"command": "echo private words"}));
    assert_has(&world.read(name), &["other/a.rs", "\"deny\"", "boundaries/outside"]);
    assert!(!world.read(name).contains("private"));
    assert_eq!(world.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    for _ in 0..2 {
        world.write(name, world.read(name) + &"{}\n".repeat(200_000));
        agent.write("app/a.rs");
        assert_eq!(world.read(name).lines().count(), 1);
    }
    let journals = world.snapshot(".syntaur/state/sessions/a");
    assert_eq!(journals.keys().filter(|path| path.to_string_lossy().ends_with("jsonl")).count(), 2);
}

#[test]
fn failed_bookkeeping_is_recorded_and_costs_no_verdict() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    world.write(".bashrc", "mine\n");
    std::fs::remove_file(world.path(".syntaur/state/sessions/a/journal.jsonl")).unwrap();
    world.link(".syntaur/state/sessions/a/journal.jsonl", world.path(".bashrc"));
    world.write(
        ".syntaur/syntaur.db",
        "not a database, and long enough for SQLite to notice".repeat(9),
    );
    agent.start("resume");
    agent.assert_rules(&[("other/a", "outside"), ("app/a", "pass")]);
    assert_eq!(world.read(".bashrc"), "mine\n");
    assert_has(&world.read(".syntaur/state/failures.jsonl"), &["journal", "syntaur.db"]);
}
