//! What a call would do, in the same terms for every tool, so that a guard is written once.

mod change;
pub mod holes;
pub(crate) mod notebook;
pub mod patch;
pub(crate) mod sed;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use change::{Change, Replacement, Texts, unix};
use serde::{Deserialize, Serialize};
use syntaur_core::sys::paths::{ResolvedPath, Resolver};

use crate::context::CallContext;
use crate::shell;

/// A length beyond that of any path that a system accepts.
const MAX_PATH_BYTES: usize = 16 << 10;

/// What a tool was asked to do.
#[derive(Debug)]
pub enum Action {
    /// A write or a removal. The host might take the path to lead to any of `readings`.
    File {
        readings: Vec<PathBuf>,
        operation: Operation,
    },
    /// The text of an `apply_patch` call.
    Patch(String, patch::Dialect),
    Shell(String),
    PowerShell(String),
    Ask(Vec<Question>),
    /// The user has approved this plan.
    Plan(String),
    /// The call may write, but there is no telling what.
    Opaque,
    Nothing,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Question {
    pub question: String,
    pub options: Vec<Choice>,
    pub multi_select: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Write(Change),
    /// A move is the removal of its source and a write to its destination.
    Remove,
}

impl Operation {
    pub fn verb(&self) -> &'static str {
        if *self == Self::Remove { "remove" } else { "write" }
    }
}

/// How much an effect's path stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    /// The path alone.
    Entry,
    /// The path and everything below it.
    Tree,
    /// Some of the files below the path.
    Within,
    /// Some path that starts with this text.
    Prefix,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    pub operation: Operation,
    pub extent: Extent,
    /// The path that is really changed, which is what the guards judge.
    pub path: ResolvedPath,
    /// The absolute path as the call gave it.
    pub named: PathBuf,
}

impl Effect {
    /// Narrows the effect to `path`. Returns `None` unless it is sure to reach that path.
    pub fn narrowed_to(&self, path: &ResolvedPath) -> Option<Self> {
        let inside = path.strip_prefix(&self.path).ok()?;
        let exists = |path: &Path| path.symlink_metadata().is_ok();
        let operation = match (&self.operation, self.extent) {
            (_, Extent::Entry) => return inside.as_os_str().is_empty().then(|| self.clone()),
            (Operation::Remove, Extent::Tree) if exists(path) => Operation::Remove,
            (Operation::Write(Change::Copy { from, is_move }), Extent::Tree)
                if exists(&from.join(inside)) =>
            {
                Operation::Write(Change::Copy { from: from.join(inside), is_move: *is_move })
            }
            _ => return None,
        };
        Some(Self {
            operation,
            extent: Extent::Entry,
            path: path.clone(),
            named: path.to_path_buf(),
        })
    }
}

/// A program that a command starts. Its arguments may have [`holes`].
#[derive(Clone, Debug)]
pub struct Run {
    pub program: String,
    pub args: Vec<String>,
    pub dir: Option<PathBuf>,
    /// Whether it works on the files in `dir` without naming them, as a build does.
    pub uses_folder: bool,
}

/// Text that goes into a repository's history, such as a commit message, or into the store.
#[derive(Clone, Debug)]
pub struct Message {
    pub kind: &'static str,
    pub text: String,
    pub dir: Option<PathBuf>,
}

impl Message {
    pub const RECORD: &str = "text for the store";

    pub fn is_for_git(&self) -> bool {
        self.kind != Self::RECORD
    }
}

#[derive(Clone, Debug)]
pub struct Commit {
    /// The folder in which git runs, if that can be worked out.
    pub dir: Option<PathBuf>,
    /// How many of the call's effects on files come before it.
    pub after_effects: usize,
}

/// Files that a command takes from the disk into git's index.
#[derive(Clone, Debug)]
pub struct Staging {
    /// A file, or a folder that stands for the files below it.
    pub path: PathBuf,
    pub takes: StagingScope,
}

/// Which files a command stages. Each kind includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StagingScope {
    Tracked,
    Untracked,
    Ignored,
}

/// What a command does that no list of files conveys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hazard {
    ForkBomb,
    /// The command makes a file system on a device.
    Format,
    /// The command removes all that `*` matches in this folder.
    Empties(PathBuf),
    /// The command removes the repositories nested in this folder.
    CleansNested(PathBuf),
}

#[derive(Debug, Default)]
pub struct Effects {
    pub files: Vec<Effect>,
    pub runs: Vec<Run>,
    pub messages: Vec<Message>,
    pub commits: Vec<Commit>,
    pub stagings: Vec<Staging>,
    /// The folders in which git would make a worktree.
    pub new_worktrees: Vec<PathBuf>,
    pub hazards: Vec<Hazard>,
    pub questions: Vec<Question>,
    /// Whether the call may do more than is listed.
    pub unchecked: bool,
}

impl Effects {
    pub fn of(context: &CallContext, action: &Action) -> Self {
        let mut effects = Self::default();
        let cwd = &context.origin.cwd;
        match action {
            Action::File { readings, operation } => {
                for path in readings {
                    effects.add(context.resolver, operation.clone(), path);
                }
                effects.files.dedup_by(|next, first| next.path == first.path);
            }
            Action::Patch(text, dialect) => {
                for (operation, path) in patch::operations(cwd, text, *dialect) {
                    effects.add(context.resolver, operation, &path);
                }
            }
            Action::Shell(command) => {
                let dialect = shell::Dialect::of(context.origin.host, context.env);
                return shell::effects(context.env, context.resolver, cwd, dialect, command);
            }
            Action::PowerShell(command) => {
                return shell::powershell::effects(context.env, cwd, command);
            }
            Action::Ask(questions) => effects.questions.clone_from(questions),
            Action::Opaque => effects.unchecked = true,
            Action::Plan(_) | Action::Nothing => {}
        }
        effects
    }

    /// `named` is absolute. Removing a link removes the link, but writing to one writes its target.
    fn add(&mut self, resolver: &Resolver, operation: Operation, named: &Path) {
        if named.as_os_str().len() > MAX_PATH_BYTES {
            self.unchecked = true;
            return;
        }
        let path = match operation {
            Operation::Write(_) => resolver.resolve(named),
            Operation::Remove => resolver.resolve_entry(named),
        };
        self.push(Effect { operation, extent: Extent::Entry, path, named: named.to_owned() });
    }

    /// A file that is written in several pieces is judged as one text.
    pub(crate) fn push(&mut self, effect: Effect) {
        const RECENT: usize = 32;
        if let Operation::Write(Change::Append(more)) = &effect.operation
            && let Some(earlier) =
                self.files.iter_mut().rev().take(RECENT).find(|earlier| earlier.path == effect.path)
            && let Operation::Write(Change::Whole(text) | Change::Append(text)) =
                &mut earlier.operation
        {
            return Rc::make_mut(text).push_str(more);
        }
        self.files.push(effect);
    }
}
