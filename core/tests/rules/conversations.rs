//! The boundary that the sessions of one conversation share.

use syntaur_core::ops::claims::{self, GrabRequest, Start};
use syntaur_core::store::claims::current;

use crate::home::{Home, assert_refused};

/// Gives the slugs of the worktrees to which a session in the main checkout is held.
fn held_to(home: &Home, id: &str) -> Vec<String> {
    let boundary = home.boundary(id, "app");
    boundary.iter().map(|tree| tree.file_name().unwrap().to_string_lossy().into()).collect()
}

/// The session `a` holds `schema`, and has the fork `b`.
fn forked() -> Home {
    let home = Home::new();
    home.worker("a", "schema");
    home.fork("b", "a");
    home
}

#[test]
fn a_fork_shares_only_what_its_parent_had_at_the_time() {
    let home = forked();
    home.worker("a", "api");
    assert_eq!(held_to(&home, "b"), ["schema"]);
    assert_refused(current(&home.agent("b"), None), "billing/schema is held by");
    home.end("a");
    home.arrive("b", "app", Start::Resume);
    assert_eq!([home.held_by("schema").unwrap(), home.held_by("api").unwrap()], ["b", "a"]);
    claims::release(&home.user(), &home.dir("schema")).unwrap();
    assert_eq!(held_to(&home, "b"), [""; 0]);
}

#[test]
fn a_fork_that_takes_work_of_its_own_leaves_its_parents_behind() {
    let home = forked();
    home.worker("b", "api");
    home.fork("c", "b");
    assert_eq!(held_to(&home, "c"), ["api"]);
    claims::release(&home.user(), &home.dir("api")).unwrap();
    assert_eq!(held_to(&home, "b"), [""; 0]);
}

#[test]
fn a_takeover_displaces_the_fork_with_its_parent() {
    let home = forked();
    let request = GrabRequest { force: true, worktree: true, ..GrabRequest::default() };
    home.grab(&home.user(), "schema", request).unwrap();
    for id in ["a", "b"] {
        let [left] = &home.bindings(id, "app")[..] else { panic!("one binding for {id}") };
        assert!(left.advice().unwrap().contains("was taken over"), "{id}");
    }
}

#[test]
fn the_first_session_gets_its_claim_back_after_any_number_of_others() {
    let home = Home::new();
    home.worker("0", "schema");
    for generation in 1..=20 {
        let parent = (generation - 1).to_string();
        home.end(&parent);
        home.fork(&generation.to_string(), &parent);
    }
    assert_eq!(home.held_by("schema").unwrap(), "20");
    home.end("20");
    assert_eq!(home.arrive("0", "app", Start::Resume).lost, []);
    assert_eq!(home.held_by("schema").unwrap(), "0");
}
