//! Snapshots, and going back to one.

use crate::support::{Agent, World, assert_has, tree};

fn newest(world: &World) -> u64 {
    world.await_snapshots();
    let all = world.json("undo schema --list");
    all.as_array().unwrap().iter().map(|it| it["number"].as_u64().unwrap()).max().unwrap()
}

fn at_work(world: &World) -> Agent<'_> {
    world.ok("grab schema --worktree");
    let agent = world.codex("a").at(&tree("schema"));
    agent.start("startup");
    agent
}

#[test]
fn wrecked_work_comes_back_and_the_undo_can_be_undone() {
    let (world, tree) = (World::with_history(), tree("schema"));
    let agent = at_work(&world);
    let state = || {
        let files = ["list.txt", "draft.txt", "junk.txt"]
            .map(|name| std::fs::read(world.path(&tree).join(name)).ok());
        (files, world.tip("syntaur/billing/schema"))
    };
    agent.ran("make", || {
        world.change_line("schema", 1);
        world.commit(&tree);
        world.change_line("schema", 2);
        world.write(&format!("{tree}/draft.txt"), "hours of work\n");
        world.write(&format!("{tree}/.env"), "ignored\n");
    });
    let (good, good_state) = (newest(&world), state());
    assert_eq!(world.git(&tree, "status --porcelain"), " M list.txt\n?? draft.txt\n");
    assert_eq!(world.git(&tree, "stash list"), "");

    agent.ran("make clean", || {
        world.shell("git reset -q --hard HEAD^ && rm draft.txt && touch junk.txt").dir(&tree).ok();
    });
    let wrecked = state();
    assert_has(
        &world.fails(&format!("undo schema --to {good} --yes")),
        &["at work on it", "--force"],
    );
    agent.end("other");
    assert_has(&world.fails(&format!("undo schema --to {good}")), &["--yes"]);
    assert_has(&world.fails("undo schema --to 99 --yes"), &["no snapshot 99"]);
    let kept = world.json(&format!("undo schema --to {good} --yes"))["kept"].clone();
    assert_eq!(state(), good_state);
    assert_eq!(world.read(&format!("{tree}/.env")), "ignored\n");
    world.ok(&format!("undo schema --to {kept} --yes"));
    assert_eq!(state(), wrecked);
}

#[test]
fn a_call_that_changes_nothing_adds_no_snapshot() {
    let world = World::with_history();
    let agent = at_work(&world);
    agent.ran("make", || world.change_line("schema", 1));
    let number = newest(&world);
    agent.ran("make", || {});
    assert_eq!(newest(&world), number);
}

#[test]
fn a_shared_folder_is_undone_only_by_force() {
    let world = World::with_history();
    world.ok("grab schema");
    world.ok("grab api");
    world.ok("review schema");
    let line = format!("undo schema --to {} --yes", newest(&world));
    assert_has(&world.fails(&line), &["billing/api shares its folder"]);
    world.ok(&format!("{line} --force"));
}

#[test]
fn a_file_too_large_for_a_snapshot_is_not_lost_to_an_undo() {
    let world = World::with_history();
    let agent = at_work(&world);
    agent.ran("make", || world.change_line("schema", 1));
    let (number, large) = (newest(&world), format!("{}/data.bin", tree("schema")));
    agent.ran("make data", || world.write(&large, vec![7; 11 << 20]));
    agent.end("other");
    world.await_snapshots();
    world.cli(&format!("undo schema --to {number} --yes")).finish();
    assert_eq!(world.path(&large).metadata().unwrap().len(), 11 << 20);
}

#[test]
fn the_count_of_snapshots_is_bounded() {
    let world = World::with_history();
    let agent = at_work(&world);
    for round in 0..125 {
        agent.ran("make", || {
            world.write(&format!("{}/round.txt", tree("schema")), round.to_string());
        });
        world.await_snapshots();
    }
    assert!(newest(&world) >= 125);
    assert!(world.json("undo schema --list").as_array().unwrap().len() <= 100);
}
