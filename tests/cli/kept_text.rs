//! No command replaces text that it was not plainly given, and what is replaced can be had back.

use crate::support::{World, assert_has, column};

const SCHEMA: &str = "@schema/assignment.md";

#[test]
fn plan_reads_its_input_only_when_asked_to() {
    let world = World::new();
    let before = world.read("@schema/plan.md");
    let script = "printf 'schema\\napi\\n' | while read s; do syntaur plan --assignment $s; done";
    assert_has(&world.shell(script).ok(), &["# Plan: Schema", "# Plan: API"]);
    assert_eq!(world.read("@schema/plan.md"), before);

    let approval = world.cli("plan --assignment schema --status approved").stdin("stray").ok();
    assert_has(&approval, &["approved", "unchanged"]);
    assert!(!world.read("@schema/plan.md").contains("stray"));
}

#[test]
fn a_new_plan_keeps_the_earlier_ones() {
    let world = World::new();
    for text in ["First route.", "Second route.", "Third route."] {
        world.cli("plan - --assignment schema").stdin(text).ok();
    }
    assert_has(&world.read("@schema/plan.md"), &["First route.", "Second route."]);
    let current = world.ok("plan --assignment schema");
    assert!(current.contains("Third route.") && !current.contains("Second"), "{current}");
    world.cli("plan - --assignment schema").stdin("\n").fails();
}

#[test]
fn what_a_stale_save_drops_is_named_and_brought_back() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    let opened = world.read(SCHEMA);
    agent.cli("progress 'Drew the tables'").ok();
    agent.cli("ask 'Which database?'").ok();
    world.write(SCHEMA, opened.replace("## Context", "## Context\n\nTyped in the editor."));
    agent.cli("progress 'Went on'").ok();

    let items = world.json("attention");
    assert_eq!(column(&items, "kind"), ["dropped"]);
    assert_has(&column(&items, "reason")[0], &["Drew the tables", "Which database?"]);
    world.shell(&column(&items, "command")[0]).ok();
    assert_has(&world.read(SCHEMA), &["Drew the tables", "Went on", "Typed in the editor."]);
    assert_eq!(column(&world.json("attention"), "kind"), ["question"]);
}

#[test]
fn an_entry_that_is_deleted_on_purpose_stays_deleted() {
    let world = World::new();
    for note in ["A slip", "Real news"] {
        world.ok(&format!("progress '{note}' --assignment schema"));
    }
    world.replace(SCHEMA, "A slip", "Mended");
    assert_eq!(column(&world.json("attention"), "kind"), [""; 0]);
}

#[test]
fn uninstall_deletes_only_what_syntaur_made_in_a_shared_folder() {
    let world = World::empty();
    let own = ["todos/shopping.md", "playbooks/chess.md", "missions/apollo.txt", "servers/nas.md"];
    for name in own {
        world.write(&format!("notes/{name}"), "---\nworkspace: home\nslug: mine\n---\nMine.\n");
    }
    let before = world.snapshot("notes");
    for line in ["init", "create-mission Billing", "uninstall --data --yes"] {
        world.cli(line).env("SYNTAUR_HOME", world.path("notes")).ok();
    }
    assert_eq!(world.snapshot("notes"), before);
}
