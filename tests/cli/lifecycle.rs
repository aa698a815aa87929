//! Transitions and assignment. `model` covers the state machine itself.

use serde_json::Value;

use crate::support::{World, assert_has};

#[test]
fn a_transition_prints_0_1_0s_line_and_a_refusal_lists_what_is_possible() {
    let world = World::new();
    assert_eq!(
        world.ok("assign schema --mission billing --agent a"),
        "Assignment \"schema\" assigned to 'a'.\n"
    );
    assert_eq!(
        world.ok("start schema --mission billing --agent b"),
        "Assignment \"schema\" transitioned: pending -> in_progress\n"
    );
    assert_eq!(world.front("@schema/assignment.md")["assignee"], "a");
    assert_has(
        &world.fails("start schema"),
        &["in_progress, held by a", "`review`, `complete`, `block`, `fail`"],
    );
    assert_has(&world.fails("complete api --force"), &["its status is pending"]);
    assert_has(&world.fails("block api --reason ' '"), &["needs a reason"]);
}

#[test]
fn finishing_ends_the_claim_its_context_and_the_row() {
    for (verb, row) in [("complete", "a schema completed"), ("fail", "a schema stopped")] {
        let world = World::new();
        let agent = world.claude("a").holding("schema");
        world.cli(&format!("{verb} schema")).dir("other").ok();
        assert!(!world.exists("app/.syntaur"));
        agent.assert_rules(&[("other/a", "pass")]);
        agent.end("other");
        assert_eq!(world.rows(), [row]);

        world.ok("reopen schema");
        assert_eq!(world.json("show schema")["claim"], Value::Null);
        world.codex("b").cli("grab schema").ok();
    }
}

#[test]
fn work_sent_back_from_review_keeps_its_holder_who_can_read_why() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    agent.cli("review").ok();
    world.ok("start schema --reason 'The index is missing'");
    assert_eq!(world.holder("schema"), "a");
    assert_has(&agent.cli("show").ok(), &["Sent back from review.", "The index is missing"]);
}

#[test]
fn a_slug_that_two_missions_share_needs_a_mission_or_a_claim() {
    let world = World::new();
    world.ok("create-assignment API --one-off");
    assert_has(&world.fails("start api"), &["several missions: api, billing"]);
    world.ok("start api/api");
    assert_eq!(world.claude("a").holding("schema").cli("show api").json()["mission"], "billing");
}

#[test]
fn the_hint_for_a_missing_dependency_can_be_pasted() {
    let world = World::new();
    world.ok("edit api --depends-on nothing");
    world.paste(&world.fails("start api"), "syntaur edit", "app");
    world.ok("start api");
}

#[test]
fn the_hint_for_unticked_criteria_can_be_pasted() {
    let world = World::new();
    world.ok("create-assignment Tax --mission billing --criterion 'It works'");
    world.ok("start tax");
    world.paste(&world.fails("complete tax"), "syntaur criteria tick", "other");
    world.ok("complete tax");
}
