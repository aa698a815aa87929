//! The kernel's fence around an agent's commands. Every stray write is aimed inside the test's home.

use serde_json::json;

use crate::support::{Agent, Answer, Finished, World, assert_has, tree};

/// Runs the command as a host would, and returns what the hook said after it too.
fn run(world: &World, agent: &Agent, command: &str) -> (Finished, Answer) {
    let mut payload = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": format!("call-{}", fastrand::u64(..))});
    assert_ne!(agent.send("PreToolUse", payload.clone()).decision, "deny", "{command}");
    let shell = world.shell("exec syntaur-hook --fence claude /bin/sh -c \"$COMMAND\"");
    let done = shell
        .env("COMMAND", command)
        .env("CLAUDE_CODE_SESSION_ID", &agent.id)
        .dir(&agent.cwd)
        .finish();
    payload["error"] = done.stderr.replace('~', world.home.to_str().unwrap()).into();
    let event = if done.code == Some(0) { "PostToolUse" } else { "PostToolUseFailure" };
    (done, agent.send(event, payload))
}

/// The script `write` writes the file that it is given, below the home.
fn with_agent(world: &World) -> Agent<'_> {
    world.write_script("../bin/write", "echo stray >\"$HOME/$1\"");
    world.ok("grab schema --worktree");
    let agent = world.claude("a").at(&tree("schema"));
    agent.start("startup");
    agent
}

#[test]
fn a_scripts_stray_write_is_stopped_explained_and_logged() {
    let world = World::with_history();
    let agent = with_agent(&world);
    world.ok("grab api --worktree");
    for (file, words) in [
        (".bashrc".to_owned(), "`syntaur allow"),
        ("app/list.txt".to_owned(), "your copy is"),
        (format!("{}/new.txt", tree("api")), "worktree of billing/api"),
    ] {
        let (done, answer) = run(&world, &agent, &format!("write {file}"));
        assert_ne!(done.code, Some(0));
        assert_has(
            &answer.text,
            &["Syntaur (fence/", &format!("you may not write ~/{file}"), words],
        );
        assert!(!world.exists(&file) || !world.read(&file).contains("stray"));
        assert_has(&world.ok("log --denied"), &["fence/", &file]);
    }
    let (done, answer) = run(
        &world,
        &agent,
        &format!("write {}/own.txt; echo $SYNTAUR_PORT; exit 7", tree("schema")),
    );
    assert_eq!(
        (done.code, done.stdout.len(), answer),
        (Some(7), "20000\n".len(), Answer::default())
    );
    assert!(world.exists(&format!("{}/own.txt", tree("schema"))));
    assert_has(
        &agent.cli("explain --command 'write x'").ok(),
        &["left to the fence", "git: ~/app/.git"],
    );
}

#[test]
fn an_allowance_and_a_release_count_from_the_next_command() {
    let world = World::with_history();
    let agent = with_agent(&world);
    let gets_through = |file: &str| run(&world, &agent, &format!("write {file}")).0.code == Some(0);
    assert!(!gets_through("data/out.txt") && !gets_through("notes.txt"));
    world.ok("allow ~/data --assignment schema");
    world.ok("allow ~/notes.txt --assignment schema");
    assert_eq!(
        run(&world, &agent, "echo a >~/notes.txt; sed -i s/a/b/ ~/notes.txt").0.code,
        Some(0)
    );
    assert!(gets_through("data/out.txt") && gets_through("notes.txt") && !gets_through("other/a"));
    world.ok("release schema");
    assert!(gets_through("other/a"));
}

#[test]
fn settings_widen_or_lift_it_and_a_projects_need_trust() {
    for settings in
        ["fence: {writable: [~/other]}", "guards: {fence: off}", "guards: {boundaries: warn}"]
    {
        let world = World::with_history();
        let agent = with_agent(&world);
        world.write("app/.syntaur/hooks.yaml", settings);
        assert_ne!(run(&world, &agent, "write other/a").0.code, Some(0), "{settings}");
        world.ok("trust --yes");
        assert_eq!(run(&world, &agent, "write other/a").0.code, Some(0), "{settings}");
    }
}

#[test]
fn syntaurs_own_commands_work_inside_it() {
    let world = World::with_history();
    let agent = with_agent(&world);
    let line = "touch a && git add a && git commit -qm a && syntaur progress Half && syntaur complete \
                && syntaur grab api --worktree && ! write other/a";
    let (done, _) = run(&world, &agent, line);
    assert_eq!(done.code, Some(0), "{done:?}");
    assert!(!done.stderr.contains("warning"), "{done:?}");
    assert_eq!(world.holder("api"), "a");
}

#[test]
fn a_command_that_it_would_break_runs_outside_it_and_the_log_says_so() {
    let world = World::with_history();
    let agent = with_agent(&world);
    world.write_script("../bin/bwrap", "grep NoNewPrivs /proc/self/status; write other/a");
    assert_eq!(run(&world, &agent, "bwrap --version").0.code, Some(0));
    assert_has(&world.ok("log"), &["outside the fence: bwrap cannot run inside it"]);
    assert_ne!(run(&world, &agent, "write other/bwrap").0.code, Some(0));
}

#[test]
fn the_projects_commands_run_inside_it() {
    let world = World::with_history();
    let agent = with_agent(&world);
    world.trust(
        "on-edit: [{run: [write, other/edit]}]\nbefore-commit: [{run: [write, other/commit]}]\n\
         before-complete: [{run: [write, other/complete]}]\n",
    );
    assert_has(&agent.wrote(&format!("{}/list.txt", tree("schema"))).text, &["Permission denied"]);
    assert_has(&agent.bash("git commit -m work").text, &["Permission denied"]);
    assert_has(&agent.cli("review").fails(), &["Permission denied", "writable"]);
    assert_eq!(world.git("other", "status --porcelain"), "?? README.md\n");
}

#[test]
fn the_user_is_told_once_of_a_shell_that_never_enters_it() {
    let world = World::with_history();
    let agent = with_agent(&world);
    assert_has(&agent.ran("make", || {}).notice, &["there is no fence", "not confined"]);
    assert_eq!(agent.ran("make all", || {}).notice, "");
}

#[test]
fn a_command_still_runs_where_the_kernel_refuses_another_fence() {
    let world = World::with_history();
    let agent = with_agent(&world);
    let nested = "syntaur-hook --fence claude ".repeat(17);
    let (done, answer) = run(&world, &agent, &format!("{nested} echo ran"));
    assert_eq!((&*done.stdout, &*done.stderr), ("ran\n", ""));
    assert_has(&answer.notice, &["there is no fence"]);
}
