//! A worktree is ready to use, or it does not exist.

use crate::support::{World, assert_has, tree};

#[test]
fn a_worktree_gets_the_listed_files_its_setup_and_a_port_of_its_own() {
    let world = World::with_history();
    world.write("app/.worktreeinclude", "\u{feff}# Secrets\r\n.env\r\n");
    world.write("app/api/.env", "KEY=1\n");
    world.write("app/node_modules/big.js", "");
    world.trust(
        "worktree: {setup: [{run: [sh, -c, 'cat api/.env >seen; echo $SYNTAUR_PORT >port']}]}",
    );
    let ports = ["schema", "api"].map(|slug| {
        assert_has(
            &world.cli(&format!("grab {slug} --worktree")).finish().stderr,
            &["Copied 1", "sh -c"],
        );
        assert_eq!(world.read(&format!("{}/seen", tree(slug))), "KEY=1\n");
        assert!(!world.exists(&format!("{}/node_modules", tree(slug))));
        world.read(&format!("{}/port", tree(slug))).trim().parse::<u16>().unwrap()
    });
    assert_ne!(ports[0], ports[1]);
    assert_has(&world.ok("brief api"), &[&ports[1].to_string()]);
}

#[test]
fn a_setup_that_fails_or_is_not_trusted_leaves_no_worktree_and_no_claim() {
    let world = World::with_history();
    world.write(
        "app/.syntaur/hooks.yaml",
        "worktree: {setup: [{run: [sh, -c, 'echo no network; exit 3']}]}",
    );
    assert_has(&world.fails("grab schema --worktree"), &["trust"]);
    world.ok("trust --yes");
    assert_has(&world.fails("grab schema --worktree"), &["no network", "status 3"]);
    assert!(!world.exists(&tree("schema")));
    assert_eq!(world.git("app", "branch"), "* main\n");
    assert_eq!(world.status("schema"), "pending");
}

#[test]
fn other_work_can_be_grabbed_while_a_setup_runs() {
    let world = World::with_history();
    let other = "test ${PWD##*/} = api || (cd ../../.. && syntaur grab api --worktree)";
    world.trust(&format!("worktree: {{setup: [{{run: [sh, -c, '{other}']}}]}}"));
    world.ok("grab schema --worktree");
    assert_eq!(world.status("api"), "in_progress");
}

#[test]
fn an_agent_opens_in_the_users_subfolder_with_a_prompt() {
    let world = World::with_history();
    world.write("app/web/page.txt", "");
    world.commit("app");
    world.write_script("../bin/claude", "echo \"$PWD|$SYNTAUR_PORT|$#|$*\" >~/started");
    world.cli("grab schema --worktree -- claude").dir("app/web").ok();
    let started = world.read("started");
    assert_has(&started, &["worktrees/schema/web|", "|1|", "brief"]);
    let port = started.split('|').nth(1).unwrap().parse().unwrap();
    assert!((20_000..32_760).contains(&port), "{port}");
    world.ok("grab api --worktree -- claude 'Only the tests'");
    assert!(world.read("started").ends_with("|1|Only the tests\n"));
}

#[test]
fn a_fresh_start_keeps_the_old_state_as_a_snapshot() {
    let world = World::with_history();
    world.ok("grab schema --worktree");
    world.change_line("schema", 1);
    world.commit(&tree("schema"));
    let draft = format!("{}/draft.txt", tree("schema"));
    world.write(&draft, "mine\n");
    world.ok("release schema");
    world.ok("grab schema --worktree --fresh");
    assert_eq!(world.tip("syntaur/billing/schema"), world.tip("main"));
    assert!(!world.exists(&draft));
    world.ok("undo schema --to 1 --yes");
    assert_eq!(world.read(&draft), "mine\n");
    assert_ne!(world.tip("syntaur/billing/schema"), world.tip("main"));
}
