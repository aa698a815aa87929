//! Findings for people, scripts and code scanning services.

use serde::Serialize;
use serde_json::{Value, json};
use syntaur_core::document::markdown::link_target;
use syntaur_core::policy::Guard;
use syntaur_core::sessions::journal::Verdict;
use syntaur_hooks::guards::Finding;

use crate::output::{BOLD, DIM, Output, Text, style_of_verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
}

#[derive(Serialize)]
pub struct Row {
    guard: &'static str,
    rule: String,
    pub level: Verdict,
    pub path: String,
    pub line: usize,
    message: String,
    /// How much of `message` is the problem; the rest is advice.
    #[serde(skip)]
    problem_bytes: usize,
}

impl Row {
    pub fn new(path: String, finding: Finding) -> Self {
        let Finding { guard, rule, verdict, problem, advice, line, .. } = finding;
        let message = format!("{problem} {advice}").trim_end().to_owned();
        Self {
            guard,
            rule,
            level: verdict,
            path,
            line: line.unwrap_or(1),
            message,
            problem_bytes: problem.len(),
        }
    }
}

pub fn print(out: &Output, format: Format, rows: &[Row], files: usize) {
    match format {
        Format::Text => out.report(&rows, || text(rows, files)),
        Format::Json => Output::new(true).report(&rows, String::new),
        Format::Sarif => Output::new(true).report(&sarif(rows), String::new),
    }
}

fn text(rows: &[Row], files: usize) -> Text {
    let (mut text, mut advised) = (Text::default(), Vec::new());
    for row in rows {
        let (problem, advice) = row.message.split_at(row.problem_bytes);
        text.push(BOLD, &format!("{}:{}: ", row.path.replace('\n', " "), row.line))
            .push(style_of_verdict(row.level), row.level.id());
        text.push(DIM, &format!(" {}/{}", row.guard, row.rule)).line(&format!(" {problem}"));
        if !advised.contains(&advice) {
            text.indented(advice.trim());
            advised.push(advice);
        }
    }
    let plural =
        |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    text.line(&format!("{} in {}.", plural(rows.len(), "finding"), plural(files, "file")));
    text
}

fn sarif(rows: &[Row]) -> Value {
    let rules: Vec<_> = Guard::ALL
        .iter()
        .map(|guard| json!({"id": guard.id(), "shortDescription": {"text": guard.finds()}}))
        .collect();
    let result = |row: &Row| {
        let uri = row.path.split('/').map(link_target).collect::<Vec<_>>().join("/");
        json!({
            "ruleId": row.guard,
            "level": if row.level == Verdict::Deny { "error" } else { "warning" },
            "message": {"text": row.message},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": row.line}}}],
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "syntaur", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": rows.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
