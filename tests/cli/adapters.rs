//! What `setup-adapter` does to a project. `tests/hosts/` shows that OpenCode obeys the result.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{World, assert_has};

const HOSTS: [&str; 3] = ["cursor", "codex", "opencode"];
const AGENTS: &str = "app/AGENTS.md";
const CURSOR_HOOKS: &str = "app/.cursor/hooks.json";
const OPENCODE: &str = "app/.opencode/opencode.json";
const SHIM: &str = "app/.opencode/plugins/syntaur.js";
const RULE: &str = "app/.cursor/rules/syntaur-assignment.mdc";

/// Every file outside the store.
fn contents(world: &World) -> BTreeMap<PathBuf, String> {
    let all = world.snapshot("").into_iter();
    let outside = all.filter(|(path, _)| {
        ![".syntaur", "app/.git"].iter().any(|ours| path.starts_with(world.path(ours)))
    });
    outside.map(|(path, (bytes, _))| (path, String::from_utf8_lossy(&bytes).into_owned())).collect()
}

fn settings(world: &World, name: &str) -> Value {
    syntaur_core::hosts::settings_file::read(&world.path(name)).unwrap()
}

#[test]
fn an_adapter_reserves_its_assignment_once_and_a_second_run_touches_nothing() {
    for host in HOSTS {
        let world = World::new();
        let line = format!("setup-adapter {host} --mission billing --assignment schema");
        let untouched = world.snapshot("");
        let planned = world.json(&format!("{line} --dry-run"));
        assert_eq!(world.snapshot(""), untouched);
        assert_eq!(world.json(&line)["changes"], planned["changes"]);
        assert_eq!(world.front("@schema/assignment.md")["assignee"], host);
        assert_eq!(world.holder("schema"), Value::Null);

        world.claude("a").start("startup");
        let before = world.snapshot("");
        assert_has(&world.ok(&line), &["nothing was changed"]);
        assert_eq!(world.snapshot(""), before);
        world.ok("setup-adapter --remove");
        assert_eq!(world.holder("schema"), "a");
    }
}

#[test]
fn what_git_would_take_names_no_assignment_or_home() {
    let world = World::new();
    for host in HOSTS {
        world.ok(&format!("setup-adapter {host} --assignment schema --allow-store"));
    }
    world.commit("app");
    for name in world.git("app", "ls-files").lines() {
        let text = world.read(&format!("app/{name}")).replace("$schema", "");
        for private in ["schema", "billing", "my home", "~/", env!("CARGO_BIN_EXE_syntaur")] {
            assert!(!text.contains(private), "{name} has {private}");
        }
    }
    for name in [AGENTS, "app/.cursor/rules/syntaur-protocol.mdc"] {
        assert_has(&world.read(name), &["`syntaur brief`"]);
    }
    assert_has(&world.read(RULE), &["alwaysApply: true", "billing/schema"]);
    let listed = settings(&world, OPENCODE)["instructions"][0].as_str().unwrap().to_owned();
    assert_has(&world.read(&format!("app/{listed}")), &["billing/schema"]);
    for event in ["preToolUse", "postToolUse", "sessionStart", "sessionEnd"] {
        assert_eq!(
            settings(&world, CURSOR_HOOKS)["hooks"][event][0]["command"],
            "syntaur-hook cursor"
        );
    }

    world.git("app", "add --force .cursor");
    world.ok("setup-adapter cursor");
    assert!(!world.read(RULE).contains("billing"));
}

#[test]
fn remove_gives_back_the_original_bytes() {
    let hooks = "{\r\n\t// mine\r\n\t\"version\": 1, \"hooks\": {\"preToolUse\": [{\"command\": \"./x\"},]}\r\n}";
    for (text, json) in [
        (None, None),
        (Some(""), Some("")),
        (Some("# Mine\n"), Some("{}")),
        (Some("\u{feff}# Mine\r\n\r\nNo newline"), Some(hooks)),
        (Some("We use `<!-- syntaur:begin -->`.\n\n\n"), Some("{\"instructions\": []}\n")),
    ] {
        let world = World::new();
        for name in [AGENTS, "app/.cursor/rules/.gitignore"] {
            text.inspect(|text| world.write(name, text));
        }
        for name in [CURSOR_HOOKS, OPENCODE, ".config/opencode/opencode.json"] {
            json.inspect(|json| world.write(name, json));
        }
        let before = contents(&world);
        for host in HOSTS {
            world.ok(&format!("setup-adapter {host} --assignment schema --allow-store"));
        }
        assert!(world.read(AGENTS).starts_with(text.unwrap_or_default()));
        let installed = world.snapshot("");
        world.ok("setup-adapter --remove --dry-run");
        assert_eq!(world.snapshot(""), installed);
        world.ok("setup-adapter --remove");
        assert_eq!(contents(&world), before);
        assert_eq!(world.exists("app/.cursor"), json.is_some());
    }
}

