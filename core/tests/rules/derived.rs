//! A large mission's derived files are patched, and come out as if they were made anew.

use proptest::prelude::*;
use syntaur_core::model::layout::{ASSIGNMENT, PLAN};
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::model::records::logs::Decision;
use syntaur_core::model::templates::NewAssignment;
use syntaur_core::ops::editing::Target;
use syntaur_core::ops::fields::{self, Edit, ListEdit};
use syntaur_core::ops::lifecycle::{self, Transition};
use syntaur_core::ops::records::{self, Pick};
use syntaur_core::ops::remarks::Remark;
use syntaur_core::ops::{create, hand_edits};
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

const QUESTION: &str = "\n## Questions & Answers\n\n### Q: Which?\n**A:** pending\n";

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
    records::ask(&home.user(), &home.dir("w8"), "When?").unwrap();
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
    DependOn(&'static [&'static str]),
    /// Work of this name is created, which depends on the assignment.
    Create(&'static str),
    /// The user adds a line to the file in the dashboard's editor.
    Save(&'static str),
    /// An agent writes the file anew with these fields.
    Rewrite(&'static str),
}

const NARROW_STEPS: [Step; 22] = [
    Step::Rewrite("status: completed"),
    Step::Rewrite("dependsOn: [w1, style-guide]"),
    Step::Create("end-of-all"),
    Step::Create("gone"),
    Step::DependOn(&["w2", "w7"]),
    Step::DependOn(&[]),
    Step::Save(ASSIGNMENT),
    Step::Save(PLAN),
    Step::Append(ASSIGNMENT, QUESTION),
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
    Step::Move(Verb::Cancel),
    Step::Move(Verb::Reopen),
];

fn with_reason(verb: Verb) -> Transition<'static> {
    Transition { reason: Some("So"), ..Transition::of(verb) }
}

/// Returns whether the step was allowed.
fn take(home: &Home, store: &Store, slug: &str, step: Step) -> bool {
    let dir = home.dir(slug);
    let follow = |name| hand_edits::follow(store, &[resolve(&dir.file(name))]);
    match step {
        Step::Move(verb) => lifecycle::transition(store, &dir, &with_reason(verb)).map(drop),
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
        Step::DependOn(slugs) => {
            let replace = Some(slugs.iter().map(ToString::to_string).collect());
            let depends_on = ListEdit { replace, ..ListEdit::default() };
            fields::edit(store, &dir, &Edit { depends_on, ..Edit::default() }).map(drop)
        }
        Step::Create(title) => {
            let new = NewAssignment { title, depends_on: &[slug.into()], ..Default::default() };
            create::assignment(store, &dir.mission, &new).map(drop)
        }
        Step::Save(name) => {
            let file =
                if name == PLAN { Target::Record(dir, PLAN) } else { Target::Assignment(dir) };
            file.read()
                .and_then(|old| file.save(store, &(old.text + "More\n"), &old.version))
                .map(drop)
        }
        Step::Rewrite(fields) => {
            put(home, slug, fields);
            follow(ASSIGNMENT)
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
    // The graph does not keep this slug, so no edge can be placed beside one that leads to it.
    assert!(take(&home, &home.user(), "é x", Step::DependOn(&[])));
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
fn cancelling_in_a_large_mission_names_the_work_that_is_stranded() {
    let home = large_mission();
    let cancelled = lifecycle::transition(&home.user(), &home.dir("a"), &with_reason(Verb::Cancel));
    let remarks = cancelled.unwrap().remarks;
    let stranded = remarks.iter().map(|remark| match remark {
        Remark::Strands(dir) => &*dir.slug,
        other => panic!("{other:?}"),
    });
    assert_eq!(stranded.collect::<Vec<_>>(), ["a-b", "end", "zz"]);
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
        assert!(take(&home, &home.user(), "a-b", Step::Rewrite(fields)));
        assert_current(&home, Step::Rewrite(fields));
    }
}

#[test]
fn commands_may_come_between_an_agents_edit_and_its_hook() {
    let linked = [("a-b", Step::DependOn(&["w1"])), ("w1", Step::Move(Verb::Reopen))];
    for (fields, steps) in [
        ("status: in_progress", &[("w1", Step::Answer)][..]),
        ("status: pending", &[("w1", Step::Move(Verb::Cancel))]),
        ("status: completed", &linked),
    ] {
        let home = large_mission();
        assert!(take(&home, &home.user(), "é x", Step::DependOn(&[])));
        home.write(home.dir("w1").file(ASSIGNMENT), &format!("---\n{fields}\n---\n{QUESTION}"));
        for &(slug, step) in steps.iter().chain(&[("w1", Step::Append(ASSIGNMENT, ""))]) {
            assert!(take(&home, &home.user(), slug, step), "{step:?}");
        }
        assert_current(&home, steps[0].1);
    }
}

#[test]
fn a_list_of_dependencies_is_told_from_one_name_that_looks_like_it() {
    let home = large_mission();
    for fields in ["dependsOn: []", r#"dependsOn: ["w1, w2"]"#, "dependsOn: [w1, w2]"] {
        assert!(take(&home, &home.user(), "é x", Step::Rewrite(fields)));
        assert_current(&home, Step::Rewrite(fields));
    }
}

#[test]
fn an_index_with_other_line_endings_is_made_anew() {
    let home = large_mission();
    assert!(take(&home, &home.user(), "a", Step::Plan));
    let index = home.dir("a").mission.file("_index-plans.md");
    home.write(&index, &std::fs::read_to_string(&index).unwrap().replace('\n', "\r\n"));
    assert!(take(&home, &home.user(), "a", Step::RemovePlan));
    assert_current(&home, Step::RemovePlan);
}

fn any_step() -> impl Strategy<Value = Step> {
    let others =
        [Verb::Block, Verb::Unblock, Verb::Fail, Verb::Cancel, Verb::Start, Verb::Complete];
    let rewrites = ["status: cancelled", "status: qa | x", "status: end-of-day", "status: [broken"];
    let all = [&NARROW_STEPS[..], &others.map(Step::Move), &rewrites.map(Step::Rewrite)];
    proptest::sample::select(all.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(8))]

    #[test]
    fn any_steps_leave_what_a_rebuild_would(steps in proptest::collection::vec((0..WORK.len(), any_step()), 60)) {
        let home = large_mission();
        for (index, step) in steps {
            take(&home, &home.user(), WORK[index].0, step);
            assert_current(&home, step);
        }
    }
}
