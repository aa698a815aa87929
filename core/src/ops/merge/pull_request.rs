//! Publishing work as a pull request, in place of merging it here.

use std::path::Path;
use std::time::Duration;

use super::source::Source;
use super::{MergeRequest, Setback, send_back};
use crate::error::{Error, Optional, Result};
use crate::format::document::markdown;
use crate::format::secrets;
use crate::model::assignment::{Assignment, PULL_REQUEST};
use crate::model::layout::{AssignmentDir, HANDOFF, MissionDir};
use crate::model::mission::Mission;
use crate::model::records::{criteria, logs};
use crate::ops::authority::{self, Effect};
use crate::store::{AssignmentFile, Store, read_log};
use crate::sys::git;
use crate::sys::git::Git;
use crate::sys::process::Program;

const TIME_FOR_GH: Duration = Duration::from_mins(2);
/// GitHub refuses a description of over 65,536 characters.
const MAX_BODY_BYTES: usize = 60_000;

/// Pushes the branch, and opens a pull request unless one is open. Returns its address.
pub fn open(
    store: &Store,
    dir: &AssignmentDir,
    request: &MergeRequest,
) -> Result<Result<String, Setback>> {
    authority::require(store, &[Effect::Merge(dir.clone())])?;
    let source = Source::find(store, dir)?;
    let (top, branch, parent) =
        (&source.branch.checkout.top, &source.branch.name, source.parent()?.name);
    let gh = |arguments: &[&str], input: &str| {
        let program = Program::on_path(&store.env, "gh")
            .args(arguments)
            .dir(top)
            .env("GH_PROMPT_DISABLED", "1");
        program.input(input).run(TIME_FOR_GH)
    };
    gh(&["--version"], "").optional()?.ok_or_else(|| {
        Error::refused(
            "a pull request needs GitHub's `gh`, which is not on PATH",
            "nothing was pushed; install it, and run `gh auth login`",
        )
    })?;
    if let Err(setback) = source.settled_tip(store, request)? {
        if let Some(work) = source.work.as_ref().filter(|_| request.send_back) {
            send_back(store, work, &setback)?;
        }
        return Ok(Err(setback));
    }
    let remote = remote_for(top, &parent)?;
    store.report(&format!("Pushing {branch} to {remote}."));
    let refspec = format!("refs/heads/{branch}:refs/heads/{branch}");
    Git::acting(top).args(["push", "--quiet", "--set-upstream", "--", &remote, &refspec]).run()?;

    let title = markdown::flattened(&source.title);
    let create = [
        "pr",
        "create",
        "--base",
        &parent,
        "--head",
        branch,
        "--title",
        &title,
        "--body-file",
        "-",
    ];
    let body =
        if source.work.is_some() { description(dir)? } else { contents(store, &dir.mission) };
    let created = gh(&create, &body)?;
    // If one is open already, the complaint ends in its address.
    let said = if created.complaint().contains("already exists") {
        created.complaint()
    } else {
        created.text()
    };
    let address =
        said.lines().map(str::trim).rfind(|line| line.starts_with("http")).ok_or_else(|| {
            Error::refused(
                format!(
                    "{branch} is pushed, but gh opened no pull request: {}",
                    created.complaint()
                ),
                "fix that, then try again",
            )
        })?;
    if source.work.is_some() {
        store.edit_assignment(dir, |file| file.document.set_text(PULL_REQUEST, Some(address)))?;
    }
    Ok(Ok(address.to_owned()))
}

fn remote_for(top: &Path, parent: &str) -> Result<String> {
    let remotes = Git::asking(top).arg("remote").text()?;
    let remotes: Vec<_> = remotes.lines().collect();
    let keys = ["remote.pushDefault".to_owned(), format!("branch.{parent}.remote")];
    let named = keys.iter().filter_map(|key| git::setting(top, key, None));
    let mut choices = named.chain(["origin"].iter().chain(&remotes).map(ToString::to_string));
    choices.find(|name| remotes.contains(&name.as_str())).ok_or_else(|| {
        Error::refused(
            "the repository has no remote to push to",
            "add one with `git remote add origin URL`",
        )
    })
}

fn contents(store: &Store, dir: &MissionDir) -> String {
    let all = Mission::load(store, dir).assignments;
    let line = |work: &Assignment| format!("- {}\n", markdown::flattened(&work.title));
    all.iter().filter(|work| work.merged.is_some()).map(line).collect()
}

fn description(dir: &AssignmentDir) -> Result<String> {
    let (file, log) = (AssignmentFile::read(dir)?, read_log(dir, HANDOFF)?);
    let body = file.document.body();
    let boxes = criteria::list(body)
        .into_iter()
        .map(|it| format!("- [{}] {}", if it.done { 'x' } else { ' ' }, it.text));
    let handoff = logs::last_handoff(&log).map(|entry| {
        let parts = entry.text.find("### ").unwrap_or(0);
        entry.text[parts..].to_owned()
    });
    let tested = logs::last_tested(&log).map(|it| format!("\n\n{it}")).unwrap_or_default();
    let sections = [
        ("Objective", markdown::section_text(body, 2, "Objective")),
        ("Acceptance criteria", boxes.collect::<Vec<_>>().join("\n")),
        ("Handoff", handoff.unwrap_or_default()),
        ("Checks", logs::last_checks(&log).map(|lines| lines + &tested).unwrap_or_default()),
    ];
    let written = sections
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(title, text)| format!("## {title}\n\n{text}\n"));
    let text = secrets::redacted(&written.collect::<Vec<_>>().join("\n"));
    Ok(text[..text.floor_char_boundary(MAX_BODY_BYTES)].to_owned())
}
