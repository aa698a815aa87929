//! The manual's blocks that are not `sh`: commands that start an agent, and samples of output.

mod merging;
mod runs;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::follow;
use super::pages::Page;
use crate::notify::settle;
use crate::support::{Run, World, assert_has};

const IDENTITY: &str = "[user]\nname = Dev\nemail = dev@example.com\n";

pub fn block_with(page: &str, words: &str) -> String {
    let mut blocks = Page::read(page.as_ref()).code().into_iter();
    let found = blocks.find(|code| code.language.is_some() && code.text.contains(words));
    found.unwrap_or_else(|| panic!("{page} has no block with {words:?}")).text
}

/// Runs the page's block that starts two agents, on two new assignments of `mission`. The agents
/// say where they are and hand in a file; `tests/hosts/test_mission.py` has the real ones.
fn start_agents(world: &World, page: &str, repository: &str, mission: &str) {
    fs::create_dir(world.root.join("bin")).unwrap();
    world.write(".gitconfig", IDENTITY);
    for host in ["claude", "codex"] {
        world.ok(&format!("create-assignment for-{host} --mission {mission}"));
        let program = world.root.join("bin").join(host);
        let script = format!(
            "#!/bin/sh\necho {host} is in \"$(git branch --show-current)\"\n\
             touch {host}.txt && git add . && git commit -qm Work && syntaur review\n"
        );
        fs::write(&program, script).unwrap();
        fs::set_permissions(program, Permissions::from_mode(0o755)).unwrap();
    }
    let mut bash = world.command("bash");
    bash.args(["-euc", &block_with(page, "-- claude")]);
    let printed = Run::new(bash, &world.home).dir(repository).ok();
    for host in ["claude", "codex"] {
        assert_has(&printed, &[&format!("{host} is in syntaur/{mission}/for-{host}\n")]);
    }
}

#[test]
fn the_page_on_merging_starts_two_agents() {
    let world = World::new();
    world.commit("app");
    world.ok("create-mission Checkout");
    start_agents(&world, "docs/merging.md", "app", "checkout");
}

#[test]
fn the_plan_prints_its_tree() {
    let world = World::new();
    let printed = world.shell(&block_with("docs/workflow.md", "--from -")).ok();
    assert_has(&printed, &[&block_with("docs/workflow.md", "Created mission")]);
}

#[test]
fn the_denial_is_the_one_that_an_agent_reads() {
    let world = World::new();
    let denial = world.claude("a").holding("schema").write("@/mission.md").text;
    assert_eq!(denial, block_with("docs/boundaries.md", "mission-file").trim_end());
}

#[test]
fn the_row_to_copy_is_one_of_the_table() {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    assert_has(
        &bare(include_str!("../../../hooks-rs/src/shell/programs/formatters.rs")),
        &[&bare(&block_with("docs/boundaries.md", "row("))],
    );
}

#[test]
fn the_comment_exempts_its_line() {
    let (world, line) = (World::new(), block_with("docs/guards.md", "syntaur:allow unsafe-eval"));
    let agent = world.claude("a");
    assert_eq!(agent.write_text("app/a.py", &line).text, "");
    let (code, _) = line.split_once('#').unwrap();
    assert_has(&agent.write_text("app/a.py", code).text, &["unsafe-eval"]);
}

#[test]
fn the_audit_prints_its_sample() {
    let world = World::empty();
    for (name, text) in [
        (".claude/CLAUDE.md", "Answer briefly.\n"),
        ("app/CLAUDE.md", "# Shop\n\n@AGENTS.md\n\n- Queries live in `src/db.ts`.\n"),
        ("app/AGENTS.md", "Prices are whole cents.\n"),
        ("app/.claude/rules/api.md", "---\npaths: src/api/**\n---\nCheck the session first.\n"),
        ("app/.claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Cut a release\n---\n"),
        ("app/src/api/routes.ts", ""),
        ("app/src/lib/db.ts", ""),
    ] {
        world.write(name, text);
    }
    let sample = block_with("docs/context-audit.md", "$ syntaur ");
    let (command, output) = sample.trim_start_matches("$ syntaur ").split_once('\n').unwrap();
    assert_eq!(world.ok(command), output);
}

#[test]
fn a_check_is_recorded_as_shown() {
    let world = World::new();
    world.trust("before-complete:\n  - run: [git, status, --short]\n");
    world.claude("a").holding("schema").cli("review").ok();
    let masked = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
    let sample = block_with("docs/automation.md", "- Passed");
    let sample = sample.replace("cargo test --workspace", "git status --short");
    assert_has(&masked(&world.read("@schema/handoff.md")), &[&masked(&sample)]);
}

#[test]
fn an_event_is_sent_as_shown() {
    let world = follow(&Page::read("README.md".as_ref()), "shop");
    world.configure("notify: [{log: ~/events.log}]\n");
    world.cli("block --reason 'There is no test account'").dir("shop").ok();
    settle(&world);
    let event = world.read_json("events.log");
    let mut sample: Value =
        serde_json::from_str(&block_with("docs/automation.md", "\"severity\"")).unwrap();
    sample["at"] = event["at"].as_str().unwrap().into();
    sample["project"] = world.path("shop").to_str().into();
    assert_eq!(event, sample);
}
