//! Input past a limit is refused, and output that cannot be written is an error.

use serde_json::json;

use crate::support::{World, assert_has, fake_token};

#[test]
fn yaml_that_nests_too_deeply_is_refused_by_its_depth() {
    let world = World::new();
    for opening in ["[", "{a: "] {
        world.write("app/.syntaur/hooks.yaml", format!("exclude: {}", opening.repeat(40_000)));
        assert_has(&world.fails("check"), &["hooks.yaml", "32"]);
    }
    world.replace("@schema/assignment.md", "tags: []", &format!("tags: {}", "[".repeat(40_000)));
    assert_has(&world.fails("show schema"), &["assignment.md", "32"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_write_out_of_bounds_is_denied_in_little_memory() {
    let world = World::new();
    let _holder = world.claude("a").holding("schema");
    let input =
        json!({"file_path": world.path("other/a.js"), "content": "eval(x);".repeat(2 << 20)});
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "a", "cwd": world.path("app"),
        "tool_name": "Write", "tool_input": input,
    });
    let hook = world.shell("ulimit -v 200000; exec syntaur-hook claude");
    assert_has(&hook.stdin(payload.to_string()).ok(), &["\"deny\"", "boundaries/outside"]);
}

#[test]
fn a_payload_over_the_limit_is_denied() {
    let reply = World::new().shell("head -c 140000000 /dev/zero | syntaur-hook claude").ok();
    assert_has(&reply, &["\"deny\"", "128 MiB"]);
}

#[test]
fn a_hung_git_is_waited_for_once_in_a_call() {
    let world = World::new();
    world.write("app/.gitignore", "*.env\n");
    world.write_script("../bin/git", "echo >> \"$HOME/asked\"; exec sleep 600");
    let files = ["a", "b", "c"].map(|name| format!("*** Add File: {name}.env\n+{}", fake_token()));
    assert_eq!(world.codex("a").patch(&files.join("\n")).decision, "deny");
    assert_eq!(world.read("asked").lines().count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let world = World::new();
    for line in ["guards schema", "check --format sarif", "check --format json", "--help", "list"] {
        let complaint = world.shell(&format!("syntaur {line} > /dev/full")).fails();
        assert_has(&complaint, &["standard output"]);
    }
}

#[test]
fn text_cannot_turn_the_terminal_around() {
    let world = World::new();
    let title = "Open \u{202e}txt.exe";
    world.cli("create-assignment --mission billing --slug rtl").arg(title).ok();
    for line in ["list", "show rtl", "brief rtl", "grab rtl", "list --json"] {
        assert!(!world.ok(line).contains('\u{202e}'), "{line}");
    }
    assert_has(&world.ok("list"), &["Open <U+202E>txt.exe"]);
    assert_eq!(world.json("show rtl")["title"], title);
}
