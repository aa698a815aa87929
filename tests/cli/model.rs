//! Random command sequences against a small model of the state machine.

use proptest::prelude::*;

use crate::support::{World, column};

/// Each depends on the one before it.
const SLUGS: [&str; 3] = ["first", "second", "third"];

const TRANSITIONS: [(&str, &str, &str); 12] = [
    ("pending", "start", "in_progress"),
    ("pending", "block", "blocked"),
    ("in_progress", "block", "blocked"),
    ("in_progress", "review", "review"),
    ("in_progress", "complete", "completed"),
    ("in_progress", "fail", "failed"),
    ("blocked", "unblock", "in_progress"),
    ("review", "start", "in_progress"),
    ("review", "complete", "completed"),
    ("review", "fail", "failed"),
    ("completed", "reopen", "in_progress"),
    ("failed", "reopen", "in_progress"),
];
const VERBS: [&str; 7] = ["start", "block", "unblock", "review", "complete", "fail", "reopen"];
const STATES: [&str; 6] = ["pending", "in_progress", "blocked", "review", "completed", "failed"];

fn expected(states: &[&'static str; 3], index: usize, verb: &str) -> Option<&'static str> {
    let (.., to) =
        TRANSITIONS.iter().find(|(from, command, _)| *from == states[index] && *command == verb)?;
    let has_to_wait = *to == "in_progress" && index > 0 && states[index - 1] != "completed";
    if has_to_wait { (verb == "unblock").then_some("pending") } else { Some(to) }
}

fn rollup(states: &[&str; 3]) -> &'static str {
    let any = |state| states.contains(&state);
    match () {
        () if *states == ["completed"; 3] => "completed",
        () if any("in_progress") || any("review") => "active",
        () if any("failed") => "failed",
        () if any("blocked") => "blocked",
        () if *states == ["pending"; 3] => "pending",
        () => "active",
    }
}

/// Files as a person might leave them: comments, an unknown key, and either line ending.
fn world_in(states: &[&str; 3], newline: &str) -> World {
    let world = World::empty();
    world.ok("create-mission Billing");
    for (index, slug) in SLUGS.iter().enumerate() {
        let dependency = index.checked_sub(1).map_or("", |before| SLUGS[before]);
        let text = format!(
            "---\n# mine\ntitle: {slug}\nstatus: {}  # why\nowner: {{a: 1}}\nupdated: 2026-01-01\n\
             dependsOn: [{dependency}]\nblockedReason: null\n---\n\nstatus: text  \n\nno final newline",
            states[index]
        );
        world.write(&format!("@{slug}/assignment.md"), text.replace('\n', newline));
    }
    world.ok("rebuild");
    world
}

/// Checks that a request for changes added a field and a note, and takes those out again.
fn forget_sending_back(world: &World, file: &str, before: &str) {
    let text = world.read(file);
    let field = text.split_inclusive('\n').find(|line| line.starts_with("sentBack: ")).unwrap();
    let last_line = before.lines().last().unwrap();
    let (kept, note) = text.split_at(text.find(last_line).unwrap() + last_line.len());
    assert!(note.contains("Sent back from review."), "{note}");
    world.write(file, kept.replace(field, ""));
}

fn step(world: &World, states: &mut [&'static str; 3], index: usize, verb: &str) {
    let file = format!("@{}/assignment.md", SLUGS[index]);
    let before = world.read(&file);
    let reason = if verb == "block" { "--reason stuck" } else { "" };
    let done = world.cli(&format!("{verb} {} {reason}", SLUGS[index])).finish();
    let to = expected(states, index, verb);
    assert_eq!(
        done.code,
        Some(i32::from(to.is_none())),
        "{verb} {index} in {states:?}: {}",
        done.stderr
    );

    let mut after = before.clone();
    if verb == "start" && states[index] == "review" && to.is_some() {
        forget_sending_back(world, &file, &before);
    }
    if let Some(to) = to {
        let stamp =
            |text: &str| text.lines().find(|line| line.starts_with("updated")).unwrap().to_owned();
        after = after.replace(&format!("status: {} ", states[index]), &format!("status: {to} "));
        after = after.replace(&stamp(&before), &stamp(&world.read(&file)));
        let (old, new) = if verb == "block" { ("null", "stuck") } else { ("stuck", "null") };
        after = after.replace(old, new);
        states[index] = to;
    }
    assert_eq!(world.read(&file), after);
    world.ok("rebuild --check");
    assert_eq!(world.front("@/_status.md")["status"], rollup(states));
}

#[test]
fn every_command_from_every_state() {
    for dependency in ["completed", "review"] {
        for (state, verb) in STATES.into_iter().flat_map(|state| VERBS.map(|verb| (state, verb))) {
            let mut states = [dependency, state, "pending"];
            step(&world_in(&states, "\n"), &mut states, 1, verb);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn random_sequences_agree_with_the_model_and_change_no_other_byte(
        mut states in prop::array::uniform3(prop::sample::select(&STATES[..])),
        newline in prop::sample::select(&["\n", "\r\n"][..]),
        commands in prop::collection::vec((0..3_usize, prop::sample::select(&VERBS[..])), 10..40),
    ) {
        let world = world_in(&states, newline);
        for (index, verb) in commands {
            step(&world, &mut states, index, verb);
        }
        prop_assert_eq!(column(&world.json("list"), "status"), states);
    }
}
