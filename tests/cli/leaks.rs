//! A secret stays out of the store, notifications and history, whichever way the text arrives.

use crate::notify::settle;
use crate::support::{World, assert_has, fake_token};

#[track_caller]
fn assert_nowhere_in(world: &World, folder: &str) {
    for (path, (bytes, _)) in world.snapshot(folder) {
        assert!(!String::from_utf8_lossy(&bytes).contains(&fake_token()), "{}", path.display());
    }
}

#[test]
fn no_command_writes_a_token_to_the_store_or_sends_it() {
    let world = World::new();
    world.configure("notify: [{log: ~/sent/events.log}]\n");
    world.ok("grab schema");
    world.write("err.log", format!("fatal: https://{}@github.com/a/b\n", fake_token()));
    for line in [
        "ask - < ../err.log",
        "plan - < ../err.log",
        "progress TEXT",
        "handoff --summary TEXT",
        "block --reason TEXT",
        "fail --reason TEXT",
        "criteria add TEXT",
        "edit --title TEXT",
        "create-mission TEXT --slug new",
        "create-assignment New --mission billing --objective TEXT",
        "create-playbook New --description TEXT",
    ] {
        let line = format!("syntaur {}", line.replace("TEXT", "\"$(cat ../err.log)\""));
        let refusal = world.shell(&line).fails();
        assert!(refusal.contains("GitHub token") && !refusal.contains(&fake_token()), "{refusal}");
    }
    settle(&world);
    assert_nowhere_in(&world, ".syntaur");
    assert_nowhere_in(&world, "sent");
}

#[test]
fn a_hosts_own_message_is_sent_without_its_token() {
    let world = World::new();
    world.configure("notify: [{log: ~/sent/events.log}]\n");
    let message = format!("May I run curl -u {}?", fake_token());
    world.claude("a").send("Notification", serde_json::json!({"message": message}));
    settle(&world);
    assert_has(&world.read("sent/events.log"), &["May I run curl"]);
    assert_nowhere_in(&world, "sent");
}

#[test]
fn a_checks_arguments_are_recorded_without_credentials() {
    let world = World::new();
    let run = format!("['true', '{}', --password, plain-word]", fake_token());
    world.configure(&format!("before-complete: [{{run: {run}}}]\n"));
    world.ok("grab schema");
    world.ok("review");
    assert_has(
        &world.read("@schema/handoff.md"),
        &["`true '[credential]' --password '[credential]'`"],
    );
    assert_nowhere_in(&world, ".syntaur");
}

#[test]
fn a_token_that_a_later_commit_removed_is_found_in_the_history() {
    for removal in ["rm -q .env", "rm -q --cached .env"] {
        let world = World::new();
        world.commit("app");
        world.git("app", "checkout -q -b work");
        world.write("app/.env", format!("A=1\nTOKEN={}\n", fake_token()));
        world.commit("app");
        let commit = world.git("app", "rev-parse --short HEAD");
        assert_eq!(world.cli("check --since main").finish().stdout.matches(".env:2").count(), 1);
        world.git("app", removal);
        world.write("app/.gitignore", ".env\n");
        world.commit("app");
        let done = world.cli("check --since main").finish();
        assert_eq!(done.code, Some(1));
        assert_has(&done.stdout, &[".env:2", &format!("in commit {}", commit.trim())]);
    }
}

#[test]
fn a_merge_answers_only_for_what_it_added_itself() {
    let world = World::new();
    world.write("app/a.txt", "one\n\n\n\n\ntwo\n");
    world.commit("app");
    world.git("app", "branch work");
    world.replace("app/a.txt", "one", &fake_token());
    world.commit("app");
    world.git("app", "checkout -q work");
    world.replace("app/a.txt", "two", "2");
    world.commit("app");
    world.git("app", "merge -q main");
    world.ok("check --since main");

    world.write("app/b.txt", fake_token());
    world.git("app", "add b.txt");
    world.git("app", "commit -q --amend --no-edit");
    world.git("app", "rm -q b.txt");
    world.commit("app");
    assert_has(&world.cli("check --since main").finish().stdout, &["b.txt:1", "1 finding"]);
}

