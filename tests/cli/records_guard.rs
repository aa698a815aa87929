//! Guard `records`.

use serde_json::json;

use crate::support::{World, assert_has};

#[test]
fn log_entries_are_never_changed_however_the_text_arrives() {
    let world = World::new();
    let mut agent = world.claude("a").holding("schema");
    agent.cli("handoff --summary 'Tables are drafted.'").ok();
    agent.cli("decision --title Keys --decision 'Use UUIDs.'").ok();
    let log = world.read("@schema/handoff.md");
    let answer = agent.write_text("@schema/handoff.md", &log.replace("drafted", "done"));
    assert_has(&answer.text, &["records/append-only", "syntaur handoff"]);
    for kept in [
        log.clone() + "\n## Handoff 2\n\nMore.\n",
        log.replace('\n', "\r\n"),
        log.replace("handoffCount: 1", "handoffCount: 2"),
    ] {
        assert_eq!(agent.write_text("@schema/handoff.md", &kept).text, "");
    }
    let edit = json!({"file_path": world.path("@schema/decision-record.md"), "old_string": "UUIDs", "new_string": "integers"});
    assert_has(&agent.call("Edit", edit).text, &["records/append-only", "syntaur decision"]);

    agent.cwd = world.path("@schema");
    agent.assert_commands(&[
        ("echo new > handoff.md", "append-only"),
        (": > handoff.md", "append-only"),
        ("rm decision-record.md", "append-only"),
        ("cp plan.md handoff.md", "append-only"),
        (r#"python3 -c "open('handoff.md', 'w').write('new')""#, "append-only"),
        (r#"python3 -c "open('handoff.md', 'a').write('more')""#, "pass"),
        (r#"python3 -c "t = open('handoff.md').read(); open('handoff.md', 'w').write(t + 'more')""#, "pass"),
        (r#"python3 -c "f = open('handoff.md', 'w'); f.write('---'); dump(old, f)""#, "pass"),
        ("sed -i /drafted/d handoff.md", "append-only"),
        ("echo \"- $(date): one more thing\" >> handoff.md; make >> handoff.md", "pass"),
        ("touch handoff.md; cp handoff.md ~/app/handoff.md; rm scratchpad.md", "pass"),
    ]);
    let mut codex = world.codex("a");
    codex.cwd = world.path("@schema");
    assert_eq!(
        codex.patch("*** Update File: handoff.md\n-Tables are drafted.\n+Done.").rule(),
        "append-only"
    );
}

#[test]
fn status_and_assignee_change_only_through_the_cli() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    let text = world.read("@schema/assignment.md");
    for (old, new, rule) in [
        ("status: in_progress", "status: completed", "status"),
        ("status: in_progress\n", "", "status"),
        ("assignee: claude", "assignee: null", "assignee"),
        ("status: in_progress", "status: in_progress\nstatus: review", "frontmatter"),
        ("tags: []", "tags: [a", "frontmatter"),
        ("---\n", "", "frontmatter"),
        ("status: in_progress", "Status: \"In Progress\"", "pass"),
        ("priority: medium", "priority: high", "pass"),
        ("## Context", "## Context\n\nstatus: completed", "pass"),
    ] {
        assert!(text.contains(old), "{old}");
        assert_eq!(
            agent.write_text("@schema/assignment.md", &text.replacen(old, new, 1)).rule(),
            rule,
            "{new}"
        );
    }
    agent.assert_commands(&[
        ("sed -i 's/^status: .*/status: review/' @/assignments/schema/assignment.md", "status"),
        ("sed -i 's/- \\[ \\]/- [x]/' @/assignments/schema/assignment.md", "pass"),
        ("perl -pi -e 's/^(status:) \\w+/$1 review/' @/assignments/schema/assignment.md", "status"),
        ("rm -r @/assignments/schema", "frontmatter"),
    ]);
}

#[test]
fn only_what_parsed_before_is_protected() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    assert_eq!(agent.write_text("@schema/plan.md", "---\nstatus: [\n---\n").rule(), "frontmatter");
    assert_eq!(agent.write_text("@schema/scratchpad.md", "just notes\n").rule(), "pass");
    assert_eq!(agent.write_text("@schema/handoff.md", "no entries yet\n").rule(), "pass");
    world.write("app/assignment.md", "---\nstatus: a\n---\n");
    assert_eq!(agent.write_text("app/assignment.md", "---\nstatus: [\n").rule(), "pass");
    world.replace("@schema/assignment.md", "tags: []", "tags: [a");
    assert_eq!(
        agent
            .write_text(
                "@schema/assignment.md",
                "---\nstatus: in_progress\nassignee: claude\n---\n"
            )
            .rule(),
        "pass"
    );
}

#[test]
fn emptying_a_log_from_the_null_device_is_refused() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    agent.cli("handoff --summary Done").ok();
    agent.assert_commands(&[
        ("cp /dev/null @/assignments/schema/handoff.md", "append-only"),
        ("cd @/assignments/schema; dd if=/dev/null of=handoff.md", "append-only"),
    ]);
}
