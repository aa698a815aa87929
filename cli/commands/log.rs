use std::collections::HashMap;
use std::time::Duration;

use serde_json::json;
use syntaur_core::Result;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::store::runs::logs::Logs;
use syntaur_core::store::sessions::journal::AFTER_TOOL;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::time::{self, SignedDuration, Timestamp};
use syntaur_core::views::activity::{self, Line};

use crate::app::App;
use crate::output::{DIM, PLAIN, Text, style_of_verdict};

const POLL: Duration = Duration::from_millis(200);
/// How long after its timestamp an entry may still reach its journal.
const LATE: SignedDuration = SignedDuration::from_secs(2);
const PATHS_SHOWN: usize = 3;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Show what a run's agent printed while it worked on this assignment
    #[arg(conflicts_with_all = ["denied", "follow", "session", "limit"])]
    slug: Option<String>,
    /// Its mission, if the slug is not unique
    #[arg(long, value_name = "SLUG", requires = "slug")]
    mission: Option<String>,
    /// Which attempt [default: the latest]
    #[arg(long, value_name = "N", requires = "slug")]
    attempt: Option<u32>,
    /// Only calls that were denied
    #[arg(long)]
    denied: bool,
    /// Keep printing new entries; with --json, one object to a line
    #[arg(long, short)]
    follow: bool,
    /// Only the session whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// How many of the latest entries to show
    #[arg(long, short = 'n', default_value_t = 100)]
    limit: usize,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let Some(slug) = &args.slug else {
        show_journal(app, args);
        return Ok(());
    };
    let logs = Logs::of(&app.store()?.state, &app.assignment(Some(slug), args.mission.as_deref())?);
    let ((attempt, output), all) = (logs.read(args.attempt)?, logs.attempts());
    app.out.report(&json!({"attempt": attempt, "attempts": all, "output": output}), || {
        let mut text = Text::default();
        text.push(DIM, &format!("Log {attempt} of {}\n", all.last().unwrap_or(&attempt)));
        text.push_quoted(PLAIN, &output);
        text
    });
    Ok(())
}

fn show_journal(app: &App, args: &Args) {
    let state = StateDir::new(&app.env);
    let is_wanted = |line: &Line| {
        let Line { session_id, entry } = line;
        // What the fence stopped is known only after the call.
        (!entry.event.starts_with(AFTER_TOOL) || entry.verdict.is_some())
            && (!args.denied || entry.verdict == Some(Verdict::Deny))
            && args.session.as_ref().is_none_or(|start| session_id.starts_with(start))
    };
    let started = Timestamp::now();
    let mut polled = started;
    let mut lines = activity::latest(&state, args.limit, Timestamp::MIN, is_wanted);
    if !args.follow {
        let nothing =
            if args.denied { "No call has been denied." } else { "The journal is empty." };
        app.out.report(&lines, || {
            if lines.is_empty() { nothing.to_owned().into() } else { describe(&lines) }
        });
        return;
    }
    let mut shown: HashMap<String, Timestamp> = HashMap::new();
    while !app.out.is_closed() {
        for line in lines {
            app.out.report_line(&line, || describe(std::slice::from_ref(&line)));
            shown.insert(line.session_id, line.entry.at.max(started));
        }
        std::thread::sleep(POLL);
        let since = polled - LATE;
        polled = Timestamp::now();
        let is_new = |line: &Line| line.entry.at > *shown.get(&line.session_id).unwrap_or(&started);
        lines = activity::latest(&state, usize::MAX, since, |line| is_new(line) && is_wanted(line));
    }
}

fn describe(lines: &[Line]) -> Text {
    let mut text = Text::default();
    for Line { session_id, entry } in lines {
        let session: String = session_id.chars().take(8).collect();
        text.push(DIM, &format!("{}  {session:8}  ", time::whole_seconds(entry.at)));
        let verdict = entry.verdict.map_or("", Verdict::id);
        text.push(style_of_verdict(entry.verdict.unwrap_or_default()), &format!("{verdict:4}  "));
        let all = if entry.refused.is_empty() { &entry.paths } else { &entry.refused };
        let mut paths: Vec<_> = all.iter().take(PATHS_SHOWN).cloned().collect();
        if all.len() > PATHS_SHOWN {
            paths.push(format!("and {} more", all.len() - PATHS_SHOWN));
        }
        let parts = [
            entry.tool.clone().unwrap_or_else(|| entry.event.clone()),
            entry.rules.join(", "),
            entry.programs.join(", "),
            paths.join(" "),
        ];
        let filled: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        text.push(PLAIN, &filled.join("  ").replace('\n', " "));
        text.push(DIM, if entry.unchecked { "  (unchecked)" } else { "" });
        let unfenced = entry.unfenced.as_ref().map(|why| format!("  (outside the fence: {why})"));
        text.push(DIM, &unfenced.unwrap_or_default()).line("");
    }
    text
}
