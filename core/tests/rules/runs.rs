//! What a run leaves for the user: a branch to comment on, and work that it gave up on.

use std::path::Path;

use syntaur_core::model::layout::{ASSIGNMENT, MISSION};
use syntaur_core::model::mission::Mission;
use syntaur_core::model::records::comments;
use syntaur_core::ops::merge::Setback;
use syntaur_core::ops::review::{self, NewComment};
use syntaur_core::ops::runs;
use syntaur_core::store::runs::logs::Logs;
use syntaur_core::views::attention::{self, Action, Kind};
use syntaur_core::views::brief::{self, Brief};
use syntaur_core::views::diff::Diff;

use crate::home::{Home, assert_refused, ruling};

const BRANCH: &str = "syntaur-mission/billing";

fn with_branch() -> Home {
    let home = Home::new();
    home.git("app", &format!("config branch.{BRANCH}.syntaurParent main"));
    home.git("app", &format!("branch {BRANCH}"));
    commit_on_branch(&home, "tax.txt");
    home
}

fn commit_on_branch(home: &Home, file: &str) {
    home.git("app", &format!("switch -q {BRANCH}"));
    home.write(format!("app/{file}"), "rate = 20\n");
    for line in ["add -A", "commit -qm tax", "switch -q main"] {
        home.git("app", line);
    }
}

fn on_the_rate(text: &str) -> NewComment<'_> {
    NewComment { path: Path::new("tax.txt"), line: Some(1), seen: Some("rate = 20"), text }
}

#[test]
fn comments_on_the_branch_go_back_together_in_one_new_assignment() {
    let home = with_branch();
    let (user, mission) = (home.user(), home.dir("api").mission);
    let whole = mission.as_a_whole();
    for text in ["Make it 25", "Never mind", "Name the unit"] {
        review::comment(&user, &whole, &on_the_rate(text)).unwrap();
    }
    review::retract(&user, &whole, "tax.txt:1", "Never mind").unwrap();
    let made = runs::request_changes(&user, &mission, "Nearly there", None).unwrap();

    let told = Brief::of(&user, &made, None).unwrap().within(brief::MAX_BYTES);
    let both = "- tax.txt:1 (`rate = 20`): Make it 25\n- tax.txt:1 (`rate = 20`): Name the unit";
    assert!(told.contains(both) && told.contains("Nearly there"), "{told}");
    assert_eq!(home.work(&made.slug).workspace.parent_branch.as_deref(), Some(BRANCH));
    assert_eq!(comments::open(&std::fs::read_to_string(mission.file(MISSION)).unwrap()), []);
    assert_refused(runs::request_changes(&user, &mission, " ", None), "nothing to send back");
    let again = runs::request_changes(&user, &mission, "One more thing", None).unwrap();
    assert_eq!(again.slug, "address-the-review-round-2");
}

#[test]
fn the_next_review_counts_from_the_commit_that_was_seen() {
    let home = with_branch();
    let (user, mission) = (home.user(), home.dir("api").mission);
    let seen = home.git("app", &format!("rev-parse {BRANCH}"));
    commit_on_branch(&home, "unseen.txt");
    let files = |since_review| {
        let diff = Diff::of_mission(&user, &mission, since_review).unwrap();
        diff.files.into_iter().map(|file| file.path).collect::<Vec<_>>()
    };
    assert_eq!(files(true), ["tax.txt", "unseen.txt"]);
    runs::request_changes(&user, &mission, "More", Some(&seen)).unwrap();
    assert_eq!(files(true), ["unseen.txt"]);
    assert_eq!(files(false), ["tax.txt", "unseen.txt"]);
}

#[test]
fn a_comment_is_the_users_and_hits_only_the_line_that_was_seen() {
    let home = with_branch();
    let whole = home.dir("api").mission.as_a_whole();
    let outdated = NewComment { seen: Some("rate = 19"), ..on_the_rate("Why?") };
    assert_refused(review::comment(&home.user(), &whole, &outdated), "the line");
    let agent = home.holder("a", "api");
    assert_ne!(ruling(review::comment(&agent, &whole, &on_the_rate("Fine"))), "allowed");
    assert_ne!(ruling(runs::request_changes(&agent, &whole.mission, "More", None)), "allowed");
}

#[test]
fn the_assignment_that_mends_the_branch_has_the_failed_checks_output() {
    let home = with_branch();
    let setback = Setback::FailedCheck { into: "main".into(), output: "off by one".into() };
    let made = runs::request_mending(&home.user(), &home.dir("api").mission, &setback).unwrap();
    assert!(home.read(&made.slug, ASSIGNMENT).contains("off by one"));
}

#[test]
fn work_that_a_run_gave_up_on_says_why_until_someone_takes_it_up() {
    let home = Home::new();
    let (user, dir) = (home.user(), home.dir("api"));
    let needs = || {
        let items = attention::of_records(&user, &[Mission::load(&user, &dir.mission)]);
        let left = items.into_iter().filter(|item| item.kind == Kind::Abandoned);
        left.map(|item| (item.reason, item.action)).collect::<Vec<_>>()
    };
    Logs::of(&user.state, &dir).begin().unwrap();
    runs::give_up(&user, &dir, 3, "it could not be started\nat length").unwrap();
    let reason = "the run gave up after 3 attempts: it could not be started";
    assert_eq!(needs(), [(reason.to_owned(), Action::Log)]);

    // The note is made older, since what follows would fall within its second.
    home.replace("api", "\n### 20", "\n### 19");
    assert_eq!(needs(), []);
    home.holder("a", "api");
    home.end("a");
    assert!(matches!(needs()[..], [(_, Action::Grab { .. })]), "{:?}", needs());
}
