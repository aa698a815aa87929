//! What users do to a mission between its runs, and after the last.

use super::{BRANCH, run, shop};
use crate::support::{World, assert_has, column};

const CHAIN: &str = "## First\n## Second\nDepends on: First\n## Third\nDepends on: Second\n";
/// All but the first wait for the user, so each run merges one more.
const ASK_FOR_REVIEW: &str = "test $slug = first || { echo $slug >$slug.txt; git add -A; \
                              git commit -qm $slug; exec syntaur review; }";

fn remove_from_main(world: &World, file: &str) {
    world.git("app", &format!("rm -q {file}"));
    world.git("app", "commit -qm remove");
}

/// Does what `git pull --rebase` would to the last commit.
fn rebase_main(world: &World) {
    for line in
        ["switch -q --detach main~", "commit -qm theirs --allow-empty", "rebase -q HEAD main"]
    {
        world.git("app", line);
    }
}

#[test]
fn a_later_merge_brings_nothing_in_again_that_was_squashed_before() {
    for last_merge in ["merge --mission shop --squash", "merge --mission shop"] {
        let world = shop(CHAIN, ASK_FOR_REVIEW);
        for (merged, next) in [("first", "second"), ("second", "third")] {
            run(&world, "");
            world.ok("merge --mission shop --squash");
            rebase_main(&world);
            remove_from_main(&world, &format!("{merged}.txt"));
            assert_eq!(column(&world.json("attention"), "kind"), ["review"]);
            world.ok(&format!("complete {next}"));
        }
        run(&world, "");
        assert_eq!(column(&world.json("diff --mission shop")["files"], "path"), ["third.txt"]);
        world.ok(last_merge);
        assert_eq!(world.git("app", "diff --name-status HEAD~ HEAD"), "A\tthird.txt\n");
    }
}

#[test]
fn a_squash_that_was_taken_back_is_merged_again() {
    let world = shop(CHAIN, ASK_FOR_REVIEW);
    run(&world, "");
    world.ok("merge --mission shop --squash");
    world.git("app", "reset -q --hard HEAD~");
    world.ok("complete second");
    run(&world, "");
    world.ok("merge --mission shop --squash");
    assert_eq!(world.git("app", "diff --name-only HEAD~ HEAD"), "first.txt\nsecond.txt\n");
}

#[test]
fn nothing_builds_on_work_that_went_with_a_deleted_branch() {
    let world = shop("## First\n", "test $slug = first || cat first.txt || exit");
    run(&world, "");
    let tip = world.tip(BRANCH);
    world.git("app", &format!("branch -D {BRANCH}"));
    world.ok("create-assignment Second --mission shop --depends-on first");
    for line in
        ["run --yes -- agent", "run --dry-run", "diff --mission shop", "merge --mission shop"]
    {
        assert_has(&world.fails(line), &["was deleted", &format!("{BRANCH} {}", &tip[..8])]);
    }
    assert_has(&world.ok("attention"), &["was deleted", "syntaur merge --mission shop"]);
    world.git("app", &format!("branch {BRANCH} {tip}"));
    assert_eq!(run(&world, "").0, 0);
}

#[test]
fn work_from_a_deleted_branch_can_be_merged_by_itself() {
    let world = shop("## First\n", "");
    run(&world, "");
    world.git("app", &format!("branch -D {BRANCH}"));
    world.ok("merge first");
    assert_eq!(world.read("app/first.txt"), "first\n");
}

#[test]
fn a_mission_goes_on_after_its_merge_has_been_rebased() {
    let world = shop("## First\n## Second\n", "");
    run(&world, "");
    world.ok("merge --mission shop");
    rebase_main(&world);
    remove_from_main(&world, "first.txt");
    world.ok("create-assignment Third --mission shop");
    assert_eq!(run(&world, "").0, 0);
}

#[test]
fn cancelling_merged_work_says_how_to_take_it_out() {
    let world = shop("## First\n## Second\n", "");
    run(&world, "");
    assert_has(&world.cli("reopen first").finish().stderr, &["run --mission shop -- AGENT"]);
    let said = world.cli("cancel first --reason unwanted").finish().stderr;
    assert_has(&said, &["what was merged into syntaur-mission/shop"]);
    let revert = said.split('`').find_map(|part| part.strip_prefix("git ")).unwrap();
    for line in [&format!("switch -q {BRANCH}"), revert, "switch -q main"] {
        world.git("app", line);
    }
    assert_eq!(column(&world.json("diff --mission shop")["files"], "path"), ["second.txt"]);
}

#[test]
fn work_that_can_never_start_is_named_with_its_way_out() {
    let world = shop("## First\n## Second\nDepends on: First\n", "");
    world.ok("cancel first --reason unwanted");
    let way_out = "edit second --mission shop --remove-dependency first";
    for (needs, cause) in
        [(&run(&world, "").1["left"], "reason"), (&world.json("attention"), "kind")]
    {
        assert_eq!(column(needs, cause), ["stranded"]);
        assert_eq!(column(needs, "command"), [format!("syntaur {way_out}")]);
    }
    world.ok(way_out);
    assert_eq!(run(&world, "").0, 0);
}

#[test]
fn a_branch_that_conflicts_is_sent_back_with_the_cause_each_time() {
    let world = shop("## First\n", "");
    run(&world, "");
    world.write("app/first.txt", "mine\n");
    world.git("app", "add -A");
    world.git("app", "commit -qm mine");
    assert_has(&world.fails("merge --mission shop"), &["merge --mission shop --send-back"]);
    for slug in ["make-the-branch-fit-to-merge", "make-the-branch-fit-to-merge-round-2"] {
        for _ in 0..2 {
            assert_has(
                &world.fails("merge --mission shop --send-back"),
                &["an assignment is open"],
            );
        }
        assert_eq!(column(&world.json("list --ready"), "slug"), [slug]);
        run(&world, "");
        let brief = world.read(&format!(".cache/notes/{slug}-1"));
        assert_has(&brief, &["git merge main", "first.txt"]);
    }
}

#[test]
fn a_run_that_gives_up_quotes_the_error_and_not_its_hint() {
    let world = shop("## First\n", "echo 'error: no luck'; echo 'hint: try again'; exit 1");
    let (_, summary) = run(&world, "--attempts 1");
    assert_has(&summary["left"].to_string(), &["It last said: error: no luck"]);
}

#[test]
fn a_run_in_a_moved_repository_gives_the_command_that_follows_it() {
    let world = shop("## First\n", "");
    std::fs::rename(world.home.join("app"), world.home.join("moved")).unwrap();
    for line in ["run --yes -- agent", "run --yes --mission shop -- agent"] {
        let said = world.cli(line).dir("moved").finish().stderr;
        assert_has(&said, &["`syntaur relocate '~/app'`"]);
    }
}
