//! What the API changes, and what it refuses to.

use std::fs::File;

use serde_json::{Value, json};
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::model::status::Status;

use super::client::{Dashboard, Response, SCHEMA};
use crate::servers::fake_tmux;
use crate::support::{World, assert_has, column};

const FILE: &str = "@schema/assignment.md";

#[test]
fn the_moves_on_offer_are_exactly_those_that_work() {
    let world = World::new();
    let server = Dashboard::start(&world);
    let pending = world.read(FILE);
    for needs in ["[]", "[api]"] {
        for (status, verb) in
            Status::ALWAYS_LISTED.iter().flat_map(|s| Verb::ALL.map(|v| (s, v.name())))
        {
            let text = pending.replace("status: pending", &format!("status: {status}"));
            world.write(FILE, text.replace("dependsOn: []", &format!("dependsOn: {needs}")));
            let detail = server.get(SCHEMA);
            let mut offers = detail["availableTransitions"].as_array().unwrap().iter();
            let offer = offers.find(|offer| offer["command"] == verb && offer["disabled"] == false);
            let (path, body) = (format!("{SCHEMA}/transitions/{verb}"), json!({"reason": "Why"}));
            let done = server.expect(if offer.is_some() { 200 } else { 409 }, "POST", &path, &body);
            let expected = offer.map_or(json!(status), |offer| offer["targetStatus"].clone());
            assert_eq!(world.front(FILE)["status"], expected, "{verb} from {status}: {done}");
        }
    }
}

#[test]
fn a_stale_save_is_refused_and_gets_the_current_text() {
    let world = World::new();
    let server = Dashboard::start(&world);
    let opened = server.get(&format!("{SCHEMA}/edit"));
    world.ok("progress Meanwhile --assignment schema");
    let mut current = server.expect(409, "PATCH", SCHEMA, &opened)["current"].clone();
    assert_eq!(current["content"], world.read(FILE));

    current["content"] = world.read(FILE).replace("priority: medium", "priority: low").into();
    server.expect(200, "PATCH", SCHEMA, &current);
    assert_has(&world.read("@/_index-assignments.md"), &["low"]);
}

#[test]
fn no_request_gets_round_the_lifecycle() {
    let world = World::new();
    world.ok("edit api --depends-on schema");
    let _agent = world.claude("one").holding("schema");
    world.ok("block schema --reason Stuck");
    let (server, before) = (Dashboard::start(&world), world.read(FILE));
    let version = server.get(&format!("{SCHEMA}/edit"))["version"].clone();
    for (status, old, new, cause) in [
        (409, "status: blocked", "status: completed", "cannot change the status"),
        (409, "status: blocked", "", "cannot change the status"),
        (400, "status: blocked", "status: blocked\nStatus: completed", "set twice"),
        (409, "blockedReason: Stuck", "", "needs a reason"),
        (409, "assignee: claude", "assignee: codex", "held by claude"),
        (409, "dependsOn: []", "dependsOn: [api]", "cycle"),
        (400, "slug: schema", "slug: other", "must stay `schema`"),
    ] {
        let body = json!({"content": before.replace(old, new), "version": version});
        assert_has(
            server.expect(status, "PATCH", SCHEMA, &body)["error"].as_str().unwrap(),
            &[cause],
        );
    }
    server.expect(
        409,
        "POST",
        &format!("{SCHEMA}/transitions/unblock"),
        &json!({"from": "review"}),
    );
    server.expect(404, "PATCH", &format!("{SCHEMA}/assignment"), &json!({"content": "---\n---"}));
    assert_eq!(world.read(FILE), before);
}

#[test]
fn a_script_keeps_records() {
    let world = World::new();
    let server = Dashboard::start(&world);
    world.ok("criteria add First --assignment schema");
    let tick = format!("{SCHEMA}/acceptance-criteria/0");
    server.expect(409, "PATCH", &tick, &json!({"checked": true, "text": "Another"}));
    assert_has(&world.read(FILE), &["- [ ] First"]);
    server.expect(200, "PATCH", &tick, &json!({"checked": true}));
    assert_has(&world.read(FILE), &["- [x] First"]);

    for (record, count) in [("handoff", "handoffCount"), ("decision-record", "decisionCount")] {
        server.expect(201, "POST", &format!("{SCHEMA}/{record}/entries"), &json!({"body": "Text"}));
        assert_eq!(world.front(&format!("@schema/{record}.md"))[count], 1);
    }
    std::fs::remove_file(world.path("@schema/plan.md")).unwrap();
    server.expect(
        200,
        "PATCH",
        &format!("{SCHEMA}/plan"),
        &server.get(&format!("{SCHEMA}/plan/edit")),
    );
    assert_eq!(world.front("@schema/plan.md")["status"], "draft");
    server.expect(404, "DELETE", "/playbooks/manifest", &Value::Null);
    assert_eq!(world.cli("rebuild --check").finish().code, Some(0));
}

#[test]
fn a_script_keeps_servers() {
    let world = World::new();
    fake_tmux(&world, &[("dev", "app")]);
    let server = Dashboard::start(&world);
    server.expect(201, "POST", "/servers", &json!({"name": "dev"}));
    let choice = json!({"mission": "billing", "assignment": "api"});
    let link = |pane, body| {
        server.expect(200, "PATCH", &format!("/servers/dev/panes/0/{pane}/assignment"), body);
        world.front(".syntaur/servers/dev.md")["overrides"].clone()
    };
    link(1, &choice);
    assert_eq!(link(0, &choice), json!({"0:0": choice, "0:1": choice}));
    let scanned = server.expect(200, "POST", "/servers/refresh", &Value::Null);
    assert_eq!(scanned["sessions"][0]["windows"][0]["panes"][0]["assignment"]["slug"], "api");
    assert_eq!(link(0, &Value::Null), json!({"0:1": choice}));
    server.expect(200, "DELETE", "/servers/dev", &Value::Null);
    assert_eq!(server.get("/servers")["untracked"], json!(["dev"]));
}

#[test]
fn a_transition_that_has_to_wait_stalls_nothing_else() {
    let world = World::new();
    let server = Dashboard::start(&world);
    let lock = File::open(world.path("@/")).unwrap();
    lock.lock().unwrap();
    let waiting = server.begin("POST", &format!("{SCHEMA}/transitions/start"), &Value::Null);
    server.expect(201, "POST", "/missions", &json!({"title": "Other"}));
    assert_eq!(column(&server.get("/assignments")["assignments"], "status"), ["pending"; 2]);
    assert_eq!(server.get(SCHEMA)["status"], "pending");
    lock.unlock().unwrap();
    assert_eq!(Response::read(waiting).status, 200);
}
