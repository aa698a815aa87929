//! Markdown as people write it.

use crate::support::{World, assert_has, column};

const TAX: &str = "@tax/assignment.md";

fn with_criteria() -> World {
    let world = World::new();
    world.ok("create-assignment Tax --mission billing --criterion Adds --criterion Rounds");
    world.ok("grab tax");
    world
}

#[test]
fn doubt_about_the_criteria_stops_completion_and_is_flagged() {
    let conflict = "<<<<<<< HEAD\nOurs\n=======\nTheirs\n>>>>>>> other";
    for (mistake, cause) in [
        ("```sql\nSELECT 1;", "never closed"),
        ("~~~\nSELECT 1;", "never closed"),
        ("<!-- to do", "never closed"),
        (conflict, "conflict markers"),
    ] {
        let world = with_criteria();
        world.replace(
            TAX,
            "## Acceptance Criteria",
            &format!("{mistake}\n\n## Acceptance Criteria"),
        );
        let _ = world.cli("progress -").stdin("Ran:\n```\nls\n```\n").finish();
        let refusal = world.fails("complete");
        assert_has(&refusal, &["assignment.md:", cause]);
        assert_has(&world.ok("brief"), &[cause]);
        assert_has(&world.cli("attention").finish().stderr, &[cause]);
    }
}

#[test]
fn a_criterion_is_its_whole_item() {
    let world = with_criteria();
    world.replace(TAX, "] Adds", "] Adds the rate\n  of the buyer's country");
    world.replace(TAX, "] Rounds", "] Rounds:\n  - half up\n  - per line");
    let whole = ["Adds the rate of the buyer's country", "Rounds:\n  - half up\n  - per line"];
    assert_eq!(column(&world.json("show tax")["criteria"], "text"), whole);
    for line in ["brief", "criteria"] {
        assert_has(&world.ok(line), &["buyer's country", "per line"]);
    }
}

#[test]
fn criteria_without_boxes_reach_the_brief() {
    let world = with_criteria();
    world.replace(TAX, "- [ ] Adds\n- [ ] Rounds", "1. Adds\n2. Rounds");
    assert_has(&world.ok("brief"), &["1. Adds\n2. Rounds"]);
}
