//! The checks. Each reports only what it can decide, since one false finding fails `--strict`.

mod bloat;
mod contradiction;
pub mod orphaned;
mod places;
mod redundant;
mod references;
pub mod stale_paths;
mod stale_scripts;
mod trees;

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::Serialize;
use syntaur_core::hosts::adapter_files;
use syntaur_core::sys::{files, git};

use super::context::{Context, Entry, Role};
use super::outline::{CodeBlock, Sentence, is_among};
use super::project::Project;
use super::source::Source;

/// Instructions below such a folder were written for some other project.
const SAMPLE_FOLDERS: &str = "examples example samples templates template fixtures __fixtures__ \
    testdata vendor third_party";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Stale,
    Contradiction,
    Orphaned,
    Redundant,
    Bloat,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stale => "stale",
            Self::Contradiction => "contradiction",
            Self::Orphaned => "orphaned",
            Self::Redundant => "redundant",
            Self::Bloat => "bloat",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub path: PathBuf,
    pub line: usize,
    pub kind: Kind,
    pub message: String,
    pub fix: String,
}

impl Finding {
    pub fn new(
        kind: Kind,
        source: &Source,
        line: usize,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self { path: source.path.clone(), line, kind, message: message.into(), fix: fix.into() }
    }
}

/// A markdown file that someone maintains by hand, less the block that an adapter writes.
struct Subject<'a> {
    entry: &'a Entry,
    source: &'a Source,
    /// The user's own files speak of every project, so they cannot be held to this one.
    is_in_project: bool,
    generated: Option<RangeInclusive<usize>>,
}

impl<'a> Subject<'a> {
    fn of(project: &Project, entry: &'a Entry) -> Option<Self> {
        let source = entry.source.as_deref()?;
        let is_prose = source.path.extension().is_none_or(|found| {
            ["md", "mdc", "mdx", "txt"].iter().any(|known| found.eq_ignore_ascii_case(known))
        });
        let is_adapters =
            adapter_files::OWNED_FILES.iter().any(|owned| source.path.ends_with(owned));
        let line = |at| files::line_at(source.text.as_bytes(), at);
        if !is_prose || is_adapters || matches!(entry.role, Role::Skill | Role::Memory) {
            return None;
        }
        let block = adapter_files::block_in(&source.text);
        Some(Self {
            entry,
            source,
            is_in_project: source.path.starts_with(&project.root),
            generated: block.map(|block| line(block.start)..=line(block.end)),
        })
    }

    fn is_handwritten(&self, line: usize) -> bool {
        self.generated.as_ref().is_none_or(|lines| !lines.contains(&line))
    }

    fn sentences(&self) -> impl Iterator<Item = &'a Sentence> {
        self.source.outline().sentences.iter().filter(|found| self.is_handwritten(found.line))
    }

    fn blocks(&self) -> impl Iterator<Item = &'a CodeBlock> {
        self.source.outline().blocks.iter().filter(|block| self.is_handwritten(block.line))
    }
}

pub fn find(project: &Project, contexts: &[Context], window: usize) -> Vec<Finding> {
    let subjects_of = |context| subjects(project, context);
    let by_host: Vec<_> = contexts.iter().map(subjects_of).collect();
    let mut findings = Vec::new();
    for (context, subjects) in contexts.iter().zip(&by_host) {
        findings.extend_from_slice(&context.findings);
        findings.extend(bloat::over_target(context, window));
        findings.extend(redundant::find(project, subjects));
        findings.extend(contradiction::find(project, subjects));
    }

    let mut by_file = BTreeMap::<&Path, &Subject>::new();
    for subject in by_host.iter().flatten().filter(|subject| subject.is_in_project) {
        let kept = by_file.entry(&subject.source.path).or_insert(subject);
        if !kept.entry.is_always() {
            *kept = subject;
        }
    }
    let scripts = stale_scripts::Scripts::of(project);
    for subject in by_file.into_values() {
        findings.extend(stale_paths::find(project, subject));
        findings.extend(scripts.find(subject));
        findings.extend(bloat::find(subject));
    }
    let entries = contexts.iter().flat_map(|context| &context.entries);
    let samples = entries.filter(|entry| is_sample(project, entry));
    let samples: HashSet<_> =
        samples.filter_map(|entry| Some(&*entry.source.as_ref()?.path)).collect();
    findings.retain(|finding| !samples.contains(finding.path.as_path()));
    findings.sort();
    findings.dedup();
    findings
}

/// Tells whether a file belongs to a sample, or to another repository.
fn is_sample(project: &Project, entry: &Entry) -> bool {
    let mut folders = entry.path.ancestors().skip(1).take_while(|dir| *dir != project.dir);
    let is_foreign = |dir: &Path| {
        is_among(&dir.file_name().unwrap_or_default().to_string_lossy(), SAMPLE_FOLDERS)
            || git::holds_git(dir)
    };
    !entry.is_always() && entry.path.starts_with(&project.dir) && folders.any(is_foreign)
}

/// What is always loaded comes first, so that a finding about a pair falls on the other file.
fn subjects<'a>(project: &Project, context: &'a Context) -> Vec<Subject<'a>> {
    let mut subjects: Vec<_> =
        context.entries.iter().filter_map(|entry| Subject::of(project, entry)).collect();
    subjects.sort_by_key(|subject| !subject.entry.is_always());
    subjects
}

/// Names a line of `source` as a finding in `from` should.
fn place(project: &Project, from: &Source, source: &Source, line: usize) -> String {
    if from.path == source.path {
        format!("line {line}")
    } else {
        format!("{}:{line}", project.shown(&source.path))
    }
}
