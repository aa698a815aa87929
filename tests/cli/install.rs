//! What the installers do to files. `tests/hosts/` shows that the hosts load the result.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Run, World, assert_has, column};

const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/config.toml";
const BOTH: &str = "setup --yes --claude --codex --allow-store";
const OLD_MANIFEST: &str = r#"{"name": "syntaur", "version": "0.1.0"}"#;

fn settings(world: &World, name: &str) -> serde_json::Value {
    syntaur_core::hosts::settings_file::read(&world.path(name)).unwrap()
}

#[test]
fn setup_installs_for_the_hosts_that_it_finds_and_widens_nothing_unasked() {
    let world = World::empty();
    assert_has(&world.fails("setup"), &["--yes"]);
    assert_has(&world.ok("setup --yes"), &["No plugin was installed"]);
    world.write(".claude/CLAUDE.md", "");
    world.link("../bin/codex", "/bin/true");
    assert_has(&world.ok("setup --yes"), &["hook review", "--allow-store"]);
    for plugin in [".claude/skills/syntaur", ".codex/plugins/cache/syntaur/syntaur/0.2.0"] {
        for file in [
            "bin/syntaur-hook",
            "hooks/hooks.json",
            "skills/grab-assignment/SKILL.md",
            "references/file-ownership.md",
        ] {
            assert!(world.exists(&format!("{plugin}/{file}")), "{plugin}/{file}");
        }
    }
    assert!(!world.exists(CLAUDE));
    assert_eq!(
        settings(&world, CODEX).as_object().unwrap().keys().collect::<Vec<_>>(),
        ["marketplaces", "plugins", "shell_environment_policy"]
            [..2 + usize::from(cfg!(target_os = "linux"))]
    );
}

#[test]
fn the_manifests_carry_this_releases_version() {
    for manifest in [
        include_str!("../../plugin-claude/.claude-plugin/plugin.json"),
        include_str!("../../plugin-codex/.codex-plugin/plugin.json"),
    ] {
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(manifest).unwrap()["version"],
            env!("CARGO_PKG_VERSION")
        );
    }
}

#[test]
fn a_dry_run_and_an_unchanged_install_touch_nothing() {
    let world = World::empty();
    let planned = world.json(&format!("{BOTH} --dry-run"));
    assert!(world.snapshot("").is_empty());
    assert_eq!(world.json(BOTH)["hosts"], planned["hosts"]);
    let before = world.snapshot("");
    assert_eq!(column(&world.json(BOTH)["hosts"], "changes"), ["[]", "[]"]);
    world.ok("install-codex-plugin --force");
    world.ok("uninstall --all --dry-run");
    assert_eq!(world.snapshot(""), before);

    world.write(".codex/plugins/cache/syntaur/syntaur/0.2.0/extra", "");
    assert_has(&world.ok("install-codex-plugin"), &["does not trust a new or changed plugin"]);
}

