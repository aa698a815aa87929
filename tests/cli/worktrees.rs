//! `grab --worktree`, `grab -- COMMAND` and `prune`.

use serde_json::json;

use crate::support::{World, assert_has, column};

const TREE: &str = "app/.syntaur/worktrees/schema";

fn committed() -> World {
    let world = World::new();
    world.write("app/.gitignore", ".env\n");
    world.commit("app");
    world
}

#[test]
fn the_worktree_alone_is_the_workspace() {
    let world = committed();
    let agent = world.claude("a");
    assert_has(&agent.cli("grab schema --worktree").ok(), &[&format!("cd '~/{TREE}'")]);
    let workspace = json!({"repository": world.path("app"), "worktreePath": world.path(TREE), "branch": "syntaur/billing/schema", "parentBranch": "main"});
    assert_eq!(world.front("@schema/assignment.md")["workspace"], workspace);
    assert_eq!(
        [world.git("app", "status --porcelain"), world.git(TREE, "status --porcelain")],
        ["", ""]
    );
    agent.assert_rules(&[
        (&format!("{TREE}/src/a.rs"), "pass"),
        ("app/.git/worktrees/schema/COMMIT_EDITMSG", "pass"),
        (&format!("{TREE}/.syntaur/context.json"), "project-state"),
        ("app/.git/hooks/pre-commit", "outside"),
    ]);
    assert_has(&agent.write("app/src/a.rs").text, &[&format!("your copy is ~/{TREE}/src/a.rs")]);
    world
        .claude("b")
        .holding("api")
        .assert_rules(&[(&format!("{TREE}/a.rs"), "other-worktree"), ("app/a.rs", "pass")]);
}

#[test]
fn a_nested_worktree_is_closed_only_while_another_claim_holds_it() {
    let world = committed();
    world.git("app", "worktree add -q trees/fix");
    let agent = world.claude("a").holding("schema");
    agent.assert_rules(&[("app/trees/fix/a", "pass")]);
    let _other = world.claude("b").at("app/trees/fix").holding("api");
    agent.assert_rules(&[("app/trees/fix/src/a", "other-worktree")]);
}

#[test]
fn the_recorded_worktree_and_branch_are_reused() {
    let world = committed();
    world.ok("edit schema --branch feat/schema");
    world.ok("grab schema --worktree");
    world.write(&format!("{TREE}/work.txt"), "kept");
    world.commit(TREE);
    world.ok("release schema");
    assert_eq!(world.json("grab schema --worktree")["workspaceRoot"], format!("~/{TREE}"));

    world.ok("release schema");
    std::fs::remove_dir_all(world.path(TREE)).unwrap();
    assert_has(&world.fails("grab schema"), &["does not exist", "--worktree"]);
    assert_eq!(world.json("grab schema --worktree")["branch"], "feat/schema");
    assert_eq!(world.read(&format!("{TREE}/work.txt")), "kept");
}

#[test]
fn shared_work_can_move_to_a_worktree_and_slugs_may_repeat() {
    let world = committed();
    let agent = world.claude("a").holding("schema");
    assert_eq!(agent.cli("grab --worktree").json()["branch"], "syntaur/billing/schema");
    assert!(!world.exists("app/.syntaur/context.json"));
    world.ok("create-assignment Schema --one-off");
    assert_eq!(
        world.json("grab schema/schema --worktree")["workspaceRoot"],
        "~/app/.syntaur/worktrees/schema--schema"
    );
}

