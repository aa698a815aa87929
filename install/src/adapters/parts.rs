//! What each adapter consists of. Only the assignment's note names anything on this machine, and
//! git is told to ignore it.

use std::path::Path;

use serde_json::{Value, json};
use syntaur_core::format::document::markdown::one_line;
use syntaur_core::hosts::adapter_files::{
    AGENTS_FILE, CURSOR_ASSIGNMENT, CURSOR_HOOKS, CURSOR_PROTOCOL, OPENCODE_ASSIGNMENT,
    OPENCODE_CONFIG, OPENCODE_SHIM,
};
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::sys::git::Checkout;

use super::Adapter;
use super::block::{self, Markers};

/// Every file that is wholly ours holds this text, by which a later run knows it.
pub const SIGNATURE: &str = "Written by `syntaur setup-adapter`";
pub const CURSOR_COMMAND: &str = "syntaur-hook cursor";
pub const OPENCODE_SCHEMA: &str = "https://opencode.ai/config.json";
const PROTOCOL: &str = include_str!("protocol.md");
pub const OPENCODE_PLUGIN: &str = include_str!("opencode.js");

pub enum Part {
    /// A file that is wholly ours.
    File(String),
    Block(Markers, String),
    Settings(Entries),
}

/// Our entries in lists of a JSON file.
pub struct Entries {
    /// The key and value that a valid file has at the top.
    pub header: (&'static str, Value),
    pub items: Vec<(Vec<&'static str>, Value)>,
    /// Tells whether an entry is ours, from any release.
    pub is_ours: fn(&Value) -> bool,
}

/// Lists an adapter's parts, each with its file relative to the project.
pub fn of(
    adapter: Adapter,
    project: &Path,
    work: Option<&AssignmentDir>,
) -> Vec<(&'static str, Part)> {
    let agents = (AGENTS_FILE, Part::Block(block::MARKDOWN, PROTOCOL.to_owned()));
    let note = |file| assignment_note(work.filter(|_| !is_tracked(project, file)));
    let ignoring = |name: &str| Part::Block(block::GITIGNORE, format!("{name}\n"));
    match adapter {
        Adapter::Codex => vec![agents],
        Adapter::Cursor => vec![
            (CURSOR_PROTOCOL, rule("How to work under Syntaur", PROTOCOL)),
            (".cursor/rules/.gitignore", ignoring("/syntaur-assignment.mdc")),
            (
                CURSOR_ASSIGNMENT,
                rule("This checkout's Syntaur assignment", &note(CURSOR_ASSIGNMENT)),
            ),
            (CURSOR_HOOKS, Part::Settings(cursor_hooks())),
        ],
        Adapter::OpenCode => vec![
            agents,
            (OPENCODE_SHIM, Part::File(OPENCODE_PLUGIN.to_owned())),
            (".opencode/syntaur/.gitignore", ignoring("*")),
            (OPENCODE_ASSIGNMENT, Part::File(signed(&note(OPENCODE_ASSIGNMENT)))),
            (
                OPENCODE_CONFIG,
                Part::Settings(Entries {
                    header: ("$schema", OPENCODE_SCHEMA.into()),
                    items: vec![(vec!["instructions"], OPENCODE_ASSIGNMENT.into())],
                    is_ours: |entry| entry == OPENCODE_ASSIGNMENT,
                }),
            ),
        ],
    }
}

/// The entries have no matcher, since Cursor's documentation does not name all of its tools that
/// write.
fn cursor_hooks() -> Entries {
    // The user's before-commit and on-edit commands run inside the tool events.
    let events = [
        ("preToolUse", 600),
        ("postToolUse", 600),
        ("postToolUseFailure", 600),
        ("beforeSubmitPrompt", 10),
        ("sessionStart", 10),
        ("sessionEnd", 10),
    ];
    let entry = |(event, timeout)| {
        (vec!["hooks", event], json!({"command": CURSOR_COMMAND, "timeout": timeout}))
    };
    Entries {
        header: ("version", 1.into()),
        items: events.map(entry).into(),
        is_ours: |entry| entry["command"] == CURSOR_COMMAND,
    }
}

fn signed(text: &str) -> String {
    format!("<!-- {SIGNATURE}, which replaces any change. -->\n\n{text}")
}

fn rule(description: &str, text: &str) -> Part {
    Part::File(format!(
        "---\ndescription: {description}\nglobs:\nalwaysApply: true\n---\n\n{}",
        signed(text)
    ))
}

fn assignment_note(work: Option<&AssignmentDir>) -> String {
    let named = work.map(|dir| {
        let folder = dir.path();
        let line = format!(
            "This checkout was set up for {dir}, whose records are in {}.",
            folder.display()
        );
        one_line(&line) + "\n"
    });
    format!(
        "## Your Syntaur assignment\n\n{}\
         Run `syntaur brief` first: it says what you hold now, and how to go on.\n",
        named.unwrap_or_default()
    )
}

/// No ignore rule keeps a file out of git once it is in, as 0.1.0's may be.
fn is_tracked(project: &Path, file: &str) -> bool {
    Checkout::containing(project).is_some_and(|git| git.may_track(&project.join(file)))
}