#[test]
fn uninstall_gives_back_the_original_bytes() {
    let toml = "# mine\r\nmodel = 'x' # why\r\n\r\n[sandbox_workspace_write]\r\nwritable_roots = [\r\n  '/data', # big\r\n]";
    for (json, toml) in [
        (None, None),
        (Some("{}"), Some("")),
        (
            Some(r#"{"permissions":{"allow":[]}}"#),
            Some("plugins = { other = { enabled = true } }\n"),
        ),
        (
            Some(
                "\u{feff}{\r\n\t// mine\r\n\t\"permissions\": {\"allow\": [\"Bash(syntaur *)\"]},\r\n}\r\n",
            ),
            Some(toml),
        ),
    ] {
        let world = World::new();
        for (name, text) in [(CLAUDE, json), (CODEX, toml)] {
            text.inspect(|text| world.write(name, text));
        }
        let contents = || {
            world
                .snapshot("")
                .into_iter()
                .map(|(path, (bytes, _))| (path, String::from_utf8(bytes)))
                .collect::<Vec<_>>()
        };
        let before = contents();
        world.ok(&format!("{BOTH} --claude-dir ../plugin"));
        let allowed = &settings(&world, CLAUDE)["permissions"]["allow"];
        assert_eq!(allowed.as_array().unwrap().len(), 2);
        assert_has(&allowed.to_string(), &["Edit(~/.syntaur/**)", "Bash(syntaur *)"]);
        assert_has(&settings(&world, CODEX)["sandbox_workspace_write"].to_string(), &["/.syntaur"]);
        assert_has(&world.fails("uninstall"), &["--yes"]);
        world.ok("uninstall --yes");
        assert_eq!(contents(), before);
    }
}

#[test]
fn uninstall_keeps_what_the_user_changed_since() {
    let world = World::new();
    world.write("dotfiles/settings.json", "{}\n");
    std::fs::set_permissions(
        world.path("dotfiles/settings.json"),
        PermissionsExt::from_mode(0o640),
    )
    .unwrap();
    world.link(CLAUDE, "../dotfiles/settings.json");
    world.ok(BOTH);
    world.replace(CLAUDE, "\"Bash(syntaur *)\"", "\"Bash(syntaur *)\", \"Read\"");
    let trust = "\n[hooks.state.\"syntaur@syntaur:hooks/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"x\"\n";
    world.write(
        CODEX,
        format!("model = \"x\"\n# a note\n{}{trust}\n[mine]\na = 1\n", world.read(CODEX)),
    );
    world.ok("uninstall --yes");
    assert_eq!(settings(&world, CLAUDE), json!({"permissions": {"allow": ["Read"]}}));
    assert_eq!(settings(&world, CODEX), json!({"model": "x", "mine": {"a": 1}}));
    assert_has(&world.read(CODEX), &["# a note"]);
    assert!(world.path(CLAUDE).is_symlink());
    assert_eq!(world.path(CLAUDE).metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn settings_that_cannot_be_read_are_left_alone() {
    for (name, text, cause) in [
        (CLAUDE, "{\n\"a\": 1\n\"b\": 2}", "settings.json:2"),
        (
            CLAUDE,
            r#"{"permissions": {"allow": "Read"}}"#,
            "`permissions.allow` should lead to a list",
        ),
        (CODEX, "a = 1\nb = ", "config.toml:2"),
    ] {
        let world = World::new();
        world.write(name, text);
        let before = world.snapshot("");
        let command = if name == CLAUDE { "install-plugin" } else { "install-codex-plugin" };
        assert_has(&world.fails(&format!("{command} --allow-store")), &[cause]);
        assert_eq!(world.snapshot(""), before);
    }
}

#[test]
fn a_codex_permission_profile_is_extended_and_a_read_only_one_is_not() {
    let world = World::new();
    let store = world.path(".syntaur").display().to_string();
    for (chosen, profile) in
        [(":workspace", Some("syntaur")), ("mine", Some("mine")), (":read-only", None)]
    {
        let original = format!("default_permissions = \"{chosen}\" # why\n");
        world.write(CODEX, &original);
        assert_eq!(
            world.json("install-codex-plugin --allow-store")["hosts"][0]["storeAllowed"],
            profile.is_some()
        );
        let now = settings(&world, CODEX);
        assert_eq!(now["default_permissions"], profile.unwrap_or(chosen));
        assert_eq!(
            now["permissions"][profile.unwrap_or("syntaur")]["filesystem"][&store] == "write",
            profile.is_some()
        );
        world.ok("uninstall --codex --yes");
        assert_eq!(world.read(CODEX), original);
    }
}

#[test]
fn a_target_dir_is_registered_remembered_and_can_move() {
    let world = World::new();
    let run = |line| world.cli(line).env("CLAUDE_CONFIG_DIR", world.path("cfg")).ok();
    run("install-plugin --allow-store");
    run("install-plugin --target-dir ../first");
    assert!(!world.exists("cfg/skills/syntaur") && !world.exists(".claude"));
    assert_has(&run("install-plugin"), &["up to date in ~/first"]);
    run("install-plugin --target-dir ../second");
    assert!(!world.exists("first") && world.exists("second/.claude-plugin/marketplace.json"));
    let now = settings(&world, "cfg/settings.json");
    assert_eq!(
        now["extraKnownMarketplaces"]["syntaur"]["source"]["path"],
        json!(world.path("second"))
    );
    assert_eq!(now["permissions"]["allow"].as_array().unwrap().len(), 2);
    run("uninstall --claude --yes");
    assert!(world.snapshot("cfg").is_empty() && !world.exists("second"));
}

#[test]
fn a_folder_that_is_not_ours_is_never_replaced_or_deleted() {
    let world = World::new();
    for dir in [".claude/skills/syntaur", ".claude/plugins/syntaur", "plugins/syntaur"] {
        world.write(&format!("{dir}/mine.txt"), "mine");
    }
    world.write("copy/.claude-plugin/plugin.json", OLD_MANIFEST);
    let before = world.snapshot("");
    for line in [
        "install-plugin --force",
        "install-plugin --force --target-dir ../other",
        "install-codex-plugin --force --target-dir ~",
    ] {
        assert_has(&world.fails(line), &["is not Syntaur's"]);
    }
    assert_has(&world.fails("install-plugin --target-dir ../copy"), &["--force"]);
    world.ok("uninstall --yes");
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn the_hook_must_be_of_the_same_release_and_a_shadowing_syntaur_is_named() {
    let world = World::new();
    world.link("../bin/syntaur", "/bin/true");
    assert_has(&world.ok("install-plugin"), &["Another `syntaur` comes first on your PATH"]);

    std::fs::create_dir(world.path("lone")).unwrap();
    // `cp` holds the file open for writing, so no child that another test starts can inherit that.
    assert!(
        world
            .command("cp")
            .arg(env!("CARGO_BIN_EXE_syntaur"))
            .arg(world.path("lone"))
            .status()
            .unwrap()
            .success()
    );
    let install = || {
        Run::new(world.command(world.path("lone/syntaur")), &world.home)
            .arg("install-plugin")
            .fails()
    };
    assert_has(&install(), &["cannot run ~/lone/syntaur-hook"]);
    world.link("lone/syntaur-hook", "/bin/echo");
    assert_has(&install(), &["but this is syntaur"]);
}

#[test]
fn data_is_deleted_only_on_request_and_never_under_a_live_agent() {
    let world = World::new();
    world.commit("app");
    world.write("app/.cursor/rules/syntaur-protocol.mdc", "");
    world.write(".syntaur/diary.txt", "mine");
    world.ok(BOTH);
    let agent = world.claude("a").holding("schema --worktree");
    assert_has(&world.fails("uninstall --all --yes"), &["session a", "nothing was removed"]);
    assert!(world.exists(".claude/skills/syntaur"));

    assert_has(
        &world.ok("uninstall --yes"),
        &["syntaur-protocol.mdc", "worktree ~/app/.syntaur/worktrees/schema"],
    );
    agent.end("other");
    assert_has(&world.fails("uninstall --data"), &["--yes"]);
    assert_has(&world.ok("uninstall --data --yes"), &["diary.txt, which is not Syntaur's"]);
    assert_eq!(world.snapshot(".syntaur").len(), 1);
    assert!(!world.exists("app/.syntaur/worktrees/schema/.syntaur"));
}

#[test]
fn a_folder_that_is_no_store_is_not_deleted() {
    let world = World::new();
    world.write("other/missions/mars/mission.md", "");
    assert_has(
        &world.cli("uninstall --data --yes").env("SYNTAUR_HOME", world.path("other")).fails(),
        &["not deleted"],
    );
}

#[test]
fn a_plugin_whose_folder_has_two_names_is_kept() {
    let world = World::new();
    world.write("real/CLAUDE.md", "");
    world.link(".claude", "real");
    world.link("alias", "real/skills/syntaur");
    let hook = "real/skills/syntaur/bin/syntaur-hook";
    world.ok("install-plugin");
    for run in [
        world.cli("install-plugin").env("CLAUDE_CONFIG_DIR", world.path("real")),
        world.cli("install-plugin --target-dir ~/real/skills/syntaur"),
        world.cli("install-plugin --target-dir ~/alias"),
    ] {
        assert_has(&run.ok(), &["up to date"]);
        assert!(world.exists(hook));
    }
    assert_has(&world.fails("install-plugin --target-dir ~/alias/inner"), &["is inside"]);

    world.ok("install-codex-plugin");
    world.link("codex", ".codex");
    world.ok("install-codex-plugin --target-dir ~/codex/syntaur-plugin");
    assert_has(
        &world.fails("install-codex-plugin --target-dir ~/codex/syntaur-plugin/x"),
        &["is inside"],
    );
    assert!(world.exists(".codex/syntaur-plugin/bin/syntaur-hook"));
}

#[test]
fn a_copied_home_uninstalls_its_own_plugins() {
    let world = World::new();
    world.ok(&format!("{BOTH} --claude-dir ~/plugin"));
    let copy = world.root.join("copy");
    assert!(world.command("cp").arg("-a").arg(&world.home).arg(&copy).status().unwrap().success());
    let before = world.snapshot("");
    world.cli("uninstall --yes").env("HOME", &copy).ok();
    assert_eq!(world.snapshot(""), before);
    for dir in ["plugin", ".claude", ".codex"] {
        assert!(world.snapshot(&format!("../copy/{dir}")).is_empty(), "{dir}");
    }
}

#[test]
fn two_hosts_cannot_share_a_folder() {
    let world = World::new();
    assert_has(&world.fails("setup --yes --claude-dir ~/p --codex-dir ~/p"), &["both plugins"]);
    world.ok("install-plugin --target-dir ~/p");
    let before = world.snapshot("");
    assert_has(&world.fails("install-codex-plugin --force --target-dir ~/p"), &["Claude Code"]);
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn the_users_files_outlast_an_upgrade_and_an_uninstall() {
    let world = World::new();
    world.write("plugins/syntaur/.codex-plugin/plugin.json", OLD_MANIFEST);
    world.write("plugins/syntaur/skills/mine/SKILL.md", "mine");
    let unmarked = world.snapshot("plugins");
    world.ok(&format!("{BOTH} --claude-dir ~/p"));
    let listed = "install-codex-plugin --marketplace-path ~/.agents/plugins/marketplace.json";
    assert_has(&world.fails(listed), &["--force"]);

    world.write("p/skills/mine/SKILL.md", "mine");
    assert_has(&world.ok("install-plugin"), &["up to date"]);
    world.write("p/hooks/hooks.json", "outdated");
    world.write("p/dropped.md", "");
    world.replace("p/.syntaur-install.json", "\"files\": [", "\"files\": [\"dropped.md\",");
    world.ok("install-plugin");
    assert!(world.read_json("p/hooks/hooks.json").is_object() && !world.exists("p/dropped.md"));
    world.ok("uninstall --yes");
    assert_eq!(
        world.snapshot("p").into_keys().collect::<Vec<_>>(),
        [world.path("p/skills/mine/SKILL.md")]
    );
    assert_eq!(world.snapshot("plugins"), unmarked);
}

#[test]
fn simultaneous_installs_leave_nothing_that_uninstall_misses() {
    let world = World::new();
    world.write(".codex/config.toml", "a=1\n");
    let start = |()| world.cli("setup --claude --codex --yes --allow-store").spawn();
    for child in [(); 5].map(start) {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    world.ok("uninstall --yes");
    assert_eq!(world.read(".codex/config.toml"), "a=1\n");
}

#[test]
fn of_a_key_that_is_given_twice_the_one_that_the_host_reads_is_changed() {
    let world = World::new();
    let original = r#"{"permissions": {"allow": ["A"]}, "permissions": {"allow": ["B"]}}"#;
    world.write(".claude/settings.json", original);
    world.ok("install-plugin --yes --allow-store");
    assert_eq!(
        world.read_json(".claude/settings.json")["permissions"]["allow"][2],
        "Bash(syntaur *)"
    );
    world.ok("uninstall --yes");
    assert_eq!(world.read(".claude/settings.json"), original);
}
