//! `track-server`, with a script in tmux's place. tests/browser/ has the tests with the real one.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{World, assert_has, column};

/// Makes tmux report one pane for each session and folder. This process is each pane's.
pub fn fake_tmux(world: &World, panes: &[(&str, &str)]) {
    let line = |(session, folder): &(&str, &str)| {
        let (pid, folder) = (std::process::id().to_string(), world.path(folder));
        [session, "0", "web", "0", &pid, "node", folder.to_str().unwrap()].join("|~|") + "\n"
    };
    script(world, &format!("cat <<'END'\n{}END", panes.iter().map(line).collect::<String>()));
}

fn script(world: &World, text: &str) {
    world.write("../bin/tmux", format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(world.path("../bin/tmux"), Permissions::from_mode(0o755)).unwrap();
}

fn pane(world: &World, name: &str) -> Value {
    world.json(&format!("track-server {name}"))["sessions"][0]["windows"][0]["panes"][0].clone()
}

#[test]
fn a_tracked_session_is_a_file_in_0_1_0s_format() {
    let world = World::new();
    fake_tmux(&world, &[("my app", "app"), ("my-app", "other"), ("../up: #1", "app")]);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://localhost:{}", listener.local_addr().unwrap().port());
    assert_has(&world.ok("track-server 'my app'"), &[&url, "/servers"]);
    let front = world.front(".syntaur/servers/my-app.md");
    let keys: Vec<_> = front.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["session", "registered", "last_refreshed"]);

    world.ok("track-server my-app");
    world.ok("track-server 'my app'");
    world.ok("track-server '../up: #1'");
    assert_eq!(world.front(".syntaur/servers/---up---1.md")["session"], "../up: #1");
    world.ok("track-server --remove my-app");
    let listed = world.json("track-server --list");
    assert_eq!(column(&listed["sessions"], "name"), ["../up: #1", "my app"]);
}

#[test]
fn a_pane_is_linked_by_choice_then_folder_then_branch() {
    let world = World::new();
    fake_tmux(&world, &[("dev", "other/web")]);
    world.ok(&format!("edit api --branch main --repository '{}'", world.path("app").display()));
    assert_eq!(pane(&world, "dev")["assignment"], Value::Null, "that is another `main`");
    world.ok(&format!("edit api --repository '{}'", world.path("other").display()));
    assert_eq!(pane(&world, "dev")["assignment"]["slug"], "api");

    world.cli("grab schema").dir("other").ok();
    let expected = json!({"mission": "billing", "slug": "schema", "title": "Schema"});
    assert_eq!(pane(&world, "dev")["assignment"], expected);

    let choice =
        "overrides:\n  \"0:0\": { mission: \"billing\", assignment: \"api\" }\nregistered:";
    world.replace(".syntaur/servers/dev.md", "registered:", choice);
    assert_eq!(pane(&world, "dev")["assignment"]["slug"], "api");
    assert_has(&world.read(".syntaur/servers/dev.md"), &[choice]);
}

#[test]
fn each_failure_names_its_cause() {
    let world = World::new();
    fake_tmux(&world, &[("dev", "app")]);
    assert_has(&world.fails("track-server web"), &["no tmux session `web`", "are: dev"]);
    assert_has(&world.fails("track-server --remove dev"), &["no tracked session"]);
    assert_has(&world.fails("track-server --remove"), &["<NAME>"]);
    let without_tmux = world.cli("track-server dev").env("PATH", world.path("app"));
    assert_has(&without_tmux.fails(), &["tmux is not installed"]);

    world.ok("track-server dev");
    world.write(".syntaur/servers/bad.md", "no frontmatter");
    let listed = world.cli("track-server --refresh").finish();
    assert_has(&listed.stdout, &["dev"]);
    assert_has(&listed.stderr, &["servers/bad.md:1"]);

    script(&world, "echo protocol version mismatch >&2; exit 1");
    assert_has(&world.fails("track-server --list"), &["protocol version mismatch"]);
}

#[test]
fn an_ended_session_does_not_take_the_panes_of_one_with_a_similar_name() {
    let world = World::new();
    fake_tmux(&world, &[("a-b", "app"), ("a b", "app")]);
    world.ok("track-server a-b");
    world.ok("track-server 'a b'");
    fake_tmux(&world, &[("a b", "app")]);
    let listed = &world.json("track-server --list")["sessions"];
    assert_eq!(
        [column(listed, "name"), column(listed, "alive")],
        [["a b", "a-b"], ["true", "false"]]
    );
}
