//! Trying a `find` command's tests on the disk.

use std::collections::VecDeque;

use syntaur_core::PROJECT_DIR;

use super::expression::Test;
use crate::effects::holes::{self, BELOW};
use crate::shell::budget::MAX_EXPANSION;
use crate::shell::disk::{Disk, Kind};
use crate::shell::flow::Status;

pub struct Search {
    pub cwd: String,
    pub roots: Vec<String>,
    pub follows_roots: bool,
    pub follows_links: bool,
    pub test: Test,
    pub depths: std::ops::RangeInclusive<usize>,
}

/// One entry, as it is put to the tests on behalf of one action.
struct Trial<'a> {
    disk: &'a Disk,
    path: &'a str,
    kind: Kind,
    action: usize,
    is_hit: Status,
    is_pruned: bool,
}

impl Trial<'_> {
    /// `reached` says how sure it is that `find` gets this far.
    fn run(&mut self, test: &Test, reached: Status) -> Status {
        match test {
            _ if reached == Status::Failed => Status::Failed,
            _ if !self.disk.budget.spend(1) => Status::Unknown,
            Test::All(tests) => tests
                .iter()
                .fold(Status::Ok, |so_far, test| so_far.min(self.run(test, reached.min(so_far)))),
            Test::Any(tests) => tests.iter().fold(Status::Failed, |so_far, test| {
                so_far.max(self.run(test, reached.min(!so_far)))
            }),
            Test::Not(test) => !self.run(test, reached),
            Test::Matches { pattern, is_whole_path, ignores_case } => {
                let subject =
                    if *is_whole_path { self.path.to_owned() } else { holes::base_name(self.path) };
                pattern.test(
                    &if *ignores_case { subject.to_lowercase() } else { subject },
                    &self.disk.budget,
                )
            }
            Test::Regex(regex) if self.disk.budget.spend(self.path.len() / 4) => {
                Some(regex.is_match(self.path)).into()
            }
            Test::Regex(_) => Status::Unknown,
            Test::Is(kind) => Some(*kind == self.kind).into(),
            Test::Prune => {
                self.is_pruned |= reached == Status::Ok;
                Status::Ok
            }
            Test::Act(action, status) => {
                if *action == self.action {
                    self.is_hit = self.is_hit.max(reached);
                }
                *status
            }
            Test::Fixed(status) => *status,
        }
    }
}

impl Search {
    /// Lists the paths that reach an action. Those that only might are summed up in one.
    pub fn hits(&self, disk: &Disk, action: usize) -> Vec<String> {
        self.roots.iter().flat_map(|root| self.hits_below(root, disk, action)).collect()
    }

    fn hits_below(&self, root: &str, disk: &Disk, action: usize) -> Vec<String> {
        let mut hits = Vec::new();
        let mut maybe = Vec::new();
        let mut seen = 0;
        let mut is_whole = true;
        let start = holes::join(&self.cwd, root);
        let kind = if self.follows_roots {
            disk.kind(&start)
        } else {
            disk.locate(&start).map(|at| disk.kind_at(&at))
        };
        let kind = kind.filter(|kind| *kind != Kind::Missing);
        let mut queue: VecDeque<_> =
            kind.map(|kind| (root.to_owned(), kind, 0)).into_iter().collect();
        while let Some((path, kind, depth)) = queue.pop_front() {
            let mut kind = kind;
            if kind == Kind::Link && self.follows_links {
                let target = disk.kind(&holes::join(&self.cwd, &path));
                kind = target.filter(|kind| *kind != Kind::Missing).unwrap_or(kind);
            }
            let mut trial =
                Trial { disk, path: &path, kind, action, is_hit: Status::Failed, is_pruned: false };
            if self.depths.contains(&depth) {
                trial.run(&self.test, Status::Ok);
            }
            let absolute = holes::join(&self.cwd, &path);
            if kind == Kind::Dir && !trial.is_pruned && depth < *self.depths.end() {
                let entries = (seen < MAX_EXPANSION).then(|| disk.list(&absolute)).flatten();
                is_whole &= entries.is_some();
                for (name, kind) in entries.into_iter().flatten() {
                    seen += 1;
                    let below = format!("{}/{name}", path.trim_end_matches('/'));
                    queue.push_back((below, kind, depth + 1));
                }
            }
            let is_ours =
                path.ends_with(PROJECT_DIR) || holes::dir_name(&path).ends_with(PROJECT_DIR);
            if is_ours && !root.contains(PROJECT_DIR) {
                disk.swept_up.borrow_mut().insert(absolute);
            }
            match trial.is_hit {
                Status::Ok => hits.push(path),
                Status::Unknown if is_ours => maybe.extend([path, root.to_owned()]),
                Status::Unknown => maybe.push(path),
                Status::Failed => {}
            }
        }
        if !is_whole
            || hits.is_empty() && maybe.is_empty() && kind.is_none_or(|kind| kind == Kind::Dir)
        {
            hits.push(format!("{}/{BELOW}", root.trim_end_matches('/')));
        } else if !maybe.is_empty() {
            let some = holes::blur(&maybe);
            let dir =
                some.rsplit_once('/').map(|(dir, _)| dir).filter(|dir| dir.len() >= root.len());
            hits.push(if holes::is_known(&some) {
                some
            } else {
                format!("{}/{BELOW}", dir.unwrap_or(root))
            });
        }
        hits
    }
}
