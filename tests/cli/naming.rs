//! Who holds work, who spoke last, and what things are called.

use crate::support::{World, assert_has, column};

#[test]
fn the_last_handoff_is_the_agents_and_not_a_checks() {
    let world = World::new();
    world.trust("before-complete: [{run: ['true']}]\n");
    let agent = world.claude("a").holding("schema");
    agent.cli("handoff --summary 'The tables stand'").ok();
    agent.cli("review").ok();
    assert_has(&world.ok("show schema"), &["The tables stand", "Passed: `true`"]);
}

#[test]
fn a_session_that_adopts_work_signs_it_with_its_hosts_name_unless_one_was_chosen() {
    for (option, name) in [("", "claude"), ("--agent reviewer", "reviewer")] {
        let world = World::new();
        world.ok(&format!("grab schema {option}"));
        let agent = world.claude("a");
        agent.start("startup");
        agent.cli("handoff --summary Done").ok();
        assert_eq!(world.front("@schema/assignment.md")["assignee"], name);
        assert_has(&world.read("@schema/handoff.md"), &[&format!("**From:** {name}")]);
    }
}

#[test]
fn the_brief_tells_of_a_killed_session_and_of_its_files() {
    let world = World::new();
    world.commit("app");
    let mut agent = world.claude("first").holding("schema");
    world.write("app/schema.sql", "CREATE");
    agent.wrote("app/schema.sql");
    world.write("app/generated.sql", "CREATE");
    assert!(!world.ok("brief schema").contains("killed"));
    agent.kill();
    let told = ["session first was killed", "touched: `schema.sql`", "committed: `generated.sql`"];
    assert_has(&world.ok("brief schema"), &told);
    assert_has(&world.claude("second").start("startup").text, &told);
}

#[test]
fn work_whose_program_exits_at_once_is_abandoned_and_ready() {
    let world = World::new();
    world.fails("grab schema -- false");
    assert_eq!(column(&world.json("attention"), "kind"), ["abandoned"]);
    assert!(column(&world.json("list --ready"), "slug").contains(&"schema".to_owned()));
    world.ok("grab schema");
}

#[test]
fn distinct_titles_get_distinct_readable_slugs() {
    let world = World::new();
    for (title, slug) in [
        ("修复 API 超时", "xiu-fu-api-chao-shi"),
        ("删除 API 缓存", "shan-chu-api-huan-cun"),
        ("C++ port", "cpp-port"),
        ("C# port", "csharp-port"),
        ("Größe ändern", "grosse-andern"),
        ("Use a < b", "use-a-b"),
        ("Use a > b", "use-a-b-2"),
    ] {
        assert_eq!(
            world.cli("create-assignment --mission billing").arg(title).json()["slug"],
            slug
        );
    }
    assert_has(&world.fails("create-assignment 'C++ port' --mission billing"), &["exists"]);
}

#[test]
fn a_subagents_brief_does_not_use_up_the_parents_answer() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    agent.cli("ask 'Which database?'").ok();
    world.ok("answer Postgres --assignment schema");
    agent.cli("brief").ok();
    assert_has(&agent.looked("").text, &["was answered: Postgres"]);
}
