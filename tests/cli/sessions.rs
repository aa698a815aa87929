//! The rows of syntaur.db.

use crate::support::{World, assert_has, column};

#[test]
fn only_sessions_that_hold_a_claim_or_are_tracked_get_rows() {
    let world = World::new();
    let idle = world.claude("idle").at("other");
    idle.start("startup");
    idle.write("other/a");
    idle.end("other");
    assert_eq!(world.ok("sessions --json"), "[]\n");

    let agent = world.codex("a");
    agent.start("startup");
    assert_eq!(
        agent.cli("track-session --description \"it's '); --\"").ok(),
        "Registered standalone agent session a.\n"
    );
    assert_eq!(
        agent.cli("track-session --assignment api").ok(),
        "Registered agent session a for api in billing.\n"
    );
    let row = &world.json("sessions")[0];
    assert_eq!(
        [&row["agent"], &row["description"], &row["path"], &row["status"]],
        ["codex", "it's '); --", "~/app", "active"]
    );
    agent.end("other");
    assert_eq!(world.rows(), ["a api stopped"]);
    assert!(world.json("sessions")[0]["ended"].is_string());
    agent.start("resume");
    assert_eq!(world.rows(), ["a api active"]);
}

#[test]
fn tracking_from_a_terminal_makes_up_an_id_and_checks_the_mission() {
    let world = World::new();
    assert_eq!(world.json("track-session --agent cursor")["sessionId"].as_str().unwrap().len(), 36);
    assert_has(
        &world.fails("track-session --agent a --mission biling"),
        &["did you mean `billing`?"],
    );
}

#[test]
fn a_killed_hosts_row_is_stopped_by_its_pid_or_after_a_day_of_silence() {
    let world = World::new();
    let mut claude = world.claude("a").holding("schema");
    let _codex = world.codex("b").holding("api");
    claude.kill();
    world.silence("b", 60);
    world.ok("sessions");
    assert_eq!(world.rows(), ["a schema stopped", "b api active"]);
    assert_eq!(column(&world.json("sessions --active"), "liveness"), ["quiet"]);

    world.silence("b", 25 * 60);
    world.replace(".syntaur/state/sessions/b/session.json", "\"process\"", "\"unknown\"");
    world
        .database()
        .execute("UPDATE sessions SET updated_at = datetime('now', '-25 hours')", [])
        .unwrap();
    world.ok("sessions");
    assert_eq!(world.rows(), ["a schema stopped", "b api stopped"]);
}

#[test]
fn a_locked_database_does_not_keep_a_session_from_ending() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    let database = world.database();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    agent.end("other");
    drop(database);
    assert_eq!(column(&world.json("sessions"), "status"), ["stopped"]);
}

#[test]
fn a_broken_database_is_reported_left_alone_and_stops_no_grab() {
    let world = World::new();
    let garbage = "not a database".repeat(99);
    world.write(".syntaur/syntaur.db", &garbage);
    let grabbed = world.claude("a").cli("grab schema").finish();
    assert_eq!(grabbed.code, Some(0));
    assert_has(&grabbed.stderr, &["warning", "syntaur.db"]);
    assert_has(&world.fails("sessions"), &["syntaur.db"]);
    assert_eq!(world.read(".syntaur/syntaur.db"), garbage);
}

#[test]
fn a_database_of_schema_1_is_upgraded_and_a_later_one_refused() {
    let world = World::new();
    let schema = "
        CREATE TABLE sessions (session_id TEXT PRIMARY KEY, mission_slug TEXT NOT NULL,
          assignment_slug TEXT NOT NULL, agent TEXT NOT NULL, started TEXT NOT NULL, ended TEXT,
          status TEXT NOT NULL DEFAULT 'active', path TEXT,
          created_at TEXT NOT NULL DEFAULT (datetime('now')), updated_at TEXT NOT NULL DEFAULT (datetime('now')));
        CREATE INDEX idx_sessions_status ON sessions(status);
        CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
        INSERT INTO meta VALUES ('schema_version', '1');
        INSERT INTO sessions (session_id, mission_slug, assignment_slug, agent, started, status)
          VALUES ('old', 'billing', 'api', 'claude', '2026-03-01T10:00:00.000Z', 'completed');";
    world.database().execute_batch(schema).unwrap();
    world.ok("track-session --session-id new");
    assert_eq!(world.rows(), ["new - active", "old api completed"]);
    let indexes = "SELECT count(*) FROM sqlite_master WHERE name LIKE 'idx_sessions_%'";
    assert_eq!(world.database().query_row(indexes, [], |row| row.get::<_, i64>(0)).unwrap(), 3);

    world.database().execute("UPDATE meta SET value = '7'", []).unwrap();
    assert_has(&world.fails("sessions"), &["schema 7"]);
}

#[test]
fn sessions_silent_for_a_month_are_forgotten_but_keep_their_claims() {
    let world = World::new();
    world.claude("holder").holding("schema").end("other");
    world.claude("idle").at("other").start("startup");
    for id in ["holder", "idle"] {
        world.silence(id, 31 * 24 * 60);
    }
    std::fs::remove_file(world.path(".syntaur/state/swept")).unwrap();
    world.claude("new").at("other").start("startup");
    assert!(!world.exists(".syntaur/state/sessions/idle"));
    assert!(!world.exists(".syntaur/state/sessions/holder/journal.jsonl"));
    assert_eq!(world.json("show schema")["claim"]["liveness"], "ended");
}

#[test]
fn a_session_id_cannot_lead_out_of_the_store() {
    let world = World::new();
    let agent = world.claude("../../../escape").holding("schema");
    agent.assert_rules(&[("other/a", "outside")]);
    assert!(!world.exists("escape"));
}

/// Runs `steps` under one process named `codex`, as its terminals share one.
fn in_codex(world: &World, steps: &str) -> String {
    world.link("../bin/codex", "/bin/sh");
    let script = format!(
        r#"start() {{ printf '{{"hook_event_name":"SessionStart","session_id":"%s","source":"%s"}}' $1 $2 | syntaur-hook codex; }}
        grab() {{ CODEX_SESSION_ID=$1 syntaur grab $2; }}
        set -e; {steps}; true"#
    );
    let mut shell = world.command(world.path("../bin/codex"));
    shell.args(["-c", &script]);
    crate::support::Run::new(shell, &world.home).ok()
}

#[test]
fn clear_in_codex_moves_claims_only_if_one_session_can_be_meant() {
    let world = World::new();
    in_codex(&world, "start a startup; grab a schema; start b clear; start c clear");
    assert_eq!(world.holder("schema"), "c");

    let world = World::new();
    let steps = "start a startup; grab a schema; start b startup; grab b api; start c clear";
    assert_has(&in_codex(&world, steps), &["does not say which session was cleared"]);
    assert_eq!([world.holder("schema"), world.holder("api")], ["a", "b"]);
}

#[test]
fn clear_in_codex_keeps_the_boundary_that_all_open_sessions_share() {
    let world = World::new();
    let printed = in_codex(&world, "start a startup; grab a schema; start b fork; start c clear");
    assert_has(printed.lines().last().unwrap(), &["this conversation holds billing/schema"]);
    assert_eq!(world.holder("schema"), "a");
}
