//! A run's terms, events and summary, in words.

use syntaur_core::format::names::shell_word;
use syntaur_core::model::layout::{ASSIGNMENT, MissionDir};
use syntaur_core::store::runs::Limits;
use syntaur_core::store::usage::{self, Spend};
use syntaur_core::sys::git::short_id;
use syntaur_core::sys::time;
use syntaur_runner::{Confinement, Event, Halt, Leftover, Reason, Run, Step, Summary};

use crate::commands::attention;
use crate::output::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, Text, YELLOW};

pub fn terms(run: &Run, mission: &MissionDir, limits: Limits) -> String {
    let confinement = match run.confinement() {
        Confinement::Fence => "Syntaur's fence",
        Confinement::HostsSandbox => "The host's own sandbox",
    };
    let tokens = limits.max_tokens.map(|count| format!("{count} tokens"));
    let caps: Vec<_> = limits.max_cost.map(usage::dollars).into_iter().chain(tokens).collect();
    let spending = if caps.is_empty() {
        "There is no limit on what it spends (--max-cost, --max-tokens).".to_owned()
    } else {
        format!(
            "It stops at {}, and can overshoot by about five replies for each agent.",
            caps.join(" or ")
        )
    };
    format!(
        "Up to {} agents at once will work on {}, and try each assignment {}.\n\
         Unasked, they may edit files, run commands and use the network. {confinement} keeps their writes\n\
         in their worktrees, git's folder, the store and caches; they can read all that you can.\n\
         Their work is merged into {}. {} does not move.\n{spending}",
        limits.agents,
        mission.slug,
        if limits.attempts == 1 {
            "once".to_owned()
        } else {
            format!("up to {} times", limits.attempts)
        },
        run.branch(),
        run.parent,
    )
}

pub fn order(mission: &MissionDir, steps: &[Step]) -> Text {
    let mut text = Text::default();
    for step in steps {
        let round = step.round.map_or("-".to_owned(), |round| round.to_string());
        let note = match &step.obstacle {
            Some(reason) => need(mission, &step.slug, reason).0,
            None if step.depends_on.is_empty() => String::new(),
            None => format!("after {}", step.depends_on.join(", ")),
        };
        text.push(DIM, &format!("{round:>3}  ")).push(PLAIN, &step.slug);
        text.push(DIM, format!("  {note}").trim_end()).line("");
    }
    text.line(if steps.is_empty() {
        "There is no work to start."
    } else {
        "Work with the same number would start together, if all took equally long."
    });
    text
}

