//! Taking, passing on and ending claims.

use syntaur_core::Error;
use syntaur_core::model::assignment::Workspace;
use syntaur_core::model::layout::ASSIGNMENT;
use syntaur_core::model::lifecycle::Verb;
use syntaur_core::model::status::{Priority, Status};
use syntaur_core::model::templates::NewAssignment;
use syntaur_core::ops::claims::{self, GrabRequest, Start, allowance};
use syntaur_core::ops::fields::{self, Edit};
use syntaur_core::ops::lifecycle;
use syntaur_core::store::claims::{Standing, current};

use crate::home::{Home, assert_refused};

fn plain() -> GrabRequest<'static> {
    GrabRequest::default()
}

#[test]
fn a_grab_assigns_and_starts_the_work_and_records_where_it_is() {
    let home = Home::new();
    home.grab(&home.agent_in("a", "app/src"), "schema", plain()).unwrap();
    let (work, app) = (home.work("schema"), Some(home.path("app").display().to_string()));
    assert_eq!((work.status, work.assignee), (Status::InProgress, Some("claude".into())));
    let branch = Some("main".into());
    let expected =
        Workspace { repository: app.clone(), worktree_path: app, branch, parent_branch: None };
    assert_eq!(work.workspace, expected);
}

#[test]
fn some_folders_cannot_be_a_workspace() {
    let home = Home::new();
    for (folder, cause) in [
        ("", "the home directory"),
        ("..", "above the home directory"),
        ("/", "the root of the file system"),
        (".syntaur/missions", "part of Syntaur's store"),
        ("nowhere", "not a folder"),
    ] {
        let request = GrabRequest { workspace: Some(&home.path(folder)), ..plain() };
        assert_refused(home.grab(&home.user(), "schema", request), cause);
    }
    assert_eq!(home.work("schema").status, Status::Pending);
}

#[test]
fn the_workspace_is_the_one_asked_for_then_the_recorded_one_then_the_current_project() {
    let home = Home::new();
    home.write("plain/sub/a", "");
    for (cwd, asked, expected) in [
        ("plain/sub", None, "plain/sub"),
        ("app", None, "plain/sub"),
        ("app", Some("blog"), "blog"),
    ] {
        let asked = asked.map(|name| home.path(name));
        let request = GrabRequest { workspace: asked.as_deref(), ..plain() };
        let claim = home.grab(&home.user_in(cwd), "schema", request).unwrap().claim;
        assert_eq!(*claim.workspace, home.path(expected));
        claims::release(&home.user(), &home.dir("schema")).unwrap();
    }
}

#[test]
fn a_repository_that_is_a_url_matches_a_remote_of_the_same_name() {
    let home = Home::new();
    let repository = Some("https://example.com/team/shop.git".to_owned());
    let edit =
        Edit { workspace: Workspace { repository, ..Workspace::default() }, ..Edit::default() };
    fields::edit(&home.user(), &home.dir("api"), &edit).unwrap();
    home.git("app", "remote add origin git@example.com:team/blog.git");
    assert_refused(home.grab(&home.user(), "api", plain()), "belongs to https://example.com");
    home.git("app", "remote add fork git@example.com:me/shop");
    home.grab(&home.user(), "api", plain()).unwrap();
    assert_eq!(home.work("api").workspace.repository, edit.workspace.repository);
}

#[test]
fn the_holder_is_the_session_and_not_the_name() {
    let home = Home::new();
    let first = home.holder("a", "schema");
    assert!(matches!(home.grab(&home.agent("b"), "schema", plain()), Err(Error::Held { .. })));
    assert!(home.grab(&first, "schema", plain()).unwrap().replaced.unwrap().is_held_by(Some("a")));
}

