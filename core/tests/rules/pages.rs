//! What a page relies on: that an action hits only what was shown, and that what is shown is so.

use std::path::Path;

use syntaur_core::model::layout::ASSIGNMENT;
use syntaur_core::model::lifecycle::Verb::{Complete, Fail, Review, Start};
use syntaur_core::model::mission::Mission;
use syntaur_core::model::records::logs::Handoff;
use syntaur_core::model::records::{comments, criteria};
use syntaur_core::model::status::Status;
use syntaur_core::model::templates::NewAssignment;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::ops::lifecycle::{self, Transition};
use syntaur_core::ops::shown::Shown;
use syntaur_core::ops::{claims, fields, records, review};
use syntaur_core::store::sessions::Liveness;
use syntaur_core::store::sessions::journal::Entry;
use syntaur_core::views::diff::{Diff, FilePatch, Fold};
use syntaur_core::views::evidence::Evidence;
use syntaur_core::views::search::names::Query;
use syntaur_core::views::sessions::{self, Filter};

use crate::home::{Home, assert_refused, ruling};

const WORKTREE: &str = "app/.syntaur/worktrees/schema";

fn commit(home: &Home) -> String {
    home.git(WORKTREE, "add -A");
    home.git(WORKTREE, "commit -qm work");
    home.git(WORKTREE, "rev-parse HEAD")
}

#[test]
fn an_agent_that_the_user_did_not_see_keeps_its_claim() {
    let home = Home::new();
    home.holder("a", "schema");
    let (user, dir, nobody) = (home.user(), home.dir("schema"), Some(Shown::default()));
    let failure = Transition { shown: nobody, ..Transition::of(Fail) };
    assert_refused(lifecycle::transition(&user, &dir, &failure), "the agent on it changed");
    assert_refused(claims::release_as_shown(&user, &dir, nobody), "the agent on it changed");
    let taken = claims::take_over(&user, &dir, &home.path("app"), true, nobody);
    assert_refused(taken, "the agent on it changed");
    assert_refused(lifecycle::put_back(&user, &dir), "held by");
    assert_eq!(home.held_by("schema").as_deref(), Some("a"));

    let shown = Some(Shown { session: Some("a"), ..Shown::default() });
    lifecycle::transition(&user, &dir, &Transition { shown, ..failure }).unwrap();
    assert_eq!(home.work("schema").status, Status::Failed);
}

#[test]
fn an_approval_is_of_the_commit_and_the_hand_in_that_were_shown() {
    let home = Home::new();
    let agent = home.worker("a", "schema");
    let first = home.git(WORKTREE, "rev-parse HEAD");
    home.apply(&agent, Review, "schema").unwrap();
    home.write(format!("{WORKTREE}/late.txt"), "unseen\n");
    let second = commit(&home);
    let approve = |commit, updated| {
        let shown = Some(Shown { session: Some("a"), updated, commit: Some(commit) });
        let approval = Transition { shown, ..Transition::of(Complete) };
        lifecycle::transition(&home.user(), &home.dir("schema"), &approval)
    };
    assert_refused(approve(&first, None), "the branch changed");
    assert_refused(approve(&second, "2020-01-01T00:00:00Z".parse().ok()), "the assignment changed");
    assert_eq!(approve(&second, home.work("schema").updated).unwrap().to, Status::Completed);
}

#[test]
fn a_start_can_be_taken_back_and_archived_work_does_not_start() {
    let home = Home::new();
    let (user, dir) = (home.user(), home.dir("schema"));
    let by_name = Transition { agent: Some("dev"), ..Transition::of(Start) };
    lifecycle::transition(&user, &dir, &by_name).unwrap();
    home.holder("a", "api");
    assert_ne!(ruling(lifecycle::put_back(&home.agent("a"), &dir)), "allowed");
    lifecycle::put_back(&user, &dir).unwrap();
    let work = home.work("schema");
    assert_eq!((work.status, work.assignee), (Status::Pending, None));

    fields::set_archived(&user, &dir.mission, true, None).unwrap();
    assert_refused(home.apply(&user, Start, "schema"), "its mission is archived");
}

#[test]
fn taking_over_makes_a_removed_worktree_again() {
    let home = Home::new();
    home.worker("a", "schema");
    home.write(format!("{WORKTREE}/kept.txt"), "committed\n");
    commit(&home);
    home.end("a");
    home.git("app", "worktree remove --force .syntaur/worktrees/schema");
    let folder = home.path(WORKTREE);
    let taken = claims::take_over(&home.user_in("blog"), &home.dir("schema"), &folder, false, None);
    assert_eq!(taken.unwrap().claim.workspace, folder);
    assert!(folder.join("kept.txt").exists());
}

#[test]
fn a_comment_is_retracted_by_its_place_and_text() {
    let home = Home::new();
    home.holder("a", "schema");
    let (user, dir) = (home.user(), home.dir("schema"));
    for text in ["One", "Two"] {
        let path = Path::new("src/main.txt");
        let new = review::NewComment { path, line: Some(1), seen: None, text };
        review::comment(&user, &dir, &new).unwrap();
    }
    review::retract(&user, &dir, "src/main.txt:1", "One").unwrap();
    assert_refused(review::retract(&user, &dir, "src/main.txt:1", "One"), "changed");
    let left = comments::open(&home.read("schema", ASSIGNMENT));
    assert_eq!(left.iter().map(|it| &it.text).collect::<Vec<_>>(), ["Two"]);
}

