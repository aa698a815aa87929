use syntaur_core::Result;
use syntaur_core::format::names;
use syntaur_core::sys::git::short_id;
use syntaur_core::views::diff::{ChangedFile, Checks, Diff, Kind};

use crate::app::App;
use crate::args::Subject;
use crate::output::{BOLD, DIM, GREEN, PLAIN, RED, Text, YELLOW};
use crate::pager::Pager;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// List the files, without their changes
    #[arg(long)]
    stat: bool,
    /// Only what has changed since the work was last sent back
    #[arg(long)]
    since_review: bool,
}

#[derive(serde::Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    diff: &'a Diff,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let (name, diff) = if let (None, Some(mission)) = (args.subject.slug(), &args.subject.mission) {
        (mission.clone(), Diff::of_mission(store, &store.mission(mission)?, args.since_review)?)
    } else {
        let dir = args.subject.find(app)?;
        (dir.to_string(), Diff::of(store, &dir, args.since_review)?)
    };
    let plain = (!args.stat).then(|| diff.patch(&["--no-color"], &[])).transpose()?;
    let plain = plain.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if app.out.is_json() {
        app.out.json(&Report { diff: &diff, patch: plain });
        return Ok(());
    }
    let pager = Pager::as_in_git(&app.env, diff.folder());
    let mut text = summary(&name, &diff, args.since_review);
    if let Some(plain) = plain.filter(|patch| !patch.is_empty()) {
        text.line("");
        // A file's own escape codes could hide lines among git's colours.
        if pager.has_colour && Text::is_harmless(&plain) {
            text.push_styled(&String::from_utf8_lossy(&diff.patch(&["--color=always"], &[])?));
        } else {
            text.push_quoted(PLAIN, &plain.replace('\x1b', "^["));
        }
    }
    drop(diff);
    pager.show(app, text)
}

fn summary(name: &str, diff: &Diff, wants_since_review: bool) -> Text {
    let mut text = Text::default();
    text.push(BOLD, name);
    match (&diff.branch, &diff.parent) {
        _ if diff.is_since_review => text.line(", since your last review"),
        (Some(branch), Some(parent)) => text.line(&format!(": {branch}, against {parent}")),
        _ => text.line(", since its claim began"),
    };
    if wants_since_review && !diff.is_since_review {
        text.line("It has never been sent back, so this is all of it.");
    }
    if !diff.commits.is_empty() {
        text.heading("Commits");
    }
    for commit in diff.commits.iter().rev() {
        text.push(YELLOW, &format!("  {}", short_id(&commit.id)))
            .line(&format!(" {}", commit.subject));
    }
    files(&mut text, diff);
    text.heading("Checks")
        .indented(&diff.checks.as_ref().map_or("None has run.".to_owned(), |it| checks(it, diff)));
    if let Some(parent) = diff.parent.as_ref().filter(|_| !diff.conflicts.is_empty()) {
        text.line("").push(RED.bold(), &format!("Conflicts with {parent}")).line("");
        for path in &diff.conflicts {
            text.indented(&path.to_string_lossy());
        }
    }
    if !diff.overlaps.is_empty() {
        text.heading("Also changed by other open work");
    }
    for overlap in &diff.overlaps {
        text.indented(&format!(
            "{}: {}. {}",
            overlap.work,
            names::listed(&overlap.files),
            overlap.outlook()
        ));
    }
    if !diff.comments.is_empty() {
        text.heading("Your comments");
    }
    for comment in &diff.comments {
        text.indented(&comment.to_string());
    }
    text
}

fn files(text: &mut Text, diff: &Diff) {
    let total = |count: fn(&ChangedFile) -> Option<usize>| {
        diff.files.iter().filter_map(count).sum::<usize>()
    };
    text.heading(&format!(
        "Files ({}, +{} -{})",
        diff.files.len(),
        total(|it| it.added),
        total(|it| it.removed)
    ));
    for file in &diff.files {
        match file.added.zip(file.removed) {
            Some((added, removed)) => text
                .push(GREEN, &format!("{:>7}", format!("+{added}")))
                .push(RED, &format!(" {:6}", format!("-{removed}"))),
            None => text.push(DIM, &format!("{:>10}    ", "binary")),
        };
        let former = file.former_path.as_ref().map(|path| format!("{path} => "));
        text.push(PLAIN, &(former.unwrap_or_default() + &file.path).replace('\n', "?"));
        match file.kind {
            Kind::Added if !file.is_untracked => text.push(DIM, "  new"),
            Kind::Deleted => text.push(DIM, "  deleted"),
            Kind::Added | Kind::Changed | Kind::Renamed => text,
        };
        if file.is_uncommitted {
            text.push(YELLOW, if file.is_untracked { "  untracked" } else { "  uncommitted" });
        }
        text.line("");
    }
    if !diff.left_out.is_empty() {
        text.push(YELLOW, "  Uncommitted, and too large to show:")
            .line(&format!(" {}", names::listed(&diff.left_out)));
    }
}

fn checks(checks: &Checks, diff: &Diff) -> String {
    let Some(tested) = &checks.tested else { return checks.results.clone() };
    let how = match (tested.has_uncommitted, diff.tip.as_ref() == Some(&tested.commit)) {
        (true, _) => ", with uncommitted changes",
        (false, true) if diff.files.iter().any(|file| file.is_uncommitted) => {
            ", without the uncommitted changes"
        }
        (false, true) => ", the latest commit",
        (false, false) if diff.merged_as.as_ref() == Some(&tested.commit) => ", the merge",
        (false, false) => ", which is NOT the latest commit",
    };
    format!("{}\nThey ran on {}{how}.", checks.results, short_id(&tested.commit))
}
