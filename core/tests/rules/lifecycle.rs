//! Moving work from state to state.

use syntaur_core::Error;
use syntaur_core::model::layout::ASSIGNMENT;
use syntaur_core::model::lifecycle::Verb::{
    Block, Cancel, Complete, Fail, Reopen, Review, Start, Unblock,
};
use syntaur_core::model::lifecycle::{CustomTransition, moves_from};
use syntaur_core::model::mission::Mission;
use syntaur_core::model::records::progress;
use syntaur_core::model::status::Status;
use syntaur_core::model::templates::NewAssignment;
use syntaur_core::ops::claims::{self, GrabRequest};
use syntaur_core::ops::create;
use syntaur_core::ops::fields::{self, Edit, ListEdit};
use syntaur_core::ops::lifecycle::{self, Transition};
use syntaur_core::ops::remarks::Remark;

use crate::home::{Home, assert_refused};

fn depend(home: &Home, slug: &str, on: &str) -> syntaur_core::Result<()> {
    let depends_on = ListEdit { add: vec![on.to_owned()], ..ListEdit::default() };
    fields::edit(&home.user(), &home.dir(slug), &Edit { depends_on, ..Edit::default() }).map(drop)
}

fn notes(home: &Home, slug: &str) -> Vec<String> {
    progress::list(&home.read(slug, ASSIGNMENT)).into_iter().map(|note| note.text).collect()
}

fn started_with_a_criterion() -> Home {
    let home = Home::new();
    let criteria = &["It adds".to_owned()];
    home.add(&NewAssignment { title: "tax", criteria, ..NewAssignment::default() });
    home.apply(&home.user(), Start, "tax").unwrap();
    home
}

#[test]
fn each_state_has_its_ways_out() {
    for (status, expected) in [
        ("pending", "start:in_progress block:blocked cancel:cancelled"),
        (
            "in_progress",
            "review:review complete:completed block:blocked fail:failed cancel:cancelled",
        ),
        ("blocked", "unblock:in_progress cancel:cancelled"),
        ("review", "start:in_progress complete:completed fail:failed cancel:cancelled"),
        ("completed", "reopen:in_progress"),
        ("failed", "cancel:cancelled reopen:in_progress"),
        ("cancelled", "reopen:in_progress"),
        ("unheard-of", "cancel:cancelled"),
    ] {
        let moves = moves_from(&Status::parse(status), &[], false);
        let moves: Vec<_> =
            moves.iter().map(|it| format!("{}:{}", it.verb.name(), it.to)).collect();
        assert_eq!(moves.join(" "), expected);
    }
}

#[test]
fn a_custom_state_has_the_ways_out_that_config_gives_it() {
    let rule = CustomTransition {
        from: Status::parse("QA"),
        command: "review".into(),
        to: Status::Review,
    };
    let moves = moves_from(&Status::parse("qa"), &[rule], false);
    assert_eq!(
        moves.iter().map(|it| (it.verb, &it.to)).collect::<Vec<_>>(),
        [(Review, &Status::Review), (Cancel, &Status::Cancelled)]
    );
}

#[test]
fn a_status_reads_in_any_spelling() {
    for text in ["in_progress", "In Progress", "in-progress", "IN_PROGRESS"] {
        assert_eq!(Status::parse(text), Status::InProgress);
    }
}

#[test]
fn a_refused_move_says_which_moves_there_are() {
    let home = Home::new();
    let Err(Error::WrongState { ways_out, .. }) = home.apply(&home.user(), Complete, "api") else {
        panic!("it is pending");
    };
    assert_eq!(ways_out, ["start", "block", "cancel"]);
}

#[test]
fn work_waits_until_its_dependencies_are_completed() {
    let home = Home::new();
    depend(&home, "api", "schema").unwrap();
    for verb in [Start, Review, Fail, Reopen] {
        home.apply(&home.user(), verb, "schema").unwrap();
        assert_refused(home.apply(&home.user(), Start, "api"), "depends on `schema`");
    }
    home.apply(&home.user(), Complete, "schema").unwrap();
    home.apply(&home.user(), Start, "api").unwrap();
}

#[test]
fn unblocked_work_goes_back_to_waiting_if_it_has_to() {
    let home = Home::new();
    depend(&home, "api", "schema").unwrap();
    home.apply(&home.user(), Block, "api").unwrap();
    let moved = home.apply(&home.user(), Unblock, "api").unwrap();
    assert_eq!((moved.to, moved.remarks), (Status::Pending, vec![Remark::WaitsForDependencies]));
}

#[test]
fn blocking_needs_a_reason_which_unblocking_clears() {
    let home = Home::new();
    let blank = Transition { reason: Some(" "), ..Transition::of(Block) };
    assert_refused(lifecycle::transition(&home.user(), &home.dir("api"), &blank), "needs a reason");
    home.apply(&home.user(), Block, "api").unwrap();
    assert_eq!(home.work("api").blocked_reason.unwrap(), "stuck");
    home.apply(&home.user(), Unblock, "api").unwrap();
    assert!(!home.read("api", ASSIGNMENT).contains("stuck"));
}