#[test]
fn each_file_gets_its_own_patch_or_a_reason_to_fold_it() {
    let home = Home::new();
    home.worker("a", "schema");
    let before = Diff::of(&home.user(), &home.dir("schema"), false).unwrap().version().unwrap();
    home.git(WORKTREE, "mv src/main.txt src/moved.txt");
    for (name, text) in [
        (".gitattributes", "api.rs linguist-generated\n"),
        ("Cargo.lock", "version = 4\n"),
        ("a \"b\" é*.txt", "diff --git a/x b/x\n"),
        ("api.rs", "made\n"),
        ("empty", ""),
        ("long", &"line\n".repeat(1001)),
        ("picture", "\0"),
        ("wide", &"x".repeat(300 << 10)),
    ] {
        home.write(format!("{WORKTREE}/{name}"), text);
    }
    let diff = Diff::of(&home.user(), &home.dir("schema"), false).unwrap();
    let added = |line: &str| FilePatch::Shown(format!("@@ -0,0 +1 @@\n+{line}\n"));
    let expected = [
        added("api.rs linguist-generated"),
        FilePatch::Folded(Fold::Generated),
        added("diff --git a/x b/x"),
        FilePatch::Folded(Fold::Generated),
        FilePatch::Shown(String::new()),
        FilePatch::Folded(Fold::Large),
        FilePatch::Folded(Fold::Binary),
        FilePatch::Folded(Fold::Renamed),
        FilePatch::Folded(Fold::Large),
    ];
    assert_eq!(diff.patches().unwrap(), expected);
    assert_eq!(FilePatch::Shown(diff.patch_of(&diff.files[3], false).unwrap()), added("made"));
    assert_ne!(diff.version().unwrap(), before);
}

#[test]
fn a_review_is_judged_by_the_new_handoff_and_never_by_the_users_own_reason() {
    let home = Home::new();
    let (agent, dir) = (home.holder("a", "schema"), home.dir("schema"));
    let account = || Evidence::of(&dir).unwrap().account.map(|it| it.summary);
    home.apply(&agent, Review, "schema").unwrap();
    let returning = Transition { reason: Some("Add an index"), ..Transition::of(Start) };
    lifecycle::transition(&home.user(), &dir, &returning).unwrap();
    assert_eq!(account(), None);
    let handoff = Handoff { to: "reviewer", summary: "Indexed.", ..Handoff::default() };
    records::hand_off(&agent, &dir, None, &handoff).unwrap();
    home.apply(&agent, Review, "schema").unwrap();
    assert_eq!(account().as_deref(), Some("Indexed."));
}

#[test]
fn a_session_is_listed_once_with_its_last_call_and_its_denials() {
    let home = Home::new();
    let agent = home.holder("a", "schema");
    home.agent_in("idle", "blog");
    let call = |event, tool: &str| Entry { tool: Some(tool.to_owned()), ..Entry::new(event) };
    let denial = Entry {
        verdict: Some(Verdict::Deny),
        programs: vec!["mkdir".into(), "cp".into()],
        paths: vec!["/app/build".into(), "/blog/README.md".into()],
        refused: vec!["/blog/README.md".into()],
        ..call("PreToolUse", "Bash")
    };
    for entry in [denial, call("PostToolUse", "Read")] {
        home.session("a").journal(&entry).unwrap();
    }
    home.apply(&agent, Complete, "schema").unwrap();
    home.end("idle");

    let filter = Filter { with_unclaimed: true, ..Filter::default() };
    let all = sessions::list(&home.user(), &filter).unwrap();
    let states: Vec<_> = all.iter().map(|it| (&*it.summary.status, it.liveness)).collect();
    assert_eq!(states, [("completed", Liveness::Live), ("unclaimed", Liveness::Ended)]);
    let summary = &all[0].summary;
    assert_eq!((summary.ended, &*summary.last_call.as_ref().unwrap().tool), (None, "Read"));
    assert_eq!(summary.denials[0].paths, ["/blog/README.md"]);
}

#[test]
fn an_exact_title_or_name_comes_first() {
    let home = Home::new();
    for title in ["Fix api 10", "Fix api 1", "Fix billing"] {
        home.add(&NewAssignment { title, ..NewAssignment::default() });
    }
    let missions = Mission::load_matching(&home.user(), None).unwrap();
    for (text, slug) in [
        ("Fix api 1", Some("fix-api-1")),
        (" API ", Some("api")),
        ("billing/fix-api-1", Some("fix-api-1")),
        ("10 fix", Some("fix-api-10")),
        ("billing", None),
    ] {
        let [(_, (_, work))] = Query::new(text).best(missions.iter(), 1)[..] else {
            panic!("{text}")
        };
        assert_eq!(work.map(|work| &*work.dir.slug), slug, "{text}");
    }
}

#[test]
fn pasted_criteria_get_one_box_and_unknown_dependencies_are_found() {
    let home = Home::new();
    let pasted = ["- [ ] One", "* Two", "-v works"].map(String::from);
    let depends_on = ["api", "nothing"].map(String::from);
    let new = NewAssignment { title: "new", criteria: &pasted, ..NewAssignment::default() };
    let dir = home.add(&NewAssignment { depends_on: &depends_on, ..new });
    let texts = criteria::list(&home.read("new", ASSIGNMENT)).into_iter().map(|it| it.text);
    assert_eq!(texts.collect::<Vec<_>>(), ["One", "Two", "-v works"]);
    let mission = Mission::load(&home.user(), &dir.mission);
    assert_eq!(mission.unknown_dependencies().map(|it| it.1).collect::<Vec<_>>(), ["nothing"]);
}
