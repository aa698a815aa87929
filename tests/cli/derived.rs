//! Indexes and summaries.

use crate::support::{World, assert_has, assert_text};

#[test]
fn the_sample_stores_derived_files() {
    let world = crate::old_stores::sample();
    assert_has(
        &world.cli("rebuild --check").finish().stdout,
        &["Out of date: ~/.syntaur/missions/rebuild-checkout/_status.md"],
    );
    world.ok("rebuild");
    let names = [
        "_status",
        "_index-assignments",
        "_index-plans",
        "_index-decisions",
        "resources/_index",
        "memories/_index",
    ];
    assert_text!(
        names
            .map(|name| world.read(&format!(".syntaur/missions/rebuild-checkout/{name}.md")))
            .join("\n")
    );
}

#[test]
fn files_that_would_not_change_are_not_written() {
    let world = World::new();
    let status = world.read("@/_status.md");
    let stamp = status.lines().find(|line| line.starts_with("generated")).unwrap();
    world.write(
        "@/_status.md",
        status.replace(stamp, "generated: \"2020-01-01T00:00:00Z\"").replace('\n', "\r\n"),
    );
    let before = world.snapshot("");
    world.ok("rebuild");
    world.ok("edit schema --priority medium");
    assert_eq!(world.snapshot(""), before);

    world.ok("plan --status approved --assignment schema");
    let changed =
        world.snapshot("@/").into_iter().filter(|(path, state)| before.get(path) != Some(state));
    assert_eq!(
        changed.map(|(path, _)| path).collect::<Vec<_>>(),
        ["@/_index-plans.md", "@schema/plan.md"].map(|name| world.path(name))
    );
}

#[test]
fn an_agents_direct_edit_is_followed_in_both_hosts() {
    let world = World::new();
    for (agent, word) in
        [(world.claude("a").holding("schema"), "first"), (world.codex("b").at("other"), "second")]
    {
        for (name, text) in [
            ("@schema/assignment.md", format!("---\ntitle: {word}\nstatus: in_progress\n---\n")),
            ("@/memories/note.md", format!("---\nsource: {word}\n---\n")),
            (".syntaur/playbooks/mine.md", format!("# {word}\n")),
        ] {
            world.write(name, text);
            world.fails("rebuild --check");
            assert_eq!(agent.wrote(name).text, "");
            world.ok("rebuild --check");
        }
    }
}

#[test]
fn an_agent_is_told_when_its_edit_cannot_be_read() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    world.replace("@schema/assignment.md", "priority: medium", "priority: soon");
    assert_has(
        &agent.wrote("@schema/assignment.md").text,
        &["assignment.md:6", "`priority` is `soon`"],
    );
    assert_has(&world.read("@/_status.md"), &["0/2 assignments", "assignment.md) — unreadable"]);
}

#[test]
fn archiving_and_an_override_come_first_in_the_rollup() {
    let world = World::new();
    let status = || world.front("@/_status.md")["status"].clone();
    let original = world.front("@/mission.md");
    world.ok("archive billing --reason 'Put off: budget'");
    assert_eq!(
        [status(), world.front("@/mission.md")["archivedReason"].clone()],
        ["archived", "Put off: budget"]
    );
    assert_has(&world.fails("grab schema"), &["syntaur unarchive billing"]);
    world.ok("unarchive billing");
    let mut restored = world.front("@/mission.md");
    restored["updated"] = original["updated"].clone();
    assert_eq!(restored, original);

    world.replace("@/mission.md", "tags: []", "tags: []\nstatusOverride: blocked");
    world.ok("start schema");
    assert_eq!(status(), "blocked");
}

#[test]
fn an_edit_that_finishes_the_work_ends_its_claim_in_a_linked_folder_too() {
    for linked in [None, Some("@/"), Some("@schema")] {
        let world = World::new();
        if let Some(name) = linked {
            let path: std::path::PathBuf = world.path(name).components().collect();
            std::fs::rename(&path, world.path("elsewhere")).unwrap();
            std::os::unix::fs::symlink(world.path("elsewhere"), path).unwrap();
        }
        let agent = world.claude("a").holding("schema");
        world.replace("@schema/assignment.md", "in_progress", "completed");
        agent.wrote("@schema/assignment.md");
        world.ok("rebuild --check");
        assert_eq!(world.rows(), ["a schema completed"]);
        assert!(!world.exists("app/.syntaur"));
    }
}

#[test]
fn a_new_title_or_priority_changes_its_own_row_and_reads_no_other_assignment() {
    let world = World::new();
    world.ok("create-assignment Other --mission billing");
    world.ok("edit schema --title Tables --priority high");
    world.ok("rebuild --check");

    world.replace("@other/assignment.md", "status: pending", "status: blocked");
    world.ok("edit schema --title Columns");
    let index = world.read("@/_index-assignments.md");
    assert_has(&index, &["| Columns | pending | high |", "| Other | pending |"]);
}
