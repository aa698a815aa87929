//! The audit for people: a bar chart for each host, then the findings.

use std::cmp::Reverse;

use syntaur_audit::report::{File, HostLoad, Report};
use syntaur_audit::{Kind, Role, TARGET_PERCENT, counted, grouped};
use syntaur_core::format::names::short;
use unicode_width::UnicodeWidthStr;

use crate::output::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, Text, YELLOW};

const BAR_WIDTH: usize = 24;
const MAX_ALWAYS_ROWS: usize = 12;
const MAX_CONDITIONAL_ROWS: usize = 5;

struct Row {
    label: String,
    tokens: usize,
    when: Option<String>,
}

pub fn draw(report: &Report) -> Text {
    let charts: Vec<_> = report.hosts.iter().map(|host| (host, rows(&host.files))).collect();
    let all_rows = || charts.iter().flat_map(|(_, rows)| rows);
    // All the charts share one scale, so that the hosts can be compared.
    let largest = all_rows().map(|row| row.tokens).max().unwrap_or(0).max(1);
    let label_width = all_rows().map(|row| row.label.width()).max().unwrap_or(0);
    let number_width = grouped(largest).len();

    let mut text = Text::default();
    let window = grouped(report.window_tokens);
    text.line(
        "Estimated tokens before the first prompt, besides each host's own prompt and tools.",
    );
    text.line(&format!("The target is under {TARGET_PERCENT}% of a window of {window}."));
    for (host, rows) in &charts {
        headline(&mut text, host, report.window_tokens);
        for Row { label, tokens, when } in rows {
            let (style, block) = if when.is_some() { (DIM, "░") } else { (CYAN, "█") };
            let gap = " ".repeat(label_width - label.width());
            let number = grouped(*tokens);
            let words = if when.is_some() { DIM } else { PLAIN };
            text.push(words, &format!("  {label}{gap}  {number:>number_width$} "));
            text.push(style, &block.repeat((tokens * BAR_WIDTH).div_ceil(largest)));
            if let Some(when) = when {
                text.push(DIM, &format!(" only {}", short(when)));
            }
            text.line("");
        }
    }
    findings(&mut text, report);
    text
}

fn headline(text: &mut Text, host: &HostLoad, window: usize) {
    text.line("").push(BOLD, host.host.title());
    if host.files.is_empty() {
        text.push(DIM, "  loads nothing").line("");
        return;
    }
    let tenths = (host.base_tokens * 1000).div_ceil(window);
    let (style, verdict) =
        if tenths > TARGET_PERCENT * 10 { (RED, "over") } else { (GREEN, "within") };
    let tokens = counted(host.base_tokens, "token");
    text.push(PLAIN, &format!("  ~{tokens}, {}.{}% of the window, ", tenths / 10, tenths % 10));
    text.push(style, &format!("{verdict} the target")).line("");
}

/// Makes a host's rows, the largest first. The skills share one row, and the smallest files
/// another.
fn rows(files: &[File]) -> Vec<Row> {
    let row = |file: &File| {
        let label = match file.role {
            Role::Brief => "Syntaur's brief".to_owned(),
            Role::Import => format!("@{}", file.label),
            _ => file.label.clone(),
        };
        Row { label: short(&label), tokens: file.tokens, when: file.when.clone() }
    };
    let (skills, others): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| file.role == Role::Skill && file.when.is_none());
    let (mut always, conditional): (Vec<_>, Vec<_>) =
        others.into_iter().map(row).partition(|row| row.when.is_none());
    if !skills.is_empty() {
        let label = format!("the list of {}", counted(skills.len(), "skill"));
        always.push(Row { label, tokens: skills.iter().map(|file| file.tokens).sum(), when: None });
    }
    let mut rows = at_most(MAX_ALWAYS_ROWS, always, None);
    rows.extend(at_most(MAX_CONDITIONAL_ROWS, conditional, Some("when needed")));
    rows
}

fn at_most(limit: usize, mut rows: Vec<Row>, when: Option<&str>) -> Vec<Row> {
    rows.sort_by_key(|row| Reverse(row.tokens));
    if rows.len() > limit {
        let rest = rows.split_off(limit - 1);
        let tokens = rest.iter().map(|row| row.tokens).sum();
        rows.push(Row {
            label: format!("{} more", rest.len()),
            tokens,
            when: when.map(str::to_owned),
        });
    }
    rows
}

fn findings(text: &mut Text, report: &Report) {
    for finding in &report.findings {
        let is_wrong = matches!(finding.kind, Kind::Stale | Kind::Contradiction | Kind::Orphaned);
        text.line("").push(BOLD, &format!("{}:{}  ", finding.label, finding.line));
        text.push(if is_wrong { RED } else { YELLOW }, finding.kind.name()).line("");
        text.indented(&finding.message).push(CYAN, "  fix: ").line(&finding.fix);
    }
    let mut kinds: Vec<_> = report.findings.iter().map(|finding| finding.kind).collect();
    kinds.sort();
    let tally =
        kinds.chunk_by(PartialEq::eq).map(|same| format!("{} {}", same.len(), same[0].name()));
    text.line("");
    if kinds.is_empty() {
        text.push(GREEN, "No findings.").line("");
    } else {
        text.push(BOLD, &counted(kinds.len(), "finding"));
        text.line(&format!(": {}", tally.collect::<Vec<_>>().join(", ")));
    }
}