#[test]
fn when_no_worktree_can_be_made_nothing_is_claimed() {
    let world = committed();
    world.write("plain/a", "");
    world.ok("edit api --branch=--force");
    let before = world.snapshot("");
    assert_has(
        &world.cli("grab schema --worktree").dir("plain").fails(),
        &["not in a git repository"],
    );
    assert_has(&world.cli("grab schema --worktree").dir("other").fails(), &["no commit"]);
    assert_has(&world.fails("grab api --worktree"), &["not a valid name for a branch"]);
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn an_agent_cannot_start_a_program_through_grab() {
    let world = committed();
    assert_has(&world.claude("a").cli("grab schema -- pwd").fails(), &["starts another program"]);
}

#[test]
fn grab_starts_an_agent_in_the_workspace() {
    let world = committed();
    assert_has(&world.fails("grab schema -- no-such-agent"), &["cannot find the program"]);
    assert_eq!(world.front("@schema/assignment.md")["status"], "pending");
    let done = world.cli("grab schema --worktree -- sh -c 'pwd; exit 7'").finish();
    assert_eq!((done.code, done.stdout.lines().last()), (Some(7), Some(&*format!("~/{TREE}"))));
}

#[test]
fn a_started_agent_adopts_its_own_reservation() {
    let world = World::new();
    world.ok("grab schema");
    world
        .cli("grab api -- syntaur-hook claude")
        .stdin(r#"{"hook_event_name": "SessionStart", "session_id": "a"}"#)
        .ok();
    assert_eq!(world.holder("api"), "a");
}

#[test]
fn prune_removes_a_finished_worktree_only_when_nothing_can_be_lost() {
    let world = committed();
    let kept_because = |reason: &str| {
        assert_has(&column(&world.json("prune --yes"), "reason")[0], &[reason]);
        assert!(world.exists(TREE));
    };
    let agent = world.claude("a");
    agent.start("startup");
    agent.cli("grab schema --worktree").ok();
    assert_eq!(world.json("prune --yes"), json!([]));
    world.write(&format!("{TREE}/new.txt"), "work");
    agent.cli("complete").ok();
    kept_because("session a is still live");
    agent.end("other");
    kept_because("uncommitted");
    world.commit(TREE);
    kept_because("not merged");
    world.git("app", "merge -q syntaur/billing/schema");

    world.write(&format!("{TREE}/.env"), "KEY=1");
    assert_has(&world.ok("prune"), &["  .env\n", "Kept", "--yes"]);
    assert_has(&world.ok("prune --yes --dry-run"), &["Would remove"]);
    assert_has(&world.ok("prune --yes"), &["  .env\n", "Removed"]);
    assert!(!world.exists(TREE));
    assert_eq!(world.git("app", "branch --format=%(refname:short)"), "main\n");
}

#[test]
fn a_squashed_branch_counts_as_merged_and_is_kept() {
    let world = committed();
    world.ok("grab schema --worktree");
    world.write(&format!("{TREE}/new.txt"), "work");
    world.commit(TREE);
    world.ok("complete schema");
    world.git("app", "merge -q --squash syntaur/billing/schema");
    world.git("app", "commit -qm squashed");
    assert_has(&world.ok("prune"), &["Removed"]);
    assert_has(&world.git("app", "branch"), &["syntaur/billing/schema"]);
}

#[test]
fn a_home_that_is_kept_in_git_gets_no_worktree() {
    let world = World::new();
    world.write("plain/a", "");
    for line in ["init -q --template=", "commit -q --allow-empty -m first"] {
        world.git("", line);
    }
    let before = world.snapshot("");
    assert_has(&world.cli("grab schema --worktree").dir("plain").fails(), &["the home directory"]);
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn a_chosen_branch_outlasts_a_recorded_workspace() {
    let world = committed();
    let branch =
        |slug| world.front(&format!("@{slug}/assignment.md"))["workspace"]["branch"].clone();
    world.ok("edit schema --workspace . --branch feat/schema");
    assert_has(&world.cli("grab schema").finish().stderr, &["feat/schema", "is on main"]);
    assert_eq!(branch("schema"), "feat/schema");
    assert_eq!(world.json("grab schema --worktree")["branch"], "feat/schema");

    world.ok("grab api");
    world.ok("release api");
    world.git("app", "switch -qc later");
    world.ok("grab api");
    assert_eq!(branch("api"), "later");
}

#[test]
fn prune_keeps_edits_that_git_was_told_not_to_watch() {
    let world = committed();
    world.ok("grab schema --worktree");
    world.ok("complete schema");
    for flag in ["skip-worktree", "assume-unchanged"] {
        world.git(TREE, &format!("update-index --{flag} README.md"));
        world.write(&format!("{TREE}/README.md"), "mine\n");
        assert_has(&world.ok("prune --yes"), &["Kept", "README.md"]);
        world.write(&format!("{TREE}/README.md"), "hello\n");
        assert_has(&world.ok("prune --dry-run"), &["Would remove"]);
        world.git(TREE, &format!("update-index --no-{flag} README.md"));
    }
}

#[test]
fn pruned_work_can_be_reopened_and_a_moved_repositorys_worktree_is_reported() {
    let world = committed();
    for line in ["grab schema --worktree", "complete schema", "prune", "reopen schema"] {
        world.ok(line);
    }
    world.paste(&column(&world.json("attention"), "command")[0], "syntaur grab", "other");
    world.ok("complete schema");

    std::fs::rename(world.path("app"), world.path("shop")).unwrap();
    let prune = |dir| world.cli("prune").dir(dir).ok();
    assert_has(&prune("other"), &["~/app, is gone"]);
    world.paste(&prune("shop"), "syntaur relocate", "shop");
    assert_has(&prune("shop"), &["Removed ~/shop/.syntaur/worktrees/schema"]);
}
