//! `init`, `create-mission` and `create-assignment`.

use std::path::Path;

use serde_json::json;

use crate::support::{FIXTURES, World, assert_has, column, files_under};

/// A file's keys and headings, which are the format; the rest is prose.
fn outline(text: &str) -> Vec<String> {
    let mut parts = text.splitn(3, "---\n");
    let (front, body) = if text.starts_with("---") {
        (parts.nth(1).unwrap(), parts.next().unwrap())
    } else {
        ("", text)
    };
    let keys = front.lines().filter_map(|line| Some(line.split_once(':')?.0));
    keys.chain(body.lines().filter(|line| line.starts_with('#') || line.starts_with("| Slug")))
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_one_off_has_the_files_keys_and_headings_that_0_1_0_wrote() {
    let world = World::empty();
    let created = world.ok("create-assignment 'Fix footer typo' --one-off");
    let expected = "Created assignment \"Fix footer typo\" in mission \"fix-footer-typo\" at \
                    ~/.syntaur/missions/fix-footer-typo/assignments/fix-footer-typo/\n  Slug: fix-footer-typo\n";
    assert_eq!(created, expected);
    let outlines = |store: &Path| {
        let dir = store.join("missions/fix-footer-typo");
        let entry = |file: &Path| {
            (
                file.strip_prefix(&dir).unwrap().to_owned(),
                outline(&std::fs::read_to_string(file).unwrap()),
            )
        };
        files_under(&dir).iter().map(|file| entry(file)).collect::<Vec<_>>()
    };
    assert_eq!(
        outlines(&world.path(".syntaur")),
        outlines(&Path::new(FIXTURES).join("store-0.1.0"))
    );
}

#[test]
fn init_adds_only_what_is_missing() {
    let world = World::empty();
    world.ok("init");
    assert_eq!(column(&world.json("list-playbooks"), "slug").len(), 6);
    assert_eq!(world.front(".syntaur/playbooks/manifest.md")["total"], 6);
    world.replace(".syntaur/playbooks/test-before-done.md", "Never weaken", "Mine");
    let before = world.snapshot("");
    world.ok("init");
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn init_replaces_config_only_by_force() {
    let world = World::empty();
    world.write(".syntaur/config.md", "---\nbroken\n---\n");
    assert_has(&world.fails("init"), &["config.md:2"]);
    world.ok("init --force");
    assert_eq!(world.front(".syntaur/config.md")["version"], "1.0");
}

#[test]
fn every_flag_lands_in_its_field() {
    let world = World::new();
    let created = world
        .cli("create-mission Shop --slug store --workspace web --overview - --dir ../work")
        .stdin("Sell.")
        .ok();
    assert_eq!(created, "Created mission \"Shop\" at ~/work/store/\n  Slug: store\n");
    assert_eq!(world.front("work/store/mission.md")["workspace"], "web");
    assert_has(&world.read("work/store/mission.md"), &["## Overview\n\nSell.\n"]);

    let line = "create-assignment Docs --mission billing --slug 2027 --priority High --depends-on 'schema, later' \
                --objective 'Explain it.' --criterion '- Has examples' --criterion '-h is short'";
    assert_has(&world.cli(line).finish().stderr, &["warning", "`later` does not exist"]);
    let front = world.front("@2027/assignment.md");
    assert_eq!(
        [&front["slug"], &front["priority"], &front["dependsOn"]],
        [&json!("2027"), &json!("high"), &json!(["schema", "later"])]
    );
    let shown = world.json("show 2027");
    assert_eq!(shown["objective"], "Explain it.");
    assert_eq!(column(&shown["criteria"], "text"), ["Has examples", "-h is short"]);
}

#[test]
fn bad_input_is_refused_with_its_cause_and_changes_nothing() {
    let world = World::new();
    let before = world.snapshot("");
    for (line, cause) in [
        ("create-mission Billing", "already exists"),
        ("create-mission ' '", "title is empty"),
        ("create-mission '?!'", "--slug"),
        ("create-mission X --slug ../up", "not a valid slug"),
        ("create-assignment Schema --mission billing", "already exists"),
        ("create-assignment X", "--one-off"),
        ("create-assignment X --mission billing --one-off", "cannot be used with"),
        ("create-assignment X --mission ../missions/billing", "no mission"),
        (
            "create-assignment X --mission billing --priority urgent",
            "low, medium, high or critical",
        ),
        ("create-assignment X --mission billing --depends-on x", "x -> x"),
        ("create-assignment X --mission billing --depends-on ../y", "not a slug"),
        ("create-assignment X --one-off --criterion ' '", "criterion is empty"),
    ] {
        assert_has(&world.fails(line), &[cause]);
    }
    assert_eq!(world.snapshot(""), before);
}

#[test]
fn any_title_or_reason_round_trips() {
    let world = World::new();
    let texts = [
        "say \"hi\": it's #1 \\ $1 $&",
        "two\nlines\n---\n## Links",
        "日本語",
        "null",
        "a | b <i>",
        " {x} ",
        "\u{1b}[31mred",
    ];
    for (n, text) in texts.into_iter().enumerate() {
        world.cli(&format!("create-assignment --mission billing --slug t{n}")).arg(text).ok();
        world.cli(&format!("block t{n} --reason")).arg(text).ok();
        let (front, shown) =
            (world.front(&format!("@t{n}/assignment.md")), world.json(&format!("show t{n}")));
        assert_eq!(
            [&front["title"], &front["blockedReason"], &shown["title"], &shown["blockedReason"]],
            [text; 4]
        );
    }
    let index = world.read("@/_index-assignments.md");
    let rows: Vec<_> = index.lines().filter(|line| line.starts_with("| [")).collect();
    assert_eq!(rows.len(), texts.len() + 2);
    assert!(rows.iter().all(|row| row.replace("\\|", "").matches('|').count() == 8), "{index}");
    assert!(
        !["list", "status", "attention", "show t6"]
            .iter()
            .any(|line| world.ok(line).contains('\u{1b}'))
    );
    assert_has(&world.ok("create-mission 日本語"), &["Slug: ri-ben-yu"]);
}

#[test]
fn the_result_line_has_the_title_as_it_was_given() {
    let printed = World::new().ok("create-mission 'Fix <!-- marks -->'");
    assert!(printed.starts_with("Created mission \"Fix <!-- marks -->\""), "{printed}");
}