/// Says why the work is not merged, and gives the command that helps it on.
pub fn need(mission: &MissionDir, slug: &str, reason: &Reason) -> (String, Option<String>) {
    let dir = mission.assignment(slug);
    let on_it = |verb: &str| Some(format!("syntaur {verb} {}", dir.as_args()));
    let (cause, command) = match reason {
        Reason::Review => ("it waits for your review".to_owned(), on_it("complete")),
        Reason::Question => (
            "it has a question".to_owned(),
            Some(format!("syntaur answer {} ANSWER", dir.as_flags())),
        ),
        Reason::Blocked(why) => (format!("it is blocked: {why}"), on_it("unblock")),
        Reason::Failed => ("it has failed".to_owned(), on_it("reopen")),
        Reason::OtherState(status) => (format!("its status is {status}"), on_it("show")),
        Reason::Abandoned(why) => (format!("its attempts are used up: {why}"), on_it("log")),
        Reason::NotMerged(why) => {
            (format!("it is completed, but not merged: {why}"), on_it("merge"))
        }
        Reason::HeldBy(holder) => (format!("it is held by {holder}"), on_it("release")),
        Reason::InRepository(place) => (format!("it belongs to {place}; run it from there"), None),
        Reason::Unreadable => (format!("{} cannot be read", dir.file(ASSIGNMENT).display()), None),
        Reason::WaitsFor(slugs) => (format!("it waits for {}", slugs.join(", ")), None),
        Reason::Stranded(dead_end) => {
            (dead_end.to_string(), Some(attention::unlinking(&dir, &dead_end.dependency)))
        }
        Reason::NotReached => ("the run ended before it was done".to_owned(), None),
    };
    (first_line(&cause).to_owned(), command)
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

pub fn spent(spend: &Spend) -> String {
    if spend.tokens == 0 { String::new() } else { spend.to_string() }
}

pub fn event(mission: &MissionDir, event: &Event) -> Text {
    let (style, label, detail) = match event {
        Event::Started { slug, attempt, is_resumed, .. } => (
            CYAN,
            if *is_resumed { "resumed" } else { "started" },
            if *attempt == 1 { slug.clone() } else { format!("{slug}, attempt {attempt}") },
        ),
        Event::Completed { slug } => (PLAIN, "completed", slug.clone()),
        Event::Merged { slug, commit: Some(commit) } => {
            (GREEN, "merged", format!("{slug}, as {}", short_id(commit)))
        }
        Event::Merged { slug, commit: None } => {
            (GREEN, "merged", format!("{slug}, which changed nothing"))
        }
        Event::SentBack { slug, cause } => (YELLOW, "sent back", format!("{slug}: {cause}")),
        Event::Retrying { slug, cause, in_seconds } => {
            (YELLOW, "retrying", format!("{slug} in {in_seconds} s: {cause}"))
        }
        Event::Abandoned { slug, cause } => (RED, "gave up", format!("{slug}: {cause}")),
        Event::NeedsYou(Leftover { slug, reason }) => {
            let (cause, command) = need(mission, slug, reason);
            (
                YELLOW,
                "needs you",
                format!(
                    "{slug}: {cause}{}",
                    command.map(|it| format!(" (`{it}`)")).unwrap_or_default()
                ),
            )
        }
        Event::Paused { cause, until: Some(at) } => {
            (YELLOW, "paused", format!("until {}: {cause}", time::whole_seconds(*at)))
        }
        Event::Paused { cause, until: None } => (YELLOW, "paused", format!("since {cause}")),
        Event::Resumed => (CYAN, "going on", String::new()),
        Event::Idle => (
            DIM,
            "waiting",
            "for you to answer, approve or add work; Ctrl-C ends the run".to_owned(),
        ),
        Event::Stopping { halt } => {
            (RED, "stopping", format!("since {halt}. Agents may hand off; Ctrl-C ends them now"))
        }
        Event::Finished(all) => return summary(mission, all),
    };
    let mut text = Text::default();
    text.push(style, &format!("{label:10}")).line(first_line(&detail));
    text
}

fn summary(mission: &MissionDir, summary: &Summary) -> Text {
    let Summary { branch, progress, spend, left, .. } = summary;
    let mut text = Text::default();
    text.line("")
        .push(BOLD, &format!("{} of {} merged into {branch}.", progress.merged, progress.total));
    text.line(&if spend.tokens == 0 {
        String::new()
    } else {
        format!(" Spent: {spend}, on {} tokens.", spend.tokens)
    });
    if let Some(halt) =
        summary.halt.as_ref().filter(|it| !left.is_empty() && !matches!(it, Halt::Fault { .. }))
    {
        text.line(&format!("The run ended early, since {halt}."));
    }
    let is_knock_on =
        |it: &&Leftover| matches!(it.reason, Reason::WaitsFor(_) | Reason::NotReached);
    for Leftover { slug, reason } in
        left.iter().filter(|it| !is_knock_on(it)).chain(left.iter().filter(is_knock_on))
    {
        let (cause, command) = need(mission, slug, reason);
        text.push(YELLOW, &format!("  {slug}")).line(&format!(": {cause}"));
        if let Some(command) = command {
            text.push(CYAN, &format!("    {command}\n"));
        }
    }
    if progress.merged > 0 {
        let slug = shell_word(&mission.slug);
        text.line(&format!("Read it with `syntaur diff --mission {slug}`, and take it with `syntaur merge --mission {slug}`."));
    }
    text
}
