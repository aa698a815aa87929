//! Seeing what is approved, and sending it back.

use crate::support::{World, assert_has, tree};

#[test]
fn the_diff_has_commits_loose_files_checks_conflicts_and_overlaps() {
    let world = World::with_history();
    world.trust("before-complete: [{run: [\"true\"]}]");
    world.hand_in("schema", 1);
    let checked = world.tip("syntaur/billing/schema");
    world.hand_in("api", 20);
    world.write(&format!("{}/draft.txt", tree("schema")), "half done\n");
    world.replace("app/list.txt", "<1>", "main");
    world.git("app", "commit -qam theirs");

    let index = world.snapshot("app/.git/worktrees/schema")
        [&world.path("app/.git/worktrees/schema/index")]
        .clone();
    let diff = world.ok("diff schema");
    assert_has(&diff, &["+schema", "+half done", "draft.txt  untracked", "Passed: `true`"]);
    assert_has(
        &diff,
        &[&format!("ran on {}", &checked[..8]), "Conflicts", "billing/api: list.txt"],
    );
    assert!(!diff.contains("+main"), "{diff}");
    assert!(!world.ok("diff schema --stat").contains("+schema"));
    assert_eq!(
        world.snapshot("app/.git/worktrees/schema")[&world.path("app/.git/worktrees/schema/index")]
            .0,
        index.0
    );

    world.git("app", "config color.ui always");
    assert_has(&world.ok("diff schema"), &["\u{1b}[32m"]);
}

#[test]
fn work_without_a_worktree_is_shown_from_where_its_claim_began() {
    let world = World::with_history();
    world.write("app/earlier.txt", "the user's\n");
    world.ok("grab schema");
    world.replace("app/list.txt", "<2>", "committed");
    world.git("app", "commit -qam two");
    world.write("app/later.txt", "loose\n");
    let diff = world.ok("diff schema");
    assert_has(&diff, &["+committed", "+loose"]);
    assert!(!diff.contains("earlier.txt"), "{diff}");
}

#[test]
fn a_running_agent_hears_the_reason_and_the_comments_at_its_next_call() {
    let world = World::with_history();
    world.ok("grab schema --worktree");
    let agent = world.claude("a").at(&tree("schema"));
    agent.start("startup");
    world.change_line("schema", 3);
    world.commit(&tree("schema"));
    agent.cli("review").ok();
    assert_has(&world.fails("comment schema list.txt:99 Where?"), &["99"]);
    assert_has(&world.fails("comment schema nothing.txt Where?"), &["nothing.txt"]);
    world.ok("comment schema list.txt:3 'Name it <better>'");
    world.ok("start schema --reason 'Nearly there'");

    let request = ["Nearly there", "list.txt:3 (`schema`): Name it <better>"];
    assert_has(&agent.looked("").text, &request);
    assert_eq!(agent.looked("").text, "");
    let brief = world.ok("brief schema");
    assert_has(brief.split("## Objective").next().unwrap(), &["## Changes requested"]);
    assert_has(&brief, &request);

    world.change_line("schema", 9);
    world.commit(&tree("schema"));
    agent.cli("review").ok();
    let since = world.ok("diff schema --since-review");
    assert!(since.contains("-<9>") && !since.contains("-<3>"), "{since}");
    assert!(!world.ok("brief schema").contains("Changes requested"));
}

#[test]
fn resume_opens_the_same_conversation_in_its_host() {
    let world = World::with_history();
    world.write_script("../bin/claude", "echo \"$PWD $*\" >~/started");
    world.ok("grab schema --worktree");
    let agent = world.claude("chat-1").at(&tree("schema"));
    agent.start("startup");
    agent.cli("review").ok();
    agent.end("other");
    world.ok("start schema --reason Again --resume");
    assert_has(&world.read("started"), &["worktrees/schema --resume chat-1"]);
}
