//! Removal is sure, or it does not happen.

use crate::support::{World, assert_has};

const TREE: &str = "app/.syntaur/worktrees/schema";
const BRANCH: &str = "syntaur/billing/schema";
const LINES: &str = "one\n\n\n\n\n\n\ntwo\n";

/// `schema` has changed the first line of a.txt in its worktree, and committed that.
fn with_a_commit() -> World {
    let world = World::new();
    world.write("app/.gitignore", "/scratch\n");
    world.write("app/a.txt", LINES);
    world.commit("app");
    world.ok("grab schema --worktree");
    world.replace(&format!("{TREE}/a.txt"), "one", "ONE");
    world.commit(TREE);
    world
}

fn merged() -> World {
    let world = with_a_commit();
    world.ok("complete schema");
    world.git("app", &format!("merge -q {BRANCH}"));
    world
}

#[test]
fn a_checkout_of_the_branch_elsewhere_is_no_merge() {
    for checkout in ["--detach", "-b trial"] {
        let world = with_a_commit();
        world.git("app", &format!("checkout -q {checkout} {BRANCH}"));
        world.ok("complete schema");
        assert_has(&world.ok("prune --yes"), &["Kept", "not merged into main"]);
        assert_eq!(world.git("app", &format!("show {BRANCH}:a.txt"))[..3], *"ONE");
    }
}

#[test]
fn a_worktree_inside_an_ignored_folder_is_kept_and_named() {
    let world = merged();
    world.git(TREE, "worktree add -q --detach scratch/try");
    world.write(&format!("{TREE}/scratch/try/a.txt"), "only here");
    assert_has(&world.ok("prune --yes"), &["Kept", "scratch/try"]);
    world.fails("prune --discard schema");
    assert_eq!(world.read(&format!("{TREE}/scratch/try/a.txt")), "only here");
}

#[test]
fn a_squash_or_a_rebase_is_a_merge_whatever_main_does_before_or_after() {
    for merge in ["merge -q --squash", "cherry-pick -n"] {
        for (before, after) in [(true, false), (false, true), (true, true)] {
            let world = with_a_commit();
            let edit_main = |old, new| {
                world.replace("app/a.txt", old, new);
                world.git("app", "commit -qam edit");
            };
            before.then(|| edit_main("two", "TWO"));
            world.git("app", &format!("{merge} {BRANCH}"));
            world.git("app", "commit -qm squashed");
            after.then(|| edit_main("ONE", "1"));
            world.ok("edit api --depends-on schema");
            assert!(!world.cli("complete schema").finish().stderr.contains("merge"));
            assert!(!world.ok("grab api --worktree").contains("lacks the commits"));
            assert_has(&world.ok("prune"), &["Removed"]);
        }
    }
}

#[test]
fn the_merge_command_leads_into_the_parent_whatever_is_checked_out() {
    let world = with_a_commit();
    world.git("app", "checkout -q -b elsewhere");
    world.paste(&world.cli("complete schema").finish().stderr, "syntaur", "other");
    assert_eq!(world.git("app", "show main:a.txt")[..3], *"ONE");
    assert_eq!(world.git("app", "show elsewhere:a.txt"), LINES);
}

#[test]
fn the_merge_command_works_in_a_bare_repository() {
    let world = World::new();
    world.commit("app");
    world.git("", "clone -q --bare app bare.git");
    world.git("bare.git", "worktree add -q ../main main");
    world.cli("grab schema --worktree").dir("main").ok();
    let tree = "bare.git/.syntaur/worktrees/schema";
    world.write(&format!("{tree}/new.txt"), "new\n");
    world.commit(tree);
    world.paste(&world.cli("complete schema").finish().stderr, "syntaur", "other");
    assert_eq!(world.read("main/new.txt"), "new\n");
}

#[test]
fn failed_work_is_offered_for_discarding_and_never_for_merging() {
    let world = with_a_commit();
    world.ok("fail schema");
    let kept = world.ok("prune");
    assert!(!kept.contains("`git"), "{kept}");
    let discarded = world.paste(&kept, "syntaur prune --discard", "app");
    assert!(!world.exists(TREE) && !world.git("app", "branch").contains(BRANCH));
    world.paste(&discarded, "git", "app");
    assert_eq!(world.git("app", &format!("show {BRANCH}:a.txt"))[..3], *"ONE");
}

#[test]
fn a_submodule_keeps_a_worktree_only_while_it_has_work_of_its_own() {
    let world = World::new();
    let submodule =
        |dir, line| world.git(dir, &format!("-c protocol.file.allow=always submodule -q {line}"));
    world.commit("other");
    submodule("app", "add ../other lib");
    world.commit("app");
    world.ok("grab schema --worktree");
    submodule(TREE, "update --init");
    world.ok("complete schema");

    let library = format!("{TREE}/lib");
    world.git(&library, "checkout -q -b try");
    world.git(&library, "commit -q --allow-empty -m 'only here'");
    submodule(TREE, "update");
    assert_has(&world.ok("prune --yes"), &["Kept", "lib has edits or commits"]);
    world.git(&library, "branch -D try");
    assert_has(&world.ok("prune"), &["Removed"]);
}

#[test]
fn a_failing_git_hook_leaves_no_worktree_and_gives_its_reason() {
    let world = World::new();
    world.commit("app");
    world.write_script("app/.git/hooks/post-checkout", "echo 'git-lfs is missing' >&2; exit 1");
    assert_has(&world.fails("grab schema --worktree"), &["git-lfs is missing"]);
    assert!(!world.exists(TREE) && !world.git("app", "branch").contains(BRANCH));
    assert_eq!(world.front("@schema/assignment.md")["status"], "pending");
}

#[test]
fn the_mission_stays_open_while_git_checks_out() {
    let world = World::new();
    world.commit("app");
    world.write_script(
        "app/.git/hooks/post-checkout",
        "syntaur progress meanwhile --assignment api",
    );
    world.ok("grab schema --worktree");
    assert_has(&world.read("@api/assignment.md"), &["meanwhile"]);
}

#[test]
fn a_repository_that_git_distrusts_gives_gits_reason() {
    let world = World::new();
    world.commit("app");
    let grab = world.cli("grab schema --worktree").env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert_has(&grab.fails(), &["safe.directory"]);
}

#[test]
fn a_moved_repository_stops_its_checks_until_one_command_follows_it() {
    let world = World::new();
    world.trust("before-complete: [{run: [touch, checked]}]\n");
    world.commit("app");
    world.ok("grab schema --worktree");
    world.ok("grab api");
    std::fs::rename(world.path("app"), world.path("shop")).unwrap();
    let in_shop = |line: &str| world.cli(line).dir("shop");
    let refusals = ["schema", "api"].map(|slug| in_shop(&format!("review {slug}")).fails());
    assert_has(&refusals[0], &["checks cannot run"]);

    world.paste(&refusals[1], "syntaur relocate", "shop");
    for (slug, folder) in [("schema", "shop/.syntaur/worktrees/schema"), ("api", "shop")] {
        in_shop(&format!("review {slug}")).ok();
        assert!(world.exists(&format!("{folder}/checked")), "{slug}");
        world.git(folder, "status");
    }
}