#[test]
fn only_our_part_is_replaced_or_removed() {
    let world = World::new();
    for host in HOSTS {
        world.ok(&format!("setup-adapter {host}"));
    }
    let block = world.read(AGENTS);
    world.write(AGENTS, format!("Above\n\n{}Below\n", block.replace("syntaur brief", "old")));
    world.replace(CURSOR_HOOKS, "\"timeout\": 600", "\"timeout\": 5");
    world.replace(
        CURSOR_HOOKS,
        "\"hooks\": {",
        "\"hooks\": {\"stop\": [{\"command\": \"x\"}], // why\n",
    );
    world.ok("setup-adapter codex");
    world.ok("setup-adapter cursor");
    assert_eq!(world.read(AGENTS), format!("Above\n\n{block}Below\n"));
    assert_eq!(
        settings(&world, CURSOR_HOOKS)["hooks"]["preToolUse"],
        json!([{"command": "syntaur-hook cursor", "timeout": 600}])
    );

    world.ok("setup-adapter codex --remove");
    assert!(world.read(AGENTS).contains(&block), "OpenCode's adapter still needs it");
    world.ok("setup-adapter opencode --remove");
    world.ok("setup-adapter cursor --remove");
    assert_eq!(world.read(AGENTS), "Above\nBelow\n");
    assert_eq!(
        settings(&world, CURSOR_HOOKS),
        json!({"version": 1, "hooks": {"stop": [{"command": "x"}]}})
    );
    assert_has(&world.read(CURSOR_HOOKS), &["// why"]);
}

#[test]
fn a_clone_can_remove_an_adapter_that_someone_else_set_up() {
    let world = World::new();
    world.ok("setup-adapter cursor");
    world.ok("setup-adapter opencode");
    world.commit("app");
    world.git("", "clone -q app clone");
    world.cli("setup-adapter --remove").dir("clone").ok();
    assert_eq!(
        world.git("clone", "ls-files --deleted").lines().count() + 1,
        world.git("clone", "ls-files").lines().count()
    );
    assert!(world.exists(".config/syntaur/adapters/hook-path"), "the original needs it");
}

#[test]
fn a_file_that_is_not_ours_is_replaced_only_by_force_and_comes_back() {
    let world = World::new();
    for name in [RULE, SHIM] {
        world.write(name, "mine");
    }
    let before = contents(&world);
    assert_has(&world.fails("setup-adapter opencode"), &["syntaur.js", "--force"]);
    assert_has(&world.ok("setup-adapter cursor"), &["syntaur-assignment.mdc is yours", "--force"]);
    assert_eq!(world.read(RULE), "mine");
    world.ok("setup-adapter cursor --force");
    world.ok("setup-adapter opencode --force");
    assert_has(&world.read(SHIM), &["tool.execute.before"]);
    world.ok("setup-adapter --remove");
    assert_eq!(contents(&world), before);
}

#[test]
fn a_refused_adapter_changes_nothing() {
    let world = World::new();
    let _holder = world.claude("a").at("other").holding("api");
    world.write(AGENTS, "# Mine\n<!-- syntaur:begin -->\nMy text\n");
    world.write(CURSOR_HOOKS, "{\n\"hooks\": ");
    world.link("other/AGENTS.md", "../notes.md");
    world.ok("create-assignment Away --mission billing");
    world.ok("edit away --workspace ../other");
    let before = world.snapshot("");
    for (line, dir, cause) in [
        ("codex --assignment schema", "app", "AGENTS.md:2: expected one"),
        ("cursor --assignment schema", "app", "hooks.json:2"),
        ("cursor --assignment api --force", "app", "held by claude (session a)"),
        ("cursor --assignment away", "app", "the workspace of `away` is ~/other"),
        ("codex", "other", "leads out of the project"),
        ("cursor", "", "is not a project"),
    ] {
        assert_has(&world.cli(&format!("setup-adapter {line}")).dir(dir).fails(), &[cause]);
    }
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn the_store_is_opened_to_opencode_only_on_request_and_until_the_last_adapter_goes() {
    let world = World::new();
    let users = ".config/opencode/opencode.json";
    assert_has(&world.ok("setup-adapter opencode --yes"), &["--allow-store"]);
    assert!(!world.exists(users));
    world.cli("setup-adapter opencode --allow-store").dir("other").ok();
    world.cli("setup-adapter --remove").dir("other").ok();
    assert_eq!(
        settings(&world, users)["permission"],
        json!({"external_directory": {"~/.syntaur/**": "allow"}})
    );
    assert_has(&world.ok("uninstall --yes"), &["setup-adapter opencode --remove"]);
    assert!(!world.exists(users));
}

#[test]
fn grab_notices_an_earlier_releases_plugin_or_adapter_and_setup_mends_both() {
    let world = World::new();
    let version = env!("CARGO_PKG_VERSION");
    world.ok("install-plugin");
    world.ok("setup-adapter opencode");
    let (shim, agent) = (world.read(SHIM), world.claude("a"));
    world.replace(SHIM, "tool.execute.before", "old");
    let ledger = world.snapshot(".config/syntaur/adapters").pop_last().unwrap().0;
    world.replace(ledger.to_str().unwrap(), &format!("\"{version}\""), "\"0.1.9\"");
    world.replace(".claude/skills/syntaur/.syntaur-install.json", version, "0.1.9");
    assert_has(&agent.cli("grab schema").ok(), &["Claude Code plugin is from Syntaur 0.1.9"]);
    assert_has(&world.fails("doctor"), &["2 problems"]);
    world.ok("install-plugin");
    assert_has(
        &world.ok("grab api"),
        &["OpenCode adapter is from Syntaur 0.1.9", "`syntaur setup`"],
    );

    world.cli("setup --yes").dir("other").ok();
    assert_eq!(world.read(SHIM), shim);
    assert!(!world.ok("grab api --force").contains("0.1.9"));
}
