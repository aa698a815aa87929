//! A large mission's derived files are patched, and come out as if they were made anew.

use proptest::prelude::*;
use syntaur_core::model::layout::{ASSIGNMENT, PLAN};
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::model::records::logs::Decision;
use syntaur_core::ops::records::{self, Pick};
use syntaur_core::ops::{hand_edits, lifecycle};
use syntaur_core::store::Store;
use syntaur_core::store::derived::{Mode, rebuild};
use syntaur_core::sys::paths::resolve;

use crate::home::Home;

/// Each slug is given with its dependencies. Some sort or are drawn in ways of their own.
const WORK: [(&str, &str); 6] = [
    ("a", ""),
    ("a-b", "a"),
    ("end", "a, gone"),
    ("é x", "a-b, end"),
    ("w5-x", "é x"),
    ("zz", "a, w5-x"),
];

fn put(home: &Home, slug: &str, fields: &str) {
    home.write(home.dir(slug).file(ASSIGNMENT), &format!("---\n{fields}\n---\n# Work | `a`\n"));
}

fn large_mission() -> Home {
    let home = Home::new();
    for number in 0..130 {
        put(&home, &format!("w{number}"), "status: pending");
    }
    for (slug, dependencies) in WORK {
        put(&home, slug, &format!("dependsOn: [{dependencies}]"));
    }
    put(&home, "w7", "status: cancelled");
    rebuild(&home.user(), None, Mode::Write).unwrap();
    home
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Move(Verb),
    Assign,
    Ask,
    Answer,
    Decide,
    Plan,
    /// An agent adds this text to the file.
    Append(&'static str, &'static str),
    RemovePlan,
}

const NARROW_STEPS: [Step; 12] = [
    Step::Append(ASSIGNMENT, "\n## Questions & Answers\n\n### Q: Which?\n**A:** pending\n"),
    Step::Answer,
    Step::Assign,
    Step::Move(Verb::Start),
    Step::Ask,
    Step::Decide,
    Step::Plan,
    Step::Append(PLAN, "More\n"),
    Step::RemovePlan,
    Step::Move(Verb::Review),
    Step::Move(Verb::Complete),
    Step::Move(Verb::Reopen),
];

/// Returns whether the step was allowed.
fn take(home: &Home, store: &Store, slug: &str, step: Step) -> bool {
    let dir = home.dir(slug);
    let follow = |name| hand_edits::follow(store, &[resolve(&dir.file(name))]);
    match step {
        Step::Move(verb) => home.apply(store, verb, slug).map(drop),
        Step::Assign => lifecycle::assign(store, &dir, "a|gent", true),
        Step::Ask => records::ask(store, &dir, "Why?").map(drop),
        Step::Answer => {
            records::answer(store, &dir, Pick { key: None, seen: None }, "So").map(drop)
        }
        Step::Decide => {
            let decision =
                Decision { title: "T", status: "accepted", decision: "D", ..Decision::default() };
            records::decide(store, &dir, &decision).map(drop)
        }
        Step::Plan => records::update_plan(store, &dir, Some("Steps"), None),
        Step::Append(name, text) => {
            let old = std::fs::read_to_string(dir.file(name)).unwrap_or_default();
            home.write(dir.file(name), &(old + text));
            follow(name)
        }
        Step::RemovePlan => {
            let _ = std::fs::remove_file(dir.file(PLAN));
            follow(PLAN)
        }
    }
    .is_ok()
}

#[track_caller]
fn assert_current(home: &Home, after: Step) {
    let stale = rebuild(&home.user(), None, Mode::Check).unwrap();
    assert!(stale.is_empty(), "after {after:?}: {stale:?}");
}

#[test]
fn a_change_to_one_assignment_does_not_read_the_rest_of_a_large_mission() {
    let home = large_mission();
    for step in NARROW_STEPS {
        let store = home.user();
        put(&home, "w9", "status: [broken");
        assert!(take(&home, &store, "a", step), "{step:?}");
        assert_eq!(store.take_warnings().len(), 0, "{step:?}");
        put(&home, "w9", "status: pending");
        assert_current(&home, step);
    }
}

#[test]
fn a_change_of_state_in_a_small_mission_also_takes_in_edits_made_by_hand() {
    let home = Home::new();
    home.replace("docs", "status: pending", "status: failed");
    home.apply(&home.user(), Verb::Start, "api").unwrap();
    assert_current(&home, Step::Move(Verb::Start));
}

#[test]
fn the_next_change_makes_up_for_one_that_the_derived_files_missed() {
    let home = large_mission();
    let index = home.dir("a").mission.file("_index-decisions.md");
    let old = std::fs::read_to_string(&index).unwrap();
    std::fs::remove_file(&index).unwrap();
    home.write(index.join("in the way"), "");
    assert!(take(&home, &home.user(), "a", Step::Decide));
    std::fs::remove_dir_all(&index).unwrap();
    home.write(&index, &old);
    assert!(take(&home, &home.user(), "zz", Step::Assign));
    assert_current(&home, Step::Assign);
}

#[test]
fn an_agents_edit_of_the_frontmatter_reaches_every_derived_file() {
    let home = large_mission();
    for fields in ["dependsOn: []", "status: completed", "status: [broken", "title: New"] {
        put(&home, "a-b", fields);
        let step = Step::Append(ASSIGNMENT, "");
        assert!(take(&home, &home.user(), "a-b", step));
        assert_current(&home, step);
    }
}

fn any_step() -> impl Strategy<Value = Step> {
    let others =
        [Verb::Block, Verb::Unblock, Verb::Fail, Verb::Cancel, Verb::Start, Verb::Complete];
    proptest::sample::select([&NARROW_STEPS[..], &others.map(Step::Move)].concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(6))]

    #[test]
    fn any_steps_leave_what_a_rebuild_would(steps in proptest::collection::vec((0..WORK.len(), any_step()), 60)) {
        let home = large_mission();
        for (index, step) in steps {
            take(&home, &home.user(), WORK[index].0, step);
            assert_current(&home, step);
        }
    }
}
