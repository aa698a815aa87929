//! The diff, and merging what it showed.

use serde_json::{Value, json};

use super::client::{Dashboard, SCHEMA};
use crate::support::{World, assert_has, column};

const WORKTREE: &str = "app/.syntaur/worktrees/schema";

fn commit(world: &World, name: &str, text: &str) {
    world.write(&format!("{WORKTREE}/{name}"), text);
    world.git(WORKTREE, "add -A");
    world.git(WORKTREE, "commit -qm Work");
}

fn handed_in() -> (World, Dashboard) {
    let world = World::with_history();
    world.ok("grab schema --worktree");
    commit(&world, "long.txt", &"line\n".repeat(1001));
    commit(&world, "short.txt", "One\n");
    world.ok("review schema");
    let server = Dashboard::start(&world);
    (world, server)
}

#[test]
fn a_folded_file_is_fetched_apart_and_only_from_the_version_that_was_shown() {
    let (world, server) = handed_in();
    let diff = server.get(&format!("{SCHEMA}/diff"));
    assert_eq!(column(&diff["files"], "path"), ["long.txt", "short.txt"]);
    let [long, short] = [&diff["files"][0], &diff["files"][1]];
    assert_eq!([&long["fold"], &long["patch"]], [&json!("large"), &Value::Null]);
    assert_eq!(short["patch"], "@@ -0,0 +1 @@\n+One\n");

    let version = diff["version"].as_str().unwrap();
    let file = |path| format!("{SCHEMA}/diff/file?version={version}&path={path}");
    assert_eq!(server.get(&file("long.txt"))["patch"].as_str().unwrap().lines().count(), 1002);
    server.expect(404, "GET", &file("../../../../.gitconfig"), &Value::Null);
    world.write(&format!("{WORKTREE}/short.txt"), "Two\n");
    assert_eq!(server.expect(409, "GET", &file("long.txt"), &Value::Null)["kind"], "stale");
}

#[test]
fn without_a_run_there_is_nothing_to_watch_or_to_order() {
    let (_world, server) = handed_in();
    for path in ["run", "branch"] {
        assert_eq!(server.get(&format!("/missions/billing/{path}")), Value::Null);
    }
    let orders = "/missions/billing/run/orders";
    server.expect(409, "POST", orders, &json!({"order": "stop"}));
    server.expect(400, "POST", orders, &json!({"order": "start"}));
    server.expect(409, "GET", &format!("{SCHEMA}/log"), &Value::Null);
}

#[test]
fn only_the_commit_that_was_shown_is_approved_or_merged() {
    let (world, server) = handed_in();
    let seen = || json!({"seen": {"commit": server.get(&format!("{SCHEMA}/diff?summary"))["tip"]}});
    let earlier = seen();
    commit(&world, "short.txt", "Two\n");
    for action in ["merge", "transitions/complete"] {
        let refusal = server.expect(409, "POST", &format!("{SCHEMA}/{action}"), &earlier);
        assert_has(refusal["error"].as_str().unwrap(), &["the branch changed"]);
    }
    assert!(!world.exists("app/short.txt"));
    assert_eq!(server.expect(200, "POST", &format!("{SCHEMA}/merge"), &seen())["type"], "landed");
    assert_eq!(world.read("app/short.txt"), "Two\n");
}
