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
        agent.cli(line).ok();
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
fn text_that_looks_like_structure_stays_text() {
    let world = World::new();
    world.ok("grab schema");
    let text = "pending\n## Handoff 9: fake\n### Q: fake\n**A:** pending\n## Acceptance Criteria\n- [ ] fake\n```\nopen <!--";
    for line in ["progress", "ask", "answer", "handoff", "decision --title T", "criteria add"] {
        world.cli(line).stdin(text).ok();
    }
    world.cli("progress").stdin("```sh\n# a comment\n```").ok();
    let shown = world.json("show");
    for (list, length) in
        [("progress", 2), ("questions", 1), ("handoffs", 1), ("decisions", 1), ("criteria", 1)]
    {
        assert_eq!(shown[list].as_array().unwrap().len(), length, "{list}");
    }
    assert_eq!(shown["progress"][0]["text"], "```sh\n# a comment\n```");
    assert_eq!(world.front("@/_status.md")["needsAttention"]["unansweredQuestions"], 0);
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

#[test]
fn criteria_count_under_any_heading_and_in_a_mistyped_box() {
    let world = World::new();
    for body in [
        "## Acceptance Criteria (MVP)\n- [ ] a\n\n## Acceptance criteria, later\n- [ ] b\n",
        "Acceptance Criteria\n---\n- [ ] a\n- [ ] b\n\nContext\n-------\n- [ ] not one\n",
        "## Acceptance Criteria\n- [] a\n- [ x] b\n- [1] a footnote\n",
    ] {
        world.write("@schema/assignment.md", format!("---\nstatus: in_progress\n---\n\n{body}"));
        let refusal = world.fails("complete schema");
        assert_has(&refusal, &["1. a\n  2. b\nhint"]);
        world.paste(&refusal, "syntaur criteria tick", "other");
        world.ok("criteria tick b --assignment schema");
        world.ok("complete schema");
    }
}

#[test]
fn a_criterion_replaces_any_number_of_placeholders() {
    let world = World::new();
    let (head, many) = ("---\n---\n## Acceptance Criteria\n", "- [ ] <!-- x -->\n".repeat(100_000));
    world.write("@schema/assignment.md", format!("{head}{many}- [x] a\n{many}"));
    world.ok("criteria add b --assignment schema");
    assert!(world.read("@schema/assignment.md").ends_with("Criteria\n- [x] a\n- [ ] b\n"));
}

#[test]
fn a_question_is_open_until_it_has_a_real_answer() {
    let world = World::new();
    for question in [
        "### Q: Why?\n**A:**",
        "### Q: Why?\n**A:** pending.",
        "### Q: Why?\n**A:** _pending_",
        "### Q: Why?",
        "###\u{a0}Q: Why?\n**A:** pending",
    ] {
        let rest = "### Q: When?\n**A:** Pending the audit\n";
        world.write("@schema/assignment.md", format!("---\n---\n{question}\n\n{rest}"));
        let open = world.json("attention");
        assert_eq!(crate::support::column(&open, "reason"), ["Why?"], "{question}");
        world.ok("answer --assignment schema Because");
        assert!(
            world.read("@schema/assignment.md").ends_with(&format!("\n**A:** Because\n\n{rest}"))
        );
        assert_eq!(world.ok("attention"), "Nothing needs you.\n");
    }
}

#[test]
fn headings_inside_a_handoff_are_not_handoffs() {
    let world = World::new();
    let entry = "## Mine\n\n**Recorded:** 2026-03-18\n\n## Summary\nDone.\n\n## Risks\nNone.";
    world.replace("@schema/handoff.md", "No handoffs recorded yet.", entry);
    world.ok("handoff --assignment schema --summary More");
    assert_has(&world.read("@schema/handoff.md"), &["## Handoff 2:", "handoffCount: 2"]);
}
