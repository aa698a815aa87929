//! The audit's result, in the shape that `--json` prints.

use std::collections::HashMap;

use serde::Serialize;
use syntaur_core::hosts::Host;

use super::TARGET_PERCENT;
use super::context::{Context, Entry, Role};
use super::project::Project;
use super::rot::{Finding, Kind};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub estimated: bool,
    /// The base load of the host that loads the most.
    pub base_tokens: usize,
    pub window_tokens: usize,
    pub target_percent: usize,
    pub hosts: Vec<HostLoad>,
    pub files: Vec<File>,
    pub findings: Vec<Located>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HostLoad {
    pub host: Host,
    pub base_tokens: usize,
    pub files: Vec<File>,
}

#[derive(Clone, Serialize)]
pub struct File {
    pub path: String,
    pub tokens: usize,
    pub loaded: &'static str,
    pub role: Role,
    pub when: Option<String>,
    #[serde(skip)]
    pub label: String,
}

#[derive(Serialize)]
pub struct Located {
    pub kind: Kind,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub fix: String,
    #[serde(skip)]
    pub label: String,
}

impl Report {
    pub fn new(
        project: &Project,
        contexts: &[Context],
        findings: Vec<Finding>,
        window: usize,
    ) -> Self {
        let file = |entry: &Entry| File {
            path: project.relative(&entry.path),
            tokens: entry.tokens,
            loaded: if entry.is_always() { "always" } else { "conditional" },
            role: entry.role,
            when: entry.when.clone(),
            label: project.shown(&entry.path),
        };
        let load = |context: &Context| HostLoad {
            host: context.host,
            base_tokens: context.base_tokens(),
            files: context.entries.iter().map(file).collect(),
        };
        let locate = |finding: Finding| Located {
            kind: finding.kind,
            path: project.relative(&finding.path),
            line: finding.line,
            message: finding.message,
            fix: finding.fix,
            label: project.shown(&finding.path),
        };
        let hosts: Vec<_> = contexts.iter().map(load).collect();
        Self {
            estimated: true,
            base_tokens: hosts.iter().map(|host| host.base_tokens).max().unwrap_or(0),
            window_tokens: window,
            target_percent: TARGET_PERCENT,
            files: merged(&hosts),
            hosts,
            findings: findings.into_iter().map(locate).collect(),
        }
    }
}

/// Lists each file once, as the first host that always loads it has it, or else as the first that
/// loads it at all.
fn merged(hosts: &[HostLoad]) -> Vec<File> {
    let mut files = Vec::<File>::new();
    let mut by_path = HashMap::new();
    for file in hosts.iter().flat_map(|host| &host.files) {
        let index = *by_path.entry(&file.path).or_insert(files.len());
        match files.get_mut(index) {
            None => files.push(file.clone()),
            Some(known) if known.when.is_some() && file.when.is_none() => *known = file.clone(),
            Some(_) => {}
        }
    }
    files
}
