//! What the actors were told, kept outside the store so that the store can be judged by it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::support::World;

/// Starts every text that an actor adds to a file.
pub const MARK: &str = "mark-";

pub struct Ledger {
    book: Mutex<Book>,
    serial: AtomicUsize,
    deadline: Instant,
    is_closed: AtomicBool,
}

/// Assignments go by `mission/slug`.
#[derive(Default)]
pub struct Book {
    pub created: Vec<String>,
    pub completed: BTreeSet<String>,
    /// An agent signs after it gets a claim and signs off before it lets go, so two names for one
    /// assignment mean that two agents really held it.
    holders: BTreeMap<String, String>,
    /// Each mark that was reported as written, with its assignment.
    pub written: BTreeMap<String, String>,
    /// Marks whose command was killed, which may have got through or not.
    pub in_doubt: BTreeSet<String>,
    pub counts: BTreeMap<&'static str, usize>,
}

impl Ledger {
    pub fn new(length: Duration) -> Self {
        Self {
            book: Mutex::default(),
            serial: AtomicUsize::new(0),
            deadline: Instant::now() + length,
            is_closed: AtomicBool::new(false),
        }
    }

    pub fn book(&self) -> MutexGuard<'_, Book> {
        self.book.lock().unwrap()
    }

    pub fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }

    /// Whether any agent is still at work.
    pub fn is_open(&self) -> bool {
        !self.is_closed.load(Ordering::Relaxed)
    }

    pub fn count(&self, what: &'static str) {
        *self.book().counts.entry(what).or_default() += 1;
    }

    pub fn unique(&self, prefix: &str) -> String {
        format!("{prefix}{:07}", self.serial.fetch_add(1, Ordering::Relaxed))
    }

    pub fn created(&self, work: &str) {
        self.book().created.push(work.to_owned());
        self.count("assignments");
    }

    pub fn wrote(&self, work: &str, mark: String, what: &'static str) {
        self.book().written.insert(mark, work.to_owned());
        self.count(what);
    }

    /// One of the newest unfinished assignments, so that actors meet often.
    pub fn pick(&self, dice: &mut Rng) -> String {
        let book = self.book();
        let open = book.created.iter().rev().filter(|work| !book.completed.contains(*work));
        let open: Vec<_> = open.take(20).collect();
        dice.choice(open).unwrap_or(&book.created[0]).clone()
    }

    pub fn sign(&self, work: &str, session: &str) {
        let mut book = self.book();
        let other = book.holders.insert(work.to_owned(), session.to_owned());
        assert_eq!(other, None, "{session} was given {work}, which has a holder");
        assert!(!book.completed.contains(work), "{session} was given {work}, which is completed");
    }

    pub fn sign_off(&self, work: &str) {
        self.book().holders.remove(work);
    }
}

pub fn folder(world: &World, work: &str) -> PathBuf {
    world.path(".syntaur/missions").join(work.replace('/', "/assignments/"))
}
