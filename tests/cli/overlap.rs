//! Two pieces of open work that change one file.

use crate::support::{Agent, World, assert_has, tree};

fn at_work<'a>(world: &'a World, slug: &str) -> Agent<'a> {
    world.ok(&format!("grab {slug} --worktree"));
    let agent = world.claude(slug).at(&tree(slug));
    agent.start("startup");
    agent
}

/// What the agent hears with a script's change to that line, and with the call after it.
fn changes_by_script(world: &World, agent: &Agent, line: usize) -> String {
    let during = agent.ran("python3 tool.py", || world.change_line(&agent.id, line));
    during.text + &agent.looked("").text
}

#[test]
fn both_agents_are_told_once_and_whether_they_would_conflict() {
    for (line, outlook) in [(1, "would conflict in list.txt"), (20, "merge cleanly")] {
        let world = World::with_history();
        let (first, second) = (at_work(&world, "schema"), at_work(&world, "api"));
        assert_eq!(changes_by_script(&world, &first, 1), "");
        assert_has(
            &changes_by_script(&world, &second, line),
            &["list.txt", "billing/schema", outlook],
        );
        assert_has(&first.looked("").text, &["billing/api"]);
        assert_eq!(changes_by_script(&world, &second, 10), "");
    }
}

#[test]
fn the_guard_can_be_turned_off_or_made_to_deny() {
    for (level, decision) in [("off", ""), ("deny", "deny")] {
        let world = World::with_history();
        world.configure(&format!("guards: {{overlap: {level}}}"));
        let (first, second) = (at_work(&world, "schema"), at_work(&world, "api"));
        changes_by_script(&world, &first, 1);
        assert_eq!(second.write(&format!("{}/list.txt", tree("api"))).decision, decision);
        if level == "off" {
            assert_eq!(changes_by_script(&world, &second, 1), "");
        }
    }
}

#[test]
fn merged_work_is_no_longer_in_the_way() {
    let world = World::with_history();
    let agent = at_work(&world, "api");
    world.hand_in("schema", 1);
    world.ok("merge schema");
    assert_eq!(changes_by_script(&world, &agent, 20), "");
}
