//! `on-edit`, `before-commit` and `before-complete`.

use crate::support::{World, assert_has, assert_text, eventually};

const LINT: &str = r#"[sh, -c, 'printf "%s\n" "$1" >> ran; ! grep -n TODO "$1"', sh, "{file}"]"#;

#[test]
fn on_edit_is_silent_unless_it_fails_or_rewrites() {
    let world = World::new();
    world.trust(&format!("on-edit:\n  - paths: ['*.js']\n    run: [sed, -i.bak, 's/var/let/', {{file}}]\n  - paths: ['*.js']\n    run: {LINT}\n"));
    let agent = world.claude("a");
    let wrote = |name, text| {
        world.write(name, text);
        agent.wrote(name).text
    };
    assert_eq!(wrote("app/a.txt", "TODO"), "");
    assert_eq!(wrote("other/a.js", "TODO"), "");
    assert_eq!(wrote("app/--fix $(x) {file}.js", "fine"), "");
    assert_eq!(
        world.read("app/ran"),
        format!("{}\n", world.path("app/--fix $(x) {file}.js").display())
    );
    assert_has(
        &wrote("app/b.js", "var b // TODO"),
        &["`sed` rewrote ~/app/b.js", "exited with status 1:\n1:let b // TODO"],
    );

    assert_has(&agent.ran("echo TODO > c.js", || world.write("app/c.js", "TODO")).text, &["c.js"]);
    let unnamed = agent.ran("patch -p1 < fix", || world.write("app/deep/d.js", "TODO")).text;
    assert_has(&unnamed, &["deep/d.js"]);
    assert!(!unnamed.contains("b.js"), "{unnamed}");
}

#[test]
fn nothing_runs_from_a_file_that_is_not_trusted_as_it_stands() {
    let world = World::new();
    let settings = "on-edit: [{run: [touch, ran]}]\nbefore-commit: [{run: [touch, ran]}]\nbefore-complete: [{run: [touch, ran]}]\nnotify: [{run: [touch, ran]}]\n";
    world.trust("strict: false\n");
    world.write("app/.syntaur/hooks.yaml", settings);
    let agent = world.claude("a");
    assert_has(&agent.wrote("app/README.md").notice, &["not trusted"]);
    agent.cli("grab schema").ok();
    assert_eq!(agent.bash("git commit").rule(), "cannot-run");
    assert_has(&world.fails("review"), &["not trusted", "--force"]);
    world.ok("review --force");
    assert_has(&world.read("@schema/handoff.md"), &["Skipped by --force"]);
    assert!(!world.exists("app/ran") && !world.exists(".syntaur/state/outbox"));
}

#[test]
fn a_mistake_or_a_change_in_hooks_yaml_lets_no_work_past_its_checks() {
    for (addition, cause) in [("on-eddit: []\n", "on-eddit"), ("# A comment.\n", "not trusted")] {
        let world = World::new();
        let settings = "before-complete: [{run: ['false']}]\n";
        world.trust(settings);
        world.ok("grab schema");
        world.write("app/.syntaur/hooks.yaml", format!("{settings}{addition}"));
        assert_has(&world.fails("complete"), &["checks cannot run", cause, "--force"]);
        world.ok("complete --force");
        assert_has(&world.read("@schema/handoff.md"), &["Skipped by --force"]);
    }
}

#[test]
fn a_deadline_kills_all_that_the_command_started() {
    let world = World::new();
    world.trust("before-commit:\n  - run: [sh, -c, 'sleep 600 & echo $! > pid; echo waiting; wait']\n    timeout: 2s\n");
    let answer = world.claude("a").bash("git commit");
    assert_eq!(answer.decision, "deny");
    assert_has(&answer.text, &["timed out after 2 s:\nwaiting"]);
    eventually(|| has_ended(&world));
}

#[test]
fn a_background_failure_arrives_with_a_later_call() {
    let world = World::new();
    world.trust("on-edit:\n  - run: [sh, -c, 'until [ -e go ]; do sleep 0.02; done; echo broken; exit 3']\n    background: true\n");
    let agent = world.claude("a");
    assert_eq!(agent.wrote("app/README.md").text, "");
    world.write("app/go", "");
    assert_has(
        &eventually(|| Some(agent.looked("").text).filter(|text| !text.is_empty())),
        &["status 3:\nbroken"],
    );
    assert_eq!(agent.looked("").text, "");
}

#[test]
fn a_commit_waits_for_its_checks_however_it_is_spelled() {
    let world = World::new();
    world.trust("before-commit:\n  - run: [grep, ready, README.md]\n");
    let agent = world.claude("a").at("other");
    agent.assert_commands(&[
        ("git -C ../app commit -m x", "failed"),
        ("cd ../app; git add -A && sh -c 'env A=1 git -c a.b=c commit --no-verify'", "failed"),
        ("git --git-dir ../app/.git --work-tree ../app commit", "failed"),
        ("git -C ../app -c alias.ci=commit ci", "failed"),
        ("cd ../app; echo ready > README.md && git commit -am x", "too-early"),
        ("git commit -m 'in the other repository'; cd ../app; git log --grep commit; git commit --dry-run", "pass"),
    ]);
    world.write("app/README.md", "ready\n");
    agent.assert_commands(&[("cd ../app; make > log; git rm -q x; git commit -m x > log", "pass")]);
    world.trust("before-commit:\n  - run: [no-such-program]\n");
    assert_has(
        &agent.bash("git -C ../app commit").text,
        &["`no-such-program` could not be started"],
    );
}

#[test]
fn done_comes_with_evidence() {
    let world = World::new();
    world.trust("before-complete:\n  - run: [cat, proof]\n  - run: [\"true\"]\n");
    let agent = world.claude("a").holding("schema");
    agent.cli("handoff --summary 'The tables are in.'").ok();
    assert_has(
        &world.cli("review schema").dir("other").fails(),
        &["cannot review `schema`: `cat proof` exited with status 1", "proof"],
    );
    assert_eq!(world.front("@schema/assignment.md")["status"], "in_progress");
    world.write("app/proof", "");
    world.cli("review schema").dir("other").ok();
    assert_has(&world.fails("review schema"), &["its status is review"]);
    assert_has(&world.ok("brief schema"), &["The tables are in."]);
    world.ok("complete schema --force");
    let log = world.read("@schema/handoff.md");
    assert_text!(
        log.lines()
            .filter(|line| line.starts_with("- ") || line.contains("Checks"))
            .map(|line| line.split(", in ").next().unwrap())
            .collect::<Vec<_>>()
            .join("\n")
    );
}

#[test]
fn work_that_never_had_a_workspace_has_no_checks() {
    let world = World::new();
    world.trust("before-complete: [{run: [\"false\"]}]\n");
    world.ok("start schema");
    world.ok("complete schema");
    assert!(!world.read("@schema/handoff.md").contains("false"));
}

#[test]
fn a_check_does_not_outlive_the_command_that_started_it() {
    let world = World::new();
    world.trust("before-complete: [{run: [sh, -c, 'sleep 600 & echo $! > pid.new; mv pid.new pid; wait']}]\n");
    world.ok("grab schema");
    let mut review = world.cli("review").spawn();
    eventually(|| world.exists("app/pid").then_some(()));
    review.kill().unwrap();
    review.wait().unwrap();
    eventually(|| has_ended(&world));
}

fn has_ended(world: &World) -> Option<()> {
    let state = world
        .command("ps")
        .args(["-o", "stat=", "-p", world.read("app/pid").trim()])
        .output()
        .unwrap()
        .stdout;
    (state.is_empty() || state.starts_with(b"Z")).then_some(())
}
