//! The merge queue, as any face calls it.

use syntaur_core::Error;
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::model::status::Status;
use syntaur_core::ops::merge::{self, MergeRequest, Setback};

use crate::home::{Home, assert_refused, ruling};

/// Returns the commit that was handed in.
fn hand_in(home: &Home, slug: &str, file: &str) -> String {
    home.git("app", "config user.name Dev");
    home.git("app", "config user.email dev@example.com");
    let (agent, tree) = (home.worker(slug, slug), format!("app/.syntaur/worktrees/{slug}"));
    home.write(format!("{tree}/{file}"), slug);
    home.git(&tree, "add -A");
    home.git(&tree, "commit -qm work");
    home.apply(&agent, Verb::Review, slug).unwrap();
    home.git(&tree, "rev-parse HEAD")
}

#[test]
fn only_the_commit_that_was_seen_is_approved() {
    let home = Home::new();
    let seen = hand_in(&home, "api", "api.txt");
    home.git("app/.syntaur/worktrees/api", "commit -qm more --allow-empty");
    let request = MergeRequest { seen: Some(&seen), ..MergeRequest::default() };
    let outcome = merge::merge(&home.user(), &home.dir("api"), &request);
    assert!(matches!(outcome, Err(Error::Stale { .. })), "{outcome:?}");
    assert_eq!(home.work("api").status, Status::Review);
}

#[test]
fn a_merge_is_recorded_and_a_conflict_names_its_files() {
    let home = Home::new();
    let tip = hand_in(&home, "api", "same.txt");
    hand_in(&home, "docs", "same.txt");
    let merge = |slug| merge::merge(&home.user(), &home.dir(slug), &MergeRequest::default());
    merge("api").unwrap().unwrap();
    let record = home.work("api").merged.unwrap();
    assert_eq!((record.tip, record.commit), (tip, home.git("app", "rev-parse main")));
    let Err(Setback::Conflict { files, .. }) = merge("docs").unwrap() else { panic!("it merged") };
    assert_eq!(files, [std::path::Path::new("same.txt")]);
    assert_refused(merge("schema"), "its status is pending");
}

#[test]
fn a_branch_that_was_squashed_brings_only_its_later_commits() {
    let home = Home::new();
    let tree = "app/.syntaur/worktrees/api";
    let request = MergeRequest { squash: true, ..MergeRequest::default() };
    let squash = || merge::merge(&home.user(), &home.dir("api"), &request).unwrap().unwrap();
    hand_in(&home, "api", "first.txt");
    squash();
    home.git("app", "rm -q first.txt");
    home.git("app", "commit -qm remove");
    home.write(format!("{tree}/second.txt"), "");
    home.git(tree, "add -A");
    home.git(tree, "commit -qm more");
    squash();
    assert_eq!(home.git("app", "diff --name-only HEAD~ HEAD"), "second.txt");
}

#[test]
fn work_is_not_merged_into_a_stand_in_for_its_parent() {
    let home = Home::new();
    home.git("app", "switch -qc feature");
    hand_in(&home, "api", "api.txt");
    home.git("app", "branch -m feature renamed");
    let outcome = merge::merge(&home.user(), &home.dir("api"), &MergeRequest::default());
    assert_refused(outcome, "feature, is gone");
}

#[test]
fn work_is_not_merged_without_the_commits_that_its_worktree_left_behind() {
    let home = Home::new();
    hand_in(&home, "api", "api.txt");
    home.git("app/.syntaur/worktrees/api", "switch -qc other HEAD~");
    let outcome = merge::merge(&home.user(), &home.dir("api"), &MergeRequest::default());
    assert_refused(outcome, "lacks the commits of syntaur/");
}

#[test]
fn merging_is_the_users_decision() {
    let home = Home::new();
    hand_in(&home, "api", "api.txt");
    let outcome = merge::merge(&home.agent("api"), &home.dir("api"), &MergeRequest::default());
    assert_ne!(ruling(outcome), "allowed");
}
