//! What `doctor` finds without a host. `tests/hosts/` shows what it learns from the real ones.

use serde_json::{Value, json};

use crate::support::{World, assert_has};

const PLUGIN: &str = ".claude/skills/syntaur";

/// Each problem as its message, then its fix.
#[track_caller]
fn problems(world: &World, flags: &str) -> Vec<String> {
    let done = world.cli(&format!("doctor --json {flags}")).finish();
    let report: Value = serde_json::from_str(&done.stdout).unwrap();
    let checks = report["checks"].as_array().unwrap().iter();
    let line =
        |check: &Value| ["message", "fix"].map(|key| check[key].as_str().unwrap()).join("\n");
    let found: Vec<_> = checks.filter(|check| check["status"] == "problem").map(line).collect();
    assert_eq!(
        (done.code, &report["ok"]),
        (Some((!found.is_empty()).into()), &json!(found.is_empty()))
    );
    found
}

#[track_caller]
fn assert_problems(world: &World, flags: &str, expected: &[&str]) -> Vec<String> {
    let found = problems(world, flags);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (problem, part) in found.iter().zip(expected) {
        assert_has(problem, &[part]);
    }
    found
}

#[test]
fn a_sound_install_passes_and_is_not_touched() {
    let world = World::new();
    world.ok("install-plugin --allow-store");
    world.ok("setup-adapter opencode");
    world.ok("setup-adapter cursor");
    let _holder = world.claude("a").holding("schema");
    let before = world.snapshot("");
    let report = world.ok("doctor --fix");
    assert_has(&report, &["1 mission, 2 assignments", "No problems."]);
    let is_called_slow = report.contains("the hook is the slow kind: it is a debug build");
    assert_eq!(is_called_slow, cfg!(debug_assertions));
    assert_eq!(report.matches("refuses a write out of bounds").count(), 3);
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn each_fault_in_the_store_comes_with_a_fix_that_works() {
    let world = World::new();
    for slug in ["broken", "done", "gone"] {
        world.ok(&format!("create-assignment {slug} --mission billing"));
        world.ok(&format!("grab {slug}"));
    }
    world.replace("@broken/assignment.md", "priority: medium", "priority: soon");
    world.replace("@done/assignment.md", "in_progress", "completed");
    std::fs::remove_dir_all(world.path("@gone")).unwrap();
    world.replace("@api/assignment.md", "dependsOn: []", "dependsOn: [schema, nothing]");
    world.replace("@schema/assignment.md", "dependsOn: []", "dependsOn: [api]");
    let needs_a_person =
        ["assignment.md:6", "`nothing`, which does not exist", "api -> schema -> api"];
    let mendable = ["derived files out of date", "never ended", "whose folder is gone"];
    assert_problems(&world, "", &[needs_a_person, mendable].concat());
    for problem in &assert_problems(&world, "--fix", &needs_a_person)[1..] {
        world.paste(problem, "syntaur edit", "other");
    }
    world.replace("@broken/assignment.md", "priority: soon", "priority: low");
    assert_problems(&world, "--fix", &[]);
    assert_eq!(world.front("@done/assignment.md")["assignee"], "dev");

    world.write("app/.syntaur/context.json", "{");
    assert_problems(&world, "", &["syntaur release"]);
    world.write(".syntaur/config.md", "");
    assert_problems(&world, "--fix", &["init --force"]);
}

#[test]
fn a_broken_plugin_is_caught_and_mended() {
    let world = World::new();
    world.write(".claude/CLAUDE.md", "");
    assert_problems(&world, "", &["not installed"]);
    assert_problems(&world, "--fix", &[]);
    assert!(!world.exists(".claude/settings.json"), "--fix grants nothing");

    let hook = format!("{PLUGIN}/bin/syntaur-hook");
    std::fs::remove_file(world.path(&hook)).unwrap();
    assert_problems(&world, "", &["outdated, changed", "is missing"]);
    world.link(&hook, "/bin/true");
    assert_problems(&world, "", &["outdated, changed", "let a write out of bounds through"]);
    assert_has(&world.ok("doctor --fix"), &["fixed"]);
    world.replace(&format!("{PLUGIN}/hooks/hooks.json"), "PreToolUse", "Other");
    assert_problems(&world, "", &["outdated, changed", "no PreToolUse command"]);
}

#[test]
fn settings_that_turn_hooks_off_or_close_the_store_are_named() {
    let world = World::new();
    world.ok("setup --yes --claude --codex");
    let codex = ["hooks are untrusted", "sandbox keeps agents"];
    assert_problems(&world, "--fix", &codex);
    world.ok("uninstall --codex --yes");
    std::fs::remove_dir_all(world.path(".codex")).unwrap();
    for (settings, expected) in [
        (
            json!({"disableAllHooks": true}),
            &["remove it from ~/app/.claude/settings.local.json"][..],
        ),
        (json!({"enabledPlugins": {"syntaur@skills-dir": false}}), &["is disabled"]),
        (json!({"sandbox": {"enabled": true}}), &["--allow-store"]),
        (json!({"sandbox": {"enabled": true, "filesystem": {"allowWrite": ["~/.syntaur"]}}}), &[]),
    ] {
        world.write("app/.claude/settings.local.json", settings.to_string());
        assert_problems(&world, "--fix", expected);
    }
}

#[test]
fn recorded_failures_are_shown_once_each_until_they_are_cleared() {
    let world = World::new();
    for _ in 0..3 {
        world.claude("a").hook().stdin("{").finish();
    }
    assert_problems(&world, "", &["it ends early (line 1, column 1) (3 times"]);
    assert_has(&world.ok("doctor --fix"), &["it ends early"]);
    assert_problems(&world, "", &[]);
}

#[test]
fn mistakes_in_the_users_own_hooks_are_flagged_and_sound_ones_are_not() {
    let world = World::new();
    world.write("app/gate.sh", "#!/bin/sh\n# exit 2 would do\ngrep -q secret && exit 1\n");
    let run = |command: &str| json!({"hooks": [{"type": "command", "command": command}]});
    for (event, group, expected) in [
        ("PreToolUse", json!({"matcher": "Bash", "command": "x"}), &["no inner `hooks`"][..]),
        (
            "Stop",
            json!({"hooks": [{"timeout": 5000, "on_error": "warn"}]}),
            &["write 5", "`on_error`"],
        ),
        ("PreToolUse", run("\"$CLAUDE_PROJECT_DIR\"/gate.sh"), &["`exit 1`"]),
        ("PreToolUse", run("jq '.tool_input.command = \"ls\"'"), &["updatedInput"]),
        ("PostToolUse", run("jq .tool_output"), &["tool_response"]),
        ("PostToolUse", run("echo Remember the tests"), &["additionalContext"]),
        ("Stop", run("jq '.token_usage, .stop_reason'"), &["token_usage", "stop_reason"]),
        ("Notification", run("jq -r '.severity'"), &["notification_type"]),
        ("SubagentStop", run("python3 -c 'print(d[\"result\"])'"), &["last_assistant_message"]),
        ("PreToolUseOutput", run("x"), &["no event"]),
        ("PreToolUse", run("command -v jq || exit 1; jq -e '.tool_input.a == 1' || exit 2"), &[]),
        ("SubagentStop", run("result=$(git status); echo $result run.status"), &[]),
        ("Notification", json!({"hooks": [{"command": "notify -title x", "timeout": 3600}]}), &[]),
    ] {
        world.write("app/.claude/settings.json", json!({"hooks": {event: [group]}}).to_string());
        assert_problems(&world, "", expected);
    }
    world.write(
        "app/.claude/settings.json",
        json!({"hooks": {"Stop": [{"hooks": [{}, {}]}]}}).to_string(),
    );
    assert_has(&world.ok("doctor"), &["run in parallel"]);
}

#[test]
fn an_adapter_whose_files_or_hook_are_missing_is_caught() {
    let world = World::new();
    world.ok("setup-adapter opencode");
    std::fs::remove_file(world.path("app/.opencode/plugins/syntaur.js")).unwrap();
    let found = assert_problems(&world, "", &["plugins/syntaur.js"]);
    world.paste(&found[0], "cd ", "other");
    world.ok("setup-adapter cursor");
    world.link("../bin/syntaur-hook", "/bin/true");
    assert_problems(&world, "", &["first on PATH"]);
}

#[test]
fn the_store_counts_as_open_only_by_settings_that_open_it() {
    let world = World::new();
    world.ok("setup --yes --claude --codex");
    world.ok("setup-adapter opencode");
    let count = |words: &str| world.cli("doctor").finish().stdout.matches(words).count();
    let store = world.path(".syntaur").display().to_string();
    let rules = |edit: &str| json!({"permissions": {"allow": [format!("Edit({edit}/**)"), "Bash(syntaur *)"]}});
    for (settings, open) in [
        (rules(&store), 0),
        (rules(&format!("/{store}")), 1),
        (json!({"permissions": {"allow": ["Edit(~/.syntaur/**)"]}}), 0),
        (json!({"permissions": {"additionalDirectories": ["~/.syntaur"]}}), 0),
    ] {
        world.write("app/.claude/settings.json", settings.to_string());
        assert_eq!(count("may write to the store"), open, "{settings}");
    }
    let roots = "[sandbox_workspace_write]\nwritable_roots = ['~/.syntaur']\n";
    for (settings, open) in [
        (roots.to_owned(), 1),
        (format!("default_permissions = ':workspace'\n{roots}"), 0),
        ("default_permissions = 'p'\n[permissions.p.filesystem]\n'~/.syntaur' = 'write'".into(), 1),
    ] {
        world.write("app/.codex/config.toml", &settings);
        assert_eq!(count("may write to the store"), open, "{settings}");
    }
    assert_eq!(count("ends a headless run"), 1);
    world.ok("setup-adapter opencode --allow-store");
    assert_eq!(count("ends a headless run"), 0);
}
