//! Real payloads from both hosts, and broken ones.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{FIXTURES, Finished, World, assert_text, files_under};

/// Each payload is sent twice: with its project as the workspace, and with another folder.
#[test]
fn every_captured_payload_gets_its_reply() {
    for file in files_under(&Path::new(FIXTURES).join("payloads")) {
        let host = file.parent().unwrap().file_name().unwrap().to_str().unwrap();
        let captured = std::fs::read_to_string(&file).unwrap();
        let mut replies = Vec::new();
        for workspace in ["proj", "app"] {
            let world = World::empty();
            let id = serde_json::from_str::<Value>(&captured).unwrap()["session_id"]
                .as_str()
                .unwrap_or("a")
                .to_owned();
            let agent =
                if host == "claude" { world.claude(&id) } else { world.codex(&id) }.at("proj");
            world.ok("create-assignment Schema --one-off");
            agent.cli(&format!("grab schema --workspace ../{workspace}")).ok();
            let payload = captured.replace("/home/user", world.home.to_str().unwrap());
            let Finished { code, stdout, stderr } = agent.hook().stdin(payload).finish();
            replies
                .push(format!("workspace ~/{workspace}: exit {}\n{stdout}{stderr}", code.unwrap()));
        }
        let name = file.file_stem().unwrap().to_str().unwrap().trim_start_matches("codex_");
        assert_text!(format!("{host}-{name}"), replies.concat());
    }
}

#[test]
fn the_patch_reader_finds_the_files_that_codex_changed() {
    use syntaur_hooks::effects::patch::{Dialect, Section, sections};
    let file = format!("{FIXTURES}/payloads/codex/codex_patch_grammar_cases.json");
    let captured: Value = serde_json::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
    let mut applied = 0;
    for case in captured["cases"].as_array().unwrap() {
        let Some((_, changed)) = case["result"].as_str().unwrap().split_once("files:\n") else {
            continue;
        };
        let line = |section| match section {
            Section::Add { path, .. } => format!("A {path}"),
            Section::Delete { path } => format!("D {path}"),
            Section::Update { path, move_to, .. } => format!("M {}", move_to.unwrap_or(path)),
        };
        let found: Vec<_> = sections(case["patch"].as_str().unwrap(), Dialect::Codex)
            .into_iter()
            .map(line)
            .collect();
        assert_eq!(found, changed.lines().collect::<Vec<_>>(), "{}", case["patch"]);
        applied += 1;
    }
    assert_eq!(applied, 20);
}

fn write_payload(path: &Path, content: &[u8]) -> Vec<u8> {
    let head = json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": path, "content": "@"}});
    let head = head.to_string();
    let (before, after) = head.rsplit_once('@').unwrap();
    [before.as_bytes(), content, after.as_bytes()].concat()
}

#[test]
fn unreadable_payloads_exit_1_and_print_nothing() {
    let world = World::new();
    world.ok("grab schema");
    let whole = write_payload(&world.path("other/a"), b"private");
    let mistyped =
        br#"{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": "private"}"#;
    let mut payloads = vec![
        vec![0xff; 99],
        b"null".to_vec(),
        b"[]".to_vec(),
        b"{}".to_vec(),
        vec![b'['; 50 << 20],
        mistyped.to_vec(),
    ];
    payloads.extend((0..whole.len()).step_by(17).map(|length| whole[..length].to_vec()));
    for payload in payloads {
        let done = world.claude("a").hook().stdin(payload).finish();
        assert_eq!((done.code, &*done.stdout), (Some(1), ""), "{}", done.stderr);
        assert!(done.stderr.starts_with("syntaur-hook: cannot read"), "{}", done.stderr);
    }
    assert!(!world.read(".syntaur/state/failures.jsonl").contains("private"));
}

#[test]
fn awkward_content_changes_no_verdict() {
    let world = World::new();
    world.ok("grab schema");
    for content in
        [b"\xff\xfe not UTF-8".to_vec(), br"half a pair \ud83d".to_vec(), vec![b'x'; 50 << 20]]
    {
        let send =
            |name| world.claude("a").hook().stdin(write_payload(&world.path(name), &content)).ok();
        assert_eq!(send("app/a"), "");
        let denial: Value = serde_json::from_str(&send("other/a")).unwrap();
        assert_eq!(denial["hookSpecificOutput"]["permissionDecision"], "deny");
    }
}

#[test]
fn a_patch_of_many_files_gets_a_short_denial() {
    let world = World::new();
    let agent = world.codex("a").holding("schema");
    let sections: Vec<_> = (0..2000).map(|n| format!("*** Delete File: ../other/{n}")).collect();
    let answer = agent.patch(&sections.join("\n"));
    assert!(
        answer.text.contains("And at least 95 more.") && answer.text.len() < 2000,
        "{}",
        answer.text
    );
}

#[test]
fn bad_arguments_and_unknown_events_never_exit_2() {
    let world = World::new();
    for arguments in [&[][..], &["emacs"], &["claude", "extra"], &["--help"]] {
        let output = world
            .command(crate::support::executable("syntaur-hook"))
            .args(arguments)
            .output()
            .unwrap();
        assert_eq!((output.status.code(), output.stdout), (Some(1), Vec::new()));
    }
    assert_eq!(world.claude("a").hook().stdin(r#"{"hook_event_name": "Novelty"}"#).ok(), "");
}