#[test]
fn unticked_criteria_stop_completion() {
    let home = started_with_a_criterion();
    let Err(Error::Unticked { criteria, .. }) = home.apply(&home.user(), Complete, "tax") else {
        panic!("one is unticked");
    };
    assert_eq!(criteria, [(1, "It adds".to_owned())]);
}

#[test]
fn an_approval_passes_over_unticked_criteria_and_says_so() {
    let home = started_with_a_criterion();
    home.apply(&home.user(), Review, "tax").unwrap();
    let remarks = home.apply(&home.user(), Complete, "tax").unwrap().remarks;
    assert_eq!(remarks, [Remark::ApprovedWith("1 of 1 criteria unticked".into())]);
}

#[test]
fn what_force_overrides_is_noted() {
    let home = started_with_a_criterion();
    let forced = Transition { force: true, ..Transition::of(Complete) };
    lifecycle::transition(&home.user(), &home.dir("tax"), &forced).unwrap();
    assert_eq!(notes(&home, "tax"), ["Completed with --force. Unticked: 1. It adds"]);
}

#[test]
fn doubt_about_the_criteria_stops_completion() {
    for (mistake, cause) in [
        ("```sql\nSELECT 1;", "never closed"),
        ("~~~\nSELECT 1;", "never closed"),
        ("<!-- to do", "never closed"),
        ("<<<<<<< HEAD\nOurs\n=======\nTheirs\n>>>>>>> other", "conflict markers"),
    ] {
        let home = started_with_a_criterion();
        home.replace("tax", "## Acceptance", &format!("{mistake}\n\n## Acceptance"));
        assert_refused(home.apply(&home.user(), Complete, "tax"), cause);
    }
}

#[test]
fn only_the_users_reason_counts_as_sending_work_back() {
    let home = Home::new();
    let agent = home.holder("a", "schema");
    let with_reason = Transition { reason: Some("One more"), ..Transition::of(Start) };
    for store in [&home.user(), &agent] {
        home.apply(&agent, Review, "schema").unwrap();
        lifecycle::transition(store, &home.dir("schema"), &with_reason).unwrap();
    }
    let expected =
        ["Moved from review to in_progress.\nOne more", "Sent back from review.\nOne more"];
    assert_eq!(notes(&home, "schema"), expected);
    assert_eq!(home.held_by("schema").unwrap(), "a");
}

#[test]
fn reopened_work_has_no_holder() {
    for verb in [Complete, Fail] {
        let home = Home::new();
        home.holder("a", "schema");
        home.apply(&home.user(), verb, "schema").unwrap();
        home.apply(&home.user(), Reopen, "schema").unwrap();
        assert_eq!(home.held_by("schema"), None);
        home.holder("b", "schema");
    }
}

#[test]
fn running_work_is_reassigned_only_by_force() {
    let home = Home::new();
    home.holder("a", "schema");
    let assign = |force| lifecycle::assign(&home.user(), &home.dir("schema"), "codex", force);
    assert_refused(assign(false), "held by claude (session a)");
    assign(true).unwrap();
    assert!(notes(&home, "schema")[0].starts_with("Reassigned from claude"));
    assert!(home.boundary("a", "app").is_empty());
}

#[test]
fn work_that_is_started_by_name_is_held_even_after_an_earlier_claim() {
    let home = Home::new();
    home.apply(&home.holder("a", "schema"), Review, "schema").unwrap();
    claims::release(&home.user(), &home.dir("schema")).unwrap();
    let by_name = Transition { agent: Some("bob"), ..Transition::of(Start) };
    lifecycle::transition(&home.user(), &home.dir("schema"), &by_name).unwrap();
    assert_refused(home.grab(&home.user(), "schema", GrabRequest::default()), "held by bob");
}

#[test]
fn a_cycle_is_refused_and_printed() {
    let home = Home::new();
    for (slug, on) in [("api", "schema"), ("docs", "api"), ("docs", "later")] {
        depend(&home, slug, on).unwrap();
    }
    assert_refused(depend(&home, "schema", "docs"), "schema -> docs -> api -> schema");
    let later =
        NewAssignment { title: "later", depends_on: &["docs".into()], ..NewAssignment::default() };
    let created = create::assignment(&home.user(), &home.dir("docs").mission, &later);
    assert_refused(created, "later -> docs -> later");
}

#[test]
fn a_cycle_that_was_made_by_hand_is_found_and_can_be_taken_apart() {
    let home = Home::new();
    depend(&home, "api", "schema").unwrap();
    home.replace("schema", "dependsOn: []", "dependsOn: [api]");
    assert_refused(home.apply(&home.user(), Start, "api"), "api -> schema -> api");
    let depends_on = ListEdit { replace: Some(Vec::new()), ..ListEdit::default() };
    fields::edit(&home.user(), &home.dir("schema"), &Edit { depends_on, ..Edit::default() })
        .unwrap();
    assert!(Mission::load(&home.user(), &home.dir("api").mission).cycles().is_empty());
}

#[test]
fn an_approval_of_work_that_has_moved_on_is_refused() {
    let home = Home::new();
    home.holder("a", "schema");
    let approval = Transition { seen: Some(&Status::Review), ..Transition::of(Complete) };
    let outcome = lifecycle::transition(&home.user(), &home.dir("schema"), &approval);
    assert!(matches!(outcome, Err(Error::Stale { .. })));
}