#[test]
fn a_file_name_never_runs_as_part_of_a_script() {
    let world = World::new();
    for program in ["bash, -ce", "bash, -e, -c", "sh, -o, errexit, -xc", "env, A=1, /bin/zsh, -cl"]
    {
        world.configure(&format!("on-edit: [{{run: [{program}, 'cat {{file}}']}}]\n"));
        assert_has(&world.fails("check"), &["hooks.yaml", "{file}"]);
    }
    world.configure("on-edit: [{run: [bash, -ce, 'cat \"$1\"', bash, '{file}']}]\n");
    world.ok("check");
}

#[test]
fn a_firebase_web_key_is_no_reason_to_deny() {
    let world = World::new();
    let key = ["AI", "zaSyD8kQ3vB1xT7mR4nW8cY2hL6dF0sJ5gP1a"].concat();
    let config =
        format!("init({{\n  apiKey: '{key}',\n  authDomain: 'shop.firebaseapp.com',\n}});\n");
    let agent = world.claude("a");
    assert_eq!(agent.write_text("app/firebase.js", &config).decision, "");
    assert_eq!(agent.write_text("app/server.js", &format!("key = '{key}'\n")).decision, "deny");
}

#[test]
fn a_token_that_a_program_wrote_is_stopped_at_the_commit() {
    let world = World::new();
    world.write("app/.gitignore", ".env\n");
    world.write("app/old.py", format!("key = '{}'\n", fake_token()));
    world.commit("app");
    for name in ["app/made.py", "app/.env"] {
        world.write(name, format!("key = '{}'\n", fake_token()));
    }
    world.write("app/old.py", world.read("app/old.py") + "more = 1\n");
    let agent = world.claude("a");
    agent.assert_commands(&[
        ("git commit -am x", "pass"),
        ("git add old.py && git commit -m x", "pass"),
        ("git add made.py", "pass"),
        ("echo 'key = None' > made.py; git add -A; git commit -m x", "pass"),
        ("git add . && git commit -m x", "credential"),
        ("git add -f .env; git commit -m x", "credential"),
    ]);
    world.git("app", "add made.py");
    world.write("app/made.py", "key = None\n");
    agent.assert_commands(&[("git commit -m x", "credential"), ("git commit -am x", "pass")]);
    world.write("app/README.md", format!("key = '{}'\n", fake_token()));
    agent.assert_commands(&[("git commit -am x", "credential")]);
}

#[test]
fn a_commit_is_scanned_through_a_rename_a_conflict_and_an_intent_to_add() {
    let world = World::new();
    let (agent, line) = (world.claude("a"), format!("key = '{}'\n", fake_token()));
    let commit_all = |outcome| agent.assert_commands(&[("git commit -am x", outcome)]);
    world.write("app/old name.py", &line);
    world.commit("app");
    world.git("app", "mv 'old name.py' 'new name.py'");
    commit_all("pass");
    world.write("app/planned.py", &line);
    world.git("app", "add -N planned.py");
    commit_all("credential");
    world.git("app", "reset -q --hard");

    world.write("app/README.md", "stashed\n");
    world.git("app", "stash -q");
    world.write("app/README.md", "committed\n");
    world.commit("app");
    world.shell("git stash pop").dir("app").finish();
    assert_has(&world.read("app/README.md"), &["<<<<<<<"]);
    commit_all("pass");
    world.write("app/README.md", &line);
    commit_all("credential");
}

#[test]
fn a_mistake_in_hooks_yaml_costs_only_its_own_entry_and_loosens_nothing() {
    let world = World::new();
    world.configure(
        "on-eddit: []\nguards: {secrets: off, unsafe-eval: deny, atribution: deny}\n\
         rules: [{pattern: '('}, {id: no-todo, pattern: TODO, level: deny}]\n",
    );
    let agent = world.claude("a");
    for text in ["eval(x)\n", "# TODO\n", &format!("key = '{}'\n", fake_token())] {
        assert_eq!(agent.write_text("app/a.py", text).decision, "deny", "{text}");
    }
}
