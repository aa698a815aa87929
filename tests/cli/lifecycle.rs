//! Transitions and assignment. `model` covers the state machine itself.

use serde_json::Value;

use crate::support::{World, assert_has, column};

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
fn unticked_criteria_stop_complete_unless_reviewed_or_forced() {
    let world = World::new();
    for slug in ["ticked", "reviewed", "forced"] {
        world.ok(&format!("create-assignment {slug} --mission billing --criterion 'It works'"));
        world.ok(&format!("start {slug}"));
        assert_has(&world.fails(&format!("complete {slug}")), &["1. It works", "syntaur review"]);
    }
    for line in [
        "criteria tick 1 --assignment ticked",
        "complete ticked",
        "review reviewed",
        "complete reviewed",
        "complete forced --force",
    ] {
        world.ok(line);
    }
    assert_eq!(
        column(&world.json("show forced")["progress"], "text"),
        ["Completed with --force. Unticked: 1. It works"]
    );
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
fn assign_leaves_running_work_with_its_holder() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    assert_has(&world.fails("assign schema --agent codex"), &["held by claude (session a)"]);
    world.ok("assign schema --agent codex --force");
    assert_has(&world.read("@schema/assignment.md"), &["Reassigned from claude"]);
    agent.assert_rules(&[("other/a", "pass")]);
    assert_eq!(world.codex("b").cli("grab --next").json()["assignmentSlug"], "schema");
}

#[test]
fn cycles_are_refused_with_the_cycle_printed() {
    let world = World::new();
    world.ok("edit api --depends-on schema");
    world.ok("create-assignment Docs --mission billing --depends-on api,later");
    assert_has(
        &world.fails("edit schema --add-dependency docs"),
        &["schema -> docs -> api -> schema"],
    );
    assert_has(
        &world.fails("create-assignment Later --mission billing --depends-on docs"),
        &["later -> docs -> later"],
    );

    world.replace("@schema/assignment.md", "dependsOn: []", "dependsOn: [api]");
    assert_has(&world.fails("start api"), &["api -> schema -> api"]);
    assert_has(&world.ok("status"), &["schema", "api", "docs"]);
    world.ok("edit schema --depends-on ''");
    world.ok("start schema");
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
fn work_that_is_started_by_name_is_held_even_after_an_earlier_claim() {
    let world = World::new();
    for line in ["grab schema", "review schema", "release schema", "start schema --agent bob"] {
        world.ok(line);
    }
    assert_has(&world.fails("grab schema"), &["held by bob"]);
}

#[test]
fn the_hint_for_a_missing_dependency_can_be_pasted() {
    let world = World::new();
    world.ok("edit api --depends-on nothing");
    world.paste(&world.fails("start api"), "syntaur edit", "app");
    world.ok("start api");
}