#[test]
fn an_ended_holder_is_replaced_and_remembered() {
    let home = Home::new();
    home.holder("a", "schema");
    home.end("a");
    let claim = home.grab(&home.agent("b"), "schema", plain()).unwrap().claim;
    assert_eq!(claim.sessions().collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn a_forced_grab_is_noted_and_leaves_the_old_holder_its_workspace_alone() {
    let home = Home::new();
    home.holder("a", "schema");
    let request = GrabRequest { force: true, workspace: Some(&home.path("blog")), ..plain() };
    home.grab(&home.user(), "schema", request).unwrap();
    assert!(home.read("schema", ASSIGNMENT).contains("took this over from claude (session a)"));
    let [left] = &home.bindings("a", "app")[..] else { panic!("one binding") };
    assert_eq!((&*left.workspace, left.assignment.is_ok()), (&*home.path("app"), false));
}

#[test]
fn work_that_waits_or_is_not_open_cannot_be_grabbed() {
    let home = Home::new();
    let depends_on = &["schema".to_owned()];
    home.add(&NewAssignment { title: "late", depends_on, ..NewAssignment::default() });
    home.apply(&home.user(), Verb::Block, "api").unwrap();
    assert_refused(home.grab(&home.user(), "late", plain()), "depends on `schema` (pending)");
    assert_refused(home.grab(&home.user(), "api", plain()), "its status is blocked");
    fields::set_archived(&home.user(), &home.dir("docs").mission, true, None).unwrap();
    assert_refused(home.grab(&home.user(), "docs", plain()), "its mission is archived");
}

#[test]
fn a_reservation_goes_to_the_next_session_in_its_workspace() {
    let home = Home::new();
    home.grab(&home.user(), "schema", plain()).unwrap();
    for (id, dir, start, is_adopted) in [
        ("elsewhere", "blog", Start::Fresh, false),
        ("midway", "app", Start::Compact, false),
        ("first", "app/src", Start::Fresh, true),
        ("second", "app", Start::Fresh, false),
    ] {
        assert_eq!(home.arrive(id, dir, start).adopted.is_some(), is_adopted, "{id}");
    }
    assert_eq!(home.held_by("schema").unwrap(), "first");
}

#[test]
fn a_resumed_session_learns_that_its_claim_was_taken() {
    let home = Home::new();
    home.holder("a", "schema");
    home.end("a");
    home.holder("b", "schema");
    home.end("b");
    let arrival = home.arrive("a", "app", Start::Resume);
    assert_eq!((arrival.lost.len(), arrival.adopted), (1, None));
}

#[test]
fn a_claim_stands_when_blocked_binds_only_its_holder_in_review_and_then_lapses() {
    let home = Home::new();
    home.holder("holder", "schema");
    let original = home.read("schema", ASSIGNMENT);
    for (status, for_holder, for_visitor) in [
        ("blocked", Some(Standing::Working), Some(Standing::Working)),
        ("review", Some(Standing::InReview), None),
        ("completed", None, None),
        ("Failed", None, None),
        ("[broken", Some(Standing::Working), Some(Standing::Working)),
    ] {
        home.write(home.dir("schema").file(ASSIGNMENT), &original.replace("in_progress", status));
        let standing = |id| home.bindings(id, "app").first().map(|binding| binding.standing);
        assert_eq!(
            (standing("holder"), standing("visitor")),
            (for_holder, for_visitor),
            "{status}"
        );
    }
}

#[test]
fn a_boundary_follows_its_holder_and_binds_others_only_in_its_folder() {
    let home = Home::new();
    home.holder("a", "schema");
    for (id, dir, is_bound) in [("a", "blog", true), ("b", "app/src", true), ("b", "blog", false)] {
        assert_eq!(home.boundary(id, dir) == [home.path("app")], is_bound, "{id} in {dir}");
    }
}

#[test]
fn release_drops_the_claim_and_keeps_the_status() {
    let home = Home::new();
    home.holder("a", "schema");
    claims::release(&home.user(), &home.dir("schema")).unwrap();
    let work = home.work("schema");
    assert_eq!((work.status, work.assignee), (Status::InProgress, None));
    assert!(home.boundary("a", "app").is_empty() && !home.path("app/.syntaur").exists());
    assert_refused(claims::release(&home.user(), &home.dir("schema")), "nobody holds");
}

#[test]
fn next_takes_the_highest_priority_then_the_oldest_of_what_is_ready() {
    let home = Home::new();
    let urgent = &["urgent".to_owned()][..];
    for (title, priority, depends_on) in [
        ("urgent", Priority::High, &[][..]),
        ("waiting", Priority::Critical, urgent),
        ("theirs", Priority::Critical, &[]),
    ] {
        home.add(&NewAssignment { title, priority, depends_on, ..NewAssignment::default() });
    }
    lifecycle::assign(&home.user(), &home.dir("theirs"), "someone", false).unwrap();
    let next =
        || claims::grab_next(&home.user(), None, &plain()).map(|it| it.claim.assignment.slug);
    assert_eq!([(); 4].map(|()| next().unwrap()), ["urgent", "schema", "api", "docs"]);
    assert_refused(next(), "1 assigned to others");
}

#[test]
fn a_command_that_names_no_work_means_the_claim_around_it() {
    let home = Home::new();
    home.worker("a", "schema");
    let inside = home.worker("a", "api");
    assert_eq!(current(&inside, None).unwrap().slug, "api");
    assert_refused(current(&home.agent("a"), None), "several claims");
    assert_refused(current(&home.user_in("blog"), None), "none is claimed here");
}

#[test]
fn nothing_can_be_allowed_that_would_leave_no_boundary() {
    let home = Home::new();
    home.holder("a", "schema");
    let allow = |name| allowance::allow(&home.user(), &home.dir("schema"), &[home.path(name)]);
    for name in ["", "..", ".syntaur", ".syntaur/missions", ".syntaur/state/claims"] {
        assert_refused(allow(name), "would leave no boundary");
    }
    assert_eq!(allow("blog").unwrap(), [home.path("blog")]);
}

#[test]
fn claims_are_found_by_their_workspace_however_many_there_are() {
    let home = Home::new();
    let store = home.user();
    for number in 0..12 {
        let slug = format!("w{number}");
        home.add(&syntaur_core::model::templates::NewAssignment {
            title: &slug,
            ..Default::default()
        });
        home.worker(&slug, &slug);
    }
    let found = |folder: &str| {
        // The list is kept only once the records have been at rest.
        std::thread::sleep(std::time::Duration::from_millis(60));
        [(); 2].map(|()| store.state.claims_within(&home.path(folder)).len())
    };
    assert_eq!(
        (found("app"), found("app/.syntaur/worktrees/w1"), found("blog")),
        ([12; 2], [1; 2], [0; 2])
    );
    claims::release(&store, &home.dir("w1")).unwrap();
    home.holder("a", "api");
    assert_eq!((found("app"), found("app/.syntaur/worktrees/w1")), ([12; 2], [0; 2]));
    assert_eq!(store.state.claims_at(&[home.path("app")])[0].assignment.slug, "api");
}
