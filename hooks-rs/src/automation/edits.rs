//! The `on-edit` setting: commands that run on each file that an agent has changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use syntaur_core::policy::automation::{Argv, MAX_HOOK_TIME};
use syntaur_core::policy::{Launch, Policy};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files;
use syntaur_core::sys::git::{Checkout, Ignores};
use syntaur_core::sys::paths::ResolvedPath;
use syntaur_core::sys::time::{self, SignedDuration, Timestamp};
use walkdir::{DirEntry, WalkDir};

use super::background;
use crate::context::CallContext;
use crate::hosts::Reply;

const MAX_JOBS: usize = 100;
const MAX_FAILURES_SHOWN: usize = 3;
/// How many entries to look at in a folder where a command changed files that it did not name.
const MAX_ENTRIES_SEEN: usize = 20_000;
/// A file's time comes from a coarser clock than the journal's.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_millis(10);

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub argv: Vec<String>,
    pub dir: PathBuf,
    timeout: Duration,
    files: BTreeSet<PathBuf>,
    /// The places of the fence that it runs in.
    writable: Vec<PathBuf>,
}

/// What the model should hear of a job.
pub struct Report {
    pub failure: Option<String>,
    /// A message that names the files that the job rewrote.
    rewrite: Option<String>,
}

struct Scheduled {
    job: Job,
    /// The place of the job's entry in hooks.yaml.
    order: usize,
    is_background: bool,
}

impl Job {
    pub fn run(&self, time_left: Duration) -> Report {
        let argv = Argv(self.argv.clone());
        let texts = || self.files.iter().map(|file| files::read(file).ok());
        let before: Vec<_> = texts().collect();
        let launch = Launch { writable: &self.writable, ..Launch::in_dir(&self.dir) };
        let complaint = argv.run(launch, self.timeout.min(time_left)).complaint(&argv);
        let mut rewritten = Vec::new();
        for (file, (now, then)) in self.files.iter().zip(texts().zip(before)) {
            if now != then {
                rewritten.push(file.display().to_string());
            }
        }
        let rewrite = (!rewritten.is_empty()).then(|| {
            format!(
                "Syntaur (on-edit/rewritten): `{}` rewrote {}. Read it again before you edit it.",
                self.argv[0],
                rewritten.join(", ")
            )
        });
        let failure = complaint.map(|complaint| format!("Syntaur (on-edit/failed): {complaint}"));
        Report { failure, rewrite }
    }
}

/// Runs the jobs for the `changed` paths. `since` is when the call began, if it was a command.
pub fn run(
    context: &CallContext,
    changed: &[ResolvedPath],
    since: Option<Timestamp>,
    reply: &mut Reply,
) {
    let jobs = jobs(context, changed, since);
    let started = Instant::now();
    let mut failures = 0;
    for Scheduled { job, is_background, .. } in jobs.iter().take(MAX_JOBS) {
        let time_left = MAX_HOOK_TIME.saturating_sub(started.elapsed());
        if *is_background {
            let session_id = context.origin.session_id.clone();
            let order = background::Order::OnEdit { session_id, job: job.clone() };
            let _ = crate::isolate::attempt(context.state, "on-edit", || background::start(&order));
        } else if failures < MAX_FAILURES_SHOWN && !time_left.is_zero() {
            let Report { failure, rewrite } = job.run(time_left);
            failures += usize::from(failure.is_some());
            failure.iter().chain(&rewrite).for_each(|text| reply.tell_model(text));
        } else {
            return reply
                .tell_model("Syntaur (on-edit/stopped): the remaining files were not checked.");
        }
    }
    if jobs.len() > MAX_JOBS {
        reply.tell_model(&format!(
            "Syntaur (on-edit/stopped): only the first {MAX_JOBS} of {} checks were run.",
            jobs.len()
        ));
    }
}

/// Lists the jobs in the order of hooks.yaml, so that a formatter can come before a linter.
fn jobs(
    context: &CallContext,
    changed: &[ResolvedPath],
    since: Option<Timestamp>,
) -> Vec<Scheduled> {
    let mut jobs: Vec<Scheduled> = Vec::new();
    for path in changed {
        let is_folder = path.extension().is_none() && path.is_dir();
        let policy = context.policy_for(&if is_folder { path.clone() } else { path.folder() });
        let entries: Vec<_> = policy.trusted(|settings| &settings.on_edit).collect();
        let Some(root) = root_for(&policy, path).filter(|_| !entries.is_empty()) else { continue };
        let writable = crate::fence::for_project_command(context);
        for file in files_at(context.env, path, since) {
            for (order, entry) in entries.iter().enumerate() {
                if !entry.paths.admits(policy.relative(&file)) {
                    continue;
                }
                // An absolute path cannot be taken for an option.
                let argv = entry.run.filled(&[("file", &file.to_string_lossy())]).0;
                let mut known = jobs.iter_mut().take(MAX_JOBS).map(|scheduled| &mut scheduled.job);
                if let Some(same) = known.find(|job| job.argv == argv && job.dir == root) {
                    same.files.insert(file.clone());
                    continue;
                }
                let files = [file.clone()].into();
                let job = Job {
                    argv,
                    dir: root.to_owned(),
                    timeout: entry.timeout(),
                    files,
                    writable: writable.clone(),
                };
                jobs.push(Scheduled { job, order, is_background: entry.background });
            }
        }
    }
    jobs.sort_by_key(|scheduled| scheduled.order);
    jobs
}

/// Finds the folder in which the jobs for `path` run: the project's root, or the file's own folder
/// if there is no project. A file outside the project whose settings apply gets no jobs.
fn root_for<'a>(policy: &'a Policy, path: &'a Path) -> Option<&'a Path> {
    match &policy.root {
        Some(root) => Some(root.as_path()).filter(|root| path.starts_with(root)),
        None => path.parent(),
    }
}

/// Lists `path` if it is a file, or else the files below it that have changed `since` then.
fn files_at(env: &Env, path: &Path, since: Option<Timestamp>) -> Vec<PathBuf> {
    let Some(since) = since.filter(|_| path.is_dir()) else {
        return path.is_file().then(|| path.to_owned()).into_iter().collect();
    };
    let checkout = Checkout::containing(path);
    let mut ignores = checkout.as_ref().map(|git| Ignores::new(env, git, &|_| None));
    let is_seen = |entry: &DirEntry| {
        let is_ignored =
            |ignores: &mut Ignores| ignores.is_ignored(entry.path(), entry.file_type().is_dir());
        !entry.file_name().as_encoded_bytes().starts_with(b".")
            && !ignores.as_mut().is_some_and(is_ignored)
    };
    let entries =
        WalkDir::new(path).min_depth(1).into_iter().filter_entry(is_seen).take(MAX_ENTRIES_SEEN);
    let files =
        entries.flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
    files.filter(|file| time::modified(file).is_some_and(|at| at + CLOCK_SLACK >= since)).collect()
}
