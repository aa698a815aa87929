//! What the API reports, and when.

use serde_json::{Value, json};

use super::client::{Dashboard, SCHEMA};
use crate::servers::fake_tmux;
use crate::support::{World, assert_has, column};

const SUMMARY: &str = "id slug title status priority assignee dependsOn updated";
const MISSION: &str = "slug title status statusOverride archived archivedAt archivedReason created \
    updated tags workspace progress needsAttention";

/// A path, a JSON pointer into its response, and the keys that 0.1.0 has there.
const SHAPES: &[(&str, &str, &str)] = &[
    ("/overview", "", "generatedAt firstRun stats attention recentMissions recentActivity"),
    ("/overview", "/stats", "activeMissions inProgressAssignments blockedAssignments"),
    ("/overview", "/stats", "reviewAssignments failedAssignments staleAssignments"),
    ("/overview", "/serverStats", "trackedSessions aliveSessions deadSessions totalPorts"),
    ("/overview", "/recentMissions/0", MISSION),
    ("/overview", "/recentActivity/0", "id type title updated href missionSlug missionTitle"),
    ("/overview", "/recentActivity/0", "assignmentSlug summary"),
    ("/attention", "/summary", "total critical high medium low"),
    ("/attention", "/items/0", "id severity missionSlug missionTitle assignmentSlug status"),
    ("/attention", "/items/0", "assignmentTitle reason updated href stale blockedReason"),
    ("/missions", "/0", MISSION),
    ("/missions", "/0/needsAttention", "blockedCount failedCount unansweredQuestions"),
    ("/assignments", "/assignments/0", SUMMARY),
    ("/assignments", "/assignments/0", "missionSlug missionTitle missionWorkspace blockedReason"),
    ("/missions/billing", "", MISSION),
    ("/missions/billing", "", "body resources dependencyGraph"),
    ("/missions/billing", "/assignments/0", SUMMARY),
    ("/missions/billing", "/memories/0", "name slug source scope sourceAssignment updated"),
    (SCHEMA, "", SUMMARY),
    (SCHEMA, "", "created externalIds blockedReason tags missionSlug body scratchpad"),
    (SCHEMA, "/workspace", "repository worktreePath branch parentBranch"),
    (SCHEMA, "/plan", "status updated body"),
    (SCHEMA, "/handoff", "handoffCount updated body"),
    (SCHEMA, "/decisionRecord", "decisionCount updated body"),
    (SCHEMA, "/availableTransitions/0", "command label description targetStatus disabled"),
    (SCHEMA, "/availableTransitions/0", "disabledReason warning requiresReason"),
    ("/missions/billing/edit", "", "documentType title content missionSlug appendOnly"),
    ("/agent-sessions/billing", "/sessions/0", "sessionId missionSlug assignmentSlug agent"),
    ("/agent-sessions", "/sessions/0", "started ended status path description"),
    ("/servers", "", "tmuxAvailable"),
    ("/servers/dev", "", "name kind registered lastRefreshed scannedAt alive"),
    ("/servers/dev", "/windows/0/panes/0", "index command cwd branch worktree ports urls"),
    ("/servers/dev", "/windows/0/panes/0/assignment", "mission slug title"),
    ("/playbooks", "/playbooks/0", "slug name description whenToUse tags created updated"),
    ("/playbooks/test-before-done", "", "slug name body"),
    ("/playbooks/test-before-done/edit", "", "documentType title content slug"),
];

#[test]
fn every_response_has_0_1_0s_fields() {
    let world = World::new();
    let agent = world.claude("one").holding("schema");
    agent.cli("memory Order 'Carts first.'").ok();
    world.ok("block api --reason 'No access'");
    fake_tmux(&world, &[("dev", "app")]);
    world.ok("track-server dev");
    let server = Dashboard::start(&world);
    for (path, pointer, keys) in SHAPES {
        let response = server.get(path);
        for key in keys.split_whitespace() {
            let pointer = format!("{pointer}/{key}");
            assert!(response.pointer(&pointer).is_some(), "{path} lacks {pointer}: {response}");
        }
    }
    let progress = json!({"total": 2, "in_progress": 1, "blocked": 1});
    assert_eq!(server.get("/missions?workspace=_ungrouped")[0]["progress"], progress);
    assert_eq!(server.get("/assignments?workspace=other")["assignments"], json!([]));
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
