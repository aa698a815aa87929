//! Git is used by hand between a grab and its merge, and the wrong work lands nowhere.

use crate::support::{World, assert_has, column, tree};

fn add_file(world: &World, dir: &str, name: &str) {
    world.write(&format!("{dir}/{name}"), name);
    world.commit(dir);
}

fn files_on_main(world: &World) -> String {
    world.git("app", "ls-tree --name-only main").replace(".gitignore\n", "").replace('\n', " ")
}

/// Runs the command between the last backticks that start with `program`.
fn follow(said: &str, program: &str, run: impl Fn(&str) -> String) {
    let command = said.rsplit('`').find(|part| part.starts_with(program)).unwrap();
    command.split(" && ").for_each(|line| drop(run(line.strip_prefix(program).unwrap())));
}

#[test]
fn a_removal_of_what_was_squashed_before_is_work_to_merge() {
    let world = World::with_history();
    world.ok("grab schema --worktree");
    add_file(&world, &tree("schema"), "tmp");
    world.write(&format!("{}/.env", tree("schema")), "This keeps the worktree.");
    for line in ["review schema", "merge schema --squash", "reopen schema"] {
        world.ok(line);
    }
    world.git(&tree("schema"), "rm -q tmp");
    world.commit(&tree("schema"));
    world.ok("complete schema --force");
    assert_eq!(column(&world.json("attention"), "kind"), ["unmerged"]);
    world.ok("merge schema --squash");
    assert_eq!(files_on_main(&world), "README.md list.txt ");
}

#[test]
fn stacked_work_is_squashed_as_it_would_be_merged() {
    for order in [["schema", "api"], ["api", "schema"]] {
        let world = World::with_history();
        world.ok("grab schema --worktree");
        world.ok("grab api --worktree");
        add_file(&world, &tree("schema"), "tmp");
        world.git(&tree("api"), "merge -q syntaur/billing/schema");
        world.git(&tree("api"), "rm -q tmp");
        for slug in order {
            add_file(&world, &tree(slug), slug);
        }
        for slug in order {
            world.ok(&format!("review {slug}"));
            world.ok(&format!("merge {slug} --squash"));
        }
        assert_eq!(files_on_main(&world), "README.md api list.txt schema ");
    }
}

#[test]
fn a_copy_of_a_squash_stands_for_nothing_that_it_was_built_on() {
    let world = World::with_history();
    world.hand_in("schema", 1);
    world.ok("edit api --parent-branch syntaur/billing/schema");
    world.hand_in("api", 20);
    world.ok("merge api --squash");
    world.git("app", "cherry-pick syntaur/billing/schema");
    world.ok("merge schema");
    assert_has(&world.read("app/list.txt"), &["schema\n<2>", "<19>\napi"]);
}

#[test]
fn a_squash_that_was_reverted_comes_back_with_its_fix() {
    let world = World::with_history();
    world.hand_in("schema", 1);
    world.write(&format!("{}/.env", tree("schema")), "This keeps the worktree.");
    world.ok("merge schema --squash");
    world.git("app", "revert --no-edit HEAD");
    world.ok("reopen schema");
    world.change_line("schema", 20);
    world.commit(&tree("schema"));
    world.ok("review schema");
    world.ok("merge schema --squash");
    assert_has(&world.read("app/list.txt"), &["schema\n<2>", "<19>\nschema"]);
}

#[test]
fn no_other_branch_takes_the_place_of_a_parent_that_is_gone() {
    let world = World::with_history();
    world.git("app", "switch -qc draft");
    add_file(&world, "app", "unfinished");
    world.hand_in("schema", 1);
    world.git("app", "branch -m feature");
    let main = world.tip("main");
    assert_has(&world.fails("merge schema"), &["draft, is gone", "--parent-branch NAME"]);
    world.ok("edit schema --parent-branch feature");
    assert_has(&world.ok("merge schema"), &["into feature"]);
    assert_eq!(world.tip("main"), main);
}

#[test]
fn the_hint_for_a_detached_worktree_keeps_its_commits() {
    let world = World::with_history();
    world.hand_in("schema", 1);
    world.git(&tree("schema"), "switch -q --detach");
    add_file(&world, &tree("schema"), "detached");
    follow(&world.fails("merge schema"), "git ", |line| world.git(&tree("schema"), line));
    world.ok("merge schema");
    assert_eq!(world.read("app/detached"), "detached");
}

#[test]
fn a_worktree_that_has_left_its_commits_behind_is_merged_only_by_choice() {
    let world = World::with_history();
    world.hand_in("schema", 1);
    world.git(&tree("schema"), "switch -qc experiment main");
    add_file(&world, &tree("schema"), "trial");
    let said = world.fails("merge schema");
    assert_has(&said, &["on experiment, which lacks the commits of syntaur/billing/schema"]);
    follow(&said, "syntaur ", |line| world.ok(line));
    world.ok("merge schema");
    assert_eq!(world.read("app/trial"), "trial");
}

#[test]
fn conflict_markers_are_not_committed() {
    let (world, tree) = (World::with_history(), tree("schema"));
    world.ok("grab schema --worktree");
    world.replace(&format!("{tree}/list.txt"), "<1>", "stashed");
    world.git(&tree, "stash -q");
    world.change_line("schema", 1);
    world.commit(&tree);
    world.git(&tree, "-c 'alias.try=!git stash pop; true' try");
    world.ok("review schema");
    assert_has(&world.fails("merge schema --commit"), &["not resolved in list.txt"]);
}

#[test]
fn new_work_with_a_former_slug_gets_a_branch_of_its_own() {
    let world = World::with_history();
    world.hand_in("schema", 1);
    for line in
        ["release schema", "edit schema --slug old", "create-assignment Schema --mission billing"]
    {
        world.ok(line);
    }
    world.ok("grab schema --worktree");
    assert_eq!(world.tip("syntaur/billing/schema-2"), world.tip("main"));
    assert_eq!(world.git("app", "worktree list").lines().count(), 3);
}

#[test]
fn a_moved_worktree_is_followed_and_its_uncommitted_files_are_seen() {
    let world = World::with_history();
    world.hand_in("schema", 1);
    world.git("app", "worktree move .syntaur/worktrees/schema ../moved");
    world.write("moved/late.txt", "late");
    assert_has(&world.fails("merge schema"), &["uncommitted: late.txt"]);
    let relocate = || world.cli("relocate").arg(world.home.join(tree("schema")));
    assert_has(&relocate().fails(), &["was a worktree"]);
    relocate().dir("moved").ok();
    assert_eq!(column(&world.json("diff schema")["files"], "path"), ["late.txt", "list.txt"]);
}

#[test]
fn an_undo_rewinds_no_branch_that_it_could_not_bring_back() {
    let world = World::with_history();
    world.ok("grab schema");
    world.git("app", "branch other");
    add_file(&world, "app", "mine");
    let main = world.tip("main");
    world.git("app", "switch -q other");
    follow(&world.fails("undo schema --to 1 --yes"), "git ", |line| world.git("app", line));
    world.ok("undo schema --to 1 --yes");
    world.ok("undo schema --to 2 --yes");
    assert_eq!(world.tip("main"), main);
}
