//! Stores as 0.1.0 left them, and files as people save them.

use std::path::Path;

use crate::support::{FIXTURES, World, assert_has, column, files_under};

const CART_API: &str = ".syntaur/missions/rebuild-checkout/assignments/cart-api/assignment.md";
const CONFIG: &str = ".syntaur/config.md";

/// A store that 0.1.0 itself wrote.
pub fn sample() -> World {
    let world = World::empty();
    let source = Path::new(FIXTURES).join("store-0.1.0");
    for file in files_under(&source) {
        let text = std::fs::read_to_string(&file)
            .unwrap()
            .replace("/home/user", world.home.to_str().unwrap());
        world.write(&format!(".syntaur/{}", file.strip_prefix(&source).unwrap().display()), text);
    }
    world.database().execute_batch(&world.read(".syntaur/syntaur.sql")).unwrap();
    world
}

#[test]
fn the_sample_opens_whole_and_reading_changes_nothing() {
    let world = sample();
    let before = world.snapshot(".syntaur/missions");
    let slugs = column(&world.json("list"), "slug");
    assert_eq!(slugs.len(), 8);
    let shows = slugs.iter().map(|slug| format!("show {slug}"));
    for line in shows.chain(
        ["status", "attention", "sessions", "list-playbooks", "search cart"].map(String::from),
    ) {
        let done = world.cli(&line).finish();
        assert_eq!((done.code, &*done.stderr), (Some(0), ""), "{line}");
    }
    assert_eq!(column(&world.json("status"), "status"), ["failed", "pending", "active"]);
    assert_eq!(column(&world.json("sessions"), "agent"), ["claude", "codex", "claude", "claude"]);
    assert_eq!(world.snapshot(".syntaur/missions"), before);
}

#[test]
fn files_that_are_not_ours_are_left_alone() {
    let world = sample();
    let unmanaged = || {
        (
            world.snapshot(".syntaur/todos"),
            world.snapshot(".syntaur/servers"),
            world.read(".syntaur/workspaces.json"),
            world.read(CONFIG),
        )
    };
    let before = unmanaged();
    for line in [
        "init",
        "rebuild",
        "grab --next",
        "complete",
        "complete payment-form",
        "archive clean-up-logging",
    ] {
        world.ok(line);
    }
    assert_eq!(unmanaged(), before);
}

#[test]
fn an_assignment_reads_the_same_however_it_was_saved() {
    let world = sample();
    let (clean, expected) = (world.read(CART_API), world.json("show cart-api"));
    for variant in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("\n{}", clean.trim_end()),
        clean.replace('\n', "  \n"),
        clean.replace("status: in_progress", "# mine\nStatus: In Progress # since Monday"),
        clean.replace("priority: critical", "PRIORITY:\t'Critical'"),
        clean.replace("dependsOn:\n  - design-cart-schema", "depends_on: [design-cart-schema]"),
        clean.replace("  - api\n  - cart", "- \"api\"\n- cart # why"),
        clean.replace("blockedReason: null\n", ""),
        clean.replace(
            "blockedReason: null",
            "blockedReason: null\nthe orphaned tail\nstatus: of a reason\"",
        ),
        clean
            .replace("01:57:28Z", "02:57:28+01:00")
            .replace("\"2027-01-01T01:57:53Z\"", "2027-01-01 01:57:53"),
        clean
            .replace("Acceptance Criteria", "acceptance criteria:")
            .replace("- [x]", "* [X]")
            .replace("**A:** pending", "**a**: Pending"),
    ] {
        world.write(CART_API, &variant);
        assert_eq!(world.json("show cart-api"), expected, "{variant}");
    }
    world.write(CART_API, clean.replace("\"2027-01-01T01:57:28Z\"", "2026-12-24"));
    assert_eq!(world.json("show cart-api")["created"], "2026-12-24T00:00:00Z");
}

