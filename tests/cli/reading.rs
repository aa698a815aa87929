//! `list`, `status`, `show`, `search` and `attention`.

use serde_json::json;

use crate::old_stores::sample;
use crate::support::{World, assert_has, assert_text, column};

#[test]
fn the_sample_store_for_people() {
    let world = sample();
    let lines = ["list", "status", "show cart-api", "search 'GUEST cart'"];
    assert_text!(lines.map(|line| format!("$ syntaur {line}\n{}", world.ok(line))).join("\n"));
}

#[test]
fn list_filters_combine() {
    let world = sample();
    let slugs = |line| column(&world.json(line), "slug");
    assert_eq!(slugs("list --ready"), ["fix-footer-typo"]);
    assert_eq!(slugs("list --status 'In Progress',review"), ["cart-api", "payment-form"]);
    assert_eq!(slugs("list --assignee codex --mission clean-up-logging"), ["drop-old-logger"]);
    assert_has(&world.fails("list --status reveiw"), &["did you mean `review`?"]);
    assert_text!(
        serde_json::to_string_pretty(&json!([
            world.json("list --ready"),
            world.json("status --mission clean-up-logging")
        ]))
        .unwrap()
    );
}

#[test]
fn each_thing_that_needs_attention_comes_with_a_command_that_resolves_it() {
    let world = World::new();
    for line in ["failed", "blocked", "reviewed", "fine", "shelved"]
        .map(|slug| format!("create-assignment {slug} --mission billing"))
    {
        world.ok(&line);
    }
    for line in [
        "start failed",
        "fail failed",
        "block blocked --reason 'No keys'",
        "start reviewed",
        "review reviewed",
        "ask Why? --assignment fine",
    ] {
        world.ok(line);
    }
    let mut dead = world.claude("dead").holding("schema");
    let _quiet = world.claude("quiet").holding("api");
    let _live = world.claude("live").holding("fine");
    dead.kill();
    world.silence("quiet", 45);
    assert_text!(world.ok("attention"));

    // Work that was reopened, unblocked or released then needs an agent.
    for _ in 0..2 {
        for command in column(&world.json("attention"), "command") {
            world.ok(command.strip_prefix("syntaur ").unwrap());
        }
    }
    assert_eq!(world.ok("attention"), "Nothing needs you.\n");
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let world = World::new();
    assert!(!world.ok("status").contains('\u{1b}'));
    assert!(world.cli("status").env("CLICOLOR_FORCE", "1").ok().contains('\u{1b}'));
    assert!(
        !world
            .cli("status")
            .env("CLICOLOR_FORCE", "1")
            .env("NO_COLOR", "1")
            .ok()
            .contains('\u{1b}')
    );
}

impl World {
    /// Runs in `dir` the command that `text` gives in backticks, and that starts with `opening`.
    #[track_caller]
    pub fn paste(&self, text: &str, opening: &str, dir: &str) -> String {
        let found = text.split('`').find(|part| part.starts_with(opening));
        let line = found.unwrap_or_else(|| panic!("no `{opening}` in:\n{text}"));
        let mut run = self.shell(&line.replace('~', self.home.to_str().unwrap())).dir(dir);
        for role in ["AUTHOR", "COMMITTER"] {
            run = run.env(&format!("GIT_{role}_NAME"), "Dev");
            run = run.env(&format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        run.ok()
    }
}
