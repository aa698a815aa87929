//! A session that was under a boundary, or goes on from one that was, is never silently free.

use std::fs;

use serde_json::json;

use crate::support::{Agent, World, assert_has, files_under, tree};

/// It sits in the main checkout, whose folder has no claim.
fn with_a_worktree(agent: Agent<'_>) -> Agent<'_> {
    agent.start("startup");
    agent.cli("grab schema --worktree").ok();
    agent
}

/// Gives the session `b`, a branch of `a` in the same process that has taken its claim along.
fn branched(world: &World) -> Agent<'_> {
    let mut branch = with_a_worktree(world.claude("a"));
    branch.end("other");
    branch.id = "b".into();
    branch.start("fork");
    branch
}

#[track_caller]
fn assert_bounded(agent: &Agent) {
    agent.assert_rules(&[("app/list.txt", "outside"), (&format!("{}/a", tree("schema")), "pass")]);
}

#[test]
fn a_branch_in_the_same_process_takes_the_claim_along() {
    let world = World::with_history();
    let mut agent = with_a_worktree(world.claude("a"));
    agent.end("other");
    agent.id = "b".into();
    assert_has(&agent.start("fork").text, &["billing/schema"]);
    assert_eq!(world.holder("schema"), "b");
    assert_bounded(&agent);
}

#[test]
fn going_back_from_a_branch_brings_the_claim_back() {
    let world = World::with_history();
    let mut agent = with_a_worktree(world.claude("a"));
    for (id, source) in
        [("b", "fork"), ("a", "resume"), ("c", "fork"), ("b", "resume"), ("a", "resume")]
    {
        agent.end("other");
        agent.id = id.into();
        assert_eq!(agent.start(source).notice, "");
        assert_eq!(world.holder("schema"), id);
        assert_bounded(&agent);
    }
    world.ok("release schema");
    agent.assert_rules(&[("app/list.txt", "pass")]);
}

#[test]
fn an_original_that_is_opened_beside_its_branch_stays_inside() {
    let world = World::with_history();
    let _branch = branched(&world);
    let original = world.claude("a");
    assert_has(&original.start("resume").notice, &["another session of this conversation holds"]);
    assert_bounded(&original);
    assert_eq!(world.holder("schema"), "b");
}

#[test]
fn the_user_can_free_one_session_of_a_conversation() {
    let world = World::with_history();
    let branch = branched(&world);
    let original = world.claude("a");
    original.start("resume");
    assert_has(&original.agreed("release").ok(), &["Lifted the boundary"]);
    original.assert_rules(&[("app/list.txt", "pass")]);
    assert_eq!(world.holder("schema"), "b");
    assert_bounded(&branch);
}

#[test]
fn a_fork_in_another_process_is_bounded_and_takes_over_once_its_parent_ends() {
    let world = World::with_history();
    let transcript = |id: &str| json!({"transcript_path": world.path(&format!("{id}.jsonl")), "source": if id == "a" { "startup" } else { "fork" }});
    let (parent, fork, stranger) = (world.claude("a"), world.claude("b"), world.claude("c"));
    parent.send("SessionStart", transcript("a"));
    parent.cli("grab schema --worktree").ok();
    fork.send("SessionStart", transcript("b"));
    stranger.send("SessionStart", transcript("c"));
    for (id, message) in [("a", "first"), ("b", "first"), ("c", "other")] {
        world.write(&format!("{id}.jsonl"), format!("{{}}\n{}\n", json!({"uuid": message})));
    }
    let answer = fork.looked("");
    assert_has(&answer.text, &["another session of this conversation holds billing/schema"]);
    assert_has(&answer.notice, &["stays inside"]);
    assert_bounded(&fork);
    stranger.assert_rules(&[("app/list.txt", "pass")]);
    assert_eq!(world.holder("schema"), "a");
    parent.end("other");
    assert_bounded(&fork);
    assert_eq!(world.holder("schema"), "b");
}

/// Starts a Codex session whose transcript names `parent`.
fn codex_fork<'a>(world: &'a World, id: &str, parent: &str) -> Agent<'a> {
    let (fork, name) = (world.codex(id), format!("{id}.jsonl"));
    world.write(&name, format!("{}\n", json!({"payload": {"forked_from_id": parent}})));
    fork.send("SessionStart", json!({"transcript_path": world.path(&name), "source": "fork"}));
    fork
}

#[test]
fn every_fork_stays_inside_when_one_of_them_is_given_the_claim() {
    let world = World::with_history();
    let parent = with_a_worktree(world.codex("a"));
    let [unused, first, second] = ["b", "c", "d"].map(|id| codex_fork(&world, id, "a"));
    parent.end("other");
    unused.end("other");
    assert_eq!(world.holder("schema"), "a");
    assert_bounded(&first);
    assert_bounded(&second);
    assert_eq!(world.holder("schema"), "c");
    first.end("other");
    second.end("other");
    assert_bounded(&codex_fork(&world, "e", "a"));
    assert_eq!(world.holder("schema"), "e");
}

#[test]
fn a_fork_is_free_once_a_stranger_has_its_parents_claim() {
    let world = World::with_history();
    let parent = with_a_worktree(world.codex("a"));
    parent.end("other");
    with_a_worktree(world.claude("stranger"));
    codex_fork(&world, "b", "a").assert_rules(&[("app/list.txt", "pass")]);
}