#[test]
fn one_bad_file_is_one_diagnostic_and_hides_nothing_else() {
    let world = sample();
    let clean = world.read(CART_API);
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [
        (
            clean.replace("priority: critical", "priority: [a").into_bytes(),
            ":6: `priority`: this value is not valid YAML",
        ),
        (
            clean.replace("assignee: claude", "<<<<<<< HEAD").into_bytes(),
            ":9: git's conflict markers",
        ),
        (
            clean.replace("assignee: claude", "status: review").into_bytes(),
            ":9: `status` is set twice",
        ),
        (
            clean.replacen("\"2027-01-01T01:57:28Z\"", "01/02/2027", 1).into_bytes(),
            ":7: `created` is `01/02/2027`",
        ),
        (clean.replace("\n---\n", "\n").into_bytes(), ":1: the frontmatter has no closing"),
        (Vec::new(), ":1: the file is empty"),
        (b"# Title".to_vec(), ":1: the file does not open with `---`"),
        (clean.replace('\n', "\r").into_bytes(), ":1: its lines end in CR alone"),
        (
            clean.replace("\npriority", "\n  priority").into_bytes(),
            ":6: `status`: the key `priority` is indented",
        ),
        (utf16, ":1: this is not UTF-8"),
    ] {
        world.write(CART_API, &bytes);
        let done = world.cli("list").finish();
        assert_eq!(
            (done.code, done.stdout.lines().count(), done.stderr.lines().count()),
            (Some(0), 8, 1),
            "{}",
            done.stderr
        );
        assert_has(&done.stderr, &[&format!("cart-api/assignment.md{cause}")]);
        assert_has(&world.fails("review cart-api"), &[cause]);
        assert_eq!(std::fs::read(world.path(CART_API)).unwrap(), bytes);
    }
    world.write(CART_API, clean);
    world.write(".syntaur/missions/rebuild-checkout/mission.md", "gone");
    assert_eq!(column(&world.json("list"), "slug").len(), 8);
}

#[test]
fn custom_statuses_are_kept_and_have_a_way_out() {
    let world = sample();
    world.write("shop/README.md", "");
    world.replace(CART_API, "in_progress", "qa");
    assert_has(&world.cli("list").finish().stderr, &["assignment.md:5: `status` is `qa`"]);
    let statuses = "statuses:\n  definitions:\n    - id: qa\n      label: QA: last look\n      color: #ff0000\n  order:\n    - qa\n";
    world.replace(CONFIG, "sync:", &format!("{statuses}sync:"));
    assert_eq!(world.cli("list").finish().stderr, "");
    assert_eq!(column(&world.json("list --status qa"), "slug"), ["cart-api"]);
    assert_eq!(world.json("status --mission rebuild-checkout")[0]["progress"]["qa"], 1);
    assert_has(
        &world.fails("review cart-api"),
        &["its status is qa", "no transition out of", "--force"],
    );
    assert_eq!(world.json("review cart-api --force")["to"], "review");

    world.replace(CART_API, "status: review", "status: qa");
    world.replace(
        CONFIG,
        "sync:",
        "  transitions:\n    - from: qa\n      command: complete\n      to: completed\nsync:",
    );
    assert_eq!(world.json("complete cart-api")["to"], "completed");
}

#[test]
fn the_missions_folder_can_move() {
    let world = sample();
    std::fs::rename(world.path(".syntaur/missions"), world.path("work")).unwrap();
    world.write(CONFIG, "\u{feff}---\r\nDefaultMissionDir: '~/work' # moved\r\n---\r\n");
    assert_eq!(column(&world.json("list"), "slug").len(), 8);
    world.write(CONFIG, "---\ndefaultMissionDir: work\n---\n");
    assert_has(
        &world.cli("list").finish().stderr,
        &["config.md:2: `defaultMissionDir` is not an absolute path"],
    );
}

#[test]
fn a_store_that_moved_to_projects_says_so() {
    let world = World::empty();
    world.write(".syntaur/projects/shop/project.md", "---\nslug: shop\n---\n");
    for line in ["list", "create-mission New", "setup --yes"] {
        assert_has(&world.fails(line), &["later TypeScript release", "~/.syntaur/projects"]);
    }
    assert_eq!(world.snapshot("").len(), 1);
}

#[test]
fn a_missing_missions_folder_and_an_empty_config_say_what_to_do() {
    let world = World::new();
    assert_eq!(world.front(CONFIG)["defaultMissionDir"], "~/.syntaur/missions");
    world.write(CONFIG, "---\ndefaultMissionDir: ~/unmounted\n---\n");
    assert_has(&world.cli("list").finish().stderr, &["~/unmounted does not exist", "config.md"]);
    world.write(CONFIG, "");
    world.paste(&world.fails("list"), "syntaur init --force", "app");
    assert_eq!(column(&world.json("list"), "slug"), ["api", "schema"]);
}
