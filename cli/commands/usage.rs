use std::collections::BTreeMap;

use serde::Serialize;
use syntaur_core::Result;
use syntaur_core::hosts::Host;
use syntaur_core::store::usage::{self, Tokens};

use crate::app::App;
use crate::output::{BOLD, PLAIN, Text};
use crate::table::Table;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only what was spent on this mission
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
struct Sum {
    #[serde(flatten)]
    tokens: Tokens,
    total_tokens: u64,
}

impl From<Tokens> for Sum {
    fn from(tokens: Tokens) -> Self {
        Self { tokens, total_tokens: tokens.total() }
    }
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    sum: Sum,
    assignments: Vec<ByAssignment>,
    sessions: Vec<BySession>,
}

#[derive(Serialize)]
struct ByAssignment {
    mission: String,
    slug: String,
    #[serde(flatten)]
    sum: Sum,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BySession {
    session_id: String,
    host: Option<Host>,
    #[serde(flatten)]
    sum: Sum,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let mission = args.mission.as_deref().map(|slug| store.mission(slug)).transpose()?;
    let mut total = Tokens::default();
    let mut assignments = BTreeMap::<_, Tokens>::new();
    let mut sessions = Vec::new();
    for used in usage::all(&store.state)? {
        let mut on_assignments = Tokens::default();
        for (name, share) in &used.assignments {
            let (mission_slug, slug) = name.split_once('/').unwrap_or_default();
            if mission.as_ref().is_none_or(|wanted| wanted.slug == mission_slug) {
                *assignments.entry((mission_slug.to_owned(), slug.to_owned())).or_default() +=
                    *share;
                on_assignments += *share;
            }
        }
        // What a session spent without a claim belongs to no mission.
        let tokens = if mission.is_some() { on_assignments } else { used.tokens };
        total += tokens;
        if tokens.total() > 0 {
            sessions.push(BySession {
                session_id: used.session_id,
                host: used.host,
                sum: tokens.into(),
            });
        }
    }
    let assignments = assignments.into_iter().map(|((mission, slug), tokens)| ByAssignment {
        mission,
        slug,
        sum: tokens.into(),
    });
    let report = Report { sum: total.into(), assignments: assignments.collect(), sessions };
    app.out.report(&report, || describe(&report));
    Ok(())
}

fn describe(report: &Report) -> Text {
    let mut table = Table::new([
        "ASSIGNMENT, THEN SESSION",
        "INPUT",
        "OUTPUT",
        "CACHE READ",
        "CACHE WRITE",
        "TOTAL",
    ]);
    let mut add_row = |name: &str, Sum { tokens, total_tokens }, style| {
        let [input, output, read, write, total] =
            [tokens.input, tokens.output, tokens.cache_read, tokens.cache_write, total_tokens]
                .map(grouped);
        table.row([name, &input, &output, &read, &write, &total].map(|cell| (cell, style)));
    };
    let mut unclaimed = report.sum.tokens;
    for row in &report.assignments {
        add_row(&format!("{}/{}", row.mission, row.slug), row.sum, PLAIN);
        unclaimed = unclaimed.less(row.sum.tokens);
    }
    if unclaimed.total() > 0 {
        add_row("(no claim)", unclaimed.into(), PLAIN);
    }
    for row in &report.sessions {
        let host = row.host.map_or("session", Host::id);
        add_row(&format!("{host} {}", row.session_id), row.sum, PLAIN);
    }
    if !report.sessions.is_empty() {
        add_row("All sessions", report.sum, BOLD);
    }
    table.or(
        "No token use is on record. It is counted from the transcripts of Claude Code and Codex.",
    )
}

fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