/// Starts a session of Claude Code whose transcript has a message for each letter.
fn start_with(world: &World, agent: &Agent, source: &str, messages: &str) {
    let name = format!("{}.jsonl", agent.id);
    let lines: Vec<_> = messages.chars().map(|id| json!({"uuid": id}).to_string()).collect();
    world.write(&name, lines.join("\n"));
    agent.send("SessionStart", json!({"transcript_path": world.path(&name), "source": source}));
}

#[test]
fn a_fork_of_a_cleared_session_of_claude_code_is_bounded() {
    let world = World::with_history();
    let mut agent = world.claude("a");
    start_with(&world, &agent, "startup", "a");
    agent.cli("grab schema --worktree").ok();
    agent.end("clear");
    agent.id = "b".into();
    start_with(&world, &agent, "clear", "b");
    let fork = world.claude("c");
    start_with(&world, &fork, "fork", "a");
    assert_bounded(&fork);
    assert_eq!(world.holder("schema"), "b");
}

#[test]
fn of_transcripts_that_start_alike_the_closest_is_a_forks_parent() {
    let world = World::with_history();
    let [free, holder] = ["free", "holder"].map(|id| world.claude(id));
    start_with(&world, &free, "startup", "ab");
    start_with(&world, &holder, "fork", "abcd");
    holder.cli("grab schema --worktree").ok();
    for (messages, rule) in [("abe", "pass"), ("abcdf", "outside"), ("abcdfgh", "outside")] {
        let fork = world.claude(messages);
        start_with(&world, &fork, "fork", messages);
        fork.assert_rules(&[("app/list.txt", rule)]);
    }
    // After a compaction, a fork's transcript starts in the middle of its parent's.
    let late = world.claude("late");
    start_with(&world, &late, "fork", "hi");
    assert_bounded(&late);
}

#[test]
fn a_late_call_of_a_cleared_session_takes_nothing_back() {
    let world = World::with_history();
    let mut agent = with_a_worktree(world.claude("a"));
    agent.end("clear");
    agent.id = "b".into();
    agent.start("clear");
    agent.id = "a".into();
    assert_bounded(&agent);
    assert_eq!(world.holder("schema"), "b");
}

#[test]
fn a_clear_while_the_claims_are_locked_is_made_up_for() {
    let world = World::with_history();
    let mut agent = with_a_worktree(world.claude("a"));
    let lock = fs::File::open(world.path(".syntaur/state/claims")).unwrap();
    lock.lock().unwrap();
    agent.end("clear");
    agent.id = "b".into();
    assert_has(&agent.start("clear").notice, &["stays inside"]);
    assert_bounded(&agent);
    drop(lock);
    agent.looked("");
    assert_eq!(world.holder("schema"), "b");
}

#[test]
fn a_clear_that_can_record_nothing_keeps_the_boundary() {
    let world = World::with_history();
    let mut agent = with_a_worktree(world.claude("a"));
    agent.id = "b".into();
    // With a file in the place of its folder, nothing of the session can be saved.
    world.write(".syntaur/state/sessions/b", "");
    assert_has(&agent.start("clear").notice, &["stays inside"]);
    assert_bounded(&agent);
}

#[test]
fn a_lost_record_keeps_the_boundary_through_a_clear_until_it_is_repaired() {
    let empty = |world: &World| {
        fs::write(&files_under(&world.path(".syntaur/state/claims"))[0], "").unwrap();
    };
    let remove = |world: &World| fs::remove_dir_all(world.path(".syntaur/state")).unwrap();
    for damage in [&empty as &dyn Fn(&World), &remove] {
        let world = World::with_history();
        let mut agent = with_a_worktree(world.claude("a"));
        world.await_snapshots();
        damage(&world);
        let answer = agent.looked("");
        assert_has(&answer.text, &["lost or damaged"]);
        assert_has(&answer.notice, &["stays inside"]);
        assert_bounded(&agent);
        agent.end("clear");
        agent.id = "b".into();
        assert_has(&agent.start("clear").notice, &["stays inside"]);
        assert_bounded(&agent);
        agent.agreed("grab schema --force").ok();
        assert_eq!(world.holder("schema"), "b");
        assert_eq!(agent.looked("").notice, "");
    }
}

#[test]
fn claude_codes_own_places_are_open_and_its_reports_are_no_waiting() {
    let world = World::with_history();
    let mut agent = with_a_worktree(world.claude("a"));
    agent.vars.push(("CLAUDE_JOB_DIR", world.path(".claude/jobs/1")));
    world.git("app", "worktree add -q .claude/worktrees/agent-1");
    agent.assert_rules(&[
        (".claude/jobs/1/tmp/a", "pass"),
        (".claude/jobs/2/tmp/a", "outside"),
        (".claude/projects/app/a/workflows/scripts/one.js", "pass"),
        (".claude/projects/app/other/workflows/scripts/one.js", "outside"),
        ("app/.claude/worktrees/agent-1/a", "outside"),
    ]);
    agent.cwd = world.path("app/.claude/worktrees/agent-1");
    agent.assert_rules(&[("app/.claude/worktrees/agent-1/a", "pass"), ("app/a", "outside")]);

    world.configure("notify: [{events: [attention], run: [sh, -c, 'cat >>~/heard']}]");
    for kind in ["elicitation_complete", "elicitation_response", "agent_completed", "idle_prompt"] {
        agent.send("Notification", json!({"notification_type": kind, "message": kind}));
    }
    let heard =
        || fs::read_to_string(world.path("heard")).ok().filter(|it| it.contains("idle_prompt"));
    assert_eq!(crate::support::eventually(heard).lines().count(), 1);
}
