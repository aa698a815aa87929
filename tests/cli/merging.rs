//! From finished work to merged code: what the user and the next agent are told.

use crate::support::{World, assert_has};

const TREE: &str = "app/.syntaur/worktrees/schema";
const LACKS: &str = "lacks the commits of schema. `git merge syntaur/billing/schema`";

/// `api` depends on `schema`, which has a new file in its worktree.
fn with_work_on_schema() -> World {
    let world = World::new();
    world.commit("app");
    world.ok("edit api --depends-on schema");
    world.ok("grab schema --worktree");
    world.write(&format!("{TREE}/schema.sql"), "CREATE TABLE a;\n");
    world
}

#[test]
fn handing_in_and_approving_say_what_is_uncommitted_and_unmerged() {
    let world = with_work_on_schema();
    assert_has(&world.cli("review schema").finish().stderr, &["has uncommitted changes"]);
    world.commit(TREE);
    let done = world.cli("complete schema").finish();
    let merge = "`syntaur merge schema --mission billing`";
    assert_eq!(done.stdout, "Assignment \"schema\" transitioned: review -> completed\n");
    assert_has(&done.stderr, &[merge]);
    assert!(!done.stderr.contains("uncommitted"));
    assert_has(&world.ok("prune"), &["not merged", "`syntaur merge billing/schema`"]);
    world.git("app", "merge -q syntaur/billing/schema");
    assert_has(&world.ok("prune"), &["Removed", "and its branch syntaur/billing/schema"]);
}

#[test]
fn the_brief_names_a_dependency_whose_commits_are_missing_until_they_are_there() {
    for merge in ["merge -q", "merge -q --squash"] {
        let world = with_work_on_schema();
        world.commit(TREE);
        world.ok("complete schema");
        assert_has(&world.ok("grab api --worktree"), &["## Merge first", LACKS]);
        let tree = "app/.syntaur/worktrees/api";
        assert_has(&world.claude("a").at(tree).start("startup").text, &[LACKS]);
        world.git(tree, &format!("{merge} syntaur/billing/schema"));
        world.git(tree, "commit -q --allow-empty -m merged");
        for name in ["README.md", "schema.sql"] {
            world.write(&format!("{tree}/{name}"), "changed since");
            world.commit(tree);
        }
        assert!(!world.ok("brief api").contains("Merge first"), "{merge}");
    }
}

#[test]
fn another_change_to_the_same_file_is_not_taken_for_a_merge() {
    let world = with_work_on_schema();
    world.commit(TREE);
    world.write("app/schema.sql", "someone else's");
    world.commit("app");
    assert_has(&world.cli("complete schema").finish().stderr, &["merge it with"]);
}

#[test]
fn an_approval_is_told_what_it_passes_over() {
    let world = World::new();
    world.ok("create-assignment Tax --mission billing --criterion Adds --criterion Rounds");
    for line in ["grab tax", "criteria tick 1", "ask 'Per line?'", "review"] {
        world.ok(line);
    }
    let open = "with 1 of 2 criteria unticked and 1 open question";
    assert_has(&world.ok("attention"), &[open]);
    assert_has(&world.cli("complete tax").finish().stderr, &[open]);
    assert_has(
        &world.cli("reopen tax").finish().stderr,
        &["no agent is on it", "syntaur grab tax"],
    );
}

#[test]
fn a_sibling_worktree_is_named_as_anothers_and_claudes_own_is_refused() {
    let world = World::new();
    world.commit("app");
    let input = || serde_json::json!({"name": "try"});
    let shared = world.claude("a").holding("schema");
    assert_eq!(shared.call("EnterWorktree", input()).decision, "");
    shared.cli("grab --worktree").ok();
    world.ok("grab api --worktree");
    shared.assert_rules(&[("app/.syntaur/worktrees/api/a", "other-worktree")]);
    let answer = shared.at(TREE).call("EnterWorktree", input());
    assert_eq!(answer.decision, "deny");
    assert_has(&answer.text, &[TREE, "Work there"]);
}
