//! What an agent may do unasked, and what is the user's to decide.

use std::path::Path;

use syntaur_core::hosts::Host;
use syntaur_core::model::assignment::Workspace;
use syntaur_core::model::lifecycle::Verb::{
    self, Block, Complete, Fail, Reopen, Review, Start, Unblock,
};
use syntaur_core::model::records::logs::Handoff;
use syntaur_core::model::status::Status;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::ops::authority::{self, Authority, Destination, Effect, Privilege};
use syntaur_core::ops::claims::{self, GrabRequest, allowance};
use syntaur_core::ops::fields::{self, Edit};
use syntaur_core::ops::records::{self, Pick};
use syntaur_core::store::Store;
use syntaur_core::store::sessions::Actor;
use syntaur_core::store::sessions::journal::{self, Entry};

use crate::home::{Home, assert_refused, ruling};

#[track_caller]
fn assert_rulings(store: &Store, table: &[(Effect, &str)]) {
    for (effect, expected) in table {
        let found = ruling(authority::require(store, std::slice::from_ref(effect)));
        assert_eq!(found, *expected, "{effect:?}");
    }
}

fn into(folder: &Path) -> GrabRequest<'_> {
    GrabRequest { workspace: Some(folder), ..GrabRequest::default() }
}

#[test]
fn the_user_may_do_anything() {
    let home = Home::new();
    home.holder("a", "schema");
    let work = home.dir("schema");
    assert_rulings(
        &home.user(),
        &[
            (Effect::Move(work.clone(), Status::Completed), "allowed"),
            (Effect::Answer(work.clone()), "allowed"),
            (Effect::Release(Some(work)), "allowed"),
            (Effect::Privileged(Privilege::Trust), "allowed"),
        ],
    );
}

#[test]
fn an_agent_keeps_the_records_of_its_own_work_and_of_work_that_nobody_has_started() {
    let home = Home::new();
    let agent = home.worker("a", "schema");
    home.worker("b", "api");
    assert_rulings(
        &agent,
        &[
            (Effect::Read, "allowed"),
            (Effect::Create, "allowed"),
            (Effect::Record(home.dir("schema")), "allowed"),
            (Effect::Record(home.dir("docs")), "allowed"),
            (Effect::Record(home.dir("api")), "anothers-work"),
            (Effect::SharedNote(agent.mission_dir("billing")), "allowed"),
            (Effect::SharedNote(agent.mission_dir("other")), "other-mission"),
        ],
    );
}

#[test]
fn an_agent_leaves_alone_what_an_ended_session_had_begun() {
    let home = Home::new();
    let agent = home.worker("a", "schema");
    home.worker("b", "api");
    home.end("b");
    let plan = records::update_plan(&agent, &home.dir("api"), Some("Mine"), None);
    assert_eq!(ruling(plan), "anothers-work");
    assert_eq!(ruling(home.apply(&agent, Fail, "api")), "anothers-work");
}

#[test]
fn what_all_agents_share_is_the_users_under_a_boundary() {
    let home = Home::new();
    assert_rulings(
        &home.holder("a", "schema"),
        &[
            (fields::ARCHIVING, "administer"),
            (Effect::Force, "force"),
            (Effect::Answer(home.dir("schema")), "answer"),
            (Effect::Release(Some(home.dir("schema"))), "release"),
            (Effect::Widen(home.dir("schema"), vec![home.resolved("blog")]), "allow"),
            (Effect::UseMissions(home.resolved("blog")), "reach"),
            (Effect::UseMissions(home.resolved(".syntaur/missions")), "allowed"),
        ],
    );
}

#[test]
fn a_plain_assistant_is_asked_only_about_live_work_programs_and_hooks() {
    let home = Home::new();
    home.worker("b", "api");
    home.worker("gone", "docs");
    home.end("gone");
    assert_rulings(
        &home.agent_in("assistant", "blog"),
        &[
            (fields::ARCHIVING, "allowed"),
            (Effect::Force, "allowed"),
            (Effect::Answer(home.dir("docs")), "allowed"),
            (Effect::Release(Some(home.dir("docs"))), "allowed"),
            (Effect::Move(home.dir("docs"), Status::Completed), "allowed"),
            (Effect::Answer(home.dir("api")), "anothers-work"),
            (Effect::Record(home.dir("api")), "anothers-work"),
            (Effect::TakeOver(home.dir("api")), "anothers-work"),
            (Effect::Widen(home.dir("api"), vec![home.resolved("blog")]), "anothers-work"),
            (Effect::Privileged(Privilege::RunProgram), "run-program"),
            (Effect::Privileged(Privilege::RemoveHook), "uninstall"),
            (Effect::Privileged(Privilege::Dashboard), "dashboard"),
        ],
    );
}

#[test]
fn a_first_claim_may_be_anywhere() {
    let home = Home::new();
    let blog = home.path("blog");
    assert_eq!(ruling(home.grab(&home.agent("a"), "schema", into(&blog))), "allowed");
}

