//! What is the user's to decide, through the hook and by any route to the executable.

mod sequences;

use serde_json::json;

use crate::support::{World, assert_has};

#[test]
fn commands_that_move_the_boundary_are_put_to_the_user() {
    let world = World::new();
    let _other = world.codex("b").at("other").holding("api");
    let agent = world.claude("a").holding("schema");
    agent.assert_commands(&[
        ("syntaur allow ../other", "allow"),
        ("cd /tmp && ~/.cargo/bin/syntaur --json release", "release"),
        ("sh -c 'syntaur complete --force'", "force"),
        ("syntaur fail api", "anothers-work"),
        ("syntaur review && syntaur complete", "own-review"),
        ("syntaur grab schema --workspace ../other", "move"),
        ("syntaur grab --next --workspace ../other; syntaur grab schema --workspace .", "pass"),
        ("syntaur block --reason schema --mission billing api", "anothers-work"),
        ("syntaur allow --list; syntaur allow --remove x; syntaur release --help", "pass"),
        ("syntaur complete; syntaur review schema; syntaur show api", "pass"),
        ("syntaur progress 'run syntaur release --force'; echo syntaur trust", "pass"),
    ]);
    assert_eq!(agent.bash("syntaur release").decision, "ask");
    agent.cli("review").ok();
    agent.assert_commands(&[
        ("syntaur complete", "own-review"),
        ("syntaur start --reason x", "pass"),
    ]);
    world.claude("c").at("free").assert_commands(&[
        ("syntaur trust --yes", "trust"),
        ("syntaur uninstall --all", "uninstall"),
        ("syntaur release schema", "anothers-work"),
        ("syntaur trust --revoke; syntaur prune --yes", "pass"),
    ]);
}

#[test]
fn where_the_host_cannot_ask_the_denial_gives_a_command_that_works() {
    let world = World::new();
    let agent = world.codex("a").holding("schema");
    let answer = agent.bash("syntaur allow '../other/my docs'");
    assert_eq!(answer.decision, "deny");
    let command =
        answer.text.rsplit_once("terminal: ").unwrap().1.replace('~', world.home.to_str().unwrap());
    assert!(
        world
            .command("sh")
            .current_dir("/")
            .args(["-c", &command])
            .output()
            .unwrap()
            .status
            .success(),
        "{command}"
    );
    agent.assert_rules(&[("other/my docs/a.md", "pass"), ("other/README.md", "outside")]);
}

#[test]
fn the_command_itself_refuses_however_it_was_reached() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    world.write_script("app/tool", "syntaur allow ../other");
    for route in [
        "./tool",
        "$(echo syntaur) allow ../other",
        "ln -s \"$(command -v syntaur)\" other-name && ./other-name allow ../other",
        "env -u CLAUDE_CODE_SESSION_ID ./tool || exit 1",
    ] {
        let refusal = world.shell(route).env("CLAUDE_CODE_SESSION_ID", "a").fails();
        assert_has(&refusal, &["the user's to decide", "--assignment schema"]);
    }
    agent.assert_rules(&[("other/a", "outside")]);
}

#[test]
fn a_question_covers_the_call_that_it_was_about_and_no_later_one() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    assert_eq!(agent.bash("syntaur allow ../other").decision, "ask");
    agent.cli("allow ../third").fails();
    agent.bash("./tool");
    agent.cli("allow ../other").fails();
    agent.agreed("allow ../other").ok();
    agent.assert_rules(&[("other/a", "pass"), ("third/a", "outside")]);
}

#[test]
fn a_question_about_an_argument_that_is_not_known_yet_covers_its_value() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    assert_eq!(agent.bash("syntaur allow \"../$(./choose)\"").decision, "ask");
    agent.cli("allow ../other").ok();
}

#[test]
fn a_denial_in_place_of_a_question_is_no_consent() {
    let world = World::new();
    let agent = world.codex("a").holding("schema");
    assert_eq!(agent.bash("syntaur release").decision, "deny");
    agent.cli("release").fails();
}

#[test]
fn an_agent_that_has_finished_is_bounded_until_the_user_speaks() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    agent.cli("fail").ok();
    agent
        .send("UserPromptSubmit", json!({"prompt": "<task-notification>done</task-notification>"}));
    assert_has(&agent.write("other/a").text, &["outside", "until the user's next message"]);
    agent.send("UserPromptSubmit", json!({"prompt": "Now fix the blog"}));
    agent.assert_rules(&[("other/a", "pass")]);
}

#[test]
fn an_edit_cannot_do_what_the_command_may_not() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    agent.cli("ask 'May I?'").ok();
    let (other, text) = (world.path("other"), world.read("@schema/assignment.md"));
    for (old, new, rule) in [
        ("**A:** pending", "**A:** Yes".to_owned(), "signature"),
        ("worktreePath: ", format!("worktreePath: {}  # ", other.display()), "workspace"),
    ] {
        assert_eq!(
            agent.write_text("@schema/assignment.md", &text.replace(old, &new)).rule(),
            rule
        );
    }
}
