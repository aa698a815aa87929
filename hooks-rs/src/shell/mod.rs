//! Reads a shell command as bash or zsh would run it, without running any of it.
//!
//! The parse tree is interpreted over text that may have [`holes`] in it, and against a picture of
//! the disk that follows the command's own changes. Where a condition cannot be decided, both arms
//! count. What cannot be worked out marks the call as unchecked.

mod budget;
mod builtins;
mod command;
mod conditions;
mod dialect;
mod disk;
mod flow;
mod inline;
pub mod options;
pub mod powershell;
mod programs;
mod scope;
mod settings;
mod source;
mod stream;
mod targets;
#[cfg(test)]
mod tests;
mod words;
mod zsh;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths::Resolver;

pub use self::dialect::Dialect;
use self::disk::Disk;
use self::flow::{Jump, Status};
use self::scope::{Scope, Value};
use self::stream::Stream;
use crate::effects::{Effects, holes};

pub fn effects(
    env: &Env,
    resolver: &Resolver,
    cwd: &Path,
    dialect: Dialect,
    command: &str,
) -> Effects {
    let mut shell = Shell::new(env, cwd);
    shell.scope.dialect = dialect;
    shell.as_process(|shell| shell.run_source(command));
    resolver.learn_from(std::mem::take(&mut shell.disk.resolver));
    shell.finish()
}

struct Shell<'a> {
    env: &'a Env,
    scope: Scope,
    disk: Disk,
    effects: Effects,
    input: Stream,
    output: Stream,
    status: Status,
    jump: Option<Jump>,
    calls: Vec<FunctionCall>,
    /// How deep the interpreter has recursed.
    depth: usize,
    /// How many pipelines and background jobs enclose the current command.
    forks: usize,
    /// How many things have run that may write anything.
    unseen: usize,
    is_testing: bool,
    /// How many conditions enclose the current command. Inside one, `set -e` passes over a failure.
    conditions: usize,
    /// The scope in which the `&&` list so far would have failed.
    on_failure: Option<Scope>,
    /// What runs when the shell exits.
    trap: Option<String>,
    /// Long heredoc bodies, which are kept from the parser to save its time.
    lifted: Vec<String>,
    /// The aliases that git was asked for, by repository and name.
    git_aliases: BTreeMap<(PathBuf, String), Option<String>>,
}

struct FunctionCall {
    name: String,
    forks: usize,
    /// The variables that the function's local ones hide, to be restored when it returns.
    hidden: Vec<(String, Option<Value>)>,
}

impl<'a> Shell<'a> {
    fn new(env: &'a Env, cwd: &Path) -> Self {
        Self {
            env,
            scope: Scope::new(&cwd.to_string_lossy()),
            disk: Disk::default(),
            effects: Effects::default(),
            input: Stream::from(holes::UNKNOWN),
            output: Stream::default(),
            status: Status::Ok,
            jump: None,
            calls: Vec::new(),
            depth: 0,
            forks: 0,
            unseen: 0,
            is_testing: false,
            conditions: 0,
            on_failure: None,
            trap: None,
            lifted: Vec::new(),
            git_aliases: BTreeMap::new(),
        }
    }

    fn finish(mut self) -> Effects {
        self.effects.unchecked |= self.disk.budget.fell_short();
        self.effects
    }

    /// Notes that something runs which may write anything.
    fn lose_sight(&mut self) {
        self.effects.unchecked = true;
        self.unseen += 1;
        self.disk.is_disturbed = true;
        self.status = Status::Unknown;
        self.print(holes::UNKNOWN);
    }

    fn print(&mut self, text: impl Into<Stream>) {
        self.output.append(text.into());
    }

    fn take_input(&mut self) -> Stream {
        std::mem::take(&mut self.input)
    }

    fn read_input(&mut self) -> String {
        self.take_input().text(&self.disk)
    }
}