#[test]
fn further_claims_stay_in_the_workspace_or_in_a_new_worktree_of_its_repository() {
    let home = Home::new();
    let agent = home.worker("a", "schema");
    home.worker("b", "api");
    let claim = |destination| Effect::Claim(home.dir("docs"), destination);
    let folder = |name| claim(Destination::Folder(home.resolved(name)));
    assert_rulings(
        &agent,
        &[
            (folder("app/.syntaur/worktrees/schema"), "allowed"),
            (folder("app/.syntaur/worktrees/schema/src"), "allowed"),
            (claim(Destination::NewWorktree(home.resolved("app"))), "allowed"),
            (folder("app/.syntaur/worktrees/schema/.syntaur"), "move"),
            (folder("app/.syntaur/worktrees/api"), "move"),
            (folder("app"), "move"),
            (folder("blog"), "move"),
            (claim(Destination::NewWorktree(home.resolved("blog"))), "move"),
        ],
    );
}

#[test]
fn a_worktree_inside_the_workspace_is_not_part_of_it() {
    let home = Home::new();
    home.worker("b", "api");
    let (agent, nested) = (home.holder("a", "schema"), home.path("app/.syntaur/worktrees/api"));
    assert_eq!(ruling(home.grab(&agent, "docs", into(&nested))), "move");
}

#[test]
fn abandoned_work_can_be_taken_up_in_its_own_worktree_unless_it_was_allowed_more() {
    for (allowed, expected) in [(None, "allowed"), (Some("blog"), "allow")] {
        let home = Home::new();
        let agent = home.worker("a", "schema");
        home.worker("b", "api");
        let paths: Vec<_> = allowed.map(|name| home.path(name)).into_iter().collect();
        allowance::allow(&home.user(), &home.dir("api"), &paths).unwrap();
        home.end("b");
        assert_eq!(ruling(home.grab(&agent, "api", GrabRequest::default())), expected);
    }
}

#[test]
fn a_recorded_workspace_does_not_move_the_boundary_however_it_got_there() {
    let home = Home::new();
    let (agent, blog) = (home.holder("a", "schema"), home.path("blog").display().to_string());
    let workspace = Workspace { worktree_path: Some(blog), ..Workspace::default() };
    let edit = Edit { workspace, ..Edit::default() };
    assert_eq!(ruling(fields::edit(&agent, &home.dir("schema"), &edit)), "reach");
    fields::edit(&home.user(), &home.dir("schema"), &edit).unwrap();
    assert_eq!(ruling(home.grab(&agent, "schema", GrabRequest::default())), "move");
}

#[test]
fn handing_ones_own_claim_to_the_next_session_drops_the_boundary() {
    let home = Home::new();
    let agent = home.holder("a", "schema");
    let reserve = GrabRequest { unbound: true, worktree: true, ..GrabRequest::default() };
    assert_eq!(ruling(home.grab(&agent, "schema", reserve)), "release");
    assert_eq!(ruling(home.grab(&agent, "api", reserve)), "allowed");
}

#[test]
fn an_agent_moves_its_own_work_but_never_approves_it() {
    let table: [(&[Verb], &str); 7] = [
        (&[Complete], "allowed"),
        (&[Fail], "allowed"),
        (&[Block, Unblock, Complete], "allowed"),
        (&[Review, Start, Review], "allowed"),
        (&[Review, Complete], "own-review"),
        (&[Review, Start, Complete], "own-review"),
        (&[Fail, Reopen], "reopen"),
    ];
    for (verbs, expected) in table {
        let home = Home::new();
        let agent = home.holder("a", "schema");
        let mut rulings: Vec<_> =
            verbs.iter().map(|it| ruling(home.apply(&agent, *it, "schema"))).collect();
        assert_eq!(rulings.pop().unwrap(), expected, "{verbs:?}");
        assert!(rulings.iter().all(|earlier| earlier == "allowed"), "{verbs:?}");
    }
}

#[test]
fn work_that_the_user_sent_back_needs_their_approval_whoever_holds_it_next() {
    let home = Home::new();
    home.apply(&home.holder("a", "schema"), Review, "schema").unwrap();
    home.apply(&home.user(), Start, "schema").unwrap();
    home.end("a");
    assert_eq!(ruling(home.apply(&home.holder("b", "schema"), Complete, "schema")), "own-review");
}

#[test]
fn a_session_cannot_approve_work_that_it_once_held() {
    let home = Home::new();
    let agent = home.holder("a", "schema");
    home.apply(&agent, Review, "schema").unwrap();
    claims::release(&home.user(), &home.dir("schema")).unwrap();
    assert_eq!(ruling(home.apply(&agent, Complete, "schema")), "own-review");
    assert_eq!(ruling(home.apply(&home.agent("assistant"), Complete, "schema")), "allowed");
}

