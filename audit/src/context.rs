//! What one host loads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Serialize;
use syntaur_core::format::token_estimate;
use syntaur_core::hosts::Host;

use super::rot::Finding;
use super::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Instructions,
    Import,
    Rule,
    Memory,
    /// A skill, a command or a subagent, of which only the line in the host's list counts.
    Skill,
    Brief,
}

pub struct Entry {
    /// The path by which the host finds the file, which may be a link.
    pub path: PathBuf,
    /// The file's content. The brief has none, since it is made afresh for each session.
    pub source: Option<Rc<Source>>,
    pub role: Role,
    pub tokens: usize,
    /// The condition on which the file is loaded. There is none if it is always loaded.
    pub when: Option<String>,
}

impl Entry {
    pub fn is_always(&self) -> bool {
        self.when.is_none()
    }
}

pub struct Context {
    pub host: Host,
    pub entries: Vec<Entry>,
    /// Faults that only this host's way of loading brings out.
    pub findings: Vec<Finding>,
    by_file: HashMap<PathBuf, usize>,
}

impl Context {
    pub fn new(host: Host) -> Self {
        Self { host, entries: Vec::new(), findings: Vec::new(), by_file: HashMap::new() }
    }

    pub fn base_tokens(&self) -> usize {
        self.entries.iter().filter(|entry| entry.is_always()).map(|entry| entry.tokens).sum()
    }

    pub fn holds(&self, source: &Source) -> bool {
        self.by_file.contains_key(&source.path)
    }

    pub fn add_brief(&mut self, assignment: PathBuf, text: &str) {
        let tokens = token_estimate::estimate(text);
        self.entries.push(Entry {
            path: assignment,
            source: None,
            role: Role::Brief,
            tokens,
            when: None,
        });
    }

    /// Counts `sent`, the part of the file that reaches the model. A file counts once, as always
    /// loaded if any way to it is; the result is whether this call changed anything.
    pub fn add(
        &mut self,
        path: &Path,
        source: &Rc<Source>,
        role: Role,
        sent: &str,
        when: Option<&str>,
    ) -> bool {
        let known = self.by_file.get(&source.path).copied();
        if known.is_some_and(|index| self.entries[index].is_always() || when.is_some()) {
            return false;
        }
        let entry = Entry {
            path: path.to_owned(),
            source: Some(source.clone()),
            role,
            tokens: token_estimate::estimate(sent),
            when: when.map(str::to_owned),
        };
        if let Some(index) = known {
            self.entries[index] = entry;
        } else {
            self.by_file.insert(source.path.clone(), self.entries.len());
            self.entries.push(entry);
        }
        true
    }
}
