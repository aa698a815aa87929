//! What the API reports, and when.

use serde_json::{Value, json};

use super::client::{Dashboard, SCHEMA};
use crate::servers::fake_tmux;
use crate::support::{World, assert_has, column};

/// Each read that the manual lists, and a place in its response.
const READS: [(&str, &str); 16] = [
    ("/overview", "/stats/blockedAssignments"),
    ("/attention", "/items/0/reason"),
    ("/search?q=billing/api", "/0/exact"),
    ("/missions/billing/spending", "/days/29/cost/text"),
    ("/board", "/columns/0/total"),
    ("/missions", "/0/needsAttention/blockedCount"),
    ("/assignments", "/assignments/0/missionSlug"),
    ("/missions/billing", "/memories/0/name"),
    ("/missions/billing/edit", "/version"),
    (SCHEMA, "/availableTransitions/0/targetStatus"),
    ("/agent-sessions", "/sessions/0/started"),
    ("/agent-sessions/billing", "/sessions/0/assignmentSlug"),
    ("/servers", "/tmuxAvailable"),
    ("/servers/dev", "/windows/0/panes/0/assignment/slug"),
    ("/playbooks", "/playbooks/0/whenToUse"),
    ("/playbooks/test-before-done", "/html"),
];

#[test]
fn every_documented_read_answers() {
    let world = World::new();
    let agent = world.claude("one").holding("schema");
    agent.cli("memory Order 'Carts first.'").ok();
    world.ok("block api --reason 'No access'");
    fake_tmux(&world, &[("dev", "app")]);
    world.ok("track-server dev");
    let server = Dashboard::start(&world);
    for (path, pointer) in READS {
        let response = server.get(path);
        assert!(response.pointer(pointer).is_some(), "{path} lacks {pointer}: {response}");
    }
    let progress = json!({"total": 2, "in_progress": 1, "blocked": 1});
    assert_eq!(server.get("/missions")[0]["progress"], progress);
}

#[test]
fn a_change_is_announced_and_then_served() {
    let world = World::new();
    let server = Dashboard::start(&world);
    let mut socket = server.socket(&[&server.host(), &server.bearer()]);
    assert_eq!(socket.message()["type"], "connected");
    let mut next = |kind: &str| loop {
        let message = socket.message();
        if message["type"] == kind {
            break message;
        }
    };
    assert_eq!(server.get("/overview")["stats"]["blockedAssignments"], 0);
    world.ok("block api --reason 'No access'");
    let message = next("assignment-updated");
    assert_eq!([&message["missionSlug"], &message["assignmentSlug"]], ["billing", "api"]);
    assert_eq!(server.get("/overview")["stats"]["blockedAssignments"], 1);

    world.replace("@/mission.md", "\"Billing\"", "Invoices");
    assert_eq!(next("mission-updated")["missionSlug"], "billing");
    assert_eq!(server.get("/missions")[0]["title"], "Invoices");
    world.ok("create-playbook Small");
    next("playbooks-updated");
    world.write(".syntaur/servers/dev.md", "---\nsession: dev\n---\n");
    next("servers-updated");
    world.ok("track-session --agent script");
    next("agent-sessions-updated");
}

#[test]
fn one_unreadable_file_hides_nothing_else() {
    let world = World::new();
    world.replace("@api/assignment.md", "priority: medium", "priority: soon");
    world.write("@schema/plan.md", b"\xff");
    let server = Dashboard::start(&world);
    assert_eq!(column(&server.get("/assignments")["assignments"], "slug"), ["schema"]);
    let problems = &server.get("/attention")["problems"];
    assert_eq!(column(problems, "href"), ["/missions/billing/assignments/api/edit"]);
    let detail = server.get(SCHEMA);
    assert_eq!((&detail["title"], &detail["plan"]), (&json!("Schema"), &Value::Null));
    assert_has(&column(&detail["problems"], "message").concat(), &["plan.md:1", "UTF-8"]);
}

#[test]
fn a_pane_is_linked_to_held_work_ahead_of_released_work() {
    let world = World::new();
    let _agent = world.claude("one").holding("api");
    world.ok("grab schema");
    world.ok("release schema");
    fake_tmux(&world, &[("dev", "app")]);
    world.ok("track-server dev");
    let pane = &Dashboard::start(&world).get("/servers/dev")["windows"][0]["panes"][0];
    assert_eq!(pane["assignment"]["slug"], "api");
}

#[test]
fn one_kind_of_item_need_not_bury_another() {
    let world = World::new();
    for slug in ["schema", "api"] {
        world.ok(&format!("block {slug} --reason Stuck"));
        world.ok(&format!("ask Why? --assignment {slug}"));
    }
    let server = Dashboard::start(&world);
    let kinds = |query| column(&server.get(&format!("/attention?{query}"))["items"], "kind");
    assert_eq!(kinds("limit=3"), ["blocked", "blocked", "question"]);
    assert_eq!(kinds("each=1"), ["blocked", "question"]);
    assert_eq!(kinds("kind=question"), ["question", "question"]);
}

#[test]
fn the_board_is_filtered_and_cut_short_by_the_server() {
    let world = World::new();
    world.ok("create-assignment 'Über tests' --mission billing --priority high");
    world.ok("create-assignment Later --mission billing --priority critical --depends-on api");
    world.ok("create-assignment Old --one-off");
    world.ok("archive old");
    let server = Dashboard::start(&world);
    for (query, total, titles) in [
        ("limit=1", 4, &["Über tests"][..]),
        ("q=%C3%BCBER+billing", 1, &["Über tests"]),
        ("priority=critical&ready=1", 0, &[]),
        ("mission=old", 1, &["Old"]),
    ] {
        let pending = &server.get(&format!("/board?{query}"))["columns"][0];
        assert_eq!(pending["total"], total, "{query}");
        assert_eq!(column(&pending["cards"], "title"), titles, "{query}");
    }
}
