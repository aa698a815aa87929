//! The hook as Cursor and OpenCode call it.

use serde_json::{Value, json};

use crate::support::{Run, World, assert_has};

fn send(world: &World, host: &str, payload: &Value) -> Value {
    let mut command = world.command(crate::support::executable("syntaur-hook"));
    command.arg(host).current_dir(&world.home);
    // Cursor on Windows starts with a byte order mark.
    let reply = Run::new(command, &world.home).stdin(format!("\u{feff}{payload}")).ok();
    serde_json::from_str(&reply).unwrap_or_default()
}

#[test]
fn cursor_is_answered_in_its_own_format() {
    let world = World::new();
    world.ok("grab schema");
    let payload = |event: &str, tool: &str, input: Value| {
        json!({"hook_event_name": event, "conversation_id": "c", "cursor_version": "2.4", "cwd": "",
            "workspace_roots": [world.path("app")], "tool_name": tool, "tool_input": input})
    };
    let started = send(&world, "cursor", &payload("sessionStart", "", Value::Null));
    assert!(started["additional_context"].as_str().unwrap().contains("billing/schema"));
    assert_eq!(world.rows(), ["c schema active"]);
    let patch = "*** Begin Patch\n*** Delete File: ../other/a\n*** End Patch";
    for (tool, input, is_denied) in [
        ("Write", json!({"file_path": "a", "contents": "x"}), false),
        ("Write", json!({"path": "../other/a", "contents": "x"}), true),
        ("StrReplace", json!({"path": "~/other/a", "old_string": "a", "new_string": "b"}), true),
        ("Delete", json!({"file_path": "../other/a"}), true),
        ("ApplyPatch", json!({"patch": patch}), true),
        ("Shell", json!({"command": "touch a", "working_directory": "../other"}), true),
        ("Shell", json!({"command": "syntaur release"}), true),
        ("Read", json!({"path": "../other/a"}), false),
        ("", json!({"path": "../other/a"}), false),
        ("", json!({"path": "../other/a", "content": ""}), true),
    ] {
        let call = payload("preToolUse", tool, input);
        let reply = send(&world, "cursor", &call);
        let expected = json!({"permission": "deny", "user_message": reply["agent_message"], "agent_message": reply["agent_message"]});
        assert_eq!(reply, if is_denied { expected } else { json!({}) }, "{call}");
        // Cursor also loads Claude Code's plugins.
        let reply = &send(&world, "claude", &call)["hookSpecificOutput"];
        assert_eq!(
            reply["permissionDecision"] == "deny" && reply["hookEventName"] == "PreToolUse",
            is_denied,
            "{call}"
        );
    }
    let mut shell = payload("beforeShellExecution", "", Value::Null);
    shell["command"] = "touch ../other/a".into();
    assert_eq!(send(&world, "cursor", &shell)["permission"], "deny");
    send(&world, "cursor", &payload("sessionEnd", "", Value::Null));
    assert_eq!(world.rows(), ["c schema stopped"]);
}

/// Sends an event of the conversation `c`, in a window whose second root is the repository.
fn from_cursor(world: &World, event: &str, tool: &str, input: &Value) -> Value {
    let payload = json!({"hook_event_name": event, "conversation_id": "c", "cursor_version": "2.4",
        "workspace_roots": [world.path("other"), world.path("app")], "tool_name": tool, "tool_input": input});
    send(world, "cursor", &payload)
}

#[test]
fn a_grab_in_cursor_is_tied_to_its_conversation() {
    let world = World::new();
    from_cursor(&world, "sessionStart", "", &Value::Null);
    let grabbed = world.cli("grab schema --json").env("CURSOR_CONVERSATION_ID", "c").ok();
    let grabbed: Value = serde_json::from_str(&grabbed).unwrap();
    assert_eq!((&grabbed["sessionId"], &grabbed["enforced"]), (&json!("c"), &json!(true)));
    assert_eq!(world.rows(), ["c schema active"]);
}

#[test]
fn a_claim_on_any_of_cursors_roots_binds_and_leaves_canvases_open() {
    let world = World::new();
    world.ok("grab schema");
    let is_denied = |path: &str| {
        let input = json!({"path": path, "contents": "x"});
        from_cursor(&world, "preToolUse", "Write", &input)["permission"] == "deny"
    };
    assert!(is_denied("a"), "a relative path is in the first root");
    assert!(!is_denied("~/app/a"));
    assert!(!is_denied("~/.cursor/projects/app/canvases/chart.canvas.tsx"));
    assert!(is_denied("~/.cursor/projects/app/mcp-approvals.json"));
    let started = from_cursor(&world, "sessionStart", "", &Value::Null);
    assert_has(started["additional_context"].as_str().unwrap(), &["billing/schema"]);
    assert_eq!(world.rows(), ["c schema active"]);
}

#[test]
fn what_cursor_would_drop_comes_with_the_next_call_that_succeeds() {
    let world = World::new();
    world.ok("grab schema");
    world.ok("ask 'Which database?'");
    from_cursor(&world, "sessionStart", "", &Value::Null);
    let (risky, plain) = (json!({"path": "~/app/a.py", "contents": "eval(input())"}), json!({}));
    assert_eq!(from_cursor(&world, "preToolUse", "Write", &risky), json!({}));
    world.ok("answer MariaDB");
    assert_eq!(from_cursor(&world, "postToolUseFailure", "Write", &risky), json!({}));
    assert_eq!(from_cursor(&world, "preToolUse", "Read", &plain), json!({}));
    let reply = from_cursor(&world, "postToolUse", "Read", &plain);
    assert_has(reply["additional_context"].as_str().unwrap(), &["unsafe-eval", "MariaDB"]);
    assert_eq!(from_cursor(&world, "postToolUse", "Read", &plain), json!({}));
}

#[test]
fn opencodes_paths_and_patches_are_read_as_it_reads_them() {
    let world = World::new();
    world.ok("grab schema");
    world.link("app/link", world.path("other/deep"));
    let patch = |sections| json!({"patchText": format!("junk\n*** Begin Patch\nnoise\n{sections}\n*** End Patch\nmore")});
    for (tool, input, is_denied) in [
        ("write", json!({"filePath": "~/a", "content": ""}), false),
        ("write", json!({"filePath": world.path("app/link/../a"), "content": ""}), true),
        ("edit", json!({"filePath": "../other/a", "oldString": "a", "newString": "b"}), true),
        ("apply_patch", patch("*** Add File:../other/a\n+x"), true),
        ("apply_patch", patch("*** Update File: a\n*** Move to:   ../other/a"), true),
        ("apply_patch", patch("*** Add File: a\n+x\n  *** Add File: ../other/a"), false),
        ("bash", json!({"command": "touch a", "workdir": "../other"}), true),
        ("write", json!({"path": "~/a", "content": ""}), true),
        ("patch", patch("  *** Add File:  ~/a\n+x"), true),
        ("patch", patch("*** Add File: a\n+*** Add File: ~/a"), false),
        ("shell", json!({"command": "touch a", "workdir": "~/other"}), true),
        ("read", json!({"filePath": "../other/a"}), false),
    ] {
        let call = json!({"hook_event_name": "PreToolUse", "session_id": "ses_1", "cwd": world.path("app"), "tool_name": tool, "tool_input": input});
        assert_eq!(
            send(&world, "opencode", &call)["hookSpecificOutput"]["permissionDecision"] == "deny",
            is_denied,
            "{call}"
        );
    }
}
