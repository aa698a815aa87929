//! The commands that write an assignment's records.

use serde_json::json;

use crate::support::{World, assert_has, assert_text, column};

const RECORDING: [&str; 14] = [
    "progress 'First step'",
    "progress '- Second step'",
    "criteria add 'Tables exist'",
    "criteria add 'Indexes exist'",
    "criteria tick indexes",
    "ask 'Which database?'",
    "ask 'Soft deletes?'",
    "answer --question 1 Postgres",
    "edit --title 'The schema' --priority high --tags db,sql --add-dependency api",
    "edit --remove-tag sql --branch feat/schema",
    "handoff --summary 'Tables are in' --next 'Add indexes'",
    "handoff --summary Done --to codex --reason Finished --state Green --context 'Mind the locks'",
    "decision --title Cents --decision 'Use integers' --context 'Floats round' --consequences 'Format late'",
    "plan --status 'In Progress'",
];
const FILES: [&str; 4] = [
    "@schema/assignment.md",
    "@schema/handoff.md",
    "@schema/decision-record.md",
    "@schema/plan.md",
];

#[test]
fn records_are_written_in_0_1_0s_formats_and_keep_the_indexes_true() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    let notes = [
        "memory 'Lock order' 'Cart first' --tags db",
        "resource 'Tax rules' 'Round once' --url https://example.com/tax --related api",
    ];
    for line in RECORDING.iter().chain(&notes) {
        if line.starts_with("answer") { agent.agreed(line) } else { agent.cli(line) }.ok();
        world.ok("rebuild --check");
    }
    agent.cli("plan -").stdin("## Tasks\n\n- [ ] Write it\n").ok();
    let files = FILES.iter().chain(&["@/memories/lock-order.md", "@/resources/tax-rules.md"]);
    let text = files.map(|name| world.read(name)).collect::<Vec<_>>().join("\n");
    assert_text!(text.replace(world.home.to_str().unwrap(), "~"));
}

#[test]
fn records_keep_a_files_crlf_and_bom() {
    let world = World::new();
    world.ok("grab schema");
    for name in FILES {
        world.write(name, format!("\u{feff}{}", world.read(name).replace('\n', "\r\n")));
    }
    for line in RECORDING {
        world.ok(line);
    }
    for text in FILES.map(|name| world.read(name)) {
        assert!(
            text.starts_with("\u{feff}---\r\n") && !text.replace("\r\n", "").contains(['\r', '\n']),
            "{text:?}"
        );
        assert!(!text.contains(" yet."), "{text}");
    }
}

#[test]
fn missing_sections_and_files_are_added() {
    let world = World::new();
    world.write("@bare/assignment.md", "---\ntitle: Bare\n---\nMy notes");
    for line in [
        "progress one",
        "ask two",
        "criteria add three",
        "handoff --summary four",
        "plan --status approved",
    ] {
        world.ok(&format!("{line} --assignment bare"));
    }
    assert_text!(world.read("@bare/assignment.md") + &world.read("@bare/handoff.md"));
}

#[test]
fn a_wrong_counter_is_put_right_and_earlier_entries_stay() {
    let world = crate::old_stores::sample();
    let name = ".syntaur/missions/rebuild-checkout/assignments/design-cart-schema/handoff.md";
    world.replace(name, "handoffCount: 1", "handoffCount: 0");
    let before = world.read(name);
    world.ok("handoff --summary More --assignment design-cart-schema");
    assert_eq!(world.front(name)["handoffCount"], 2);
    assert_has(
        &world.read(name),
        &[before.split_once("# Handoff Log").unwrap().1, "## Handoff 2:"],
    );
}

#[test]
fn unclear_or_empty_input_is_refused_and_changes_nothing() {
    let world = World::new();
    for line in [
        "grab schema",
        "ask One?",
        "ask Two?",
        "criteria add 'a b'",
        "criteria add 'a c'",
        "memory Note text",
    ] {
        world.ok(line);
    }
    let before = world.snapshot("");
    for (line, cause) in [
        ("progress", "the note is empty"),
        ("progress --asignment", "looks like a flag"),
        ("handoff", "the summary is empty"),
        ("handoff --summary - --next -", "only one argument"),
        ("answer Yes", "1. One?\n  2. Two?"),
        ("answer Yes --question 3", "question 3 is not open"),
        ("criteria tick 1 0", "1. a b\n  2. a c"),
        ("criteria tick a", "does not pick out one"),
        ("plan --status done", "expected one of draft"),
        ("memory Note other", "already exists"),
        ("create-playbook Manifest", "already exists"),
        ("edit", "required"),
    ] {
        assert_has(&world.fails(line), &[cause]);
    }
    assert_has(&world.cli("progress").stdin(vec![b'x'; 17 << 20]).fails(), &["limit of 16 MiB"]);
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn a_new_playbook_is_listed_and_in_the_manifest() {
    let world = World::new();
    world.ok("create-playbook 'Small steps' --description 'One: at a time' --when Always --rules '- Go slowly'");
    assert!(
        column(&world.json("list-playbooks"), "description").contains(&"One: at a time".to_owned())
    );
    assert_eq!(world.front(".syntaur/playbooks/small-steps.md")["tags"], json!([]));
    let entry = "- **[Small steps](small-steps.md)** — One: at a time\n  _When to use: Always_\n";
    assert_has(&world.read(".syntaur/playbooks/manifest.md"), &[entry]);
}
