//! `check`: the content guards, over files and commits instead of tool calls.

mod report;
mod sources;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use syntaur_core::env::Env;
use syntaur_core::policy::{Guard, Policy, Project};
use syntaur_core::sessions::journal::Verdict;
use syntaur_core::state::State;
use syntaur_core::{Error, Result, files, paths};
use syntaur_hooks::effects::Message;
use syntaur_hooks::guards::content::{self, Draft, Written, license};
use syntaur_hooks::guards::{Finding, graded, plans};

use self::report::{Format, Row};
use self::sources::Subject;
use crate::app::App;
use crate::output::Output;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Files and folders [default: this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only what the next commit would add
    #[arg(long, conflicts_with_all = ["since", "fix"])]
    staged: bool,
    /// Only what has been added since this revision branched off, and the commit messages
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Check the commit message in this file instead, as from git's commit-msg hook
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "staged", "since", "fix"])]
    commit_msg: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Insert missing licence headers
    #[arg(long)]
    fix: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// Each file is judged by the settings of its own project, as it is in the hook.
struct Checker<'a> {
    env: &'a Env,
    state: State,
    here: Arc<Policy>,
    policies: Mutex<HashMap<PathBuf, Arc<Policy>>>,
    fixes: bool,
}

impl Checker<'_> {
    fn policy_for(&self, dir: &Path) -> Arc<Policy> {
        let known = |dir: &Path| {
            self.policies.lock().unwrap_or_else(PoisonError::into_inner).get(dir).cloned()
        };
        if let Some(policy) = known(dir) {
            return policy;
        }
        let project = Project::containing(self.env, dir);
        let root = project.as_ref().map(|project| project.root.clone());
        let policy = match &root {
            Some(root) => known(root).unwrap_or_else(|| {
                Arc::new(Policy::new(self.env, self.here.user.clone(), project))
            }),
            None => Arc::clone(&self.here),
        };
        let dirs = root.into_iter().chain([dir.to_owned()]);
        self.policies
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(dirs.map(|dir| (dir, Arc::clone(&policy))));
        policy
    }

    fn check(&self, subject: &Subject) -> Result<Vec<Finding>> {
        let (path, policy) =
            (&subject.path, self.policy_for(subject.path.parent().unwrap_or(&subject.path)));
        let text = match subject.text() {
            Ok(Some(text)) => text,
            Err(error) if !policy.excludes(Guard::Secrets, path) => return Err(error),
            _ => return Ok(Vec::new()),
        };
        // A file that leaves a place where more is allowed brings all of its text along.
        let was_spared = |former: &PathBuf| {
            let spares = |path: &Path| {
                content::is_test_data(policy.relative(path))
                    || policy.excludes(Guard::Secrets, path)
            };
            spares(former) && !spares(path)
        };
        let before = subject
            .before
            .as_deref()
            .filter(|_| !subject.former_path.as_ref().is_some_and(was_spared));
        let judge = |text: &str| {
            content::check_file(
                &self.state,
                &Written::new(self.env, &policy, path, &Draft::new(before, text)),
            )
        };
        let mut findings = judge(&text);
        if self.fixes
            && findings.iter().any(|found| found.guard == Guard::LicenseHeader.id())
            && let Some(fixed) = license::fixed(&policy, path, &files::read(path)?)
        {
            files::write(path, &fixed)?;
            Output::note(&format!("Fixed the header of {}.", self.shown(path)));
            findings = judge(&fixed);
        }
        let misplaced = || {
            policy
                .root
                .as_ref()
                .filter(|root| path.starts_with(root))
                .and_then(|root| plans::misplaced(&policy, root, path, || None))
        };
        findings.extend(graded(&self.state, &policy, Guard::PlanLocation, || {
            misplaced().into_iter().collect()
        }));
        Ok(findings)
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.env.cwd).unwrap_or(path).to_string_lossy().into_owned()
    }
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let (env, here) = (&app.env, Arc::new(app.policy()));
    here.require_readable()?;
    let policies =
        Mutex::new(here.root.clone().map(|root| (root, Arc::clone(&here))).into_iter().collect());
    let checker = Checker { env, state: State::new(env), here, policies, fixes: args.fix };
    let roots: Vec<_> = args.paths.iter().map(|path| paths::resolve(&env.absolute(path))).collect();
    let mut unreadable = Vec::new();
    let (subjects, messages) = match (&args.commit_msg, &args.since) {
        (Some(file), _) => (
            Vec::new(),
            vec![(file.display().to_string(), sources::commit_message(&env.absolute(file))?)],
        ),
        (_, Some(revision)) => (
            sources::since(&env.cwd, revision, &roots)?,
            sources::messages_since(&env.cwd, revision)?,
        ),
        _ if args.staged => (sources::staged(&env.cwd, &roots)?, Vec::new()),
        _ => {
            let here = std::slice::from_ref(&env.cwd);
            let files;
            (files, unreadable) = sources::on_disk(if roots.is_empty() { here } else { &roots })?;
            (files, Vec::new())
        }
    };

    let rows_of = |subject: &Subject| {
        let findings = checker.check(subject)?.into_iter();
        Ok(findings
            .map(|finding| Row::new(checker.shown(&subject.path), finding))
            .collect::<Vec<_>>())
    };
    let (judged, failed): (Vec<_>, Vec<Result<_>>) =
        subjects.par_iter().map(rows_of).partition(Result::is_ok);
    unreadable.extend(failed.into_iter().filter_map(Result::err));
    let mut rows: Vec<Row> = judged.into_iter().flatten().flatten().collect();
    rows.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    for (name, text) in messages {
        let message = Message { kind: "commit message", text, dir: None };
        rows.extend(
            content::check_message(&checker.state, &checker.here, &message)
                .into_iter()
                .map(|finding| Row::new(name.clone(), finding)),
        );
    }
    report::print(&app.out, args.format, &rows, subjects.len());

    let policies = checker.policies.into_inner().unwrap_or_else(PoisonError::into_inner);
    policies.values().try_for_each(|policy| policy.require_readable())?;
    if !rows.is_empty() && checker.here.is_withheld() {
        Output::warn(&checker.here.distrust_notice(), None);
    }
    for error in &unreadable {
        Output::warn(&format!("not checked: {error}"), None);
    }
    let failing = rows.iter().filter(|row| args.strict || row.level == Verdict::Deny).count();
    if failing > 0 {
        return Err(Error::refused(
            format!("{failing} of the findings must be dealt with"),
            "a comment with `syntaur:allow GUARD` exempts its line",
        ));
    }
    if !unreadable.is_empty() {
        return Err(Error::refused(
            format!("{} of the files could not be checked", unreadable.len()),
            "list them under `exclude` of the guard `secrets` to go without",
        ));
    }
    Ok(())
}