#[test]
fn review_required_needs_no_trust_and_cannot_be_turned_off() {
    for (users, projects) in [
        ("", "review: required"),
        ("review: required", "review: optional"),
        ("guards: {boundaries: off}", "review: required"),
        ("", "review: required\nmisspelt: true"),
    ] {
        let home = Home::new();
        home.write(".config/syntaur/hooks.yaml", users);
        home.write("app/.syntaur/hooks.yaml", projects);
        let agent = home.worker("a", "schema");
        assert_eq!(ruling(home.apply(&agent, Complete, "schema")), "review-required", "{projects}");
    }
}

#[test]
fn turning_the_boundary_off_turns_its_questions_off() {
    let home = Home::new();
    home.write(".config/syntaur/hooks.yaml", "guards: {boundaries: off}");
    assert_rulings(
        &home.holder("a", "schema"),
        &[(Effect::Force, "allowed"), (Effect::Privileged(Privilege::Trust), "trust")],
    );
}

#[test]
fn an_agent_that_ends_its_own_claim_stays_inside_it() {
    for verb in [Complete, Fail] {
        let home = Home::new();
        let (agent, blog) = (home.holder("a", "schema"), home.path("blog"));
        home.apply(&agent, verb, "schema").unwrap();
        assert_eq!(home.boundary("a", "blog"), [home.path("app")]);
        assert_eq!(ruling(home.grab(&agent, "api", into(&blog))), "move");
        assert_eq!(ruling(claims::release_remnant(&agent)), "release");
        home.session("a").stop_lingering().unwrap();
        assert!(home.boundary("a", "app").is_empty());
    }
}

#[test]
fn a_claim_that_the_user_ends_leaves_no_boundary() {
    let home = Home::new();
    let agent = home.holder("a", "schema");
    home.apply(&agent, Complete, "schema").unwrap();
    home.grab(&agent, "api", GrabRequest::default()).unwrap();
    home.apply(&home.user(), Fail, "api").unwrap();
    assert!(home.boundary("a", "app").is_empty());
}

#[test]
fn an_agent_with_no_session_id_is_taken_for_the_one_in_its_folder() {
    let home = Home::new();
    home.worker("a", "schema");
    home.worker("b", "api");
    let store = home.user_in("app/.syntaur/worktrees/schema");
    assert_rulings(
        &store.acting_as(Actor::agent(None, Some(Host::Cursor))),
        &[
            (Effect::Record(home.dir("schema")), "allowed"),
            (Effect::Record(home.dir("api")), "anothers-work"),
            (Effect::Force, "force"),
        ],
    );
}

#[test]
fn a_question_that_was_put_lets_that_one_call_through() {
    let call = |agent: Option<&str>| Entry {
        verdict: Some(Verdict::Pass),
        agent: agent.map(str::to_owned),
        ..Entry::new("PreToolUse")
    };
    for (next, expected) in [
        (Entry::new("Notification"), "allowed"),
        (call(Some("helper")), "allowed"),
        (call(None), "force"),
        (Entry::new(journal::PROMPT), "force"),
    ] {
        let home = Home::new();
        let agent = home.holder("a", "schema");
        let asked = vec![Authority::of(&agent).objection(&Effect::Force).unwrap().key()];
        for entry in [&Entry { verdict: Some(Verdict::Ask), asked, ..call(None) }, &next] {
            home.session("a").journal(entry).unwrap();
        }
        assert_rulings(&home.agent("a"), &[(fields::ARCHIVING, "administer")]);
        assert_rulings(&home.agent("a"), &[(Effect::Force, expected)]);
        assert_rulings(&home.agent("a"), &[(Effect::Force, "force")]);
    }
}

#[test]
fn nobody_signs_as_syntaur_and_no_agent_as_the_user() {
    let home = Home::new();
    let (agent, work) = (home.holder("a", "schema"), home.dir("schema"));
    let handoff = Handoff { to: "human", summary: "- Passed: all", ..Handoff::default() };
    for name in ["syntaur", " Syntaur", "dev", "Human", "the user"] {
        assert_refused(records::hand_off(&agent, &work, Some(name), &handoff), "cannot sign as");
        let request = GrabRequest { agent: Some(name), ..GrabRequest::default() };
        assert_refused(home.grab(&agent, "schema", request), "cannot sign as");
    }
    assert_refused(records::hand_off(&home.user(), &work, Some("syntaur"), &handoff), "Syntaur's");
    assert_refused(records::add_progress(&agent, &work, "Sent back from review. Do X"), "user's");
    records::hand_off(&agent, &work, Some("tester"), &handoff).unwrap();
}

#[test]
fn an_answer_that_an_agent_writes_down_says_so() {
    let home = Home::new();
    for (store, relayed_by) in [(home.agent("assistant"), Some("claude")), (home.user(), None)] {
        records::ask(&home.user(), &home.dir("api"), "Which?").unwrap();
        let open = Pick { key: None, seen: None };
        let answered = records::answer(&store, &home.dir("api"), open, "That").unwrap();
        assert_eq!(answered.relayed_by.as_deref(), relayed_by);
    }
}
