//! `check`: the content guards, over files and commits instead of tool calls.

mod checker;
mod report;
mod sources;

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::ops::authority::Effect;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::git::{Changes, FileVersion};
use syntaur_core::sys::paths;
use syntaur_core::{Error, Result};
use syntaur_hooks::guards::Finding;

use self::checker::Checker;
use self::report::{Format, Row};
use crate::app::App;
use crate::output::Output;

/// This many past versions of files are in memory at a time.
const VERSIONS_AT_ONCE: usize = 256;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Files and folders [default: this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only what the next commit would add
    #[arg(long, conflicts_with_all = ["since", "fix"])]
    staged: bool,
    /// Only what has been added since this revision branched off, and its commits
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

#[derive(Default)]
struct Results {
    rows: Vec<Row>,
    files: usize,
    unreadable: Vec<Error>,
}

impl Results {
    fn add_files(&mut self, checker: &Checker, versions: &[FileVersion]) {
        let judged: Vec<_> = versions.par_iter().map(|version| checker.file(version)).collect();
        for (version, findings) in versions.iter().zip(judged) {
            self.add(findings, |finding| Row::new(&version.path, finding));
        }
        self.rows.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        self.files += versions.len();
    }

    fn add_history(&mut self, checker: &Checker, git: &Changes, base: &str) -> Result<()> {
        let mut net = git.edited_since(base)?;
        net.extend(git.untracked(false)?);
        self.add_files(checker, &net);
        let present: HashMap<_, _> = net.iter().map(|version| (&version.path, version)).collect();
        let judge =
            |past: &FileVersion| checker.past_version(past, present.get(&past.path).copied());
        for changes in git.each_since(base)?.chunks(VERSIONS_AT_ONCE) {
            let versions = git.versions(changes)?;
            let judged: Vec<_> = versions.par_iter().map(judge).collect();
            for ((change, past), found) in changes.iter().zip(&versions).zip(judged) {
                self.add(found, |finding| Row::new(&past.path, finding).in_commit(&change.commit));
            }
        }
        for (name, text) in git.messages_since(base)? {
            self.add(Ok(checker.message(text)), |finding| Row::new(name.as_ref(), finding));
        }
        Ok(())
    }

    fn add(&mut self, findings: Result<Vec<Finding>>, row: impl Fn(Finding) -> Row) {
        match findings {
            Ok(findings) => self.rows.extend(findings.into_iter().map(row)),
            Err(error) => self.unreadable.push(error),
        }
    }
}

pub fn effects(app: &App, args: &Args) -> Vec<Effect> {
    if !args.fix {
        return vec![Effect::Read];
    }
    let mut places: Vec<_> = args.paths.iter().map(|path| app.env.absolute(path)).collect();
    if places.is_empty() {
        places.push(app.env.cwd.clone());
    }
    places.iter().map(|path| Effect::Reach(paths::resolve(path))).collect()
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let checker = Checker::new(&app.env, app.policy(), args.fix)?;
    let Results { rows, files, unreadable } = judge(&app.env, args, &checker)?;
    let failing = rows.iter().filter(|row| args.strict || row.level == Verdict::Deny).count();
    let has_findings = !rows.is_empty();
    report::print(app, args.format, rows, files);

    checker.require_readable_settings()?;
    if has_findings && checker.here.is_withheld() {
        Output::warn(&checker.here.distrust_notice(), None);
    }
    for error in &unreadable {
        Output::warn(&format!("not checked: {error}"), None);
    }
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

fn judge(env: &Env, args: &Args, checker: &Checker) -> Result<Results> {
    let roots: Vec<PathBuf> =
        args.paths.iter().map(|path| paths::resolve(&env.absolute(path)).into()).collect();
    let mut results = Results::default();
    if let Some(file) = &args.commit_msg {
        let text = sources::commit_message(&env.absolute(file))?;
        results.add(Ok(checker.message(text)), |finding| Row::new(file, finding));
    } else if let Some(revision) = &args.since {
        let git = Changes::as_invoked(&env.cwd, &roots)?;
        results.add_history(checker, &git, &git.fork_point(revision)?)?;
    } else if args.staged && !is_pre_commit_without_commit(env) {
        results.add_files(checker, &Changes::as_invoked(&env.cwd, &roots)?.staged()?);
    } else {
        let here = std::slice::from_ref(&env.cwd);
        let (files, faults) = sources::on_disk(if roots.is_empty() { here } else { &roots })?;
        results.unreadable = faults;
        results.add_files(checker, &files);
    }
    Ok(results)
}

/// `pre-commit run --all-files` gives a hook the arguments that it has in a commit, though nothing
/// need be staged. Only in a commit does git name the index.
fn is_pre_commit_without_commit(env: &Env) -> bool {
    env.var("PRE_COMMIT").is_some() && env.var_os("GIT_INDEX_FILE").is_none()
}
