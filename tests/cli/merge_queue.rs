//! The parent only ever moves to a commit that passed, and nothing of the user's is touched.

use serde_json::json;

use crate::support::{World, assert_has, column, tree};

/// It passes unless both assignments' changes are there.
const ONE_AT_MOST: &str =
    "before-complete: [{run: [sh, -c, 'echo counting; test $(grep -c ^[a-z] list.txt) -lt 2']}]";

#[test]
fn work_in_review_is_approved_merged_and_cleared_up() {
    for (flag, parents) in [("", 2), ("--squash", 1)] {
        let world = World::with_history();
        world.ok("edit api --depends-on schema");
        world.hand_in("schema", 1);
        assert_has(
            &world.ok(&format!("merge schema {flag}")),
            &["into main", "Removed", "Now ready: api"],
        );
        assert!(world.read("app/list.txt").starts_with("schema\n"));
        assert_eq!(world.git("app", "log -1 --format=%P").split(' ').count(), parents);
        assert_eq!(world.git("app", "status --porcelain"), "");
        assert_eq!(
            world.git("app", "for-each-ref --format=%(refname) refs/heads refs/syntaur/"),
            "refs/heads/main\n"
        );
        assert_eq!(world.status("schema"), "completed");
        assert_eq!(world.json("attention"), json!([]));

        let merged = world.tip("main");
        assert_has(&world.ok("merge schema"), &["already has"]);
        assert_eq!(world.tip("main"), merged);
    }
}

#[test]
fn a_conflict_or_a_failed_check_changes_nothing_until_it_is_sent_back() {
    for (line, complaint) in [(1, "conflicts with main in list.txt"), (20, "counting")] {
        let world = World::with_history();
        world.trust(ONE_AT_MOST);
        world.hand_in("schema", 1);
        world.hand_in("api", line);
        world.ok("merge schema");
        let (main, record) = (world.tip("main"), world.read("@api/assignment.md"));
        assert_has(&world.fails("merge api"), &[complaint, "--send-back"]);
        assert_eq!((world.tip("main"), world.read("@api/assignment.md")), (main, record));
        assert_eq!(world.git("app", "worktree list").lines().count(), 2);

        world.fails("merge api --send-back");
        assert_eq!(world.status("api"), "in_progress");
        assert_has(&world.ok("brief api"), &["## Changes requested", complaint, "git merge main"]);
    }
}

#[test]
fn completed_work_goes_back_to_an_agent_that_is_still_there() {
    let world = World::with_history();
    world.ok("grab api --worktree");
    let agent = world.claude("a").at(&tree("api"));
    agent.start("startup");
    world.change_line("api", 1);
    world.commit(&tree("api"));
    agent.cli("complete").ok();
    world.hand_in("schema", 1);
    world.ok("merge schema");
    world.fails("merge api --send-back");
    assert_eq!(world.holder("api"), "a");
    assert_has(&agent.looked("").text, &["conflicts with main in list.txt"]);
    agent.cli("complete").ok();
}

#[test]
fn a_parent_that_moves_during_the_checks_is_merged_with_again() {
    let world = World::with_history();
    world.hand_in("schema", 1);
    let interfere =
        "test -f theirs || (cd ~/app && touch theirs && git add theirs && git commit -qm theirs)";
    world.trust(&format!(
        "before-complete: [{{run: [sh, -c, 'git rev-parse HEAD >>~/checked; {interfere}']}}]"
    ));
    world.ok("merge schema");
    assert_eq!(world.git("app", "log -1 --format=%s main^1"), "theirs\n");
    assert_eq!(world.read("checked").lines().nth(1), Some(&*world.tip("main")));
}

#[test]
fn uncommitted_work_is_never_left_out_in_silence() {
    let world = World::with_history();
    world.hand_in("schema", 1);
    world.write(&format!("{}/forgotten.txt", tree("schema")), "needed\n");
    assert_has(&world.fails("merge schema"), &["forgotten.txt", "--commit"]);
    world.ok("merge schema --commit");
    assert_eq!(world.read("app/forgotten.txt"), "needed\n");
}

#[test]
fn the_users_uncommitted_files_are_never_touched() {
    let world = World::with_history();
    world.hand_in("schema", 1);
    world.write(&format!("{}/.env", tree("schema")), "the agent's\n");
    world.git(&tree("schema"), "add -f .env");
    world.commit(&tree("schema"));
    world.write("app/README.md", "staged\n");
    world.git("app", "add README.md");
    world.write("app/.env", "the user's\n");
    world.replace("app/list.txt", "<20>", "mine");
    let main = world.tip("main");
    assert_has(&world.fails("merge schema"), &["would overwrite", ".env", "list.txt"]);
    assert_eq!((world.tip("main"), world.read("app/.env")), (main, "the user's\n".to_owned()));

    world.shell("rm .env && git checkout list.txt").ok();
    world.ok("merge schema");
    assert_eq!(world.git("app", "status --porcelain"), "M  README.md\n");
}

#[test]
fn all_goes_on_past_a_failure_and_attention_keeps_what_is_left() {
    let world = World::with_history();
    world.ok("create-assignment Docs --mission billing");
    for (slug, line) in [("schema", 1), ("api", 1), ("docs", 20)] {
        world.hand_in(slug, line);
        world.ok(&format!("complete {slug}"));
    }
    assert!(column(&world.json("attention"), "kind").contains(&"conflict".to_owned()));
    assert_has(&world.fails("merge --all"), &["1 of 3 were not merged"]);
    assert!(world.read("app/list.txt").ends_with("docs\n"));
    assert_eq!(column(&world.json("attention"), "kind"), ["unmerged"]);
}

#[test]
fn attention_finds_the_branches_of_work_whose_worktrees_are_gone() {
    let world = World::with_history();
    for (slug, line) in [("schema", 1), ("api", 20)] {
        world.hand_in(slug, line);
        world.ok(&format!("complete {slug}"));
        world.git("app", &format!("worktree remove --force .syntaur/worktrees/{slug}"));
    }
    assert_eq!(column(&world.json("attention"), "kind"), ["unmerged", "unmerged"]);
}

#[test]
fn an_agent_does_not_merge() {
    let world = World::with_history();
    let agent = world.claude("a");
    agent.start("startup");
    agent.cli("grab schema --worktree").ok();
    agent.cli("review schema").ok();
    assert_eq!(agent.bash("syntaur merge schema").decision, "ask");
    assert_has(&world.codex("b").cli("merge schema").fails(), &["terminal"]);
}
