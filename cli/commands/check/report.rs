//! Findings for people, scripts and code scanning services.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;
use serde_json::{Value, json};
use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::Guard;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::paths;
use syntaur_hooks::guards::Finding;

use crate::app::App;
use crate::output::{BOLD, DIM, Text, style_of_verdict};

const ESCAPED_IN_URIS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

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
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    pub line: usize,
    /// The commit that has the file in this state, if the file has changed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    message: String,
    /// How much of `message` is the problem; the rest is advice.
    #[serde(skip)]
    problem_bytes: usize,
}

fn as_text<S: serde::Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&path.display())
}

impl Row {
    pub fn new(path: &Path, finding: Finding) -> Self {
        let level = if finding.is_crash() { Verdict::Deny } else { finding.verdict };
        let Finding { guard, rule, problem, advice, line, .. } = finding;
        Self {
            guard,
            rule,
            level,
            path: path.to_owned(),
            line: line.unwrap_or(1),
            commit: None,
            message: format!("{problem} {advice}").trim_end().to_owned(),
            problem_bytes: problem.len(),
        }
    }

    pub fn in_commit(self, commit: &str) -> Self {
        let lead = format!("in commit {commit}, ");
        Self {
            commit: Some(commit.to_owned()),
            problem_bytes: lead.len() + self.problem_bytes,
            message: lead + &self.message,
            ..self
        }
    }
}

pub fn print(app: &App, format: Format, mut rows: Vec<Row>, files: usize) {
    // Code scanning services look for a file from the top of the repository.
    let checkout = Checkout::containing(&paths::resolve(&app.env.cwd));
    let checkout = checkout.filter(|_| format == Format::Sarif);
    let base = checkout.as_ref().map_or(&app.env.cwd, |git| &git.top);
    for row in &mut rows {
        row.path = row.path.strip_prefix(base).unwrap_or(&row.path).to_owned();
    }
    match format {
        Format::Text => app.out.report(&rows, || text(&rows, files)),
        Format::Json => app.out.json(&rows),
        Format::Sarif => app.out.json(&sarif(&rows)),
    }
}

fn text(rows: &[Row], files: usize) -> Text {
    let mut text = Text::default();
    let mut advised = Vec::new();
    for row in rows {
        let (problem, advice) = row.message.split_at(row.problem_bytes);
        let path = row.path.to_string_lossy().replace('\n', " ");
        text.push(BOLD, &format!("{path}:{}: ", row.line));
        text.push(style_of_verdict(row.level), row.level.id());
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
        let scheme = if row.path.is_absolute() { "file://" } else { "" };
        let path = percent_encode(row.path.as_os_str().as_encoded_bytes(), ESCAPED_IN_URIS);
        let uri = format!("{scheme}{path}");
        json!({
            "ruleId": row.guard,
            "level": if row.level == Verdict::Deny { "error" } else { "warning" },
            "message": {"text": row.message},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri},
                "region": {"startLine": row.line},
            }}],
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "syntaur",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules,
            }},
            "results": rows.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
